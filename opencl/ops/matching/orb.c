#include "opencl/ops/matching/orb.h"

#include "kernels/sources.h"
#include "opencl/geometry/keypoints/selection.h"
#include "opencl/geometry/math/sort.h"
#include "opencl/ops/matching/orbpyramid.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

#define PATCH_DIAMETER 31
#define FRACTION (1.0F / (1 << OCL_ORB_FRACTION_BITS))
/* With more features than this, each group describes several. A CPU fetches the next patch while
 * it works on one, so it does better with few groups. */
#define GPU_DESCRIBING_GROUPS 4096
#define CPU_DESCRIBING_GROUPS 128
/* A list of up to so many features is read back whole, whatever its length turns out to be. */
#define SHORT_LIST 4096

struct OclOrb {
  OclQueue *queue;
  OclOrbPlan plan;
  OclBuffer *plan_buffer, *pyramid, *counts, *candidates, *chosen;
  int turn;
  guint last_count;
};

OclOrb *
ocl_orb_new (OclQueue *queue)
{
  OclOrb *orb = g_new0 (OclOrb, 1);
  orb->queue = ocl_queue_ref (queue);
  return orb;
}

static void
drop_buffers (OclOrb *orb)
{
  g_clear_pointer (&orb->plan_buffer, ocl_buffer_unref);
  g_clear_pointer (&orb->pyramid, ocl_buffer_unref);
  g_clear_pointer (&orb->counts, ocl_buffer_unref);
  g_clear_pointer (&orb->candidates, ocl_buffer_unref);
  g_clear_pointer (&orb->chosen, ocl_buffer_unref);
}

void
ocl_orb_free (OclOrb *orb)
{
  drop_buffers (orb);
  ocl_queue_unref (orb->queue);
  g_free (orb);
}

/* The pixels that one group of orb_fast.cl looks at. It searches all but the outer ring. */
static OclRect
get_tile (const OclDevice *device)
{
  return device->cpu_shapes ? (OclRect){ 0, 0, 256, 64 } : (OclRect){ 0, 0, 64, 32 };
}

/* The level's pixels that may lie in @area of the frame. The kernel makes the exact test. */
static OclRect
get_level_area (const OclOrbLevel *level, OclRect area)
{
  double scale = ocl_orb_level_get_scale (level);
  OclRect around = { (int) (area.x / scale) - 1, (int) (area.y / scale) - 1,
                     (int) (area.width / scale) + 4, (int) (area.height / scale) + 4 };

  return ocl_rect_intersect (around, (OclRect){ OCL_ORB_MARGIN, OCL_ORB_MARGIN,
                                                level->width - 2 * OCL_ORB_MARGIN,
                                                level->height - 2 * OCL_ORB_MARGIN });
}

/* Shares the features among the levels in proportion to their sides. */
static void
plan_quotas (OclOrbPlan *plan, guint features)
{
  guint64 all_sides = 0, sides = 0;
  guint given = 0;

  for (int n = 0; n < plan->n_levels; n++)
    all_sides += plan->levels[n].width + plan->levels[n].height;
  for (int n = 0; n < plan->n_levels; n++) {
    sides += plan->levels[n].width + plan->levels[n].height;
    plan->levels[n].quota = (guint) ((features * sides + all_sides / 2) / all_sides) - given;
    given += plan->levels[n].quota;
  }
}

static void
plan_grid (OclOrbPlan *plan, const OclOrbParams *params)
{
  const OclOrbLevel *frame = &plan->levels[0];

  plan->columns = params->grid_columns;
  plan->rows = params->grid_rows;
  plan->cell_features = params->cell_features;
  for (int n = 0; n < plan->n_levels; n++) {
    double scale = ocl_orb_level_get_scale (&plan->levels[n]);
    plan->cell_capacity +=
        ocl_selection_count_room ((int) (frame->width / scale / plan->columns) + 2,
                                  (int) (frame->height / scale / plan->rows) + 2);
  }
}

static void
plan_search (OclOrbPlan *plan, const OclDevice *device, OclRect area, const OclOrbParams *params)
{
  OclRect tile = get_tile (device);

  plan->threshold = params->fast_threshold;
  plan->left = area.x;
  plan->top = area.y;
  plan->right = area.x + area.width;
  plan->bottom = area.y + area.height;
  for (int n = 0; n < plan->n_levels; n++) {
    OclOrbLevel *level = &plan->levels[n];
    OclRect searched = get_level_area (level, area);

    level->left = searched.x;
    level->top = searched.y;
    level->right = searched.x + searched.width;
    level->bottom = searched.y + searched.height;
    level->tiles_across = ocl_divide_up (searched.width, tile.width - 2);
    level->first_tile = plan->n_tiles;
    plan->n_tiles += level->tiles_across * ocl_divide_up (searched.height, tile.height - 2);
    level->first_candidate = plan->first_cell_candidate;
    plan->first_cell_candidate += ocl_selection_count_room (level->width, level->height);
  }
  plan_quotas (plan, params->max_features > 0 ? params->max_features : G_MAXINT);
  if (params->grid_columns > 0 && params->grid_rows > 0 && params->cell_features > 0)
    plan_grid (plan, params);
}

static OclOrbPlan
plan_pyramid (const OclImage *gray, const OclOrbParams *params)
{
  OclOrbPlan plan = { 0 };

  plan.n_levels = ocl_orb_pyramid_lay_out (plan.levels, params->levels, gray->width, gray->height,
                                           params->scale_factor);
  return plan;
}

/* These buffers are of the kind that is not filled with zeros, which for the lists would touch far
 * more memory than a frame ever uses. */
static gboolean
ensure_buffer (OclOrb *orb, OclBuffer **buffer, gsize size, GError **error)
{
  if (*buffer && ocl_buffer_get_size (*buffer) >= size)
    return TRUE;

  g_clear_pointer (buffer, ocl_buffer_unref);
  *buffer = ocl_buffer_new (orb->queue, OCL_BUFFER_RESULTS, size, error);
  return *buffer != NULL;
}

static gboolean
upload_plan (OclOrb *orb, const OclOrbPlan *plan, GError **error)
{
  if (orb->plan_buffer && memcmp (&orb->plan, plan, sizeof *plan) == 0)
    return TRUE;

  g_clear_pointer (&orb->plan_buffer, ocl_buffer_unref);
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (orb->queue, OCL_BUFFER_HOST, sizeof *plan, error);
  OclOrbPlan *mapped = buffer ? ocl_buffer_map (buffer, OCL_WRITE, sizeof *plan, error) : NULL;
  if (!mapped)
    return FALSE;

  *mapped = orb->plan = *plan;
  ocl_buffer_unmap (buffer);

  /* The kernels index by the plan, so they must not run unless it has arrived. */
  if (!ocl_buffer_start_upload (buffer, orb->queue, error) || !ocl_queue_finish (orb->queue, error))
    return FALSE;
  orb->plan_buffer = g_steal_pointer (&buffer);
  return TRUE;
}

/* Makes the first @n_levels of @plan. */
static gboolean
build_pyramid (OclOrb *orb, const OclImage *gray, const OclOrbPlan *plan, int n_levels,
               GError **error)
{
  return upload_plan (orb, plan, error) &&
         ensure_buffer (orb, &orb->pyramid, ocl_orb_pyramid_get_size (plan->levels, plan->n_levels),
                        error) &&
         ocl_orb_pyramid_build (orb->queue, gray, plan->levels, n_levels, orb->pyramid, error);
}

static gboolean
ensure_lists (OclOrb *orb, const OclOrbPlan *plan, guint most_features, GError **error)
{
  gsize cells = (gsize) plan->columns * plan->rows;
  gsize candidates = plan->first_cell_candidate + cells * plan->cell_capacity;
  gsize counts_size = sizeof (OclOrbCounts) + cells * sizeof (cl_uint);

  /* The kernels index by the counts, so they must not run unless those did become zero. */
  if ((!orb->counts || ocl_buffer_get_size (orb->counts) < counts_size) &&
      !(ensure_buffer (orb, &orb->counts, counts_size, error) &&
        ocl_buffer_zero (orb->counts, counts_size, error) && ocl_queue_finish (orb->queue, error)))
    return FALSE;
  return ensure_buffer (orb, &orb->candidates, candidates * sizeof (cl_ulong), error) &&
         ensure_buffer (orb, &orb->chosen,
                        sizeof (OclOrbHeader) + most_features * sizeof (cl_ulong), error);
}

static gboolean
launch (OclOrb *orb, const OclKernel *kernel, int groups, const OclArg *args, guint n_args,
        GError **error)
{
  OclGrid grid = { { groups, 1 }, { (int) orb->queue->device->group_size, 1 } };
  return ocl_kernel_launch (orb->queue, kernel, grid, args, n_args, error);
}

static gboolean
launch_search (OclOrb *orb, const OclImage *gray, const OclImage *mask, GError **error)
{
  OclRect tile = get_tile (orb->queue->device);
  OclKernel kernel = { .source = ocl_source_orb_fast, .name = "find_corners", .is_followed = TRUE };
  ocl_kernel_define (&kernel, "TILE_WIDTH", tile.width);
  ocl_kernel_define (&kernel, "TILE_HEIGHT", tile.height);

  orb->turn = !orb->turn;
  OclArg args[] = { OCL_PLANE (gray, OCL_READ),
                    OCL_BUFFER (orb->pyramid, OCL_READ),
                    OCL_PLANE (mask, OCL_READ),
                    OCL_BUFFER (orb->plan_buffer, OCL_READ),
                    OCL_VALUE (orb->turn),
                    OCL_BUFFER (orb->counts, OCL_READ_WRITE),
                    OCL_BUFFER (orb->candidates, OCL_WRITE) };
  return launch (orb, &kernel, orb->plan.n_tiles, args, G_N_ELEMENTS (args), error);
}

static gboolean
launch_selection (OclOrb *orb, GError **error)
{
  int cells = orb->plan.columns * orb->plan.rows;
  OclKernel in_cells = { .source = ocl_source_orb_select,
                         .name = "select_in_cells",
                         .is_followed = TRUE };
  OclKernel on_levels = { .source = ocl_source_orb_select,
                          .name = "select_on_levels",
                          .is_followed = TRUE };
  OclArg args[] = { OCL_BUFFER (orb->plan_buffer, OCL_READ), OCL_VALUE (orb->turn),
                    OCL_BUFFER (orb->counts, OCL_READ_WRITE),
                    OCL_BUFFER (orb->candidates, OCL_READ_WRITE),
                    OCL_BUFFER (orb->chosen, OCL_WRITE) };

  /* Only the second kernel takes the last argument. */
  return (cells == 0 || launch (orb, &in_cells, cells, args, G_N_ELEMENTS (args) - 1, error)) &&
         launch (orb, &on_levels, orb->plan.n_levels, args, G_N_ELEMENTS (args), error);
}

static gsize
results_size (gsize count)
{
  return sizeof (OclOrbHeader) + count * sizeof (OclOrbFeature);
}

/* Describes the candidates in @list, which are @most or fewer. Returns their features' buffer. */
static OclBuffer *
launch_description (OclOrb *orb, const OclImage *gray, const OclImage *list, guint most,
                    GError **error)
{
  g_autoptr (OclBuffer) results = ocl_list_new_results (orb->queue, results_size (most), error);
  guint groups = orb->queue->device->cpu_shapes ? CPU_DESCRIBING_GROUPS : GPU_DESCRIBING_GROUPS;
  OclKernel kernel = { .source = ocl_source_orb_describe, .name = "describe", .is_followed = TRUE };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ),
                    OCL_BUFFER (orb->pyramid, OCL_READ),
                    OCL_BUFFER (orb->plan_buffer, OCL_READ),
                    OCL_PLANE (list, OCL_READ),
                    OCL_VALUE (most),
                    OCL_BUFFER (results, OCL_WRITE) };

  return results &&
                 launch (orb, &kernel, (int) MIN (most, groups), args, G_N_ELEMENTS (args), error)
             ? g_steal_pointer (&results)
             : NULL;
}

/* One transfer is enough, unless a long list has grown by half since the last frame. */
static const OclOrbHeader *
map_features (OclOrb *orb, OclBuffer *results, guint most, GError **error)
{
  guint guess = MIN (most, orb->last_count + orb->last_count / 2 + SHORT_LIST);
  const OclOrbHeader *header = ocl_buffer_map (results, OCL_READ, results_size (guess), error);
  if (!header)
    return NULL;

  orb->last_count = header->count;
  if (orb->last_count <= guess)
    return header;
  ocl_buffer_unmap (results);
  return ocl_buffer_map (results, OCL_READ, results_size (orb->last_count), error);
}

typedef struct {
  float *angles, *sizes;
  OclDescriptor *descriptors;
} Columns;

static Columns
add_columns (OclKeypoints *keypoints)
{
  Columns columns;

  columns.angles = ocl_keypoints_add_column (keypoints, OCL_COLUMN_ANGLE);
  columns.sizes = ocl_keypoints_add_column (keypoints, OCL_COLUMN_SIZE);
  columns.descriptors = ocl_keypoints_add_column (keypoints, OCL_COLUMN_DESCRIPTOR);
  return columns;
}

static void
fill_columns (const Columns *columns, guint row, const OclOrbFeature *feature,
              const OclOrbPlan *plan)
{
  const OclOrbLevel *level = &plan->levels[OCL_ORB_LEVEL (feature->candidate)];

  columns->angles[row] = (float) feature->angle * FRACTION;
  columns->sizes[row] = PATCH_DIAMETER * ocl_orb_level_get_scale (level);
  memcpy (&columns->descriptors[row], feature->descriptor, sizeof (OclDescriptor));
}

/* Returns the features' indexes in the low halves of @scratch, which is twice as long as they, the
 * weakest first. A candidate and its index do not fit one number, so it sorts by half at a time. */
static const guint64 *
sort_features (const OclOrbFeature *features, guint count, guint64 *scratch)
{
  guint64 *order = scratch;

  for (guint i = 0; i < count; i++)
    order[i] = features[i].candidate << 32 | i;
  order = ocl_radix_sort (order, scratch + count, count, 32, 32);
  for (guint i = 0; i < count; i++) {
    guint32 index = (guint32) order[i];
    scratch[i] = features[index].candidate >> 32 << 32 | index;
  }
  return ocl_radix_sort (scratch, scratch + count, count, 32, 32);
}

static OclKeypoints *
list_features (const OclOrbFeature *features, guint count, const OclOrbPlan *plan)
{
  OclKeypoints *keypoints =
      ocl_keypoints_new (NULL, count, plan->levels[0].width, plan->levels[0].height);
  Columns columns = add_columns (keypoints);
  if (count == 0)
    return keypoints;

  g_autofree guint64 *scratch = g_new (guint64, 2 * (gsize) count);
  const guint64 *order = sort_features (features, count, scratch);
  for (guint i = 0; i < count; i++) {
    const OclOrbFeature *feature = &features[(guint32) order[count - 1 - i]];

    keypoints->points[i] = (OclKeypoint){ .x = (float) feature->x * FRACTION,
                                          .y = (float) feature->y * FRACTION,
                                          .strength = ocl_score_from_key (feature->candidate >> 32),
                                          .level = OCL_ORB_LEVEL (feature->candidate) };
    fill_columns (&columns, i, feature, plan);
  }
  return keypoints;
}

static OclBuffer *
launch_all (OclOrb *orb, const OclImage *gray, const OclImage *mask, const OclOrbPlan *plan,
            guint most, GError **error)
{
  if (!ensure_lists (orb, plan, most, error) ||
      !build_pyramid (orb, gray, plan, plan->n_levels, error) ||
      !launch_search (orb, gray, mask, error) || !launch_selection (orb, error))
    return NULL;

  OclImage chosen = { .format = gray->format,
                      .width = sizeof (cl_ulong),
                      .height = (int) most + 1,
                      .planes = { { orb->chosen, 0, sizeof (cl_ulong) } } };
  return launch_description (orb, gray, &chosen, most, error);
}

OclKeypoints *
ocl_orb_find (OclOrb *orb, const OclImage *gray, const OclOrbParams *params, GError **error)
{
  OclDevice *device = orb->queue->device;
  OclOrbPlan plan = plan_pyramid (gray, params);

  plan_search (&plan, device, ocl_rect_intersect (params->area, ocl_image_get_rect (gray)), params);
  if (plan.n_tiles == 0)
    return list_features (NULL, 0, &plan);

  guint most = plan.first_cell_candidate;
  if (params->max_features > 0)
    most = MIN (most, (guint) params->max_features);

  gboolean acquired = ocl_device_acquire_semaphore (device);
  g_autoptr (OclBuffer) results = launch_all (orb, gray, params->mask, &plan, most, error);
  const OclOrbHeader *header = results ? map_features (orb, results, most, error) : NULL;
  ocl_device_release_semaphore (device, acquired);
  if (!header) {
    /* The counts may not have been cleared. */
    g_clear_pointer (&orb->counts, ocl_buffer_unref);
    return NULL;
  }

  OclKeypoints *keypoints =
      list_features ((const OclOrbFeature *) (header + 1), header->count, &plan);
  ocl_buffer_unmap (results);
  return keypoints;
}

static OclKeypoints *
select_inside (const OclKeypoints *points, const OclImage *gray)
{
  g_autofree guint *rows = g_new (guint, points->count);
  guint count = 0;

  for (guint i = 0; i < points->count; i++) {
    if (ocl_rect_contains (ocl_image_get_rect (gray), points->points[i].x, points->points[i].y))
      rows[count++] = i;
  }
  return ocl_keypoints_select (points, rows, count);
}

/* Makes the list of the pixels that OpenCV would take for the points. Sets *@n_levels to the number
 * of levels that they need. */
static gboolean
upload_points (OclOrb *orb, const OclKeypoints *points, const OclOrbPlan *plan, OclImage *list,
               int *n_levels, GError **error)
{
  gsize size = sizeof (OclOrbHeader) + points->count * sizeof (cl_ulong);
  g_autofree OclOrbHeader *header = g_malloc (size);
  cl_ulong *candidates = (cl_ulong *) (header + 1);

  *header = (OclOrbHeader){ .count = points->count };
  *n_levels = 1;
  for (guint i = 0; i < points->count; i++) {
    const OclKeypoint *point = &points->points[i];
    int n = (int) MIN (point->level, (guint) plan->n_levels - 1);
    const OclOrbLevel *level = &plan->levels[n];
    float inverse = 1 / ocl_orb_level_get_scale (level);
    long x = lrintf (point->x * inverse), y = lrintf (point->y * inverse);

    candidates[i] = OCL_ORB_CANDIDATE (0, n, MIN (x, level->width - 1), MIN (y, level->height - 1));
    *n_levels = MAX (*n_levels, n + 1);
  }
  return ocl_list_new_input (list, orb->queue, header, size, error);
}

OclKeypoints *
ocl_orb_describe (OclOrb *orb, const OclImage *gray, const OclOrbParams *params,
                  const OclKeypoints *points, GError **error)
{
  g_autoptr (OclKeypoints) keypoints = select_inside (points, gray);
  Columns columns = add_columns (keypoints);
  if (keypoints->count == 0)
    return g_steal_pointer (&keypoints);

  OclOrbPlan plan = plan_pyramid (gray, params);
  g_auto (OclImage) list = { 0 };
  int n_levels;
  if (!upload_points (orb, keypoints, &plan, &list, &n_levels, error) ||
      !build_pyramid (orb, gray, &plan, n_levels, error))
    return NULL;

  g_autoptr (OclBuffer) results = launch_description (orb, gray, &list, keypoints->count, error);
  const OclOrbHeader *header =
      results ? ocl_buffer_map (results, OCL_READ, results_size (keypoints->count), error) : NULL;
  if (!header)
    return NULL;

  for (guint i = 0; i < keypoints->count; i++)
    fill_columns (&columns, i, (const OclOrbFeature *) (header + 1) + i, &plan);
  ocl_buffer_unmap (results);
  return g_steal_pointer (&keypoints);
}
