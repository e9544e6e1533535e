/* split.c takes every format through clmerge; this has the choice of caps and the pairing. */
#include "tests/support/pipeline.h"

#define GRAY support_video_caps ("GRAY8", 16, 8)
#define HALF support_video_caps ("GRAY8", 8, 4)
#define SOURCE(caps, fields) support_printf ("%s,%s", caps, fields)
#define STRAIGHT                                                                                   \
  "clsplit name=s s.src_0 ! m.sink_0 s.src_1 ! m.sink_1 s.src_2 ! m.sink_2 clmerge name=m"

static const char *const inputs[] = { "in0", "in1", "in2", "in3" };

static SupportPipeline *
new_merger (int count, const char *downstream)
{
  g_autoptr (GString) sources = g_string_new (NULL);

  for (int c = 0; c < count; c++)
    g_string_append_printf (sources, "appsrc name=in%d ! m.sink_%d ", c, c);
  return support_pipeline_new ("%s clmerge name=m ! %s ! appsink name=out", sources->str,
                               downstream);
}

static SupportPipeline *
start_merger (int count, const char *downstream)
{
  SupportPipeline *p = new_merger (count, downstream);

  support_set_state (p, GST_STATE_PLAYING);
  return p;
}

/* Planes whose first sample says where they came from. */
static GstBuffer *
new_plane (const char *caps, int channel, int index)
{
  g_autoptr (RefImage) plane = support_blank_frame (caps);

  ref_image_set (plane, 0, 0, 0, 10 * index + channel);
  return support_pack (plane, caps, SUPPORT_VIEW);
}

static void
push (SupportPipeline *p, int channel, const char *caps, int index)
{
  support_push (p, inputs[channel], caps, support_stamp (new_plane (caps, channel, index), index));
}

static GstSample *
pull (SupportPipeline *p, int index)
{
  GstSample *sample = support_pull (p, "out");
  g_autoptr (RefImage) out = support_unpack (sample);

  for (int c = 0; c < out->format.n_channels; c++)
    fail_unless_equals_int ((int) ref_image_get (out, c, 0, 0), 10 * index + c);
  return sample;
}

static void
expect (SupportPipeline *p, int index)
{
  g_autoptr (GstSample) sample = pull (p, index);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
                             support_frame_time (index));
}

static void
check_caps (int count, const char *first, const char *others, const char *downstream,
            const char *expected)
{
  g_autoptr (SupportPipeline) p = start_merger (count, downstream);

  for (int c = 0; c < count; c++)
    push (p, c, c ? others : first, 1);
  g_autoptr (GstSample) out = pull (p, 1);
  support_assert_caps (out, expected);
}

GST_START_TEST (test_left_open_it_takes_the_usual_format)
{
  const char *tensor = support_tensor_caps ("int16", 1, "planar", 16, 8);
  const char *deep = support_video_caps ("GRAY16_LE", 16, 8);

  check_caps (1, GRAY, NULL, "identity", GRAY);
  check_caps (2, GRAY, GRAY, "identity", "other/tensors,types=uint8,dimensions=2:16:8:1");
  check_caps (3, GRAY, GRAY, "identity", "video/x-raw,format=RGB");
  check_caps (4, GRAY, GRAY, "identity", "video/x-raw,format=RGBA");
  check_caps (4, deep, deep, "identity", "video/x-raw,format=RGBA64_LE");
  check_caps (3, GRAY, HALF, "identity", "video/x-raw,format=I420");
  check_caps (3, GRAY, support_video_caps ("GRAY8", 8, 8), "identity", "video/x-raw,format=Y42B");
  check_caps (3, GRAY, support_video_caps ("GRAY8", 4, 8), "identity", "video/x-raw,format=Y41B");
  check_caps (3, tensor, tensor, "identity", "other/tensors,types=int16,dimensions=3:16:8:1");
}
GST_END_TEST

GST_START_TEST (test_source_fields_count_where_they_agree_and_fit)
{
  const char *y444 = SOURCE (GRAY, "source-format=Y444,source-colorimetry=bt709");
  const char *nv12 = SOURCE (GRAY, "source-format=NV12");

  check_caps (3, y444, y444, "identity", "video/x-raw,format=Y444,colorimetry=bt709");
  check_caps (3, y444, SOURCE (GRAY, "source-format=GBR"), "identity", "video/x-raw,format=RGB");
  check_caps (3, nv12, nv12, "identity", "video/x-raw,format=RGB");
  check_caps (3, y444, y444, "video/x-raw,colorimetry=bt601", "video/x-raw,format=Y444");
}
GST_END_TEST

GST_START_TEST (test_downstream_picks_any_format_that_fits)
{
  check_caps (3, GRAY, GRAY, "video/x-raw,format=xBGR", "video/x-raw,format=xBGR");
  check_caps (3, GRAY, HALF, "video/x-raw,format={RGB,NV21}", "video/x-raw,format=NV21");
  check_caps (3, GRAY, GRAY, "other/tensors,dimensions=16:8:3", "other/tensors,layout=planar");
  check_caps (3, GRAY, GRAY, "video/x-raw(memory:CLMemory)", "video/x-raw,format=RGB");
}
GST_END_TEST

static void
check_misfit (const char *last, const char *downstream, const char *first_text,
              const char *second_text)
{
  g_autoptr (SupportPipeline) p = start_merger (3, downstream);

  for (int c = 0; c < 3; c++)
    push (p, c, c < 2 ? GRAY : last, 0);
  support_expect_error (p, first_text, second_text, NULL);
}

GST_START_TEST (test_planes_that_do_not_fit_are_named)
{
  check_misfit (support_video_caps ("GRAY8", 15, 8), "identity", "sink_0 (GRAY8 16x8)",
                "sink_2 (GRAY8 15x8)");
  check_misfit (support_video_caps ("GRAY16_LE", 16, 8), "identity", "GRAY8", "GRAY16_LE");
  check_misfit (HALF, "identity", "sink_2 (GRAY8 8x4)", "format=RGB before clsplit");
  check_misfit (support_tensor_caps ("uint8", 1, "planar", 16, 8), "identity", "GRAY8", "uint8");
  check_misfit (GRAY, "video/x-raw,format=I420", "GRAY8 16x8", "I420");
}
GST_END_TEST

GST_START_TEST (test_a_channel_left_out_is_named)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in0 ! m.sink_0 appsrc name=in2 ! m.sink_2 clmerge name=m ! appsink");

  fail_unless (gst_element_request_pad_simple (support_element (p, "m"), "sink_4") == NULL);
  push (p, 0, GRAY, 0);
  push (p, 2, GRAY, 0);
  support_expect_error (p, "sink_1", NULL);
}
GST_END_TEST

GST_START_TEST (test_drops_what_has_no_partner_and_ends_with_an_input)
{
  g_autoptr (SupportPipeline) p = start_merger (2, "identity");

  for (int i = 0; i < 6; i++) {
    push (p, 0, GRAY, i);
    if (i == 0 || i == 3)
      push (p, 1, GRAY, i);
  }
  support_push_eos (p, "in1");
  expect (p, 0);
  expect (p, 3);
  support_expect_eos (p, "out");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 1);
}
GST_END_TEST

GST_START_TEST (test_ends_while_another_input_is_silent)
{
  g_autoptr (SupportPipeline) p = start_merger (2, "identity");

  push (p, 0, GRAY, 0);
  push (p, 1, GRAY, 0);
  support_push_eos (p, "in1");
  expect (p, 0);
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_pairs_by_running_time)
{
  g_autoptr (SupportPipeline) p = new_merger (2, "identity");
  g_autoptr (GstPad) late = gst_element_get_static_pad (support_element (p, "in1"), "src");

  gst_pad_set_offset (late, GST_SECOND);
  support_set_state (p, GST_STATE_PLAYING);
  support_push (p, "in0", GRAY, support_stamp (new_plane (GRAY, 0, 1), 0));
  support_push (p, "in0", GRAY, support_stamp (new_plane (GRAY, 0, 2), 30));
  support_push (p, "in1", GRAY, support_stamp (new_plane (GRAY, 1, 2), 0));
  gst_sample_unref (pull (p, 2));
}
GST_END_TEST

static const char *const segment_formats[] = { "time", "bytes" };

GST_START_TEST (test_pairs_by_order_without_timestamps)
{
  g_autoptr (SupportPipeline) p = new_merger (2, "identity");

  for (int c = 0; c < 2; c++)
    support_set (p, inputs[c], "format", segment_formats[__i__]);
  support_set_state (p, GST_STATE_PLAYING);
  for (int c = 0; c < 2; c++) {
    for (int i = 0; i < 4; i++)
      support_push (p, inputs[c], GRAY, new_plane (GRAY, c, i));
    support_push_eos (p, inputs[c]);
  }
  for (int i = 0; i < 4; i++)
    gst_sample_unref (pull (p, i));
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_a_gap_in_one_input_skips_the_frame)
{
  g_autoptr (SupportPipeline) p = start_merger (2, "identity");

  for (int i = 0; i < 3; i++) {
    push (p, 0, GRAY, i);
    if (i == 1)
      support_push_gap (p, "in1", i);
    else
      push (p, 1, GRAY, i);
  }
  expect (p, 0);
  expect (p, 2);
}
GST_END_TEST

GST_START_TEST (test_new_caps_meet_at_the_same_frame)
{
  g_autoptr (SupportPipeline) p = start_merger (3, "identity");

  for (int c = 0; c < 3; c++) {
    for (int i = 0; i < 6; i++)
      push (p, c, i % 2 ? HALF : GRAY, i);
  }
  for (int i = 0; i < 6; i++) {
    g_autoptr (GstSample) out = pull (p, i);
    support_assert_caps (out, support_video_caps ("RGB", i % 2 ? 8 : 16, i % 2 ? 4 : 8));
  }
}
GST_END_TEST

GST_START_TEST (test_a_pad_is_released_and_requested_again)
{
  g_autoptr (SupportPipeline) p = start_merger (4, "identity");
  GstElement *merge = support_element (p, "m"), *source = support_element (p, "in3");

  for (int i = 0; i < 3; i++) {
    if (i == 1) {
      g_autoptr (GstPad) pad = gst_element_get_static_pad (merge, "sink_3");
      gst_element_set_state (source, GST_STATE_READY);
      gst_element_release_request_pad (merge, pad);
    } else if (i == 2) {
      fail_unless (gst_element_link_pads (source, "src", merge, "sink_3"));
      fail_unless (gst_element_sync_state_with_parent (source));
    }
    for (int c = 0; c < (i == 1 ? 3 : 4); c++)
      push (p, c, GRAY, i);
    g_autoptr (GstSample) out = pull (p, i);
    support_assert_caps (out, support_video_caps (i == 1 ? "RGB" : "RGBA", 16, 8));
  }
}
GST_END_TEST

GST_START_TEST (test_swaps_red_and_blue_with_no_queues)
{
  const char *caps = support_video_caps ("RGB", 1, 1);
  g_autoptr (RefImage) in = support_image_from_values (&support_rgb, 1, 1, (double[]){ 1, 2, 3 });
  g_autoptr (RefImage) swapped =
      support_image_from_values (&support_rgb, 1, 1, (double[]){ 3, 2, 1 });
  g_autoptr (SupportPipeline) p = support_launch (
      "clmerge name=m ! video/x-raw,format=RGB ! appsink name=out appsrc name=in ! clsplit name=s "
      "s.src_0 ! m.sink_2 s.src_1 ! m.sink_1 s.src_2 ! m.sink_0");

  for (int i = 0; i < 20; i++) {
    if (i % 5 == 4)
      support_push_gap (p, "in", i);
    else
      support_push_frame (p, "in", caps, in, i);
  }
  support_push_eos (p, "in");
  for (int i = 0; i < 16; i++)
    support_expect_frame (p, "out", swapped, caps);
  support_expect_eos (p, "out");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

/* Pulls a frame that must equal the next of @plain, in its pixels and its time. */
static void
expect_same (SupportPipeline *p, SupportPipeline *plain)
{
  g_autoptr (GstSample) expected = support_pull (plain, "out"), out = support_pull (p, "out");
  g_autoptr (RefImage) image = support_unpack (expected);

  support_assert_frame (out, image, "after a seek");
  fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (out)),
                             GST_BUFFER_PTS (gst_sample_get_buffer (expected)));
  fail_unless_equals_uint64 (gst_sample_get_segment (out)->start,
                             gst_sample_get_segment (expected)->start);
}

GST_START_TEST (test_seeks)
{
  const char *source =
      support_printf ("videotestsrc pattern=ball ! %s", support_video_caps ("RGB", 64, 48));
  g_autoptr (SupportPipeline) plain =
      support_launch ("%s ! appsink name=out max-buffers=1", source);
  g_autoptr (SupportPipeline) p =
      support_launch ("%s ! " STRAIGHT " ! appsink name=out max-buffers=1", source);

  for (int round = 0; round < 10; round++) {
    int target = 3 * support_random_int (0, 100);
    expect_same (p, plain);
    expect_same (p, plain);
    support_seek (plain, target);
    support_seek (p, target);
  }
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (test_a_live_source_loses_nothing)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc is-live=true num-buffers=8 ! %s ! " STRAIGHT " ! appsink name=out",
      support_video_caps ("RGB", 16, 8));

  for (int i = 0; i < 8; i++)
    gst_sample_unref (support_pull (p, "out"));
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_deep_yuv_only_where_the_source_or_downstream_says_so)
{
  const char *deep = support_video_caps ("GRAY16_LE", 16, 8);
  const char *ten = SOURCE (deep, "source-format=I422_10LE");
  const char *twelve = SOURCE (deep, "source-format=I422_12LE");
  const char *gray = SOURCE (deep, "source-format=GRAY16_LE");

  check_caps (3, deep, deep, "identity", "other/tensors,types=uint16,dimensions=3:16:8:1");
  check_caps (3, deep, deep, "capsfilter caps=video/x-raw", "video/x-raw,format=Y444_10LE");
  check_caps (3, ten, ten, "identity", "video/x-raw,format=Y444_10LE");
  check_caps (3, twelve, twelve, "identity", "video/x-raw,format=Y444_12LE");
  check_caps (3, gray, gray, "identity", "other/tensors,types=uint16");
}
GST_END_TEST

static void
check_relabelling (const char *from, const char *to, gboolean warns)
{
  g_autoptr (SupportPipeline) p = start_merger (3, support_printf ("video/x-raw,format=%s", to));

  for (int i = 0; i < 2; i++) {
    for (int c = 0; c < 3; c++)
      push (p, c, support_printf ("%s,source-format=%s", i ? HALF : GRAY, from), i);
    expect (p, i);
  }
  if (warns)
    support_expect_warning (p, "clconvert after clmerge");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}

GST_START_TEST (test_another_colour_model_warns_once)
{
  check_relabelling ("RGB", "Y444", TRUE);
  check_relabelling ("Y444", "RGB", TRUE);
  check_relabelling ("GBR", "RGB", FALSE);
  check_relabelling ("GRAY8", "RGB", FALSE);
}
GST_END_TEST

GST_START_TEST (test_different_rates_warn_once_for_each_start)
{
  g_autoptr (SupportPipeline) p = new_merger (2, "identity");

  for (int round = 1; round <= 2; round++) {
    support_set_state (p, GST_STATE_PLAYING);
    for (int i = 0; i < 7; i++) {
      push (p, 0, GRAY, i);
      if (i % 2 == 0) {
        push (p, 1, GRAY, i);
        expect (p, i);
      }
    }
    fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), round);
    support_set_state (p, GST_STATE_READY);
  }
}
GST_END_TEST

GST_START_TEST (test_an_unlinked_pad_is_named)
{
  g_autoptr (SupportPipeline) p = start_merger (2, "identity");
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (support_element (p, "m"), "sink_2");

  push (p, 0, GRAY, 0);
  push (p, 1, GRAY, 0);
  support_expect_warning (p, "sink_2 is not linked");
  gst_element_release_request_pad (support_element (p, "m"), pad);
  expect (p, 0);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static Suite *
merge_suite (void)
{
  Suite *suite = suite_create ("merge");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_left_open_it_takes_the_usual_format);
  tcase_add_test (tcase, test_source_fields_count_where_they_agree_and_fit);
  tcase_add_test (tcase, test_downstream_picks_any_format_that_fits);
  tcase_add_test (tcase, test_planes_that_do_not_fit_are_named);
  tcase_add_test (tcase, test_a_channel_left_out_is_named);
  tcase_add_test (tcase, test_drops_what_has_no_partner_and_ends_with_an_input);
  tcase_add_test (tcase, test_ends_while_another_input_is_silent);
  tcase_add_test (tcase, test_pairs_by_running_time);
  tcase_add_loop_test (tcase, test_pairs_by_order_without_timestamps, 0,
                       G_N_ELEMENTS (segment_formats));
  tcase_add_test (tcase, test_a_gap_in_one_input_skips_the_frame);
  tcase_add_test (tcase, test_new_caps_meet_at_the_same_frame);
  tcase_add_test (tcase, test_a_pad_is_released_and_requested_again);
  tcase_add_test (tcase, test_swaps_red_and_blue_with_no_queues);
  tcase_add_test (tcase, test_seeks);
  tcase_add_test (tcase, test_a_live_source_loses_nothing);
  tcase_add_test (tcase, test_deep_yuv_only_where_the_source_or_downstream_says_so);
  tcase_add_test (tcase, test_another_colour_model_warns_once);
  tcase_add_test (tcase, test_different_rates_warn_once_for_each_start);
  tcase_add_test (tcase, test_an_unlinked_pad_is_named);
  return suite;
}

GST_CHECK_MAIN (merge)
