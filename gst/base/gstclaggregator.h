/* The base of elements with several inputs and one output. The element decides which buffers go
 * together; this keeps their caps, negotiates the output and gives it the lead input's timing. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclelement.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_CL_AGGREGATOR (gst_cl_aggregator_get_type ())
#define GST_CL_AGGREGATOR(object)                                                                  \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_AGGREGATOR, GstClAggregator)

/* For the templates of the sink pads. */
#define GST_TYPE_CL_AGGREGATOR_PAD (gst_cl_aggregator_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClAggregatorPad, gst_cl_aggregator_pad, GST, CL_AGGREGATOR_PAD,
                      GstAggregatorPad)

/* The caps are those of the buffer that is next in line. Only the aggregating thread uses them. */
struct _GstClAggregatorPad {
  GstAggregatorPad parent;

  GstCaps *caps; /* Plain, or NULL. */
  GstClFrameInfo info;

  gboolean is_side_input; /* The output goes on when it ends. */
  gint flush_seqnum;      /* Of the last flush; atomic. */
  gint is_cut_off;        /* It counts as ended because another input has; atomic. */
};

typedef struct {
  GstAggregator parent;

  GstClFrameInfo out_info;
  /* Set when an input's caps, the set of inputs or downstream has changed. */
  gint needs_caps;
  gint has_checked_links; /* Atomic. */
  gboolean has_segment;
  GstSegment segment;
  _Atomic guint32 seek_seqnum;
} GstClAggregator;

typedef struct {
  GstAggregatorClass parent_class;
} GstClAggregatorClass;

GType gst_cl_aggregator_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClAggregator, gst_object_unref)

/* GstAggregator turns a gap event into an empty buffer. */
gboolean gst_cl_buffer_is_gap (GstBuffer *buffer);

/* The running time of the start or the end of a buffer of @pad, or GST_CLOCK_STIME_NONE. */
GstClockTimeDiff gst_cl_aggregator_pad_get_start (GstClAggregatorPad *pad, GstBuffer *buffer);
GstClockTimeDiff gst_cl_aggregator_pad_get_end (GstClAggregatorPad *pad, GstBuffer *buffer);

/* Whether the element has to call gst_cl_aggregator_negotiate() before its next frame. */
gboolean gst_cl_aggregator_needs_caps (GstClAggregator *self);
/* Sets the first of the plain @candidates that downstream takes. */
gboolean gst_cl_aggregator_negotiate (GstClAggregator *self, const GstCaps *candidates);

/* Takes and sends a frame or a gap whose timestamps belong to @lead's segment. */
GstFlowReturn gst_cl_aggregator_push (GstClAggregator *self, GstClAggregatorPad *lead,
                                      GstBuffer *buffer);

/* Posts @error and returns GST_FLOW_ERROR. */
GstFlowReturn gst_cl_aggregator_fail (GstClAggregator *self, const GError *error);
