#include "opencl/geometry/stabilize/background.h"

#include "opencl/geometry/fit/fit.h"

#include <math.h>

/* The threshold is a pixel for a picture whose area is the square of this, and grows with it. */
#define UNIT_SIDE 400
#define MIN_INLIERS 8
/* The known background is given up when it has less than this share of the tracks. */
#define LEAST_BACKGROUND (1.0 / 6)
/* A homography swings wildly away from its points, so it needs this many, spread over this share of
 * the picture. Otherwise a similarity serves. */
#define HOMOGRAPHY_INLIERS 30
#define HOMOGRAPHY_COVER 0.25

typedef struct {
  guint count;
  OclPoint *from, *to;
} Steps;

static int
compare_ids (gconstpointer first, gconstpointer second)
{
  guint64 a = *(const guint64 *) first, b = *(const guint64 *) second;
  return (a > b) - (a < b);
}

/* Lists the last steps of the tracks that have one of the @ids, or of all if that is NULL. */
static void
list_steps (const OclKeypoints *tracks, GArray *ids, Steps *steps)
{
  steps->count = 0;
  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];

    if (track->age > 0 && (!ids || g_array_binary_search (ids, &track->id, compare_ids, NULL))) {
      steps->from[steps->count] = (OclPoint){ track->x - track->dx, track->y - track->dy };
      steps->to[steps->count++] = (OclPoint){ track->x, track->y };
    }
  }
}

/* The area of a rectangle whose points are spread as widely as the inliers. */
static double
measure_cover (const Steps *steps, const guint8 *inliers)
{
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  for (guint i = 0; i < steps->count; i++) {
    OclPoint p = steps->to[i];

    if (inliers[i]) {
      n++;
      x += p.x;
      y += p.y;
      xx += p.x * p.x;
      xy += p.x * p.y;
      yy += p.y * p.y;
    }
  }
  xy -= x * y / n;
  return 12 * sqrt ((xx - x * x / n) * (yy - y * y / n) - xy * xy) / n;
}

static OclMotion
fit_steps (const Steps *steps, double area, double threshold)
{
  OclFitParams params = { OCL_MOTION_HOMOGRAPHY, threshold,
                          MAX (HOMOGRAPHY_INLIERS, steps->count / 4) };
  g_autofree guint8 *inliers = g_malloc (steps->count);
  OclMotion motion = ocl_fit_points (&params, steps->from, steps->to, steps->count, NULL, inliers);

  if (motion.found && measure_cover (steps, inliers) >= HOMOGRAPHY_COVER * area)
    return motion;
  params = (OclFitParams){ OCL_MOTION_SIMILARITY, threshold, MIN_INLIERS };
  return ocl_fit_points (&params, steps->from, steps->to, steps->count, NULL, NULL);
}

OclBackground
ocl_background_follow (const OclBackground *earlier, const OclKeypoints *tracks)
{
  g_autofree OclPoint *from = g_new (OclPoint, tracks->count),
                      *to = g_new (OclPoint, tracks->count);
  Steps steps = { 0, from, to };
  double area = (double) tracks->width * tracks->height;
  double threshold = MAX (1, sqrt (area) / UNIT_SIDE);
  OclMotion motion = { 0 };

  if (earlier->ids) {
    list_steps (tracks, earlier->ids, &steps);
    if (steps.count >= LEAST_BACKGROUND * tracks->count)
      motion = fit_steps (&steps, area, threshold);
  }
  if (!motion.found) {
    list_steps (tracks, NULL, &steps);
    motion = fit_steps (&steps, area, threshold);
  }
  if (!motion.found)
    return (OclBackground){ 0 };

  /* Half the threshold keeps a slow subject from joining the background. */
  GArray *ids = g_array_sized_new (FALSE, FALSE, sizeof (guint64), tracks->count);
  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    OclPoint moved =
        ocl_matrix_apply (&motion.matrix, (OclPoint){ track->x - track->dx, track->y - track->dy });
    double dx = moved.x - track->x, dy = moved.y - track->y;

    if (track->age > 0 && dx * dx + dy * dy < threshold * threshold / 4)
      g_array_append_val (ids, track->id);
  }
  g_array_sort (ids, compare_ids);
  return (OclBackground){ TRUE, motion.matrix, ids };
}

void
ocl_background_clear (OclBackground *background)
{
  g_clear_pointer (&background->ids, g_array_unref);
  background->found = FALSE;
}
