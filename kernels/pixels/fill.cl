#include "kernels/pixels.h"

/* @area is x, y, right and bottom. Where it covers the image, @in is never read. */
kernel void
fill (IMAGE_ARGS (in), IMAGE_ARGS (out), int4 area, ulong4 values)
{
  const Image in = IMAGE (in), out = IMAGE (out);
  const OutSample value[4] = { values.x, values.y, values.z, values.w };

  FOR_ROWS (y, out, 1) {
    const int right = y >= area.y && y < area.w ? area.z : 0;

    FOR_RUNS (x, out) {
      OutRun pixels[4] = { 0 };

      if (x < area.x || min (x + RUN, out.width) > right)
        load_pixels (&in, x, y, pixels);
      const RUN_OF (int) inside = (x + LANE_NUMBERS >= area.x) & (x + LANE_NUMBERS < right);
      FOR_CHANNELS (c) {
        pixels[c] = CHOOSE_SAMPLES (inside, (OutRun) value[c], pixels[c]);
      }
      store_pixels (&out, x, y, pixels);
    }
  }
}
