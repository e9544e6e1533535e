/* Finds the pipeline's context the way GStreamer's GL and CUDA elements find theirs. */
#pragma once

#include "gst/cl/gstclcontext-private.h"

/* The context that @element already has, or a neighbour, a bin or the application gives it; else a
 * new one for @device (NULL for the default), which it announces. If @must_match, a shared context
 * of some other device is an error. */
GstClContext *gst_cl_share_context (GstElement *element, const char *device, gboolean must_match,
                                    GError **error);
