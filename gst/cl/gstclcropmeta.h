/* What `clcrop` attaches to a batch: which regions fill its slots, and the way from a position in a
 * slot back to the frame. */
#pragma once

#include <gst/cl/gstcltransformmeta.h>

G_BEGIN_DECLS

/**
 * GST_CL_CROP_META_NAME:
 *
 * The name of the crop meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.2
 */
#define GST_CL_CROP_META_NAME "GstClCropMeta"

/**
 * gst_cl_buffer_count_crops:
 * @buffer: a batch of tensors
 *
 * Returns: the number of filled slots, which come first; 0 if there is no crop meta
 *
 * Since: 1.2
 */
GST_CL_API
guint gst_cl_buffer_count_crops (GstBuffer *buffer);

/**
 * gst_cl_buffer_get_crop_slot:
 * @buffer: a batch of tensors
 * @slot: the index of a filled slot
 * @id: (out): the id of its region
 * @transform: (out caller-allocates): the way from the slot back to the frame
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if there is no such slot, or the meta is malformed
 *
 * Since: 1.2
 */
GST_CL_API
gboolean gst_cl_buffer_get_crop_slot (GstBuffer *buffer, guint slot, gint *id,
                                      GstClTransform *transform, GError **error);

G_END_DECLS
