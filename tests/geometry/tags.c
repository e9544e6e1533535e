#include "opencl/geometry/tags/tag.h"
#include "tests/support/fixture.h"

#define SIZE 0.2

/* Clockwise by a quarter. */
static guint64
turn_code (guint64 code, int n)
{
  guint64 turned = 0;

  for (int bit = 0; bit < n * n; bit++)
    turned |= (code >> bit & 1) << (bit % n * n + n - 1 - bit / n);
  return turned;
}

GST_START_TEST (test_the_stated_distances_are_those_of_the_codes)
{
  const OclTagFamily *family = ocl_tag_family_get (__i__);
  int least = G_MAXINT;

  for (int id = 0; id < family->n_codes; id++) {
    guint64 code = family->codes[id];
    for (int turn = 0; turn < 4; turn++, code = turn_code (code, family->bits)) {
      for (int other = 0; other < id + (turn > 0); other++)
        least = MIN (least, __builtin_popcountll (code ^ family->codes[other]));
    }

    int count = id + 1, correctable = ocl_tag_family_get_correctable (family, count);
    fail_unless (2 * correctable < least);
    if (count == 50 || count == 100 || count == 250 || count == family->n_codes)
      fail_unless_equals_int (correctable, (least - 1) / 2);
  }
  fail_unless (2 * family->usual_hamming < least);
}
GST_END_TEST

static OclTag
view_tag (const OclCamera *camera, const OclRigid *pose, double noise)
{
  static const OclVector square[] = { { -1, -1, 0 }, { 1, -1, 0 }, { 1, 1, 0 }, { -1, 1, 0 } };
  OclTag tag = { 0 };

  for (int i = 0; i < 4; i++) {
    OclVector p = ocl_rigid_apply (pose, ocl_vector_scale (square[i], SIZE / 2));
    tag.corners[i] = ocl_matrix_apply (
        &camera->matrix, ocl_lens_distort (&camera->lens, (OclPoint){ p.x / p.z, p.y / p.z }));
    tag.corners[i].x += noise * support_random_double (-1, 1);
    tag.corners[i].y += noise * support_random_double (-1, 1);
  }
  ocl_tag_find_pose (&tag, camera, SIZE);
  return tag;
}

static double
compare_rotations (OclMatrix a, OclMatrix b)
{
  double worst = 0;

  for (int i = 0; i < 9; i++)
    worst = MAX (worst, fabs (a.m[i] - b.m[i]));
  return worst;
}

static const OclMatrix intrinsics = { { 500, 0, 320, 0, 520, 240, 0, 0, 1 } };

GST_START_TEST (test_the_pose_is_exact_through_each_lens)
{
  const OclLens lenses[] = {
    { 0 },
    ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.28, 0.07, 2e-3, -1e-3 }, 4),
    ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL,
                  (double[]){ 0.5, -0.1, 1e-3, 2e-3, 0.01, 0.8, 0.02, 0.01, 4e-3, -2e-3, 3e-3, 1e-3,
                              0.02, -0.01 },
                  14),
    ocl_lens_new (OCL_LENS_EQUIDISTANT, (double[]){ -0.02, 0.01, 0, 0 }, 4),
  };

  for (int i = 0; i < 600; i++) {
    OclCamera camera = { .matrix = intrinsics, .lens = lenses[i % G_N_ELEMENTS (lenses)] };
    double distance = exp (support_random_double (-0.7, 2.5)), tilt = i < 4 ? 0 : 0.5;
    OclVector lean = { support_random_double (-tilt, tilt), support_random_double (-tilt, tilt),
                       0 };
    OclVector place = { support_random_double (-0.5, 0.5), support_random_double (-0.4, 0.4), 1 };
    OclRigid truth = { ocl_matrix_multiply (ocl_matrix_from_turn (lean),
                                            ocl_matrix_from_turn ((OclVector){
                                                0, 0, support_random_double (-20, 20) })),
                       ocl_vector_scale (place, distance) };
    OclTag tag = view_tag (&camera, &truth, 0);
    OclVector miss = ocl_vector_add (tag.pose.translation, -1, truth.translation);

    fail_unless (tag.size == SIZE && tag.ambiguity < 0.01, "ambiguity %g", tag.ambiguity);
    fail_unless (sqrt (ocl_vector_dot (miss, miss)) < 1e-5 * distance);
    fail_unless (compare_rotations (tag.pose.rotation, truth.rotation) < 1e-3);
  }
}
GST_END_TEST

/* Far away, noise often picks the wrong one of the two tilts. */
GST_START_TEST (test_ambiguity_tells_when_the_tilt_may_be_wrong)
{
  OclCamera camera = { .matrix = intrinsics };
  int wrong = 0, sure_and_wrong = 0, sure_and_near = 0;

  for (int i = 0; i < 20000; i++) {
    gboolean is_near = i % 2;
    OclRigid truth = { ocl_matrix_from_turn ((OclVector){ 0.5, 0.2, 0 }),
                       { 0.1, 0, is_near ? 0.7 : 6 } };
    OclTag tag = view_tag (&camera, &truth, 0.3);
    gboolean is_wrong = compare_rotations (tag.pose.rotation, truth.rotation) > 0.4;

    fail_unless (tag.ambiguity >= 0 && tag.ambiguity <= 1);
    wrong += is_wrong;
    sure_and_wrong += is_wrong && tag.ambiguity < 0.2;
    sure_and_near += is_near && !is_wrong && tag.ambiguity < 0.2;
  }
  fail_unless (wrong > 500 && sure_and_wrong < wrong / 10, "%d of %d", sure_and_wrong, wrong);
  fail_unless_equals_int (sure_and_near, 10000);
}
GST_END_TEST

GST_START_TEST (test_a_corner_without_a_ray_gives_no_pose)
{
  OclCamera camera = { .matrix = intrinsics,
                       .lens = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.5 }, 1) };
  OclTag tag = { .corners = { { 500, 200 }, { 640, 200 }, { 640, 340 }, { 500, 340 } }, .size = 1 };

  ocl_tag_find_pose (&tag, &camera, SIZE);
  fail_unless (tag.size == 0);
}
GST_END_TEST

/* The pose that a tag carries into a rectified picture is the one that its corners give there. */
GST_START_TEST (test_rectifying_turns_the_pose)
{
  OclCamera camera = { .matrix = intrinsics,
                       .lens = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.1 }, 1) };
  OclRigid truth = { ocl_matrix_from_turn ((OclVector){ 0.5, 0.2, 1 }), { 0.1, 0, 1 } };
  OclTag carried = view_tag (&camera, &truth, 0);
  OclMapping mapping;

  fail_unless (ocl_mapping_from_lens (&mapping, intrinsics, &camera.lens,
                                      ocl_matrix_from_turn ((OclVector){ 0, 0.1, 0.05 }),
                                      intrinsics, 640, 480));
  fail_unless (ocl_tag_map (&carried, &mapping));

  OclCamera rectified = ocl_camera_map (&camera, &mapping);
  OclTag found = carried;
  ocl_tag_find_pose (&found, &rectified, SIZE);
  fail_unless (compare_rotations (found.pose.rotation, carried.pose.rotation) < 1e-5);
  fail_unless (fabs (found.pose.translation.x - carried.pose.translation.x) < 1e-5);
}
GST_END_TEST

static Suite *
tags_suite (void)
{
  Suite *suite = suite_create ("tags");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_the_stated_distances_are_those_of_the_codes, 0,
                       OCL_N_TAG_FAMILIES);
  tcase_add_test (tcase, test_the_pose_is_exact_through_each_lens);
  tcase_add_test (tcase, test_ambiguity_tells_when_the_tilt_may_be_wrong);
  tcase_add_test (tcase, test_a_corner_without_a_ray_gives_no_pose);
  tcase_add_test (tcase, test_rectifying_turns_the_pose);
  return suite;
}

GST_CHECK_MAIN (tags)
