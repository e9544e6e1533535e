/* Carries timestamps, flags and metas from an input frame to a frame that was made from it. */
#pragma once

#include "gst/cl/gstclframe-private.h"
#include "gst/cl/gstclkeypointmeta-private.h"

/* @from's visible picture fills the part @content of @to. @mapping moves its keypoints, and may be
 * NULL for a plain stretch. Metas about @from's memory or crop stay behind. */
gboolean gst_cl_carry_metas (GstBuffer *to, const GstClFrameInfo *to_info, const GstClFrame *from,
                             OclRect content, const GstClMapping *mapping, GError **error);

/* As gst_cl_buffer_get_keypoints(), and fails too if they are of a picture of another size. */
GArray *gst_cl_frame_get_keypoints (const GstClFrame *frame, GError **error);
