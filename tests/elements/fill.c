#include "reference/fill.h"
#include "tests/support/pipeline.h"

static void
check_fill (SupportPipeline *pipeline, const char *caps, SupportLayout layout)
{
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (GString) list = g_string_new ("<");
  OclRect roi = support_random_rect ((SupportSize){ in->width, in->height });
  double value[REF_MAX_CHANNELS];

  support_random_values (&(OclFormat){ .bits = MIN (in->format.bits, 32) }, value);
  for (int c = 0; c < in->format.n_channels; c++)
    g_string_append_printf (list, "%.1f%c", value[c], c + 1 < in->format.n_channels ? ',' : '>');
  support_set (pipeline, "e", "value", list->str);
  support_set (pipeline, "e", "roi",
               support_printf ("<%d,%d,%d,%d>", roi.x, roi.y, roi.width, roi.height));

  g_autoptr (RefImage) expected = ref_fill (in, support_ref_rect (roi), value);
  support_push (pipeline, "in", caps, support_pack (in, caps, layout));
  support_expect_frame (pipeline, "out", expected, caps);
}

GST_START_TEST (test_every_format)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clfill name=e ! appsink name=out");

  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++) {
    check_fill (p, support_video_caps (support_video_formats[i], 37, 21), SUPPORT_WHOLE);
    check_fill (p, support_video_caps (support_video_formats[i], 18, 7), SUPPORT_VIEW);
  }
  for (int i = 0; i < SUPPORT_N_TENSOR_TYPES; i++)
    check_fill (p,
                support_tensor_caps (support_tensor_types[i], 1 + i % 4,
                                     i % 3 ? "planar" : "interleaved", 13, 5),
                SUPPORT_WHOLE);
}
GST_END_TEST

GST_START_TEST (test_one_value_fills_all_with_no_upload)
{
  const char *caps = support_video_caps ("GBRA", 1, 1);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clfill name=e value=<6.5> ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (RefImage) sixes =
      support_image_from_values (&support_argb, 1, 1, (double[]){ 6, 6, 6, 6 });

  support_push_frame (p, "in", caps, in, 0);
  support_expect_frame (p, "out", sixes, caps);
  fail_unless_equals_uint64 (support_stats (p, "e").uploaded_bytes, 0);
}
GST_END_TEST

GST_START_TEST (test_roi_is_cut_to_the_frame)
{
  const char *caps = support_video_caps ("GRAY8", 9, 9);
  g_autoptr (RefImage) in = support_random_frame (caps);
  const struct {
    const char *chain;
    RefRect inside;
  } rows[] = { { "clfill roi=<5,6,2147483647,100>", { 5, 6, 4, 3 } },
               { "clfill roi=<-5,-4,8,6>", { 0, 0, 3, 2 } } };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (RefImage) expected = ref_fill (in, rows[i].inside, (double[REF_MAX_CHANNELS]){ 0 });
    g_autoptr (GstSample) out =
        support_process (rows[i].chain, caps, support_pack (in, caps, SUPPORT_WHOLE));
    support_assert_frame (out, expected, rows[i].chain);
  }
}
GST_END_TEST

static Suite *
fill_suite (void)
{
  Suite *suite = suite_create ("fill");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_format);
  tcase_add_test (tcase, test_one_value_fills_all_with_no_upload);
  tcase_add_test (tcase, test_roi_is_cut_to_the_frame);
  return suite;
}

GST_CHECK_MAIN (fill)
