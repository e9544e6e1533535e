#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define WIDTH 64
#define HEIGHT 16
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define PAIR                                                                                       \
  "appsrc name=left ! s.sink appsrc name=right ! s.right clstereo name=s ! appsink name=out"
#define NO_MATCH (-1)

/* One noisy scene, seen @disparity pixels further left. So a match tells which frame it is from. */
static GstBuffer *
new_view (const char *caps, int disparity, SupportLayout layout)
{
  g_autoptr (RefImage) view = support_blank_frame (caps);

  for (int y = 0; y < view->height; y++) {
    for (int x = 0; x < view->width; x++) {
      guint32 hash = (guint32) (x + disparity + 1000 * y) * 2654435761U;
      ref_image_set (view, 0, x, y, (hash ^ hash >> 15) * 2246822519U >> 24);
    }
  }
  return support_pack (view, caps, layout);
}

static void
attach_point (GstBuffer *buffer)
{
  g_autoptr (OclKeypoints) keypoints =
      ocl_keypoints_new (&(OclKeypoint){ .x = 50.25F, .y = 8, .id = 77 }, 1, WIDTH, HEIGHT);

  ocl_keypoints_set_column (keypoints, "own", "x", 1);
  support_attach_keypoints (buffer, keypoints);
}

static GstBuffer *
new_left (int index)
{
  GstBuffer *buffer = support_stamp (new_view (GRAY, 0, SUPPORT_WHOLE), index);

  attach_point (buffer);
  return buffer;
}

/* @start and @length count the left view's frames. A @length of 0 is no duration. */
static void
push_right (SupportPipeline *p, int disparity, double start, double length)
{
  GstBuffer *buffer = new_view (GRAY, disparity, SUPPORT_VIEW);

  GST_BUFFER_PTS (buffer) = (GstClockTime) (start * GST_SECOND / 30);
  if (length > 0)
    GST_BUFFER_DURATION (buffer) = (GstClockTime) (length * GST_SECOND / 30);
  support_push (p, "right", GRAY, buffer);
}

static OclKeypoints *
pull_disparity (SupportPipeline *p, int disparity)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  OclKeypoints *keypoints = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclMatch *match = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);

  fail_unless (keypoints->count == 1 && keypoints->points->id == 77 && match);
  fail_unless (ocl_keypoints_find_column (keypoints, "own") != NULL);
  fail_unless (keypoints->match_width == WIDTH && keypoints->match_height == HEIGHT);
  fail_unless (
      disparity == NO_MATCH ? isnan (match->x) : match->x == 50.25F - disparity && match->y == 8,
      "the disparity at %" GST_TIME_FORMAT " is %g, not %d",
      GST_TIME_ARGS (GST_BUFFER_PTS (gst_sample_get_buffer (sample))), 50.25 - match->x, disparity);
  return keypoints;
}

static void
expect (SupportPipeline *p, int disparity)
{
  ocl_keypoints_unref (pull_disparity (p, disparity));
}

/* Each case has the left frames 1 to 4. Right frame number n has the disparity n. */
static const struct {
  double first_start, period;
  int n_right;
  int partners[4];
} timings[] = {
  { 1, 1, 4, { 0, 1, 2, 3 } },
  { 1.45, 1, 4, { 0, 1, 2, 3 } },
  { 0.55, 1, 4, { 0, 1, 2, 3 } },
  { 0.45, 1, 9, { 1, 2, 3, 4 } },
  { 0, 0.3, 20, { 3, 7, 10, 13 } },
  { 1.2, 2, 2, { 0, NO_MATCH, 1, NO_MATCH } },
  { 3, 1, 2, { NO_MATCH, NO_MATCH, 0, 1 } },
  { 1, 1, 1, { 0, NO_MATCH, NO_MATCH, NO_MATCH } },
};

GST_START_TEST (test_pairs_the_nearest_frame_within_half_a_duration)
{
  for (gsize k = 0; k < G_N_ELEMENTS (timings); k++) {
    g_autoptr (SupportPipeline) p = support_launch (PAIR);
    gboolean has_durations = __i__;

    for (int i = 1; i <= 4; i++) {
      GstBuffer *left = new_left (i);
      if (!has_durations)
        GST_BUFFER_DURATION (left) = GST_CLOCK_TIME_NONE;
      support_push (p, "left", GRAY, left);
    }
    support_push_eos (p, "left");
    for (int n = 0; n < timings[k].n_right; n++)
      push_right (p, n, timings[k].first_start + n * timings[k].period,
                  has_durations ? timings[k].period : 0);
    support_push_eos (p, "right");

    for (int i = 0; i < 4; i++)
      expect (p, timings[k].partners[i]);
    support_expect_eos (p, "out");
  }
}
GST_END_TEST

GST_START_TEST (test_a_right_view_without_frames_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR);

  support_push (p, "left", GRAY, new_left (0));
  support_push_eos (p, "right");
  support_expect_error (p, "right ended without a frame", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_pair_goes_out_before_the_next_right_frame_comes)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR);

  for (int i = 1; i < 5; i++) {
    support_push (p, "left", GRAY, new_left (i));
    if (i == 3)
      support_push_gap (p, "right", i);
    else
      push_right (p, i, i - 0.3, 1);
    expect (p, i == 3 ? NO_MATCH : i);
  }
}
GST_END_TEST

/* Makes a test source's frames those of a view. The right one's disparity is its frame number. */
static GstPadProbeReturn
replace_frame (GstPad *pad, GstPadProbeInfo *info, gpointer is_right)
{
  g_autoptr (GstBuffer) given = info->data;
  int index = (int) gst_util_uint64_scale_round (GST_BUFFER_PTS (given), 30, GST_SECOND);

  info->data = is_right ? new_view (GRAY, index % 30, SUPPORT_WHOLE) : new_left (index);
  gst_buffer_copy_into (info->data, given, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return GST_PAD_PROBE_OK;
}

static void
make_view (SupportPipeline *p, const char *name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, name), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, replace_frame,
                     GINT_TO_POINTER (g_str_equal (name, "right")), NULL);
}

GST_START_TEST (test_seeks_forward_and_in_reverse)
{
  g_autoptr (SupportPipeline) p =
      support_pipeline_new ("videotestsrc name=left ! %s ! s.sink videotestsrc name=right ! %s ! "
                            "s.right clstereo name=s ! appsink name=out max-buffers=1",
                            GRAY, GRAY);

  make_view (p, "left");
  make_view (p, "right");
  support_set_state (p, GST_STATE_PLAYING);
  for (int start = 0; start < 12; start += 3) {
    expect (p, start);
    expect (p, start + 1);
    support_seek (p, start + 3 + (start % 2 ? 0 : 300));
  }

  fail_unless (gst_element_seek (support_element (p, NULL), -1, GST_FORMAT_TIME,
                                 GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET,
                                 GST_SECOND / 3 - 1));
  for (int i = 9; i >= 0; i--)
    expect (p, i);
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_a_live_left_view_goes_on_without_the_right)
{
  g_autoptr (SupportPipeline) p = support_pipeline_new (
      "videotestsrc name=left is-live=true num-buffers=3 ! %s ! s.sink appsrc is-live=true "
      "min-latency=0 ! s.right clstereo name=s ! appsink name=out",
      GRAY);

  make_view (p, "left");
  support_set_state (p, GST_STATE_PLAYING);
  for (int i = 0; i < 3; i++)
    expect (p, NO_MATCH);
  support_expect_eos (p, "out");
}
GST_END_TEST

/* The running time jumps an hour ahead of the frames, as after a stall. */
GST_START_TEST (test_an_overdue_live_frame_still_waits_for_its_partner)
{
  g_autoptr (GstClock) clock = gst_object_ref_sink (g_object_new (GST_TYPE_SYSTEM_CLOCK, NULL));
  g_autoptr (SupportPipeline) p = support_pipeline_new (
      "appsrc name=left is-live=true min-latency=0 ! s.sink appsrc name=right is-live=true "
      "min-latency=0 ! s.right clstereo name=s latency=600000000000 ! appsink name=out");

  gst_pipeline_use_clock (GST_PIPELINE (support_element (p, NULL)), clock);
  support_set_state (p, GST_STATE_PLAYING);
  for (int i = 1; i <= 2; i++) {
    support_push (p, "left", GRAY, new_left (i));
    g_usleep (G_USEC_PER_SEC / 10);
    push_right (p, i, i, 1);
    expect (p, i);
    gst_clock_set_calibration (clock, 0, 3600 * GST_SECOND, 1, 1);
  }
}
GST_END_TEST

GST_START_TEST (test_a_right_view_straight_from_a_slow_decoder)
{
  g_autoptr (GstSample) png =
      support_process ("pngenc", GRAY, support_stamp (new_view (GRAY, 9, SUPPORT_WHOLE), 0));
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=left ! s.sink appsrc name=right ! decodebin ! s.right "
                      "clstereo name=s ! appsink name=out");

  support_push (p, "left", GRAY, new_left (0));
  support_push_eos (p, "left");
  g_usleep (G_USEC_PER_SEC / 10);
  support_push (p, "right", "image/png", gst_buffer_copy (gst_sample_get_buffer (png)));
  support_push_eos (p, "right");
  expect (p, 9);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static OclCamera
make_camera (double cx, double cy, double x)
{
  return (OclCamera){ .matrix = ocl_matrix_scale_shift (400, 400, cx, cy),
                      .width = WIDTH,
                      .height = HEIGHT,
                      .has_pose = TRUE,
                      .rotation = OCL_MATRIX_IDENTITY,
                      .translation = { x } };
}

/* The disparity is 8. @right may be NULL. */
static float
measure_depth (SupportPipeline *p, const OclCamera *right, int index)
{
  const char *nv12 = support_video_caps ("NV12", WIDTH, HEIGHT);
  GstBuffer *left_view = new_left (index);
  GstBuffer *right_view = support_stamp (new_view (nv12, 8, SUPPORT_WHOLE), index);
  OclCamera left = make_camera (30, 8, 0.5);

  support_attach_camera (left_view, &left);
  if (right)
    support_attach_camera (right_view, right);
  support_push (p, "left", GRAY, left_view);
  support_push (p, "right", nv12, right_view);

  g_autoptr (OclKeypoints) keypoints = pull_disparity (p, 8);
  const float *depth = ocl_keypoints_get_column (keypoints, OCL_COLUMN_DEPTH);
  fail_unless (depth != NULL);
  return *depth;
}

GST_START_TEST (test_depth_minds_both_principal_points)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR);
  OclCamera same = make_camera (30, 8, 0.4), shifted = make_camera (32, 8, 0.4);

  fail_unless (fabs (measure_depth (p, &same, 0) - 400 * 0.1 / 8) < 1e-5);
  fail_unless (fabs (measure_depth (p, &shifted, 1) - 400 * 0.1 / 10) < 1e-5);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);

  support_push (p, "left", GRAY, new_left (2));
  push_right (p, 8, 2, 1);
  g_autoptr (OclKeypoints) uncalibrated = pull_disparity (p, 8);
  fail_if (ocl_keypoints_find_column (uncalibrated, OCL_COLUMN_DEPTH));
}
GST_END_TEST

GST_START_TEST (test_unfit_cameras_are_named_once)
{
  static const char *const texts[] = { "Only one view", "the same one" };
  OclCamera twin = make_camera (30, 8, 0.5);
  const OclCamera *cameras[] = { NULL, &twin };
  g_autoptr (SupportPipeline) p = support_launch (PAIR);

  for (int i = 0; i < 2; i++)
    fail_unless (isnan (measure_depth (p, cameras[__i__], i)));
  support_expect_warning (p, texts[__i__]);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (test_a_rig_that_cannot_be_searched_is_an_error)
{
  static const struct {
    double cy, x, y;
    const char *advice;
  } rigs[] = { { 11, -0.1, 0, "clundistort rectify=true" },
               { 8, 0.1, 0, "min-disparity=-128 max-disparity=0" },
               { 8, 0, -0.1, "video-direction=90l" },
               { 8, 0, 0.1, "video-direction=90r" } };
  g_autoptr (SupportPipeline) p = support_launch (PAIR);
  GstBuffer *left = new_left (0), *right = support_stamp (new_view (GRAY, 8, SUPPORT_WHOLE), 0);
  OclCamera cameras[] = { make_camera (30, 8, 0), make_camera (30, rigs[__i__].cy, rigs[__i__].x) };

  cameras[1].translation[1] = rigs[__i__].y;
  support_attach_camera (left, &cameras[0]);
  support_attach_camera (right, &cameras[1]);
  support_push (p, "left", GRAY, left);
  support_push (p, "right", GRAY, right);
  support_expect_error (p, rigs[__i__].advice, NULL);
}
GST_END_TEST

static void
push_pair (SupportPipeline *p, int disparity, int index)
{
  GstBuffer *left = support_stamp (new_view (GRAY, 0, SUPPORT_WHOLE), index);
  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_new (NULL, 30, WIDTH, HEIGHT);

  for (guint i = 0; i < keypoints->count; i++)
    keypoints->points[i] = (OclKeypoint){ .x = 15.0F + i, .y = 8 };
  support_attach_keypoints (left, keypoints);
  support_push (p, "left", GRAY, left);
  push_right (p, disparity, index, 1);
}

GST_START_TEST (test_exchanged_videos_are_an_error_until_a_frame_has_matched)
{
  g_autoptr (SupportPipeline) exchanged = support_launch (PAIR), right = support_launch (PAIR);

  push_pair (exchanged, -6, 0);
  support_expect_error (exchanged, "exchanged", "from -128 to 0", NULL);
  for (int i = 0; i < 2; i++) {
    push_pair (right, i == 0 ? 6 : -6, i);
    gst_sample_unref (support_pull (right, "out"));
  }
}
GST_END_TEST

GST_START_TEST (test_views_of_different_sizes_are_named)
{
  const char *smaller = support_video_caps ("GRAY8", 32, 8);
  g_autoptr (SupportPipeline) p = support_launch (PAIR);

  support_push (p, "left", GRAY, new_left (0));
  support_push (p, "right", smaller, support_stamp (new_view (smaller, 0, SUPPORT_WHOLE), 0));
  support_expect_error (p, "64x16", "32x8", NULL);
}
GST_END_TEST

GST_START_TEST (test_an_empty_range_is_an_error_at_first_and_later_a_warning)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR);

  for (int i = 0; i < 2; i++) {
    support_push (p, "left", GRAY, new_left (i));
    push_right (p, 5, i, 1);
    expect (p, 5);
    support_set (p, "s", "min-disparity", "200");
  }
  support_expect_warning (p, "min-disparity");

  support_set_state (p, GST_STATE_READY);
  support_set_state (p, GST_STATE_PLAYING);
  support_push (p, "left", GRAY, new_left (0));
  push_right (p, 5, 0, 1);
  support_expect_error (p, "min-disparity", "max-disparity", NULL);
}
GST_END_TEST

static Suite *
stereo_suite (void)
{
  Suite *suite = suite_create ("stereo");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_pairs_the_nearest_frame_within_half_a_duration, 0, 2);
  tcase_add_test (tcase, test_a_right_view_without_frames_is_an_error);
  tcase_add_test (tcase, test_a_pair_goes_out_before_the_next_right_frame_comes);
  tcase_add_test (tcase, test_seeks_forward_and_in_reverse);
  tcase_add_test (tcase, test_a_live_left_view_goes_on_without_the_right);
  tcase_add_test (tcase, test_an_overdue_live_frame_still_waits_for_its_partner);
  tcase_add_test (tcase, test_a_right_view_straight_from_a_slow_decoder);
  tcase_add_test (tcase, test_depth_minds_both_principal_points);
  tcase_add_loop_test (tcase, test_unfit_cameras_are_named_once, 0, 2);
  tcase_add_loop_test (tcase, test_a_rig_that_cannot_be_searched_is_an_error, 0, 4);
  tcase_add_test (tcase, test_exchanged_videos_are_an_error_until_a_frame_has_matched);
  tcase_add_test (tcase, test_views_of_different_sizes_are_named);
  tcase_add_test (tcase, test_an_empty_range_is_an_error_at_first_and_later_a_warning);
  return suite;
}

GST_CHECK_MAIN (stereo)
