/* What a frame's numbers mean, and the matrix that takes one meaning to another. */
#pragma once

#include "kernels/pixels/convert_types.h"
#include "opencl/runtime/image.h"

/* A fourth channel is alpha. OCL_MODEL_PAIR is two channels that are no colour. */
typedef enum { OCL_MODEL_GRAY = 1, OCL_MODEL_PAIR, OCL_MODEL_RGB, OCL_MODEL_YUV } OclModel;

typedef struct {
  OclModel model;
  /* (value - zero) / span runs from 0 to 1, or for chroma from -1/2 to 1/2. */
  double zero[OCL_MAX_CHANNELS], span[OCL_MAX_CHANNELS];
  /* For YUV: the weights of red and blue in luma, and whether a subsampled chroma sample lies on
   * its first pixel, not in the middle of its pixels. */
  double kr, kb;
  gboolean cosited_x, cosited_y;
} OclColor;

/* How HDR becomes SDR. All zeros leaves the values as they are stored. */
typedef struct {
  OclTransfer transfer;
  /* From the input's linear R, G and B to its luminance, and row by row to the output's. */
  double luminance[3], gamut[9];
} OclToneMap;

/* A colour whose channels all run from 0 to @white, with the model that @n_channels implies. */
OclColor ocl_color_full_range (int n_channels, double white);

/* The number of channels that are not alpha. */
int ocl_color_count (const OclColor *color);

/* out[c] - to->zero[c] is the sum of matrix[c][k] * (in[k] - from->zero[k]), alpha aside. */
void ocl_color_get_matrix (const OclColor *from, const OclColor *to, double matrix[3][3]);
