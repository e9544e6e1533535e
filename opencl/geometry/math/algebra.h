/* The small dense linear algebra that model fitting needs. */
#pragma once

#include "opencl/geometry/math/matrix.h"

#include <math.h>

#define OCL_MAX_UNKNOWNS 8
#define OCL_MAX_DEGREE 10

typedef struct {
  double x, y, z;
} OclVector;

static inline double
ocl_vector_dot (OclVector a, OclVector b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline OclVector
ocl_vector_cross (OclVector a, OclVector b)
{
  return (OclVector){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline OclVector
ocl_vector_scale (OclVector a, double factor)
{
  return (OclVector){ a.x * factor, a.y * factor, a.z * factor };
}

/* Returns @a + @factor * @b. */
static inline OclVector
ocl_vector_add (OclVector a, double factor, OclVector b)
{
  return (OclVector){ a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z };
}

static inline OclVector
ocl_vector_normalize (OclVector a)
{
  return ocl_vector_scale (a, 1 / sqrt (ocl_vector_dot (a, a)));
}

/* A unit vector at right angles to @a. */
OclVector ocl_vector_get_perpendicular (OclVector a);

static inline OclVector
ocl_vector_transform (OclMatrix matrix, OclVector a)
{
  const double *m = matrix.m;
  return (OclVector){ m[0] * a.x + m[1] * a.y + m[2] * a.z, m[3] * a.x + m[4] * a.y + m[5] * a.z,
                      m[6] * a.x + m[7] * a.y + m[8] * a.z };
}

/* Returns @a + @factor * @b. */
static inline OclMatrix
ocl_matrix_add (OclMatrix a, double factor, OclMatrix b)
{
  for (int i = 0; i < 9; i++)
    a.m[i] += factor * b.m[i];
  return a;
}

/* Scales @matrix so that the squares of its elements add up to 1. */
OclMatrix ocl_matrix_to_unit (OclMatrix matrix);
/* The outer product @a * @b'. */
OclMatrix ocl_matrix_outer (OclVector a, OclVector b);
/* The matrix that takes any vector b to the cross product of @a and b. */
OclMatrix ocl_matrix_cross (OclVector a);
/* A rotation about the axis @turn. Small angles equal the axis's length, in radians. */
OclMatrix ocl_matrix_from_turn (OclVector turn);

/* The singular vectors of a matrix of rank 2 or 3, for the largest singular value first. The third
 * of each side is the cross product of the first two. */
void ocl_matrix_decompose (OclMatrix matrix, OclVector left[3], OclVector right[3]);

/* Replaces @vector with the solution of @matrix * x = @vector. @matrix is symmetric and has @size
 * rows; only its lower triangle is read, and is overwritten. Fails unless it is positive definite.
 */
gboolean ocl_solve_cholesky (double *matrix, double *vector, int size);
/* The same for another @vector, with the @matrix as ocl_solve_cholesky() has left it. */
void ocl_solve_cholesky_again (const double *matrix, double *vector, int size);

/* Finds 9 - @count orthonormal matrices at right angles to all the @rows, which it overwrites. */
void ocl_find_null_space (OclMatrix *rows, int count, OclMatrix *basis);

/* The real roots of a polynomial whose constant comes first. Returns their number. */
int ocl_find_roots (const double *coefficients, int degree, double roots[OCL_MAX_DEGREE]);
