/* Takes a frame's tags into the fields of GstClTagMeta and back. */
#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstcltagmeta.h"
#include "opencl/geometry/tags/tag.h"

extern GstClCustomMetaType gst_cl_tag_meta;

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_tag_meta_peek (GstBuffer *buffer);

/* A GArray of OclTag for the visible picture, whose size it gives. Fails if the meta is missing or
 * malformed. */
GArray *gst_cl_tag_meta_read (GstBuffer *buffer, int *width, int *height, GError **error);
/* @buffer is writable, and its visible picture has this size. */
void gst_cl_tag_meta_write (GstBuffer *buffer, const GArray *tags, int width, int height);
