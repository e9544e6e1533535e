/* Turns luma into local contrast, which does not change with the exposure: a pixel's difference
 * from the mean of the 5x5 around it, divided by their standard deviation. */

#include "kernels/flow/flow_types.h"

#if CPU_SHAPES
#define RUN OCL_FLOW_CONTRAST_RUN
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define REACH 2
#define SIDE (2 * REACH + 1)
#define AREA (SIDE * SIDE)
/* This is added to the variance, so that noise is not blown up. */
#define NOISE_VARIANCE 8

DEFINE_UNALIGNED (uchar16);

typedef struct {
  Ints middle, sum, squares;
} Row;

INLINE Row
sum_row (global const uchar *pixels, int x, int width)
{
  Row row = { 0 };
#if CPU_SHAPES
  uchar window[RUN + 2 * REACH];

  if (x >= REACH && x + RUN + REACH <= width) {
    UNALIGNED (private, uchar16, window) = UNALIGNED (global, uchar16, pixels + x - REACH);
    UNALIGNED (private, uchar16, window + 2 * REACH) =
        UNALIGNED (global, uchar16, pixels + x + REACH);
  } else {
    for (int i = 0; i < RUN + 2 * REACH; i++)
      window[i] = pixels[clamp (x + i - REACH, 0, width - 1)];
  }
#endif

  UNROLL
  for (int i = 0; i < SIDE; i++) {
#if CPU_SHAPES
    const Ints value = CONVERT (int, UNALIGNED (private, uchar16, window + i));
#else
    const Ints value = pixels[clamp (x + i - REACH, 0, width - 1)];
#endif
    row.middle = i == REACH ? value : row.middle;
    row.sum += value;
    row.squares += value * value;
  }
  return row;
}

ITEM_KERNEL
normalize_contrast (PLANE_ARGS (luma), PLANE_ARGS (contrast))
{
  const int top = get_global_id (1) * OCL_FLOW_CONTRAST_ROWS;

  for (int x = get_global_id (0); x < contrast.width; x += CPU_SHAPES ? RUN : contrast.width) {
    Row rows[OCL_FLOW_CONTRAST_ROWS + 2 * REACH];

    UNROLL_ON_GPU
    for (int i = 0; i < OCL_FLOW_CONTRAST_ROWS + 2 * REACH; i++) {
      const int y = clamp (top + i - REACH - OCL_FLOW_MARGIN, 0, luma.height - 1);
      rows[i] = sum_row (PLANE_ROW (luma, y), x - OCL_FLOW_MARGIN, luma.width);
    }

    UNROLL_ON_GPU
    for (int i = 0; i < OCL_FLOW_CONTRAST_ROWS; i++) {
      Ints sum = 0, squares = 0;

      UNROLL
      for (int j = 0; j < SIDE; j++) {
        sum += rows[i + j].sum;
        squares += rows[i + j].squares;
      }
      const Ints variance = AREA * squares - sum * sum + AREA * AREA * NOISE_VARIANCE;
      if (top + i < contrast.height)
        FLOATS_AT (global, (global float *) PLANE_ROW (contrast, top + i) + x) =
            CONVERT (float, AREA *rows[i + REACH].middle - sum) *
            inverse_root (CONVERT (float, variance));
    }
  }
}
