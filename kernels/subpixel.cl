/* Moves a corner to where the edges around it meet, one group a point. Options: WINDOW, ITEMS. */

#include "common.h"
#include "window.h"

#define RADIUS (WINDOW / 2)
#define MAX_STEPS 20
#define LAST_STEP 2
#define MAX_MOVE (4 * PIXEL)

/* A gradient g at offset p from a corner is at right angles to p. So the step s to the corner makes
 * the weighted sum of (g . (p - s))^2 least: sum (w g g') s = sum (w g g' p). */
INLINE void
add_window (long *sums, Gray gray, int2 centre, local Scratch *scratch)
{
  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Tile tile = place_tile (gray, centre, n);
    Samples px = LANE_NUMBERS + SPLAT (tile.offset.x - RADIUS);
    Samples tent = (SPLAT (RADIUS + 1) - max (px, -px)) & tile.columns;
    Products products[5] = { 0, 0, 0, 0, 0 };
    Patch patch;

    read_patch (&patch, gray, tile);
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

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
subpixel (PLANE_ARGS (starts), global int2 *restrict ends, PLANE_ARGS (picture))
{
  local Scratch scratch;
  Gray gray = GRAY (picture);
  int2 start = ((global const int2 *) PLANE_ROW (starts, 0))[get_group_id (0)];
  int2 centre = start;
  int steps_left = MAX_STEPS;
  bool sound, settled;

  do {
    long sums[5] = { 0, 0, 0, 0, 0 };
    add_window (sums, gray, centre, &scratch);

    /* Along a lone edge, any place is as good as another. */
    Matrix gradients = to_matrix (sums);
    bool is_corner = exceeds (gradients, (gradients.xx + gradients.yy) * (1.0f / 64));
    int2 step = is_corner ? solve (gradients, sums + 3) : (int2) 0;

    centre += step;
    sound = is_corner && is_within (centre - start, MAX_MOVE) && is_inside (gray, centre);
    settled = is_within (step, LAST_STEP);
  } while (--steps_left > 0 && sound && !settled);

  if (get_local_id (0) == 0)
    ends[get_group_id (0)] = sound && settled ? centre : start;
}
