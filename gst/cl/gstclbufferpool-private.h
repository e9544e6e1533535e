#pragma once

#include "gst/cl/gstclbufferpool.h"

/* A pool whose failures @reporter posts. */
GstBufferPool *gst_cl_buffer_pool_new_reported (GstClContext *context, GstElement *reporter);
