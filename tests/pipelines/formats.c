/* Holds our description of every video format to GStreamer's own packing code. This needs no
 * kernel, so it covers the formats that the elements' tests leave out to save time. */
#include "gst/base/gstclformats.h"
#include "gst/cl/gstclframeinfo-private.h"
#include "tests/support/fixture.h"
#include "tests/support/frames.h"

static guint
read_sample (const OclImage *layout, const guint8 *frame, int c, gssize x, gssize y)
{
  const OclFormat *format = &layout->format;
  OclChannel channel = format->channels[c];
  const OclPlane *plane = &layout->planes[channel.plane];
  const guint8 *sample = frame + plane->offset + y * plane->stride +
                         (channel.offset + x * channel.step) * ocl_depth_size (format->depth);
  guint stored = format->depth == OCL_U8 ? *sample
                 : format->big_endian    ? GST_READ_UINT16_BE (sample)
                                         : GST_READ_UINT16_LE (sample);

  return stored >> format->shift & ((1U << format->bits) - 1);
}

static void
check_format (const char *name)
{
  const char *text = support_video_caps (name, 13, 7);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (RefImage) expected = support_random_frame (text), actual = support_blank_frame (text);
  g_autoptr (GstBuffer) buffer = support_pack (expected, text, SUPPORT_WHOLE);
  GstClFrameInfo info;
  GstMapInfo map;

  assert_ok (gst_cl_frame_info_from_caps (&info, caps, &error));
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  for (int c = 0; c < actual->format.n_channels; c++) {
    for (int y = 0; y < actual->channels[c].height; y++) {
      for (int x = 0; x < actual->channels[c].width; x++)
        ref_image_set_bits (actual, c, x, y, read_sample (&info.layout, map.data, c, x, y));
    }
  }
  gst_buffer_unmap (buffer, &map);
  support_assert_same_bits (actual, expected, name);
}

GST_START_TEST (test_samples_lie_where_gstreamer_packs_them)
{
  g_auto (GStrv) names = g_strsplit (GST_CL_VIDEO_FORMATS, ", ", -1);

  for (char **name = names; *name; name++)
    check_format (*name);
}
GST_END_TEST

/* Whether a pixel's samples are all of one depth, and each has a byte or a word to itself. */
static gboolean
has_whole_samples (const GstVideoFormatInfo *video)
{
  int bytes[GST_VIDEO_MAX_PLANES] = { 0 }, size = video->depth[0] > 8 ? 2 : 1;
  gboolean whole =
      !(video->flags & (GST_VIDEO_FORMAT_FLAG_COMPLEX | GST_VIDEO_FORMAT_FLAG_PALETTE));

  for (guint c = 0; c < video->n_components; c++) {
    bytes[video->plane[c]] += size;
    whole &= video->depth[c] == video->depth[0] && video->depth[c] >= 8 &&
             video->pixel_stride[c] >= bytes[video->plane[c]];
  }
  return whole;
}

GST_START_TEST (test_no_format_with_whole_samples_is_missing)
{
  g_auto (GStrv) names = g_strsplit (GST_CL_VIDEO_FORMATS, ", ", -1);

  /* A GStreamer that is newer than the list may have more. */
  for (int format = GST_VIDEO_FORMAT_I420; format <= GST_VIDEO_FORMAT_NV12_10BE_8L128; format++) {
    const GstVideoFormatInfo *video = gst_video_format_get_info (format);
    fail_unless (g_strv_contains ((const char *const *) names, video->name) ==
                     has_whole_samples (video),
                 "%s is wrongly listed or left out", video->name);
  }
}
GST_END_TEST

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_samples_lie_where_gstreamer_packs_them);
  tcase_add_test (tcase, test_no_format_with_whole_samples_is_missing);
  return suite;
}

GST_CHECK_MAIN (formats)
