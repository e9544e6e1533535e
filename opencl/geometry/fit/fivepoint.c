#include "opencl/geometry/fit/fivepoint.h"

#include <string.h>

/* The matrix is x * basis[0] + y * basis[1] + z * basis[2] + basis[3], so its elements are
 * polynomials in x, y and z. Their terms are in these orders:
 *
 *   linear     x y z 1
 *   quadratic  xx xy xz x yy yz y zz z 1
 *   cubic      xxx yyy xxy xyy xxz xx yyz yy xyz xy, then xzz xz x yzz yz y zzz zz z 1 */
enum { LINEAR = 4, QUADRATIC = 10, CUBIC = 20, EQUATIONS = 10 };

static const guint8 quadratic_terms[LINEAR][LINEAR] = {
  { 0, 1, 2, 3 }, { 1, 4, 5, 6 }, { 2, 5, 7, 8 }, { 3, 6, 8, 9 }
};

static const guint8 cubic_terms[QUADRATIC][LINEAR] = {
  { 0, 2, 4, 5 },   { 2, 3, 8, 9 },   { 4, 8, 10, 11 },   { 5, 9, 11, 12 },   { 3, 1, 6, 7 },
  { 8, 6, 13, 14 }, { 9, 7, 14, 15 }, { 10, 13, 16, 17 }, { 11, 14, 17, 18 }, { 12, 15, 18, 19 }
};

/* Unrolled, these loops have constant indices and keep their sums in registers. */
static inline void
add_quadratic (double *restrict sum, double factor, const double *a, const double *b)
{
#pragma GCC unroll 16
  for (int i = 0; i < LINEAR * LINEAR; i++)
    sum[quadratic_terms[i / LINEAR][i % LINEAR]] += factor * a[i / LINEAR] * b[i % LINEAR];
}

static inline void
add_cubic (double *restrict sum, const double *quadratic, const double *linear)
{
#pragma GCC unroll 40
  for (int i = 0; i < QUADRATIC * LINEAR; i++)
    sum[cubic_terms[i / LINEAR][i % LINEAR]] += quadratic[i / LINEAR] * linear[i % LINEAR];
}

/* An essential matrix E has (E E' - trace (E E') / 2) E = 0 and det E = 0. */
static void
write_constraints (const OclMatrix basis[4], double equations[EQUATIONS][CUBIC])
{
  double e[3][3][LINEAR], square[3][3][QUADRATIC] = { 0 };

  for (int i = 0; i < 9; i++) {
    for (int term = 0; term < LINEAR; term++)
      e[i / 3][i % 3][term] = basis[term].m[i];
  }
  for (int row = 0; row < 3; row++) {
    for (int column = row; column < 3; column++) {
      for (int k = 0; k < 3; k++)
        add_quadratic (square[row][column], 1, e[row][k], e[column][k]);
    }
  }
  for (int term = 0; term < QUADRATIC; term++) {
    double half_trace = (square[0][0][term] + square[1][1][term] + square[2][2][term]) / 2;
    for (int i = 0; i < 3; i++)
      square[i][i][term] -= half_trace;
  }
  for (int k = 0; k < 3; k++) {
    double minor[QUADRATIC] = { 0 };

    for (int i = 0; i < 9; i++)
      add_cubic (equations[i], square[MIN (i / 3, k)][MAX (i / 3, k)], e[k][i % 3]);
    add_quadratic (minor, 1, e[1][(k + 1) % 3], e[2][(k + 2) % 3]);
    add_quadratic (minor, -1, e[1][(k + 2) % 3], e[2][(k + 1) % 3]);
    add_cubic (equations[9], minor, e[0][k]);
  }
}

/* Gauss-Jordan elimination of the first ten terms. The first four rows are not needed afterwards,
 * and are left unfinished. */
static gboolean
eliminate (double equations[EQUATIONS][CUBIC])
{
  for (int term = 0; term < EQUATIONS; term++) {
    double pivot[CUBIC];
    int best = term;

    for (int row = term + 1; row < EQUATIONS; row++) {
      if (fabs (equations[row][term]) > fabs (equations[best][term]))
        best = row;
    }
    double scale = 1 / equations[best][term];
    if (!isfinite (scale))
      return FALSE;
    for (int i = 0; i < CUBIC; i++)
      pivot[i] = equations[best][i] * scale;
    memmove (equations[best], equations[term], sizeof pivot);
    for (int row = MIN (term + 1, 4); row < EQUATIONS; row++) {
      double factor = equations[row][term];
      for (int i = 0; i < CUBIC; i++)
        equations[row][i] -= factor * pivot[i];
    }
    memcpy (equations[term], pivot, sizeof pivot);
  }
  return TRUE;
}

/* A polynomial in z, with the constant first. */
typedef struct {
  int degree;
  double c[OCL_MAX_DEGREE + 1];
} Polynomial;

/* @upper - z * @lower, where both have their highest power first. */
static Polynomial
subtract_shifted (const double *upper, const double *lower, int terms)
{
  Polynomial result = { .degree = terms };

  for (int i = 0; i < terms; i++) {
    result.c[i] += upper[terms - 1 - i];
    result.c[i + 1] -= lower[terms - 1 - i];
  }
  return result;
}

static void
add_product (Polynomial *sum, double factor, const Polynomial *a, const Polynomial *b)
{
  sum->degree = a->degree + b->degree;
  for (int i = 0; i <= a->degree; i++) {
    for (int j = 0; j <= b->degree; j++)
      sum->c[i + j] += factor * a->c[i] * b->c[j];
  }
}

static OclVector
evaluate_row (const Polynomial row[3], double z)
{
  double values[3] = { 0 };

  for (int k = 0; k < 3; k++) {
    for (int i = row[k].degree; i >= 0; i--)
      values[k] = values[k] * z + row[k].c[i];
  }
  return (OclVector){ values[0], values[1], values[2] };
}

int
ocl_five_point_solve (const OclMatrix basis[4], OclMatrix solutions[OCL_MAX_DEGREE])
{
  double equations[EQUATIONS][CUBIC] = { 0 }, roots[OCL_MAX_DEGREE];
  Polynomial b[3][3], determinant = { 0 };

  write_constraints (basis, equations);
  if (!eliminate (equations))
    return 0;

  /* The last six rows pair up so that their leading terms cancel. That leaves b (x, y, 1) = 0,
   * which has a solution only where the determinant of b is 0. */
  for (int row = 0; row < 3; row++) {
    for (int k = 0; k < 3; k++) {
      b[row][k] = subtract_shifted (&equations[4 + 2 * row][EQUATIONS + 3 * k],
                                    &equations[5 + 2 * row][EQUATIONS + 3 * k], k == 2 ? 4 : 3);
    }
  }
  for (int k = 0; k < 3; k++) {
    Polynomial minor = { 0 };

    add_product (&minor, 1, &b[1][(k + 1) % 3], &b[2][(k + 2) % 3]);
    add_product (&minor, -1, &b[1][(k + 2) % 3], &b[2][(k + 1) % 3]);
    add_product (&determinant, 1, &minor, &b[0][k]);
  }

  int count = ocl_find_roots (determinant.c, OCL_MAX_DEGREE, roots);
  for (int i = 0; i < count; i++) {
    OclVector xy = ocl_vector_cross (evaluate_row (b[0], roots[i]), evaluate_row (b[1], roots[i]));

    solutions[i] = ocl_matrix_add (basis[3], roots[i], basis[2]);
    solutions[i] = ocl_matrix_add (solutions[i], xy.y / xy.z, basis[1]);
    solutions[i] = ocl_matrix_add (solutions[i], xy.x / xy.z, basis[0]);
  }
  return count;
}
