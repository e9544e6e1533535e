/* Finds the motion of each patch: the best of some candidates, and then Gauss-Newton steps with
 * the patch's own gradients. A CPU holds a row of the patch in a vector, and its item has several
 * patches. A GPU gives each column of a patch to an item. */

#if CPU_SHAPES
#define RUN 8
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define PATCH OCL_FLOW_PATCH
#define ITEMS_A_PATCH (PATCH / RUN)

#define N_STEPS 2
#define DAMPING 1.0f
/* With less than this sum of squared gradients, a patch shows only noise. */
#define LEAST_TEXTURE 1.5f
/* A candidate must beat the first by so much, and is not tried if it is this near to it. */
#define HANDICAP 0.3f
#define LEAST_DISTANCE 0.25f
#define WORST_COST 200.0f

#define GRID_SIDE 9
/* A candidate of the grid pays this for each pixel, so the least motion wins where a pattern
 * repeats. */
#define GRID_TOLL 1.5f
#define COARSER_REACH 5

static constant int2 neighbors[] = { (int2) (0, 0),  (int2) (1, 0),  (int2) (-1, 0),
                                     (int2) (0, 1),  (int2) (0, -1), (int2) (3, 0),
                                     (int2) (-3, 0), (int2) (0, 3),  (int2) (0, -3) };

typedef struct {
  int2 corner;
  int column; /* This item's first. */
  Floats values[PATCH], dx[PATCH], dy[PATCH];
} Patch;

/* Three sums over a patch, still apart by column. */
typedef struct {
  Floats x, y, z;
} Sums;

/* On a GPU, all items of the group must call this. */
INLINE float4
add_columns (Sums sums, local float4 *scratch)
{
#if CPU_SHAPES
  const float4 x = sums.x.lo + sums.x.hi, y = sums.y.lo + sums.y.hi, z = sums.z.lo + sums.z.hi;
  const float4 c[] = { (float4) (x.s0, y.s0, z.s0, 0), (float4) (x.s1, y.s1, z.s1, 0),
                       (float4) (x.s2, y.s2, z.s2, 0), (float4) (x.s3, y.s3, z.s3, 0) };

  return (c[0] + c[2]) + (c[1] + c[3]);
#else
  local const float4 *c = scratch + (get_local_id (0) & -PATCH);

  barrier (CLK_LOCAL_MEM_FENCE);
  scratch[get_local_id (0)] = (float4) (sums.x, sums.y, sums.z, 0);
  barrier (CLK_LOCAL_MEM_FENCE);
  return ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]));
#endif
}

INLINE float
invert (float x)
{
#if CPU_SHAPES
  return reciprocal (x).s0;
#else
  return reciprocal (x);
#endif
}

/* Returns the products of the gradients: xx, yy and xy. */
INLINE Sums
read_patch (Patch *patch, global const float *top, int stride)
{
  Sums products = { 0 };

  UNROLL
  for (int y = 0; y < PATCH; y++) {
    global const float *at = top + y * stride;
    const Floats dx = 0.5f * (FLOATS_AT (global, at + 1) - FLOATS_AT (global, at - 1));
    const Floats dy = 0.5f * (FLOATS_AT (global, at + stride) - FLOATS_AT (global, at - stride));

    patch->values[y] = FLOATS_AT (global, at);
    patch->dx[y] = dx;
    patch->dy[y] = dy;
    products.x += dx * dx;
    products.y += dy * dy;
    products.z += dx * dy;
  }
  return products;
}

INLINE int2
get_target (const Patch *patch, float2 motion)
{
  return patch->corner + (int2) (round_down (motion.x), round_down (motion.y));
}

/* Whether at least half of the patch's width and height stays in the picture. */
INLINE bool
stays_inside (int2 target, int2 size)
{
  return target.x >= -PATCH / 2 && target.y >= -PATCH / 2 && target.x <= size.x - PATCH / 2 &&
         target.y <= size.y - PATCH / 2;
}

INLINE int
count_inside (int start, int side)
{
  return min (start + PATCH, side) - max (start, 0);
}

/* The differences times each gradient, and squared. Those outside the picture do not count. */
INLINE Sums
compare (const Patch *patch, float2 motion, PLANE_ARGS (after), int2 size)
{
  const int2 target = get_target (patch, motion);
  const float share_x = motion.x - (target.x - patch->corner.x);
  const float share_y = motion.y - (target.y - patch->corner.y);
  const int stride = after.stride / sizeof (float);
  global const float *at = CONTRAST_AT (after, target.x + patch->column, target.y);
  Floats above = LERP (FLOATS_AT (global, at), FLOATS_AT (global, at + 1), share_x);
  Sums sums = { 0 };

  UNROLL
  for (int y = 0; y < PATCH; y++) {
    at += stride;
    const Floats below = LERP (FLOATS_AT (global, at), FLOATS_AT (global, at + 1), share_x);
    const Floats difference = LERP (above, below, share_y) - patch->values[y];

    above = below;
    if ((uint) (target.y + y) < size.y) {
      sums.x += difference * patch->dx[y];
      sums.y += difference * patch->dy[y];
      sums.z += difference * difference;
    }
  }

  const Ints x = target.x + patch->column + LANE_NUMBERS;
  const Ints is_inside = x >= 0 && x < size.x;
  return (Sums){ is_inside ? sums.x : 0.0f, is_inside ? sums.y : 0.0f, is_inside ? sums.z : 0.0f };
}

INLINE int
count_candidates (int source)
{
  return source == OCL_FLOW_FROM_GRID      ? GRID_SIDE * GRID_SIDE
         : source == OCL_FLOW_FROM_COARSER ? 5
                                           : 9;
}

/* The first is what the patch keeps if it cannot be searched for. */
INLINE float2
get_candidate (int source, int number, int2 index, int2 corner, PLANE_ARGS (guide))
{
  if (source == OCL_FLOW_FROM_GRID) {
    const int cell = (number + GRID_SIDE * GRID_SIDE / 2) % (GRID_SIDE * GRID_SIDE);
    return (float2) (cell % GRID_SIDE - GRID_SIDE / 2, cell / GRID_SIDE - GRID_SIDE / 2);
  }

  const bool is_coarser = source == OCL_FLOW_FROM_COARSER;
  const int2 at = is_coarser ? ((corner + PATCH / 2) >> 1) + COARSER_REACH * neighbors[number]
                             : index + neighbors[number];
  return (is_coarser ? 2.0f : 1.0f) *
         FLOW_AT (guide, clamp (at.x, 0, guide.width - 1), clamp (at.y, 0, guide.height - 1));
}

/* Returns the motion and its cost. */
INLINE float4
search_patch (int2 index, PLANE_ARGS (before), PLANE_ARGS (after), int2 size, int source,
              PLANE_ARGS (guide), local float4 *scratch)
{
  Patch patch;
  patch.corner = max (min (index * OCL_FLOW_PATCH_STEP - PATCH / 2, size - PATCH), (int2) 0);
  patch.column = get_local_id (0) % ITEMS_A_PATCH;

  const float4 products = add_columns (
      read_patch (&patch, CONTRAST_AT (before, patch.corner.x + patch.column, patch.corner.y),
                  before.stride / sizeof (float)),
      scratch);
  const float xx = products.x + DAMPING, yy = products.y + DAMPING, xy = products.z;
  const float scale = invert (xx * yy - xy * xy);

  const int n_candidates = count_candidates (source);
  const float2 first = get_candidate (source, 0, index, patch.corner, guide_bytes, guide);
  const bool can_move = products.x + products.y >= LEAST_TEXTURE;
  float2 best = first, next = first;
  float best_cost = FLT_MAX, best_toll = 0;
  const float toll_rate = source == OCL_FLOW_FROM_GRID ? GRID_TOLL : 0.0f;

  for (int number = 0; number < n_candidates + N_STEPS; number++) {
    const bool is_rival = number > 0 && number < n_candidates;
    const float2 motion =
        is_rival ? get_candidate (source, number, index, patch.corner, guide_bytes, guide) : next;
    const float2 away = motion - first;
    const int2 target = get_target (&patch, motion);
    const bool is_tried =
        (number == 0 || can_move) && stays_inside (target, size) &&
        !(is_rival && away.x * away.x + away.y * away.y < LEAST_DISTANCE * LEAST_DISTANCE);
    Sums columns = { 0 };

    if (is_tried)
      columns = compare (&patch, motion, after_bytes, after, size);
    else if (CPU_SHAPES)
      continue;

    const float4 sums = add_columns (columns, scratch);
    if (!is_tried)
      continue;

    const int count = count_inside (target.x, size.x) * count_inside (target.y, size.y);
    const float cost = count == PATCH * PATCH ? sums.z : sums.z * (PATCH * PATCH) * invert (count);
    const float toll =
        number < n_candidates ? toll_rate * (fabs (away.x) + fabs (away.y)) : best_toll;
    if (cost + (is_rival ? HANDICAP : 0.0f) + toll < best_cost + best_toll) {
      best_toll = toll;
      best = motion;
      best_cost = cost;
      next = motion - scale * (float2) (yy * sums.x - xy * sums.y, xx * sums.y - xy * sums.x);
    }
  }
  return (float4) (best, best_cost < WORST_COST ? best_cost : WORST_COST, 0);
}

/* @guide is the coarser level's flow, or the patches' motions so far. */
GROUP_KERNEL
search_patches (PLANE_ARGS (before), PLANE_ARGS (after), int2 size, int source, PLANE_ARGS (guide),
                PLANE_ARGS (motions), PLANE_ARGS (costs))
{
  local float4 scratch[GROUP_SIZE];
  const int y = get_group_id (1), left = get_group_id (0) * OCL_FLOW_GROUP_PATCHES;

  for (int done = 0; done < OCL_FLOW_GROUP_PATCHES && left + done < motions.width;
       done += GROUP_SIZE / ITEMS_A_PATCH) {
    const int x = left + done + get_local_id (0) / ITEMS_A_PATCH;
    const float4 found = search_patch ((int2) (x, y), before_bytes, before, after_bytes, after,
                                       size, source, guide_bytes, guide, scratch);

    if (x < motions.width && get_local_id (0) % ITEMS_A_PATCH == 0) {
      FLOW_AT (motions, x, y) = found.xy;
      ((global float *) PLANE_ROW (costs, y))[x] = found.z;
    }
  }
}
