/* Takes errors to the bus. */
#pragma once

#include "gst/cl/gstcllog-private.h"

/* Posts @error, of GStreamer's domains or the OpenCL layer's. A device's failure reaches every
 * element that uses it, so a pipeline posts only the first of those. */
void gst_cl_post_error (GstElement *element, const GError *error);

/* Lets @element's pipeline post a device's failure again, as it starts anew. */
void gst_cl_forget_errors (GstElement *element);
/* Whether any element of @element's pipeline has, since they were last forgotten. */
gboolean gst_cl_has_posted_device_error (GstElement *element);
