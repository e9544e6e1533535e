#include "opencl/ops/tracker.h"

#include "opencl/ops/copy.h"

/* Where fewer than one track in so many finds a match, the scene has changed and those are luck. */
#define SCENE_CUT_RATIO 20

#define ROW_ALIGNMENT 16

/* Finds the tracks near a place in constant time. Square cells, twice as wide as the distance, are
 * hashed to chains of track numbers, which count from 1. */
typedef struct {
  const GArray *tracks;
  float distance, cells_per_pixel;
  guint mask;
  guint *heads, *next;
} Neighbours;

static Neighbours
neighbours_new (const GArray *tracks, guint capacity, float distance)
{
  guint n_heads = 4U << g_bit_storage (capacity);

  return (Neighbours){ .tracks = tracks,
                       .distance = distance,
                       .cells_per_pixel = 0.5F / distance,
                       .mask = n_heads - 1,
                       .heads = g_new0 (guint, n_heads),
                       .next = g_new (guint, capacity) };
}

static void
neighbours_clear (Neighbours *neighbours)
{
  g_free (neighbours->heads);
  g_free (neighbours->next);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Neighbours, neighbours_clear)

static guint
get_cell (const Neighbours *neighbours, float coordinate)
{
  return (guint) (MAX (coordinate, 0) * neighbours->cells_per_pixel);
}

static guint *
get_head (const Neighbours *neighbours, guint column, guint row)
{
  return &neighbours->heads[(column + row * 40503) & neighbours->mask];
}

static void
neighbours_add (Neighbours *neighbours, guint index)
{
  const OclKeypoint *track = &g_array_index (neighbours->tracks, OclKeypoint, index);
  guint *head =
      get_head (neighbours, get_cell (neighbours, track->x), get_cell (neighbours, track->y));

  neighbours->next[index] = *head;
  *head = index + 1;
}

static gboolean
neighbours_are_near (const Neighbours *neighbours, float x, float y)
{
  float distance = neighbours->distance;
  guint left = get_cell (neighbours, x - distance), right = get_cell (neighbours, x + distance);
  guint top = get_cell (neighbours, y - distance), bottom = get_cell (neighbours, y + distance);

  for (guint row = top; row <= bottom; row++) {
    for (guint column = left; column <= right; column++) {
      for (guint n = *get_head (neighbours, column, row); n > 0; n = neighbours->next[n - 1]) {
        const OclKeypoint *track = &g_array_index (neighbours->tracks, OclKeypoint, n - 1);
        float dx = track->x - x, dy = track->y - y;
        if (dx * dx + dy * dy < distance * distance)
          return TRUE;
      }
    }
  }
  return FALSE;
}

/* Anyone may attach corners, and a crop may leave them outside. NaN fails too. */
static gboolean
is_inside (const OclKeypoint *corner, const OclImage *picture)
{
  return corner->x >= 0 && corner->x <= (float) (picture->width - 1) && corner->y >= 0 &&
         corner->y <= (float) (picture->height - 1);
}

static void
start_tracks (OclTracker *tracker, const OclImage *picture, const OclKeypoint *corners,
              guint n_corners, const OclTrackerParams *params)
{
  GArray *tracks = tracker->tracks;
  guint limit = MIN (params->max_tracks ? params->max_tracks : G_MAXUINT, tracks->len + n_corners);
  if (tracks->len >= limit)
    return;

  g_auto (Neighbours) neighbours =
      neighbours_new (tracks, limit, (float) CLAMP (params->min_distance, 1, 2 * OCL_MAX_SIDE));
  for (guint i = 0; i < tracks->len; i++)
    neighbours_add (&neighbours, i);

  for (guint i = 0; i < n_corners && tracks->len < limit; i++) {
    const OclKeypoint *corner = &corners[i];
    if (!is_inside (corner, picture) || neighbours_are_near (&neighbours, corner->x, corner->y))
      continue;
    OclKeypoint track = { .x = corner->x,
                          .y = corner->y,
                          .strength = corner->strength,
                          .level = corner->level,
                          .id = ++tracker->last_id };
    g_array_append_val (tracks, track);
    neighbours_add (&neighbours, tracks->len - 1);
  }
}

static gboolean
follow_tracks (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
               const OclTrackerParams *params, GError **error)
{
  GArray *tracks = tracker->tracks;
  guint before = tracks->len;

  if (before > 0 && !ocl_track (queue, &tracker->previous, pyramid, &params->track, tracks, error))
    return FALSE;

  if (tracks->len * SCENE_CUT_RATIO < before)
    g_array_set_size (tracks, 0);
  if (params->max_tracks && tracks->len > params->max_tracks)
    g_array_set_size (tracks, params->max_tracks);
  for (guint i = 0; i < tracks->len; i++)
    g_array_index (tracks, OclKeypoint, i).age++;
  return TRUE;
}

/* Level 0 may be the frame itself, which downstream will draw on and upstream will fill again. */
static gboolean
keep_pyramid (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid, GError **error)
{
  const OclImage *picture = &pyramid->levels[0].image;
  OclImage *copy = &tracker->previous.levels[0].image;

  ocl_pyramid_clear (&tracker->previous);
  ocl_pyramid_copy (&tracker->previous, pyramid);
  ocl_image_clear (copy);
  return ocl_image_allocate (copy, queue, &picture->format, picture->width, picture->height,
                             ROW_ALIGNMENT, error) &&
         ocl_copy (queue, picture, copy, error);
}

gboolean
ocl_tracker_update (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
                    const OclKeypoint *corners, guint n_corners, const OclTrackerParams *params,
                    GError **error)
{
  const OclImage *picture = &pyramid->levels[0].image, *last = &tracker->previous.levels[0].image;

  if (picture->width != last->width || picture->height != last->height)
    ocl_tracker_clear (tracker);
  if (!tracker->tracks)
    tracker->tracks = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));

  if (!follow_tracks (tracker, queue, pyramid, params, error) ||
      !keep_pyramid (tracker, queue, pyramid, error)) {
    ocl_tracker_clear (tracker);
    return FALSE;
  }
  start_tracks (tracker, picture, corners, n_corners, params);
  return TRUE;
}

void
ocl_tracker_clear (OclTracker *tracker)
{
  g_clear_pointer (&tracker->tracks, g_array_unref);
  ocl_pyramid_clear (&tracker->previous);
}
