/* Calibrations that describe several cameras, or several pictures of one. */
#include "opencl/geometry/camera/framing.h"
#include "opencl/geometry/camera/undistortion.h"
#include "tests/support/calibrations.h"
#include "tests/support/fixture.h"

#include <math.h>

#define CAMERA                                                                                     \
  "camera_matrix: [800, 0, 640, 0, 800, 480, 0, 0, 1]\ndist_coeffs: [-0.3, 0.1, 0, 0, 0]\n"
#define SIZED CAMERA "image_width: 1280\nimage_height: 960\n"
#define WINDOW "roi: {x_offset: 100, y_offset: 60, height: 480, width: 640}\n"
#define PROFILE                                                                                    \
  "calib_dimension: {w: 3840, h: 2160}\nidentifier: a-3840x2160@50000-no-eis\n"                    \
  "fisheye_params: {camera_matrix: [1800, 0, 1900, 0, 1800, 1060, 0, 0, 1], "                      \
  "distortion_coeffs: [0, 0, 0, 0]}\n"
#define MODES                                                                                      \
  "compatible_settings:\n"                                                                         \
  "- {width: 1920, height: 1080, identifier: a-1920x1080@50000-no-eis}\n"                          \
  "- {width: 1920, height: 1080, identifier: a-1920x1080@50000-hsboost, crop: 0.75}\n"             \
  "- {width: 1920, height: 1080, identifier: a-1920x1080@25000-hsboost, crop: 0.75}\n"             \
  "- {width: 1280, height: 720, crop: 0.5}\n"

/* A text of one line is the name of a file. */
static OclNode *
open_document (const char *text)
{
  g_autofree char *path = text ? support_calibration_path (text) : NULL;
  OclNode *document = NULL;

  if (text)
    assert_ok (document = strchr (text, '\n') ? ocl_document_parse (text, strlen (text), &error)
                                              : ocl_document_load (path, &error));
  return document;
}

static gboolean
read_for (OclCalibration *calibration, const char *text, const char *second,
          OclCalibrationSource source, OclPicture picture, GError **error)
{
  g_autoptr (OclNode) document = open_document (text), partner = open_document (second);
  OclFraming framing = { picture, picture.width, picture.height, OCL_MATRIX_IDENTITY };

  source.document = document;
  source.partner = partner;
  return ocl_framing_read_calibration (&framing, OCL_CALIBRATED_AUTO, &source, &(OclFirstSize){ 0 },
                                       calibration, error);
}

static void
assert_message (const GError *error, const char *cause)
{
  ck_assert_msg (error && strstr (error->message, cause), "Expected \"%s\", got \"%s\"", cause,
                 error ? error->message : "no error");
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

/* With every fit, a point has one row in both views, and the disparity of a baseline of 0.12. */
GST_START_TEST (test_rigs_are_rectified)
{
  static const struct {
    const char *file, *partner;
    guint left;
    int width, height;
    double right_fx;
  } rigs[] = {
    { "intrinsics.yml", "extrinsics.yml", 0, 320, 240, 245 },
    { "sensor.yaml", "sensor-right.yaml", 0, 320, 240, 245 },
    { "ros-echo.txt", "ros.yaml", 0, 320, 240, 250.5 },
    { "kitti.txt", NULL, 0, 316, 200, 230 },
    { "kitti.txt", NULL, 2, 316, 200, 230 },
    { "230 0 158 0 0 230 101 0 0 0 1 0\n230 0 158 -27.6 0 230 101 0 0 0 1 0", NULL, 0, 316, 200,
      230 },
    { "kitti-raw.txt", NULL, 0, 320, 240, 245 },
    { "kitti-raw.txt", NULL, 0, 316, 200, 230 },
    { "kitti-raw.txt", NULL, 0, 158, 100, 115 },
    { NULL, NULL, 0, 320, 240, 230 },
  };
  const double point[3] = { 0.5, -0.3, 4 }, intrinsics[] = { 230, 230, 158, 121 };

  for (gsize i = 0; i < G_N_ELEMENTS (rigs); i++) {
    OclCalibrationSource source = { .intrinsics = intrinsics, .baseline = 0.12, .rectify = TRUE };
    OclCalibration calibration;
    OclMapping mapping;
    OclPoint seen[2];

    for (guint v = 0; v < 2; v++) {
      source.camera = rigs[i].left + v;
      assert_ok (read_for (&calibration, rigs[i].file, rigs[i].partner, source,
                           (OclPicture){ rigs[i].width, rigs[i].height, 1 }, &error));
      assert_ok (ocl_undistortion_get_mapping (&calibration, TRUE, __i__, &mapping, &error));
      seen[v] = ocl_mapping_apply (&mapping, project (&calibration.camera, point));
    }

    OclCamera ideal = ocl_camera_map (&calibration.camera, &mapping);
    const double *r = ideal.rotation.m;
    double depth = r[6] * point[0] + r[7] * point[1] + r[8] * point[2] + ideal.translation[2];
    double baseline = (seen[0].x - seen[1].x) * depth / ideal.matrix.m[0];
    ck_assert (fabs (calibration.camera.matrix.m[0] - rigs[i].right_fx) < 1e-9);
    ck_assert_msg (fabs (seen[0].y - seen[1].y) < 1e-3 && fabs (baseline - 0.12) < 1e-5,
                   "Rig %zu has rows %g and %g, and a baseline of %g", i, seen[0].y, seen[1].y,
                   baseline);
  }
}
GST_END_TEST

GST_START_TEST (test_wrong_rigs)
{
  static const struct {
    const char *file, *partner;
    guint camera;
    const char *cause;
  } cases[] = {
    { "intrinsics.yml", NULL, 0, "Set partner" },
    { "intrinsics.yml", "opencv.yml", 0, "in the partner file, R is missing" },
    { "intrinsics.yml", "extrinsics.yml", 2, "no camera 2" },
    { "sensor.yaml", "sensor-right.yaml", 2, "no camera 2" },
    { "sensor.yaml", "sensor.yaml", 0, "the same place" },
    { "sensor-right.yaml", "sensor.yaml", 1, "the left one" },
    { "opencv.yml", "opencv.xml", 0, "must both give their camera's pose" },
    { "camchain.yaml", "sensor.yaml", 0, "takes no partner" },
    { "kitti.txt", NULL, 4, "P4 is missing" },
    { CAMERA, NULL, 0, "far from the middle of a 320x240 picture" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    OclCalibration calibration;
    read_for (&calibration, cases[i].file, cases[i].partner,
              (OclCalibrationSource){ .camera = cases[i].camera, .rectify = TRUE },
              (OclPicture){ 320, 240, 1 }, &error);
    assert_message (error, cases[i].cause);
  }
}
GST_END_TEST

GST_START_TEST (test_pictures_of_one_camera)
{
  static const struct {
    const char *text, *mode;
    OclPicture picture;
    double fx, fy, cx, cy;
  } cases[] = {
    { CAMERA, NULL, { 1280, 960, 1 }, 800, 800, 640, 480 },
    { CAMERA "imageSize: [1280, 960]\n", NULL, { 320, 240, 1 }, 200, 200, 159.625, 119.625 },
    { SIZED WINDOW, NULL, { 640, 480, 1 }, 800, 800, 540, 420 },
    { SIZED WINDOW, NULL, { 1280, 960, 1 }, 800, 800, 640, 480 },
    { SIZED WINDOW "binning_x: 2\nbinning_y: 2\n",
      NULL,
      { 320, 240, 1 },
      400,
      400,
      269.75,
      209.75 },
    { SIZED "binning_x: 1\nbinning_y: 2\n", NULL, { 1280, 480, 1 }, 800, 400, 640, 239.75 },
    { PROFILE, NULL, { 1920, 1080, 1 }, 900, 900, 960, 540 },
    { PROFILE "asymmetrical: true\n", NULL, { 3840, 2160, 1 }, 1800, 1800, 1900, 1060 },
    { PROFILE "crop: 0.9\n", NULL, { 3840, 2160, 1 }, 2000, 2000, 1920, 1080 },
    { PROFILE, NULL, { 2704, 1520, 1 }, 1267.5, 1520 / 1.2, 1352, 760 },
    { PROFILE, NULL, { 1440, 1080, 4.0 / 3 }, 675, 900, 720, 540 },
    { PROFILE MODES, NULL, { 3840, 2160, 1 }, 1800, 1800, 1920, 1080 },
    { PROFILE MODES, NULL, { 1280, 720, 1 }, 1200, 1200, 640, 360 },
    { PROFILE MODES, "no-eis", { 1920, 1080, 1 }, 900, 900, 960, 540 },
    { PROFILE MODES, "hsboost", { 1920, 1080, 1 }, 1200, 1200, 960, 540 },
    { PROFILE MODES, "a-1920x1080@25000-hsboost", { 960, 540, 1 }, 600, 600, 480, 270 },
    { PROFILE MODES, "0.5", { 960, 540, 1 }, 900, 900, 480, 270 },
  };
  g_autoptr (GError) other_shape = NULL, other_mode = NULL;
  OclCalibration calibration;
  const double *m = calibration.camera.matrix.m;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    assert_ok (read_for (&calibration, cases[i].text, NULL,
                         (OclCalibrationSource){ .mode = cases[i].mode }, cases[i].picture,
                         &error));
    ck_assert_msg (hypot (m[0] - cases[i].fx, m[4] - cases[i].fy) < 1e-6 &&
                       hypot (m[2] - cases[i].cx, m[5] - cases[i].cy) < 1e-6,
                   "Case %zu gives %g %g %g %g", i, m[0], m[4], m[2], m[5]);
    ck_assert_str_eq (calibration.doubt, "");
  }

  assert_ok (read_for (&calibration, PROFILE MODES, NULL, (OclCalibrationSource){ 0 },
                       (OclPicture){ 1920, 1080, 1 }, &error));
  ck_assert (m[0] == 900);
  ck_assert (g_str_has_suffix (calibration.doubt, "one of no-eis (crop 1), hsboost (crop 0.75)"));

  read_for (&calibration, PROFILE, NULL, (OclCalibrationSource){ 0 }, (OclPicture){ 1440, 1080, 1 },
            &other_shape);
  assert_message (other_shape, "another aspect ratio");
  read_for (&calibration, PROFILE MODES, NULL, (OclCalibrationSource){ .mode = "hsboost" },
            (OclPicture){ 3840, 2160, 1 }, &other_mode);
  assert_message (other_mode, "only no-eis (crop 1)");
}
GST_END_TEST

static Suite *
rigs_suite (void)
{
  Suite *suite = suite_create ("rigs");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_rigs_are_rectified, OCL_FIT_CALIBRATION, OCL_FIT_ALL + 1);
  tcase_add_test (tcase, test_wrong_rigs);
  tcase_add_test (tcase, test_pictures_of_one_camera);
  return suite;
}

GST_CHECK_MAIN (rigs)
