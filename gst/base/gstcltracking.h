/* What the elements that run a tracker share. */
#pragma once

#include "gst/cl/gstclframe-private.h"
#include "opencl/ops/tracking/track.h"

/* Tracks survive a discontinuity of so long, unless an element is told otherwise. */
#define GST_CL_DEFAULT_MAX_GAP (500 * GST_MSECOND)

/* Takes the attached pyramid if it is gray and deep enough for @params, and builds one if not. */
gboolean gst_cl_frame_get_track_pyramid (GstClFrame *frame, const OclTrackParams *params,
                                         OclPyramid *pyramid, GError **error);

/* Whether @buffer breaks off from the frame before it, whose timestamp is @last_pts. One that is
 * marked as a discontinuity does not, if playback went on by no more than @max_gap. */
gboolean gst_cl_buffer_ends_tracks (GstBuffer *buffer, const GstSegment *segment,
                                    GstClockTime last_pts, GstClockTime max_gap);
