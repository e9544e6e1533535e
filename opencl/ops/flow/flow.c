#include "opencl/ops/flow/flow.h"

#include "kernels/flow/flow_types.h"
#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"

/* No level has a shorter side, unless the frame does. */
#define LEAST_SIDE 12
#define N_SWEEPS 5
#define ROW_ALIGNMENT (OCL_FLOW_LONGEST_RUN * sizeof (cl_float))

/* The level at which the fast preset stops. */
#define FAST_LEVEL 2
#define FAST_SCALE (1 << FAST_LEVEL)

static const int n_refinements[] = { [OCL_FLOW_ACCURATE] = 3, [OCL_FLOW_FAST] = 1 };

typedef struct {
  OclQueue *queue;
  /* The first of a pair is the newer. Coarser levels use the top left of each image. */
  OclImage flows[2], motions[2], costs;
} Work;

static void
work_clear (Work *work)
{
  for (int i = 0; i < 2; i++) {
    ocl_image_clear (&work->flows[i]);
    ocl_image_clear (&work->motions[i]);
  }
  ocl_image_clear (&work->costs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

/* Sizes */

static int
shrink (int side, int level)
{
  return ocl_divide_up (side, 1 << level);
}

static int
get_coarsest_level (int width, int height)
{
  int level = 0;

  while (shrink (MIN (width, height), level + 1) >= LEAST_SIDE)
    level++;
  return level;
}

static int
get_finest_level (int width, int height, OclFlowPreset preset)
{
  return preset == OCL_FLOW_FAST && get_coarsest_level (width, height) >= FAST_LEVEL ? FAST_LEVEL
                                                                                     : 0;
}

static int
count_patches (int side)
{
  return ocl_divide_up (side, OCL_FLOW_PATCH_STEP) + 1;
}

static guint64
count_bytes (int n_channels, int width, int height)
{
  return (guint64) ocl_divide_up (width * n_channels, OCL_FLOW_LONGEST_RUN) * ROW_ALIGNMENT *
         height;
}

gboolean
ocl_flow_check_memory (const OclDevice *device, int width, int height, OclFlowPreset preset,
                       GError **error)
{
  int finest = get_finest_level (width, height, preset);
  int across = shrink (width, finest), down = shrink (height, finest);
  guint64 map = count_bytes (2, width, height);
  guint64 total = map + 2 * count_bytes (2, across, down) +
                  5 * count_bytes (1, count_patches (across), count_patches (down));

  for (int level = get_coarsest_level (width, height); level >= 0; level--) {
    across = shrink (width, level);
    down = shrink (height, level);
    total += level > 0 ? count_bytes (1, across, down) : (guint64) across * down;
    if (level >= finest)
      total += 2 * count_bytes (1, across + 2 * OCL_FLOW_MARGIN, down + 2 * OCL_FLOW_MARGIN);
  }

  g_autofree char *need = g_strdup_printf ("optical flow at %dx%d needs", width, height);
  return ocl_device_check_memory (device, total, map, device->max_buffer_size, need,
                                  "Make the frames smaller with clconvert.", error);
}

static gboolean
allocate_floats (OclImage *image, OclQueue *queue, int n_channels, int width, int height,
                 GError **error)
{
  OclFormat format = ocl_format_plain (OCL_F32, n_channels, FALSE);

  return ocl_image_allocate (image, queue, &format, width, height, ROW_ALIGNMENT, error);
}

static gboolean
allocate_work (Work *work, int width, int height, GError **error)
{
  int columns = count_patches (width), rows = count_patches (height);

  for (int i = 0; i < 2; i++) {
    if (!allocate_floats (&work->flows[i], work->queue, 2, width, height, error))
      return FALSE;
    if (!allocate_floats (&work->motions[i], work->queue, 2, columns, rows, error))
      return FALSE;
  }
  return allocate_floats (&work->costs, work->queue, 1, columns, rows, error);
}

/* Makes the older image of a @pair the newer, with the size that it is about to be written at. */
static void
swap (OclImage pair[2], int width, int height)
{
  OclImage older = pair[1];

  pair[1] = pair[0];
  pair[0] = older;
  pair[0].width = width;
  pair[0].height = height;
}

/* Launches */

/* Makes the new image @out from @luma. */
static gboolean
filter_luma (OclQueue *queue, const char *name, const OclImage *luma, OclImage *out, int width,
             int height, GError **error)
{
  if (!allocate_floats (out, queue, 1, width, height, error))
    return FALSE;

  OclKernel kernel = { .source = ocl_source_flow_levels, .name = name, .is_followed = TRUE };
  ocl_kernel_define (&kernel, "DEPTH", luma->format.depth);

  OclGrid grid =
      ocl_grid_cover (queue->device, width, ocl_divide_up (height, OCL_FLOW_BAND_ROWS), 1);
  OclArg args[] = { OCL_PLANE (luma, OCL_READ), OCL_PLANE (out, OCL_WRITE) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
halve (OclQueue *queue, OclImage *level, GError **error)
{
  g_auto (OclImage) larger = *level;

  *level = (OclImage){ 0 };
  return filter_luma (queue, "halve_level", &larger, level, shrink (larger.width, 1),
                      shrink (larger.height, 1), error);
}

static gboolean
search_patches (Work *work, const OclImage *before, const OclImage *after, cl_int2 size,
                cl_int source, GError **error)
{
  OclImage *motions = work->motions;
  swap (motions, count_patches (size.x), count_patches (size.y));

  OclKernel kernel = { .source = ocl_source_flow_search,
                       .name = "search_patches",
                       .is_followed = TRUE };
  OclGrid grid = { { ocl_divide_up (motions->width, OCL_FLOW_GROUP_PATCHES), motions->height },
                   { (int) work->queue->device->group_size, 1 } };
  const OclImage *guide = source == OCL_FLOW_FROM_NEIGHBORS ? &motions[1] : work->flows;
  OclArg args[] = { OCL_PLANE (before, OCL_READ),
                    OCL_PLANE (after, OCL_READ),
                    OCL_VALUE (size),
                    OCL_VALUE (source),
                    OCL_PLANE (guide, OCL_READ),
                    OCL_PLANE (motions, OCL_WRITE),
                    OCL_PLANE (&work->costs, OCL_WRITE) };
  return ocl_kernel_launch (work->queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
densify (Work *work, const OclImage *before, const OclImage *after, cl_int2 size, GError **error)
{
  swap (work->flows, size.x, size.y);

  OclKernel kernel = { .source = ocl_source_flow_densify, .name = "densify", .is_followed = TRUE };
  OclGrid grid = ocl_grid_cover (work->queue->device, size.x, size.y, OCL_FLOW_CPU_ROWS);
  OclArg args[] = { OCL_PLANE (before, OCL_READ), OCL_PLANE (after, OCL_READ),
                    OCL_PLANE (work->motions, OCL_READ), OCL_PLANE (&work->costs, OCL_READ),
                    OCL_PLANE (work->flows, OCL_WRITE) };
  return ocl_kernel_launch (work->queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
refine (Work *work, const OclImage *before, const OclImage *after, cl_int2 size, GError **error)
{
  swap (work->flows, size.x, size.y);

  cl_int n_sweeps = N_SWEEPS;
  OclKernel kernel = { .source = ocl_source_flow_refine, .name = "refine", .is_followed = TRUE };
  OclGrid grid = { { ocl_divide_up (size.x, OCL_FLOW_TILE_STEP),
                     ocl_divide_up (size.y, OCL_FLOW_TILE_STEP) },
                   { (int) work->queue->device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (before, OCL_READ), OCL_PLANE (after, OCL_READ),
                    OCL_PLANE (&work->flows[1], OCL_READ), OCL_VALUE (n_sweeps),
                    OCL_PLANE (work->flows, OCL_WRITE) };
  return ocl_kernel_launch (work->queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
solve_level (Work *work, const OclImage *before, const OclImage *after, OclFlowPreset preset,
             int source, GError **error)
{
  cl_int2 size = { { before->width - 2 * OCL_FLOW_MARGIN, before->height - 2 * OCL_FLOW_MARGIN } };

  if (!search_patches (work, before, after, size, source, error))
    return FALSE;
  if (!search_patches (work, before, after, size, OCL_FLOW_FROM_NEIGHBORS, error))
    return FALSE;
  if (!densify (work, before, after, size, error))
    return FALSE;
  for (int i = 0; i < n_refinements[preset]; i++) {
    if (!refine (work, before, after, size, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_map (const Work *work, int scale, const OclImage *map, GError **error)
{
  OclKernel kernel = { .source = ocl_source_flow_map, .name = "write_flow" };
  ocl_kernel_define (&kernel, "SCALE", scale);
  ocl_kernel_define (&kernel, "STEP", map->format.channels[0].step);

  OclGrid grid = ocl_grid_cover (work->queue->device, map->width, map->height, OCL_FLOW_CPU_ROWS);
  OclArg args[] = { OCL_PLANE (work->flows, OCL_READ), OCL_IMAGE (map, OCL_WRITE) };
  return ocl_kernel_launch (work->queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

gboolean
ocl_flow_frame_prepare (OclFlowFrame *frame, OclQueue *queue, const OclImage *luma,
                        OclFlowPreset preset, GError **error)
{
  int coarsest = get_coarsest_level (luma->width, luma->height);
  int finest = get_finest_level (luma->width, luma->height, preset);
  g_auto (OclImage) level = ocl_image_ref (luma);

  *frame = (OclFlowFrame){ .width = luma->width, .height = luma->height, .preset = preset };
  for (int n = 0; n <= coarsest; n++) {
    if (n > 0 && !halve (queue, &level, error))
      return FALSE;
    if (n >= finest &&
        !filter_luma (queue, "normalize_contrast", &level, &frame->contrasts[n],
                      level.width + 2 * OCL_FLOW_MARGIN, level.height + 2 * OCL_FLOW_MARGIN, error))
      return FALSE;
  }
  return TRUE;
}

void
ocl_flow_frame_clear (OclFlowFrame *frame)
{
  for (int n = 0; n < OCL_FLOW_MAX_LEVELS; n++)
    ocl_image_clear (&frame->contrasts[n]);
  *frame = (OclFlowFrame){ 0 };
}

gboolean
ocl_flow (OclQueue *queue, const OclFlowFrame *before, const OclFlowFrame *after,
          const OclImage *map, GError **error)
{
  /* After a change of preset, only the fast one's levels exist in both frames. */
  OclFlowPreset preset = before->preset == after->preset ? after->preset : OCL_FLOW_FAST;
  int coarsest = get_coarsest_level (map->width, map->height);
  int finest = get_finest_level (map->width, map->height, preset);
  g_auto (Work) work = { .queue = queue };

  if (!allocate_work (&work, shrink (map->width, finest), shrink (map->height, finest), error))
    return FALSE;
  for (int n = coarsest; n >= finest; n--) {
    if (!solve_level (&work, &before->contrasts[n], &after->contrasts[n], preset,
                      n == coarsest ? OCL_FLOW_FROM_GRID : OCL_FLOW_FROM_COARSER, error))
      return FALSE;
  }
  return write_map (&work, finest == 0 ? 1 : FAST_SCALE, map, error);
}
