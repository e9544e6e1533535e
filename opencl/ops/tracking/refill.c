#include "opencl/ops/tracking/refill.h"

/* Tracks are lacking when fewer than this share of them are left. */
#define ENOUGH 0.95
/* Where there is room for more, something new may have come into view after so many frames. */
#define MOST_FRAMES 4
#define CORNER_QUALITY 0.01F

gboolean
ocl_tracker_needs_corners (const OclTracker *tracker, const OclTrackerParams *params)
{
  guint count = tracker->tracks->count;

  if (params->max_tracks > 0 && count >= ENOUGH * params->max_tracks)
    return FALSE;
  return count <= ENOUGH * tracker->n_refilled || tracker->frames_since_refill >= MOST_FRAMES;
}

gboolean
ocl_tracker_refill (OclTracker *tracker, OclHarris *harris, const OclImage *mask,
                    const OclTrackerParams *params, GError **error)
{
  const OclImage *gray = &tracker->previous.levels[0].image;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  OclHarrisParams search = {
    .method = OCL_SCORE_MIN_EIGEN,
    .gradient_size = 3,
    .block_size = 3,
    .quality = CORNER_QUALITY,
    .area = ocl_image_get_rect (gray),
    .selection = { .min_distance = params->min_distance },
    .mask = { mask, 0 },
  };

  if (!ocl_harris_find (harris, gray, &search, found, error))
    return FALSE;

  g_autoptr (OclKeypoints) corners =
      ocl_keypoints_new ((OclKeypoint *) found->data, found->len, gray->width, gray->height);
  ocl_tracker_start (tracker, corners, params);
  tracker->n_refilled = tracker->tracks->count;
  tracker->frames_since_refill = 0;
  return TRUE;
}
