#pragma once

#include "opencl/runtime/image.h"

/* Inverts the value bits of the @channels (a bit each), and copies the rest. The images have the
 * same size and format. */
gboolean ocl_invert (OclQueue *queue, const OclImage *in, const OclImage *out, guint channels,
                     GError **error);
