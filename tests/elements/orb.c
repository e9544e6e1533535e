#include "tests/support/expected.h"
#include "tests/support/metas.h"
#include "tests/support/orbfeatures.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define WIDTH 190
#define HEIGHT 141
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)

static OclKeypoints *
process (const char *chain, const char *caps, GstBuffer *buffer)
{
  g_autoptr (GstSample) out = support_process (chain, caps, buffer);
  return support_get_keypoints (gst_sample_get_buffer (out));
}

static void
check (const char *properties, const RefImage *gray, const RefOrbParams *params)
{
  g_autoptr (OclKeypoints) found = process (support_printf ("clorb %s", properties), GRAY,
                                            support_pack (gray, GRAY, SUPPORT_WHOLE));

  fail_unless (found->count > 0);
  support_assert_features (found, gray, params, properties);
}

GST_START_TEST (test_frames_pass_with_their_features)
{
  static const char *const formats[] = { "GRAY8", "NV12", "RGB", "GRAY16_LE" };
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clorb ! appsink name=out");

  for (int i = 0; i < (int) G_N_ELEMENTS (formats); i++) {
    const char *caps = support_video_caps (formats[i], 100 + 21 * i, 140 - 9 * i);
    g_autoptr (RefImage) in = support_random_frame (caps), gray = support_luma (in, caps);
    RefOrbParams params = support_orb_params (gray);
    support_push (p, "in", caps, support_pack (in, caps, i < 2 ? SUPPORT_VIEW : SUPPORT_WHOLE));

    g_autoptr (GstSample) out = support_pull (p, "out");
    g_autoptr (OclKeypoints) found = support_get_keypoints (gst_sample_get_buffer (out));
    support_assert_frame (out, in, caps);
    fail_unless (found->count > 0);
    support_assert_features (found, gray, &params, caps);
  }
}
GST_END_TEST

GST_START_TEST (test_properties_reach_the_search)
{
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  const RefOrbParams defaults = support_orb_params (in);
  RefOrbParams params = defaults;

  params.levels = 2;
  params.scale_factor = 1.35;
  params.fast_threshold = 70;
  params.max_features = 0;
  check ("levels=2 scale-factor=1.35 fast-threshold=70 max-features=0", in, &params);

  params = defaults;
  params.roi = (RefRect){ 0, 50, 95, HEIGHT - 50 };
  params.max_features = 40;
  check ("roi=<-5,50,100,1000> max-features=40", in, &params);

  params = defaults;
  params.grid_columns = 5;
  params.grid_rows = params.cell_features = 3;
  check ("grid=<5,3> cell-features=3", in, &params);
}
GST_END_TEST

GST_START_TEST (test_small_and_blank_frames_get_empty_lists)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clorb post-messages=true ! appsink name=out");

  for (int i = 0; i < 2; i++) {
    const char *caps = i ? GRAY : support_video_caps ("GRAY8", 30, 30);
    g_autoptr (RefImage) in = i ? support_blank_frame (caps) : support_random_frame (caps);
    support_push_frame (p, "in", caps, in, i);

    g_autoptr (GstSample) out = support_pull (p, "out");
    g_autoptr (OclKeypoints) found = support_get_keypoints (gst_sample_get_buffer (out));
    fail_unless_equals_int (found->count, 0);
    fail_unless (ocl_keypoints_find_column (found, OCL_COLUMN_DESCRIPTOR));
  }
  support_push_eos (p, "in");
  support_wait_for_eos (p);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_ELEMENT), 2);
}
GST_END_TEST

GST_START_TEST (test_describing_its_own_features_changes_nothing)
{
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  RefOrbParams params = support_orb_params (in);

  check ("! clorb detect=false", in, &params);
}
GST_END_TEST

GST_START_TEST (test_describes_the_attached_points_in_the_frame)
{
  const OclKeypoint given[] = { { .x = 80.3F, .y = 60.6F, .id = 7, .age = 3, .dx = 1 },
                                { .x = NAN, .y = 5 },
                                { .x = 0, .y = HEIGHT - 1, .id = 8 },
                                { .x = WIDTH, .y = 5 },
                                { .x = 100, .y = 70, .level = 2, .id = 9 } };
  const guint8 labels[] = { 10, 11, 12, 13, 14 };
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  g_autoptr (OclKeypoints) points = ocl_keypoints_new (given, G_N_ELEMENTS (given), WIDTH, HEIGHT);
  GstBuffer *buffer = support_pack (in, GRAY, SUPPORT_WHOLE);
  RefOrbParams params = support_orb_params (in);

  ocl_keypoints_set_column (points, "label", labels, 1);
  support_attach_keypoints (buffer, points);
  g_autoptr (OclKeypoints) described = process ("clorb detect=false max-features=1", GRAY, buffer);

  const guint8 *kept_labels = ocl_keypoints_get_column (described, "label");
  fail_unless_equals_int (described->count, 3);
  for (int i = 0; i < 3; i++) {
    fail_unless (memcmp (&described->points[i], &given[2 * i], sizeof (OclKeypoint)) == 0);
    fail_unless_equals_int (kept_labels[i], labels[2 * i]);
  }
  support_assert_described (described, in, &params, "attached points");
}
GST_END_TEST

GST_START_TEST (test_describing_needs_keypoints)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clorb detect=false ! appsink");
  g_autoptr (RefImage) in = support_blank_frame (GRAY);

  support_push_frame (p, "in", GRAY, in, 0);
  support_expect_error (p, "clharris", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_limit_for_cells_needs_a_grid)
{
  const char *caps = support_video_caps ("GRAY8", 96, 96);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clorb cell-features=2 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (caps);

  support_push_frame (p, "in", caps, in, 0);
  support_expect_error (p, "cell-features needs grid", NULL);
}
GST_END_TEST

GST_START_TEST (test_reads_back_only_features_and_stops_allocating)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clorb name=orb max-features=10 ! appsink name=out");
  SupportStats warm = { 0 };

  for (int i = 0; i < 10; i++) {
    g_autoptr (RefImage) in = support_random_frame (GRAY);
    if (i == 5)
      warm = support_stats (p, "orb");
    support_push_frame (p, "in", GRAY, in, i);
    gst_sample_unref (support_pull (p, "out"));
  }

  SupportStats stats = support_stats (p, "orb");
  fail_unless_equals_uint64 (stats.allocations, warm.allocations);
  fail_unless (stats.downloaded_bytes - warm.downloaded_bytes <= 5 * 10 * 64);
}
GST_END_TEST

static Suite *
orb_suite (void)
{
  Suite *suite = suite_create ("orb");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_frames_pass_with_their_features);
  tcase_add_test (tcase, test_properties_reach_the_search);
  tcase_add_test (tcase, test_small_and_blank_frames_get_empty_lists);
  tcase_add_test (tcase, test_describing_its_own_features_changes_nothing);
  tcase_add_test (tcase, test_describes_the_attached_points_in_the_frame);
  tcase_add_test (tcase, test_describing_needs_keypoints);
  tcase_add_test (tcase, test_a_limit_for_cells_needs_a_grid);
  tcase_add_test (tcase, test_reads_back_only_features_and_stops_allocating);
  return suite;
}

GST_CHECK_MAIN (orb)
