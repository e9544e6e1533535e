#include "opencl/ops/pixels/copy.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

static gboolean
launch_copy (OclQueue *queue, const OclImage *in, const OclImage *out, int drop_bits,
             GError **error)
{
  OclKernel kernel = { .source = ocl_source_copy, .name = "copy" };
  OclGrid grid =
      ocl_pixels_specialize (&kernel, queue->device, &(OclPixelWork){ .in = in, .out = out });
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE) };

  ocl_kernel_define (&kernel, "DROP_BITS", drop_bits);
  ocl_kernel_define (&kernel, "SWAP", in->format.big_endian != out->format.big_endian);
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

gboolean
ocl_copy (OclQueue *queue, const OclImage *in, const OclImage *out, GError **error)
{
  return launch_copy (queue, in, out, 0, error);
}

gboolean
ocl_copy_top_bits (OclQueue *queue, const OclImage *in, const OclImage *out, GError **error)
{
  return launch_copy (queue, in, out, in->format.shift + in->format.bits - 8, error);
}
