#include "reference/mask.h"

RefImage *
ref_mask (const RefImage *in, const RefImage *mask, const RefImage *background,
          const double value[REF_MAX_CHANNELS], bool invert)
{
  RefImage *out = ref_image_new (&in->format, in->width, in->height);

  for (int c = 0; c < out->format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++) {
        bool set = ref_image_get (mask, 0, x << in->format.sub_x[c], y << in->format.sub_y[c]) != 0;
        const RefImage *source = set != invert ? in : background;

        if (source)
          ref_image_set_bits (out, c, x, y, ref_image_get_bits (source, c, x, y));
        else
          ref_image_set (out, c, x, y, value[c]);
      }
    }
  }
  return out;
}
