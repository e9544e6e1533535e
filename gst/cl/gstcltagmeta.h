/* The square markers that `cltag` has found in a frame. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_TAG_META_NAME:
 *
 * The name of the tag meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.2
 */
#define GST_CL_TAG_META_NAME "GstClTagMeta"

/**
 * GstClTag:
 * @id: its number within its family
 * @family: the family's name, such as "tag36h11". The string is static.
 * @hamming: the number of bits that were corrected
 * @corners: x and y of each corner of the black square, clockwise from its top left as it is
 * printed
 * @has_pose: whether the fields below are known. If not, they are all zeros.
 * @size: the side of the black square, in metres
 * @rotation: row by row: X_camera = rotation * X_tag + translation. The tag's x goes to its right,
 *   its y down and its z into it.
 * @translation: where the tag's middle is, in metres
 * @ambiguity: this pose's error over that of the other pose that a flat square allows. Near 1 the
 *   rotation may be the wrong one of the two.
 *
 * A copy of one tag of the meta.
 *
 * Since: 1.2
 */
typedef struct {
  guint id;
  const gchar *family;
  guint hamming;
  gdouble corners[8];
  gboolean has_pose;
  gdouble size;
  gdouble rotation[9];
  gdouble translation[3];
  gdouble ambiguity;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClTag;

#define GST_TYPE_CL_TAG (gst_cl_tag_get_type ())
GST_CL_API
GType gst_cl_tag_get_type (void);

/**
 * gst_cl_buffer_get_tags:
 * @buffer: a frame
 * @error: where to put an error, or %NULL
 *
 * Returns: (transfer container) (element-type GstClTag): the tags in the visible picture, which the
 *   array owns. It is empty for a frame without any, and %NULL if the meta is missing or malformed.
 *
 * Since: 1.2
 */
GST_CL_API
GPtrArray *gst_cl_buffer_get_tags (GstBuffer *buffer, GError **error);

G_END_DECLS
