/* Tells whether a buffer still has the bytes that it had.
 *
 * A write guard locks the buffer's memories, as a second buffer sharing them would. Whoever then
 * maps the buffer for writing gets new memory, which the guard notices. It cannot see a write that
 * bypasses GStreamer's locks. */
#pragma once

#include <gst/gst.h>

typedef struct GstClWriteGuard GstClWriteGuard;

GstClWriteGuard *gst_cl_write_guard_new (GstBuffer *buffer);
void gst_cl_write_guard_free (GstClWriteGuard *guard);

gboolean gst_cl_write_guard_is_intact (const GstClWriteGuard *guard, GstBuffer *buffer);
