#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

/**
 * gst_cl_buffer_pool_new:
 *
 * A pool of frames that reach @context's device at full speed: page-locked, or shared with it.
 * Configure it with video or tensor caps, or with a size alone; the caps' size is the least. It
 * has the option %GST_BUFFER_POOL_OPTION_VIDEO_META.
 *
 * A buffer may be released while work on it is pending. Mapping it for writing waits for that work.
 *
 * Returns: (transfer full): the pool
 */
GST_CL_API
GstBufferPool *gst_cl_buffer_pool_new (GstClContext *context);

G_END_DECLS
