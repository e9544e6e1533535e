/* The darkest and the brightest sample of a picture. */
#pragma once

#include "opencl/runtime/image.h"

/* @gray is one plane of uint16 with a step of 1, in either byte order. Blocks. */
gboolean ocl_find_extremes (OclQueue *queue, const OclImage *gray, guint *least, guint *greatest,
                            GError **error);
