#include "opencl/ops/pixels/equalize.h"

#include "kernels/pixels/equalize_types.h"
#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

#include <math.h>

/* About so many groups count a picture. More would make the histograms slow to add up. */
#define CPU_GROUPS 16
#define GPU_GROUPS 512
#define MAX_HISTOGRAMS 128
#define MAX_DEEP_HISTOGRAMS 4
/* A GPU's group counts a tile of this size in about the time that another launch takes. */
#define SMALL_TILE 49152

/* A group may count so many where the device limits loops. */
#define SHORT_LOOP_PIXELS 8192

#define ROW_ALIGNMENT 16

/* One picture's way through the kernels of equalize.cl, which all have the same options. */
typedef struct {
  OclQueue *queue;
  const OclImage *in, *out;
  OclKernel kernel;
  OclGrid pixels;
  OclTiling tiling;
  cl_int2 range; /* The output's black and white. */
  int parts;     /* So many groups count each tile. */
} Pass;

static int
get_white (const OclImage *image)
{
  return (1 << image->format.bits) - 1;
}

/* Many groups cannot each have a histogram with a bin for every level. */
static gboolean
shares_deep_histogram (const OclDevice *device)
{
  return !device->cpu_shapes || device->limits_loops;
}

static gboolean
pass_init (Pass *pass, OclQueue *queue, const OclImage *in, const OclImage *out, gboolean is_rgb,
           gboolean is_limited, GError **error)
{
  int unit = 1 << (out->format.bits - 8);

  *pass = (Pass){ queue,
                  in,
                  out,
                  .kernel = { .source = ocl_source_equalize },
                  .tiling = { 1, 1, in->width, in->height },
                  .range = {
                      { is_limited ? 16 * unit : 0, is_limited ? 235 * unit : get_white (out) } } };
  pass->pixels =
      ocl_pixels_specialize (&pass->kernel, queue->device, &(OclPixelWork){ .in = in, .out = out });
  ocl_kernel_define (&pass->kernel, "IS_RGB", is_rgb);
  ocl_kernel_define (&pass->kernel, "SHARES_LEVELS", shares_deep_histogram (queue->device));
  return ocl_pixels_define_values (&pass->kernel, queue->device, &in->format, &out->format,
                                   sizeof (cl_float), error);
}

static OclGrid
get_groups (const Pass *pass, int across, int down)
{
  return (OclGrid){ { across, down }, { (int) pass->queue->device->group_size, 1 } };
}

/* Decides how many groups count a tile into so many @bins, and returns room for the histograms. */
static OclBuffer *
new_histograms (Pass *pass, int bins, GError **error)
{
  OclTiling *tiling = &pass->tiling;
  gboolean on_cpu = pass->queue->device->cpu_shapes, is_deep = bins > OCL_EQUALIZE_BINS;
  int tiles = tiling->columns * tiling->rows;
  int parts = tiling->width * tiling->height <= SMALL_TILE
                  ? 1
                  : MIN (ocl_divide_up (on_cpu ? CPU_GROUPS : GPU_GROUPS, tiles), tiling->height);

  gboolean is_shared = is_deep && shares_deep_histogram (pass->queue->device);
  pass->parts = is_shared ? parts : MIN (parts, is_deep ? MAX_DEEP_HISTOGRAMS : MAX_HISTOGRAMS);
  if (pass->queue->device->limits_loops)
    pass->parts =
        MIN (ocl_divide_up (tiling->width * tiling->height, SHORT_LOOP_PIXELS), tiling->height);
  tiling->histograms = is_shared ? 1 : pass->parts;

  gsize size = sizeof (cl_int) * bins * tiling->histograms * tiles;
  g_autoptr (OclBuffer) histograms = ocl_buffer_new (pass->queue, OCL_BUFFER_DEVICE, size, error);
  if (!histograms || (is_deep && !ocl_buffer_zero (histograms, size, error)))
    return NULL;
  return g_steal_pointer (&histograms);
}

static gboolean
count (const Pass *pass, const char *name, const OclArg *args, guint n_args, GError **error)
{
  OclKernel kernel = pass->kernel;
  OclGrid grid = get_groups (pass, pass->parts, pass->tiling.columns * pass->tiling.rows);

  kernel.name = name;
  kernel.is_followed = TRUE;
  return ocl_kernel_launch (pass->queue, &kernel, grid, args, n_args, error);
}

static gboolean
make_tables (const Pass *pass, const char *name, const OclArg *args, guint n_args, GError **error)
{
  OclKernel kernel = { .source = ocl_source_equalize_tables, .name = name, .is_followed = TRUE };
  OclGrid grid = get_groups (pass, pass->tiling.columns * pass->tiling.rows, 1);

  if (pass->queue->device->cpu_shapes)
    grid.items[0] = OCL_EQUALIZE_CPU_TABLE_ITEMS;
  return ocl_kernel_launch (pass->queue, &kernel, grid, args, n_args, error);
}

static OclStretch
get_stretch (const OclImage *in, const OclEqualizeParams *params)
{
  double last = (double) in->width * in->height - 1;

  return (OclStretch){
    .low_rank = 1 + (cl_int) lrint (last * params->low_percentile / 100),
    .high_rank = 1 + (cl_int) lrint (last * params->high_percentile / 100),
    .squeezes = params->method == OCL_EQUALIZE_CLAHE,
    .weight = (cl_int) lrint (
        ldexp (params->earlier_limits ? params->weight : 1, OCL_STRETCH_WEIGHT_BITS)),
  };
}

/* Maps all pixels through one table: that of a stretch if there are @limits to write, and else that
 * of global equalisation. */
static gboolean
map_levels (Pass *pass, const OclEqualizeParams *params, OclBuffer *limits, GError **error)
{
  cl_int bins = get_white (pass->in) + 1, white = get_white (pass->out);
  g_autoptr (OclBuffer) histograms = new_histograms (pass, bins, error);
  g_autoptr (OclBuffer) table =
      histograms ? ocl_buffer_new (pass->queue, OCL_BUFFER_DEVICE, bins * sizeof (cl_ushort), error)
                 : NULL;
  if (!table)
    return FALSE;

  OclArg count_args[] = { OCL_IMAGE (pass->in, OCL_READ), OCL_VALUE (pass->tiling),
                          OCL_BUFFER (histograms, OCL_READ_WRITE) };
  /* Global equalisation takes all but the last three. */
  OclStretch stretch = get_stretch (pass->in, params);
  OclArg table_args[] = { OCL_BUFFER (histograms, OCL_READ_WRITE),
                          OCL_VALUE (pass->tiling.histograms),
                          OCL_VALUE (bins),
                          OCL_VALUE (white),
                          OCL_VALUE (pass->range),
                          OCL_BUFFER (table, OCL_WRITE),
                          OCL_VALUE (stretch),
                          OCL_BUFFER (params->earlier_limits ? params->earlier_limits : limits,
                                      OCL_READ),
                          OCL_BUFFER (limits, OCL_WRITE) };
  OclArg map_args[] = { OCL_IMAGE (pass->in, OCL_READ), OCL_IMAGE (pass->out, OCL_WRITE),
                        OCL_BUFFER (table, OCL_READ), OCL_VALUE (pass->range) };

  pass->kernel.name = "map_levels";
  return count (pass, bins > OCL_EQUALIZE_BINS ? "count_levels" : "count_bins", count_args,
                G_N_ELEMENTS (count_args), error) &&
         make_tables (pass, limits ? "make_stretch_table" : "make_global_table", table_args,
                      G_N_ELEMENTS (table_args) - (limits ? 0 : 3), error) &&
         ocl_kernel_launch (pass->queue, &pass->kernel, pass->pixels, map_args,
                            G_N_ELEMENTS (map_args), error);
}

/* As in OpenCV, both sides are padded unless both divide evenly. */
static OclTiling
get_tiling (const OclImage *in, int columns, int rows)
{
  gboolean is_padded = in->width % columns != 0 || in->height % rows != 0;

  return (OclTiling){ .columns = columns,
                      .rows = rows,
                      .width = in->width / columns + is_padded,
                      .height = in->height / rows + is_padded };
}

static gboolean
map_tiles (Pass *pass, const OclEqualizeParams *params, GError **error)
{
  OclTiling *tiling = &pass->tiling;
  *tiling = get_tiling (pass->in, params->tile_columns, params->tile_rows);

  cl_int is_deep = pass->in->format.bits > 8, area = tiling->width * tiling->height;
  gsize table_size = is_deep ? (OCL_EQUALIZE_BINS + 1) * sizeof (cl_ushort4)
                             : OCL_EQUALIZE_BINS * sizeof (cl_uchar4);
  g_autoptr (OclBuffer) histograms = new_histograms (pass, OCL_EQUALIZE_BINS, error);
  g_autoptr (OclBuffer) tables =
      histograms ? ocl_buffer_new (pass->queue, OCL_BUFFER_DEVICE,
                                   table_size * (tiling->columns + 1) * (tiling->rows + 1), error)
                 : NULL;
  if (!tables)
    return FALSE;

  cl_int limit = params->clip_limit > 0
                     ? (cl_int) CLAMP (params->clip_limit * area / OCL_EQUALIZE_BINS, 1, area)
                     : area;
  float table_white = is_deep ? G_MAXUINT16 : G_MAXUINT8;
  cl_float to_table = table_white / (float) area,
           to_output = (float) (pass->range.s[1] - pass->range.s[0]) / table_white;
  cl_float2 per_pixel = { { 1 / (float) tiling->width, 1 / (float) tiling->height } };
  /* Counting alone takes the first three, and making the tables all but the first. */
  OclArg args[] = { OCL_IMAGE (pass->in, OCL_READ),
                    OCL_VALUE (*tiling),
                    OCL_BUFFER (histograms, OCL_READ_WRITE),
                    OCL_VALUE (limit),
                    OCL_VALUE (to_table),
                    OCL_VALUE (is_deep),
                    OCL_BUFFER (tables, OCL_WRITE) };
  OclArg map_args[] = { OCL_IMAGE (pass->in, OCL_READ), OCL_IMAGE (pass->out, OCL_WRITE),
                        OCL_BUFFER (tables, OCL_READ),  OCL_VALUE (tiling->columns),
                        OCL_VALUE (per_pixel),          OCL_VALUE (to_output),
                        OCL_VALUE (pass->range) };

  gboolean ok =
      pass->parts == 1
          ? count (pass, "count_and_make_tile_tables", args, G_N_ELEMENTS (args), error)
          : count (pass, "count_bins", args, 3, error) &&
                make_tables (pass, "make_tile_tables", args + 1, G_N_ELEMENTS (args) - 1, error);
  pass->kernel.name = "map_tiles";
  return ok && ocl_kernel_launch (pass->queue, &pass->kernel, pass->pixels, map_args,
                                  G_N_ELEMENTS (map_args), error);
}

/* Deep gray may use only a few of CLAHE's bins, and the clip limit would keep it nearly flat. */
static gboolean
stretch_and_map_tiles (OclQueue *queue, const OclImage *in, const OclImage *out,
                       const OclEqualizeParams *params, OclBuffer *limits, GError **error)
{
  g_auto (OclImage) stretched = { 0 };
  Pass pass;

  return ocl_image_allocate (&stretched, queue, &in->format, in->width, in->height, ROW_ALIGNMENT,
                             error) &&
         pass_init (&pass, queue, in, &stretched, FALSE, FALSE, error) &&
         map_levels (&pass, params, limits, error) &&
         pass_init (&pass, queue, &stretched, out, FALSE, params->is_limited, error) &&
         map_tiles (&pass, params, error);
}

gboolean
ocl_equalize (OclQueue *queue, const OclImage *in, const OclImage *out,
              const OclEqualizeParams *params, OclBuffer **limits, GError **error)
{
  gboolean is_clahe = params->method == OCL_EQUALIZE_CLAHE;
  gboolean stretches = params->method == OCL_EQUALIZE_STRETCH ||
                       (is_clahe && in->format.n_channels == 1 && in->format.bits > 8);
  g_autoptr (OclBuffer) new_limits =
      stretches ? ocl_buffer_new (queue, OCL_BUFFER_DEVICE, sizeof (cl_int2), error) : NULL;
  if (stretches && !new_limits)
    return FALSE;

  OclImage used = out->format.n_channels > 1
                      ? *in
                      : ocl_image_select (in, params->is_rgb ? OCL_COLOR_CHANNELS : 1);
  Pass pass;
  gboolean ok =
      is_clahe && stretches
          ? stretch_and_map_tiles (queue, in, out, params, new_limits, error)
          : pass_init (&pass, queue, &used, out, params->is_rgb, params->is_limited, error) &&
                (is_clahe ? map_tiles (&pass, params, error)
                          : map_levels (&pass, params, new_limits, error));
  if (ok && limits)
    *limits = g_steal_pointer (&new_limits);
  return ok;
}
