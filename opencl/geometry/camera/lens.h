/* Lens distortion, between a ray (a point on the plane z = 1) and where the lens shows it on that
 * plane. The models and the order of their coefficients are OpenCV's.
 *
 * A model is fitted to the rays that the camera sees. Beyond those its polynomial may turn back, so
 * that it shows two rays in one place. From that radius on, the fold, a lens has no rays. */
#pragma once

#include "opencl/geometry/math/matrix.h"

#define OCL_LENS_MAX_COEFFICIENTS 8

typedef enum {
  OCL_LENS_RADIAL_TANGENTIAL, /* k1, k2, p1, p2, k3, k4, k5, k6 */
  OCL_LENS_EQUIDISTANT,       /* k1, k2, k3, k4 */
} OclLensModel;

/* Made by ocl_lens_new(). All zeros is a lens that does not distort. */
typedef struct {
  OclLensModel model;
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];

  /*< private >*/
  double fold; /* 0 if there is none. */
} OclLens;

/* The coefficients after the first @count are 0. */
OclLens ocl_lens_new (OclLensModel model, const double *coefficients, int count);
gboolean ocl_lens_distorts (const OclLens *lens);
/* The square of the fold's radius or, for an equidistant lens, of its angle. It may be infinite. */
double ocl_lens_get_fold (const OclLens *lens);

/* Both give NaN where the model has no answer: beyond the fold, and from 90 degrees on. */
OclPoint ocl_lens_distort (const OclLens *lens, OclPoint ray);
OclPoint ocl_lens_undistort (const OclLens *lens, OclPoint distorted);
/* The same for @count points, in place, and several times as fast. */
void ocl_lens_undistort_points (const OclLens *lens, OclPoint *points, guint count);

/* The name in properties and metas, or NULL past the last model. */
const char *ocl_lens_model_get_name (OclLensModel model);
