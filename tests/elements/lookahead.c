/* How clstabilize holds frames. */
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <gst/check/gstharness.h>

#define SIDE 32
#define FRAME (40 * GST_MSECOND)

/* Writes down what leaves the element: each frame's number, and the names of some events. */
static GstPadProbeReturn
record (GstPad *pad, GstPadProbeInfo *info, gpointer log)
{
  if (GST_IS_BUFFER (info->data)) {
    ck_assert_uint_eq (GST_BUFFER_PTS (info->data), GST_BUFFER_OFFSET (info->data) * FRAME);
    g_string_append_printf (log, "%d%s ", (int) GST_BUFFER_OFFSET (info->data),
                            GST_BUFFER_IS_DISCONT (info->data) ? "!" : "");
  } else {
    g_string_append_printf (log, "%s ", GST_EVENT_TYPE_NAME (info->data));
  }
  return GST_PAD_PROBE_OK;
}

typedef struct {
  GstHarness *harness;
  GString *log;
  int width;
} Rig;

static void
rig_clear (Rig *rig)
{
  gst_harness_teardown (rig->harness);
  g_string_free (rig->log, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static void
set_caps (Rig *rig, int width, int rate)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (support_printf (
      "video/x-raw,format=GRAY8,width=%d,height=%d,framerate=%d/1", width, SIDE, rate));

  rig->width = width;
  ck_assert (gst_harness_push_event (rig->harness, gst_event_new_caps (caps)));
}

static void
send_segment (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  ck_assert (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
}

static Rig
start (int lookahead, int rate)
{
  Rig rig = { gst_harness_new ("clstabilize"), g_string_new (NULL), 0 };

  g_object_set (rig.harness->element, "lookahead", lookahead, NULL);
  set_caps (&rig, SIDE, rate);
  send_segment (&rig);
  gst_pad_add_probe (rig.harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, record, rig.log,
                     NULL);
  return rig;
}

/* The attached motion spares the element its tracker, and the test that tracker's kernels. */
static GstBuffer *
make_frame (const Rig *rig, int number)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, rig->width * SIDE, NULL);

  gst_buffer_memset (frame, 0, number, rig->width * SIDE);
  GST_BUFFER_PTS (frame) = number * FRAME;
  GST_BUFFER_OFFSET (frame) = number;
  support_attach_motion (frame, &(OclMotion){ .found = TRUE, .matrix = OCL_MATRIX_IDENTITY },
                         rig->width, SIDE);
  return frame;
}

static void
push (Rig *rig, int first, int last)
{
  for (int number = first; number <= last; number++)
    ck_assert_int_eq (gst_harness_push (rig->harness, make_frame (rig, number)), GST_FLOW_OK);
}

/* Also checks that each frame has its own pixels. */
static void
expect (Rig *rig, const char *log)
{
  ck_assert_str_eq (g_strchomp (rig->log->str), log);
  g_string_truncate (rig->log, 0);
  for (GstBuffer *frame; (frame = gst_harness_try_pull (rig->harness)); gst_buffer_unref (frame)) {
    guint8 pixel;

    gst_buffer_extract (frame, 0, &pixel, 1);
    ck_assert_uint_eq (pixel, GST_BUFFER_OFFSET (frame));
  }
}

static void
send_event (Rig *rig, GstEvent *event)
{
  ck_assert (gst_harness_push_event (rig->harness, event));
}

static GstEvent *
new_tag (void)
{
  return gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "title", NULL));
}

GST_START_TEST (test_frames_are_delayed_and_drained_at_the_end)
{
  g_auto (Rig) rig = start (3, 25), live = start (0, 25), brief = start (15, 25);

  push (&rig, 0, 4);
  expect (&rig, "0 1");
  send_event (&rig, gst_event_new_eos ());
  expect (&rig, "2 3 4 eos");

  push (&live, 0, 1);
  expect (&live, "0 1");

  push (&brief, 0, 1);
  send_event (&brief, gst_event_new_eos ());
  expect (&brief, "0 1 eos");
}
GST_END_TEST;

GST_START_TEST (test_breaks_in_the_stream_drain)
{
  g_auto (Rig) rig = start (3, 25);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  push (&rig, 0, 1);
  send_event (&rig, gst_event_new_gap (2 * FRAME, FRAME));
  expect (&rig, "0 1 gap");
  push (&rig, 3, 4);
  set_caps (&rig, 2 * SIDE, 25);
  expect (&rig, "3 4 caps");
  push (&rig, 5, 6);
  set_caps (&rig, 2 * SIDE, 25);
  expect (&rig, "5");
  send_segment (&rig);
  expect (&rig, "6 segment");
  push (&rig, 7, 8);
  gst_pad_peer_query (rig.harness->srcpad, drain);
  expect (&rig, "7 8");
  push (&rig, 9, 9);
  send_event (&rig, gst_event_new_segment_done (GST_FORMAT_TIME, 10 * FRAME));
  expect (&rig, "9 segment-done");
}
GST_END_TEST;

GST_START_TEST (test_events_and_flags_stay_with_their_frames)
{
  g_auto (Rig) rig = start (2, 25);
  GstBuffer *after_drop = make_frame (&rig, 4);

  push (&rig, 0, 1);
  send_event (&rig, new_tag ());
  push (&rig, 2, 2);
  send_event (&rig,
              gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("a")));
  send_event (
      &rig, gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_OOB, gst_structure_new_empty ("b")));
  GST_BUFFER_FLAG_SET (after_drop, GST_BUFFER_FLAG_DISCONT);
  gst_harness_push (rig.harness, after_drop);
  send_event (&rig, gst_event_new_eos ());
  expect (&rig, "0 custom-downstream-oob 1 tag 2 custom-downstream 4! eos");
}
GST_END_TEST;

GST_START_TEST (test_flush_drops_frames_and_keeps_tags)
{
  g_auto (Rig) rig = start (2, 25);

  push (&rig, 0, 2);
  expect (&rig, "0");
  send_event (&rig, new_tag ());
  send_event (&rig, gst_event_new_flush_start ());
  send_event (&rig, gst_event_new_flush_stop (TRUE));
  send_segment (&rig);
  push (&rig, 10, 12);
  expect (&rig, "segment tag 10");
}
GST_END_TEST;

GST_START_TEST (test_latency_follows_the_property)
{
  g_auto (Rig) rig = start (3, 25);
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_harness_set_upstream_latency (rig.harness, 7);
  ck_assert_uint_eq (gst_harness_query_latency (rig.harness), 7 + 3 * FRAME);
  gst_element_set_bus (rig.harness->element, bus);
  push (&rig, 0, 3);
  expect (&rig, "0");
  ck_assert (!gst_bus_have_pending (bus));

  g_object_set (rig.harness->element, "lookahead", 1, NULL);
  push (&rig, 4, 4);
  expect (&rig, "1 2 3");
  ck_assert_uint_eq (gst_harness_query_latency (rig.harness), 7 + FRAME);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_LATENCY);
  ck_assert (message);

  g_object_set (rig.harness->element, "lookahead", 4, NULL);
  push (&rig, 5, 10);
  expect (&rig, "4 5 6");
  ck_assert_uint_eq (gst_harness_query_latency (rig.harness), 7 + 4 * FRAME);
  gst_element_set_bus (rig.harness->element, NULL);
}
GST_END_TEST;

GST_START_TEST (test_latency_without_a_frame_rate)
{
  g_auto (Rig) rig = start (3, 0);

  push (&rig, 0, 2);
  ck_assert_uint_eq (gst_harness_query_latency (rig.harness), 3 * FRAME);
}
GST_END_TEST;

/* A decoder or a camera with few buffers would otherwise wait for ever. */
GST_START_TEST (test_foreign_buffers_are_given_back_at_once)
{
  g_auto (Rig) rig = start (3, 25);
  g_autoptr (GstBuffer) frame = make_frame (&rig, 1);

  push (&rig, 0, 0);
  gst_harness_push (rig.harness, gst_buffer_ref (frame));
  ASSERT_MINI_OBJECT_REFCOUNT (frame, "frame", 1);
  gst_buffer_memset (frame, 0, 99, SIDE * SIDE);
  send_event (&rig, gst_event_new_eos ());
  expect (&rig, "0 1 eos");
}
GST_END_TEST;

GST_START_TEST (test_pool_has_room_for_the_held_frames)
{
  g_auto (Rig) rig = start (5, 25);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig.harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  guint least;

  ck_assert (gst_pad_peer_query (rig.harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &least, NULL);
  ck_assert_uint_eq (least, 5 + 2);
}
GST_END_TEST;

GST_START_TEST (test_live_source)
{
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "videotestsrc is-live=true num-buffers=8 pattern=black ! %s ! clstabilize lookahead=3 ! "
      "appsink name=out",
      support_video_caps ("GRAY8", SIDE, SIDE));
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime least;
  gboolean is_live;

  for (int i = 0; i < 8; i++)
    gst_sample_unref (support_pull (pipeline, "out"));
  support_expect_eos (pipeline, "out");

  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (pipeline, "out"), "sink");
  ck_assert (gst_pad_peer_query (pad, query));
  gst_query_parse_latency (query, &is_live, &least, NULL);
  ck_assert (is_live);
  ck_assert_uint_eq (least / GST_MSECOND, support_frame_time (1 + 3) / GST_MSECOND);
}
GST_END_TEST;

GST_START_TEST (test_the_position_is_that_of_the_last_frame_that_left)
{
  g_auto (Rig) rig = start (3, 25);
  gint64 position;

  push (&rig, 0, 5);
  expect (&rig, "0 1 2");
  ck_assert (gst_pad_peer_query_position (rig.harness->sinkpad, GST_FORMAT_TIME, &position));
  ck_assert_uint_eq (position, 2 * FRAME);
}
GST_END_TEST;

/* The queues hold fewer frames than the element looks ahead, as they do by default at 720p. */
GST_START_TEST (test_both_branches_of_a_tee_start)
{
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "videotestsrc num-buffers=20 pattern=black ! %s ! tee name=t t. ! queue max-size-buffers=7 ! "
      "fakesink t. ! queue max-size-buffers=7 ! clstabilize ! fakesink",
      support_video_caps ("GRAY8", SIDE, SIDE));

  support_wait_for_eos (pipeline);
}
GST_END_TEST;

static Suite *
lookahead_suite (void)
{
  Suite *suite = suite_create ("lookahead");
  TCase *tcase = support_add_tcase (suite, "lookahead");

  tcase_add_test (tcase, test_frames_are_delayed_and_drained_at_the_end);
  tcase_add_test (tcase, test_breaks_in_the_stream_drain);
  tcase_add_test (tcase, test_events_and_flags_stay_with_their_frames);
  tcase_add_test (tcase, test_flush_drops_frames_and_keeps_tags);
  tcase_add_test (tcase, test_latency_follows_the_property);
  tcase_add_test (tcase, test_latency_without_a_frame_rate);
  tcase_add_test (tcase, test_foreign_buffers_are_given_back_at_once);
  tcase_add_test (tcase, test_pool_has_room_for_the_held_frames);
  tcase_add_test (tcase, test_live_source);
  tcase_add_test (tcase, test_the_position_is_that_of_the_last_frame_that_left);
  tcase_add_test (tcase, test_both_branches_of_a_tee_start);
  return suite;
}

GST_CHECK_MAIN (lookahead);
