#include "opencl/geometry/camera/formats/formats.h"
#include "opencl/geometry/camera/rig.h"

#include <math.h>

/* The sizes of a camera's modes are rounded, as 2704x1520 is from 16:9. */
#define SHAPE_TOLERANCE 0.002

/* A ROS file also passes for an OpenCV file, so it comes first. */
static const OclCalibrationFormat *const formats[] = {
  &ocl_format_kalibr,        &ocl_format_gyroflow, &ocl_format_ros,   &ocl_format_opencv,
  &ocl_format_opencv_stereo, &ocl_format_euroc,    &ocl_format_kitti, &ocl_format_kitti_raw,
};

static const OclCalibrationFormat *
find_format (const OclNode *document, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (formats[i]->recognize (document))
      return formats[i];
  }
  (void) OCL_DOCUMENT_ERROR (error, "it has none of the keys camera_matrix, K or M1 (OpenCV and "
                                    "ROS), intrinsics (EuRoC), cam0 (Kalibr), P0 or P_rect_00 "
                                    "(KITTI) and fisheye_params (Gyroflow)");
  return NULL;
}

static gboolean
read_camera (OclCalibration *calibration, const OclCalibrationFormat *format,
             const OclCalibrationSource *source, OclPicture picture, GError **error)
{
  *calibration = (OclCalibration){ .camera.rotation = OCL_MATRIX_IDENTITY };
  if (!format->read (calibration, source, picture, error))
    return FALSE;
  if (source->model == OCL_LENS_EQUIDISTANT && calibration->camera.lens.model != source->model)
    return OCL_DOCUMENT_ERROR (error, "its lens is radial-tangential, not equidistant as the "
                                      "property model says");
  return TRUE;
}

static void
set_partner (OclCalibration *calibration, const OclCalibration *other)
{
  calibration->has_partner = TRUE;
  calibration->partner = other->camera;
  calibration->partner_rectification = other->rectification;
  calibration->partner_projection = other->projection;
}

static gboolean
read_pair (OclCalibration *calibration, const OclCalibrationFormat *format,
           OclCalibrationSource source, OclPicture picture, GError **error)
{
  OclCalibration other;

  if (source.partner && format != &ocl_format_opencv_stereo)
    return OCL_DOCUMENT_ERROR (error, "it describes the whole rig, so it takes no partner");
  if (!read_camera (calibration, format, &source, picture, error))
    return FALSE;
  if (!source.rectify)
    return TRUE;

  source.camera ^= 1;
  if (!read_camera (&other, format, &source, picture, error))
    return FALSE;
  set_partner (calibration, &other);
  return TRUE;
}

static gboolean
check_two_files (const OclCalibration both[2], guint index, GError **error)
{
  OclMatrix turn;
  double place[3];

  if (!both[0].camera.has_pose || !both[1].camera.has_pose ||
      both[0].has_projection != both[1].has_projection)
    return OCL_DOCUMENT_ERROR (error, "it and its partner must both give their camera's pose, in "
                                      "T_BS (EuRoC) or in projection_matrix (ROS)");

  if (!ocl_cameras_have_baseline (&both[0].camera, &both[1].camera))
    return OCL_DOCUMENT_ERROR (error, "its camera and its partner's stand in the same place");
  ocl_cameras_get_relative_pose (&both[1].camera, &both[0].camera, &turn, place);
  /* Someone who names the right camera's file first may mean either camera by camera=1. */
  if (index == 1 && place[0] < -fabs (place[1]))
    return OCL_DOCUMENT_ERROR (error, "camera=1 picks the partner's camera, but that is the left "
                                      "one. Exchange calibration and partner, or set camera=0");
  return TRUE;
}

/* The first file has camera 0, and its partner has camera 1. */
static gboolean
read_two_files (OclCalibration *calibration, const OclCalibrationFormat *format,
                OclCalibrationSource source, OclPicture picture, GError **error)
{
  OclCalibration both[2];

  if (source.camera > 1)
    return OCL_DOCUMENT_ERROR (error,
                               "with its partner it describes two cameras, so there is no "
                               "camera %u",
                               source.camera);
  if (!read_camera (&both[0], format, &source, picture, error))
    return FALSE;

  source.document = source.partner;
  if (!read_camera (&both[1], format, &source, picture, error)) {
    g_prefix_error (error, "in the partner file, ");
    return FALSE;
  }
  if (!check_two_files (both, source.camera, error))
    return FALSE;
  *calibration = both[source.camera];
  set_partner (calibration, &both[source.camera ^ 1]);
  return TRUE;
}

static gboolean
read_numbers (OclCalibration *calibration, const OclCalibrationSource *source, GError **error)
{
  const double *k = source->intrinsics;
  OclCamera *camera = &calibration->camera;

  *calibration = (OclCalibration){ .camera.rotation = OCL_MATRIX_IDENTITY };
  if (!ocl_format_set_matrix (&camera->matrix, ocl_matrix_scale_shift (k[0], k[1], k[2], k[3]),
                              "intrinsics", error) ||
      !ocl_format_set_lens (camera, source->model, source->coefficients, source->n_coefficients,
                            "distortion", error))
    return FALSE;
  if (source->baseline == 0)
    return TRUE;

  calibration->has_projection = camera->has_pose = TRUE;
  calibration->rectification = OCL_MATRIX_IDENTITY;
  calibration->projection = camera->matrix;
  set_partner (calibration, calibration);
  camera->translation[0] -= source->baseline * source->camera;
  calibration->partner.translation[0] -= source->baseline * (source->camera ^ 1);
  return TRUE;
}

gboolean
ocl_calibration_read (OclCalibration *calibration, const OclCalibrationSource *source,
                      OclPicture picture, GError **error)
{
  if (!source->document)
    return read_numbers (calibration, source, error);

  const OclCalibrationFormat *format = find_format (source->document, error);
  if (!format)
    return FALSE;
  if (source->mode && format != &ocl_format_gyroflow)
    return OCL_DOCUMENT_ERROR (error, "mode is set, but only Gyroflow's profiles have modes");
  if (format->has_pairs)
    return read_pair (calibration, format, *source, picture, error);
  if (source->partner)
    return read_two_files (calibration, format, *source, picture, error);
  if (source->camera > 0)
    return OCL_DOCUMENT_ERROR (error, "it describes one camera, so there is no camera %u",
                               source->camera);
  return read_camera (calibration, format, source, picture, error);
}

/* Other pictures of the same camera */

/* A scaler rounds one side, often to an even number, so that side may be a pixel off. */
static gboolean
is_scaled_evenly (double across, double down, int width, int height)
{
  double difference = fabs (across - down);
  return difference * MIN (width, height) <= 1 || difference <= SHAPE_TOLERANCE * down;
}

/* The calibrated picture may have had the same pixels as this one, or square ones. */
gboolean
ocl_picture_has_shape (OclPicture picture, int width, int height)
{
  double across = (double) picture.width / width, down = (double) picture.height / height;

  return is_scaled_evenly (across, down, width, height) ||
         is_scaled_evenly (across * picture.pixel_aspect, down, width, height);
}

/* Scaling keeps the picture's outer edges in place, which lie half a pixel from the centres. */
OclMatrix
ocl_calibration_get_scaling (double across, double down)
{
  return ocl_matrix_scale_shift (across, down, (across - 1) / 2, (down - 1) / 2);
}

/* The two cameras of a pair may differ in size. */
static int
follow_side (int partner, int before, int after)
{
  if (partner == 0 || before == 0)
    return after;
  return (int) CLAMP (rint ((double) partner * after / before), 1, OCL_CALIBRATION_MAX_SIDE);
}

void
ocl_calibration_move (OclCalibration *calibration, OclMatrix matrix, int width, int height)
{
  OclCamera *camera = &calibration->camera, *partner = &calibration->partner;
  OclMatrix *moved[] = { &camera->matrix, &calibration->projection, &partner->matrix,
                         &calibration->partner_projection };

  for (gsize i = 0; i < G_N_ELEMENTS (moved); i++)
    *moved[i] = ocl_matrix_multiply (matrix, *moved[i]);
  partner->width = follow_side (partner->width, camera->width, width);
  partner->height = follow_side (partner->height, camera->height, height);
  camera->width = width;
  camera->height = height;
}

gboolean
ocl_calibration_resize (OclCalibration *calibration, OclPicture picture, GError **error)
{
  int width = calibration->camera.width, height = calibration->camera.height;
  OclMatrix scaling = OCL_MATRIX_IDENTITY;

  if (width > 0) {
    if (!ocl_picture_has_shape (picture, width, height))
      return OCL_DOCUMENT_ERROR (error,
                                 "it is for a %dx%d picture, but the frame is %dx%d, which is "
                                 "another aspect ratio",
                                 width, height, picture.width, picture.height);
    scaling = ocl_calibration_get_scaling ((double) picture.width / width,
                                           (double) picture.height / height);
  }
  ocl_calibration_move (calibration, scaling, picture.width, picture.height);
  return TRUE;
}
