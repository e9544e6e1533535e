/* Keeps a thread that feeds several inputs from waiting for itself.
 *
 * A pad of GstAggregator blocks at its second frame. If a branch holds frames back, as videorate
 * does, the thread blocks on another branch's pad, and the frame that would free it never comes.
 * Pads queue as much as GstAggregator's property "latency" allows. So the user sets a property of
 * ours with that name, and GstAggregator gets that value plus the room that the pads need. */
#include "gst/base/gstclaggregator-private.h"

#define MOST_ROOM (2 * GST_SECOND)
#define PROP_LATENCY 100

static GObjectSetPropertyFunc set_common_property;
static GObjectGetPropertyFunc get_common_property;

void
gst_cl_aggregator_set_extra_room (GstClAggregator *self, GstClockTime time)
{
  self->extra_room = time;
  g_object_set (self, "GstAggregator::latency", self->latency + time, NULL);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (object);

  if (id == PROP_LATENCY) {
    self->latency = g_value_get_uint64 (value);
    gst_cl_aggregator_set_extra_room (self, self->extra_room);
  } else {
    set_common_property (object, id, value, pspec);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_LATENCY)
    g_value_set_uint64 (value, GST_CL_AGGREGATOR (object)->latency);
  else
    get_common_property (object, id, value, pspec);
}

void
gst_cl_aggregator_override_latency (GObjectClass *klass)
{
  set_common_property = klass->set_property;
  get_common_property = klass->get_property;
  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_override_property (klass, PROP_LATENCY, "latency");
}

typedef struct {
  gpointer feeder;
  guint frames;
  GstClockTimeDiff span; /* Or GST_CLOCK_STIME_NONE. */
} Backlog;

static Backlog
get_backlog (GstClAggregatorPad *pad)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));
  gboolean has_times =
      GST_CLOCK_STIME_IS_VALID (pad->newest_time) && GST_CLOCK_STIME_IS_VALID (pad->consumed_time);

  return (Backlog){ pad->feeder, pad->backlog,
                    has_times ? pad->newest_time - pad->consumed_time : GST_CLOCK_STIME_NONE };
}

static void
make_room (GstClAggregator *self, GstPad *full, GstPad *empty, GstClockTimeDiff span)
{
  if (span > 0 && (GstClockTime) span <= self->latency + self->extra_room)
    return;

  if (span > 0 && span <= MOST_ROOM) {
    GST_CL_INFO (self, "%s is ahead of %s in the same thread, so pads queue %" GST_STIME_FORMAT,
                 GST_PAD_NAME (full), GST_PAD_NAME (empty), GST_STIME_ARGS (span));
    gst_cl_aggregator_set_extra_room (self, span - self->latency);
  } else if (g_atomic_int_compare_and_exchange (&self->has_reported_backlog, FALSE, TRUE)) {
    GST_ELEMENT_ERROR (self, CORE, THREAD,
                       ("One thread feeds the pads %s and %s, and %s has fallen so far behind that "
                        "the stream cannot go on. Put a queue that is long enough before %s.",
                        GST_PAD_NAME (full), GST_PAD_NAME (empty), GST_PAD_NAME (empty),
                        GST_PAD_NAME (full)),
                       (NULL));
  }
}

/* A live frame goes out when it is due, so it does not wait for a side input for ever. */
static gboolean
times_out (GstClAggregator *self, GstClAggregatorPad *empty)
{
  return gst_cl_aggregator_is_side_input (self, empty) &&
         GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (&self->parent));
}

void
gst_cl_aggregator_prevent_deadlock (GstClAggregator *self)
{
  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);

  for (guint i = 0; i < inputs->len; i++) {
    Backlog full = get_backlog (inputs->pdata[i]);

    for (guint j = 0; full.frames > 1 && full.feeder && j < inputs->len; j++) {
      Backlog empty = get_backlog (inputs->pdata[j]);
      /* While frames are being consumed, one pad is empty a moment before the others. */
      if (empty.frames == 0 && empty.feeder == full.feeder &&
          !g_atomic_int_get (&self->is_aggregating) && get_backlog (inputs->pdata[i]).frames > 1 &&
          !times_out (self, inputs->pdata[j]))
        make_room (self, inputs->pdata[i], inputs->pdata[j], full.span);
    }
  }
}

static GstPadProbeReturn
count_frame (GstPad *sinkpad, GstPadProbeInfo *info, gpointer unused)
{
  GstClAggregatorPad *pad = GST_CL_AGGREGATOR_PAD (sinkpad);
  g_autoptr (GstClAggregator) self = (GstClAggregator *) gst_pad_get_parent (sinkpad);
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (sinkpad, GST_EVENT_SEGMENT, 0);
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);
  const GstSegment *segment = NULL;

  if (!self || gst_cl_buffer_is_gap (buffer))
    return GST_PAD_PROBE_OK;
  if (event)
    gst_event_parse_segment (event, &segment);

  GST_OBJECT_LOCK (pad);
  pad->feeder = g_thread_self ();
  pad->newest_time = segment && segment->format == GST_FORMAT_TIME
                         ? gst_cl_segment_to_running_time (segment, GST_BUFFER_PTS (buffer))
                         : GST_CLOCK_STIME_NONE;
  if (!GST_CLOCK_STIME_IS_VALID (pad->consumed_time))
    pad->consumed_time = pad->newest_time;
  gboolean may_block = ++pad->backlog > 1;
  g_cond_signal (&pad->frame_came);
  GST_OBJECT_UNLOCK (pad);

  if (may_block)
    gst_cl_aggregator_prevent_deadlock (self);
  return GST_PAD_PROBE_OK;
}

/* Events show which thread feeds a pad that has had no frame yet. */
static GstPadProbeReturn
note_feeder (GstPad *sinkpad, GstPadProbeInfo *info, gpointer unused)
{
  GstEventType type = GST_EVENT_TYPE (gst_pad_probe_info_get_event (info));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (sinkpad));

  if (type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT)
    GST_CL_AGGREGATOR_PAD (sinkpad)->feeder = g_thread_self ();
  else if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE)
    GST_CL_AGGREGATOR_PAD (sinkpad)->feeder = NULL;
  return GST_PAD_PROBE_OK;
}

GstClockTimeDiff
gst_cl_aggregator_pad_await_successor (GstClAggregatorPad *pad, gint64 patience)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));
  gint64 deadline = g_get_monotonic_time () + patience;

  while (pad->backlog == 1 && pad->feeder &&
         g_cond_wait_until (&pad->frame_came, GST_OBJECT_GET_LOCK (pad), deadline))
    continue;
  return pad->backlog > 1 ? pad->newest_time : GST_CLOCK_STIME_NONE;
}

void
gst_cl_aggregator_pad_shorten_backlog (GstClAggregatorPad *pad, GstClockTimeDiff time)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));

  /* A flush may have emptied the pad since the frame was looked at. */
  if (pad->backlog > 0) {
    pad->backlog--;
    pad->consumed_time = time;
  }
}

void
gst_cl_aggregator_pad_reset_backlog (GstClAggregatorPad *pad)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (pad));

  pad->feeder = NULL;
  pad->backlog = 0;
  pad->newest_time = pad->consumed_time = GST_CLOCK_STIME_NONE;
}

void
gst_cl_aggregator_pad_watch_backlog (GstClAggregatorPad *pad)
{
  g_cond_init (&pad->frame_came);
  gst_cl_aggregator_pad_reset_backlog (pad);
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_BUFFER, count_frame, NULL, NULL);
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_feeder, NULL, NULL);
}
