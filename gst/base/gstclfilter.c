#include "gst/base/gstclfilter.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclbuffer-private.h"
#include "gst/cl/gstcllog-private.h"
#include "opencl/runtime/kernel.h"

#define GET_CLASS(object) G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CL_FILTER, GstClFilterClass)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)

G_DEFINE_ABSTRACT_TYPE (GstClFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

static GstCaps *
gst_cl_filter_transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                              GstCaps *filter)
{
  GstClFilterClass *klass = GET_CLASS (trans);
  g_autoptr (GstCaps) plain = gst_caps_is_any (caps)
                                  ? gst_cl_pad_get_plain_template (trans->sinkpad)
                                  : gst_cl_caps_to_plain (caps);
  g_autoptr (GstCaps) other =
      klass->transform_caps ? klass->transform_caps (plain) : gst_caps_ref (plain);

  return gst_cl_caps_from_plain (other, filter, klass->uploads && direction == GST_PAD_SINK);
}

static GstCaps *
gst_cl_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                           GstCaps *other_caps)
{
  GstClFilterClass *klass = GET_CLASS (trans);
  g_autoptr (GstCaps) allowed = other_caps;
  GstClFrameInfo info;

  if (!gst_cl_element_read_caps (trans, &info, caps))
    return gst_caps_new_empty ();

  g_autoptr (GstCaps) plain = gst_cl_caps_to_plain (caps), choices = gst_cl_caps_to_plain (allowed);
  g_autoptr (GstCaps) choice = klass->fixate_caps
                                   ? klass->fixate_caps (GST_CL_FILTER (trans), plain, choices)
                                   : gst_caps_ref (plain);

  GST_CL_DEBUG (trans, "for %" GST_PTR_FORMAT " the peer allows %" GST_PTR_FORMAT, caps, allowed);
  return gst_cl_caps_finish (choice, allowed);
}

static gboolean
gst_cl_filter_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClFilter *self = GST_CL_FILTER (trans);

  GST_CL_INFO (self, "takes %" GST_PTR_FORMAT " and gives %" GST_PTR_FORMAT, in, out);
  /* A frame whose settings have changed the caps cannot go back to the earlier ones. */
  ocl_kernel_allow_pending (FALSE);
  self->out_on_device = gst_cl_caps_are_on_device (out);
  if (!gst_cl_element_read_caps (self, &self->in_info, in))
    return FALSE;
  return gst_cl_element_read_caps (self, &self->out_info, out);
}

static gboolean
passes_frames_on (GstClFilter *self)
{
  GstClFilterClass *klass = GET_CLASS (self);
  return klass->is_passthrough ? klass->is_passthrough (self) : klass->annotates;
}

static gboolean
gst_cl_filter_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstPad *onward = passes_frames_on (GST_CL_FILTER (trans)) ? trans->srcpad : NULL;
  return gst_cl_element_propose_allocation (trans, query, onward, 0);
}

static gboolean
process (GstClFilter *self, GstClFrame *in, GstBuffer **out, GError **error)
{
  gboolean ok;

  gst_cl_settings_begin_frame (self,
                               gst_cl_buffer_get_stream_time (in->buffer, &self->parent.segment));
  do {
    gst_clear_buffer (out);
    ok = GET_CLASS (self)->process (self, in, out, error);
  } while (gst_cl_settings_end_frame (self, ok, error));
  return ok;
}

static gboolean
run (GstClFilter *self, GstBuffer **in, GstBuffer **out, GError **error)
{
  GstClFilterClass *klass = GET_CLASS (self);
  GstClContext *context = gst_cl_element_get_context (self);
  gboolean uploads = klass->uploads || self->out_on_device;
  g_auto (GstClFrame) frame = { 0 };

  if (!gst_cl_frame_open (&frame, context, &self->in_info, *in, error))
    return FALSE;
  if (klass->annotates) {
    if (uploads && passes_frames_on (self) &&
        !gst_cl_buffer_upload (in, context, GST_ELEMENT (self), error))
      return FALSE;
    frame.buffer = *in = gst_buffer_make_writable (*in);
  }

  if (klass->process && !process (self, &frame, out, error))
    return FALSE;
  if (*out)
    return TRUE;

  if (klass->annotates)
    gst_cl_frame_attach_copy (&frame);
  else if (uploads && !gst_cl_buffer_upload (in, context, GST_ELEMENT (self), error))
    return FALSE;
  *out = g_steal_pointer (in);
  return TRUE;
}

static gboolean
gst_cl_filter_reset (GstBaseTransform *trans)
{
  if (GET_CLASS (trans)->reset)
    GET_CLASS (trans)->reset (GST_CL_FILTER (trans));
  return TRUE;
}

static gboolean
gst_cl_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP)
    gst_cl_filter_reset (trans);
  return PARENT_CLASS->sink_event (trans, event);
}

static gboolean
gst_cl_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_cl_element_answer_context (trans, query))
    return TRUE;
  return PARENT_CLASS->query (trans, direction, query);
}

/* Frames come from the queue's recycler, so GstBaseTransform has no pool to find and stays in
 * its passthrough mode. */
static GstFlowReturn
gst_cl_filter_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GstBuffer) out = NULL;
  g_autoptr (GError) error = NULL;

  if (in && !gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;
  if (in && !run (GST_CL_FILTER (trans), &in, &out, &error)) {
    gst_cl_post_error (GST_ELEMENT (trans), error);
    return GST_FLOW_ERROR;
  }
  *output = g_steal_pointer (&out);
  return GST_FLOW_OK;
}

static GstStateChangeReturn
gst_cl_filter_change_state (GstElement *element, GstStateChange transition)
{
  return gst_cl_element_change_state (element, transition, gst_cl_filter_parent_class);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_element_class_init (klass);
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_filter_change_state;
  transform_class->stop = gst_cl_filter_reset;
  transform_class->sink_event = gst_cl_filter_sink_event;
  transform_class->query = gst_cl_filter_query;
  transform_class->transform_caps = gst_cl_filter_transform_caps;
  transform_class->fixate_caps = gst_cl_filter_fixate_caps;
  transform_class->set_caps = gst_cl_filter_set_caps;
  transform_class->propose_allocation = gst_cl_filter_propose_allocation;
  transform_class->generate_output = gst_cl_filter_generate_output;
}

static void
gst_cl_filter_init (GstClFilter *self)
{
  gst_cl_element_init (self);
}

void
gst_cl_filter_class_add_pads (gpointer filter_class, const char *caps)
{
  gst_cl_class_add_pad (filter_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps, GST_TYPE_PAD);
  gst_cl_class_add_pad (filter_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps, GST_TYPE_PAD);
}

GstBuffer *
gst_cl_filter_new_output (GstClFilter *filter, const GstClFrame *in, OclImage *image,
                          GError **error)
{
  g_autoptr (GstBuffer) out =
      gst_cl_frame_check_size (in, error)
          ? gst_cl_element_new_frame (filter, &filter->out_info, image, error)
          : NULL;

  return out && gst_cl_carry_metas (out, in, NULL, NULL, error) ? g_steal_pointer (&out) : NULL;
}
