/* What `clconvert` attaches so that a detection on a resized or letterboxed tensor can be mapped
 * back to the source frame. As in a detector's boxes, 0 is the picture's left or top edge. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_TRANSFORM_META_NAME:
 *
 * The name of the transform meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.1
 */
#define GST_CL_TRANSFORM_META_NAME "GstClTransformMeta"

/**
 * GstClTransform:
 * @matrix: from this picture to the source frame, row by row. Unless the picture has been rotated
 *   or warped, it is scale-x 0 offset-x, 0 scale-y offset-y, 0 0 1.
 * @source_width: the width of the source frame
 * @source_height: its height
 *
 * A copy of what the transform meta holds.
 *
 * Since: 1.1
 */
typedef struct {
  gdouble matrix[9];
  guint source_width, source_height;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClTransform;

#define GST_TYPE_CL_TRANSFORM (gst_cl_transform_get_type ())
GST_CL_API
GType gst_cl_transform_get_type (void);

/**
 * gst_cl_buffer_get_transform:
 * @buffer: a frame or a tensor
 * @transform: (out caller-allocates): the way back from the visible picture
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if the meta is missing or malformed
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_buffer_get_transform (GstBuffer *buffer, GstClTransform *transform, GError **error);

/**
 * gst_cl_transform_to_source:
 * @transform: a transform
 * @x: a position in the converted picture, from its left edge
 * @y: and from its top edge
 * @source_x: (out): the same position in the source frame, from its left edge
 * @source_y: (out): and from its top edge
 *
 * A position on a letterbox's border comes to lie outside the source frame.
 *
 * Since: 1.1
 */
GST_CL_API
void gst_cl_transform_to_source (const GstClTransform *transform, gdouble x, gdouble y,
                                 gdouble *source_x, gdouble *source_y);

G_END_DECLS
