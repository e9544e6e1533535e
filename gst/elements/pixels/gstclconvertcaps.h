/* What clconvert can make of a frame, and what it makes where downstream leaves that open. All
 * caps are plain. */
#pragma once

#include "gst/base/gstclcaps.h"
#include "gst/elements/pixels/gstclconvertsettings.h"

/* What one pad can have if the other has @caps. That is the same in both directions. */
GstCaps *gst_cl_convert_transform_caps (const GstCaps *caps);

/* The size of the part of the input that is converted, and whether its axes are swapped. */
typedef struct {
  int width, height;
  gboolean is_transposed;
} GstClConvertView;

/* The one of the @allowed caps that loses least of the @view of a frame, and keeps its shape. @info
 * is what the frame's fixed @caps say. */
GstCaps *gst_cl_convert_fixate_caps (const GstCaps *caps, const GstClFrameInfo *info,
                                     GstClConvertView view, const GstCaps *allowed,
                                     const GstClConvertSettings *settings);
