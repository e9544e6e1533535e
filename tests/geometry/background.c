#include "opencl/geometry/stabilize/background.h"

#include "tests/support/bounds.h"
#include "tests/support/fixture.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360
#define COUNT 300
#define INTERVAL (1.0 / 30)

/* Tracks within @width of the left edge, which @motion has moved. Their ids descend. */
static OclKeypoints *
make_tracks (OclMatrix motion, double width)
{
  OclKeypoints *tracks = ocl_keypoints_new (NULL, COUNT, WIDTH, HEIGHT);

  for (guint i = 0; i < COUNT; i++) {
    OclPoint from = { width * i / COUNT, fmod (i * 0.618, 1) * HEIGHT };
    OclPoint to = ocl_matrix_apply (&motion, from);

    tracks->points[i] = (OclKeypoint){
      .x = to.x, .y = to.y, .dx = to.x - from.x, .dy = to.y - from.y, .id = COUNT - i, .age = 1
    };
  }
  return tracks;
}

/* Follows a frame in which the background moves by @step, and the subject, which has this @share of
 * the tracks, by @other. Returns the step that was found. */
static double
follow_subject (OclBackground *background, double step, double share, double other)
{
  g_autoptr (OclKeypoints) tracks = make_tracks (ocl_matrix_scale_shift (1, 1, step, 0), WIDTH);

  for (guint i = 0; i < share * COUNT; i++) {
    tracks->points[i].id += COUNT;
    tracks->points[i].dx = (float) other;
  }
  ocl_background_follow (background, tracks, INTERVAL, TRUE);
  ck_assert (background->motion.found);
  return ocl_matrix_apply (&background->motion.matrix, (OclPoint){ 300, 200 }).x - 300;
}

static double
shake (int index)
{
  return 3 * cos (1.3 * index);
}

GST_START_TEST (test_growing_subject_does_not_take_over)
{
  g_auto (OclBackground) background = { 0 };

  for (int i = 0; i < 40; i++) {
    double step = __i__ ? shake (i) : 0;
    assert_below (fabs (follow_subject (&background, step, i / 50.0, 7 + 0.5 * (i % 2)) - step),
                  0.02);
  }
}
GST_END_TEST;

/* A subject that is taken for the background at first is given up, though it stays in the picture.
 */
GST_START_TEST (test_shrinking_subject_is_given_up)
{
  g_auto (OclBackground) background = { 0 };

  assert_below (fabs (follow_subject (&background, -3, 0.8, 7) - 7), 0.02);
  for (int i = 1; i < 90; i++)
    follow_subject (&background, shake (i), 0.3, shake (i) + 7);
  assert_below (fabs (follow_subject (&background, 2, 0.3, 9) - 2), 0.02);
}
GST_END_TEST;

/* The camera glides, as on a dolly, while a subject with a third of the tracks jerks about. */
GST_START_TEST (test_gliding_camera_is_steady)
{
  g_auto (OclBackground) background = { 0 };

  for (int i = 0; i < 60; i++)
    assert_below (fabs (follow_subject (&background, 0.3, 0.35, shake (i)) - 0.3), 0.02);
  ck_assert (background.is_steady);
}
GST_END_TEST;

/* It is too slow to count as shake, and has more tracks than the plain background around it. */
GST_START_TEST (test_swaying_subject_does_not_move_a_tripod)
{
  g_auto (OclBackground) background = { 0 };

  for (int i = 0; i < 90; i++) {
    g_autoptr (OclKeypoints) tracks = make_tracks (OCL_MATRIX_IDENTITY, WIDTH);

    for (guint k = COUNT / 5; k < COUNT * 4 / 5; k++)
      tracks->points[k].dx = (float) (0.5 * sin (0.07 * i));
    ocl_background_follow (&background, tracks, INTERVAL, TRUE);
    ck_assert (background.motion.found);
    assert_below (
        fabs (ocl_matrix_apply (&background.motion.matrix, (OclPoint){ 300, 200 }).x - 300), 0.01);
  }
}
GST_END_TEST;

GST_START_TEST (test_perspective_needs_tracks_all_over)
{
  OclMatrix tilt = { { 1, 0, 2, 0, 1, 1, 1e-5, 0, 1 } };
  g_autoptr (OclKeypoints) wide = make_tracks (tilt, WIDTH), narrow = make_tracks (tilt, 40);
  g_auto (OclBackground) from_wide = { 0 }, from_narrow = { 0 };

  /* Noise on a narrow strip must not swing the far side of the picture. */
  for (guint i = 0; i < COUNT; i++)
    narrow->points[i].dx += (float) (0.2 * sin (i * G_PI / COUNT));
  ocl_background_follow (&from_wide, wide, INTERVAL, TRUE);
  ocl_background_follow (&from_narrow, narrow, INTERVAL, TRUE);
  assert_below (fabs (from_wide.motion.matrix.m[6] - 1e-5), 5e-7);
  ck_assert (from_narrow.motion.found);
  assert_below (
      fabs (ocl_matrix_apply (&from_narrow.motion.matrix, (OclPoint){ 600, 180 }).x - 602), 3);
}
GST_END_TEST;

/* From a train, each row moves at its own speed. A bonnet's rows do not shake at all. */
GST_START_TEST (test_straight_lines_stay_straight)
{
  g_auto (OclBackground) background = { 0 };

  for (int i = 0; i < 60; i++) {
    g_autoptr (OclKeypoints) tracks = make_tracks (OCL_MATRIX_IDENTITY, WIDTH);

    for (guint k = 0; k < COUNT; k++) {
      OclKeypoint *track = &tracks->points[k];
      double low = track->y / HEIGHT;

      track->dx = (float) (__i__ ? (low < 0.6) * shake (i) : shake (i) + 3 * sin (5 * low));
    }
    ocl_background_follow (&background, tracks, INTERVAL, TRUE);
    assert_below (ocl_row_shifts_get_reach (&background.wobble.shifts).x, 0.1);
  }
}
GST_END_TEST;

GST_START_TEST (test_new_tracks_give_no_motion)
{
  g_autoptr (OclKeypoints) tracks = make_tracks (OCL_MATRIX_IDENTITY, WIDTH);
  g_auto (OclBackground) background = { 0 };

  for (guint i = 0; i < COUNT; i++)
    tracks->points[i].age = 0;
  ocl_background_follow (&background, tracks, INTERVAL, TRUE);
  ck_assert (!background.motion.found);
}
GST_END_TEST;

static Suite *
background_suite (void)
{
  Suite *suite = suite_create ("background");
  TCase *tcase = support_add_tcase (suite, "background");

  tcase_add_loop_test (tcase, test_growing_subject_does_not_take_over, 0, 2);
  tcase_add_test (tcase, test_shrinking_subject_is_given_up);
  tcase_add_test (tcase, test_perspective_needs_tracks_all_over);
  tcase_add_test (tcase, test_new_tracks_give_no_motion);
  tcase_add_test (tcase, test_gliding_camera_is_steady);
  tcase_add_test (tcase, test_swaying_subject_does_not_move_a_tripod);
  tcase_add_loop_test (tcase, test_straight_lines_stay_straight, 0, 2);
  return suite;
}

GST_CHECK_MAIN (background);
