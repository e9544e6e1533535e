/* The boxes that detectors attach: regions of interest, and the analytics meta of GStreamer 1.24.
 * The second needs the library gstreamer-analytics at build time. */
#pragma once

#include "opencl/geometry/math/rect.h"

#include <gst/gst.h>

typedef struct {
  OclRect box; /* It counts from the buffer's corner, whatever its crop meta says. */
  GQuark label;
  int id;
} GstClRegion;

gboolean gst_cl_is_analytics_meta (const GstMeta *meta);

/* An array of GstClRegion, in the order in which they were attached. */
GArray *gst_cl_buffer_list_regions (GstBuffer *buffer, GError **error);

/* Returns FALSE if the box has left the picture. */
typedef gboolean (*GstClMoveBoxFunc) (OclRect *box, gconstpointer data);

/* Gives @to the boxes of the analytics @meta as @move leaves them, with their classes, tracks and
 * relations. Returns FALSE if anything else in it had to be left out. */
gboolean gst_cl_carry_analytics (GstBuffer *to, GstMeta *meta, GstClMoveBoxFunc move,
                                 gconstpointer data);
