/* Draws keypoints on a picture. */
#pragma once

#include "opencl/geometry/keypoints.h"
#include "opencl/runtime/image.h"

#define OCL_MAX_RADIUS 1024

/* Draws a ring around each point, and a line back to where it came from. @image has samples of 8 or
 * 16 bits, and @color a value for each of its channels. The points may hold any numbers. */
gboolean ocl_overlay_draw (OclQueue *queue, const OclImage *image, const OclKeypoint *points,
                           guint count, int radius, const double color[OCL_MAX_CHANNELS],
                           GError **error);
