/* The elements live in the library, so that it need export nothing of what they share with it. */

#include <gst/cl/cl.h>

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, 22, opencl, "Computer vision on any GPU, through OpenCL",
                   gst_cl_register_elements, VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
