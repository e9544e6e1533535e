#include "gst/cl/gstcllog-private.h"

GST_DEBUG_CATEGORY (gst_cl_debug);

static GData *categories;

void
gst_cl_log_register (const char *name)
{
  GstDebugCategory *category = NULL;

  GST_DEBUG_CATEGORY_INIT (category, name, 0, "An element of the plugin opencl");
  g_datalist_set_data (&categories, name, category);
}

GstDebugCategory *
gst_cl_log_get_category (gpointer element)
{
  GstElementFactory *factory = element ? gst_element_get_factory (element) : NULL;
  GstDebugCategory *category =
      factory ? g_datalist_get_data (&categories, GST_OBJECT_NAME (factory)) : NULL;

  return category ? category : gst_cl_debug;
}
