/* What opencl/ops/output/overlay.c gives kernels/output/overlay.cl. */
#pragma once

#include "kernels/layout.h"

/* The longest line, in pixels. It keeps the kernel's products within an int. */
#define OCL_MAX_LINE 16384

/* A ring around (x, y), unless the radius is negative, and a line from there. */
typedef struct {
  cl_int x, y, line_x, line_y, radius;
} OclPixelMark;

/* Where each channel lies, and the bits to store in it. */
typedef struct {
  cl_int n_channels, sample_size;
  cl_int planes[OCL_MAX_CHANNELS], offsets[OCL_MAX_CHANNELS], steps[OCL_MAX_CHANNELS];
  cl_int sub_x[OCL_MAX_CHANNELS], sub_y[OCL_MAX_CHANNELS], bits[OCL_MAX_CHANNELS];
} OclInk;
