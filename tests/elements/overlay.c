#include "gst/cl/cl.h"
#include "tests/support/frames.h"
#include "tests/support/metas.h"
#include "tests/support/support.h"

#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

#define WIDTH 32
#define HEIGHT 24
#define BACKGROUND 0x01

static const GstClKeypoint track = { .x = 10, .y = 10, .id = 4, .dx = -12, .age = 1 };

static GstHarness *
new_harness (const char *properties, const char *format, GstVideoInfo *info)
{
  g_autofree char *element = g_strconcat ("clkeypointoverlay ", properties, NULL);
  g_autofree char *text = g_strdup_printf (
      "video/x-raw,format=%s,width=%d,height=%d,framerate=25/1", format, WIDTH, HEIGHT);
  GstHarness *harness = gst_harness_new_parse (element);
  GstCaps *caps = gst_caps_from_string (text);

  fail_unless (gst_video_info_from_caps (info, caps));
  gst_harness_set_src_caps (harness, caps);
  return harness;
}

static GstBuffer *
new_frame (gsize size)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (frame, 0, BACKGROUND, size);
  return frame;
}

static guint
get_value (GstBuffer *frame, const GstVideoInfo *info, int c, int x, int y)
{
  const GstVideoFormatInfo *format = info->finfo;
  gsize offset = GST_VIDEO_INFO_COMP_OFFSET (info, c) +
                 (gsize) (y >> format->h_sub[c]) * GST_VIDEO_INFO_COMP_STRIDE (info, c) +
                 (gsize) (x >> format->w_sub[c]) * format->pixel_stride[c];
  guint8 bytes[2] = { 0 };

  /* GStreamer gives P010's V an odd offset. */
  if (format->depth[c] > 8)
    offset = GST_ROUND_UP_2 (offset);
  gst_buffer_extract (frame, offset, bytes, format->depth[c] > 8 ? 2 : 1);
  if (format->depth[c] == 8)
    return bytes[0];
  return (GST_VIDEO_FORMAT_INFO_IS_LE (format) ? GST_READ_UINT16_LE (bytes)
                                               : GST_READ_UINT16_BE (bytes)) >>
         format->shift[c];
}

/* Red, by the standards' formulas. */
static const struct {
  const char *format;
  guint values[4];
} reds[] = {
  { "GRAY8", { 76 } },
  { "GRAY16_BE", { 19595 } },
  { "BGRA", { 255, 0, 0, 255 } },
  { "NV12,colorimetry=bt601", { 81, 90, 240 } },
  { "NV12,colorimetry=bt709", { 63, 102, 240 } },
  { "YUY2,colorimetry=bt601", { 81, 90, 240 } },
  { "P010_10LE,colorimetry=bt709", { 250, 409, 960 } },
};

GST_START_TEST (test_draws_in_the_frames_colours)
{
  GstVideoInfo info;
  g_autoptr (GstHarness) harness =
      new_harness ("color=0xffff0000 radius=6", reds[__i__].format, &info);
  g_autoptr (GstBuffer) in = new_frame (info.size);

  gst_cl_buffer_set_keypoints (in, &track, 1, WIDTH, HEIGHT);
  GST_BUFFER_PTS (in) = 7;
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (harness, gst_buffer_ref (in));

  for (int c = 0; c < (int) info.finfo->n_components; c++) {
    guint background = get_value (in, &info, c, 10, 4);
    fail_if (background == reds[__i__].values[c], "The input was drawn on");
    fail_unless_equals_int (get_value (out, &info, c, 10, 4), reds[__i__].values[c]);
    fail_unless_equals_int (get_value (out, &info, c, 22, 10), reds[__i__].values[c]);
    fail_unless_equals_int (get_value (out, &info, c, 8, 8), background);
    fail_unless_equals_int (get_value (out, &info, c, 24, 10), background);
  }

  g_autoptr (GArray) points = gst_cl_buffer_get_keypoints (out, NULL, NULL, NULL);
  fail_unless (points && points->len == 1 &&
               g_array_index (points, GstClKeypoint, 0).id == track.id);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (out), 7);
}
GST_END_TEST;

GST_START_TEST (test_passes_a_frame_without_keypoints_on)
{
  GstVideoInfo info;
  g_autoptr (GstHarness) harness = new_harness ("", "I420", &info);
  GstBuffer *in = new_frame (info.size);
  g_autoptr (GstMemory) memory = gst_buffer_get_memory (in, 0);

  if (__i__)
    gst_cl_buffer_set_keypoints (in, NULL, 0, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (harness, in);
  fail_unless (gst_buffer_peek_memory (out, 0) == memory);
}
GST_END_TEST;

/* The keypoints are older than the crop. With none, the layout must become the default one too. */
GST_START_TEST (test_follows_a_crop)
{
  const int full_width = WIDTH + 9, full_height = HEIGHT + 5;
  const GstClKeypoint corner = { .x = 13, .y = 12 };
  GstVideoInfo info;
  g_autoptr (GstHarness) harness = new_harness ("color=0xffffff radius=0", "GRAY8", &info);
  GstBuffer *in = new_frame ((gsize) full_width * full_height);
  guint8 expected[HEIGHT][WIDTH];

  gst_buffer_add_video_meta_full (in, 0, GST_VIDEO_FORMAT_GRAY8, full_width, full_height, 1,
                                  (gsize[4]){ 0 }, (gint[4]){ full_width });
  if (__i__)
    gst_cl_buffer_set_keypoints (in, &corner, 1, full_width, full_height);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);
  *crop = (GstVideoCropMeta){ crop->meta, 3, 5, WIDTH, HEIGHT };

  memset (expected, BACKGROUND, sizeof expected);
  expected[7][10] = __i__ ? 255 : BACKGROUND;
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (harness, in);
  gst_check_buffer_data (out, expected, sizeof expected);
}
GST_END_TEST;

#define UNTOUCHED 0x010101
#define GREEN 0x00ff00
#define RED 0xff0000

/* Draws @keypoints, and @motion unless it is NULL, on an RGBA frame. */
static GstBuffer *
draw (GstHarness *harness, const OclKeypoints *keypoints, const OclMotion *motion)
{
  GstBuffer *in = new_frame ((gsize) WIDTH * HEIGHT * 4);

  support_attach_keypoints (in, keypoints);
  if (motion)
    support_attach_motion (in, motion, WIDTH, HEIGHT);
  return gst_harness_push_and_pull (harness, in);
}

static guint
get_color (GstBuffer *frame, int x, int y)
{
  guint8 rgb[3];

  gst_buffer_extract (frame, (gsize) (y * WIDTH + x) * 4, rgb, sizeof rgb);
  return GST_READ_UINT24_BE (rgb);
}

/* Two tracks move right by 5 pixels a frame, and the lower one ends before the last frame. */
GST_START_TEST (test_trails_have_the_asked_length)
{
  const int trail = __i__;
  GstVideoInfo info;
  g_autoptr (GstHarness) harness =
      new_harness (support_printf ("radius=0 trail=%d", trail), "RGBA", &info);
  g_autoptr (GstBuffer) out = NULL;

  for (int frame = 1; frame <= 5; frame++) {
    const OclKeypoint tracks[] = { { .x = 5.0F * frame, .y = 4, .id = 1, .dx = 5 },
                                   { .x = 5.0F * frame, .y = 9, .id = 2, .dx = 5 } };
    g_autoptr (OclKeypoints) set = ocl_keypoints_new (tracks, frame < 5 ? 2 : 1, WIDTH, HEIGHT);
    gst_clear_buffer (&out);
    out = draw (harness, set, NULL);
  }
  for (int x = 0; x < WIDTH; x++) {
    fail_unless_equals_int_hex (get_color (out, x, 4),
                                x >= 25 - 5 * trail && x <= 25 ? GREEN : UNTOUCHED);
    fail_unless_equals_int_hex (get_color (out, x, 9), UNTOUCHED);
  }
}
GST_END_TEST;

static const struct {
  const char *property;
  guint colors[2];
} colorings[] = {
  { "color-by=none", { GREEN, GREEN } },      { "color-by=id", { 0xff8000, 0xffff00 } },
  { "color-by=age", { RED, 0x4040ff } },      { "color-by=inlier", { GREEN, RED } },
  { "points=inliers", { GREEN, UNTOUCHED } }, { "points=none", { UNTOUCHED, UNTOUCHED } },
};

GST_START_TEST (test_color_by)
{
  const OclKeypoint tracks[] = { { .x = 3, .id = 9 }, { .x = 8, .id = 2, .age = 500 } };
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (tracks, 2, WIDTH, HEIGHT);
  GstVideoInfo info;
  g_autoptr (GstHarness) harness =
      new_harness (support_printf ("radius=0 %s", colorings[__i__].property), "RGBA", &info);

  ocl_keypoints_set_column (set, OCL_COLUMN_INLIER, (guint8[]){ 1, 0 }, 1);
  g_autoptr (GstBuffer) out = draw (harness, set, NULL);
  fail_unless_equals_int_hex (get_color (out, 3, 0), colorings[__i__].colors[0]);
  fail_unless_equals_int_hex (get_color (out, 8, 0), colorings[__i__].colors[1]);
}
GST_END_TEST;

static void
assert_drawing (GstBuffer *frame, const char *const *rows, int n_rows)
{
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      gboolean is_drawn = y < n_rows && x < (int) strlen (rows[y]) && rows[y][x] == '#';
      fail_unless (get_color (frame, x, y) == (is_drawn ? GREEN : UNTOUCHED), "at (%d, %d)", x, y);
    }
  }
}

GST_START_TEST (test_size_angle_and_label)
{
  static const char *const expected[] = {
    "  #####    #   #  #####", //
    " ##   ##   #   #      #", //
    "##     ##  #   #      #", //
    "#       #  #   #      #", //
    "#   #   #  #####  #####", //
    "#   #   #      #  #    ", //
    "##  #  ##      #  #    ", //
    " ## # ##       #  #    ", //
    "  #####        #  #####", //
  };
  g_autoptr (OclKeypoints) set =
      ocl_keypoints_new (&(OclKeypoint){ .x = 4, .y = 4, .id = 42 }, 1, WIDTH, HEIGHT);
  GstVideoInfo info;
  g_autoptr (GstHarness) harness = new_harness ("labels=true", "RGBA", &info);

  *(float *) ocl_keypoints_add_column (set, OCL_COLUMN_SIZE) = 8;
  *(float *) ocl_keypoints_add_column (set, OCL_COLUMN_ANGLE) = 90;
  g_autoptr (GstBuffer) out = draw (harness, set, NULL);
  assert_drawing (out, expected, G_N_ELEMENTS (expected));
}
GST_END_TEST;

/* Motion since the previous frame has no outline. */
GST_START_TEST (test_outline_of_the_reference)
{
  g_autoptr (OclKeypoints) none = ocl_keypoints_new (NULL, 0, WIDTH, HEIGHT);
  OclMotion motion = { .model = OCL_MOTION_HOMOGRAPHY,
                       .found = TRUE,
                       .matrix = ocl_matrix_scale_shift (0.5, 0.5, 4, 3),
                       .reference_width = __i__ * 41,
                       .reference_height = __i__ * 33 };
  GstVideoInfo info;
  g_autoptr (GstHarness) harness = new_harness ("", "RGBA", &info);
  g_autoptr (GstBuffer) out = draw (harness, none, &motion);

  for (int x = 0; x < WIDTH; x++)
    fail_unless_equals_int_hex (get_color (out, x, 11),
                                __i__ && (ABS (x - 4) <= 1 || ABS (x - 24) <= 1) ? GREEN
                                                                                 : UNTOUCHED);
  for (int y = 0; y < HEIGHT; y++)
    fail_unless_equals_int_hex (get_color (out, 14, y),
                                __i__ && (ABS (y - 3) <= 1 || ABS (y - 19) <= 1) ? GREEN
                                                                                 : UNTOUCHED);
}
GST_END_TEST;

static Suite *
overlay_suite (void)
{
  Suite *suite = suite_create ("overlay");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_draws_in_the_frames_colours, 0, G_N_ELEMENTS (reds));
  tcase_add_loop_test (tcase, test_passes_a_frame_without_keypoints_on, 0, 2);
  tcase_add_loop_test (tcase, test_follows_a_crop, 0, 2);
  tcase_add_loop_test (tcase, test_trails_have_the_asked_length, 0, 4);
  tcase_add_loop_test (tcase, test_color_by, 0, G_N_ELEMENTS (colorings));
  tcase_add_test (tcase, test_size_angle_and_label);
  tcase_add_loop_test (tcase, test_outline_of_the_reference, 0, 2);
  return suite;
}

GST_CHECK_MAIN (overlay);
