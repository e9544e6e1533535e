/* split.c has the tests of request pads that clpyramid shares with clsplit. */
#include "reference/pyramid.h"
#include "gst/cl/cl.h"
#include "reference/copy.h"
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#define GRAY support_video_caps ("GRAY8", 70, 41)

typedef struct {
  int levels;
  RefConvention convention;
  RefBorder border;
  double border_value;
} Settings;

static const Settings defaults = { .levels = 4 };

static void
assert_levels (GstSample *sample, const RefImage *base, const Settings *settings, const char *what)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  g_autoptr (RefImage) expected = ref_copy (base);
  RefRect valid = { 0, 0, base->width, base->height };

  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (buffer), settings->levels);
  for (int n = 0; n < settings->levels; n++) {
    g_autoptr (GstSample) level = NULL;
    GstVideoRectangle rect;
    assert_ok (level = gst_cl_buffer_get_pyramid_level (buffer, n, &rect, &error));
    support_assert_frame (level, expected, support_printf ("level %d of %s", n, what));
    fail_unless (rect.x == valid.x && rect.y == valid.y && rect.w == valid.width &&
                 rect.h == valid.height);

    g_autoptr (RefImage) parent = expected;
    expected =
        ref_pyramid_down (parent, settings->convention, settings->border, settings->border_value);
    valid = settings->border == REF_BORDER_UNDEFINED
                ? ref_pyramid_shrink_valid (parent, valid, settings->convention)
                : (RefRect){ 0, 0, expected->width, expected->height };
  }
}

static void
check (SupportPipeline *p, const char *caps, SupportLayout layout, gboolean keeps_channels,
       const Settings *settings)
{
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (RefImage) base = keeps_channels ? ref_copy (in) : support_luma (in, caps);

  support_push (p, "in", caps, support_pack (in, caps, layout));
  g_autoptr (GstSample) out = support_pull (p, "out");
  support_assert_frame (out, in, caps);
  assert_levels (out, base, settings, caps);
}

GST_START_TEST (test_every_video_format)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clpyramid ! appsink name=out");

  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++) {
    const char *name = support_video_formats[i];
    const GstVideoFormatInfo *format =
        gst_video_format_get_info (gst_video_format_from_string (name));
    gboolean keeps_channels = GST_VIDEO_FORMAT_INFO_IS_GRAY (format) ||
                              (GST_VIDEO_FORMAT_INFO_IS_RGB (format) && format->n_planes == 1);
    check (p, support_video_caps (name, 37, 21), SUPPORT_WHOLE, keeps_channels, &defaults);
    check (p, support_video_caps (name, 18, 7), SUPPORT_VIEW, keeps_channels, &defaults);
  }
}
GST_END_TEST

GST_START_TEST (test_tensors)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clpyramid ! appsink name=out");

  check (p, support_tensor_caps ("uint8", 3, "planar", 37, 21), SUPPORT_WHOLE, TRUE, &defaults);
  check (p, support_tensor_caps ("uint16", 4, "interleaved", 37, 21), SUPPORT_WHOLE, TRUE,
         &defaults);
  check (p, support_tensor_caps ("int16", 2, "interleaved", 37, 21), SUPPORT_WHOLE, TRUE,
         &defaults);
  check (p, support_tensor_caps ("float32", 1, "planar", 257, 131), SUPPORT_WHOLE, TRUE, &defaults);
}
GST_END_TEST

GST_START_TEST (test_settings_change_while_playing)
{
  static const char *const borders[] = { "reflect-101", "replicate", "constant", "undefined" };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clpyramid name=e border-value=200 ! appsink name=out");

  for (int i = 0; i < 4; i++) {
    Settings settings = { 1 + 5 * i, (RefConvention) (i % 2), (RefBorder) i, 200 };
    g_object_set (support_element (p, "e"), "levels", settings.levels, NULL);
    support_set (p, "e", "convention", i % 2 ? "acl" : "opencv");
    support_set (p, "e", "border", borders[i]);
    check (p, GRAY, SUPPORT_WHOLE, TRUE, &settings);
  }
}
GST_END_TEST

GST_START_TEST (test_levels_as_streams_with_src_unlinked)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clpyramid name=e e.src_0 ! appsink name=level0 e.src_2 ! "
                      "appsink name=level2");
  const char *inputs[] = { support_video_caps ("NV12", 37, 21),
                           support_video_caps ("GRAY8", 18, 7) };

  for (int i = 0; i < 2; i++) {
    g_autoptr (RefImage) in = support_random_frame (inputs[i]), luma = support_luma (in, inputs[i]);
    g_autoptr (RefImage) half =
        ref_pyramid_down (luma, REF_CONVENTION_OPENCV, REF_BORDER_REFLECT_101, 0);
    g_autoptr (RefImage) quarter =
        ref_pyramid_down (half, REF_CONVENTION_OPENCV, REF_BORDER_REFLECT_101, 0);
    support_push (p, "in", inputs[i],
                  support_stamp (support_pack (in, inputs[i], SUPPORT_VIEW), i));
    support_expect_frame (p, "level0", luma, inputs[i]);
    fail_unless_equals_uint64 (support_expect_frame (p, "level2", quarter, inputs[i]),
                               support_frame_time (i));
  }
}
GST_END_TEST

GST_START_TEST (test_writing_to_a_level_stream_spares_the_pyramid)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clpyramid name=e e.src ! appsink name=out e.src_1 ! appsink name=level");
  g_autoptr (RefImage) in = support_random_frame (GRAY);

  support_push_frame (p, "in", GRAY, in, 0);
  g_autoptr (GstSample) out = support_pull (p, "out"), level = support_pull (p, "level");
  g_autoptr (GstBuffer) written = gst_buffer_copy (gst_sample_get_buffer (level));
  fail_unless_equals_uint64 (gst_buffer_memset (written, 0, 0, 100), 100);
  assert_levels (out, in, &defaults, "after a write");
}
GST_END_TEST

GST_START_TEST (test_a_level_that_is_not_there)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clpyramid name=e levels=2 e.src_2 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (GRAY);

  support_push_frame (p, "in", GRAY, in, 0);
  support_expect_error (p, "src_2", "levels", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_new_picture_has_no_pyramid)
{
  static const struct {
    const char *after;
    guint levels;
  } rows[] = {
    { "queue ! clharris ! clupload ! cldownload ! clconvert", 4 },
    { "clinvert", 0 },
    { "videoconvert ! video/x-raw,format=RGB", 0 },
    { "videocrop left=2", 0 },
  };
  g_autoptr (RefImage) in = support_random_frame (GRAY);

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (GstSample) out = support_process (support_printf ("clpyramid ! %s", rows[i].after),
                                                 GRAY, support_pack (in, GRAY, SUPPORT_WHOLE));
    fail_unless (gst_cl_buffer_count_pyramid_levels (gst_sample_get_buffer (out)) == rows[i].levels,
                 "after %s", rows[i].after);
  }
}
GST_END_TEST

GST_START_TEST (test_an_interlaced_frame_gives_no_smaller_stream)
{
  const char *caps = support_printf ("%s,interlace-mode=interleaved", GRAY);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clpyramid name=p p.src_1 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (caps);

  support_push_frame (p, "in", caps, in, 0);
  support_expect_error (p, "deinterlace", NULL);
}
GST_END_TEST

static Suite *
pyramid_suite (void)
{
  Suite *suite = suite_create ("pyramid");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_video_format);
  tcase_add_test (tcase, test_tensors);
  tcase_add_test (tcase, test_settings_change_while_playing);
  tcase_add_test (tcase, test_levels_as_streams_with_src_unlinked);
  tcase_add_test (tcase, test_writing_to_a_level_stream_spares_the_pyramid);
  tcase_add_test (tcase, test_a_level_that_is_not_there);
  tcase_add_test (tcase, test_a_new_picture_has_no_pyramid);
  tcase_add_test (tcase, test_an_interlaced_frame_gives_no_smaller_stream);
  return suite;
}

GST_CHECK_MAIN (pyramid)
