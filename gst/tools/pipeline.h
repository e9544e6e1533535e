/* Pipelines are written as text, from fixed words and numbers. The user's words are set as
 * properties afterwards, so no character in them means anything to the parser. */
#pragma once

#include <gst/gst.h>

#define SHORT_QUEUE "queue max-size-buffers=3 max-size-bytes=0 max-size-time=0"
#define ENDLESS_QUEUE "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0"

/* No sink waits for the clock, or for another sink's first frame. */
#define SINK_SETTINGS " sync=false async=false enable-last-sample=false"
#define APP_SINK "appsink wait-on-eos=false" SINK_SETTINGS

/* Makes a pipeline, or names the element that is missing. */
GstElement *pipeline_parse (const char *description, GError **error);

/* The element of that name, or NULL. The pipeline keeps the reference. */
GstElement *pipeline_get (GstElement *pipeline, const char *name);

/* Calls @probe for each buffer that enters the element of that name. */
void pipeline_probe (GstElement *pipeline, const char *name, GstPadProbeCallback probe,
                     gpointer data);

/* Ends the pipeline of @element from a streaming thread. */
void pipeline_post_error (GstElement *element, const GError *error);
