#include "opencl/ops/corners/harris.h"

#include "kernels/sources.h"
#include "opencl/ops/corners/subpixel.h"
#include "opencl/ops/corners/thinning.h"
#include "opencl/runtime/kernel.h"

/* The gradients and scores of such a tile just fit the 32 KiB of local memory that OpenCL promises.
 */
#define TILE_WIDTH 64
#define TILE_HEIGHT 40
#define SPARE_CANDIDATES 256
/* The host selects from a list of up to this length in about a millisecond. */
#define SHORT_LIST 65536

typedef struct {
  OclTally tallies[OCL_TALLIES];
  OclCandidate candidates[];
} List;

struct OclHarris {
  OclQueue *queue;
  OclCandidates found;
  OclThinner *thinner;
  OclSelection *selection;
  /* By the picture's size in bits, which tells the levels of a pyramid apart. */
  gsize last_counts[32];
};

OclHarris *
ocl_harris_new (OclQueue *queue)
{
  OclHarris *harris = g_new0 (OclHarris, 1);
  harris->queue = ocl_queue_ref (queue);
  harris->thinner = ocl_thinner_new (queue);
  harris->selection = ocl_selection_new ();
  return harris;
}

/* Also after a failure, when the next tally may not have been cleared. */
static void
drop_buffers (OclHarris *harris)
{
  g_clear_pointer (&harris->found.list, ocl_buffer_unref);
  g_clear_pointer (&harris->found.slices, ocl_buffer_unref);
}

void
ocl_harris_free (OclHarris *harris)
{
  drop_buffers (harris);
  ocl_thinner_free (harris->thinner);
  ocl_selection_free (harris->selection);
  ocl_queue_unref (harris->queue);
  g_free (harris);
}

static gsize
list_size (gsize count)
{
  return sizeof (List) + count * sizeof (OclCandidate);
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
  OclCandidates *found = &harris->found;
  gsize slices = sizeof (OclSlice) * most.groups[0] * most.groups[1];
  gsize list = list_size (ocl_selection_count_room (gray->width, gray->height));

  if (found->list && ocl_buffer_get_size (found->list) >= list &&
      ocl_buffer_get_size (found->slices) >= slices)
    return TRUE;

  drop_buffers (harris);
  found->slices = ocl_buffer_new (harris->queue, OCL_BUFFER_RESULTS, slices, error);
  if (found->slices)
    found->list = ocl_buffer_new (harris->queue, OCL_BUFFER_RESULTS, list, error);

  /* The kernels index by the tallies and the slices, so they must not run unless those did become
   * zero. The map waits for that. It also allocates the list's host side, which a stream may first
   * need long after its start. */
  if (!found->list || !ocl_buffer_zero (found->slices, slices, error) ||
      !ocl_buffer_zero (found->list, sizeof (List), error) ||
      !ocl_buffer_map (found->list, OCL_READ, sizeof (List), error))
    return FALSE;
  ocl_buffer_unmap (found->list);
  return TRUE;
}

static gboolean
launch_search (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
               GError **error)
{
  const OclDevice *device = harris->queue->device;
  OclCandidates *found = &harris->found;
  OclRect area = get_area (gray, params), tile = get_tile (params);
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

  found->search = (OclSearch){
    .left = area.x,
    .top = area.y,
    .right = area.x + area.width,
    .bottom = area.y + area.height,
    .tile_width = tile.width,
    .tile_height = tile.height,
    .border = params->border,
    .border_value = params->border_value,
    .sensitivity = params->sensitivity,
    .normalization = (float) (1 / (min_eigen ? square : square * square)),
    .threshold = params->threshold,
    .quality = params->quality,
    .mask_shift = params->mask.shift,
    .turn = !found->search.turn,
  };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ), OCL_PLANE (params->mask.plane, OCL_READ),
                    OCL_VALUE (found->search), OCL_BUFFER (found->list, OCL_READ_WRITE),
                    OCL_BUFFER (found->slices, OCL_WRITE) };
  return ocl_kernel_launch (harris->queue, &kernel, get_grid (device, area, params), args,
                            G_N_ELEMENTS (args), error);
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

static gsize *
get_last_count (OclHarris *harris, const OclImage *gray)
{
  return &harris->last_counts[g_bit_storage ((gulong) gray->width * gray->height)];
}

/* With many streams on one GPU, launches are scarcer than the host's cores. The host then selects
 * from a short list, unless sub-pixel positions would make it launch and wait a second time. The
 * first frame is always left to the device, so that its memory and kernels are ready from then on.
 */
static gboolean
prefers_host (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params)
{
  const OclDevice *device = harris->queue->device;
  gsize last_count = *get_last_count (harris, gray);

  return !ocl_thinner_can_select (device, &params->selection) ||
         (ocl_device_is_crowded (device) && !params->subpixel && last_count > 0 &&
          last_count <= SHORT_LIST);
}

/* Sets *@needs_host if there were too many corners for the device. */
static gboolean
select_on_device (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                  GArray *keypoints, gboolean *needs_host, GError **error)
{
  OclCornerHeader summary;

  if (!ocl_thinner_select (harris->thinner, &harris->found, gray, params, keypoints, &summary,
                           error))
    return FALSE;
  *get_last_count (harris, gray) = summary.n_candidates;
  *needs_host = summary.has_overflowed != 0;
  return TRUE;
}

/* A frame has about as many candidates as the one before, so one transfer usually gets them all. */
static const List *
map_list (OclHarris *harris, const OclImage *gray, GError **error)
{
  OclBuffer *buffer = harris->found.list;
  gsize *last_count = get_last_count (harris, gray);
  gsize guess = MIN (list_size (*last_count + *last_count / 2 + SPARE_CANDIDATES),
                     ocl_buffer_get_size (buffer));
  const List *list = ocl_buffer_map (buffer, OCL_READ, guess, error);
  if (!list)
    return NULL;

  *last_count = list->tallies[harris->found.search.turn].count;
  if (list_size (*last_count) <= guess)
    return list;
  ocl_buffer_unmap (buffer);
  return ocl_buffer_map (buffer, OCL_READ, list_size (*last_count), error);
}

/* Unmaps @list. */
static gboolean
select_on_host (OclHarris *harris, const List *list, const OclImage *gray,
                const OclHarrisParams *params, GArray *keypoints, GError **error)
{
  OclTally tally = list->tallies[harris->found.search.turn];
  guint first = keypoints->len;
  float cut = params->threshold;

  if (params->quality > 0)
    cut = MAX (cut, params->quality * ocl_score_from_key (tally.best_key));
  ocl_selection_run (harris->selection, list->candidates, tally.count, cut, gray->width,
                     gray->height, &params->selection, keypoints);
  ocl_buffer_unmap (harris->found.list);

  return !params->subpixel || keypoints->len == first ||
         ocl_subpixel_refine (harris->queue, gray, &params->mask,
                              &g_array_index (keypoints, OclKeypoint, first),
                              keypoints->len - first, error);
}

gboolean
ocl_harris_find (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                 GArray *keypoints, GError **error)
{
  OclDevice *device = harris->queue->device;
  gboolean needs_host = prefers_host (harris, gray, params);

  if (get_area (gray, params).width == 0)
    return TRUE;

  gboolean acquired = ocl_device_acquire_semaphore (device);
  gboolean ok =
      ocl_harris_enqueue (harris, gray, params, error) &&
      (needs_host || select_on_device (harris, gray, params, keypoints, &needs_host, error));
  const List *list = ok && needs_host ? map_list (harris, gray, error) : NULL;
  ocl_device_release_semaphore (device, acquired);

  if (needs_host)
    ok = list && select_on_host (harris, list, gray, params, keypoints, error);
  if (!ok)
    drop_buffers (harris);
  return ok;
}
