#include "opencl/geometry/camera/undistortion.h"
#include "tests/support/calibrations.h"
#include "tests/support/fixture.h"

#include <math.h>

static OclMapping
get_mapping (const OclCalibration *calibration, gboolean rectify, OclFit fit)
{
  OclMapping mapping;

  assert_ok (ocl_undistortion_get_mapping (calibration, rectify, fit, &mapping, &error));
  return mapping;
}

static void
assert_refused (const OclCalibration *calibration, OclFit fit, const char *cause)
{
  g_autoptr (GError) error = NULL;
  OclMapping mapping;

  ck_assert (!ocl_undistortion_get_mapping (calibration, TRUE, fit, &mapping, &error));
  ck_assert_msg (strstr (error->message, cause), "%s", error->message);
}

static OclPoint
project (const OclCamera *camera, const double point[3])
{
  const double *t = camera->translation;
  double p[3];

  ocl_matrix_apply_to_vector (camera->rotation, point, p);
  OclPoint ray = { (p[0] + t[0]) / (p[2] + t[2]), (p[1] + t[1]) / (p[2] + t[2]) };
  return ocl_matrix_apply (&camera->matrix, ocl_lens_distort (&camera->lens, ray));
}

/* How far the outline of one picture stays inside the other, in the other's pixels. */
static double
find_margin (const OclMapping *mapping, OclPoint (*apply) (const OclMapping *, OclPoint))
{
  int right = mapping->width - 1, bottom = mapping->height - 1;
  double margin = INFINITY;

  for (int y = 0; y <= bottom; y++) {
    for (int x = 0; x <= right; x += y == 0 || y == bottom ? 1 : right) {
      OclPoint p = apply (mapping, (OclPoint){ x, y });
      double inside = MIN (MIN (p.x, right - p.x), MIN (p.y, bottom - p.y));
      margin = isnan (p.x) ? -INFINITY : MIN (margin, inside);
    }
  }
  return margin;
}

GST_START_TEST (test_fits_are_tight)
{
  static const char *const files[] = { "opencv.yml", "ros.yaml", "gyroflow.json" };
  OclCalibration calibration = support_load_calibration (files[__i__], 0);
  OclMapping crop = get_mapping (&calibration, FALSE, OCL_FIT_CROP);
  OclMapping all = get_mapping (&calibration, FALSE, OCL_FIT_ALL);
  OclMapping plain = get_mapping (&calibration, FALSE, OCL_FIT_CALIBRATION);

  ck_assert (fabs (find_margin (&crop, ocl_mapping_apply_inverse)) < 0.01);
  ck_assert (fabs (find_margin (&all, ocl_mapping_apply)) < 0.01);
  ck_assert (ocl_matrix_equal (plain.matrix, calibration.has_projection
                                                 ? calibration.projection
                                                 : calibration.camera.matrix));
  /* Pixels keep their shape. */
  ck_assert (fabs (crop.matrix.m[0] / crop.matrix.m[4] - plain.matrix.m[0] / plain.matrix.m[4]) <
             1e-9);
}
GST_END_TEST

/* The first lens folds over inside its picture, and the second sees more than 180 degrees. */
GST_START_TEST (test_fits_of_lenses_without_a_ray_for_every_pixel)
{
  const double intrinsics[] = { __i__ ? 60 : 150, __i__ ? 60 : 150, 159.5, 119.5 };
  const double coefficients[] = { __i__ ? 0 : -1.0 / 3, 0, 0, 0 };
  const OclCalibrationSource source = {
    .intrinsics = intrinsics, .coefficients = coefficients, .n_coefficients = 4, .model = __i__
  };
  const OclPicture picture = { 320, 240, 1 };
  OclCalibration calibration;

  assert_ok (ocl_calibration_read (&calibration, &source, picture, &error));
  assert_ok (ocl_calibration_resize (&calibration, picture, &error));

  OclMapping crop = get_mapping (&calibration, FALSE, OCL_FIT_CROP);
  OclMapping all = get_mapping (&calibration, FALSE, OCL_FIT_ALL);
  double widest = __i__ ? tan (OCL_FIT_MAX_DEGREES * G_PI / 180) : 1;
  ck_assert (find_margin (&crop, ocl_mapping_apply_inverse) >= 0);
  ck_assert (fabs (all.matrix.m[4] * widest - 119.5) < 0.5);
}
GST_END_TEST

/* A point of the scene has one row in both pictures, and its disparity gives its depth. */
GST_START_TEST (test_rows_of_a_camchain_line_up)
{
  OclCalibration raw[2];
  OclMapping mappings[2];
  OclCamera ideal[2];

  for (guint v = 0; v < 2; v++) {
    raw[v] = support_load_calibration ("camchain.yaml", v);
    mappings[v] = get_mapping (&raw[v], TRUE, __i__);
    ideal[v] = ocl_camera_map (&raw[v].camera, &mappings[v]);
    ck_assert (ideal[v].rotation.m[0] > 0.9 && ideal[v].rotation.m[4] > 0.9);
    if (__i__ != OCL_FIT_CALIBRATION)
      ck_assert (find_margin (&mappings[v], __i__ == OCL_FIT_CROP ? ocl_mapping_apply_inverse
                                                                  : ocl_mapping_apply) > -0.01);
  }
  ck_assert (fabs (ideal[0].translation[0] - ideal[1].translation[0] - 0.12) < 1e-6);

  for (int i = 0; i < 20; i++) {
    double point[3] = { 0, 0, support_random_double (2, 9) };
    for (int axis = 0; axis < 2; axis++)
      point[axis] = support_random_double (-0.8, 0.8);
    OclPoint left = ocl_mapping_apply (&mappings[0], project (&raw[0].camera, point));
    OclPoint right = ocl_mapping_apply (&mappings[1], project (&raw[1].camera, point));
    OclPoint direct = project (&ideal[1], point);

    ocl_matrix_apply_to_vector (ideal[0].rotation, point, point);
    ck_assert (fabs (left.y - right.y) < 1e-5);
    ck_assert (hypot (direct.x - right.x, direct.y - right.y) < 1e-5);
    ck_assert (fabs (ideal[0].matrix.m[0] * 0.12 / (left.x - right.x) - point[2]) < 1e-4);
  }
}
GST_END_TEST

GST_START_TEST (test_a_first_camera_on_the_right_stays_upright)
{
  OclCalibration calibration = support_load_calibration ("camchain.yaml", 0);

  calibration.partner.translation[0] *= -1;
  OclMapping mapping = get_mapping (&calibration, TRUE, OCL_FIT_CALIBRATION);
  ck_assert (mapping.rotation.m[0] > 0.9 && mapping.rotation.m[4] > 0.9);
}
GST_END_TEST

GST_START_TEST (test_ros_projection_gives_the_baseline)
{
  OclCalibration calibration = support_load_calibration ("ros.yaml", 0);
  OclMapping mapping = get_mapping (&calibration, TRUE, OCL_FIT_CALIBRATION);
  OclCamera ideal = ocl_camera_map (&calibration.camera, &mapping);
  const double point[3] = { 0.3, -0.2, 2 };
  OclPoint seen = ocl_mapping_apply (&mapping, project (&calibration.camera, point));

  ck_assert (hypot (ideal.translation[0] + 0.12, ideal.translation[2]) < 1e-9);
  ck_assert (hypot (seen.x - (230 * 0.3 + 158 * 2 - 27.6) / 2, seen.y - (121 - 23)) < 1e-6);
}
GST_END_TEST

GST_START_TEST (test_what_cannot_be_rectified)
{
  OclCalibration single = support_load_calibration ("sensor.yaml", 0);
  OclCalibration ros = support_load_calibration ("ros.yaml", 0);
  OclCalibration pair = support_load_calibration ("camchain.yaml", 0);

  assert_refused (&single, OCL_FIT_CALIBRATION, "rectify=true needs");
  assert_refused (&ros, OCL_FIT_CROP, "only one camera of a pair");
  pair.partner = pair.camera;
  assert_refused (&pair, OCL_FIT_CALIBRATION, "side by side");
}
GST_END_TEST

static Suite *
undistortion_suite (void)
{
  Suite *suite = suite_create ("undistortion");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_fits_are_tight, 0, 3);
  tcase_add_loop_test (tcase, test_fits_of_lenses_without_a_ray_for_every_pixel, 0, 2);
  tcase_add_loop_test (tcase, test_rows_of_a_camchain_line_up, 0, OCL_FIT_ALL + 1);
  tcase_add_test (tcase, test_a_first_camera_on_the_right_stays_upright);
  tcase_add_test (tcase, test_ros_projection_gives_the_baseline);
  tcase_add_test (tcase, test_what_cannot_be_rectified);
  return suite;
}

GST_CHECK_MAIN (undistortion)
