#include "opencl/ops/warp/warp.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"

#include <math.h>

/* The bytes of a word in the kernel. */
#define MAX_LAYER_SIZE 4

/* The kernel's shapes. A GPU's items take every 16th pixel of a row, so that neighbouring items
 * read neighbouring pixels. */
#define CPU_RUN 16
#define CPU_ROWS 8
#define GPU_RUN 4
#define GPU_ROWS 4
#define GPU_ITEMS_ACROSS 16
#define GPU_ITEMS 128

static OclWarpModel
choose_model (const OclMapping *mapping)
{
  const double *k = mapping->lens.coefficients;

  if (!mapping->has_lens)
    return OCL_WARP_PLANAR;
  if (mapping->lens.model == OCL_LENS_EQUIDISTANT)
    return OCL_WARP_EQUIDISTANT;
  if (ocl_lens_has_prism_or_tilt (&mapping->lens))
    return OCL_WARP_TILTED;
  return k[5] != 0 || k[6] != 0 || k[7] != 0 ? OCL_WARP_RATIONAL : OCL_WARP_POLYNOMIAL;
}

/* How far a sample's centre lies from that of the first pixel that it covers. */
static double
get_siting (int subsampling, gboolean cosited)
{
  return cosited ? 0 : ((1 << subsampling) - 1) / 2.0;
}

static void
copy_floats (cl_float *to, const double *from, int count)
{
  for (int i = 0; i < count; i++)
    to[i] = (cl_float) from[i];
}

G_STATIC_ASSERT (OCL_WARP_KNOTS == OCL_ROW_KNOTS);

static void
set_row_shifts (OclWarpMap *map, const OclMapping *mapping, int across, int down, double site_y)
{
  double knots_per_pixel = (OCL_ROW_KNOTS - 1.0) / mapping->height;

  map->knot_step = (cl_float) (down * knots_per_pixel);
  map->first_knot = (cl_float) ((site_y + 0.5) * knots_per_pixel);
  for (int k = 0; k < OCL_ROW_KNOTS; k++) {
    map->shifts_x[k] = (cl_float) (mapping->row_shifts.knots[k].x / across);
    map->shifts_y[k] = (cl_float) (mapping->row_shifts.knots[k].y / down);
  }
}

/* The map of the channels that are subsampled like @channel. */
static OclWarpMap
make_map (const OclImage *in, const OclImage *out, const OclMapping *mapping,
          const OclWarpParams *params, OclChannel channel)
{
  int across = 1 << channel.sub_x, down = 1 << channel.sub_y;
  int phase_x = in->phase_x % across, phase_y = in->phase_y % down;
  double site_x = get_siting (channel.sub_x, params->cosited_x);
  double site_y = get_siting (channel.sub_y, params->cosited_y);
  OclWarpMap map = { .model = choose_model (mapping),
                     .fold = (cl_float) ocl_lens_get_fold (&mapping->lens),
                     .in_width = ocl_divide_up (phase_x + in->width, across),
                     .in_height = ocl_divide_up (phase_y + in->height, down),
                     .out_width = ocl_divide_up (out->width, across),
                     .out_height = ocl_divide_up (out->height, down) };

  /* The kernel rounds down, so the half that makes it round to nearest is added here. */
  double one = 1 << OCL_WARP_FRACTION_BITS,
         half = params->method == OCL_WARP_NEAREST ? one / 2 : 0.5;
  OclMatrix to_position =
      ocl_matrix_scale_shift (one / across, one / down, (phase_x - site_x) * one / across + half,
                              (phase_y - site_y) * one / down + half);
  OclMatrix matrix =
      ocl_matrix_multiply (mapping->inverse, ocl_matrix_scale_shift (across, down, site_x, site_y));
  OclMatrix camera = ocl_matrix_multiply (mapping->camera, ocl_lens_get_tilt (&mapping->lens));
  if (mapping->has_lens)
    copy_floats (map.camera, ocl_matrix_multiply (to_position, camera).m, 9);
  else
    matrix = ocl_matrix_multiply (to_position, matrix);

  /* A homography may come at any scale, which need not fit a float. */
  double scale = fabs (matrix.m[6]) + fabs (matrix.m[7]) + fabs (matrix.m[8]);
  for (int i = 0; i < 9; i++)
    matrix.m[i] /= scale;
  map.has_perspective = !ocl_matrix_is_affine (matrix);
  copy_floats (map.matrix, matrix.m, 9);
  copy_floats (map.coefficients, mapping->lens.coefficients, G_N_ELEMENTS (map.coefficients));
  if (mapping->has_row_shifts)
    set_row_shifts (&map, mapping, across, down, site_y);
  return map;
}

/* Channels can share a word unless the plane mixes subsamplings, as that of YUY2 does. */
static gboolean
is_uniform (const OclFormat *format, OclChannel channel)
{
  for (int c = 0; c < format->n_channels; c++) {
    if (format->channels[c].plane == channel.plane && format->channels[c].step != channel.step)
      return FALSE;
  }
  return TRUE;
}

/* The layer that holds @channel. */
static int
get_layer (const OclFormat *format, OclChannel channel)
{
  int sample_size = ocl_depth_size (format->depth);
  int offset = channel.offset * sample_size, step = channel.step * sample_size, size = sample_size;

  if (is_uniform (format, channel)) {
    offset -= offset % MAX_LAYER_SIZE;
    size = MIN (step - offset, MAX_LAYER_SIZE);
  }
  return OCL_WARP_LAYER (channel.plane, offset, step, size, channel.sub_x || channel.sub_y);
}

/* Layers are sorted, so that formats which differ only in the order of channels share a kernel. */
static void
find_layers (const OclFormat *format, int layers[OCL_WARP_MAX_LAYERS])
{
  for (int l = 0, previous = 0; l < OCL_WARP_MAX_LAYERS; l++) {
    layers[l] = 0;
    for (int c = 0; c < format->n_channels; c++) {
      int layer = get_layer (format, format->channels[c]);
      if (layer > previous && (!layers[l] || layer < layers[l]))
        layers[l] = layer;
    }
    previous = MAX (previous, layers[l]);
  }
}

static OclWarpFill
make_fill (const OclFormat *format, const int *layers, const OclWarpParams *params)
{
  int sample_size = ocl_depth_size (format->depth);
  OclWarpFill fill = { .border = params->border };

  for (int l = 0; l < OCL_WARP_MAX_LAYERS; l++) {
    fill.padding[l] = G_MAXUINT32;
    for (int c = 0; c < format->n_channels; c++) {
      OclChannel channel = format->channels[c];
      if (get_layer (format, channel) != layers[l])
        continue;

      int shift = 8 * (channel.offset * sample_size - OCL_WARP_LAYER_OFFSET (layers[l]));
      fill.fill[l] |= ocl_format_encode (format, params->border_value[c]) << shift;
      fill.padding[l] &= ~(((1U << 8 * sample_size) - 1) << shift);
    }
  }
  return fill;
}

static gboolean
is_aligned (const OclImage *image, const int *layers)
{
  for (int l = 0; l < OCL_WARP_MAX_LAYERS && layers[l]; l++) {
    const OclPlane *plane = &image->planes[OCL_WARP_LAYER_PLANE (layers[l])];
    int size = OCL_WARP_LAYER_SIZE (layers[l]);
    if (size != 3 && (plane->offset | plane->stride | OCL_WARP_LAYER_STEP (layers[l])) % size != 0)
      return FALSE;
  }
  return TRUE;
}

/* The kernel addresses a plane of the input with 32 bits. */
static gboolean
check_plane_sizes (const OclImage *in, GError **error)
{
  for (int p = 0; p < in->format.n_planes; p++) {
    if ((guint64) in->planes[p].stride * ocl_image_rows (in, p) > G_MAXUINT32) {
      OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED, "A plane of more than 4 GiB cannot be warped.");
      return FALSE;
    }
  }
  return TRUE;
}

/* Gives @kernel its shape on @device, and returns the grid that covers @out. */
static OclGrid
choose_shape (OclKernel *kernel, const OclDevice *device, const OclImage *out)
{
  int run = device->cpu_shapes ? CPU_RUN : GPU_RUN, rows = device->cpu_shapes ? CPU_ROWS : GPU_ROWS;
  int across = MIN ((int) device->group_size, GPU_ITEMS_ACROSS);
  int down = MIN ((int) device->group_size, GPU_ITEMS) / across;

  ocl_kernel_define (kernel, "RUN", run);
  ocl_kernel_define (kernel, "ROWS", rows);
  ocl_kernel_define (kernel, "LANE_STEP", across);
  return (OclGrid){ { device->cpu_shapes ? 1 : ocl_divide_up (out->width, run * across),
                      ocl_divide_up (out->height, rows * down) },
                    { across, down } };
}

gboolean
ocl_warp (OclQueue *queue, const OclImage *in, const OclImage *out, const OclMapping *mapping,
          const OclWarpParams *params, GError **error)
{
  static const char *const layer_names[] = { "LAYER_0", "LAYER_1", "LAYER_2", "LAYER_3" };
  const OclFormat *format = &in->format;
  OclKernel kernel = { .source = ocl_source_warp, .name = "warp" };
  int layers[OCL_WARP_MAX_LAYERS];

  if (!check_plane_sizes (in, error))
    return FALSE;

  find_layers (format, layers);
  for (int l = 0; l < OCL_WARP_MAX_LAYERS; l++)
    ocl_kernel_define (&kernel, layer_names[l], layers[l]);
  ocl_kernel_define (&kernel, "SAMPLE_SIZE", ocl_depth_size (format->depth));
  ocl_kernel_define (&kernel, "BITS", format->bits);
  ocl_kernel_define (&kernel, "SHIFT", format->shift);
  ocl_kernel_define (&kernel, "SWAP", format->big_endian);
  ocl_kernel_define (&kernel, "METHOD", params->method);
  /* The mere test for shifts costs a GPU a tenth of a gray warp's time. */
  ocl_kernel_define (&kernel, "SHIFTS_ROWS",
                     queue->device->cpu_shapes || mapping->has_row_shifts ||
                         params->expects_row_shifts);
  ocl_kernel_define (&kernel, "ALIGNED",
                     !queue->device->cpu_shapes && is_aligned (in, layers) &&
                         is_aligned (out, layers));
  OclGrid grid = choose_shape (&kernel, queue->device, out);

  OclWarpMap full = make_map (in, out, mapping, params, (OclChannel){ 0 });
  /* YUY2 of an odd width has room for one more luma sample, which must not keep stale bytes. */
  if (!is_uniform (format, format->channels[0]))
    full.out_width += full.out_width % 2;
  OclWarpMap subsampled = make_map (in, out, mapping, params, ocl_format_get_coarsest (format));
  OclWarpFill fill = make_fill (format, layers, params);
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (full),
                    OCL_VALUE (subsampled), OCL_VALUE (fill) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
