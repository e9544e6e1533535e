#include "gst/cl/gstclkeypointmeta-private.h"

#define COLUMN_PREFIX "column-"
#define MALFORMED(error, ...) gst_cl_custom_meta_fail (&gst_cl_keypoint_meta, error, __VA_ARGS__)

/* The records are the structs' bytes. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_STATIC_ASSERT (sizeof (GstClKeypoint) == 40 && sizeof (OclKeypoint) == sizeof (GstClKeypoint));

gboolean
gst_cl_keypoints_import_column (OclKeypoints *keypoints, const char *name, gconstpointer items,
                                gsize size, GError **error)
{
  gsize known_size = ocl_column_get_known_size (name);
  gsize item_size = known_size == 0 && keypoints->count > 0 ? size / keypoints->count : known_size;

  if (size != keypoints->count * item_size || (size == 0 && keypoints->count > 0)) {
    g_autofree char *each = known_size ? g_strdup_printf ("%" G_GSIZE_FORMAT " bytes", known_size)
                                       : g_strdup ("the same number, at least 1,");
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The keypoint column %s has %" G_GSIZE_FORMAT
                 " bytes, but it needs %s for each of the %u points.",
                 name, size, each, keypoints->count);
    return FALSE;
  }
  ocl_keypoints_set_column (keypoints, name, items, item_size);
  return TRUE;
}

static gboolean
read_column (OclKeypoints *keypoints, const char *field, const GValue *value, GError **error)
{
  GBytes *bytes = G_VALUE_HOLDS (value, G_TYPE_BYTES) ? g_value_get_boxed (value) : NULL;

  if (!bytes)
    return MALFORMED (error, "%s is not a GBytes", field);
  return gst_cl_keypoints_import_column (keypoints, field + strlen (COLUMN_PREFIX),
                                         g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                         error);
}

static OclKeypoints *
read_fields (const GstStructure *fields, int width, int height, GError **error)
{
  g_autoptr (GBytes) points = NULL;
  guint count, stride;

  if (!gst_structure_get (fields, "count", G_TYPE_UINT, &count, "stride", G_TYPE_UINT, &stride,
                          "points", G_TYPE_BYTES, &points, NULL)) {
    MALFORMED (error, "it needs count and stride as uint, and points as GBytes");
    return NULL;
  }

  gsize size = 0;
  const guint8 *records = points ? g_bytes_get_data (points, &size) : NULL;
  if (stride < sizeof (OclKeypoint) || count > size / stride) {
    MALFORMED (error,
               "count is %u and stride %u, but points has %" G_GSIZE_FORMAT
               " bytes, and a record takes at least %" G_GSIZE_FORMAT,
               count, stride, size, sizeof (OclKeypoint));
    return NULL;
  }

  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_new (NULL, count, width, height);
  for (guint i = 0; i < count; i++)
    memcpy (&keypoints->points[i], records + (gsize) i * stride, sizeof (OclKeypoint));
  gst_structure_get (fields, "match-width", G_TYPE_UINT, &keypoints->match_width, "match-height",
                     G_TYPE_UINT, &keypoints->match_height, NULL);
  gst_structure_get_double (fields, "match-pixel-aspect", &keypoints->match_aspect);
  gst_structure_get_boolean (fields, "match-stereo", &keypoints->match_is_stereo);
  gst_structure_get_uint64 (fields, "match-sequence", &keypoints->match_sequence);
  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *field = gst_structure_nth_field_name (fields, i);
    if (g_str_has_prefix (field, COLUMN_PREFIX) &&
        !read_column (keypoints, field, gst_structure_get_value (fields, field), error))
      return NULL;
  }
  return g_steal_pointer (&keypoints);
}

static void
set_bytes (GstStructure *fields, const char *field, gconstpointer data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  gst_structure_set (fields, field, G_TYPE_BYTES, bytes, NULL);
}

static void
write_fields (GstStructure *fields, const OclKeypoints *keypoints)
{
  for (int i = gst_structure_n_fields (fields); i-- > 0;) {
    const char *field = gst_structure_nth_field_name (fields, i);
    if (g_str_has_prefix (field, COLUMN_PREFIX))
      gst_structure_remove_field (fields, field);
  }
  gst_structure_remove_fields (fields, "match-width", "match-height", "match-pixel-aspect",
                               "match-stereo", "match-sequence", NULL);

  gst_structure_set (fields, "count", G_TYPE_UINT, keypoints->count, "stride", G_TYPE_UINT,
                     (guint) sizeof (OclKeypoint), NULL);
  set_bytes (fields, "points", keypoints->points, keypoints->count * sizeof (OclKeypoint));
  for (guint c = 0; c < keypoints->columns->len; c++) {
    const OclColumn *column = &g_array_index (keypoints->columns, OclColumn, c);
    g_autofree char *field = g_strconcat (COLUMN_PREFIX, column->name, NULL);
    set_bytes (fields, field, column->items, keypoints->count * column->item_size);
  }
  if (keypoints->match_width > 0)
    gst_structure_set (fields, "match-width", G_TYPE_UINT, keypoints->match_width, "match-height",
                       G_TYPE_UINT, keypoints->match_height, NULL);
  if (!ocl_keypoints_find_column (keypoints, OCL_COLUMN_MATCH))
    return;
  if (keypoints->match_aspect > 0)
    gst_structure_set (fields, "match-pixel-aspect", G_TYPE_DOUBLE, keypoints->match_aspect, NULL);
  if (keypoints->match_is_stereo)
    gst_structure_set (fields, "match-stereo", G_TYPE_BOOLEAN, TRUE, NULL);
  if (keypoints->match_sequence > 0)
    gst_structure_set (fields, "match-sequence", G_TYPE_UINT64, keypoints->match_sequence, NULL);
}

static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  g_autoptr (OclKeypoints) keypoints =
      read_fields (fields, transform->in_width, transform->in_height, error);
  if (!keypoints)
    return FALSE;

  g_autoptr (OclKeypoints) moved =
      ocl_keypoints_map (keypoints, &transform->mapping, &transform->earlier);
  write_fields (fields, moved);
  return TRUE;
}

GstClCustomMetaType gst_cl_keypoint_meta = { GST_CL_KEYPOINT_META_NAME, "keypoint", map_fields,
                                             G_ONCE_INIT };

GstStructure *
gst_cl_keypoint_meta_peek (GstBuffer *buffer)
{
  return gst_cl_custom_meta_peek (&gst_cl_keypoint_meta, buffer);
}

OclKeypoints *
gst_cl_keypoint_meta_read (GstBuffer *buffer, GError **error)
{
  if (!gst_cl_keypoint_meta_peek (buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no keypoint meta. Put clharris or clorb first, with no element "
                 "after it that drops the meta.");
    return NULL;
  }

  int width, height;
  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_keypoint_meta, buffer, &width, &height, error);
  return fields ? read_fields (fields, width, height, error) : NULL;
}

void
gst_cl_keypoint_meta_write (GstBuffer *buffer, const OclKeypoints *keypoints)
{
  write_fields (
      gst_cl_custom_meta_write (&gst_cl_keypoint_meta, buffer, keypoints->width, keypoints->height),
      keypoints);
}

GArray *
gst_cl_buffer_get_keypoints (GstBuffer *buffer, guint *width, guint *height, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  g_autoptr (OclKeypoints) keypoints = gst_cl_keypoint_meta_read (buffer, error);
  if (!keypoints)
    return NULL;

  if (width)
    *width = keypoints->width;
  if (height)
    *height = keypoints->height;
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GstClKeypoint)), keypoints->points,
                              keypoints->count);
}

gboolean
gst_cl_buffer_set_keypoints (GstBuffer *buffer, const GstClKeypoint *keypoints, guint count,
                             guint width, guint height)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && gst_buffer_is_writable (buffer), FALSE);
  g_return_val_if_fail (keypoints != NULL || count == 0, FALSE);

  if (!gst_cl_custom_meta_get_info (&gst_cl_keypoint_meta))
    return FALSE;
  g_autoptr (OclKeypoints) set =
      ocl_keypoints_new ((const OclKeypoint *) keypoints, count, (int) width, (int) height);
  gst_cl_keypoint_meta_write (buffer, set);
  return TRUE;
}
