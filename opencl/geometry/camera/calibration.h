/* A camera's calibration, from a file or from plain numbers. formats/ has a reader for each kind of
 * file. Errors are clauses, as those of document.h are. */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/camera/document.h"

#define OCL_CALIBRATION_MAX_SIDE 1000000

typedef struct {
  int width, height;
  /* A pixel's width over its height. */
  double pixel_aspect;
} OclPicture;

/* Where a calibration comes from, and what the user has said about it. */
typedef struct {
  /* A file, and optionally the second file of a rig that comes in two. */
  const OclNode *document, *partner;
  /* A Gyroflow profile's recording mode, or NULL. */
  const char *mode;

  /* Without a document: fx, fy, cx, cy, and the coefficients, of which none stand for zeros. A
   * baseline above 0 makes it a rectified rig, whose cameras stand that far apart. */
  const double *intrinsics, *coefficients;
  int n_coefficients;
  double baseline;

  guint camera;
  /* For a calibration that names no lens model. */
  OclLensModel model;
  gboolean is_model_set;
  /* Also read the other camera of the pair. Otherwise that can cause no error. */
  gboolean rectify;
} OclCalibrationSource;

typedef struct {
  /* Its size is 0x0 if the calibration gives none. */
  OclCamera camera;

  /* If the calibration says how to rectify: the rotation into the rectified camera's axes, and that
   * camera's matrix. */
  gboolean has_projection;
  OclMatrix rectification, projection;

  /* The same for the other camera of a stereo pair. Then both have a pose. */
  gboolean has_partner;
  OclCamera partner;
  OclMatrix partner_rectification, partner_projection;

  /* Unless it is empty, a clause about something that had to be assumed, for a warning. */
  char doubt[512];
} OclCalibration;

/* Whether @picture can be one of this size, scaled. */
gboolean ocl_picture_has_shape (OclPicture picture, int width, int height);

/* Recognises a file's format by its keys. Some files describe several pictures of one camera, such
 * as the raw and the rectified one, and @picture chooses among those. */
gboolean ocl_calibration_read (OclCalibration *calibration, const OclCalibrationSource *source,
                               OclPicture picture, GError **error);

/* Makes it the calibration of a picture of this size, into which the affine @matrix leads. */
void ocl_calibration_move (OclCalibration *calibration, OclMatrix matrix, int width, int height);
/* The matrix that scales a picture by these factors. */
OclMatrix ocl_calibration_get_scaling (double across, double down);
/* Scales it to @picture, or fails if that has another shape. One with no size stays as it is. */
gboolean ocl_calibration_resize (OclCalibration *calibration, OclPicture picture, GError **error);
