#include "opencl/ops/pixels/mask.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

gboolean
ocl_mask (OclQueue *queue, const OclImage *in, const OclImage *out, const OclMaskParams *params,
          GError **error)
{
  cl_int has_background = params->background != NULL;
  cl_int invert = params->invert ? -1 : 0;
  cl_ulong4 values = ocl_pixels_encode (&out->format, params->value);

  OclKernel kernel = { .source = ocl_source_mask, .name = "mask" };
  OclGrid grid = ocl_pixels_specialize (
      &kernel, queue->device,
      &(OclPixelWork){ .in = in, .second_in = params->background, .out = out });
  OclArg args[] = { OCL_IMAGE (in, OCL_READ),
                    OCL_IMAGE (params->background, OCL_READ),
                    OCL_PLANE (params->mask, OCL_READ),
                    OCL_IMAGE (out, OCL_WRITE),
                    OCL_VALUE (has_background),
                    OCL_VALUE (values),
                    OCL_VALUE (invert) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
