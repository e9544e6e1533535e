#include "gst/cl/gstclkeypointmeta-private.h"

#include "gst/cl/gstclframe-private.h"
#include "opencl/geometry/keypoint.h"

#include <math.h>

/* The records are the structs' bytes. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_STATIC_ASSERT (sizeof (GstClKeypoint) == 40 && sizeof (OclKeypoint) == sizeof (GstClKeypoint));

GstClMapping
gst_cl_mapping_stretch (int in_width, int in_height, OclRect content, int out_width, int out_height)
{
  double across = (double) content.width / in_width, down = (double) content.height / in_height;
  return (GstClMapping){ across,    0,         content.x + (across - 1) / 2,
                         0,         down,      content.y + (down - 1) / 2,
                         out_width, out_height };
}

static void
move_points (GArray *keypoints, const GstClMapping *m)
{
  for (guint i = 0; i < keypoints->len; i++) {
    GstClKeypoint *point = &g_array_index (keypoints, GstClKeypoint, i), old = *point;
    point->x = (float) (m->xx * old.x + m->xy * old.y + m->x0);
    point->y = (float) (m->yx * old.x + m->yy * old.y + m->y0);
    /* Adding 0 keeps a mirrored 0 from becoming -0. */
    point->dx = (float) (m->xx * old.dx + m->xy * old.dy + 0.0);
    point->dy = (float) (m->yx * old.dx + m->yy * old.dy + 0.0);
  }
}

static void
keep_inside (GArray *keypoints, OclRect picture)
{
  guint kept = 0;

  for (guint i = 0; i < keypoints->len; i++) {
    GstClKeypoint point = g_array_index (keypoints, GstClKeypoint, i);
    double x = point.x + 0.5 - picture.x, y = point.y + 0.5 - picture.y;
    if (x >= 0 && x < picture.width && y >= 0 && y < picture.height)
      g_array_index (keypoints, GstClKeypoint, kept++) = point;
  }
  g_array_set_size (keypoints, kept);
}

static GstStructure *
replace_meta (GstBuffer *buffer)
{
  for (GstMeta *old; (old = gst_buffer_get_meta (buffer, gst_cl_keypoint_meta_get_info ()->api));) {
    GST_META_FLAG_UNSET (old, GST_META_FLAG_LOCKED);
    gst_buffer_remove_meta (buffer, old);
  }
  return gst_custom_meta_get_structure (
      gst_buffer_add_custom_meta (buffer, GST_CL_KEYPOINT_META_NAME));
}

gboolean
gst_cl_keypoint_meta_map (GstBuffer *to, GstBuffer *from, const GstClMapping *mapping,
                          GError **error)
{
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (from, NULL, NULL, error);
  if (!keypoints)
    return FALSE;

  move_points (keypoints, mapping);
  return gst_cl_buffer_set_keypoints (to, (GstClKeypoint *) keypoints->data, keypoints->len,
                                      mapping->width, mapping->height);
}

static gboolean
transform_by_copy (GstBuffer *to, GstCustomMeta *meta)
{
  const GstStructure *fields = gst_custom_meta_get_structure (meta);
  GstStructure *copy = replace_meta (to);

  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);
    gst_structure_set_value (copy, name, gst_structure_get_value (fields, name));
  }
  return TRUE;
}

/* A scaler that changes the picture's shape may have added borders, and does not say where. */
static gboolean
transform_by_scale (GstBuffer *to, GstBuffer *from, const GstVideoMetaTransform *scale)
{
  const GstVideoInfo *in = scale->in_info, *out = scale->out_info;
  double in_shape = (double) in->width * in->par_n / in->par_d / in->height;
  double out_shape = (double) out->width * out->par_n / out->par_d / out->height;
  double border = in_shape > out_shape ? out->height * (1 - out_shape / in_shape)
                                       : out->width * (1 - in_shape / out_shape);

  GstClMapping mapping = gst_cl_mapping_stretch (
      in->width, in->height, (OclRect){ 0, 0, out->width, out->height }, out->width, out->height);
  return border < 1 && gst_cl_keypoint_meta_map (to, from, &mapping, NULL);
}

#if GST_CHECK_VERSION(1, 28, 0)
/* The matrix takes a pixel's index in one rectangle to that of the first pixel that it covers in
 * the other, so a mirror is width - 1 - x. Its centre lies further on, by half of what it grew. */
static gboolean
transform_by_matrix (GstBuffer *to, GstBuffer *from, const GstVideoMetaTransformMatrix *transform)
{
  const float (*m)[3] = transform->matrix;
  GstVideoRectangle in = transform->in_rectangle, out = transform->out_rectangle;

  /* Perspective would move each point's motion in a way of its own. */
  if (m[2][0] != 0 || m[2][1] != 0 || m[2][2] != 1)
    return FALSE;

  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (from, NULL, NULL, NULL);
  if (!keypoints)
    return FALSE;

  double shifts[2];
  for (int i = 0; i < 2; i++)
    shifts[i] = m[i][2] - m[i][0] * in.x - m[i][1] * in.y + (hypot (m[i][0], m[i][1]) - 1) / 2;
  GstClMapping mapping = {
    m[0][0], m[0][1],           shifts[0] + out.x,          m[1][0],
    m[1][1], shifts[1] + out.y, transform->out_info->width, transform->out_info->height
  };
  keep_inside (keypoints, (OclRect){ in.x, in.y, in.w, in.h });
  move_points (keypoints, &mapping);
  keep_inside (keypoints, (OclRect){ 0, 0, mapping.width, mapping.height });
  return gst_cl_buffer_set_keypoints (to, (GstClKeypoint *) keypoints->data, keypoints->len,
                                      mapping.width, mapping.height);
}
#endif

static gboolean
meta_transform (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
                gpointer unused)
{
  if (GST_META_TRANSFORM_IS_COPY (type))
    return transform_by_copy (to, meta);
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE (type))
    return transform_by_scale (to, from, data);
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type))
    return transform_by_matrix (to, from, data);
#endif
  return FALSE;
}

#if GST_CHECK_VERSION(1, 28, 0)
/* GStreamer writes a GBytes as base64 with no quotes, and cannot read it back if it is empty or
 * ends in '='. This writes the same text with quotes, which GStreamer's own function reads. */
static gboolean
meta_serialize (const GstMeta *meta, GstByteArrayInterface *data, guint8 *version)
{
  g_autoptr (GstStructure) fields = gst_structure_copy (((const GstCustomMeta *) meta)->structure);
  g_autoptr (GBytes) points = NULL;
  gsize size;

  if (!gst_structure_get (fields, "points", G_TYPE_BYTES, &points, NULL) || !points)
    return FALSE;
  gst_structure_remove_field (fields, "points");
  g_autofree char *others = gst_structure_serialize_full (fields, GST_SERIALIZE_FLAG_STRICT);
  if (!others)
    return FALSE;

  const guint8 *records = g_bytes_get_data (points, &size);
  g_autofree char *base64 = g_base64_encode (records, size);
  g_autofree char *text =
      g_strdup_printf ("%.*s, points=(GBytes)\"%s\";", (int) strlen (others) - 1, others, base64);
  return gst_byte_array_interface_append_data (data, (const guint8 *) text, strlen (text) + 1);
}
#endif

static gpointer
register_meta (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  GstMetaInfo *info = (GstMetaInfo *) gst_meta_register_custom (GST_CL_KEYPOINT_META_NAME, tags,
                                                                meta_transform, NULL, NULL);

#if GST_CHECK_VERSION(1, 28, 0)
  if (info)
    info->serialize_func = meta_serialize;
#endif
  return info;
}

const GstMetaInfo *
gst_cl_keypoint_meta_get_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_meta, NULL);
}

GstStructure *
gst_cl_keypoint_meta_peek (GstBuffer *buffer)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, gst_cl_keypoint_meta_get_info ()->api);
  return meta ? gst_custom_meta_get_structure ((GstCustomMeta *) meta) : NULL;
}

static GArray *
read_records (const GstStructure *fields, OclRect *picture, GError **error)
{
  g_autoptr (GBytes) points = NULL;
  guint count, stride, x, y, width, height;

  if (!gst_structure_get (fields, "count", G_TYPE_UINT, &count, "stride", G_TYPE_UINT, &stride,
                          "origin-x", G_TYPE_UINT, &x, "origin-y", G_TYPE_UINT, &y, "width",
                          G_TYPE_UINT, &width, "height", G_TYPE_UINT, &height, "points",
                          G_TYPE_BYTES, &points, NULL)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The keypoint meta is malformed: it needs count, stride, width, height, origin-x "
                 "and origin-y as uint, and points as GBytes.");
    return NULL;
  }

  gsize size = 0;
  const guint8 *records = points ? g_bytes_get_data (points, &size) : NULL;
  if (stride < sizeof (GstClKeypoint) || count > size / stride) {
    g_set_error (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The keypoint meta is malformed: count is %u and stride %u, but points has %" G_GSIZE_FORMAT
        " bytes, and a record takes at least %" G_GSIZE_FORMAT ".",
        count, stride, size, sizeof (GstClKeypoint));
    return NULL;
  }

  GArray *keypoints = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (GstClKeypoint)), count);
  for (guint i = 0; i < count; i++)
    memcpy (&g_array_index (keypoints, GstClKeypoint, i), records + (gsize) i * stride,
            sizeof (GstClKeypoint));
  *picture = (OclRect){ (int) x, (int) y, (int) width, (int) height };
  return keypoints;
}

GArray *
gst_cl_buffer_get_keypoints (GstBuffer *buffer, guint *width, guint *height, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  const GstStructure *fields = gst_cl_keypoint_meta_peek (buffer);
  if (!fields) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no keypoint meta. Put clharris first, with no element after it "
                 "that drops the meta.");
    return NULL;
  }

  OclRect picture, crop = gst_cl_buffer_get_crop (buffer);
  GArray *keypoints = read_records (fields, &picture, error);
  if (!keypoints)
    return NULL;

  if (crop.width > 0 && !ocl_rect_equal (crop, picture)) {
    move_points (keypoints, &(GstClMapping){ .xx = 1,
                                             .x0 = (double) picture.x - crop.x,
                                             .yy = 1,
                                             .y0 = (double) picture.y - crop.y });
    picture = (OclRect){ 0, 0, crop.width, crop.height };
    keep_inside (keypoints, picture);
  }
  if (width)
    *width = picture.width;
  if (height)
    *height = picture.height;
  return keypoints;
}

gboolean
gst_cl_buffer_set_keypoints (GstBuffer *buffer, const GstClKeypoint *keypoints, guint count,
                             guint width, guint height)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && gst_buffer_is_writable (buffer), FALSE);
  g_return_val_if_fail (keypoints != NULL || count == 0, FALSE);

  OclRect crop = gst_cl_buffer_get_crop (buffer);
  g_autoptr (GBytes) points = g_bytes_new (keypoints, count * sizeof (GstClKeypoint));
  gst_structure_set (replace_meta (buffer), "count", G_TYPE_UINT, count, "stride", G_TYPE_UINT,
                     (guint) sizeof (GstClKeypoint), "width", G_TYPE_UINT, width, "height",
                     G_TYPE_UINT, height, "origin-x", G_TYPE_UINT, crop.x, "origin-y", G_TYPE_UINT,
                     crop.y, "points", G_TYPE_BYTES, points, NULL);
  return TRUE;
}
