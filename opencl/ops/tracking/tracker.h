/* The life of tracks: it starts them from corners, follows them from frame to frame, and ends them.
 *
 * A frame never changes a tracker. It makes the next one, which the caller takes over when nothing
 * can fail any more, so a frame that failed can be processed again:
 *
 *   g_auto (OclTracker) next = { 0 };
 *   if (!ocl_tracker_follow (&tracker, &next, queue, &frame, &params, error))
 *     return FALSE;
 *   ocl_tracker_start (&next, corners, &params);
 *   ...
 *   ocl_tracker_move (&tracker, &next); */
#pragma once

#include "opencl/geometry/keypoints/prediction.h"
#include "opencl/ops/tracking/anchor.h"

typedef enum { OCL_REJECT_NONE, OCL_REJECT_HOMOGRAPHY, OCL_REJECT_EPIPOLAR } OclReject;

typedef struct {
  OclTrackParams track;
  guint max_tracks; /* 0 is no limit. */
  /* Between a new track and all others. Less than a pixel counts as one. */
  double min_distance;
  /* No track starts in a cell of this grid that has @cell_tracks. A 0 in any of them is no grid. */
  int grid_columns, grid_rows, cell_tracks;
  /* Tracks end if they miss this model of the frame's motion by more than so many pixels. */
  OclReject reject;
  double reject_threshold;
  /* Each track is also aligned with the patch at which it began. */
  gboolean anchor;
} OclTrackerParams;

/* What is known about a frame. All but @pyramid may be zero. */
typedef struct {
  /* As for ocl_track(). Level 0 is copied. The others are kept, and must not be written while the
   * next tracker lives. */
  const OclPyramid *pyramid;
  /* The frame does not continue the previous one, so all tracks end. A new size does the same. */
  gboolean discontinuous;
  /* In any unit. It shows how many frames were dropped, and so how far the tracks have moved. */
  guint64 time;
  const OclCamera *camera;
  /* If it says anything, it replaces the tracks' own motion. A rotation needs the @camera. */
  OclPrediction prediction;
} OclTrackerFrame;

/* For one thread at a time. All zeros is a new tracker. */
typedef struct {
  /* Read-only: the live tracks, the oldest first. NULL before the first frame. */
  OclKeypoints *tracks;
  /* Read-only: so many of them, the first ones, come from the previous frame. It is 0 in the first
   * frame, after a discontinuity and at a scene cut. */
  guint n_followed;

  /*< private >*/
  guint64 last_id, time, interval;
  OclPyramid previous;
  OclAnchors anchors;
  /* The tracks that ocl_tracker_refill() last left, and the frames since. */
  guint n_refilled, frames_since_refill;
} OclTracker;

/* Sets a query for each of the tracker's tracks, as ocl_tracker_follow() would for @frame. */
void ocl_tracker_predict (const OclTracker *tracker, const OclTrackerFrame *frame,
                          OclTrackQuery *queries);

/* Makes @next, which is all zeros, from the tracks that can be followed into @frame. Blocks. */
gboolean ocl_tracker_follow (const OclTracker *tracker, OclTracker *next, OclQueue *queue,
                             const OclTrackerFrame *frame, const OclTrackerParams *params,
                             GError **error);

/* Ends all tracks but @kept, a selection of the tracker's own in their order, and takes that
 * reference. */
void ocl_tracker_keep (OclTracker *tracker, OclKeypoints *kept);

/* Starts tracks from the @corners of the frame that made @tracker, in their order. A track keeps
 * its corner's columns, except those that describe a single frame. */
void ocl_tracker_start (OclTracker *tracker, const OclKeypoints *corners,
                        const OclTrackerParams *params);

/* Replaces @tracker with @next, which becomes all zeros. */
void ocl_tracker_move (OclTracker *tracker, OclTracker *next);

/* Ends all tracks and frees their memory. The tracker can go on, and will not repeat an id. */
void ocl_tracker_clear (OclTracker *tracker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclTracker, ocl_tracker_clear)
