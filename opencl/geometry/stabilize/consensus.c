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

/* The homography's entries but the last, which is 1. */
#define UNKNOWNS 8

/* Lengths are counted in a histogram with 16 bins to each doubling, from 2^-7 to 2^7 pixels. The
 * leading bits of a float number those bins. */
#define LEAST_LENGTH 0x1p-7F
#define BIN_SHIFT 19
#define BINS (14 * 16)

typedef union {
  float length;
  guint32 bits;
} Length;

double
ocl_find_quantile (const double *lengths, const double *votes, guint count, double share)
{
  const guint32 first = (Length){ LEAST_LENGTH }.bits >> BIN_SHIFT;
  double histogram[BINS] = { 0 }, left = 0;
  guint32 bin = 0;

  for (guint i = 0; i < count; i++) {
    guint32 own = (Length){ (float) lengths[i] }.bits >> BIN_SHIFT;
    double vote = votes ? votes[i] : 1;

    histogram[CLAMP (own, first, first + BINS - 1) - first] += vote;
    left += share * vote;
  }
  for (; bin < BINS - 1 && left > histogram[bin]; bin++)
    left -= histogram[bin];
  return (Length){ .bits = (2 * (first + bin) + 1) << (BIN_SHIFT - 1) }.length;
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

/* Weighted sums of the products of a step's start (x, y, 1) with itself. */
typedef struct {
  double xx, xy, yy, x, y, one;
} Moments;

static inline void
add_moments (Moments *sums, const Moments *own, double weight)
{
  *sums = (Moments){ sums->xx + weight * own->xx, sums->xy + weight * own->xy,
                     sums->yy + weight * own->yy, sums->x + weight * own->x,
                     sums->y + weight * own->y,   sums->one + weight * own->one };
}

/* Weighted least squares, in coordinates that @to_unit centres and scales. Multiplying by the
 * homography's divisor makes the equations linear. With (u, v) as a step's end, they need only the
 * moments times 1, u, v and u^2 + v^2. */
static gboolean
solve (const OclStep *steps, const double *weights, guint count, OclMatrix to_unit,
       OclMatrix *matrix)
{
  const double *t = to_unit.m;
  Moments m = { 0 }, u = { 0 }, v = { 0 }, r = { 0 };
  OclMatrix from_unit;

  for (guint i = 0; i < count; i++) {
    double x = t[0] * steps[i].from.x + t[2], y = t[4] * steps[i].from.y + t[5];
    OclPoint end = { t[0] * steps[i].to.x + t[2], t[4] * steps[i].to.y + t[5] };
    Moments own = { x * x, x * y, y * y, x, y, 1 };

    add_moments (&m, &own, weights[i]);
    add_moments (&u, &own, weights[i] * end.x);
    add_moments (&v, &own, weights[i] * end.y);
    add_moments (&r, &own, weights[i] * (end.x * end.x + end.y * end.y));
  }

  /* The stiffness acts on the stretch (h0 - h4) / 2, the shear (h1 + h3) / 2, and h6 and h7. */
  double s = STIFFNESS * m.one / 4;
  double normal[UNKNOWNS][UNKNOWNS] = {
    { m.xx + s },
    { m.xy, m.yy + s },
    { m.x, m.y, m.one },
    { 0, s, 0, m.xx + s },
    { -s, 0, 0, m.xy, m.yy + s },
    { 0, 0, 0, m.x, m.y, m.one },
    { -u.xx, -u.xy, -u.x, -v.xx, -v.xy, -v.x, r.xx + 4 * s },
    { -u.xy, -u.yy, -u.y, -v.xy, -v.yy, -v.y, r.xy, r.yy + 4 * s },
  };
  OclMatrix solved = { { u.x, u.y, u.one, v.x, v.y, v.one, -r.x, -r.y, 1 } };
  if (!ocl_solve_cholesky (&normal[0][0], solved.m, UNKNOWNS) ||
      !ocl_matrix_invert (to_unit, &from_unit))
    return FALSE;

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
