#include "gst/base/gstclsplitter.h"

#include "gst/base/gstclmetas.h"
#include "gst/base/gstclpads.h"
#include "gst/base/gstclsplitter-private.h"
#include "gst/cl/gstclbuffer-private.h"

#include <stdatomic.h>

G_DEFINE_TYPE (GstClSplitterPad, gst_cl_splitter_pad, GST_TYPE_PAD)
G_DEFINE_ABSTRACT_TYPE (GstClSplitter, gst_cl_splitter, GST_TYPE_ELEMENT)

static void
gst_cl_splitter_pad_class_init (GstClSplitterPadClass *klass)
{
}

static void
gst_cl_splitter_pad_init (GstClSplitterPad *pad)
{
}

/* Streaming */

/* Each pad is a stream of its own, and needs an id that says so. */
static void
start_stream (GstClSplitter *self, GstPad *pad)
{
  g_autoptr (GstEvent) upstream =
      gst_pad_get_sticky_event (self->sinkpad, GST_EVENT_STREAM_START, 0);
  if (upstream && pad == self->onward) {
    gst_pad_push_event (pad, g_steal_pointer (&upstream));
    return;
  }

  g_autofree char *id = gst_pad_create_stream_id (pad, GST_ELEMENT (self), GST_PAD_NAME (pad));
  GstEvent *event = gst_event_new_stream_start (id);
  guint group;
  if (upstream && gst_event_parse_group_id (upstream, &group))
    gst_event_set_group_id (event, group);
  gst_pad_push_event (pad, event);
}

static gboolean
repeat_sticky_event (GstPad *sinkpad, GstEvent **event, gpointer pad)
{
  if (GST_EVENT_TYPE (*event) > GST_EVENT_CAPS)
    gst_pad_push_event (pad, gst_event_ref (*event));
  return TRUE;
}

static void
explain_refusal (GstPad *pad, const GstCaps *candidates, GError **error)
{
  if (!error)
    return;

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (pad, NULL);
  if (!gst_cl_caps_check_spelling (wanted, error))
    return;

  g_autofree char *gives = gst_caps_to_string (candidates), *takes = gst_caps_to_string (wanted);
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
               "The pad %s gives %s, but its peer takes %s. Change the caps after the pad, or put "
               "clconvert there.",
               GST_PAD_NAME (pad), gives, takes);
}

static GstFlowReturn
negotiate_pad (GstClSplitter *self, GstPad *pad, GError **error)
{
  GstClSplitterPad *state = GST_CL_SPLITTER_PAD (pad);

  g_autoptr (GstCaps) candidates = gst_cl_splitter_get_pad_caps (self, pad, self->caps, error);
  if (!candidates)
    return GST_FLOW_ERROR;

  g_autoptr (GstCaps) caps = gst_cl_caps_negotiate (pad, candidates);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  if (!caps || !gst_cl_frame_info_from_caps (&state->info, caps, NULL)) {
    gst_pad_mark_reconfigure (pad);
    /* A peer that is flushing, or a pad that is being released, has refused nothing. */
    if (GST_PAD_IS_FLUSHING (pad))
      return GST_FLOW_OK;
    explain_refusal (pad, candidates, error);
    return GST_FLOW_NOT_NEGOTIATED;
  }

  state->on_device = gst_cl_caps_are_on_device (caps);
  if (!current || !gst_caps_is_equal (caps, current)) {
    GST_CL_INFO (self, "%s is %" GST_PTR_FORMAT, GST_PAD_NAME (pad), caps);
    gst_pad_push_event (pad, gst_event_new_caps (caps));
  }
  if (!current)
    gst_pad_sticky_events_foreach (self->sinkpad, repeat_sticky_event, pad);

  /* A pad that has begun to flush keeps its old caps. */
  g_autoptr (GstCaps) stored = gst_pad_get_current_caps (pad);
  state->negotiated = stored && gst_caps_is_equal (stored, caps);
  return GST_FLOW_OK;
}

/* All pads negotiate before any gets a frame, since an aggregator downstream may block on that. */
static GstFlowReturn
prepare_pads (GstClSplitter *self, GPtrArray *pads, GError **error)
{
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; flow == GST_FLOW_OK && i < pads->len; i++) {
    GstClSplitterPad *pad = pads->pdata[i];
    if (!pad->started || !gst_pad_has_current_caps (GST_PAD (pad))) {
      start_stream (self, GST_PAD (pad));
      pad->negotiated = FALSE;
    }
    pad->started = TRUE;
    if (self->caps && (gst_pad_check_reconfigure (GST_PAD (pad)) || !pad->negotiated)) {
      pad->negotiated = FALSE;
      flow = negotiate_pad (self, GST_PAD (pad), error);
    }
  }
  return flow;
}

static gboolean
make_outputs (GstClSplitter *self, GstBuffer **buffer, GArray *outputs, GError **error)
{
  GstClContext *context = gst_cl_element_get_context (self);
  g_auto (GstClFrame) frame = { 0 };

  if (!gst_cl_frame_open (&frame, context, &self->info, *buffer, error) ||
      (outputs->len > 0 && !gst_cl_frame_check_size (&frame, error)))
    return FALSE;
  if (self->onward) {
    if (GST_CL_SPLITTER_PAD (self->onward)->on_device &&
        !gst_cl_buffer_upload (buffer, context, GST_ELEMENT (self), error))
      return FALSE;
    frame.buffer = *buffer = gst_buffer_make_writable (*buffer);
  }

  gboolean ok;
  gst_cl_settings_begin_frame (self, gst_cl_buffer_get_stream_time (*buffer, &self->segment));
  GST_CL_LOG (self, "making %u outputs of the frame at %" GST_TIME_FORMAT, outputs->len,
              GST_TIME_ARGS (GST_BUFFER_PTS (*buffer)));
  do {
    for (guint i = 0; i < outputs->len; i++)
      gst_clear_buffer (&g_array_index (outputs, GstClOutput, i).buffer);
    ok = GST_CL_SPLITTER_GET_CLASS (self)->process (self, &frame, (GstClOutput *) outputs->data,
                                                    outputs->len, error);
  } while (gst_cl_settings_end_frame (self, ok, error));
  if (!ok)
    return FALSE;
  if (self->onward)
    gst_cl_frame_attach_copy (&frame);
  return TRUE;
}

static void
output_clear (gpointer output)
{
  gst_clear_buffer (&((GstClOutput *) output)->buffer);
}

static GstBuffer *
take_output (GArray *outputs, const GstClSplitterPad *pad)
{
  for (guint i = 0; i < outputs->len; i++) {
    GstClOutput *output = &g_array_index (outputs, GstClOutput, i);
    if (output->info == &pad->info)
      return g_steal_pointer (&output->buffer);
  }
  return NULL;
}

/* A pad that was released meanwhile has no say. */
static GstFlowReturn
combine_flow (GstClSplitter *self, GstPad *pad, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));

  if (!g_list_find (GST_ELEMENT (self)->srcpads, pad) ||
      (flow == GST_FLOW_FLUSHING && !GST_PAD_IS_ACTIVE (pad) && pad != self->onward))
    return GST_FLOW_OK;
  return gst_flow_combiner_update_pad_flow (self->flows, pad, flow);
}

static GstFlowReturn
gst_cl_splitter_chain (GstPad *sinkpad, GstObject *parent, GstBuffer *input)
{
  GstClSplitter *self = GST_CL_SPLITTER (parent);
  g_autoptr (GstBuffer) buffer = input;
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SRC);
  g_autoptr (GArray) outputs = g_array_new (FALSE, FALSE, sizeof (GstClOutput));
  g_autoptr (GError) error = NULL;

  GstFlowReturn flow = self->caps ? prepare_pads (self, pads, &error) : GST_FLOW_NOT_NEGOTIATED;
  if (error)
    gst_cl_post_error (GST_ELEMENT (self), error);
  if (flow != GST_FLOW_OK)
    return flow;

  g_array_set_clear_func (outputs, output_clear);
  for (guint i = 0; i < pads->len; i++) {
    GstClSplitterPad *pad = pads->pdata[i];
    GstClOutput output = { pad->index, &pad->info, NULL };
    if (GST_PAD (pad) != self->onward && pad->negotiated && gst_pad_is_linked (GST_PAD (pad)))
      g_array_append_val (outputs, output);
  }
  if (!make_outputs (self, &buffer, outputs, &error)) {
    gst_cl_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }

  flow = GST_FLOW_NOT_LINKED;
  for (guint i = 0; i < pads->len && (flow >= GST_FLOW_NOT_LINKED || flow == GST_FLOW_EOS); i++) {
    GstPad *pad = pads->pdata[i];
    GstBuffer *out =
        pad == self->onward ? g_steal_pointer (&buffer) : take_output (outputs, pads->pdata[i]);
    GstFlowReturn idle = GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_LINKED;
    flow = combine_flow (self, pad, out ? gst_pad_push (pad, out) : idle);
  }
  return flow;
}

static gboolean
take_caps (GstClSplitter *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gboolean ok = gst_cl_element_read_caps (self, &self->info, caps);
  g_autoptr (GstCaps) plain = ok ? gst_cl_caps_to_plain (caps) : NULL;
  GST_OBJECT_LOCK (self);
  gst_caps_replace (&self->caps, plain);
  GST_OBJECT_UNLOCK (self);
  return ok;
}

static gboolean
gst_cl_splitter_sink_event (GstPad *sinkpad, GstObject *parent, GstEvent *incoming)
{
  GstClSplitter *self = GST_CL_SPLITTER (parent);
  g_autoptr (GstEvent) event = incoming;
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SRC);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) {
    GST_OBJECT_LOCK (self);
    gst_flow_combiner_reset (self->flows);
    GST_OBJECT_UNLOCK (self);
  }

  if (type == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);

  if (type == GST_EVENT_STREAM_START) {
    /* Stored early, since the pads' ids are made from it. */
    gst_pad_store_sticky_event (sinkpad, event);
    for (guint i = 0; i < pads->len; i++) {
      start_stream (self, pads->pdata[i]);
      GST_CL_SPLITTER_PAD (pads->pdata[i])->started = TRUE;
    }
    return TRUE;
  }

  if (type == GST_EVENT_CAPS) {
    for (guint i = 0; i < pads->len; i++)
      GST_CL_SPLITTER_PAD (pads->pdata[i])->negotiated = FALSE;
    if (!take_caps (self, event))
      return FALSE;
    /* A pad that this input does not suit is an error only when a frame comes: a refused event
     * would be sent again, and the error with it. */
    prepare_pads (self, pads, NULL);
    return TRUE;
  }

  gboolean is_in_stream = GST_EVENT_IS_SERIALIZED (event) && type != GST_EVENT_FLUSH_STOP;
  if (is_in_stream && self->caps)
    prepare_pads (self, pads, NULL);

  /* A pad with no caps yet gets the sticky events after them. */
  gboolean delivered = GST_EVENT_IS_STICKY (event) || pads->len == 0;
  for (guint i = 0; i < pads->len; i++) {
    if (!is_in_stream || type == GST_EVENT_EOS || gst_pad_has_current_caps (pads->pdata[i]))
      delivered |= gst_pad_push_event (pads->pdata[i], gst_event_ref (event));
  }
  return delivered;
}

/* Every branch sends the pipeline's seek, and an aggregator sends any event to all its inputs.
 * Upstream must see each once. */
static gboolean
gst_cl_splitter_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClSplitter *self = GST_CL_SPLITTER (parent);
  _Atomic guint32 *last =
      GST_EVENT_TYPE (event) == GST_EVENT_SEEK ? &self->last_seek : &self->last_other;
  guint32 seqnum = gst_event_get_seqnum (event);

  if (atomic_exchange (last, seqnum) != seqnum)
    return gst_pad_push_event (self->sinkpad, event);
  gst_event_unref (event);
  return TRUE;
}

/* Queries */

static gboolean
gst_cl_splitter_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClSplitter *self = GST_CL_SPLITTER (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS || GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    return gst_cl_splitter_answer_sink_caps (self, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_element_propose_allocation (self, query, self->onward, 0);
  return gst_cl_element_answer_context (self, query) || gst_pad_query_default (pad, parent, query);
}

static gboolean
gst_cl_splitter_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClSplitter *self = GST_CL_SPLITTER (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_cl_splitter_answer_src_caps (self, pad, query);
  return gst_cl_element_answer_context (self, query) || gst_pad_query_default (pad, parent, query);
}

/* Pads and states */

static GstPad *
add_source_pad (GstClSplitter *self, GstPadTemplate *templ, const char *name, guint index)
{
  g_autoptr (GstPad) pad = gst_object_ref_sink (gst_pad_new_from_template (templ, name));

  GST_CL_SPLITTER_PAD (pad)->index = index;
  gst_pad_set_event_function (pad, gst_cl_splitter_src_event);
  gst_pad_set_query_function (pad, gst_cl_splitter_src_query);
  if (!gst_element_add_pad (GST_ELEMENT (self), pad))
    return NULL;

  GST_OBJECT_LOCK (self);
  gst_flow_combiner_add_pad (self->flows, pad);
  GST_OBJECT_UNLOCK (self);
  return pad;
}

static GstPad *
gst_cl_splitter_request_new_pad (GstElement *element, GstPadTemplate *templ, const gchar *name,
                                 const GstCaps *caps)
{
  guint index;
  g_autofree char *free_name = gst_cl_name_request_pad (element, "src_", name, &index);

  return free_name ? add_source_pad (GST_CL_SPLITTER (element), templ, free_name, index) : NULL;
}

static void
gst_cl_splitter_release_pad (GstElement *element, GstPad *pad)
{
  GST_OBJECT_LOCK (element);
  gst_flow_combiner_remove_pad (GST_CL_SPLITTER (element)->flows, pad);
  GST_OBJECT_UNLOCK (element);
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

static GstStateChangeReturn
gst_cl_splitter_change_state (GstElement *element, GstStateChange transition)
{
  GstClSplitter *self = GST_CL_SPLITTER (element);
  GstStateChangeReturn result =
      gst_cl_element_change_state (element, transition, gst_cl_splitter_parent_class);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    GST_OBJECT_LOCK (self);
    gst_clear_caps (&self->caps);
    gst_flow_combiner_reset (self->flows);
    self->last_seek = self->last_other = GST_SEQNUM_INVALID;
    gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
    GST_OBJECT_UNLOCK (self);
  }
  return result;
}

static void
gst_cl_splitter_constructed (GObject *object)
{
  GstClSplitter *self = GST_CL_SPLITTER (object);
  GstPadTemplate *onward = gst_element_get_pad_template (GST_ELEMENT (self), "src");

  G_OBJECT_CLASS (gst_cl_splitter_parent_class)->constructed (object);
  self->sinkpad =
      gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_cl_splitter_chain);
  gst_pad_set_event_function (self->sinkpad, gst_cl_splitter_sink_event);
  gst_pad_set_query_function (self->sinkpad, gst_cl_splitter_sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
  if (onward)
    self->onward = add_source_pad (self, onward, "src", 0);
}

static void
gst_cl_splitter_finalize (GObject *object)
{
  gst_flow_combiner_free (GST_CL_SPLITTER (object)->flows);
  G_OBJECT_CLASS (gst_cl_splitter_parent_class)->finalize (object);
}

static void
gst_cl_splitter_class_init (GstClSplitterClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_cl_element_class_init (klass);
  G_OBJECT_CLASS (klass)->constructed = gst_cl_splitter_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_cl_splitter_finalize;
  element_class->change_state = gst_cl_splitter_change_state;
  element_class->request_new_pad = gst_cl_splitter_request_new_pad;
  element_class->release_pad = gst_cl_splitter_release_pad;
}

static void
gst_cl_splitter_init (GstClSplitter *self)
{
  gst_cl_element_init (self);
  self->flows = gst_flow_combiner_new ();
}
