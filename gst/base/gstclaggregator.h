/* The base of elements with several inputs and one output. The first input leads: each of its
 * frames makes one output frame with the same timestamps. This class finds the frames of the other
 * inputs that go with it, and looks after caps, seeks and the end of the stream. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclelement.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_CL_AGGREGATOR (gst_cl_aggregator_get_type ())
#define GST_CL_AGGREGATOR(object)                                                                  \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_AGGREGATOR, GstClAggregator)
#define GST_CL_AGGREGATOR_CLASS(klass)                                                             \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_AGGREGATOR, GstClAggregatorClass)

#define GST_CL_MAX_INPUTS OCL_MAX_CHANNELS

/* For the templates of the sink pads. */
#define GST_TYPE_CL_AGGREGATOR_PAD (gst_cl_aggregator_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClAggregatorPad, gst_cl_aggregator_pad, GST, CL_AGGREGATOR_PAD,
                      GstAggregatorPad)

/* Which frame of another input goes with a frame of the lead. Times are running times. Frames that
 * have none pair up in order. */
typedef enum {
  /* The one with the same time. Frames without all their partners are dropped, and the output ends
   * with any input. */
  GST_CL_PAIRING_SAME_TIME,
  /* The nearest within half a frame's duration, if there is one. */
  GST_CL_PAIRING_NEAREST_TIME,
  /* The latest that is not later, if there is one, so that a still picture serves a whole stream.
   * It is an error if an input ends without any frame. */
  GST_CL_PAIRING_LATEST,
} GstClPairing;

/* Only the aggregating thread uses these fields, unless a comment says otherwise. */
struct _GstClAggregatorPad {
  GstAggregatorPad parent;

  guint index; /* Inputs are sorted by this, which never changes. */
  /* Of the buffer that is next in line. The caps are plain, or NULL. */
  GstCaps *caps;
  GstClFrameInfo info;

  /* What this input gives to the output that is being made. Its buffer is NULL if that is nothing.
   * It stays open for as long as it serves, so a still picture is uploaded once. */
  GstClFrame frame;
  /* Whatever the element has derived from @frame. It is destroyed with the frame. */
  gpointer derived;
  GDestroyNotify destroy_derived;

  /*< private >*/
  GstClFrameInfo frame_info;
  GstClockTimeDiff frame_time;
  gint frame_flush_seqnum;
  gboolean has_had_frame;
  guint frames_in_segment;
  GstClockTimeDiff doubted_time; /* Of the last frame whose successor was waited for. */

  gint flush_seqnum; /* Of the last flush; atomic. */
  gint is_cut_off;   /* It counts as ended because another input has; atomic. */

  /* For gstclaggregatorseek.c. */
  guint segments_done; /* Since the last flush. */
  gboolean is_between_segments;
  gboolean is_resting; /* It counts as ended until the other inputs finish their segment. */

  /* For gstclaggregatorbacklog.c. The pad's object lock guards them. */
  gpointer feeder; /* The thread that last sent something, or NULL at the end of a stream. */
  guint backlog;   /* Frames that have come and are not consumed yet. */
  GstClockTimeDiff newest_time, consumed_time;
  GCond frame_came;
};

typedef struct {
  GstAggregator parent;

  GstClFrameInfo out_info;

  /*< private >*/
  gboolean out_on_device;
  guint n_negotiated_inputs;
  gboolean has_segment;
  GstSegment segment;
  _Atomic guint32 seek_seqnum;

  GstClockTimeDiff previous_time; /* Of the lead's frame before. */
  gboolean ignores_clock;
  gboolean may_postpone; /* The lead's frame before had a partner, and this one is not postponed. */
  GstClockTime postponed_time; /* No live frame counts as earlier than this. */
  gboolean has_warned_of_drop, has_warned_of_clocks;

  /* All of these are atomic. */
  gint needs_caps; /* An input's caps, the set of inputs or downstream has changed. */
  gint has_begun;  /* An output has been made. */
  gint is_aggregating;
  gint has_checked_links, has_reported_backlog;
  _Atomic gboolean is_open;      /* It has left the NULL state. */
  _Atomic gint64 links_deadline; /* The monotonic time until which more links are expected. */
  _Atomic GstClockTime latency, extra_room; /* For gstclaggregatorbacklog.c. */
} GstClAggregator;

typedef struct {
  GstAggregatorClass parent_class;

  GstClPairing pairing;

  /* Optional. The plain caps that answer a caps @query on @pad, the best first. Without it the lead
   * takes what downstream does, and the others what their templates say. */
  GstCaps *(*get_input_caps) (GstClAggregator *self, GstClAggregatorPad *pad, GstQuery *query);
  /* Optional. Calls gst_cl_aggregator_negotiate(). Without it the output has the lead's caps. */
  gboolean (*negotiate) (GstClAggregator *self, GstClAggregatorPad *const *inputs, int n_inputs,
                         GError **error);
  /* Sets *@out to a new frame, or leaves it NULL to send on the lead's, whose buffer is writable if
   * the class has no negotiate(). It may be called twice for a frame; see gstclsettings.h. */
  gboolean (*process) (GstClAggregator *self, GstClAggregatorPad *const *inputs, int n_inputs,
                       GstBuffer **out, GError **error);
} GstClAggregatorClass;

GType gst_cl_aggregator_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClAggregator, gst_object_unref)

/* Adds the always pad of the template @name. Request pads need no
 * code: sink_%u has its number as its index, and any other comes after the always pads. */
GstClAggregatorPad *gst_cl_aggregator_add_input (GstClAggregator *self, const char *name);

/* Sets the first of the plain @candidates that downstream takes. */
gboolean gst_cl_aggregator_negotiate (GstClAggregator *self, const GstCaps *candidates);

/* The plain caps that downstream takes. */
GstCaps *gst_cl_aggregator_query_downstream (GstClAggregator *self);
