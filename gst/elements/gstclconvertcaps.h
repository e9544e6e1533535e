/* What clconvert can make of a frame, and what it makes where downstream leaves that open. All
 * caps are plain. */
#pragma once

#include "gst/base/gstclcaps.h"

/* The same in both directions. */
GstCaps *gst_cl_convert_transform_caps (const GstCaps *caps);

/* The one of @choices that loses least of a frame with the fixed @caps, and keeps its shape. */
GstCaps *gst_cl_convert_fixate_caps (const GstCaps *caps, const GstCaps *choices,
                                     gboolean add_borders);
