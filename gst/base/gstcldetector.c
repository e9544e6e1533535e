#include "gst/base/gstcldetector.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclmaskmeta-private.h"
#include "opencl/ops/pixels/extremes.h"

/* Samples that span no more than 12 bits leave a detector 16 gray levels or fewer. */
#define NARROW_SPAN (1U << 12)
/* A proper video may fade in from black, so it takes this many narrow frames to cause a warning. */
#define NARROW_FRAMES 25
/* Blank frames show nothing either way. The check gives up on a stream that has only those. */
#define CHECKED_FRAMES 250

G_DEFINE_ABSTRACT_TYPE (GstClDetector, gst_cl_detector, GST_TYPE_CL_FILTER)

static void
decide_range (GstClDetector *self)
{
  GstClRangeCheck *range = &self->range;

  if (range->is_decided || range->frames == 0)
    return;
  range->is_decided = TRUE;
  if (range->narrow_frames > 0)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
                         ("The 16-bit video only has values from %u to %u, and only its top 8 bits "
                          "are searched, so points will be missed. For a 10-bit, 12-bit or thermal "
                          "camera, put \"clequalize method=stretch\" first.",
                          range->least, range->greatest),
                         (NULL));
}

/* The first frame that spans enough ends the check, so proper video pays for it once. */
static gboolean
check_range (GstClDetector *self, GstClFrame *frame, GError **error)
{
  const OclFormat *format = &frame->layout.format;
  GstClRangeCheck *range = &self->range;
  guint least, greatest;

  if (range->is_decided || format->n_channels > 1 || format->bits != 16)
    return TRUE;

  const OclImage *gray = gst_cl_frame_read (frame, 1, error);
  if (!gray || !ocl_find_extremes (gst_cl_element_get_queue (self), gray, &least, &greatest, error))
    return FALSE;

  GST_CL_DEBUG (self, "The 16-bit samples run from %u to %u", least, greatest);
  range->frames++;
  if (greatest - least >= NARROW_SPAN) {
    range->is_decided = TRUE;
  } else if (greatest > least) {
    range->narrow_frames++;
    range->least = least;
    range->greatest = greatest;
  }
  if (range->narrow_frames == NARROW_FRAMES || range->frames == CHECKED_FRAMES)
    decide_range (self);
  return TRUE;
}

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
  if (!points || !check_range (self, in, error) || !gst_cl_frame_set_keypoints (in, points, error))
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
    decide_range (GST_CL_DETECTOR (trans));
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
