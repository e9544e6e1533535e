/* Demosaicing, as docs/arithmetic/debayer.md defines it. */
#pragma once

#include "reference/image.h"

typedef struct {
  bool is_bilinear;
  int red_x, red_y; /* The first red pixel. */
  double black_level, gains[3], matrix[9], gamma;
} RefDebayerParams;

/* @format is gray, RGB or RGBA. */
RefImage *ref_debayer (const RefImage *mosaic, const RefFormat *format,
                       const RefDebayerParams *params);
