#include "gst/elements/stabilize/gstcllookahead.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclbuffer-private.h"

#define GET_CLASS(object) GST_CL_LOOKAHEAD_CLASS (G_OBJECT_GET_CLASS (object))
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_lookahead_parent_class)

G_DEFINE_ABSTRACT_TYPE (GstClLookahead, gst_cl_lookahead, GST_TYPE_CL_FILTER)

static guint
get_delay (GstClLookahead *self)
{
  return GET_CLASS (self)->get_delay (&self->parent);
}

/* Without a frame rate, the first two frames that are held together tell the duration. */
static void
update_latency (GstClLookahead *self)
{
  const GstVideoInfo *video = &self->parent.in_info.video;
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

/* Analyses the frame that is @arriving and processes the one that is @due. Either may be NULL. Both
 * steps share one trial of the settings, since either may find fault with them. */
static gboolean
process (GstClLookahead *self, GstClFrame *arriving, GstClFrame *due, GstBuffer **out,
         GError **error)
{
  GstClLookaheadClass *klass = GET_CLASS (self);
  GstBuffer *next = due ? due->buffer : arriving->buffer;
  gboolean is_analyzed = !arriving, ok;

  gst_cl_settings_begin_frame (
      self, gst_cl_buffer_get_stream_time (next, &GST_BASE_TRANSFORM (self)->segment));
  do {
    gst_clear_buffer (out);
    is_analyzed = is_analyzed || klass->analyze (&self->parent, arriving, error);
    ok = is_analyzed && (!due || klass->parent_class.process (&self->parent, due, out, error));
  } while (gst_cl_settings_end_frame (self, ok, error));
  return ok;
}

/* Drops the held frames. The sticky events among them still describe the stream. */
static void
discard (GstClLookahead *self)
{
  if (self->n_held > 0)
    GST_CL_DEBUG (self, "drops %u held frames", self->n_held);
  for (GstMiniObject *item; (item = g_queue_pop_head (&self->held));) {
    if (GST_IS_EVENT (item) && GST_EVENT_IS_STICKY (item))
      gst_pad_store_sticky_event (GST_BASE_TRANSFORM (self)->srcpad, GST_EVENT (item));
    gst_mini_object_unref (item);
  }
  self->n_held = 0;
  self->has_released = FALSE;
  GET_CLASS (self)->parent_class.reset (&self->parent);
}

static GstFlowReturn
fail (GstClLookahead *self, const GError *error)
{
  gst_cl_post_error (GST_ELEMENT (self), error);
  discard (self);
  return GST_FLOW_ERROR;
}

/* Processes and pushes the oldest held frame, and then the events that came after it. This does not
 * go through GstBaseTransform, which would move the DISCONT flag of the newest frame to it. */
static GstFlowReturn
release (GstClLookahead *self, GstClFrame *arriving)
{
  GstBuffer *in = g_queue_peek_head (&self->held);
  g_autoptr (GstBuffer) out = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GstClFrame) due = { 0 };

  if (!gst_cl_frame_open (&due, gst_cl_element_get_context (self), &self->parent.in_info, in,
                          &error) ||
      !process (self, arriving, &due, &out, &error))
    return fail (self, error);

  g_autoptr (GstBuffer) done = g_queue_pop_head (&self->held);
  self->n_held--;
  self->has_released = TRUE;
  /* GstBaseTransform answers position queries from this. */
  if (GST_BUFFER_PTS_IS_VALID (done))
    GST_BASE_TRANSFORM (self)->segment.position =
        GST_BUFFER_PTS (done) +
        (GST_BUFFER_DURATION_IS_VALID (done) ? GST_BUFFER_DURATION (done) : 0);
  GstFlowReturn flow = gst_pad_push (GST_BASE_TRANSFORM (self)->srcpad,
                                     out ? g_steal_pointer (&out) : g_steal_pointer (&done));
  while (GST_IS_EVENT (g_queue_peek_head (&self->held)))
    PARENT_CLASS->sink_event (GST_BASE_TRANSFORM (self), g_queue_pop_head (&self->held));
  return flow;
}

/* The frame moves to memory of ours at once, so a decoder or a camera gets its buffer back. */
static GstFlowReturn
hold (GstClLookahead *self, GstBuffer **in)
{
  GstClContext *context = gst_cl_element_get_context (self);
  g_autoptr (GstBuffer) none = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GstClFrame) frame = { 0 };
  GstFlowReturn flow = GST_FLOW_OK;

  if (!gst_cl_frame_open (&frame, context, &self->parent.in_info, *in, &error) ||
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
drain (GstClLookahead *self, const char *reason)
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
gst_cl_lookahead_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClLookahead *self = GST_CL_LOOKAHEAD (trans);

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
      if (!has_same_caps (trans->sinkpad, event)) {
        drain (self, GST_EVENT_TYPE_NAME (event));
        self->has_released = FALSE;
      }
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
add_latency (GstClLookahead *self, GstQuery *query)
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
gst_cl_lookahead_query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClLookahead *self = GST_CL_LOOKAHEAD (trans);

  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN && direction == GST_PAD_SINK)
    drain (self, "a drain query");
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_latency (self, query);
  return TRUE;
}

static gboolean
gst_cl_lookahead_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  if (!PARENT_CLASS->set_caps (trans, in, out))
    return FALSE;
  update_latency (GST_CL_LOOKAHEAD (trans));
  return TRUE;
}

static gboolean
gst_cl_lookahead_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query,
                                     GstQuery *query)
{
  return gst_cl_element_propose_allocation (trans, query, NULL,
                                            get_delay (GST_CL_LOOKAHEAD (trans)));
}

static GstFlowReturn
gst_cl_lookahead_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);

  if (!gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;
  return in ? hold (GST_CL_LOOKAHEAD (trans), &in) : GST_FLOW_OK;
}

static gboolean
gst_cl_lookahead_stop (GstBaseTransform *trans)
{
  GstClLookahead *self = GST_CL_LOOKAHEAD (trans);

  discard (self);
  GST_OBJECT_LOCK (self);
  self->frame_duration = self->latency = 0;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static void
gst_cl_lookahead_class_init (GstClLookaheadClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  transform_class->sink_event = gst_cl_lookahead_sink_event;
  transform_class->query = gst_cl_lookahead_query;
  transform_class->set_caps = gst_cl_lookahead_set_caps;
  transform_class->propose_allocation = gst_cl_lookahead_propose_allocation;
  transform_class->generate_output = gst_cl_lookahead_generate_output;
  transform_class->stop = gst_cl_lookahead_stop;
}

static void
gst_cl_lookahead_init (GstClLookahead *self)
{
}
