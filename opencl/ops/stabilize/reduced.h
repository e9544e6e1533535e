/* The stabiliser tracks a reduced picture if the frame is large. That tells how the scene as a
 * whole moves just as well, and costs the same at any size. */
#pragma once

#include "opencl/ops/tracking/tracker.h"

typedef struct {
  OclPyramid pyramid; /* It borrows its images. */
  OclTrackParams params;
  int halvings;
  int width, height; /* Of the frame. */
  /* Between the pixels of the frame and those of the pyramid's first level. */
  OclMatrix reduce, enlarge;
} OclReduced;

/* The window and the levels that the pyramid of a frame of this size must serve. */
OclTrackParams ocl_reduced_get_params (int width, int height);

OclReduced ocl_reduce (const OclPyramid *pyramid);

/* A new set of the reduced picture's @tracks, in the frame's pixels. */
OclKeypoints *ocl_reduced_enlarge (const OclReduced *reduced, const OclKeypoints *tracks);
