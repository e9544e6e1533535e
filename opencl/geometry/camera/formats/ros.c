/* ROS's CameraInfo, as its calibration tools save it and as topic echo prints it. It is an OpenCV
 * file with more keys. */
#include "opencl/geometry/camera/formats/formats.h"

#include <math.h>

static const char *const rectification_keys[] = { "rectification_matrix", "R", NULL };
static const char *const projection_keys[] = { "projection_matrix", "P", NULL };

/* Other programs write a roi too, as a list. */
static const OclNode *
find_roi (const OclNode *node)
{
  const OclNode *roi = ocl_node_get_mapping (node, "roi", NULL);
  return roi && ocl_node_has (roi, "x_offset") ? roi : NULL;
}

/* R and P are names that other programs use for other things. */
static gboolean
has_matrices (const OclNode *node)
{
  if (ocl_node_has (node, "rectification_matrix") || ocl_node_has (node, "projection_matrix"))
    return TRUE;
  return ocl_node_has (node, "distortion_model") && ocl_node_has (node, "P");
}

static gboolean
recognize (const OclNode *document)
{
  if (!ocl_format_opencv.recognize (document))
    return FALSE;
  return has_matrices (document) || find_roi (document) || ocl_node_has (document, "binning_x");
}

static gboolean
is_zero (const double *numbers, int count)
{
  for (int i = 0; i < count; i++) {
    if (numbers[i] != 0)
      return FALSE;
  }
  return TRUE;
}

/* A driver leaves a matrix that it does not know at zero. */
static gboolean
read_matrices (OclCalibration *calibration, const OclNode *node, GError **error)
{
  const char *rectification_key = ocl_format_find_key (node, rectification_keys);
  const char *projection_key = ocl_format_find_key (node, projection_keys);
  OclMatrix given, rectification = OCL_MATRIX_IDENTITY;
  double rows[12];

  if (!ocl_node_get_numbers (node, rectification_key, given.m, 9, error))
    return FALSE;
  if (!is_zero (given.m, 9) &&
      !ocl_format_set_rotation (&rectification, given, rectification_key, error))
    return FALSE;
  if (!ocl_node_get_numbers (node, projection_key, rows, 12, error))
    return FALSE;
  return is_zero (rows, 12) ||
         ocl_format_set_projection (calibration, rectification, rows, projection_key, error);
}

/* Leaves @number as it is if the key is missing or 0, which is how ROS says "not used". */
static gboolean
read_count (const OclNode *node, const char *key, int *number, GError **error)
{
  double value = 0;

  if (node && ocl_node_has (node, key) && !ocl_node_get_numbers (node, key, &value, 1, error))
    return FALSE;
  if (value < 0 || value > OCL_CALIBRATION_MAX_SIDE || value != floor (value))
    return OCL_DOCUMENT_ERROR (error, "%s must be a whole number from 0 to %d", key,
                               OCL_CALIBRATION_MAX_SIDE);
  if (value > 0)
    *number = (int) value;
  return TRUE;
}

/* The camera reads out a window of its sensor, and then merges blocks of pixels. The matrices
 * describe the whole sensor. */
static gboolean
read_window (OclCalibration *calibration, const OclNode *node, GError **error)
{
  const OclNode *roi = find_roi (node);
  OclRect window = { 0, 0, calibration->camera.width, calibration->camera.height };
  int across = 1, down = 1;
  const struct {
    const OclNode *node;
    const char *key;
    int *number;
  } fields[] = {
    { roi, "x_offset", &window.x },  { roi, "y_offset", &window.y },
    { roi, "width", &window.width }, { roi, "height", &window.height },
    { node, "binning_x", &across },  { node, "binning_y", &down },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    if (!read_count (fields[i].node, fields[i].key, fields[i].number, error))
      return FALSE;
  }

  OclMatrix shift = ocl_matrix_scale_shift (1, 1, -window.x, -window.y);
  OclMatrix merge = ocl_calibration_get_scaling (1.0 / across, 1.0 / down);
  gboolean has_size = window.width >= across && window.height >= down;
  ocl_calibration_move (calibration, ocl_matrix_multiply (merge, shift),
                        has_size ? window.width / across : 0, has_size ? window.height / down : 0);
  return TRUE;
}

static gboolean
read_info (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
           GError **error)
{
  const OclNode *node = source->document;

  if (!ocl_format_opencv.read (calibration, source, picture, error))
    return FALSE;
  if (has_matrices (node) && !read_matrices (calibration, node, error))
    return FALSE;
  /* A picture of the sensor's own size shows all of it. */
  if (picture.width == calibration->camera.width && picture.height == calibration->camera.height)
    return TRUE;
  return read_window (calibration, node, error);
}

const OclCalibrationFormat ocl_format_ros = { .recognize = recognize, .read = read_info };
