/* Sets of pixels as the bits of a ulong. */
#pragma once

#include "kernels/common.h"

/* OpenCL 1.2 has no ctz(). */
INLINE int
get_lowest_bit (ulong mask)
{
  return popcount (~mask & (mask - 1));
}

/* Goes through the numbers of the bits that are set, from the lowest. */
#define FOR_BITS(bit, mask)                                                                        \
  for (ulong rest = (mask), bit; rest && (bit = get_lowest_bit (rest), true); rest &= rest - 1)

/* The result of a comparison, as 16 bits. */
INLINE ulong
pack_mask (char16 mask)
{
#if NATIVE_CLANG && defined(__SSE2__)
  return __builtin_ia32_pmovmskb128 (mask);
#else
  ulong2 bytes = (as_ulong2 (mask) & 0x0101010101010101UL) * 0x0102040810204080UL >> 56;
  return bytes.x | bytes.y << 8;
#endif
}
