/* Moves the metas of GStreamer and of other projects through a mapping: regions of interest,
 * overlays, analytics, and whatever else knows one of GStreamer's transforms. */
#pragma once

#include "gst/cl/gstclmetatransform-private.h"

/* A meta that depends on the picture's size, and cannot be told the mapping, is left behind. */
void gst_cl_carry_foreign_meta (GstBuffer *to, GstMeta *meta, GstBuffer *from,
                                const GstClMetaTransform *transform);
