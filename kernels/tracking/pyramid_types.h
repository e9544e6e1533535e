/* What opencl/ops/tracking/pyramid.c tells the pyramid's kernels. Both sides include this header.
 */
#pragma once

#include "kernels/shared.h"

/* The most levels that pyramid_tiles.cl makes in one launch. */
#define OCL_PYRAMID_FUSED_LEVELS 4

typedef struct {
  cl_int odd_centres; /* 1 if samples are centred on the odd ones of a parent whose side is even. */
  cl_int rounding;    /* What is added to a sum before it is shifted down. */
  cl_int border, border_value;
} OclPyramidRules;
