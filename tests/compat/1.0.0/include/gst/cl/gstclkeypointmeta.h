/* The corners and tracks on a frame. They lie in a #GstCustomMeta, which other languages can read
 * with no binding; docs/metadata.md has its fields. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

#define GST_CL_KEYPOINT_META_NAME "GstClKeypointMeta"

/**
 * GstClKeypoint:
 * @x: 0 is the centre of the visible picture's first column
 * @y: 0 is the centre of its first row
 * @strength: the corner's score
 * @level: the pyramid level that it was found on
 * @id: the track, from 1; 0 for a corner
 * @dx: the track's motion to the right since the frame before
 * @dy: and downwards
 * @age: the frames that the track has been followed for
 * @reserved: 0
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
 * gst_cl_buffer_get_keypoints:
 * @width: (out) (optional): of the picture that the coordinates refer to
 * @height: (out) (optional): likewise
 *
 * Reads the keypoints without touching the frame or the device. If the frame was cropped after it
 * got them, they are moved to the cropped picture and those outside it are left out.
 *
 * Returns: (transfer full) (element-type GstClKeypoint) (nullable): the keypoints, perhaps none;
 *   %NULL if the meta is missing or malformed
 */
GST_CL_API
GArray *gst_cl_buffer_get_keypoints (GstBuffer *buffer, guint *width, guint *height,
                                     GError **error);

/**
 * gst_cl_buffer_set_keypoints:
 * @buffer: a writable buffer
 * @keypoints: (array length=count) (nullable): copied
 * @width: of the visible picture
 * @height: likewise
 *
 * Attaches keypoints, in place of any that @buffer has.
 *
 * Returns: %FALSE for invalid arguments
 */
GST_CL_API
gboolean gst_cl_buffer_set_keypoints (GstBuffer *buffer, const GstClKeypoint *keypoints,
                                      guint count, guint width, guint height);

G_END_DECLS
