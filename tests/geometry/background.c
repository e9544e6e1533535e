#include "opencl/geometry/stabilize/background.h"

#include "tests/support/bounds.h"
#include "tests/support/fixture.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360
#define COUNT 300

/* Tracks within @width of the left edge, which @motion has moved. Their ids descend. */
static OclKeypoints *
make_tracks (OclMatrix motion, double width)
{
  OclKeypoints *tracks = ocl_keypoints_new (NULL, COUNT, WIDTH, HEIGHT);

  for (guint i = 0; i < COUNT; i++) {
    OclPoint from = { width * i / COUNT, support_random_double (0, HEIGHT) };
    OclPoint to = ocl_matrix_apply (&motion, from);

    tracks->points[i] = (OclKeypoint){
      .x = to.x, .y = to.y, .dx = to.x - from.x, .dy = to.y - from.y, .id = COUNT - i, .age = 1
    };
  }
  return tracks;
}

/* The background moves by 2 pixels, and a subject with this @share of the tracks by 7. */
static double
follow_subject (OclBackground *background, double share)
{
  g_autoptr (OclKeypoints) tracks = make_tracks (ocl_matrix_scale_shift (1, 1, 2, 0), WIDTH);

  for (guint i = 0; i < share * COUNT; i++)
    tracks->points[i].dx = 7;

  OclBackground next = ocl_background_follow (background, tracks);
  ocl_background_clear (background);
  *background = next;
  ck_assert (next.found);
  return ocl_matrix_apply (&next.motion, (OclPoint){ 300, 200 }).x - 300;
}

GST_START_TEST (test_growing_subject_does_not_take_over)
{
  OclBackground background = { 0 };

  for (int tenths = 0; tenths <= 8; tenths++)
    assert_below (fabs (follow_subject (&background, tenths / 10.0) - 2), 0.01);
  ocl_background_clear (&background);
}
GST_END_TEST;

GST_START_TEST (test_shrinking_subject_is_given_up)
{
  OclBackground background = { 0 };

  assert_below (fabs (follow_subject (&background, 0.8) - 7), 0.01);
  for (int tenths = 7; tenths > 1; tenths--)
    follow_subject (&background, tenths / 10.0);
  for (int i = 0; i < 3; i++)
    follow_subject (&background, 0.1);
  assert_below (fabs (follow_subject (&background, 0.1) - 2), 0.01);
  ocl_background_clear (&background);
}
GST_END_TEST;

GST_START_TEST (test_perspective_needs_tracks_all_over)
{
  OclMatrix tilt = { { 1, 0, 2, 0, 1, 1, 0, 1e-5, 1 } };
  g_autoptr (OclKeypoints) wide = make_tracks (tilt, WIDTH), narrow = make_tracks (tilt, 80);
  OclBackground none = { 0 }, from_wide = ocl_background_follow (&none, wide);
  OclBackground from_narrow = ocl_background_follow (&none, narrow);

  assert_below (fabs (from_wide.motion.m[7] - 1e-5), 1e-7);
  ck_assert (from_narrow.found && ocl_matrix_is_affine (from_narrow.motion));
  ocl_background_clear (&from_wide);
  ocl_background_clear (&from_narrow);
}
GST_END_TEST;

GST_START_TEST (test_new_tracks_give_no_motion)
{
  g_autoptr (OclKeypoints) tracks = make_tracks (OCL_MATRIX_IDENTITY, WIDTH);

  for (guint i = 0; i < COUNT; i++)
    tracks->points[i].age = 0;
  ck_assert (!ocl_background_follow (&(OclBackground){ 0 }, tracks).found);
}
GST_END_TEST;

static Suite *
background_suite (void)
{
  Suite *suite = suite_create ("background");
  TCase *tcase = support_add_tcase (suite, "background");

  tcase_add_test (tcase, test_growing_subject_does_not_take_over);
  tcase_add_test (tcase, test_shrinking_subject_is_given_up);
  tcase_add_test (tcase, test_perspective_needs_tracks_all_over);
  tcase_add_test (tcase, test_new_tracks_give_no_motion);
  return suite;
}

GST_CHECK_MAIN (background);
