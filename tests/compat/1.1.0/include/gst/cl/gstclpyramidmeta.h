/* The levels that `clpyramid` attaches to a frame. */
#pragma once

#include <gst/cl/cl-prelude.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * gst_cl_buffer_count_pyramid_levels:
 *
 * Returns: the number of levels, counting the input; 0 if @buffer has no pyramid, or has been
 *   written or cropped since it got one
 */
GST_CL_API
guint gst_cl_buffer_count_pyramid_levels (GstBuffer *buffer);

/**
 * gst_cl_buffer_get_pyramid_level:
 * @level: 0 is the input, or its luma where the pyramid is of that
 * @valid: (out) (optional): the part that owes nothing to `border=undefined`; all zeros if none
 *
 * Returns: (transfer full) (nullable): the level's caps and its read-only frame, in the default
 *   layout. It stays on the device until it is mapped, and may outlive @buffer.
 */
GST_CL_API
GstSample *gst_cl_buffer_get_pyramid_level (GstBuffer *buffer, guint level,
                                            GstVideoRectangle *valid, GError **error);

G_END_DECLS
