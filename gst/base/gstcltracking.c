#include "gst/base/gstcltracking.h"

#include "gst/cl/gstclpyramidmeta-private.h"

gboolean
gst_cl_frame_get_track_pyramid (GstClFrame *frame, const OclTrackParams *params,
                                OclPyramid *pyramid, GError **error)
{
  const GstClLevels *attached = gst_cl_pyramid_meta_find (frame);
  OclPyramidParams own = { .levels = ocl_track_count_levels (params, frame->layout.width,
                                                             frame->layout.height) };

  if (gst_cl_levels_are_gray (attached) && attached->pyramid.n_levels >= own.levels) {
    ocl_pyramid_copy (pyramid, &attached->pyramid);
    return TRUE;
  }

  const OclImage *gray = gst_cl_frame_read_luma (frame, error);
  return gray && ocl_pyramid_build (pyramid, frame->context->queue, gray, &own,
                                    GST_CL_VIDEO_ROW_ALIGNMENT, error);
}

gboolean
gst_cl_buffer_ends_tracks (GstBuffer *buffer, const GstSegment *segment, GstClockTime last_pts,
                           GstClockTime max_gap)
{
  GstClockTime earlier = segment->rate > 0 ? last_pts : GST_BUFFER_PTS (buffer);
  GstClockTime later = segment->rate > 0 ? GST_BUFFER_PTS (buffer) : last_pts;

  return GST_BUFFER_IS_DISCONT (buffer) &&
         !(GST_CLOCK_TIME_IS_VALID (later) && later > earlier && later - earlier <= max_gap);
}
