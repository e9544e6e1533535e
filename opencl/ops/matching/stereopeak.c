#include "opencl/ops/matching/stereopeak.h"

#include <math.h>

/* A place beyond the range wins with this share of what the match lacks to a correlation of 1. It
 * must be clearly better, so that a narrow range still settles a texture that repeats. */
#define NEARER_SHARE 0.7
/* Along a slanting edge a step down looks like a step sideways. This decides for the second. */
#define ROW_DAMPING 0.05

/* These are times the square of the total weight. */

static inline double
get_covariance (const OclStereoResult *result, int window, int other)
{
  const OclStereoSums *a = &result->right[window], *b = &result->right[other];

  return (double) ((gint64) result->total_weight * a->with[other] - (gint64) a->sum * b->sum);
}

static inline double
get_fit (const OclStereoResult *result, int window)
{
  const OclStereoSums *a = &result->right[window];

  return (double) ((gint64) result->total_weight * a->with_left -
                   (gint64) a->sum * result->left_sum);
}

double
ocl_stereo_get_correlation (const OclStereoResult *result, int window)
{
  double left_variance = (double) ((gint64) result->total_weight * result->left_squares -
                                   (gint64) result->left_sum * result->left_sum);
  double variances = left_variance * get_covariance (result, window, window);

  return get_fit (result, window) / sqrt (MAX (variances, 1));
}

/* A sharp texture that repeats between two columns correlates poorly at both. So the top of the
 * rival's peak is estimated, as that of a symmetric triangle. */
gboolean
ocl_stereo_is_unique (const OclStereoPeak *peak)
{
  double before = peak->beside_rival[0], after = peak->beside_rival[1], rival = peak->rival;
  double top = rival + (MAX (before, after) <= rival ? fabs (before - after) / 2 : 0);

  return rival < peak->best - OCL_STEREO_RIVAL_MARGIN && top < 1 &&
         1.0 - peak->nearer > NEARER_SHARE * (1.0 - peak->best);
}

/* Fits the left window as gain * (best + x * (@beside - best) + y * (@vertical - best)), by least
 * squares. A parabola through the correlations would pull the result towards whole pixels. */
static gboolean
blend (const OclStereoResult *result, int beside, int vertical, OclPoint *shares)
{
  const int best = OCL_STEREO_BEST;
  double variance = get_covariance (result, best, best), fit = get_fit (result, best);
  double with_x = get_covariance (result, beside, best);
  double with_y = get_covariance (result, vertical, best);

  /* The normal equations for what the best window does not explain. */
  double xx = get_covariance (result, beside, beside) * variance - with_x * with_x;
  double xy = get_covariance (result, beside, vertical) * variance - with_x * with_y;
  double yy =
      get_covariance (result, vertical, vertical) * variance - with_y * with_y + ROW_DAMPING * xx;
  double fit_x = get_fit (result, beside) * variance - fit * with_x;
  double fit_y = get_fit (result, vertical) * variance - fit * with_y;
  double determinant = xx * yy - xy * xy;
  if (determinant <= 0)
    return FALSE;

  double x = (fit_x * yy - fit_y * xy) / determinant, y = (fit_y * xx - fit_x * xy) / determinant;
  double gain = (fit - x * with_x - y * with_y) / variance + x + y;
  if (gain <= 0)
    return FALSE;
  *shares = (OclPoint){ x / gain, y / gain };
  return TRUE;
}

static int
choose_neighbour (const OclStereoResult *result, int first, int second)
{
  return ocl_stereo_get_correlation (result, first) > ocl_stereo_get_correlation (result, second)
             ? first
             : second;
}

gboolean
ocl_stereo_interpolate (const OclStereoResult *result, OclPoint *fraction)
{
  int beside = choose_neighbour (result, OCL_STEREO_BEFORE, OCL_STEREO_AFTER);
  int vertical = choose_neighbour (result, OCL_STEREO_ABOVE, OCL_STEREO_BELOW);
  OclPoint shares;

  if (!blend (result, beside, vertical, &shares) || fabs (shares.x) > 1)
    return FALSE;
  fraction->x = (beside == OCL_STEREO_AFTER ? 1 : -1) * shares.x;
  fraction->y = (vertical == OCL_STEREO_BELOW ? 1 : -1) * CLAMP (shares.y, -1, 1);
  return TRUE;
}
