#include "opencl/geometry/keypoints/spacing.h"

#include <math.h>

static int
count_strips (int width)
{
  return (width + 31) / 32;
}

static void
draw_disc (OclSpacing *spacing)
{
  int columns = 2 * spacing->reach_x + 1, rows = 2 * spacing->reach_y + 1;

  /* An empty strip on each side lets a shifted strip take bits from both its neighbours. */
  spacing->disc = g_new0 (guint32, (gsize) (count_strips (columns) + 2) * rows);
  for (int x = 0; x < columns; x++) {
    guint32 *strip = spacing->disc + (gsize) (x / 32 + 1) * rows;
    for (int y = 0; y < rows; y++) {
      double dx = x - spacing->reach_x, dy = y - spacing->reach_y;
      strip[y] |= (guint32) (dx * dx + dy * dy < spacing->distance * spacing->distance) << x % 32;
    }
  }
}

void
ocl_spacing_reset (OclSpacing *spacing, int width, int height, double distance)
{
  gsize words = (gsize) count_strips (width) * height;

  if (spacing->width == width && spacing->height == height && spacing->distance == distance) {
    memset (spacing->bits, 0, words * sizeof (guint32));
    return;
  }

  double reach = MAX (ceil (distance) - 1, 0);
  ocl_spacing_clear (spacing);
  *spacing = (OclSpacing){ width,
                           height,
                           distance,
                           (int) MIN (reach, width - 1),
                           (int) MIN (reach, height - 1),
                           g_new0 (guint32, words),
                           NULL };
  draw_disc (spacing);
}

void
ocl_spacing_clear (OclSpacing *spacing)
{
  g_free (spacing->bits);
  g_free (spacing->disc);
  *spacing = (OclSpacing){ 0 };
}

void
ocl_spacing_add (OclSpacing *spacing, int x, int y)
{
  int left = x - spacing->reach_x, top = y - spacing->reach_y, disc_rows = 2 * spacing->reach_y + 1;
  int first_row = MAX (top, 0), rows = MIN (top + disc_rows, spacing->height) - first_row;
  int first_strip = left >> 5, shift = left & 31;
  int last_strip = MIN (x + spacing->reach_x, spacing->width - 1) >> 5;

  for (int strip = MAX (first_strip, 0); strip <= last_strip; strip++) {
    guint32 *restrict bits = spacing->bits + (gsize) strip * spacing->height + first_row;
    const guint32 *before =
        spacing->disc + (gsize) (strip - first_strip) * disc_rows + first_row - top;
    const guint32 *own = before + disc_rows;
    for (int i = 0; i < rows; i++)
      bits[i] |= own[i] << shift | before[i] >> 1 >> (31 - shift);
  }
}
