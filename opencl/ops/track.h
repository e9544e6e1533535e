/* Follows points from one picture to the next by pyramidal Lucas-Kanade, in one launch. */
#pragma once

#include "opencl/ops/pyramid.h"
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

/* Moves each of @points, an array of OclKeypoint, to its place in @to and sets its motion, or
 * removes it if it is lost. The pyramids are of one size, and one plane of uint8 with a step of 1.
 * docs/arithmetic.md defines the result. Blocks. */
gboolean ocl_track (OclQueue *queue, const OclPyramid *from, const OclPyramid *to,
                    const OclTrackParams *params, GArray *points, GError **error);
