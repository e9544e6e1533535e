#include "gst/cl/gstcltagmeta-private.h"

#define MALFORMED(error, ...) gst_cl_custom_meta_fail (&gst_cl_tag_meta, error, __VA_ARGS__)

static gboolean
read_pose (const GstStructure *fields, OclTag *tag, GError **error)
{
  double shift[3];

  if (!gst_cl_structure_get_rigid (fields, &gst_cl_tag_meta, tag->pose.rotation.m, shift, error))
    return FALSE;
  if (!gst_structure_get (fields, "size", G_TYPE_DOUBLE, &tag->size, "ambiguity", G_TYPE_DOUBLE,
                          &tag->ambiguity, NULL) ||
      !(tag->size > 0))
    return MALFORMED (error, "a tag with a pose needs the doubles ambiguity and size, above 0");

  tag->pose.translation = (OclVector){ shift[0], shift[1], shift[2] };
  return TRUE;
}

static gboolean
read_tag (const GValue *value, OclTag *tag, GError **error)
{
  const GstStructure *fields =
      GST_VALUE_HOLDS_STRUCTURE (value) ? gst_value_get_structure (value) : NULL;
  double corners[8];

  if (!fields)
    return MALFORMED (error, "each tag must be a structure");
  *tag = (OclTag){ .family = ocl_tag_family_find (gst_structure_get_string (fields, "family")) };
  if (!tag->family || !gst_structure_get (fields, "id", G_TYPE_UINT, &tag->id, "hamming",
                                          G_TYPE_UINT, &tag->hamming, NULL))
    return MALFORMED (error, "a tag needs family, one of cltag's, and the uints id and hamming");
  if (!gst_cl_structure_get_numbers (fields, "corners", corners, 8))
    return MALFORMED (error, "corners must be an array of 8 finite numbers");

  for (int i = 0; i < 4; i++)
    tag->corners[i] = (OclPoint){ corners[2 * i], corners[2 * i + 1] };
  return !gst_structure_has_field (fields, "rotation") || read_pose (fields, tag, error);
}

static GArray *
read_fields (const GstStructure *fields, GError **error)
{
  const GValue *array = gst_structure_get_value (fields, "tags");

  if (!array || !GST_VALUE_HOLDS_ARRAY (array)) {
    MALFORMED (error, "it needs the array tags");
    return NULL;
  }

  g_autoptr (GArray) tags = g_array_new (FALSE, FALSE, sizeof (OclTag));
  g_array_set_size (tags, gst_value_array_get_size (array));
  for (guint i = 0; i < tags->len; i++) {
    if (!read_tag (gst_value_array_get_value (array, i), &g_array_index (tags, OclTag, i), error))
      return NULL;
  }
  return g_steal_pointer (&tags);
}

static GstClTag
to_public (const OclTag *tag)
{
  GstClTag copy = { .id = tag->id, .family = tag->family->name, .hamming = tag->hamming };
  OclVector shift = tag->pose.translation;

  for (int i = 0; i < 4; i++) {
    copy.corners[2 * i] = tag->corners[i].x;
    copy.corners[2 * i + 1] = tag->corners[i].y;
  }
  if (tag->size == 0)
    return copy;

  copy.has_pose = TRUE;
  copy.size = tag->size;
  copy.ambiguity = tag->ambiguity;
  memcpy (copy.rotation, tag->pose.rotation.m, sizeof copy.rotation);
  memcpy (copy.translation, (double[]){ shift.x, shift.y, shift.z }, sizeof copy.translation);
  return copy;
}

static GstStructure *
new_tag_fields (GstClTag tag)
{
  GstStructure *fields =
      gst_structure_new ("tag", "id", G_TYPE_UINT, tag.id, "family", G_TYPE_STRING, tag.family,
                         "hamming", G_TYPE_UINT, tag.hamming, NULL);

  gst_cl_structure_set_numbers (fields, "corners", tag.corners, 8);
  if (!tag.has_pose)
    return fields;

  gst_cl_structure_set_rigid (fields, tag.rotation, tag.translation);
  gst_structure_set (fields, "size", G_TYPE_DOUBLE, tag.size, "ambiguity", G_TYPE_DOUBLE,
                     tag.ambiguity, NULL);
  return fields;
}

static void
write_fields (GstStructure *fields, const GArray *tags)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, tags->len);
  for (guint i = 0; i < tags->len; i++) {
    GValue item = G_VALUE_INIT;
    g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE),
                        new_tag_fields (to_public (&g_array_index (tags, OclTag, i))));
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (fields, "tags", &array);
}

static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  g_autoptr (GArray) tags = read_fields (fields, error);
  guint kept = 0;

  if (!tags)
    return FALSE;
  for (guint i = 0; i < tags->len; i++) {
    OclTag tag = g_array_index (tags, OclTag, i);
    if (ocl_tag_map (&tag, &transform->mapping))
      g_array_index (tags, OclTag, kept++) = tag;
  }
  write_fields (fields, g_array_set_size (tags, kept));
  return TRUE;
}

GstClCustomMetaType gst_cl_tag_meta = { GST_CL_TAG_META_NAME, "tag", map_fields, G_ONCE_INIT };

GstStructure *
gst_cl_tag_meta_peek (GstBuffer *buffer)
{
  return gst_cl_custom_meta_peek (&gst_cl_tag_meta, buffer);
}

GArray *
gst_cl_tag_meta_read (GstBuffer *buffer, int *width, int *height, GError **error)
{
  if (!gst_cl_tag_meta_peek (buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no tag meta. Put cltag first, with no element after it that drops "
                 "the meta.");
    return NULL;
  }

  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_tag_meta, buffer, width, height, error);
  return fields ? read_fields (fields, error) : NULL;
}

void
gst_cl_tag_meta_write (GstBuffer *buffer, const GArray *tags, int width, int height)
{
  write_fields (gst_cl_custom_meta_write (&gst_cl_tag_meta, buffer, width, height), tags);
}

GST_CL_DEFINE_PLAIN_BOXED_TYPE (GstClTag, gst_cl_tag);

GPtrArray *
gst_cl_buffer_get_tags (GstBuffer *buffer, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  int width, height;
  g_autoptr (GArray) tags = gst_cl_tag_meta_read (buffer, &width, &height, error);
  if (!tags)
    return NULL;

  GPtrArray *copies = g_ptr_array_new_full (tags->len, g_free);
  for (guint i = 0; i < tags->len; i++) {
    GstClTag tag = to_public (&g_array_index (tags, OclTag, i));
    g_ptr_array_add (copies, gst_cl_tag_copy (&tag));
  }
  return copies;
}
