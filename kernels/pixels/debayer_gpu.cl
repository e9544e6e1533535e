/* Demosaics a tile, as docs/arithmetic/debayer.md defines. The group loads its samples, and each
 * item then makes a strip of one run by STRIP rows in its registers. A strip starts on a red or
 * blue pixel, so once the loops are unrolled the compiler knows every pixel's colour.
 *
 * Sums are whole numbers that a float holds exactly, so their order does not matter. */

#include "kernels/pixels/debayer.h"

#define ACROSS (TILE_WIDTH / RUN)
#define STRIP (TILE_HEIGHT * ACROSS / OCL_DEBAYER_ITEMS (0))
#define MARGIN (DIRECTIONAL ? 2 * RUN : RUN)
#define PITCH ((TILE_WIDTH + 2 * MARGIN) / RUN)
#define TILE_RUNS (PITCH * (TILE_HEIGHT + 2 * HALO))

#define IS_GREEN(x, y) (((x) + (y)) & 1)
#define FOR_RANGE(i, first, last)                                                                  \
  UNROLL                                                                                           \
  for (int i = (first); i <= (last); i++)

/* A value for each pixel in and around the strip. The compiler keeps only those that are used. */
typedef float Field[STRIP + 2 * HALO][RUN + 2 * MARGIN];
#define AT(field, x, y) field[(y) + HALO][(x) + MARGIN]

INLINE void
load_tile (local FloatRun *tile, const Image *in, int left, int top)
{
  const int items = OCL_DEBAYER_ITEMS (0);

  left -= MARGIN;
  top -= HALO;
  if (!WHOLE_RUNS || left < 0 || top < 0 || left + PITCH * RUN > in->width ||
      top + TILE_HEIGHT + 2 * HALO > in->height) {
    for (int n = get_local_id (0); n < TILE_RUNS; n += items)
      tile[n] = CONVERT (float, load_samples (in, left + n % PITCH * RUN, top + n / PITCH));
    return;
  }

  /* With no branch between them, the loads are all under way at once. */
  FOR_RANGE (i, 0, (TILE_RUNS - 1) / items) {
    const uint n = min (i * items + (int) get_local_id (0), TILE_RUNS - 1);
    InRun pixels[4];
    load_pixels (in, left + n % PITCH * RUN, top + n / PITCH, pixels);
    tile[n] = CONVERT (float, decode (pixels[0]));
  }
}

/* @strip points to the strip's first run. */
INLINE void
read_row (Field samples, local const FloatRun *strip, int y)
{
  FOR_RANGE (run, -MARGIN / RUN, MARGIN / RUN) {
    const LANES (float) lanes = { strip[y * PITCH + run] };
    FOR_LANES (i) {
      AT (samples, run * RUN + i, y) = lanes.lane[i];
    }
  }
}

#if DIRECTIONAL
/* What is known along one direction. Five samples' estimate of the colour difference is minus the
 * sum of the second derivatives on both sides of their middle. */
typedef struct {
  Field derivative, variation;
} Direction;

INLINE void
derive_row (Direction *d, const Field samples, int y, int dx, int dy)
{
  FOR_RANGE (x, -3 - 2 * dx, RUN + 2 + 2 * dx) {
    AT (d->derivative, x, y) =
        mad (-2, AT (samples, x, y), AT (samples, x - dx, y - dy) + AT (samples, x + dx, y + dy));
  }
}

/* Adds row @y to the sums of the 5x5 windows that hold it. */
INLINE void
add_variation (Direction *d, int y, int dx, int dy)
{
  float terms[RUN + 6], sum = 0;

  FOR_RANGE (i, 0, RUN + 5) {
    const int x = i - 3;
    terms[i] = fabs (AT (d->derivative, x - 2 * dx, y - 2 * dy) -
                     AT (d->derivative, x + 2 * dx, y + 2 * dy));
    sum = i == 0 ? terms[i] : i < 5 ? sum + terms[i] : sum + terms[i] - terms[i - 5];
    FOR_RANGE (row, y - 2, y + 2) {
      if (i >= 4 && row >= -1 && row <= STRIP)
        AT (d->variation, x - 2, row) = row == y + 2 ? sum : AT (d->variation, x - 2, row) + sum;
    }
  }
}

/* The less the estimates vary along a direction, the more that one counts. */
INLINE float
blend (const Direction *across, const Direction *down, int x, int y)
{
  const float h = -AT (across->derivative, x - 1, y) - AT (across->derivative, x + 1, y);
  const float v = -AT (down->derivative, x, y - 1) - AT (down->derivative, x, y + 1);
  const float sum_h = AT (across->variation, x, y), sum_v = AT (down->variation, x, y);
  const float cost_h = sum_h * sum_h + 1, cost_v = sum_v * sum_v + 1;

  return v + (((h - v) * (cost_v / (cost_h + cost_v)) + ROUNDING_BIAS) - ROUNDING_BIAS);
}
#endif

/* Rounds, with ties going up. The addition leaves the integer in the lowest bits. */
INLINE InSample
round_sixteenths (float value)
{
  value = mad (value, 0.0625f, 0.03125f);
  return as_int ((DIRECTIONAL ? clamp (value, 0.0f, (float) WHITE) : value) + ROUNDING_BIAS);
}

/* Gives 16 times the row's own colour, green, and the colour of the rows beside it. @known holds
 * the differences from green, or for the bilinear method the samples. */
INLINE float3
interpolate (const Field known, float sample, int x, int y)
{
  const float beside = AT (known, x - 1, y) + AT (known, x + 1, y);
  const float above_and_below = AT (known, x, y - 1) + AT (known, x, y + 1);
  const float corners = (AT (known, x - 1, y - 1) + AT (known, x + 1, y - 1)) +
                        (AT (known, x - 1, y + 1) + AT (known, x + 1, y + 1));

  sample *= 16;
  if (!DIRECTIONAL)
    return IS_GREEN (x, y) ? (float3) (8 * beside, sample, 8 * above_and_below)
                           : (float3) (sample, 4 * (beside + above_and_below), 4 * corners);
  if (IS_GREEN (x, y))
    return (float3) (mad (-2, beside, sample), sample, mad (-2, above_and_below, sample));

  const float green = mad (4, AT (known, x, y), sample);
  return (float3) (sample, green, green - corners);
}

kernel __attribute__ ((reqd_work_group_size (OCL_DEBAYER_ITEMS (0), 1, 1))) void
debayer (IMAGE_ARGS (in), IMAGE_ARGS (out), int2 red, OclDebayerColor color)
{
  local FloatRun tile[TILE_RUNS];
  const Image in = IMAGE (in), out = IMAGE (out);
  const int left = get_group_id (0) * TILE_WIDTH,
            top = get_group_id (1) * TILE_HEIGHT - (red.x ^ red.y);
  const int column = get_local_id (0) % ACROSS, row = get_local_id (0) / ACROSS * STRIP;
  Field samples;

  load_tile (tile, &in, left, top);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (left + column * RUN >= out.width)
    return;

#if DIRECTIONAL
  Direction across, down;
  Field differences = { { 0 } };
#endif
  /* Each step trails the row that was read last by as many rows as it looks down. */
  FOR_RANGE (last, -HALO, STRIP - 1 + HALO) {
    read_row (samples, tile + (row + HALO) * PITCH + column + MARGIN / RUN, last);
#if DIRECTIONAL
    if (last >= -4)
      derive_row (&down, samples, last - 1, 0, 1);
    if (last >= 0) {
      derive_row (&across, samples, last - 3, 1, 0);
      add_variation (&across, last - 3, 1, 0);
      add_variation (&down, last - 3, 0, 1);
    }
    FOR_RANGE (x, -1, RUN) {
      if (last >= 4 && !IS_GREEN (x, last - 5))
        AT (differences, x, last - 5) = blend (&across, &down, x, last - 5);
    }
#else
#define differences samples
#endif

    const int y = last - HALO;
    if (y < 0)
      continue;

    const bool is_red_row = (y + red.x) % 2 == 0;
    LANES (InSample) own, green, other;
    FOR_LANES (x) {
      const float3 colors = interpolate (differences, AT (samples, x, y), x, y);
      own.lane[x] = round_sixteenths (colors.x);
      green.lane[x] = round_sixteenths (colors.y);
      other.lane[x] = round_sixteenths (colors.z);
    }
    const InRun rgb[3] = { is_red_row ? own.run : other.run, green.run,
                           is_red_row ? other.run : own.run };
    if ((uint) (top + row + y) < out.height)
      finish (&out, left + column * RUN, top + row + y, rgb, &color);
  }
}
