/* The steps of a conversion, as docs/arithmetic/conversion.md defines them: sampling, colour,
 * normalising and rounding. opencl/ops/pixels/convert.c explains the options. */

#include "kernels/pixels.h"
#include "kernels/values.h"

/* This needs the working type, which values.h enables. */
#include "kernels/pixels/convert_types.h"
#if TRANSFER
#include "kernels/pixels/tonemap.h"
#endif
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
            RowPair *pairs, const Constants *k, ValueRun values[4])
{
  ValueRun sampled[4] = { 0 };

  UNROLL
  for (int chroma = 0; chroma < SOURCES; chroma++)
    sample_channels (in, chroma, &columns[chroma], axes[chroma],
                     k->area_scales[OCL_SAMPLING (grid, chroma)], y, &pairs[chroma], sampled);
#if TRANSFER
  tone_map (sampled, &k->tone_map);
#endif
  FOR_CHANNELS (c) {
    if (!grid || IS_CHROMA (c))
      values[c] = convert_channel (sampled, c, k);
  }
}

/* Makes this item's part of the ROWS rows from @top. @axes are by OCL_AXIS(). */
INLINE void
resize_rows (const Image *in, const Image *out, int top, const Axis axes[2][2][2],
             const Constants *k, int4 content, ulong opaque)
{
  Columns columns[CHUNK][GRIDS][SOURCES];
  RowPair pairs[CHUNK][GRIDS][SOURCES];

  for (int left = get_global_id (0) * RUN; left < out->width;
       left += CPU_SHAPES ? CHUNK * RUN : out->width) {
    const int runs = CPU_SHAPES ? min (CHUNK, (out->width - left + RUN - 1) / RUN) : 1;

    for (int run = 0; run < runs; run++) {
      UNROLL
      for (int i = 0; i < GRIDS * SOURCES; i++) {
        const int grid = i / SOURCES, chroma = i % SOURCES;
        find_columns (&columns[run][grid][chroma], in, IN_CHANNEL (chroma), axes[grid][chroma][0],
                      left + run * RUN - content.x, grid ? OUT_SUB_X : 0);
        pairs[run][grid][chroma].top = NO_ROW;
      }
    }

    for (int y = top; y < min (top + ROWS, out->height); y++) {
      for (int run = 0; run < runs; run++) {
        ValueRun values[4] = { 0 };
        if (y >= content.y && y < content.w) {
          resize_row (in, columns[run][0], axes[0], 0, y - content.y, pairs[run][0], k, values);
          if (OUT_SUB_X && y % (1 << OUT_SUB_Y) == 0)
            resize_row (in, columns[run][GRIDS - 1], axes[1], 1, (y - content.y) >> OUT_SUB_Y,
                        pairs[run][GRIDS - 1], k, values);
        }
        finish_row (out, left + run * RUN, y, values, k, content, opaque);
      }
    }
  }
}

#endif
