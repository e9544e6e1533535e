/* A filter that must see later frames before it can make one.
 *
 * Each frame goes to analyze() when it arrives, and to process() some frames later. This class
 * holds the frames, keeps serialised events in order with them, and reports the latency. It
 * processes all held frames early when the stream ends, pauses at a gap, is drained, or changes its
 * caps or segment. The first frame after a reset is not held: a sink needs it to start, and until
 * then the sinks of other branches block the frames that would follow it. An error
 * drops the held frames, and calls reset(). */
#pragma once

#include "gst/base/gstclfilter.h"

#define GST_TYPE_CL_LOOKAHEAD (gst_cl_lookahead_get_type ())
#define GST_CL_LOOKAHEAD(object)                                                                   \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_LOOKAHEAD, GstClLookahead)
#define GST_CL_LOOKAHEAD_CLASS(klass)                                                              \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_LOOKAHEAD, GstClLookaheadClass)

typedef struct {
  GstClFilter parent;

  /*< private >*/
  GQueue held; /* Buffers and the events between them, the oldest first. It starts with a buffer. */
  guint n_held;          /* Of buffers. */
  gboolean has_released; /* Since the last reset. */
  /* The object's lock guards these. They are 0 until they are known. */
  GstClockTime frame_duration, latency;
} GstClLookahead;

typedef struct {
  GstClFilterClass parent_class;

  /* The number of frames to hold back. Any thread may ask. */
  guint (*get_delay) (GstClFilter *filter);
  /* Sees each frame as it arrives, and succeeds once for each. */
  gboolean (*analyze) (GstClFilter *filter, GstClFrame *in, GError **error);
} GstClLookaheadClass;

GType gst_cl_lookahead_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClLookahead, gst_object_unref)
