/* What clconvert can make of a frame, and what it makes where downstream leaves that open. All
 * caps are plain. */
#pragma once

#include "gst/base/gstclcaps.h"

/* What one pad can have if the other has @caps. That is the same in both directions. */
GstCaps *gst_cl_convert_transform_caps (const GstCaps *caps);

/* Those of @choices that can hold numbers between 0 and 1, if they are all tensors and some can.
 * Otherwise all of them. */
GstCaps *gst_cl_convert_prefer_floats (const GstCaps *choices);

/* The size of the part of the input that is converted, and whether its axes are swapped. */
typedef struct {
  int width, height;
  gboolean is_transposed;
} GstClConvertView;

/* The one of @choices that loses least of the @view of a frame, and keeps its shape. @info is what
 * the frame's fixed @caps say. */
GstCaps *gst_cl_convert_fixate_caps (const GstCaps *caps, const GstClFrameInfo *info,
                                     GstClConvertView view, const GstCaps *choices,
                                     gboolean add_borders);
