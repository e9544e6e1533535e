/* Kalibr's camchain, and EuRoC's sensor.yaml, which has nearly the keys of one of its cameras. */
#include "opencl/geometry/camera/formats/formats.h"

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
  if (!ocl_format_set_rotation (&camera->rotation, ocl_format_split_columns (rows, t), key, error))
    return FALSE;
  if (is_inverse) {
    camera->rotation = ocl_matrix_transpose (camera->rotation);
    ocl_matrix_apply_to_vector (camera->rotation, (const double[]){ -t[0], -t[1], -t[2] }, t);
  }
  return TRUE;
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

static gboolean
check_pinhole (const OclNode *node, GError **error)
{
  if (!ocl_node_has (node, "camera_model") || ocl_format_has_text (node, "camera_model", "pinhole"))
    return TRUE;

  const char *name = ocl_node_get_text (node, "camera_model", error);
  if (!name)
    return FALSE;
  g_autofree char *shown = g_strescape (name, NULL);
  return OCL_DOCUMENT_ERROR (error, "camera_model is \"%.40s\", but only pinhole is supported",
                             shown);
}

static gboolean
read_lens (OclCamera *camera, const OclNode *node, const char *key, GError **error)
{
  OclLensModel model = OCL_LENS_RADIAL_TANGENTIAL;

  if (!ocl_node_get_text (node, "distortion_model", error))
    return FALSE;
  if (ocl_format_has_text (node, "distortion_model", "none"))
    return TRUE;
  return ocl_format_read_model (&model, node, error) &&
         ocl_format_read_lens (camera, model, node, key, error);
}

static gboolean
read_sensor (OclCamera *camera, const OclNode *node, const char *coefficients_key, GError **error)
{
  double k[4];

  if (!check_pinhole (node, error) || !ocl_node_get_numbers (node, "intrinsics", k, 4, error))
    return FALSE;
  if (!ocl_format_set_matrix (&camera->matrix, ocl_matrix_scale_shift (k[0], k[1], k[2], k[3]),
                              "intrinsics", error))
    return FALSE;
  if (!ocl_format_read_size (camera, node, "resolution", error))
    return FALSE;
  return read_lens (camera, node, coefficients_key, error) && read_body_pose (camera, node, error);
}

static gboolean
recognize_euroc (const OclNode *document)
{
  return ocl_node_has (document, "intrinsics");
}

static gboolean
read_euroc (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
            GError **error)
{
  return read_sensor (&calibration->camera, source->document, "distortion_coefficients", error);
}

const OclCalibrationFormat ocl_format_euroc = { .recognize = recognize_euroc, .read = read_euroc };

/* Camchains */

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
recognize_chain (const OclNode *document)
{
  return ocl_node_has (document, "cam0") || ocl_node_has (document, "cam1");
}

static gboolean
read_chain (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
            GError **error)
{
  const OclNode *entry = get_chain_entry (source->document, source->camera, error);
  OclCamera *camera = &calibration->camera;

  if (!entry)
    return FALSE;
  if (!read_sensor (camera, entry, "distortion_coeffs", error) ||
      (!camera->has_pose && !follow_links (camera, source->document, source->camera, error))) {
    g_prefix_error (error, "for cam%u, ", source->camera);
    return FALSE;
  }
  if (camera->has_pose || !source->rectify)
    return TRUE;
  return OCL_DOCUMENT_ERROR (error, "cam%u and cam%u need poses: T_cn_cnm1, T_cam_imu or T_imu_cam",
                             source->camera, source->camera ^ 1);
}

const OclCalibrationFormat ocl_format_kalibr = { .recognize = recognize_chain,
                                                 .read = read_chain,
                                                 .has_pairs = TRUE };
