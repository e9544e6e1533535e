/* What clharris and clorb have in common: the mask, and the warning about 16-bit video. */
#include "tests/support/expected.h"
#include "tests/support/metas.h"
#include "tests/support/orbfeatures.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#define WIDTH 190
#define HEIGHT 141
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)

static const char *const detectors[] = { "clharris", "clorb" };
static const RefRect opening = { 41, 37, 70, 63 };

/* Noise that is much fainter in the opening, so that corners outside it would take every place. */
static RefImage *
make_picture (void)
{
  RefImage *picture = support_random_frame (GRAY);

  for (int y = opening.y - 4; y < opening.y + opening.height + 4; y++) {
    for (int x = opening.x - 4; x < opening.x + opening.width + 4; x++)
      ref_image_set (picture, 0, x, y, 100 + ref_image_get (picture, 0, x, y) / 4);
  }
  return picture;
}

static RefImage *
make_mask (void)
{
  RefImage *mask = support_blank_frame (GRAY);

  support_fill_rect (mask, opening, 255);
  return mask;
}

static GstSample *
process_in_mask (const char *chain, const RefImage *picture, const RefImage *mask)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! m.sink appsrc name=mask ! m.mask "
                      "clmask name=m mode=keypoints ! %s ! appsink name=out",
                      chain);

  support_push_frame (p, "mask", GRAY, mask, 0);
  support_push_frame (p, "in", GRAY, picture, 0);
  support_push_eos (p, "mask");
  return support_pull (p, "out");
}

GST_START_TEST (test_harris_searches_only_the_mask)
{
  g_autoptr (RefImage) picture = make_picture (), mask = make_mask ();
  RefHarrisParams params = support_harris_params (picture);

  params.mask = mask;
  params.quality = 0.1F;
  params.max_corners = 12;
  g_autoptr (GArray) expected = support_corners (picture, &params);
  g_autoptr (GstSample) out =
      process_in_mask ("clharris quality=0.1 max-corners=12", picture, mask);
  fail_unless_equals_int (expected->len, 12);
  support_assert_keypoints (out, expected, "a mask");
}
GST_END_TEST

/* The levels of this convention do not start at the frame's first pixel. */
GST_START_TEST (test_mask_applies_to_every_level)
{
  const char *chain = "clpyramid convention=acl ! clharris levels=3 min-distance=0";
  g_autoptr (RefImage) picture = make_picture (), mask = make_mask ();
  g_autoptr (GstSample) in_roi =
      support_process (support_printf ("%s roi=<%d,%d,%d,%d>", chain, opening.x, opening.y,
                                       opening.width, opening.height),
                       GRAY, support_pack (picture, GRAY, SUPPORT_WHOLE));
  g_autoptr (GArray) expected = support_read_keypoints (in_roi);
  g_autoptr (GstSample) out = process_in_mask (chain, picture, mask);

  fail_unless (expected->len > 0);
  support_assert_keypoints (out, expected, "a mask on three levels");
}
GST_END_TEST

GST_START_TEST (test_orb_searches_only_the_mask)
{
  g_autoptr (RefImage) picture = make_picture (), mask = make_mask ();
  g_autoptr (GstSample) out = process_in_mask ("clorb max-features=30", picture, mask);
  g_autoptr (OclKeypoints) found = support_get_keypoints (gst_sample_get_buffer (out));
  RefOrbParams params = support_orb_params (picture);

  params.mask = mask;
  params.max_features = 30;
  fail_unless_equals_int (found->count, 30);
  support_assert_features (found, picture, &params, "a mask");
}
GST_END_TEST

/* Takes a frame of 8-bit noise, times @gain and plus @offset, through the pipeline. */
static void
push_deep (SupportPipeline *p, const char *format, int gain, int offset)
{
  const char *caps = support_video_caps (format, 40, 30);
  g_autoptr (RefImage) frame = support_blank_frame (caps);

  for (int i = 0; i < frame->width * frame->height; i++)
    ref_image_set (frame, 0, i % frame->width, i / frame->width,
                   support_random_int (0, 255) * gain + offset);
  support_push (p, "in", caps, support_pack (frame, caps, SUPPORT_VIEW));
  gst_sample_unref (support_pull (p, "out"));
}

static SupportPipeline *
launch_detector (int index)
{
  return support_launch ("appsrc name=in ! %s name=detector ! appsink name=out",
                         detectors[index % G_N_ELEMENTS (detectors)]);
}

static void
expect_no_more_warnings (SupportPipeline *p)
{
  support_push_eos (p, "in");
  support_wait_for_eos (p);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}

GST_START_TEST (test_narrow_photo_gets_a_warning)
{
  static const struct {
    const char *format;
    int gain, offset;
  } cameras[] = { { "GRAY16_LE", 4, 0 }, { "GRAY16_LE", 16, 0 }, { "GRAY16_BE", 1, 7700 } };

  for (int i = 0; i < 2 * (int) G_N_ELEMENTS (cameras); i++) {
    g_autoptr (SupportPipeline) p = launch_detector (i);

    push_deep (p, cameras[i / 2].format, cameras[i / 2].gain, cameras[i / 2].offset);
    support_push_eos (p, "in");
    support_expect_warning (p, "clequalize");
  }
}
GST_END_TEST

GST_START_TEST (test_a_tracker_that_finds_its_own_corners_warns_too)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cltrack ! appsink name=out");

  push_deep (p, "GRAY16_LE", 4, 0);
  support_push_eos (p, "in");
  support_expect_warning (p, "clequalize");
}
GST_END_TEST

GST_START_TEST (test_narrow_stream_gets_one_warning_while_it_runs)
{
  g_autoptr (SupportPipeline) p = launch_detector (0);

  for (int i = 0; i < 60; i++)
    push_deep (p, "GRAY16_LE", 16, 0);
  support_expect_warning (p, "clequalize");
  expect_no_more_warnings (p);
}
GST_END_TEST

GST_START_TEST (test_proper_video_gets_no_warning_and_is_checked_once)
{
  g_autoptr (SupportPipeline) p = launch_detector (0);
  guint64 launches[3];

  /* It starts black and fades in. Once it has been bright, a dark scene is no cause either. */
  for (int gain = -40; gain <= 16; gain++)
    push_deep (p, "GRAY16_LE", MAX (gain, 0), 0);
  for (int i = 0; i < 3; i++) {
    launches[i] = support_stats (p, "detector").launches;
    push_deep (p, "GRAY16_LE", 257, 0);
  }
  fail_unless_equals_uint64 (launches[2] - launches[1] + 1, launches[1] - launches[0]);
  for (int i = 0; i < 30; i++)
    push_deep (p, "GRAY16_LE", 1, 0);
  expect_no_more_warnings (p);
}
GST_END_TEST

GST_START_TEST (test_blank_video_gets_no_warning)
{
  g_autoptr (SupportPipeline) p = launch_detector (1);

  push_deep (p, "GRAY16_LE", 0, 7700);
  expect_no_more_warnings (p);
}
GST_END_TEST

static Suite *
detectors_suite (void)
{
  Suite *suite = suite_create ("detectors");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_harris_searches_only_the_mask);
  tcase_add_test (tcase, test_mask_applies_to_every_level);
  tcase_add_test (tcase, test_orb_searches_only_the_mask);
  tcase_add_test (tcase, test_narrow_photo_gets_a_warning);
  tcase_add_test (tcase, test_a_tracker_that_finds_its_own_corners_warns_too);
  tcase_add_test (tcase, test_narrow_stream_gets_one_warning_while_it_runs);
  tcase_add_test (tcase, test_proper_video_gets_no_warning_and_is_checked_once);
  tcase_add_test (tcase, test_blank_video_gets_no_warning);
  return suite;
}

GST_CHECK_MAIN (detectors)
