/* The base of elements with several inputs and one output. The element decides which buffers go
 * together; this keeps their caps, negotiates the output and gives it the lead input's timing. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclelement.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_CL_JOINER (gst_cl_joiner_get_type ())
#define GST_CL_JOINER(object) G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_JOINER, GstClJoiner)

/* For the templates of the sink pads. */
#define GST_TYPE_CL_JOINER_PAD (gst_cl_joiner_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClJoinerPad, gst_cl_joiner_pad, GST, CL_JOINER_PAD, GstAggregatorPad)

/* The caps are those of the buffer that is next in line. Only the aggregating thread uses them. */
struct _GstClJoinerPad {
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
} GstClJoiner;

typedef struct {
  GstAggregatorClass parent_class;
} GstClJoinerClass;

GType gst_cl_joiner_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClJoiner, gst_object_unref)

/* GstAggregator turns a gap event into an empty buffer. */
gboolean gst_cl_buffer_is_gap (GstBuffer *buffer);

/* The running time of the start or the end of a buffer of @pad, or GST_CLOCK_STIME_NONE. */
GstClockTimeDiff gst_cl_joiner_pad_get_start (GstClJoinerPad *pad, GstBuffer *buffer);
GstClockTimeDiff gst_cl_joiner_pad_get_end (GstClJoinerPad *pad, GstBuffer *buffer);

/* Whether the element has to call gst_cl_joiner_negotiate() before its next frame. */
gboolean gst_cl_joiner_needs_caps (GstClJoiner *joiner);
/* Sets the first of the plain @candidates that downstream takes. */
gboolean gst_cl_joiner_negotiate (GstClJoiner *joiner, const GstCaps *candidates);

/* Takes and sends a frame or a gap whose timestamps belong to @lead's segment. */
GstFlowReturn gst_cl_joiner_push (GstClJoiner *joiner, GstClJoinerPad *lead, GstBuffer *buffer);

/* Posts @error and returns GST_FLOW_ERROR. */
GstFlowReturn gst_cl_joiner_fail (GstClJoiner *joiner, const GError *error);
