/* Lists the FAST corners of all levels, with their strengths. A group takes one tile: it finds each
 * pixel's contrast, then the local maxima, and then Harris's score of those few.
 * Options: TILE_WIDTH, TILE_HEIGHT, which count a ring of one pixel around the pixels searched. */

#include "kernels/groups.h"
#include "kernels/keys.h"
#include "kernels/matching/orb_levels.h"

/* Harris's score takes a row of its block in one vector. */
#define RUN 8
#include "kernels/runs.h"

/* FAST takes so many pixels at once. OpenCL's vectors end at 16, which fills half of a CPU's
 * register, but a compiler that targets the CPU directly has longer ones. EXCESS() is a - b where
 * that is positive, and otherwise 0 or less. */
#if !CPU_SHAPES
#define SPAN 1
typedef int Pixels;
typedef int Flags;
#define EXCESS(a, b) ((a) - (b))
#elif defined(__clang__) && defined(__x86_64__)
#define SPAN 32
typedef uchar Pixels __attribute__ ((ext_vector_type (32)));
typedef char Flags __attribute__ ((ext_vector_type (32)));
#define EXCESS(a, b) (brighter (a, b) - (b))
#else
#define SPAN 16
typedef uchar16 Pixels;
typedef char16 Flags;
#define EXCESS sub_sat
#endif

#if CPU_SHAPES
DEFINE_UNALIGNED (Pixels);
DEFINE_UNALIGNED (uchar8);
#define AT(space, pointer) UNALIGNED (space, Pixels, pointer)
#define LOAD_EIGHT(pointer) CONVERT (int, UNALIGNED (global const, uchar8, pointer))

typedef union {
  Flags all;
  ulong words[SPAN / 8];
} Words;
#else
#define AT(space, pointer) (*(pointer))
#define LOAD_EIGHT(pointer) convert_int8 (vload8 (0, pointer))
#endif

#define SPANS_ACROSS (TILE_WIDTH / SPAN)
#define BLOCK 7
#define SENSITIVITY 0.04f
/* 1 / (4 * 7 * 255)^4 is the usual scale of Harris's score, and 1 / 255^4 that of the contrast. */
#define HARRIS_SCALE 3.84775271e-16f
#define CONTRAST_SCALE 2.36504429e-10f

INLINE Pixels
darker (Pixels a, Pixels b)
{
  return a < b ? a : b;
}

INLINE Pixels
brighter (Pixels a, Pixels b)
{
  return a > b ? a : b;
}

INLINE bool
any_flag (Flags flags)
{
#if CPU_SHAPES
  const Words lanes = { flags };
  ulong folded = 0;
  UNROLL
  for (int i = 0; i < SPAN / 8; i++)
    folded |= lanes.words[i];
  return folded != 0;
#else
  return flags;
#endif
}

/* How far @bright lies above @centre or @dark below it, whichever is more. */
INLINE Pixels
get_excess (Pixels centre, Pixels bright, Pixels dark)
{
  return brighter (EXCESS (bright, centre), EXCESS (centre, dark));
}

#define INNER(a, b) (bright ? darker (a, b) : brighter (a, b))
#define OUTER(a, b) (bright ? brighter (a, b) : darker (a, b))

/* The darkest pixel of the brightest arc of nine, or the other way round. Two neighbouring arcs
 * share eight pixels, and those are made by doubling. */
INLINE Pixels
find_best_arc (const Pixels ring[16], bool bright)
{
  Pixels twos[8], fours[8], best;

  UNROLL
  for (int i = 0; i < 8; i++)
    twos[i] = INNER (ring[2 * i + 1], ring[(2 * i + 2) % 16]);
  UNROLL
  for (int i = 0; i < 8; i++)
    fours[i] = INNER (twos[i], twos[(i + 1) % 8]);
  UNROLL
  for (int i = 0; i < 8; i++) {
    const Pixels arc =
        INNER (INNER (fours[i], fours[(i + 2) % 8]), OUTER (ring[2 * i], ring[(2 * i + 9) % 16]));
    best = i > 0 ? OUTER (best, arc) : arc;
  }
  return best;
}

#define RING(x, y) AT (global const, pixel + (y) *stride + (x))

/* The most by which nine pixels in a row of the ring are all brighter, or all darker, than its
 * centre. It is 0 where that is not above @threshold. */
INLINE Pixels
find_contrast (global const uchar *pixel, long stride, Pixels threshold)
{
  const Pixels centre = RING (0, 0), none = 0;
  const Pixels north = RING (0, -3), east = RING (3, 0), south = RING (0, 3), west = RING (-3, 0);

  PREFETCH (pixel, 10 * stride);
  /* Any arc has one of each two opposite pixels, which rules most centres out. */
  if (!any_flag (get_excess (centre, darker (brighter (north, south), brighter (east, west)),
                             brighter (darker (north, south), darker (east, west))) > threshold))
    return none;

  const Pixels ring[16] = { north, RING (1, -3),  RING (2, -2),  RING (3, -1),
                            east,  RING (3, 1),   RING (2, 2),   RING (1, 3),
                            south, RING (-1, 3),  RING (-2, 2),  RING (-3, 1),
                            west,  RING (-3, -1), RING (-2, -2), RING (-1, -3) };
  const Pixels contrast =
      get_excess (centre, find_best_arc (ring, true), find_best_arc (ring, false));
  return contrast > threshold ? contrast : none;
}

/* Of equal neighbours, the last in raster order counts as the maximum. */
INLINE Flags
find_peaks (local const uchar *contrasts)
{
  const Pixels value = AT (local const, contrasts), none = 0;
  Flags peaks = value > none;

  if (any_flag (peaks)) {
    UNROLL
    for (int i = 1; i <= 4; i++) {
      const int distance = i == 4 ? 1 : TILE_WIDTH + i - 2;
      peaks &= (value >= AT (local const, contrasts - distance)) &
               (value > AT (local const, contrasts + distance));
    }
  }
  return peaks;
}

INLINE float
add_block_lanes (int8 sums)
{
  return (float) (sums.s0 + sums.s1 + sums.s2 + sums.s3 + sums.s4 + sums.s5 + sums.s6);
}

INLINE float
find_strength (global const uchar *pixel, long stride, int contrast)
{
  int8 derivatives[3] = { 0, 0, 0 }, smoothed[3] = { 0, 0, 0 }, xx = 0, yy = 0, xy = 0;

  UNROLL
  for (int row = 0; row < BLOCK + 2; row++) {
    global const uchar *start = pixel + (row - BLOCK / 2 - 1) * stride - BLOCK / 2;
    const int8 left = LOAD_EIGHT (start - 1), right = LOAD_EIGHT (start + 1);

    derivatives[row % 3] = right - left;
    smoothed[row % 3] = left + right + 2 * LOAD_EIGHT (start);
    if (row >= 2) {
      const int8 gx = derivatives[0] + derivatives[1] + derivatives[2] + derivatives[(row + 2) % 3];
      const int8 gy = smoothed[row % 3] - smoothed[(row + 1) % 3];
      xx += gx * gx, yy += gy * gy, xy += gx * gy;
    }
  }

  const float a = add_block_lanes (xx), b = add_block_lanes (yy), c = add_block_lanes (xy);
  const float harris = ((a * b - c * c) - SENSITIVITY * ((a + b) * (a + b))) * HARRIS_SCALE;
  const float square = (float) (contrast * contrast);
  return harris * (square * square * CONTRAST_SCALE);
}

INLINE bool
is_allowed (global const OclOrbPlan *plan, PLANE_ARGS (mask), int n, int2 pixel)
{
  const int2 at = place_in_frame (plan, n, pixel.x, pixel.y);
  const int2 first = at >> 8, last = (at + 255) >> 8, nearest = (at + 128) >> 8;

  return first.x >= plan->left && first.y >= plan->top && last.x < plan->right &&
         last.y < plan->bottom && (mask.width == 0 || PLANE_ROW (mask, nearest.y)[nearest.x]);
}

INLINE uint
find_cell (global const OclOrbPlan *plan, int n, int2 pixel)
{
  const int2 at = place_in_frame (plan, n, pixel.x, pixel.y);

  return (at.y * plan->rows >> 8) / plan->levels[0].height * plan->columns +
         (at.x * plan->columns >> 8) / plan->levels[0].width;
}

GROUP_KERNEL
find_corners (PLANE_ARGS (frame), global const uchar *restrict pyramid, PLANE_ARGS (mask),
              global const OclOrbPlan *restrict plan, int turn, global OclOrbCounts *counts,
              global ulong *candidates)
{
  /* The last span of the last row reads past its end. */
  local uchar contrasts[TILE_WIDTH * TILE_HEIGHT + 2];
  local ushort found[TILE_WIDTH * TILE_HEIGHT / 4];
  local uint count, first_slot;

  int n = 0;
  while (n + 1 < plan->n_levels && (int) get_group_id (0) >= plan->levels[n + 1].first_tile)
    n++;
  global const OclOrbLevel *level = &plan->levels[n];
  const Picture picture = get_picture (frame_bytes, frame, pyramid, plan, n);
  const int tile = get_group_id (0) - level->first_tile;
  const int2 origin = (int2) (level->left - 1 + tile % level->tiles_across * (TILE_WIDTH - 2),
                              level->top - 1 + tile / level->tiles_across * (TILE_HEIGHT - 2));
  const int columns = min (TILE_WIDTH, level->right + 1 - origin.x);
  const int rows = min (TILE_HEIGHT, level->bottom + 1 - origin.y);
  const Pixels threshold = (uchar) plan->threshold;
  const bool has_grid = plan->cell_features > 0;
  const bool is_limited = mask.width > 0 || plan->right - plan->left < frame.width ||
                          plan->bottom - plan->top < frame.height;

  if (get_local_id (0) == 0)
    count = 0;
  FOR_SHARE (i, get_group_id (0) == 0 ? OCL_ORB_MAX_LEVELS : 0)
    counts->levels[!turn * OCL_ORB_MAX_LEVELS + i] = 0;

  /* A span that runs past a row's end reads the next row. The margin leaves some below. */
  FOR_SHARE (i, rows * SPANS_ACROSS) {
    const int x = i % SPANS_ACROSS * SPAN, y = i / SPANS_ACROSS;
    Pixels contrast = 0;
    if (x < columns)
      contrast = find_contrast (get_pixel (picture, origin.x + x, origin.y + y), picture.stride,
                                threshold);
    AT (local, contrasts + i * SPAN) = contrast;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, (rows - 2) * SPANS_ACROSS) {
    const int first = TILE_WIDTH + 1 + i * SPAN;
    if (i % SPANS_ACROSS * SPAN >= columns - 2)
      continue;
#if CPU_SHAPES
    const Words peaks = { find_peaks (contrasts + first) };
    uint lanes = 0;
    /* The product gathers one bit of each byte in its top byte. */
    UNROLL
    for (int word = 0; word < SPAN / 8; word++)
      lanes |= (uint) ((peaks.words[word] & 0x8040201008040201) * 0x0101010101010101 >> 56)
               << 8 * word;
#else
    uint lanes = find_peaks (contrasts + first);
#endif
    for (; lanes; lanes &= lanes - 1) {
      const int index = first + 31 - clz (lanes & -lanes);
      const int2 at = (int2) (index % TILE_WIDTH, index / TILE_WIDTH);
      if (at.x > 0 && at.x < columns - 1 &&
          (!is_limited || is_allowed (plan, mask_bytes, mask, n, origin + at)))
        found[count_one (&count)] = index;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  if (get_local_id (0) == 0 && count > 0 && !has_grid)
    first_slot = atomic_add (&counts->levels[turn * OCL_ORB_MAX_LEVELS + n], count);
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, count) {
    const int2 at = origin + (int2) (found[i] % TILE_WIDTH, found[i] / TILE_WIDTH);
    const float strength =
        find_strength (get_pixel (picture, at.x, at.y), picture.stride, contrasts[found[i]]);
    const ulong candidate = OCL_ORB_CANDIDATE (to_key (strength), n, at.x, at.y);

    if (has_grid) {
      const uint cell = find_cell (plan, n, at);
      candidates[plan->first_cell_candidate + cell * plan->cell_capacity +
                 atomic_inc ((global uint *) (counts + 1) + cell)] = candidate;
    } else {
      candidates[level->first_candidate + first_slot + i] = candidate;
    }
  }
}
