#include "reference/copy.h"

RefImage *
ref_copy (const RefImage *in)
{
  RefImage *out = ref_image_new (&in->format, in->width, in->height);

  for (int c = 0; c < out->format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++)
        ref_image_set_bits (out, c, x, y, ref_image_get_bits (in, c, x, y));
    }
  }
  return out;
}

RefImage *
ref_copy_top_bits (const RefImage *in, int c)
{
  RefImage *out = ref_image_new_gray (in->width, in->height);

  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++)
      ref_image_set_bits (out, 0, x, y, ref_image_get_bits (in, c, x, y) >> (in->format.bits - 8));
  }
  return out;
}
