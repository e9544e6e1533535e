/* Halves a plane of uint8 on a CPU, a row at a time, in the order that its caches like: first down
 * five rows into a line of sums, then across that line. Every sum fits 16 bits. */

#include "kernels/common.h"

/* The outputs that one line of sums serves. */
#define CHUNK 1024

DEFINE_UNALIGNED (ushort16);
DEFINE_UNALIGNED (uchar16);

#define WEIGH(a, b, c, d, e) ((a) + (e) + (ushort) 4 * ((b) + (d)) + (ushort) 6 * (c))

typedef struct {
  global const uchar *lines[5];
  bool is_constant[5];
  int width, border, border_value;
} Window;

INLINE ushort
sum_column (const Window *window, int x)
{
  const int column = find_sample (x, window->width, window->border);
  ushort v[5];

  UNROLL
  for (int i = 0; i < 5; i++)
    v[i] = column < 0 || window->is_constant[i] ? window->border_value : window->lines[i][column];
  return WEIGH (v[0], v[1], v[2], v[3], v[4]);
}

/* The sums of 32 columns from @x. The low bytes' sums are what the high ones leave of the total. */
INLINE void
sum_columns (const Window *window, int x, bool has_constant, ushort *even, ushort *odd)
{
  ushort16 v[5];

  /* The first three rows served the output above. */
  PREFETCH (window->lines[3] + x, 1024);
  PREFETCH (window->lines[4] + x, 1024);
  UNROLL
  for (int i = 0; i < 5; i++)
    v[i] = has_constant && window->is_constant[i]
               ? (ushort16) (window->border_value * 0x101)
               : UNALIGNED (global, ushort16, window->lines[i] + x);
  const ushort16 high = WEIGH (v[0] >> (ushort) 8, v[1] >> (ushort) 8, v[2] >> (ushort) 8,
                               v[3] >> (ushort) 8, v[4] >> (ushort) 8);
  UNALIGNED (private, ushort16, odd) = high;
  UNALIGNED (private, ushort16, even) = WEIGH (v[0], v[1], v[2], v[3], v[4]) - (high << (ushort) 8);
}

/* Entry i of the line is the sums of the columns @x + 2 * i and the next. */
INLINE void
sum_line (const Window *window, int x, int count, bool has_constant, ushort *even, ushort *odd)
{
  int first = x < 0 ? 1 : 0, end = min (count, (window->width - x) / 2);

  if (end - first < 16) {
    first = end = 0;
  } else {
    for (int i = first; i < end - 16; i += 16)
      sum_columns (window, x + 2 * i, has_constant, even + i, odd + i);
    sum_columns (window, x + 2 * (end - 16), has_constant, even + end - 16, odd + end - 16);
  }

  for (int i = first > 0 ? 0 : end; i < count; i = i + 1 == first ? end : i + 1) {
    even[i] = sum_column (window, x + 2 * i);
    odd[i] = sum_column (window, x + 2 * i + 1);
  }
}

INLINE void
finish_16 (const ushort *even, const ushort *odd, ushort rounding, global uchar *to)
{
#define SUMS(at) UNALIGNED (private, ushort16, at)
  UNALIGNED (global, uchar16, to) = convert_uchar16 (
      (WEIGH (SUMS (even), SUMS (odd), SUMS (even + 1), SUMS (odd + 1), SUMS (even + 2)) +
       rounding) >>
      (ushort) 8);
}

kernel void
pyramid_rows (PLANE_ARGS (parent), PLANE_ARGS (child), int2 shift, int rounding, int border,
              float border_value)
{
  ushort even[CHUNK + 2], odd[CHUNK + 2];
  Window window = { .width = parent.width, .border = border, .border_value = border_value };

  for (int y = get_global_id (1) * ROWS, bottom = min (y + ROWS, child.height); y < bottom; y++) {
    bool has_constant = false;
    UNROLL
    for (int i = 0; i < 5; i++) {
      const int row = find_sample (2 * y + shift.y + i - 2, parent.height, border);
      window.lines[i] = PLANE_ROW (parent, max (row, 0));
      has_constant |= window.is_constant[i] = row < 0;
    }

    for (int x = 0; x < child.width; x += CHUNK) {
      const int count = min (CHUNK, child.width - x);
      global uchar *to = PLANE_ROW (child, y) + x;

      if (has_constant)
        sum_line (&window, 2 * x + shift.x - 2, count + 2, true, even, odd);
      else
        sum_line (&window, 2 * x + shift.x - 2, count + 2, false, even, odd);

      if (count >= 16) {
        for (int i = 0; i < count - 16; i += 16)
          finish_16 (even + i, odd + i, rounding, to + i);
        finish_16 (even + count - 16, odd + count - 16, rounding, to + count - 16);
      } else {
        for (int i = 0; i < count; i++)
          to[i] = (WEIGH (even[i], odd[i], even[i + 1], odd[i + 1], even[i + 2]) + rounding) >> 8;
      }
    }
  }
}
