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

#include "opencl/ops/track.h"

typedef struct {
  OclTrackParams track;
  guint max_tracks; /* 0 is no limit. */
  /* Between a new track and all others. Less than a pixel counts as one. */
  double min_distance;
} OclTrackerParams;

/* What is known about a frame. All but @pyramid may be zero. */
typedef struct {
  /* As for ocl_track(). Level 0 is copied. The others are kept, and must not be written while the
   * next tracker lives. */
  const OclPyramid *pyramid;
  /* The frame does not continue the previous one, so all tracks end. A new size does the same. */
  gboolean discontinuous;
} OclTrackerFrame;

/* For one thread at a time. All zeros is a new tracker. */
typedef struct {
  /* Read-only: the live tracks, the oldest first. NULL before the first frame. */
  OclKeypoints *tracks;
  /* Read-only: so many of them, the first ones, come from the previous frame. It is 0 in the first
   * frame, after a discontinuity and at a scene cut. */
  guint n_followed;

  /*< private >*/
  guint64 last_id;
  OclPyramid previous;
} OclTracker;

/* Makes @next, which is all zeros, from the tracks that can be followed into @frame. Blocks. */
gboolean ocl_tracker_follow (const OclTracker *tracker, OclTracker *next, OclQueue *queue,
                             const OclTrackerFrame *frame, const OclTrackerParams *params,
                             GError **error);

/* Starts tracks from the @corners of the frame that made @tracker, in their order. A track keeps
 * its corner's columns, except those that describe a single frame. */
void ocl_tracker_start (OclTracker *tracker, const OclKeypoints *corners,
                        const OclTrackerParams *params);

/* Replaces @tracker with @next, which becomes all zeros. */
void ocl_tracker_move (OclTracker *tracker, OclTracker *next);

/* The three steps above in one, for a caller with nothing else that can fail. */
gboolean ocl_tracker_update (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
                             const OclKeypoint *corners, guint n_corners,
                             const OclTrackerParams *params, GError **error);

/* Ends all tracks and frees their memory. The tracker can go on, and will not repeat an id. */
void ocl_tracker_clear (OclTracker *tracker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclTracker, ocl_tracker_clear)
