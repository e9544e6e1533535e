#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstcltransformmeta.h"

extern GstClCustomMetaType gst_cl_transform_meta;

/* Notes that @mapping made the writable @buffer from a frame of this size. Call it after
 * gst_cl_carry_metas(): a meta that came along leads further back, and stays. */
void gst_cl_transform_meta_start (GstBuffer *buffer, int source_width, int source_height,
                                  const OclMapping *mapping);
