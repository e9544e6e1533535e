/* Finds out what the user's file is. */
#pragma once

#include <gst/gst.h>

/* The URI of a path or a URI. Fails, with the reason, unless it is a photo or a video. */
char *demo_open_input (const char *input, gboolean *is_photo, GError **error);

/* A buffer probe that repairs what the pngdec of GStreamer 1.22.0 makes of 16-bit RGB. */
GstPadProbeReturn demo_mend_deep_png (GstPad *pad, GstPadProbeInfo *info, gpointer unused);
