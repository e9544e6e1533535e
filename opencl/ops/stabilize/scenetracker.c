#include "opencl/ops/stabilize/scenetracker.h"

#include "opencl/ops/corners/harris.h"

#include <math.h>

/* A track starts at the best corner of each of about so many cells. So each part of the picture has
 * the same vote, however much contrast it has. */
#define CELLS 170
/* New tracks keep this share of a cell's side from all others. */
#define SPACING 0.6
/* The score of the faintest corner that the tracker can follow. */
#define LEAST_SCORE 1e-6F
/* Corners are looked for when this share of the tracks is left, or after so many frames. */
#define REFILL_SHARE 0.8
#define REFILL_FRAMES 10

struct OclSceneTracker {
  OclQueue *queue;
  OclHarris *harris;
  OclTracker tracker;
  /* Since corners were last looked for: the frames, and the tracks that lived through the first of
   * them. Those that started on mere noise do not. */
  guint n_frames, n_refilled;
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

static OclTrackerParams
get_params (const OclReduced *picture)
{
  const OclImage *gray = &picture->pyramid.levels[0].image;
  double side = sqrt ((double) gray->width * gray->height / CELLS);

  return (OclTrackerParams){ .track = picture->params,
                             .min_distance = SPACING * side,
                             .grid_columns = (int) ceil (gray->width / side),
                             .grid_rows = (int) ceil (gray->height / side),
                             .cell_tracks = 1 };
}

static gboolean
refill (OclSceneTracker *self, OclTracker *next, const OclSceneFrame *frame,
        const OclTrackerParams *params, GError **error)
{
  const OclImage *gray = &frame->picture->pyramid.levels[0].image;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  OclHarrisParams search = {
    .method = OCL_SCORE_MIN_EIGEN,
    .gradient_size = 3,
    .block_size = 3,
    .threshold = LEAST_SCORE,
    .area = ocl_image_get_rect (gray),
    .mask = { frame->mask, frame->picture->halvings },
    /* A cell's best corner may be too near to a track in the next cell. */
    .selection = { .min_distance = params->min_distance,
                   .grid_columns = params->grid_columns,
                   .grid_rows = params->grid_rows,
                   .cell_corners = 2 },
  };

  if (!ocl_harris_find (self->harris, gray, &search, found, error))
    return FALSE;

  g_autoptr (OclKeypoints) corners =
      ocl_keypoints_new ((OclKeypoint *) found->data, found->len, gray->width, gray->height);
  ocl_tracker_start (next, corners, params);
  return TRUE;
}

OclKeypoints *
ocl_scene_tracker_update (OclSceneTracker *self, const OclSceneFrame *frame, GError **error)
{
  OclTrackerParams params = get_params (frame->picture);
  OclTrackerFrame small = { .pyramid = &frame->picture->pyramid,
                            .discontinuous = frame->discontinuous,
                            .time = frame->time };
  g_auto (OclTracker) next = { 0 };

  if (!ocl_tracker_follow (&self->tracker, &next, self->queue, &small, &params, error))
    return NULL;

  guint n_refilled = self->n_frames == 0 ? next.n_followed : self->n_refilled;
  gboolean refills =
      next.n_followed <= REFILL_SHARE * n_refilled || self->n_frames >= REFILL_FRAMES;
  if (refills && !refill (self, &next, frame, &params, error))
    return NULL;
  self->n_refilled = n_refilled;
  self->n_frames = refills ? 0 : self->n_frames + 1;
  ocl_tracker_move (&self->tracker, &next);
  return ocl_reduced_enlarge (frame->picture, self->tracker.tracks);
}
