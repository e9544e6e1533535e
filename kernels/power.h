/* Powers of a run of floats, to about 7 digits. They use only operations that every device rounds
 * alike, which the built-in pow() is not. */
#pragma once

#define FloatRun RUN_OF (float)

INLINE FloatRun
clip (FloatRun values, float low, float high)
{
  values = values > low ? values : low;
  return values < high ? values : high;
}

/* For a normal @x above 0. The series is that of artanh, on a mantissa between 0.71 and 1.41. */
INLINE FloatRun
log_of (FloatRun x)
{
  const RUN_OF (int) exponent = (REINTERPRET (int, x) - 0x3f3504f3) >> 23;
  const FloatRun mantissa = REINTERPRET (float, REINTERPRET (int, x) - exponent * (1 << 23));
  const FloatRun s = (mantissa - 1) / (mantissa + 1), z = s * s;

  return CONVERT (float, exponent) +
         s * (2.88539008f + z * (0.961796694f + z * (0.577078016f + z * 0.412198583f)));
}

/* 2 to the power of @x, which is cut to the range from -100 to 100. */
INLINE FloatRun
two_to (FloatRun x)
{
  x = clip (x, -100, 100);

  const FloatRun whole = (x + 0x1.8p23f) - 0x1.8p23f, f = x - whole;
  const FloatRun tail = 0.00961812911f + f * (0.00133335581f + f * 0.000154035304f);
  const FloatRun series =
      1 + f * (0.693147181f + f * (0.240226507f + f * (0.0555041087f + f * tail)));

  return REINTERPRET (float, REINTERPRET (int, series) + CONVERT (int, whole) * (1 << 23));
}

/* A @base below 2^-60 gives 0. */
INLINE FloatRun
power (FloatRun base, float exponent)
{
  return base > 0x1p-60f ? two_to (log_of (clip (base, 0x1p-60f, 0x1p60f)) * exponent) : 0;
}
