#include "tests/support/pipeline.h"

#include <math.h>

#define CHAIN "appsrc name=in ! clcolormap %s ! appsink name=out"

static void
push_row (SupportPipeline *p, int n_channels, int width, const double *values, GstClockTime time)
{
  const char *caps = support_tensor_caps ("float32", n_channels, "interleaved", width, 1);
  OclFormat format = ocl_format_plain (OCL_F32, n_channels, FALSE);
  g_autoptr (RefImage) map = support_image_from_values (&format, width, 1, values);
  GstBuffer *buffer = support_pack (map, caps, SUPPORT_WHOLE);

  GST_BUFFER_PTS (buffer) = time;
  support_push (p, "in", caps, buffer);
}

static RefImage *
pull_picture (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  return support_unpack (sample);
}

static void
assert_color (const RefImage *picture, int x, int first, int second, int third)
{
  const int expected[] = { first, second, third };

  for (int c = 0; c < 3; c++)
    fail_unless (fabs (ref_image_get (picture, c, x, 0) - expected[c]) <= 1,
                 "channel %d of pixel %d is %g, not %d", c, x, ref_image_get (picture, c, x, 0),
                 expected[c]);
}

GST_START_TEST (test_a_fixed_range_runs_either_way)
{
  static const char *const ranges[] = { "range=<20>", "range=<0,20>", "range=<20,0>" };

  for (int i = 0; i < 3; i++) {
    g_autoptr (SupportPipeline) p = support_launch (CHAIN, ranges[i]);
    push_row (p, 1, 4, (const double[]){ -5, 10, 20, NAN }, 0);
    g_autoptr (RefImage) picture = pull_picture (p);

    assert_color (picture, i < 2 ? 0 : 2, 0, 0, 128);
    assert_color (picture, 1, 128, 255, 128);
    assert_color (picture, i < 2 ? 2 : 0, 128, 0, 0);
    assert_color (picture, 3, 0, 0, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_the_wheel)
{
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, "");

  /* At rest, right, half as far, left, down, up, and unknown. */
  push_row (p, 2, 7, (const double[]){ 0, 8, 4, -8, 0, 0, 3, 0, 0, 0, 0, 8, -8, NAN }, 0);
  g_autoptr (RefImage) picture = pull_picture (p);
  assert_color (picture, 0, 255, 255, 255);
  assert_color (picture, 1, 255, 0, 0);
  assert_color (picture, 2, 255, 128, 128);
  assert_color (picture, 3, 0, 197, 255);
  assert_color (picture, 4, 255, 234, 0);
  assert_color (picture, 5, 103, 0, 255);
  assert_color (picture, 6, 0, 0, 0);
}
GST_END_TEST

GST_START_TEST (test_yuv_has_its_own_black)
{
  g_autoptr (SupportPipeline) p =
      support_launch (CHAIN, "range=<8> ! video/x-raw,format=Y444,colorimetry=bt709");

  push_row (p, 1, 2, (const double[]){ NAN, 7 }, 0);
  g_autoptr (RefImage) picture = pull_picture (p);
  assert_color (picture, 0, 16, 128, 128);
  assert_color (picture, 1, 63, 102, 240);
}
GST_END_TEST

/* The scene's greatest value jumps from 10 to 20. Returns the blue of the value 5, @n_frames later.
 */
static double
follow_jump (int n_frames, int rate)
{
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, "");
  double blue = 0;

  push_row (p, 1, 3, (const double[]){ NAN, NAN, NAN }, 0);
  ref_image_free (pull_picture (p));
  for (int i = 0; i <= n_frames; i++) {
    push_row (p, 1, 3, (const double[]){ 0, 5, i ? 20 : 10 }, (i + 1) * GST_SECOND / rate);
    g_autoptr (RefImage) picture = pull_picture (p);
    blue = ref_image_get (picture, 2, 1, 0);
  }
  return blue;
}

GST_START_TEST (test_follows_the_data_smoothly_at_any_frame_rate)
{
  fail_unless (fabs (follow_jump (0, 30) - 128) <= 1);
  fail_unless (fabs (follow_jump (1, 30) - 158) <= 5);
  fail_unless (fabs (follow_jump (3, 30) - follow_jump (12, 120)) <= 3);
  fail_unless (follow_jump (20, 30) == 255);
}
GST_END_TEST

GST_START_TEST (test_an_empty_range_is_named)
{
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, "range=<3,3>");

  push_row (p, 1, 1, (const double[]){ 3 }, 0);
  support_expect_error (p, "range", "3", NULL);
}
GST_END_TEST

static Suite *
colormap_suite (void)
{
  Suite *suite = suite_create ("colormap");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_a_fixed_range_runs_either_way);
  tcase_add_test (tcase, test_the_wheel);
  tcase_add_test (tcase, test_yuv_has_its_own_black);
  tcase_add_test (tcase, test_follows_the_data_smoothly_at_any_frame_rate);
  tcase_add_test (tcase, test_an_empty_range_is_named);
  return suite;
}

GST_CHECK_MAIN (colormap)
