#include "opencl/geometry/math/matrix.h"

#include <math.h>

/* A determinant this small beside its own terms is rounding noise. */
#define SINGULAR 1e-12

OclMatrix
ocl_matrix_multiply (OclMatrix second, OclMatrix first)
{
  const double *a = second.m, *b = first.m;
  OclMatrix product;

  for (int row = 0; row < 9; row += 3) {
    for (int c = 0; c < 3; c++)
      product.m[row + c] = a[row] * b[c] + a[row + 1] * b[3 + c] + a[row + 2] * b[6 + c];
  }
  return product;
}

OclMatrix
ocl_matrix_transpose (OclMatrix matrix)
{
  const double *m = matrix.m;
  return (OclMatrix){ { m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8] } };
}

static OclMatrix
adjugate (OclMatrix matrix)
{
  const double *m = matrix.m;
  return (OclMatrix){
    { m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
      m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
      m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3] }
  };
}

double
ocl_matrix_determinant (OclMatrix matrix)
{
  OclMatrix cofactors = adjugate (matrix);
  return matrix.m[0] * cofactors.m[0] + matrix.m[1] * cofactors.m[3] + matrix.m[2] * cofactors.m[6];
}

/* The sum of the sizes of the determinant's six terms. */
static double
determinant_scale (const double *m)
{
  return fabs (m[0]) * (fabs (m[4] * m[8]) + fabs (m[5] * m[7])) +
         fabs (m[1]) * (fabs (m[5] * m[6]) + fabs (m[3] * m[8])) +
         fabs (m[2]) * (fabs (m[3] * m[7]) + fabs (m[4] * m[6]));
}

static OclMatrix
divide (OclMatrix matrix, double divisor)
{
  for (int i = 0; i < 9; i++)
    matrix.m[i] /= divisor;
  return matrix;
}

gboolean
ocl_matrix_invert (OclMatrix matrix, OclMatrix *inverse)
{
  double determinant = ocl_matrix_determinant (matrix);

  *inverse = divide (adjugate (matrix), determinant);
  return fabs (determinant) > SINGULAR * determinant_scale (matrix.m) &&
         ocl_matrix_is_finite (*inverse);
}

OclMatrix
ocl_matrix_normalize (OclMatrix matrix)
{
  return matrix.m[8] == 0 ? matrix : divide (matrix, matrix.m[8]);
}

gboolean
ocl_matrix_is_finite (OclMatrix matrix)
{
  for (int i = 0; i < 9; i++) {
    if (!isfinite (matrix.m[i]))
      return FALSE;
  }
  return TRUE;
}

gboolean
ocl_matrix_is_affine (OclMatrix matrix)
{
  return matrix.m[6] == 0 && matrix.m[7] == 0 && matrix.m[8] == 1;
}

gboolean
ocl_matrix_equal (OclMatrix a, OclMatrix b)
{
  for (int i = 0; i < 9; i++) {
    if (a.m[i] != b.m[i])
      return FALSE;
  }
  return TRUE;
}

void
ocl_matrix_apply_to_vector (OclMatrix matrix, const double vector[3], double result[3])
{
  double x = vector[0], y = vector[1], z = vector[2];

  for (int i = 0; i < 3; i++)
    result[i] = matrix.m[3 * i] * x + matrix.m[3 * i + 1] * y + matrix.m[3 * i + 2] * z;
}

/* The homography that takes (1,0,0), (0,1,0), (0,0,1) and (1,1,1) to these points. */
static OclMatrix
from_basis (const OclPoint p[4])
{
  OclMatrix columns = { { p[0].x, p[1].x, p[2].x, p[0].y, p[1].y, p[2].y, 1, 1, 1 } };
  double weights[3] = { p[3].x, p[3].y, 1 };

  ocl_matrix_apply_to_vector (adjugate (columns), weights, weights);
  for (int i = 0; i < 9; i++)
    columns.m[i] *= weights[i % 3];
  return columns;
}

gboolean
ocl_matrix_from_quads (const OclPoint from[4], const OclPoint to[4], OclMatrix *matrix)
{
  OclMatrix to_basis, unused;

  if (!ocl_matrix_invert (from_basis (from), &to_basis))
    return FALSE;
  *matrix = ocl_matrix_normalize (ocl_matrix_multiply (from_basis (to), to_basis));
  return ocl_matrix_invert (*matrix, &unused);
}
