#include "gst/base/gstclcaps.h"

#include "gst/cl/gstclbuffer.h"

static GstCaps *
add_features (const GstCaps *plain, gboolean device_first)
{
  GstCaps *system = gst_caps_copy (plain), *device = gst_caps_copy (plain);

  if (!gst_caps_is_empty (plain))
    gst_caps_set_features_simple (device, gst_caps_features_new (GST_CAPS_FEATURE_MEMORY_CL, NULL));
  gst_caps_append (device_first ? device : system, device_first ? system : device);
  return device_first ? device : system;
}

void
gst_cl_class_add_pad (gpointer element_class, const char *name, GstPadDirection direction,
                      GstPadPresence presence, const char *caps, GType pad_type)
{
  g_autoptr (GstCaps) plain = gst_caps_from_string (caps);
  g_autoptr (GstCaps) full = add_features (plain, FALSE);

  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new_with_gtype (name, direction, presence, full, pad_type));
}

static gboolean
has_dimensions (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (gst_structure_has_field (gst_caps_get_structure (caps, i), "dimensions"))
      return TRUE;
  }
  return FALSE;
}

/* Gives each entry in a list of dimensions a structure of its own, in the same order. */
static GstCaps *
separate_dimensions (const GstCaps *caps)
{
  if (!has_dimensions (caps))
    return gst_caps_ref ((GstCaps *) caps);

  GstCaps *separate = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GPtrArray) spellings =
        gst_cl_structure_get_strings (gst_caps_get_structure (caps, i), "dimensions");
    for (guint j = 0; j < MAX (spellings->len, 1); j++) {
      GstCaps *one = gst_caps_copy_nth (caps, i);
      if (spellings->len > 0)
        gst_caps_set_simple (one, "dimensions", G_TYPE_STRING, spellings->pdata[j], NULL);
      gst_caps_append (separate, one);
    }
  }
  return separate;
}

GstCaps *
gst_cl_caps_to_plain (const GstCaps *caps)
{
  g_autoptr (GstCaps) separate = separate_dimensions (caps);
  GstCaps *plain = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (separate); i++) {
    const GstStructure *structure = gst_caps_get_structure (separate, i);
    GstStructure *normal = gst_cl_is_tensor (structure) ? gst_cl_tensor_normalize (structure)
                                                        : gst_structure_copy (structure);
    if (normal)
      plain = gst_caps_merge_structure (plain, normal);
  }
  return plain;
}

/* Adds the four fields that a tensor's dimensions imply, so that caps in either spelling intersect.
 */
static gboolean
reconcile_tensor (GstCapsFeatures *features, GstStructure *structure, gpointer unused)
{
  static const char *const shape[] = { "width", "height", "channels", "layout" };

  if (!gst_cl_is_tensor (structure))
    return TRUE;

  g_autoptr (GstStructure) normal = gst_cl_tensor_normalize (structure);
  for (gsize i = 0; normal && i < G_N_ELEMENTS (shape); i++)
    gst_cl_structure_copy_field (structure, shape[i], normal, shape[i]);
  return normal != NULL;
}

GstCaps *
gst_cl_caps_from_plain (const GstCaps *plain, GstCaps *filter, gboolean device_first)
{
  g_autoptr (GstCaps) full = add_features (plain, device_first);
  if (!filter || gst_caps_is_any (filter))
    return g_steal_pointer (&full);

  g_autoptr (GstCaps) wanted = separate_dimensions (filter);
  if (has_dimensions (wanted))
    gst_caps_filter_and_map_in_place (wanted, reconcile_tensor, NULL);
  return gst_caps_intersect_full (wanted, full, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *
gst_cl_caps_finish (const GstCaps *choice, GstCaps *allowed)
{
  GstCaps *caps = gst_cl_caps_from_plain (choice, allowed, FALSE);
  if (gst_caps_is_empty (caps))
    return caps;

  caps = gst_caps_make_writable (gst_caps_fixate (caps));
  if (gst_cl_is_tensor (gst_caps_get_structure (caps, 0)))
    gst_cl_tensor_spell (gst_caps_get_structure (caps, 0));
  return caps;
}

GstCaps *
gst_cl_caps_negotiate (GstPad *pad, const GstCaps *candidates)
{
  g_autoptr (GstCaps) ours = gst_cl_caps_from_plain (candidates, NULL, FALSE);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (pad, ours);

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    g_autoptr (GstCaps) candidate = gst_caps_copy_nth (candidates, i);
    g_autoptr (GstCaps) caps = gst_cl_caps_finish (candidate, allowed);
    if (!gst_caps_is_empty (caps))
      return g_steal_pointer (&caps);
  }
  return NULL;
}

gboolean
gst_cl_caps_check_spelling (const GstCaps *caps, GError **error)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    if (gst_cl_is_tensor (structure) && !gst_cl_tensor_check_spelling (structure, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_caps_answer (GstQuery *query, const GstCaps *plain)
{
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &filter);
  else
    gst_query_parse_accept_caps (query, &filter);

  g_autoptr (GstCaps) answer = gst_cl_caps_from_plain (plain, filter, FALSE);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_set_caps_result (query, answer);
  else
    gst_query_set_accept_caps_result (query, !gst_caps_is_empty (answer));
  return TRUE;
}

gboolean
gst_cl_query_has_fixed_choices (GstQuery *query)
{
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (!filter || gst_caps_is_any (filter))
    return FALSE;

  for (guint i = 0; i < gst_caps_get_size (filter); i++) {
    g_autoptr (GstCaps) choice = gst_caps_copy_nth (filter, i);
    if (!gst_caps_is_fixed (choice) ||
        !gst_structure_has_field (gst_caps_get_structure (choice, 0), "width"))
      return FALSE;
  }
  return TRUE;
}

GstCaps *
gst_cl_pad_get_plain_template (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (pad);
  return gst_cl_caps_to_plain (caps);
}

gboolean
gst_cl_caps_are_on_device (const GstCaps *caps)
{
  return gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_MEMORY_CL);
}

GPtrArray *
gst_cl_structure_get_strings (const GstStructure *structure, const char *field)
{
  const GValue *value = gst_structure_get_value (structure, field);
  gboolean is_list = value && GST_VALUE_HOLDS_LIST (value);
  guint count = is_list ? gst_value_list_get_size (value) : value != NULL;
  GPtrArray *strings = g_ptr_array_new ();

  for (guint i = 0; i < count; i++) {
    const GValue *item = is_list ? gst_value_list_get_value (value, i) : value;
    if (G_VALUE_HOLDS_STRING (item))
      g_ptr_array_add (strings, (gpointer) g_value_get_string (item));
  }
  return strings;
}

void
gst_cl_structure_copy_field (GstStructure *to, const char *to_field, const GstStructure *from,
                             const char *from_field)
{
  const GValue *value = gst_structure_get_value (from, from_field);
  if (value)
    gst_structure_set_value (to, to_field, value);
}
