/* Draws a ring and a line from its centre, as docs/arithmetic/overlay.md defines them. */
#pragma once

#include "reference/image.h"

/* @color has a value for each channel. */
void ref_overlay_draw (RefImage *image, float x, float y, float line_x, float line_y, int radius,
                       const double *color);
