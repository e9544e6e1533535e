/* Sparse stereo matching, as docs/arithmetic/stereo.md defines it. */
#pragma once

#include "reference/image.h"

typedef struct {
  int min_disparity, max_disparity, window_size;
  double min_correlation;
} RefStereoParams;

typedef struct {
  float x, y;
} RefStereoPoint;

typedef struct {
  float x, y, distance;
} RefStereoMatch;

/* Sets each of the @offsets to how much lower than its point the right view is searched. Returns
 * whether the views fit poorly. */
bool ref_stereo_survey (const RefImage *left, const RefImage *right, const RefStereoPoint *points,
                        int count, const RefStereoParams *params, int *offsets);

/* Finds a @point of the gray @left in @right. Returns false if it has no match. */
bool ref_stereo_match (const RefImage *left, const RefImage *right, RefStereoPoint point,
                       int row_offset, bool fits_poorly, const RefStereoParams *params,
                       RefStereoMatch *match);
