/* Scores a tile of the picture and lists its local maxima, with no image written in between.
 * A group makes the tile's gradients, then its scores, then its candidates. An item takes a run of
 * columns and walks down a band of rows with its window in registers. */

#include "kernels/corners/candidates.h"
#include "kernels/groups.h"

#if CPU_SHAPES
#define RUN 16
#define BANDS 1
#else
#define RUN 1
#define BANDS 4
#endif
#include "kernels/runs.h"

/* The gradients span TILE_WIDTH by TILE_HEIGHT, the scores lose the block's reach on each side,
 * and the candidates one pixel more. */
#define SCORES_WIDE (TILE_WIDTH - BLOCK + 1)
#define SCORES_HIGH (TILE_HEIGHT - BLOCK + 1)
#define FOUND_WIDE (SCORES_WIDE - 2)
#define FOUND_HIGH (SCORES_HIGH - 2)
#define REACH (BLOCK / 2)
/* The last run of a row reads past its end. */
#define TILE_SIZE(rows) ((rows) *TILE_WIDTH + 8)

/* Sums are exact in Sum, whichever that is. */
#if GRADIENT == 3 && BLOCK == 3
#define Gradient float
#define Sum float
#elif GRADIENT == 3 || (GRADIENT == 5 && BLOCK == 3)
#define Gradient int
#define Sum int
#elif FAST_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define Gradient int
#define Sum double
#else
#define Gradient int
#define Sum long
#endif

typedef RUN_OF (uchar) Pixels;
typedef RUN_OF (int) Ints;
typedef RUN_OF (float) Scores;
typedef RUN_OF (Gradient) Gradients;
typedef RUN_OF (Sum) Sums;

#if CPU_SHAPES
DEFINE_UNALIGNED (Pixels);
DEFINE_UNALIGNED (Scores);
DEFINE_UNALIGNED (Gradients);
#define AT(space, type, pointer) UNALIGNED (space, type, pointer)
#else
#define AT(space, type, pointer) (*(pointer))
#endif

/* Deals the tile's runs and bands out to the group's items. */
#define FOR_STRIPS(column, band)                                                                   \
  for (int strip = get_local_id (0), column, band;                                                 \
       column = strip % (TILE_WIDTH / RUN) * RUN, band = strip / (TILE_WIDTH / RUN), band < BANDS; \
       strip += GROUP_SIZE)
#define BAND_ROWS(rows) (((rows) + BANDS - 1) / BANDS)

#if CPU_SHAPES
#define WALK _Pragma ("unroll 2")
#else
#define WALK UNROLL
#endif

INLINE bool
any_lane (Ints flags)
{
#if RUN == 1
  return flags;
#else
  const int8 folded = flags.lo | flags.hi;
#if NATIVE_CLANG && defined(__AVX__)
  return __builtin_ia32_movmskps256 (as_float8 (folded)) != 0;
#else
  const long4 four = as_long4 (folded);
  return (four.x | four.y | four.z | four.w) != 0;
#endif
#endif
}

INLINE Ints
smooth (const Ints v[GRADIENT])
{
#if GRADIENT == 3
  return v[0] + v[2] + 2 * v[1];
#elif GRADIENT == 5
  return v[0] + v[4] + 4 * (v[1] + v[3]) + 6 * v[2];
#else
  return v[0] + v[6] + 6 * (v[1] + v[5]) + 15 * (v[2] + v[4]) + 20 * v[3];
#endif
}

INLINE Ints
differentiate (const Ints v[GRADIENT])
{
#if GRADIENT == 3
  return v[2] - v[0];
#elif GRADIENT == 5
  return v[4] - v[0] + 2 * (v[3] - v[1]);
#else
  return v[6] - v[0] + 4 * (v[5] - v[1]) + 5 * (v[4] - v[2]);
#endif
}

/* The gradients of a strip whose first is that of pixel (@x, @y). */
INLINE void
make_gradients (PLANE_ARGS (picture), const OclSearch *search, int x, int y, bool at_edge,
                local Gradient *gx, local Gradient *gy)
{
  Ints derivatives[GRADIENT], smoothed[GRADIENT];
  int columns[RUN + GRADIENT - 1];

  x -= GRADIENT / 2;
  y -= GRADIENT / 2;
  for (int i = 0; at_edge && i < RUN + GRADIENT - 1; i++)
    columns[i] = find_sample (x + i, picture.width, search->border);
  UNROLL
  for (int i = 0; i < GRADIENT; i++)
    derivatives[i] = smoothed[i] = 0;

  WALK
  for (int row = 0; row < BAND_ROWS (TILE_HEIGHT) + GRADIENT - 1; row++) {
    Ints pixels[GRADIENT];

    if (at_edge) {
      const int source = find_sample (y + row, picture.height, search->border);
      global const uchar *line = PLANE_ROW (picture, max (source, 0));
      uchar bordered[RUN + GRADIENT - 1];
      for (int i = 0; i < RUN + GRADIENT - 1; i++)
        bordered[i] = (source | columns[i]) < 0 ? search->border_value : line[max (columns[i], 0)];
      UNROLL
      for (int i = 0; i < GRADIENT; i++)
        pixels[i] = CONVERT (int, AT (private, Pixels, bordered + i));
    } else {
      PREFETCH (PLANE_ROW (picture, y + row) + x, 2 * TILE_WIDTH);
      UNROLL
      for (int i = 0; i < GRADIENT; i++)
        pixels[i] = CONVERT (int, AT (global, Pixels, PLANE_ROW (picture, y + row) + x + i));
    }

    UNROLL
    for (int i = 0; i < GRADIENT - 1; i++)
      derivatives[i] = derivatives[i + 1], smoothed[i] = smoothed[i + 1];
    derivatives[GRADIENT - 1] = differentiate (pixels);
    smoothed[GRADIENT - 1] = smooth (pixels);
    if (row >= GRADIENT - 1) {
      AT (local, Gradients, gx + (row - GRADIENT + 1) * TILE_WIDTH) =
          CONVERT (Gradient, smooth (derivatives));
      AT (local, Gradients, gy + (row - GRADIENT + 1) * TILE_WIDTH) =
          CONVERT (Gradient, differentiate (smoothed));
    }
  }
}

/* Applies the border a second time, to the gradients that a block reaches outside the picture. */
INLINE void
border_gradients (int2 size, const OclSearch *search, int2 origin, local Gradient *gx,
                  local Gradient *gy)
{
  const int frame = 2 * REACH;

  for (int i = get_local_id (0); i < frame * (TILE_WIDTH + TILE_HEIGHT); i += GROUP_SIZE) {
    const int ring = i % frame, along = i / frame;
    const int2 outside = ring < REACH ? (int2) (-1 - ring) : size + ring - REACH;
    const bool is_row = along < TILE_WIDTH;
    const int2 at = is_row ? (int2) (origin.x + along, outside.y)
                           : (int2) (outside.x, origin.y + along - TILE_WIDTH);
    const int2 cell = at - origin;

    /* The corners belong to the rows. */
    if (cell.x < 0 || cell.x >= TILE_WIDTH || cell.y < 0 || cell.y >= TILE_HEIGHT ||
        at.x < -REACH || at.x >= size.x + REACH || (!is_row && (at.y < 0 || at.y >= size.y)))
      continue;

    const int to = cell.y * TILE_WIDTH + cell.x;
    if (search->border == CONSTANT) {
      gx[to] = gy[to] = search->border_value;
    } else {
      const int from = (border_index (at.y, size.y, search->border) - origin.y) * TILE_WIDTH +
                       border_index (at.x, size.x, search->border) - origin.x;
      gx[to] = gx[from];
      gy[to] = gy[from];
    }
  }
}

/* These products and sums are exact, so fusing them changes nothing. */
INLINE void
sum_across (local const Gradient *gx, local const Gradient *gy, Sums sums[3])
{
#pragma OPENCL FP_CONTRACT ON
  UNROLL
  for (int i = 0; i < BLOCK; i++) {
    const Sums x = CONVERT (Sum, AT (local, Gradients, gx + i)),
               y = CONVERT (Sum, AT (local, Gradients, gy + i));
    sums[0] = i ? x * x + sums[0] : x * x;
    sums[1] = i ? y * y + sums[1] : y * y;
    sums[2] = i ? x * y + sums[2] : x * y;
  }
}

INLINE Scores
score (Scores a, Scores b, Scores c, const OclSearch *search)
{
  const Scores trace = a + b;
#if MIN_EIGEN
  const Scores h = (a - b) * 0.5f;
  return (trace * 0.5f - sqrt (h * h + c * c)) * search->normalization;
#else
  return ((a * b - c * c) - search->sensitivity * (trace * trace)) * search->normalization;
#endif
}

INLINE float
get_greatest (Scores scores)
{
  LANES (float) lanes = { scores };

  FOR_LANES (i) {
    lanes.lane[0] = lanes.lane[i] > lanes.lane[0] ? lanes.lane[i] : lanes.lane[0];
  }
  return lanes.lane[0];
}

/* The scores of a strip whose first is that of pixel (@x, @y). Returns the best in the area. */
INLINE float
make_scores (int2 size, const OclSearch *search, int x, int y, int columns, int rows,
             local const Gradient *gx, local const Gradient *gy, local float *scores)
{
  const Ints lanes = x + LANE_NUMBERS;
  const Ints in_picture = (lanes >= 0) & (lanes < size.x);
  const Ints in_area = (lanes >= search->left) & (lanes < min (search->right, x + columns));
  Sums window[BLOCK][3];
  Scores best = -INFINITY;

  UNROLL
  for (int i = 0; i < 3 * BLOCK; i++)
    window[i / 3][i % 3] = 0;

  WALK
  for (int row = 1 - BLOCK; row < BAND_ROWS (SCORES_HIGH); row++) {
    if (row >= rows)
      break;
    UNROLL
    for (int i = 0; i < 3 * (BLOCK - 1); i++)
      window[i / 3][i % 3] = window[i / 3 + 1][i % 3];
    sum_across (gx + (row + BLOCK - 1) * TILE_WIDTH, gy + (row + BLOCK - 1) * TILE_WIDTH,
                window[BLOCK - 1]);
    if (row < 0)
      continue;

    Sums a = window[0][0], b = window[0][1], c = window[0][2];
    UNROLL
    for (int i = 1; i < BLOCK; i++)
      a += window[i][0], b += window[i][1], c += window[i][2];
    const Scores value = score (CONVERT (float, a), CONVERT (float, b), CONVERT (float, c), search);

    AT (local, Scores, scores + row * TILE_WIDTH) =
        (uint) (y + row) < (uint) size.y ? (in_picture ? value : 0.0f) : 0.0f;
    if (y + row >= search->top && y + row < search->bottom)
      best = value > best ? value : best;
  }
  return get_greatest (in_area ? best : -INFINITY);
}

/* Which pixels of the run that starts at (@x, @y) lie in both the area and the mask. */
INLINE Ints
read_mask (PLANE_ARGS (mask), const OclSearch *search, int x, int y)
{
  if (y < search->top || y >= search->bottom)
    return 0;

  global const uchar *row = PLANE_ROW (mask, y << search->mask_shift);
  if (search->mask_shift == 0 && x >= search->left && x + RUN <= search->right)
    return CONVERT (int, AT (global, Pixels, row + x)) != 0;

  LANES (int) values;
  for (int i = 0; i < RUN; i++) {
    const bool in_area = x + i >= search->left && x + i < search->right;
    values.lane[i] = in_area ? row[(x + i) << search->mask_shift] : 0;
  }
  return values.run != 0;
}

/* The best score of such a strip inside the mask. */
INLINE float
find_best_in_mask (PLANE_ARGS (mask), const OclSearch *search, int x, int y, int columns, int rows,
                   local const float *scores)
{
  Scores best = -INFINITY;

  for (int row = 0; row < min (rows, BAND_ROWS (SCORES_HIGH)); row++) {
    const Scores value = AT (local, Scores, scores + row * TILE_WIDTH);
    best = (read_mask (mask_bytes, mask, search, x, y + row) & (value > best)) ? value : best;
  }
  return get_greatest (LANE_NUMBERS < columns ? best : -INFINITY);
}

/* Lists the local maxima above @cut in a strip, by their index in @scores. The first is that of
 * pixel @at. */
INLINE void
find_maxima (local const float *scores, int first, int columns, int rows, float cut,
             PLANE_ARGS (mask), const OclSearch *search, int2 at, local ushort *found,
             local uint *count)
{
  const Scores cuts = LANE_NUMBERS < columns ? (Scores) cut : (Scores) INFINITY;

  for (int row = 0; row < rows; row++) {
    const int index = first + row * TILE_WIDTH;
    const Scores value = AT (local, Scores, scores + index);
    if (!any_lane (value > cuts))
      continue;

    /* A tie goes to the later pixel. */
    Scores earlier = -INFINITY, later = cuts;
    UNROLL
    for (int i = 1; i <= 4; i++) {
      const int distance = i == 4 ? 1 : TILE_WIDTH + i - 2;
      const Scores before = AT (local, Scores, scores + index - distance);
      const Scores after = AT (local, Scores, scores + index + distance);
      earlier = before > earlier ? before : earlier;
      later = after > later ? after : later;
    }

    Ints peaks = (value >= earlier) & (value > later);
    if (!any_lane (peaks))
      continue;

    if (mask.width > 0)
      peaks &= read_mask (mask_bytes, mask, search, at.x, at.y + row);

    LANES (int) lanes = { peaks };
    for (int i = 0; i < RUN; i++) {
      if (lanes.lane[i])
        found[count_one (count)] = index + i;
    }
  }
}

GROUP_KERNEL
harris (PLANE_ARGS (picture), PLANE_ARGS (mask), OclSearch search, global OclTally *tallies,
        global OclSlice *slices)
{
  local Gradient gx[TILE_SIZE (TILE_HEIGHT)], gy[TILE_SIZE (TILE_HEIGHT)];
  local float scores[TILE_SIZE (SCORES_HIGH)];
  local ushort found[FOUND_WIDE * FOUND_HIGH / 4];
  local uint known_key, tile_key, count, first_slot;

  global OclTally *tally = &tallies[search.turn];
  const bool leads = get_local_id (0) == 0;
  const int2 size = (int2) (picture.width, picture.height);
  const int2 corner = (int2) (search.left + get_group_id (0) * FOUND_WIDE,
                              search.top + get_group_id (1) * FOUND_HIGH);
  const int2 origin = corner - 1 - REACH;

  if (leads) {
    known_key = atomic_max (&tally->best_key, 0);
    tile_key = count = 0;
    if (get_group_id (0) + get_group_id (1) == 0) {
      global OclTally *next = &tallies[!search.turn];
      next->count = next->best_key = next->survivors = next->undecided = 0;
    }
  }

  FOR_STRIPS (column, band) {
    const int row = band * BAND_ROWS (TILE_HEIGHT), x = origin.x + column, y = origin.y + row;
    const int cell = row * TILE_WIDTH + column;
    /* A GPU's neighbouring items must agree, or they would run both paths. */
    const int from = CPU_SHAPES ? x : origin.x, to = CPU_SHAPES ? x + RUN : origin.x + TILE_WIDTH;
    if (min (from, y) < GRADIENT / 2 || to + GRADIENT / 2 > size.x ||
        y + BAND_ROWS (TILE_HEIGHT) + GRADIENT / 2 > size.y)
      make_gradients (picture_bytes, picture, &search, x, y, true, gx + cell, gy + cell);
    else
      make_gradients (picture_bytes, picture, &search, x, y, false, gx + cell, gy + cell);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  if (min (origin.x, origin.y) < 0 || origin.x + TILE_WIDTH > size.x ||
      origin.y + TILE_HEIGHT > size.y)
    border_gradients (size, &search, origin, gx, gy);
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_STRIPS (column, band) {
    const int row = band * BAND_ROWS (SCORES_HIGH), cell = row * TILE_WIDTH + column;
    if (column >= SCORES_WIDE)
      continue;

    const int x = corner.x - 1 + column, y = corner.y - 1 + row;
    const int columns = SCORES_WIDE - column, rows = SCORES_HIGH - row;
    float best =
        make_scores (size, &search, x, y, columns, rows, gx + cell, gy + cell, scores + cell);
    if (mask.width > 0 && to_key (best) > known_key)
      best = find_best_in_mask (mask_bytes, mask, &search, x, y, columns, rows, scores + cell);
    if (to_key (best) > known_key)
      atomic_max (&tile_key, to_key (best));
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  /* The best score so far is at most the final one, so this cut loses nothing. It keeps most
   * of the local maxima out of the list; whoever reads that makes the final cut. */
  if (leads && tile_key > known_key)
    known_key = max (tile_key, atomic_max (&tally->best_key, tile_key));
  barrier (CLK_LOCAL_MEM_FENCE);
  const float cut = get_cut (&search, known_key);

  FOR_STRIPS (column, band) {
    const int row = band * BAND_ROWS (FOUND_HIGH);
    const int columns = min (FOUND_WIDE, search.right - corner.x) - column;
    const int rows = min (BAND_ROWS (FOUND_HIGH), min (FOUND_HIGH, search.bottom - corner.y) - row);
    if (columns > 0)
      find_maxima (scores, (row + 1) * TILE_WIDTH + column + 1, columns, rows, cut, mask_bytes,
                   mask, &search, corner + (int2) (column, row), found, &count);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  if (leads) {
    global OclSlice *slice = &slices[get_group_id (1) * get_num_groups (0) + get_group_id (0)];
    first_slot = count > 0 ? atomic_add (&tally->count, count) : 0;
    slice->first = first_slot;
    slice->count = count;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = get_local_id (0); i < count; i += GROUP_SIZE) {
    const uint x = corner.x - 1 + found[i] % TILE_WIDTH, y = corner.y - 1 + found[i] / TILE_WIDTH;
    CANDIDATES (tallies)[first_slot + i] = (ulong) to_key (scores[found[i]]) << 32 | y << 16 | x;
  }
}
