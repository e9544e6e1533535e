#include "kernels/pixels.h"

typedef RUN_OF (uchar) MaskRun;
DEFINE_UNALIGNED (MaskRun);

INLINE MaskRun
load_mask (global const uchar *row, int x, int width)
{
  if (x + RUN <= width)
    return UNALIGNED (global, MaskRun, row + x);

  LANES (uchar) lanes;
  for (int i = 0; i < RUN; i++)
    lanes.lane[i] = row[min (x + i, width - 1)];
  return lanes.run;
}

/* @invert is 0 or -1. Without @has_background, @back is never read. */
kernel void
mask (IMAGE_ARGS (in), IMAGE_ARGS (back), PLANE_ARGS (stencil), IMAGE_ARGS (out),
      int has_background, ulong4 values, int invert)
{
  const Image in = IMAGE (in), back = IMAGE (back), out = IMAGE (out);

  FOR_ROWS (y, out, 1) {
    FOR_RUNS (x, out) {
      OutRun pixels[4];
      OutRun others[4] = { (OutRun) values.x, (OutRun) values.y, (OutRun) values.z,
                           (OutRun) values.w };

      load_pixels (&in, x, y, pixels);
      if (has_background)
        load_pixels (&back, x, y, others);
      const RUN_OF (int) shown =
          CONVERT (int, load_mask (PLANE_ROW (stencil, y), x, out.width) != (uchar) 0) ^ invert;
      FOR_CHANNELS (c) {
        pixels[c] = CHOOSE_SAMPLES (shown, pixels[c], others[c]);
      }
      store_pixels (&out, x, y, pixels);
    }
  }
}
