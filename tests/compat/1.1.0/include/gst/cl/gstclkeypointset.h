/* A frame's keypoints as a table. Each row has a #GstClKeypoint record and one item in each named
 * column. Records and columns come and go as plain bytes, so NumPy takes them with no loop.
 *
 * A set is a copy: changing it changes no frame until it is attached. One thread at a time may use
 * it. */
#pragma once

#include <gst/cl/gstclkeypointmeta.h>

G_BEGIN_DECLS

/**
 * GstClKeypointSet:
 *
 * An opaque, reference-counted table of keypoints.
 *
 * Since: 1.1
 */
typedef struct _GstClKeypointSet GstClKeypointSet;

#define GST_TYPE_CL_KEYPOINT_SET (gst_cl_keypoint_set_get_type ())
GST_CL_API
GType gst_cl_keypoint_set_get_type (void);

/**
 * gst_cl_keypoint_set_new:
 * @records: (array length=size) (element-type guint8) (nullable): #GstClKeypoint records to copy
 * @size: their size in bytes
 * @width: the width of the picture that the coordinates refer to
 * @height: its height
 * @error: where to put an error, or %NULL
 *
 * Returns: (transfer full): a set with no columns; %NULL if @size is not a whole number of records
 *
 * Since: 1.1
 */
GST_CL_API
GstClKeypointSet *gst_cl_keypoint_set_new (gconstpointer records, gsize size, guint width,
                                           guint height, GError **error);

/**
 * gst_cl_keypoint_set_ref:
 * @set: a set
 *
 * Returns: (transfer full): @set, with one more reference
 *
 * Since: 1.1
 */
GST_CL_API
GstClKeypointSet *gst_cl_keypoint_set_ref (GstClKeypointSet *set);

/**
 * gst_cl_keypoint_set_unref: (skip)
 * @set: (transfer full): a set, which is freed with its last reference
 *
 * Since: 1.1
 */
GST_CL_API
void gst_cl_keypoint_set_unref (GstClKeypointSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClKeypointSet, gst_cl_keypoint_set_unref)

/**
 * gst_cl_keypoint_set_get_count:
 * @set: a set
 *
 * Returns: the number of points
 *
 * Since: 1.1
 */
GST_CL_API
guint gst_cl_keypoint_set_get_count (const GstClKeypointSet *set);

/**
 * gst_cl_keypoint_set_get_picture_size:
 * @set: a set
 * @width: (out): the width of the picture that the coordinates refer to
 * @height: (out): its height
 *
 * Since: 1.1
 */
GST_CL_API
void gst_cl_keypoint_set_get_picture_size (const GstClKeypointSet *set, guint *width,
                                           guint *height);

/**
 * gst_cl_keypoint_set_get_records:
 * @set: a set
 *
 * Returns: (transfer full): a copy of its #GstClKeypoint records
 *
 * Since: 1.1
 */
GST_CL_API
GBytes *gst_cl_keypoint_set_get_records (const GstClKeypointSet *set);

/**
 * gst_cl_keypoint_set_list_columns:
 * @set: a set
 *
 * Returns: (transfer full): the names of its columns, such as "descriptor"
 *
 * Since: 1.1
 */
GST_CL_API
gchar **gst_cl_keypoint_set_list_columns (const GstClKeypointSet *set);

/**
 * gst_cl_keypoint_set_get_column:
 * @set: a set
 * @name: the column's name
 *
 * Returns: (transfer full) (nullable): a copy of the column's items, one for each point; %NULL if
 *   there is no such column
 *
 * Since: 1.1
 */
GST_CL_API
GBytes *gst_cl_keypoint_set_get_column (const GstClKeypointSet *set, const gchar *name);

/**
 * gst_cl_keypoint_set_add_column:
 * @set: a set
 * @name: the column's name, made of ASCII letters, digits, `-` and `_`
 * @items: (array length=size) (element-type guint8) (nullable): one item for each point, to copy
 * @size: the size of all the items, in bytes
 * @error: where to put an error, or %NULL
 *
 * Adds a column, or replaces the one of that name. The elements keep it in step with the points.
 *
 * Returns: %FALSE if the name is not valid, or if @size does not fit the number of points and, for
 *   a column that the elements know, its items' size
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_keypoint_set_add_column (GstClKeypointSet *set, const gchar *name,
                                         gconstpointer items, gsize size, GError **error);

/**
 * gst_cl_keypoint_set_remove_column:
 * @set: a set
 * @name: the column's name; it need not exist
 *
 * Since: 1.1
 */
GST_CL_API
void gst_cl_keypoint_set_remove_column (GstClKeypointSet *set, const gchar *name);

/**
 * gst_cl_keypoint_set_select:
 * @set: a set
 * @rows: (array length=count) (nullable): the indexes of the points to keep, in their new order
 * @count: the number of indexes
 * @error: where to put an error, or %NULL
 *
 * Returns: (transfer full): a new set of those points, with all their columns; %NULL if an index
 *   is out of range
 *
 * Since: 1.1
 */
GST_CL_API
GstClKeypointSet *gst_cl_keypoint_set_select (const GstClKeypointSet *set, const guint *rows,
                                              guint count, GError **error);

/**
 * gst_cl_buffer_get_keypoint_set:
 * @buffer: a frame
 * @error: where to put an error, or %NULL
 *
 * Like gst_cl_buffer_get_keypoints(), but with the columns.
 *
 * Returns: (transfer full): a new set; %NULL if the meta is missing or malformed
 *
 * Since: 1.1
 */
GST_CL_API
GstClKeypointSet *gst_cl_buffer_get_keypoint_set (GstBuffer *buffer, GError **error);

/**
 * gst_cl_buffer_set_keypoint_set:
 * @buffer: a frame
 * @set: the points and columns to copy
 * @error: where to put an error, or %NULL
 *
 * Attaches @set in place of any keypoints that @buffer has. Other fields of the meta stay.
 *
 * Returns: %FALSE if @buffer is not writable
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_buffer_set_keypoint_set (GstBuffer *buffer, const GstClKeypointSet *set,
                                         GError **error);

/**
 * gst_cl_probe_set_keypoint_set:
 * @info: the argument of a pad probe for buffers
 * @set: the points and columns to copy
 * @error: where to put an error, or %NULL
 *
 * Attaches @set to the frame that is passing the probe. If that is not writable, as it never is in
 * Python, a buffer that shares its pixels takes its place.
 *
 * Returns: %FALSE if @info has no buffer
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_probe_set_keypoint_set (GstPadProbeInfo *info, const GstClKeypointSet *set,
                                        GError **error);

G_END_DECLS
