/* The steps of tracks, for an element that does not see every frame that the tracker saw. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"

/* A copy of @tracks whose steps start at their places in @earlier. Tracks that were not there count
 * as new. */
OclKeypoints *ocl_tracks_rebase (const OclKeypoints *tracks, const OclKeypoints *earlier);
/* The same if frames were dropped or repeated since @earlier, and otherwise NULL. */
OclKeypoints *ocl_tracks_step_from (const OclKeypoints *tracks, const OclKeypoints *earlier);

/* Whether the points are tracks. An empty set has none. */
gboolean ocl_keypoints_are_tracks (const OclKeypoints *keypoints);

/* The frames from the one numbered @last to the one numbered @sequence: 1 for the next frame, 0 for
 * a repeated one, and any other number after a drop. A number of 0 is unknown, and gives 1. */
static inline guint64
ocl_count_frames_since (guint64 last, guint64 sequence)
{
  return last == 0 || sequence == 0 ? 1 : sequence - last;
}
