#include "gst/cl/gstclcontext-private.h"

#include "gst/cl/gstcllog-private.h"
#include "opencl/runtime/discovery.h"

typedef struct {
  GstClContext *context;
  OclEvent *event;
  GstClCallback function;
  gpointer user_data;
} Callback;

G_DEFINE_TYPE (GstClContext, gst_cl_context, GST_TYPE_OBJECT)

/* On a thread of ours, since a driver's event callback may neither block nor call OpenCL. */
static void
run_callback (gpointer data, gpointer unused)
{
  g_autofree Callback *callback = data;
  g_autoptr (GError) error = NULL;

  ocl_queue_wait (callback->context->queue, callback->event, &error);
  ocl_event_unref (callback->event);
  callback->function (callback->context, error, callback->user_data);
  gst_object_unref (callback->context);
}

static void
gst_cl_context_finalize (GObject *object)
{
  GstClContext *self = GST_CL_CONTEXT (object);

  /* No callback is left, but this may be the pool's own thread, which must not wait for itself. */
  g_thread_pool_free (self->callbacks, FALSE, FALSE);
  g_clear_pointer (&self->queue, ocl_queue_unref);
  g_free (self->choice);
  G_OBJECT_CLASS (gst_cl_context_parent_class)->finalize (object);
}

static void
gst_cl_context_class_init (GstClContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_context_finalize;
}

static void
gst_cl_context_init (GstClContext *self)
{
  self->callbacks = g_thread_pool_new (run_callback, NULL, 1, FALSE, NULL);
}

static GstClContext *
context_new (OclQueue *queue, const char *choice)
{
  if (!queue)
    return NULL;

  GstClContext *self = gst_object_ref_sink (g_object_new (GST_TYPE_CL_CONTEXT, NULL));
  self->queue = queue;
  self->choice = g_strdup (choice);
  return self;
}

const char *
gst_cl_get_default_device (void)
{
  const char *choice = g_getenv ("GST_CL_DEVICE");
  return choice && *choice ? choice : "auto";
}

gchar **
gst_cl_list_devices (GError **error)
{
  gst_cl_log_init ();
  return ocl_discovery_list (error);
}

GstClContext *
gst_cl_context_new (const gchar *device, GError **error)
{
  const char *choice = device ? device : gst_cl_get_default_device ();

  gst_cl_log_init ();
  return context_new (ocl_queue_new (choice, error), choice);
}

GstClContext *
gst_cl_context_new_wrapped (cl_context handle, cl_command_queue queue, GError **error)
{
  g_return_val_if_fail (handle != NULL, NULL);
  g_return_val_if_fail (queue != NULL, NULL);

  gst_cl_log_init ();
  return context_new (ocl_queue_new_wrapped (handle, queue, error), NULL);
}

cl_context
gst_cl_context_get_cl_context (GstClContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return context->queue->device->context;
}

cl_command_queue
gst_cl_context_get_cl_queue (GstClContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return context->queue->handle;
}

GstContext *
gst_cl_context_make_gst_context (GstClContext *context, gboolean persistent)
{
  GstContext *gst_context = gst_context_new (GST_CL_CONTEXT_TYPE, persistent);

  gst_structure_set (gst_context_writable_structure (gst_context), "context", GST_TYPE_CL_CONTEXT,
                     context, NULL);
  return gst_context;
}

GstContext *
gst_cl_context_to_gst_context (GstClContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return gst_cl_context_make_gst_context (context, TRUE);
}

GstClContext *
gst_cl_context_from_gst_context (GstContext *gst_context)
{
  g_return_val_if_fail (GST_IS_CONTEXT (gst_context), NULL);

  GstClContext *context = NULL;
  if (gst_context_has_context_type (gst_context, GST_CL_CONTEXT_TYPE))
    gst_structure_get (gst_context_get_structure (gst_context), "context", GST_TYPE_CL_CONTEXT,
                       &context, NULL);
  return context;
}

gboolean
gst_cl_context_finish (GstClContext *context, GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), FALSE);

  return ocl_queue_finish (context->queue, error);
}

gboolean
gst_cl_context_add_callback (GstClContext *context, GstClCallback callback, gpointer user_data,
                             GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), FALSE);
  g_return_val_if_fail (callback != NULL, FALSE);

  OclEvent *event = ocl_queue_mark (context->queue, error);
  if (!event)
    return FALSE;

  Callback task = { gst_object_ref (context), event, callback, user_data };
  g_thread_pool_push (context->callbacks, g_memdup2 (&task, sizeof task), NULL);
  return TRUE;
}
