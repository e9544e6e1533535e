/* Finds out what sets the pace of an element's stream. */
#pragma once

#include <gst/gst.h>

typedef enum {
  /* Frames come whether or not the element is ready for them. */
  GST_CL_PACING_LIVE,
  /* The application hands over each frame, through appsrc or with no pipeline at all. */
  GST_CL_PACING_APPLICATION,
  /* A source such as a file runs as fast as the sinks let it. */
  GST_CL_PACING_SINKS,
} GstClPacing;

/* Sends a query upstream, so it is not for every frame. */
GstClPacing gst_cl_element_get_pacing (GstElement *element);
