#include "reference/overlay.h"

#include <math.h>
#include <stdlib.h>

#define MAX_COORDINATE 32768
#define MAX_LINE 16384

static void
set_pixel (RefImage *image, int x, int y, const double *color)
{
  if (!ref_rect_contains ((RefRect){ 0, 0, image->width, image->height }, x, y))
    return;
  for (int c = 0; c < image->format.n_channels; c++)
    ref_image_set (image, c, (x + image->channels[c].phase_x) >> image->format.sub_x[c],
                   (y + image->channels[c].phase_y) >> image->format.sub_y[c], color[c]);
}

void
ref_overlay_draw (RefImage *image, float x, float y, float line_x, float line_y, int radius,
                  const double *color)
{
  if (!(fabsf (x) <= MAX_COORDINATE && fabsf (y) <= MAX_COORDINATE))
    return;

  int column = (int) rintf (x), row = (int) rintf (y);
  for (int j = -radius; j <= radius; j++) {
    for (int i = -radius; i <= radius; i++) {
      if (lround (hypot (i, j)) == radius)
        set_pixel (image, column + i, row + j, color);
    }
  }

  if (!(fabsf (line_x) <= MAX_LINE && fabsf (line_y) <= MAX_LINE))
    return;

  int across = (int) rintf (line_x), down = (int) rintf (line_y);
  int length = abs (across) > abs (down) ? abs (across) : abs (down);
  for (int i = 0; length > 0 && i <= length; i++)
    set_pixel (image, column + (int) lround ((double) across * i / length),
               row + (int) lround ((double) down * i / length), color);
}
