/* The errors that come from OpenCL or its devices. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_ERROR:
 *
 * The domain of a #GError whose code is a #GstClError.
 *
 * Since: 1.1
 */
#define GST_CL_ERROR (gst_cl_error_quark ())

/**
 * GstClError:
 * @GST_CL_ERROR_NO_DEVICE: no driver is installed, or no usable device matches the choice
 * @GST_CL_ERROR_BUILD: the driver's compiler rejected a kernel. The message has its log.
 * @GST_CL_ERROR_NO_MEMORY: the device or the driver is out of memory
 * @GST_CL_ERROR_UNSUPPORTED: the device, or a handle from the application, lacks something
 * @GST_CL_ERROR_CALL: any other OpenCL call failed. The message names it and its status.
 * @GST_CL_ERROR_QUEUE_FAILED: a command failed after it was enqueued. Its #GstClContext gives this
 *   error from then on.
 *
 * The library's functions report these in the domain %GST_CL_ERROR. On the bus, the same errors
 * have the domain %GST_RESOURCE_ERROR, which every application knows: the code is
 * %GST_RESOURCE_ERROR_NOT_FOUND for no device, %GST_RESOURCE_ERROR_NO_SPACE_LEFT for no memory, and
 * otherwise %GST_RESOURCE_ERROR_FAILED. The #GstClError is then the integer field `cl-error` of
 * the structure from gst_message_parse_error_details().
 *
 * Since: 1.1
 */
typedef enum {
  GST_CL_ERROR_NO_DEVICE,
  GST_CL_ERROR_BUILD,
  GST_CL_ERROR_NO_MEMORY,
  GST_CL_ERROR_UNSUPPORTED,
  GST_CL_ERROR_CALL,
  GST_CL_ERROR_QUEUE_FAILED,
} GstClError;

/**
 * gst_cl_error_quark:
 *
 * Use %GST_CL_ERROR in C.
 *
 * Returns: the domain of #GstClError
 *
 * Since: 1.1
 */
GST_CL_API
GQuark gst_cl_error_quark (void);

G_END_DECLS
