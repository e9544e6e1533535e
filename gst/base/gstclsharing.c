#include "gst/base/gstclsharing.h"

#include "opencl/runtime/discovery.h"

static GstClContext *
get_stored (GstElement *element)
{
  g_autoptr (GstContext) gst_context = gst_element_get_context (element, GST_CL_CONTEXT_TYPE);
  return gst_context ? gst_cl_context_from_gst_context (gst_context) : NULL;
}

/* Returns FALSE, to stop, once it has an answer. */
static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE);
  GstContext *gst_context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &gst_context);
  if (gst_context)
    gst_element_set_context (element, gst_context);
  return gst_context == NULL;
}

static GstClContext *
find_shared (GstElement *element)
{
  GstClContext *context = get_stored (element);

  if (!context) {
    gst_element_foreach_pad (element, ask_peer, NULL);
    context = get_stored (element);
  }
  if (!context) {
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), GST_CL_CONTEXT_TYPE));
    context = get_stored (element);
  }
  return context;
}

static gboolean
check_match (GstClContext *context, const char *device, GError **error)
{
  const OclDevice *open = context->queue->device;
  gboolean matches = g_strcmp0 (context->choice, device) == 0;

  if (!matches && !ocl_discovery_matches (device, open->id, &matches, error))
    return FALSE;
  if (matches)
    return TRUE;

  /* A name that fits no device at all also gets the list of those there are. */
  g_autoptr (GError) unknown = NULL;
  ocl_discovery_choose (device, &unknown);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
               "This element asks for the device \"%s\", but its pipeline uses \"%s\" (%s). A "
               "pipeline has one device: name it once, or use two pipelines.%s%s",
               device, context->choice ? context->choice : "the application's context", open->name,
               unknown ? " " : "", unknown ? unknown->message : "");
  return FALSE;
}

GstClContext *
gst_cl_share_context (GstElement *element, const char *device, gboolean must_match, GError **error)
{
  /* Two elements that start at once must not each make a context. The lock is recursive because
   * a bus handler may start another element. */
  static GRecMutex lock;
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock);

  g_autoptr (GstClContext) context = find_shared (element);
  if (context)
    return !must_match || check_match (context, device, error) ? g_steal_pointer (&context) : NULL;

  context = gst_cl_context_new (device, error);
  if (!context)
    return NULL;

  GstContext *gst_context = gst_cl_context_make_gst_context (context, FALSE);
  gst_element_set_context (element, gst_context);
  gst_element_post_message (element,
                            gst_message_new_have_context (GST_OBJECT (element), gst_context));
  return g_steal_pointer (&context);
}
