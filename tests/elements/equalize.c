#include "reference/equalize.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define OUT "appsink name=out"

static RefEqualizeFormats
get_formats (const char *format, gboolean to_gray8)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (format));
  return (RefEqualizeFormats){ GST_VIDEO_FORMAT_INFO_IS_RGB (info), to_gray8,
                               GST_VIDEO_FORMAT_INFO_IS_YUV (info) && !to_gray8 };
}

/* Global equalisation has the quickest kernels to build, and all methods share their format code.
 */
GST_START_TEST (test_every_format)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clequalize method=global ! " OUT);
  /* By default these few stand for packed chroma, RGB with padding, and depth with alpha. */
  const char *const few[] = { "YUY2", "BGRx", "A420_10BE" };
  gboolean all = g_getenv ("GST_CL_TEST_ALL_FORMATS") != NULL;

  for (int i = 0; i < (all ? SUPPORT_N_VIDEO_FORMATS : (int) G_N_ELEMENTS (few)); i++) {
    const char *format = all ? support_video_formats[i] : few[i],
               *caps = support_video_caps (format, 37, 21);
    g_autoptr (RefImage) in = support_random_frame (caps);
    g_autoptr (RefImage) expected = ref_equalize_global (in, get_formats (format, FALSE));

    support_push (p, "in", caps, support_pack (in, caps, i % 2 ? SUPPORT_VIEW : SUPPORT_WHOLE));
    support_expect_frame (p, "out", expected, caps);
  }
}
GST_END_TEST;

GST_START_TEST (test_goes_out_as_gray8)
{
  const char *format = __i__ ? "RGB" : "NV12", *caps = support_video_caps (format, 37, 21);
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (RefImage) expected = ref_equalize_global (in, get_formats (format, TRUE));
  g_autoptr (GstSample) sample =
      support_process ("clequalize method=global ! video/x-raw,format=GRAY8", caps,
                       support_pack (in, caps, SUPPORT_WHOLE));

  support_assert_frame (sample, expected, caps);
}
GST_END_TEST;

GST_START_TEST (test_makes_no_other_format)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clequalize ! video/x-raw,format=NV12 ! " OUT);
  const char *caps = support_video_caps ("GRAY8", 16, 16);
  g_autoptr (RefImage) in = support_random_frame (caps);

  support_push_frame (p, "in", caps, in, 0);
  support_expect_not_negotiated (p);
}
GST_END_TEST;

GST_START_TEST (test_clahe_and_its_properties)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clequalize name=it ! " OUT);
  const char *caps = support_video_caps ("GRAY8", 200, 150);
  g_autoptr (RefImage) in = support_random_scene (200, 150);
  g_autoptr (RefImage) by_default = ref_equalize_clahe (in, (RefEqualizeFormats){ 0 }, 3, 8, 8);
  g_autoptr (RefImage) changed = ref_equalize_clahe (in, (RefEqualizeFormats){ 0 }, 7.5, 2, 5);

  support_push_frame (p, "in", caps, in, 0);
  support_expect_frame (p, "out", by_default, "The defaults");
  support_set (p, "it", "clip-limit", "7.5");
  support_set (p, "it", "tiles", "<2,5>");
  support_push_frame (p, "in", caps, in, 1);
  support_expect_frame (p, "out", changed, "The new settings");
}
GST_END_TEST;

/* Pushes a row from @low over @probe to @high, and returns what becomes of @probe. */
static double
stretch_probe (SupportPipeline *p, int index, double low, double probe, double high)
{
  g_autoptr (RefImage) in =
      support_image_from_values (&support_gray8, 3, 1, (double[]){ low, probe, high });

  support_push_frame (p, "in", support_video_caps ("GRAY8", 3, 1), in, index);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) out = support_unpack (sample);
  return ref_image_get (out, 0, 1, 0);
}

GST_START_TEST (test_stretch_follows_with_its_time_constant)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clequalize name=it method=stretch ! " OUT);

  /* A blank frame leaves no trace. */
  fail_unless_equals_float (stretch_probe (p, 0, 16, 16, 16), 16);
  fail_unless_equals_float (stretch_probe (p, 1, 0, 40, 100), 102);
  /* Half a second has passed, however many frames it had. */
  double high = 200 - 100 * exp (-1);
  fail_unless_equals_float (stretch_probe (p, 16, 0, 100, 200), rint (255 * 100 / high));

  support_set_state (p, GST_STATE_READY);
  support_set_state (p, GST_STATE_PLAYING);
  fail_unless_equals_float (stretch_probe (p, 17, 0, 10, 50), 51);
  support_set (p, "it", "smoothing", "0");
  fail_unless_equals_float (stretch_probe (p, 18, 0, 100, 250), 102);
}
GST_END_TEST;

/* A thermal camera's picture lies in a narrow band, and may have a stuck pixel. */
GST_START_TEST (test_deep_gray_uses_the_full_range)
{
  const char *caps = support_video_caps ("GRAY16_LE", 256, 16);
  g_autoptr (RefImage) in = support_blank_frame (caps);

  for (int i = 0; i < in->width * in->height; i++)
    ref_image_set (in, 0, i % 256, i / 256, i == 0 ? G_MAXUINT16 : 7700 + i % 256);

  g_autoptr (GstSample) sample =
      support_process (support_printf ("clequalize %s ! video/x-raw,format=GRAY8",
                                       __i__ ? "method=global" : "method=stretch"),
                       caps, support_pack (in, caps, SUPPORT_WHOLE));
  g_autoptr (RefImage) out = support_unpack (sample);
  for (int x = 0; x < 256; x++)
    fail_unless_equals_float (ref_image_get (out, 0, x, 1), x);
}
GST_END_TEST;

GST_START_TEST (test_values_fill_the_range_that_the_caps_state)
{
  static const char *const methods[] = { "clahe clip-limit=0 tiles=<1,1>", "global", "stretch" };
  gboolean is_full = __i__ % 2;
  const char *caps = support_printf ("%s,colorimetry=%s", support_video_caps ("YUY2", 64, 48),
                                     is_full ? "1:4:0:0" : "bt601");
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (GstSample) sample =
      support_process (support_printf ("clequalize method=%s", methods[__i__ / 2]), caps,
                       support_pack (in, caps, SUPPORT_WHOLE));
  g_autoptr (RefImage) out = support_unpack (sample);
  double darkest = 255, brightest = 0;

  for (int i = 0; i < 64 * 48; i++) {
    darkest = MIN (darkest, ref_image_get (out, 0, i % 64, i / 64));
    brightest = MAX (brightest, ref_image_get (out, 0, i % 64, i / 64));
  }
  fail_unless (darkest >= (is_full ? 0 : 16) && darkest <= (is_full ? 3 : 19), "Black is %g",
               darkest);
  fail_unless_equals_float (brightest, is_full ? 255 : 235);
}
GST_END_TEST;

/* The standard deviation of the lower half of a thermal picture whose first pixels are hot. */
static double
measure_thermal_contrast (const RefImage *scene, double hot_share, int hot_levels)
{
  const char *caps = support_video_caps ("GRAY16_LE", scene->width, scene->height);
  g_autoptr (RefImage) in = support_blank_frame (caps);
  int width = in->width, count = width * in->height, half = count / 2;
  double sum = 0, squares = 0;

  for (int i = 0; i < count; i++)
    ref_image_set (in, 0, i % width, i / width,
                   i < hot_share * count
                       ? 40000 - support_random_int (0, hot_levels)
                       : 7700 + ref_image_get (scene, 0, i % width, i / width) / 2);
  g_autoptr (GstSample) sample = support_process ("clequalize ! video/x-raw,format=GRAY8", caps,
                                                  support_pack (in, caps, SUPPORT_WHOLE));
  g_autoptr (RefImage) out = support_unpack (sample);
  for (int i = half; i < count; i++) {
    double value = ref_image_get (out, 0, i % width, i / width);
    sum += value;
    squares += value * value;
  }
  return sqrt (squares / half - pow (sum / half, 2));
}

GST_START_TEST (test_a_hot_spot_leaves_the_rest_its_contrast)
{
  g_autoptr (RefImage) scene = support_random_scene (320, 240);
  double usual = measure_thermal_contrast (scene, 0, 0);

  fail_unless (measure_thermal_contrast (scene, 0.002, 30000) > 0.85 * usual);
  fail_unless (measure_thermal_contrast (scene, 0.1, 10) > 0.85 * usual);
}
GST_END_TEST;

GST_START_TEST (test_nothing_is_read_back_or_allocated)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clequalize name=it method=%s ! " OUT, __i__ ? "stretch" : "clahe");
  const char *caps = support_video_caps ("GRAY8", 37, 21);
  g_autoptr (RefImage) in = support_random_frame (caps);
  SupportStats warm = { 0 };

  for (int i = 0; i < 20; i++) {
    support_push_frame (p, "in", caps, in, i);
    gst_sample_unref (support_pull (p, "out"));
    warm = i == 9 ? support_stats (p, "it") : warm;
  }
  SupportStats last = support_stats (p, "it");
  fail_unless_equals_uint64 (last.launches - warm.launches, __i__ ? 30 : 20);
  fail_unless (last.allocations - warm.allocations < 3);
  /* The frames themselves may come down, for the sink. */
  fail_unless (last.downloaded_bytes - warm.downloaded_bytes <= (guint64) 10 * 40 * 21);
}
GST_END_TEST;

GST_START_TEST (test_errors_name_the_property)
{
  static const char *const mistakes[][2] = { { "tiles=<0,8>", "tiles" },
                                             { "tiles=<8,65>", "tiles" },
                                             { "clip-limit=-1", "clip-limit" },
                                             { "low-percentile=60 high-percentile=40",
                                               "below high-percentile" } };
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! clequalize %s ! " OUT, mistakes[__i__][0]);

  support_expect_error (p, mistakes[__i__][1], NULL);
}
GST_END_TEST;

static Suite *
equalize_suite (void)
{
  Suite *suite = suite_create ("clequalize");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_format);
  tcase_add_loop_test (tcase, test_goes_out_as_gray8, 0, 2);
  tcase_add_test (tcase, test_makes_no_other_format);
  tcase_add_test (tcase, test_clahe_and_its_properties);
  tcase_add_test (tcase, test_stretch_follows_with_its_time_constant);
  tcase_add_loop_test (tcase, test_deep_gray_uses_the_full_range, 0, 2);
  tcase_add_loop_test (tcase, test_nothing_is_read_back_or_allocated, 0, 2);
  tcase_add_loop_test (tcase, test_errors_name_the_property, 0, 4);
  tcase_add_loop_test (tcase, test_values_fill_the_range_that_the_caps_state, 0, 6);
  tcase_add_test (tcase, test_a_hot_spot_leaves_the_rest_its_contrast);
  return suite;
}

GST_CHECK_MAIN (equalize);
