#include "gst/elements/pixels/gstclbatchcaps.h"

/* A field of our own, which keeps the batch's dimensions while the caps describe one slot. */
#define SAVED_DIMENSIONS "batch-dimensions"

/* The three numbers of a slot, and the rest. NULL if there are not that many. */
static GStrv
split_dimensions (const GstStructure *structure)
{
  const char *text = gst_structure_get_string (structure, "dimensions");
  g_auto (GStrv) parts = g_strsplit (text ? text : "", ":", 4);

  return g_strv_length (parts) == 4 ? g_steal_pointer (&parts) : NULL;
}

static void
set_batch_size (GstStructure *structure, GStrv parts, guint size)
{
  g_autofree char *text = g_strdup_printf ("%s:%s:%s:%u", parts[0], parts[1], parts[2], size);

  gst_structure_set (structure, "dimensions", G_TYPE_STRING, text, NULL);
}

GstCaps *
gst_cl_caps_to_slot (const GstCaps *caps)
{
  GstCaps *slots = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (slots); i++) {
    GstStructure *structure = gst_caps_get_structure (slots, i);
    g_auto (GStrv) parts = split_dimensions (structure);

    if (parts) {
      gst_structure_set_value (structure, SAVED_DIMENSIONS,
                               gst_structure_get_value (structure, "dimensions"));
      set_batch_size (structure, parts, 1);
    }
  }
  return slots;
}

GstCaps *
gst_cl_caps_to_batch (GstCaps *slot, guint size)
{
  if (gst_caps_is_empty (slot))
    return slot;

  GstCaps *batch = gst_caps_make_writable (slot);
  GstStructure *structure = gst_caps_get_structure (batch, 0);
  g_auto (GStrv) parts = split_dimensions (structure);

  if (gst_structure_has_field (structure, SAVED_DIMENSIONS))
    gst_structure_set_value (structure, "dimensions",
                             gst_structure_get_value (structure, SAVED_DIMENSIONS));
  else if (parts)
    set_batch_size (structure, parts, size);
  gst_structure_remove_field (structure, SAVED_DIMENSIONS);
  return batch;
}

guint
gst_cl_caps_get_batch_size (const GstCaps *caps)
{
  g_auto (GStrv) parts = split_dimensions (gst_caps_get_structure (caps, 0));

  return parts ? (guint) MIN (g_ascii_strtoull (parts[3], NULL, 10), G_MAXUINT) : 1;
}
