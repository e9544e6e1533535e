/* Searches along a row of the right view for a window of the left, and then back. A group has one
 * point, and each of its lanes tries one column at a time. */

#include "kernels/common.h"
#include "kernels/matching/stereo_types.h"
#include "kernels/shorts.h"

#if CPU_SHAPES
#define ITEMS 1
#define N_LANES 16
#define LANE_NUMBERS (int16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
DEFINE_UNALIGNED (uchar16);
DEFINE_UNALIGNED (short16);
#else
#define ITEMS OCL_STEREO_GPU_ITEMS
#define N_LANES 4
#define LANE_NUMBERS (int4) (0, 1, 2, 3)
#endif
#define LANES_OF(type) PASTE (type, N_LANES)

/* Both types hold the products of two sums exactly. A CPU converts only doubles as vectors. */
#if CPU_SHAPES && defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define Product double
#else
#define Product long
#endif

/* A window is kept with a ring of pixels around it, in rows of an even length. */
#define PITCH(side) ((side) + 3)
#define MAX_TAPS (OCL_STEREO_MAX_WINDOW * PITCH (OCL_STEREO_MAX_WINDOW))
/* Columns this near to the best one belong to its own peak. */
#define PEAK_RADIUS 2
/* More than the host's correlations, in doubles, differ from these. */
#define SLACK 0.0001f
#define CONVERT_LANES(type, value) PASTE (convert_, LANES_OF (type)) (value)

typedef LANES_OF (uint) Sums;
typedef LANES_OF (int) Columns;
typedef LANES_OF (Product) Products;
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

/* Each tap has a weight, and the pixel times that weight. Both are 0 in the ring's columns. */
typedef struct {
  short weights[MAX_TAPS], weighted[MAX_TAPS];
  uchar ringed[MAX_TAPS + 3 * PITCH (OCL_STEREO_MAX_WINDOW)];
} __attribute__ ((aligned (4))) Window;

/* The window that is searched for. */
typedef struct {
  local const Window *window;
  int row; /* Where it is searched for. */
  uint total_weight, sum, squares;
  float inverse_deviation;
} Pattern;

/* Where the items of a group combine their shares. Each number starts at 0 and serves once. */
typedef struct {
  uint spread, total_weight, sum, squares;
  uint best[2], rival[2], highest;
} Totals;

INLINE void
clear_totals (local Totals *totals, int count)
{
  for (int i = get_local_id (0); i < count * (int) (sizeof *totals / sizeof (uint)); i += ITEMS)
    ((local uint *) totals)[i] = 0;
}

INLINE void
add_share (local uint *total, uint share)
{
  if (ITEMS == 1)
    *total = share;
  else
    atomic_add (total, share);
}

/* The whole group calls these two. */
INLINE uint
find_largest (local uint *largest, uint own)
{
  if (ITEMS == 1)
    return own;

  atomic_max (largest, own);
  barrier (CLK_LOCAL_MEM_FENCE);
  return *largest;
}

/* Scores are ordered like their bits, once those of negative ones are inverted. */
INLINE float
find_highest (local uint *largest, float own)
{
  const uint sign = 0x80000000U;
  const uint bits = find_largest (largest, own < 0.0f ? ~as_uint (own) : as_uint (own) | sign);

  return as_float (bits & sign ? bits & ~sign : ~bits);
}

INLINE global const uchar *
get_row (View view, Shape shape, int y)
{
  return view.bytes + (long) clamp (y, 0, shape.height - 1) * view.stride;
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

/* Copies the pixels around (@x, @y), and gives all taps the full weight. */
INLINE void
load_window (View view, Shape shape, int x, int y, local Window *window)
{
  const int side = 2 * shape.radius + 1, pitch = PITCH (side);
  const int across = CPU_SHAPES ? 1 : 4, item = get_local_id (0);

  for (int row = item / across; row < side + 2; row += ITEMS / across) {
    global const uchar *pixels = get_row (view, shape, y - shape.radius - 1 + row);

    for (int i = item % across; i < pitch; i += across) {
      window->ringed[row * pitch + i] =
          pixels[min (max (x - shape.radius - 1 + i, 0), shape.width - 1)];
      if (row < side)
        window->weights[row * pitch + i] = i < side ? 64 : 0;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
}

/* Pixels that differ from the centre weigh less. At the edge of an object they mostly belong to
 * another surface, which has another disparity. The whole group calls this. */
INLINE Pattern
make_pattern (View view, Shape shape, int x, int y, int row, local Window *window,
              local Totals *totals)
{
  const int side = 2 * shape.radius + 1, pitch = PITCH (side), n_taps = side * pitch;
  local const uchar *pixels = window->ringed + pitch + 1;
  uint spread = 0, total_weight = 0, sum = 0, squares = 0;
  Pattern pattern;

  load_window (view, shape, x, y, window);
  const int centre = pixels[shape.radius * (pitch + 1)];
  for (int i = get_local_id (0); i < n_taps; i += ITEMS)
    spread += abs (pixels[i] - centre) * (window->weights[i] > 0);
  add_share (&totals->spread, spread);
  barrier (CLK_LOCAL_MEM_FENCE);

  spread = totals->spread;
  for (int i = get_local_id (0); i < n_taps; i += ITEMS) {
    const uint difference = 3 * side * side * abs (pixels[i] - centre);
    uint halvings = 0;
    UNROLL
    for (uint thirds = 1; thirds <= 6; thirds++)
      halvings += difference > thirds * spread;
    window->weights[i] >>= halvings;
    window->weighted[i] = window->weights[i] * pixels[i];
    total_weight += window->weights[i];
    sum += window->weighted[i];
    squares += window->weighted[i] * pixels[i];
  }
  add_share (&totals->total_weight, total_weight);
  add_share (&totals->sum, sum);
  add_share (&totals->squares, squares);
  barrier (CLK_LOCAL_MEM_FENCE);

  pattern.window = window;
  pattern.row = row;
  pattern.total_weight = totals->total_weight;
  pattern.sum = totals->sum;
  pattern.squares = totals->squares;
  const Scores root = { inverse_root ((Products) ((Product) pattern.total_weight * pattern.squares -
                                                  (Product) pattern.sum * pattern.sum)) };
  pattern.inverse_deviation = root.lane[0];
  return pattern;
}

/* Weighted sums over a window: of its pixels, their squares, and their products with the pattern's.
 */
enum { SUM, SQUARES, PRODUCTS, N_SUMS };

#if CPU_SHAPES
/* A row of N_LANES neighbouring windows. */
typedef short16 Row[(N_LANES + OCL_STEREO_MAX_WINDOW + 1) / 16];

INLINE void
load_rows (Row *rows, View view, Shape shape, int left, int top)
{
  const int side = 2 * shape.radius + 1;
  const bool has_rows = top >= 0 && top + side <= shape.height;

  for (int run = 0, x = left; run * 16 < N_LANES + side; run++, x += 16) {
    if (has_rows && x >= 0 && x + 16 <= shape.width) {
      global const uchar *first = get_row (view, shape, top) + x;
      for (int y = 0; y < side; y++, first += view.stride)
        rows[y][run] = convert_short16 (UNALIGNED (global, uchar16, first));
      continue;
    }

    const Places columns = { min (max (x + LANE_NUMBERS, (Columns) 0),
                                  (Columns) (shape.width - 1)) };
    for (int y = 0; y < side; y++) {
      global const uchar *row = get_row (view, shape, top + y);
      UNROLL
      for (int i = 0; i < 16; i++)
        ((short *) &rows[y][run])[i] = row[columns.lane[i]];
    }
  }
}

INLINE short16
repeat_pair (local const short *pair)
{
  return as_short16 ((int8) (*(local const int *) pair));
}

/* A CPU takes two taps at once, for the even columns and then for the odd ones. */
INLINE void
add_windows (const Pattern *pattern, View view, Shape shape, int column, Sums *sums)
{
  const int side = 2 * shape.radius + 1;
  uint8 halves[2][N_SUMS] = { { 0, 0, 0 }, { 0, 0, 0 } };
  Row rows[OCL_STEREO_MAX_WINDOW];

  load_rows (rows, view, shape, column - shape.radius, pattern->row - shape.radius);
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x += 2) {
      const short16 weights = repeat_pair (pattern->window->weights + y * PITCH (side) + x);
      const short16 weighted = repeat_pair (pattern->window->weighted + y * PITCH (side) + x);

      UNROLL
      for (int odd = 0; odd < 2; odd++) {
        const short16 pixels = UNALIGNED (private, short16, (short *) rows[y] + x + odd);
        halves[odd][SUM] += as_uint8 (multiply_pairs (pixels, weights));
        halves[odd][SQUARES] += as_uint8 (multiply_pairs (pixels, pixels * weights));
        halves[odd][PRODUCTS] += as_uint8 (multiply_pairs (pixels, weighted));
      }
    }
  }
  UNROLL
  for (int i = 0; i < N_SUMS; i++)
    sums[i] = ((uint16) (halves[0][i], halves[1][i])).s08192a3b4c5d6e7f;
}
#else
/* Asks for both ends of many rows at once, so that the item waits for memory only once. */
INLINE uint
touch_rows (View view, Shape shape, int left, int top, int side)
{
  const int first = clamp (left, 0, shape.width - 1);
  const int last = clamp (left + side + N_LANES - 2, 0, shape.width - 1);
  uint sum = 0;

  UNROLL
  for (int y = 0; y < 12; y++) {
    global const uchar *row = get_row (view, shape, top + min (y, side - 1));
    sum += row[first] + row[last];
  }
  return sum;
}

/* The lanes' pixels slide along the row, so each is loaded once. */
INLINE void
add_windows (const Pattern *pattern, View view, Shape shape, int column, Sums *sums)
{
  const int side = 2 * shape.radius + 1, left = column - shape.radius, last = shape.width - 1;

  /* The ring's weight is 0, but the compiler cannot know that and drop the loads. */
  sums[SUM] = pattern->window->weights[side] *
              touch_rows (view, shape, left, pattern->row - shape.radius, side);
  sums[SQUARES] = sums[PRODUCTS] = 0;
  for (int y = 0; y < side; y++) {
    global const uchar *row = get_row (view, shape, pattern->row - shape.radius + y);
    Sums pixels = (Sums) (0, row[clamp (left, 0, last)], row[clamp (left + 1, 0, last)],
                          row[clamp (left + 2, 0, last)]);
    Sums squares = pixels * pixels;

    for (int x = 0, tap = y * PITCH (side); x < side; x++, tap++) {
      const uint next = row[clamp (left + x + 3, 0, last)], weight = pattern->window->weights[tap];

      pixels = (Sums) (pixels.yzw, next);
      squares = (Sums) (squares.yzw, next * next);
      sums[SUM] += weight * pixels;
      sums[SQUARES] += weight * squares;
      sums[PRODUCTS] += (uint) pattern->window->weighted[tap] * pixels;
    }
  }
}
#endif

/* The correlation of @pattern with @view's windows at @column and, in further lanes, the next. */
INLINE Floats
correlate (const Pattern *pattern, View view, Shape shape, int column)
{
  const Product weight = pattern->total_weight;
  Sums sums[N_SUMS];

  add_windows (pattern, view, shape, column, sums);
  const Products total = CONVERT_LANES (Product, sums[SUM]);
  const Products covariance =
      weight * CONVERT_LANES (Product, sums[PRODUCTS]) - (Product) pattern->sum * total;
  const Products variance = weight * CONVERT_LANES (Product, sums[SQUARES]) - total * total;
  return CONVERT_LANES (float, covariance) * pattern->inverse_deviation * inverse_root (variance);
}

/* The same, but -FLT_MAX in the lanes past the column @last. */
INLINE Floats
correlate_up_to (const Pattern *pattern, View view, Shape shape, int column, int last)
{
  return select (correlate (pattern, view, shape, column), (Floats) (-FLT_MAX),
                 column + LANE_NUMBERS > last);
}

#define FOR_RUNS(column, first, last)                                                              \
  for (int column = (first) + get_local_id (0) * N_LANES; column <= (last);                        \
       column += ITEMS * N_LANES)

/* The best correlation from @first to @last. The whole group calls this. */
INLINE float
find_best (const Pattern *pattern, View view, Shape shape, int first, int last,
           local Totals *totals)
{
  Scores lanes = { (Floats) (-FLT_MAX) };
  float best = -FLT_MAX;

  FOR_RUNS (column, first, last)
    lanes.all = max (lanes.all, correlate_up_to (pattern, view, shape, column, last));
  UNROLL
  for (int i = 0; i < N_LANES; i++)
    best = max (best, lanes.lane[i]);
  return find_highest (&totals->highest, best);
}

/* The two best correlations of each of an item's lanes, and their columns. */
typedef struct {
  Scores scores[2];
  Places columns[2];
} Leaders;

/* The leftmost of the group's best leaders that are more than @radius from @avoided. */
INLINE float
pick_leader (const Leaders *leaders, int avoided, int radius, local uint *largest, int *best_column)
{
  float best = -FLT_MAX;

  UNROLL
  for (int i = 0; i < 2 * N_LANES; i++) {
    const float score = leaders->scores[i / N_LANES].lane[i % N_LANES];
    const int column = leaders->columns[i / N_LANES].lane[i % N_LANES];
    if ((int) abs (column - avoided) > radius &&
        (score > best || (score == best && column < *best_column))) {
      best = score;
      *best_column = column;
    }
  }

  const float highest = find_highest (&largest[0], best);
  *best_column = ~find_largest (&largest[1], best == highest ? ~*best_column : 0);
  return highest;
}

/* Finds the best column from @first to @last, and its rival. The whole group calls this. A lane has
 * at most one column of the best peak, so its two best include any rival. */
INLINE OclStereoPeak
search (const Pattern *pattern, View view, Shape shape, int first, int last, local Totals *totals)
{
  Floats best = -FLT_MAX, second = -FLT_MAX;
  Columns best_columns = first, second_columns = first;
  int best_column = first, rival_column = first;
  OclStereoPeak peak;

  FOR_RUNS (column, first, last) {
    const Columns columns = column + LANE_NUMBERS;
    const Floats found = correlate_up_to (pattern, view, shape, column, last);

    second_columns = select (second_columns, columns, found > second);
    second_columns = select (second_columns, best_columns, found > best);
    best_columns = select (best_columns, columns, found > best);
    second = max (second, min (best, found));
    best = max (best, found);
  }

  const Leaders leaders = { { { best }, { second } }, { { best_columns }, { second_columns } } };
  peak.best = pick_leader (&leaders, 0, -1, totals->best, &best_column);
  peak.rival = pick_leader (&leaders, best_column, PEAK_RADIUS, totals->rival, &rival_column);
  peak.column = best_column;
  peak.rival_column = rival_column;
  return peak;
}

INLINE bool
has_close_rival (const OclStereoPeak *peak)
{
  return peak->rival > peak->best - OCL_STEREO_RIVAL_MARGIN + SLACK;
}

INLINE void
store_peak (const Pattern *pattern, View view, Shape shape, const OclStereoPeak *peak, float nearer,
            global OclStereoPeak *stored)
{
  const Floats beside = correlate (pattern, view, shape, peak->rival_column - 1);

  stored->column = peak->column;
  stored->rival_column = peak->rival_column;
  stored->best = peak->best;
  stored->rival = peak->rival;
  stored->beside_rival[0] = beside.s0;
  stored->beside_rival[1] = beside.s2;
  stored->nearer = nearer;
}

/* What the host needs to interpolate between the @best window and its neighbours. */
INLINE void
store_sums (local const Window *left, local const Window *best, Shape shape, int neighbour,
            global OclStereoSums *sums)
{
  const int side = 2 * shape.radius + 1, pitch = PITCH (side);
  const int shift_x = (neighbour == OCL_STEREO_AFTER) - (neighbour == OCL_STEREO_BEFORE);
  const int shift_y = (neighbour == OCL_STEREO_BELOW) - (neighbour == OCL_STEREO_ABOVE);
  local const uchar *pixels = best->ringed + pitch + 1, *own = pixels + shift_y * pitch + shift_x;
  uint sum = 0, with_left = 0, with[OCL_STEREO_WINDOWS];

  UNROLL
  for (int i = 0; i < OCL_STEREO_WINDOWS; i++)
    with[i] = 0;
  for (int i = 0; i < side * pitch; i++) {
    const uint weighted = left->weights[i] * own[i];
    sum += weighted;
    with_left += left->weighted[i] * own[i];
    with[OCL_STEREO_BEST] += weighted * pixels[i];
    with[OCL_STEREO_BEFORE] += weighted * pixels[i - 1];
    with[OCL_STEREO_AFTER] += weighted * pixels[i + 1];
    with[OCL_STEREO_ABOVE] += weighted * pixels[i - pitch];
    with[OCL_STEREO_BELOW] += weighted * pixels[i + pitch];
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
               int min_disparity, int max_disparity, float2 doubtful, global float *results)
{
  local Window window;
  local Totals totals;
  global const OclStereoQuery *query =
      (global const OclStereoQuery *) queries_bytes + get_group_id (0);
  const Shape shape = make_shape (left.width, left.height, radius);

  clear_totals (&totals, 1);
  const Pattern pattern = make_pattern (make_view (PLANE_ROW (left, 0), left.stride), shape,
                                        query->x, query->y, query->row, &window, &totals);
  const float best = find_best (&pattern, make_view (PLANE_ROW (right, 0), right.stride), shape,
                                max (query->x - max_disparity, 0),
                                min (query->x - min_disparity, left.width - 1), &totals);

  if (get_local_id (0) == 0)
    results[get_group_id (0)] = best;
}

/* A match whose correlation lies in the range @doubtful is compared with the rest of its row. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (uint16))) void
stereo (PLANE_ARGS (left), PLANE_ARGS (right), PLANE_ARGS (queries), int radius, int min_disparity,
        int max_disparity, float2 doubtful, global OclStereoResult *results)
{
  local Window windows[2];
  local Totals totals[2];
  global const OclStereoQuery *query =
      (global const OclStereoQuery *) queries_bytes + get_group_id (0);
  const int item = get_local_id (0), last = left.width - 1, x = query->x;
  global OclStereoResult *result = &results[get_group_id (0)];
  const View left_view = make_view (PLANE_ROW (left, 0), left.stride);
  const View right_view = make_view (PLANE_ROW (right, 0), right.stride);
  const Shape shape = make_shape (left.width, left.height, radius);

  clear_totals (totals, 2);
  const Pattern own =
      make_pattern (left_view, shape, x, query->y, query->row, &windows[0], &totals[0]);
  const OclStereoPeak forward = search (&own, right_view, shape, max (x - max_disparity, 0),
                                        min (x - min_disparity, last), &totals[0]);
  const int column = forward.column;
  const Pattern other =
      make_pattern (right_view, shape, column, query->row, query->y, &windows[1], &totals[1]);
  const OclStereoPeak back = search (&other, left_view, shape, max (column + min_disparity, 0),
                                     min (column + max_disparity, last), &totals[1]);

  /* Most points skip the rest of the row: they are certain, or the host will drop them anyway. An
   * empty range keeps the barriers out of a branch. */
  const bool in_doubt = forward.best > doubtful.x - SLACK && forward.best < doubtful.y &&
                        abs (back.column - x) <= 1 && !has_close_rival (&forward) &&
                        !has_close_rival (&back);
  const float forward_nearer =
      find_best (&own, right_view, shape, 0, in_doubt ? x - max_disparity - 1 : -1, &totals[0]);
  const float back_nearer = find_best (&other, left_view, shape, column + max_disparity + 1,
                                       in_doubt ? last : -1, &totals[1]);

  /* Items that are far apart can do this at the same time. */
  if (item == 0)
    store_peak (&own, right_view, shape, &forward, forward_nearer, &result->forward);
  if (item == ITEMS / 2)
    store_peak (&other, left_view, shape, &back, back_nearer, &result->back);
  for (int i = item; i < OCL_STEREO_WINDOWS; i += ITEMS)
    store_sums (&windows[0], &windows[1], shape, i, &result->right[i]);
  if (item == 0) {
    result->total_weight = own.total_weight;
    result->left_sum = own.sum;
    result->left_squares = own.squares;
  }
}
