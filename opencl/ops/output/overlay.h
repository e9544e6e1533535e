/* Draws rings and lines on a picture. */
#pragma once

#include "opencl/geometry/keypoints/marks.h"
#include "opencl/runtime/image.h"

/* A value for each channel of an image. */
typedef struct {
  double values[OCL_MAX_CHANNELS];
} OclPaletteEntry;

/* Draws each mark in its colour of the @palette. Where marks overlap, the later colour wins. @image
 * has samples of 8 or 16 bits. The marks' positions may be any numbers. */
gboolean ocl_overlay_draw (OclQueue *queue, const OclImage *image, const OclMark *marks,
                           guint count, const OclPaletteEntry *palette, int n_colors,
                           GError **error);
