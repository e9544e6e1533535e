#include "opencl/geometry/lens.h"

#include <math.h>

#define MAX_ITERATIONS 30
#define TOLERANCE 1e-10

OclLens
ocl_lens_new (OclLensModel model, const double *coefficients, int count)
{
  OclLens lens = { .model = model };

  for (int i = 0; i < count; i++)
    lens.coefficients[i] = coefficients[i];
  return lens;
}

gboolean
ocl_lens_distorts (const OclLens *lens)
{
  gboolean distorts = lens->model == OCL_LENS_EQUIDISTANT;

  for (int i = 0; i < OCL_LENS_MAX_COEFFICIENTS; i++)
    distorts |= lens->coefficients[i] != 0;
  return distorts;
}

OclPoint
ocl_lens_distort (const OclLens *lens, OclPoint ray)
{
  const double *k = lens->coefficients;
  double x = ray.x, y = ray.y, r2 = x * x + y * y;

  if (lens->model == OCL_LENS_EQUIDISTANT) {
    double r = sqrt (r2), angle = atan (r), a2 = angle * angle;
    double scale =
        r > 0 ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r : 1;
    return (OclPoint){ x * scale, y * scale };
  }

  double scale =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  return (OclPoint){ x * scale + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x),
                     y * scale + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y) };
}

OclPoint
ocl_lens_undistort (const OclLens *lens, OclPoint distorted)
{
  const double h = 1e-6;
  OclPoint ray = distorted;

  for (int i = 0; i < MAX_ITERATIONS; i++) {
    OclPoint at = ocl_lens_distort (lens, ray);
    double ex = distorted.x - at.x, ey = distorted.y - at.y;
    if (fabs (ex) + fabs (ey) < TOLERANCE)
      return ray;

    OclPoint right = ocl_lens_distort (lens, (OclPoint){ ray.x + h, ray.y });
    OclPoint below = ocl_lens_distort (lens, (OclPoint){ ray.x, ray.y + h });
    double a = right.x - at.x, b = below.x - at.x, c = right.y - at.y, d = below.y - at.y;
    ray.x += h * (d * ex - b * ey) / (a * d - b * c);
    ray.y += h * (a * ey - c * ex) / (a * d - b * c);
  }
  return (OclPoint){ NAN, NAN };
}

const char *
ocl_lens_model_get_name (OclLensModel model)
{
  static const char *const names[] = { "radial-tangential", "equidistant" };
  return model < G_N_ELEMENTS (names) ? names[model] : NULL;
}
