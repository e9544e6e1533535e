/* Halves one plane of any depth with CHANNELS samples a pixel. An item walks down a column. */

#include "kernels/common.h"

#if DEPTH == F32
#define Sample float
#define Sum float
#else
#define Sum int
#if DEPTH == U8
#define Sample uchar
#elif DEPTH == U16
#define Sample ushort
#else
#define Sample short
#endif
#endif

/* A pixel is one vector, whatever lanes it leaves unused. */
#define RUN 4
#include "kernels/runs.h"
typedef RUN_OF (Sample) Samples;
typedef RUN_OF (Sum) Sums;

INLINE Samples
swap (Samples samples)
{
#if SWAP
  return samples << (Sample) 8 | samples >> (Sample) 8;
#else
  return samples;
#endif
}

INLINE Sums
load_pixel (global const Sample *line, int x)
{
  LANES (Sample) lanes;

  FOR_LANES (c) {
    lanes.lane[c] = c < CHANNELS ? line[x * CHANNELS + c] : 0;
  }
  return CONVERT (Sum, swap (lanes.run));
}

INLINE Sums
weigh (const Sums v[5])
{
  return ((v[0] + v[4]) + (Sum) 4 * (v[1] + v[3])) + (Sum) 6 * v[2];
}

/* The five pixels from (@x, @y) on, weighed. */
INLINE Sums
sum_across (PLANE_ARGS (parent), int x, int y, bool is_inside, int border, float border_value)
{
  const int row = is_inside ? y : find_sample (y, parent.height, border);
  global const Sample *line =
      (global const Sample *) PLANE_ROW (parent, is_inside ? y : max (row, 0));
  Sums pixels[5];

  UNROLL
  for (int i = 0; i < 5; i++) {
    const int column = is_inside ? x + i : find_sample (x + i, parent.width, border);
    pixels[i] = is_inside || (row | column) >= 0 ? load_pixel (line, column) : (Sums) border_value;
  }
  return weigh (pixels);
}

/* @first is the parent's pixel where the taps of the strip's first output start. */
INLINE void
make_strip (PLANE_ARGS (parent), PLANE_ARGS (child), int x, int top, int2 first, bool is_inside,
            int rounding, int border, float border_value)
{
  Sums window[5] = { 0 };

  for (int i = 0; i < 2 * min (ROWS, child.height - top) + 3; i++) {
    UNROLL
    for (int j = 0; j < 4; j++)
      window[j] = window[j + 1];
    window[4] =
        sum_across (parent_bytes, parent, first.x, first.y + i, is_inside, border, border_value);
    if (i < 4 || i % 2 != 0)
      continue;

#if DEPTH == F32
    LANES (Sample) pixel = { weigh (window) * 0x1p-8f };
#else
    LANES (Sample) pixel = { swap (CONVERT (Sample, (weigh (window) + rounding) >> 8)) };
#endif
    UNROLL
    for (int c = 0; c < CHANNELS; c++)
      ((global Sample *) PLANE_ROW (child, top + i / 2 - 2))[x * CHANNELS + c] = pixel.lane[c];
  }
}

/* @shift is 1 along an axis whose samples are centred on odd ones of the parent. Without the hint,
 * Intel's CPU compiler vectorises the kernel again, and crashes on RGB. */
kernel __attribute__ ((vec_type_hint (int4))) void
pyramid (PLANE_ARGS (parent), PLANE_ARGS (child), int2 shift, int rounding, int border,
         float border_value)
{
  const int top = get_global_id (1) * ROWS;

  for (int x = get_global_id (0); x < child.width; x += get_global_size (0)) {
    const int2 first = 2 * (int2) (x, top) + shift - 2;

    if (min (first.x, first.y) >= 0 && first.x + 5 <= parent.width &&
        first.y + 2 * ROWS + 3 <= parent.height)
      make_strip (parent_bytes, parent, child_bytes, child, x, top, first, true, rounding, border,
                  border_value);
    else
      make_strip (parent_bytes, parent, child_bytes, child, x, top, first, false, rounding, border,
                  border_value);
  }
}
