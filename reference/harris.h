#pragma once

#include "reference/image.h"

typedef enum { REF_SCORE_HARRIS, REF_SCORE_MIN_EIGEN } RefScore;

typedef struct {
  RefScore method;
  int gradient_size, block_size;
  RefBorder border;
  int border_value;
  float sensitivity, threshold, quality;
  RefRect roi;
  const RefImage *mask; /* NULL, or of the picture's size and not 0 where corners may lie. */
  double min_distance;
  int max_corners;                           /* 0 is all. */
  int grid_columns, grid_rows, cell_corners; /* 0 in any of them is off. */
} RefHarrisParams;

typedef struct {
  int x, y;
  float strength;
} RefCorner;

/* The corners of @gray, the strongest first, for free(). */
RefCorner *ref_harris (const RefImage *gray, const RefHarrisParams *params, int *count);
