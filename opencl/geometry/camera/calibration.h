/* A camera's calibration, from the files of OpenCV, ROS, EuRoC, Kalibr or Gyroflow, or from plain
 * numbers. Errors are clauses, as those of document.h are. */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/camera/document.h"

typedef struct {
  /* Its size is 0x0 if the calibration gives none. */
  OclCamera camera;
  /* The file names no lens model, so it was taken to be radial-tangential. */
  gboolean is_model_assumed;

  /* From a ROS file: the rotation into the rectified camera's axes, and that camera's matrix. */
  gboolean has_projection;
  OclMatrix rectification, projection;

  /* From a camchain: the other camera of the stereo pair. Then both have a pose. */
  gboolean has_partner;
  OclCamera partner;
} OclCalibration;

/* Recognises the format by its keys. @index picks a camera of a camchain, and must be 0 for the
 * other formats. A camchain's other cameras can cause an error only @with_partner. */
gboolean ocl_calibration_read (OclCalibration *calibration, const OclNode *document, guint index,
                               gboolean with_partner, GError **error);

/* Takes the coefficients as those of an equidistant lens. Fails if the file says otherwise, or has
 * more than four. */
gboolean ocl_calibration_make_fisheye (OclCalibration *calibration, GError **error);

/* @intrinsics is fx, fy, cx, cy. No coefficients stand for zeros. */
gboolean ocl_calibration_from_numbers (OclCalibration *calibration, const double intrinsics[4],
                                       OclLensModel model, const double *coefficients, int count,
                                       GError **error);

/* Makes it camera @index of a rectified rig, whose cameras stand @baseline apart, left to right. */
void ocl_calibration_set_baseline (OclCalibration *calibration, double baseline, guint index);

/* Makes it the calibration of the same picture at this size. Fails for another aspect ratio. */
gboolean ocl_calibration_resize (OclCalibration *calibration, int width, int height,
                                 GError **error);
