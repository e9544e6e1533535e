/* What opencl/ops/pixels/convert.c passes to convert.cl and crop.cl. */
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

/* The transfer function of the input, if it is to be tone-mapped. */
typedef int OclTransfer;
#define OCL_TRANSFER_SDR 0
#define OCL_TRANSFER_PQ 1
#define OCL_TRANSFER_HLG 2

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

/* Matrices are row by row. */
typedef struct {
  OclReal zero[3], to_rgb[9], luminance[3], gamut[9];
} OclToneMapConstants;

typedef struct {
  OclReal matrix[9];
  OclReal zero_in[3], zero_out[3], top[3];
  OclReal alpha_gain, alpha;
  OclReal border[OCL_MAX_CHANNELS];
  OclReal scale, offset, mean[OCL_MAX_CHANNELS], std[OCL_MAX_CHANNELS];
  OclReal area_scales[4]; /* By OCL_SAMPLING(). */
  OclToneMapConstants tone_map;
} OclConvertConstants;

/* By OCL_AXIS(). Output sample j lies at start + j * step in the input, with 32 fraction bits. */
typedef struct {
  cl_long starts[8], steps[8];
} OclConvertPositions;

/* One region of a batch. The arrays are the first entries of their namesakes above. */
typedef struct {
  /* Left, top, right and bottom of the region's part in the frame, and of its place in the slot. */
  cl_int4 source, content;
  cl_long starts[4], steps[4];
  cl_float area_scales[2];
  cl_int unused[2];
} OclCropSlot;
