/* Chooses the ideal camera into which a calibrated picture is undistorted: which way it looks, and
 * how much it sees. */
#pragma once

#include "opencl/geometry/camera/calibration.h"

typedef enum {
  /* The calibration's projection matrix, or else its intrinsics. */
  OCL_FIT_CALIBRATION,
  /* The same, zoomed and shifted so that every output pixel shows the input. */
  OCL_FIT_CROP,
  /* The same, so that every input pixel is shown, up to OCL_FIT_MAX_DEGREES from the axis. */
  OCL_FIT_ALL,
} OclFit;

/* An ideal camera shows no ray at 90 degrees, and those near it only by shrinking all the rest. */
#define OCL_FIT_MAX_DEGREES 80

/* The mapping into a picture of the camera's own size. With @rectify, the two cameras of a pair get
 * the same matrix and orientation, so a point of the scene has the same row in both pictures.
 * Errors are clauses, as those of document.h are. */
gboolean ocl_undistortion_get_mapping (const OclCalibration *calibration, gboolean rectify,
                                       OclFit fit, OclMapping *mapping, GError **error);
