/* Fits a calibration to a frame that may have been cut, turned or scaled from the camera's picture,
 * its source. A calibration normally describes the source. But it may have been made from such
 * frames, as for one half of a stereo camera's picture. Errors are clauses, as in document.h. */
#pragma once

#include "opencl/geometry/camera/calibration.h"

typedef enum {
  OCL_CALIBRATED_AUTO, /* The one that it fits. It is an error if that cannot be told. */
  OCL_CALIBRATED_SOURCE,
  OCL_CALIBRATED_FRAME,
} OclCalibratedPicture;

typedef struct {
  OclPicture frame;
  int source_width, source_height;
  /* From the source's pixels to the frame's. It is affine. */
  OclMatrix to_frame;
} OclFraming;

/* What a calibration without a size was taken to describe in a stream's first frame. It starts as
 * zeros. */
typedef struct {
  OclCalibratedPicture picture;
  int width, height;
} OclFirstSize;

/* Reads the calibration of @framing's frame. */
gboolean ocl_framing_read_calibration (const OclFraming *framing, OclCalibratedPicture picture,
                                       const OclCalibrationSource *source, OclFirstSize *first,
                                       OclCalibration *calibration, GError **error);
