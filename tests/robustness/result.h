/* Reduces a frame to bytes that are the same in every run which treats it correctly. */
#pragma once

#include <gst/gst.h>

/* All that an application could read from the frame on @pad, or NULL if it cannot be mapped. */
GBytes *result_read (GstPad *pad, GstBuffer *buffer);

/* Whether @buffer has keypoints, and a meta of ours with @field. A motion meta counts only if a
 * model was found. */
gboolean result_has_field (GstBuffer *buffer, const char *field);
