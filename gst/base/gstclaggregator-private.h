/* What the files of GstClAggregator share, and its subclasses do not need. */
#pragma once

#include "gst/base/gstclaggregator.h"

#define GST_CL_AGGREGATOR_GET_CLASS(object)                                                        \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CL_AGGREGATOR, GstClAggregatorClass)
#define GST_CL_AGGREGATOR_PARENT_CLASS                                                             \
  GST_AGGREGATOR_CLASS (g_type_class_peek (GST_TYPE_AGGREGATOR))

/* gstclaggregatorpad.c */

/* The sink pads as they are now, the lead first, each with a reference. */
GPtrArray *gst_cl_aggregator_ref_inputs (gpointer self);
/* Whether the output goes on when @pad ends. */
gboolean gst_cl_aggregator_is_side_input (gpointer self, const GstClAggregatorPad *pad);

/* GstAggregator turns a gap event into an empty buffer. */
gboolean gst_cl_buffer_is_gap (GstBuffer *buffer);
/* It may be negative, and is GST_CLOCK_STIME_NONE if it is unknown. */
GstClockTimeDiff gst_cl_segment_to_running_time (const GstSegment *segment, GstClockTime position);

GstSegment gst_cl_aggregator_pad_get_segment (GstClAggregatorPad *pad);
/* The running time of a buffer's timestamp, or GST_CLOCK_STIME_NONE. */
GstClockTimeDiff gst_cl_aggregator_pad_get_time (GstClAggregatorPad *pad, GstBuffer *buffer);
/* The running time that a buffer lasts for, or 0 if it does not say. */
GstClockTimeDiff gst_cl_aggregator_pad_get_length (GstClAggregatorPad *pad, GstBuffer *buffer);

/* Takes @next, the buffer that is first in line, out of the line. */
void gst_cl_aggregator_pad_consume (GstClAggregatorPad *pad, GstBuffer *next);
/* Makes @buffer, which has the pad's caps, the pad's frame. A gap changes nothing. */
gboolean gst_cl_aggregator_pad_hold (GstClAggregatorPad *pad, GstClContext *context,
                                     GstBuffer *buffer, GError **error);
void gst_cl_aggregator_pad_release (GstClAggregatorPad *pad);

/* gstclaggregatorpairing.c */

/* Takes a step towards the next output. On GST_FLOW_OK each input holds its frame, or *@gap is a
 * gap of *@gap_pad that goes out instead. GST_AGGREGATOR_FLOW_NEED_DATA asks to be
 * called again. */
GstFlowReturn gst_cl_aggregator_pair (GstClAggregator *self, GPtrArray *inputs, gboolean timeout,
                                      GstClAggregatorPad **gap_pad, GstBuffer **gap,
                                      GError **error);
/* When a live frame is due, for GstAggregator. */
GstClockTime gst_cl_aggregator_get_next_time (GstAggregator *aggregator);

/* gstclaggregatorseek.c */

gboolean gst_cl_aggregator_seek (GstClAggregator *self, GstEvent *event);
/* Keeps track of ends of streams and of segments. GstAggregator has handled the event already. */
void gst_cl_aggregator_follow_event (GstClAggregator *self, GstClAggregatorPad *pad,
                                     GstEventType type);
/* Whether the lead has finished a segment that @pad still sends frames for. */
gboolean gst_cl_aggregator_pad_is_behind (GstClAggregatorPad *pad, const GstClAggregatorPad *lead);

/* gstclaggregatorbacklog.c */

/* Counts what reaches a new @pad. */
void gst_cl_aggregator_pad_watch_backlog (GstClAggregatorPad *pad);
void gst_cl_aggregator_pad_reset_backlog (GstClAggregatorPad *pad);
void gst_cl_aggregator_pad_shorten_backlog (GstClAggregatorPad *pad, GstClockTimeDiff time);
/* The running time of the newest frame behind the one that is first in line, if one comes within
 * @patience microseconds. */
GstClockTimeDiff gst_cl_aggregator_pad_await_successor (GstClAggregatorPad *pad, gint64 patience);
void gst_cl_aggregator_override_latency (GObjectClass *klass);
/* Lets the pads queue @time more than the property latency does. */
void gst_cl_aggregator_set_extra_room (GstClAggregator *self, GstClockTime time);
/* Lets the pads queue more frames if a thread would otherwise wait for itself. */
void gst_cl_aggregator_prevent_deadlock (GstClAggregator *self);

/* gstclaggregatorlinks.c */

/* Has the first frame wait briefly for inputs that are still being linked, and name the rest. */
void gst_cl_aggregator_pad_watch_links (GstClAggregatorPad *pad);
/* Reports it if frames have gone out without the @pad that is being requested. */
void gst_cl_aggregator_check_new_pad (GstClAggregator *self, GstPad *pad);
