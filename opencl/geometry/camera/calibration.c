#include "opencl/geometry/camera/calibration.h"

#include <math.h>

/* OpenCV's largest model. It also writes this many, padded with zeros, for the one with 8. */
#define MAX_FILE_COEFFICIENTS 14
#define MAX_CALIBRATED_SIDE 1e6
/* Dividing by less could overflow. */
#define MIN_FOCAL_LENGTH 1e-30
/* Rotations that were typed in with three decimals are still this close to one. */
#define ROTATION_TOLERANCE 0.01

/* Parts that the formats share */

static gboolean
check_camera_matrix (OclMatrix matrix, const char *key, GError **error)
{
  const double *m = matrix.m;
  OclMatrix inverse;

  if (m[3] != 0 || !ocl_matrix_is_affine (matrix))
    return OCL_DOCUMENT_ERROR (error, "%s must have the rows fx 0 cx, 0 fy cy and 0 0 1", key);
  return (m[0] > MIN_FOCAL_LENGTH && m[4] > MIN_FOCAL_LENGTH &&
          ocl_matrix_invert (matrix, &inverse)) ||
         OCL_DOCUMENT_ERROR (error, "the focal lengths in %s must be above 0", key);
}

static gboolean
set_intrinsics (OclCamera *camera, const double k[4], GError **error)
{
  camera->matrix = ocl_matrix_scale_shift (k[0], k[1], k[2], k[3]);
  return check_camera_matrix (camera->matrix, "intrinsics", error);
}

static gboolean
read_camera_matrix (OclCamera *camera, const OclNode *node, GError **error)
{
  return ocl_node_get_numbers (node, "camera_matrix", camera->matrix.m, 9, error) &&
         check_camera_matrix (camera->matrix, "camera_matrix", error);
}

static gboolean
set_size (OclCamera *camera, const double size[2], const char *key, GError **error)
{
  for (int i = 0; i < 2; i++) {
    if (size[i] < 1 || size[i] > MAX_CALIBRATED_SIDE || size[i] != floor (size[i]))
      return OCL_DOCUMENT_ERROR (error, "%s must be whole numbers from 1 to %.0f", key,
                                 MAX_CALIBRATED_SIDE);
  }
  camera->width = (int) size[0];
  camera->height = (int) size[1];
  return TRUE;
}

static gboolean
set_lens (OclCamera *camera, OclLensModel model, const double *coefficients, int count,
          const char *key, GError **error)
{
  gboolean is_fisheye = model == OCL_LENS_EQUIDISTANT;
  int most = is_fisheye ? 4 : OCL_LENS_MAX_COEFFICIENTS, used = count;

  while (used > most && used <= MAX_FILE_COEFFICIENTS && coefficients[used - 1] == 0)
    used--;
  if (used != 0 && used != 4 && used != most && (is_fisheye || used != 5))
    return OCL_DOCUMENT_ERROR (error, "%s has %d numbers, but the %s model takes %s", key, count,
                               ocl_lens_model_get_name (model), is_fisheye ? "4" : "4, 5 or 8");
  camera->lens = ocl_lens_new (model, coefficients, used);
  return TRUE;
}

/* Leaves @model as it is if @node names none. */
static gboolean
read_model (const OclNode *node, OclLensModel *model, GError **error)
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
  return *model == OCL_LENS_EQUIDISTANT || g_strv_contains (radial_tangential, lower) ||
         OCL_DOCUMENT_ERROR (error,
                             "distortion_model is \"%.40s\", but only the radial-tangential and "
                             "equidistant models are supported",
                             shown);
}

static gboolean
read_lens (OclCamera *camera, const OclNode *node, const char *key, OclLensModel model,
           GError **error)
{
  double coefficients[MAX_FILE_COEFFICIENTS];
  int count = ocl_node_get_list (node, key, coefficients, MAX_FILE_COEFFICIENTS, error);

  return count >= 0 && set_lens (camera, model, coefficients, count, key, error);
}

static gboolean
has_text (const OclNode *node, const char *key, const char *wanted)
{
  const char *text = ocl_node_get_text (node, key, NULL);
  return text && g_ascii_strcasecmp (text, wanted) == 0;
}

static gboolean
is_set (const OclNode *node, const char *key)
{
  return has_text (node, key, "true") || has_text (node, key, "1");
}

static gboolean
check_rotation (OclMatrix rotation, const char *key, GError **error)
{
  OclMatrix product = ocl_matrix_multiply (rotation, ocl_matrix_transpose (rotation));
  gboolean ok = ocl_matrix_determinant (rotation) > 0;

  for (int i = 0; i < 9; i++)
    ok &= fabs (product.m[i] - OCL_MATRIX_IDENTITY.m[i]) < ROTATION_TOLERANCE;
  return ok || OCL_DOCUMENT_ERROR (error, "%s does not hold a rotation", key);
}

/* Splits three rows of four numbers into their first three columns and the last. */
static OclMatrix
split_columns (const double *rows, double last[3])
{
  OclMatrix first;

  for (gsize i = 0; i < 3; i++) {
    memcpy (&first.m[3 * i], &rows[4 * i], 3 * sizeof (double));
    last[i] = rows[4 * i + 3];
  }
  return first;
}

/* OpenCV and ROS */

/* The projection matrix is K [I | t], where t leads from the rig to the rectified camera. */
static gboolean
read_ros_matrices (OclCalibration *calibration, const OclNode *node, GError **error)
{
  OclCamera *camera = &calibration->camera;
  double rows[12], shift[3];
  OclMatrix inverse;

  if (!ocl_node_get_numbers (node, "rectification_matrix", calibration->rectification.m, 9,
                             error) ||
      !check_rotation (calibration->rectification, "rectification_matrix", error) ||
      !ocl_node_get_numbers (node, "projection_matrix", rows, 12, error))
    return FALSE;
  calibration->projection = split_columns (rows, shift);
  if (!check_camera_matrix (calibration->projection, "projection_matrix", error))
    return FALSE;

  calibration->has_projection = camera->has_pose = TRUE;
  camera->rotation = ocl_matrix_transpose (calibration->rectification);
  ocl_matrix_invert (calibration->projection, &inverse);
  ocl_matrix_apply_to_vector (ocl_matrix_multiply (camera->rotation, inverse), shift,
                              camera->translation);
  return TRUE;
}

/* OpenCV leaves the names to the program, and its samples and tutorials differ. */
static const char *
find_coefficients_key (const OclNode *node)
{
  static const char *const keys[] = { "distortion_coefficients", "dist_coeffs", "dist_coeff" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    if (ocl_node_has (node, keys[i]))
      return keys[i];
  }
  return keys[0];
}

static gboolean
read_optional_size (OclCamera *camera, const OclNode *node, GError **error)
{
  double size[2];

  if (ocl_node_has (node, "image_width") || ocl_node_has (node, "image_height"))
    return ocl_node_get_numbers (node, "image_width", &size[0], 1, error) &&
           ocl_node_get_numbers (node, "image_height", &size[1], 1, error) &&
           set_size (camera, size, "image_width and image_height", error);
  return !ocl_node_has (node, "cameraResolution") ||
         (ocl_node_get_numbers (node, "cameraResolution", size, 2, error) &&
          set_size (camera, size, "cameraResolution", error));
}

/* A ROS file is an OpenCV file with more keys. OpenCV's calibration sample marks a fisheye lens
 * with fisheye_model. */
static gboolean
read_opencv (OclCalibration *calibration, const OclNode *node, GError **error)
{
  OclLensModel model =
      is_set (node, "fisheye_model") ? OCL_LENS_EQUIDISTANT : OCL_LENS_RADIAL_TANGENTIAL;
  OclCamera *camera = &calibration->camera;

  calibration->is_model_assumed =
      !ocl_node_has (node, "fisheye_model") && !ocl_node_has (node, "distortion_model");
  if (!read_camera_matrix (camera, node, error) || !read_model (node, &model, error) ||
      !read_lens (camera, node, find_coefficients_key (node), model, error) ||
      !read_optional_size (camera, node, error))
    return FALSE;
  return !(ocl_node_has (node, "rectification_matrix") ||
           ocl_node_has (node, "projection_matrix")) ||
         read_ros_matrices (calibration, node, error);
}

/* EuRoC and Kalibr */

/* Sets the pose from a transform that leads into the camera's axes or, @is_inverse, out of them. */
static gboolean
read_pose (OclCamera *camera, const OclNode *node, const char *key, gboolean is_inverse,
           GError **error)
{
  double rows[16], *t = camera->translation;

  if (!ocl_node_get_numbers (node, key, rows, 16, error))
    return FALSE;
  if (rows[12] != 0 || rows[13] != 0 || rows[14] != 0)
    return OCL_DOCUMENT_ERROR (error, "the last row of %s must be 0 0 0 1", key);

  camera->has_pose = TRUE;
  camera->rotation = split_columns (rows, t);
  if (is_inverse) {
    camera->rotation = ocl_matrix_transpose (camera->rotation);
    ocl_matrix_apply_to_vector (camera->rotation, (const double[]){ -t[0], -t[1], -t[2] }, t);
  }
  return check_rotation (camera->rotation, key, error);
}

/* The pose relative to the vehicle or its inertial sensor, if @node has one. */
static gboolean
read_body_pose (OclCamera *camera, const OclNode *node, GError **error)
{
  if (ocl_node_has (node, "T_cam_imu"))
    return read_pose (camera, node, "T_cam_imu", FALSE, error);
  if (ocl_node_has (node, "T_imu_cam"))
    return read_pose (camera, node, "T_imu_cam", TRUE, error);
  return !ocl_node_has (node, "T_BS") || read_pose (camera, node, "T_BS", TRUE, error);
}

/* A sensor.yaml has the same keys as one camera of a camchain, but for one name. */
static gboolean
read_sensor (OclCamera *camera, const OclNode *node, const char *coefficients_key, GError **error)
{
  OclLensModel model = OCL_LENS_RADIAL_TANGENTIAL;
  double intrinsics[4], size[2];

  if (ocl_node_has (node, "camera_model") && !has_text (node, "camera_model", "pinhole")) {
    const char *name = ocl_node_get_text (node, "camera_model", error);
    g_autofree char *shown = name ? g_strescape (name, NULL) : NULL;
    return name && OCL_DOCUMENT_ERROR (
                       error, "camera_model is \"%.40s\", but only pinhole is supported", shown);
  }

  return ocl_node_get_numbers (node, "intrinsics", intrinsics, 4, error) &&
         set_intrinsics (camera, intrinsics, error) &&
         ocl_node_get_numbers (node, "resolution", size, 2, error) &&
         set_size (camera, size, "resolution", error) &&
         ocl_node_get_text (node, "distortion_model", error) &&
         (has_text (node, "distortion_model", "none") ||
          (read_model (node, &model, error) &&
           read_lens (camera, node, coefficients_key, model, error))) &&
         read_body_pose (camera, node, error);
}

static const OclNode *
get_chain_entry (const OclNode *chain, guint index, GError **error)
{
  g_autofree char *key = g_strdup_printf ("cam%u", index);
  return ocl_node_get_mapping (chain, key, error);
}

static gboolean
is_linked (const OclNode *chain, guint index)
{
  const OclNode *entry = get_chain_entry (chain, index, NULL);
  return entry && ocl_node_has (entry, "T_cn_cnm1");
}

/* T_cn_cnm1 leads from the previous camera to this one. The rig is then the chain's first camera,
 * unless that has a pose itself. */
static gboolean
follow_links (OclCamera *camera, const OclNode *chain, guint index, GError **error)
{
  camera->has_pose = is_linked (chain, index) || is_linked (chain, index + 1);

  for (gboolean goes_on = camera->has_pose; goes_on; index--) {
    const OclNode *entry = get_chain_entry (chain, index, error);
    OclCamera link = { .rotation = OCL_MATRIX_IDENTITY };
    if (!entry || !read_body_pose (&link, entry, error))
      return FALSE;
    goes_on = !link.has_pose && index > 0 && is_linked (chain, index);
    if (goes_on && !read_pose (&link, entry, "T_cn_cnm1", FALSE, error))
      return FALSE;

    ocl_matrix_apply_to_vector (camera->rotation, link.translation, link.translation);
    for (int i = 0; i < 3; i++)
      camera->translation[i] += link.translation[i];
    camera->rotation = ocl_matrix_multiply (camera->rotation, link.rotation);
  }
  return TRUE;
}

static gboolean
read_chain_camera (OclCamera *camera, const OclNode *chain, guint index, GError **error)
{
  const OclNode *entry = get_chain_entry (chain, index, error);

  *camera = (OclCamera){ .rotation = OCL_MATRIX_IDENTITY };
  if (!entry)
    return FALSE;
  if (read_sensor (camera, entry, "distortion_coeffs", error) &&
      (camera->has_pose || follow_links (camera, chain, index, error)))
    return TRUE;
  g_prefix_error (error, "for cam%u, ", index);
  return FALSE;
}

/* Cameras 0 and 1 are a pair, 2 and 3 the next, and so on. */
static gboolean
read_chain (OclCalibration *calibration, const OclNode *chain, guint index, gboolean with_partner,
            GError **error)
{
  if (!read_chain_camera (&calibration->camera, chain, index, error))
    return FALSE;
  if (!with_partner)
    return TRUE;
  if (!read_chain_camera (&calibration->partner, chain, index ^ 1, error))
    return FALSE;

  calibration->has_partner = calibration->camera.has_pose && calibration->partner.has_pose;
  return calibration->has_partner ||
         OCL_DOCUMENT_ERROR (error, "cam%u and cam%u need poses: T_cn_cnm1, T_cam_imu or T_imu_cam",
                             index, index ^ 1);
}

/* Gyroflow */

/* Some profiles are for footage that the camera has stretched, which no lens model describes. */
static gboolean
check_unstretched (const OclNode *node, GError **error)
{
  static const char *const keys[] = { "input_horizontal_stretch", "input_vertical_stretch" };

  if (ocl_node_has (node, "digital_lens"))
    return OCL_DOCUMENT_ERROR (error, "it has a digital_lens, which is not supported");
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    double stretch = 1;
    if (ocl_node_has (node, keys[i]) && !ocl_node_get_numbers (node, keys[i], &stretch, 1, error))
      return FALSE;
    if (stretch != 1 && stretch != 0)
      return OCL_DOCUMENT_ERROR (error, "%s is not 1, which is not supported", keys[i]);
  }
  return TRUE;
}

static gboolean
read_gyroflow (OclCamera *camera, const OclNode *node, GError **error)
{
  gboolean is_standard =
      is_set (node, "use_opencv_standard") && !is_set (node, "use_opencv_fisheye");
  OclLensModel model = is_standard ? OCL_LENS_RADIAL_TANGENTIAL : OCL_LENS_EQUIDISTANT;
  const OclNode *lens =
      ocl_node_get_mapping (node, is_standard ? "calib_params" : "fisheye_params", error);
  const OclNode *sides = lens ? ocl_node_get_mapping (node, "calib_dimension", error) : NULL;
  double size[2];

  return sides && check_unstretched (node, error) && read_model (node, &model, error) &&
         read_camera_matrix (camera, lens, error) &&
         read_lens (camera, lens, "distortion_coeffs", model, error) &&
         ocl_node_get_numbers (sides, "w", &size[0], 1, error) &&
         ocl_node_get_numbers (sides, "h", &size[1], 1, error) &&
         set_size (camera, size, "calib_dimension", error);
}

/* KITTI */

/* The pictures are rectified already, and P0 to P3 are their projection matrices. */
static gboolean
read_kitti (OclCalibration *calibration, const OclNode *node, guint index, GError **error)
{
  g_autofree char *key = g_strdup_printf ("P%u", index);
  OclCamera *camera = &calibration->camera;
  double rows[12], shift[3];
  OclMatrix inverse;

  if (!ocl_node_get_numbers (node, key, rows, 12, error))
    return FALSE;
  camera->matrix = split_columns (rows, shift);
  if (!check_camera_matrix (camera->matrix, key, error))
    return FALSE;

  ocl_matrix_invert (camera->matrix, &inverse);
  ocl_matrix_apply_to_vector (inverse, shift, camera->translation);
  calibration->has_projection = camera->has_pose = TRUE;
  calibration->rectification = OCL_MATRIX_IDENTITY;
  calibration->projection = camera->matrix;
  return TRUE;
}

gboolean
ocl_calibration_read (OclCalibration *calibration, const OclNode *document, guint index,
                      gboolean with_partner, GError **error)
{
  *calibration = (OclCalibration){ .camera.rotation = OCL_MATRIX_IDENTITY };

  if (ocl_node_has (document, "cam0") || ocl_node_has (document, "cam1"))
    return read_chain (calibration, document, index, with_partner, error);

  if (ocl_node_has (document, "P0"))
    return read_kitti (calibration, document, index, error);

  gboolean ok;
  if (ocl_node_has (document, "fisheye_params") || ocl_node_has (document, "calib_dimension"))
    ok = read_gyroflow (&calibration->camera, document, error);
  else if (ocl_node_has (document, "camera_matrix"))
    ok = read_opencv (calibration, document, error);
  else if (ocl_node_has (document, "intrinsics"))
    ok = read_sensor (&calibration->camera, document, "distortion_coefficients", error);
  else
    ok = OCL_DOCUMENT_ERROR (error, "it has none of the keys camera_matrix (OpenCV and ROS), "
                                    "intrinsics (EuRoC), cam0 (Kalibr) and fisheye_params "
                                    "(Gyroflow)");
  return ok &&
         (index == 0 ||
          OCL_DOCUMENT_ERROR (error, "it describes one camera, so there is no camera %u", index));
}

gboolean
ocl_calibration_make_fisheye (OclCalibration *calibration, GError **error)
{
  OclCamera *camera = &calibration->camera;
  OclLens lens = camera->lens;

  return lens.model == OCL_LENS_EQUIDISTANT ||
         (calibration->is_model_assumed &&
          set_lens (camera, OCL_LENS_EQUIDISTANT, lens.coefficients, OCL_LENS_MAX_COEFFICIENTS, "",
                    NULL)) ||
         OCL_DOCUMENT_ERROR (error, "its lens is radial-tangential, not equidistant as the "
                                    "property model says");
}

gboolean
ocl_calibration_from_numbers (OclCalibration *calibration, const double intrinsics[4],
                              OclLensModel model, const double *coefficients, int count,
                              GError **error)
{
  OclCamera *camera = &calibration->camera;

  *calibration = (OclCalibration){ .camera.rotation = OCL_MATRIX_IDENTITY };
  return set_intrinsics (camera, intrinsics, error) &&
         set_lens (camera, model, coefficients, count, "distortion", error);
}

void
ocl_calibration_set_baseline (OclCalibration *calibration, double baseline, guint index)
{
  calibration->has_projection = calibration->camera.has_pose = TRUE;
  calibration->rectification = OCL_MATRIX_IDENTITY;
  calibration->projection = calibration->camera.matrix;
  calibration->camera.translation[0] = 0 - baseline * index;
}

/* Scaling keeps the picture's outer edges in place, which lie half a pixel from the centres. */
static OclMatrix
scale_pixels (OclMatrix matrix, double across, double down)
{
  return ocl_matrix_multiply (
      ocl_matrix_scale_shift (across, down, (across - 1) / 2, (down - 1) / 2), matrix);
}

static void
scale_camera (OclCamera *camera, double across, double down)
{
  camera->matrix = scale_pixels (camera->matrix, across, down);
  camera->width = (int) CLAMP (rint (camera->width * across), 1, MAX_CALIBRATED_SIDE);
  camera->height = (int) CLAMP (rint (camera->height * down), 1, MAX_CALIBRATED_SIDE);
}

gboolean
ocl_calibration_resize (OclCalibration *calibration, int width, int height, GError **error)
{
  OclCamera *camera = &calibration->camera;

  if (camera->width == 0) {
    camera->width = width;
    camera->height = height;
  }

  /* A scaler rounds one side, often to an even number, so that side may be a pixel off. */
  double across = (double) width / camera->width, down = (double) height / camera->height;
  if (fabs (across - down) * MIN (camera->width, camera->height) > 1)
    return OCL_DOCUMENT_ERROR (error,
                               "it is for a %dx%d picture, but the frame is %dx%d, which is "
                               "another aspect ratio",
                               camera->width, camera->height, width, height);

  scale_camera (camera, across, down);
  if (calibration->has_partner)
    scale_camera (&calibration->partner, across, down);
  if (calibration->has_projection)
    calibration->projection = scale_pixels (calibration->projection, across, down);
  return TRUE;
}
