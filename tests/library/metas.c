/* Keypoints and pyramid levels, as an application reads and writes them. */
#include "tests/library/application.h"

#define CAPS GRAY_CAPS (64, 48)
#define WIDTH 64
#define PIXELS (64 * 48)

static const GstClKeypoint points[] = {
  { .x = 1.5F, .y = 2, .strength = 0.25F, .level = 1, .id = G_MAXUINT64, .dx = -1, .age = 7 },
  { .x = 40, .y = 30, .strength = 0.125F },
};

static GArray *
get_keypoints (GstBuffer *frame, guint count, guint width, guint height)
{
  GArray *keypoints;
  guint size[2];

  assert_ok (keypoints = gst_cl_buffer_get_keypoints (frame, &size[0], &size[1], &error));
  fail_unless_equals_int (keypoints->len, count);
  fail_unless_equals_int (size[0], width);
  fail_unless_equals_int (size[1], height);
  return keypoints;
}

GST_START_TEST (test_corners_of_a_square)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clharris");
  GstBuffer *square = app_frame_new (PIXELS, 0);

  for (int y = 10; y <= 29; y++)
    gst_buffer_memset (square, y * WIDTH + 20, 255, 20);
  g_autoptr (GstBuffer) frame = app_process (chain, square);
  g_autoptr (GArray) corners = get_keypoints (frame, 4, 64, 48);

  guint seen = 0;
  for (guint i = 0; i < corners->len; i++) {
    GstClKeypoint corner = g_array_index (corners, GstClKeypoint, i);
    fail_unless ((corner.x == 20 || corner.x == 39) && (corner.y == 10 || corner.y == 29));
    fail_unless (corner.strength > 0 && corner.id == 0);
    seen |= 1U << ((corner.x == 39) + 2 * (corner.y == 29));
  }
  fail_unless_equals_int (seen, 0xf);
}
GST_END_TEST

GST_START_TEST (test_keypoints_are_replaced)
{
  g_autoptr (GstBuffer) frame = gst_buffer_new ();

  assert_refused (gst_cl_buffer_get_keypoints (frame, NULL, NULL, &error), "no keypoint meta");
  fail_unless (gst_cl_buffer_set_keypoints (frame, points, 2, 64, 48));
  g_autoptr (GstBuffer) copy = gst_buffer_copy (frame);
  fail_unless (gst_cl_buffer_set_keypoints (frame, NULL, 0, 8, 6));

  g_autoptr (GArray) none = get_keypoints (frame, 0, 8, 6), both = get_keypoints (copy, 2, 64, 48);
  fail_if (memcmp (both->data, (const char *) points, sizeof points));
}
GST_END_TEST

GST_START_TEST (test_keypoints_follow_a_later_crop)
{
  g_autoptr (GstBuffer) frame = gst_buffer_new ();

  fail_unless (gst_cl_buffer_set_keypoints (frame, points, 2, 64, 48));
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frame);
  crop->x = 30;
  crop->y = 25;
  crop->width = crop->height = 20;

  g_autoptr (GArray) inside = get_keypoints (frame, 1, 20, 20);
  fail_unless_equals_float (g_array_index (inside, GstClKeypoint, 0).x, 10);
  fail_unless_equals_float (g_array_index (inside, GstClKeypoint, 0).y, 5);
}
GST_END_TEST

GST_START_TEST (test_longer_records_and_malformed_ones)
{
  struct {
    GstClKeypoint point;
    guint64 later_field;
  } records[] = { { points[0], 1 }, { points[1], 2 } };
  g_autoptr (GBytes) bytes = g_bytes_new (records, sizeof records);
  g_autoptr (GstBuffer) frame = gst_buffer_new ();

  fail_unless (gst_cl_buffer_set_keypoints (frame, points, 2, 64, 48));
  GstStructure *fields =
      gst_custom_meta_get_structure (gst_buffer_get_custom_meta (frame, GST_CL_KEYPOINT_META_NAME));
  gst_structure_set (fields, "stride", G_TYPE_UINT, (guint) sizeof records[0], "points",
                     G_TYPE_BYTES, bytes, NULL);
  g_autoptr (GArray) both = get_keypoints (frame, 2, 64, 48);
  fail_if (memcmp (both->data, (const char *) points, sizeof points));

  gst_structure_set (fields, "count", G_TYPE_UINT, 3, NULL);
  assert_refused (gst_cl_buffer_get_keypoints (frame, NULL, NULL, &error), "count is 3");
  gst_structure_remove_field (fields, "points");
  assert_refused (gst_cl_buffer_get_keypoints (frame, NULL, NULL, &error), "malformed");
}
GST_END_TEST

static GstSample *
get_level (GstBuffer *frame, guint n, GstVideoRectangle *valid)
{
  GstSample *level;

  assert_ok (level = gst_cl_buffer_get_pyramid_level (frame, n, valid, &error));
  return level;
}

GST_START_TEST (test_levels_outlive_their_frame)
{
  GstClContext *context = app_open_context ();
  GstHarness *chain = app_chain_new (context, GRAY_CAPS (9, 9), "clpyramid levels=2");
  GstBuffer *dot = app_frame_new (12 * 9, 0);
  GstVideoRectangle valid;
  GstVideoInfo info;

  gst_buffer_memset (dot, 4 * 12 + 4, 128, 1);
  GST_BUFFER_PTS (dot) = GST_SECOND;
  GstBuffer *frame = app_process (chain, dot);
  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (frame), 2);
  assert_refused (gst_cl_buffer_get_pyramid_level (frame, 2, NULL, &error), "no pyramid level 2");
  g_autoptr (GstSample) base = get_level (frame, 0, NULL), half = get_level (frame, 1, &valid);
  gst_buffer_unref (frame);
  gst_harness_teardown (chain);
  gst_object_unref (context);

  fail_if (gst_buffer_memcmp (gst_sample_get_buffer (base), 4 * 12 + 3, "\0\200\0", 3));
  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (half)));
  fail_unless (info.width == 5 && info.height == 5 && valid.w == 5 && valid.h == 5);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (half)), GST_SECOND);
  static const guint8 middle[3][3] = { { 1, 3, 1 }, { 3, 18, 3 }, { 1, 3, 1 } };
  for (int y = 0; y < 3; y++)
    fail_if (gst_buffer_memcmp (gst_sample_get_buffer (half), (y + 1) * info.stride[0] + 1,
                                middle[y], 3));
}
GST_END_TEST

GST_START_TEST (test_tensor_level_and_its_valid_part)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain =
      app_chain_new (context, TENSOR_CAPS (uint8, 21, 11), "clpyramid border=undefined");
  g_autoptr (GstBuffer) frame = app_process (chain, app_frame_new (21 * 11, 50));
  GstVideoRectangle valid;
  g_autoptr (GstSample) half = get_level (frame, 1, &valid);

  fail_unless_equals_string (
      gst_structure_get_string (gst_caps_get_structure (gst_sample_get_caps (half), 0),
                                "dimensions"),
      "1:11:6:1");
  fail_unless_equals_uint64 (gst_buffer_get_size (gst_sample_get_buffer (half)), 11 * 6);
  fail_unless (valid.x == 1 && valid.y == 1 && valid.w == 9 && valid.h == 4);
}
GST_END_TEST

GST_START_TEST (test_written_frame_has_no_levels)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain =
      app_chain_new (context, CAPS, __i__ ? "clupload ! clpyramid" : "clpyramid");
  g_autoptr (GstBuffer) frame = app_process (chain, app_frame_new (PIXELS, 1));

  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (frame), 4);
  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (app_fill (frame, 2)), 0);
  assert_refused (gst_cl_buffer_get_pyramid_level (frame, 0, NULL, &error), "it has 0 levels");
}
GST_END_TEST

static Suite *
metas_suite (void)
{
  Suite *suite = suite_create ("metas");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_test (tcase, test_corners_of_a_square);
  tcase_add_test (tcase, test_keypoints_are_replaced);
  tcase_add_test (tcase, test_keypoints_follow_a_later_crop);
  tcase_add_test (tcase, test_longer_records_and_malformed_ones);
  tcase_add_test (tcase, test_levels_outlive_their_frame);
  tcase_add_test (tcase, test_tensor_level_and_its_valid_part);
  tcase_add_loop_test (tcase, test_written_frame_has_no_levels, 0, 2);
  return suite;
}

GST_CHECK_MAIN (metas)
