/* The base of elements with one input and request pads src_%u. If the class has a template "src"
 * too, that pad passes the input on. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclelement.h"

#include <gst/base/gstflowcombiner.h>

#define GST_TYPE_CL_SPLITTER (gst_cl_splitter_get_type ())
#define GST_CL_SPLITTER(object)                                                                    \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_SPLITTER, GstClSplitter)
#define GST_CL_SPLITTER_CLASS(klass)                                                               \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_SPLITTER, GstClSplitterClass)

/* For the templates of the source pads. */
#define GST_TYPE_CL_SPLITTER_PAD (gst_cl_splitter_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClSplitterPad, gst_cl_splitter_pad, GST, CL_SPLITTER_PAD, GstPad)

typedef struct {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *onward; /* The pad "src", or NULL. */
  GstClFrameInfo info;
  GstSegment segment;
  _Atomic guint32 last_seek, last_other; /* The sequence numbers of events that went upstream. */

  /* Guarded by the object's lock. The streaming thread, which sets the caps, may read them without.
   */
  GstCaps *caps; /* Plain. */
  GstFlowCombiner *flows;
} GstClSplitter;

/* What a linked request pad wants of a frame. */
typedef struct {
  guint index;
  const GstClFrameInfo *info;
  GstBuffer *buffer;
} GstClOutput;

typedef struct {
  GstElementClass parent_class;

  /* The plain caps that src_@index can give, the best first, for an input with the plain @caps. */
  GstCaps *(*get_output_caps) (const GstCaps *caps, const GstClFrameInfo *info, guint index,
                               GError **error);

  /* Gives each output a buffer. Where there is a pad "src", @in's buffer is writable. */
  gboolean (*process) (GstClSplitter *splitter, GstClFrame *in, GstClOutput *outputs,
                       guint n_outputs, GError **error);
} GstClSplitterClass;

GType gst_cl_splitter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClSplitter, gst_object_unref)
