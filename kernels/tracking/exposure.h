/* The change of brightness between a window and its counterpart in another picture. */
#pragma once

#include "kernels/window.h"

/* Gains count 1/256, and go from 1/4 to 4. */
#define GAIN_BITS 8
#define UNIT_GAIN (1 << GAIN_BITS)
#define WHITE (255 * 32)

/* later = earlier * gain + offset. The offset counts 1/32 of a gray level. */
typedef struct {
  int gain, offset;
} Exposure;

/* Of the samples that lie inside both pictures, cut to 1/8 of a gray level. */
enum { COUNT, SUM_A, SUM_B, SUM_AA, SUM_BB, SUM_AB, N_MOMENTS };

INLINE void
add_moments (long *moments, const Patch *patches, Gray source, int2 source_centre, Gray gray,
             int2 centre, local Scratch *scratch)
{
  Pixels pixels;

  load_window (&pixels, gray, centre);
  UNROLL
  for (int m = 0; m < N_MOMENTS; m++)
    moments[m] = 0;

  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Tile tile = place_tile (gray, centre, n);
    intersect_tile (&tile, place_tile (source, source_centre, n));
    Blend upper = blend_across (&pixels, tile, 0, FIRST_ROW (tile));
    Products products[N_MOMENTS] = { 0, 0, 0, 0, 0, 0 };

    EACH_ROW
    for (int row = FIRST_ROW (tile); row < END_ROW (tile); row++) {
      Blend lower = blend_across (&pixels, tile, 0, row + 1);
      Samples mask = ROW_MASK (tile, row), one = -mask;
      Samples a = (patches[n].value[row] >> 2) & mask;
      Samples b = (blend_down (tile, upper, lower) >> 2) & mask;
      products[COUNT] += multiply (one, one);
      products[SUM_A] += multiply (a, one);
      products[SUM_B] += multiply (b, one);
      products[SUM_AA] += multiply (a, a);
      products[SUM_BB] += multiply (b, b);
      products[SUM_AB] += multiply (a, b);
      upper = lower;
    }
    UNROLL
    for (int m = 0; m < N_MOMENTS; m++)
      moments[m] += add_lanes (products[m]);
  }
  add_items (moments, N_MOMENTS, scratch);
  moments[COUNT] = max (moments[COUNT], 1L);
}

/* The variance times the count squared. It is never 0, so that it can divide. */
INLINE float
get_spread (long count, long sum, long squares)
{
  return (float) (count * (squares + count) - sum * sum);
}

INLINE float
get_correlation (const long *m)
{
  float a = get_spread (m[COUNT], m[SUM_A], m[SUM_AA]);
  float b = get_spread (m[COUNT], m[SUM_B], m[SUM_BB]);

  return (float) (m[COUNT] * m[SUM_AB] - m[SUM_A] * m[SUM_B]) / sqrt (a * b);
}

/* Windows that are not yet aligned differ a little under the same light, and correcting that would
 * do harm. So a small change counts as none, and on a @coarse level a larger one too. */
INLINE void
estimate_exposure (Exposure *exposure, const long *m, bool coarse)
{
  float a = get_spread (m[COUNT], m[SUM_A], m[SUM_AA]);
  float b = get_spread (m[COUNT], m[SUM_B], m[SUM_BB]);
  int gain = round_to_int (clamp (sqrt (b / a), 0.25f, 4.0f) * UNIT_GAIN);
  float shift = (float) (m[SUM_B] - m[SUM_A]);
  bool same_gain = coarse ? gain > 204 && gain < 320 : gain > 227 && gain < 288;
  bool same_mean = coarse ? 4 * (shift * shift) < a : fabs (shift) < (float) (8 * m[COUNT]);

  exposure->gain = same_gain ? UNIT_GAIN : gain;
  float offset = (float) (UNIT_GAIN * m[SUM_B] - exposure->gain * m[SUM_A]) /
                 (float) (UNIT_GAIN / 4 * m[COUNT]);
  exposure->offset = same_gain && same_mean ? 0 : round_to_int (offset);
}

INLINE bool
is_unchanged (const Exposure *exposure)
{
  return exposure->gain == UNIT_GAIN && exposure->offset == 0;
}

/* Makes the values of @patches look as the other picture would show them. The gradients stay. */
INLINE void
expose (Patch *patches, const Exposure *exposure)
{
  for (int n = 0; n < TILES_PER_ITEM; n++) {
    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      Wide scaled = (TO_WIDE (patches[n].value[row]) * exposure->gain + UNIT_GAIN / 2) >> GAIN_BITS;
      Wide value = min (max (scaled + exposure->offset, (Wide) 0), (Wide) WHITE);
      patches[n].value[row] = TO_SAMPLES (value);
    }
  }
}
