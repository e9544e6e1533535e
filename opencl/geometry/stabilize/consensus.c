#include "opencl/geometry/stabilize/consensus.h"

#include "opencl/geometry/fit/fit.h"
#include "opencl/geometry/math/algebra.h"

#define ROUNDS 4
/* The loss is so many times as wide as the typical error, and at least so many units. */
#define WIDTH_FACTOR 3
#define LEAST_WIDTH 0.1
/* The typical error is a little below the median, so that it holds with half of the steps wrong. */
#define TYPICAL_SHARE 0.45
/* A homography swings wildly away from its points. This cost on all that is not a similarity hardly
 * counts beside points all over the picture, and decides where they lie in one part of it. */
#define STIFFNESS 0.002

/* Two shifts, a zoom and a rotation; then a stretch, a shear and two keystones. */
#define UNKNOWNS 8
#define SIMILARITY_UNKNOWNS 4

double
ocl_find_quantile (const double *lengths, const double *votes, guint count, double share)
{
  double low = 0.01, high = 100;

  for (int round = 0; round < 8; round++) {
    double middle = sqrt (low * high), balance = 0;

    for (guint i = 0; i < count; i++)
      balance += (votes ? votes[i] : 1) * ((lengths[i] < middle) - share);
    *(balance < 0 ? &low : &high) = middle;
  }
  return sqrt (low * high);
}

/* A similarity for the steps that have at least half a vote. */
static OclMotion
find_start (const OclStep *steps, const double *votes, guint count, double unit)
{
  OclFitParams params = { OCL_MOTION_SIMILARITY, unit, OCL_MIN_CONSENSUS };
  g_autofree OclPoint *from = g_new (OclPoint, count), *to = g_new (OclPoint, count);
  guint n = 0;

  for (guint i = 0; i < count; i++) {
    from[n] = steps[i].from;
    to[n] = steps[i].to;
    n += !votes || votes[i] >= 0.5;
  }
  return ocl_fit_points (&params, from, to, n, NULL, NULL);
}

/* Weighted least squares, in coordinates that @to_unit centres and scales. Multiplying by the
 * homography's divisor makes the equations linear. */
static gboolean
solve (const OclStep *steps, const double *weights, guint count, OclMatrix to_unit,
       OclMatrix *matrix)
{
  double normal[UNKNOWNS][UNKNOWNS] = { { 0 } }, p[UNKNOWNS] = { 0 }, total = 0;
  const double *m = to_unit.m;
  OclMatrix from_unit;

  for (guint i = 0; i < count; i++) {
    double x = m[0] * steps[i].from.x + m[2], y = m[4] * steps[i].from.y + m[5];
    double u = m[0] * steps[i].to.x + m[2], v = m[4] * steps[i].to.y + m[5];
    const double across[UNKNOWNS] = { 1, 0, x, -y, x, y, -u * x, -u * y };
    const double down[UNKNOWNS] = { 0, 1, y, x, -y, x, -v * x, -v * y };

    for (int row = 0; row < UNKNOWNS; row++) {
      double a = weights[i] * across[row], d = weights[i] * down[row];

      for (int column = 0; column < UNKNOWNS; column++)
        normal[row][column] += a * across[column] + d * down[column];
      p[row] += a * (u - x) + d * (v - y);
    }
    total += weights[i];
  }
  for (int row = SIMILARITY_UNKNOWNS; row < UNKNOWNS; row++)
    normal[row][row] += STIFFNESS * total;
  if (!ocl_solve_cholesky (&normal[0][0], p, UNKNOWNS) || !ocl_matrix_invert (to_unit, &from_unit))
    return FALSE;

  OclMatrix solved = { { 1 + p[2] + p[4], p[5] - p[3], p[0], p[5] + p[3], 1 + p[2] - p[4], p[1],
                         p[6], p[7], 1 } };
  *matrix =
      ocl_matrix_normalize (ocl_matrix_multiply (from_unit, ocl_matrix_multiply (solved, to_unit)));
  return TRUE;
}

static void
measure (const OclStep *steps, guint count, const OclMatrix *matrix, double *errors)
{
  for (guint i = 0; i < count; i++)
    errors[i] = ocl_get_length (ocl_step_get_residual (&steps[i], matrix));
}

OclConsensus
ocl_find_consensus (const OclStep *steps, const double *votes, guint count, int width, int height)
{
  double unit = ocl_get_unit (width, height), scale = 2 / hypot (width, height);
  OclMatrix to_unit =
      ocl_matrix_scale_shift (scale, scale, -scale * width / 2, -scale * height / 2);
  OclMotion start = find_start (steps, votes, count, unit);

  if (!start.found)
    return (OclConsensus){ 0 };

  OclConsensus consensus = { TRUE, start.matrix, 0 };
  g_autofree double *errors = g_new (double, count), *weights = g_new (double, count);
  measure (steps, count, &consensus.matrix, errors);
  for (int round = 0; round < ROUNDS; round++) {
    double typical = ocl_find_quantile (errors, votes, count, TYPICAL_SHARE);
    double loss_width = MAX (WIDTH_FACTOR * typical, LEAST_WIDTH * unit);

    for (guint i = 0; i < count; i++)
      weights[i] = (votes ? votes[i] : 1) * ocl_weigh_error (errors[i], loss_width);
    if (!solve (steps, weights, count, to_unit, &consensus.matrix))
      break;
    measure (steps, count, &consensus.matrix, errors);
  }
  for (guint i = 0; i < count; i++)
    consensus.inliers += errors[i] < unit;
  return consensus;
}
