/* An input of GstClAggregator: the times of its buffers, and the frame that it holds. */
#include "gst/base/gstclaggregator-private.h"
#include "gst/base/gstclpads.h"

G_DEFINE_TYPE (GstClAggregatorPad, gst_cl_aggregator_pad, GST_TYPE_AGGREGATOR_PAD)

static int
compare_indices (gconstpointer a, gconstpointer b)
{
  return (int) (*(GstClAggregatorPad *const *) a)->index -
         (int) (*(GstClAggregatorPad *const *) b)->index;
}

GPtrArray *
gst_cl_aggregator_ref_inputs (gpointer self)
{
  GPtrArray *inputs = gst_cl_ref_pads (self, GST_PAD_SINK);

  g_ptr_array_sort (inputs, compare_indices);
  return inputs;
}

gboolean
gst_cl_aggregator_is_side_input (gpointer self, const GstClAggregatorPad *pad)
{
  return pad->index > 0 && GST_CL_AGGREGATOR_GET_CLASS (self)->pairing != GST_CL_PAIRING_SAME_TIME;
}

gboolean
gst_cl_buffer_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

GstClockTimeDiff
gst_cl_segment_to_running_time (const GstSegment *segment, GstClockTime position)
{
  guint64 time = position;

  if (!GST_CLOCK_TIME_IS_VALID (position))
    return GST_CLOCK_STIME_NONE;
  int sign = segment->format == GST_FORMAT_TIME
                 ? gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, position, &time)
                 : 1;
  return sign == 0 ? GST_CLOCK_STIME_NONE : sign * (GstClockTimeDiff) time;
}

GstSegment
gst_cl_aggregator_pad_get_segment (GstClAggregatorPad *pad)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));
  return pad->parent.segment;
}

GstClockTimeDiff
gst_cl_aggregator_pad_get_time (GstClAggregatorPad *pad, GstBuffer *buffer)
{
  GstSegment segment = gst_cl_aggregator_pad_get_segment (pad);
  return gst_cl_segment_to_running_time (&segment, GST_BUFFER_PTS (buffer));
}

GstClockTimeDiff
gst_cl_aggregator_pad_get_length (GstClAggregatorPad *pad, GstBuffer *buffer)
{
  GstSegment segment = gst_cl_aggregator_pad_get_segment (pad);

  if (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer))
    return 0;

  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstClockTimeDiff start = gst_cl_segment_to_running_time (&segment, pts);
  GstClockTimeDiff end =
      gst_cl_segment_to_running_time (&segment, pts + GST_BUFFER_DURATION (buffer));
  return GST_CLOCK_STIME_IS_VALID (start) && GST_CLOCK_STIME_IS_VALID (end) ? ABS (end - start) : 0;
}

void
gst_cl_aggregator_pad_consume (GstClAggregatorPad *pad, GstBuffer *next)
{
  if (!gst_cl_buffer_is_gap (next))
    gst_cl_aggregator_pad_shorten_backlog (pad, gst_cl_aggregator_pad_get_time (pad, next));
  gst_aggregator_pad_drop_buffer (&pad->parent);
}

void
gst_cl_aggregator_pad_release (GstClAggregatorPad *pad)
{
  if (pad->derived)
    pad->destroy_derived (g_steal_pointer (&pad->derived));
  gst_cl_frame_clear (&pad->frame);
  gst_clear_buffer (&pad->frame.buffer);
}

gboolean
gst_cl_aggregator_pad_hold (GstClAggregatorPad *pad, GstClContext *context, GstBuffer *buffer,
                            GError **error)
{
  if (pad->frame.buffer == buffer || gst_cl_buffer_is_gap (buffer))
    return TRUE;

  gst_cl_aggregator_pad_release (pad);
  if (!pad->caps) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                 "The pad %s got a frame but no caps.", GST_PAD_NAME (pad));
    return FALSE;
  }

  /* The pad's caps may change while this frame still serves. */
  pad->frame_info = pad->info;
  if (!gst_cl_frame_open (&pad->frame, context, &pad->frame_info, buffer, error)) {
    pad->frame.buffer = NULL;
    return FALSE;
  }
  gst_buffer_ref (buffer);
  pad->frame_time = gst_cl_aggregator_pad_get_time (pad, buffer);
  pad->frame_flush_seqnum = g_atomic_int_get (&pad->flush_seqnum);
  pad->has_had_frame = TRUE;
  pad->frames_in_segment++;
  return TRUE;
}

static GstFlowReturn
gst_cl_aggregator_pad_flush (GstAggregatorPad *aggregator_pad, GstAggregator *aggregator)
{
  GstClAggregatorPad *pad = GST_CL_AGGREGATOR_PAD (aggregator_pad);

  g_atomic_int_set (&pad->is_cut_off, FALSE);
  gst_cl_aggregator_pad_reset_backlog (pad);
  return GST_FLOW_OK;
}

static void
gst_cl_aggregator_pad_finalize (GObject *object)
{
  gst_cl_aggregator_pad_release (GST_CL_AGGREGATOR_PAD (object));
  gst_clear_caps (&GST_CL_AGGREGATOR_PAD (object)->caps);
  g_cond_clear (&GST_CL_AGGREGATOR_PAD (object)->frame_came);
  G_OBJECT_CLASS (gst_cl_aggregator_pad_parent_class)->finalize (object);
}

static void
gst_cl_aggregator_pad_class_init (GstClAggregatorPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_aggregator_pad_finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = gst_cl_aggregator_pad_flush;
}

static void
gst_cl_aggregator_pad_init (GstClAggregatorPad *pad)
{
  gst_cl_aggregator_pad_watch_links (pad);
  gst_cl_aggregator_pad_watch_backlog (pad);
}
