#include "opencl/ops/pixels/fill.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

gboolean
ocl_fill (OclQueue *queue, const OclImage *in, const OclImage *out, OclRect area,
          const double value[OCL_MAX_CHANNELS], GError **error)
{
  cl_int4 edges = ocl_rect_get_edges (ocl_rect_intersect (area, ocl_image_get_rect (out)));
  cl_ulong4 values = ocl_pixels_encode (&out->format, value);

  OclKernel kernel = { .source = ocl_source_fill, .name = "fill" };
  OclGrid grid =
      ocl_pixels_specialize (&kernel, queue->device, &(OclPixelWork){ .in = in, .out = out });
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (edges),
                    OCL_VALUE (values) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
