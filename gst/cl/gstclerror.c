#include "gst/cl/gstclerror-private.h"

#define SAME_CODE(name) G_STATIC_ASSERT ((int) GST_CL_ERROR_##name == (int) OCL_ERROR_##name)
SAME_CODE (NO_DEVICE);
SAME_CODE (BUILD);
SAME_CODE (NO_MEMORY);
SAME_CODE (UNSUPPORTED);
SAME_CODE (CALL);
SAME_CODE (QUEUE_FAILED);

/* A pipeline's set of the messages that it has posted, and the lock for all such sets. */
#define POSTED_KEY "gst-cl-posted-errors"
static GMutex posted_lock;

GQuark
gst_cl_error_quark (void)
{
  return OCL_ERROR;
}

GstElement *
gst_cl_element_get_pipeline (GstElement *element)
{
  GstObject *object = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (object)); object = parent)
    gst_object_unref (object);
  return GST_ELEMENT (object);
}

gboolean
gst_cl_has_posted_device_error (GstElement *element)
{
  g_autoptr (GObject) pipeline = G_OBJECT (gst_cl_element_get_pipeline (element));
  return g_object_get_data (pipeline, POSTED_KEY) != NULL;
}

/* Returns FALSE if @element's pipeline has posted @message before. */
static gboolean
remember_message (GstElement *element, const char *message)
{
  g_autoptr (GObject) pipeline = G_OBJECT (gst_cl_element_get_pipeline (element));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&posted_lock);
  GHashTable *posted = g_object_get_data (pipeline, POSTED_KEY);

  if (!posted) {
    posted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    g_object_set_data_full (pipeline, POSTED_KEY, posted, (GDestroyNotify) g_hash_table_unref);
  }
  return g_hash_table_add (posted, g_strdup (message));
}

void
gst_cl_forget_errors (GstElement *element)
{
  g_autoptr (GObject) pipeline = G_OBJECT (gst_cl_element_get_pipeline (element));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&posted_lock);

  g_object_set_data (pipeline, POSTED_KEY, NULL);
}

void
gst_cl_post_error_at (GstElement *element, const GError *error, OclLocation caller)
{
  OclLocation origin = ocl_error_get_location (error, caller);
  GstStructure *details = NULL;
  GQuark domain = error->domain;
  int code = error->code;

  if (domain == OCL_ERROR) {
    if (!remember_message (element, error->message))
      return;
    details = gst_structure_new ("details", "cl-error", G_TYPE_INT, code, NULL);
    domain = GST_RESOURCE_ERROR;
    code = code == OCL_ERROR_NO_DEVICE   ? GST_RESOURCE_ERROR_NOT_FOUND
           : code == OCL_ERROR_NO_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                         : GST_RESOURCE_ERROR_FAILED;
  }
  gst_debug_log (gst_cl_log_get_category (element), GST_LEVEL_WARNING, origin.file, origin.function,
                 origin.line, G_OBJECT (element), "error: %s", error->message);
  gst_element_message_full_with_details (element, GST_MESSAGE_ERROR, domain, code,
                                         g_strdup (error->message), NULL, origin.file,
                                         origin.function, origin.line, details);
}
