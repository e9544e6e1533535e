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
/* With ?: in its place, Oclgrind gives 255. */
#define ONE_IF(condition) select ((Words) 0, (Words) 1, condition)
#else
#define RUN_AT(type, pointer) (*(pointer))
#define ONE_IF(condition) (condition)
#endif

#define ROW(name, y) ((global ushort *) PLANE_ROW (name, y))

INLINE int
get_candidate (ushort match)
{
  return (match / 2 + OCL_MATCH_STEPS / 2 - 1) / OCL_MATCH_STEPS;
}
