/* Between a #GstBuffer and a `cl_mem`. For the host's view of a frame, use gst_buffer_map(). */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

/**
 * GST_CAPS_FEATURE_MEMORY_CL: (skip)
 *
 * The caps feature of frames that lie on the device.
 *
 * Since: 1.0
 */
#ifndef __GI_SCANNER__
#define GST_CAPS_FEATURE_MEMORY_CL "memory:CLMemory"
#endif

/**
 * gst_cl_buffer_get_mem: (skip)
 * @buffer: a frame in any memory
 * @context: the context on whose queue the caller will use the result
 * @access: %GST_MAP_READ, %GST_MAP_WRITE or both; writing needs a writable @buffer
 * @offset: (out): where @buffer's first byte lies in the result
 * @error: return location for an error, or %NULL
 *
 * Gives the frame to commands that the caller enqueues on @context's queue; they come after the
 * work that made it. Enqueue them before mapping, passing on or releasing @buffer. There is no
 * need to wait for them.
 *
 * A frame of the same `cl_context` is normally not copied. @buffer first gets a copy on the device
 * as its memory if it lies anywhere else, if it is to be written and other buffers share its
 * memory, or if it wraps a `cl_mem` whose flags forbid @access. That needs a writable @buffer, and
 * may block. Read the #GstVideoMeta after this call, since the copy may have other strides.
 *
 * Returns: (transfer none) (nullable): the handle, valid while @buffer keeps its memory, or %NULL
 *   on an error
 *
 * Since: 1.0
 */
GST_CL_API
cl_mem gst_cl_buffer_get_mem (GstBuffer *buffer, GstClContext *context, GstMapFlags access,
                              gsize *offset, GError **error);

/**
 * gst_cl_buffer_new_wrapped: (skip)
 * @context: the context whose queue makes the content
 * @mem: a buffer object of @context's `cl_context`, retained for as long as it is in use
 * @error: return location for an error, or %NULL
 *
 * Wraps @mem with no copy. Its content is what the work enqueued on @context's queue so far makes
 * of it. To change it while the result lives, go through gst_cl_buffer_get_mem().
 *
 * Kernels may not read a `CL_MEM_WRITE_ONLY` object, so the elements copy such a frame through the
 * host. Mapping the result fails if @mem's flags forbid the host to read it.
 *
 * Returns: (transfer full) (nullable): a buffer of @mem's size, or %NULL on an error
 *
 * Since: 1.0
 */
GST_CL_API
GstBuffer *gst_cl_buffer_new_wrapped (GstClContext *context, cl_mem mem, GError **error);

/**
 * gst_cl_buffer_new_wrapped_full: (skip)
 * @context: the context whose queue makes the content
 * @mem: a buffer object of @context's `cl_context`, retained for as long as it is in use
 * @user_data: (nullable): the argument of @notify
 * @notify: (nullable): called once, on any thread, when nothing uses @mem any more. It is not
 *   called if this function fails.
 * @error: return location for an error, or %NULL
 *
 * Like gst_cl_buffer_new_wrapped(), for an application that reuses its buffer objects. That can be
 * later than the end of the #GstBuffer, since an element may keep the picture for the next frame.
 *
 * Commands that read @mem may still be running when @notify is called, but whatever is enqueued on
 * @context's queue from then on comes after them. So @mem can be filled again at once on that
 * queue. Any other use has to wait, for example with gst_cl_context_add_callback().
 *
 * Returns: (transfer full) (nullable): a buffer of @mem's size, or %NULL on an error
 *
 * Since: 1.1
 */
GST_CL_API
GstBuffer *gst_cl_buffer_new_wrapped_full (GstClContext *context, cl_mem mem, gpointer user_data,
                                           GDestroyNotify notify, GError **error);

G_END_DECLS
