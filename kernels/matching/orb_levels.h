/* How the ORB kernels find a level's pixels, and their places in the frame. */
#pragma once

#include "kernels/common.h"
#include "kernels/matching/orb_types.h"

typedef struct {
  global const uchar *pixels;
  int stride, width, height;
} Picture;

INLINE Picture
get_picture (PLANE_ARGS (frame), global const uchar *pyramid, global const OclOrbPlan *plan, int n)
{
  Picture picture;

  picture.pixels = n > 0 ? pyramid + plan->levels[n].offset : PLANE_ROW (frame, 0);
  picture.stride = n > 0 ? plan->levels[n].stride : frame.stride;
  picture.width = plan->levels[n].width;
  picture.height = plan->levels[n].height;
  return picture;
}

INLINE global const uchar *
get_pixel (Picture picture, int x, int y)
{
  return picture.pixels + (long) y * picture.stride + x;
}

/* The centre of a level's pixel. OpenCV finds a keypoint's pixel by dividing by the scale and
 * rounding, so the result is kept near enough to pixel * scale for that to give the same pixel. */
INLINE int
place_on_side (int pixel, int level_side, int frame_side, long scale)
{
  const int centre = (int) ((long) (2 * pixel + 1) * frame_side * 128 / level_side) - 128;
  const int scaled = (int) (pixel * scale >> 16), slack = (int) (15 * scale >> 21);

  return clamp (centre, scaled - slack, scaled + slack);
}

INLINE int2
place_in_frame (global const OclOrbPlan *plan, int n, int x, int y)
{
  global const OclOrbLevel *level = &plan->levels[n], *frame = &plan->levels[0];

  return (int2) (place_on_side (x, level->width, frame->width, level->scale),
                 place_on_side (y, level->height, frame->height, level->scale));
}
