#include "gst/cl/gstclmotionmeta-private.h"

#define MALFORMED(error, ...) gst_cl_custom_meta_fail (&gst_cl_motion_meta, error, __VA_ARGS__)

static gboolean
read_fields (const GstStructure *fields, OclMotion *motion, GError **error)
{
  const char *model = gst_structure_get_string (fields, "model"), *name;

  *motion = (OclMotion){ .rotation = OCL_MATRIX_IDENTITY };
  while ((name = ocl_motion_model_get_name (motion->model)) && g_strcmp0 (name, model) != 0)
    motion->model++;
  if (!name || !gst_structure_get_boolean (fields, "found", &motion->found))
    return MALFORMED (error,
                      "it needs model, the name of one of clmotion's, and the boolean found");

  gst_structure_get (fields, "reference-width", G_TYPE_UINT, &motion->reference_width,
                     "reference-height", G_TYPE_UINT, &motion->reference_height, NULL);
  gst_structure_get_double (fields, "reference-pixel-aspect", &motion->reference_aspect);
  gst_structure_get_uint64 (fields, "sequence", &motion->sequence);
  if (!motion->found)
    return TRUE;

  gst_structure_get_uint (fields, "inliers", &motion->inliers);
  if (!gst_cl_structure_get_numbers (fields, "matrix", motion->matrix.m, 9))
    return MALFORMED (error, "matrix must be an array of 9 finite numbers");
  if (motion->model != OCL_MOTION_ESSENTIAL)
    return TRUE;
  return gst_cl_structure_get_rigid (fields, &gst_cl_motion_meta, motion->rotation.m,
                                     motion->translation, error);
}

static void
write_fields (GstStructure *fields, const OclMotion *motion)
{
  gst_structure_remove_fields (fields, "matrix", "inliers", "rotation", "translation",
                               "reference-width", "reference-height", "reference-pixel-aspect",
                               "sequence", NULL);
  gst_structure_set (fields, "model", G_TYPE_STRING, ocl_motion_model_get_name (motion->model),
                     "found", G_TYPE_BOOLEAN, motion->found, NULL);
  if (motion->reference_width > 0)
    gst_structure_set (fields, "reference-width", G_TYPE_UINT, motion->reference_width,
                       "reference-height", G_TYPE_UINT, motion->reference_height, NULL);
  if (motion->reference_aspect > 0)
    gst_structure_set (fields, "reference-pixel-aspect", G_TYPE_DOUBLE, motion->reference_aspect,
                       NULL);
  if (motion->sequence > 0)
    gst_structure_set (fields, "sequence", G_TYPE_UINT64, motion->sequence, NULL);
  if (!motion->found)
    return;

  gst_cl_structure_set_numbers (fields, "matrix", motion->matrix.m, 9);
  gst_structure_set (fields, "inliers", G_TYPE_UINT, motion->inliers, NULL);
  if (motion->model == OCL_MOTION_ESSENTIAL)
    gst_cl_structure_set_rigid (fields, motion->rotation.m, motion->translation);
}

static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  OclMotion motion;

  if (!read_fields (fields, &motion, error))
    return FALSE;
  motion = ocl_motion_map (&motion, &transform->mapping, &transform->earlier);
  write_fields (fields, &motion);
  return TRUE;
}

GstClCustomMetaType gst_cl_motion_meta = { GST_CL_MOTION_META_NAME, "motion", map_fields,
                                           G_ONCE_INIT };

GstStructure *
gst_cl_motion_meta_peek (GstBuffer *buffer)
{
  return gst_cl_custom_meta_peek (&gst_cl_motion_meta, buffer);
}

gboolean
gst_cl_motion_meta_read (GstBuffer *buffer, OclMotion *motion, int *width, int *height,
                         GError **error)
{
  if (!gst_cl_motion_meta_peek (buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no motion meta. Put clmotion first, with no element after it that "
                 "drops the meta.");
    return FALSE;
  }

  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_motion_meta, buffer, width, height, error);
  return fields && read_fields (fields, motion, error);
}

void
gst_cl_motion_meta_write (GstBuffer *buffer, const OclMotion *motion, int width, int height)
{
  write_fields (gst_cl_custom_meta_write (&gst_cl_motion_meta, buffer, width, height), motion);
}

GST_CL_DEFINE_PLAIN_BOXED_TYPE (GstClFrameMotion, gst_cl_frame_motion);
G_STATIC_ASSERT ((int) GST_CL_MOTION_ESSENTIAL == (int) OCL_MOTION_ESSENTIAL);

gboolean
gst_cl_buffer_get_motion (GstBuffer *buffer, GstClFrameMotion *motion, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && motion != NULL, FALSE);

  OclMotion read;
  int width, height;
  if (!gst_cl_motion_meta_read (buffer, &read, &width, &height, error))
    return FALSE;

  *motion = (GstClFrameMotion){ .model = (GstClMotionKind) read.model,
                                .found = read.found,
                                .inliers = read.inliers,
                                .reference_width = read.reference_width,
                                .reference_height = read.reference_height };
  memcpy (motion->matrix, read.matrix.m, sizeof motion->matrix);
  if (read.found && read.model == OCL_MOTION_ESSENTIAL) {
    memcpy (motion->rotation, read.rotation.m, sizeof motion->rotation);
    memcpy (motion->translation, read.translation, sizeof motion->translation);
  }
  return TRUE;
}
