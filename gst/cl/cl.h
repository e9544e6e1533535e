/* gstreamer-cl-1.0: use gst-cl's elements beside OpenCL code of your own.
 *
 * Call gst_init() first. Any thread may call any function; only those that say so block on the
 * device. A NULL or wrongly typed argument logs a critical and fails. Other failures set a GError
 * whose message names the cause. */
#pragma once

#include <gst/cl/gstclbuffer.h>
#include <gst/cl/gstclbufferpool.h>
#include <gst/cl/gstclcamerameta.h>
#include <gst/cl/gstclcontext.h>
#include <gst/cl/gstclcropmeta.h>
#include <gst/cl/gstclerror.h>
#include <gst/cl/gstclkeypointmeta.h>
#include <gst/cl/gstclkeypointset.h>
#include <gst/cl/gstclmotionmeta.h>
#include <gst/cl/gstclposemeta.h>
#include <gst/cl/gstclpyramidmeta.h>
#include <gst/cl/gstcltagmeta.h>
#include <gst/cl/gstcltransformmeta.h>
#include <gst/cl/gstclversion.h>

G_BEGIN_DECLS

/**
 * gst_cl_register_elements:
 * @plugin: (nullable): %NULL in an application
 *
 * Registers all the elements. The plugin `opencl` does this; an application that links the library
 * can do it instead of shipping the plugin.
 *
 * Returns: whether all of them were registered
 *
 * Since: 1.0
 */
GST_CL_API
gboolean gst_cl_register_elements (GstPlugin *plugin);

G_END_DECLS
