/* Paints a map of one or two channels of float32. */

#include "kernels/pixels.h"

#define Floats RUN_OF (float)
#define IS_PAIR (IN_1 != 0)

INLINE Floats
saturate (Floats values)
{
  values = values > 0.0f ? values : 0.0f;
  return values < 1.0f ? values : 1.0f;
}

/* From dark blue at 0, over cyan and yellow, to dark red at 1. */
INLINE void
get_scale_color (Floats position, Floats rgb[3])
{
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = saturate (1.5f - fabs (4.0f * saturate (position) - (3 - c)));
}

/* In turns from the x axis towards the y axis, within 0.001. */
INLINE Floats
get_direction (Floats x, Floats y)
{
  const Floats across = fabs (x), down = fabs (y);
  const Floats longer = across > down ? across : down, shorter = across > down ? down : across;
  const Floats slope = shorter / (longer > 0x1p-60f ? longer : 1.0f);
  Floats turns = slope * (0.125f + 0.0435f * (1.0f - slope));

  turns = down > across ? 0.25f - turns : turns;
  turns = x < 0.0f ? 0.5f - turns : turns;
  return y < 0.0f ? 1.0f - turns : turns;
}

/* Goes from 0 at @from to 1 at @to. */
#define RAMP(hue, from, to) saturate (((hue) - (from)) * (1.0f / ((to) - (from))))

/* The Middlebury benchmark's wheel of 55 hues, which is white in the middle. */
INLINE void
get_wheel_color (Floats x, Floats y, float gain, Floats rgb[3])
{
  const Floats hue = 55.0f * get_direction (x, y);
  const Floats length = saturate (sqrt ((x * gain) * (x * gain) + (y * gain) * (y * gain)));

  rgb[0] = RAMP (hue, 21, 15) + RAMP (hue, 36, 49);
  rgb[1] = RAMP (hue, 0, 15) * RAMP (hue, 36, 25);
  rgb[2] = RAMP (hue, 21, 25) * RAMP (hue, 55, 49);
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = 1.0f - length * (1.0f - rgb[c]);
}

kernel void
paint_map (IMAGE_ARGS (in), IMAGE_ARGS (out), float low, float gain)
{
  const Image in = IMAGE (in), out = IMAGE (out);

  FOR_ROWS (y, out, 1) {
    FOR_RUNS (x, out) {
      InRun samples[4];
      OutRun pixels[4];
      Floats rgb[3];

      load_pixels (&in, x, y, samples);
      const Floats first = REINTERPRET (float, samples[0]),
                   second = REINTERPRET (float, samples[1]);
      if (IS_PAIR)
        get_wheel_color (first, second, gain, rgb);
      else
        get_scale_color ((first - low) * gain, rgb);

      UNROLL
      for (int c = 0; c < 3; c++) {
        const Floats level = (fabs (first) <= FLT_MAX) & (fabs (second) <= FLT_MAX) ? rgb[c] : 0.0f;
        pixels[c] = CONVERT (uchar, CONVERT (int, level * 255.0f + 0.5f));
      }
      pixels[3] = UCHAR_MAX;
      store_pixels (&out, x, y, pixels);
    }
  }
}
