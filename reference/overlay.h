/* Draws a keypoint, as docs/arithmetic.md defines it. */
#pragma once

#include "reference/image.h"

/* @color has a value for each channel. */
void ref_overlay_draw (RefImage *image, float x, float y, float dx, float dy, int radius,
                       const double *color);
