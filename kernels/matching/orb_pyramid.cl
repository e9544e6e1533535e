/* Makes one level of ORB's pyramid from the level before it, by bilinear interpolation with weights
 * of 8 bits. An item takes a run of columns and walks down a band of rows. Options: RUN, ROWS. */

#include "kernels/groups.h"
#include "kernels/runs.h"

typedef RUN_OF (uint) Sums;

/* Where output pixel @i lies in the input, in 1/256 of a pixel. @step has 32 fraction bits. */
INLINE int
find_source (int i, long step)
{
  return (int) (((2 * i + 1) * step - (1L << 32) + (1L << 24)) >> 25);
}

INLINE Sums
blend_down (Sums upper, Sums lower, int weight)
{
  return (upper * (uint) (256 - weight) + lower * (uint) weight + 32768) >> 16;
}

#if RUN == 1
typedef struct {
  int left, right;
  uint weight;
} Taps;

INLINE Taps
find_taps (int x, long step, int width)
{
  const int source = find_source (x, step);
  Taps taps;

  taps.left = source >> 8;
  taps.right = min (taps.left + 1, width - 1);
  taps.weight = source & 255;
  return taps;
}

INLINE Sums
blend_across (global const uchar *row, const Taps *taps)
{
  return row[taps->left] * (256 - taps->weight) + row[taps->right] * taps->weight;
}

#define STORE(pointer, sums) (*(pointer) = (uchar) (sums))
#else
DEFINE_UNALIGNED (uchar16);

/* The taps of eight pixels usually lie within 16 bytes, so one load and one shuffle fetch them. */
typedef struct {
  union {
    uchar16 halves[2];
    uchar each[2 * RUN];
  } picks;
  LANES (ushort) weights;
  int columns[2 * RUN]; /* The left and the right tap of each pixel. */
  bool shuffles;
} Taps;

INLINE Taps
find_taps (int x, long step, int width)
{
  Taps taps;

  for (int i = 0; i < RUN; i++) {
    const int source = find_source (x + i, step);
    taps.columns[2 * i] = min (source >> 8, width - 1);
    taps.columns[2 * i + 1] = min ((source >> 8) + 1, width - 1);
    taps.weights.lane[i] = source & 255;
  }
  for (int i = 0; i < 2 * RUN; i++)
    taps.picks.each[i] = taps.columns[i] - taps.columns[i & 16];
  taps.shuffles = taps.columns[15] - taps.columns[0] < 16 &&
                  taps.columns[31] - taps.columns[16] < 16 && taps.columns[16] + 16 <= width;
  return taps;
}

INLINE uchar16
pick (global const uchar *pixels, uchar16 picks)
{
  const uchar16 loaded = UNALIGNED (global const, uchar16, pixels);
#if defined(__clang__) && defined(__SSSE3__)
  /* PoCL's shuffle() moves one byte at a time. */
  typedef char Bytes __attribute__ ((vector_size (16)));
  return __builtin_astype (
      __builtin_ia32_pshufb128 (__builtin_astype (loaded, Bytes), __builtin_astype (picks, Bytes)),
      uchar16);
#else
  return shuffle (loaded, picks);
#endif
}

INLINE Sums
blend_across (global const uchar *row, const Taps *taps)
{
  /* Each lane has the left tap in its low byte. */
  ushort16 pairs;

  if (taps->shuffles) {
    pairs = (ushort16) (as_ushort8 (pick (row + taps->columns[0], taps->picks.halves[0])),
                        as_ushort8 (pick (row + taps->columns[16], taps->picks.halves[1])));
  } else {
    LANES (ushort) loaded;
    for (int i = 0; i < RUN; i++)
      loaded.lane[i] = row[taps->columns[2 * i]] | row[taps->columns[2 * i + 1]] << 8;
    pairs = loaded.run;
  }
  return CONVERT (uint, (pairs & (ushort) 255) * ((ushort) 256 - taps->weights.run) +
                            (pairs >> 8) * taps->weights.run);
}

#define STORE(pointer, sums) (UNALIGNED (global, uchar16, pointer) = CONVERT (uchar, sums))
#endif

/* The output's rows are padded to a whole run. */
ITEM_KERNEL
shrink (PLANE_ARGS (in), PLANE_ARGS (out), long step_x, long step_y)
{
  const int x = get_global_id (0) * RUN, top = get_global_id (1) * ROWS;
  if (x >= out.width)
    return;

  const Taps taps = find_taps (x, step_x, in.width);
  for (int y = top; y < min (top + ROWS, out.height); y++) {
    const int source = find_source (y, step_y);
    global const uchar *upper = PLANE_ROW (in, source >> 8);
    global const uchar *lower = PLANE_ROW (in, min ((source >> 8) + 1, in.height - 1));

    PREFETCH (upper + (find_source (x, step_x) >> 8), 128);
    PREFETCH (lower + (find_source (x, step_x) >> 8), 128);
    PREFETCH (PLANE_ROW (out, y) + x, 128);
    STORE (PLANE_ROW (out, y) + x,
           blend_down (blend_across (upper, &taps), blend_across (lower, &taps), source & 255));
  }
}
