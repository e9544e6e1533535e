/* Draws rings and lines of one colour, with a group for each mark. Marks that overlap store the
 * same bits, so their order does not matter. Few pixels are touched, so the format is an argument
 * and not a build option. */

#include "kernels/common.h"
#include "kernels/image.h"
#include "kernels/output/overlay_types.h"

typedef struct {
  global uchar *starts[4]; /* Of each channel. */
  int strides[4];
  int width, height, phase_x, phase_y;
  OclInk ink;
} Canvas;

INLINE void
set_pixel (const Canvas *canvas, int x, int y)
{
  if (x < 0 || x >= canvas->width || y < 0 || y >= canvas->height)
    return;

  UNROLL
  for (int c = 0; c < 4; c++) {
    if (c >= canvas->ink.n_channels)
      continue;
    int column = (x + canvas->phase_x) >> canvas->ink.sub_x[c];
    int row = (y + canvas->phase_y) >> canvas->ink.sub_y[c];
    global uchar *sample = canvas->starts[c] + (long) row * canvas->strides[c] +
                           column * canvas->ink.steps[c] * canvas->ink.sample_size;
    if (canvas->ink.sample_size == 1)
      *sample = canvas->ink.bits[c];
    else
      *(global ushort *) sample = canvas->ink.bits[c];
  }
}

/* The pixels whose distance rounds to the radius. Each item takes rows, from their ends inwards. */
INLINE void
draw_ring (const Canvas *canvas, OclPixelMark mark)
{
  /* If the list's upload failed, the marks are noise, and must not keep the device for minutes. */
  int radius = clamp (mark.radius, -1, OCL_MAX_RADIUS);
  int outer = radius * radius + radius, inner = radius > 0 ? radius * radius - radius : -1;

  for (int j = (int) get_local_id (0) - radius; j <= radius; j += get_local_size (0)) {
    /* One more, in case the root is inexact. */
    for (int i = (int) sqrt ((float) (outer - j * j)) + 1; i >= 0 && i * i + j * j > inner; i--) {
      if (i * i + j * j <= outer) {
        set_pixel (canvas, mark.x - i, mark.y + j);
        set_pixel (canvas, mark.x + i, mark.y + j);
      }
    }
  }
}

/* Halves round away from 0. */
INLINE int
divide_rounded (int number, int divisor)
{
  return (2 * number + (number < 0 ? -divisor : divisor)) / (2 * divisor);
}

INLINE void
draw_line (const Canvas *canvas, OclPixelMark mark)
{
  int length = min (max (abs (mark.line_x), abs (mark.line_y)), (uint) OCL_MAX_LINE);

  for (int i = get_local_id (0); length > 0 && i <= length; i += get_local_size (0))
    set_pixel (canvas, mark.x + divide_rounded (mark.line_x * i, length),
               mark.y + divide_rounded (mark.line_y * i, length));
}

kernel void
overlay (PLANE_ARGS (marks), int first, IMAGE_ARGS (picture), OclInk ink)
{
  Image image = IMAGE (picture);
  OclPixelMark mark =
      ((global const OclPixelMark *) PLANE_ROW (marks, 0))[first + get_group_id (0)];
  Canvas canvas;

  canvas.width = image.width;
  canvas.height = image.height;
  canvas.phase_x = image.phase_x;
  canvas.phase_y = image.phase_y;
  canvas.ink = ink;
  UNROLL
  for (int c = 0; c < 4; c++) {
    int plane = ink.planes[c];
    canvas.starts[c] = image.planes[plane] + ink.offsets[c] * ink.sample_size;
    canvas.strides[c] = image.strides[plane];
  }
  draw_ring (&canvas, mark);
  draw_line (&canvas, mark);
}
