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
#define ROOM ((SIDE * SIDE + RUN - 1) / RUN * RUN)
#define RUNS_A_ROW (TILE / 2 / RUN)
#define RUNS_AN_ITEM (TILE * RUNS_A_ROW / GROUP_SIZE)

#define SMOOTHNESS 0.6f
/* The squares of what counts as no change of the flow, no gradient and no mismatch. */
#define FLAT_FLOW 0.0004f
#define FLAT_CONTRAST 0.3f
#define SMALL_MISMATCH 0.01f
#define OVERRELAXATION 1.7f
/* Adding and subtracting this rounds to 1/1024, so no flow decays into subnormal numbers. */
#define ROUNDER 12288.0f

typedef struct {
  float u[ROOM], v[ROOM], mean[ROOM], difference[ROOM];
} Tile;

/* Where a run and its neighbours to the right, left, below and above are kept. */
typedef struct {
  int x, y, own, neighbors[4];
} Place;

/* The match wants dx * u + dy * v + offset to be 0, and the gain says how hard it pulls. */
typedef struct {
  Floats weights[4], dx, dy, offset, gain;
} Equation;

#define LIMIT(run, highest) clamp (run, (Ints) 0, (Ints) (highest))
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

INLINE Ints
round_run_down (Floats x)
{
  const Ints whole = CONVERT (int, x);

  return x < CONVERT (float, whole) ? whole - 1 : whole;
}

INLINE Floats
gather (global const float *samples, Ints indexes)
{
  const LANES (int) at = { indexes };
  LANES (float) values;

  FOR_LANES (i)
    values.lane[i] = samples[at.lane[i]];
  return values.run;
}

INLINE Floats
sample (PLANE_ARGS (contrast), Ints x, Ints y, Floats u, Floats v)
{
  global const float *samples = (global const float *) PLANE_ROW (contrast, 0);
  const int stride = contrast.stride / sizeof (float);
  const Ints whole_u = round_run_down (u), whole_v = round_run_down (v);
  const Floats share_x = u - CONVERT (float, whole_u), share_y = v - CONVERT (float, whole_v);
  const Ints at = LIMIT (y + whole_v + OCL_FLOW_MARGIN, contrast.height - 2) * stride +
                  LIMIT (x + whole_u + OCL_FLOW_MARGIN, contrast.width - 2);
  Floats rows[2];

  UNROLL
  for (int i = 0; i < 2; i++) {
    const Floats left = gather (samples + i * stride, at);
    rows[i] = LERP (left, gather (samples + i * stride + 1, at), share_x);
  }
  return LERP (rows[0], rows[1], share_y);
}

INLINE void
load_tile (local Tile *tile, int2 origin, PLANE_ARGS (before), PLANE_ARGS (after),
           PLANE_ARGS (flow))
{
  global const float *motions = (global const float *) PLANE_ROW (flow, 0);

  FOR_SHARE (run, ROOM / RUN) {
    const Ints index = run * RUN + LANE_NUMBERS, half_row = index / (SIDE / 2);
    const Ints column = 2 * (index - half_row * (SIDE / 2)) + (half_row & 1);
    const Ints x = LIMIT (origin.x + column, flow.width - 1);
    const Ints y = LIMIT (origin.y + (half_row >> 1), flow.height - 1);
    const Ints at = y * (flow.stride / (int) sizeof (float)) + 2 * x;
    const Floats u = gather (motions, at), v = gather (motions + 1, at);
    const Floats moved = sample (after_bytes, after, x, y, u, v);
    const Floats value =
        gather (CONTRAST_AT (before, 0, 0), y * (before.stride / (int) sizeof (float)) + x);

    AT (u, run * RUN) = u;
    AT (v, run * RUN) = v;
    AT (mean, run * RUN) = 0.5f * (moved + value);
    AT (difference, run * RUN) = moved - value;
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

/* PoCL 3.1 aborts if the number of sweeps is a constant. */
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

  /* The rows of @refined have room for a whole last pair. */
  FOR_SHARE (pair, STEP * STEP / 2) {
    const int x = 2 * ((uint) pair % (STEP / 2)), y = (uint) pair / (STEP / 2);
    const int left = get_index (x + RIM + 1, y + RIM + 1),
              right = get_index (x + RIM + 2, y + RIM + 1);

    if (corner.x + x < flow.width && corner.y + y < flow.height)
      *(global float4 *) &FLOW_AT (refined, corner.x + x, corner.y + y) =
          (float4) (tile.u[left], tile.v[left], tile.u[right], tile.v[right]) + ROUNDER - ROUNDER;
  }
}
