/* What opencl/ops/pixels/convert.c passes to convert.cl. */
#pragma once

#include "kernels/layout.h"

/* How the input is resampled. */
#define OCL_RESIZE_BILINEAR 0
#define OCL_RESIZE_NEAREST 1
#define OCL_RESIZE_AREA 2

/* The bits of an orientation. The input is transposed first, and the result is then flipped. */
#define OCL_FLIP_X 1
#define OCL_FLIP_Y 2
#define OCL_TRANSPOSE 4

/* The host works the constants out as doubles, and rounds each one to the kernel's working type. */
#ifndef __OPENCL_VERSION__
typedef double OclReal;
#elif WORK_SIZE == 8
typedef double OclReal;
#else
typedef float OclReal;
#endif

/* A grid is 0 for the output's full-size channels and 1 for its subsampled chroma. @chroma says the
 * same of the input. @down is 0 for the horizontal axis. */
#define OCL_SAMPLING(grid, chroma) (2 * (grid) + (chroma))
#define OCL_AXIS(grid, chroma, down) (2 * OCL_SAMPLING (grid, chroma) + (down))

typedef struct {
  OclReal matrix[9]; /* Row by row. */
  OclReal zero_in[3], zero_out[3], top[3];
  OclReal alpha_gain, alpha;
  OclReal border[OCL_MAX_CHANNELS];
  OclReal scale, offset, mean[OCL_MAX_CHANNELS], std[OCL_MAX_CHANNELS];
  OclReal area_scales[4]; /* By OCL_SAMPLING(). */
} OclConvertConstants;

/* By OCL_AXIS(). Output sample j lies at start + j * step in the input, with 32 fraction bits. */
typedef struct {
  cl_long starts[8], steps[8];
} OclConvertPositions;
