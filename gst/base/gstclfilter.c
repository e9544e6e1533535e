#include "gst/base/gstclfilter.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclbuffer-private.h"
#include "gst/cl/gstcllog-private.h"
#include "opencl/runtime/kernel.h"

#define GET_CLASS(object) G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CL_FILTER, GstClFilterClass)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)

G_DEFINE_ABSTRACT_TYPE (GstClFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

static guint
get_delay (GstClFilter *self)
{
  return GET_CLASS (self)->get_delay ? GET_CLASS (self)->get_delay (self) : 0;
}

/* Without a frame rate, the first two frames that are held together tell the duration. */
static void
update_latency (GstClFilter *self)
{
  const GstVideoInfo *video = &self->in_info.video;
  guint delay = get_delay (self);

  GST_OBJECT_LOCK (self);
  if (video->fps_n > 0) {
    self->frame_duration = gst_util_uint64_scale_int_ceil (GST_SECOND, video->fps_d, video->fps_n);
  } else if (self->frame_duration == 0 && self->n_held > 1) {
    GstClockTime first = GST_BUFFER_PTS (self->held.head->data);
    GstClockTime last =
        GST_IS_BUFFER (self->held.tail->data) ? GST_BUFFER_PTS (self->held.tail->data) : 0;

    if (GST_CLOCK_TIME_IS_VALID (last) && last > first)
      self->frame_duration = (last - first) / (self->n_held - 1);
  }
  GstClockTime latency = delay * self->frame_duration;
  gboolean has_changed = latency != self->latency;
  self->latency = latency;
  GST_OBJECT_UNLOCK (self);

  if (has_changed) {
    GST_CL_INFO (self, "holds %u frames, for %" GST_TIME_FORMAT, delay, GST_TIME_ARGS (latency));
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
  }
}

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
  if (!gst_cl_element_read_caps (self, &self->in_info, in) ||
      !gst_cl_element_read_caps (self, &self->out_info, out))
    return FALSE;
  update_latency (self);
  return TRUE;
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
  GstClFilter *self = GST_CL_FILTER (trans);

  return gst_cl_element_propose_allocation (
      trans, query, passes_frames_on (self) ? trans->srcpad : NULL, get_delay (self));
}

/* Analyses the frame that is @arriving and processes the one that is @due. Either may be NULL. Both
 * steps share one trial of the settings, since either may find fault with them. */
static gboolean
process (GstClFilter *self, GstClFrame *arriving, GstClFrame *due, GstBuffer **out, GError **error)
{
  GstClFilterClass *klass = GET_CLASS (self);
  GstBuffer *next = due ? due->buffer : arriving->buffer;
  gboolean is_analyzed = !arriving, ok;

  gst_cl_settings_begin_frame (self, gst_cl_buffer_get_stream_time (next, &self->parent.segment));
  do {
    gst_clear_buffer (out);
    is_analyzed = is_analyzed || klass->analyze (self, arriving, error);
    ok = is_analyzed && (!due || klass->process (self, due, out, error));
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

  if (klass->process && !process (self, NULL, &frame, out, error))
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

/* Drops the held frames. The sticky events among them still describe the stream. */
static void
discard (GstClFilter *self)
{
  if (self->n_held > 0)
    GST_CL_DEBUG (self, "drops %u held frames", self->n_held);
  for (GstMiniObject *item; (item = g_queue_pop_head (&self->held));) {
    if (GST_IS_EVENT (item) && GST_EVENT_IS_STICKY (item))
      gst_pad_store_sticky_event (self->parent.srcpad, GST_EVENT (item));
    gst_mini_object_unref (item);
  }
  self->n_held = 0;
  self->has_released = FALSE;
  if (GET_CLASS (self)->reset)
    GET_CLASS (self)->reset (self);
}

static GstFlowReturn
fail (GstClFilter *self, const GError *error)
{
  gst_cl_post_error (GST_ELEMENT (self), error);
  discard (self);
  return GST_FLOW_ERROR;
}

/* Processes and pushes the oldest held frame, and then the events that came after it. This does not
 * go through GstBaseTransform, which would move the DISCONT flag of the newest frame to it. */
static GstFlowReturn
release (GstClFilter *self, GstClFrame *arriving)
{
  GstBuffer *in = g_queue_peek_head (&self->held);
  g_autoptr (GstBuffer) out = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GstClFrame) due = { 0 };

  if (!gst_cl_frame_open (&due, gst_cl_element_get_context (self), &self->in_info, in, &error) ||
      !process (self, arriving, &due, &out, &error))
    return fail (self, error);

  g_autoptr (GstBuffer) done = g_queue_pop_head (&self->held);
  self->n_held--;
  self->has_released = TRUE;
  /* GstBaseTransform answers position queries from this. */
  if (GST_BUFFER_PTS_IS_VALID (done))
    self->parent.segment.position =
        GST_BUFFER_PTS (done) +
        (GST_BUFFER_DURATION_IS_VALID (done) ? GST_BUFFER_DURATION (done) : 0);
  GstFlowReturn flow =
      gst_pad_push (self->parent.srcpad, out ? g_steal_pointer (&out) : g_steal_pointer (&done));
  while (GST_IS_EVENT (g_queue_peek_head (&self->held)))
    PARENT_CLASS->sink_event (&self->parent, g_queue_pop_head (&self->held));
  return flow;
}

/* The frame moves to memory of ours at once, so a decoder or a camera gets its buffer back. */
static GstFlowReturn
hold (GstClFilter *self, GstBuffer **in)
{
  GstClContext *context = gst_cl_element_get_context (self);
  g_autoptr (GstBuffer) none = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GstClFrame) frame = { 0 };
  GstFlowReturn flow = GST_FLOW_OK;

  if (!gst_cl_frame_open (&frame, context, &self->in_info, *in, &error) ||
      !gst_cl_buffer_upload (in, context, GST_ELEMENT (self), &error))
    return fail (self, error);
  frame.buffer = *in;
  g_queue_push_tail (&self->held, gst_buffer_ref (*in));
  self->n_held++;
  update_latency (self);

  if (self->n_held > get_delay (self) || !self->has_released)
    flow = release (self, &frame);
  else if (!process (self, &frame, NULL, &none, &error))
    return fail (self, error);

  /* The delay may have changed with this frame. */
  update_latency (self);
  while (flow == GST_FLOW_OK && self->n_held > get_delay (self))
    flow = release (self, NULL);
  return flow;
}

static void
drain (GstClFilter *self, const char *reason)
{
  if (self->n_held > 0)
    GST_CL_DEBUG (self, "drains %u held frames for %s", self->n_held, reason);
  while (self->n_held > 0) {
    GstFlowReturn flow = release (self, NULL);

    if (flow != GST_FLOW_OK && flow != GST_FLOW_NOT_LINKED)
      discard (self);
  }
}

static gboolean
has_same_caps (GstPad *pad, GstEvent *event)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  return current && gst_caps_is_equal (caps, current);
}

static gboolean
gst_cl_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClFilter *self = GST_CL_FILTER (trans);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      drain (self, GST_EVENT_TYPE_NAME (event));
      discard (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      discard (self);
      break;
    case GST_EVENT_CAPS:
      if (self->n_held > 0 && !has_same_caps (trans->sinkpad, event))
        drain (self, GST_EVENT_TYPE_NAME (event));
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      drain (self, GST_EVENT_TYPE_NAME (event));
      break;
    default:
      if (GST_EVENT_IS_SERIALIZED (event) && self->n_held > 0) {
        g_queue_push_tail (&self->held, event);
        return TRUE;
      }
  }
  return PARENT_CLASS->sink_event (trans, event);
}

static void
add_latency (GstClFilter *self, GstQuery *query)
{
  guint delay = get_delay (self);
  GstClockTime least, most;
  gboolean is_live;

  GST_OBJECT_LOCK (self);
  GstClockTime own = delay * self->frame_duration;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &is_live, &least, &most);
  gst_query_set_latency (query, is_live, least + own,
                         GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
}

static gboolean
gst_cl_filter_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClFilter *self = GST_CL_FILTER (trans);

  if (gst_cl_element_answer_context (trans, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN && direction == GST_PAD_SINK)
    drain (self, "a drain query");
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_latency (self, query);
  return TRUE;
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
  if (in && GET_CLASS (trans)->get_delay)
    return hold (GST_CL_FILTER (trans), &in);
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
  GstClFilter *self = GST_CL_FILTER (element);
  GstStateChangeReturn result =
      gst_cl_element_change_state (element, transition, gst_cl_filter_parent_class);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    discard (self);
    GST_OBJECT_LOCK (self);
    self->frame_duration = self->latency = 0;
    GST_OBJECT_UNLOCK (self);
  }
  return result;
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_element_class_init (klass);
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_filter_change_state;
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
