/* What clkernel does around the user's function. */
#pragma once

#include "reference/image.h"

typedef struct {
  const RefImage *image;
  bool is_interlaced;
} RefInput;

typedef struct {
  float channels[REF_MAX_CHANNELS];
} RefPixel;

typedef RefPixel (*RefProcess) (RefInput in, int x, int y);

RefPixel ref_user_pixel (RefInput in, int x, int y);
RefImage *ref_user_run (RefInput in, RefProcess process);
