#include "gst/elements/pixels/gstclconvertsettings.h"

GST_CL_DEFINE_ENUM (gst_cl_convert_method_get_type, "GstClConvertMethod",
                    { OCL_RESIZE_BILINEAR, "Two taps on each axis", "bilinear" },
                    { OCL_RESIZE_NEAREST, "The nearest pixel", "nearest" },
                    { OCL_RESIZE_AREA, "The mean of the pixels covered", "area" });

GST_CL_DEFINE_ENUM (gst_cl_channel_order_get_type, "GstClChannelOrder",
                    { GST_CL_CHANNEL_ORDER_RGB, "Red first", "rgb" },
                    { GST_CL_CHANNEL_ORDER_BGR, "Blue first", "bgr" });

static gboolean
has_only (const GstClList *list, double value)
{
  for (int i = 0; i < list->length; i++) {
    if (list->items[i] != value)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_convert_settings_rescale (const GstClConvertSettings *settings)
{
  return settings->normalize || settings->scale != 1 || settings->offset != 0 ||
         !has_only (&settings->mean, 0) || !has_only (&settings->std, 1);
}
