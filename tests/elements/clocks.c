/* Inputs whose timestamps disagree: clocks that are far apart, and single stray timestamps. */
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define WIDTH 64
#define HEIGHT 16
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define HOUR (3600 * 30) /* In frames. */
#define N_FRAMES 6
#define STRAY 2
#define INPUTS(first, second) "appsrc name=in0 ! m." first " appsrc name=in1 ! m." second " "
#define STEREO INPUTS ("sink", "right") "clstereo name=m ! appsink name=out"

static const char *const inputs[] = { "in0", "in1" };

/* Noise with one keypoint. Its first pixel is 0 in odd frames, and tells the number of the rest. */
static GstBuffer *
new_frame (int number)
{
  g_autoptr (RefImage) image = support_blank_frame (GRAY);
  g_autoptr (OclKeypoints) point =
      ocl_keypoints_new (&(OclKeypoint){ .x = 40, .y = 8 }, 1, WIDTH, HEIGHT);
  g_autoptr (GRand) noise = g_rand_new_with_seed (number);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    ref_image_set (image, 0, i % WIDTH, i / WIDTH, g_rand_int_range (noise, 0, 256));
  ref_image_set (image, 0, 0, 0, number % 2 ? 0 : 100 + number);

  GstBuffer *frame = support_pack (image, GRAY, SUPPORT_WHOLE);
  support_attach_keypoints (frame, point);
  return frame;
}

/* The input @wrong is an hour ahead in the frames @first to @last. */
static void
feed (SupportPipeline *p, int wrong, int first, int last)
{
  for (int input = 0; input < 2; input++) {
    for (int i = 0; i < N_FRAMES; i++) {
      gboolean is_ahead = input == wrong && i >= first && i <= last;
      support_push (p, inputs[input], GRAY, support_stamp (new_frame (i), is_ahead ? i + HOUR : i));
    }
    support_push_eos (p, inputs[input]);
  }
}

static gboolean
pull_is_matched (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (OclKeypoints) points = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclMatch *match = ocl_keypoints_get_column (points, OCL_COLUMN_MATCH);

  return !isnan (match->x);
}

static int
pull_first_pixel (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) image = support_unpack (sample);

  return (int) ref_image_get (image, 0, 0, 0);
}

static void
expect_one_warning (SupportPipeline *p, const char *first_time, const char *second_time)
{
  g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_WARNING);
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  fail_unless (strstr (warning->message, first_time) && strstr (warning->message, second_time),
               "%s", warning->message);
  support_expect_eos (p, "out");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}

GST_START_TEST (test_clocks_that_are_an_hour_apart_are_named_once)
{
  g_autoptr (SupportPipeline) p = support_launch (STEREO);

  feed (p, __i__, 0, N_FRAMES);
  for (int i = 0; i < N_FRAMES; i++)
    fail_if (pull_is_matched (p));
  expect_one_warning (p, "1:00:00.000", "0:00:00.000");
}
GST_END_TEST

GST_START_TEST (test_matching_goes_on_after_a_stray_timestamp)
{
  g_autoptr (SupportPipeline) p = support_launch (STEREO);

  feed (p, __i__, STRAY, STRAY);
  for (int i = 0; i < N_FRAMES; i++)
    fail_unless_equals_int (pull_is_matched (p), i != STRAY);
  expect_one_warning (p, "1:00:00.066", "0:00:00.0");
}
GST_END_TEST

GST_START_TEST (test_masks_go_on_after_a_stray_timestamp)
{
  g_autoptr (SupportPipeline) p =
      support_launch (INPUTS ("sink", "mask") "clmask name=m value=<7> ! appsink name=out");

  /* The stray frame's time has only the mask before it, which hides the first pixel. */
  feed (p, __i__, STRAY, STRAY);
  for (int i = 0; i < N_FRAMES; i++)
    fail_unless_equals_int (pull_first_pixel (p), i % 2 || i == STRAY ? 7 : 100 + i);
}
GST_END_TEST

GST_START_TEST (test_merging_goes_on_after_a_stray_timestamp)
{
  g_autoptr (SupportPipeline) p =
      support_launch (INPUTS ("sink_0", "sink_1") "clmerge name=m ! appsink name=out");

  feed (p, __i__, STRAY, STRAY);
  for (int i = 0; i < N_FRAMES; i++) {
    if (i != STRAY)
      fail_unless_equals_int (pull_first_pixel (p), i % 2 ? 0 : 100 + i);
  }
  support_expect_eos (p, "out");
}
GST_END_TEST

GST_START_TEST (test_inputs_that_jump_together_stay_paired)
{
  g_autoptr (SupportPipeline) p = support_launch (STEREO);

  for (int i = 0; i < 3; i++) {
    for (int input = 0; input < 2; input++)
      support_push (p, inputs[input], GRAY, support_stamp (new_frame (i), i * HOUR));
    fail_unless (pull_is_matched (p));
  }
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static Suite *
clocks_suite (void)
{
  Suite *suite = suite_create ("clocks");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_clocks_that_are_an_hour_apart_are_named_once, 0, 2);
  tcase_add_loop_test (tcase, test_matching_goes_on_after_a_stray_timestamp, 0, 2);
  tcase_add_loop_test (tcase, test_masks_go_on_after_a_stray_timestamp, 0, 2);
  tcase_add_loop_test (tcase, test_merging_goes_on_after_a_stray_timestamp, 0, 2);
  tcase_add_test (tcase, test_inputs_that_jump_together_stay_paired);
  return suite;
}

GST_CHECK_MAIN (clocks)
