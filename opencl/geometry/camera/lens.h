/* Lens distortion, between a ray (a point on the plane z = 1) and where the lens shows it on that
 * plane. The models and the order of their coefficients are OpenCV's.
 *
 * A model is fitted to the rays that the camera sees. Beyond those its polynomial may turn back, so
 * that it shows two rays in one place. From that radius on, the fold, a lens has no rays.
 *
 * In many fits of the rational model, numerator and denominator nearly share a root. The model then
 * goes wild in a thin ring, and is sound again outside it. Such a ring is bridged, and is no fold.
 */
#pragma once

#include "opencl/geometry/math/matrix.h"

#define OCL_LENS_MAX_COEFFICIENTS 14
/* One for each root that the denominator can have. */
#define OCL_LENS_MAX_BRIDGES 3

typedef enum {
  OCL_LENS_RADIAL_TANGENTIAL, /* k1, k2, p1, p2, k3, k4, k5, k6, s1 to s4, tau x, tau y */
  OCL_LENS_EQUIDISTANT,       /* k1, k2, k3, k4 */
} OclLensModel;

/* Between two squared radii, the lens's scale goes in a straight line. */
typedef struct {
  double start, end;
  double start_scale, slope;
} OclLensBridge;

/* Made by ocl_lens_new(). All zeros is a lens that does not distort. */
typedef struct {
  OclLensModel model;
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];

  /*< private >*/
  double fold; /* 0 if there is none. */
  int n_bridges;
  OclLensBridge bridges[OCL_LENS_MAX_BRIDGES];
} OclLens;

/* The coefficients after the first @count are 0. */
OclLens ocl_lens_new (OclLensModel model, const double *coefficients, int count);
gboolean ocl_lens_distorts (const OclLens *lens);
/* Whether it has thin prism or tilt terms, which are the coefficients after the first 8. */
gboolean ocl_lens_has_prism_or_tilt (const OclLens *lens);
/* The homography by which a tilted sensor moves a distorted point. It is the model's last step. */
OclMatrix ocl_lens_get_tilt (const OclLens *lens);
/* The square of the fold's radius or, for an equidistant lens, of its angle. It may be infinite. */
double ocl_lens_get_fold (const OclLens *lens);

/* Both give NaN where the model has no answer: beyond the fold, and from 90 degrees on. */
OclPoint ocl_lens_distort (const OclLens *lens, OclPoint ray);
OclPoint ocl_lens_undistort (const OclLens *lens, OclPoint distorted);
/* The same for @count points, in place, and several times as fast. */
void ocl_lens_undistort_points (const OclLens *lens, OclPoint *points, guint count);

/* The name in properties and metas, or NULL past the last model. */
const char *ocl_lens_model_get_name (OclLensModel model);
