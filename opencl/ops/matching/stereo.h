/* Finds points of a rectified left view in the right view. docs/arithmetic/stereo.md defines the
 * result. */
#pragma once

#include "kernels/matching/stereo_types.h"
#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/runtime/image.h"

typedef struct {
  int min_disparity, max_disparity; /* Within OCL_MAX_SIDE of 0, and in order. */
  int window_size;                  /* Odd, from 3 to OCL_STEREO_MAX_WINDOW. */
  double min_correlation;
} OclStereoParams;

/* The views are planes of uint8 of one size. This sets the items of @matches whose points are
 * found, and leaves the others. It blocks. */
gboolean ocl_stereo_match (OclQueue *queue, const OclImage *left, const OclImage *right,
                           const OclKeypoint *points, guint count, const OclStereoParams *params,
                           OclMatch *matches, GError **error);
