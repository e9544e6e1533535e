/* Halves one plane of any depth with CHANNELS samples a pixel. An item walks down a column. */

#include "common.h"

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

#define FOR_CHANNELS(c)                                                                            \
  UNROLL                                                                                           \
  for (int c = 0; c < CHANNELS; c++)

INLINE Sample
swap (Sample sample)
{
#if SWAP
  return sample << 8 | sample >> 8;
#else
  return sample;
#endif
}

INLINE Sum
weigh (const Sum v[5])
{
  return ((v[0] + v[4]) + 4 * (v[1] + v[3])) + 6 * v[2];
}

/* @shift is 1 along an axis whose samples are centred on odd ones of the parent. */
kernel void
pyramid (PLANE_ARGS (parent), PLANE_ARGS (child), int2 shift, int rounding, int border,
         float border_value)
{
  const int top = get_global_id (1) * ROWS, bottom = min (top + ROWS, child.height);

  for (int x = get_global_id (0); x < child.width; x += get_global_size (0)) {
    Sum window[CHANNELS][5] = { { 0 } };
    int columns[5];

    UNROLL
    for (int i = 0; i < 5; i++)
      columns[i] = find_sample (2 * x + shift.x + i - 2, parent.width, border);

    for (int row = 2 * top - 2; row <= 2 * bottom; row++) {
      const int source = find_sample (row + shift.y, parent.height, border);
      global const Sample *line = (global const Sample *) PLANE_ROW (parent, max (source, 0));

      FOR_CHANNELS (c) {
        Sum across[5];
        UNROLL
        for (int i = 0; i < 5; i++)
          across[i] = (source | columns[i]) < 0
                          ? (Sum) border_value
                          : (Sum) swap (line[max (columns[i], 0) * CHANNELS + c]);
        UNROLL
        for (int i = 0; i < 4; i++)
          window[c][i] = window[c][i + 1];
        window[c][4] = weigh (across);
      }
      if (row % 2 != 0 || row < 2 * top + 2)
        continue;

      global Sample *pixel = (global Sample *) PLANE_ROW (child, row / 2 - 1) + x * CHANNELS;
      FOR_CHANNELS (c) {
#if DEPTH == F32
        pixel[c] = weigh (window[c]) * 0x1p-8f;
#else
        pixel[c] = swap ((weigh (window[c]) + rounding) >> 8);
#endif
      }
    }
  }
}
