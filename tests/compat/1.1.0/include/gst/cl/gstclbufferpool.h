/* Frames that an application fills and the elements read with no extra copy. */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

/**
 * gst_cl_buffer_pool_new:
 * @context: the context of the pipeline that will get the frames
 *
 * Makes a pool of frames that reach @context's device at full speed, because their memory is
 * page-locked or shared with the device. Configure it with video or tensor caps, or with a size
 * alone. A size that is too small for the caps is raised. The pool has the option
 * %GST_BUFFER_POOL_OPTION_VIDEO_META.
 *
 * A buffer may be released while work on it is pending. Mapping it for writing waits for that work.
 *
 * Returns: (transfer full): the pool, not yet configured or active
 *
 * Since: 1.0
 */
GST_CL_API
GstBufferPool *gst_cl_buffer_pool_new (GstClContext *context);

G_END_DECLS
