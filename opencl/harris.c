#include "opencl/harris.h"

#include "kernels/sources.h"
#include "opencl/kernel.h"

/* The gradients and scores of such a tile just fit the 32 KiB of local memory that OpenCL promises.
 */
#define TILE_WIDTH 64
#define TILE_HEIGHT 40
#define SPARE_CANDIDATES 256

/* These three are kernels/harris.cl's. */
typedef struct {
  cl_int left, top, right, bottom;
  cl_int border, border_value;
  cl_float sensitivity, normalization, threshold, quality;
  cl_int turn;
} Search;

typedef struct {
  cl_uint count, best_key;
} Tally;

typedef struct {
  Tally tallies[2];
  OclCandidate candidates[];
} Results;

struct OclHarris {
  OclQueue *queue;
  OclSelection *selection;
  OclBuffer *results;
  int turn;
  /* By the picture's size in bits, which tells the levels of a pyramid apart. */
  gsize last_counts[32];
};

OclHarris *
ocl_harris_new (OclQueue *queue)
{
  OclHarris *harris = g_new0 (OclHarris, 1);
  harris->queue = ocl_queue_ref (queue);
  harris->selection = ocl_selection_new ();
  return harris;
}

void
ocl_harris_free (OclHarris *harris)
{
  g_clear_pointer (&harris->results, ocl_buffer_unref);
  ocl_selection_free (harris->selection);
  ocl_queue_unref (harris->queue);
  g_free (harris);
}

static gsize
results_size (gsize count)
{
  return sizeof (Results) + count * sizeof (OclCandidate);
}

/* No two candidates touch, so this much room can never run out. */
static gboolean
ensure_results (OclHarris *harris, const OclImage *gray, GError **error)
{
  gsize size =
      results_size ((gsize) ocl_divide_up (gray->width, 2) * ocl_divide_up (gray->height, 2));
  if (harris->results && ocl_buffer_get_size (harris->results) >= size)
    return TRUE;

  g_clear_pointer (&harris->results, ocl_buffer_unref);
  harris->results = ocl_buffer_new (harris->queue, OCL_BUFFER_RESULTS, size, error);

  /* The kernel indexes by the tallies, so it must not run unless they did become zero. */
  return harris->results && ocl_buffer_zero (harris->results, sizeof (Results), error) &&
         ocl_queue_finish (harris->queue, error);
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

static gboolean
launch (OclHarris *harris, const OclImage *gray, OclRect area, const OclHarrisParams *params,
        GError **error)
{
  const OclDevice *device = harris->queue->device;
  gboolean min_eigen = params->method == OCL_SCORE_MIN_EIGEN;
  double unit = (1 << (params->gradient_size - 1)) * 255.0 * params->block_size,
         square = unit * unit;

  OclKernel kernel = { .source = ocl_source_harris, .name = "harris" };
  ocl_kernel_define (&kernel, "GRADIENT", params->gradient_size);
  ocl_kernel_define (&kernel, "BLOCK", params->block_size);
  ocl_kernel_define (&kernel, "MIN_EIGEN", min_eigen);
  ocl_kernel_define (&kernel, "FAST_DOUBLES", device->cpu_shapes && device->has_doubles);
  ocl_kernel_define (&kernel, "TILE_WIDTH", TILE_WIDTH);
  ocl_kernel_define (&kernel, "TILE_HEIGHT", TILE_HEIGHT);

  harris->turn = !harris->turn;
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
                    harris->turn };
  int overlap = params->block_size + 1;
  OclGrid grid = { { ocl_divide_up (area.width, TILE_WIDTH - overlap),
                     ocl_divide_up (area.height, TILE_HEIGHT - overlap) },
                   { (int) device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ), OCL_VALUE (search),
                    OCL_BUFFER (harris->results, OCL_READ_WRITE) };
  return ocl_kernel_launch (harris->queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

/* A frame has about as many candidates as the one before, so one transfer mostly gets them all. */
static const Results *
map_results (OclHarris *harris, const OclImage *gray, GError **error)
{
  gsize *last_count = &harris->last_counts[g_bit_storage ((gulong) gray->width * gray->height)];
  gsize guess = MIN (results_size (*last_count + *last_count / 2 + SPARE_CANDIDATES),
                     ocl_buffer_get_size (harris->results));

  const Results *results = ocl_buffer_map (harris->results, OCL_READ, guess, error);
  if (!results)
    return NULL;

  *last_count = results->tallies[harris->turn].count;
  if (results_size (*last_count) <= guess)
    return results;
  ocl_buffer_unmap (harris->results);
  return ocl_buffer_map (harris->results, OCL_READ, results_size (*last_count), error);
}

gboolean
ocl_harris_enqueue (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                    GError **error)
{
  OclRect area = get_area (gray, params);
  if (area.width == 0 ||
      (ensure_results (harris, gray, error) && launch (harris, gray, area, params, error)))
    return TRUE;

  /* The tallies may be out of turn. */
  g_clear_pointer (&harris->results, ocl_buffer_unref);
  return FALSE;
}

gboolean
ocl_harris_find (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                 GArray *keypoints, GError **error)
{
  if (get_area (gray, params).width == 0)
    return TRUE;

  const Results *results =
      ocl_harris_enqueue (harris, gray, params, error) ? map_results (harris, gray, error) : NULL;
  if (!results) {
    g_clear_pointer (&harris->results, ocl_buffer_unref);
    return FALSE;
  }

  Tally tally = results->tallies[harris->turn];
  float cut = params->threshold;
  if (params->quality > 0)
    cut = MAX (cut, params->quality * ocl_score_from_key (tally.best_key));
  ocl_selection_run (harris->selection, results->candidates, tally.count, cut, gray->width,
                     gray->height, &params->selection, keypoints);
  ocl_buffer_unmap (harris->results);
  return TRUE;
}
