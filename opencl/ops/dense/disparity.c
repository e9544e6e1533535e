#include "opencl/ops/dense/disparity.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels/components.h"
#include "opencl/runtime/kernel.h"

/* The widest vector of pixels that a kernel loads. */
#define RUN 16
/* Matches of one patch are at most a pixel apart. */
#define PATCH_TOLERANCE (2 * OCL_MATCH_STEPS)

/* The buffers of a frame. */
enum {
  SMOOTH,
  LEFT_CENSUS,
  RIGHT_CENSUS,
  AMBIGUOUS,
  RIGHT_WINNERS,
  MATCHES,
  CHECKED,
  N_STRONG,
  /* A GPU has the horizontal costs here, and a CPU the distances. */
  FIRST_VOLUME,
  VERTICAL_COSTS,
  /* A GPU has the costs in the middle of each path here, and a CPU the horizontal ones of some
     rows. */
  SCRATCH,
  N_BUFFERS
};

typedef struct {
  OclQueue *queue;
  OclDisparitySearch search;
  int n_chunks;
  guint64 sizes[N_BUFFERS];
  OclBuffer *buffers[N_BUFFERS];
} Work;

static void
work_clear (Work *work)
{
  for (int i = 0; i < N_BUFFERS; i++)
    g_clear_pointer (&work->buffers[i], ocl_buffer_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

/* Memory */

/* Of every plane of uint16, in samples. */
static int
get_plane_stride (const Work *work)
{
  return work->search.stride + RUN;
}

/* On a GPU. */
static int
count_path_groups (const Work *work)
{
  int n_paths = OCL_DISPARITY_PATH_ITEMS / work->n_chunks;

  return 2 * (ocl_divide_up (work->search.height, n_paths) +
              ocl_divide_up (work->search.width, n_paths));
}

/* There is a candidate beyond each end of the range, whose win shows that the scene lies outside.
 */
static Work
plan_work (const OclDevice *device, int width, int height, const OclDisparityParams *params)
{
  int n_chunks =
      ocl_divide_up (params->max_disparity - params->min_disparity + 3, OCL_DISPARITY_CHUNK);
  int count = n_chunks * OCL_DISPARITY_CHUNK;
  int whole_strips = ocl_divide_up (width, OCL_DISPARITY_CPU_COLUMNS) * OCL_DISPARITY_CPU_COLUMNS;
  Work work = { .n_chunks = n_chunks,
                .search = { .width = width,
                            .height = height,
                            .min_disparity = params->min_disparity,
                            .max_disparity = params->max_disparity,
                            .last = params->min_disparity + count - 2,
                            .stride = whole_strips + count + RUN } };
  guint64 rows = height, *sizes = work.sizes;

  sizes[SMOOTH] = sizes[MATCHES] = sizes[CHECKED] =
      rows * get_plane_stride (&work) * sizeof (cl_ushort);
  sizes[LEFT_CENSUS] = sizes[RIGHT_CENSUS] = sizes[RIGHT_WINNERS] =
      rows * work.search.stride * sizeof (cl_uint);
  sizes[AMBIGUOUS] = (guint64) 2 * ocl_divide_up (width, OCL_PATTERN_WIDTH) *
                     ocl_divide_up (height, OCL_PATTERN_HEIGHT);
  sizes[N_STRONG] = rows * width * sizeof (cl_uint);

  if (device->cpu_shapes) {
    sizes[FIRST_VOLUME] = sizes[VERTICAL_COSTS] = rows * whole_strips * count;
    sizes[SCRATCH] = (guint64) ocl_divide_up (height, OCL_DISPARITY_CPU_ROWS) * 2 * width * count;
  } else {
    sizes[FIRST_VOLUME] = sizes[VERTICAL_COSTS] =
        rows * ocl_divide_up (width, OCL_VOLUME_TILE) * OCL_VOLUME_TILE * count;
    sizes[SCRATCH] =
        (guint64) count_path_groups (&work) * OCL_DISPARITY_PATH_ITEMS * OCL_DISPARITY_CHUNK;
  }
  return work;
}

guint64
ocl_disparity_get_memory (const OclDevice *device, int width, int height,
                          const OclDisparityParams *params)
{
  Work work = plan_work (device, width, height, params);
  /* The labels and the sizes of the patches. */
  guint64 total = 2 * work.sizes[N_STRONG];

  for (int i = 0; i < N_BUFFERS; i++)
    total += work.sizes[i];
  return total;
}

gboolean
ocl_disparity_check_memory (const OclDevice *device, int width, int height,
                            const OclDisparityParams *params, GError **error)
{
  guint64 total = ocl_disparity_get_memory (device, width, height, params);
  guint64 piece = plan_work (device, width, height, params).sizes[FIRST_VOLUME];
  /* A GPU's kernels number the chunks of a volume with 32 bits. */
  guint64 most_piece = MIN (device->max_buffer_size, (guint64) G_MAXUINT32 * OCL_DISPARITY_CHUNK);
  g_autofree char *need =
      g_strdup_printf ("disparities %d to %d at %dx%d need", params->min_disparity,
                       params->max_disparity, width, height);

  return ocl_device_check_memory (
      device, total, piece, most_piece, need,
      "Make the views smaller with clconvert, or narrow the range of disparities.", error);
}

static OclImage
get_plane (const Work *work, int buffer, int width)
{
  return (OclImage){ .format = ocl_format_plain (OCL_U16, 1, FALSE),
                     .width = width,
                     .height = work->search.height,
                     .planes = { { work->buffers[buffer], 0,
                                   get_plane_stride (work) * (gssize) sizeof (cl_ushort) } } };
}

/* Launches */

/* For the kernels that use FOR_PIXELS(). */
static OclGrid
cover_pixels (const Work *work, int width, int height)
{
  return ocl_grid_cover (work->queue->device, width, height, OCL_DISPARITY_CPU_ROWS);
}

#define LAUNCH(work, kernel, grid, args, error)                                                    \
  ocl_kernel_launch ((work)->queue, &(kernel), grid, args, G_N_ELEMENTS (args), error)

static OclKernel
get_step (const char *source, const char *name)
{
  return (OclKernel){ .source = source, .name = name, .is_followed = TRUE };
}

static gboolean
take_census (const Work *work, const OclImage *view, cl_int is_right, GError **error)
{
  const OclDisparitySearch *search = &work->search;
  int width = is_right ? search->stride : ocl_divide_up (search->width, RUN) * RUN;
  cl_int origin = -OCL_CENSUS_REACH - (is_right ? search->last : 0);
  OclImage smooth = get_plane (work, SMOOTH, width + RUN);

  OclKernel kernel = get_step (ocl_source_disparity_census, "smooth_view");
  OclArg smooth_args[] = { OCL_PLANE (view, OCL_READ), OCL_PLANE (&smooth, OCL_WRITE),
                           OCL_VALUE (origin), OCL_VALUE (is_right) };
  if (!LAUNCH (work, kernel, cover_pixels (work, smooth.width, smooth.height), smooth_args, error))
    return FALSE;

  kernel.name = "take_census";
  OclArg args[] = { OCL_PLANE (&smooth, OCL_READ), OCL_VALUE (*search), OCL_VALUE (is_right),
                    OCL_BUFFER (work->buffers[is_right ? RIGHT_CENSUS : LEFT_CENSUS], OCL_WRITE),
                    OCL_BUFFER (work->buffers[RIGHT_WINNERS], OCL_WRITE) };
  return LAUNCH (work, kernel, cover_pixels (work, width, search->height), args, error);
}

/* The smoothed view must be the left one. */
static gboolean
find_patterns (const Work *work, GError **error)
{
  OclImage smooth = get_plane (work, SMOOTH, work->search.width + 2 * OCL_CENSUS_REACH);
  OclKernel kernel = get_step (ocl_source_disparity_census, "find_patterns");
  OclGrid grid = { { 2 * ocl_divide_up (work->search.width, OCL_PATTERN_WIDTH),
                     ocl_divide_up (work->search.height, OCL_PATTERN_HEIGHT) },
                   { (int) work->queue->device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (&smooth, OCL_READ), OCL_VALUE (work->search),
                    OCL_BUFFER (work->buffers[AMBIGUOUS], OCL_WRITE) };

  return LAUNCH (work, kernel, grid, args, error);
}

static gboolean
match_on_cpu (const Work *work, const OclImage *left, GError **error)
{
  OclBuffer *const *buffers = work->buffers;
  OclImage matches = get_plane (work, MATCHES, left->width);
  OclKernel kernel = get_step (ocl_source_disparity_cpu, "follow_columns");
  ocl_kernel_define (&kernel, "CHUNKS", work->n_chunks);

  OclGrid grid = { { ocl_divide_up (left->width, OCL_DISPARITY_CPU_COLUMNS), 1 }, { 1, 1 } };
  OclArg column_args[] = { OCL_PLANE (left, OCL_READ),
                           OCL_VALUE (work->search),
                           OCL_BUFFER (buffers[LEFT_CENSUS], OCL_READ),
                           OCL_BUFFER (buffers[RIGHT_CENSUS], OCL_READ),
                           OCL_BUFFER (buffers[FIRST_VOLUME], OCL_WRITE),
                           OCL_BUFFER (buffers[VERTICAL_COSTS], OCL_WRITE) };
  if (!LAUNCH (work, kernel, grid, column_args, error))
    return FALSE;

  kernel.name = "follow_rows";
  grid.groups[0] = ocl_divide_up (left->height, OCL_DISPARITY_CPU_ROWS);
  OclArg row_args[] = { OCL_PLANE (left, OCL_READ),
                        OCL_VALUE (work->search),
                        OCL_BUFFER (buffers[LEFT_CENSUS], OCL_READ),
                        OCL_BUFFER (buffers[FIRST_VOLUME], OCL_READ),
                        OCL_BUFFER (buffers[VERTICAL_COSTS], OCL_READ),
                        OCL_BUFFER (buffers[SCRATCH], OCL_WRITE),
                        OCL_PLANE (&matches, OCL_WRITE),
                        OCL_BUFFER (buffers[RIGHT_WINNERS], OCL_READ_WRITE) };
  return LAUNCH (work, kernel, grid, row_args, error);
}

static gboolean
match_on_gpu (const Work *work, const OclImage *left, GError **error)
{
  OclBuffer *const *buffers = work->buffers;
  OclImage matches = get_plane (work, MATCHES, left->width);
  OclKernel kernel = get_step (ocl_source_disparity_gpu, "follow_paths");
  ocl_kernel_define (&kernel, "CHUNKS", work->n_chunks);

  OclGrid grid = { { count_path_groups (work), 1 }, { OCL_DISPARITY_PATH_ITEMS, 1 } };
  for (cl_int half = 0; half < 2; half++) {
    OclArg args[] = { OCL_PLANE (left, OCL_READ),
                      OCL_VALUE (work->search),
                      OCL_BUFFER (buffers[LEFT_CENSUS], OCL_READ),
                      OCL_BUFFER (buffers[RIGHT_CENSUS], OCL_READ),
                      OCL_BUFFER (buffers[FIRST_VOLUME], OCL_READ_WRITE),
                      OCL_BUFFER (buffers[VERTICAL_COSTS], OCL_READ_WRITE),
                      OCL_BUFFER (buffers[SCRATCH], OCL_READ_WRITE),
                      OCL_VALUE (half) };
    if (!LAUNCH (work, kernel, grid, args, error))
      return FALSE;
  }

  kernel.name = "pick_winners";
  grid = (OclGrid){ { ocl_divide_up (left->width, OCL_DISPARITY_WINNER_PIXELS), left->height },
                    { (int) work->queue->device->group_size, 1 } };
  OclArg winner_args[] = { OCL_VALUE (work->search),
                           OCL_BUFFER (buffers[LEFT_CENSUS], OCL_READ),
                           OCL_BUFFER (buffers[FIRST_VOLUME], OCL_READ),
                           OCL_BUFFER (buffers[VERTICAL_COSTS], OCL_READ),
                           OCL_PLANE (&matches, OCL_WRITE),
                           OCL_BUFFER (buffers[RIGHT_WINNERS], OCL_READ_WRITE) };
  return LAUNCH (work, kernel, grid, winner_args, error);
}

/* The median takes the place of the matches. */
static gboolean
filter_matches (const Work *work, GError **error)
{
  int width = work->search.width, height = work->search.height;
  OclImage matches = get_plane (work, MATCHES, width),
           checked = get_plane (work, CHECKED, width + 2);

  OclKernel kernel = get_step (ocl_source_disparity_filter, "check_matches");
  OclArg check_args[] = { OCL_PLANE (&matches, OCL_READ), OCL_VALUE (work->search),
                          OCL_BUFFER (work->buffers[RIGHT_WINNERS], OCL_READ),
                          OCL_PLANE (&checked, OCL_WRITE) };
  if (!LAUNCH (work, kernel, cover_pixels (work, checked.width, height), check_args, error))
    return FALSE;

  kernel.name = "take_median";
  OclArg median_args[] = { OCL_PLANE (&checked, OCL_READ), OCL_VALUE (work->search),
                           OCL_PLANE (&matches, OCL_WRITE),
                           OCL_BUFFER (work->buffers[N_STRONG], OCL_WRITE) };
  return LAUNCH (work, kernel, cover_pixels (work, width, height), median_args, error);
}

static OclDisparityRig
round_rig (const OclRig *rig)
{
  OclDisparityRig rounded = { .parallax = (float) rig->parallax };

  for (int i = 0; i < 9; i++)
    rounded.rays[i] = (float) rig->rays.m[i];
  for (int i = 0; i < 3; i++)
    rounded.far[i] = (float) rig->far[i];
  return rounded;
}

static gboolean
keep_trusted_matches (const Work *work, GError **error)
{
  int width = work->search.width, height = work->search.height;
  OclImage median = get_plane (work, MATCHES, width);
  g_auto (OclComponents) patches = { 0 };

  if (!ocl_components_find (work->queue, &median, PATCH_TOLERANCE, OCL_NO_MATCH, &patches, error))
    return FALSE;

  int rows =
      work->queue->device->cpu_shapes ? height : ocl_divide_up (height, OCL_DISPARITY_COUNTED_ROWS);
  OclKernel kernel = get_step (ocl_source_disparity_trust, "count_strong_matches");
  OclArg count_args[] = { OCL_PLANE (&median, OCL_READ), OCL_BUFFER (patches.labels, OCL_READ),
                          OCL_BUFFER (work->buffers[AMBIGUOUS], OCL_READ),
                          OCL_BUFFER (work->buffers[N_STRONG], OCL_READ_WRITE) };
  if (!LAUNCH (work, kernel, cover_pixels (work, width, rows), count_args, error))
    return FALSE;

  kernel.name = "keep_trusted_matches";
  OclGrid grid = { { ocl_divide_up (width, OCL_DISPARITY_CELL),
                     ocl_divide_up (height, OCL_DISPARITY_CELL) },
                   { (int) work->queue->device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (&median, OCL_READ_WRITE),
                    OCL_VALUE (work->search),
                    OCL_BUFFER (patches.labels, OCL_READ),
                    OCL_BUFFER (patches.sizes, OCL_READ),
                    OCL_BUFFER (work->buffers[N_STRONG], OCL_READ),
                    OCL_BUFFER (work->buffers[LEFT_CENSUS], OCL_READ),
                    OCL_BUFFER (work->buffers[RIGHT_CENSUS], OCL_READ) };
  return LAUNCH (work, kernel, grid, args, error);
}

static gboolean
write_map (const Work *work, const OclDisparityParams *params, const OclImage *map, GError **error)
{
  OclImage median = get_plane (work, MATCHES, map->width);
  OclDisparityRig rig = round_rig (&params->rig);
  OclKernel writer = { .source = ocl_source_disparity_map, .name = "write_map" };
  ocl_kernel_define (&writer, "OUTPUT", params->output);
  ocl_kernel_define (&writer, "STEP", map->format.channels[0].step);
  ocl_kernel_define (&writer, "MILLIMETRES", map->format.depth == OCL_U16);
  OclArg args[] = { OCL_PLANE (&median, OCL_READ), OCL_VALUE (work->search), OCL_VALUE (rig),
                    OCL_IMAGE (map, OCL_WRITE) };
  return LAUNCH (work, writer, cover_pixels (work, map->width, map->height), args, error);
}

gboolean
ocl_disparity (OclQueue *queue, const OclImage *left, const OclImage *right,
               const OclDisparityParams *params, const OclImage *map, GError **error)
{
  g_auto (Work) work = plan_work (queue->device, left->width, left->height, params);
  work.queue = queue;
  for (int i = 0; i < N_BUFFERS; i++) {
    work.buffers[i] = ocl_buffer_new (queue, OCL_BUFFER_DEVICE, work.sizes[i], error);
    if (!work.buffers[i])
      return FALSE;
  }

  if (!take_census (&work, right, TRUE, error))
    return FALSE;
  if (!take_census (&work, left, FALSE, error))
    return FALSE;
  if (!find_patterns (&work, error))
    return FALSE;
  if (!(queue->device->cpu_shapes ? match_on_cpu : match_on_gpu) (&work, left, error))
    return FALSE;
  if (!filter_matches (&work, error))
    return FALSE;
  if (!keep_trusted_matches (&work, error))
    return FALSE;
  return write_map (&work, params, map, error);
}
