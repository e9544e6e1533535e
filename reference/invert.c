#include "reference/invert.h"

RefImage *
ref_invert (const RefImage *in, unsigned channels)
{
  RefImage *out = ref_image_new (&in->format, in->width, in->height);

  for (int c = 0; c < out->format.n_channels; c++) {
    uint64_t flipped = channels & (1U << c) ? UINT64_MAX >> (64 - in->format.bits) : 0;

    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++)
        ref_image_set_bits (out, c, x, y, ref_image_get_bits (in, c, x, y) ^ flipped);
    }
  }
  return out;
}
