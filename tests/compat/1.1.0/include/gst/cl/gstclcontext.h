/* A device with one in-order command queue: what the elements of a pipeline share. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_CONTEXT_TYPE:
 *
 * The type of the #GstContext that holds a #GstClContext.
 *
 * Since: 1.0
 */
#define GST_CL_CONTEXT_TYPE "gst.cl.context"

/**
 * GstClContext:
 *
 * An OpenCL device with one in-order command queue. The elements of a pipeline share one, which
 * they make themselves unless the application gives them its own. The structure is opaque.
 *
 * Since: 1.0
 */
#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
GST_CL_API
G_DECLARE_FINAL_TYPE (GstClContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

/**
 * GstClCallback:
 * @context: the context that the callback was added to
 * @error: (nullable): why the work failed, or %NULL if it is done
 * @user_data: (closure): what was given to gst_cl_context_add_callback()
 *
 * Called when the work that was enqueued before it has ended.
 *
 * Since: 1.0
 */
typedef void (*GstClCallback) (GstClContext *context, const GError *error, gpointer user_data);

/**
 * gst_cl_list_devices:
 * @error: return location for an error, or %NULL
 *
 * Lists the devices of all OpenCL drivers. Having none is the error %GST_CL_ERROR_NO_DEVICE.
 *
 * Returns: (transfer full) (array zero-terminated=1) (nullable): the devices' names, in the order
 *   of their indexes, or %NULL on an error
 *
 * Since: 1.0
 */
GST_CL_API
gchar **gst_cl_list_devices (GError **error);

/**
 * gst_cl_context_new:
 * @device: (nullable): "auto", "gpu", "cpu", an index, or part of the name of a device or of its
 *   platform. %NULL means the environment variable `GST_CL_DEVICE`, or else "auto".
 * @error: return location for an error, or %NULL
 *
 * Makes a new queue. All that are made this way for one device share its `cl_context`, so frames
 * pass between them without leaving the device. That `cl_context` and its built kernels are kept
 * until the process ends.
 *
 * Dropping the last reference to the result, which its buffers hold too, waits for the work that is
 * left.
 *
 * Returns: (transfer full) (nullable): the context, or %NULL on an error
 *
 * Since: 1.0
 */
GST_CL_API
GstClContext *gst_cl_context_new (const gchar *device, GError **error);

/**
 * gst_cl_context_new_wrapped: (skip)
 * @handle: the application's `cl_context`
 * @queue: an in-order queue of @handle
 * @error: return location for an error, or %NULL
 *
 * Runs the elements on the application's own context and queue. Both are retained for as long as
 * the result lives, and so are the kernels that are built for them.
 *
 * Returns: (transfer full) (nullable): the context, or %NULL on an error
 *
 * Since: 1.0
 */
GST_CL_API
GstClContext *gst_cl_context_new_wrapped (cl_context handle, cl_command_queue queue,
                                          GError **error);

/**
 * gst_cl_context_get_cl_context: (skip)
 * @context: a context
 *
 * Gives the `cl_context`, in which the application can make buffers and programs of its own.
 *
 * Returns: (transfer none): the handle, valid while @context lives
 *
 * Since: 1.0
 */
GST_CL_API
cl_context gst_cl_context_get_cl_context (GstClContext *context);

/**
 * gst_cl_context_get_cl_queue: (skip)
 * @context: a context
 *
 * Gives the command queue. The application may enqueue on it.
 *
 * Returns: (transfer none): the handle, valid while @context lives
 *
 * Since: 1.0
 */
GST_CL_API
cl_command_queue gst_cl_context_get_cl_queue (GstClContext *context);

/**
 * gst_cl_context_to_gst_context:
 * @context: a context
 *
 * Wraps @context for gst_element_set_context(), to be called on a pipeline in the NULL state.
 *
 * Returns: (transfer full): a persistent #GstContext of the type %GST_CL_CONTEXT_TYPE
 *
 * Since: 1.0
 */
GST_CL_API
GstContext *gst_cl_context_to_gst_context (GstClContext *context);

/**
 * gst_cl_context_from_gst_context:
 * @gst_context: for example from gst_element_get_context() on a running pipeline
 *
 * Takes a #GstClContext out of a #GstContext.
 *
 * Returns: (transfer full) (nullable): the context, or %NULL if @gst_context is of another type
 *
 * Since: 1.0
 */
GST_CL_API
GstClContext *gst_cl_context_from_gst_context (GstContext *gst_context);

/**
 * gst_cl_context_finish:
 * @context: a context
 * @error: return location for an error, or %NULL
 *
 * Blocks until all work enqueued so far is done. It does not wait for callbacks.
 *
 * Returns: whether all of it succeeded. After a command has failed, a context stays failed.
 *
 * Since: 1.0
 */
GST_CL_API
gboolean gst_cl_context_finish (GstClContext *context, GError **error);

/**
 * gst_cl_context_add_callback:
 * @context: a context
 * @callback: (scope async) (closure user_data): called when all work enqueued so far is done, or
 *   has failed
 * @user_data: the last argument of @callback
 * @error: return location for an error, or %NULL
 *
 * A context's callbacks run one at a time, in order, on a thread of the library's. They may block
 * and may call any function of the library. Later work does not wait for them.
 *
 * Returns: %TRUE if @callback will be called, exactly once; %FALSE on an error
 *
 * Since: 1.0
 */
GST_CL_API
gboolean gst_cl_context_add_callback (GstClContext *context, GstClCallback callback,
                                      gpointer user_data, GError **error);

G_END_DECLS
