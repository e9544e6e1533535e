/* clsplit, and the handling of pads that it shares with clpyramid. */
#include "tests/support/pipeline.h"

#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

#define RGB support_video_caps ("RGB", 16, 8)

static const char *const splitters[] = { "clsplit", "clpyramid" };

static RefImage *
get_channel (const RefImage *image, int c)
{
  const RefChannel *channel = &image->channels[c];
  RefFormat format = ref_format_plain (image->format.depth, 1);
  RefImage *plane = ref_image_new (&format, channel->width, channel->height);

  memcpy (plane->channels[0].samples, channel->samples,
          (gsize) channel->width * channel->height * ref_depth_size (format.depth));
  return plane;
}

static guint
get_shift (const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo video;

  return g_str_has_prefix (text, "video/") && gst_video_info_from_caps (&video, caps)
             ? video.finfo->shift[0]
             : 0;
}

/* Checks each plane, and what clmerge makes of them all. */
static void
check_round_trip (const char *caps, const char *downstream, SupportLayout layout)
{
  g_autoptr (RefImage) in = support_blank_frame (caps);
  g_autoptr (GString) branches = g_string_new (NULL);
  guint shift = get_shift (caps);

  for (int c = 0; c < in->format.n_channels; c++)
    g_string_append_printf (branches,
                            " s.src_%d ! tee name=t%d ! m.sink_%d t%d. ! appsink name=plane%d", c,
                            c, c, c, c);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clsplit name=s clmerge name=m ! %s ! appsink name=out %s",
                      downstream, branches->str);

  for (int i = 0; i < 2; i++) {
    support_randomize_bits (in);
    support_push (p, "in", caps,
                  support_stamp (support_pack (in, caps, i ? layout : SUPPORT_WHOLE), i));

    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_frame (out, in, caps);
    support_assert_caps (out, caps);
    if (g_str_has_prefix (caps, "video/")) {
      g_autoptr (GstCaps) same = gst_caps_from_string (caps);
      fail_unless (gst_caps_is_equal (gst_sample_get_caps (out), same), "%s gained fields", caps);
    }
    for (int c = 0; c < in->format.n_channels; c++) {
      g_autoptr (RefImage) plane = get_channel (in, c);
      /* A plane has the stored bits, and formats such as P010 store values in the high ones. */
      for (int k = 0; shift > 0 && k < plane->width * plane->height; k++)
        ((guint16 *) plane->channels[0].samples)[k] <<= shift;
      support_expect_frame (p, support_printf ("plane%d", c), plane, caps);
    }
  }
}

GST_START_TEST (test_every_video_format_there_and_back)
{
  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++)
    check_round_trip (support_video_caps (support_video_formats[i], 37, 21), "identity",
                      SUPPORT_VIEW);
  check_round_trip (
      support_printf ("%s,colorimetry=bt709,chroma-site=mpeg2,pixel-aspect-ratio=16/15,"
                      "interlace-mode=interleaved",
                      support_video_caps ("YUY2", 1, 1)),
      "identity", SUPPORT_PADDED);
}
GST_END_TEST

/* Copies depend on the size of a sample and not on its type. So each type comes once, and between
 * them each size and each number of channels comes in both layouts. */
GST_START_TEST (test_every_tensor_there_and_back)
{
  static const struct {
    const char *type;
    int channels;
    const char *layout;
  } cases[] = {
    { "uint8", 3, "interleaved" },  { "int8", 4, "planar" },
    { "uint16", 4, "interleaved" }, { "float16", 1, "interleaved" },
    { "int16", 1, "planar" },       { "int32", 1, "interleaved" },
    { "float32", 3, "planar" },     { "float64", 2, "interleaved" },
    { "float64", 2, "planar" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    check_round_trip (
        support_tensor_caps (cases[i].type, cases[i].channels, cases[i].layout, 19, 7),
        g_str_equal (cases[i].layout, "planar") ? "other/tensors,layout=planar" : "identity",
        SUPPORT_WHOLE);
}
GST_END_TEST

GST_START_TEST (test_one_plane_says_its_source_and_costs_only_itself)
{
  const char *caps = support_printf ("%s,colorimetry=bt709,chroma-site=mpeg2",
                                     support_video_caps ("I420", 64, 48));
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clsplit name=s s.src_2 ! appsink name=out");
  g_autoptr (GstPad) unlinked = gst_element_request_pad_simple (support_element (p, "s"), "src_0");
  g_autoptr (RefImage) in = support_random_frame (caps), expected = get_channel (in, 2);

  support_push_frame (p, "in", caps, in, 0);
  g_autoptr (GstSample) out = support_pull (p, "out");
  support_assert_frame (out, expected, caps);
  support_assert_caps (out, "video/x-raw,format=GRAY8,width=32,height=24,source-format=I420,"
                            "source-colorimetry=bt709,source-chroma-site=mpeg2");
  fail_unless_equals_uint64 (support_stats (p, "s").uploaded_bytes, 32 * 24);
  fail_unless_equals_uint64 (support_stats (p, "s").launches, 1);
}
GST_END_TEST

GST_START_TEST (test_a_channel_that_is_not_there)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clsplit name=s s.src_3 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (RGB);

  support_push_frame (p, "in", RGB, in, 0);
  support_expect_error (p, "src_3", "RGB", NULL);
}
GST_END_TEST

static GstHarness *
new_input (const char *element)
{
  GstHarness *input = gst_harness_new_with_padnames (element, "sink", NULL);

  gst_harness_play (input);
  gst_harness_set_src_caps_str (input, RGB);
  return input;
}

static GstFlowReturn
push (GstHarness *input, int index)
{
  g_autoptr (RefImage) in = support_random_frame (RGB);
  return gst_harness_push (input, support_stamp (support_pack (in, RGB, SUPPORT_WHOLE), index));
}

static void
expect_event (GstHarness *output, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_harness_try_pull_event (output);
  fail_unless_equals_string (event ? GST_EVENT_TYPE_NAME (event) : "none",
                             gst_event_type_get_name (type));
}

static void
expect_start (GstHarness *output)
{
  expect_event (output, GST_EVENT_STREAM_START);
  expect_event (output, GST_EVENT_CAPS);
  expect_event (output, GST_EVENT_SEGMENT);
}

GST_START_TEST (test_pads_come_and_go)
{
  g_autoptr (GstHarness) input = new_input (splitters[__i__]);
  fail_unless_equals_int (push (input, 0), GST_FLOW_NOT_LINKED);

  g_autoptr (GstHarness) early = gst_harness_new_with_element (input->element, NULL, "src_1");
  fail_unless_equals_int (push (input, 1), GST_FLOW_OK);
  expect_start (early);

  GstHarness *late = gst_harness_new_with_element (input->element, NULL, "src_2");
  fail_unless_equals_int (push (input, 2), GST_FLOW_OK);
  expect_start (late);
  fail_unless_equals_int (gst_harness_buffers_received (late), 1);
  g_autofree char *early_id = gst_pad_get_stream_id (early->sinkpad),
                  *late_id = gst_pad_get_stream_id (late->sinkpad);
  fail_if (g_str_equal (early_id, late_id));

  gst_harness_teardown (late);
  fail_unless_equals_int (push (input, 3), GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_buffers_received (early), 3);
  fail_unless_equals_int (gst_harness_events_in_queue (early), 0);
}
GST_END_TEST

GST_START_TEST (test_a_late_pad_gets_gaps_and_the_end)
{
  g_autoptr (GstHarness) input = new_input (splitters[__i__]);
  g_autoptr (GstHarness) output = gst_harness_new_with_element (input->element, NULL, "src_1");

  fail_unless (gst_harness_push_event (input, gst_event_new_gap (0, GST_SECOND)));
  fail_unless (gst_harness_push_event (input, gst_event_new_eos ()));
  expect_start (output);
  expect_event (output, GST_EVENT_GAP);
  expect_event (output, GST_EVENT_EOS);
}
GST_END_TEST

GST_START_TEST (test_one_branch_ends_early)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc num-buffers=6 ! %s ! %s name=s s.src_1 ! fakesink async=false num-buffers=2 "
      "s.src_2 ! appsink name=out",
      RGB, splitters[__i__]);

  for (int i = 0; i < 6; i++)
    gst_sample_unref (support_pull (p, "out"));
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_the_source_stops_when_all_branches_have_ended)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! %s ! %s name=s s.src_1 ! fakesink async=false num-buffers=2 "
                      "s.src_2 ! fakesink async=false num-buffers=4",
                      RGB, splitters[__i__]);

  support_wait_for_eos (p);
}
GST_END_TEST

GST_START_TEST (test_a_seek_reaches_every_branch)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! %s ! %s name=s s.src_1 ! queue ! appsink name=a max-buffers=1 "
      "s.src_2 ! queue ! appsink name=b max-buffers=1",
      RGB, splitters[__i__]);

  for (int target = 300; target >= 0; target -= 150) {
    gst_sample_unref (support_pull (p, "a"));
    support_seek (p, target);
    g_autoptr (GstSample) a = support_pull (p, "a"), b = support_pull (p, "b");
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (a)),
                               support_frame_time (target));
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (b)),
                               support_frame_time (target));
  }
}
GST_END_TEST

static Suite *
split_suite (void)
{
  Suite *suite = suite_create ("split");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_video_format_there_and_back);
  tcase_add_test (tcase, test_every_tensor_there_and_back);
  tcase_add_test (tcase, test_one_plane_says_its_source_and_costs_only_itself);
  tcase_add_test (tcase, test_a_channel_that_is_not_there);
  tcase_add_loop_test (tcase, test_pads_come_and_go, 0, G_N_ELEMENTS (splitters));
  tcase_add_loop_test (tcase, test_a_late_pad_gets_gaps_and_the_end, 0, G_N_ELEMENTS (splitters));
  tcase_add_loop_test (tcase, test_one_branch_ends_early, 0, G_N_ELEMENTS (splitters));
  tcase_add_loop_test (tcase, test_the_source_stops_when_all_branches_have_ended, 0,
                       G_N_ELEMENTS (splitters));
  tcase_add_loop_test (tcase, test_a_seek_reaches_every_branch, 0, G_N_ELEMENTS (splitters));
  return suite;
}

GST_CHECK_MAIN (split)
