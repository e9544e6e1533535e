#pragma once

#include "reference/image.h"

typedef struct {
  int levels;
  double scale_factor;
  int max_features; /* 0 is all. */
  int fast_threshold;
  RefRect roi;
  const RefImage *mask;                       /* May be NULL. */
  int grid_columns, grid_rows, cell_features; /* 0 in any of them is off. */
} RefOrbParams;

typedef struct {
  float x, y, strength, angle, size;
  int level;
  uint8_t descriptor[32];
} RefFeature;

/* The features of @gray, the strongest first, for free(). */
RefFeature *ref_orb (const RefImage *gray, const RefOrbParams *params, int *count);

/* Sets the angle, size and descriptor of @features, which lie in @gray, from their x, y and level.
 */
void ref_orb_describe (const RefImage *gray, const RefOrbParams *params, RefFeature *features,
                       int count);
