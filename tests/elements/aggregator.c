/* What the elements with several inputs share: late pads, segment seeks, reverse playback, and
 * branches that part and meet again. */
#include "tests/support/pipeline.h"

#include <glib/gstdio.h>

#define GRAY support_video_caps ("GRAY8", 16, 8)
#define RGB support_video_caps ("RGB", 16, 8)
#define AT_RATE(rate) "video/x-raw,format=GRAY8,width=16,height=8,framerate=" #rate "/1"

static RefImage *
new_flat (int level)
{
  RefImage *image = ref_image_new_gray (16, 8);

  for (int i = 0; i < 16 * 8; i++)
    ref_image_set (image, 0, i % 16, i / 16, level);
  return image;
}

static GstBuffer *
encode_png (int level)
{
  g_autoptr (RefImage) image = new_flat (level);
  g_autoptr (GstSample) png = support_process (
      "pngenc", GRAY, support_stamp (support_pack (image, GRAY, SUPPORT_WHOLE), 0));
  return gst_buffer_copy (gst_sample_get_buffer (png));
}

typedef char TemporaryPath;

static void
remove_file (TemporaryPath *path)
{
  g_unlink (path);
  g_free (path);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TemporaryPath, remove_file)

static TemporaryPath *
write_png (int level)
{
  g_autoptr (GstBuffer) png = encode_png (level);
  g_autofree gpointer bytes = NULL;
  char *path = NULL;
  gsize size;

  g_close (g_file_open_tmp ("plane-XXXXXX.png", &path, NULL), NULL);
  gst_buffer_extract_dup (png, 0, G_MAXSIZE, &bytes, &size);
  fail_unless (g_file_set_contents (path, bytes, (gssize) size, NULL));
  return path;
}

static void
expect_levels (SupportPipeline *p, int n_channels, int lowest)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) out = support_unpack (sample);

  fail_unless_equals_int (out->format.n_channels, n_channels);
  for (int c = 0; c < n_channels; c++)
    fail_unless_equals_int ((int) ref_image_get (out, c, 0, 0), lowest + c);
}

GST_START_TEST (test_decoders_linked_straight_to_clmerge)
{
  g_autoptr (TemporaryPath) red = write_png (10), green = write_png (11), blue = write_png (12);

  for (int run = 0; run < 3; run++) {
    g_autoptr (SupportPipeline) p = support_launch (
        "uridecodebin uri=file://%s ! m.sink_0 uridecodebin uri=file://%s ! m.sink_1 "
        "uridecodebin uri=file://%s ! m.sink_2 clmerge name=m ! appsink name=out",
        red, green, blue);
    expect_levels (p, 3, 10);
    support_expect_eos (p, "out");
    fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
  }
}
GST_END_TEST

static void
feed_late_decoder (SupportPipeline *p, int level)
{
  support_push (p, "late", "image/png", encode_png (level));
  support_push_eos (p, "late");
}

/* The decoder keeps the pipeline from playing, so a sink would not have shown the frame. */
GST_START_TEST (test_a_pad_that_misses_the_start_is_an_error)
{
  g_autoptr (RefImage) first = new_flat (10);
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! m.sink_0 appsrc name=late ! decodebin ! m.sink_1 "
      "clmerge name=m ! tee name=t ! queue ! appsink name=out t. ! queue ! fakesink");
  g_autoptr (GstSample) preroll = NULL;

  support_push_frame (p, "in", GRAY, first, 0);
  g_signal_emit_by_name (support_element (p, "out"), "pull-preroll", &preroll);
  feed_late_decoder (p, 11);
  support_expect_error (p, "sink_1 was requested late", "queue", NULL);
}
GST_END_TEST

#define BLACK_MASK "videotestsrc num-buffers=1 ! " AT_RATE (30) " ! clfill value=<0> ! m.mask "

GST_START_TEST (test_clmask_waits_for_a_decoded_background)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc num-buffers=3 ! %s ! m.sink " BLACK_MASK
      "appsrc name=late ! decodebin ! queue ! m.background clmask name=m ! appsink name=out",
      GRAY);

  feed_late_decoder (p, 50);
  for (int i = 0; i < 3; i++)
    expect_levels (p, 1, 50);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (test_a_live_stream_names_the_pad_that_it_did_not_wait_for)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc is-live=true ! %s ! m.sink " BLACK_MASK
      "appsrc name=late ! decodebin ! m.background clmask name=m value=<7> ! appsink name=out",
      GRAY);

  expect_levels (p, 1, 7);
  feed_late_decoder (p, 50);
  support_expect_warning (p, "background was requested late");
}
GST_END_TEST

/* Makes each frame show the tenth of a second that it starts in. */
static GstPadProbeReturn
paint_time (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);

  gst_buffer_memset (buffer, 0, (guint8) (100 + GST_BUFFER_PTS (buffer) / (GST_SECOND / 10)),
                     gst_buffer_get_size (buffer));
  return GST_PAD_PROBE_OK;
}

static void
seek (SupportPipeline *p, double rate, GstSeekFlags flags)
{
  fail_unless (gst_element_seek (support_element (p, NULL), rate, GST_FORMAT_TIME, flags,
                                 GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, GST_SECOND - 1));
}

/* The output shows which frame of @background went with each frame of @video. */
static SupportPipeline *
start_backdrop (const char *video, const char *background)
{
  SupportPipeline *p =
      support_pipeline_new ("videotestsrc ! %s ! m.sink " BLACK_MASK
                            "videotestsrc %s ! identity name=paint ! m.background "
                            "clmask name=m value=<7> ! appsink name=out max-buffers=1",
                            video, background);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "paint"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, paint_time, NULL, NULL);
  support_set_state (p, GST_STATE_PLAYING);
  gst_sample_unref (support_pull (p, "out"));
  return p;
}

static void
expect_level_at (SupportPipeline *p, int level, GstClockTime time)
{
  g_autoptr (RefImage) expected = new_flat (level);

  fail_unless_equals_uint64 (
      support_expect_frame (p, "out", expected,
                            support_printf ("%" GST_TIME_FORMAT, GST_TIME_ARGS (time))),
      time);
}

GST_START_TEST (test_reverse_playback_pairs_as_forward_playback_does)
{
  g_autoptr (SupportPipeline) p = start_backdrop (AT_RATE (25), "! " AT_RATE (5));

  for (int rate = 1; rate >= -1; rate -= 2) {
    seek (p, rate, GST_SEEK_FLAG_FLUSH);
    for (int i = 0; i < 25; i++) {
      int frame = rate > 0 ? i : 24 - i;
      expect_level_at (p, 100 + frame / 5 * 2, frame * GST_SECOND / 25);
    }
    support_expect_eos (p, "out");
  }
}
GST_END_TEST

GST_START_TEST (test_reverse_playback_skips_the_frames_of_a_faster_input)
{
  g_autoptr (SupportPipeline) p = start_backdrop (AT_RATE (5), "! " AT_RATE (20));

  seek (p, -1, GST_SEEK_FLAG_FLUSH);
  for (int frame = 4; frame >= 0; frame--)
    expect_level_at (p, 100 + frame * 2, frame * GST_SECOND / 5);
}
GST_END_TEST

static void
start_loop (SupportPipeline *p, int round)
{
  if (round > 0)
    gst_message_unref (support_wait_for (p, GST_MESSAGE_SEGMENT_DONE));
  seek (p, 1, GST_SEEK_FLAG_SEGMENT | (round == 0 ? GST_SEEK_FLAG_FLUSH : 0));
}

static const char *const still_decoders[] = { "pngdec", "decodebin ! queue",
                                              "pngdec ! imagefreeze num-buffers=1",
                                              "pngdec ! imagefreeze" };

GST_START_TEST (test_a_still_mask_loops)
{
  g_autoptr (TemporaryPath) path = write_png (255);
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! " AT_RATE (5) " ! clfill value=<100> ! m.sink "
                                    "filesrc location=%s ! %s ! m.mask clmask name=m ! "
                                    "appsink name=out max-buffers=1",
      path, still_decoders[__i__]);

  gst_sample_unref (support_pull (p, "out"));
  for (int round = 0; round < 3; round++) {
    start_loop (p, round);
    for (int frame = 0; frame < 5; frame++)
      expect_level_at (p, 100, frame * GST_SECOND / 5);
  }
  gst_message_unref (support_wait_for (p, GST_MESSAGE_SEGMENT_DONE));
}
GST_END_TEST

/* The faster input still has frames to get rid of when the other has finished. */
GST_START_TEST (test_inputs_of_different_rates_loop)
{
  int rate = __i__ ? 5 : 25;
  g_autoptr (SupportPipeline) p = __i__ ? start_backdrop (AT_RATE (5), "! " AT_RATE (50))
                                        : start_backdrop (AT_RATE (25), "! " AT_RATE (5));

  for (int round = 0; round < 3; round++) {
    start_loop (p, round);
    for (int frame = 0; frame < rate; frame++)
      expect_level_at (p, 100 + frame * 5 / rate * 2, frame * GST_SECOND / rate);
  }
}
GST_END_TEST

GST_START_TEST (test_clmerge_loops_with_inputs_of_different_rates)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! " AT_RATE (5) " ! clfill value=<10> ! m.sink_%d videotestsrc ! " AT_RATE (
          50) " ! clfill value=<10> ! m.sink_%d clmerge name=m ! appsink name=out max-buffers=1",
      __i__, 1 - __i__);

  gst_sample_unref (support_pull (p, "out"));
  for (int round = 0; round < 3; round++) {
    start_loop (p, round);
    for (int frame = 0; frame < 5; frame++) {
      g_autoptr (GstSample) out = support_pull (p, "out");
      fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (out)),
                                 frame * GST_SECOND / 5);
    }
  }
}
GST_END_TEST

static const char *const uneven_branches[] = {
  "s.src_0 ! m.sink_0 s.src_1 ! videorate ! m.sink_1 s.src_2 ! m.sink_2 clmerge",
  "s.src_0 ! videorate ! videorate ! m.sink_0 s.src_1 ! m.sink_1 s.src_2 ! m.sink_2 clmerge",
  "s.src_0 ! m.sink s.src_1 ! videorate ! video/x-raw,framerate=3/1 ! m.mask clmask",
  "s.src_0 ! m.mask s.src_1 ! videorate ! videorate ! m.sink clmask",
};

GST_START_TEST (test_a_branch_that_holds_frames_back_needs_no_queue)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc num-buffers=30 ! %s ! clsplit name=s %s name=m ! appsink name=out", RGB,
      uneven_branches[__i__]);

  for (int i = 0; i < 30; i++) {
    g_autoptr (GstSample) out = support_pull (p, "out");
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (out)),
                               support_frame_time (i));
  }
  /* Newer versions of videorate repeat the last frame, and clmask passes on all of its sink's. */
  if (!strstr (uneven_branches[__i__], "videorate ! m.sink clmask"))
    support_expect_eos (p, "out");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);

  GstClockTime latency;
  g_object_get (support_element (p, "m"), "latency", &latency, NULL);
  fail_unless_equals_uint64 (latency, 0);
}
GST_END_TEST

GST_START_TEST (test_a_branch_that_falls_far_behind_is_named)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! %s ! tee name=t ! m.sink_0 t. ! "
      "videorate ! video/x-raw,framerate=1/10 ! m.sink_1 clmerge name=m ! appsink name=out",
      GRAY);

  support_expect_error (p, "queue that is long enough before sink_0", NULL);
}
GST_END_TEST

static const char *const tagged_paths[] = {
  "m.sink " BLACK_MASK "clmask name=m",
  "clsplit name=s s.src_0 ! m.sink_0 clmerge name=m",
};

GST_START_TEST (test_tags_pass)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc num-buffers=1 ! %s ! taginject tags=image-orientation=rotate-90 ! %s ! "
      "clconvert video-direction=auto ! appsink name=out",
      GRAY, tagged_paths[__i__]);
  g_autoptr (GstSample) out = support_pull (p, "out");

  support_assert_caps (out, "video/x-raw,width=8,height=16");
}
GST_END_TEST

static GstPadProbeReturn
count_call (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

/* Counts the queries and upstream events that cross from one stage to the next. */
static int
count_traffic (int n_stages)
{
  g_autoptr (GString) stages = g_string_new (NULL);
  g_autoptr (RefImage) in = support_random_frame (RGB);
  gint count = 0;

  for (int i = 0; i < n_stages; i++) {
    g_string_append_printf (stages, "clsplit name=s%d ", i);
    for (int c = 0; c < 3; c++)
      g_string_append_printf (stages, "s%d.src_%d ! m%d.sink_%d ", i, c, i, c);
    g_string_append_printf (stages, "clmerge name=m%d ! ", i);
  }

  SupportPipeline *p = support_pipeline_new ("appsrc name=in ! %s appsink name=out", stages->str);
  for (int i = 0; i < n_stages; i++) {
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (support_element (p, support_printf ("s%d", i)), "sink");
    gst_pad_add_probe (pad,
                       GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_UPSTREAM |
                           GST_PAD_PROBE_TYPE_PUSH,
                       count_call, &count, NULL);
  }
  support_set_state (p, GST_STATE_PLAYING);
  support_push_frame (p, "in", RGB, in, 0);
  support_expect_frame (p, "out", in, "after all stages");
  gst_element_send_event (support_element (p, "out"),
                          gst_event_new_qos (GST_QOS_TYPE_OVERFLOW, 1, 0, 0));
  support_pipeline_free (p);
  return count;
}

GST_START_TEST (test_start_up_is_linear_in_the_stages)
{
  int few = count_traffic (3), many = count_traffic (7);
  fail_unless (many <= 3 * few, "%d calls for 3 stages, and %d for 7", few, many);
}
GST_END_TEST

static Suite *
aggregator_suite (void)
{
  Suite *suite = suite_create ("aggregator");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_decoders_linked_straight_to_clmerge);
  tcase_add_test (tcase, test_a_pad_that_misses_the_start_is_an_error);
  tcase_add_test (tcase, test_clmask_waits_for_a_decoded_background);
  tcase_add_test (tcase, test_a_live_stream_names_the_pad_that_it_did_not_wait_for);
  tcase_add_test (tcase, test_reverse_playback_pairs_as_forward_playback_does);
  tcase_add_test (tcase, test_reverse_playback_skips_the_frames_of_a_faster_input);
  tcase_add_loop_test (tcase, test_a_still_mask_loops, 0, G_N_ELEMENTS (still_decoders));
  tcase_add_loop_test (tcase, test_inputs_of_different_rates_loop, 0, 2);
  tcase_add_loop_test (tcase, test_clmerge_loops_with_inputs_of_different_rates, 0, 2);
  tcase_add_loop_test (tcase, test_a_branch_that_holds_frames_back_needs_no_queue, 0,
                       G_N_ELEMENTS (uneven_branches));
  tcase_add_test (tcase, test_a_branch_that_falls_far_behind_is_named);
  tcase_add_test (tcase, test_start_up_is_linear_in_the_stages);
  tcase_add_loop_test (tcase, test_tags_pass, 0, G_N_ELEMENTS (tagged_paths));
  return suite;
}

GST_CHECK_MAIN (aggregator)
