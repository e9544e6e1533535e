/* An element's way to a frame's metas: it reads and attaches them, and carries them over to a
 * frame that it made from another. */
#pragma once

#include "gst/cl/gstclcamerameta-private.h"
#include "gst/cl/gstclframe-private.h"
#include "gst/cl/gstclkeypointmeta-private.h"
#include "gst/cl/gstclmotionmeta-private.h"
#include "gst/cl/gstclposemeta-private.h"
#include "gst/cl/gstcltagmeta-private.h"
#include "gst/cl/gstcltransformmeta-private.h"

/* Registers the custom metas, so that applications can attach them by name. */
gboolean gst_cl_register_metas (void);

/* Gives @to the timestamps, flags and metas of @from, whose visible picture went through @mapping.
 * A NULL @mapping leaves the picture as it is. @earlier is what the previous frame went through, or
 * NULL if that was the same. Metas about @from's memory or crop stay behind. */
gboolean gst_cl_carry_metas (GstBuffer *to, const GstClFrame *from, const OclMapping *mapping,
                             const OclMapping *earlier, GError **error);

/* These fail, naming the element to add, if the meta is missing; ask its _peek() function first if
 * it is optional. They also fail if it is malformed, or describes a picture of another size. */
OclKeypoints *gst_cl_frame_get_keypoints (const GstClFrame *frame, GError **error);
gboolean gst_cl_frame_get_motion (const GstClFrame *frame, OclMotion *motion, GError **error);
gboolean gst_cl_frame_get_camera (const GstClFrame *frame, OclCamera *camera, GError **error);
/* A GArray of OclTag. */
GArray *gst_cl_frame_get_tags (const GstClFrame *frame, GError **error);

/* For points that an element has found or moved: gives them their rays if the frame has a camera,
 * and attaches them to its writable buffer. */
gboolean gst_cl_frame_set_keypoints (const GstClFrame *frame, OclKeypoints *keypoints,
                                     GError **error);

/* The time that a player would show, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_cl_buffer_get_stream_time (GstBuffer *buffer, const GstSegment *segment);

/* Posts an element message with a meta's @fields and the times of its @buffer. */
void gst_cl_post_meta (gpointer element, const GstSegment *segment, GstBuffer *buffer,
                       const GstStructure *fields);
