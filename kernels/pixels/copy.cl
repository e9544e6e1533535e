/* Moves samples from one layout to another, dropping the DROP_BITS lowest bits of each. SWAP
 * changes the byte order of 16-bit samples. */

#include "kernels/pixels.h"

kernel void
copy (IMAGE_ARGS (in), IMAGE_ARGS (out))
{
  const Image in = IMAGE (in), out = IMAGE (out);

  FOR_ROWS (y, out, 1) {
    FOR_RUNS (x, out) {
      InRun pixels[4];
      OutRun moved[4];

      load_pixels (&in, x, y, pixels);
      FOR_CHANNELS (c) {
        if (SWAP)
          pixels[c] = pixels[c] << (InSample) 8 | pixels[c] >> (InSample) 8;
        moved[c] = CONVERT (OutSample, pixels[c] >> (InSample) DROP_BITS);
      }
      store_pixels (&out, x, y, moved);
    }
  }
}
