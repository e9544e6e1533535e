#include "opencl/geometry/camera/undistortion.h"
#include "tests/support/calibrations.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/warping.h"

#include <glib/gstdio.h>
#include <math.h>

#define GRAY support_video_caps ("GRAY8", 320, 240)
#define NUMBERS "intrinsics=<250.5,251,161.25,118.5> distortion=<-0.25,0.0625,0.001,0.00001>"

static const char *
with_file (const char *name, const char *properties)
{
  g_autofree char *path = support_calibration_path (name);
  return support_printf ("clundistort name=it calibration=\"%s\" %s", path, properties);
}

static RefImage *
expect (const RefImage *picture, const char *name, guint camera, gboolean rectify, OclFit fit)
{
  OclCalibration calibration = support_load_calibration (name, camera);
  OclWarpParams params = { .border =
                               fit == OCL_FIT_CROP ? OCL_BORDER_REPLICATE : OCL_BORDER_CONSTANT };
  OclMapping mapping;

  assert_ok (ocl_calibration_resize (&calibration,
                                     (OclPicture){ picture->width, picture->height, 1 }, &error));
  assert_ok (ocl_undistortion_get_mapping (&calibration, rectify, fit, &mapping, &error));
  return support_warp (picture, &mapping, &params);
}

GST_START_TEST (test_pictures)
{
  static const struct {
    const char *file, *properties;
    guint camera;
    gboolean rectify;
    OclFit fit;
  } cases[] = {
    { "opencv.yml", NULL, 0, FALSE, OCL_FIT_CALIBRATION },
    { "opencv.yml", "fit=all", 0, FALSE, OCL_FIT_ALL },
    { "ros.yaml", "rectify=true", 0, TRUE, OCL_FIT_CALIBRATION },
    { "camchain.yaml", "camera=1 rectify=true fit=crop", 1, TRUE, OCL_FIT_CROP },
  };
  const char *file = cases[__i__].file, *properties = cases[__i__].properties;
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  g_autoptr (RefImage) expected =
      expect (picture, file, cases[__i__].camera, cases[__i__].rectify, cases[__i__].fit);
  g_autoptr (GstSample) sample =
      support_process (properties ? with_file (file, properties) : "clundistort " NUMBERS, GRAY,
                       support_pack (picture, GRAY, SUPPORT_VIEW));
  OclCamera camera = support_get_camera (gst_sample_get_buffer (sample));

  support_assert_frame (sample, expected, file);
  ck_assert (!ocl_lens_distorts (&camera.lens) && camera.has_pose == cases[__i__].rectify);
  ck_assert (!camera.has_pose || fabs (camera.translation[0] + 0.12) < 1e-6);
}
GST_END_TEST

/* The first point is where the lens shows the ray (0.5, 0). The second is beyond its fold. */
GST_START_TEST (test_attached_keypoints_get_rays)
{
  const gboolean remap = __i__;
  const OclKeypoint points[] = { { .x = 160 + 200 * 0.45F, .y = 120 }, { .x = 0, .y = 0 } };
  g_autoptr (OclKeypoints) given = ocl_keypoints_new (points, 2, 320, 240);
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *buffer = support_pack (picture, GRAY, SUPPORT_WHOLE);
  const char *chain = support_printf (
      "clundistort intrinsics=<200,200,160,120> distortion=<-0.4,0,0,0> remap=%d", remap);

  support_attach_keypoints (buffer, given);
  g_autoptr (GstSample) sample = support_process (chain, GRAY, buffer);
  g_autoptr (OclKeypoints) found = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclRay *rays = ocl_keypoints_get_column (found, OCL_COLUMN_RAY);
  OclCamera camera = support_get_camera (gst_sample_get_buffer (sample));

  ck_assert_uint_eq (found->count, remap ? 1 : 2);
  ck_assert (rays && hypotf (rays[0].x - 0.5F, rays[0].y) < 1e-6);
  ck_assert (fabsf (found->points[0].x - (remap ? 260.0F : 250.0F)) < 1e-3);
  ck_assert (camera.matrix.m[0] == 200 && camera.lens.coefficients[0] == (remap ? 0 : -0.4));
  if (!remap) {
    ck_assert (isnan (rays[1].x) && isnan (rays[1].y));
    support_assert_frame (sample, picture, "untouched");
  }
}
GST_END_TEST

GST_START_TEST (test_no_pixel_moves_without_remap)
{
  g_autoptr (SupportPipeline) pipeline = support_launch ("appsrc name=in ! %s ! appsink name=out",
                                                         with_file ("sensor.yaml", "remap=false"));
  g_autoptr (RefImage) picture = support_random_frame (GRAY);

  support_push_frame (pipeline, "in", GRAY, picture, 0);
  support_expect_frame (pipeline, "out", picture, "untouched");
  SupportStats stats = support_stats (pipeline, "it");
  ck_assert (stats.launches == 0 && stats.uploaded_bytes == 0);
}
GST_END_TEST

/* The stream outlives its file, a change of size, and a wrong path. */
GST_START_TEST (test_changes_while_playing)
{
  g_autofree char *original = support_calibration_path ("opencv.yml"), *text = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "my c\xc3\xa2mera #1.txt", NULL);
  const char *small_caps = support_video_caps ("GRAY8", 160, 120);
  g_autoptr (RefImage) large = support_random_frame (GRAY),
                       small = support_random_frame (small_caps);
  g_autoptr (RefImage) first = expect (large, "opencv.yml", 0, FALSE, OCL_FIT_CALIBRATION);
  g_autoptr (RefImage) second = expect (small, "opencv.yml", 0, FALSE, OCL_FIT_CALIBRATION);

  assert_ok (g_file_get_contents (original, &text, NULL, &error));
  assert_ok (g_file_set_contents (path, text, -1, &error));
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "appsrc name=in ! clundistort name=it calibration=\"%s\" ! appsink name=out", path);
  support_push_frame (pipeline, "in", GRAY, large, 0);
  support_expect_frame (pipeline, "out", first, "first");

  ck_assert (g_remove (path) == 0 && g_remove (folder) == 0);
  support_push_frame (pipeline, "in", small_caps, small, 1);
  support_expect_frame (pipeline, "out", second, "smaller");

  support_set (pipeline, "it", "calibration", "nowhere.yaml");
  support_push_frame (pipeline, "in", small_caps, small, 2);
  support_expect_frame (pipeline, "out", second, "the earlier calibration");
  support_expect_warning (pipeline, "nowhere.yaml");

  g_autoptr (RefImage) third = expect (small, "opencv.yml", 0, FALSE, OCL_FIT_CROP);
  support_set (pipeline, "it", "fit", "crop");
  support_push_frame (pipeline, "in", small_caps, small, 3);
  support_expect_frame (pipeline, "out", third, "a later change");
  ck_assert_int_eq (support_count_messages (pipeline, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (test_setting_the_same_path_reads_it_again)
{
  g_autofree char *original = support_calibration_path ("opencv.yml"), *text = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "camera.yml", NULL);
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  g_autoptr (RefImage) expected = expect (picture, "opencv.yml", 0, FALSE, OCL_FIT_CALIBRATION);
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "appsrc name=in ! clundistort name=it calibration=\"%s\" ! appsink name=out", path);

  assert_ok (g_file_get_contents (original, &text, NULL, &error));
  assert_ok (g_file_set_contents (path, text, -1, &error));
  support_push_frame (pipeline, "in", GRAY, picture, 0);
  support_expect_frame (pipeline, "out", expected, "first");

  ck_assert (g_remove (path) == 0 && g_remove (folder) == 0);
  support_set (pipeline, "it", "calibration", path);
  support_push_frame (pipeline, "in", GRAY, picture, 1);
  support_expect_warning (pipeline, "camera.yml");
}
GST_END_TEST

/* OpenCV saves a fisheye's four coefficients just as it saves those of its usual model. */
GST_START_TEST (test_model_tells_what_the_file_does_not)
{
  g_autoptr (RefImage) picture = support_blank_frame (GRAY);

  for (int model = OCL_LENS_RADIAL_TANGENTIAL; model <= OCL_LENS_EQUIDISTANT; model++) {
    const char *settings = support_printf ("model=%s remap=false", ocl_lens_model_get_name (model));
    g_autoptr (GstSample) sample = support_process (with_file ("opencv-four.yml", settings), GRAY,
                                                    support_pack (picture, GRAY, SUPPORT_WHOLE));
    OclLens lens = support_get_camera (gst_sample_get_buffer (sample)).lens;

    ck_assert (lens.model == (OclLensModel) model && lens.coefficients[1] == 0.0625);
  }
}
GST_END_TEST

GST_START_TEST (test_errors)
{
  const char *const cases[][3] = {
    { "clundistort", "calibration", "intrinsics" },
    { with_file ("ros.yaml", NUMBERS), "calibration", "not both" },
    { "clundistort intrinsics=<0,1,1,1>", "intrinsics", "focal" },
    { "clundistort intrinsics=<1,1,1,1> distortion=<1,1,1,1,1> model=equidistant", "distortion",
      "takes 4" },
    { with_file ("ros.yaml", "model=equidistant"), "ros.yaml", "not equidistant" },
    { with_file ("opencv-four.yml", ""), "4 numbers", "model=equidistant" },
    { with_file ("camchain.yaml", "camera=64"), "camera", "0 to 63" },
    { with_file ("README.md", ""), "README.md", "KITTI" },
    { with_file ("gyroflow.json", ""), "gyroflow.json",
      "1920x1080 picture, but the frame is 320x240" },
    { with_file ("camchain.yaml", "camera=2"), "camchain.yaml", "cam2 is missing" },
    { with_file ("sensor.yaml", "rectify=true"), "sensor.yaml", "partner" },
    { with_file ("sensor.yaml", "partner=nowhere.yaml"), "nowhere.yaml", "No such file" },
    { with_file ("sensor.yaml", "baseline=1"), "baseline", "not both" },
    { with_file ("sensor.yaml", "mode=hsboost"), "sensor.yaml", "Gyroflow" },
    { "clundistort partner=right.yaml " NUMBERS, "partner", "not intrinsics" },
  };
  g_autoptr (RefImage) picture = support_blank_frame (GRAY);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (SupportPipeline) pipeline =
        support_launch ("appsrc name=in ! %s ! appsink", cases[i][0]);
    support_push_frame (pipeline, "in", GRAY, picture, 0);
    support_expect_error (pipeline, cases[i][1], cases[i][2], NULL);
  }
}
GST_END_TEST

static Suite *
undistort_suite (void)
{
  Suite *suite = suite_create ("undistort");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_pictures, 0, 4);
  tcase_add_loop_test (tcase, test_attached_keypoints_get_rays, 0, 2);
  tcase_add_test (tcase, test_no_pixel_moves_without_remap);
  tcase_add_test (tcase, test_changes_while_playing);
  tcase_add_test (tcase, test_setting_the_same_path_reads_it_again);
  tcase_add_test (tcase, test_model_tells_what_the_file_does_not);
  tcase_add_test (tcase, test_errors);
  return suite;
}

GST_CHECK_MAIN (undistort)
