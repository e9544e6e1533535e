#include "reference/user.h"

RefPixel
ref_user_pixel (RefInput in, int x, int y)
{
  const RefImage *image = in.image;
  RefPixel pixel = { 0 };

  x = ref_border_index (x, image->width, REF_BORDER_REPLICATE);
  y = ref_border_index (y, image->height, REF_BORDER_REPLICATE);
  for (int c = 0; c < image->format.n_channels; c++) {
    const RefChannel *channel = &image->channels[c];
    int row = (y + channel->phase_y) >> image->format.sub_y[c];

    if (in.is_interlaced)
      row = 2 * (y / 2 >> image->format.sub_y[c]) + y % 2;
    if (row >= channel->height)
      row -= 2;
    pixel.channels[c] =
        (float) ref_image_get (image, c, (x + channel->phase_x) >> image->format.sub_x[c], row);
  }
  return pixel;
}

/* The mean of the results for the pixels that a sample covers. The last column and the last row, of
 * the frame or of the sample's field, stand in for those beyond them. */
static float
compute_sample (RefInput in, RefProcess process, int c, int column, int row)
{
  const RefImage *image = in.image;
  int across = 1 << image->format.sub_x[c], down = 1 << image->format.sub_y[c];
  int fields = in.is_interlaced ? 2 : 1, top = row / fields * down * fields + row % fields;
  float sum = 0;

  for (int i = 0; i < across; i++) {
    int x = ref_border_index (column * across + i, image->width, REF_BORDER_REPLICATE);
    float rows = process (in, x, top).channels[c];

    for (int j = 1, y = top; j < down; j++) {
      y += y + fields < image->height ? fields : 0;
      rows += process (in, x, y).channels[c];
    }
    sum = i == 0 ? rows : sum + rows;
  }
  return sum / (float) (across * down);
}

RefImage *
ref_user_run (RefInput in, RefProcess process)
{
  RefImage *out = ref_image_new (&in.image->format, in.image->width, in.image->height);

  for (int c = 0; c < out->format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++)
        ref_image_set (out, c, x, y, compute_sample (in, process, c, x, y));
    }
  }
  return out;
}
