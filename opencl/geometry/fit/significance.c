#include "opencl/geometry/fit/significance.h"

/* How many models of this support may be expected in pairs that are all wrong. */
#define FALSE_ALARMS 0.01
/* The layout and the chance of a wrong inlier are judged on this many pairs. */
#define JUDGED_PAIRS 48
#define MISMATCHED_GROUPS 64
/* A detector places a feature to within a pixel on a fine level of its pyramid, and to within this
 * many on a coarse one. */
#define COARSE_PIXELS 3

typedef struct {
  OclPoint centre, normal;
  double thickness; /* The points' standard deviation along the normal. */
} Line;

static Line
fit_line (const OclPoint *points, guint count)
{
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  for (guint i = 0; i < count; i++) {
    x += points[i].x;
    y += points[i].y;
    xx += points[i].x * points[i].x;
    xy += points[i].x * points[i].y;
    yy += points[i].y * points[i].y;
  }
  x /= count;
  y /= count;
  xx = xx / count - x * x;
  xy = xy / count - x * y;
  yy = yy / count - y * y;

  double least = (xx + yy) / 2 - sqrt ((xx - yy) * (xx - yy) / 4 + xy * xy);
  OclPoint normal = xx > yy ? (OclPoint){ xy, least - xx } : (OclPoint){ least - yy, xy };
  return (Line){ { x, y }, normal, sqrt (MAX (least, 0)) };
}

/* A model of points on a line has freedom left to fit some @strays too, so those do not count.
 * This reorders the points. */
static gboolean
is_on_a_line (OclPoint *points, guint count, guint strays, double tolerance)
{
  Line line = fit_line (points, count);

  for (; strays > 0 && count > 5 && line.thickness > tolerance; strays--) {
    double farthest = 0;
    guint stray = 0;

    for (guint i = 0; i < count; i++) {
      double distance = fabs ((points[i].x - line.centre.x) * line.normal.x +
                              (points[i].y - line.centre.y) * line.normal.y);
      if (distance > farthest) {
        farthest = distance;
        stray = i;
      }
    }
    points[stray] = points[--count];
    line = fit_line (points, count);
  }
  return line.thickness <= tolerance;
}

/* The chance that a wrong pair is an inlier. It is at least what evenly spread points would give.
 * Real points cluster, so it is also measured, by pairing points with their neighbours' partners.
 */
static double
estimate_chance (const OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model)
{
  guint n_groups = MIN (ransac->count / OCL_LANES, MISMATCHED_GROUPS), hits = 0;
  OclPairGroup mismatched[MISMATCHED_GROUPS];
  OclLanes errors[MISMATCHED_GROUPS];
  OclPoint low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };
  double threshold = ransac->threshold;

  for (guint i = 0; i < MIN (ransac->count, JUDGED_PAIRS); i++) {
    OclPoint to = ocl_ransac_get_pair (ransac, i).to;

    low = (OclPoint){ MIN (low.x, to.x), MIN (low.y, to.y) };
    high = (OclPoint){ MAX (high.x, to.x), MAX (high.y, to.y) };
  }
  double width = high.x - low.x, height = high.y - low.y;
  double reach = estimator->error_dimensions == 2 ? G_PI * threshold : 2 * (width + height);
  double even = reach * threshold / (width * height);

  if (n_groups < 2)
    return even;
  for (guint i = 0; i < n_groups; i++) {
    const OclPairGroup *own = &ransac->groups[i], *next = &ransac->groups[(i + 1) % n_groups];
    mismatched[i] = (OclPairGroup){ own->x, own->y, next->u, next->v };
  }
  estimator->measure (model, mismatched, n_groups, errors);
  for (guint i = 0; i < n_groups * OCL_LANES; i++)
    hits += errors[i / OCL_LANES][i % OCL_LANES] < threshold * threshold;
  /* A single hit among few pairs is no measure of a small chance. */
  return MAX (even, (hits - 1.0) / (n_groups * OCL_LANES));
}

/* The fewest inliers for which the expected number of false alarms, the number of samples times
 * the ways for the remaining inliers to fit by chance, is small (L. Moisan and B. Stival, 2004). */
static guint
count_needed (guint pairs, guint sample_size, double chance)
{
  double log_alarms = -log (FALSE_ALARMS);
  guint needed = sample_size;

  for (guint i = 0; i < sample_size; i++)
    log_alarms += log ((double) (pairs - i) / (i + 1));
  for (; log_alarms > 0 && needed < pairs; needed++)
    log_alarms += log (chance * (pairs - needed) / (needed + 1 - sample_size));
  return log_alarms <= 0 ? needed : pairs + 1;
}

static gboolean
is_near_any (OclPoint point, const OclPoint *others, guint count, double distance)
{
  for (guint i = 0; i < count; i++) {
    double dx = point.x - others[i].x, dy = point.y - others[i].y;

    if (dx * dx + dy * dy < distance * distance)
      return TRUE;
  }
  return FALSE;
}

static gboolean
judge (const OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model)
{
  guint needed = count_needed (ransac->count, estimator->sample_size,
                               estimate_chance (ransac, estimator, model));
  guint wanted = MAX (needed, JUDGED_PAIRS), distinct = 0;
  g_autofree OclPoint *from = g_new (OclPoint, wanted), *to = g_new (OclPoint, wanted);
  double precision = CLAMP (ransac->threshold, ransac->pixel, COARSE_PIXELS * ransac->pixel);
  /* Points that are closer together than this are one feature that was found twice. */
  double spot = 2 * precision;

  for (guint i = 0; i < ransac->count && distinct < wanted; i++) {
    OclPair pair = ocl_ransac_get_pair (ransac, i);
    /* Looking back only so far keeps the time linear where very many inliers are needed. */
    guint first = distinct - MIN (distinct, 2 * JUDGED_PAIRS);

    if (ocl_ransac_is_inlier (ransac, i) &&
        !is_near_any (pair.from, from + first, distinct - first, spot) &&
        !is_near_any (pair.to, to + first, distinct - first, spot)) {
      from[distinct] = pair.from;
      to[distinct++] = pair.to;
    }
  }

  guint strays = MAX (estimator->sample_size - 2, 0);
  return distinct >= needed && !is_on_a_line (from, distinct, strays, precision) &&
         !is_on_a_line (to, distinct, strays, precision);
}

/* Anything fits within a threshold that is far wider than the noise, so that would hide how well
 * the model fits. */
gboolean
ocl_is_significant (const OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model)
{
  double noise = ocl_ransac_estimate_noise (ransac, estimator);
  OclRansac close = *ransac;

  close.threshold = MIN (ransac->threshold, MAX (4 * noise, COARSE_PIXELS * ransac->pixel));
  return judge (&close, estimator, model);
}
