#include "opencl/pixels.h"

static int
pack_channel (OclChannel channel)
{
  return channel.plane | channel.offset << 2 | channel.step << 5 | channel.sub_x << 8 |
         channel.sub_y << 10;
}

static int
tune (const char *name, int value)
{
  return g_getenv (name) ? atoi (g_getenv (name)) : value;
}

OclGrid
ocl_pixels_specialize (OclKernel *kernel, const OclDevice *device, const OclImage *in,
                       const OclImage *out)
{
  static const char *const in_names[] = { "IN_0", "IN_1", "IN_2", "IN_3" };
  static const char *const out_names[] = { "OUT_0", "OUT_1", "OUT_2", "OUT_3" };

  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    ocl_kernel_define (kernel, in_names[c], pack_channel (in->format.channels[c]));
    ocl_kernel_define (kernel, out_names[c], pack_channel (out->format.channels[c]));
  }
  ocl_kernel_define (kernel, "IN_SIZE", ocl_depth_size (in->format.depth));
  ocl_kernel_define (kernel, "OUT_SIZE", ocl_depth_size (out->format.depth));

  /* Rows come in pairs, for the sake of subsampled chroma. */
  int run = device->cpu_shapes ? 16 : tune ("T_RUN", 4),
      rows = device->cpu_shapes ? 16 : tune ("T_ROWS", 2);
  ocl_kernel_define (kernel, "RUN", run);
  ocl_kernel_define (kernel, "ROWS", rows);
  if (device->cpu_shapes)
    return (OclGrid){ { 1, ocl_divide_up (out->height, rows) }, { 1, 1 } };

  int across = MIN ((int) device->group_size, tune ("T_ACROSS", 64)),
      down = (int) device->group_size / across;
  return (OclGrid){ { ocl_divide_up (out->width, run * across),
                      ocl_divide_up (out->height, rows * down) },
                    { across, down } };
}

cl_ulong4
ocl_pixels_encode (const OclFormat *format, const double value[OCL_MAX_CHANNELS])
{
  cl_ulong4 stored = { 0 };

  for (int c = 0; c < format->n_channels; c++)
    stored.s[c] = ocl_format_encode (format, value[c]);
  return stored;
}
