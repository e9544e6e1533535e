/* Searches along a row of the right view for a window of the left, and then back. A group has one
 * point, and each of its lanes tries one column at a time. */

#include "kernels/common.h"
#include "kernels/matching/stereo_types.h"

#if CPU_SHAPES
#define ITEMS 1
#define N_LANES 16
#define LANES_OF(type) type##16
#define LANE_NUMBERS (int16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
DEFINE_UNALIGNED (uchar16);
#else
#define ITEMS OCL_STEREO_GPU_ITEMS
#define N_LANES 1
#define LANES_OF(type) type
#define LANE_NUMBERS 0
#endif

#define MAX_TAPS (OCL_STEREO_MAX_WINDOW * OCL_STEREO_MAX_WINDOW)
/* Columns this near to the best one belong to its own peak. */
#define PEAK_RADIUS 2
/* A chance match rarely has a higher correlation. */
#define CERTAIN 0.95f
#define CONVERT_LANES(type, value) PASTE (convert_, LANES_OF (type)) (value)

typedef LANES_OF (uint) Sums;
typedef LANES_OF (int) Columns;
typedef LANES_OF (long) Products;
typedef LANES_OF (float) Floats;

typedef union {
  Floats all;
  float lane[N_LANES];
} Scores;

typedef union {
  Columns all;
  int lane[N_LANES];
} Places;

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
  int row; /* Where it is searched for. */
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
make_pattern (View view, Shape shape, int x, int y, int row, local ushort2 *taps,
              local uchar *pixels)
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
  pattern.row = row;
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
    global const uchar *row = get_row (view, shape, pattern->row + dy);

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

/* The two best correlations of each of a group's lanes, and their columns. */
typedef struct {
  Scores scores[2 * ITEMS];
  Places columns[2 * ITEMS];
} Leaders;

/* The leftmost of the best leaders that are more than @radius from @avoided. */
INLINE float
pick_leader (local const Leaders *leaders, int avoided, int radius, int *best_column)
{
  float best = -FLT_MAX;

  for (int i = 0; i < 2 * ITEMS * N_LANES; i++) {
    const float score = leaders->scores[i / N_LANES].lane[i % N_LANES];
    const int column = leaders->columns[i / N_LANES].lane[i % N_LANES];
    if ((int) abs (column - avoided) > radius &&
        (score > best || (score == best && column < *best_column))) {
      best = score;
      *best_column = column;
    }
  }
  return best;
}

/* Finds the best column from @first to @last, and its rival. The whole group calls this. A lane has
 * at most one column of the best peak, so its two best include any rival. */
INLINE OclStereoPeak
search (const Pattern *pattern, View view, Shape shape, int first, int last, local Leaders *leaders)
{
  const int item = get_local_id (0);
  Floats best = -FLT_MAX, second = -FLT_MAX;
  Columns best_columns = first, second_columns = first;
  int best_column = first, rival_column = first;
  OclStereoPeak peak;

  for (int column = first + item * N_LANES; column <= last; column += ITEMS * N_LANES) {
    const Columns columns = column + LANE_NUMBERS;
    const Floats found =
        select (correlate (pattern, view, shape, column), (Floats) (-FLT_MAX), columns > last);
    second_columns = select (second_columns, columns, found > second);
    second_columns = select (second_columns, best_columns, found > best);
    best_columns = select (best_columns, columns, found > best);
    second = max (second, min (best, found));
    best = max (best, found);
  }
  leaders->scores[item].all = best;
  leaders->columns[item].all = best_columns;
  leaders->scores[ITEMS + item].all = second;
  leaders->columns[ITEMS + item].all = second_columns;
  barrier (CLK_LOCAL_MEM_FENCE);

  peak.best = pick_leader (leaders, 0, -1, &best_column);
  peak.rival = pick_leader (leaders, best_column, PEAK_RADIUS, &rival_column);
  peak.column = best_column;
  peak.rival_column = rival_column;
  return peak;
}

/* The items share the work. */
INLINE void
store_peak (const Pattern *pattern, View view, Shape shape, const OclStereoPeak *peak, float nearer,
            global OclStereoPeak *stored)
{
  const int item = get_local_id (0);

#if CPU_SHAPES
  const Floats beside = correlate (pattern, view, shape, peak->rival_column - 1);
  stored->beside_rival[0] = beside.s0;
  stored->beside_rival[1] = beside.s2;
#else
  if (item < 2)
    stored->beside_rival[item] =
        correlate (pattern, view, shape, peak->rival_column - 1 + 2 * item);
#endif
  if (item == 0) {
    stored->column = peak->column;
    stored->rival_column = peak->rival_column;
    stored->best = peak->best;
    stored->rival = peak->rival;
    stored->nearer = nearer;
  }
}

/* What the host needs to interpolate between the best window, at @column, and its neighbours. */
INLINE void
store_sums (const Pattern *pattern, View view, Shape shape, int column, int window,
            global OclStereoSums *sums)
{
  local const ushort2 *tap = pattern->taps;
  uint sum = 0, with_left = 0, with[OCL_STEREO_WINDOWS];
  const int shift_x = (window == OCL_STEREO_AFTER) - (window == OCL_STEREO_BEFORE);
  const int shift_y = (window == OCL_STEREO_BELOW) - (window == OCL_STEREO_ABOVE);

  UNROLL
  for (int i = 0; i < OCL_STEREO_WINDOWS; i++)
    with[i] = 0;
  for (int y = pattern->row - shape.radius; y <= pattern->row + shape.radius; y++) {
    global const uchar *own = get_row (view, shape, y + shift_y), *row = get_row (view, shape, y);
    global const uchar *above = get_row (view, shape, y - 1), *below = get_row (view, shape, y + 1);

    for (int x = column - shape.radius; x <= column + shape.radius; x++, tap++) {
      const uint2 factors = convert_uint2 (*tap);
      const int last = shape.width - 1, inside = clamp (x, 0, last);
      const uint pixel = own[clamp (x + shift_x, 0, last)], weighted = factors.x * pixel;
      sum += weighted;
      with_left += factors.y * pixel;
      with[OCL_STEREO_BEST] += weighted * row[inside];
      with[OCL_STEREO_BEFORE] += weighted * row[clamp (x - 1, 0, last)];
      with[OCL_STEREO_AFTER] += weighted * row[clamp (x + 1, 0, last)];
      with[OCL_STEREO_ABOVE] += weighted * above[inside];
      with[OCL_STEREO_BELOW] += weighted * below[inside];
    }
  }
  sums->sum = sum;
  sums->with_left = with_left;
  UNROLL
  for (int i = 0; i < OCL_STEREO_WINDOWS; i++)
    sums->with[i] = with[i];
}

INLINE View
make_view (global const uchar *bytes, int stride)
{
  View view;

  view.bytes = bytes;
  view.stride = stride;
  return view;
}

INLINE Shape
make_shape (int width, int height, int radius)
{
  Shape shape;

  shape.width = width;
  shape.height = height;
  shape.radius = radius;
  return shape;
}

/* Gives only the best correlation of each query. The host leaves out those with no column to
 * search, here and below. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (uint16))) void
stereo_survey (PLANE_ARGS (left), PLANE_ARGS (right), PLANE_ARGS (queries), int radius,
               int min_disparity, int max_disparity, global float *results)
{
  local ushort2 taps[MAX_TAPS];
  local uchar pixels[MAX_TAPS];
  local Leaders leaders;
  global const OclStereoQuery *query =
      (global const OclStereoQuery *) queries_bytes + get_group_id (0);
  const Shape shape = make_shape (left.width, left.height, radius);
  const Pattern pattern = make_pattern (make_view (PLANE_ROW (left, 0), left.stride), shape,
                                        query->x, query->y, query->row, taps, pixels);
  const OclStereoPeak peak = search (&pattern, make_view (PLANE_ROW (right, 0), right.stride),
                                     shape, max (query->x - max_disparity, 0),
                                     min (query->x - min_disparity, left.width - 1), &leaders);

  if (get_local_id (0) == 0)
    results[get_group_id (0)] = peak.best;
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (uint16))) void
stereo (PLANE_ARGS (left), PLANE_ARGS (right), PLANE_ARGS (queries), int radius, int min_disparity,
        int max_disparity, global OclStereoResult *results)
{
  local ushort2 taps[2 * MAX_TAPS];
  local uchar pixels[2 * MAX_TAPS];
  local Leaders leaders[4];
  global const OclStereoQuery *query =
      (global const OclStereoQuery *) queries_bytes + get_group_id (0);
  const int item = get_local_id (0), last = left.width - 1, x = query->x;
  global OclStereoResult *result = &results[get_group_id (0)];
  const View left_view = make_view (PLANE_ROW (left, 0), left.stride);
  const View right_view = make_view (PLANE_ROW (right, 0), right.stride);
  const Shape shape = make_shape (left.width, left.height, radius);

  const Pattern own = make_pattern (left_view, shape, x, query->y, query->row, taps, pixels);
  const OclStereoPeak forward = search (&own, right_view, shape, max (x - max_disparity, 0),
                                        min (x - min_disparity, last), &leaders[0]);
  const int column = forward.column;
  const Pattern other = make_pattern (right_view, shape, column, query->row, query->y,
                                      taps + MAX_TAPS, pixels + MAX_TAPS);
  const OclStereoPeak back = search (&other, left_view, shape, max (column + min_disparity, 0),
                                     min (column + max_disparity, last), &leaders[1]);

  /* Most points skip the rest of the row. An empty range keeps the barriers out of a branch. */
  const bool in_doubt = forward.best < CERTAIN && abs (back.column - x) <= 1;
  const float forward_nearer =
      search (&own, right_view, shape, 0, in_doubt ? x - max_disparity - 1 : -1, &leaders[2]).best;
  const float back_nearer = search (&other, left_view, shape, column + max_disparity + 1,
                                    in_doubt ? last : -1, &leaders[3])
                                .best;

  store_peak (&own, right_view, shape, &forward, forward_nearer, &result->forward);
  store_peak (&other, left_view, shape, &back, back_nearer, &result->back);
  for (int i = item; i < OCL_STEREO_WINDOWS; i += ITEMS)
    store_sums (&own, right_view, shape, column, i, &result->right[i]);
  if (item == 0) {
    result->total_weight = own.total_weight;
    result->left_sum = own.sum;
    result->left_squares = own.squares;
  }
}
