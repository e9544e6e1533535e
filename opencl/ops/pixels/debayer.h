/* A Bayer mosaic to RGB or gray in one launch, with black level, white balance, a colour matrix and
 * gamma. */
#pragma once

#include "opencl/runtime/image.h"

typedef enum { OCL_DEBAYER_DIRECTIONAL, OCL_DEBAYER_BILINEAR } OclDebayerMethod;

typedef struct {
  OclDebayerMethod method;
  int red_x, red_y; /* The first red pixel: each is 0 or 1. */
  /* The black level is in the input's units, and below its white. The matrix is row by row. */
  double black_level, gains[3], matrix[9], gamma;
} OclDebayerParams;

/* Parameters that leave the colour as it is. */
#define OCL_DEBAYER_DEFAULTS                                                                       \
  .gains = { 1, 1, 1 }, .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, .gamma = 1

/* @in has one channel of 8 to 16 bits and at least 2x2 pixels. @out has its size, and is full-range
 * RGB or gray. docs/arithmetic/debayer.md defines the result. */
gboolean ocl_debayer (OclQueue *queue, const OclImage *in, const OclImage *out,
                      const OclDebayerParams *params, GError **error);
