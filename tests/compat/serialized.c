#include "serialized.h"

#if GST_CHECK_VERSION(1, 24, 0)
char *
serialize_meta (GstBuffer *buffer, const char *name)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  g_assert_true (
      gst_meta_serialize_simple ((GstMeta *) gst_buffer_get_custom_meta (buffer, name), bytes));
  return g_base64_encode (bytes->data, bytes->len);
}

GstBuffer *
deserialize_meta (const char *line)
{
  gsize size;
  g_autofree guint8 *bytes = g_base64_decode (line, &size);
  GstBuffer *buffer = gst_buffer_new ();
  guint32 consumed;

  g_assert_nonnull (gst_meta_deserialize (buffer, bytes, size, &consumed));
  return buffer;
}
#else
/* GStreamer 1.22 reads neither metas nor GBytes from text. Two lengths, the meta's name and a
 * version come before the text of the structure. */
GstBuffer *
deserialize_meta (const char *line)
{
  gsize size;
  g_autofree guint8 *bytes = g_base64_decode (line, &size);
  const char *name = (const char *) bytes + 2 * sizeof (guint32);
  g_autoptr (GString) text = g_string_new (name + strlen (name) + 2);
  GstBuffer *buffer = gst_buffer_new ();
  GstStructure *attached =
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, name));

  g_string_replace (text, "=(GBytes)", "=(string)", 0);
  g_autoptr (GstStructure) fields = gst_structure_new_from_string (text->str);
  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *field = gst_structure_nth_field_name (fields, i);

    if (g_str_equal (field, "points") || g_str_has_prefix (field, "column-")) {
      guint8 *items = g_base64_decode (gst_structure_get_string (fields, field), &size);
      g_autoptr (GBytes) owner = g_bytes_new_take (items, size);
      gst_structure_set (attached, field, G_TYPE_BYTES, owner, NULL);
    } else {
      gst_structure_set_value (attached, field, gst_structure_get_value (fields, field));
    }
  }
  return buffer;
}
#endif
