#include "opencl/ops/pixels/debayer.h"

#include "kernels/pixels/debayer_types.h"
#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

static gboolean
changes_color (const OclDebayerParams *params)
{
  gboolean changes = params->black_level != 0 || params->gamma != 1;

  for (int i = 0; i < 9; i++)
    changes |= params->gains[i / 3] != 1 || params->matrix[i] != (i % 4 == 0);
  return changes;
}

static OclDebayerColor
get_color (const OclDebayerParams *params, int bits)
{
  OclDebayerColor color = { .black = (float) params->black_level,
                            .exponent = (float) (1 / params->gamma) };

  for (int c = 0; c < 3; c++)
    color.gains[c] = (float) (params->gains[c] / ((1 << bits) - 1 - params->black_level));
  for (int i = 0; i < 9; i++)
    color.matrix[i] = (float) params->matrix[i];
  return color;
}

gboolean
ocl_debayer (OclQueue *queue, const OclImage *in, const OclImage *out,
             const OclDebayerParams *params, GError **error)
{
  gboolean on_cpu = queue->device->cpu_shapes;
  gboolean computes =
      changes_color (params) || in->format.bits != out->format.bits || out->format.n_channels == 1;
  OclKernel kernel = { .source = on_cpu ? ocl_source_debayer_cpu : ocl_source_debayer_gpu,
                       .name = "debayer" };

  /* Gathering gives a GPU runs of four, and the second input's alignment still counts. */
  ocl_pixels_specialize (&kernel, queue->device,
                         &(OclPixelWork){ .in = in, .second_in = in, .out = out, .gathers = TRUE });
  ocl_kernel_define (&kernel, "DIRECTIONAL", params->method == OCL_DEBAYER_DIRECTIONAL);
  ocl_kernel_define (&kernel, "HAS_GAMMA", params->gamma != 1);
  if (!ocl_pixels_define_values (&kernel, queue->device, &in->format, &out->format,
                                 computes ? sizeof (cl_float) : 0, error))
    return FALSE;

  /* On a GPU, the first tile may start one row above the picture. */
  OclGrid grid = { { ocl_divide_up (out->width, OCL_DEBAYER_TILE_WIDTH (on_cpu)),
                     ocl_divide_up (out->height + (on_cpu ? 0 : params->red_x ^ params->red_y),
                                    OCL_DEBAYER_TILE_HEIGHT (on_cpu)) },
                   { OCL_DEBAYER_ITEMS (on_cpu), 1 } };
  cl_int2 red = { { params->red_x, params->red_y } };
  OclDebayerColor color = get_color (params, in->format.bits);
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (red),
                    OCL_VALUE (color) };

  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
