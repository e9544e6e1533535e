#include "opencl/geometry/keypoints/seeding.h"

/* Finds the points near a place in constant time. Square cells, twice as wide as the distance, are
 * hashed to chains of point numbers, which count from 1. */
typedef struct {
  float x, y;
  guint next;
} Link;

typedef struct {
  float distance, cells_per_pixel;
  guint mask, count;
  guint *heads;
  Link *links;
} Neighbours;

static Neighbours
neighbours_new (guint capacity, float distance)
{
  guint n_heads = 4U << g_bit_storage (capacity);

  return (Neighbours){ .distance = distance,
                       .cells_per_pixel = 0.5F / distance,
                       .mask = n_heads - 1,
                       .heads = g_new0 (guint, n_heads),
                       .links = g_new (Link, capacity) };
}

static void
neighbours_clear (Neighbours *neighbours)
{
  g_free (neighbours->heads);
  g_free (neighbours->links);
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
neighbours_add (Neighbours *neighbours, float x, float y)
{
  guint *head = get_head (neighbours, get_cell (neighbours, x), get_cell (neighbours, y));

  neighbours->links[neighbours->count] = (Link){ x, y, *head };
  *head = ++neighbours->count;
}

static gboolean
neighbours_are_near (const Neighbours *neighbours, float x, float y)
{
  float distance = neighbours->distance;
  guint left = get_cell (neighbours, x - distance), right = get_cell (neighbours, x + distance);
  guint top = get_cell (neighbours, y - distance), bottom = get_cell (neighbours, y + distance);

  for (guint row = top; row <= bottom; row++) {
    for (guint column = left; column <= right; column++) {
      for (guint n = *get_head (neighbours, column, row); n > 0;
           n = neighbours->links[n - 1].next) {
        float dx = neighbours->links[n - 1].x - x, dy = neighbours->links[n - 1].y - y;
        if (dx * dx + dy * dy < distance * distance)
          return TRUE;
      }
    }
  }
  return FALSE;
}

/* Anyone may attach corners, and a crop may leave them outside. NaN fails too. */
static gboolean
is_inside (const OclKeypoint *corner, const OclKeypoints *tracks)
{
  return corner->x >= 0 && corner->x <= (float) (tracks->width - 1) && corner->y >= 0 &&
         corner->y <= (float) (tracks->height - 1);
}

/* Counts @point in its cell of the grid, and returns how many were there before. @counts is a hash
 * table, because a fine grid has far more cells than there are tracks. */
static int
count_in_cell (GHashTable *counts, const OclKeypoint *point, const OclKeypoints *tracks,
               const OclSeedingParams *params)
{
  int column = (int) point->x * params->grid_columns / tracks->width;
  int row = (int) point->y * params->grid_rows / tracks->height;
  gpointer cell = GINT_TO_POINTER (row * params->grid_columns + column);
  int count = GPOINTER_TO_INT (g_hash_table_lookup (counts, cell));

  g_hash_table_insert (counts, cell, GINT_TO_POINTER (count + 1));
  return count;
}

guint
ocl_choose_seeds (const OclKeypoints *tracks, const OclKeypoints *corners,
                  const OclSeedingParams *params, guint *rows)
{
  guint limit =
      MIN (params->max_tracks ? params->max_tracks : G_MAXUINT, tracks->count + corners->count);
  if (tracks->count >= limit)
    return 0;

  gboolean has_grid = params->grid_columns > 0 && params->grid_rows > 0 && params->cell_tracks > 0;
  g_autoptr (GHashTable) counts = has_grid ? g_hash_table_new (NULL, NULL) : NULL;
  g_auto (Neighbours) neighbours = neighbours_new (
      limit, (float) CLAMP (params->min_distance, 1, tracks->width + tracks->height));
  for (guint i = 0; i < tracks->count; i++) {
    neighbours_add (&neighbours, tracks->points[i].x, tracks->points[i].y);
    if (has_grid)
      count_in_cell (counts, &tracks->points[i], tracks, params);
  }

  guint count = 0;
  for (guint i = 0; i < corners->count && tracks->count + count < limit; i++) {
    const OclKeypoint *corner = &corners->points[i];
    if (!is_inside (corner, tracks) || neighbours_are_near (&neighbours, corner->x, corner->y) ||
        (has_grid && count_in_cell (counts, corner, tracks, params) >= params->cell_tracks))
      continue;
    neighbours_add (&neighbours, corner->x, corner->y);
    rows[count++] = i;
  }
  return count;
}
