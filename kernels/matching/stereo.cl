/* Searches along a row of the right view for a window of the left, and then back. A group has one
 * point, and each of its lanes tries one column at a time. */

#include "kernels/common.h"
#include "kernels/matching/stereo_types.h"

#if CPU_SHAPES
#define ITEMS 1
#define N_LANES 16
#define LANES_OF(type) type##16
DEFINE_UNALIGNED (uchar16);
#else
#define ITEMS OCL_STEREO_GPU_ITEMS
#define N_LANES 1
#define LANES_OF(type) type
#endif

#define MAX_TAPS (OCL_STEREO_MAX_WINDOW * OCL_STEREO_MAX_WINDOW)
#define CONVERT_LANES(type, value) PASTE (convert_, LANES_OF (type)) (value)

typedef LANES_OF (uint) Sums;
typedef LANES_OF (long) Products;
typedef LANES_OF (float) Floats;

typedef union {
  Floats all;
  float lane[N_LANES];
} Scores;

typedef struct {
  global const uchar *bytes;
  int stride;
} View;

/* The size of both views, and how far a window reaches from its centre. */
typedef struct {
  int width, height, radius;
} Shape;

/* The window that is searched for. Each tap has a weight, and the pixel times that weight. */
typedef struct {
  local ushort2 *taps;
  int y;
  long total_weight, sum, squares;
  float inverse_deviation;
} Pattern;

INLINE global const uchar *
get_row (View view, Shape shape, int y)
{
  return view.bytes + (long) clamp (y, 0, shape.height - 1) * view.stride;
}

/* The pixels from @x on. The edge is repeated. */
INLINE Sums
load_lanes (global const uchar *row, int x, int width, bool is_inside)
{
#if CPU_SHAPES
  if (is_inside)
    return convert_uint16 (UNALIGNED (global, uchar16, row + x));

  union {
    uint16 all;
    uint lane[N_LANES];
  } pixels;
  for (int i = 0; i < N_LANES; i++)
    pixels.lane[i] = row[clamp (x + i, 0, width - 1)];
  return pixels.all;
#else
  return row[is_inside ? x : clamp (x, 0, width - 1)];
#endif
}

/* Newton's method, because rsqrt() and division differ from device to device. */
INLINE Floats
inverse_root (Products variance)
{
  const Floats x = max (CONVERT_LANES (float, variance), 1.0f);
  Floats y = PASTE (as_, LANES_OF (float)) (0x5f3759dfU - (PASTE (as_, LANES_OF (uint)) (x) >> 1));

  UNROLL
  for (int i = 0; i < 3; i++)
    y = y * (1.5f - 0.5f * x * y * y);
  return y;
}

/* Pixels that differ from the centre weigh less. At the edge of an object they mostly belong to
 * another surface, which has another disparity. The whole group calls this. */
INLINE Pattern
make_pattern (View view, Shape shape, int x, int y, local ushort2 *taps, local uchar *pixels)
{
  const int side = 2 * shape.radius + 1, n = side * side;
  uint spread = 0, total_weight = 0, sum = 0, squares = 0;
  Pattern pattern;

  for (int i = get_local_id (0); i < n; i += ITEMS)
    pixels[i] = get_row (view, shape,
                         y + i / side -
                             shape.radius)[clamp (x + i % side - shape.radius, 0, shape.width - 1)];
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int i = 0; i < n; i++)
    spread += abs_diff (pixels[i], pixels[n / 2]);
  for (int i = get_local_id (0); i < n; i += ITEMS) {
    const uint difference = 3 * n * abs_diff (pixels[i], pixels[n / 2]);
    uint weight = 64;
    UNROLL
    for (uint thirds = 1; thirds <= 6; thirds++)
      weight >>= difference > thirds * spread;
    taps[i] = (ushort2) (weight, weight * pixels[i]);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int i = 0; i < n; i++) {
    total_weight += taps[i].x;
    sum += taps[i].y;
    squares += (uint) taps[i].y * pixels[i];
  }
  pattern.taps = taps;
  pattern.y = y;
  pattern.total_weight = total_weight;
  pattern.sum = sum;
  pattern.squares = squares;
  const Scores root = { inverse_root (
      (Products) ((long) total_weight * squares - (long) sum * sum)) };
  pattern.inverse_deviation = root.lane[0];
  return pattern;
}

INLINE Floats
correlate_windows (const Pattern *pattern, View view, Shape shape, int column, bool is_inside)
{
  local const ushort2 *tap = pattern->taps;
  Sums sum = 0, squares = 0, products = 0;

  for (int dy = -shape.radius; dy <= shape.radius; dy++) {
    global const uchar *row = get_row (view, shape, pattern->y + dy);

    for (int dx = -shape.radius; dx <= shape.radius; dx++, tap++) {
      const uint2 factors = convert_uint2 (*tap);
      const Sums pixels = load_lanes (row, column + dx, shape.width, is_inside);
      const Sums weighted = factors.x * pixels;
      sum += weighted;
      squares += weighted * pixels;
      products += factors.y * pixels;
    }
  }

  const Products total = CONVERT_LANES (long, sum);
  const Products covariance =
      pattern->total_weight * CONVERT_LANES (long, products) - pattern->sum * total;
  const Products variance = pattern->total_weight * CONVERT_LANES (long, squares) - total * total;
  return CONVERT_LANES (float, covariance) * pattern->inverse_deviation * inverse_root (variance);
}

/* The correlation of @pattern with @view's windows at @column and, in further lanes, the next. */
INLINE Floats
correlate (const Pattern *pattern, View view, Shape shape, int column)
{
  if (column >= shape.radius && column + N_LANES + shape.radius <= shape.width)
    return correlate_windows (pattern, view, shape, column, true);
  return correlate_windows (pattern, view, shape, column, false);
}

/* The leftmost of the best columns from @first to @last, for every item. There is at least one. */
INLINE int
search (const Pattern *pattern, View view, Shape shape, int first, int last, local float *scores,
        local int *columns)
{
  const int item = get_local_id (0);
  float best = -FLT_MAX;
  int best_column = INT_MAX;

  for (int column = first + item * N_LANES; column <= last; column += ITEMS * N_LANES) {
    const Scores found = { correlate (pattern, view, shape, column) };
    for (int i = 0; i < N_LANES; i++) {
      if (found.lane[i] > best && column + i <= last) {
        best = found.lane[i];
        best_column = column + i;
      }
    }
  }

#if !CPU_SHAPES
  scores[item] = best;
  columns[item] = best_column;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < ITEMS; i++) {
    if (scores[i] > best || (scores[i] == best && columns[i] < best_column)) {
      best = scores[i];
      best_column = columns[i];
    }
  }
#endif
  return best_column;
}

/* What the host needs to interpolate between the windows at @best and @column. */
INLINE void
store_sums (const Pattern *pattern, View view, Shape shape, int best, int column,
            global OclStereoSums *sums)
{
  local const ushort2 *tap = pattern->taps;
  uint sum = 0, squares = 0, with_left = 0, with_best = 0;

  for (int dy = -shape.radius; dy <= shape.radius; dy++) {
    global const uchar *row = get_row (view, shape, pattern->y + dy);

    for (int dx = -shape.radius; dx <= shape.radius; dx++, tap++) {
      const uint2 factors = convert_uint2 (*tap);
      const uint pixel = row[clamp (column + dx, 0, shape.width - 1)];
      sum += factors.x * pixel;
      squares += factors.x * pixel * pixel;
      with_left += factors.y * pixel;
      with_best += factors.x * pixel * row[clamp (best + dx, 0, shape.width - 1)];
    }
  }
  sums->sum = sum;
  sums->squares = squares;
  sums->with_left = with_left;
  sums->with_best = with_best;
}

/* @points has the pixel of each point. The host leaves out those with no column to search. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (uint16))) void
stereo (PLANE_ARGS (left), PLANE_ARGS (right), PLANE_ARGS (points), int radius, int min_disparity,
        int max_disparity, global OclStereoResult *results)
{
  local ushort2 taps[2 * MAX_TAPS];
  local uchar pixels[2 * MAX_TAPS];
  local float scores[2 * ITEMS];
  local int columns[2 * ITEMS];
  const int2 point = ((global const int2 *) points_bytes)[get_group_id (0)];
  const int item = get_local_id (0), last = left.width - 1;
  global OclStereoResult *result = &results[get_group_id (0)];
  View left_view, right_view;
  Shape shape;

  left_view.bytes = PLANE_ROW (left, 0);
  left_view.stride = left.stride;
  right_view.bytes = PLANE_ROW (right, 0);
  right_view.stride = right.stride;
  shape.width = left.width;
  shape.height = left.height;
  shape.radius = radius;

  const Pattern forward = make_pattern (left_view, shape, point.x, point.y, taps, pixels);
  const int column = search (&forward, right_view, shape, max (point.x - max_disparity, 0),
                             min (point.x - min_disparity, last), scores, columns);
  const Pattern back =
      make_pattern (right_view, shape, column, point.y, taps + MAX_TAPS, pixels + MAX_TAPS);
  const int back_column =
      search (&back, left_view, shape, max (column + min_disparity, 0),
              min (column + max_disparity, last), scores + ITEMS, columns + ITEMS);

  for (int i = item; i < 3; i += ITEMS)
    store_sums (&forward, right_view, shape, column, column - 1 + i, &result->right[i]);
  if (item == 0) {
    result->column = column;
    result->back_column = back_column;
    result->total_weight = forward.total_weight;
    result->left_sum = forward.sum;
    result->left_squares = forward.squares;
  }
}
