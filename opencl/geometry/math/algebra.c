#include "opencl/geometry/math/algebra.h"

#include <string.h>

#define JACOBI_SWEEPS 12
#define ROOT_ITERATIONS 50
/* Newton's method doubles the correct digits, so the error after such a step is far smaller. */
#define ROOT_LAST_STEP 1e-7
/* A derivative's roots only separate the next ones, and this share of their bracket will do. */
#define DERIVATIVE_LAST_STEP 0.02

OclVector
ocl_vector_get_perpendicular (OclVector a)
{
  OclVector axis = fabs (a.x) < fabs (a.y) ? (OclVector){ 1, 0, 0 } : (OclVector){ 0, 1, 0 };
  return ocl_vector_normalize (ocl_vector_cross (a, axis));
}

static double
dot_from (const OclMatrix *a, const OclMatrix *b, int first)
{
  double sum = 0;

  for (int i = first; i < 9; i++)
    sum += a->m[i] * b->m[i];
  return sum;
}

OclMatrix
ocl_matrix_to_unit (OclMatrix matrix)
{
  return ocl_matrix_add ((OclMatrix){ { 0 } }, 1 / sqrt (dot_from (&matrix, &matrix, 0)), matrix);
}

OclMatrix
ocl_matrix_outer (OclVector a, OclVector b)
{
  return (OclMatrix){ { a.x * b.x, a.x * b.y, a.x * b.z, a.y * b.x, a.y * b.y, a.y * b.z, a.z * b.x,
                        a.z * b.y, a.z * b.z } };
}

OclMatrix
ocl_matrix_cross (OclVector a)
{
  return (OclMatrix){ { 0, -a.z, a.y, a.z, 0, -a.x, -a.y, a.x, 0 } };
}

/* Cayley's formula needs no sine, whose last bit differs between C libraries. */
OclMatrix
ocl_matrix_from_turn (OclVector turn)
{
  OclMatrix cross = ocl_matrix_cross (turn);

  return ocl_matrix_add (OCL_MATRIX_IDENTITY, 4 / (4 + ocl_vector_dot (turn, turn)),
                         ocl_matrix_add (cross, 0.5, ocl_matrix_multiply (cross, cross)));
}

static void
rotate_pair (OclVector *a, OclVector *b, double cosine, double sine)
{
  OclVector first = ocl_vector_add (ocl_vector_scale (*a, cosine), -sine, *b);

  *b = ocl_vector_add (ocl_vector_scale (*b, cosine), sine, *a);
  *a = first;
}

/* One-sided Jacobi: pairs of columns are turned until all are at right angles, the longer first. */
void
ocl_matrix_decompose (OclMatrix matrix, OclVector left[3], OclVector right[3])
{
  gboolean turned = TRUE;

  for (int i = 0; i < 3; i++) {
    left[i] = (OclVector){ matrix.m[i], matrix.m[3 + i], matrix.m[6 + i] };
    right[i] = (OclVector){ i == 0, i == 1, i == 2 };
  }
  for (int sweep = 0; turned && sweep < JACOBI_SWEEPS; sweep++) {
    turned = FALSE;
    for (int pair = 0; pair < 3; pair++) {
      int i = pair / 2, j = pair == 0 ? 1 : 2;
      double a = ocl_vector_dot (left[i], left[i]), b = ocl_vector_dot (left[j], left[j]);
      double product = ocl_vector_dot (left[i], left[j]);

      if (fabs (product) > 1e-15 * (a + b)) {
        double ratio = (b - a) / (2 * product);
        double tangent = copysign (1, ratio) / (fabs (ratio) + sqrt (1 + ratio * ratio));
        double cosine = 1 / sqrt (1 + tangent * tangent);

        rotate_pair (&left[i], &left[j], cosine, cosine * tangent);
        rotate_pair (&right[i], &right[j], cosine, cosine * tangent);
        turned = TRUE;
      } else if (b > a) {
        rotate_pair (&left[i], &left[j], 0, 1);
        rotate_pair (&right[i], &right[j], 0, 1);
        turned = TRUE;
      }
    }
  }
  left[0] = ocl_vector_normalize (left[0]);
  left[1] = ocl_vector_normalize (left[1]);
  left[2] = ocl_vector_cross (left[0], left[1]);
  right[2] = ocl_vector_cross (right[0], right[1]);
}

/* The rows of one column do not wait for each other, so a processor overlaps them. */
gboolean
ocl_solve_cholesky (double *matrix, double *vector, int size)
{
  for (int j = 0; j < size; j++) {
    const double *above = matrix + j * size;

    for (int i = j; i < size; i++) {
      double *row = matrix + i * size, rest = row[j];

      for (int k = 0; k < j; k++)
        rest -= row[k] * above[k];
      if (j == i && !(rest > 0))
        return FALSE;
      row[j] = j == i ? sqrt (rest) : rest / above[j];
    }
  }
  ocl_solve_cholesky_again (matrix, vector, size);
  return TRUE;
}

void
ocl_solve_cholesky_again (const double *matrix, double *vector, int size)
{
  for (int i = 0; i < size; i++) {
    vector[i] /= matrix[i * size + i];
    for (int k = i + 1; k < size; k++)
      vector[k] -= matrix[k * size + i] * vector[i];
  }
  for (int i = size - 1; i >= 0; i--) {
    vector[i] /= matrix[i * size + i];
    for (int k = 0; k < i; k++)
      vector[k] -= matrix[i * size + k] * vector[i];
  }
}

/* @mirror's elements from @first on are a normal whose squared length is 2, or are zeros. */
static void
reflect (OclMatrix *vector, const OclMatrix *mirror, int first)
{
  double along = dot_from (vector, mirror, first);

  for (int i = first; i < 9; i++)
    vector->m[i] -= along * mirror->m[i];
}

/* Householder's QR decomposition, which also copes with rows that depend on each other. */
void
ocl_find_null_space (OclMatrix *rows, int count, OclMatrix *basis)
{
  for (int i = 0; i < count; i++) {
    OclMatrix *mirror = &rows[i];
    double length = copysign (sqrt (dot_from (mirror, mirror, i)), mirror->m[i]);

    mirror->m[i] += length;
    double scale = fabs (length) > 1e-100 ? 1 / sqrt (length * mirror->m[i]) : 0;
    for (int k = i; k < 9; k++)
      mirror->m[k] *= scale;
    for (int j = i + 1; j < count; j++)
      reflect (&rows[j], mirror, i);
  }
  for (int j = 0; j < 9 - count; j++) {
    basis[j] = (OclMatrix){ { 0 } };
    basis[j].m[count + j] = 1;
    for (int i = count - 1; i >= 0; i--)
      reflect (&basis[j], &rows[i], i);
  }
}

static double
evaluate (const double *coefficients, int degree, double x, double *slope)
{
  double value = coefficients[degree], derivative = 0;

  for (int i = degree - 1; i >= 0; i--) {
    derivative = derivative * x + value;
    value = value * x + coefficients[i];
  }
  *slope = derivative;
  return value;
}

/* Newton's method from @x, with bisection wherever it would leave the bracket. */
static double
polish_root (const double *coefficients, int degree, double x, double low, double high,
             gboolean rises, double last_step)
{
  for (int i = 0; i < ROOT_ITERATIONS; i++) {
    double slope, value = evaluate (coefficients, degree, x, &slope), step = value / slope;

    if (fabs (step) < last_step)
      return CLAMP (x - step, low, high);
    if ((value < 0) == rises)
      low = x;
    else
      high = x;
    x = x - step > low && x - step < high ? x - step : (low + high) / 2;
  }
  return x;
}

/* The roots between -1 and 1. At most one lies between two neighbouring roots of the derivative,
 * so the search starts with the highest derivative and works its way back. */
static int
find_small_roots (const double *coefficients, int degree, double *roots)
{
  double derivatives[OCL_MAX_DEGREE + 1][OCL_MAX_DEGREE + 1], slope;
  int count = 0;

  memcpy (derivatives[degree], coefficients, (degree + 1) * sizeof (double));
  for (int n = degree - 1; n > 0; n--) {
    for (int i = 0; i <= n; i++)
      derivatives[n][i] = derivatives[n + 1][i + 1] * (i + 1);
  }
  for (int n = 1; n <= degree; n++) {
    double low = -1, at_low = evaluate (derivatives[n], n, low, &slope);
    int found = 0;

    for (int i = 0; i <= count; i++) {
      double high = i < count ? roots[i] : 1, at_high = evaluate (derivatives[n], n, high, &slope);

      if ((at_low < 0) != (at_high < 0)) {
        double start = low + (high - low) * at_low / (at_low - at_high);
        double last_step = n == degree ? ROOT_LAST_STEP : DERIVATIVE_LAST_STEP * (high - low);

        roots[found++] = polish_root (derivatives[n], n, start, low, high, at_low < 0, last_step);
      }
      low = high;
      at_low = at_high;
    }
    count = found;
  }
  return count;
}

/* The large roots are the reciprocals of the reversed polynomial's small ones. */
int
ocl_find_roots (const double *coefficients, int degree, double roots[OCL_MAX_DEGREE])
{
  double reversed[OCL_MAX_DEGREE + 1], reciprocals[OCL_MAX_DEGREE];
  int count = find_small_roots (coefficients, degree, roots);

  for (int i = 0; i <= degree; i++)
    reversed[i] = coefficients[degree - i];
  for (int i = find_small_roots (reversed, degree, reciprocals) - 1; i >= 0; i--) {
    if (reciprocals[i] != 0 && count < degree)
      roots[count++] = 1 / reciprocals[i];
  }
  return count;
}
