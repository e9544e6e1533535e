#include "gst/base/gstcldetector.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclmaskmeta-private.h"

G_DEFINE_ABSTRACT_TYPE (GstClDetector, gst_cl_detector, GST_TYPE_CL_FILTER)

static gboolean
gst_cl_detector_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClDetector *self = GST_CL_DETECTOR (filter);
  GstClDetectorClass *klass = GST_CL_DETECTOR_CLASS (G_OBJECT_GET_CLASS (self));
  g_auto (OclImage) mask = { 0 };
  gboolean post = FALSE;

  if (!gst_cl_frame_read_mask (in, self, &mask, error))
    return FALSE;

  g_autoptr (OclKeypoints) points =
      klass->detect (self, in, mask.width > 0 ? &mask : NULL, &post, error);
  if (!points || !gst_cl_range_check_frame (&self->range, self, in, error) ||
      !gst_cl_frame_set_keypoints (in, points, error))
    return FALSE;

  GST_CL_LOG (self, "Attached %u keypoints%s", points->count,
              mask.width > 0 ? " inside the mask" : "");
  if (post)
    gst_cl_post_meta (self, &filter->parent.segment, in->buffer,
                      gst_cl_keypoint_meta_peek (in->buffer));
  return TRUE;
}

static gboolean
gst_cl_detector_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_range_check_finish (&GST_CL_DETECTOR (trans)->range, trans);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_detector_parent_class)->sink_event (trans, event);
}

static GstStateChangeReturn
gst_cl_detector_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    GST_CL_DETECTOR (element)->range = (GstClRangeCheck){ 0 };
  return GST_ELEMENT_CLASS (gst_cl_detector_parent_class)->change_state (element, transition);
}

static void
gst_cl_detector_class_init (GstClDetectorClass *klass)
{
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_detector_change_state;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_detector_sink_event;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_detector_process;
}

static void
gst_cl_detector_init (GstClDetector *self)
{
}
