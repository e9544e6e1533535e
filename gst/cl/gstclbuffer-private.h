#pragma once

#include "gst/cl/gstclbuffer.h"

/* Makes *@buffer a frame of one memory on @context's device, with the same bytes and metas, and
 * starts the upload. @reporter is as for gst_cl_memory_new_buffer(). */
gboolean gst_cl_buffer_upload (GstBuffer **buffer, GstClContext *context, GstElement *reporter,
                               GError **error);

/* Starts to fetch what only a device has. */
gboolean gst_cl_buffer_start_download (GstBuffer *buffer, GError **error);
