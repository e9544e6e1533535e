#include "opencl/ops/tracking/tracker.h"

#include "opencl/geometry/fit/fit.h"
#include "opencl/geometry/keypoints/seeding.h"
#include "opencl/ops/pixels/copy.h"
#include "opencl/runtime/list.h"

#include <math.h>

/* Where fewer than one track in so many finds a match, the scene has changed and those are luck.
 * Blurred matches happen by chance more often. */
#define SCENE_CUT_RATIO 20
#define BLURRED_SCENE_CUT_RATIO 5
/* A frame whose best quarter of matches is no better than this is blurred or noisy throughout. */
#define BLURRED_SIMILARITY 10

#define ROW_ALIGNMENT 16

/* These describe a point in one frame, and would be wrong in the next. */
static void
remove_frame_columns (OclKeypoints *tracks)
{
  static const char *const names[] = { OCL_COLUMN_RAY, OCL_COLUMN_MATCH, OCL_COLUMN_INLIER };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    ocl_keypoints_remove_column (tracks, names[i]);
  tracks->match_width = tracks->match_height = 0;
}

/* Level 0 may be the frame itself, which downstream will draw on and upstream will fill again. */
static gboolean
keep_pyramid (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid, GError **error)
{
  const OclImage *picture = &pyramid->levels[0].image;
  OclImage *copy = &tracker->previous.levels[0].image;

  ocl_pyramid_copy (&tracker->previous, pyramid);
  ocl_image_clear (copy);
  return ocl_image_allocate (copy, queue, &picture->format, picture->width, picture->height,
                             ROW_ALIGNMENT, error) &&
         ocl_copy (queue, picture, copy, error);
}

static guint64
get_interval (const OclTracker *tracker, const OclTrackerFrame *frame)
{
  return MAX (tracker->time, frame->time) - MIN (tracker->time, frame->time);
}

/* How many of the last step fit in the next. Whole ratios keep timestamp jitter out. */
static double
count_steps (double last, double next)
{
  if (last == 0 || next == 0)
    return 1;
  return next >= last ? round (next / last) : 1 / round (last / next);
}

void
ocl_tracker_predict (const OclTracker *tracker, const OclTrackerFrame *frame,
                     OclTrackQuery *queries)
{
  const OclKeypoints *tracks = tracker->tracks;
  const OclImage *picture = &tracker->previous.levels[0].image;
  g_autofree OclPoint *expected = g_new (OclPoint, tracks->count);

  if (frame->prediction.has_rotation || frame->prediction.has_homography)
    ocl_prediction_apply (&frame->prediction, frame->camera, tracks, expected);
  else
    ocl_extrapolate_tracks (
        tracks, count_steps ((double) tracker->interval, (double) get_interval (tracker, frame)),
        expected);

  for (guint i = 0; i < tracks->count; i++) {
    OclKeypoint point = { .x = (float) expected[i].x, .y = (float) expected[i].y };
    OclPosition start = ocl_window_get_position (&tracks->points[i], picture);
    OclPosition guess = ocl_window_get_position (&point, picture);
    queries[i] = (OclTrackQuery){ start.x, start.y, guess.x, guess.y };
  }
}

static int
get_upper_quartile (const OclTrackResult *results, guint count)
{
  guint histogram[OCL_TRACK_SIMILARITIES] = { 0 }, matches = 0;
  int quartile = 0;

  for (guint i = 0; i < count; i++) {
    if (results[i].similarity != OCL_TRACK_LOST) {
      histogram[results[i].similarity]++;
      matches++;
    }
  }
  for (guint below = histogram[0]; 4 * (guint64) below < 3 * (guint64) matches;
       below += histogram[quartile])
    quartile++;
  return quartile;
}

/* Lists the @rows of the results that count as matches, and returns their number. Blur and noise
 * lower all similarities, whereas a low one in a good frame means that the point is covered. */
static guint
list_matches (const OclTrackResult *results, guint count, guint *rows)
{
  int quartile = get_upper_quartile (results, count);
  int least = CLAMP (2 * (quartile - BLURRED_SIMILARITY), 0, OCL_TRACK_SHARP);
  guint matches = 0;

  for (guint i = 0; i < count; i++) {
    if (results[i].similarity >= least)
      rows[matches++] = i;
  }
  guint64 ratio = quartile > BLURRED_SIMILARITY ? SCENE_CUT_RATIO : BLURRED_SCENE_CUT_RATIO;
  return matches * ratio < count ? 0 : matches;
}

static OclKeypoints *
move_tracks (const OclKeypoints *tracks, const OclTrackResult *results, guint max_tracks)
{
  g_autofree guint *rows = g_new0 (guint, tracks->count);
  guint count = list_matches (results, tracks->count, rows);
  OclKeypoints *moved =
      ocl_keypoints_select (tracks, rows, max_tracks ? MIN (count, max_tracks) : count);

  for (guint i = 0; i < moved->count; i++) {
    OclKeypoint *track = &moved->points[i];
    float x = (float) results[rows[i]].x / OCL_PIXEL, y = (float) results[rows[i]].y / OCL_PIXEL;
    track->dx = x - track->x;
    track->dy = y - track->y;
    track->x = x;
    track->y = y;
    track->age++;
  }
  remove_frame_columns (moved);
  return moved;
}

/* If no model fits, nothing is known about any track, and all stay. */
static void
end_outliers (OclTracker *tracker, const OclCamera *camera, const OclTrackerParams *params)
{
  const OclKeypoints *tracks = tracker->tracks;
  OclMotionModel epipolar = camera ? OCL_MOTION_ESSENTIAL : OCL_MOTION_FUNDAMENTAL;
  OclFitParams fit = { .model =
                           params->reject == OCL_REJECT_EPIPOLAR ? epipolar : OCL_MOTION_HOMOGRAPHY,
                       .threshold = params->reject_threshold,
                       .min_inliers = OCL_FIT_DEFAULT_MIN_INLIERS };
  g_autofree guint8 *inliers = g_new (guint8, tracks->count);

  if (!ocl_fit_tracks (&fit, tracks, camera, inliers).found)
    return;

  g_autofree guint *rows = g_new (guint, tracks->count);
  guint count = 0;
  for (guint i = 0; i < tracks->count; i++) {
    if (inliers[i])
      rows[count++] = i;
  }
  ocl_tracker_keep (tracker, ocl_keypoints_select (tracks, rows, count));
}

/* The host enqueues the later steps while the device searches. */
static gboolean
search (const OclTracker *tracker, OclTracker *next, OclQueue *queue, const OclPyramid *pyramid,
        const OclTrackerParams *params, const OclTrackQuery *queries, OclTrackResult *results,
        GError **error)
{
  guint count = tracker->tracks->count;
  g_autoptr (OclBuffer) steps =
      ocl_track (queue, &tracker->previous, pyramid, &params->track, queries, count, error);
  if (!steps)
    return FALSE;

  g_autoptr (OclBuffer) found =
      params->anchor ? ocl_anchors_align (&tracker->anchors, &next->anchors, queue,
                                          &tracker->previous.levels[0].image,
                                          &pyramid->levels[0].image, tracker->tracks, steps, error)
                     : ocl_buffer_ref (steps);
  if (!found || !keep_pyramid (next, queue, pyramid, error))
    return FALSE;
  return ocl_list_read_results (found, results, count * sizeof *results, error);
}

gboolean
ocl_tracker_follow (const OclTracker *tracker, OclTracker *next, OclQueue *queue,
                    const OclTrackerFrame *frame, const OclTrackerParams *params, GError **error)
{
  const OclImage *picture = &frame->pyramid->levels[0].image;
  const OclKeypoints *tracks = tracker->tracks;

  next->last_id = tracker->last_id;
  next->n_refilled = tracker->n_refilled;
  next->frames_since_refill = tracker->frames_since_refill + 1;
  next->time = frame->time;
  next->interval = get_interval (tracker, frame);
  if (!tracks || tracks->count == 0 || frame->discontinuous || tracks->width != picture->width ||
      tracks->height != picture->height) {
    next->tracks = ocl_keypoints_new (NULL, 0, picture->width, picture->height);
    return keep_pyramid (next, queue, frame->pyramid, error);
  }

  g_autofree OclTrackQuery *queries = g_new (OclTrackQuery, tracks->count);
  g_autofree OclTrackResult *results = g_new (OclTrackResult, tracks->count);
  ocl_tracker_predict (tracker, frame, queries);

  gboolean acquired = ocl_device_acquire_semaphore (queue->device);
  gboolean ok = search (tracker, next, queue, frame->pyramid, params, queries, results, error);
  ocl_device_release_semaphore (queue->device, acquired);
  if (!ok)
    return FALSE;

  next->tracks = move_tracks (tracks, results, params->max_tracks);
  next->n_followed = next->tracks->count;
  if (params->reject != OCL_REJECT_NONE && next->n_followed > 0)
    end_outliers (next, frame->camera, params);
  return TRUE;
}

void
ocl_tracker_keep (OclTracker *tracker, OclKeypoints *kept)
{
  ocl_keypoints_unref (tracker->tracks);
  tracker->tracks = kept;
  tracker->n_followed = 0;
  while (tracker->n_followed < kept->count && kept->points[tracker->n_followed].age > 0)
    tracker->n_followed++;
}

void
ocl_tracker_start (OclTracker *tracker, const OclKeypoints *corners, const OclTrackerParams *params)
{
  g_autoptr (OclKeypoints) old = tracker->tracks;
  g_autofree guint *rows = g_new (guint, corners->count);
  OclSeedingParams seeding = { params->max_tracks, params->min_distance, params->grid_columns,
                               params->grid_rows, params->cell_tracks };
  g_autoptr (OclKeypoints) started =
      ocl_keypoints_select (corners, rows, ocl_choose_seeds (old, corners, &seeding, rows));

  for (guint i = 0; i < started->count; i++) {
    OclKeypoint corner = started->points[i];
    started->points[i] = (OclKeypoint){ .x = corner.x,
                                        .y = corner.y,
                                        .strength = corner.strength,
                                        .level = corner.level,
                                        .id = ++tracker->last_id };
  }
  remove_frame_columns (started);
  tracker->tracks = ocl_keypoints_concatenate (old, started);
}

void
ocl_tracker_move (OclTracker *tracker, OclTracker *next)
{
  ocl_tracker_clear (tracker);
  *tracker = *next;
  *next = (OclTracker){ 0 };
}

void
ocl_tracker_clear (OclTracker *tracker)
{
  g_clear_pointer (&tracker->tracks, ocl_keypoints_unref);
  ocl_pyramid_clear (&tracker->previous);
  ocl_anchors_clear (&tracker->anchors);
  *tracker = (OclTracker){ .last_id = tracker->last_id };
}
