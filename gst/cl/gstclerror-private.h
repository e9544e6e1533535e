/* Posts errors on the bus. */
#pragma once

#include "gst/cl/gstclerror.h"
#include "gst/cl/gstcllog-private.h"
#include "opencl/runtime/error.h"

/* Posts @error, of any domain. The message's debug text says where the OpenCL layer set the error,
 * or else where this was called. One failure of a device reaches every element that uses it, so a
 * pipeline does not post the same error of the OpenCL layer twice. */
#define gst_cl_post_error(element, error) gst_cl_post_error_at (element, error, OCL_HERE)
void gst_cl_post_error_at (GstElement *element, const GError *error, OclLocation caller);

/* A reference to the outermost bin around @element, or to @element if it is in none. */
GstElement *gst_cl_element_get_pipeline (GstElement *element);

/* Lets @element's pipeline post any error again, as it starts anew. */
void gst_cl_forget_errors (GstElement *element);
/* Whether any element of @element's pipeline has posted an error of the OpenCL layer since then. */
gboolean gst_cl_has_posted_device_error (GstElement *element);
