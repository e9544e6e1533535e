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
  OclMatch matches[] = { { 100, 50, 0 }, { 110, 50, 0 }, { 111, 50, 0 }, { NAN, NAN, NAN } };
  float depths[4];

  for (int i = 0; i < 4; i++)
    points[i] = (OclKeypoint){ .x = 100, .y = 50 };
  ocl_triangulate (&left, &right, points, matches, 4, depths);
  fail_unless (fabsf (depths[0] - 5) < 1e-5);
  fail_unless (isnan (depths[1]) && isnan (depths[2]) && isnan (depths[3]));
}
GST_END_TEST

GST_START_TEST (test_tells_a_rectified_pair_from_others)
{
  OclCamera left = make_camera (500, 320, turn (0.2, 1), 0.4);
  OclCamera right = make_camera (500, 330, turn (0.2, 1), 0.3), lower = right;

  fail_unless (ocl_cameras_have_baseline (&left, &right));
  fail_if (ocl_cameras_have_baseline (&left, &left));
  fail_unless (ocl_cameras_get_row_error (&left, &right) < 1e-6);
  lower.matrix.m[5] += 3;
  fail_unless (fabs (ocl_cameras_get_row_error (&left, &lower) - 3) < 1e-6);
  right.has_pose = FALSE;
  fail_if (ocl_cameras_have_baseline (&left, &right));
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
  return suite;
}

GST_CHECK_MAIN (triangulation)
