#pragma once

#include "opencl/runtime/image.h"

/* @out is @value inside @area and @in elsewhere; they have the same size and format. @in may be
 * NULL if @area covers the image. A subsampled sample goes with its top-left pixel. */
gboolean ocl_fill (OclQueue *queue, const OclImage *in, const OclImage *out, OclRect area,
                   const double value[OCL_MAX_CHANNELS], GError **error);
