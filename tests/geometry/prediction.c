#include "opencl/geometry/keypoints/prediction.h"

#include <gst/check/gstcheck.h>
#include <math.h>

static void
assert_point (OclPoint point, double x, double y)
{
  fail_unless (hypot (point.x - x, point.y - y) < 1e-4, "(%g, %g) is not (%g, %g)", point.x,
               point.y, x, y);
}

static OclPoint
predict (const OclPrediction *prediction, const OclCamera *camera, float x, float y)
{
  g_autoptr (OclKeypoints) tracks =
      ocl_keypoints_new (&(OclKeypoint){ .x = x, .y = y }, 1, 640, 480);
  OclPoint expected;

  ocl_prediction_apply (prediction, camera, tracks, &expected);
  return expected;
}

GST_START_TEST (test_the_scene_moves_against_the_camera)
{
  OclCamera camera = { .matrix = ocl_matrix_scale_shift (500, 500, 320, 240),
                       .width = 640,
                       .height = 480 };
  OclPrediction right = ocl_prediction_from_turn ((double[]){ 0, 0.4, 0 });
  OclPrediction up = ocl_prediction_from_turn ((double[]){ 0.3, 0, 0 });
  OclPrediction clockwise = ocl_prediction_from_turn ((double[]){ 0, 0, G_PI_2 });
  OclPrediction around = ocl_prediction_from_turn ((double[]){ 0, 3, 0 });
  OclPrediction still = ocl_prediction_from_turn ((double[]){ 0, 0, 0 });

  assert_point (predict (&right, &camera, 320, 240), 320 - 500 * tan (0.4), 240);
  assert_point (predict (&up, &camera, 320, 240), 320, 240 + 500 * tan (0.3));
  assert_point (predict (&clockwise, &camera, 420, 240), 320, 140);
  assert_point (predict (&still, &camera, 17, 5), 17, 5);
  /* A point behind the camera has no place in the picture. */
  assert_point (predict (&around, &camera, 300, 200), 300, 200);

  /* A fisheye lens shows angles as distances. */
  camera.lens = ocl_lens_new (OCL_LENS_EQUIDISTANT, (double[]){ 0 }, 1);
  assert_point (predict (&right, &camera, 570, 240), 370, 240);
  ocl_prediction_append (&right, &clockwise);
  assert_point (predict (&right, &camera, 570, 240), 320, 190);
}
GST_END_TEST;

GST_START_TEST (test_homographies_follow_each_other)
{
  OclPrediction both = { 0 };

  ocl_prediction_append (&both,
                         &(OclPrediction){ .has_homography = TRUE,
                                           .homography = ocl_matrix_scale_shift (1, 1, 10, 0) });
  ocl_prediction_append (&both,
                         &(OclPrediction){ .has_homography = TRUE,
                                           .homography = ocl_matrix_scale_shift (2, 2, 0, 0) });
  assert_point (predict (&both, NULL, 1, 2), 22, 4);
}
GST_END_TEST;

GST_START_TEST (test_new_tracks_move_like_their_neighbours)
{
  const OclKeypoint points[] = {
    { .x = 10, .y = 10, .dx = 4, .dy = -2, .age = 3 },
    { .x = 639, .y = 479, .dx = -8, .dy = 6, .age = 1 },
    { .x = 30, .y = 40 },
    { .x = 320, .y = 240 },
  };
  g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (points, 4, 640, 480);
  OclPoint expected[4];

  ocl_extrapolate_tracks (tracks, 2, expected);
  assert_point (expected[0], 18, 6);
  assert_point (expected[1], 623, 491);
  assert_point (expected[2], 38, 36);
  assert_point (expected[3], 316, 244);
}
GST_END_TEST;

static Suite *
prediction_suite (void)
{
  Suite *suite = suite_create ("prediction");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_the_scene_moves_against_the_camera);
  tcase_add_test (tcase, test_homographies_follow_each_other);
  tcase_add_test (tcase, test_new_tracks_move_like_their_neighbours);
  return suite;
}

GST_CHECK_MAIN (prediction);
