#include "opencl/ops/tags/tagsearch.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels/components.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

/* The host never learns how long the lists are, so this many groups share whatever they hold. */
#define CPU_GROUPS 256
#define GPU_GROUPS 2048
/* The first transfer brings this many readings, so that most frames need no second. */
#define FIRST_READINGS 128
/* Real pictures fill little of the lists, so small ones need fewer groups. */
#define ROOM_PER_GROUP 24

G_STATIC_ASSERT (OCL_MAX_SIDE <= OCL_TAG_MAX_SIDE);

typedef struct {
  OclQueue *queue;
  OclTagAtlas atlas;
  int rows; /* Of tiles. */
  OclImage dark;
  OclComponents components;
  OclBuffer *darkest, *lightest, *masks, *hulls, *quads, *results;
} Search;

static void
search_clear (Search *search)
{
  ocl_image_clear (&search->dark);
  ocl_components_clear (&search->components);
  g_clear_pointer (&search->darkest, ocl_buffer_unref);
  g_clear_pointer (&search->lightest, ocl_buffer_unref);
  g_clear_pointer (&search->masks, ocl_buffer_unref);
  g_clear_pointer (&search->hulls, ocl_buffer_unref);
  g_clear_pointer (&search->quads, ocl_buffer_unref);
  g_clear_pointer (&search->results, ocl_buffer_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gsize
get_results_size (gsize n_readings)
{
  return sizeof (OclTagCounts) + n_readings * sizeof (OclTagReading);
}

static gboolean
allocate (Search *search, const OclImage *gray, GError **error)
{
  OclTagAtlas *atlas = &search->atlas;

  atlas->columns = (ocl_divide_up (gray->width, OCL_TAG_TILE * OCL_TAG_BLOCK) + 2) * OCL_TAG_BLOCK;
  atlas->pitch = ocl_divide_up (gray->height, OCL_TAG_TILE) + 1;
  search->rows = 2 * atlas->pitch + ocl_divide_up (gray->height, OCL_TAG_TILE * OCL_TAG_SHRINK) + 2;

  int small_pixels =
      ocl_divide_up (gray->width, OCL_TAG_SHRINK) * ocl_divide_up (gray->height, OCL_TAG_SHRINK);
  atlas->capacity = (2 * gray->width * gray->height + small_pixels) / OCL_TAG_MIN_PIXELS + 1;

  gsize n_tiles = (gsize) atlas->columns * search->rows;
  const struct {
    OclBuffer **buffer;
    OclBufferKind kind;
    gsize size;
  } lists[] = {
    { &search->darkest, OCL_BUFFER_DEVICE, n_tiles },
    { &search->lightest, OCL_BUFFER_DEVICE, n_tiles },
    { &search->masks, OCL_BUFFER_DEVICE, n_tiles * sizeof (cl_ushort) },
    { &search->hulls, OCL_BUFFER_DEVICE, atlas->capacity * sizeof (OclTagHull) },
    { &search->quads, OCL_BUFFER_DEVICE, atlas->capacity * sizeof (OclTagQuad) },
    { &search->results, OCL_BUFFER_RESULTS, get_results_size (atlas->capacity) },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    *lists[i].buffer = ocl_buffer_new (search->queue, lists[i].kind, lists[i].size, error);
    if (!*lists[i].buffer)
      return FALSE;
  }

  OclFormat bytes = ocl_format_plain (OCL_U8, 1, FALSE);
  return ocl_image_allocate (&search->dark, search->queue, &bytes, atlas->columns * OCL_TAG_TILE,
                             search->rows * OCL_TAG_TILE, 1, error);
}

static int
get_items (const Search *search)
{
  return (int) MIN (search->queue->device->group_size, OCL_TAG_ITEMS);
}

static gboolean
launch_on_tiles (const Search *search, const char *name, const OclArg *args, guint n_args,
                 GError **error)
{
  OclKernel kernel = { .source = ocl_source_tag_shapes, .name = name, .is_followed = TRUE };
  int items = get_items (search);
  OclGrid grid = { { items == 1 ? 1 : ocl_divide_up (search->atlas.columns, items), search->rows },
                   { items, 1 } };

  return ocl_kernel_launch (search->queue, &kernel, grid, args, n_args, error);
}

static gboolean
launch_on_list (const Search *search, const char *source, const char *name, const OclArg *args,
                guint n_args, GError **error)
{
  OclKernel kernel = { .source = source, .name = name, .is_followed = TRUE };
  int groups = search->queue->device->cpu_shapes ? CPU_GROUPS : GPU_GROUPS;
  OclGrid grid = { { MIN (groups, (int) search->atlas.capacity / ROOM_PER_GROUP + 1), 1 },
                   { get_items (search), 1 } };

  return ocl_kernel_launch (search->queue, &kernel, grid, args, n_args, error);
}

static gboolean
find_dark_shapes (Search *search, const OclImage *gray, GError **error)
{
  OclBuffer *dark = search->dark.planes[0].buffer;
  cl_int2 size = { { gray->width, gray->height } };
  OclArg to_fill[] = { OCL_PLANE (gray, OCL_READ),
                       OCL_VALUE (search->atlas),
                       OCL_BUFFER (dark, OCL_WRITE),
                       OCL_BUFFER (search->darkest, OCL_WRITE),
                       OCL_BUFFER (search->lightest, OCL_WRITE),
                       OCL_BUFFER (search->results, OCL_WRITE) };
  OclArg to_mark[] = { OCL_VALUE (size),
                       OCL_VALUE (search->atlas),
                       OCL_BUFFER (dark, OCL_READ_WRITE),
                       OCL_BUFFER (search->darkest, OCL_READ),
                       OCL_BUFFER (search->lightest, OCL_READ),
                       OCL_BUFFER (search->masks, OCL_WRITE) };

  if (!launch_on_tiles (search, "fill_atlas", to_fill, G_N_ELEMENTS (to_fill), error))
    return FALSE;
  if (!launch_on_tiles (search, "mark_dark", to_mark, G_N_ELEMENTS (to_mark), error))
    return FALSE;
  return ocl_components_find (search->queue, &search->dark, 0, 0, &search->components, error);
}

static gboolean
find_quads (const Search *search, cl_int cells, GError **error)
{
  OclArg to_list[] = { OCL_VALUE (search->atlas),
                       OCL_BUFFER (search->masks, OCL_READ),
                       OCL_BUFFER (search->components.labels, OCL_READ),
                       OCL_BUFFER (search->components.sizes, OCL_READ_WRITE),
                       OCL_BUFFER (search->hulls, OCL_READ_WRITE),
                       OCL_BUFFER (search->results, OCL_READ_WRITE) };
  OclArg to_find[] = { OCL_VALUE (search->atlas), OCL_VALUE (cells),
                       OCL_BUFFER (search->hulls, OCL_READ), OCL_BUFFER (search->quads, OCL_WRITE),
                       OCL_BUFFER (search->results, OCL_READ_WRITE) };

  if (!launch_on_tiles (search, "list_shapes", to_list, G_N_ELEMENTS (to_list), error))
    return FALSE;
  /* This one takes the same, without the counts. */
  if (!launch_on_tiles (search, "extend_hulls", to_list, G_N_ELEMENTS (to_list) - 1, error))
    return FALSE;
  return launch_on_list (search, ocl_source_tag_shapes, "find_quads", to_find,
                         G_N_ELEMENTS (to_find), error);
}

static GArray *
fetch_readings (const Search *search, GError **error)
{
  guint count = MIN (FIRST_READINGS, search->atlas.capacity);

  for (;;) {
    const OclTagCounts *counts =
        ocl_buffer_map (search->results, OCL_READ, get_results_size (count), error);
    if (!counts)
      return NULL;

    guint found = MIN (counts->readings, search->atlas.capacity);
    GArray *readings = NULL;
    if (found <= count)
      readings = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (OclTagReading)),
                                      counts + 1, found);
    ocl_buffer_unmap (search->results);
    if (readings)
      return readings;
    count = found;
  }
}

GArray *
ocl_tag_search_read (OclQueue *queue, const OclImage *gray, const OclTagParams *params,
                     GError **error)
{
  g_auto (Search) search = { .queue = queue };
  g_auto (OclImage) codes = { 0 };
  cl_int cells = params->family->bits + 2;

  if (!allocate (&search, gray, error))
    return NULL;
  if (!ocl_list_new_input (&codes, queue, params->family->codes, params->n_ids * sizeof (guint64),
                           error))
    return NULL;
  if (!find_dark_shapes (&search, gray, error) || !find_quads (&search, cells, error))
    return NULL;

  OclArg args[] = { OCL_PLANE (gray, OCL_READ),
                    OCL_BUFFER (search.quads, OCL_READ),
                    OCL_VALUE (search.atlas.capacity),
                    OCL_VALUE (cells),
                    OCL_PLANE (&codes, OCL_READ),
                    OCL_VALUE (params->max_hamming),
                    OCL_BUFFER (search.results, OCL_READ_WRITE) };
  if (!launch_on_list (&search, ocl_source_tag_read, "read_tags", args, G_N_ELEMENTS (args), error))
    return NULL;
  return fetch_readings (&search, error);
}

static int
compare_tags (gconstpointer first, gconstpointer second)
{
  const OclTag *a = first, *b = second;
  OclPoint p = ocl_tag_get_centre (a), q = ocl_tag_get_centre (b);
  const double differences[] = { (double) a->id - b->id, p.y - q.y, p.x - q.x,
                                 (double) a->hamming - b->hamming };

  for (gsize i = 0; i < G_N_ELEMENTS (differences); i++) {
    if (differences[i] != 0)
      return differences[i] < 0 ? -1 : 1;
  }
  /* The device's order must never decide. */
  return memcmp (a->corners, b->corners, sizeof a->corners);
}

/* A quarter of the shorter diagonal. Another tag's centre cannot be as near. */
static double
get_reach (const OclTag *tag)
{
  const OclPoint *p = tag->corners;
  return MIN (hypot (p[2].x - p[0].x, p[2].y - p[0].y), hypot (p[3].x - p[1].x, p[3].y - p[1].y)) /
         4;
}

static gboolean
is_near (OclPoint a, OclPoint b, double reach)
{
  return fabs (a.x - b.x) < reach && fabs (a.y - b.y) < reach;
}

/* Of two readings of one tag, the one with fewer wrong bits stays. */
static void
remove_repeats (GArray *sorted)
{
  OclTag *tags = (OclTag *) sorted->data;
  guint kept = 0;

  for (guint i = 0; i < sorted->len; i++) {
    OclPoint centre = ocl_tag_get_centre (&tags[i]);
    double reach = get_reach (&tags[i]);
    OclTag *same = NULL;

    for (guint k = kept; k-- > 0 && !same && tags[k].id == tags[i].id;) {
      OclPoint other = ocl_tag_get_centre (&tags[k]);
      if (other.y < centre.y - 2 * reach)
        break;
      if (is_near (tags[k].corners[0], tags[i].corners[0], reach) && is_near (other, centre, reach))
        same = &tags[k];
    }
    if (!same)
      tags[kept++] = tags[i];
    else if (tags[i].hamming < same->hamming)
      *same = tags[i];
  }
  g_array_set_size (sorted, kept);
}

GArray *
ocl_tag_search (OclQueue *queue, const OclImage *gray, const OclTagParams *params, GError **error)
{
  gboolean acquired = ocl_device_acquire_semaphore (queue->device);
  g_autoptr (GArray) readings = ocl_tag_search_read (queue, gray, params, error);

  ocl_device_release_semaphore (queue->device, acquired);
  if (!readings)
    return NULL;

  GArray *tags = g_array_new (FALSE, FALSE, sizeof (OclTag));
  for (guint i = 0; i < readings->len; i++) {
    const OclTagReading *reading = &g_array_index (readings, OclTagReading, i);
    if (reading->mismatch > ocl_tag_family_get_mismatch_limit (params->family, params->n_ids,
                                                               reading->id, reading->hamming))
      continue;

    OclTag tag = { .family = params->family, .id = reading->id, .hamming = reading->hamming };
    for (int c = 0; c < 4; c++)
      tag.corners[c] = (OclPoint){ reading->corners[2 * c], reading->corners[2 * c + 1] };
    g_array_append_val (tags, tag);
  }
  g_array_sort (tags, compare_tags);
  remove_repeats (tags);
  return tags;
}
