/* Products of 16-bit numbers, for which a CPU has single instructions. */
#pragma once

#if CPU_SHAPES
/* The sums of the products of neighbouring lanes. In a larger expression Clang misses the
 * instruction for this, so it is given its name. */
INLINE int8
multiply_pairs (short16 a, short16 b)
{
#if NATIVE_CLANG && defined(__AVX2__)
  return __builtin_ia32_pmaddwd256 (a, b);
#else
  int16 products = convert_int16 (a) * convert_int16 (b);
  return products.even + products.odd;
#endif
}

/* volatile keeps @b from being widened ahead of a loop, which would halve the lanes. */
INLINE ushort16
multiply_high (ushort16 a, volatile ushort16 b)
{
  return convert_ushort16 ((convert_uint16 (a) * convert_uint16 (b)) >> 16);
}
#else
#define multiply_high(a, b) (((a) * (b)) >> 16)
#endif
