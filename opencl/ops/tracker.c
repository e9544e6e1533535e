#include "opencl/ops/tracker.h"

#include "opencl/ops/copy.h"

/* Where fewer than one track in so many finds a match, the scene has changed and those are luck. */
#define SCENE_CUT_RATIO 20

#define ROW_ALIGNMENT 16

/* Finds the tracks near a place in constant time. Square cells, twice as wide as the distance, are
 * hashed to chains of track numbers, which count from 1. */
typedef struct {
  const OclKeypoint *tracks;
  float distance, cells_per_pixel;
  guint mask;
  guint *heads, *next;
} Neighbours;

static Neighbours
neighbours_new (const OclKeypoint *tracks, guint capacity, float distance)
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
  const OclKeypoint *track = &neighbours->tracks[index];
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
        const OclKeypoint *track = &neighbours->tracks[n - 1];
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
remove_frame_columns (OclKeypoints *tracks)
{
  static const char *const names[] = { OCL_COLUMN_RAY, OCL_COLUMN_MATCH, OCL_COLUMN_DEPTH,
                                       OCL_COLUMN_INLIER };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    ocl_keypoints_remove_column (tracks, names[i]);
  tracks->match_width = tracks->match_height = 0;
}

void
ocl_tracker_start (OclTracker *tracker, const OclKeypoints *corners, const OclTrackerParams *params)
{
  g_autoptr (OclKeypoints) old = tracker->tracks;
  const OclImage *picture = &tracker->previous.levels[0].image;
  guint limit =
      MIN (params->max_tracks ? params->max_tracks : G_MAXUINT, old->count + corners->count);
  g_autofree OclKeypoint *all = g_new (OclKeypoint, MAX (limit, old->count) + 1);
  g_autofree guint *rows = g_new (guint, limit + 1);
  g_auto (Neighbours) neighbours = neighbours_new (
      all, MAX (limit, old->count), (float) CLAMP (params->min_distance, 1, 2 * OCL_MAX_SIDE));
  guint count = 0;

  for (; count < old->count; count++) {
    all[count] = old->points[count];
    neighbours_add (&neighbours, count);
  }
  for (guint i = 0; i < corners->count && count < limit; i++) {
    const OclKeypoint *corner = &corners->points[i];
    if (!is_inside (corner, picture) || neighbours_are_near (&neighbours, corner->x, corner->y))
      continue;
    rows[count - old->count] = i;
    all[count] = (OclKeypoint){ .x = corner->x,
                                .y = corner->y,
                                .strength = corner->strength,
                                .level = corner->level,
                                .id = ++tracker->last_id };
    neighbours_add (&neighbours, count++);
  }
  g_autoptr (OclKeypoints) started = ocl_keypoints_select (corners, rows, count - old->count);
  memcpy (started->points, all + old->count, started->count * sizeof *all);
  remove_frame_columns (started);
  tracker->tracks = ocl_keypoints_concatenate (old, started);
}

static OclKeypoints *
follow_tracks (const OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
               const OclTrackerParams *params, GError **error)
{
  const OclKeypoints *tracks = tracker->tracks;
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  g_autofree guint *rows = g_new (guint, tracks->count);

  g_array_append_vals (points, tracks->points, tracks->count);
  if (!ocl_track (queue, &tracker->previous, pyramid, &params->track, points, error))
    return NULL;

  guint count = points->len * SCENE_CUT_RATIO < tracks->count ? 0 : points->len;
  if (params->max_tracks)
    count = MIN (count, params->max_tracks);
  for (guint i = 0, row = 0; i < count; i++) {
    OclKeypoint *point = &g_array_index (points, OclKeypoint, i);
    while (tracks->points[row].id != point->id)
      row++;
    rows[i] = row;
    point->age++;
  }
  OclKeypoints *followed = ocl_keypoints_select (tracks, rows, count);
  memcpy (followed->points, points->data, count * sizeof (OclKeypoint));
  return followed;
}

/* Level 0 may be the frame itself, which downstream will draw on and upstream will fill again. */
static gboolean
keep_pyramid (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid, GError **error)
{
  const OclImage *picture = &pyramid->levels[0].image;
  OclImage *copy = &tracker->previous.levels[0].image;

  ocl_pyramid_copy (&tracker->previous, pyramid);
  ocl_image_clear (copy);
  return ocl_image_allocate (copy, queue, &picture->format, picture->width, picture->height,
                             ROW_ALIGNMENT, error) &&
         ocl_copy (queue, picture, copy, error);
}

gboolean
ocl_tracker_follow (const OclTracker *tracker, OclTracker *next, OclQueue *queue,
                    const OclTrackerFrame *frame, const OclTrackerParams *params, GError **error)
{
  const OclImage *picture = &frame->pyramid->levels[0].image;
  const OclKeypoints *tracks = tracker->tracks;
  gboolean continues = tracks && tracks->count > 0 && !frame->discontinuous &&
                       tracks->width == picture->width && tracks->height == picture->height;

  next->last_id = tracker->last_id;
  next->tracks = continues ? follow_tracks (tracker, queue, frame->pyramid, params, error)
                           : ocl_keypoints_new (NULL, 0, picture->width, picture->height);
  if (!next->tracks)
    return FALSE;
  next->n_followed = next->tracks->count;
  return keep_pyramid (next, queue, frame->pyramid, error);
}

void
ocl_tracker_move (OclTracker *tracker, OclTracker *next)
{
  ocl_tracker_clear (tracker);
  *tracker = *next;
  *next = (OclTracker){ 0 };
}

gboolean
ocl_tracker_update (OclTracker *tracker, OclQueue *queue, const OclPyramid *pyramid,
                    const OclKeypoint *corners, guint n_corners, const OclTrackerParams *params,
                    GError **error)
{
  g_auto (OclTracker) next = { 0 };

  if (!ocl_tracker_follow (tracker, &next, queue, &(OclTrackerFrame){ .pyramid = pyramid }, params,
                           error))
    return FALSE;

  g_autoptr (OclKeypoints) set =
      ocl_keypoints_new (corners, n_corners, next.tracks->width, next.tracks->height);
  ocl_tracker_start (&next, set, params);
  ocl_tracker_move (tracker, &next);
  return TRUE;
}

void
ocl_tracker_clear (OclTracker *tracker)
{
  g_clear_pointer (&tracker->tracks, ocl_keypoints_unref);
  ocl_pyramid_clear (&tracker->previous);
  *tracker = (OclTracker){ .last_id = tracker->last_id };
}
