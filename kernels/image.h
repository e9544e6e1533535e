/* Where the planes of an image lie, whatever its format. */
#pragma once

#include "kernels/common.h"

typedef OclImageLayout Layout;

typedef struct {
  global uchar *planes[4];
  int strides[4];
  int width, height, phase_x, phase_y;
} Image;

/* The parameters that OCL_IMAGE() fills, and the Image that they make. */
#define IMAGE_ARGS(name)                                                                           \
  global uchar *name##_0, global uchar *name##_1, global uchar *name##_2, global uchar *name##_3,  \
      Layout name##_layout
#define IMAGE(name) make_image (name##_0, name##_1, name##_2, name##_3, name##_layout)

INLINE Image
make_image (global uchar *a, global uchar *b, global uchar *c, global uchar *d, Layout l)
{
  Image image = { { a + l.offsets[0], b + l.offsets[1], c + l.offsets[2], d + l.offsets[3] },
                  { l.strides[0], l.strides[1], l.strides[2], l.strides[3] },
                  l.width,
                  l.height,
                  l.phase_x,
                  l.phase_y };
  return image;
}
