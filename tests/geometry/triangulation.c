#include "opencl/geometry/camera/triangulation.h"
#include "tests/support/fixture.h"

#include <math.h>

static OclMatrix
turn (double about_x, double about_y)
{
  OclMatrix pitch = { { 1, 0, 0, 0, cos (about_x), -sin (about_x), 0, sin (about_x),
                        cos (about_x) } };
  OclMatrix yaw = { { cos (about_y), 0, sin (about_y), 0, 1, 0, -sin (about_y), 0,
                      cos (about_y) } };
  return ocl_matrix_multiply (yaw, pitch);
}

static OclCamera
make_camera (double focal, double cx, OclMatrix rotation, double x)
{
  return (OclCamera){ .matrix = ocl_matrix_scale_shift (focal, focal, cx, 240),
                      .width = 640,
                      .height = 480,
                      .has_pose = TRUE,
                      .rotation = rotation,
                      .translation = { x, 0.3, -0.2 } };
}

/* Returns the depth. */
static double
project (const OclCamera *camera, const double in_rig[3], float *x, float *y)
{
  double v[3];

  ocl_matrix_apply_to_vector (camera->rotation, in_rig, v);
  for (int i = 0; i < 3; i++)
    v[i] += camera->translation[i];
  OclPoint pixel = ocl_matrix_apply (&camera->matrix, (OclPoint){ v[0] / v[2], v[1] / v[2] });
  *x = (float) pixel.x;
  *y = (float) pixel.y;
  return v[2];
}

GST_START_TEST (test_recovers_the_depth_for_any_two_cameras)
{
  for (int round = 0; round < 200; round++) {
    OclCamera cameras[2];
    double point[3] = { support_random_double (-1, 1), support_random_double (-1, 1),
                        support_random_double (2, 10) };
    OclKeypoint own;
    OclMatch other;
    float depth;

    for (int i = 0; i < 2; i++)
      cameras[i] =
          make_camera (support_random_double (300, 600), support_random_double (280, 360),
                       turn (support_random_double (-0.1, 0.1), support_random_double (-0.1, 0.1)),
                       0.4 - 0.5 * i);
    double truth = project (&cameras[0], point, &own.x, &own.y);
    project (&cameras[1], point, &other.x, &other.y);
    ocl_triangulate (&cameras[0], &cameras[1], &own, &other, 1, &depth);
    fail_unless (fabs (depth / truth - 1) < 1e-4, "%g, not %g", depth, truth);
  }
}
GST_END_TEST

GST_START_TEST (test_no_depth_at_infinity_behind_or_without_a_match)
{
  OclCamera left = make_camera (500, 320, turn (0.2, 1), 0.4);
  OclCamera right = make_camera (500, 330, turn (0.2, 1), 0.3);
  OclKeypoint points[4];
  OclMatch matches[] = { { 100, 52, 0 }, { 110, 50, 0 }, { 111, 50, 0 }, { NAN, NAN, NAN } };
  float depths[4];

  for (int i = 0; i < 4; i++)
    points[i] = (OclKeypoint){ .x = 100, .y = 50 };
  ocl_triangulate (&left, &right, points, matches, 4, depths);
  fail_unless (fabsf (depths[0] - 5) < 1e-5);
  fail_unless (isnan (depths[1]) && isnan (depths[2]) && isnan (depths[3]));
}
GST_END_TEST

/* The right camera is 0.1 to the right, and has another principal point. */
static void
make_rig (OclCamera cameras[2], OclMatrix picture)
{
  cameras[0] = make_camera (500, 320, turn (0.2, 1), 0.4);
  cameras[1] = make_camera (500, 330, turn (0.2, 1), 0.3);
  for (int i = 0; i < 2; i++)
    cameras[i].matrix = ocl_matrix_multiply (picture, cameras[i].matrix);
}

GST_START_TEST (test_tells_a_rectified_pair_from_others)
{
  OclCamera cameras[2];
  OclRig rig;

  make_rig (cameras, OCL_MATRIX_IDENTITY);
  fail_unless (ocl_cameras_have_baseline (&cameras[0], &cameras[1]));
  fail_if (ocl_cameras_have_baseline (&cameras[0], &cameras[0]));
  cameras[1].matrix.m[5] += 0.9;
  fail_unless_equals_int (ocl_rig_init (&rig, &cameras[0], &cameras[1]), OCL_RIG_RECTIFIED);
  cameras[1].matrix.m[5] += 0.2;
  fail_unless_equals_int (ocl_rig_init (&rig, &cameras[0], &cameras[1]), OCL_RIG_NOT_RECTIFIED);
  cameras[1].has_pose = FALSE;
  fail_if (ocl_cameras_have_baseline (&cameras[0], &cameras[1]));

  /* A clockwise turn takes the right of the picture to its bottom. */
  make_rig (cameras, (OclMatrix){ { 0, -1, 479, 1, 0, 0, 0, 0, 1 } });
  fail_unless_equals_int (ocl_rig_init (&rig, &cameras[0], &cameras[1]), OCL_RIG_RIGHT_IS_BELOW);
  fail_unless_equals_int (ocl_rig_init (&rig, &cameras[1], &cameras[0]), OCL_RIG_RIGHT_IS_ABOVE);
}
GST_END_TEST

GST_START_TEST (test_a_rig_turns_disparities_into_points)
{
  static const OclMatrix pictures[] = { { { 1, 0, 0, 0, 1, 0, 0, 0, 1 } },
                                        { { 0.5, 0, -20, 0, 0.7, 9, 0, 0, 1 } },
                                        { { -1, 0, 639, 0, -1, 479, 0, 0, 1 } } };
  OclCamera cameras[2];
  OclRig rig;
  float x, y, right_x;

  make_rig (cameras, pictures[__i__]);
  fail_unless_equals_int (ocl_rig_init (&rig, &cameras[0], &cameras[1]), OCL_RIG_RECTIFIED);
  fail_unless (fabs (rig.parallax - 50 * pictures[__i__].m[0]) < 1e-9);

  project (&cameras[1], (double[]){ -2, 0.5, 2 }, &right_x, &y);
  double depth = project (&cameras[0], (double[]){ -2, 0.5, 2 }, &x, &y);
  double w = (x - right_x - ocl_rig_get_far_disparity (&rig, x, y)) / rig.parallax;
  fail_unless (fabs (w * depth - 1) < 1e-4, "%g, not %g", 1 / w, depth);
}
GST_END_TEST

static Suite *
triangulation_suite (void)
{
  Suite *suite = suite_create ("triangulation");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_recovers_the_depth_for_any_two_cameras);
  tcase_add_test (tcase, test_no_depth_at_infinity_behind_or_without_a_match);
  tcase_add_test (tcase, test_tells_a_rectified_pair_from_others);
  tcase_add_loop_test (tcase, test_a_rig_turns_disparities_into_points, 0, 3);
  return suite;
}

GST_CHECK_MAIN (triangulation)
