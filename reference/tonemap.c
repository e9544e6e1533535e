#include "reference/tonemap.h"

#include "reference/power.h"

#include <math.h>

#define REFERENCE_WHITE 203.0F
#define KNEE 0.6F

static float
weigh (const double *weights, const float *values)
{
  return (float) weights[0] * values[0] + (float) weights[1] * values[1] +
         (float) weights[2] * values[2];
}

static float
decode_pq (float signal)
{
  const float c1 = 107.0F / 128, c2 = 2413.0F / 128, c3 = 2392.0F / 128;
  float root = ref_power (signal, 32.0F / 2523);

  return ref_power ((root - c1) / (c2 - c3 * root), 8192.0F / 1305) * (10000 / REFERENCE_WHITE);
}

static float
decode_hlg (float signal)
{
  if (signal <= 0.5F)
    return signal * signal * (1.0F / 3);
  return (ref_two_to ((signal - 0.55991073F) * 8.06728566F) + 0.28466892F) * (1.0F / 12);
}

void
ref_tone_map (const RefToneMap *map, float rgb[3])
{
  float light[3], gain = 1, brightest = KNEE;

  for (int c = 0; c < 3; c++) {
    float signal = fminf (fmaxf (rgb[c], 0), 1);
    light[c] = map->transfer == REF_TRANSFER_PQ ? decode_pq (signal) : decode_hlg (signal);
  }
  if (map->transfer == REF_TRANSFER_HLG)
    gain = ref_power (weigh (map->luminance, light), 0.2F) * (1000 / REFERENCE_WHITE);
  for (long c = 0; c < 3; c++) {
    rgb[c] = weigh (&map->gamut[3 * c], light) * gain;
    brightest = fmaxf (brightest, rgb[c]);
  }

  float excess = brightest - KNEE;
  float factor = (KNEE + (1 - KNEE) * excess / (excess + (1 - KNEE))) / brightest;
  for (int c = 0; c < 3; c++)
    rgb[c] = ref_power (rgb[c] * factor, 1 / 2.4F);
}
