/* The corners, tracks or features on a frame. They lie in a #GstCustomMeta, whose fields
 * docs/metadata.md describes. The functions here read and attach the fixed record of each point;
 * gstclkeypointset.h also has the columns, such as descriptors. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_KEYPOINT_META_NAME:
 *
 * The name of the keypoint meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.0
 */
#define GST_CL_KEYPOINT_META_NAME "GstClKeypointMeta"

/**
 * GstClKeypoint:
 * @x: the column; 0 is the centre of the visible picture's first pixel
 * @y: the row, counted in the same way
 * @strength: the corner's score
 * @level: the pyramid level that it was found on
 * @id: the track, from 1; 0 for a point that is no track
 * @dx: the track's motion to the right since the frame before
 * @dy: its motion downwards
 * @age: the number of frames that the track has been followed for
 * @reserved: 0
 *
 * The record of one point. It has 40 bytes.
 *
 * Since: 1.0
 */
typedef struct {
  gfloat x, y;
  gfloat strength;
  guint32 level;
  guint64 id;
  gfloat dx, dy;
  guint32 age;
  guint32 reserved;
} GstClKeypoint;

/**
 * gst_cl_buffer_get_keypoints: (skip)
 * @buffer: a frame
 * @width: (out) (optional): the width of the picture that the coordinates refer to
 * @height: (out) (optional): its height
 * @error: where to put an error, or %NULL
 *
 * Reads the keypoints without touching the frame or the device. If the frame was cropped after it
 * got them, they are moved to the cropped picture and those outside it are left out.
 *
 * Returns: (transfer full) (element-type GstClKeypoint) (nullable): the keypoints, perhaps none;
 *   %NULL if the meta is missing or malformed
 *
 * Since: 1.0
 */
GST_CL_API
GArray *gst_cl_buffer_get_keypoints (GstBuffer *buffer, guint *width, guint *height,
                                     GError **error);

/**
 * gst_cl_buffer_set_keypoints: (skip)
 * @buffer: a writable frame
 * @keypoints: (array length=count) (nullable): the records, which are copied
 * @count: their number
 * @width: the width of the visible picture
 * @height: its height
 *
 * Attaches keypoints in place of any that @buffer has. The columns of those go with them, and
 * other fields of the meta stay.
 *
 * Returns: %FALSE for invalid arguments
 *
 * Since: 1.0
 */
GST_CL_API
gboolean gst_cl_buffer_set_keypoints (GstBuffer *buffer, const GstClKeypoint *keypoints,
                                      guint count, guint width, guint height);

G_END_DECLS
