/* Sparse stereo matching, as docs/arithmetic/stereo.md defines it. */
#pragma once

#include "reference/image.h"

typedef struct {
  int min_disparity, max_disparity, window_size;
  double min_correlation;
} RefStereoParams;

/* Finds the point (@x, @y) of the gray @left in @right. Returns false if it has no match. */
bool ref_stereo_match (const RefImage *left, const RefImage *right, float x, float y,
                       const RefStereoParams *params, float *match_x, float *distance);
