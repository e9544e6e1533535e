/* 3x3 matrices, which serve as homographies, rotations and camera matrices. */
#pragma once

#include <glib.h>

typedef struct {
  double x, y;
} OclPoint;

typedef struct {
  double m[9]; /* Row by row. */
} OclMatrix;

#define OCL_MATRIX_IDENTITY ((OclMatrix){ { 1, 0, 0, 0, 1, 0, 0, 0, 1 } })

/* Scales, and then shifts. */
static inline OclMatrix
ocl_matrix_scale_shift (double scale_x, double scale_y, double shift_x, double shift_y)
{
  return (OclMatrix){ { scale_x, 0, shift_x, 0, scale_y, shift_y, 0, 0, 1 } };
}

/* The product, which applies @second after @first. */
OclMatrix ocl_matrix_multiply (OclMatrix second, OclMatrix first);
OclMatrix ocl_matrix_transpose (OclMatrix matrix);
double ocl_matrix_determinant (OclMatrix matrix);
/* Fails if @matrix is singular, up to rounding, or not finite. */
gboolean ocl_matrix_invert (OclMatrix matrix, OclMatrix *inverse);
/* Divides by the last element, unless that is 0. */
OclMatrix ocl_matrix_normalize (OclMatrix matrix);

gboolean ocl_matrix_is_finite (OclMatrix matrix);
gboolean ocl_matrix_is_affine (OclMatrix matrix);
gboolean ocl_matrix_equal (OclMatrix a, OclMatrix b);

/* @result may be @vector. */
void ocl_matrix_apply_to_vector (OclMatrix matrix, const double vector[3], double result[3]);

/* Applies a homography. The result is not finite for a point on its horizon. */
static inline OclPoint
ocl_matrix_apply (const OclMatrix *matrix, OclPoint p)
{
  const double *m = matrix->m;
  double w = m[6] * p.x + m[7] * p.y + m[8];
  return (OclPoint){ (m[0] * p.x + m[1] * p.y + m[2]) / w, (m[3] * p.x + m[4] * p.y + m[5]) / w };
}

/* The homography that takes four points to four others. Fails if three lie on a line. */
gboolean ocl_matrix_from_quads (const OclPoint from[4], const OclPoint to[4], OclMatrix *matrix);
