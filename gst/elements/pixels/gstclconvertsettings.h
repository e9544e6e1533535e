/* The properties of clconvert, most of which clcrop has too. */
#pragma once

#include "gst/base/gstclproperties.h"
#include "opencl/ops/pixels/convert.h"

#include <gst/video/video.h>

typedef enum { GST_CL_CHANNEL_ORDER_RGB, GST_CL_CHANNEL_ORDER_BGR } GstClChannelOrder;

typedef struct {
  GstClList roi;
  GstVideoOrientationMethod direction;
  OclResize method;
  gboolean add_borders;
  double border_value;
  GstClChannelOrder channel_order;
  gboolean normalize;
  double scale, offset;
  GstClList mean, std;
  gboolean tone_map;
} GstClConvertSettings;

/* Whether the numbers leave the input's scale, so that an integer type may not hold them. */
gboolean gst_cl_convert_settings_rescale (const GstClConvertSettings *settings);

GType gst_cl_convert_method_get_type (void);
GType gst_cl_channel_order_get_type (void);

#define GST_CL_CONVERT_FIELD(name) .offset = offsetof (GstClConvertSettings, name)
#define GST_CL_CONVERT_FINITE .lowest = -G_MAXDOUBLE, .highest = G_MAXDOUBLE

/* The shared rows of the table, for a struct of settings that starts with a GstClConvertSettings.
 */
/* clang-format off */
#define GST_CL_CONVERT_SETTINGS \
  { "method", "How to resize", GST_CL_SETTING_ENUM, GST_CL_CONVERT_FIELD (method), .enum_type = gst_cl_convert_method_get_type }, \
  { "add-borders", \
    "Keep the aspect ratio and fill the rest with border-value. Pixels are square unless the " \
    "output caps say otherwise", \
    GST_CL_SETTING_BOOLEAN, GST_CL_CONVERT_FIELD (add_borders) }, \
  { "border-value", "The gray of the borders, as a full-range RGB level", GST_CL_SETTING_DOUBLE, \
    GST_CL_CONVERT_FIELD (border_value), .highest = G_MAXUINT8 }, \
  { "channel-order", "The order of a tensor's colour channels", GST_CL_SETTING_ENUM, \
    GST_CL_CONVERT_FIELD (channel_order), .enum_type = gst_cl_channel_order_get_type }, \
  { "normalize", "Make white 1.0 whatever the input's depth, before scale is applied", \
    GST_CL_SETTING_BOOLEAN, GST_CL_CONVERT_FIELD (normalize) }, \
  { "scale", "The factor in out = (value * scale + offset - mean) / std", GST_CL_SETTING_DOUBLE, \
    GST_CL_CONVERT_FIELD (scale), .initial = 1, GST_CL_CONVERT_FINITE }, \
  { "offset", "Added after scale", GST_CL_SETTING_DOUBLE, GST_CL_CONVERT_FIELD (offset), GST_CL_CONVERT_FINITE }, \
  { "mean", "Subtracted after offset, in the order of the output's channels", \
    GST_CL_SETTING_CHANNELS, GST_CL_CONVERT_FIELD (mean), GST_CL_CONVERT_FINITE }, \
  { "std", "The divisor of the last step, in the order of the output's channels", \
    GST_CL_SETTING_CHANNELS, GST_CL_CONVERT_FIELD (std), .initial = 1, GST_CL_CONVERT_FINITE, .nonzero = TRUE }, \
  { "tone-map", "Convert HDR video when the output is a tensor or SDR. False keeps the stored values", \
    GST_CL_SETTING_BOOLEAN, GST_CL_CONVERT_FIELD (tone_map), .initial = TRUE }
/* clang-format on */
