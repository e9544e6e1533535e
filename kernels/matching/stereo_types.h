/* What opencl/ops/matching/stereo.c and stereo.cl exchange. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

/* In a larger window, the sums would not fit 32 bits. */
#define OCL_STEREO_MAX_WINDOW 31

/* The items of a GPU's group, which share the search for one point. */
#define OCL_STEREO_GPU_ITEMS 64

/* The survey tries so many rows above and below a point's own. */
#define OCL_STEREO_MAX_ROW_OFFSET 3
#define OCL_STEREO_ROWS (2 * OCL_STEREO_MAX_ROW_OFFSET + 1)

/* A rival is as good as the match if it correlates within this margin. */
#define OCL_STEREO_RIVAL_MARGIN 0.015F

/* A pixel of the left view, and the row of the right view to search. */
typedef struct {
  cl_int x, y, row;
} OclStereoQuery;

/* The best window of the right view and its four neighbours. */
enum {
  OCL_STEREO_BEST,
  OCL_STEREO_BEFORE,
  OCL_STEREO_AFTER,
  OCL_STEREO_ABOVE,
  OCL_STEREO_BELOW,
  OCL_STEREO_WINDOWS,
};

/* Weighted sums over one of those windows: of its pixels, and of their products with the left
 * window's and with those of each of the five. */
typedef struct {
  cl_uint sum, with_left, with[OCL_STEREO_WINDOWS];
} OclStereoSums;

/* What a search along a row found. The floats are correlations, or -FLT_MAX for none. */
typedef struct {
  cl_int column, rival_column;
  cl_float best;
  cl_float rival; /* The best in the range that is not next to @column. */
  cl_float beside_rival[2];
  cl_float nearer; /* The best beyond the range. It is looked for only if the match is in doubt. */
} OclStereoPeak;

typedef struct {
  OclStereoPeak forward; /* In the right view. */
  OclStereoPeak back;    /* In the left view, for the best window of the right. */
  cl_uint total_weight, left_sum, left_squares;
  OclStereoSums right[OCL_STEREO_WINDOWS];
} OclStereoResult;
