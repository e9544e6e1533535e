/* The steps of tracks, for an element that does not see every frame that the tracker saw. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"

/* If frames were dropped or repeated since @earlier, returns a copy of @tracks whose steps start at
 * their places in @earlier. Tracks that were not there count as new. Otherwise returns NULL. */
OclKeypoints *ocl_tracks_step_from (const OclKeypoints *tracks, const OclKeypoints *earlier);
