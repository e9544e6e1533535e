/* Powers in floats, by series whose every step is rounded alike on all devices. */
#pragma once

/* @x is cut to the range from -100 to 100. */
float ref_two_to (float x);
/* A @base below 2^-60 gives 0. */
float ref_power (float base, float exponent);
/* By Newton's method, with no division. */
float ref_reciprocal (float x);
/* A start for Newton's method towards 1 / sqrt (x). */
float ref_guess_inverse_root (float x);
