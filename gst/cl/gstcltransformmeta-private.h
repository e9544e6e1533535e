#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstcltransformmeta.h"

extern GstClCustomMetaType gst_cl_transform_meta;

/* Notes that @mapping made the writable @buffer from a frame of this size. Call it after
 * gst_cl_carry_metas(): a meta that came along leads further back, and stays. */
void gst_cl_transform_meta_start (GstBuffer *buffer, int source_width, int source_height,
                                  const OclMapping *mapping);

/* From the source's pixels to those of @buffer's visible picture, which has this size. Fails,
 * changing nothing, unless a well-formed meta describes that picture. */
gboolean gst_cl_transform_meta_find_source (GstBuffer *buffer, int width, int height,
                                            OclMatrix *from_source, int *source_width,
                                            int *source_height);
