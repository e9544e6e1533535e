/* Lens distortion, between a ray (a point on the plane z = 1) and where the lens shows it on that
 * plane. The models and the order of their coefficients are OpenCV's. */
#pragma once

#include "opencl/geometry/matrix.h"

#define OCL_LENS_MAX_COEFFICIENTS 8

typedef enum {
  OCL_LENS_RADIAL_TANGENTIAL, /* k1, k2, p1, p2, k3, k4, k5, k6 */
  OCL_LENS_EQUIDISTANT,       /* k1, k2, k3, k4 */
} OclLensModel;

/* Made by ocl_lens_new(). All zeros is a lens that does not distort. */
typedef struct {
  OclLensModel model;
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];
} OclLens;

/* The coefficients after the first @count are 0. */
OclLens ocl_lens_new (OclLensModel model, const double *coefficients, int count);
gboolean ocl_lens_distorts (const OclLens *lens);

/* Both give NaN where the model has no answer, as beyond the radius at which it folds over. */
OclPoint ocl_lens_distort (const OclLens *lens, OclPoint ray);
OclPoint ocl_lens_undistort (const OclLens *lens, OclPoint distorted);

/* The name in properties and metas, or NULL past the last model. */
const char *ocl_lens_model_get_name (OclLensModel model);
