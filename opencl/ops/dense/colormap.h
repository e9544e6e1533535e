/* Turns a map into a picture: one channel of float32 through a colour scale, and two through the
 * colour wheel of optical flow. docs/arithmetic/maps.md defines the result. */
#pragma once

#include "opencl/runtime/image.h"

/* The values at the two ends of the scale, in either order. For the wheel, @low is 0 and @high is
 * the length at its rim. They differ. */
typedef struct {
  double low, high;
} OclMapRange;

/* @picture is RGB of 8 bits in any layout, with or without alpha. */
gboolean ocl_colormap_paint (OclQueue *queue, const OclImage *map, const OclImage *picture,
                             OclMapRange range, GError **error);

/* The range that nearly all of @map lies in, or NaNs if nothing is known. It waits for the device.
 */
gboolean ocl_colormap_measure (OclQueue *queue, const OclImage *map, OclMapRange *range,
                               GError **error);
