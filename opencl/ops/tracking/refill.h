/* Finds the corners for a tracker that is given none. It searches only when tracks are lacking, so
 * most frames wait for the device just once, for their tracks. */
#pragma once

#include "opencl/ops/corners/harris.h"
#include "opencl/ops/tracking/tracker.h"

/* Whether it is time to search the frame that made @tracker. */
gboolean ocl_tracker_needs_corners (const OclTracker *tracker, const OclTrackerParams *params);

/* Starts tracks from the corners of the frame that made @tracker. @mask is NULL, or a plane of the
 * frame's size that is not 0 where they may lie. Blocks. */
gboolean ocl_tracker_refill (OclTracker *tracker, OclHarris *harris, const OclImage *mask,
                             const OclTrackerParams *params, GError **error);
