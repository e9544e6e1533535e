/* Samples, converts colour, normalises and rounds, as docs/arithmetic/conversion.md defines.
 * opencl/ops/pixels/convert.c explains the options. */

#include "kernels/pixels.h"
#include "kernels/values.h"

/* This needs the working type, which values.h enables. */
#include "kernels/pixels/convert_types.h"
#if RESIZE >= 0
#include "kernels/pixels/resize.h"
#endif

#define OUT_SUB_X SUB_X (OUT_1)
#define OUT_SUB_Y SUB_Y (OUT_1)
#define IS_CHROMA(c) ((c) == 1 || (c) == 2)
#define HAS_BIT(bits, i) ((bits) >> (i) &1)

typedef OclConvertConstants Constants;

INLINE ValueRun
convert_channel (const ValueRun in[4], int c, const Constants *k)
{
  const int terms = TERMS >> 3 * c & 7;

#if WORK_SIZE
  if (c == 3)
    return !IN_3 ? (ValueRun) k->alpha : HAS_BIT (KEPT, 3) ? in[3] : in[3] * k->alpha_gain;

  ValueRun sum = 0;
  UNROLL
  for (int i = 0; i < 3; i++) {
    if (!HAS_BIT (terms, i))
      continue;
    ValueRun term = HAS_BIT (KEPT, c) ? in[i]
                                      : k->matrix[SAME_LUMA && i == 0 ? 0 : 3 * c + i] *
                                            (HAS_BIT (ZEROS, i) ? in[i] - k->zero_in[i] : in[i]);
    sum = terms & ((1 << i) - 1) ? sum + term : term;
  }
  if (HAS_BIT (ZEROS, 3 + c) && !HAS_BIT (KEPT, c))
    sum += k->zero_out[c];
  return CLAMPS ? limit (sum, k->zero_out[c], k->top[c]) : sum;
#else
  return in[c == 3 ? 3 : terms >> 1];
#endif
}

/* @content is x, y, right and bottom. @opaque is a new alpha that nothing else touches, as stored.
 */
INLINE void
finish_row (const Image *out, int x, int y, const ValueRun values[4], const Constants *k,
            int4 content, OutSample opaque)
{
  OutRun samples[4];

  FOR_CHANNELS (c) {
    ValueRun value = values[c];
#if BORDERS
    const int right = y >= content.y && y < content.w ? content.z : 0;
    value = CONVERT (RealBits, (x + LANE_NUMBERS >= content.x) & (x + LANE_NUMBERS < right))
                ? value
                : k->border[c];
#endif
#if NORMALIZED
    if (HAS_BIT (NORMALIZED, c)) {
      value = value * k->scale + k->offset;
      if (STANDARDIZES)
        value = (value - k->mean[c]) / k->std[c];
    }
#endif
    samples[c] = c == 3 && !IN_3 && !HAS_BIT (NORMALIZED, 3) ? (OutRun) opaque : encode (value);
  }
  store_pixels (out, x, y, samples);
}

#if RESIZE >= 0

/* The runs whose columns are worked out together. A CPU then walks along rows, as its caches like.
 */
#define CHUNK (CPU_SHAPES ? 24 : 1)
#define GRIDS (OUT_SUB_X ? 2 : 1)
#define SOURCES (SUB_X (IN_1) ? 2 : 1)

/* Converts the run at @x and @y of one grid of the output: 0 for luma, 1 for subsampled chroma. */
INLINE void
resize_row (const Image *in, const Columns *columns, const Axis axes[2][2], int grid, int y,
            const Constants *k, ValueRun values[4])
{
  ValueRun sampled[4];
  Taps taps[2] = { { 0 }, { 0 } };

  FOR_CHANNELS (c) {
    const int chroma = SUB_X (IN_CHANNEL (c)) > 0;
    sampled[c] = 0;
    if (IN_CHANNEL (c))
      sampled[c] = sample_channel (in, IN_CHANNEL (c), &columns[chroma], axes[chroma],
                                   k->area_scales[OCL_SAMPLING (grid, chroma)], y, taps);
  }
  FOR_CHANNELS (c) {
    if (!grid || IS_CHROMA (c))
      values[c] = convert_channel (sampled, c, k);
  }
}

kernel void
convert (IMAGE_ARGS (in), IMAGE_ARGS (out), Constants constants, OclConvertPositions positions,
         int4 content, ulong opaque)
{
  const Image in = IMAGE (in), out = IMAGE (out);
  Axis axes[2][2][2];
  Columns columns[CHUNK][GRIDS][SOURCES];

  /* Rusticl 25 miscompiles the assignment of a whole struct here. */
  UNROLL
  for (int i = 0; i < 8; i++) {
    axes[i / 4][i / 2 % 2][i % 2].start = positions.starts[i];
    axes[i / 4][i / 2 % 2][i % 2].step = positions.steps[i];
  }

  for (int left = get_global_id (0) * RUN; left < out.width;
       left += CPU_SHAPES ? CHUNK * RUN : out.width) {
    const int runs = CPU_SHAPES ? min (CHUNK, (out.width - left + RUN - 1) / RUN) : 1;

    for (int run = 0; run < runs; run++) {
      UNROLL
      for (int i = 0; i < GRIDS * SOURCES; i++) {
        const int grid = i / SOURCES, chroma = i % SOURCES;
        find_columns (&columns[run][grid][chroma], &in, IN_CHANNEL (chroma), axes[grid][chroma][0],
                      left + run * RUN - content.x, grid ? OUT_SUB_X : 0);
      }
    }

    FOR_ROWS (y, out, 1) {
      for (int run = 0; run < runs; run++) {
        ValueRun values[4] = { 0 };
        if (y >= content.y && y < content.w) {
          resize_row (&in, columns[run][0], axes[0], 0, y - content.y, &constants, values);
          if (OUT_SUB_X && y % (1 << OUT_SUB_Y) == 0)
            resize_row (&in, columns[run][GRIDS - 1], axes[1], 1, (y - content.y) >> OUT_SUB_Y,
                        &constants, values);
        }
        finish_row (&out, left + run * RUN, y, values, &constants, content, opaque);
      }
    }
  }
}

#else

/* With @same_chroma, the row keeps the chroma that @samples hold from the row above. The compiler
 * then reuses what it worked out from that chroma. */
INLINE void
convert_row (const Image *in, int x, int y, bool same_chroma, InRun samples[4], const Constants *k,
             ValueRun values[4])
{
  InRun loaded[4];
  ValueRun decoded[4];

  load_pixels (in, x, BORDERS ? clamp (y, 0, in->height - 1) : y, loaded);
  FOR_CHANNELS (c) {
    samples[c] = same_chroma && IS_CHROMA (c) ? samples[c] : loaded[c];
  }
  FOR_CHANNELS (c) {
    decoded[c] = decode (samples[c]);
  }
  FOR_CHANNELS (c) {
    values[c] = convert_channel (decoded, c, k);
  }
}

#if AVERAGES
/* For a count from 1 to 4. */
INLINE Real
reciprocal (int count)
{
  return count == 1 ? 1 : count == 2 ? (Real) 0.5f : count == 3 ? (Real) 1 / 3 : (Real) 0.25f;
}

/* Leaves each chroma sample's mean in its first lane. @columns are sums of rows that each count for
 * @row_share, and @room is the number of columns left in the picture. */
INLINE ValueRun
average (ValueRun columns, Real row_share, int room)
{
  const ValueRun left = CONVERT (Real, room - LANE_NUMBERS);
  LANES (Real) lanes = { columns };
  ValueRun sum = columns, share = 1;

  UNROLL
  for (int n = 1; n < 1 << OUT_SUB_X; n++) {
    LANES (Real) next;
    FOR_LANES (i) {
      next.lane[i] = lanes.lane[(i + n) % RUN];
    }
    sum = left > (Real) n ? sum + next.run : sum;
    share = left > (Real) n ? reciprocal (n + 1) : share;
  }
  return sum * (share * row_share);
}
#endif

kernel void
convert (IMAGE_ARGS (in), IMAGE_ARGS (out), Constants constants, OclConvertPositions positions,
         int4 content, ulong opaque)
{
  const Image in = IMAGE (in), out = IMAGE (out);
  const int2 origin = BORDERS ? content.xy : 0;

  FOR_ROWS (y, out, AVERAGES ? 1 << OUT_SUB_Y : 1 + PAIRS) {
    FOR_RUNS (x, out) {
      InRun samples[4];
      ValueRun values[4];

      convert_row (&in, x - origin.x, y - origin.y, false, samples, &constants, values);
#if AVERAGES
      Real share = 1;
      UNROLL
      for (int n = 1; n < 1 << OUT_SUB_Y; n++) {
        if (y + n < out.height) {
          ValueRun below[4];
          convert_row (&in, x - origin.x, y + n - origin.y, false, samples, &constants, below);
          finish_row (&out, x, y | n, below, &constants, content, opaque);
          if (!BORDERS || y + n < content.w)
            values[1] += below[1], values[2] += below[2], share = reciprocal (n + 1);
        }
      }
      values[1] = average (values[1], share, content.z - x);
      values[2] = average (values[2], share, content.z - x);
#endif
#if PAIRS
      ValueRun below[4];
      convert_row (&in, x, min (y + 1, out.height - 1), true, samples, &constants, below);
      if (y + 1 < out.height)
        finish_row (&out, x, y | 1, below, &constants, content, opaque);
#endif
      finish_row (&out, x, y, values, &constants, content, opaque);
    }
  }
}

#endif
