/* Runs one of the demo's pipelines, and reports its progress. */
#pragma once

#include <gst/gst.h>

/* Adds a buffer probe to the sink pad of the element with this @name. */
void demo_probe_frames (GstElement *pipeline, const char *name, GstPadProbeCallback probe,
                        gpointer data);

/* Plays to the end or to Ctrl-C. The pipeline has one of our elements named "upright", and an
 * element named "encoder". */
gboolean demo_play (GstElement *pipeline, GError **error);
