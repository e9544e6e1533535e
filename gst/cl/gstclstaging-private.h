/* Copies frames from foreign memory into memory of ours, from where they can be uploaded. Their
 * owner may rewrite them as soon as we let go, which can be before a transfer has ended. */
#pragma once

#include "gst/cl/gstclframe-private.h"

/* @buffer's GstVideoMeta if it has a map function of its own, as those of VA-API do; else NULL.
 * Only that function knows where the planes lie: the meta's offsets and strides may not hold. */
GstVideoMeta *gst_cl_buffer_get_mapping_meta (GstBuffer *buffer);

/* GStreamer's default layout for the frame that @meta describes, in which such a frame is staged.
 */
gboolean gst_cl_get_default_layout (const GstVideoMeta *meta, GstClFrameInfo *info, GError **error);

/* Copies the visible part of the @planes (a bit each), and puts them in @frame->planes. */
gboolean gst_cl_stage_planes (GstClFrame *frame, guint planes, GError **error);

/* A buffer with all of @buffer's bytes. It has no meta, unless @buffer has a mapping meta: then it
 * has a plain GstVideoMeta in its place. @reporter is as for gst_cl_memory_new_buffer(). */
GstBuffer *gst_cl_stage_buffer (GstBuffer *buffer, OclQueue *queue, GstElement *reporter,
                                GError **error);
