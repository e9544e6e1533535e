/* Follows points from one picture to the next by pyramidal Lucas-Kanade, in one launch. */
#pragma once

#include "kernels/tracking/track_types.h"
#include "opencl/ops/tracking/pyramid.h"
#include "opencl/ops/window.h"

typedef struct {
  int window_size; /* OCL_MIN_WINDOW to OCL_MAX_WINDOW */
  int levels;      /* The most to use, counting the picture. */
  /* How far from its start a point may end when it is followed back. 0 does not follow it back. */
  float max_error;
} OclTrackParams;

/* The levels that serve for a picture of this size: no more than 8, and none but the first that is
 * smaller than the window. */
int ocl_track_count_levels (const OclTrackParams *params, int width, int height);

/* Enqueues the search for @count points, which is not 0. Each point and its guess lie inside the
 * picture. The pyramids are of one size, and one plane of uint8 with a step of 1.
 *
 * Returns a buffer with an OclTrackResult for each point, for ocl_list_read_results().
 * docs/arithmetic/tracking.md defines the results. */
OclBuffer *ocl_track (OclQueue *queue, const OclPyramid *from, const OclPyramid *to,
                      const OclTrackParams *params, const OclTrackQuery *queries, guint count,
                      GError **error);
