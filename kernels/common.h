/* What every kernel starts from. The device's options are CPU_SHAPES and GROUP_SIZE. */
#pragma once

#include "kernels/layout.h"

/* Results equal the C reference only if nothing is fused. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__ ((always_inline))
#define UNROLL _Pragma ("unroll")

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_ (a, b)

/* Short names for OclDepth and OclBorder. */
#define U8 OCL_U8
#define S8 OCL_S8
#define U16 OCL_U16
#define S16 OCL_S16
#define S32 OCL_S32
#define F32 OCL_F32
#define F64 OCL_F64
#define REFLECT_101 OCL_BORDER_REFLECT_101
#define REPLICATE OCL_BORDER_REPLICATE
#define CONSTANT OCL_BORDER_CONSTANT
#define UNDEFINED OCL_BORDER_UNDEFINED

/* The parameters that OCL_PLANE() fills, and a pointer to the start of a row. */
typedef OclPlaneLayout Plane;
#define PLANE_ARGS(name) global uchar *restrict name##_bytes, Plane name
#define PLANE_ROW(name, y) (name##_bytes + name.offset + (long) (y) *name.stride)

/* The index inside [0, size) that stands in for @i. A constant border is the caller's to test for.
 */
INLINE int
border_index (int i, int size, int border)
{
  if (border != REFLECT_101 || size == 1)
    return clamp (i, 0, size - 1);
  while (i < 0 || i >= size)
    i = i < 0 ? -i : 2 * (size - 1) - i;
  return i;
}

/* The same, but -1 where the constant stands in. */
INLINE int
find_sample (int i, int size, int border)
{
  return i >= 0 && i < size ? i : border == CONSTANT ? -1 : border_index (i, size, border);
}

/* Whether Clang compiles straight for the CPU. A driver that goes through SPIR-V also defines
 * __clang__, but may abort on a vector or a built-in function that OpenCL lacks. */
#if CPU_SHAPES && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NATIVE_CLANG 1
#else
#define NATIVE_CLANG 0
#endif

/* Asks a CPU for a cache line that is about to be needed; any address will do. Its own prefetcher
 * stops at each page, and PoCL's prefetch() does nothing. */
#if NATIVE_CLANG
#define PREFETCH(pointer, bytes_ahead)                                                             \
  __builtin_prefetch ((const void *) ((size_t) (pointer) + (bytes_ahead)))
#else
#define PREFETCH(pointer, bytes_ahead)
#endif

/* A vector at any address. An unaligned vector pointer crashes PoCL, and its vloadN is slow. */
#define DEFINE_UNALIGNED(type)                                                                     \
  typedef struct __attribute__ ((packed)) {                                                        \
    type value;                                                                                    \
  } unaligned_##type
#define UNALIGNED(space, type, pointer) (((space PASTE (unaligned_, type) *) (pointer))->value)
