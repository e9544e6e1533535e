/* Helpers for pads. */
#pragma once

#include <gst/gst.h>

/* The pads as they are now, each with a reference. */
GPtrArray *gst_cl_ref_pads (gpointer element, GstPadDirection direction);

/* The name, @prefix and a number, for a pad requested as @name. With no number in @name it takes
 * the lowest that is free. NULL if the one asked for is taken. */
char *gst_cl_name_request_pad (GstElement *element, const char *prefix, const char *name,
                               guint *index);

/* Whether a live source feeds the sink pad. It sends a query, so it is not for every frame. */
gboolean gst_cl_pad_is_live (GstPad *pad);
