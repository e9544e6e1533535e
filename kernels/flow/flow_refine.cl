/* Variational refinement: linearises the match around the flow so far, and relaxes it against the
 * flow's total variation. A group solves a tile in local memory, in the order of a chessboard's
 * colours. Rows are kept as their even and then their odd pixels, so that a run has one colour. */

#if CPU_SHAPES
#define RUN 16
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define TILE OCL_FLOW_TILE
#define RIM OCL_FLOW_TILE_RIM
#define STEP OCL_FLOW_TILE_STEP
/* The tile has a frame of one pixel, which stays as it is. */
#define SIDE (TILE + 2)
#define RUNS_A_ROW (TILE / 2 / RUN)
#define RUNS_AN_ITEM (TILE * RUNS_A_ROW / GROUP_SIZE)

#define SMOOTHNESS 0.8f
/* The squares of what counts as no change of the flow, no gradient and no mismatch. */
#define FLAT_FLOW 0.0004f
#define FLAT_CONTRAST 0.3f
#define SMALL_MISMATCH 0.01f
#define OVERRELAXATION 1.7f
/* Adding and subtracting this rounds to 1/1024, so no flow decays into subnormal numbers. */
#define ROUNDER 12288.0f

typedef struct {
  float u[SIDE * SIDE], v[SIDE * SIDE], mean[SIDE * SIDE], difference[SIDE * SIDE];
} Tile;

/* Where a run and its neighbours to the right, left, below and above are kept. */
typedef struct {
  int x, y, own, neighbors[4];
} Place;

/* The match wants dx * u + dy * v + offset to be 0, and the gain says how hard it pulls. */
typedef struct {
  Floats weights[4], dx, dy, offset, gain;
} Equation;

#define AT(plane, index) FLOATS_AT (local, tile->plane + (index))

INLINE int
get_index (int x, int y)
{
  return y * SIDE + (x & 1) * (SIDE / 2) + (x >> 1);
}

INLINE Place
find_run (int color, int turn)
{
  const int number = turn * GROUP_SIZE + get_local_id (0);
  const int y = 1 + number / RUNS_A_ROW, x = 1 + 2 * (number % RUNS_A_ROW) + ((y + color) & 1);
  const int own = get_index (x, y), left = get_index (x - 1, y);

  return (Place){ x, y, own, { left + 1, left, own + SIDE, own - SIDE } };
}

INLINE void
load_tile (local Tile *tile, int2 origin, PLANE_ARGS (before), PLANE_ARGS (after),
           PLANE_ARGS (flow))
{
  FOR_SHARE (i, SIDE * SIDE) {
    const int x = clamp (origin.x + i % SIDE, 0, flow.width - 1);
    const int y = clamp (origin.y + i / SIDE, 0, flow.height - 1);
    const int index = get_index (i % SIDE, i / SIDE);
    const float2 motion = FLOW_AT (flow, x, y);
    const Taps taps = find_taps (after_bytes, after, x, y, motion);
    const float above = LERP (taps.above[0], taps.above[1], taps.share_x);
    const float below = LERP (taps.below[0], taps.below[1], taps.share_x);
    const float moved = LERP (above, below, taps.share_y), value = *CONTRAST_AT (before, x, y);

    tile->u[index] = motion.x;
    tile->v[index] = motion.y;
    tile->mean[index] = 0.5f * (moved + value);
    tile->difference[index] = moved - value;
  }
}

INLINE Equation
linearize (local const Tile *tile, Place at, int2 origin, int width, int height)
{
  const Floats u = AT (u, at.own), v = AT (v, at.own), difference = AT (difference, at.own);
  Floats total = 0;
  Equation e;

  UNROLL
  for (int i = 0; i < 4; i++) {
    const Floats du = AT (u, at.neighbors[i]) - u, dv = AT (v, at.neighbors[i]) - v;
    e.weights[i] = inverse_root (du * du + dv * dv + FLAT_FLOW);
    total += e.weights[i];
  }
  const Floats scale = reciprocal (total);
  UNROLL
  for (int i = 0; i < 4; i++)
    e.weights[i] *= scale;

  e.dx = 0.5f * (AT (mean, at.neighbors[0]) - AT (mean, at.neighbors[1]));
  e.dy = 0.5f * (AT (mean, at.neighbors[2]) - AT (mean, at.neighbors[3]));
  e.offset = difference - (e.dx * u + e.dy * v);

  const Floats slope = e.dx * e.dx + e.dy * e.dy, norm = slope + FLAT_CONTRAST;
  const Floats trust = inverse_root ((difference * difference + SMALL_MISMATCH * norm) * norm);
  const Floats x = CONVERT (float, origin.x + at.x + 2 * LANE_NUMBERS), y = origin.y + at.y;
  const Floats right = width - 1, bottom = height - 1;
  const Ints is_seen = (x >= 0) & (x <= right) & (y >= 0) & (y <= bottom) & (x + u >= 0) &
                       (x + u <= right) & (y + v >= 0) & (y + v <= bottom);
  e.gain = is_seen ? trust * reciprocal (SMOOTHNESS * total + trust * slope) : 0.0f;
  return e;
}

INLINE void
relax (local Tile *tile, Place at, const Equation *e, float factor)
{
  Floats u = e->weights[0] * AT (u, at.neighbors[0]), v = e->weights[0] * AT (v, at.neighbors[0]);

  UNROLL
  for (int i = 1; i < 4; i++) {
    u += e->weights[i] * AT (u, at.neighbors[i]);
    v += e->weights[i] * AT (v, at.neighbors[i]);
  }

  const Floats pull = e->gain * (e->dx * u + e->dy * v + e->offset);
  const Floats old_u = AT (u, at.own), old_v = AT (v, at.own);
  AT (u, at.own) = LERP (old_u, u - pull * e->dx, factor);
  AT (v, at.own) = LERP (old_v, v - pull * e->dy, factor);
}

GROUP_KERNEL
refine (PLANE_ARGS (before), PLANE_ARGS (after), PLANE_ARGS (flow), int n_sweeps,
        PLANE_ARGS (refined))
{
  local Tile tile;
  const int2 corner = STEP * (int2) (get_group_id (0), get_group_id (1)), origin = corner - RIM - 1;
  Equation equations[2][RUNS_AN_ITEM];

  load_tile (&tile, origin, before_bytes, before, after_bytes, after, flow_bytes, flow);
  barrier (CLK_LOCAL_MEM_FENCE);
  UNROLL_ON_GPU
  for (int i = 0; i < 2 * RUNS_AN_ITEM; i++)
    equations[i % 2][i / 2] =
        linearize (&tile, find_run (i % 2, i / 2), origin, flow.width, flow.height);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int sweep = 1; sweep <= n_sweeps; sweep++) {
    UNROLL
    for (int color = 0; color < 2; color++) {
      /* The last step does not overshoot, which would leave the chessboard in the flow. */
      const float factor = sweep == n_sweeps && color == 1 ? 1.0f : OVERRELAXATION;

      UNROLL_ON_GPU
      for (int turn = 0; turn < RUNS_AN_ITEM; turn++)
        relax (&tile, find_run (color, turn), &equations[color][turn], factor);
      barrier (CLK_LOCAL_MEM_FENCE);
    }
  }

  FOR_SHARE (i, STEP * STEP) {
    const int x = corner.x + i % STEP, y = corner.y + i / STEP;
    const int index = get_index (x - origin.x, y - origin.y);

    if (x < flow.width && y < flow.height)
      FLOW_AT (refined, x, y) = (float2) (tile.u[index], tile.v[index]) + ROUNDER - ROUNDER;
  }
}
