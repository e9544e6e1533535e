/* What programs save with OpenCV's FileStorage. OpenCV leaves the names of the keys to the program,
 * and its own samples and tutorials differ. */
#include "opencl/geometry/camera/formats/formats.h"

static const char *const matrix_keys[] = { "camera_matrix", "K", NULL };

static gboolean
read_sides (OclCamera *camera, const OclNode *node, const char *width, const char *height,
            GError **error)
{
  g_autofree char *both = g_strdup_printf ("%s and %s", width, height);
  double size[2];

  if (!ocl_node_get_numbers (node, width, &size[0], 1, error) ||
      !ocl_node_get_numbers (node, height, &size[1], 1, error))
    return FALSE;
  return ocl_format_set_size (camera, size, both, error);
}

/* Such a key may also describe something else, such as the chessboard. A picture's size is known by
 * having the principal point inside it. */
static void
look_for_size (OclCamera *camera, const OclNode *node)
{
  static const char *const keys[][2] = {
    { "img_width", "img_height" }, { "image_size" }, { "img_size" }, { "resolution" },
    { "width", "height" },         { "size" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys) && camera->width == 0; i++) {
    const OclNode *sides = ocl_node_get_mapping (node, keys[i][0], NULL);
    OclCamera found = { 0 };
    if (keys[i][1])
      read_sides (&found, node, keys[i][0], keys[i][1], NULL);
    else if (!ocl_format_read_size (&found, node, keys[i][0], NULL) && sides)
      read_sides (&found, sides, "width", "height", NULL);

    if (camera->matrix.m[2] < found.width && camera->matrix.m[5] < found.height) {
      camera->width = found.width;
      camera->height = found.height;
    }
  }
}

static gboolean
read_optional_size (OclCamera *camera, const OclNode *node, GError **error)
{
  if (ocl_node_has (node, "image_width") || ocl_node_has (node, "image_height"))
    return read_sides (camera, node, "image_width", "image_height", error);
  if (ocl_node_has (node, "cameraResolution"))
    return ocl_format_read_size (camera, node, "cameraResolution", error);
  look_for_size (camera, node);
  return TRUE;
}

/* OpenCV's calibration sample marks a fisheye lens with fisheye_model. Without that, cv::fisheye's
 * four coefficients look like those of the usual model, which normally has five or more. */
static gboolean
read_lens (OclCamera *camera, const OclCalibrationSource *source, const char *key, GError **error)
{
  const OclNode *node = source->document;

  if (ocl_node_has (node, "fisheye_model") || ocl_node_has (node, "distortion_model")) {
    OclLensModel model = ocl_format_is_true (node, "fisheye_model") ? OCL_LENS_EQUIDISTANT
                                                                    : OCL_LENS_RADIAL_TANGENTIAL;
    return ocl_format_read_model (&model, node, error) &&
           ocl_format_read_lens (camera, model, node, key, error);
  }

  if (!ocl_format_read_lens (camera, source->model, node, key, error))
    return FALSE;
  if (source->is_model_set || !ocl_lens_distorts (&camera->lens) ||
      ocl_node_get_list (node, key, NULL, 0, NULL) != 4)
    return TRUE;
  return OCL_DOCUMENT_ERROR (error,
                             "%s has 4 numbers, and the file names no lens model. Set "
                             "model=equidistant if they come from cv::fisheye, and "
                             "model=radial-tangential if not",
                             key);
}

static gboolean
read_camera (OclCamera *camera, const OclCalibrationSource *source, const char *const *matrix_names,
             const char *const *lens_names, GError **error)
{
  const OclNode *node = source->document;

  if (!ocl_format_read_matrix (&camera->matrix, node, ocl_format_find_key (node, matrix_names),
                               error))
    return FALSE;
  if (!read_optional_size (camera, node, error))
    return FALSE;
  return read_lens (camera, source, ocl_format_find_key (node, lens_names), error);
}

static gboolean
recognize_single (const OclNode *document)
{
  return ocl_node_has (document, ocl_format_find_key (document, matrix_keys));
}

static gboolean
read_single (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
             GError **error)
{
  static const char *const lens_keys[] = { "distortion_coefficients", "dist_coeffs", "dist_coeff",
                                           "D", NULL };
  return read_camera (&calibration->camera, source, matrix_keys, lens_keys, error);
}

const OclCalibrationFormat ocl_format_opencv = { .recognize = recognize_single,
                                                 .read = read_single };

/* Stereo pairs */

static const char *const stereo_matrix_keys[2][4] = { { "M1", "K1", "cameraMatrix1" },
                                                      { "M2", "K2", "cameraMatrix2" } };

/* Other formats have a single number under k1, which is a coefficient. */
static gboolean
recognize_stereo (const OclNode *document)
{
  const char *key = ocl_format_find_key (document, stereo_matrix_keys[0]);
  return g_str_equal (key, "K1") ? ocl_node_get_list (document, key, NULL, 0, NULL) > 1
                                 : ocl_node_has (document, key);
}

/* R and T lead from the first camera, which is the rig, to the second. */
static gboolean
read_stereo (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
             GError **error)
{
  static const char *const lens_keys[2][3] = { { "D1", "distCoeffs1" }, { "D2", "distCoeffs2" } };
  const OclNode *extrinsics = source->partner ? source->partner : source->document;
  OclCamera *camera = &calibration->camera, second = { 0 };
  guint index = source->camera;

  if (index > 1)
    return OCL_DOCUMENT_ERROR (error, "it describes two cameras, so there is no camera %u", index);
  if (!read_camera (camera, source, stereo_matrix_keys[index], lens_keys[index], error))
    return FALSE;
  if (!source->partner && !ocl_node_has (extrinsics, "R") && !ocl_node_has (extrinsics, "T")) {
    if (!source->rectify)
      return TRUE;
    return OCL_DOCUMENT_ERROR (error, "rectify=true needs R and T. Set partner to the file that "
                                      "has them, such as extrinsics.yml");
  }

  if (!ocl_format_read_rotation (&second.rotation, extrinsics, "R", error) ||
      !ocl_node_get_numbers (extrinsics, "T", second.translation, 3, error)) {
    if (source->partner)
      g_prefix_error (error, "in the partner file, ");
    return FALSE;
  }
  camera->has_pose = TRUE;
  if (index == 1) {
    camera->rotation = second.rotation;
    memcpy (camera->translation, second.translation, sizeof second.translation);
  }
  return TRUE;
}

const OclCalibrationFormat ocl_format_opencv_stereo = { .recognize = recognize_stereo,
                                                        .read = read_stereo,
                                                        .has_pairs = TRUE };
