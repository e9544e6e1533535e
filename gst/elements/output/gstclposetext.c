#include "gst/elements/output/gstclposetext.h"

#include "gst/cl/gstclposemeta-private.h"

static void
write_pose (GstClTextWriter *writer, const OclFramePose *pose)
{
  OclVector shift = pose->place.translation;

  gst_cl_text_write_doubles (writer, "rotation", pose->place.rotation.m, 9);
  gst_cl_text_write_doubles (writer, "translation", (double[]){ shift.x, shift.y, shift.z }, 3);
  gst_cl_text_write_integer (writer, "inliers", pose->inliers);
  gst_cl_text_write_boolean (writer, "tracking", pose->tracking);
  gst_cl_text_write_integer (writer, "segment", pose->segment);
}

static gboolean
write_json (GstClTextWriter *line, GstBuffer *buffer, int *width, int *height, GError **error)
{
  OclFramePose pose;

  if (!gst_cl_pose_meta_read (buffer, &pose, width, height, error))
    return FALSE;

  gst_cl_text_begin_value (line, "pose");
  g_string_append_c (line->text, '{');
  write_pose (&(GstClTextWriter){ line->text, TRUE, TRUE }, &pose);
  g_string_append_c (line->text, '}');
  return TRUE;
}

static gboolean
write_csv (GString *text, const GstClTextFrame *frame, GError **error)
{
  OclFramePose pose;
  int width, height;

  if (!gst_cl_pose_meta_read (frame->buffer, &pose, &width, &height, error))
    return FALSE;

  GstClTextWriter row = gst_cl_text_begin_row (text, frame);
  gst_cl_text_write_time (&row, "time", frame->stream_time);
  write_pose (&row, &pose);
  gst_cl_text_end_row (&row, frame);
  return TRUE;
}

const GstClTextMeta gst_cl_pose_text = {
  gst_cl_pose_meta_peek,
  write_json,
  "time,r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz,inliers,tracking,segment",
  write_csv,
};

/* The format has no way to leave the time out, so the last resort is the frame's number. */
static GstClockTime
get_tum_time (const GstClTextFrame *frame)
{
  if (GST_CLOCK_TIME_IS_VALID (frame->capture_time))
    return frame->capture_time;
  if (GST_CLOCK_TIME_IS_VALID (frame->stream_time))
    return frame->stream_time;
  if (GST_BUFFER_PTS_IS_VALID (frame->buffer))
    return GST_BUFFER_PTS (frame->buffer);
  return frame->number * GST_SECOND;
}

gboolean
gst_cl_text_append_tum (GString *text, const GstClTextFrame *frame, GError **error)
{
  GstClockTime time = get_tum_time (frame);
  OclFramePose pose;
  int width, height;

  if (!gst_cl_pose_meta_read (frame->buffer, &pose, &width, &height, error))
    return FALSE;
  if (!pose.tracking)
    return TRUE;

  OclVector shift = pose.place.translation;
  double numbers[7] = { shift.x, shift.y, shift.z };
  ocl_rotation_to_quaternion (pose.place.rotation, numbers + 3);
  g_string_append_printf (text, "%" G_GUINT64_FORMAT ".%09u", (guint64) (time / GST_SECOND),
                          (guint) (time % GST_SECOND));
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    g_string_append_c (text, ' ');
    gst_cl_append_double (text, numbers[i], "nan");
  }
  g_string_append_c (text, '\n');
  return TRUE;
}
