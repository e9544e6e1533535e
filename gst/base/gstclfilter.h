/* The base of elements with one input and one output. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclelement.h"

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
#define GST_CL_FILTER(object) G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_FILTER, GstClFilter)
#define GST_CL_FILTER_CLASS(klass)                                                                 \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_FILTER, GstClFilterClass)

typedef struct {
  GstBaseTransform parent;

  GstClFrameInfo in_info, out_info;
  gboolean out_on_device;
} GstClFilter;

typedef struct {
  GstBaseTransformClass parent_class;

  /* The element gets each input writable, so that it can add metas. It passes the input on, unless
   * it has an is_passthrough() that says otherwise. */
  gboolean annotates;
  /* It moves every frame to the device, and prefers to say so in its caps. */
  gboolean uploads;

  /* Sets *@out to a new frame, or leaves it NULL to pass @in on. */
  gboolean (*process) (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error);

  /* For an element whose two sides differ; all caps are plain. The first gives what the other pad
   * can have, the second picks fixed caps among @choices. */
  GstCaps *(*transform_caps) (const GstCaps *caps);
  GstCaps *(*fixate_caps) (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices);
  /* Optional: whether, as it is set up now, it would pass frames on as they are. */
  gboolean (*is_passthrough) (GstClFilter *filter);
  /* Optional: forgets earlier frames, at a new stream or segment, a flush or a stop. */
  void (*reset) (GstClFilter *filter);
} GstClFilterClass;

GType gst_cl_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClFilter, gst_object_unref)

/* Adds the pads sink and src, with these plain caps. */
void gst_cl_filter_class_add_pads (gpointer filter_class, const char *caps);

/* A frame for the source pad, of @in's size and with its timestamps and metas. @image borrows from
 * it. */
GstBuffer *gst_cl_filter_new_output (GstClFilter *filter, const GstClFrame *in, OclImage *image,
                                     GError **error);
