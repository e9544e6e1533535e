#include "gst/cl/gstclerror-private.h"

#include "opencl/runtime/error.h"

#define POSTED_KEY "gst-cl-posted-device-error"

static GObject *
get_pipeline (GstElement *element)
{
  GstObject *object = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (object)); object = parent)
    gst_object_unref (object);
  return G_OBJECT (object);
}

gboolean
gst_cl_has_posted_device_error (GstElement *element)
{
  g_autoptr (GObject) pipeline = get_pipeline (element);
  return g_object_get_data (pipeline, POSTED_KEY) != NULL;
}

void
gst_cl_post_error (GstElement *element, const GError *error)
{
  GQuark domain = error->domain;
  int code = error->code;

  /* What follows a device's error is its consequence: an input that ends, a frame that is lost. */
  if (gst_cl_has_posted_device_error (element))
    return;
  if (domain == OCL_ERROR) {
    g_autoptr (GObject) pipeline = get_pipeline (element);
    if (!g_object_replace_data (pipeline, POSTED_KEY, NULL, pipeline, NULL, NULL))
      return;
    domain = GST_RESOURCE_ERROR;
    code = code == OCL_ERROR_NO_DEVICE   ? GST_RESOURCE_ERROR_NOT_FOUND
           : code == OCL_ERROR_NO_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                         : GST_RESOURCE_ERROR_FAILED;
  }
  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code, g_strdup (error->message),
                            NULL, __FILE__, GST_FUNCTION, __LINE__);
}

void
gst_cl_forget_errors (GstElement *element)
{
  g_autoptr (GObject) pipeline = get_pipeline (element);
  g_object_set_data (pipeline, POSTED_KEY, NULL);
}
