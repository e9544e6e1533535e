/* What both shapes of demosaicing share: reading the mosaic, and correcting the colour. Options:
 * those of pixels.h and values.h, DIRECTIONAL, and HAS_GAMMA. Without a WORK_SIZE the colour stays.
 */

#include "kernels/pixels.h"
#include "kernels/pixels/debayer_types.h"
#include "kernels/power.h"
#include "kernels/values.h"

#define TILE_WIDTH OCL_DEBAYER_TILE_WIDTH (CPU_SHAPES)
#define TILE_HEIGHT OCL_DEBAYER_TILE_HEIGHT (CPU_SHAPES)
/* A pixel depends on the samples up to this far away. */
#define HALO (DIRECTIONAL ? 6 : 1)
#define WHITE ((1 << IN_BITS) - 1)

/* Mirroring about the edge pixels keeps the pattern. */
INLINE
RUN_OF (int) load_samples (const Image *in, int x, int y)
{
  InRun pixels[4];

  y = border_index (min (y, in->height + HALO), in->height, REFLECT_101);
  if (x >= 0 && x + RUN <= in->width) {
    load_pixels (in, x, y, pixels);
  } else {
    global const InSample *row = (global const InSample *) plane_row (in, IN_0, y);
    LANES (InSample) lanes;
    for (int i = 0; i < RUN; i++)
      lanes.lane[i] = row[border_index (min (x + i, in->width + HALO), in->width, REFLECT_101)];
    pixels[0] = lanes.run;
  }
  return CONVERT (int, decode (pixels[0]));
}

INLINE void
finish (const Image *out, int x, int y, const InRun rgb[3], const OclDebayerColor *k)
{
  const int white = (1 << OUT_BITS) - 1;
  OutRun samples[4] = { 0, 0, 0, encode ((ValueRun) (Value) white) };

#if WORK_SIZE
  FloatRun balanced[3], shown[3];

  UNROLL
  for (int c = 0; c < 3; c++)
    balanced[c] = clip ((CONVERT (float, CONVERT (int, rgb[c])) - k->black) * k->gains[c], 0, 1);
  UNROLL
  for (int c = 0; c < 3; c++) {
    shown[c] = clip (k->matrix[3 * c] * balanced[0] + k->matrix[3 * c + 1] * balanced[1] +
                         k->matrix[3 * c + 2] * balanced[2],
                     0, 1);
    if (HAS_GAMMA)
      shown[c] = power (shown[c], k->exponent);
  }
  if (!OUT_1)
    shown[0] = 0.299f * shown[0] + 0.587f * shown[1] + 0.114f * shown[2];
  UNROLL
  for (int c = 0; c < 3; c++)
    samples[c] = encode (shown[c] * (float) white);
#else
  UNROLL
  for (int c = 0; c < 3; c++)
    samples[c] = encode (rgb[c]);
#endif
  store_pixels (out, x, y, samples);
}
