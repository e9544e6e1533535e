#pragma once

#include "reference/image.h"

#define REF_WARP_KNOTS 16

typedef enum { REF_WARP_BILINEAR, REF_WARP_NEAREST, REF_WARP_BICUBIC } RefWarpMethod;
typedef enum { REF_LENS_NONE, REF_LENS_RADIAL_TANGENTIAL, REF_LENS_EQUIDISTANT } RefLensModel;

typedef struct {
  int width, height;
  /* From the output's pixels to the input's or, with a lens, to its rays. A point exists only where
   * the third coordinate is positive. */
  double inverse[9];
  /* Added to a pixel first: x and y at evenly spaced heights from the top edge to the bottom. */
  double row_shifts[REF_WARP_KNOTS][2];

  RefLensModel lens;
  double coefficients[14];
  /* The square of the radius, or of the angle, at which the lens folds over. */
  double fold;
  /* From distorted rays to the input's pixels. It is affine. */
  double camera[9];

  RefWarpMethod method;
  RefBorder border;
  double border_value[REF_MAX_CHANNELS];
  bool cosited_x, cosited_y;
} RefWarpParams;

RefImage *ref_warp (const RefImage *in, const RefWarpParams *params);
