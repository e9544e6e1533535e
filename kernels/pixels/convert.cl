/* Converts one picture, with or without resampling it. */

#include "kernels/pixels/convert.h"

#if RESIZE >= 0

kernel void
convert (IMAGE_ARGS (in), IMAGE_ARGS (out), Constants constants, OclConvertPositions positions,
         int4 content, ulong opaque)
{
  const Image in = IMAGE (in), out = IMAGE (out);
  Axis axes[2][2][2];

  /* Rusticl 25 miscompiles the assignment of a whole struct here. */
  UNROLL
  for (int i = 0; i < 8; i++) {
    axes[i / 4][i / 2 % 2][i % 2].start = positions.starts[i];
    axes[i / 4][i / 2 % 2][i % 2].step = positions.steps[i];
  }
  resize_rows (&in, &out, get_global_id (1) * ROWS, axes, &constants, content, opaque);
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
#if TRANSFER
  tone_map (decoded, &k->tone_map);
#endif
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
