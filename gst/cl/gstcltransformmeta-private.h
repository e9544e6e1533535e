/* GstClTransformMeta: the way back from a converted frame or tensor to the source frame. */
#pragma once

#include "gst/cl/gstclcustommeta-private.h"

extern GstClCustomMetaType gst_cl_transform_meta;

typedef struct {
  /* From this picture to the source. As for a detector's boxes, 0 is the picture's edge. */
  OclMatrix matrix;
  int source_width, source_height;
} GstClWayBack;

/* Fails if the meta is missing or malformed. */
gboolean gst_cl_transform_meta_read (GstBuffer *buffer, GstClWayBack *way, GError **error);

/* Notes that @mapping made the writable @buffer from a frame of this size. Call it after
 * gst_cl_carry_metas(): a meta that came along leads further back, and stays. */
void gst_cl_transform_meta_start (GstBuffer *buffer, int source_width, int source_height,
                                  const OclMapping *mapping);
