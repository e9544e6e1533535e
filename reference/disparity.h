/* Dense stereo, as docs/arithmetic/maps.md defines it. */
#pragma once

#include "reference/image.h"

typedef struct {
  float rays[9], far[3], parallax;
} RefRig;

/* One channel of float32 for two gray views. NaN is unknown. */
RefImage *ref_disparity (const RefImage *left, const RefImage *right, int min_disparity,
                         int max_disparity);

/* X, Y and Z of each pixel. */
RefImage *ref_disparity_to_points (const RefImage *disparity, const RefRig *rig);
/* Z alone: as float32, or as uint16 in millimetres. */
RefImage *ref_points_to_depth (const RefImage *points, RefDepth depth);
