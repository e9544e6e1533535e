#include "opencl/geometry/math/horizon.h"

#include <math.h>

static OclPoint
get_centre (OclRect rect)
{
  return (OclPoint){ rect.x + (rect.width - 1) / 2.0, rect.y + (rect.height - 1) / 2.0 };
}

static double
get_depth (const OclMatrix *matrix, OclPoint point)
{
  return matrix->m[6] * point.x + matrix->m[7] * point.y + matrix->m[8];
}

static gboolean
is_crossed (const OclMatrix *matrix, OclRect rect)
{
  return fabs (get_depth (matrix, get_centre (rect))) <=
         (fabs (matrix->m[6]) * rect.width + fabs (matrix->m[7]) * rect.height) / 2;
}

/* The input's corner is no guide: in a view of a road from above, it lies in the sky. So the side
 * of the output's centre is in front, unless the output has two sides and its centre is empty. */
OclMatrix
ocl_horizon_face_forward (OclMatrix matrix, OclRect in, OclRect out)
{
  OclMatrix inverse;

  if (!ocl_matrix_invert (matrix, &inverse))
    return matrix;

  OclPoint source = ocl_matrix_apply (&inverse, get_centre (out));
  double depth = !is_crossed (&inverse, out) || ocl_rect_contains (in, source.x, source.y)
                     ? get_depth (&inverse, get_centre (out))
                     : get_depth (&matrix, get_centre (in));
  for (int i = 0; depth < 0 && i < 9; i++)
    matrix.m[i] = -matrix.m[i];
  return matrix;
}
