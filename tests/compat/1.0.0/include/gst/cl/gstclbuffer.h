/* Between a #GstBuffer and a `cl_mem`. For the host's view of a frame, use gst_buffer_map(). */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

/* The caps feature of frames that lie on the device. */
#define GST_CAPS_FEATURE_MEMORY_CL "memory:CLMemory"

/**
 * gst_cl_buffer_get_mem:
 * @context: the context on whose queue the caller will use the result
 * @access: %GST_MAP_READ, %GST_MAP_WRITE or both; writing needs a writable @buffer
 * @offset: (out): where @buffer's first byte lies in the result
 *
 * Gives the frame to commands that the caller enqueues on @context's queue; they come after the
 * work that made it. Enqueue them before mapping, passing on or releasing @buffer. There is no
 * need to wait for them.
 *
 * A frame of the same `cl_context` is not copied. Any other, and one to be written whose memory
 * other buffers share, first gets a copy on the device as its memory. That needs a writable
 * @buffer, and may block.
 *
 * Returns: (transfer none) (nullable): the handle, valid while @buffer keeps its memory
 */
GST_CL_API
cl_mem gst_cl_buffer_get_mem (GstBuffer *buffer, GstClContext *context, GstMapFlags access,
                              gsize *offset, GError **error);

/**
 * gst_cl_buffer_new_wrapped:
 * @mem: a buffer object of @context's `cl_context`, retained for as long as the result's memory
 * lives
 *
 * Wraps @mem with no copy. Its content is what the work enqueued on @context's queue so far makes
 * of it. To change it while the result lives, go through gst_cl_buffer_get_mem().
 *
 * Returns: (transfer full) (nullable): a buffer of @mem's size
 */
GST_CL_API
GstBuffer *gst_cl_buffer_new_wrapped (GstClContext *context, cl_mem mem, GError **error);

G_END_DECLS
