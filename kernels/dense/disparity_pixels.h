/* For the kernels of dense stereo that treat each pixel alike. A CPU's item has some whole rows,
 * and a GPU's has one pixel. */
#pragma once

#include "kernels/dense/disparity_types.h"
#include "kernels/groups.h"

#if CPU_SHAPES
#define RUN 16
#define FOR_PIXELS(x, y, width, height, step)                                                      \
  for (int y = get_global_id (1) * OCL_DISPARITY_CPU_ROWS,                                         \
           y##_end = min (y + OCL_DISPARITY_CPU_ROWS, height);                                     \
       y < y##_end; y++)                                                                           \
    for (int x = 0; x < (width); x += (step))
#else
#define RUN 1
#define FOR_PIXELS(x, y, width, height, step)                                                      \
  for (int x = get_global_id (0), y = get_global_id (1); x < (width) && y < (height); x = (width))
#endif

#include "kernels/runs.h"

#define Bytes RUN_OF (uchar)
#define Words RUN_OF (ushort)

#if CPU_SHAPES
DEFINE_UNALIGNED (uchar16);
DEFINE_UNALIGNED (ushort16);
#define RUN_AT(type, pointer) UNALIGNED (global, type, pointer)
#else
#define RUN_AT(type, pointer) (*(pointer))
#endif
