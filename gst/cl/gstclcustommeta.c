#include "gst/cl/gstclcustommeta-private.h"

#include "gst/cl/gstclframe-private.h"

#include <math.h>

static void
copy_fields (GstStructure *to, const GstStructure *from)
{
  for (int i = 0; i < gst_structure_n_fields (from); i++) {
    const char *name = gst_structure_nth_field_name (from, i);
    gst_structure_set_value (to, name, gst_structure_get_value (from, name));
  }
}

static GstStructure *
replace_meta (GstClCustomMetaType *type, GstBuffer *buffer, const GstStructure *fields)
{
  gst_cl_custom_meta_remove (type, buffer);
  GstStructure *attached =
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, type->name));
  if (fields)
    copy_fields (attached, fields);
  return attached;
}

static void
set_picture (GstStructure *fields, GstBuffer *buffer, int width, int height)
{
  OclRect crop = gst_cl_buffer_get_crop (buffer);

  gst_structure_set (fields, "width", G_TYPE_UINT, width, "height", G_TYPE_UINT, height, "origin-x",
                     G_TYPE_UINT, crop.x, "origin-y", G_TYPE_UINT, crop.y, NULL);
}

static gboolean
transform_meta (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark kind, gpointer data,
                gpointer type)
{
  GstClMetaTransform transform;

  if (!GST_META_TRANSFORM_IS_COPY (kind))
    return gst_cl_meta_transform_parse (kind, data, &transform) &&
           gst_cl_custom_meta_carry (type, to, from, &transform, NULL);
  if (to != from)
    replace_meta (type, to, gst_custom_meta_get_structure (meta));
  return TRUE;
}

#if GST_CHECK_VERSION(1, 24, 0)
/* GStreamer writes a GBytes as base64 with no quotes, and cannot read it back if it is empty or
 * ends in '='. This writes the same text with quotes, which GStreamer's own function reads. */
static gboolean
serialize_meta (const GstMeta *meta, GstByteArrayInterface *data, guint8 *version)
{
  const GstStructure *fields = ((const GstCustomMeta *) meta)->structure;
  g_autoptr (GstStructure) others = gst_structure_copy (fields);
  g_autoptr (GString) quoted = g_string_new (NULL);

  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);
    g_autoptr (GBytes) bytes = NULL;
    gsize size;
    if (!gst_structure_get (fields, name, G_TYPE_BYTES, &bytes, NULL) || !bytes)
      continue;
    const guint8 *content = g_bytes_get_data (bytes, &size);
    g_autofree char *base64 = g_base64_encode (content, size);
    g_string_append_printf (quoted, ", %s=(GBytes)\"%s\"", name, base64);
    gst_structure_remove_field (others, name);
  }

  g_autofree char *start = gst_structure_serialize_full (others, GST_SERIALIZE_FLAG_STRICT);
  if (!start)
    return FALSE;
  g_autofree char *text = g_strdup_printf ("%.*s%s;", (int) strlen (start) - 1, start, quoted->str);
  return gst_byte_array_interface_append_data (data, (const guint8 *) text, strlen (text) + 1);
}
#endif

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  GstClCustomMetaType *type = data;

  /* An application that attaches the meta itself may have registered it before we were loaded. */
  GstMetaInfo *info = (GstMetaInfo *) gst_meta_get_info (type->name);
  if (!info)
    info = (GstMetaInfo *) gst_meta_register_custom (type->name, tags, transform_meta, type, NULL);
  if (!info || !gst_meta_info_is_custom (info)) {
    g_warning ("gst-cl needs %s to be a GstCustomMeta, but the application has used that name for "
               "something else.",
               type->name);
    return NULL;
  }

#if GST_CHECK_VERSION(1, 24, 0)
  /* Nothing public gives a custom meta a serialiser, and stored metas must stay custom ones. */
  info->serialize_func = serialize_meta;
#endif
  return info;
}

const GstMetaInfo *
gst_cl_custom_meta_get_info (GstClCustomMetaType *type)
{
  return g_once (&type->once, register_meta, type);
}

static GstMeta *
find_meta (GstClCustomMetaType *type, GstBuffer *buffer)
{
  const GstMetaInfo *info = gst_cl_custom_meta_get_info (type);
  return info ? gst_buffer_get_meta (buffer, info->api) : NULL;
}

GstStructure *
gst_cl_custom_meta_peek (GstClCustomMetaType *type, GstBuffer *buffer)
{
  GstMeta *meta = find_meta (type, buffer);
  return meta ? gst_custom_meta_get_structure ((GstCustomMeta *) meta) : NULL;
}

void
gst_cl_custom_meta_remove (GstClCustomMetaType *type, GstBuffer *buffer)
{
  for (GstMeta *old; (old = find_meta (type, buffer));) {
    GST_META_FLAG_UNSET (old, GST_META_FLAG_LOCKED);
    gst_buffer_remove_meta (buffer, old);
  }
}

gboolean
gst_cl_custom_meta_fail (const GstClCustomMetaType *type, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *reason = g_strdup_vprintf (format, args);
  va_end (args);
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "The %s meta is malformed: %s.",
               type->subject, reason);
  return FALSE;
}

GstStructure *
gst_cl_custom_meta_read (GstClCustomMetaType *type, GstBuffer *buffer, int *width, int *height,
                         GError **error)
{
  g_autoptr (GstStructure) fields = gst_structure_copy (gst_cl_custom_meta_peek (type, buffer));
  OclRect picture, crop = gst_cl_buffer_get_crop (buffer);

  if (!gst_structure_get (fields, "origin-x", G_TYPE_UINT, &picture.x, "origin-y", G_TYPE_UINT,
                          &picture.y, "width", G_TYPE_UINT, &picture.width, "height", G_TYPE_UINT,
                          &picture.height, NULL)) {
    gst_cl_custom_meta_fail (type, error, "it needs width, height, origin-x and origin-y as uint");
    return NULL;
  }

  if (crop.width > 0 && !ocl_rect_equal (crop, picture)) {
    GstClMetaTransform shift = { .in_width = picture.width, .in_height = picture.height };
    ocl_mapping_from_matrix (
        &shift.mapping,
        ocl_matrix_scale_shift (1, 1, (double) picture.x - crop.x, (double) picture.y - crop.y),
        crop.width, crop.height);
    shift.earlier = shift.mapping;
    if (!type->map (fields, &shift, error))
      return NULL;
    picture = crop;
  }
  *width = picture.width;
  *height = picture.height;
  return g_steal_pointer (&fields);
}

GstStructure *
gst_cl_custom_meta_write (GstClCustomMetaType *type, GstBuffer *buffer, int width, int height)
{
  const GstStructure *attached = gst_cl_custom_meta_peek (type, buffer);
  g_autoptr (GstStructure) earlier = attached ? gst_structure_copy (attached) : NULL;
  GstStructure *fields = replace_meta (type, buffer, earlier);

  set_picture (fields, buffer, width, height);
  return fields;
}

gboolean
gst_cl_custom_meta_carry (GstClCustomMetaType *type, GstBuffer *to, GstBuffer *from,
                          const GstClMetaTransform *transform, GError **error)
{
  g_autoptr (GError) failure = NULL;
  int width, height;
  g_autoptr (GstStructure) fields = gst_cl_custom_meta_read (type, from, &width, &height, error);
  if (!fields)
    return FALSE;

  if (width == transform->in_width && height == transform->in_height) {
    if (!type->map (fields, transform, &failure)) {
      if (!failure)
        return TRUE;
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    width = transform->mapping.width;
    height = transform->mapping.height;
  }
  set_picture (replace_meta (type, to, fields), to, width, height);
  return TRUE;
}

void
gst_cl_structure_set_numbers (GstStructure *fields, const char *name, const double *numbers,
                              guint count)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, count);
  for (guint i = 0; i < count; i++) {
    GValue item = G_VALUE_INIT;
    g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE), numbers[i]);
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (fields, name, &array);
}

gboolean
gst_cl_structure_get_numbers (const GstStructure *fields, const char *name, double *numbers,
                              guint count)
{
  const GValue *array = gst_structure_get_value (fields, name);

  if (!array || !GST_VALUE_HOLDS_ARRAY (array) || gst_value_array_get_size (array) != count)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    g_auto (GValue) number = G_VALUE_INIT;
    if (!g_value_transform (gst_value_array_get_value (array, i),
                            g_value_init (&number, G_TYPE_DOUBLE)))
      return FALSE;
    numbers[i] = g_value_get_double (&number);
    if (!isfinite (numbers[i]))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_structure_set_rigid (GstStructure *fields, const double rotation[9],
                            const double translation[3])
{
  gst_cl_structure_set_numbers (fields, "rotation", rotation, 9);
  gst_cl_structure_set_numbers (fields, "translation", translation, 3);
}

gboolean
gst_cl_structure_get_rigid (const GstStructure *fields, const GstClCustomMetaType *type,
                            double rotation[9], double translation[3], GError **error)
{
  if (!gst_cl_structure_get_numbers (fields, "rotation", rotation, 9) ||
      !gst_cl_structure_get_numbers (fields, "translation", translation, 3))
    return gst_cl_custom_meta_fail (
        type, error, "rotation and translation must be arrays of 9 and 3 finite numbers");
  return TRUE;
}
