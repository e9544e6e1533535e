#include "opencl/ops/pixels/invert.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

gboolean
ocl_invert (OclQueue *queue, const OclImage *in, const OclImage *out, guint channels,
            GError **error)
{
  guint64 value_bits = G_MAXUINT64 >> (64 - in->format.bits) << in->format.shift;
  cl_ulong4 flips = { 0 };

  for (int c = 0; c < in->format.n_channels; c++) {
    if (channels & (1U << c))
      flips.s[c] = in->format.big_endian ? GUINT16_SWAP_LE_BE (value_bits) : value_bits;
  }

  OclKernel kernel = { .source = ocl_source_invert, .name = "invert" };
  OclGrid grid =
      ocl_pixels_specialize (&kernel, queue->device, &(OclPixelWork){ .in = in, .out = out });
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (flips) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
