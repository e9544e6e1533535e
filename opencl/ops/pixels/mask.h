#pragma once

#include "opencl/runtime/image.h"

typedef struct {
  const OclImage *mask;       /* One channel of uint8. */
  const OclImage *background; /* Or NULL for @value. */
  double value[OCL_MAX_CHANNELS];
  gboolean invert;
} OclMaskParams;

/* @out is @in where the mask is not 0, and the background elsewhere. All have the same size, and
 * all but the mask the same format. A subsampled sample goes with its top-left pixel. */
gboolean ocl_mask (OclQueue *queue, const OclImage *in, const OclImage *out,
                   const OclMaskParams *params, GError **error);
