/* From HDR video's samples to SDR's R'G'B' between 0 and 1, by BT.2100 and BT.2408. TRANSFER is the
 * input's transfer function. Light counts in units of the reference white. */

#include "kernels/power.h"

#define REFERENCE_WHITE 203.0f
/* Light up to this is kept, and all that is brighter shares the rest of the range. */
#define KNEE 0.6f

INLINE FloatRun
weigh (const OclReal *weights, const FloatRun values[3])
{
  return (float) weights[0] * values[0] + (float) weights[1] * values[1] +
         (float) weights[2] * values[2];
}

INLINE FloatRun
decode_pq (FloatRun signal)
{
  const FloatRun root = power (signal, 32.0f / 2523);

  return power ((root - 107.0f / 128) / (2413.0f / 128 - 2392.0f / 128 * root), 8192.0f / 1305) *
         (10000 / REFERENCE_WHITE);
}

/* The scene's light, from 0 to 1. */
INLINE FloatRun
decode_hlg (FloatRun signal)
{
  const FloatRun upper = two_to ((signal - 0.55991073f) * 8.06728566f) + 0.28466892f;

  return signal > 0.5f ? upper * (1.0f / 12) : signal * signal * (1.0f / 3);
}

INLINE void
tone_map (ValueRun pixels[4], const OclToneMapConstants *k)
{
  FloatRun stored[3], light[3], shown[3], brightest = 0;

  UNROLL
  for (int c = 0; c < 3; c++)
    stored[c] = CONVERT (float, pixels[c]) - (float) k->zero[c];
  UNROLL
  for (int c = 0; c < 3; c++) {
    const FloatRun signal = clip (weigh (k->to_rgb + 3 * c, stored), 0, 1);
    light[c] = TRANSFER == OCL_TRANSFER_PQ ? decode_pq (signal) : decode_hlg (signal);
  }

  /* HLG is shown as by a display of 1000 cd/m2, whose gamma is 1.2. */
  const FloatRun gain = TRANSFER == OCL_TRANSFER_PQ
                            ? 1
                            : power (weigh (k->luminance, light), 0.2f) * (1000 / REFERENCE_WHITE);
  UNROLL
  for (int c = 0; c < 3; c++) {
    shown[c] = weigh (k->gamut + 3 * c, light) * gain;
    brightest = shown[c] > brightest ? shown[c] : brightest;
  }

  /* One factor for all three channels keeps the hue. */
  brightest = brightest > KNEE ? brightest : KNEE;
  const FloatRun excess = brightest - KNEE;
  const FloatRun factor = (KNEE + (1 - KNEE) * excess / (excess + (1 - KNEE))) / brightest;
  UNROLL
  for (int c = 0; c < 3; c++)
    pixels[c] = CONVERT (Real, power (shown[c] * factor, 1 / 2.4f));
}
