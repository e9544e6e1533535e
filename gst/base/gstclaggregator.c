#include "gst/base/gstclaggregator-private.h"
#include "gst/base/gstclmetas.h"
#include "gst/base/gstclpads.h"
#include "gst/cl/gstclbuffer-private.h"

G_DEFINE_ABSTRACT_TYPE (GstClAggregator, gst_cl_aggregator, GST_TYPE_AGGREGATOR)

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cl_aggregator_parent_class)

/* Output */

gboolean
gst_cl_aggregator_negotiate (GstClAggregator *self, const GstCaps *candidates)
{
  g_autoptr (GstCaps) caps = gst_cl_caps_negotiate (self->parent.srcpad, candidates);

  if (!caps || !gst_cl_frame_info_from_caps (&self->out_info, caps, NULL))
    return FALSE;
  GST_CL_INFO (self, "the output is %" GST_PTR_FORMAT, caps);
  self->out_on_device = gst_cl_caps_are_on_device (caps);
  gst_aggregator_set_src_caps (&self->parent, caps);
  return TRUE;
}

static GstFlowReturn
update_caps (GstClAggregator *self, GPtrArray *inputs, GError **error)
{
  GstClAggregatorClass *klass = GST_CL_AGGREGATOR_GET_CLASS (self);
  GstClAggregatorPad *const *pads = (GstClAggregatorPad *const *) inputs->pdata;

  /* Counting the inputs here, and not when a pad comes or goes, cannot race with that. */
  if (!g_atomic_int_compare_and_exchange (&self->needs_caps, TRUE, FALSE) &&
      self->n_negotiated_inputs == inputs->len)
    return GST_FLOW_OK;

  if (klass->negotiate ? klass->negotiate (self, pads, (int) inputs->len, error)
                       : gst_cl_aggregator_negotiate (self, pads[0]->caps)) {
    self->n_negotiated_inputs = inputs->len;
    return GST_FLOW_OK;
  }
  g_atomic_int_set (&self->needs_caps, TRUE);

  /* A peer that is flushing has refused nothing. */
  if (GST_PAD_IS_FLUSHING (self->parent.srcpad)) {
    g_clear_error (error);
    return GST_FLOW_FLUSHING;
  }
  return *error ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED;
}

/* GstAggregator drops tags, but the output still has the lead's orientation, for example. */
static gboolean
pass_tags_on (GstPad *lead, GstEvent **event, gpointer srcpad)
{
  if (GST_EVENT_TYPE (*event) == GST_EVENT_TAG)
    gst_pad_store_sticky_event (srcpad, *event);
  return TRUE;
}

/* Takes and sends a frame or a gap whose timestamps belong to @pad's segment. */
static GstFlowReturn
push (GstClAggregator *self, GstClAggregatorPad *pad, GstBuffer *buffer)
{
  GstAggregator *aggregator = &self->parent;
  GstSegment segment = gst_cl_aggregator_pad_get_segment (pad);

  segment.position = self->segment.position;
  gboolean is_new = !self->has_segment || !gst_segment_is_equal (&segment, &self->segment);

  /* Only a frame makes GstAggregator send the segment, and a gap must not come before that. */
  if (gst_cl_buffer_is_gap (buffer)) {
    if (!is_new)
      gst_pad_push_event (aggregator->srcpad, gst_event_new_gap (GST_BUFFER_PTS (buffer),
                                                                 GST_BUFFER_DURATION (buffer)));
    gst_buffer_unref (buffer);
    return GST_FLOW_OK;
  }

  gst_pad_sticky_events_foreach (GST_PAD (pad), pass_tags_on, aggregator->srcpad);
  if (is_new) {
    self->segment = segment;
    self->has_segment = TRUE;
    segment.position = segment.start;
    gst_aggregator_update_segment (aggregator, &segment);
  }
  if (GST_BUFFER_PTS_IS_VALID (buffer)) {
    GST_OBJECT_LOCK (aggregator);
    GST_AGGREGATOR_PAD (aggregator->srcpad)->segment.position = GST_BUFFER_PTS (buffer);
    GST_OBJECT_UNLOCK (aggregator);
  }
  return gst_aggregator_finish_buffer (aggregator, buffer);
}

static GstBuffer *
pass_on (GstClAggregator *self, GstClAggregatorPad *lead, GError **error)
{
  GstClFrame *frame = &lead->frame;

  gst_cl_frame_attach_copy (frame);
  if (self->out_on_device &&
      !gst_cl_buffer_upload (&frame->buffer, frame->context, GST_ELEMENT (self), error))
    return NULL;
  return g_steal_pointer (&frame->buffer);
}

static GstBuffer *
make_output (GstClAggregator *self, GPtrArray *inputs, GError **error)
{
  GstClAggregatorClass *klass = GST_CL_AGGREGATOR_GET_CLASS (self);
  GstClAggregatorPad *const *pads = (GstClAggregatorPad *const *) inputs->pdata;
  GstClFrame *lead = &pads[0]->frame;
  GstSegment segment = gst_cl_aggregator_pad_get_segment (pads[0]);
  g_autoptr (GstBuffer) out = NULL;
  gboolean ok;

  for (guint i = 1; i < inputs->len; i++) {
    GST_CL_LOG (
        self, "%s at %" GST_STIME_FORMAT " goes with %s at %" GST_STIME_FORMAT,
        GST_PAD_NAME (pads[0]), GST_STIME_ARGS (pads[0]->frame_time), GST_PAD_NAME (pads[i]),
        GST_STIME_ARGS (pads[i]->frame.buffer ? pads[i]->frame_time : GST_CLOCK_STIME_NONE));
  }

  if (!klass->negotiate)
    lead->buffer = gst_buffer_make_writable (lead->buffer);
  gst_cl_settings_begin_frame (self, gst_cl_buffer_get_stream_time (lead->buffer, &segment));
  do {
    gst_clear_buffer (&out);
    ok = klass->process (self, pads, (int) inputs->len, &out, error);
  } while (gst_cl_settings_end_frame (self, ok, error));

  if (!ok)
    return NULL;
  return out ? g_steal_pointer (&out) : pass_on (self, pads[0], error);
}

static void
release_frames (GstClAggregator *self, GPtrArray *inputs)
{
  gboolean keeps_sides = GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_LATEST;

  for (guint i = 0; i < inputs->len && (i == 0 || !keeps_sides); i++)
    gst_cl_aggregator_pad_release (inputs->pdata[i]);
}

static GstFlowReturn
gst_cl_aggregator_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);
  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);
  g_autoptr (GstBuffer) out = NULL;
  g_autoptr (GError) error = NULL;
  GstClAggregatorPad *source;

  if (inputs->len == 0)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  g_atomic_int_set (&self->is_aggregating, TRUE);
  GstFlowReturn flow = gst_cl_aggregator_pair (self, inputs, timeout, &source, &out, &error);
  g_atomic_int_set (&self->is_aggregating, FALSE);
  gst_cl_aggregator_prevent_deadlock (self);
  if (flow == GST_AGGREGATOR_FLOW_NEED_DATA)
    return flow;

  g_atomic_int_set (&self->has_begun, TRUE);
  if (flow == GST_FLOW_OK && !out && (flow = update_caps (self, inputs, &error)) == GST_FLOW_OK &&
      !(out = make_output (self, inputs, &error)))
    flow = GST_FLOW_ERROR;
  release_frames (self, inputs);
  if (error)
    gst_cl_post_error (GST_ELEMENT (self), error);
  return flow == GST_FLOW_OK ? push (self, source, g_steal_pointer (&out)) : flow;
}

/* Events */

/* The nearest frame may be up to half a frame later than the lead's, and a camera needs as long
 * again to deliver it with some jitter. */
static void
declare_latency (GstClAggregator *self, const GstVideoInfo *video)
{
  if (video->fps_n > 0) {
    GstClockTime frame = gst_util_uint64_scale_int (GST_SECOND, video->fps_d, video->fps_n);
    gst_aggregator_set_latency (&self->parent, frame, frame);
  }
}

static gboolean
take_caps (GstClAggregator *self, GstClAggregatorPad *pad, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_clear_caps (&pad->caps);
  if (gst_cl_element_read_caps (self, &pad->info, caps))
    pad->caps = gst_cl_caps_to_plain (caps);
  if (pad->caps && pad->index == 0 && !pad->info.is_tensor &&
      GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_NEAREST_TIME)
    declare_latency (self, &pad->info.video);
  g_atomic_int_set (&self->needs_caps, TRUE);
  gst_event_unref (event);
  return pad->caps != NULL;
}

static gboolean
gst_cl_aggregator_sink_event (GstAggregator *aggregator, GstAggregatorPad *aggregator_pad,
                              GstEvent *event)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);
  GstClAggregatorPad *pad = GST_CL_AGGREGATOR_PAD (aggregator_pad);
  GstEventType type = GST_EVENT_TYPE (event);
  gboolean result = TRUE;

  if (type == GST_EVENT_CAPS)
    return take_caps (self, pad, event);
  if (type == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&pad->flush_seqnum, (gint) gst_event_get_seqnum (event));

  /* The output's segment is the lead's. */
  if (type == GST_EVENT_SEGMENT_DONE && pad->index > 0)
    gst_event_unref (event);
  else
    result = PARENT_CLASS->sink_event (aggregator, aggregator_pad, event);
  gst_cl_aggregator_follow_event (self, pad, type);
  return result;
}

static gboolean
gst_cl_aggregator_src_event (GstAggregator *aggregator, GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_SEEK
             ? gst_cl_aggregator_seek (GST_CL_AGGREGATOR (aggregator), event)
             : PARENT_CLASS->src_event (aggregator, event);
}

/* Queries */

GstCaps *
gst_cl_aggregator_query_downstream (GstClAggregator *self)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (self->parent.srcpad);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (self->parent.srcpad, all);

  return gst_cl_caps_to_plain (wanted);
}

/* An allocation query is answered at once. In line behind a frame that waits for its partners, it
 * could block the thread that brings them. */
static gboolean
gst_cl_aggregator_sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad,
                                        GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return PARENT_CLASS->sink_query_pre_queue (aggregator, pad, query);

  gboolean passes_on = GST_CL_AGGREGATOR_PAD (pad)->index == 0 &&
                       !GST_CL_AGGREGATOR_GET_CLASS (aggregator)->negotiate;
  return gst_cl_element_propose_allocation (aggregator, query,
                                            passes_on ? aggregator->srcpad : NULL, 0);
}

static gboolean
is_about_caps (GstQuery *query)
{
  return GST_QUERY_TYPE (query) == GST_QUERY_CAPS ||
         GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS;
}

static gboolean
gst_cl_aggregator_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);
  GstClAggregatorClass *klass = GST_CL_AGGREGATOR_GET_CLASS (self);

  if (gst_cl_element_answer_context (self, query))
    return TRUE;
  if (!is_about_caps (query))
    return PARENT_CLASS->sink_query (aggregator, pad, query);

  g_autoptr (GstCaps) caps = NULL;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && klass->get_input_caps)
    caps = klass->get_input_caps (self, GST_CL_AGGREGATOR_PAD (pad), query);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && GST_CL_AGGREGATOR_PAD (pad)->index == 0)
    caps = gst_cl_aggregator_query_downstream (self);
  else
    caps = gst_cl_pad_get_plain_template (GST_PAD (pad));
  return gst_cl_caps_answer (query, caps);
}

static gboolean
gst_cl_aggregator_src_query (GstAggregator *aggregator, GstQuery *query)
{
  if (gst_cl_element_answer_context (aggregator, query))
    return TRUE;
  if (is_about_caps (query)) {
    g_autoptr (GstCaps) caps = gst_cl_pad_get_plain_template (aggregator->srcpad);
    return gst_cl_caps_answer (query, caps);
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING) {
    g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (aggregator);
    return inputs->len > 0 && gst_pad_peer_query (inputs->pdata[0], query);
  }
  if (!PARENT_CLASS->src_query (aggregator, query))
    return FALSE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    GstClockTime least, most;
    gboolean is_live;
    gst_query_parse_latency (query, &is_live, &least, &most);
    least -= MIN (least, GST_CL_AGGREGATOR (aggregator)->extra_room);
    gst_query_set_latency (query, is_live, least, most);
  }
  return TRUE;
}

/* Pads and states */

GstClAggregatorPad *
gst_cl_aggregator_add_input (GstClAggregator *self, const char *name)
{
  GstElement *element = GST_ELEMENT (self);
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, name), name);

  GST_CL_AGGREGATOR_PAD (pad)->index = element->numsinkpads;
  gst_element_add_pad (element, pad);
  return GST_CL_AGGREGATOR_PAD (pad);
}

static GstAggregatorPad *
gst_cl_aggregator_create_new_pad (GstAggregator *aggregator, GstPadTemplate *templ,
                                  const gchar *requested, const GstCaps *caps)
{
  GstElement *element = GST_ELEMENT (aggregator);
  g_autoptr (GstPad) taken = gst_element_get_static_pad (element, templ->name_template);
  guint index = element->numsinkpads;
  g_autofree char *name = g_str_equal (templ->name_template, "sink_%u")
                              ? gst_cl_name_request_pad (element, "sink_", requested, &index)
                              : g_strdup (templ->name_template);

  if (taken || !name || index >= GST_CL_MAX_INPUTS)
    return NULL;

  GstPad *pad = gst_pad_new_from_template (templ, name);
  GST_CL_AGGREGATOR_PAD (pad)->index = index;
  gst_cl_aggregator_check_new_pad (GST_CL_AGGREGATOR (aggregator), pad);
  return GST_AGGREGATOR_PAD (pad);
}

/* The caps depend on which frames meet, so they are negotiated once those are there. */
static gboolean
gst_cl_aggregator_defer_negotiation (GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_CL_AGGREGATOR (aggregator)->needs_caps, TRUE);
  return TRUE;
}

static GstFlowReturn
gst_cl_aggregator_flush (GstAggregator *aggregator)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);
  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);

  release_frames (self, inputs);
  for (guint i = 0; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    pad->segments_done = pad->frames_in_segment = 0;
    pad->is_between_segments = pad->is_resting = FALSE;
  }
  self->has_segment = self->has_warned_of_drop = self->has_warned_of_clocks = self->ignores_clock =
      FALSE;
  self->previous_time = GST_CLOCK_STIME_NONE;
  self->may_postpone = FALSE;
  self->postponed_time = 0;
  g_atomic_int_set (&self->needs_caps, TRUE);
  return GST_FLOW_OK;
}

static gboolean
gst_cl_aggregator_start (GstAggregator *aggregator)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);

  self->seek_seqnum = GST_SEQNUM_INVALID;
  gst_cl_aggregator_set_extra_room (self, 0);
  g_atomic_int_set (&self->has_checked_links, FALSE);
  g_atomic_int_set (&self->has_reported_backlog, FALSE);
  return GST_AGGREGATOR_GET_CLASS (aggregator)->flush (aggregator) == GST_FLOW_OK;
}

static gboolean
gst_cl_aggregator_stop (GstAggregator *aggregator)
{
  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (aggregator);

  for (guint i = 0; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    gst_cl_aggregator_pad_release (pad);
    pad->has_had_frame = FALSE;
  }
  g_atomic_int_set (&GST_CL_AGGREGATOR (aggregator)->has_begun, FALSE);
  return GST_AGGREGATOR_GET_CLASS (aggregator)->flush (aggregator) == GST_FLOW_OK;
}

static void
gst_cl_aggregator_pad_removed (GstElement *element, GstPad *pad)
{
  g_atomic_int_set (&GST_CL_AGGREGATOR (element)->needs_caps, TRUE);
}

static GstStateChangeReturn
gst_cl_aggregator_change_state (GstElement *element, GstStateChange transition)
{
  GST_CL_AGGREGATOR (element)->is_open = GST_STATE_TRANSITION_NEXT (transition) != GST_STATE_NULL;
  return gst_cl_element_change_state (element, transition, gst_cl_aggregator_parent_class);
}

static void
gst_cl_aggregator_class_init (GstClAggregatorClass *klass)
{
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  gst_cl_element_class_init (klass);
  gst_cl_aggregator_override_latency (G_OBJECT_CLASS (klass));
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_aggregator_change_state;
  GST_ELEMENT_CLASS (klass)->pad_removed = gst_cl_aggregator_pad_removed;
  aggregator_class->aggregate = gst_cl_aggregator_aggregate;
  aggregator_class->get_next_time = gst_cl_aggregator_get_next_time;
  aggregator_class->create_new_pad = gst_cl_aggregator_create_new_pad;
  aggregator_class->sink_event = gst_cl_aggregator_sink_event;
  aggregator_class->sink_query_pre_queue = gst_cl_aggregator_sink_query_pre_queue;
  aggregator_class->sink_query = gst_cl_aggregator_sink_query;
  aggregator_class->src_event = gst_cl_aggregator_src_event;
  aggregator_class->src_query = gst_cl_aggregator_src_query;
  aggregator_class->negotiate = gst_cl_aggregator_defer_negotiation;
  aggregator_class->flush = gst_cl_aggregator_flush;
  aggregator_class->start = gst_cl_aggregator_start;
  aggregator_class->stop = gst_cl_aggregator_stop;
}

static void
gst_cl_aggregator_init (GstClAggregator *self)
{
  gst_cl_element_init (self);
}
