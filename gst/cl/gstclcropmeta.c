#include "gst/cl/gstclcropmeta-private.h"

/* The slots would have to be cut again, so the meta does not follow a change of the picture. */
static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  return FALSE;
}

GstClCustomMetaType gst_cl_crop_meta = { GST_CL_CROP_META_NAME, "crop", map_fields, G_ONCE_INIT };

static const char *const mapping_fields[] = { "scale-x", "scale-y", "offset-x", "offset-y" };

void
gst_cl_crop_meta_write (GstBuffer *buffer, const GstClCropBatch *batch)
{
  GstStructure *fields =
      gst_cl_custom_meta_write (&gst_cl_crop_meta, buffer, batch->slot->width, batch->slot->height);
  gsize count = batch->count;
  g_autofree double *mappings = g_new (double, 4 * count);
  g_auto (GValue) ids = G_VALUE_INIT, id = G_VALUE_INIT;

  g_value_init (&ids, GST_TYPE_ARRAY);
  g_value_init (&id, G_TYPE_INT);
  for (gsize i = 0; i < count; i++) {
    OclRect region = batch->crops[i].region, box = batch->crops[i].box;
    double scale_x = (double) region.width / box.width,
           scale_y = (double) region.height / box.height;

    mappings[i] = scale_x;
    mappings[count + i] = scale_y;
    mappings[2 * count + i] = region.x - box.x * scale_x;
    mappings[3 * count + i] = region.y - box.y * scale_y;
    g_value_set_int (&id, batch->regions[i].id);
    gst_value_array_append_value (&ids, &id);
  }

  gst_structure_set (fields, "count", G_TYPE_UINT, batch->count, "first", G_TYPE_UINT, batch->first,
                     "total", G_TYPE_UINT, batch->total, "source-width", G_TYPE_UINT,
                     batch->frame->width, "source-height", G_TYPE_UINT, batch->frame->height, NULL);
  gst_structure_set_value (fields, "id", &ids);
  for (gsize i = 0; i < G_N_ELEMENTS (mapping_fields); i++)
    gst_cl_structure_set_numbers (fields, mapping_fields[i], mappings + i * count, count);
}

guint
gst_cl_buffer_count_crops (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), 0);

  const GstStructure *fields = gst_cl_custom_meta_peek (&gst_cl_crop_meta, buffer);
  guint count;

  return fields && gst_structure_get_uint (fields, "count", &count) ? count : 0;
}

/* NULL unless the field is an array that has an item of @type at @index. */
static const GValue *
get_item (const GstStructure *fields, const char *name, guint index, GType type)
{
  const GValue *array = gst_structure_get_value (fields, name);

  if (!array || !GST_VALUE_HOLDS_ARRAY (array) || index >= gst_value_array_get_size (array))
    return NULL;

  const GValue *item = gst_value_array_get_value (array, index);
  return G_VALUE_HOLDS (item, type) ? item : NULL;
}

gboolean
gst_cl_buffer_get_crop_slot (GstBuffer *buffer, guint slot, gint *id, GstClTransform *transform,
                             GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && id != NULL && transform != NULL, FALSE);

  guint count = gst_cl_buffer_count_crops (buffer);
  if (slot >= count) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "There is no slot %u in a buffer with %u crops. They come from clcrop.", slot,
                 count);
    return FALSE;
  }

  static const int places[] = { 0, 4, 2, 5 };
  const GstStructure *fields = gst_cl_custom_meta_peek (&gst_cl_crop_meta, buffer);
  const GValue *item = get_item (fields, "id", slot, G_TYPE_INT);

  *transform = (GstClTransform){ .matrix[8] = 1 };
  if (!item || !gst_structure_get (fields, "source-width", G_TYPE_UINT, &transform->source_width,
                                   "source-height", G_TYPE_UINT, &transform->source_height, NULL))
    return gst_cl_custom_meta_fail (&gst_cl_crop_meta, error,
                                    "it needs id, source-width and source-height");
  *id = g_value_get_int (item);

  for (gsize i = 0; i < G_N_ELEMENTS (mapping_fields); i++) {
    item = get_item (fields, mapping_fields[i], slot, G_TYPE_DOUBLE);
    if (!item)
      return gst_cl_custom_meta_fail (&gst_cl_crop_meta, error, "%s needs a double for each slot",
                                      mapping_fields[i]);
    transform->matrix[places[i]] = g_value_get_double (item);
  }
  return TRUE;
}
