/* clundistort on frames that are no longer as the camera took them. */
#include "tests/support/calibrations.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define GRAY(width, height) support_video_caps ("GRAY8", width, height)
#define NUMBERS "intrinsics=<250.5,251,161.25,118.5> distortion=<-0.25,0.0625,0.001,0.00001>"
#define SIZE(width, height) " ! video/x-raw,width=" #width ",height=" #height
#define CROP "clconvert roi=<70,50,240,180>"

static const char *
file_property (const char *name)
{
  g_autofree char *path = support_calibration_path (name);
  return support_printf ("calibration=\"%s\"", path);
}

/* A frame with one keypoint, where the test files' camera shows the ray (0.3, 0.2), moved right by
 * @shift. */
static GstBuffer *
new_frame (const char *caps, double shift)
{
  OclCamera camera = support_load_calibration ("opencv.yml", 0).camera;
  OclPoint at =
      ocl_matrix_apply (&camera.matrix, ocl_lens_distort (&camera.lens, (OclPoint){ 0.3, 0.2 }));
  g_autoptr (RefImage) picture = support_blank_frame (caps);
  g_autoptr (OclKeypoints) points =
      ocl_keypoints_new (&(OclKeypoint){ .x = (float) (at.x + shift), .y = (float) at.y }, 1,
                         picture->width, picture->height);
  GstBuffer *buffer = support_pack (picture, caps, SUPPORT_WHOLE);

  support_attach_keypoints (buffer, points);
  return buffer;
}

static void
assert_true_ray (const char *chain, const char *caps, double shift)
{
  g_autoptr (GstSample) sample = support_process (chain, caps, new_frame (caps, shift));
  g_autoptr (OclKeypoints) found = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclRay *ray = ocl_keypoints_get_column (found, OCL_COLUMN_RAY);

  ck_assert_msg (found->count == 1, "%s loses the point", chain);
  ck_assert_msg (hypot (ray->x - 0.3, ray->y - 0.2) < 1e-5, "%s gives the ray %g %g", chain, ray->x,
                 ray->y);
}

static void
assert_refused (const char *chain, const char *caps, const char *cause)
{
  g_autoptr (SupportPipeline) pipeline = support_launch ("appsrc name=in ! %s ! appsink", chain);
  g_autoptr (RefImage) picture = support_blank_frame (caps);

  support_push_frame (pipeline, "in", caps, picture, 0);
  support_expect_error (pipeline, cause, NULL);
}

GST_START_TEST (test_rays_after_clconvert)
{
  static const char *const changes[] = {
    CROP,
    CROP SIZE (320, 240),
    "clconvert video-direction=180",
    "clconvert video-direction=horiz",
    "clconvert video-direction=90r",
    "clconvert" SIZE (160, 120),
    "clconvert" SIZE (200, 200),
    CROP " ! videoscale" SIZE (120, 90),
    CROP " ! queue ! clconvert video-direction=90l",
    "clundistort " NUMBERS " remap=false ! " CROP,
  };
  const char *const calibrations[] = { file_property ("opencv.yml"), NUMBERS };

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    assert_true_ray (support_printf ("%s ! clundistort %s %s", changes[i], calibrations[__i__ % 2],
                                     __i__ < 2 ? "remap=false" : "fit=crop"),
                     GRAY (320, 240), 0);
  }
}
GST_END_TEST

GST_START_TEST (test_a_calibrated_part_of_the_picture)
{
  const char *file = file_property ("opencv.yml");

  assert_true_ray (support_printf ("clconvert roi=<320,0,320,240> ! clundistort %s", file),
                   GRAY (640, 240), 320);
  assert_true_ray ("clconvert roi=<320,0,320,240> ! clundistort " NUMBERS, GRAY (640, 240), 320);
  assert_true_ray (
      support_printf ("clconvert roi=<99,0,320,240> ! clundistort %s picture=frame", file),
      GRAY (640, 480), 99);
  assert_true_ray ("clconvert roi=<10,10,300,220> ! clundistort picture=source " NUMBERS,
                   GRAY (320, 240), 0);
}
GST_END_TEST

GST_START_TEST (test_no_guess_at_the_calibrated_picture)
{
  const char *file = file_property ("opencv.yml"), *advice = "picture=source or picture=frame";

  assert_refused (support_printf ("clconvert roi=<99,0,320,240> ! clundistort %s", file),
                  GRAY (640, 480), advice);
  assert_refused (
      support_printf ("clconvert roi=<0,0,320,240> video-direction=180 ! clundistort %s", file),
      GRAY (640, 240), advice);
  assert_refused ("clconvert roi=<10,10,300,220> ! clundistort " NUMBERS, GRAY (320, 240), advice);
}
GST_END_TEST

GST_START_TEST (test_a_warp_must_come_after)
{
  static const char *const warps[] = { "clstabilize lookahead=0", "clwarp matrix=<1,0,5,0,1,0>",
                                       "clundistort " NUMBERS,
                                       "clundistort " NUMBERS " ! clconvert" SIZE (160, 120),
                                       "clundistort " NUMBERS " ! videoscale" SIZE (160, 120) };

  for (gsize i = 0; i < G_N_ELEMENTS (warps); i++)
    assert_refused (support_printf ("%s ! clundistort " NUMBERS, warps[i]), GRAY (320, 240),
                    "Put a single clundistort before them");
  assert_true_ray ("clwarp matrix=<1,0,5,0,1,0> ! clundistort picture=frame " NUMBERS,
                   GRAY (320, 240), -5);
}
GST_END_TEST

GST_START_TEST (test_intrinsics_are_scaled_from_the_first_size)
{
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "appsrc name=in ! clundistort name=it remap=false " NUMBERS " ! appsink name=out");
  const int widths[] = { 320, 160, 160 };
  const double focal_lengths[] = { 250.5, 125.25, 100 };

  for (int i = 0; i < 3; i++) {
    const char *caps = GRAY (widths[i], widths[i] * 3 / 4);
    g_autoptr (RefImage) picture = support_blank_frame (caps);
    if (i == 2)
      support_set (pipeline, "it", "intrinsics", "<100,100,80,60>");
    support_push_frame (pipeline, "in", caps, picture, i);
    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    ck_assert (support_get_camera (gst_sample_get_buffer (sample)).matrix.m[0] == focal_lengths[i]);
  }
}
GST_END_TEST

/* The pixels' shape comes from the caps, and the warning about the modes comes once. */
GST_START_TEST (test_an_anamorphic_frame_in_an_unknown_mode)
{
  const char *caps = support_printf ("%s,pixel-aspect-ratio=4/3", GRAY (144, 108));
  g_autoptr (RefImage) picture = support_blank_frame (caps);
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clundistort name=it remap=false %s ! appsink name=out",
                      file_property ("gyroflow-modes.json"));

  for (int i = 0; i < 3; i++) {
    support_set (pipeline, "it", i == 2 ? "mode" : "fit", i == 2 ? "hsboost" : i ? "all" : "crop");
    support_push_frame (pipeline, "in", caps, picture, i);
    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    OclMatrix matrix = support_get_camera (gst_sample_get_buffer (sample)).matrix;
    ck_assert (fabs (matrix.m[0] - (i == 2 ? 90 : 67.5)) < 1e-9 && matrix.m[2] == 72);
    if (i == 0)
      support_expect_warning (pipeline, "hsboost (crop 0.75)");
    ck_assert_uint_eq (support_count_messages (pipeline, GST_MESSAGE_WARNING), 0);
  }
}
GST_END_TEST

GST_START_TEST (test_fields_are_not_blended)
{
  const char *caps = support_printf ("%s,interlace-mode=interleaved", GRAY (320, 240));

  assert_refused ("clundistort " NUMBERS, caps, "deinterlace");
  assert_true_ray ("clundistort remap=false " NUMBERS, caps, 0);
  assert_true_ray ("clundistort " NUMBERS,
                   support_printf ("%s,interlace-mode=mixed", GRAY (320, 240)), 0);
}
GST_END_TEST

static Suite *
undistort_framing_suite (void)
{
  Suite *suite = suite_create ("undistort-framing");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_rays_after_clconvert, 0, 3);
  tcase_add_test (tcase, test_a_calibrated_part_of_the_picture);
  tcase_add_test (tcase, test_no_guess_at_the_calibrated_picture);
  tcase_add_test (tcase, test_a_warp_must_come_after);
  tcase_add_test (tcase, test_intrinsics_are_scaled_from_the_first_size);
  tcase_add_test (tcase, test_an_anamorphic_frame_in_an_unknown_mode);
  tcase_add_test (tcase, test_fields_are_not_blended);
  return suite;
}

GST_CHECK_MAIN (undistort_framing)
