/* Prepares a frame's levels from a plane of luma, whose DEPTH is U8 or F32. Smaller levels are
 * floats, since rounding would turn the noise on a blank wall into patterns that seem to move.
 *
 * An item makes a band of rows: a GPU's has one column of it, and a CPU's has all. */

#if CPU_SHAPES
#define RUN 16
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define ROWS OCL_FLOW_BAND_ROWS
#define REACH 2
#define SIDE (2 * REACH + 1)
#define AREA (SIDE * SIDE)

/* The variance of noise is added to that of the picture, so that noise is not blown up. */
#if DEPTH == U8
#define Sample uchar
#define NOISE_VARIANCE 8
#else
#define Sample float
#define NOISE_VARIANCE 3
#endif
#define Samples RUN_OF (Sample)

DEFINE_UNALIGNED (uchar16);

/* A level that is mirrored is much larger than REACH, so one reflection is enough. */
INLINE int
find_pixel (int i, int size, bool mirrors)
{
  const int mirrored = i < 0 ? -i : i >= size ? 2 * (size - 1) - i : i;

  return clamp (mirrors ? mirrored : i, 0, size - 1);
}

/* The run at @x, and the same moved by up to REACH to either side. */
INLINE void
read_taps (Floats taps[SIDE], PLANE_ARGS (luma), int x, int y, bool mirrors)
{
  global const Sample *row =
      (global const Sample *) PLANE_ROW (luma, find_pixel (y, luma.height, mirrors));

#if CPU_SHAPES
  if (x >= REACH && x + RUN + REACH <= luma.width) {
    UNROLL
    for (int i = 0; i < SIDE; i++)
      taps[i] = CONVERT (float, UNALIGNED (global, Samples, row + x + i - REACH));
    return;
  }
#endif

  float window[RUN + 2 * REACH];
  UNROLL_ON_GPU
  for (int i = 0; i < RUN + 2 * REACH; i++)
    window[i] = row[find_pixel (x + i - REACH, luma.width, mirrors)];
  UNROLL
  for (int i = 0; i < SIDE; i++)
    taps[i] = FLOATS_AT (private, window + i);
}

#define ADD(t) (((t)[0] + (t)[4]) + ((t)[1] + (t)[3]) + (t)[2])
#define SMOOTH(t) ((((t)[0] + (t)[4]) + 4.0f * ((t)[1] + (t)[3]) + 6.0f * (t)[2]) * 0.0625f)

#if CPU_SHAPES
#define Halves float8
#define EVEN(run) (run).even
#define HALVES_AT(pointer) UNALIGNED (global, float8, pointer)
#else
#define Halves float
#define EVEN(run) (run)
#define HALVES_AT(pointer) (*(pointer))
#endif

/* Smooths by 1 4 6 4 1, and keeps the even pixels. Repeating the edges would give the outermost
 * pixels so much weight that their detail stays on every level. */
ITEM_KERNEL
halve_level (PLANE_ARGS (luma), PLANE_ARGS (smaller))
{
  const int top = get_global_id (1) * ROWS;

  for (int x = get_global_id (0); x < smaller.width; x += CPU_SHAPES ? RUN / 2 : smaller.width) {
    Halves rows[2 * ROWS + SIDE - 2];

    UNROLL_ON_GPU
    for (int i = 0; i < 2 * ROWS + SIDE - 2; i++) {
      Floats taps[SIDE];

      read_taps (taps, luma_bytes, luma, 2 * x, 2 * top + i - REACH, true);
      rows[i] = EVEN (SMOOTH (taps));
    }

    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) {
      if (top + i < smaller.height)
        HALVES_AT ((global float *) PLANE_ROW (smaller, top + i) + x) = SMOOTH (rows + 2 * i);
    }
  }
}

/* Local contrast does not change with the exposure. It is a pixel's difference from the mean of
 * the 5x5 around it, divided by their standard deviation. */
ITEM_KERNEL
normalize_contrast (PLANE_ARGS (luma), PLANE_ARGS (contrast))
{
  const int top = get_global_id (1) * ROWS;

  for (int x = get_global_id (0); x < contrast.width; x += CPU_SHAPES ? RUN : contrast.width) {
    Floats middles[ROWS + 2 * REACH], sums[ROWS + 2 * REACH], squares[ROWS + 2 * REACH];

    UNROLL_ON_GPU
    for (int i = 0; i < ROWS + 2 * REACH; i++) {
      Floats taps[SIDE];

      read_taps (taps, luma_bytes, luma, x - OCL_FLOW_MARGIN, top + i - REACH - OCL_FLOW_MARGIN,
                 false);
      middles[i] = taps[REACH];
      sums[i] = ADD (taps);
      UNROLL
      for (int j = 0; j < SIDE; j++)
        taps[j] *= taps[j];
      squares[i] = ADD (taps);
    }

    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) {
      const Floats sum = ADD (sums + i);
      const Floats variance = AREA * ADD (squares + i) - sum * sum + AREA * AREA * NOISE_VARIANCE;

      if (top + i < contrast.height)
        FLOATS_AT (global, (global float *) PLANE_ROW (contrast, top + i) + x) =
            (AREA * middles[i + REACH] - sum) * inverse_root (variance);
    }
  }
}
