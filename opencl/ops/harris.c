#include "opencl/ops/harris.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"

#include <math.h>

/* The gradients and scores of such a tile just fit the 32 KiB of local memory that OpenCL promises.
 */
#define TILE_WIDTH 64
#define TILE_HEIGHT 40
#define SPARE_CANDIDATES 256

/* The device thins to no more than one candidate in so many pixels, or leaves it to the host. */
#define PIXELS_PER_SURVIVOR 32

/* These mirror kernels/harris.cl, thinning.cl and candidates.h. */
typedef struct {
  cl_int left, top, right, bottom;
  cl_int border, border_value;
  cl_float sensitivity, normalization, threshold, quality;
  cl_int turn;
} Search;

typedef struct {
  cl_int left, top, tile_width, tile_height;
  cl_int margin, reach, squared_distance;
  cl_float threshold, quality;
  cl_int turn, survivors_turn;
  cl_uint capacity;
} Thinning;

typedef struct {
  cl_uint count, best_key;
} Tally;

typedef struct {
  Tally tallies[2];
  OclCandidate candidates[];
} Results;

typedef struct {
  OclBuffer *buffer;
  gsize capacity;
  int turn;
  /* By the picture's size in bits, which tells the levels of a pyramid apart. */
  gsize last_counts[32];
} List;

struct OclHarris {
  OclQueue *queue;
  OclSelection *selection;
  List found, survivors;
  OclBuffer *slices;
};

OclHarris *
ocl_harris_new (OclQueue *queue)
{
  OclHarris *harris = g_new0 (OclHarris, 1);
  harris->queue = ocl_queue_ref (queue);
  harris->selection = ocl_selection_new ();
  return harris;
}

/* After a failure too, since the tallies may be out of turn. */
static void
drop_buffers (OclHarris *harris)
{
  g_clear_pointer (&harris->found.buffer, ocl_buffer_unref);
  g_clear_pointer (&harris->survivors.buffer, ocl_buffer_unref);
  g_clear_pointer (&harris->slices, ocl_buffer_unref);
}

void
ocl_harris_free (OclHarris *harris)
{
  drop_buffers (harris);
  ocl_selection_free (harris->selection);
  ocl_queue_unref (harris->queue);
  g_free (harris);
}

static gsize
results_size (gsize count)
{
  return sizeof (Results) + count * sizeof (OclCandidate);
}

/* Readies @list for one more launch. */
static gboolean
take_turn (List *list, OclQueue *queue, gsize capacity, GError **error)
{
  list->turn = !list->turn;
  if (list->buffer && list->capacity >= capacity)
    return TRUE;

  g_clear_pointer (&list->buffer, ocl_buffer_unref);
  list->capacity = capacity;
  list->buffer = ocl_buffer_new (queue, OCL_BUFFER_RESULTS, results_size (capacity), error);

  /* The kernel indexes by the tallies, so it must not run unless they did become zero. */
  return list->buffer && ocl_buffer_zero (list->buffer, sizeof (Results), error) &&
         ocl_queue_finish (queue, error);
}

static OclRect
get_area (const OclImage *gray, const OclHarrisParams *params)
{
  int margin = params->border == OCL_BORDER_UNDEFINED
                   ? ocl_harris_get_reach (params->gradient_size, params->block_size)
                   : 0;
  return ocl_rect_intersect (params->area, (OclRect){ margin, margin, gray->width - 2 * margin,
                                                      gray->height - 2 * margin });
}

/* The pixels that one group searches. */
static OclRect
get_tile (const OclHarrisParams *params)
{
  return (OclRect){ 0, 0, TILE_WIDTH - params->block_size - 1,
                    TILE_HEIGHT - params->block_size - 1 };
}

static OclGrid
get_grid (const OclDevice *device, OclRect area, const OclHarrisParams *params)
{
  OclRect tile = get_tile (params);
  return (OclGrid){ { ocl_divide_up (area.width, tile.width),
                      ocl_divide_up (area.height, tile.height) },
                    { (int) device->group_size, 1 } };
}

static gboolean
ensure_buffers (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                GError **error)
{
  OclGrid most = get_grid (harris->queue->device, ocl_image_get_rect (gray), params);
  gsize size = sizeof (cl_uint2) * most.groups[0] * most.groups[1];

  if (!harris->slices || ocl_buffer_get_size (harris->slices) < size) {
    g_clear_pointer (&harris->slices, ocl_buffer_unref);
    harris->slices = ocl_buffer_new (harris->queue, OCL_BUFFER_RESULTS, size, error);
    if (!harris->slices || !ocl_buffer_zero (harris->slices, size, error))
      return FALSE;
  }
  /* No two candidates touch, so this much room can never run out. */
  return take_turn (&harris->found, harris->queue,
                    (gsize) ocl_divide_up (gray->width, 2) * ocl_divide_up (gray->height, 2),
                    error);
}

static gboolean
launch_search (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
               GError **error)
{
  const OclDevice *device = harris->queue->device;
  OclRect area = get_area (gray, params);
  gboolean min_eigen = params->method == OCL_SCORE_MIN_EIGEN;
  double unit = (1 << (params->gradient_size - 1)) * 255.0 * params->block_size,
         square = unit * unit;

  OclKernel kernel = { .source = ocl_source_harris, .name = "harris", .is_followed = TRUE };
  ocl_kernel_define (&kernel, "GRADIENT", params->gradient_size);
  ocl_kernel_define (&kernel, "BLOCK", params->block_size);
  ocl_kernel_define (&kernel, "MIN_EIGEN", min_eigen);
  ocl_kernel_define (&kernel, "FAST_DOUBLES", device->cpu_shapes && device->has_doubles);
  ocl_kernel_define (&kernel, "TILE_WIDTH", TILE_WIDTH);
  ocl_kernel_define (&kernel, "TILE_HEIGHT", TILE_HEIGHT);

  Search search = { area.x,
                    area.y,
                    area.x + area.width,
                    area.y + area.height,
                    params->border,
                    params->border_value,
                    params->sensitivity,
                    (float) (1 / (min_eigen ? square : square * square)),
                    params->threshold,
                    params->quality,
                    harris->found.turn };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ), OCL_VALUE (search),
                    OCL_BUFFER (harris->found.buffer, OCL_READ_WRITE),
                    OCL_BUFFER (harris->slices, OCL_WRITE) };
  return ocl_kernel_launch (harris->queue, &kernel, get_grid (device, area, params), args,
                            G_N_ELEMENTS (args), error);
}

/* A group sees one tile beyond its own, so it can settle only distances well below that. A full
 * cell of a grid changes who is kept, and that takes the whole order. */
static gboolean
thins_on_device (const OclDevice *device, const OclHarrisParams *params)
{
  const OclSelectionParams *selection = &params->selection;

  return !device->cpu_shapes && selection->min_distance > OCL_NATURAL_DISTANCE &&
         2 * selection->min_distance <= get_tile (params).height &&
         !ocl_selection_has_grid (selection);
}

static gboolean
launch_thinning (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                 GError **error)
{
  List *survivors = &harris->survivors;
  OclRect area = get_area (gray, params), tile = get_tile (params);
  double distance = params->selection.min_distance;
  int reach = (int) ceil (distance) - 1;
  Thinning thinning = { area.x,
                        area.y,
                        tile.width,
                        tile.height,
                        MIN (4 * reach, tile.height),
                        reach,
                        (cl_int) ceil (distance * distance),
                        params->threshold,
                        params->quality,
                        harris->found.turn,
                        survivors->turn,
                        survivors->capacity };
  OclKernel kernel = { .source = ocl_source_thinning, .name = "thin", .is_followed = TRUE };
  OclArg args[] = { OCL_BUFFER (harris->found.buffer, OCL_READ),
                    OCL_BUFFER (harris->slices, OCL_READ), OCL_VALUE (thinning),
                    OCL_BUFFER (survivors->buffer, OCL_READ_WRITE) };
  return ocl_kernel_launch (harris->queue, &kernel, get_grid (harris->queue->device, area, params),
                            args, G_N_ELEMENTS (args), error);
}

/* A frame has about as many candidates as the one before, so one transfer mostly gets them all. Of
 * a list that overflowed, only the tallies are good. */
static const Results *
map_list (List *list, const OclImage *gray, GError **error)
{
  gsize *last_count = &list->last_counts[g_bit_storage ((gulong) gray->width * gray->height)];
  gsize guess =
      results_size (MIN (*last_count + *last_count / 2 + SPARE_CANDIDATES, list->capacity));
  const Results *results = ocl_buffer_map (list->buffer, OCL_READ, guess, error);
  if (!results)
    return NULL;

  gsize count = results->tallies[list->turn].count, usable = count <= list->capacity ? count : 0;
  *last_count = usable;
  if (results_size (usable) <= guess)
    return results;
  ocl_buffer_unmap (list->buffer);
  return ocl_buffer_map (list->buffer, OCL_READ, results_size (usable), error);
}

gboolean
ocl_harris_enqueue (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                    GError **error)
{
  if (get_area (gray, params).width == 0 ||
      (ensure_buffers (harris, gray, params, error) && launch_search (harris, gray, params, error)))
    return TRUE;

  drop_buffers (harris);
  return FALSE;
}

/* Maps the shortest list that has all the corners, and says which that is. */
static const Results *
fetch_candidates (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                  List **list, GError **error)
{
  gboolean thins = thins_on_device (harris->queue->device, params);
  gsize most_survivors = (gsize) gray->width * gray->height / PIXELS_PER_SURVIVOR + 1;

  *list = thins ? &harris->survivors : &harris->found;
  if (!ensure_buffers (harris, gray, params, error) ||
      (thins && !take_turn (*list, harris->queue, most_survivors, error)) ||
      !launch_search (harris, gray, params, error) ||
      (thins && !launch_thinning (harris, gray, params, error)))
    return NULL;

  const Results *results = map_list (*list, gray, error);
  if (!results || results->tallies[(*list)->turn].count <= (*list)->capacity)
    return results;

  ocl_buffer_unmap ((*list)->buffer);
  *list = &harris->found;
  return map_list (*list, gray, error);
}

gboolean
ocl_harris_find (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                 GArray *keypoints, GError **error)
{
  if (get_area (gray, params).width == 0)
    return TRUE;

  List *list;
  gboolean acquired = ocl_device_acquire_semaphore (harris->queue->device);
  const Results *results = fetch_candidates (harris, gray, params, &list, error);
  ocl_device_release_semaphore (harris->queue->device, acquired);
  if (!results) {
    drop_buffers (harris);
    return FALSE;
  }

  Tally tally = results->tallies[list->turn];
  float cut = params->threshold;
  if (params->quality > 0)
    cut = MAX (cut, params->quality * ocl_score_from_key (tally.best_key));
  ocl_selection_run (harris->selection, results->candidates, tally.count, cut, gray->width,
                     gray->height, &params->selection, keypoints);
  ocl_buffer_unmap (list->buffer);
  return TRUE;
}
