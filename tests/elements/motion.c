/* clmotion's dealings with metas. tests/geometry/fit.c holds the models to the truth. */
#include "tests/support/bounds.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 240
#define CAPS support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define COUNT 100

static const OclCamera camera = { .matrix = { { 300, 0, 160, 0, 300, 120, 0, 0, 1 } },
                                  .width = WIDTH,
                                  .height = HEIGHT };

/* A camera that moves to the left: all points move right, by @near_step if they are near. Every
 * fifth track is wrong. */
static OclKeypoints *
make_tracks (float near_step)
{
  OclKeypoints *tracks = ocl_keypoints_new (NULL, COUNT, WIDTH, HEIGHT);

  for (guint i = 0; i < COUNT; i++) {
    tracks->points[i] = (OclKeypoint){ .x = support_random_double (0, WIDTH - 1),
                                       .y = support_random_double (0, HEIGHT - 1),
                                       .id = i + 1,
                                       .dx = support_random_double (0, 1) * (near_step - 3) + 3,
                                       .dy = i % 5 ? 0 : (i % 2 ? 20.0F : -20.0F) - i / 10.0F,
                                       .age = 1 };
  }
  return tracks;
}

static GstBuffer *
make_frame (const OclKeypoints *keypoints, const OclCamera *with_camera)
{
  GstBuffer *frame = support_stamp (gst_buffer_new_allocate (NULL, WIDTH * HEIGHT, NULL), 0);

  if (keypoints)
    support_attach_keypoints (frame, keypoints);
  if (with_camera)
    support_attach_camera (frame, with_camera);
  return frame;
}

static SupportPipeline *
launch (const char *properties)
{
  return support_launch ("appsrc name=in ! clmotion name=it %s ! appsink name=out", properties);
}

/* Checks that the column inlier agrees with the motion, and that an application's column stays. */
static OclMotion
fit (SupportPipeline *pipeline, OclKeypoints *keypoints, const OclCamera *with_camera)
{
  ocl_keypoints_set_column (keypoints, "mine", NULL, 3);
  support_push (pipeline, "in", CAPS, make_frame (keypoints, with_camera));

  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  g_autoptr (OclKeypoints) marked = support_get_keypoints (gst_sample_get_buffer (sample));
  OclMotion motion = support_get_motion (gst_sample_get_buffer (sample));
  const guint8 *inliers = ocl_keypoints_get_column (marked, OCL_COLUMN_INLIER);

  ck_assert_uint_eq (marked->count, keypoints->count);
  ck_assert_uint_eq (motion.inliers, motion.found ? COUNT * 4 / 5 : 0);
  for (guint i = 0; i < marked->count; i++)
    ck_assert_int_eq (inliers[i], motion.found && i % 5 != 0);
  ck_assert (marked->count == 0 || ocl_keypoints_find_column (marked, "mine"));

  /* The same tracks can then serve as the next frame's. */
  for (guint i = 0; i < keypoints->count; i++)
    keypoints->points[i].age++;
  return motion;
}

GST_START_TEST (test_tracks_give_each_planar_model)
{
  g_autoptr (SupportPipeline) pipeline =
      launch (support_printf ("model=%s", ocl_motion_model_get_name (__i__)));
  g_autoptr (OclKeypoints) tracks = make_tracks (3);
  OclMotion motion = fit (pipeline, tracks, NULL);
  OclPoint moved = ocl_matrix_apply (&motion.matrix, (OclPoint){ 10, 20 });

  ck_assert (motion.found && motion.model == (OclMotionModel) __i__ && motion.reference_width == 0);
  assert_below (hypot (moved.x - 13, moved.y - 20), 0.001);
}
GST_END_TEST;

GST_START_TEST (test_matches_come_before_tracks)
{
  g_autoptr (SupportPipeline) pipeline = launch ("");
  g_autoptr (OclKeypoints) points = make_tracks (3);
  OclMatch *matches = ocl_keypoints_add_column (points, OCL_COLUMN_MATCH);

  for (guint i = 0; i < COUNT; i++) {
    if (i % 5)
      matches[i] = (OclMatch){ points->points[i].x / 2, points->points[i].y / 2, 10 };
  }
  points->match_width = 160;
  points->match_height = 120;
  OclMotion motion = fit (pipeline, points, NULL);
  ck_assert (motion.model == OCL_MOTION_SIMILARITY);
  ck_assert (motion.reference_width == 160 && motion.reference_height == 120);
  assert_below (fabs (motion.matrix.m[0] - 2), 1e-5);
}
GST_END_TEST;

GST_START_TEST (test_essential_gives_the_heading)
{
  g_autoptr (SupportPipeline) pipeline = launch ("model=essential");
  g_autoptr (OclKeypoints) tracks = make_tracks (20);
  OclMotion motion = fit (pipeline, tracks, &camera);

  assert_below (1 - motion.translation[0], 1e-4);
  for (int i = 0; i < 9; i++)
    assert_below (fabs (motion.rotation.m[i] - (i % 4 == 0)), 1e-4);
}
GST_END_TEST;

GST_START_TEST (test_too_few_inliers_give_no_motion)
{
  g_autoptr (SupportPipeline) pipeline = launch ("min-inliers=80");
  g_autoptr (OclKeypoints) tracks = make_tracks (3);
  g_autoptr (OclKeypoints) none = ocl_keypoints_new (NULL, 0, WIDTH, HEIGHT);

  ck_assert (fit (pipeline, tracks, NULL).found);
  ck_assert (!fit (pipeline, none, NULL).found);
  support_set (pipeline, "it", "min-inliers", "81");
  ck_assert (!fit (pipeline, tracks, NULL).found);
}
GST_END_TEST;

GST_START_TEST (test_threshold_decides_on_inliers)
{
  g_autoptr (SupportPipeline) pipeline = launch ("model=translation min-inliers=80");
  g_autoptr (OclKeypoints) tracks = make_tracks (6);

  ck_assert (!fit (pipeline, tracks, NULL).found);
  support_set (pipeline, "it", "threshold", "3");
  ck_assert (fit (pipeline, tracks, NULL).found);
}
GST_END_TEST;

GST_START_TEST (test_messages)
{
  g_autoptr (SupportPipeline) pipeline = launch ("");
  g_autoptr (OclKeypoints) tracks = make_tracks (3);
  guint inliers;

  fit (pipeline, tracks, NULL);
  ck_assert_uint_eq (support_count_messages (pipeline, GST_MESSAGE_ELEMENT), 0);
  support_set (pipeline, "it", "post-messages", "true");
  fit (pipeline, tracks, NULL);

  g_autoptr (GstMessage) message = support_wait_for (pipeline, GST_MESSAGE_ELEMENT);
  ck_assert (gst_message_has_name (message, "GstClMotionMeta"));
  ck_assert (gst_structure_get_uint (gst_message_get_structure (message), "inliers", &inliers));
  ck_assert_uint_eq (inliers, 80);
}
GST_END_TEST;

GST_START_TEST (test_missing_metas_name_the_element_to_add)
{
  g_autoptr (SupportPipeline) essential = launch ("model=essential"), plain = launch ("");
  g_autoptr (OclKeypoints) tracks = make_tracks (3);

  support_push (essential, "in", CAPS, make_frame (tracks, NULL));
  support_expect_error (essential, "essential", "clundistort", NULL);
  support_push (plain, "in", CAPS, make_frame (NULL, NULL));
  support_expect_error (plain, "clharris", NULL);
}
GST_END_TEST;

GST_START_TEST (test_corners_alone_name_the_elements_to_add)
{
  g_autoptr (SupportPipeline) pipeline = launch ("");
  g_autoptr (OclKeypoints) corners = ocl_keypoints_new (NULL, COUNT, WIDTH, HEIGHT);

  support_push (pipeline, "in", CAPS, make_frame (corners, NULL));
  support_expect_error (pipeline, "cltrack", "clmatch", NULL);
}
GST_END_TEST;

static OclMotion
pull_motion (SupportPipeline *pipeline)
{
  g_autoptr (GstSample) sample = support_pull (pipeline, "out");

  return support_get_motion (gst_sample_get_buffer (sample));
}

/* The tracks move by 3 pixels a frame. Those of the last frame all began after the one before. */
GST_START_TEST (test_dropped_and_repeated_frames)
{
  static const struct {
    int frame, first_id;
    double shift;
  } steps[] = { { 1, 1, 3 }, { 2, 1, 3 }, { 2, 1, 0 }, { 5, 1, 9 }, { 6, 1, 3 }, { 9, 1000, NAN } };
  g_autoptr (SupportPipeline) pipeline = launch ("");
  g_autoptr (OclKeypoints) start = make_tracks (3);

  for (gsize k = 0; k < G_N_ELEMENTS (steps); k++) {
    g_autoptr (OclKeypoints) tracks = ocl_keypoints_copy (start);

    for (guint i = 0; i < COUNT; i++) {
      tracks->points[i].x += 3.0F * steps[k].frame;
      tracks->points[i].age = steps[k].frame;
      tracks->points[i].id = steps[k].first_id + i;
    }
    support_push (pipeline, "in", CAPS, make_frame (tracks, NULL));
    OclMotion motion = pull_motion (pipeline);
    ck_assert_int_eq (motion.found, !isnan (steps[k].shift));
    if (motion.found)
      assert_below (fabs (motion.matrix.m[2] - steps[k].shift), 0.001);
  }
}
GST_END_TEST;

/* The pixels are twice as wide as high. The caps say so, or a camera does. */
GST_START_TEST (test_a_similarity_minds_the_shape_of_pixels)
{
  g_autoptr (SupportPipeline) pipeline = launch ("");
  g_autoptr (OclKeypoints) tracks = make_tracks (3);
  OclCamera wide = camera;

  wide.matrix.m[0] /= 2;
  for (guint i = 0; i < COUNT; i++) {
    OclKeypoint *track = &tracks->points[i];
    track->dx = -0.1F * track->y / 2;
    track->dy = 0.1F * track->x * 2;
  }
  support_push (pipeline, "in", __i__ ? CAPS : support_printf ("%s,pixel-aspect-ratio=2/1", CAPS),
                make_frame (tracks, __i__ ? &wide : NULL));

  OclMotion motion = pull_motion (pipeline);
  OclKeypoint *track = &tracks->points[0];
  OclPoint moved =
      ocl_matrix_apply (&motion.matrix, (OclPoint){ track->x - track->dx, track->y - track->dy });
  ck_assert_uint_eq (motion.inliers, COUNT);
  assert_below (hypot (moved.x - track->x, moved.y - track->y), 0.001);
}
GST_END_TEST;

static Suite *
motion_suite (void)
{
  Suite *suite = suite_create ("clmotion");
  TCase *tcase = support_add_tcase (suite, "clmotion");

  tcase_add_loop_test (tcase, test_tracks_give_each_planar_model, 0, OCL_MOTION_HOMOGRAPHY + 1);
  tcase_add_test (tcase, test_matches_come_before_tracks);
  tcase_add_test (tcase, test_essential_gives_the_heading);
  tcase_add_test (tcase, test_too_few_inliers_give_no_motion);
  tcase_add_test (tcase, test_threshold_decides_on_inliers);
  tcase_add_test (tcase, test_messages);
  tcase_add_test (tcase, test_missing_metas_name_the_element_to_add);
  tcase_add_test (tcase, test_corners_alone_name_the_elements_to_add);
  tcase_add_test (tcase, test_dropped_and_repeated_frames);
  tcase_add_loop_test (tcase, test_a_similarity_minds_the_shape_of_pixels, 0, 2);
  return suite;
}

GST_CHECK_MAIN (motion);
