/* Pyramidal Lucas-Kanade, one group a point. Options: WINDOW, ITEMS. */

#include "common.h"
#include "window.h"

/* opencl/ops/track.c has the same two. */
#define MAX_LEVELS 8
#define LOST INT_MIN

#define MAX_STEPS 20
/* A step this short is a level's last. The upper levels only have to come close. */
#define FINE_STEP 2
#define COARSE_STEP 16
/* A window is flat if its gradients in some direction average under 1/4 of a gray level a pixel. */
#define FLAT (64.0f * WINDOW * WINDOW)

typedef struct {
  Gray gray;
  int2 origin;
} Level;

INLINE int2
to_level (int2 position, local const Level *levels, int n)
{
  return (position - levels[n].origin * PIXEL) >> n;
}

/* Reads the window around @centre, and returns the sums of its gradients' products. */
INLINE Matrix
read_window (Patch *patches, Gray gray, int2 centre, local Scratch *scratch)
{
  long sums[3] = { 0, 0, 0 };

  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Patch *patch = &patches[n];
    Products xx = 0, xy = 0, yy = 0;

    read_patch (patch, gray, place_tile (gray, centre, n));
    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      xx += multiply (patch->gx[row], patch->gx[row]);
      xy += multiply (patch->gx[row], patch->gy[row]);
      yy += multiply (patch->gy[row], patch->gy[row]);
    }
    sums[0] += add_lanes (xx), sums[1] += add_lanes (xy), sums[2] += add_lanes (yy);
  }
  add_items (sums, 3, scratch);
  return to_matrix (sums);
}

/* The step from @centre towards the place where @gray looks like @patches. */
INLINE int2
find_step (const Patch *patches, Matrix gradients, Gray gray, int2 centre, local Scratch *scratch)
{
  long sums[2] = { 0, 0 };

  for (int n = 0; n < TILES_PER_ITEM; n++) {
    const Patch *patch = &patches[n];
    Tile tile = place_tile (gray, centre, n);
    Blend upper = blend_across (gray, tile, 0, 0);
    Products x = 0, y = 0;

    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      Blend lower = blend_across (gray, tile, 0, row + 1);
      Samples error = (patch->value[row] - blend_down (tile, upper, lower)) & get_mask (tile, row);
      x += multiply (error, patch->gx[row]);
      y += multiply (error, patch->gy[row]);
      upper = lower;
    }
    sums[0] += add_lanes (x), sums[1] += add_lanes (y);
  }
  add_items (sums, 2, scratch);
  return solve (gradients, sums);
}

INLINE int2
descend (const Patch *patches, Matrix gradients, Gray gray, int2 centre, int last_step,
         local Scratch *scratch)
{
  const int margin = WINDOW * PIXEL / 2;
  int2 last_pixel = (int2) (gray.width - 1, gray.height - 1) * PIXEL, before = 0;
  int steps_left = MAX_STEPS;

  do {
    int2 step = find_step (patches, gradients, gray, centre, scratch);
    /* Fine texture makes the steps overshoot, and they would swing to and fro. */
    if (2 * (step.x * before.x + step.y * before.y) < -(before.x * before.x + before.y * before.y))
      step /= 2;
    centre = clamp (centre + step, (int2) -margin, last_pixel + margin);
    before = step;
  } while (--steps_left > 0 && !is_within (before, last_step));
  return centre;
}

/* Whether the gradients around @centre are those of @patches: in every direction, their squared
 * differences are less than half of their squares. A chance match seldom has both directions. */
INLINE bool
resembles (const Patch *patches, Gray source, int2 source_centre, Gray gray, int2 centre,
           local Scratch *scratch)
{
  long sums[3] = { 0, 0, 0 };

  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Tile source_tile = place_tile (source, source_centre, n), tile = place_tile (gray, centre, n);
    Products squares[3] = { 0, 0, 0 }, crossed[3] = { 0, 0, 0 };
    Patch found;

    read_patch (&found, gray, tile);
    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      Samples mask = get_mask (source_tile, row) & get_mask (tile, row);
      Samples ax = patches[n].gx[row] & mask, ay = patches[n].gy[row] & mask;
      Samples bx = found.gx[row] & mask, by = found.gy[row] & mask;
      squares[0] += multiply (ax, ax) + multiply (bx, bx);
      squares[1] += multiply (ax, ay) + multiply (bx, by);
      squares[2] += multiply (ay, ay) + multiply (by, by);
      crossed[0] += multiply (ax, bx + bx);
      crossed[1] += multiply (ax, by) + multiply (ay, bx);
      crossed[2] += multiply (ay, by + by);
    }
    UNROLL
    for (int s = 0; s < 3; s++)
      sums[s] += 2 * add_lanes (crossed[s]) - add_lanes (squares[s]);
  }
  add_items (sums, 3, scratch);
  return exceeds (to_matrix (sums), 0);
}

/* Where @start has gone, for which @end is a guess. Its x is LOST if that is not known. */
INLINE int2
follow (local const Level *from, local const Level *to, int n_levels, int2 start, int2 end,
        local Scratch *scratch)
{
  Patch patches[TILES_PER_ITEM];
  bool textured = false;

  for (int n = n_levels - 1; n >= 0; n--) {
    Matrix gradients = read_window (patches, from[n].gray, to_level (start, from, n), scratch);

    textured = exceeds (gradients, FLAT);
    if (textured) {
      int2 guess = to_level (end, to, n);
      int2 found =
          descend (patches, gradients, to[n].gray, guess, n ? COARSE_STEP : FINE_STEP, scratch);
      end += (found - guess) * (1 << n);
    }
  }

  bool alike = resembles (patches, from[0].gray, start, to[0].gray, end, scratch);
  return textured && alike && is_inside (to[0].gray, end) ? end : (int2) LOST;
}

typedef struct {
  int xy[2][MAX_LEVELS][2];
} Origins;

#define PYRAMID_ARGS(p)                                                                            \
  PLANE_ARGS (p##0), PLANE_ARGS (p##1), PLANE_ARGS (p##2), PLANE_ARGS (p##3), PLANE_ARGS (p##4),   \
      PLANE_ARGS (p##5), PLANE_ARGS (p##6), PLANE_ARGS (p##7)
#define LIST_LEVEL(side, n, name)                                                                  \
  levels[side][n] = (Level)                                                                        \
  {                                                                                                \
    GRAY (name), (int2) (origins.xy[side][n][0], origins.xy[side][n][1])                           \
  }
#define LIST_LEVELS(side, p)                                                                       \
  LIST_LEVEL (side, 0, p##0), LIST_LEVEL (side, 1, p##1), LIST_LEVEL (side, 2, p##2),              \
      LIST_LEVEL (side, 3, p##3), LIST_LEVEL (side, 4, p##4), LIST_LEVEL (side, 5, p##5),          \
      LIST_LEVEL (side, 6, p##6), LIST_LEVEL (side, 7, p##7)

/* A point must come back to within @max_error of its start, unless that is 0. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
track (PLANE_ARGS (starts), global int2 *restrict ends, PYRAMID_ARGS (from), PYRAMID_ARGS (to),
       Origins origins, int n_levels, float max_error)
{
  /* In private memory, an array with a varying index would be spilled by every item of a GPU. */
  local Level levels[2][MAX_LEVELS];
  local Scratch scratch;

  if (get_local_id (0) == 0)
    LIST_LEVELS (0, from), LIST_LEVELS (1, to);
#if ITEMS > 1
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  int2 start = ((global const int2 *) PLANE_ROW (starts, 0))[get_group_id (0)];
  int2 position = start, end = start;
  int side = 0;

  /* The way back starts from half-way. From no motion, a search near the limit of its reach would
   * get a second chance to fail, and end many a true track. */
  do {
    position = follow (levels[side], levels[1 - side], n_levels, position, (start + position) / 2,
                       &scratch);
    if (side == 0)
      end = position;
  } while (++side < 2 && max_error > 0 && position.x != LOST);

  if (get_local_id (0) == 0) {
    float2 miss = (convert_float2 (position) - convert_float2 (start)) * (1.0f / PIXEL);
    bool came_back =
        position.x != LOST && miss.x * miss.x + miss.y * miss.y <= max_error * max_error;
    ends[get_group_id (0)] = max_error > 0 && !came_back ? (int2) LOST : end;
  }
}
