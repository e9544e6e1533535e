#include "reference/fill.h"

#include "reference/copy.h"

RefImage *
ref_fill (const RefImage *in, RefRect area, const double value[REF_MAX_CHANNELS])
{
  RefImage *out = ref_copy (in);

  for (int c = 0; c < out->format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++) {
        if (ref_rect_contains (area, x << out->format.sub_x[c], y << out->format.sub_y[c]))
          ref_image_set (out, c, x, y, value[c]);
      }
    }
  }
  return out;
}
