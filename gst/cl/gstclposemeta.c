#include "gst/cl/gstclposemeta-private.h"

#define MALFORMED(error, ...) gst_cl_custom_meta_fail (&gst_cl_pose_meta, error, __VA_ARGS__)

/* Like rays, a pose is in the axes of the real camera, whatever is done to the picture. */
static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  return TRUE;
}

GstClCustomMetaType gst_cl_pose_meta = { GST_CL_POSE_META_NAME, "pose", map_fields, G_ONCE_INIT };

GstStructure *
gst_cl_pose_meta_peek (GstBuffer *buffer)
{
  return gst_cl_custom_meta_peek (&gst_cl_pose_meta, buffer);
}

gboolean
gst_cl_pose_meta_read (GstBuffer *buffer, OclFramePose *pose, int *width, int *height,
                       GError **error)
{
  double shift[3];

  if (!gst_cl_pose_meta_peek (buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no pose meta. Put clodometry first, with no element after it that "
                 "drops the meta.");
    return FALSE;
  }

  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_pose_meta, buffer, width, height, error);
  if (!fields)
    return FALSE;
  if (!gst_cl_structure_get_rigid (fields, &gst_cl_pose_meta, pose->place.rotation.m, shift, error))
    return FALSE;
  if (!gst_structure_get (fields, "inliers", G_TYPE_UINT, &pose->inliers, "tracking",
                          G_TYPE_BOOLEAN, &pose->tracking, "segment", G_TYPE_UINT, &pose->segment,
                          NULL))
    return MALFORMED (error, "it needs the uints inliers and segment, and the boolean tracking");

  pose->place.translation = (OclVector){ shift[0], shift[1], shift[2] };
  return TRUE;
}

void
gst_cl_pose_meta_write (GstBuffer *buffer, const OclFramePose *pose, int width, int height)
{
  GstStructure *fields = gst_cl_custom_meta_write (&gst_cl_pose_meta, buffer, width, height);
  OclVector shift = pose->place.translation;

  gst_cl_structure_set_rigid (fields, pose->place.rotation.m,
                              (double[]){ shift.x, shift.y, shift.z });
  gst_structure_set (fields, "inliers", G_TYPE_UINT, pose->inliers, "tracking", G_TYPE_BOOLEAN,
                     pose->tracking, "segment", G_TYPE_UINT, pose->segment, NULL);
}

GST_CL_DEFINE_PLAIN_BOXED_TYPE (GstClFramePose, gst_cl_frame_pose);

gboolean
gst_cl_buffer_get_pose (GstBuffer *buffer, GstClFramePose *pose, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && pose != NULL, FALSE);

  OclFramePose read = { 0 };
  int width, height;
  if (!gst_cl_pose_meta_read (buffer, &read, &width, &height, error))
    return FALSE;

  OclVector shift = read.place.translation;
  *pose = (GstClFramePose){ .translation = { shift.x, shift.y, shift.z },
                            .inliers = read.inliers,
                            .tracking = read.tracking,
                            .segment = read.segment };
  memcpy (pose->rotation, read.place.rotation.m, sizeof pose->rotation);
  return TRUE;
}
