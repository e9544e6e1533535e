/* Whatever describes a picture still describes it after a mapping. */
#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/fit/motion.h"
#include "tests/support/fixture.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 480
#define ROUNDS 50

static const OclMatrix intrinsics = { { 500, 0, 320, 0, 510, 240, 0, 0, 1 } };

static double
around (double centre, double reach)
{
  return support_random_double (centre - reach, centre + reach);
}

static OclPoint
random_point (void)
{
  return (OclPoint){ around (320, 150), around (240, 100) };
}

static OclMatrix
random_homography (void)
{
  return (OclMatrix){ { around (1, 0.2), around (0, 0.2), around (0, 20), around (0, 0.2),
                        around (1, 0.2), around (0, 20), around (0, 1e-4), around (0, 1e-4), 1 } };
}

static OclMapping
from_matrix (OclMatrix matrix)
{
  OclMapping mapping;

  fail_unless (ocl_mapping_from_matrix (&mapping, matrix, WIDTH, HEIGHT));
  return mapping;
}

static OclMatrix
turn_about_y (double angle)
{
  return (OclMatrix){ { cos (angle), 0, sin (angle), 0, 1, 0, -sin (angle), 0, cos (angle) } };
}

static OclCamera
new_camera (void)
{
  return (OclCamera){ .matrix = intrinsics,
                      .lens =
                          ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.2, 0.05 }, 2),
                      .width = WIDTH,
                      .height = HEIGHT,
                      .rotation = OCL_MATRIX_IDENTITY,
                      .translation = { 1, 0, 0 } };
}

static OclMapping
undistort (const OclCamera *camera, OclMatrix rotation)
{
  OclMapping mapping;

  fail_unless (ocl_mapping_from_lens (&mapping, camera->matrix, &camera->lens, rotation, intrinsics,
                                      WIDTH, HEIGHT));
  return mapping;
}

static void
assert_near (OclPoint a, OclPoint b, double tolerance)
{
  fail_unless (hypot (a.x - b.x, a.y - b.y) < tolerance, "(%g, %g) is not (%g, %g)", a.x, a.y, b.x,
               b.y);
}

static OclPoint
get_ray (const OclCamera *camera, OclPoint pixel)
{
  ocl_camera_unproject (camera, &pixel, 1);
  return pixel;
}

GST_START_TEST (test_singular_matrices_are_refused)
{
  const OclMatrix bad[] = { { { 0 } },
                            { { 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9 } },
                            { { NAN, 0, 0, 0, 1, 0, 0, 0, 1 } },
                            { { 1, 0, INFINITY, 0, 1, 0, 0, 0, 1 } } };
  OclMapping mapping;

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    fail_if (ocl_mapping_from_matrix (&mapping, bad[i], WIDTH, HEIGHT));
  fail_unless (
      ocl_mapping_from_matrix (&mapping, ocl_matrix_scale_shift (1e-4, 1e-4, 1e4, 0), 1, 1));
}
GST_END_TEST

GST_START_TEST (test_a_scene_point_keeps_its_ray)
{
  OclCamera camera = new_camera ();

  for (int i = 0; i < ROUNDS; i++) {
    OclMatrix rotation = i % 2 ? turn_about_y (around (0, 0.1)) : OCL_MATRIX_IDENTITY;
    OclMapping mapping = i % 2 ? undistort (&camera, rotation) : from_matrix (random_homography ());
    OclCamera mapped = ocl_camera_map (&camera, &mapping);
    OclPoint pixel = random_point (), moved = ocl_mapping_apply (&mapping, pixel);

    assert_near (ocl_mapping_apply_inverse (&mapping, moved), pixel, 1e-4);
    assert_near (get_ray (&mapped, moved), ocl_matrix_apply (&rotation, get_ray (&camera, pixel)),
                 1e-6);
    fail_unless (mapped.translation[2] == rotation.m[6]);
  }
}
GST_END_TEST

GST_START_TEST (test_a_planar_motion_follows_both_frames)
{
  for (int i = 0; i < ROUNDS; i++) {
    OclMapping now = from_matrix (random_homography ()),
               before = from_matrix (random_homography ());
    OclMotion motion = { .model = OCL_MOTION_TRANSLATION,
                         .found = TRUE,
                         .matrix = ocl_matrix_scale_shift (1, 1, 5, -3),
                         .reference_width = i % 2 * 100 };
    OclMotion mapped = ocl_motion_map (&motion, &now, &before);
    OclPoint start = random_point (), end = ocl_matrix_apply (&motion.matrix, start);

    assert_near (
        ocl_matrix_apply (&mapped.matrix, i % 2 ? start : ocl_mapping_apply (&before, start)),
        ocl_mapping_apply (&now, end), 1e-6);
    fail_unless_equals_int (mapped.model, OCL_MOTION_HOMOGRAPHY);
  }
}
GST_END_TEST

GST_START_TEST (test_a_model_widens_only_if_it_must)
{
  OclMotion turn = { .model = OCL_MOTION_SIMILARITY,
                     .found = TRUE,
                     .matrix = { { 0.8, -0.6, 1, 0.6, 0.8, 2, 0, 0, 1 } } };
  OclMapping even = ocl_mapping_stretch (WIDTH, HEIGHT, (OclRect){ 0, 0, 96, 72 }, 96, 72);
  OclMapping uneven = ocl_mapping_stretch (WIDTH, HEIGHT, (OclRect){ 0, 0, 96, 96 }, 96, 96);

  fail_unless_equals_int (ocl_motion_map (&turn, &even, &even).model, OCL_MOTION_SIMILARITY);
  fail_unless_equals_int (ocl_motion_map (&turn, &uneven, &uneven).model, OCL_MOTION_AFFINE);
}
GST_END_TEST

GST_START_TEST (test_a_small_motion_follows_a_lens)
{
  OclCamera camera = new_camera ();
  OclMapping mapping = undistort (&camera, OCL_MATRIX_IDENTITY);
  OclMotion motion = { .found = TRUE, .matrix = ocl_matrix_scale_shift (1, 1, 5, -3) };
  OclMotion mapped = ocl_motion_map (&motion, &mapping, &mapping);
  OclPoint start = { 170, 130 };

  assert_near (ocl_matrix_apply (&mapped.matrix, ocl_mapping_apply (&mapping, start)),
               ocl_mapping_apply (&mapping, ocl_matrix_apply (&motion.matrix, start)), 0.05);
}
GST_END_TEST

static double
get_epipolar_error (OclMatrix matrix, OclPoint start, OclPoint end)
{
  double line[3] = { start.x, start.y, 1 };

  ocl_matrix_apply_to_vector (matrix, line, line);
  return fabs (line[0] * end.x + line[1] * end.y + line[2]) / hypot (line[0], line[1]);
}

/* A camera that moves sideways keeps each point on its row. */
GST_START_TEST (test_epipolar_models_follow)
{
  OclCamera camera = new_camera ();
  OclMotion motion = { .model = OCL_MOTION_FUNDAMENTAL,
                       .found = TRUE,
                       .matrix = { { 0, 0, 0, 0, 0, -1, 0, 1, 0 } },
                       .rotation = OCL_MATRIX_IDENTITY,
                       .translation = { 1, 0, 0 } };
  OclMapping now = from_matrix (random_homography ()), before = from_matrix (random_homography ());

  fail_unless (get_epipolar_error (ocl_motion_map (&motion, &now, &before).matrix,
                                   ocl_mapping_apply (&before, (OclPoint){ 100, 70 }),
                                   ocl_mapping_apply (&now, (OclPoint){ 130, 70 })) < 1e-6);

  motion.model = OCL_MOTION_ESSENTIAL;
  OclMatrix rotation = turn_about_y (0.2);
  OclMapping rectify = undistort (&camera, rotation);
  OclMotion turned = ocl_motion_map (&motion, &rectify, &rectify);
  fail_unless (ocl_matrix_equal (ocl_motion_map (&motion, &now, &before).matrix, motion.matrix));
  fail_unless (get_epipolar_error (turned.matrix,
                                   ocl_matrix_apply (&rotation, (OclPoint){ 0.1, 0.3 }),
                                   ocl_matrix_apply (&rotation, (OclPoint){ 0.4, 0.3 })) < 1e-9);
  fail_unless (turned.translation[2] == rotation.m[6]);
}
GST_END_TEST

GST_START_TEST (test_columns_move_with_their_points)
{
  const OclKeypoint points[] = { { .x = 900, .y = -50 }, { .x = 10, .y = 20, .dx = 3, .age = 1 } };
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (points, 2, WIDTH, HEIGHT);
  /* A quarter turn clockwise at twice the size. The previous frame lay one pixel further right. */
  OclMapping now = from_matrix ((OclMatrix){ { 0, -2, 100, 2, 0, 0, 0, 0, 1 } });
  OclMapping before = from_matrix ((OclMatrix){ { 0, -2, 101, 2, 0, 0, 0, 0, 1 } });

  ocl_keypoints_set_column (set, OCL_COLUMN_ANGLE, (float[]){ 0, 300 }, sizeof (float));
  ocl_keypoints_set_column (set, OCL_COLUMN_SIZE, (float[]){ 0, 31 }, sizeof (float));
  ocl_keypoints_set_column (set, OCL_COLUMN_MATCH, (OclMatch[]){ { 0, 0, 0 }, { 1, 2, 7 } },
                            sizeof (OclMatch));
  ocl_keypoints_set_column (set, "own", "ab", 1);
  set->match_width = __i__ * 50;

  g_autoptr (OclKeypoints) moved = ocl_keypoints_map (set, &now, &before);
  const OclMatch *match = ocl_keypoints_get_column (moved, OCL_COLUMN_MATCH);
  fail_unless_equals_int (moved->count, 1);
  fail_unless (moved->points->x == 60 && moved->points->y == 20);
  fail_unless (moved->points->dx == -1 && moved->points->dy == 6);
  fail_unless (fabsf (*(float *) ocl_keypoints_get_column (moved, OCL_COLUMN_ANGLE) - 30) < 1e-3F);
  fail_unless (*(float *) ocl_keypoints_get_column (moved, OCL_COLUMN_SIZE) == 62);
  fail_unless (match->x == (__i__ ? 1 : 97) && match->y == 2 && match->distance == 7);
  fail_unless (*(char *) ocl_keypoints_get_column (moved, "own") == 'b');
}
GST_END_TEST

GST_START_TEST (test_concatenating_fills_what_one_side_lacks)
{
  g_autoptr (OclKeypoints) first = ocl_keypoints_new (NULL, 1, 1, 1);
  g_autoptr (OclKeypoints) second = ocl_keypoints_new (NULL, 2, 1, 1);
  g_autoptr (OclKeypoints) empty = ocl_keypoints_new (NULL, 0, 1, 1);

  ocl_keypoints_set_column (first, "old", "x", 1);
  ocl_keypoints_set_column (first, "resized", "abc", 3);
  ocl_keypoints_set_column (second, "resized", "de", 1);
  ocl_keypoints_set_column (second, OCL_COLUMN_DEPTH, (float[]){ 4, 5 }, sizeof (float));
  ocl_keypoints_set_column (empty, "old", NULL, 0);
  ocl_keypoints_set_column (empty, "sizeless", NULL, 0);

  g_autoptr (OclKeypoints) both = ocl_keypoints_concatenate (first, second);
  g_autoptr (OclKeypoints) all = ocl_keypoints_concatenate (both, empty);
  const float *depths = ocl_keypoints_get_column (all, OCL_COLUMN_DEPTH);
  fail_unless (all->count == 3 && all->columns->len == 3);
  fail_unless (isnan (depths[0]) && depths[1] == 4 && depths[2] == 5);
  fail_unless (memcmp (ocl_keypoints_get_column (all, "old"), "x\0\0", 3) == 0);
  fail_unless (memcmp (ocl_keypoints_get_column (all, "resized"), "\0de", 3) == 0);
}
GST_END_TEST

static Suite *
mapping_suite (void)
{
  Suite *suite = suite_create ("mapping");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_singular_matrices_are_refused);
  tcase_add_test (tcase, test_a_scene_point_keeps_its_ray);
  tcase_add_test (tcase, test_a_planar_motion_follows_both_frames);
  tcase_add_test (tcase, test_a_model_widens_only_if_it_must);
  tcase_add_test (tcase, test_a_small_motion_follows_a_lens);
  tcase_add_test (tcase, test_epipolar_models_follow);
  tcase_add_loop_test (tcase, test_columns_move_with_their_points, 0, 2);
  tcase_add_test (tcase, test_concatenating_fills_what_one_side_lacks);
  return suite;
}

GST_CHECK_MAIN (mapping)
