#include "opencl/ops/tracking/refill.h"

/* Tracks are lacking when fewer than this share of them are left. */
#define ENOUGH 0.95
/* Where there is room for more, something new may have come into view after so many frames. */
#define MOST_FRAMES 4
#define CORNER_QUALITY 0.01F
/* The strongest corners, so many for each track, nearly always hold enough that are free. */
#define CORNERS_PER_TRACK 2

gboolean
ocl_tracker_needs_corners (const OclTracker *tracker, const OclTrackerParams *params)
{
  guint count = tracker->tracks->count;

  if (params->max_tracks > 0 && count >= ENOUGH * params->max_tracks)
    return FALSE;
  return count <= ENOUGH * tracker->n_refilled || tracker->frames_since_refill >= MOST_FRAMES;
}

/* Starts tracks from the strongest @max_corners, or from all for 0. Returns how many corners there
 * were, or -1. */
static int
search (OclTracker *tracker, OclHarris *harris, const OclImage *mask,
        const OclTrackerParams *params, int max_corners, GError **error)
{
  const OclImage *gray = &tracker->previous.levels[0].image;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  OclHarrisParams search = {
    .method = OCL_SCORE_MIN_EIGEN,
    .gradient_size = 3,
    .block_size = 3,
    .quality = CORNER_QUALITY,
    .area = ocl_image_get_rect (gray),
    .selection = { .min_distance = params->min_distance, .max_corners = max_corners },
    .mask = { mask, 0 },
  };

  if (!ocl_harris_find (harris, gray, &search, found, error))
    return -1;

  g_autoptr (OclKeypoints) corners =
      ocl_keypoints_new ((OclKeypoint *) found->data, found->len, gray->width, gray->height);
  ocl_tracker_start (tracker, corners, params);
  return (int) found->len;
}

gboolean
ocl_tracker_refill (OclTracker *tracker, OclHarris *harris, const OclImage *mask,
                    const OclTrackerParams *params, GError **error)
{
  /* A grid looks for weak corners in its empty cells. */
  int most = params->cell_tracks > 0
                 ? 0
                 : CORNERS_PER_TRACK * (int) MIN (params->max_tracks, G_MAXINT / CORNERS_PER_TRACK);
  int found = search (tracker, harris, mask, params, most, error);

  if (found == most && tracker->tracks->count < params->max_tracks && most > 0)
    found = search (tracker, harris, mask, params, 0, error);
  if (found < 0)
    return FALSE;

  tracker->n_refilled = tracker->tracks->count;
  tracker->frames_since_refill = 0;
  return TRUE;
}
