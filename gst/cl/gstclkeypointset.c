/* The public face of OclKeypoints. Bindings reach these functions with any data, so what depends on
 * the data is a GError and not a critical. */
#include "gst/cl/gstclkeypointset.h"

#include "gst/cl/gstclkeypointmeta-private.h"

#define INVALID(error, ...)                                                                        \
  (g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

struct _GstClKeypointSet {
  OclKeypoints table;
};

G_DEFINE_BOXED_TYPE (GstClKeypointSet, gst_cl_keypoint_set, gst_cl_keypoint_set_ref,
                     gst_cl_keypoint_set_unref)

static gboolean
check_records (gsize size, GError **error)
{
  return (size % sizeof (GstClKeypoint) == 0 && size / sizeof (GstClKeypoint) <= G_MAXUINT) ||
         INVALID (error,
                  "%" G_GSIZE_FORMAT
                  " bytes are not a whole number of keypoint records, which have %" G_GSIZE_FORMAT
                  " each.",
                  size, sizeof (GstClKeypoint));
}

GstClKeypointSet *
gst_cl_keypoint_set_new (gconstpointer records, gsize size, guint width, guint height,
                         GError **error)
{
  g_return_val_if_fail (records != NULL || size == 0, NULL);

  if (!check_records (size, error))
    return NULL;
  return (GstClKeypointSet *) ocl_keypoints_new (records, size / sizeof (GstClKeypoint),
                                                 (int) width, (int) height);
}

GstClKeypointSet *
gst_cl_keypoint_set_ref (GstClKeypointSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);

  return (GstClKeypointSet *) ocl_keypoints_ref (&set->table);
}

void
gst_cl_keypoint_set_unref (GstClKeypointSet *set)
{
  g_return_if_fail (set != NULL);

  ocl_keypoints_unref (&set->table);
}

guint
gst_cl_keypoint_set_get_count (const GstClKeypointSet *set)
{
  g_return_val_if_fail (set != NULL, 0);

  return set->table.count;
}

void
gst_cl_keypoint_set_get_picture_size (const GstClKeypointSet *set, guint *width, guint *height)
{
  g_return_if_fail (set != NULL && width != NULL && height != NULL);

  *width = set->table.width;
  *height = set->table.height;
}

GBytes *
gst_cl_keypoint_set_get_records (const GstClKeypointSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);

  return g_bytes_new (set->table.points, set->table.count * sizeof (GstClKeypoint));
}

gchar **
gst_cl_keypoint_set_list_columns (const GstClKeypointSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);

  GArray *columns = set->table.columns;
  gchar **names = g_new0 (gchar *, columns->len + 1);
  for (guint c = 0; c < columns->len; c++)
    names[c] = g_strdup (g_array_index (columns, OclColumn, c).name);
  return names;
}

GBytes *
gst_cl_keypoint_set_get_column (const GstClKeypointSet *set, const gchar *name)
{
  g_return_val_if_fail (set != NULL && name != NULL, NULL);

  const OclColumn *column = ocl_keypoints_find_column (&set->table, name);
  return column ? g_bytes_new (column->items, set->table.count * column->item_size) : NULL;
}

gboolean
gst_cl_keypoint_set_add_column (GstClKeypointSet *set, const gchar *name, gconstpointer items,
                                gsize size, GError **error)
{
  g_return_val_if_fail (set != NULL && name != NULL, FALSE);
  g_return_val_if_fail (items != NULL || size == 0, FALSE);

  /* Other characters would not survive in the text of a serialised meta. */
  if (!*name || name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
    return INVALID (error, "\"%s\" cannot name a column. Use ASCII letters, digits, - and _.",
                    name);
  return gst_cl_keypoints_import_column (&set->table, name, items, size, error);
}

void
gst_cl_keypoint_set_remove_column (GstClKeypointSet *set, const gchar *name)
{
  g_return_if_fail (set != NULL && name != NULL);

  ocl_keypoints_remove_column (&set->table, name);
}

static gboolean
check_rows (const GstClKeypointSet *set, const guint *rows, guint count, GError **error)
{
  for (guint i = 0; i < count; i++) {
    if (rows[i] >= set->table.count)
      return INVALID (error, "There is no row %u in a set of %u keypoints.", rows[i],
                      set->table.count);
  }
  return TRUE;
}

GstClKeypointSet *
gst_cl_keypoint_set_select (const GstClKeypointSet *set, const guint *rows, guint count,
                            GError **error)
{
  g_return_val_if_fail (set != NULL, NULL);
  g_return_val_if_fail (rows != NULL || count == 0, NULL);

  if (!check_rows (set, rows, count, error))
    return NULL;
  return (GstClKeypointSet *) ocl_keypoints_select (&set->table, rows, count);
}

GstClKeypointSet *
gst_cl_buffer_get_keypoint_set (GstBuffer *buffer, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  return (GstClKeypointSet *) gst_cl_keypoint_meta_read (buffer, error);
}

gboolean
gst_cl_buffer_set_keypoint_set (GstBuffer *buffer, const GstClKeypointSet *set, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && set != NULL, FALSE);
  g_return_val_if_fail (gst_cl_custom_meta_get_info (&gst_cl_keypoint_meta) != NULL, FALSE);

  if (!gst_buffer_is_writable (buffer))
    return INVALID (error, "The buffer is not writable. Attach the keypoints to a copy of it or, "
                           "in a pad probe, use probe_set_keypoint_set().");
  gst_cl_keypoint_meta_write (buffer, &set->table);
  return TRUE;
}

gboolean
gst_cl_probe_set_keypoint_set (GstPadProbeInfo *info, const GstClKeypointSet *set, GError **error)
{
  g_return_val_if_fail (info != NULL && set != NULL, FALSE);

  if (!GST_IS_BUFFER (info->data))
    return INVALID (error, "The probe has no buffer. Add it with the type BUFFER alone.");
  info->data = gst_buffer_make_writable (info->data);
  return gst_cl_buffer_set_keypoint_set (info->data, set, error);
}
