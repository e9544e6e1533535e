#include "reference/power.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static float
evaluate (const float *coefficients, int count, float x)
{
  float sum = coefficients[count - 1];

  for (int i = count - 2; i >= 0; i--)
    sum = coefficients[i] + x * sum;
  return sum;
}

static float
log_of (float x)
{
  static const float artanh[] = { 2.88539008F, 0.961796694F, 0.577078016F, 0.412198583F };
  int exponent;
  float mantissa = frexpf (x, &exponent);

  if (mantissa < 0.70710677F) {
    mantissa *= 2;
    exponent--;
  }

  float s = (mantissa - 1) / (mantissa + 1);
  return (float) exponent + s * evaluate (artanh, 4, s * s);
}

float
ref_two_to (float x)
{
  static const float taylor[] = {
    1, 0.693147181F, 0.240226507F, 0.0555041087F, 0.00961812911F, 0.00133335581F, 0.000154035304F
  };

  x = fminf (fmaxf (x, -100), 100);
  return ldexpf (evaluate (taylor, 7, x - rintf (x)), (int) rintf (x));
}

float
ref_power (float base, float exponent)
{
  return base > 0x1p-60F ? ref_two_to (log_of (fminf (base, 0x1p60F)) * exponent) : 0;
}

/* The float whose bits are @magic less those of @x, shifted right. */
static float
guess (uint32_t magic, float x, int shift)
{
  uint32_t bits;

  memcpy (&bits, &x, sizeof bits);
  bits = magic - (bits >> shift);
  memcpy (&x, &bits, sizeof bits);
  return x;
}

float
ref_reciprocal (float x)
{
  float y = guess (0x7ef311c7, x, 0);

  for (int i = 0; i < 3; i++)
    y = y * (2 - x * y);
  return y;
}

float
ref_guess_inverse_root (float x)
{
  return guess (0x5f375a86, x, 1);
}
