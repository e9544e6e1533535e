#include "opencl/geometry/camera/formats/formats.h"

#include <math.h>

/* Dividing by less could overflow. */
#define MIN_FOCAL_LENGTH 1e-30
/* Rotations that were typed in with three decimals are still this close to one. */
#define ROTATION_TOLERANCE 0.01

const char *
ocl_format_find_key (const OclNode *node, const char *const *keys)
{
  for (const char *const *key = keys; *key; key++) {
    if (ocl_node_has (node, *key))
      return *key;
  }
  return keys[0];
}

gboolean
ocl_format_has_text (const OclNode *node, const char *key, const char *wanted)
{
  const char *text = ocl_node_get_text (node, key, NULL);
  return text && g_ascii_strcasecmp (text, wanted) == 0;
}

gboolean
ocl_format_is_true (const OclNode *node, const char *key)
{
  return ocl_format_has_text (node, key, "true") || ocl_format_has_text (node, key, "1");
}

OclMatrix
ocl_format_split_columns (const double *rows, double last[3])
{
  OclMatrix first;

  for (gsize i = 0; i < 3; i++) {
    memcpy (&first.m[3 * i], &rows[4 * i], 3 * sizeof (double));
    last[i] = rows[4 * i + 3];
  }
  return first;
}

gboolean
ocl_format_set_matrix (OclMatrix *to, OclMatrix matrix, const char *key, GError **error)
{
  const double *m = matrix.m;
  OclMatrix inverse;

  if (m[0] <= MIN_FOCAL_LENGTH || m[4] <= MIN_FOCAL_LENGTH)
    return OCL_DOCUMENT_ERROR (error, "the focal lengths in %s must be above 0", key);
  if (m[3] != 0 || !ocl_matrix_is_affine (matrix) || !ocl_matrix_invert (matrix, &inverse))
    return OCL_DOCUMENT_ERROR (error, "%s must have the rows fx 0 cx, 0 fy cy and 0 0 1", key);
  *to = matrix;
  return TRUE;
}

gboolean
ocl_format_set_rotation (OclMatrix *to, OclMatrix rotation, const char *key, GError **error)
{
  OclMatrix product = ocl_matrix_multiply (rotation, ocl_matrix_transpose (rotation));
  gboolean ok = ocl_matrix_determinant (rotation) > 0;

  for (int i = 0; i < 9; i++)
    ok &= fabs (product.m[i] - OCL_MATRIX_IDENTITY.m[i]) < ROTATION_TOLERANCE;
  if (!ok)
    return OCL_DOCUMENT_ERROR (error, "%s does not hold a rotation", key);
  *to = rotation;
  return TRUE;
}

gboolean
ocl_format_set_size (OclCamera *camera, const double size[2], const char *key, GError **error)
{
  for (int i = 0; i < 2; i++) {
    if (size[i] < 1 || size[i] > OCL_CALIBRATION_MAX_SIDE || size[i] != floor (size[i]))
      return OCL_DOCUMENT_ERROR (error, "%s must be whole numbers from 1 to %d", key,
                                 OCL_CALIBRATION_MAX_SIDE);
  }
  camera->width = (int) size[0];
  camera->height = (int) size[1];
  return TRUE;
}

gboolean
ocl_format_set_lens (OclCamera *camera, OclLensModel model, const double *coefficients, int count,
                     const char *key, GError **error)
{
  gboolean is_fisheye = model == OCL_LENS_EQUIDISTANT;
  gboolean is_usual = count == 5 || count == 8 || count == 12 || count == 14;
  gboolean ok = count == 0 || count == 4 || is_usual;

  /* ROS drivers pad a fisheye's four coefficients with zeros. */
  for (int i = 4; ok && is_fisheye && i < count; i++)
    ok = coefficients[i] == 0;
  if (!ok)
    return OCL_DOCUMENT_ERROR (error, "%s has %d numbers, but the %s model takes %s", key, count,
                               ocl_lens_model_get_name (model),
                               is_fisheye ? "4" : "4, 5, 8, 12 or 14");
  camera->lens = ocl_lens_new (model, coefficients, count);
  return TRUE;
}

/* The projection matrix is K [I | t], where t leads from the rig to the rectified camera. */
gboolean
ocl_format_set_projection (OclCalibration *calibration, OclMatrix rectification,
                           const double rows[12], const char *key, GError **error)
{
  OclCamera *camera = &calibration->camera;
  double shift[3];
  OclMatrix inverse;

  if (!ocl_format_set_matrix (&calibration->projection, ocl_format_split_columns (rows, shift), key,
                              error))
    return FALSE;

  calibration->has_projection = camera->has_pose = TRUE;
  calibration->rectification = rectification;
  camera->rotation = ocl_matrix_transpose (rectification);
  ocl_matrix_invert (calibration->projection, &inverse);
  ocl_matrix_apply_to_vector (ocl_matrix_multiply (camera->rotation, inverse), shift,
                              camera->translation);
  return TRUE;
}

gboolean
ocl_format_read_matrix (OclMatrix *to, const OclNode *node, const char *key, GError **error)
{
  OclMatrix matrix;
  return ocl_node_get_numbers (node, key, matrix.m, 9, error) &&
         ocl_format_set_matrix (to, matrix, key, error);
}

gboolean
ocl_format_read_rotation (OclMatrix *to, const OclNode *node, const char *key, GError **error)
{
  OclMatrix rotation;
  return ocl_node_get_numbers (node, key, rotation.m, 9, error) &&
         ocl_format_set_rotation (to, rotation, key, error);
}

gboolean
ocl_format_read_size (OclCamera *camera, const OclNode *node, const char *key, GError **error)
{
  double size[2];
  return ocl_node_get_numbers (node, key, size, 2, error) &&
         ocl_format_set_size (camera, size, key, error);
}

gboolean
ocl_format_read_model (OclLensModel *model, const OclNode *node, GError **error)
{
  static const char *const radial_tangential[] = { "radial-tangential", "radtan",
                                                   "plumb_bob",         "rational_polynomial",
                                                   "opencv_standard",   NULL };
  static const char *const equidistant[] = { "equidistant", "equi", "fisheye", "opencv_fisheye",
                                             NULL };

  if (!ocl_node_has (node, "distortion_model"))
    return TRUE;
  const char *name = ocl_node_get_text (node, "distortion_model", error);
  if (!name)
    return FALSE;

  g_autofree char *shown = g_strescape (name, NULL), *lower = g_ascii_strdown (name, -1);
  *model = g_strv_contains (equidistant, lower) ? OCL_LENS_EQUIDISTANT : OCL_LENS_RADIAL_TANGENTIAL;
  if (*model == OCL_LENS_EQUIDISTANT || g_strv_contains (radial_tangential, lower))
    return TRUE;
  return OCL_DOCUMENT_ERROR (error,
                             "distortion_model is \"%.40s\", but only the radial-tangential and "
                             "equidistant models are supported",
                             shown);
}

gboolean
ocl_format_read_lens (OclCamera *camera, OclLensModel model, const OclNode *node, const char *key,
                      GError **error)
{
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];
  int count = ocl_node_get_list (node, key, coefficients, OCL_LENS_MAX_COEFFICIENTS, error);

  return count >= 0 && ocl_format_set_lens (camera, model, coefficients, count, key, error);
}
