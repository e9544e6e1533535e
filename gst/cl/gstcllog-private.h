/* Each element logs to a debug category of its own name, also from the code that elements share.
 * So GST_DEBUG=cltrack:6 shows one element, and GST_DEBUG="cl*:4" all of them. */
#pragma once

#include <gst/gst.h>

/* For what belongs to no element. Its name is "opencl". */
GST_DEBUG_CATEGORY_EXTERN (gst_cl_debug);

/* Makes that category, and sends the log of opencl/ to it. It may be called again. */
void gst_cl_log_init (void);

/* Makes the category of the element with this factory name. */
void gst_cl_log_register (const char *name);
GstDebugCategory *gst_cl_log_get_category (gpointer element);

#define GST_CL_LOG_AT(level, element, ...)                                                         \
  GST_CAT_LEVEL_LOG (gst_cl_log_get_category (element), level, element, __VA_ARGS__)

/* INFO is for what is decided once, such as caps; DEBUG for events; LOG for each frame. */
#define GST_CL_WARNING(element, ...) GST_CL_LOG_AT (GST_LEVEL_WARNING, element, __VA_ARGS__)
#define GST_CL_INFO(element, ...) GST_CL_LOG_AT (GST_LEVEL_INFO, element, __VA_ARGS__)
#define GST_CL_DEBUG(element, ...) GST_CL_LOG_AT (GST_LEVEL_DEBUG, element, __VA_ARGS__)
#define GST_CL_LOG(element, ...) GST_CL_LOG_AT (GST_LEVEL_LOG, element, __VA_ARGS__)
