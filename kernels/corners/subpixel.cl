/* Moves a corner to where the edges around it meet, one group a point. Options: WINDOW, ITEMS. */

#include "kernels/common.h"
#include "kernels/corners/corner_types.h"
#include "kernels/window.h"

#define RADIUS (WINDOW / 2)
#define MAX_STEPS 20
#define LAST_STEP 2
#define MAX_MOVE (4 * PIXEL)

/* A gradient g at offset p from a corner is at right angles to p. So the step s to the corner makes
 * the weighted sum of (g . (p - s))^2 least: sum (w g g') s = sum (w g g' p). */
INLINE void
add_window (long *sums, Gray gray, int2 centre, local Scratch *scratch)
{
  Pixels pixels;

  load_window (&pixels, gray, centre);
  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Tile tile = place_tile (gray, centre, n);
    Samples px = LANE_NUMBERS + SPLAT (tile.offset.x - RADIUS);
    Samples tent = (SPLAT (RADIUS + 1) - max (px, -px)) & tile.columns;
    Products products[5] = { 0, 0, 0, 0, 0 };
    Patch patch;

    read_patch (&patch, &pixels, tile);
    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      int py = tile.offset.y + row - RADIUS;
      /* With 9 bits left, a gradient times its weight fits a short. */
      Samples gx = (patch.gx[row] + SPLAT (4)) >> 3, gy = (patch.gy[row] + SPLAT (4)) >> 3;
      Samples weight = tent * SPLAT (RADIUS + 1 - max (py, -py));
      Samples wx = weight * gx, wy = weight * gy, along = gx * px + gy * SPLAT (py);
      products[0] += multiply (wx, gx);
      products[1] += multiply (wx, gy);
      products[2] += multiply (wy, gy);
      products[3] += multiply (wx, along);
      products[4] += multiply (wy, along);
    }
    UNROLL
    for (int s = 0; s < 5; s++)
      sums[s] += add_lanes (products[s]);
  }
  add_items (sums, 5, scratch);
}

/* The step from @start to the corner, or 0 if there is none nearby. */
INLINE int2
find_step (Gray gray, int2 start, local Scratch *scratch)
{
  int2 centre = start;
  int steps_left = MAX_STEPS;
  bool sound, settled;

  do {
    long sums[5] = { 0, 0, 0, 0, 0 };
    add_window (sums, gray, centre, scratch);

    /* Along a lone edge, any place is as good as another. */
    Matrix gradients = to_matrix (sums);
    bool is_corner = exceeds (gradients, (gradients.xx + gradients.yy) * (1.0f / 64));
    int2 step = is_corner ? solve (gradients, sums + 3) : (int2) 0;

    centre += step;
    sound = is_corner && is_within (centre - start, MAX_MOVE) && is_inside (gray, centre);
    settled = is_within (step, LAST_STEP);
  } while (--steps_left > 0 && sound && !settled);

  return sound && settled ? centre - start : (int2) 0;
}

INLINE bool
is_masked (PLANE_ARGS (mask), int shift, int2 position)
{
  const int2 at = ((position << shift) + PIXEL / 2) >> FRACTION_BITS;

  return mask.width > 0 && (min (at.x, at.y) < 0 || at.x >= mask.width || at.y >= mask.height ||
                            !PLANE_ROW (mask, at.y)[at.x]);
}

/* The corners come from @given, or from @results if that has a width of 0. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
subpixel (PLANE_ARGS (picture), PLANE_ARGS (mask), int mask_shift, PLANE_ARGS (given),
          uint capacity, global OclCornerHeader *results)
{
  local Scratch scratch;
  global const OclCornerHeader *list =
      given.width > 0 ? (global const OclCornerHeader *) PLANE_ROW (given, 0) : results;
  global const OclCorner *in = (global const OclCorner *) (list + 1);
  global OclCorner *out = (global OclCorner *) (results + 1);
  /* If an earlier command has failed, the list holds anything. */
  const uint count = min (list->count, capacity);

  for (uint i = get_group_id (0); i < count; i += get_num_groups (0)) {
    const int2 start = (int2) (in[i].x, in[i].y) * PIXEL;
    const int2 step = find_step (GRAY (picture), start, &scratch);

    if (get_local_id (0) == 0) {
      const bool stays = is_masked (mask_bytes, mask, mask_shift, start + step);
      out[i].dx = stays ? 0 : step.x;
      out[i].dy = stays ? 0 : step.y;
    }
  }
}
