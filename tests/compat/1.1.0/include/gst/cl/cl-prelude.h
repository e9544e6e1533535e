/* What every header of the library needs. Applications include <gst/cl/cl.h>. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <gst/gst.h>

#define GST_CL_API GST_API_EXPORT
