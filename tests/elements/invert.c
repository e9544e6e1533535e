#include "reference/invert.h"
#include "tests/support/pipeline.h"

static void
check_invert (SupportPipeline *pipeline, const char *caps, SupportLayout layout, guint channels)
{
  g_autoptr (RefImage) in = support_blank_frame (caps);

  support_randomize_bits (in);
  g_autoptr (RefImage) expected = ref_invert (in, channels);
  support_push (pipeline, "in", caps, support_pack (in, caps, layout));
  support_expect_frame (pipeline, "out", expected, caps);
}

GST_START_TEST (test_every_video_format_keeps_its_alpha)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clinvert ! appsink name=out");

  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++) {
    check_invert (p, support_video_caps (support_video_formats[i], 37, 21), SUPPORT_WHOLE, 0x7);
    check_invert (p, support_video_caps (support_video_formats[i], 18, 7), SUPPORT_VIEW, 0x7);
  }
}
GST_END_TEST

GST_START_TEST (test_a_tensor_has_no_alpha)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clinvert ! appsink name=out");

  for (int i = 0; i < SUPPORT_N_TENSOR_TYPES; i++) {
    const char *layout = i % 2 ? "planar" : "interleaved";
    check_invert (p, support_tensor_caps (support_tensor_types[i], 4, layout, 13, 5), SUPPORT_WHOLE,
                  0xf);
  }
}
GST_END_TEST

static Suite *
invert_suite (void)
{
  Suite *suite = suite_create ("clinvert");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_video_format_keeps_its_alpha);
  tcase_add_test (tcase, test_a_tensor_has_no_alpha);
  return suite;
}

GST_CHECK_MAIN (invert)
