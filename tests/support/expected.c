#include "tests/support/expected.h"

#include "reference/copy.h"
#include "tests/support/fixture.h"

static RefColor
get_color (const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (RefImage) frame = support_blank_frame (text);
  gboolean is_video = g_str_has_prefix (text, "video/");
  int channels = frame->format.n_channels, bits = is_video ? frame->format.bits : 8;
  double white = (1 << bits) - 1, unit = 1 << (bits - 8);
  RefColor color = { .model = channels == 1   ? REF_MODEL_GRAY
                              : channels == 2 ? REF_MODEL_PAIR
                                              : REF_MODEL_RGB,
                     .span = { white, white, white, white } };
  GstVideoInfo video;

  if (!is_video || !gst_video_info_from_caps (&video, caps) || !GST_VIDEO_INFO_IS_YUV (&video))
    return color;

  gboolean is_709 = video.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709;
  color.model = REF_MODEL_YUV;
  color.kr = is_709 ? 0.2126 : 0.299;
  color.kb = is_709 ? 0.0722 : 0.114;
  color.cosited_x = video.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED;
  color.cosited_y = video.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED;
  color.zero[1] = color.zero[2] = 128 * unit;
  if (video.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255) {
    color.zero[0] = 16 * unit;
    color.span[0] = 219 * unit;
    color.span[1] = color.span[2] = 224 * unit;
  }
  return color;
}

RefConvertParams
support_conversion (const char *from, const char *to)
{
  g_autoptr (RefImage) out = support_blank_frame (to);

  return (RefConvertParams){ .from = get_color (from),
                             .to = get_color (to),
                             .content = { 0, 0, out->width, out->height },
                             .scale = 1,
                             .std = { 1, 1, 1, 1 },
                             .normalize_alpha = g_str_has_prefix (from, "other/") &&
                                                g_str_has_prefix (to, "other/") };
}

RefImage *
support_convert (const RefImage *image, const char *to, const RefConvertParams *params)
{
  g_autoptr (RefImage) model = support_blank_frame (to);
  return ref_convert (image, &model->format, model->width, model->height, params);
}

RefImage *
support_luma (const RefImage *image, const char *caps)
{
  const char *gray = support_video_caps ("GRAY8", image->width, image->height);
  RefConvertParams params = support_conversion (caps, gray);

  return params.from.model == REF_MODEL_RGB ? support_convert (image, gray, &params)
                                            : ref_copy_top_bits (image, 0);
}

RefHarrisParams
support_harris_params (const RefImage *gray)
{
  return (RefHarrisParams){ .gradient_size = 3,
                            .block_size = 3,
                            .sensitivity = 0.04F,
                            .quality = 0.01F,
                            .roi = { 0, 0, gray->width, gray->height },
                            .min_distance = 10 };
}

GArray *
support_corners (const RefImage *gray, const RefHarrisParams *params)
{
  GArray *keypoints = g_array_new (FALSE, FALSE, sizeof (GstClKeypoint));
  int count;
  RefCorner *corners = ref_harris (gray, params, &count);

  for (int i = 0; i < count; i++) {
    GstClKeypoint point = { (float) corners[i].x, (float) corners[i].y,
                            .strength = corners[i].strength };
    g_array_append_val (keypoints, point);
  }
  free (corners);
  return keypoints;
}

GArray *
support_read_keypoints (GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstClKeypointMeta");
  GArray *keypoints = g_array_new (FALSE, FALSE, sizeof (GstClKeypoint));
  g_autoptr (GBytes) points = NULL;
  guint count, stride;

  fail_unless (meta != NULL, "The frame has no keypoint meta");
  fail_unless_equals_int (gst_buffer_get_n_meta (buffer, meta->meta.info->api), 1);
  fail_unless (gst_structure_get (gst_custom_meta_get_structure (meta), "count", G_TYPE_UINT,
                                  &count, "stride", G_TYPE_UINT, &stride, "points", G_TYPE_BYTES,
                                  &points, NULL));
  fail_unless_equals_uint64 (g_bytes_get_size (points), (gsize) count * stride);

  for (guint i = 0; i < count; i++) {
    const guint8 *record = (const guint8 *) g_bytes_get_data (points, NULL) + (gsize) i * stride;
    GstClKeypoint point = { .x = GST_READ_FLOAT_LE (record),
                            .y = GST_READ_FLOAT_LE (record + 4),
                            .strength = GST_READ_FLOAT_LE (record + 8),
                            .level = GST_READ_UINT32_LE (record + 12),
                            .id = GST_READ_UINT64_LE (record + 16),
                            .dx = GST_READ_FLOAT_LE (record + 24),
                            .dy = GST_READ_FLOAT_LE (record + 28),
                            .age = GST_READ_UINT32_LE (record + 32),
                            .reserved = GST_READ_UINT32_LE (record + 36) };
    g_array_append_val (keypoints, point);
  }
  return keypoints;
}

void
support_assert_keypoints (GstSample *sample, const GArray *expected, const char *what)
{
  g_autoptr (GArray) actual = support_read_keypoints (sample);

  fail_unless (actual->len == expected->len, "%s: %u keypoints, not %u", what, actual->len,
               expected->len);
  for (guint i = 0; i < actual->len; i++) {
    const GstClKeypoint *a = &g_array_index (actual, GstClKeypoint, i),
                        *e = &g_array_index (expected, GstClKeypoint, i);
    fail_unless (
        memcmp (a, e, sizeof *a) == 0,
        "%s: keypoint %u is (%g, %g) of %.9g on level %u, not (%g, %g) of %.9g on level %u", what,
        i, a->x, a->y, a->strength, a->level, e->x, e->y, e->strength, e->level);
  }
}

void
support_assert_default_corners (GstSample *sample, const RefImage *image, const char *caps)
{
  g_autoptr (RefImage) gray = support_luma (image, caps);
  RefHarrisParams params = support_harris_params (gray);
  g_autoptr (GArray) expected = support_corners (gray, &params);

  fail_unless (expected->len > 0);
  support_assert_keypoints (sample, expected, caps);
}
