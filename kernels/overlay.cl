/* Draws rings and lines, one group a keypoint. Marks that overlap store the same bits, so their
 * order does not matter. Few pixels are touched, so the format is a parameter and not an option. */

#include "common.h"
#include "image.h"

/* opencl/ops/overlay.c has the same two. */
typedef struct {
  int x, y, tail_x, tail_y;
} Mark;

typedef struct {
  int n_channels, sample_size;
  struct {
    int plane, offset, step, sub_x, sub_y, bits;
  } channels[4];
} Ink;

typedef struct {
  global uchar *starts[4]; /* Of each channel. */
  int strides[4];
  int width, height, phase_x, phase_y;
  Ink ink;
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
    int column = (x + canvas->phase_x) >> canvas->ink.channels[c].sub_x;
    int row = (y + canvas->phase_y) >> canvas->ink.channels[c].sub_y;
    global uchar *sample = canvas->starts[c] + (long) row * canvas->strides[c] +
                           column * canvas->ink.channels[c].step * canvas->ink.sample_size;
    if (canvas->ink.sample_size == 1)
      *sample = canvas->ink.channels[c].bits;
    else
      *(global ushort *) sample = canvas->ink.channels[c].bits;
  }
}

/* The pixels whose distance rounds to @radius. Each item takes rows, from their ends inwards. */
INLINE void
draw_ring (const Canvas *canvas, Mark mark, int radius)
{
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
draw_tail (const Canvas *canvas, Mark mark)
{
  /* If the list's upload failed, the marks are noise, and must not keep the device for minutes. */
  int length = min (max (abs (mark.tail_x), abs (mark.tail_y)), (uint) MAX_MOTION);

  for (int i = get_local_id (0); length > 0 && i <= length; i += get_local_size (0))
    set_pixel (canvas, mark.x + divide_rounded (mark.tail_x * i, length),
               mark.y + divide_rounded (mark.tail_y * i, length));
}

kernel void
overlay (PLANE_ARGS (marks), IMAGE_ARGS (picture), Ink ink, int radius)
{
  Image image = IMAGE (picture);
  Mark mark = ((global const Mark *) PLANE_ROW (marks, 0))[get_group_id (0)];
  Canvas canvas = { .width = image.width,
                    .height = image.height,
                    .phase_x = image.phase_x,
                    .phase_y = image.phase_y,
                    .ink = ink };

  UNROLL
  for (int c = 0; c < 4; c++) {
    int plane = ink.channels[c].plane;
    canvas.starts[c] = image.planes[plane] + ink.channels[c].offset * ink.sample_size;
    canvas.strides[c] = image.strides[plane];
  }
  draw_ring (&canvas, mark, radius);
  draw_tail (&canvas, mark);
}
