/* A device with one in-order command queue: what the elements of a pipeline share. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/* The type of the #GstContext that carries a #GstClContext. */
#define GST_CL_CONTEXT_TYPE "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
GST_CL_API
G_DECLARE_FINAL_TYPE (GstClContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

/**
 * GstClCallback:
 * @error: (nullable): why the work failed, or %NULL if it is done
 */
typedef void (*GstClCallback) (GstClContext *context, const GError *error, gpointer user_data);

/**
 * gst_cl_list_devices:
 *
 * Returns: (transfer full) (nullable): the devices' names, in the order of their indexes; %NULL
 *   where there is none
 */
GST_CL_API
gchar **gst_cl_list_devices (GError **error);

/**
 * gst_cl_context_new:
 * @device: (nullable): as for the elements' `device` property; %NULL is `GST_CL_DEVICE`, else
 * "auto"
 *
 * Makes a new queue. All that are made this way for one device share its `cl_context`, so frames
 * pass between them without leaving the device.
 *
 * Returns: (transfer full) (nullable): the context. Dropping the last reference to it, which its
 *   buffers hold too, waits for the work that is left.
 */
GST_CL_API
GstClContext *gst_cl_context_new (const gchar *device, GError **error);

/**
 * gst_cl_context_new_wrapped:
 * @queue: an in-order queue of @handle
 *
 * Runs the elements on the application's own context and queue, which are retained for as long as
 * the result lives.
 *
 * Returns: (transfer full) (nullable): the context
 */
GST_CL_API
GstClContext *gst_cl_context_new_wrapped (cl_context handle, cl_command_queue queue,
                                          GError **error);

/**
 * gst_cl_context_get_cl_context:
 *
 * Returns: (transfer none): the handle, valid while @context lives
 */
GST_CL_API
cl_context gst_cl_context_get_cl_context (GstClContext *context);

/**
 * gst_cl_context_get_cl_queue:
 *
 * Returns: (transfer none): the handle, valid while @context lives. The application may enqueue on
 * it.
 */
GST_CL_API
cl_command_queue gst_cl_context_get_cl_queue (GstClContext *context);

/**
 * gst_cl_context_to_gst_context:
 *
 * Returns: (transfer full): a persistent #GstContext, for gst_element_set_context() on a pipeline
 *   in the NULL state
 */
GST_CL_API
GstContext *gst_cl_context_to_gst_context (GstClContext *context);

/**
 * gst_cl_context_from_gst_context:
 * @carrier: for example from gst_element_get_context() on a running pipeline
 *
 * Returns: (transfer full) (nullable): the context in it, or %NULL if it is of another type
 */
GST_CL_API
GstClContext *gst_cl_context_from_gst_context (GstContext *carrier);

/**
 * gst_cl_context_finish:
 *
 * Blocks until all work enqueued so far is done. It does not wait for callbacks.
 *
 * Returns: whether all of it succeeded. After a command has failed, a context stays failed.
 */
GST_CL_API
gboolean gst_cl_context_finish (GstClContext *context, GError **error);

/**
 * gst_cl_context_add_callback:
 * @callback: (scope async): called once all work enqueued so far is done, or has failed
 *
 * A context's callbacks run one at a time, in order, on a thread of the library's. They may block
 * and may call any function here. Later work does not wait for them.
 *
 * Returns: %TRUE if @callback will be called, exactly once
 */
GST_CL_API
gboolean gst_cl_context_add_callback (GstClContext *context, GstClCallback callback,
                                      gpointer user_data, GError **error);

G_END_DECLS
