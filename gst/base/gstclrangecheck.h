/* Warns of 16-bit video whose top 8 bits hold almost nothing, for an element that searches those.
 */
#pragma once

#include "gst/cl/gstclframe-private.h"

/* What the first frames of a 16-bit stream have shown. All zeros is a new stream. */
typedef struct {
  gboolean is_decided;
  guint frames, narrow_frames;
  guint least, greatest; /* Of the last narrow frame. */
} GstClRangeCheck;

gboolean gst_cl_range_check_frame (GstClRangeCheck *range, gpointer element, GstClFrame *frame,
                                   GError **error);
/* At the end of the stream, which may be too short for the frames to have decided it. */
void gst_cl_range_check_finish (GstClRangeCheck *range, gpointer element);
