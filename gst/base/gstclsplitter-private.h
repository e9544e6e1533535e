/* What the files of GstClSplitter share, and its subclasses do not need. */
#pragma once

#include "gst/base/gstclsplitter.h"

#define GST_CL_SPLITTER_GET_CLASS(object)                                                          \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CL_SPLITTER, GstClSplitterClass)

/* All but the index belongs to the streaming thread. */
struct _GstClSplitterPad {
  GstPad parent;

  guint index;
  gboolean started, negotiated, on_device;
  GstClFrameInfo info;
};

/* The plain caps that the source pad @pad can give for the fixed, plain @input, the best first. */
GstCaps *gst_cl_splitter_get_pad_caps (GstClSplitter *self, GstPad *pad, GstCaps *input,
                                       GError **error);

/* Answers a caps or accept-caps query. */
gboolean gst_cl_splitter_answer_sink_caps (GstClSplitter *self, GstQuery *query);
/* Answers a caps query. */
gboolean gst_cl_splitter_answer_src_caps (GstClSplitter *self, GstPad *pad, GstQuery *query);
