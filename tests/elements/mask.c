#include "reference/mask.h"
#include "tests/support/pipeline.h"

#include <glib/gstdio.h>

#define GRAY support_video_caps ("GRAY8", 16, 8)
#define PIXEL support_video_caps ("GRAY8", 1, 1)
#define TWO_INPUTS                                                                                 \
  "appsrc name=in ! m.sink appsrc name=mask ! m.mask clmask name=m value=<7> ! appsink name=out"
#define THREE_INPUTS TWO_INPUTS " appsrc name=background ! m.background"

static const double sevens[REF_MAX_CHANNELS] = { 7, 7, 7, 7 };

static RefImage *
new_mask (int width, int height)
{
  RefImage *mask = ref_image_new_gray (width, height);

  for (int i = 0; i < width * height; i++)
    ref_image_set (mask, 0, i % width, i / width,
                   support_one_in (2) ? 0 : support_random_int (1, 255));
  return mask;
}

static void
check_frame (SupportPipeline *p, const char *caps, SupportLayout layout, gboolean has_background,
             int index)
{
  g_autoptr (RefImage) in = support_random_frame (caps), mask = new_mask (in->width, in->height);
  g_autoptr (RefImage) background = has_background ? support_random_frame (caps) : NULL;
  const char *mask_caps = support_video_caps ("GRAY8", in->width, in->height);
  gboolean invert = support_one_in (2);
  g_autoptr (RefImage) expected = ref_mask (in, mask, background, sevens, invert);

  g_object_set (support_element (p, "m"), "invert", invert, NULL);
  support_push (p, "in", caps, support_stamp (support_pack (in, caps, layout), index));
  support_push (p, "mask", mask_caps,
                support_stamp (support_pack (mask, mask_caps, layout), index));
  if (background)
    support_push (p, "background", caps,
                  support_stamp (support_pack (background, caps, layout), index));
  support_expect_frame (p, "out", expected, caps);
}

GST_START_TEST (test_every_format_over_a_background)
{
  g_autoptr (SupportPipeline) p = support_launch (THREE_INPUTS);
  int index = 0;

  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++) {
    check_frame (p, support_video_caps (support_video_formats[i], 37, 21), SUPPORT_WHOLE, TRUE,
                 index++);
    check_frame (p, support_video_caps (support_video_formats[i], 18, 7), SUPPORT_VIEW, TRUE,
                 index++);
  }
  for (int i = 0; i < SUPPORT_N_TENSOR_TYPES; i++)
    check_frame (p,
                 support_tensor_caps (support_tensor_types[i], 1 + i % 4,
                                      i % 3 ? "planar" : "interleaved", 13, 5),
                 SUPPORT_WHOLE, TRUE, index++);
}
GST_END_TEST

GST_START_TEST (test_value_shows_once_the_background_is_released)
{
  g_autoptr (SupportPipeline) p = support_launch (THREE_INPUTS);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "m"), "background");
  const char *caps = support_video_caps ("NV12", 37, 21);

  check_frame (p, caps, SUPPORT_WHOLE, TRUE, 0);
  gst_element_set_state (support_element (p, "background"), GST_STATE_READY);
  gst_element_release_request_pad (support_element (p, "m"), pad);
  check_frame (p, caps, SUPPORT_VIEW, FALSE, 1);
}
GST_END_TEST

static GstBuffer *
new_pixel (int value)
{
  g_autoptr (RefImage) pixel =
      support_image_from_values (&support_gray8, 1, 1, (double[]){ value });
  return support_pack (pixel, PIXEL, SUPPORT_WHOLE);
}

static void
push_pixel (SupportPipeline *p, const char *source, int value, int index)
{
  support_push (p, source, PIXEL, support_stamp (new_pixel (value), index));
}

static GstClockTime
expect_pixel (SupportPipeline *p, int value)
{
  g_autoptr (RefImage) pixel =
      support_image_from_values (&support_gray8, 1, 1, (double[]){ value });
  return support_expect_frame (p, "out", pixel, "one pixel");
}

GST_START_TEST (test_uses_the_latest_mask_and_background)
{
  static const int expected[] = { 7, 7, 102, 103, 53, 55, 106, 107 };
  g_autoptr (SupportPipeline) p = support_launch (THREE_INPUTS);

  push_pixel (p, "mask", 1, 2);
  support_push_gap (p, "mask", 3);
  push_pixel (p, "mask", 0, 4);
  push_pixel (p, "mask", 1, 6);
  push_pixel (p, "mask", 0, 50);
  push_pixel (p, "background", 52, 2);
  push_pixel (p, "background", 53, 3);
  push_pixel (p, "background", 55, 5);
  support_push_eos (p, "background");
  for (int i = 0; i < 8; i++)
    push_pixel (p, "in", 100 + i, i);
  support_push_eos (p, "in");

  for (int i = 0; i < 8; i++)
    fail_unless_equals_uint64 (expect_pixel (p, expected[i]), support_frame_time (i));
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_skips_the_masks_of_a_faster_stream_and_of_gaps)
{
  g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);

  for (int i = 0; i < 10; i++)
    push_pixel (p, "mask", i == 4, i);
  push_pixel (p, "in", 100, 0);
  support_push_gap (p, "in", 1);
  push_pixel (p, "in", 104, 4);
  push_pixel (p, "in", 109, 9);
  expect_pixel (p, 7);
  expect_pixel (p, 104);
  expect_pixel (p, 7);
}
GST_END_TEST

GST_START_TEST (test_ends_with_sink_while_the_mask_is_silent)
{
  /* The mask's stream starts before the end in some rounds, and after it in others. */
  for (int round = 0; round < 100; round++) {
    g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);
    support_push_eos (p, "in");
    support_expect_eos (p, "out");
  }
}
GST_END_TEST

static const char *const segment_formats[] = { "time", "bytes" };

GST_START_TEST (test_pairs_by_order_without_timestamps)
{
  g_autoptr (SupportPipeline) p = support_pipeline_new (TWO_INPUTS);

  support_set (p, "in", "format", segment_formats[__i__]);
  support_set (p, "mask", "format", segment_formats[__i__]);
  support_set_state (p, GST_STATE_PLAYING);
  for (int i = 0; i < 3; i++)
    support_push (p, "mask", PIXEL, new_pixel (i != 1));
  support_push_eos (p, "mask");
  for (int i = 0; i < 5; i++) {
    support_push (p, "in", PIXEL, new_pixel (100 + i));
    expect_pixel (p, i == 1 ? 7 : 100 + i);
  }
}
GST_END_TEST

GST_START_TEST (test_a_still_mask_is_uploaded_once)
{
  g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);
  g_autoptr (RefImage) in = support_random_frame (GRAY), mask = new_mask (16, 8);
  g_autoptr (RefImage) expected = ref_mask (in, mask, NULL, sevens, FALSE);

  support_push_frame (p, "mask", GRAY, mask, 0);
  support_push_eos (p, "mask");
  for (int i = 0; i < 5; i++) {
    support_push_frame (p, "in", GRAY, in, i);
    support_expect_frame (p, "out", expected, "still");
  }
  fail_unless_equals_uint64 (support_stats (p, "m").uploaded_bytes, (5 + 1) * 16 * 8);
}
GST_END_TEST

static char *
write_png (const RefImage *mask)
{
  char *path = NULL;

  g_close (g_file_open_tmp ("mask-XXXXXX.png", &path, NULL), NULL);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! pngenc ! filesink location=\"%s\"", path);
  support_push_frame (p, "in", GRAY, mask, 0);
  support_push_eos (p, "in");
  support_wait_for_eos (p);
  return path;
}

static const char *const still_decoders[] = { "pngdec", "pngdec ! imagefreeze num-buffers=1",
                                              "pngdec ! imagefreeze" };

GST_START_TEST (test_a_still_mask_outlasts_seeks)
{
  g_autoptr (RefImage) mask = new_mask (16, 8), black = support_blank_frame (GRAY);
  g_autoptr (RefImage) expected = ref_mask (black, mask, NULL, sevens, FALSE);
  g_autofree char *path = write_png (mask);
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! %s ! clfill ! m.sink filesrc location=\"%s\" ! %s ! m.mask "
                      "clmask name=m value=<7> ! appsink name=out max-buffers=1",
                      GRAY, path, still_decoders[__i__]);

  for (int round = 0, start = 0; round < 6; round++) {
    for (int i = 0; i < 3; i++)
      fail_unless_equals_uint64 (support_expect_frame (p, "out", expected, "still"),
                                 support_frame_time (start + i));
    start = round % 2 ? 0 : 300;
    support_seek (p, start);
  }
  g_unlink (path);
}
GST_END_TEST

GST_START_TEST (test_a_live_stream_does_not_wait_for_the_next_mask)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc is-live=true num-buffers=8 ! %s ! m.sink appsrc name=mask is-live=true "
      "min-latency=0 ! m.mask "
      "clmask name=m ! appsink name=out",
      PIXEL);

  push_pixel (p, "mask", 1, 0);
  for (int i = 0; i < 8; i++)
    gst_sample_unref (support_pull (p, "out"));
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_a_live_stream_waits_for_its_first_mask)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc is-live=true num-buffers=3 ! %s ! tee name=t ! queue ! clfill value=<100> ! "
      "m.sink "
      "t. ! queue ! appsink name=seen appsrc name=mask ! m.mask clmask name=m ! appsink name=out",
      PIXEL);

  for (int i = 0; i < 3; i++)
    gst_sample_unref (support_pull (p, "seen"));
  push_pixel (p, "mask", 1, 0);
  support_push_eos (p, "mask");
  for (int i = 0; i < 3; i++)
    expect_pixel (p, 100);
}
GST_END_TEST

static void
check_misfit (const char *mask_caps, const char *background_caps, const char *text)
{
  g_autoptr (SupportPipeline) p = support_launch (THREE_INPUTS);
  g_autoptr (RefImage) in = support_random_frame (GRAY), mask = support_random_frame (mask_caps),
                       background = support_random_frame (background_caps);

  support_push_frame (p, "in", GRAY, in, 0);
  support_push_frame (p, "mask", mask_caps, mask, 0);
  support_push_frame (p, "background", background_caps, background, 0);
  support_expect_error (p, text, "GRAY8 16x8", NULL);
}

GST_START_TEST (test_inputs_that_do_not_fit_are_named)
{
  check_misfit (PIXEL, GRAY, "mask (GRAY8 1x1)");
  check_misfit (GRAY, support_video_caps ("RGB", 16, 8), "background (RGB 16x8)");
}
GST_END_TEST

GST_START_TEST (test_a_mask_that_ends_empty_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);

  support_push_eos (p, "mask");
  push_pixel (p, "in", 1, 0);
  support_expect_error (p, "mask", NULL);
}
GST_END_TEST

GST_START_TEST (test_one_thread_may_feed_both_pads)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! tee name=t ! m.mask t. ! m.sink clmask name=m value=<7> ! "
                      "appsink name=out");

  for (int i = 0; i < 10; i++)
    push_pixel (p, "in", i % 2, i);
  for (int i = 0; i < 10; i++)
    expect_pixel (p, i % 2 ? 1 : 7);
}
GST_END_TEST

GST_START_TEST (test_a_refused_seek_stops_nothing)
{
  g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);

  for (int i = 0; i < 2; i++) {
    push_pixel (p, "mask", 1, i);
    push_pixel (p, "in", 100, i);
    expect_pixel (p, 100);
    fail_if (gst_element_seek_simple (support_element (p, NULL), GST_FORMAT_TIME,
                                      GST_SEEK_FLAG_FLUSH, 0));
  }
}
GST_END_TEST

GST_START_TEST (test_a_seek_back_forgets_a_later_mask)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! %s ! clfill value=<100> ! m.sink videotestsrc pattern=white "
                      "timestamp-offset=%" G_GUINT64_FORMAT " ! %s ! m.mask "
                      "clmask name=m value=<7> ! appsink name=out max-buffers=1",
                      PIXEL, support_frame_time (3), PIXEL);

  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 5; i++)
      expect_pixel (p, i < 3 ? 7 : 100);
    support_seek (p, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_a_mask_serves_for_its_duration_with_no_successor)
{
  g_autoptr (SupportPipeline) p = support_launch (TWO_INPUTS);
  GstBuffer *mask = support_stamp (new_pixel (1), 0);

  GST_BUFFER_DURATION (mask) = support_frame_time (10);
  support_push (p, "mask", PIXEL, mask);
  for (int i = 0; i < 3; i++) {
    push_pixel (p, "in", 100 + i, i);
    expect_pixel (p, 100 + i);
  }
}
GST_END_TEST

GST_START_TEST (test_an_unlinked_mask_is_named_and_may_come_late)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! m.sink clmask name=m ! appsink name=out appsrc name=mask");
  GstElement *source = support_element (p, "mask");

  push_pixel (p, "in", 100, 0);
  support_expect_warning (p, "mask is not linked");
  fail_unless (gst_element_link_pads (source, "src", support_element (p, "m"), "mask"));
  push_pixel (p, "mask", 1, 0);
  expect_pixel (p, 100);
}
GST_END_TEST

GST_START_TEST (test_a_live_stream_does_not_wait_for_an_unlinked_mask)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc is-live=true num-buffers=3 ! %s ! m.sink clmask name=m value=<7> ! "
      "appsink name=out",
      PIXEL);

  for (int i = 0; i < 3; i++)
    expect_pixel (p, 7);
  support_expect_eos (p, "out");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 1);
}
GST_END_TEST

GST_START_TEST (test_open_sources_take_the_size_and_format_of_sink)
{
  g_autoptr (SupportPipeline) p = support_pipeline_new (
      "appsrc name=in ! m.sink videotestsrc name=mask pattern=white ! m.mask "
      "videotestsrc name=background ! m.background clmask name=m ! appsink name=out");
  GstElement *sides[] = { support_element (p, "mask"), support_element (p, "background") };
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "m"), "sink");
  const char *caps = support_video_caps ("NV12", 37, 21);
  g_autoptr (RefImage) in = support_random_frame (caps);

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    gst_element_set_locked_state (sides[i], TRUE);
  support_set_state (p, GST_STATE_PLAYING);
  support_push_frame (p, "in", caps, in, 0);
  while (!gst_pad_has_current_caps (pad))
    g_thread_yield ();
  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++) {
    gst_element_set_locked_state (sides[i], FALSE);
    fail_unless (gst_element_sync_state_with_parent (sides[i]));
  }
  support_expect_frame (p, "out", in, caps);
}
GST_END_TEST

static Suite *
mask_suite (void)
{
  Suite *suite = suite_create ("mask");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_format_over_a_background);
  tcase_add_test (tcase, test_value_shows_once_the_background_is_released);
  tcase_add_test (tcase, test_uses_the_latest_mask_and_background);
  tcase_add_test (tcase, test_skips_the_masks_of_a_faster_stream_and_of_gaps);
  tcase_add_test (tcase, test_ends_with_sink_while_the_mask_is_silent);
  tcase_add_loop_test (tcase, test_pairs_by_order_without_timestamps, 0,
                       G_N_ELEMENTS (segment_formats));
  tcase_add_test (tcase, test_a_still_mask_is_uploaded_once);
  tcase_add_loop_test (tcase, test_a_still_mask_outlasts_seeks, 0, G_N_ELEMENTS (still_decoders));
  tcase_add_test (tcase, test_a_live_stream_does_not_wait_for_the_next_mask);
  tcase_add_test (tcase, test_a_live_stream_waits_for_its_first_mask);
  tcase_add_test (tcase, test_inputs_that_do_not_fit_are_named);
  tcase_add_test (tcase, test_a_mask_that_ends_empty_is_an_error);
  tcase_add_test (tcase, test_one_thread_may_feed_both_pads);
  tcase_add_test (tcase, test_a_refused_seek_stops_nothing);
  tcase_add_test (tcase, test_a_seek_back_forgets_a_later_mask);
  tcase_add_test (tcase, test_a_mask_serves_for_its_duration_with_no_successor);
  tcase_add_test (tcase, test_an_unlinked_mask_is_named_and_may_come_late);
  tcase_add_test (tcase, test_a_live_stream_does_not_wait_for_an_unlinked_mask);
  tcase_add_test (tcase, test_open_sources_take_the_size_and_format_of_sink);
  return suite;
}

GST_CHECK_MAIN (mask)
