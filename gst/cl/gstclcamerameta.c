#include "gst/cl/gstclcamerameta-private.h"

#define MALFORMED(error, ...) gst_cl_custom_meta_fail (&gst_cl_camera_meta, error, __VA_ARGS__)

/* Thin prism and tilt terms are written only if there are any. */
static guint
count_coefficients (OclLensModel model, gboolean has_all)
{
  if (model == OCL_LENS_EQUIDISTANT)
    return 4;
  return has_all ? OCL_LENS_MAX_COEFFICIENTS : 8;
}

static gboolean
read_fields (const GstStructure *fields, OclCamera *camera, GError **error)
{
  const char *wanted = gst_structure_get_string (fields, "model"), *name;
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];
  OclLensModel model = 0;
  OclMatrix inverse;

  while ((name = ocl_lens_model_get_name (model)) && g_strcmp0 (name, wanted) != 0)
    model++;
  if (!name)
    return MALFORMED (error, "model must be radial-tangential or equidistant");

  guint count = count_coefficients (model, TRUE);
  if (!gst_cl_structure_get_numbers (fields, "distortion", coefficients, count))
    count = count_coefficients (model, FALSE);
  if (!gst_cl_structure_get_numbers (fields, "distortion", coefficients, count))
    return MALFORMED (error, "distortion must be an array of %s finite numbers",
                      model == OCL_LENS_EQUIDISTANT ? "4" : "8 or 14");
  if (!gst_cl_structure_get_numbers (fields, "matrix", camera->matrix.m, 9) ||
      !ocl_matrix_invert (camera->matrix, &inverse))
    return MALFORMED (error, "matrix must be an array of 9 finite numbers, and not singular");

  camera->lens = ocl_lens_new (model, coefficients, (int) count);
  camera->has_pose = gst_structure_has_field (fields, "rotation");
  camera->rotation = OCL_MATRIX_IDENTITY;
  memset (camera->translation, 0, sizeof camera->translation);
  if (!camera->has_pose)
    return TRUE;
  return gst_cl_structure_get_rigid (fields, &gst_cl_camera_meta, camera->rotation.m,
                                     camera->translation, error);
}

static void
write_fields (GstStructure *fields, const OclCamera *camera)
{
  const OclLens *lens = &camera->lens;

  gst_structure_remove_fields (fields, "rotation", "translation", NULL);
  gst_structure_set (fields, "model", G_TYPE_STRING, ocl_lens_model_get_name (lens->model), NULL);
  gst_cl_structure_set_numbers (fields, "matrix", camera->matrix.m, 9);
  gst_cl_structure_set_numbers (
      fields, "distortion", lens->coefficients,
      count_coefficients (lens->model, ocl_lens_has_prism_or_tilt (lens)));
  if (camera->has_pose)
    gst_cl_structure_set_rigid (fields, camera->rotation.m, camera->translation);
}

static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  OclCamera camera = { 0 };

  if (!read_fields (fields, &camera, error))
    return FALSE;
  camera = ocl_camera_map (&camera, &transform->mapping);
  write_fields (fields, &camera);
  return TRUE;
}

GstClCustomMetaType gst_cl_camera_meta = { GST_CL_CAMERA_META_NAME, "camera", map_fields,
                                           G_ONCE_INIT };

GstStructure *
gst_cl_camera_meta_peek (GstBuffer *buffer)
{
  return gst_cl_custom_meta_peek (&gst_cl_camera_meta, buffer);
}

gboolean
gst_cl_camera_meta_read (GstBuffer *buffer, OclCamera *camera, GError **error)
{
  if (!gst_cl_camera_meta_peek (buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no camera meta. Put clundistort first; with remap=false it leaves "
                 "the pixels alone.");
    return FALSE;
  }

  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_camera_meta, buffer, &camera->width, &camera->height, error);
  return fields && read_fields (fields, camera, error);
}

void
gst_cl_camera_meta_write (GstBuffer *buffer, const OclCamera *camera)
{
  write_fields (
      gst_cl_custom_meta_write (&gst_cl_camera_meta, buffer, camera->width, camera->height),
      camera);
}

GST_CL_DEFINE_PLAIN_BOXED_TYPE (GstClCamera, gst_cl_camera);
G_STATIC_ASSERT ((int) GST_CL_LENS_EQUIDISTANT == (int) OCL_LENS_EQUIDISTANT);

gboolean
gst_cl_buffer_get_camera (GstBuffer *buffer, GstClCamera *camera, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && camera != NULL, FALSE);

  OclCamera read;
  if (!gst_cl_camera_meta_read (buffer, &read, error))
    return FALSE;

  *camera = (GstClCamera){ .width = read.width,
                           .height = read.height,
                           .model = (GstClLensKind) read.lens.model,
                           .has_pose = read.has_pose };
  memcpy (camera->matrix, read.matrix.m, sizeof camera->matrix);
  memcpy (camera->distortion, read.lens.coefficients, sizeof camera->distortion);
  memcpy (camera->rotation, read.rotation.m, sizeof camera->rotation);
  memcpy (camera->translation, read.translation, sizeof camera->translation);
  return TRUE;
}

gboolean
gst_cl_buffer_get_distortion (GstBuffer *buffer, gdouble coefficients[14], GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && coefficients != NULL, FALSE);

  OclCamera read;
  if (!gst_cl_camera_meta_read (buffer, &read, error))
    return FALSE;
  memcpy (coefficients, read.lens.coefficients, sizeof read.lens.coefficients);
  return TRUE;
}
