/* Watches the caps that reach an element's pads. It logs them, and says what is wrong with those
 * that GStreamer would refuse with no more than "not-negotiated". */
#pragma once

#include "gst/cl/gstclframeinfo-private.h"

/* Covers the pads that are added later too. */
void gst_cl_caps_watch_init (gpointer element);
/* Lets the element report the same caps again, as it starts anew. */
void gst_cl_caps_watch_reset (gpointer element);

/* Posts an error if @caps describe no frame, but only once: a pad offers refused caps again. */
gboolean gst_cl_element_read_caps (gpointer element, GstClFrameInfo *info, GstCaps *caps);
