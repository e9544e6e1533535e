/* Marks a frame whose picture was warped, so that no calibration of its camera describes it any
 * more. The meta has no content and no tags, so every element passes it on. */
#pragma once

#include <gst/gst.h>

/* @buffer must be writable. */
void gst_cl_buffer_mark_warped (GstBuffer *buffer);
gboolean gst_cl_buffer_is_warped (GstBuffer *buffer);
