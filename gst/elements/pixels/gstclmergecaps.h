/* The frames that a set of planes can be merged into. */
#pragma once

#include "gst/base/gstclaggregator.h"

/* Plain caps for @planes, in the order of their channels, the best first. Fails, naming
 * them, where they do not fit together. */
GstCaps *gst_cl_merge_get_caps (GstClAggregatorPad *const *planes, int count, GError **error);

/* The source-format that all @planes have, or the unknown format. */
const GstVideoFormatInfo *gst_cl_merge_get_source_format (GstClAggregatorPad *const *planes,
                                                          int count);

/* Such as "sink_0 (GRAY8 640x480), sink_1 (GRAY8 320x240)", for messages. */
char *gst_cl_merge_describe (GstClAggregatorPad *const *planes, int count);

/* The plain caps that a plane needs in order to be this @channel of the plain @frames. */
GstCaps *gst_cl_merge_get_plane_caps (const GstCaps *frames, guint channel);
