/* Samples a gray picture between its pixels: at one point on a GPU, and at a vector of points on a
 * CPU, which would otherwise wait for each sample in turn. */
#pragma once

#include "kernels/common.h"

#if CPU_SHAPES
#define LANES 8
#define LANE_NUMBERS ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#define TO_FLOATS convert_float8
#define TO_INTS convert_int8
#define ANY any
#define STORE_LANES vstore8
typedef float8 Floats;
typedef int8 Ints;
#else
#define LANES 1
#define LANE_NUMBERS 0
#define TO_FLOATS convert_float
#define TO_INTS convert_int
#define ANY(condition) (condition)
#define STORE_LANES(value, index, array) ((array)[index] = (value))
typedef float Floats;
typedef int Ints;
#endif

/* These are quicker than fmin() and fmax() on a CPU. Both give @b if @a is NaN. */
#define AT_MOST(a, b) ((a) < (b) ? (a) : (b))
#define AT_LEAST(a, b) ((a) > (b) ? (a) : (b))

DEFINE_UNALIGNED (ushort);

/* It has at least two pixels each way. */
typedef struct {
  global const uchar *bytes;
  int stride, width, height;
} Gray;

typedef struct {
  Floats x, y;
} Points;

INLINE Points
advance (Points from, Floats distance, float2 direction)
{
  return (Points){ from.x + distance * direction.x, from.y + distance * direction.y };
}

/* How far inside the outermost pixels' centres a point is. */
INLINE Floats
get_clearance (Gray gray, Points at)
{
  Floats across = AT_MOST (gray.width - 1 - at.x, at.x),
         down = AT_MOST (gray.height - 1 - at.y, at.y);
  return AT_MOST (across, down);
}

/* Beyond the picture, its edge goes on. */
INLINE Floats
sample (Gray gray, Points at)
{
  Floats x = AT_LEAST (at.x, 0.0F), y = AT_LEAST (at.y, 0.0F);
  union {
    Ints all;
    int lanes[LANES];
  } column, row, square;

  x = AT_MOST (x, gray.width - 1.0F);
  y = AT_MOST (y, gray.height - 1.0F);
  column.all = TO_INTS (AT_MOST (x, gray.width - 2.0F));
  row.all = TO_INTS (AT_MOST (y, gray.height - 2.0F));
  UNROLL
  for (int i = 0; i < LANES; i++) {
    global const uchar *pixel = gray.bytes + (long) row.lanes[i] * gray.stride + column.lanes[i];
    square.lanes[i] = UNALIGNED (global const, ushort, pixel) |
                      (uint) UNALIGNED (global const, ushort, pixel + gray.stride) << 16;
  }

  Floats a = TO_FLOATS (square.all & 0xff), b = TO_FLOATS (square.all >> 8 & 0xff);
  Floats c = TO_FLOATS (square.all >> 16 & 0xff), d = TO_FLOATS (square.all >> 24 & 0xff);
  Floats right = x - TO_FLOATS (column.all);
  Floats above = a + right * (b - a), below = c + right * (d - c);
  return above + (y - TO_FLOATS (row.all)) * (below - above);
}
