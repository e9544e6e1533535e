/* Tells a meta where the points of its picture go. Our elements say so with a mapping, and
 * GStreamer's with transforms of their own, which are turned into one here. */
#pragma once

#include "opencl/geometry/math/mapping.h"

#include <gst/gst.h>

/* Our private metas get this type in their transform function. */
#define GST_CL_META_TRANSFORM_MAPPING (gst_cl_meta_transform_mapping_quark ())

/* The data of that transform. */
typedef struct {
  int in_width, in_height;
  OclMapping mapping;
  /* What the stream's previous frame went through. Only a stabiliser makes it differ. */
  OclMapping earlier;
} GstClMetaTransform;

GQuark gst_cl_meta_transform_mapping_quark (void);

/* Reads the arguments of a transform function. Fails for a copy, and for a transform that does not
 * say where the points go. */
gboolean gst_cl_meta_transform_parse (GQuark type, gconstpointer data,
                                      GstClMetaTransform *transform);
