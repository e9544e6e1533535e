/* What opencl/ops/matching/stereo.c and stereo.cl exchange. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

/* In a larger window, the sums would not fit 32 bits. */
#define OCL_STEREO_MAX_WINDOW 31

/* The items of a GPU's group, which share the search for one point. */
#define OCL_STEREO_GPU_ITEMS 64

/* Weighted sums over a window: of its pixels, and of their products with its own, with the left
 * window's, and with those of the best window in the right view. */
typedef struct {
  cl_uint sum, squares, with_left, with_best;
} OclStereoSums;

typedef struct {
  cl_int column;      /* Of the best window in the right view. */
  cl_int back_column; /* Of the best window in the left view for that one. */
  cl_uint total_weight, left_sum, left_squares;
  OclStereoSums right[3]; /* At @column - 1, @column and @column + 1. */
} OclStereoResult;
