/* A stereo camera slides along a wall. Motions in space are for tests/geometry/odometry.c. */
#include "gst/cl/cl.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define WIDTH 240
#define HEIGHT 160
#define CAPS support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define LENS "clundistort intrinsics=<200,200,120,80> baseline=0.1 remap=false"
/* The wall is 2 metres away, so a pixel is a centimetre. */
#define DISPARITY 10
#define STEP 3

static SupportPipeline *
launch (const char *after)
{
  return support_launch ("appsrc name=right ! " LENS " camera=1 ! s.right appsrc name=left ! " LENS
                         " ! cltrack anchor=true ! s.sink clstereo name=s ! "
                         "clodometry post-messages=true ! %s ! appsink name=out",
                         after);
}

/* A NULL @wall is darkness. */
static void
push (SupportPipeline *p, const RefImage *wall, int index)
{
  for (int side = 0; side < 2; side++) {
    g_autoptr (RefImage) view = ref_image_new_gray (WIDTH, HEIGHT);

    for (int y = 0; wall && y < HEIGHT; y++)
      memcpy (ref_image_sample (view, 0, 0, y),
              ref_image_sample (wall, 0, STEP * index + side * DISPARITY, y), WIDTH);
    support_push_frame (p, side ? "right" : "left", CAPS, view, index);
  }
}

static void
expect_pose (SupportPipeline *p, gboolean tracking, guint segment, int steps)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  g_autoptr (OclKeypoints) tracks = support_get_keypoints (buffer);
  const guint8 *inliers = ocl_keypoints_get_column (tracks, OCL_COLUMN_INLIER);
  GstClFramePose pose;
  guint count = 0;

  assert_ok (gst_cl_buffer_get_pose (buffer, &pose, &error));
  fail_unless_equals_int (pose.tracking, tracking);
  fail_unless_equals_int (pose.segment, segment);
  for (int i = 0; i < 3; i++)
    fail_unless (fabs (pose.translation[i] - (i == 0 ? 0.01 * STEP * steps : 0)) < 0.005,
                 "Translation %d is %g after %d steps", i, pose.translation[i], steps);
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (pose.rotation[i] - (i % 4 == 0)) < 0.002);
  for (guint i = 0; i < tracks->count; i++)
    count += inliers[i];
  fail_unless_equals_int (count, pose.inliers);
  fail_unless (tracking ? count > 20 : count == 0);

  g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ELEMENT);
  double posted[3];
  fail_unless (gst_message_has_name (message, GST_CL_POSE_META_NAME));
  support_get_numbers (gst_message_get_structure (message), "translation", posted, 3);
  fail_unless (memcmp (posted, pose.translation, sizeof posted) == 0);
}

/* Frames 4 and 5 are dropped, and frame 8 is dark. The pose stays in the real camera's axes. */
GST_START_TEST (test_poses_in_metres)
{
  g_autoptr (SupportPipeline) p = launch (__i__ ? "clconvert video-direction=90r" : "identity");
  g_autoptr (RefImage) wall = support_random_scene (WIDTH + 60, HEIGHT);

  for (int index = 0; index < 13; index += index == 3 ? 3 : 1)
    push (p, index == 8 ? NULL : wall, index);
  support_push_eos (p, "left");
  support_push_eos (p, "right");

  for (int index = 0; index < 8; index += index == 3 ? 3 : 1)
    expect_pose (p, TRUE, 0, index);
  expect_pose (p, FALSE, 0, 7);
  expect_pose (p, FALSE, 0, 7);
  for (int index = 10; index < 13; index++)
    expect_pose (p, TRUE, 1, index - 2);
}
GST_END_TEST;

/* As an application with a depth camera would make it. */
static GstBuffer *
new_tracked_frame (int index, gboolean has_ids, gboolean has_depths, gboolean has_camera)
{
  g_autoptr (RefImage) black = ref_image_new_gray (WIDTH, HEIGHT);
  GstBuffer *frame = support_stamp (support_pack (black, CAPS, SUPPORT_WHOLE), index);
  g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (NULL, 36, WIDTH, HEIGHT);
  float *depths = has_depths ? ocl_keypoints_add_column (tracks, OCL_COLUMN_DEPTH) : NULL;

  for (int i = 0; i < 36; i++) {
    int column = i % 6, row = i / 6;

    tracks->points[i] = (OclKeypoint){ .x = (float) (60 + 30 * column - STEP * index),
                                       .y = (float) (10 + 28 * row),
                                       .id = has_ids ? 100 - i : 0 };
    if (depths)
      depths[i] = 2;
  }
  support_attach_keypoints (frame, tracks);
  if (has_camera)
    support_attach_camera (frame,
                           &(OclCamera){ .matrix = ocl_matrix_scale_shift (200, 200, 120, 80),
                                         .width = WIDTH,
                                         .height = HEIGHT });
  return frame;
}

GST_START_TEST (test_an_applications_tracks_and_a_seek)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clodometry name=it post-messages=true ! appsink name=out");

  for (int index = 0; index < 6; index++) {
    if (index == 3) {
      gst_element_send_event (support_element (p, "in"), gst_event_new_flush_start ());
      gst_element_send_event (support_element (p, "in"), gst_event_new_flush_stop (TRUE));
    }
    support_push (p, "in", CAPS, new_tracked_frame (index, TRUE, TRUE, TRUE));
    expect_pose (p, TRUE, 0, index % 3);
  }
}
GST_END_TEST;

GST_START_TEST (test_errors_name_what_is_missing)
{
  static const char *const words[][2] = { { "no ids", "cltrack" },
                                          { "no depths", "clstereo" },
                                          { "camera", "clundistort" },
                                          { "no keypoints", "clstereo" } };
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clodometry ! appsink name=out");
  g_autoptr (RefImage) black = ref_image_new_gray (WIDTH, HEIGHT);

  if (__i__ < 3)
    support_push (p, "in", CAPS, new_tracked_frame (0, __i__ != 0, __i__ != 1, __i__ != 2));
  else
    support_push_frame (p, "in", CAPS, black, 0);
  support_expect_error (p, words[__i__][0], words[__i__][1], NULL);
}
GST_END_TEST;

static Suite *
odometry_suite (void)
{
  Suite *suite = suite_create ("odometry");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_poses_in_metres, 0, 2);
  tcase_add_test (tcase, test_an_applications_tracks_and_a_seek);
  tcase_add_loop_test (tcase, test_errors_name_what_is_missing, 0, 4);
  return suite;
}

GST_CHECK_MAIN (odometry);
