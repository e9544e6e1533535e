#include "opencl/geometry/camera/lens.h"
#include "tests/support/fixture.h"

#include <math.h>

static double
distance (OclPoint a, OclPoint b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static OclLens
random_lens (OclLensModel model, double strength)
{
  static const int counts[] = { 5, 8, 14 };
  double k[OCL_LENS_MAX_COEFFICIENTS];

  for (gsize i = 0; i < G_N_ELEMENTS (k); i++) {
    gboolean is_tangential = model == OCL_LENS_RADIAL_TANGENTIAL && (i == 2 || i == 3 || i >= 8);
    k[i] = support_random_double (-strength, strength) * (is_tangential ? 0.05 : 1);
  }
  return ocl_lens_new (model, k,
                       model == OCL_LENS_EQUIDISTANT ? 4 : counts[support_random_int (0, 2)]);
}

static OclPoint
random_point (double limit)
{
  double x = support_random_double (-limit, limit);
  return (OclPoint){ x, support_random_double (-limit, limit) };
}

/* The expected points are those of OpenCV's projectPoints() and fisheye::projectPoints(). */
GST_START_TEST (test_known_points)
{
  const double k[] = { -0.2, 0.1,  0.01,  -0.02, 0.03,  0.04, -0.05,
                       0.06, 0.01, -0.02, 0.03,  0.015, 0.1,  -0.07 };
  OclLens tilted = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, k, 14);
  OclLens rational = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, k, 8);
  OclLens fisheye = ocl_lens_new (OCL_LENS_EQUIDISTANT, k, 4);
  OclPoint ray = { 0.5, -0.3 }, centre = { 0, 0 };

  ck_assert (distance (ocl_lens_distort (&rational, ray),
                       (OclPoint){ 0.447810112053, -0.269366067232 }) < 1e-11);
  ck_assert (distance (ocl_lens_distort (&tilted, ray),
                       (OclPoint){ 0.452626737398, -0.257058349239 }) < 1e-11);
  ck_assert (distance (ocl_lens_distort (&fisheye, ray),
                       (OclPoint){ 0.430997063322, -0.258598237993 }) < 1e-11);
  ck_assert (distance (ocl_lens_distort (&fisheye, centre), centre) == 0);
  ck_assert (distance (ocl_lens_undistort (&fisheye, centre), centre) == 0);
}
GST_END_TEST

/* Every ray that a lens shows is found again, and whatever is found is shown there. */
GST_START_TEST (test_round_trips)
{
  int shown = 0, lost = 0, wrong = 0;

  for (int i = 0; i < 20000; i++) {
    OclLens lens = random_lens (__i__, i % 2 ? 0.05 : 0.5);
    OclPoint ray = random_point (1.5), distorted = ocl_lens_distort (&lens, ray);
    if (distance (distorted, (OclPoint){ 0 }) < 5) {
      OclPoint found = ocl_lens_undistort (&lens, distorted);
      shown++;
      lost += isnan (found.x);
      wrong += distance (found, ray) > 1e-5;
    }

    OclPoint point = random_point (1.5), found = ocl_lens_undistort (&lens, point);
    wrong += !isnan (found.x) && !(distance (ocl_lens_distort (&lens, found), point) < 1e-9);
  }
  ck_assert_int_eq (wrong, 0);
  ck_assert_int_gt (shown, 10000);
  /* A few rays, just inside a fold, are beyond the solver. */
  ck_assert_int_lt (lost, shown / 1000);
}
GST_END_TEST

GST_START_TEST (test_a_ray_does_not_depend_on_the_other_points)
{
  OclLens lens = random_lens (__i__, 0.5);
  OclPoint points[101], rays[G_N_ELEMENTS (points)];

  for (gsize i = 0; i < G_N_ELEMENTS (points); i++)
    rays[i] = points[i] = i % 10 == 9 ? (OclPoint){ NAN, INFINITY } : random_point (1);
  ocl_lens_undistort_points (&lens, rays, G_N_ELEMENTS (rays));
  for (gsize i = 0; i < G_N_ELEMENTS (points); i++) {
    OclPoint alone = ocl_lens_undistort (&lens, points[i]);
    ck_assert (isnan (alone.x) ? isnan (rays[i].x) : i % 10 != 9 && distance (alone, rays[i]) == 0);
  }
}
GST_END_TEST

/* r - r^3 / 3 rises to 2/3 at r = 1. The second lens comes back to 0.7 far beyond its fold. */
GST_START_TEST (test_nothing_beyond_the_fold)
{
  OclLens cubic = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (const double[]){ -1.0 / 3 }, 1);
  OclLens wave = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (const double[]){ -0.4, 0.04 }, 2);
  OclLens fisheye = ocl_lens_new (OCL_LENS_EQUIDISTANT, (const double[]){ -1.0 / 3 }, 1);
  OclLens plain = ocl_lens_new (OCL_LENS_EQUIDISTANT, NULL, 0);

  ck_assert (fabs (ocl_lens_get_fold (&cubic) - 1) < 1e-9);
  ck_assert (isfinite (ocl_lens_distort (&cubic, (OclPoint){ 0.999, 0 }).x));
  ck_assert (isnan (ocl_lens_distort (&cubic, (OclPoint){ 1.001, 0 }).x));
  ck_assert (ocl_lens_undistort (&cubic, (OclPoint){ 0, 0.6666 }).y > 0.99);
  ck_assert (isnan (ocl_lens_undistort (&cubic, (OclPoint){ 0, 0.6667 }).y));
  ck_assert (isnan (ocl_lens_undistort (&wave, (OclPoint){ 0.7, 0 }).x));

  ck_assert (isfinite (ocl_lens_distort (&fisheye, (OclPoint){ tan (0.999), 0 }).x));
  ck_assert (isnan (ocl_lens_distort (&fisheye, (OclPoint){ tan (1.001), 0 }).x));
  ck_assert (ocl_lens_undistort (&plain, (OclPoint){ 1.57, 0 }).x > 1000);
  ck_assert (isnan (ocl_lens_undistort (&plain, (OclPoint){ 1.58, 0 }).x));
}
GST_END_TEST

/* The lens 1 / (1 + r^2 / 4), with one more factor above and below. Their roots lie near r = 0.6:
 * in either order, as a pair of complex roots, and too far apart to be a flaw of the fit. */
GST_START_TEST (test_a_narrow_pole_is_no_fold)
{
  const double ratios[] = { 1 + 1e-5, 1 - 1e-5, 1 + 1e-8, 1.1 };
  const double a = -1 / 0.36, b = a * ratios[__i__], e = a * a * (1 + 1e-6);
  const double real[] = { b, 0, 0, 0, 0, a + 0.25, a / 4, 0 };
  const double pair[] = { a + b, e * ratios[__i__], 0, 0, 0, 2 * a + 0.25, e + a / 2, e / 4 };
  OclLens lens = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, __i__ == 2 ? pair : real, 8);

  if (__i__ == 3) {
    ck_assert (ocl_lens_get_fold (&lens) < 0.36);
    return;
  }
  ck_assert (fabs (ocl_lens_get_fold (&lens) - 4) < 0.01);
  for (int i = 0; i < 100000; i++) {
    OclPoint ray = { i * 1e-5, 0 }, ideal = { ray.x / (1 + ray.x * ray.x / 4), 0 };
    double off = distance (ocl_lens_undistort (&lens, ideal), ray);
    double back = distance (ocl_lens_undistort (&lens, ocl_lens_distort (&lens, ray)), ray);
    if (!(off < 0.004 && back < 1e-8))
      ck_abort_msg ("At %g, the ray is %g off and comes back %g off", ray.x, off, back);
  }
}
GST_END_TEST

GST_START_TEST (test_no_part_is_mirrored)
{
  const double step = 1e-6;
  int mirrored = 0;

  for (int i = 0; i < 20000; i++) {
    OclLens lens = random_lens (__i__, 0.5);
    OclPoint ray = random_point (2), at = ocl_lens_distort (&lens, ray);
    OclPoint right = ocl_lens_distort (&lens, (OclPoint){ ray.x + step, ray.y });
    OclPoint below = ocl_lens_distort (&lens, (OclPoint){ ray.x, ray.y + step });
    mirrored += (right.x - at.x) * (below.y - at.y) < (right.y - at.y) * (below.x - at.x);
  }
  /* The search for the fold may step over a ring that is less than half a degree wide. */
  ck_assert_int_le (mirrored, 2);
}
GST_END_TEST

static Suite *
lens_suite (void)
{
  Suite *suite = suite_create ("lens");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_known_points);
  tcase_add_loop_test (tcase, test_round_trips, 0, 2);
  tcase_add_loop_test (tcase, test_a_ray_does_not_depend_on_the_other_points, 0, 2);
  tcase_add_test (tcase, test_nothing_beyond_the_fold);
  tcase_add_loop_test (tcase, test_a_narrow_pole_is_no_fold, 0, 4);
  tcase_add_loop_test (tcase, test_no_part_is_mirrored, 0, 2);
  return suite;
}

GST_CHECK_MAIN (lens)
