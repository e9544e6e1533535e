#include "reference/power.h"

#include <math.h>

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
