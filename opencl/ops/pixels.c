#include "opencl/ops/pixels.h"

/* A CPU's cache would not keep a larger output until its reader comes. */
#define CACHED_BYTES (16 << 20)

static int
pack_channel (OclChannel channel)
{
  return channel.plane | channel.offset << 2 | channel.step << 5 | channel.sub_x << 8 |
         channel.sub_y << 10;
}

static gboolean
is_aligned (const OclImage *image, int run)
{
  gboolean aligned = !image || image->phase_x == 0;

  for (int c = 0; image && c < image->format.n_channels; c++) {
    OclChannel channel = image->format.channels[c];
    const OclPlane *plane = &image->planes[channel.plane];
    int block = (run >> channel.sub_x) * channel.step * ocl_depth_size (image->format.depth);
    aligned &= (plane->offset | plane->stride) % MIN (block & -block, (int) sizeof (cl_uint4)) == 0;
  }
  return aligned;
}

static gboolean
exceeds_cache (const OclImage *image)
{
  OclImage packed = *image;
  return ocl_image_pack (&packed, 1) > CACHED_BYTES;
}

OclGrid
ocl_pixels_specialize (OclKernel *kernel, const OclDevice *device, const OclPixelWork *work)
{
  const OclImage *in = work->in ? work->in : work->out, *out = work->out;
  static const char *const in_names[] = { "IN_0", "IN_1", "IN_2", "IN_3" };
  static const char *const out_names[] = { "OUT_0", "OUT_1", "OUT_2", "OUT_3" };

  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    ocl_kernel_define (kernel, in_names[c], pack_channel (in->format.channels[c]));
    ocl_kernel_define (kernel, out_names[c], pack_channel (out->format.channels[c]));
  }
  ocl_kernel_define (kernel, "IN_SIZE", ocl_depth_size (in->format.depth));
  ocl_kernel_define (kernel, "OUT_SIZE", ocl_depth_size (out->format.depth));

  /* A GPU's item stores about 16 bytes of a row. It has all the rows that share a chroma sample. */
  int gpu_run = work->gathers || ocl_depth_size (out->format.depth) > 1 ? 4 : 8;
  int gpu_rows = MAX (work->single_rows ? 1 : 2, 1 << ocl_format_get_coarsest (&out->format).sub_y);
  int run = device->cpu_shapes ? 16 : gpu_run;
  int rows = device->cpu_shapes && !device->limits_loops ? 16 : gpu_rows;
  gboolean aligned = !device->cpu_shapes && (work->gathers || is_aligned (work->in, run)) &&
                     is_aligned (work->second_in, run) && is_aligned (out, run);
  ocl_kernel_define (kernel, "ALIGNED", aligned);
  ocl_kernel_define (kernel, "WHOLE_RUNS", aligned && !work->shifts && out->width % run == 0);
  ocl_kernel_define (kernel, "EXCEEDS_CACHE", device->cpu_shapes && exceeds_cache (out));
  ocl_kernel_define (kernel, "RUN", run);
  ocl_kernel_define (kernel, "ROWS", rows);
  if (device->cpu_shapes)
    return (OclGrid){ { 1, ocl_divide_up (out->height, rows) }, { 1, 1 } };

  /* A transposed row is a column of the input, so a narrower group reads fewer cache lines at once.
   */
  int across = MIN ((int) device->group_size, work->transposes ? 8 : 32);
  int down = (int) device->group_size / across;
  return (OclGrid){ { ocl_divide_up (out->width, run * across),
                      ocl_divide_up (out->height, rows * down) },
                    { across, down } };
}

gboolean
ocl_pixels_define_values (OclKernel *kernel, const OclDevice *device, const OclFormat *in,
                          const OclFormat *out, int work_size, GError **error)
{
  if (work_size == sizeof (double) && !device->has_doubles) {
    OCL_SET_ERROR (
        error, OCL_ERROR_UNSUPPORTED,
        "Computing with float64 or int32 needs doubles (cl_khr_fp64), which %s lacks. Use "
        "float32, or another device.",
        device->name);
    return FALSE;
  }

  ocl_kernel_define (kernel, "WORK_SIZE", work_size);
  ocl_kernel_define (kernel, "IN_DEPTH", in->depth);
  ocl_kernel_define (kernel, "IN_BITS", in->bits);
  ocl_kernel_define (kernel, "IN_SHIFT", in->shift);
  ocl_kernel_define (kernel, "IN_SWAP", in->big_endian);
  ocl_kernel_define (kernel, "OUT_DEPTH", out->depth);
  ocl_kernel_define (kernel, "OUT_BITS", out->bits);
  ocl_kernel_define (kernel, "OUT_SHIFT", out->shift);
  ocl_kernel_define (kernel, "OUT_SWAP", out->big_endian);
  return TRUE;
}

cl_ulong4
ocl_pixels_encode (const OclFormat *format, const double value[OCL_MAX_CHANNELS])
{
  cl_ulong4 stored = { 0 };

  for (int c = 0; c < format->n_channels; c++)
    stored.s[c] = ocl_format_encode (format, value[c]);
  return stored;
}
