/* The policies by which GstClAggregator finds the frames that go together.
 *
 * GstAggregator shows only the first buffer in each pad's line, and calls us once every pad has one
 * or has ended. So each function here takes one step, and is called again until it is done. */
#include "gst/base/gstclaggregator-private.h"
#include "gst/base/gstclpads.h"

#define NEED_DATA GST_AGGREGATOR_FLOW_NEED_DATA
/* A frame that is this much later than those of another input casts doubt on its timestamp. */
#define FAR_AHEAD (5 * GST_SECOND)
#define SUCCESSOR_PATIENCE (G_TIME_SPAN_SECOND / 2)

/* What a step on a side input has come to. */
typedef enum {
  STEP_SETTLED,  /* It holds the lead's partner, or there is none. */
  STEP_ADVANCED, /* A buffer was consumed, and the next may be better. */
  STEP_STARVED,  /* The next buffer has not come yet. */
  STEP_FAILED,
} Step;

/* The lead's frame, in running time. */
typedef struct {
  GstClockTimeDiff time, length;
} Moment;

static GstBuffer *
peek (GstClAggregatorPad *pad)
{
  return gst_aggregator_pad_peek_buffer (&pad->parent);
}

/* Whether no buffer will follow, at least in this segment. */
static gboolean
is_exhausted (GstClAggregatorPad *pad)
{
  return gst_aggregator_pad_is_eos (&pad->parent);
}

static gboolean
has_ended (GstClAggregatorPad *pad)
{
  return is_exhausted (pad) && !pad->is_resting;
}

static Step
hold (GstClAggregator *self, GstClAggregatorPad *pad, GstBuffer *buffer, Step step, GError **error)
{
  return gst_cl_aggregator_pad_hold (pad, gst_cl_element_get_context (self), buffer, error)
             ? step
             : STEP_FAILED;
}

/* Wrong timestamps */

/* Whether the frame that is next on @pad lies far ahead of the next on @other, and has a stray
 * timestamp: the frame behind it goes back in time. Waiting for that time would end all pairing. */
static gboolean
is_stray (GstClAggregator *self, GstClAggregatorPad *pad, GstClAggregatorPad *other)
{
  GstClPairing pairing = GST_CL_AGGREGATOR_GET_CLASS (self)->pairing;
  g_autoptr (GstBuffer) late = peek (pad), early = peek (other);
  if (!late || !early || gst_cl_buffer_is_gap (late))
    return FALSE;

  GstClockTimeDiff time = gst_cl_aggregator_pad_get_time (pad, late);
  GstClockTimeDiff other_time = gst_cl_aggregator_pad_get_time (other, early);
  if (!GST_CLOCK_STIME_IS_VALID (other_time) ||
      time < other_time + gst_cl_aggregator_pad_get_length (other, early) + FAR_AHEAD)
    return FALSE;

  GstClockTimeDiff successor = gst_cl_aggregator_pad_await_successor (
      pad, time == pad->doubted_time ? 0 : SUCCESSOR_PATIENCE);
  gboolean strays = GST_CLOCK_STIME_IS_VALID (successor) && successor < time - FAR_AHEAD / 2;
  pad->doubted_time = time;

  /* Frames may rightly be far apart once a side input has given one, or if its latest will do. */
  gboolean is_served = (pad->index > 0 && pad->frame.buffer) ||
                       (pairing == GST_CL_PAIRING_LATEST && pad->index == 0);
  if (self->has_warned_of_clocks || (!strays && (is_served || pairing == GST_CL_PAIRING_SAME_TIME)))
    return strays;

  GST_ELEMENT_WARNING (self, STREAM, FAILED,
                       ("A frame on %s has the running time %" GST_STIME_FORMAT
                        ", while %s is at %" GST_STIME_FORMAT ". %s",
                        GST_PAD_NAME (pad), GST_STIME_ARGS (time), GST_PAD_NAME (other),
                        GST_STIME_ARGS (other_time),
                        strays ? "That timestamp is wrong, so the frame has no partner."
                               : "Frames pair up by time, so give the inputs the same clock, or "
                                 "shift one with gst_pad_set_offset()."),
                       (NULL));
  self->has_warned_of_clocks = TRUE;
  return strays;
}

/* The index of the input whose next frame has a stray timestamp, or -1. */
static int
find_stray (GstClAggregator *self, GPtrArray *inputs)
{
  for (guint i = 1; i < inputs->len; i++) {
    if (is_stray (self, inputs->pdata[i], inputs->pdata[0]))
      return (int) i;
    if (is_stray (self, inputs->pdata[0], inputs->pdata[i]))
      return 0;
  }
  return -1;
}

/* Same time */

static void
drop_unpaired (GstClAggregator *self, GstClAggregatorPad *pad, GstBuffer *buffer,
               GstClockTimeDiff latest)
{
  GstClockTimeDiff time = gst_cl_aggregator_pad_get_time (pad, buffer);

  GST_CL_DEBUG (self, "dropping %s's frame at %" GST_STIME_FORMAT, GST_PAD_NAME (pad),
                GST_STIME_ARGS (time));
  gst_cl_aggregator_pad_consume (pad, buffer);
  if (self->has_warned_of_drop || gst_cl_buffer_is_gap (buffer))
    return;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
                       ("Dropping frames of %s from running time %" GST_STIME_FORMAT
                        ": another input has none before %" GST_STIME_FORMAT ".",
                        GST_PAD_NAME (pad), GST_STIME_ARGS (time),
                        GST_STIME_ARGS (latest == G_MAXINT64 ? GST_CLOCK_STIME_NONE : latest)),
                       (NULL));
  self->has_warned_of_drop = TRUE;
}

/* Drops the buffers that are earlier than another input's, since their partners can no longer come.
 * An input that has finished its segment is later than all. */
static GstFlowReturn
line_up (GstClAggregator *self, GPtrArray *inputs)
{
  GstClockTimeDiff latest = GST_CLOCK_STIME_NONE;
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    g_autoptr (GstBuffer) next = peek (pad);
    if (next)
      latest = MAX (latest, gst_cl_aggregator_pad_get_time (pad, next));
    else if (has_ended (pad))
      return GST_FLOW_EOS;
    else if (is_exhausted (pad))
      latest = G_MAXINT64;
    else
      flow = NEED_DATA;
  }
  if (flow != GST_FLOW_OK)
    return flow;

  flow = latest == G_MAXINT64 ? NEED_DATA : GST_FLOW_OK;
  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr (GstBuffer) next = peek (inputs->pdata[i]);
    if (!next)
      continue;
    GstClockTimeDiff time = gst_cl_aggregator_pad_get_time (inputs->pdata[i], next);
    if (time < latest && (GST_CLOCK_STIME_IS_VALID (time) || latest == G_MAXINT64)) {
      drop_unpaired (self, inputs->pdata[i], next, latest);
      flow = NEED_DATA;
    }
  }
  return flow;
}

static GstFlowReturn
pair_same_time (GstClAggregator *self, GPtrArray *inputs, GstClAggregatorPad **gap_pad,
                GstBuffer **gap, GError **error)
{
  GstFlowReturn flow = line_up (self, inputs);

  for (guint i = 0; flow == GST_FLOW_OK && i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    g_autoptr (GstBuffer) next = peek (pad);

    /* Only a pad that has just been released can have lost its buffer. */
    if (!next)
      return NEED_DATA;
    gst_cl_aggregator_pad_consume (pad, next);
    if (gst_cl_buffer_is_gap (next)) {
      gst_buffer_replace (gap, next);
      *gap_pad = pad;
    } else if (!pad->caps) {
      flow = GST_FLOW_NOT_NEGOTIATED;
    } else if (hold (self, pad, next, STEP_SETTLED, error) == STEP_FAILED) {
      flow = GST_FLOW_ERROR;
    }
  }
  return flow;
}

/* Nearest time */

/* The pad holds the best candidate so far. A frame's duration tells where its successor starts, so
 * that need not be waited for. */
static Step
step_to_nearest (GstClAggregator *self, GstClAggregatorPad *pad, Moment lead, GError **error)
{
  g_autoptr (GstBuffer) next = peek (pad);
  if (!next)
    return is_exhausted (pad) ? STEP_SETTLED : STEP_STARVED;

  GstClockTimeDiff time = gst_cl_aggregator_pad_get_time (pad, next);
  if (!GST_CLOCK_STIME_IS_VALID (lead.time) || !GST_CLOCK_STIME_IS_VALID (time)) {
    gst_cl_aggregator_pad_consume (pad, next);
    return hold (self, pad, next, STEP_SETTLED, error);
  }

  /* Only a frame that is less than @bound away is of use. */
  GstClockTimeDiff bound =
      pad->frame.buffer ? ABS (pad->frame_time - lead.time) : (lead.length + 1) / 2 + 1;
  GstClockTimeDiff offset = time - lead.time;
  GstClockTimeDiff successor = offset + gst_cl_aggregator_pad_get_length (pad, next);
  if (offset >= bound || (gst_cl_buffer_is_gap (next) && successor > lead.length))
    return STEP_SETTLED;

  gst_cl_aggregator_pad_consume (pad, next);
  if (gst_cl_buffer_is_gap (next) || ABS (offset) >= bound)
    return successor >= bound ? STEP_SETTLED : STEP_ADVANCED;
  return hold (self, pad, next, successor >= ABS (offset) ? STEP_SETTLED : STEP_ADVANCED, error);
}

/* Latest */

/* A frame from before a flush may lie in the future, so it goes once its stream resumes with @next.
 * A still picture that refused the seek sends nothing more, and stays. */
static void
expire (GstClAggregatorPad *pad, GstBuffer *next)
{
  if (pad->frame.buffer && pad->frame_flush_seqnum != g_atomic_int_get (&pad->flush_seqnum) &&
      (!gst_cl_buffer_is_gap (next) || GST_BUFFER_PTS (next) < GST_BUFFER_PTS (pad->frame.buffer)))
    gst_cl_aggregator_pad_release (pad);
}

/* In reverse, the frame that would serve going forward is the first that is not earlier in running
 * time. Once that stream has ended nothing serves, unless it was a still picture. */
static Step
step_to_latest_in_reverse (GstClAggregator *self, GstClAggregatorPad *pad, GstBuffer *next,
                           Moment lead, GError **error)
{
  if (!next) {
    if (pad->frames_in_segment > 1 && pad->frame_time < lead.time)
      gst_cl_aggregator_pad_release (pad);
    return STEP_SETTLED;
  }
  if (!gst_cl_buffer_is_gap (next) && gst_cl_aggregator_pad_get_time (pad, next) >= lead.time)
    return hold (self, pad, next, STEP_SETTLED, error);
  gst_cl_aggregator_pad_consume (pad, next);
  return hold (self, pad, next, STEP_ADVANCED, error);
}

/* A frame that lasts beyond the lead's time stays in line, even if a newer one is behind it.
 * Otherwise GstAggregator would wait for a successor that may never come. */
static Step
step_to_latest (GstClAggregator *self, GstClAggregatorPad *pad, Moment lead, GError **error)
{
  g_autoptr (GstBuffer) next = peek (pad);

  if (!next && !is_exhausted (pad))
    return STEP_STARVED;
  if (next)
    expire (pad, next);

  GstClockTimeDiff time = next ? gst_cl_aggregator_pad_get_time (pad, next) : 0;
  if (!GST_CLOCK_STIME_IS_VALID (lead.time) || !GST_CLOCK_STIME_IS_VALID (time))
    return next ? hold (self, pad, next, STEP_SETTLED, error) : STEP_SETTLED;
  if (gst_cl_aggregator_pad_get_segment (pad).rate < 0)
    return step_to_latest_in_reverse (self, pad, next, lead, error);
  if (!next || time > lead.time)
    return STEP_SETTLED;
  if (time == lead.time || time + gst_cl_aggregator_pad_get_length (pad, next) > lead.time)
    return hold (self, pad, next, STEP_SETTLED, error);
  gst_cl_aggregator_pad_consume (pad, next);
  return hold (self, pad, next, STEP_ADVANCED, error);
}

/* Makes room on @pad, unless its next buffer may serve the lead's next frame too. */
static void
consume_spent (GstClAggregatorPad *pad, Moment lead)
{
  g_autoptr (GstBuffer) next = peek (pad);
  if (!next || (next != pad->frame.buffer && !gst_cl_buffer_is_gap (next)))
    return;

  GstClockTimeDiff time = gst_cl_aggregator_pad_get_time (pad, next);
  if (!GST_CLOCK_STIME_IS_VALID (lead.time) || !GST_CLOCK_STIME_IS_VALID (time) ||
      (time <= lead.time &&
       time + gst_cl_aggregator_pad_get_length (pad, next) <= lead.time + lead.length))
    gst_cl_aggregator_pad_consume (pad, next);
}

/* An input that gave nothing, or whose caps were refused, must not pass for a short one. */
static gboolean
check_has_frame (GstClAggregatorPad *pad, gboolean wants_latest, GError **error)
{
  if (!has_ended (pad) || (wants_latest ? pad->has_had_frame : pad->caps != NULL))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
               "The pad %s ended without a frame. Give it at least one.", GST_PAD_NAME (pad));
  return FALSE;
}

/* A lead and its side inputs */

/* Whether @pad is not live and has given nothing yet, as a still picture that is being decoded. */
static gboolean
is_loading (GstClAggregatorPad *pad)
{
  return !pad->has_had_frame && gst_pad_is_linked (GST_PAD (pad)) &&
         !gst_cl_pad_is_live (GST_PAD (pad));
}

/* To find the nearest frame takes some length, so this falls back on the frame rate, and then on
 * the time since the frame before. */
static Moment
get_moment (GstClAggregator *self, GstClAggregatorPad *lead, GstBuffer *buffer)
{
  Moment moment = { gst_cl_aggregator_pad_get_time (lead, buffer),
                    gst_cl_aggregator_pad_get_length (lead, buffer) };
  const GstVideoInfo *video = &lead->info.video;

  if (moment.length > 0 || GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_LATEST)
    return moment;
  if (lead->caps && !lead->info.is_tensor && video->fps_n > 0)
    moment.length = (GstClockTimeDiff) ((double) GST_SECOND * video->fps_d / video->fps_n /
                                        ABS (gst_cl_aggregator_pad_get_segment (lead).rate));
  else if (GST_CLOCK_STIME_IS_VALID (moment.time) && GST_CLOCK_STIME_IS_VALID (self->previous_time))
    moment.length = MAX (moment.time - self->previous_time, 0);
  return moment;
}

/* The sources of the side inputs cannot finish a segment until we take all their frames. */
static GstFlowReturn
drain_segment (GstClAggregator *self, GPtrArray *inputs, GError **error)
{
  for (guint i = 1; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    g_autoptr (GstBuffer) next = peek (pad);

    if (!next || !gst_cl_aggregator_pad_is_behind (pad, inputs->pdata[0]))
      continue;
    gst_cl_aggregator_pad_consume (pad, next);
    if (GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_LATEST &&
        hold (self, pad, next, STEP_ADVANCED, error) == STEP_FAILED)
      return GST_FLOW_ERROR;
  }
  return NEED_DATA;
}

/* After a stall, the frames of both cameras are overdue, and a partner may be only a moment behind.
 * So the wait starts once more. It does not for a camera that has stopped. */
static gboolean
postpone (GstClAggregator *self)
{
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));

  if (!self->may_postpone || !GST_CLOCK_TIME_IS_VALID (now))
    return FALSE;
  self->may_postpone = FALSE;
  self->postponed_time = now;
  return TRUE;
}

/* A live frame that is due goes out with what has come, unless an input is catching up or a picture
 * is still on its way. */
static GstFlowReturn
find_partners (GstClAggregator *self, GPtrArray *inputs, Moment lead, gboolean timeout,
               GError **error)
{
  gboolean wants_latest = GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_LATEST;
  gboolean waits = FALSE;

  self->ignores_clock = FALSE;
  for (guint i = 1; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    Step step = (wants_latest ? step_to_latest : step_to_nearest) (self, pad, lead, error);

    if (step == STEP_FAILED)
      return GST_FLOW_ERROR;
    self->ignores_clock |= step == STEP_STARVED && is_loading (pad);
    waits |= step == STEP_ADVANCED || (step == STEP_STARVED && (!timeout || postpone (self)));
  }
  return waits || self->ignores_clock ? NEED_DATA : GST_FLOW_OK;
}

static GstFlowReturn
pair_with_lead (GstClAggregator *self, GPtrArray *inputs, gboolean timeout, gboolean lead_strays,
                GstBuffer **gap, GError **error)
{
  gboolean wants_latest = GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_LATEST;
  GstClAggregatorPad *lead = inputs->pdata[0];
  g_autoptr (GstBuffer) buffer = peek (lead);

  if (!buffer)
    return has_ended (lead) ? GST_FLOW_EOS : drain_segment (self, inputs, error);

  Moment moment = get_moment (self, lead, buffer);
  GstFlowReturn flow =
      lead_strays ? GST_FLOW_OK : find_partners (self, inputs, moment, timeout, error);
  if (flow != GST_FLOW_OK)
    return flow;

  if (!lead_strays)
    self->previous_time = moment.time;
  self->postponed_time = 0;
  self->may_postpone = !wants_latest && GST_CL_AGGREGATOR_PAD (inputs->pdata[1])->frame.buffer;
  gst_cl_aggregator_pad_consume (lead, buffer);
  if (gst_cl_buffer_is_gap (buffer)) {
    *gap = g_steal_pointer (&buffer);
    return GST_FLOW_OK;
  }

  /* A source ends its stream after an error, and its last frame must not pass for a still one. */
  if (gst_cl_has_posted_device_error (GST_ELEMENT (self)))
    return GST_FLOW_ERROR;
  for (guint i = 1; i < inputs->len; i++) {
    GstClAggregatorPad *pad = inputs->pdata[i];
    if (!check_has_frame (pad, wants_latest, error))
      return GST_FLOW_ERROR;
    if (wants_latest && !lead_strays)
      consume_spent (pad, moment);
  }
  if (!lead->caps)
    return GST_FLOW_NOT_NEGOTIATED;
  return hold (self, lead, buffer, STEP_SETTLED, error) == STEP_FAILED ? GST_FLOW_ERROR
                                                                       : GST_FLOW_OK;
}

GstFlowReturn
gst_cl_aggregator_pair (GstClAggregator *self, GPtrArray *inputs, gboolean timeout,
                        GstClAggregatorPad **gap_pad, GstBuffer **gap, GError **error)
{
  int stray = find_stray (self, inputs);
  gboolean needs_all = GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_SAME_TIME;

  if (stray > 0 || (stray == 0 && needs_all)) {
    g_autoptr (GstBuffer) buffer = peek (inputs->pdata[stray]);
    if (buffer)
      gst_cl_aggregator_pad_consume (inputs->pdata[stray], buffer);
    return NEED_DATA;
  }

  *gap_pad = inputs->pdata[0];
  return needs_all ? pair_same_time (self, inputs, gap_pad, gap, error)
                   : pair_with_lead (self, inputs, timeout, stray == 0, gap, error);
}

GstClockTime
gst_cl_aggregator_get_next_time (GstAggregator *aggregator)
{
  GstClAggregator *self = GST_CL_AGGREGATOR (aggregator);

  if (GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_SAME_TIME ||
      self->ignores_clock)
    return GST_CLOCK_TIME_NONE;

  g_autoptr (GPtrArray) inputs = gst_cl_aggregator_ref_inputs (self);
  g_autoptr (GstBuffer) buffer = peek (inputs->pdata[0]);
  if (!buffer)
    return GST_CLOCK_TIME_NONE;
  return MAX (gst_cl_aggregator_pad_get_time (inputs->pdata[0], buffer),
              (GstClockTimeDiff) self->postponed_time);
}
