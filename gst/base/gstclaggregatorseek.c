/* How GstClAggregator seeks, and how its inputs end a stream or a segment.
 *
 * GstAggregator waits for a buffer on every pad that has not ended. To go on without a pad, we hand
 * GstAggregator an EOS event for it. STREAM_START clears the pad's EOS flag again. */
#include "gst/base/gstclaggregator-private.h"

#include <stdatomic.h>

static void
set_eos_flag (GstClAggregator *self, GstClAggregatorPad *pad, gboolean is_eos)
{
  GST_CL_AGGREGATOR_PARENT_CLASS->sink_event (
      &self->parent, &pad->parent, is_eos ? gst_event_new_eos () : gst_event_new_stream_start (""));
}

/* Lets the element end without a further frame on each of the other inputs. */
static void
cut_off_inputs (GstClAggregator *self, GPtrArray *inputs)
{
  for (guint i = 0; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    if (gst_aggregator_pad_is_eos (&pad->parent) && !pad->is_resting)
      continue;
    pad->is_resting = FALSE;
    g_atomic_int_set (&pad->is_cut_off, TRUE);
    set_eos_flag (self, pad, TRUE);
  }
}

/* Whether @pad will send SEGMENT_DONE for a segment that @other has finished. */
static gboolean
owes_segment (GstClAggregatorPad *pad, const GstClAggregatorPad *other)
{
  return pad->segments_done < other->segments_done &&
         (pad->is_resting || !gst_aggregator_pad_is_eos (&pad->parent)) &&
         (pad->index == 0 || pad->is_between_segments ||
          gst_cl_aggregator_pad_get_segment (pad).flags & GST_SEGMENT_FLAG_SEGMENT);
}

gboolean
gst_cl_aggregator_pad_is_behind (GstClAggregatorPad *pad, const GstClAggregatorPad *lead)
{
  return lead->is_resting && owes_segment (pad, lead);
}

/* An input that has finished its segment rests while another one has not. After that it is waited
 * for again, since its next segment may be on its way. */
static void
update_rests (GstClAggregator *self, GPtrArray *inputs)
{
  for (guint i = 0; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    gboolean rests = FALSE;

    if (gst_aggregator_pad_is_eos (&pad->parent) && !pad->is_resting)
      continue;
    for (guint j = 0; pad->is_between_segments && j < inputs->len; j++)
      rests |= owes_segment (inputs->pdata[j], pad);
    if (rests != pad->is_resting)
      set_eos_flag (self, pad, rests);
    pad->is_resting = rests;
  }
}

void
gst_cl_aggregator_follow_event (GstClAggregator *self, GstClAggregatorPad *pad, GstEventType type)
{
  gboolean cuts_off = FALSE;

  if (type == GST_EVENT_EOS) {
    g_atomic_int_set (&pad->is_cut_off, FALSE);
    pad->is_resting = FALSE;
    cuts_off = !gst_cl_aggregator_is_side_input (self, pad);
  } else if (type == GST_EVENT_STREAM_START) {
    pad->is_resting = FALSE;
    cuts_off = g_atomic_int_get (&pad->is_cut_off);
  } else if (type == GST_EVENT_SEGMENT) {
    pad->is_between_segments = FALSE;
    pad->frames_in_segment = 0;
  } else if (type == GST_EVENT_SEGMENT_DONE) {
    pad->is_between_segments = TRUE;
    pad->segments_done++;
  } else {
    return;
  }

  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);
  if (cuts_off)
    cut_off_inputs (self, inputs);
  else
    update_rests (self, inputs);
}

static gboolean
may_seek (GstPad *pad, GstFormat format)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (format);
  gboolean seekable = TRUE;

  if (gst_pad_peer_query (pad, query))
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

/* After a flushing seek GstAggregator stands still until every input has flushed. So an input that
 * stays behind, as a still picture does, is flushed here, and ends. */
static gboolean
seek_with_flush (GstClAggregator *self, GPtrArray *inputs, GstEvent *event)
{
  guint32 seqnum = gst_event_get_seqnum (event);
  gboolean result =
      GST_CL_AGGREGATOR_PARENT_CLASS->src_event (&self->parent, gst_event_ref (event));

  if (!has_flushed (inputs->pdata[0], seqnum))
    return result;
  for (guint i = 1; i < inputs->len; i++) {
    if (has_flushed (inputs->pdata[i], seqnum))
      continue;
    GST_CL_DEBUG (self, "%s has refused the seek, and ends", GST_PAD_NAME (inputs->pdata[i]));
    flush_and_end (inputs->pdata[i], seqnum);
  }
  return TRUE;
}

/* GstAggregator would report a failure if only a still picture refused. */
static gboolean
seek_without_flush (GPtrArray *inputs, GstEvent *event)
{
  if (!gst_pad_push_event (inputs->pdata[0], gst_event_ref (event)))
    return FALSE;
  for (guint i = 1; i < inputs->len; i++)
    gst_pad_push_event (inputs->pdata[i], gst_event_ref (event));
  return TRUE;
}

gboolean
gst_cl_aggregator_seek (GstClAggregator *self, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);
  guint32 seqnum = gst_event_get_seqnum (seek);
  GstSeekFlags flags;
  GstFormat format;

  /* GstAggregator stops its thread before it finds out that a seek cannot work. */
  gst_event_parse_seek (seek, NULL, &format, &flags, NULL, NULL, NULL, NULL);
  if (inputs->len == 0 || !may_seek (inputs->pdata[0], format))
    return FALSE;

  /* After a tee, each sink sends the same seek. GstAggregator 1.22 leaks those that it drops. */
  if (atomic_exchange (&self->seek_seqnum, seqnum) == seqnum)
    return TRUE;

  GST_CL_DEBUG (self, "seeking: %" GST_PTR_FORMAT, seek);
  return flags & GST_SEEK_FLAG_FLUSH ? seek_with_flush (self, inputs, seek)
                                     : seek_without_flush (inputs, seek);
}
