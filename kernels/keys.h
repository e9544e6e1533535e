/* Keys compare as unsigned integers the way that their scores compare as floats. The host has the
 * same in ocl_score_to_key() and ocl_score_from_key(). */
#pragma once

#include "kernels/common.h"

INLINE uint
to_key (float score)
{
  return as_uint (score) ^ (as_uint (as_int (score) >> 31) | 0x80000000u);
}

INLINE float
from_key (uint key)
{
  return as_float (key ^ (as_uint (as_int (~key) >> 31) | 0x80000000u));
}
