/* Metas as GStreamer serialises them, each as one line of base64. */
#pragma once

#include <gst/gst.h>

#if GST_CHECK_VERSION(1, 24, 0)
char *serialize_meta (GstBuffer *buffer, const char *name);
#endif
/* An empty buffer with that meta. */
GstBuffer *deserialize_meta (const char *line);
