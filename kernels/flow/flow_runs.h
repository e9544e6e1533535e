/* What the kernels of optical flow share. A kernel defines RUN before it includes this. */
#pragma once

#include "kernels/flow/flow_types.h"
#include "kernels/groups.h"
#include "kernels/runs.h"

#define Floats RUN_OF (float)
#define Ints RUN_OF (int)

#if RUN == 1
#define FLOATS_AT(space, pointer) (*(pointer))
#else
DEFINE_UNALIGNED (float4);
DEFINE_UNALIGNED (float8);
DEFINE_UNALIGNED (float16);
#define FLOATS_AT(space, pointer) UNALIGNED (space, Floats, pointer)
#endif

#define FLOW_AT(name, x, y) (((global float2 *) PLANE_ROW (name, y))[x])
/* The address of a contrast plane's sample. The plane's layout includes the margin. */
#define CONTRAST_AT(name, x, y)                                                                    \
  ((global const float *) PLANE_ROW (name, (y) + OCL_FLOW_MARGIN) + (x) + OCL_FLOW_MARGIN)

#define LERP(from, to, share) ((from) + (share) * ((to) - (from)))

/* Only with constant indexes does a GPU keep an array in registers. */
#if CPU_SHAPES
#define UNROLL_ON_GPU
#else
#define UNROLL_ON_GPU UNROLL
#endif

/* A CPU's item has some whole rows, and a GPU's has one pixel. */
#if CPU_SHAPES
#define FOR_RUNS(x, y, width, height)                                                              \
  for (int y = get_global_id (1) * OCL_FLOW_CPU_ROWS,                                              \
           y##_end = min (y + OCL_FLOW_CPU_ROWS, height);                                          \
       y < y##_end; y++)                                                                           \
    for (int x = 0; x < (width); x += RUN)
#else
#define FOR_RUNS(x, y, width, height)                                                              \
  for (int x = get_global_id (0), y = get_global_id (1); x < (width) && y < (height); x = (width))
#endif

/* Devices round division and square roots differently. These two guess from the bits and take
 * Newton's steps, which gives the same result everywhere. @x is positive. */
INLINE Floats
reciprocal (Floats x)
{
  Floats y = REINTERPRET (float, 0x7ef311c7 - REINTERPRET (int, x));

  UNROLL
  for (int i = 0; i < 3; i++)
    y *= 2.0f - x * y;
  return y;
}

/* Right to 0.2 %, which is enough for a weight. */
INLINE Floats
inverse_root (Floats x)
{
  const Floats y = REINTERPRET (float, 0x5f375a86 - (REINTERPRET (int, x) >> 1));

  return y * (1.5f - 0.5f * x * y * y);
}

/* The whole part of @x, rounded down. Some drivers call a function for floor(). */
INLINE int
round_down (float x)
{
  const int whole = (int) x;

  return whole - (x < whole);
}

/* Interleaves runs of 1 or 4. */
#if RUN == 1
#define STORE_PAIRS(pointer, u, v) vstore2 ((float2) (u, v), 0, pointer)
#else
#define STORE_PAIRS(pointer, u, v)                                                                 \
  (UNALIGNED (global, float8, pointer) = ((float8) (u, v)).s04152637)
#endif
