#include "reference/copy.h"
#include "reference/pyramid.h"
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#define WIDTH 150
#define HEIGHT 101
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)

static void
check (const char *properties, const RefImage *gray, const RefHarrisParams *params)
{
  const char *caps = support_video_caps ("GRAY8", gray->width, gray->height);
  g_autoptr (GArray) expected = support_corners (gray, params);
  g_autoptr (GstSample) out = support_process (support_printf ("clharris %s", properties), caps,
                                               support_pack (gray, caps, SUPPORT_WHOLE));

  fail_unless (expected->len > 0);
  support_assert_keypoints (out, expected, properties);
}

GST_START_TEST (test_every_format_passes_with_its_corners)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clharris ! appsink name=out");

  for (int i = 0; i < 2 * SUPPORT_N_VIDEO_FORMATS; i++) {
    const char *caps = support_video_caps (support_video_formats[i / 2], 53, 39);
    g_autoptr (RefImage) in = support_random_frame (caps);
    support_push (p, "in", caps, support_pack (in, caps, i % 2 ? SUPPORT_VIEW : SUPPORT_WHOLE));

    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_caps (out, caps);
    support_assert_frame (out, in, caps);
    support_assert_default_corners (out, in, caps);
  }
}
GST_END_TEST

GST_START_TEST (test_properties_reach_the_search)
{
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  const RefHarrisParams defaults = support_harris_params (in);
  RefHarrisParams params = defaults;

  params.gradient_size = 5;
  params.block_size = 7;
  params.sensitivity = 0.1F;
  params.border = REF_BORDER_CONSTANT;
  params.border_value = 99;
  check ("gradient-size=5 block-size=7 sensitivity=0.1 border=constant border-value=99", in,
         &params);

  params = defaults;
  params.threshold = 0.002F;
  params.quality = 0;
  params.min_distance = 0;
  check ("threshold=0.002 quality=0 min-distance=0", in, &params);

  params = defaults;
  params.quality = 0.3F;
  params.min_distance = 2.5;
  params.roi = (RefRect){ 31, 17, WIDTH - 31, 40 };
  check ("quality=0.3 min-distance=2.5 roi=<31,17,1000,40>", in, &params);

  params = defaults;
  params.roi = (RefRect){ 0, 0, 45, 45 };
  check ("roi=<-5,-5,50,50>", in, &params);

  params = defaults;
  params.max_corners = 10;
  params.grid_columns = 3;
  params.grid_rows = params.cell_corners = 2;
  check ("max-corners=10 grid=<3,2> cell-corners=2", in, &params);

  params = defaults;
  params.method = REF_SCORE_MIN_EIGEN;
  params.border = REF_BORDER_UNDEFINED;
  if (support_divides_exactly ())
    check ("method=min-eigen border=undefined", in, &params);
}
GST_END_TEST

GST_START_TEST (test_equal_scores_come_in_one_order)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clharris max-corners=10 ! appsink name=out");
  g_autoptr (RefImage) in = support_blank_frame (GRAY);
  RefHarrisParams params = support_harris_params (in);

  for (int i = 0; i < 16; i++)
    support_fill_rect (in, (RefRect){ 6 + 24 * (i % 4), 6 + 24 * (i / 4), 12, 12 }, 255);
  params.max_corners = 10;
  g_autoptr (GArray) expected = support_corners (in, &params);
  fail_unless_equals_int (expected->len, 10);
  for (int i = 0; i < 50; i++) {
    support_push_frame (p, "in", GRAY, in, i);
    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_keypoints (out, expected, "squares");
  }
}
GST_END_TEST

GST_START_TEST (test_the_strongest_of_a_crowd_come_first)
{
  g_autoptr (RefImage) in = ref_image_new_gray (640, 480);
  RefHarrisParams params = support_harris_params (in);

  for (int i = 0; i < 160 * 120; i++)
    support_fill_rect (in, (RefRect){ i % 160 * 4, i / 160 * 4, 4, 4 },
                       (i + i / 160) % 2 ? 168 : 40);
  support_fill_rect (in, (RefRect){ 500, 400, 40, 40 }, 0);
  support_fill_rect (in, (RefRect){ 510, 410, 20, 20 }, 255);
  params.quality = 0.001F;
  check ("quality=0.001", in, &params);
}
GST_END_TEST

GST_START_TEST (test_each_frame_has_one_meta_and_one_message)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clharris max-corners=1 ! clharris post-messages=true ! appsink name=out");
  g_autoptr (RefImage) textured = support_random_frame (GRAY), black = support_blank_frame (GRAY);

  for (int i = 0; i < 3; i++) {
    support_push_frame (p, "in", GRAY, i == 1 ? black : textured, i);
    g_autoptr (GstSample) out = support_pull (p, "out");
    g_autoptr (GArray) keypoints = support_read_keypoints (out);
    fail_unless ((keypoints->len == 0) == (i == 1));
    if (i != 1)
      support_assert_default_corners (out, textured, GRAY);

    g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ELEMENT);
    const GstStructure *fields = gst_message_get_structure (message);
    g_autoptr (GBytes) points = NULL;
    guint count, width;
    GstClockTime time;
    fail_unless (gst_structure_get (fields, "count", G_TYPE_UINT, &count, "width", G_TYPE_UINT,
                                    &width, "points", G_TYPE_BYTES, &points, "timestamp",
                                    G_TYPE_UINT64, &time, NULL));
    fail_unless (count == keypoints->len && width == WIDTH && time == support_frame_time (i));
    fail_unless_equals_uint64 (g_bytes_get_size (points), 40 * count);
  }
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_ELEMENT), 0);
}
GST_END_TEST

static int
compare_strength (gconstpointer a, gconstpointer b)
{
  float left = ((const GstClKeypoint *) a)->strength, right = ((const GstClKeypoint *) b)->strength;
  return (left < right) - (left > right);
}

/* Where @roi starts and ends on a level whose pixel x lies at x * @scale + @origin. */
static int
first_at_or_after (int position, int scale, int origin)
{
  int x = 0;

  while (x * scale + origin < position)
    x++;
  return x;
}

static void
check_levels (const char *format, RefConvention convention, RefRect roi)
{
  const char *caps = support_video_caps (format, WIDTH, HEIGHT);
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (RefImage) level =
      g_str_equal (format, "RGB") ? ref_copy (in) : support_luma (in, caps);
  g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (GstClKeypoint));

  for (int n = 0, left = 0, top = 0; n < 3; n++) {
    const char *level_format = level->format.n_channels == 3 ? "RGB" : "GRAY8";
    g_autoptr (RefImage) gray =
        support_luma (level, support_video_caps (level_format, level->width, level->height));
    RefHarrisParams params = support_harris_params (gray);
    int scale = 1 << n, x = first_at_or_after (roi.x, scale, left),
        y = first_at_or_after (roi.y, scale, top);
    params.roi = (RefRect){ x, y, first_at_or_after (roi.x + roi.width, scale, left) - x,
                            first_at_or_after (roi.y + roi.height, scale, top) - y };

    g_autoptr (GArray) corners = support_corners (gray, &params);
    fail_unless (corners->len > 0);
    for (guint i = 0; i < corners->len; i++) {
      GstClKeypoint point = g_array_index (corners, GstClKeypoint, i);
      point.x = point.x * (float) scale + (float) left;
      point.y = point.y * (float) scale + (float) top;
      point.level = n;
      g_array_append_val (expected, point);
    }

    g_autoptr (RefImage) parent = level;
    left += scale * ref_pyramid_centre (parent->width, convention);
    top += scale * ref_pyramid_centre (parent->height, convention);
    level = ref_pyramid_down (parent, convention, REF_BORDER_REFLECT_101, 0);
  }
  g_array_sort (expected, compare_strength);

  const char *chain = support_printf (
      "clpyramid convention=%s ! queue ! clharris levels=3 roi=<%d,%d,%d,%d>",
      convention == REF_CONVENTION_ACL ? "acl" : "opencv", roi.x, roi.y, roi.width, roi.height);
  g_autoptr (GstSample) out = support_process (chain, caps, support_pack (in, caps, SUPPORT_VIEW));
  support_assert_keypoints (out, expected, chain);
}

GST_START_TEST (test_levels_report_in_the_frames_coordinates)
{
  check_levels ("NV12", REF_CONVENTION_OPENCV, (RefRect){ 0, 0, WIDTH, HEIGHT });
  check_levels ("GRAY8", REF_CONVENTION_ACL, (RefRect){ 0, 0, WIDTH, HEIGHT });
  check_levels ("RGB", REF_CONVENTION_ACL, (RefRect){ 21, 10, 99, 77 });
}
GST_END_TEST

GST_START_TEST (test_levels_too_small_to_search_give_nothing)
{
  const char *caps = support_video_caps ("GRAY8", 9, 9);
  g_autoptr (RefImage) in = support_random_frame (caps);
  g_autoptr (GstSample) out =
      support_process ("clpyramid levels=16 border=undefined ! clharris levels=16", caps,
                       support_pack (in, caps, SUPPORT_WHOLE));

  support_assert_default_corners (out, in, caps);
}
GST_END_TEST

GST_START_TEST (test_levels_need_a_pyramid)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clpyramid levels=2 ! clharris levels=3 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (GRAY);

  support_push_frame (p, "in", GRAY, in, 0);
  support_expect_error (p, "levels", "clpyramid", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_limit_for_cells_needs_a_grid)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clharris cell-corners=2 ! appsink");
  g_autoptr (RefImage) in = support_random_frame (GRAY);

  support_push_frame (p, "in", GRAY, in, 0);
  support_expect_error (p, "cell-corners needs grid", NULL);
}
GST_END_TEST

static Suite *
harris_suite (void)
{
  Suite *suite = suite_create ("harris");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_format_passes_with_its_corners);
  tcase_add_test (tcase, test_properties_reach_the_search);
  tcase_add_test (tcase, test_equal_scores_come_in_one_order);
  tcase_add_test (tcase, test_the_strongest_of_a_crowd_come_first);
  tcase_add_test (tcase, test_each_frame_has_one_meta_and_one_message);
  tcase_add_test (tcase, test_levels_report_in_the_frames_coordinates);
  tcase_add_test (tcase, test_levels_too_small_to_search_give_nothing);
  tcase_add_test (tcase, test_levels_need_a_pyramid);
  tcase_add_test (tcase, test_a_limit_for_cells_needs_a_grid);
  return suite;
}

GST_CHECK_MAIN (harris)
