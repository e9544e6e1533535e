/* Connected components: the patches that a picture falls into when each pixel is joined to those of
 * its four neighbours that have nearly its value. */
#pragma once

#include "kernels/pixels/components_types.h"
#include "opencl/runtime/image.h"

/* Both buffers hold a cl_uint for each pixel, at y * width + x. */
typedef struct {
  /* The index of the first pixel of the pixel's component, or OCL_NO_COMPONENT. */
  OclBuffer *labels;
  /* At a label, how many pixels have it. The other entries mean nothing. */
  OclBuffer *sizes;
} OclComponents;

/* Enqueues the labelling of @image, which is one plane of OCL_U8 or OCL_U16. Neighbours are joined
 * if they differ by at most @tolerance. Pixels of the value @invalid are in no component. Both
 * numbers fit the depth. */
gboolean ocl_components_find (OclQueue *queue, const OclImage *image, int tolerance, int invalid,
                              OclComponents *components, GError **error);
void ocl_components_clear (OclComponents *components);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclComponents, ocl_components_clear)
