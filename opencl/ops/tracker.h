/* The life of tracks: it starts them from corners, follows them from frame to frame, and ends them.
 */
#pragma once

#include "opencl/ops/track.h"

typedef struct {
  OclTrackParams track;
  guint max_tracks; /* 0 is no limit. */
  /* Between a new track and all others. Less than a pixel counts as one. */
  double min_distance;
} OclTrackerParams;

/* For one thread at a time. All zeros is a new tracker. */
typedef struct {
  /* Read-only: the live tracks as OclKeypoint, the oldest first. NULL before an update. */
  GArray *tracks;

  /*< private >*/
  guint64 last_id;
  OclPyramid previous;
} OclTracker;

/* Follows the tracks into @pyramid, which is as for ocl_track(), and starts new ones from the
 * @corners, in their order. A new size ends all tracks, and so does an error. Blocks.
 *
 * Level 0 is copied. The others are kept, and must not be written before the next update. */
gboolean ocl_tracker_update (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
                             const OclKeypoint *corners, guint n_corners,
                             const OclTrackerParams *params, GError **error);

/* Ends all tracks and frees their memory. The tracker can go on, and will not repeat an id. */
void ocl_tracker_clear (OclTracker *tracker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclTracker, ocl_tracker_clear)
