#include "opencl/ops/corners/thinning.h"

#include "kernels/sources.h"
#include "opencl/geometry/keypoints/spacing.h"
#include "opencl/ops/corners/subpixel.h"
#include "opencl/runtime/kernel.h"

#include <math.h>

/* A group must see a few distances beyond its own block, or it decides on too little. */
#define MAX_DISTANCE 20
#define MARGIN_REACHES 4
/* Each group that sorts reads the whole list, so a longer one is left to the host. */
#define MAX_SURVIVORS (1 << 17)
/* So are denser corners, which only noise has and for which every stream would pay in memory. */
#define PIXELS_PER_SURVIVOR 32
#define MIN_SURVIVORS (1 << 12)
#define MAX_SORTING_GROUPS 1024
#define SPARE_CORNERS 256

struct OclThinner {
  OclQueue *queue;
  OclBuffer *survivors, *corners;
  guint capacity;
  OclSpacing spacing;
  /* By the picture's size in bits, which tells the levels of a pyramid apart. */
  guint last_counts[32];
};

OclThinner *
ocl_thinner_new (OclQueue *queue)
{
  OclThinner *thinner = g_new0 (OclThinner, 1);
  thinner->queue = ocl_queue_ref (queue);
  return thinner;
}

static void
drop_buffers (OclThinner *thinner)
{
  g_clear_pointer (&thinner->survivors, ocl_buffer_unref);
  g_clear_pointer (&thinner->corners, ocl_buffer_unref);
  thinner->capacity = 0;
}

void
ocl_thinner_free (OclThinner *thinner)
{
  drop_buffers (thinner);
  ocl_spacing_clear (&thinner->spacing);
  ocl_queue_unref (thinner->queue);
  g_free (thinner);
}

/* A full cell of a grid changes which neighbours are kept, and that takes the whole order. */
gboolean
ocl_thinner_can_select (const OclDevice *device, const OclSelectionParams *params)
{
  return !device->cpu_shapes && params->min_distance <= MAX_DISTANCE &&
         !ocl_selection_has_grid (params);
}

static gsize
corners_size (gsize count)
{
  return sizeof (OclCornerHeader) + count * sizeof (OclCorner);
}

static gboolean
ensure_buffers (OclThinner *thinner, const OclImage *gray, GError **error)
{
  guint likely = gray->width * gray->height / PIXELS_PER_SURVIVOR;
  guint capacity = MIN (ocl_selection_count_room (gray->width, gray->height),
                        CLAMP (likely, MIN_SURVIVORS, MAX_SURVIVORS));

  if (thinner->capacity >= capacity)
    return TRUE;

  drop_buffers (thinner);
  thinner->survivors =
      ocl_buffer_new (thinner->queue, OCL_BUFFER_RESULTS, 2 * sizeof (cl_ulong) * capacity, error);
  if (thinner->survivors)
    thinner->corners =
        ocl_buffer_new (thinner->queue, OCL_BUFFER_RESULTS, corners_size (capacity), error);
  thinner->capacity = thinner->corners ? capacity : 0;
  return thinner->corners != NULL;
}

static gboolean
launch_selection (OclThinner *thinner, const OclCandidates *candidates,
                  const OclSelectionParams *params, GError **error)
{
  const OclSearch *search = &candidates->search;
  int items = (int) thinner->queue->device->group_size;
  int reach = MAX ((int) ceil (params->min_distance) - 1, 0);
  OclThinning thinning = {
    .margin = MIN (MARGIN_REACHES * reach, OCL_MAX_THINNING_MARGIN),
    .reach = reach,
    .squared_distance = (cl_int) ceil (params->min_distance * params->min_distance),
    .capacity = thinner->capacity,
    .max_corners = params->max_corners > 0 ? params->max_corners : G_MAXINT,
  };

  OclKernel thin = { .source = ocl_source_thinning, .name = "thin", .is_followed = TRUE };
  OclGrid blocks = {
    { ocl_divide_up (search->right - search->left, OCL_BLOCK_COLUMNS * search->tile_width),
      ocl_divide_up (search->bottom - search->top, OCL_BLOCK_ROWS * search->tile_height) },
    { items, 1 }
  };
  OclArg thin_args[] = { OCL_BUFFER (candidates->list, OCL_READ_WRITE),
                         OCL_BUFFER (candidates->slices, OCL_READ), OCL_VALUE (*search),
                         OCL_VALUE (thinning), OCL_BUFFER (thinner->survivors, OCL_WRITE) };

  OclKernel order = { .source = ocl_source_ordering, .name = "order", .is_followed = TRUE };
  OclGrid buckets = {
    { MIN (ocl_divide_up ((int) thinner->capacity, items), MAX_SORTING_GROUPS), 1 }, { items, 1 }
  };
  OclArg order_args[] = { OCL_BUFFER (candidates->list, OCL_READ), OCL_VALUE (search->turn),
                          OCL_VALUE (thinning), OCL_BUFFER (thinner->survivors, OCL_READ_WRITE),
                          OCL_BUFFER (thinner->corners, OCL_WRITE) };

  return ocl_kernel_launch (thinner->queue, &thin, blocks, thin_args, G_N_ELEMENTS (thin_args),
                            error) &&
         ocl_kernel_launch (thinner->queue, &order, buckets, order_args, G_N_ELEMENTS (order_args),
                            error);
}

/* Reads @guess corners, and reads again only if there are more. */
static const OclCornerHeader *
map_corners (OclThinner *thinner, guint guess, GError **error)
{
  const OclCornerHeader *header =
      ocl_buffer_map (thinner->corners, OCL_READ, corners_size (guess), error);
  if (!header || header->count <= guess)
    return header;

  gsize size = corners_size (header->count);
  ocl_buffer_unmap (thinner->corners);
  return ocl_buffer_map (thinner->corners, OCL_READ, size, error);
}

/* The picture is cut into cells as large as the greatest distance, with a ring of spare ones. */
static int
get_cell (const OclCorner *corner, int columns)
{
  return (corner->y / MAX_DISTANCE + 1) * columns + corner->x / MAX_DISTANCE + 1;
}

/* Flags the cells whose corners may be too near an undecided one. */
static guint8 *
flag_cells (const OclCorner *corners, guint count, int columns, int rows)
{
  guint8 *flags = g_new0 (guint8, (gsize) columns * rows);

  for (guint i = 0; i < count; i++) {
    for (int row = -1; corners[i].is_undecided && row <= 1; row++)
      memset (flags + get_cell (&corners[i], columns) + row * columns - 1, TRUE, 3);
  }
  return flags;
}

/* Goes down the list as the host's own selection does, but only around the undecided corners. */
static void
append_corners (OclThinner *thinner, const OclCornerHeader *header, const OclImage *gray,
                const OclSelectionParams *params, GArray *keypoints)
{
  const OclCorner *corners = (const OclCorner *) (header + 1);
  int columns = gray->width / MAX_DISTANCE + 3, rows = gray->height / MAX_DISTANCE + 3;
  guint count = header->count, first = keypoints->len, kept = 0;
  guint most = params->max_corners > 0 ? MIN (count, (guint) params->max_corners) : count;
  g_autofree guint8 *flags = NULL;

  if (header->undecided > 0) {
    flags = flag_cells (corners, count, columns, rows);
    ocl_spacing_reset (&thinner->spacing, gray->width, gray->height, params->min_distance);
  }

  OclKeypoint *points = (OclKeypoint *) g_array_set_size (keypoints, first + most)->data + first;
  for (const OclCorner *corner = corners; corner < corners + count && kept < most; corner++) {
    if (flags && flags[get_cell (corner, columns)]) {
      if (ocl_spacing_blocks (&thinner->spacing, corner->x, corner->y))
        continue;
      ocl_spacing_add (&thinner->spacing, corner->x, corner->y);
    }
    points[kept++] =
        (OclKeypoint){ .x = (float) corner->x + (float) corner->dx / OCL_SUBPIXEL_STEPS,
                       .y = (float) corner->y + (float) corner->dy / OCL_SUBPIXEL_STEPS,
                       .strength = corner->strength };
  }
  g_array_set_size (keypoints, first + kept);
}

gboolean
ocl_thinner_select (OclThinner *thinner, const OclCandidates *candidates, const OclImage *gray,
                    const OclHarrisParams *params, GArray *keypoints, OclCornerHeader *summary,
                    GError **error)
{
  if (!ensure_buffers (thinner, gray, error))
    return FALSE;

  /* A frame has about as many corners as the one before. */
  guint *last_count = &thinner->last_counts[g_bit_storage ((gulong) gray->width * gray->height)];
  guint guess = MIN (*last_count + *last_count / 4 + SPARE_CORNERS, thinner->capacity);
  if (!launch_selection (thinner, candidates, &params->selection, error) ||
      (params->subpixel && !ocl_subpixel_refine_list (thinner->queue, gray, &params->mask,
                                                      thinner->corners, guess, error)))
    return FALSE;

  const OclCornerHeader *header = map_corners (thinner, guess, error);
  if (!header)
    return FALSE;

  *last_count = header->count;
  *summary = *header;
  if (header->count > 0)
    append_corners (thinner, header, gray, &params->selection, keypoints);
  ocl_buffer_unmap (thinner->corners);
  return TRUE;
}
