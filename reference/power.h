/* Powers in floats, by series whose every step is rounded alike on all devices. */
#pragma once

/* @x is cut to the range from -100 to 100. */
float ref_two_to (float x);
/* A @base below 2^-60 gives 0. */
float ref_power (float base, float exponent);
