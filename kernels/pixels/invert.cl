#include "kernels/pixels.h"

kernel void
invert (IMAGE_ARGS (in), IMAGE_ARGS (out), ulong4 flips)
{
  const Image in = IMAGE (in), out = IMAGE (out);
  const OutSample flip[4] = { flips.x, flips.y, flips.z, flips.w };

  FOR_ROWS (y, out, 1) {
    FOR_RUNS (x, out) {
      OutRun pixels[4];

      load_pixels (&in, x, y, pixels);
      FOR_CHANNELS (c) {
        pixels[c] ^= flip[c];
      }
      store_pixels (&out, x, y, pixels);
    }
  }
}
