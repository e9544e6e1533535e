#include "reference/debayer.h"
#include "tests/support/pipeline.h"

#define NEUTRAL .gains = { 1, 1, 1 }, .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, .gamma = 1

static const char *
bayer_caps (const char *format, int width, int height)
{
  return support_printf ("video/x-bayer,format=%s,width=%d,height=%d,framerate=30/1", format, width,
                         height);
}

static RefImage *
random_mosaic (int bits, int width, int height)
{
  OclFormat format = ocl_format_plain (bits > 8 ? OCL_U16 : OCL_U8, 1, FALSE);

  format.bits = bits;
  return support_random_image (&format, width, height);
}

/* Rows end with @padding bytes, and there is no meta, as from a camera. */
static GstBuffer *
pack (const RefImage *mosaic, gboolean is_big_endian, int padding)
{
  GByteArray *bytes = g_byte_array_new ();

  for (int y = 0; y < mosaic->height; y++) {
    for (int x = 0; x < mosaic->width; x++) {
      guint value = (guint) ref_image_get (mosaic, 0, x, y);
      guint8 pair[] = { is_big_endian ? value >> 8 : value, is_big_endian ? value : value >> 8 };
      g_byte_array_append (bytes, pair, ref_depth_size (mosaic->format.depth));
    }
    for (int i = 0; i < padding; i++)
      g_byte_array_append (bytes, &(guint8){ 77 }, 1);
  }
  g_autoptr (GBytes) whole = g_byte_array_free_to_bytes (bytes);
  return gst_buffer_new_wrapped_bytes (whole);
}

static void
expect_picture (SupportPipeline *p, const RefImage *mosaic, const RefDebayerParams *params,
                const char *format)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  const char *caps = support_video_caps (format, mosaic->width, mosaic->height);
  g_autoptr (RefImage) model = support_blank_frame (caps);
  g_autoptr (RefImage) expected = ref_debayer (mosaic, &model->format, params);

  support_assert_caps (sample, caps);
  support_assert_frame (sample, expected, caps);
}

GST_START_TEST (test_every_pattern_and_depth_keeps_its_bits)
{
  static const char *const patterns[] = { "rggb", "grbg", "gbrg", "bggr" };
  static const struct {
    const char *suffix;
    int bits;
  } depths[] = { { "", 8 }, { "10le", 10 }, { "12be", 12 }, { "14le", 14 }, { "16le", 16 } };
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cldebayer ! appsink name=out");

  for (gsize d = 0; d < G_N_ELEMENTS (depths); d++) {
    for (int i = 0; i < 4; i++) {
      g_autoptr (RefImage) mosaic = random_mosaic (depths[d].bits, 36, 21);
      support_push (p, "in",
                    bayer_caps (support_printf ("%s%s", patterns[i], depths[d].suffix), 36, 21),
                    pack (mosaic, g_str_has_suffix (depths[d].suffix, "be"), 0));
      expect_picture (p, mosaic, &(RefDebayerParams){ .red_x = i % 2, .red_y = i / 2, NEUTRAL },
                      d ? "RGBA64_LE" : "RGBx");
    }
  }
}
GST_END_TEST

GST_START_TEST (test_the_size_of_a_buffer_gives_its_stride)
{
  static const struct {
    int width, height, padding;
  } cases[] = { { 37, 9, 0 }, { 37, 9, 3 },    { 37, 9, 27 },
                { 2, 2, 2 },  { 16384, 2, 0 }, { 2, 16384, 0 } };
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cldebayer ! appsink name=out");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (RefImage) mosaic = random_mosaic (8, cases[i].width, cases[i].height);
    support_push (p, "in", bayer_caps ("rggb", mosaic->width, mosaic->height),
                  pack (mosaic, FALSE, cases[i].padding));
    expect_picture (p, mosaic, &(RefDebayerParams){ NEUTRAL }, "RGBx");
  }

  /* Samples of 16 bits that are labelled as 8 would give a picture of stripes. */
  g_autoptr (RefImage) deep = random_mosaic (16, 36, 10);
  support_push (p, "in", bayer_caps ("rggb", 36, 10), pack (deep, FALSE, 0));
  support_expect_error (p, "720", "360", "Bayer", NULL);
}
GST_END_TEST

GST_START_TEST (test_an_odd_crop_changes_the_pattern)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cldebayer ! appsink name=out");

  for (int i = 0; i < 4; i++) {
    g_autoptr (RefImage) whole = random_mosaic (8, 24, 14), visible = ref_image_new_gray (20, 11);
    GstBuffer *buffer = pack (whole, FALSE, 0);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    int left = 2 + i % 2, top = i / 2;

    gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 24, 14);
    crop->x = left;
    crop->y = top;
    crop->width = 20;
    crop->height = 11;
    for (int y = 0; y < 11; y++)
      memcpy (ref_image_sample (visible, 0, 0, y), ref_image_sample (whole, 0, left, top + y), 20);
    support_push (p, "in", bayer_caps ("rggb", 20, 11), buffer);
    expect_picture (p, visible, &(RefDebayerParams){ .red_x = i % 2, .red_y = i / 2, NEUTRAL },
                    "RGBx");
  }
}
GST_END_TEST

GST_START_TEST (test_properties_reach_the_kernel)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! cldebayer method=bilinear black-level=200 gains=<1.9,1.0,1.5> gamma=2.2 "
      "color-matrix=<1.5,-0.4,-0.1,-0.2,1.3,-0.1,0.0,-0.5,1.5> ! video/x-raw,format=RGB ! appsink "
      "name=out");
  RefDebayerParams params = {
    TRUE, 1, 1, 200, { 1.9, 1, 1.5 }, { 1.5, -0.4, -0.1, -0.2, 1.3, -0.1, 0, -0.5, 1.5 }, 2.2
  };
  g_autoptr (RefImage) mosaic = random_mosaic (12, 36, 21);

  support_push (p, "in", bayer_caps ("bggr12le", 36, 21), pack (mosaic, FALSE, 0));
  expect_picture (p, mosaic, &params, "RGB");
}
GST_END_TEST

GST_START_TEST (test_a_black_level_above_white_is_named)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! video/x-bayer ! cldebayer black-level=256 ! fakesink");

  support_expect_error (p, "black-level", "255", NULL);
}
GST_END_TEST

GST_START_TEST (test_colours_of_videotestsrc_come_back)
{
  static const char *const patterns[] = { "rggb", "grbg", "gbrg", "bggr" };
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffc86432 "
                      "! %s ! cldebayer ! appsink name=out",
                      bayer_caps (patterns[__i__], 22, 14));
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) actual = support_unpack (sample);

  for (int i = 0; i < 3 * 22 * 14; i++)
    fail_unless_equals_float (ref_image_get (actual, i % 3, i / 3 % 22, i / 3 / 22), 200 >> i % 3);
}
GST_END_TEST

static Suite *
debayer_suite (void)
{
  Suite *suite = suite_create ("cldebayer");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_pattern_and_depth_keeps_its_bits);
  tcase_add_test (tcase, test_the_size_of_a_buffer_gives_its_stride);
  tcase_add_test (tcase, test_an_odd_crop_changes_the_pattern);
  tcase_add_test (tcase, test_properties_reach_the_kernel);
  tcase_add_test (tcase, test_a_black_level_above_white_is_named);
  tcase_add_loop_test (tcase, test_colours_of_videotestsrc_come_back, 0, 4);
  return suite;
}

GST_CHECK_MAIN (debayer)
