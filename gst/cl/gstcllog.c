#include "gst/cl/gstcllog-private.h"

#include "opencl/runtime/log.h"

GST_DEBUG_CATEGORY (gst_cl_debug);

static GData *categories;

static void
log_runtime (OclLogLevel level, OclLocation location, const char *format, va_list args)
{
  static const GstDebugLevel levels[] = { [OCL_LEVEL_INFO] = GST_LEVEL_INFO,
                                          [OCL_LEVEL_DEBUG] = GST_LEVEL_DEBUG,
                                          [OCL_LEVEL_LOG] = GST_LEVEL_LOG };

  if (levels[level] <= gst_debug_category_get_threshold (gst_cl_debug))
    gst_debug_log_valist (gst_cl_debug, levels[level], location.file, location.function,
                          location.line, NULL, format, args);
}

static gpointer
connect_runtime (gpointer unused)
{
  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "opencl", 0, "OpenCL devices, builds and transfers");
  ocl_log_set_func (log_runtime);
  return NULL;
}

void
gst_cl_log_init (void)
{
  static GOnce once = G_ONCE_INIT;
  g_once (&once, connect_runtime, NULL);
}

void
gst_cl_log_register (const char *name)
{
  GstDebugCategory *category = NULL;

  gst_cl_log_init ();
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
