/* Resamples an image through a mapping, by METHOD. LAYER_0 to LAYER_3 give the format.
 *
 * An item makes ROWS rows of one run, whose pixels are LANE_STEP apart. On a CPU it goes on along
 * the rows. Most runs read only pixels inside the input, and then skip all tests for the border. */

#include "kernels/common.h"
#include "kernels/image.h"
#include "kernels/warp/warp_blend.h"
#include "kernels/warp/warp_layers.h"
#include "kernels/warp/warp_positions.h"

/* The input samples on each axis that an output sample depends on, and how many of them come
 * before and after the one that its position lies in. */
#define TAPS (METHOD == OCL_WARP_NEAREST ? 1 : METHOD == OCL_WARP_BILINEAR ? 2 : 4)
#define TAPS_BEFORE (METHOD == OCL_WARP_BICUBIC ? 1 : 0)
#define TAPS_AFTER (TAPS - TAPS_BEFORE - 1)

/* Positions farther out than this, 4 million samples, show the border's colour. */
#define MAX_POSITION 0x1p30f

#define LAYER(l) ((l) == 0 ? LAYER_0 : (l) == 1 ? LAYER_1 : (l) == 2 ? LAYER_2 : LAYER_3)
#define PLANE OCL_WARP_LAYER_PLANE
#define OFFSET OCL_WARP_LAYER_OFFSET
#define FOR_LAYERS(l, subsampled)                                                                  \
  UNROLL                                                                                           \
  for (int l = 0; l < OCL_WARP_MAX_LAYERS; l++)                                                    \
    if (LAYER (l) && OCL_WARP_LAYER_IS_SUBSAMPLED (LAYER (l)) == (subsampled))

/* Where a run's taps are: the first column and row, and the fractions beyond a whole sample. */
typedef struct {
  Ints column, row;
  Words across, down;
} Taps;

INLINE bool
is_all (Ints conditions)
{
#if RUN == 16
  const ulong2 halves = as_ulong2 (CONVERT (char, conditions));
  return (halves.x & halves.y) == ~0UL;
#else
  return all (conditions);
#endif
}

INLINE Taps
split_positions (Ints x, Ints y)
{
  const Taps taps = { (x >> OCL_WARP_FRACTION_BITS) - TAPS_BEFORE,
                      (y >> OCL_WARP_FRACTION_BITS) - TAPS_BEFORE,
                      REINTERPRET (uint, x & (ONE - 1)), REINTERPRET (uint, y & (ONE - 1)) };
  return taps;
}

INLINE Ints
round_down (Floats values)
{
  const Ints whole = CONVERT (int, values);
  return CONVERT (float, whole) > values ? whole - 1 : whole;
}

/* As find_sample(), but in constant time however far outside the index is. */
INLINE Ints
find_samples (Ints i, int size, int border)
{
  if (border == CONSTANT)
    return (i >= 0) & (i < size) ? i : -1;
  if (border == REFLECT_101 && size > 1) {
    const int period = 2 * (size - 1);
    i = (i < 0 ? -i : i) % period;
    return i < size ? i : period - i;
  }
  return i < 0 ? 0 : i < size ? i : size - 1;
}

/* What reading one layer takes. */
typedef struct {
  global const uchar *plane;
  uint stride, fill;
  int layer, width, height, border;
  bool is_inside;
} Source;

/* Row number @j of a run's taps. */
INLINE void
read_row (const Source *source, const Taps *taps, int j, Words words[4])
{
  const int layer = source->layer;

  if (source->is_inside) {
    const Words offsets = REINTERPRET (uint, taps->row) * source->stride +
                          REINTERPRET (uint, taps->column) * STEP (layer);
    /* The output's next rows will read below these taps. */
    if (j == 0)
      PREFETCH (source->plane + offsets.s0, (TAPS + 1) * source->stride);
    gather_row (source->plane + j * source->stride, offsets, layer, words, TAPS);
    return;
  }

  const Ints row = find_samples (taps->row + j, source->height, source->border);
  for (int i = 0; i < TAPS; i++) {
    const Ints column = find_samples (taps->column + i, source->width, source->border);
    const Words offsets =
        REINTERPRET (uint, row) * source->stride + REINTERPRET (uint, column) * STEP (layer);
    const Words found = gather (source->plane, (row | column) < 0 ? 0 : offsets, SIZE (layer));
    words[i] = (row | column) < 0 ? source->fill : found;
  }
}

#if CPU_SHAPES && defined(__clang__) && defined(__AVX512F__)
/* Unless the picture shrinks or turns much, a run's taps lie in three short rows of the input.
 * AVX-512 picks them out of those in a fraction of the time that it takes to gather them. Returns
 * false, having read nothing, for any other run. */
INLINE bool
read_window (const Source *source, const Taps *taps, Words above[2], Words below[2])
{
  const int layer = source->layer;
  const int left = min (taps->column.s0, taps->column.sf), top = min (taps->row.s0, taps->row.sf);
  const Words column = as_uint16 (taps->column - left), row = as_uint16 (taps->row - top);

  if (!source->is_inside || !is_dense (layer) || left + RUN >= source->width ||
      top + 2 >= source->height || !is_all ((column < RUN) & (row < 2)))
    return false;

  global const uchar *corner = source->plane + (top * source->stride + left * STEP (layer));
  PREFETCH (corner, 4 * source->stride);
  UNROLL
  for (int i = 0; i < 2; i++) {
    Words picked[3];
    UNROLL
    for (int j = 0; j < 3; j++)
      picked[j] = __builtin_shufflevector (
          load_run (corner + j * source->stride + i * STEP (layer), layer), column);
    above[i] = row == 0 ? picked[0] : picked[1];
    below[i] = row == 0 ? picked[1] : picked[2];
  }
  return true;
}
#else
#define read_window(source, taps, above, below) false
#endif

INLINE Words
sample_layer (const Source *source, const Taps *taps)
{
  Words words[4];

#if METHOD == OCL_WARP_NEAREST
  read_row (source, taps, 0, words);
  return BITS == SAMPLE_BITS ? words[0] : clear_unused_bits (words[0], source->layer);
#elif METHOD == OCL_WARP_BILINEAR
  Words below[4];

  if (!read_window (source, taps, words, below)) {
    read_row (source, taps, 0, words);
    read_row (source, taps, 1, below);
  }
  return blend_bilinear (words, below, taps->across, taps->down, source->layer);
#else
  Floats across[4], down[4], sums[4] = { 0.0f, 0.0f, 0.0f, 0.0f };
  Words result = 0;

  find_cubic_weights (taps->across, across);
  find_cubic_weights (taps->down, down);
  for (int j = 0; j < TAPS; j++) {
    read_row (source, taps, j, words);
    FOR_SAMPLES (s, source->layer)
    sums[s] += down[j] * weigh_cubic (words, s, across);
  }
  FOR_SAMPLES (s, source->layer)
  result |= pack (round_and_saturate (sums[s]), s);
  return result;
#endif
}

INLINE Source
get_source (const Image *in, const OclWarpMap *map, const OclWarpFill *fill, int l, bool is_inside)
{
  /* A crop's phase counts pixels, so it lies before the first sample only at full resolution. */
  const int layer = LAYER (l), skips = !OCL_WARP_LAYER_IS_SUBSAMPLED (layer);
  const int stride = in->strides[PLANE (layer)];
  const Source source = { in->planes[PLANE (layer)] + OFFSET (layer) +
                              skips * ((long) in->phase_y * stride + in->phase_x * STEP (layer)),
                          stride,
                          fill->fill[l],
                          layer,
                          map->in_width,
                          map->in_height,
                          fill->border,
                          is_inside };
  return source;
}

/* Whether each position lies from sample @first, which is not negative, to just before sample @end.
 * Positive floats are ordered like their bits, so one comparison refuses the rest and NaN too. */
INLINE Ints
is_between (Floats positions, int first, int end)
{
  const uint low = as_uint ((float) (first * ONE)),
             high = as_uint ((float) (max (first, end) * ONE));
  return REINTERPRET (uint, positions) - low < high - low;
}

INLINE bool
are_all_taps_inside (Positions p, const OclWarpMap *map)
{
  return is_all (is_between (p.x, TAPS_BEFORE, map->in_width - TAPS_AFTER - OVERREAD) &
                 is_between (p.y, TAPS_BEFORE, map->in_height - TAPS_AFTER));
}

INLINE bool
are_all_taps_outside (Positions p, const OclWarpMap *map)
{
  const float low = -TAPS_AFTER * ONE, right = (map->in_width + TAPS_BEFORE) * ONE,
              bottom = (map->in_height + TAPS_BEFORE) * ONE;
  return is_all (~((p.x >= low) & (p.y >= low) & (p.x < right) & (p.y < bottom)));
}

INLINE void
warp_run (const Image *in, const Image *out, const OclWarpMap *map, const OclWarpFill *fill,
          bool subsampled, Positions p, int x, int y)
{
  Words words[OCL_WARP_MAX_LAYERS];

  if (are_all_taps_inside (p, map)) {
    const Taps taps = split_positions (CONVERT (int, p.x), CONVERT (int, p.y));
    FOR_LAYERS (l, subsampled)
    {
      const Source source = get_source (in, map, fill, l, true);
      words[l] = sample_layer (&source, &taps);
    }
  } else if (fill->border == CONSTANT && are_all_taps_outside (p, map)) {
    FOR_LAYERS (l, subsampled)
    words[l] = fill->fill[l];
  } else {
    const Ints exists =
        (p.x > -MAX_POSITION) & (p.x < MAX_POSITION) & (p.y > -MAX_POSITION) & (p.y < MAX_POSITION);
    const Taps taps =
        split_positions (round_down (exists ? p.x : 0.0f), round_down (exists ? p.y : 0.0f));
    FOR_LAYERS (l, subsampled)
    {
      const Source source = get_source (in, map, fill, l, false);
      const Words found = sample_layer (&source, &taps);
      words[l] = exists ? found : source.fill;
    }
  }

  FOR_LAYERS (l, subsampled)
  {
    const int layer = LAYER (l);
    store_run (out->planes[PLANE (layer)] + (long) y * out->strides[PLANE (layer)] +
                   (x * STEP (layer) + OFFSET (layer)),
               layer, words[l] | fill->padding[l], map->out_width - x);
  }
}

INLINE void
warp_rows (const Image *in, const Image *out, const OclWarpMap *map, const OclWarpFill *fill,
           bool subsampled)
{
  const int top = get_global_id (1) * ROWS, bottom = min (top + ROWS, map->out_height);
  const int left = get_group_id (0) * (RUN * LANE_STEP) + get_local_id (0);
  const int right = CPU_SHAPES ? map->out_width : min (left + 1, map->out_width);

  for (int y = top; y < bottom; y++) {
    const float2 shift = find_row_shift (map, y);

    for (int x = left; x < right; x += STRIP * RUN) {
      Positions positions[STRIP];
      find_positions (map, x, shift.x, y + shift.y, positions);
      for (int i = 0; i < STRIP && x + i * RUN < right; i++)
        warp_run (in, out, map, fill, subsampled, positions[i], x + i * RUN, y);
    }
  }
}

kernel void
warp (IMAGE_ARGS (in), IMAGE_ARGS (out), OclWarpMap full, OclWarpMap subsampled, OclWarpFill fill)
{
  const Image in = IMAGE (in), out = IMAGE (out);

  warp_rows (&in, &out, &full, &fill, false);
  if (OCL_WARP_LAYER_IS_SUBSAMPLED (LAYER_0 | LAYER_1 | LAYER_2 | LAYER_3))
    warp_rows (&in, &out, &subsampled, &fill, true);
}
