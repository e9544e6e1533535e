/* The GstMemory around an OclBuffer. Mapping it gives the host's side, as with any other memory. */
#pragma once

#include "opencl/runtime/buffer.h"

#include <gst/gst.h>

/* A buffer of one memory around all of @bytes. A map has no GError, so if one fails, @reporter (an
 * element, or NULL) posts the cause. */
GstBuffer *gst_cl_memory_new_buffer (OclBuffer *bytes, GstElement *reporter);

/* NULL for other kinds of memory. */
OclBuffer *gst_cl_memory_peek (GstMemory *memory);
/* NULL too where kernels on @queue cannot use it for @access. */
OclBuffer *gst_cl_memory_peek_usable (GstMemory *memory, OclQueue *queue, OclAccess access);
