/* Tells whether a buffer still has the bytes that it had.
 *
 * A seal locks the buffer's memories, as a second buffer sharing them would. Whoever then maps the
 * buffer for writing gets new memory, and that shows. It cannot see a write that bypasses
 * GStreamer's locks. */
#pragma once

#include <gst/gst.h>

typedef struct GstClSeal GstClSeal;

GstClSeal *gst_cl_seal_new (GstBuffer *buffer);
void gst_cl_seal_free (GstClSeal *seal);

gboolean gst_cl_seal_is_intact (const GstClSeal *seal, GstBuffer *buffer);
