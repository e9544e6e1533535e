/* Refines corners to a fraction of a pixel. */
#pragma once

#include "opencl/geometry/keypoints.h"
#include "opencl/runtime/image.h"

/* Moves each of @points to where the edges around it meet in @gray, one plane of uint8 with a step
 * of 1. A point that finds no such place nearby stays. docs/arithmetic.md defines the result.
 * Blocks. */
gboolean ocl_subpixel_refine (OclQueue *queue, const OclImage *gray, OclKeypoint *points,
                              guint count, GError **error);
