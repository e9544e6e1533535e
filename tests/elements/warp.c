#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/warping.h"

#include <math.h>

#define WIDTH 64
#define HEIGHT 48
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define TILT "matrix=<1.1,0.1,-3,-0.05,0.9,6.5,0.001,-0.002,1>"

static const OclMatrix tilt = { { 1.1, 0.1, -3, -0.05, 0.9, 6.5, 0.001, -0.002, 1 } };
static const OclWarpParams black = { .border = OCL_BORDER_CONSTANT };

static RefImage *
expect (const RefImage *picture, OclMatrix matrix, int width, int height,
        const OclWarpParams *params)
{
  OclMapping mapping;

  ck_assert (ocl_mapping_from_matrix (&mapping, matrix, width, height));
  return support_warp (picture, &mapping, params);
}

static void
assert_near (OclPoint actual, OclPoint expected)
{
  ck_assert_msg (hypot (actual.x - expected.x, actual.y - expected.y) < 1e-3,
                 "(%g, %g) is not (%g, %g)", actual.x, actual.y, expected.x, expected.y);
}

static GstBuffer *
with_points (const RefImage *picture, const OclKeypoint *points, guint count)
{
  GstBuffer *buffer = support_pack (picture, GRAY, SUPPORT_WHOLE);
  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_new (points, count, WIDTH, HEIGHT);

  support_attach_keypoints (buffer, keypoints);
  return buffer;
}

static GstBuffer *
with_motion (const RefImage *picture, OclMotion motion)
{
  GstBuffer *buffer = support_pack (picture, GRAY, SUPPORT_WHOLE);

  support_attach_motion (buffer, &motion, WIDTH, HEIGHT);
  return buffer;
}

/* The border is opaque black, which for YUV at this size is limited range. */
GST_START_TEST (test_every_format)
{
  const char *format = support_video_formats[__i__], *caps = support_video_caps (format, 45, 30);
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (format));
  double unit = GST_VIDEO_FORMAT_INFO_IS_YUV (info) ? 1 << (info->depth[0] - 8) : 0;
  OclWarpParams params = { .border = OCL_BORDER_CONSTANT,
                           .border_value = { 16 * unit, 128 * unit, 128 * unit, INFINITY } };
  g_autoptr (RefImage) picture = support_random_frame (caps);
  g_autoptr (RefImage) expected = expect (picture, tilt, 53, 33, &params);
  g_autoptr (GstSample) sample =
      support_process ("clwarp " TILT " ! video/x-raw,width=53,height=33", caps,
                       support_pack (picture, caps, SUPPORT_VIEW));

  support_assert_frame (sample, expected, format);
}
GST_END_TEST

/* Caps of this height stand for cosited chroma and BT.709 without saying so. */
GST_START_TEST (test_a_new_size_keeps_siting_and_colorimetry)
{
  const char *caps = support_video_caps ("NV12", 16, 720);
  OclWarpParams params = { .border = OCL_BORDER_REPLICATE, .cosited_x = TRUE };
  g_autoptr (RefImage) picture = support_random_frame (caps);
  g_autoptr (RefImage) expected =
      expect (picture, ocl_matrix_scale_shift (2, 1, 0, 0), 16, 20, &params);
  g_autoptr (GstSample) sample =
      support_process ("clwarp matrix=<2,0,0,0,1,0> border=replicate ! video/x-raw,height=20", caps,
                       support_pack (picture, caps, SUPPORT_WHOLE));

  support_assert_frame (sample, expected, "NV12");
  support_assert_caps (sample, "video/x-raw,width=16,colorimetry=bt709,chroma-site=mpeg2");
}
GST_END_TEST

GST_START_TEST (test_properties)
{
  OclWarpParams params = { .method = OCL_WARP_BICUBIC,
                           .border = OCL_BORDER_CONSTANT,
                           .border_value = { 200 } };
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  g_autoptr (RefImage) expected =
      expect (picture, ocl_matrix_scale_shift (0.5, 2, -1.25, 6), WIDTH, HEIGHT, &params);
  g_autoptr (GstSample) sample =
      support_process ("clwarp matrix=<2,0,2.5,0,0.5,-3> inverse=true method=bicubic "
                       "border-value=200",
                       GRAY, support_pack (picture, GRAY, SUPPORT_WHOLE));

  support_assert_frame (sample, expected, "bicubic");
}
GST_END_TEST

GST_START_TEST (test_metas_move_with_the_picture)
{
  const OclKeypoint points[] = { { .x = 20, .y = 30, .id = 1 }, { .x = 0, .y = 0, .id = 2 } };
  OclCamera camera = { .matrix = ocl_matrix_scale_shift (50, 50, 32, 24),
                       .width = WIDTH,
                       .height = HEIGHT };
  OclMotion motion = { .found = TRUE, .matrix = ocl_matrix_scale_shift (1, 1, 2, 3) };
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *buffer = with_points (picture, points, 2);

  support_attach_camera (buffer, &camera);
  support_attach_motion (buffer, &motion, WIDTH, HEIGHT);
  g_autoptr (GstSample) sample = support_process ("clwarp " TILT, GRAY, buffer);
  g_autoptr (OclKeypoints) moved = support_get_keypoints (gst_sample_get_buffer (sample));
  OclPoint there = ocl_matrix_apply (&tilt, (OclPoint){ 20, 30 });

  ck_assert (moved->count == 1 && moved->points[0].id == 1);
  assert_near ((OclPoint){ moved->points[0].x, moved->points[0].y }, there);
  camera = support_get_camera (gst_sample_get_buffer (sample));
  assert_near (ocl_matrix_apply (&camera.matrix, (OclPoint){ -0.24, 0.12 }), there);
  motion = support_get_motion (gst_sample_get_buffer (sample));
  assert_near (ocl_matrix_apply (&motion.matrix, ocl_matrix_apply (&tilt, (OclPoint){ 18, 27 })),
               there);
}
GST_END_TEST

/* A point that stands still in the input moves in the output as the matrix does. */
GST_START_TEST (test_a_matrix_for_each_frame)
{
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clwarp name=it ! appsink name=out");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  const OclKeypoint still = { .x = 10, .y = 10, .id = 1, .age = 1 };
  SupportStats warm = { 0 };

  for (int i = 0; i < 12; i++) {
    g_autoptr (RefImage) expected =
        expect (picture, ocl_matrix_scale_shift (1, 1, 2 * i, 0), WIDTH, HEIGHT, &black);
    support_set (pipeline, "it", "matrix", support_printf ("<1,0,%d,0,1,0>", 2 * i));
    support_push (pipeline, "in", GRAY, support_stamp (with_points (picture, &still, 1), i));

    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    g_autoptr (OclKeypoints) moved = support_get_keypoints (gst_sample_get_buffer (sample));
    support_assert_frame (sample, expected, "shifted");
    ck_assert (moved->points[0].dx == (i ? 2 : 0));
    if (i == 7)
      warm = support_stats (pipeline, "it");
  }
  ck_assert_uint_eq (support_stats (pipeline, "it").launches, warm.launches + 4);
  ck_assert_uint_le (support_stats (pipeline, "it").allocations, warm.allocations + 1);
}
GST_END_TEST

/* Row 10 of the input is the horizon of a road that is seen from above. The sky, where the matrix's
 * third coordinate is positive, would land mirrored in the output's last rows. */
GST_START_TEST (test_the_sky_stays_behind_the_horizon)
{
  const OclKeypoint points[] = { { .x = 5, .y = 30, .id = 1 }, { .x = 0, .y = 0, .id = 2 } };
  const OclMatrix road = { { 1, 0, 0, 0, 3, -40, 0, 0.1, -1 } };
  const char *const spellings[] = { "<1,0,0,0,3,-40,0,0.1,-1>", "<-1,0,0,0,-3,40,0,-0.1,1>" };
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  g_autoptr (RefImage) expected = expect (picture, road, WIDTH, HEIGHT, &black);
  const char *chain = support_printf ("clwarp matrix=%s", spellings[__i__]);
  g_autoptr (GstSample) sample = support_process (chain, GRAY, with_points (picture, points, 2));
  g_autoptr (OclKeypoints) moved = support_get_keypoints (gst_sample_get_buffer (sample));

  support_assert_frame (sample, expected, "road");
  ck_assert (ref_image_get (expected, 0, 0, 25) == ref_image_get (picture, 0, 0, 30));
  ck_assert (ref_image_get (expected, 0, 0, 40) == 0);
  ck_assert (moved->count == 1 && moved->points[0].id == 1);
}
GST_END_TEST

GST_START_TEST (test_lays_the_frame_over_the_reference)
{
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clwarp border=replicate border-value=9 ! appsink name=out");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  OclMotion motion = { .model = OCL_MOTION_HOMOGRAPHY,
                       .found = TRUE,
                       .matrix = tilt,
                       .reference_width = 40,
                       .reference_height = 24 };
  OclMatrix back;

  ck_assert (ocl_matrix_invert (tilt, &back));
  g_autoptr (RefImage) expected =
      expect (picture, back, 40, 24, &(OclWarpParams){ .border = OCL_BORDER_REPLICATE });
  support_push (pipeline, "in", GRAY, with_motion (picture, motion));
  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  OclMotion left = support_get_motion (gst_sample_get_buffer (sample));
  support_assert_frame (sample, expected, "found");
  assert_near (ocl_matrix_apply (&left.matrix, (OclPoint){ 30, 20 }), (OclPoint){ 30, 20 });

  motion.found = FALSE;
  memset (expected->channels[0].samples, 9, (gsize) 40 * 24);
  support_push (pipeline, "in", GRAY, with_motion (picture, motion));
  support_expect_frame (pipeline, "out", expected, "not found");

  support_push (pipeline, "in", GRAY, with_motion (picture, (OclMotion){ .found = FALSE }));
  support_expect_frame (pipeline, "out", picture, "no step from the previous frame");
}
GST_END_TEST

GST_START_TEST (test_errors)
{
  static const char *const cases[][2] = { { "matrix=<1,2,0,2,4,0>", "singular" },
                                          { "matrix=<1,0,0,1>", "matrix" },
                                          { "", "clmotion before" },
                                          { "", "fundamental" } };
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clwarp %s ! appsink", cases[__i__][0]);
  g_autoptr (RefImage) picture = support_random_frame (GRAY);

  support_push (pipeline, "in", GRAY,
                __i__ == 3 ? with_motion (picture, (OclMotion){ .model = OCL_MOTION_FUNDAMENTAL })
                           : support_pack (picture, GRAY, SUPPORT_WHOLE));
  support_expect_error (pipeline, cases[__i__][1], NULL);
}
GST_END_TEST

static Suite *
warp_suite (void)
{
  Suite *suite = suite_create ("warp");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_every_format, 0, SUPPORT_N_VIDEO_FORMATS);
  tcase_add_test (tcase, test_a_new_size_keeps_siting_and_colorimetry);
  tcase_add_test (tcase, test_properties);
  tcase_add_test (tcase, test_metas_move_with_the_picture);
  tcase_add_test (tcase, test_a_matrix_for_each_frame);
  tcase_add_loop_test (tcase, test_the_sky_stays_behind_the_horizon, 0, 2);
  tcase_add_test (tcase, test_lays_the_frame_over_the_reference);
  tcase_add_loop_test (tcase, test_errors, 0, 4);
  return suite;
}

GST_CHECK_MAIN (warp)
