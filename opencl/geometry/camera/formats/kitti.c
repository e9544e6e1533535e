/* KITTI's calib.txt, for its rectified pictures, and the calib_cam_to_cam.txt of its raw data. */
#include "opencl/geometry/camera/formats/formats.h"

/* Those of the four cameras, and the lidar's pose. */
#define MAX_BARE_MATRICES 5

/* The colour cameras' matrices also have a shift of a few millimetres up and forward. The pictures'
 * rows line up all the same, so only the shift along the baseline is kept. */
static gboolean
set_projection (OclCalibration *calibration, OclMatrix rectification, double rows[12],
                const char *key, GError **error)
{
  rows[3] -= rows[2] * rows[11];
  rows[7] = rows[11] = 0;
  return ocl_format_set_projection (calibration, rectification, rows, key, error);
}

static gboolean
set_rectified (OclCalibration *calibration, double rows[12], const char *key, GError **error)
{
  if (!set_projection (calibration, OCL_MATRIX_IDENTITY, rows, key, error))
    return FALSE;
  calibration->camera.matrix = calibration->projection;
  return TRUE;
}

/* Many copies of calib.txt have lost the labels of their lines. */
static int
read_bare_matrices (const OclNode *document, double rows[MAX_BARE_MATRICES * 12])
{
  int count =
      ocl_node_get_list (document, OCL_DOCUMENT_BARE_TEXT, rows, MAX_BARE_MATRICES * 12, NULL);
  return count % 12 == 0 && count <= MAX_BARE_MATRICES * 12 ? count / 12 : 0;
}

static gboolean
recognize (const OclNode *document)
{
  double rows[MAX_BARE_MATRICES * 12];
  return ocl_node_has (document, "P0") || read_bare_matrices (document, rows) > 0;
}

static gboolean
read_rectified (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
                GError **error)
{
  g_autofree char *key = g_strdup_printf ("P%u", source->camera);
  double rows[MAX_BARE_MATRICES * 12];

  if (source->camera < (guint) read_bare_matrices (source->document, rows))
    return set_rectified (calibration, &rows[(gsize) source->camera * 12], key, error);
  return ocl_node_get_numbers (source->document, key, rows, 12, error) &&
         set_rectified (calibration, rows, key, error);
}

const OclCalibrationFormat ocl_format_kitti = { .recognize = recognize,
                                                .read = read_rectified,
                                                .has_pairs = TRUE };

/* Raw data */

typedef struct {
  char text[24];
} Key;

static Key
get_key (const char *name, const OclCalibrationSource *source)
{
  Key key;

  g_snprintf (key.text, sizeof key.text, "%s_%02u", name, source->camera);
  return key;
}

static gboolean
recognize_raw (const OclNode *document)
{
  return ocl_node_has (document, "P_rect_00");
}

/* The data comes both as the cameras took it and rectified, and the two differ in shape. */
static gboolean
read_raw (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
          GError **error)
{
  const OclNode *node = source->document;
  OclCamera *camera = &calibration->camera;
  Key projection = get_key ("P_rect", source), size = get_key ("S", source);
  Key rectified_size = get_key ("S_rect", source), rotation = get_key ("R_rect", source);
  Key matrix = get_key ("K", source), lens = get_key ("D", source);
  OclMatrix rectification;
  double rows[12];

  if (!ocl_node_get_numbers (node, projection.text, rows, 12, error) ||
      !ocl_format_read_size (camera, node, size.text, error))
    return FALSE;
  if (!ocl_picture_has_shape (picture, camera->width, camera->height)) {
    return ocl_format_read_size (camera, node, rectified_size.text, error) &&
           set_rectified (calibration, rows, projection.text, error);
  }

  if (!ocl_format_read_matrix (&camera->matrix, node, matrix.text, error) ||
      !ocl_format_read_lens (camera, OCL_LENS_RADIAL_TANGENTIAL, node, lens.text, error))
    return FALSE;
  return ocl_format_read_rotation (&rectification, node, rotation.text, error) &&
         set_projection (calibration, rectification, rows, projection.text, error);
}

const OclCalibrationFormat ocl_format_kitti_raw = { .recognize = recognize_raw,
                                                    .read = read_raw,
                                                    .has_pairs = TRUE };
