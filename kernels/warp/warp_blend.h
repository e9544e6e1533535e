/* Makes an output sample from its taps, for warp.cl. */
#pragma once

#include "kernels/warp/warp_layers.h"

/* A whole sample, in the unit of positions and fractions. */
#define ONE (1 << OCL_WARP_FRACTION_BITS)

INLINE Words
weigh (Words first, Words second, Words fraction)
{
  return first * (ONE - fraction) + second * fraction;
}

#if NATIVE_CLANG
typedef ushort Halves __attribute__ ((ext_vector_type (2 * RUN)));
#define AS_HALVES(words) __builtin_astype (words, Halves)

INLINE Halves
weigh_halves (Halves first, Halves second, Halves fraction)
{
  return (first << 8) + (second - first) * fraction;
}

/* The same result as below for the four bytes of a word, in the 16-bit lanes that a CPU multiplies
 * fastest. The rows' sums fill a lane, so their high and low bytes are weighed apart. */
INLINE Words
blend_bytes (const Words above[2], const Words below[2], Words across, Words down)
{
  const Halves x = AS_HALVES (across | across << 16), y = AS_HALVES (down | down << 16);
  const ushort low = 0xff, rounding = ONE / 2;
  Halves result = 0;

  UNROLL
  for (ushort shift = 0; shift <= 8; shift += 8) {
    const Halves top =
        weigh_halves (AS_HALVES (above[0]) >> shift & low, AS_HALVES (above[1]) >> shift & low, x);
    const Halves bottom =
        weigh_halves (AS_HALVES (below[0]) >> shift & low, AS_HALVES (below[1]) >> shift & low, x);
    const Halves sum =
        weigh_halves (top >> 8, bottom >> 8, y) + (weigh_halves (top & low, bottom & low, y) >> 8);
    result |= (sum + rounding) >> 8 << shift;
  }
  return __builtin_astype (result, Words);
}
#endif

/* The sums fit 32 bits, so the result is rounded only once. */
INLINE Words
blend_bilinear (const Words above[2], const Words below[2], Words across, Words down, int layer)
{
  Words result = 0;

#if NATIVE_CLANG
  if (SAMPLE_SIZE == 1 && SIZE (layer) > 2)
    return blend_bytes (above, below, across, down);
#endif
  FOR_SAMPLES (s, layer)
  {
    Words top, bottom;
    if (SAMPLE_SIZE == 1 && SIZE (layer) > 2) {
      /* One multiplication weighs two bytes, 16 bits apart. */
      const uint shift = 8 * (s & 1), mask = 0xff00ff;
      top = weigh (above[0] >> shift & mask, above[1] >> shift & mask, across);
      bottom = weigh (below[0] >> shift & mask, below[1] >> shift & mask, across);
      top = s < 2 ? top & 0xffff : top >> 16;
      bottom = s < 2 ? bottom & 0xffff : bottom >> 16;
    } else {
      top = weigh (unpack (above[0], s), unpack (above[1], s), across);
      bottom = weigh (unpack (below[0], s), unpack (below[1], s), across);
    }
    result |= pack ((weigh (top, bottom, down) + ONE * ONE / 2) / (ONE * ONE), s);
  }
  return result;
}

/* Keys's cubic with a = -0.75, as in OpenCV. */
INLINE void
find_cubic_weights (Words fraction, RUN_OF (float) weights[4])
{
  const RUN_OF (float) t = CONVERT (float, REINTERPRET (int, fraction)) * (1.0f / ONE),
                       u = 1.0f - t;

  weights[0] = -0.75f * t * u * u;
  weights[1] = (1.25f * t - 2.25f) * t * t + 1.0f;
  weights[2] = (1.25f * u - 2.25f) * u * u + 1.0f;
  weights[3] = -0.75f * u * t * t;
}

INLINE
RUN_OF (float) weigh_cubic (const Words taps[4], int s, const RUN_OF (float) weights[4])
{
  RUN_OF (float) sum = weights[0] * CONVERT (float, REINTERPRET (int, unpack (taps[0], s)));

  UNROLL
  for (int i = 1; i < 4; i++)
    sum += weights[i] * CONVERT (float, REINTERPRET (int, unpack (taps[i], s)));
  return sum;
}

INLINE Words
round_and_saturate (RUN_OF (float) values)
{
  const float highest = (1 << BITS) - 1;

  values = values > 0.0f ? values : 0.0f;
  return REINTERPRET (uint, CONVERT (int, (values < highest ? values : highest) + 0.5f));
}
