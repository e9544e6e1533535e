/* Searches along a row of the right view for a window of the left, and then back. A group has one
 * point, and each of its lanes tries one column at a time. */

#include "common.h"
#include "stereo_types.h"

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

typedef LANES_OF (uint) Sums;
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
inverse_root (Sums variance)
{
  const Floats x = PASTE (convert_, LANES_OF (float)) (max (variance, 1U));
  Floats y = PASTE (as_, LANES_OF (float)) (0x5f3759dfU - (PASTE (as_, LANES_OF (uint)) (x) >> 1));

  UNROLL
  for (int i = 0; i < 3; i++)
    y = y * (1.5f - 0.5f * x * y * y);
  return y;
}

/* The products wrap around, but their differences fit 32 bits. */
INLINE Floats
correlate_windows (View own, View other, Shape shape, int2 centre, int column, bool is_inside)
{
  const uint n = (2 * shape.radius + 1) * (2 * shape.radius + 1);
  uint a = 0, aa = 0;
  Sums b = 0, bb = 0, ab = 0;

  for (int dy = -shape.radius; dy <= shape.radius; dy++) {
    global const uchar *own_row = get_row (own, shape, centre.y + dy);
    global const uchar *other_row = get_row (other, shape, centre.y + dy);

    for (int dx = -shape.radius; dx <= shape.radius; dx++) {
      const uint here = own_row[is_inside ? centre.x + dx : clamp (centre.x + dx, 0, shape.width - 1)];
      const Sums there = load_lanes (other_row, column + dx, shape.width, is_inside);
      a += here;
      aa += here * here;
      b += there;
      bb += there * there;
      ab += here * there;
    }
  }

  const Floats covariance =
      PASTE (convert_, LANES_OF (float)) (PASTE (as_, LANES_OF (int)) (n * ab - a * b));
  return covariance * inverse_root ((Sums) (n * aa - a * a)) * inverse_root (n * bb - b * b);
}

/* The correlation of @own's window at @centre with @other's at @column and the next lanes. */
INLINE Floats
correlate (View own, View other, Shape shape, int2 centre, int column)
{
  if (min (centre.x, column) >= shape.radius &&
      max (centre.x + 1, column + N_LANES) + shape.radius <= shape.width)
    return correlate_windows (own, other, shape, centre, column, true);
  return correlate_windows (own, other, shape, centre, column, false);
}

/* The leftmost of the best columns from @first to @last, for every item. There is at least one. */
INLINE int
search (View own, View other, Shape shape, int2 centre, int first, int last, local float *scores,
        local int *columns)
{
  const int item = get_local_id (0);
  float best = -FLT_MAX;
  int best_column = INT_MAX;

  for (int column = first + item * N_LANES; column <= last; column += ITEMS * N_LANES) {
    const Scores found = { correlate (own, other, shape, centre, column) };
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

/* @points has the pixel of each point. The host leaves out those with no column to search. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (uint16))) void
stereo (PLANE_ARGS (left), PLANE_ARGS (right), PLANE_ARGS (points), int radius, int min_disparity,
        int max_disparity, global OclStereoResult *results)
{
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

  const int column = search (left_view, right_view, shape, point, max (point.x - max_disparity, 0),
                             min (point.x - min_disparity, last), scores, columns);
  const int back_column = search (right_view, left_view, shape, (int2) (column, point.y),
                                  max (column + min_disparity, 0), min (column + max_disparity, last),
                                  scores + ITEMS, columns + ITEMS);
  if (item >= 3)
    return;

  const Scores around = { correlate (left_view, right_view, shape, point, column - 1 + item) };
  for (int i = 0; i < min (N_LANES, 3); i++)
    result->correlations[item + i] = around.lane[i];
  if (item == 0) {
    result->column = column;
    result->back_column = back_column;
  }
}
