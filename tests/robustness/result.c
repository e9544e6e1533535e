#include "tests/robustness/result.h"

#include "tests/support/metas.h"

#include <gst/cl/cl.h>

static const char *const meta_names[] = { GST_CL_KEYPOINT_META_NAME,
                                          "GstClMotionMeta",
                                          "GstClCameraMeta",
                                          "GstClTransformMeta",
                                          "GstClTagMeta",
                                          "GstClCropMeta",
                                          "GstClPoseMeta" };

gboolean
result_has_field (GstBuffer *buffer, const char *field)
{
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, NULL);

  for (gsize i = 0; field && keypoints && keypoints->len > 0 && i < G_N_ELEMENTS (meta_names);
       i++) {
    const GstStructure *fields = support_meta_fields (buffer, meta_names[i]);
    gboolean found = TRUE;
    if (fields && gst_structure_has_field (fields, field)) {
      gst_structure_get_boolean (fields, "found", &found);
      gst_structure_get_boolean (fields, "tracking", &found);
      return found;
    }
  }
  return FALSE;
}

static gboolean
append_bytes (GByteArray *result, GstBuffer *buffer, gboolean is_json)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;

  /* A line's number and times depend on the run. They stand before and after these. */
  const char *start = (char *) map.data, *end = start + map.size;
  if (is_json) {
    end = g_strrstr_len (start, (gssize) map.size, "]");
    start = g_strstr_len (start, (gssize) map.size, "\"width\"");
  }
  g_byte_array_append (result, (guint8 *) start, end - start);
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static void
append_fields (GByteArray *result, const GstStructure *fields)
{
  for (int i = 0; fields && i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);
    const GValue *value = gst_structure_get_value (fields, name);

    /* Like an id, a frame's number in a sequence is not used twice. */
    if (g_str_has_suffix (name, "sequence"))
      continue;
    if (!G_VALUE_HOLDS (value, G_TYPE_BYTES)) {
      g_autofree char *text = gst_value_serialize (value);
      g_byte_array_append (result, (guint8 *) text, text ? strlen (text) : 0);
    } else if (!g_str_equal (name, "points")) {
      gsize size;
      gconstpointer items = g_bytes_get_data (g_value_get_boxed (value), &size);
      g_byte_array_append (result, items, size);
    }
  }
}

GBytes *
result_read (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstStructure *format = gst_caps_get_structure (caps, 0);
  int width = 0;
  g_autoptr (GByteArray) result = g_byte_array_new ();
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, NULL);

  if (!append_bytes (result, buffer, gst_structure_has_name (format, "application/x-ndjson")))
    return NULL;
  gst_structure_get_int (format, "width", &width);
  g_byte_array_append (result, (guint8 *) &width, sizeof width);
  for (guint i = 0; keypoints && i < keypoints->len; i++) {
    GstClKeypoint point = g_array_index (keypoints, GstClKeypoint, i);
    point.id = 0; /* No id is used twice, even in another run. */
    g_byte_array_append (result, (guint8 *) &point, sizeof point);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (meta_names); i++)
    append_fields (result, support_meta_fields (buffer, meta_names[i]));
  return g_byte_array_free_to_bytes (g_steal_pointer (&result));
}
