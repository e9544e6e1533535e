/* Refines corners to a fraction of a pixel. Each moves to where the edges around it meet in a gray
 * picture, which is one plane of uint8 with a step of 1. A corner stays if it finds no such place
 * nearby, or only one outside the mask. docs/arithmetic/corners.md defines the result. */
#pragma once

#include "opencl/ops/corners/harris.h"

/* Steps count so many to a pixel. */
#define OCL_SUBPIXEL_STEPS 256

/* Refines @points, which lie on pixels of @gray. Blocks. */
gboolean ocl_subpixel_refine (OclQueue *queue, const OclImage *gray, const OclCornerMask *mask,
                              OclKeypoint *points, guint count, GError **error);

/* Refines a list that is on the device: an OclCornerHeader and its corners, of which there are
 * about
 * @guess. Does not flush or wait. */
gboolean ocl_subpixel_refine_list (OclQueue *queue, const OclImage *gray, const OclCornerMask *mask,
                                   OclBuffer *corners, guint guess, GError **error);
