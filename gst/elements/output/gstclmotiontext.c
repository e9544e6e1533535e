#include "gst/elements/output/gstclmotiontext.h"

#include "gst/cl/gstclmotionmeta-private.h"

static gboolean
write_json (GstClTextWriter *line, GstBuffer *buffer, int *width, int *height, GError **error)
{
  GstClTextWriter object = { line->text, TRUE, TRUE };
  OclMotion motion;

  if (!gst_cl_motion_meta_read (buffer, &motion, width, height, error))
    return FALSE;
  if (!motion.found) {
    gst_cl_text_write_missing (line, "motion");
    return TRUE;
  }

  gst_cl_text_begin_value (line, "motion");
  g_string_append_c (line->text, '{');
  gst_cl_text_write_word (&object, "model", ocl_motion_model_get_name (motion.model));
  gst_cl_text_write_doubles (&object, "matrix", motion.matrix.m, 9);
  gst_cl_text_write_integer (&object, "inliers", motion.inliers);
  if (motion.model == OCL_MOTION_ESSENTIAL) {
    gst_cl_text_write_doubles (&object, "rotation", motion.rotation.m, 9);
    gst_cl_text_write_doubles (&object, "translation", motion.translation, 3);
  }
  g_string_append_c (line->text, '}');
  return TRUE;
}

static gboolean
write_csv (GString *text, const GstClTextFrame *frame, GError **error)
{
  OclMotion motion;
  int width, height;

  if (!gst_cl_motion_meta_read (frame->buffer, &motion, &width, &height, error))
    return FALSE;

  gboolean has_pose = motion.found && motion.model == OCL_MOTION_ESSENTIAL;
  GstClTextWriter row = gst_cl_text_begin_row (text, frame);
  gst_cl_text_write_time (&row, "time", frame->stream_time);
  gst_cl_text_write_word (&row, "model",
                          motion.found ? ocl_motion_model_get_name (motion.model) : "");
  gst_cl_text_write_integer (&row, "inliers", motion.inliers);
  gst_cl_text_write_doubles (&row, "matrix", motion.found ? motion.matrix.m : NULL, 9);
  gst_cl_text_write_doubles (&row, "rotation", has_pose ? motion.rotation.m : NULL, 9);
  gst_cl_text_write_doubles (&row, "translation", has_pose ? motion.translation : NULL, 3);
  gst_cl_text_end_row (&row, frame);
  return TRUE;
}

const GstClTextMeta gst_cl_motion_text = {
  gst_cl_motion_meta_peek,
  write_json,
  "time,model,inliers,m11,m12,m13,m21,m22,m23,m31,m32,m33,"
  "r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz",
  write_csv,
};
