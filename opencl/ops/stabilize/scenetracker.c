#include "opencl/ops/stabilize/scenetracker.h"

#include "opencl/ops/corners/harris.h"

#include <math.h>

/* A picture is halved until it has no more pixels than this. */
#define MOST_PIXELS 400000
#define WINDOW_SIZE 21
#define LEVELS 4
/* Each part of the picture gets the same number of votes, however much contrast it has. */
#define GRID_SIDE 8
#define CELL_TRACKS 5
#define CORNER_QUALITY 0.001F
/* Tracks keep this share of the picture's mean side apart. */
#define SPACING (1.0 / 32)
/* Corners are looked for when this share of the tracks is left, or after so many frames. */
#define REFILL_SHARE 0.8
#define REFILL_FRAMES 10

struct OclSceneTracker {
  OclQueue *queue;
  OclHarris *harris;
  OclTracker tracker;
  /* Since corners were last looked for: the tracks that there were then, and the frames. */
  guint n_refilled, n_frames;
};

OclSceneTracker *
ocl_scene_tracker_new (OclQueue *queue)
{
  OclSceneTracker *self = g_new0 (OclSceneTracker, 1);

  self->queue = queue;
  self->harris = ocl_harris_new (queue);
  return self;
}

void
ocl_scene_tracker_free (OclSceneTracker *self)
{
  ocl_tracker_clear (&self->tracker);
  ocl_harris_free (self->harris);
  g_free (self);
}

static int
count_halvings (int width, int height)
{
  int halvings = 0;

  while ((gint64) (width >> halvings) * (height >> halvings) > MOST_PIXELS)
    halvings++;
  return halvings;
}

OclTrackParams
ocl_scene_tracker_get_params (int width, int height)
{
  return (OclTrackParams){ .window_size = WINDOW_SIZE,
                           .levels = count_halvings (width, height) + LEVELS,
                           .max_error = 1 };
}

static gboolean
refill (OclSceneTracker *self, OclTracker *next, const OclImage *gray,
        const OclTrackerParams *params, GError **error)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  OclHarrisParams search = {
    .method = OCL_SCORE_MIN_EIGEN,
    .gradient_size = 3,
    .block_size = 3,
    .quality = CORNER_QUALITY,
    .area = ocl_image_get_rect (gray),
    /* Many of a cell's best corners are being tracked already. */
    .selection = { .min_distance = params->min_distance,
                   .grid_columns = GRID_SIDE,
                   .grid_rows = GRID_SIDE,
                   .cell_corners = 2 * CELL_TRACKS },
  };

  if (!ocl_harris_find (self->harris, gray, &search, found, error))
    return FALSE;

  g_autoptr (OclKeypoints) corners =
      ocl_keypoints_new ((OclKeypoint *) found->data, found->len, gray->width, gray->height);
  ocl_tracker_start (next, corners, params);
  self->n_refilled = next->tracks->count;
  self->n_frames = 0;
  return TRUE;
}

OclKeypoints *
ocl_scene_tracker_update (OclSceneTracker *self, const OclTrackerFrame *frame, GError **error)
{
  const OclImage *full = &frame->pyramid->levels[0].image;
  int first = MIN (count_halvings (full->width, full->height), frame->pyramid->n_levels - 1);
  const OclLevel *level = &frame->pyramid->levels[first];
  OclTrackerParams params = {
    .track = ocl_scene_tracker_get_params (full->width, full->height),
    .min_distance = SPACING * sqrt ((double) level->image.width * level->image.height),
    .grid_columns = GRID_SIDE,
    .grid_rows = GRID_SIDE,
    .cell_tracks = CELL_TRACKS,
  };
  g_auto (OclTracker) next = { 0 };

  /* This pyramid only borrows its images. */
  OclPyramid reduced = { .n_levels = frame->pyramid->n_levels - first };
  for (int i = 0; i < reduced.n_levels; i++) {
    reduced.levels[i] = level[i];
    reduced.levels[i].origin_x = (level[i].origin_x - level->origin_x) / (1 << first);
    reduced.levels[i].origin_y = (level[i].origin_y - level->origin_y) / (1 << first);
  }
  OclTrackerFrame small = *frame;
  small.pyramid = &reduced;
  params.track.levels = MIN (LEVELS, reduced.n_levels);

  if (!ocl_tracker_follow (&self->tracker, &next, self->queue, &small, &params, error))
    return NULL;
  if ((next.n_followed <= REFILL_SHARE * self->n_refilled || self->n_frames >= REFILL_FRAMES) &&
      !refill (self, &next, &level->image, &params, error))
    return NULL;
  self->n_frames++;
  ocl_tracker_move (&self->tracker, &next);

  OclKeypoints *tracks = ocl_keypoints_new (self->tracker.tracks->points,
                                            self->tracker.tracks->count, full->width, full->height);
  float scale = (float) (1 << first);
  for (guint i = 0; i < tracks->count; i++) {
    OclKeypoint *track = &tracks->points[i];

    track->x = track->x * scale + (float) level->origin_x;
    track->y = track->y * scale + (float) level->origin_y;
    track->dx *= scale;
    track->dy *= scale;
  }
  return tracks;
}
