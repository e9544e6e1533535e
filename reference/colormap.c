#include "reference/colormap.h"

#include <math.h>

static float
saturate (float value)
{
  return fminf (fmaxf (value, 0), 1);
}

static float
get_scale_level (float position, int channel)
{
  return saturate (1.5F - fabsf (4 * saturate (position) - (float) (3 - channel)));
}

static float
get_direction (float x, float y)
{
  float longer = fmaxf (fabsf (x), fabsf (y)), shorter = fminf (fabsf (x), fabsf (y));
  float slope = longer > 0x1p-60F ? shorter / longer : shorter;
  float turns = slope * (0.125F + 0.0435F * (1 - slope));

  if (fabsf (y) > fabsf (x))
    turns = 0.25F - turns;
  if (x < 0)
    turns = 0.5F - turns;
  return y < 0 ? 1 - turns : turns;
}

static float
ramp (float hue, float from, float to)
{
  return saturate ((hue - from) * (1 / (to - from)));
}

static float
get_wheel_level (float x, float y, float gain, int channel)
{
  float hue = 55 * get_direction (x, y);
  float length = saturate (sqrtf ((x * gain) * (x * gain) + (y * gain) * (y * gain)));
  float rim[] = { ramp (hue, 21, 15) + ramp (hue, 36, 49), ramp (hue, 0, 15) * ramp (hue, 36, 25),
                  ramp (hue, 21, 25) * ramp (hue, 55, 49) };

  return 1 - length * (1 - rim[channel]);
}

RefImage *
ref_colormap (const RefImage *map, double low, double high, int n_channels)
{
  RefFormat format = ref_format_plain (REF_U8, n_channels);
  RefImage *picture = ref_image_new (&format, map->width, map->height);
  bool is_pair = map->format.n_channels == 2;
  float gain = (float) (1 / (high - low));

  for (int y = 0; y < map->height; y++) {
    for (int x = 0; x < map->width; x++) {
      float first = (float) ref_image_get (map, 0, x, y);
      float second = is_pair ? (float) ref_image_get (map, 1, x, y) : 0;

      for (int c = 0; c < 3 && isfinite (first) && isfinite (second); c++) {
        float level = is_pair ? get_wheel_level (first, second, gain, c)
                              : get_scale_level ((first - (float) low) * gain, c);
        ref_image_set (picture, c, x, y, floorf (level * 255 + 0.5F));
      }
      if (n_channels == 4)
        ref_image_set (picture, 3, x, y, 255);
    }
  }
  return picture;
}
