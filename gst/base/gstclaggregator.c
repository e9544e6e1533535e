#include "gst/base/gstclaggregator.h"

#include "gst/base/gstclpads.h"

#include <stdatomic.h>

G_DEFINE_TYPE (GstClAggregatorPad, gst_cl_aggregator_pad, GST_TYPE_AGGREGATOR_PAD)
G_DEFINE_ABSTRACT_TYPE (GstClAggregator, gst_cl_aggregator, GST_TYPE_AGGREGATOR)

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cl_aggregator_parent_class)

static void
gst_cl_aggregator_pad_finalize (GObject *object)
{
  gst_clear_caps (&GST_CL_AGGREGATOR_PAD (object)->caps);
  G_OBJECT_CLASS (gst_cl_aggregator_pad_parent_class)->finalize (object);
}

static GstFlowReturn
gst_cl_aggregator_pad_flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_CL_AGGREGATOR_PAD (pad)->is_cut_off, FALSE);
  return GST_FLOW_OK;
}

static void
gst_cl_aggregator_pad_class_init (GstClAggregatorPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_aggregator_pad_finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = gst_cl_aggregator_pad_flush;
}

/* A probe, because GstAggregator calls nothing while an input has no data. Only a warning, because
 * the application may yet link the pad, as it does for decodebin. */
static GstPadProbeReturn
warn_of_unlinked_inputs (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstClAggregator) self = (GstClAggregator *) gst_pad_get_parent (pad);

  if (!self || GST_CL_AGGREGATOR_PAD (pad)->is_side_input ||
      !g_atomic_int_compare_and_exchange (&self->has_checked_links, FALSE, TRUE))
    return GST_PAD_PROBE_OK;

  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SINK);
  for (guint i = 0; i < pads->len; i++) {
    GstPad *other = pads->pdata[i];
    if (other != pad && !gst_pad_is_linked (other))
      GST_ELEMENT_WARNING (self, CORE, PAD,
                           ("The pad %s is not linked, and the first frame on %s needs it. Link it "
                            "to a source.",
                            GST_PAD_NAME (other), GST_PAD_NAME (pad)),
                           (NULL));
  }
  return GST_PAD_PROBE_OK;
}

static void
gst_cl_aggregator_pad_init (GstClAggregatorPad *pad)
{
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_BUFFER, warn_of_unlinked_inputs, NULL, NULL);
}

gboolean
gst_cl_buffer_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

static GstClockTimeDiff
to_running_time (GstClAggregatorPad *pad, GstClockTime position)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));
  const GstSegment *segment = &pad->parent.segment;
  guint64 time = position;

  if (!GST_CLOCK_TIME_IS_VALID (position))
    return GST_CLOCK_STIME_NONE;
  int sign = segment->format == GST_FORMAT_TIME
                 ? gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, position, &time)
                 : 1;
  return sign == 0 ? GST_CLOCK_STIME_NONE : sign * (GstClockTimeDiff) time;
}

GstClockTimeDiff
gst_cl_aggregator_pad_get_start (GstClAggregatorPad *pad, GstBuffer *buffer)
{
  return to_running_time (pad, GST_BUFFER_PTS (buffer));
}

GstClockTimeDiff
gst_cl_aggregator_pad_get_end (GstClAggregatorPad *pad, GstBuffer *buffer)
{
  if (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_CLOCK_STIME_NONE;
  return to_running_time (pad, GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer));
}

gboolean
gst_cl_aggregator_needs_caps (GstClAggregator *self)
{
  return g_atomic_int_compare_and_exchange (&self->needs_caps, TRUE, FALSE);
}

gboolean
gst_cl_aggregator_negotiate (GstClAggregator *self, const GstCaps *candidates)
{
  g_autoptr (GstCaps) caps = gst_cl_caps_negotiate (self->parent.srcpad, candidates);

  if (!caps || !gst_cl_frame_info_from_caps (&self->out_info, caps, NULL)) {
    g_atomic_int_set (&self->needs_caps, TRUE);
    return FALSE;
  }
  gst_aggregator_set_src_caps (&self->parent, caps);
  return TRUE;
}

GstFlowReturn
gst_cl_aggregator_push (GstClAggregator *self, GstClAggregatorPad *lead, GstBuffer *buffer)
{
  GstAggregator *aggregator = &self->parent;

  GST_OBJECT_LOCK (lead);
  GstSegment segment = lead->parent.segment;
  GST_OBJECT_UNLOCK (lead);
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

GstFlowReturn
gst_cl_aggregator_fail (GstClAggregator *self, const GError *error)
{
  g_atomic_int_set (&self->needs_caps, TRUE);
  gst_cl_post_error (GST_ELEMENT (self), error);
  return GST_FLOW_ERROR;
}

static gboolean
take_caps (GstClAggregator *self, GstClAggregatorPad *pad, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_clear_caps (&pad->caps);
  if (gst_cl_element_read_caps (self, &pad->info, caps))
    pad->caps = gst_cl_caps_to_plain (caps);
  g_atomic_int_set (&self->needs_caps, TRUE);
  gst_event_unref (event);
  return pad->caps != NULL;
}

/* GstAggregator would wait for a frame on each of the others before it let the element end. */
static void
cut_off_inputs (GstAggregator *aggregator)
{
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (aggregator, GST_PAD_SINK);

  for (guint i = 0; i < pads->len; i++) {
    if (gst_aggregator_pad_is_eos (pads->pdata[i]))
      continue;
    g_atomic_int_set (&GST_CL_AGGREGATOR_PAD (pads->pdata[i])->is_cut_off, TRUE);
    PARENT_CLASS->sink_event (aggregator, pads->pdata[i], gst_event_new_eos ());
  }
}

static gboolean
gst_cl_aggregator_sink_event (GstAggregator *aggregator, GstAggregatorPad *aggregator_pad,
                              GstEvent *event)
{
  GstClAggregatorPad *pad = GST_CL_AGGREGATOR_PAD (aggregator_pad);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_CAPS)
    return take_caps (GST_CL_AGGREGATOR (aggregator), pad, event);
  if (type == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&pad->flush_seqnum, (gint) gst_event_get_seqnum (event));
  if (type == GST_EVENT_EOS)
    g_atomic_int_set (&pad->is_cut_off, FALSE);

  gboolean result = PARENT_CLASS->sink_event (aggregator, aggregator_pad, event);
  /* A stream that starts late takes its pad's end back. */
  if ((type == GST_EVENT_EOS && !pad->is_side_input) ||
      (type == GST_EVENT_STREAM_START && g_atomic_int_get (&pad->is_cut_off)))
    cut_off_inputs (aggregator);
  return result;
}

static gboolean
query_first_input (GstAggregator *aggregator, GstQuery *query)
{
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (aggregator, GST_PAD_SINK);
  return pads->len > 0 && gst_pad_peer_query (pads->pdata[0], query);
}

static gboolean
may_seek (GstAggregator *aggregator, GstFormat format)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (format);
  gboolean seekable = TRUE;

  if (query_first_input (aggregator, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return seekable;
}

static gboolean
has_flushed (GstClAggregatorPad *pad, guint32 seqnum)
{
  return (guint32) g_atomic_int_get (&pad->flush_seqnum) == seqnum;
}

static void
flush_and_end (GstPad *pad, guint32 seqnum)
{
  GstEvent *events[] = { gst_event_new_flush_start (), gst_event_new_flush_stop (TRUE),
                         gst_event_new_eos () };

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++) {
    gst_event_set_seqnum (events[i], seqnum);
    gst_pad_send_event (pad, events[i]);
  }
}

/* After a flushing seek GstAggregator stands still until every input has flushed. So a seek that
 * cannot work must not reach it, and an input that stays behind, as a still picture does, ends. */
static gboolean
gst_cl_aggregator_src_event (GstAggregator *aggregator, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return PARENT_CLASS->src_event (aggregator, event);

  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (aggregator, GST_PAD_SINK);
  guint32 seqnum = gst_event_get_seqnum (event);
  GstFormat format;

  gst_event_parse_seek (event, NULL, &format, NULL, NULL, NULL, NULL, NULL);
  if (pads->len == 0 || !may_seek (aggregator, format)) {
    gst_event_unref (event);
    return FALSE;
  }

  /* After a tee, each sink sends the same seek. GstAggregator 1.22 leaks those that it drops. */
  if (atomic_exchange (&GST_CL_AGGREGATOR (aggregator)->seek_seqnum, seqnum) == seqnum) {
    gst_event_unref (event);
    return TRUE;
  }

  gboolean result = PARENT_CLASS->src_event (aggregator, event);
  if (!has_flushed (pads->pdata[0], seqnum))
    return result;
  for (guint i = 1; i < pads->len; i++) {
    if (!has_flushed (pads->pdata[i], seqnum))
      flush_and_end (pads->pdata[i], seqnum);
  }
  return TRUE;
}

/* At once: in line behind a frame that waits for its partners, it could block their thread. */
static gboolean
gst_cl_aggregator_sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad,
                                        GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_element_propose_allocation (aggregator, query, NULL);
  return PARENT_CLASS->sink_query_pre_queue (aggregator, pad, query);
}

static gboolean
answer_query (GstAggregator *aggregator, GstPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS && GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return gst_cl_element_answer_context (aggregator, query);

  g_autoptr (GstCaps) caps = gst_cl_pad_get_plain_template (pad);
  return gst_cl_caps_answer (query, caps);
}

static gboolean
gst_cl_aggregator_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  return answer_query (aggregator, GST_PAD (pad), query) ||
         PARENT_CLASS->sink_query (aggregator, pad, query);
}

static gboolean
gst_cl_aggregator_src_query (GstAggregator *aggregator, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return query_first_input (aggregator, query);
  return answer_query (aggregator, aggregator->srcpad, query) ||
         PARENT_CLASS->src_query (aggregator, query);
}

/* The caps depend on which frames meet, so the element negotiates when it has them. */
static gboolean
gst_cl_aggregator_defer_negotiation (GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_CL_AGGREGATOR (aggregator)->needs_caps, TRUE);
  return TRUE;
}

static GstFlowReturn
gst_cl_aggregator_flush (GstAggregator *aggregator)
{
  GST_CL_AGGREGATOR (aggregator)->has_segment = FALSE;
  g_atomic_int_set (&GST_CL_AGGREGATOR (aggregator)->needs_caps, TRUE);
  return GST_FLOW_OK;
}

static gboolean
gst_cl_aggregator_start (GstAggregator *aggregator)
{
  GST_CL_AGGREGATOR (aggregator)->seek_seqnum = GST_SEQNUM_INVALID;
  g_atomic_int_set (&GST_CL_AGGREGATOR (aggregator)->has_checked_links, FALSE);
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
  return gst_cl_element_change_state (element, transition, gst_cl_aggregator_parent_class);
}

static void
gst_cl_aggregator_class_init (GstClAggregatorClass *klass)
{
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  gst_cl_element_class_init (klass);
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_aggregator_change_state;
  GST_ELEMENT_CLASS (klass)->pad_removed = gst_cl_aggregator_pad_removed;
  aggregator_class->sink_event = gst_cl_aggregator_sink_event;
  aggregator_class->sink_query_pre_queue = gst_cl_aggregator_sink_query_pre_queue;
  aggregator_class->sink_query = gst_cl_aggregator_sink_query;
  aggregator_class->src_event = gst_cl_aggregator_src_event;
  aggregator_class->src_query = gst_cl_aggregator_src_query;
  aggregator_class->negotiate = gst_cl_aggregator_defer_negotiation;
  aggregator_class->flush = gst_cl_aggregator_flush;
  aggregator_class->start = gst_cl_aggregator_start;
}

static void
gst_cl_aggregator_init (GstClAggregator *self)
{
  gst_cl_element_init (self);
}
