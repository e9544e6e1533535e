/* The values that clconvert gives. convert-geometry.c has where it puts them, and negotiation.c the
 * caps that it chooses. */
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#define IMAGENET "scale=0.00392157 mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225>"

static GstSample *
convert (const char *properties, const RefImage *in, const char *from, const char *to,
         SupportLayout layout)
{
  return support_process (support_printf ("clconvert %s ! %s", properties, to), from,
                          support_pack (in, from, layout));
}

static void
check (const char *properties, const char *from, const char *to, const RefConvertParams *params)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clconvert name=e %s ! %s ! appsink name=out", properties, to);
  RefConvertParams defaults = support_conversion (from, to);
  const SupportLayout layouts[] = { SUPPORT_WHOLE, SUPPORT_VIEW };

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    g_autoptr (RefImage) in = support_random_frame (from);
    g_autoptr (RefImage) expected = support_convert (in, to, params ? params : &defaults);
    support_push (p, "in", from, support_pack (in, from, layouts[i]));
    support_expect_frame (p, "out", expected, support_printf ("%s to %s %s", from, to, properties));
    fail_unless_equals_uint64 (support_stats (p, "e").launches, i + 1);
  }
}

/* One pixel, given and expected channel by channel. */
static void
check_pixel (const char *properties, const char *from, const double *values, const char *to,
             const double *expected, double tolerance)
{
  g_autoptr (RefImage) in = support_blank_frame (from);

  for (int c = 0; c < in->format.n_channels; c++)
    ref_image_set (in, c, 0, 0, values[c]);
  g_autoptr (GstSample) sample = convert (properties, in, from, to, SUPPORT_WHOLE);
  g_autoptr (RefImage) out = support_unpack (sample);
  support_assert_values (out, expected, tolerance, support_printf ("%s to %s", from, to));
}

#define VALUES(...) ((const double[4]){ __VA_ARGS__ })
#define PIXEL(format) support_video_caps (format, 1, 1)
#define ELEMENT(type, channels) support_tensor_caps (type, channels, "interleaved", 1, 1)

GST_START_TEST (test_every_video_format_in_and_out)
{
  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS; i++) {
    const char *other = support_video_formats[(i + 5) % SUPPORT_N_VIDEO_FORMATS];
    check ("", support_video_caps (support_video_formats[i], 37, 21),
           support_video_caps (other, 37, 21), NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_every_tensor_type_in_and_out)
{
  for (int i = 0; i < SUPPORT_N_TENSOR_TYPES; i++) {
    const char *other = support_tensor_types[(i + 3) % SUPPORT_N_TENSOR_TYPES];
    const char *from = support_tensor_caps (support_tensor_types[i], 1 + i % 4,
                                            i % 2 ? "planar" : "interleaved", 19, 7);
    const char *to =
        support_tensor_caps (other, 1 + i % 4, i % 3 ? "planar" : "interleaved", 19, 7);
    RefConvertParams params = support_conversion (from, to);

    params.scale = 0.5;
    params.offset = -3;
    check ("scale=0.5 offset=-3", from, to, &params);
  }
}
GST_END_TEST

GST_START_TEST (test_depth_keeps_brightness_or_numbers)
{
  check_pixel ("", PIXEL ("GRAY8"), VALUES (255), PIXEL ("GRAY16_LE"), VALUES (65535), 0);
  check_pixel ("", PIXEL ("GRAY8"), VALUES (255), ELEMENT ("uint16", 1), VALUES (255), 0);
  check_pixel ("", PIXEL ("GRAY16_LE"), VALUES (40000), ELEMENT ("float32", 1), VALUES (40000), 0);
  check_pixel ("", ELEMENT ("float32", 1), VALUES (300.5), PIXEL ("GRAY16_LE"), VALUES (300), 0);
  check_pixel ("", ELEMENT ("float32", 1), VALUES (300), PIXEL ("GRAY8"), VALUES (255), 0);
  check_pixel ("", PIXEL ("RGB"), VALUES (255, 1, 0), ELEMENT ("uint16", 3), VALUES (65535, 257, 0),
               0);
  check_pixel ("", ELEMENT ("uint16", 3), VALUES (65535, 257, 0), PIXEL ("RGB"), VALUES (255, 1, 0),
               0);
  check_pixel ("", PIXEL ("RGBA64_LE"), VALUES (65535, 128.0, 0, 65535), ELEMENT ("float32", 4),
               VALUES (255, 128 / 257.0, 0, 255), 1e-4);
}
GST_END_TEST

GST_START_TEST (test_channel_order)
{
  const char *planar = support_tensor_caps ("float32", 3, "planar", 1, 1);

  check_pixel ("channel-order=bgr mean=<1,2,3>", PIXEL ("RGB"), VALUES (10, 20, 30), planar,
               VALUES (29, 18, 7), 0);
  check_pixel ("channel-order=bgr", ELEMENT ("uint8", 4), VALUES (1, 2, 3, 4), PIXEL ("RGBA"),
               VALUES (3, 2, 1, 4), 0);
  check_pixel ("channel-order=bgr mean=<1,2,3>", planar, VALUES (10, 20, 30), planar,
               VALUES (9, 18, 27), 0);
}
GST_END_TEST

GST_START_TEST (test_normalising_leaves_a_videos_alpha)
{
  check_pixel ("scale=2 offset=1 mean=<3> std=<1,2,4>", PIXEL ("RGBA"), VALUES (200, 20, 6, 77),
               PIXEL ("RGBA"), VALUES (255, 19, 2, 77), 0);
  check_pixel ("scale=2", ELEMENT ("uint8", 4), VALUES (1, 2, 3, 4), ELEMENT ("uint8", 4),
               VALUES (2, 4, 6, 8), 0);
}
GST_END_TEST

GST_START_TEST (test_colorimetry_changes_in_mid_stream)
{
  static const struct {
    const char *colorimetry;
    double rgb[3];
  } rows[] = { { "bt601", { 254, 0, 0 } },
               { "bt709", { 255, 24, 0 } },
               { "1:4:0:0", { 238, 14, 14 } } };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert ! video/x-raw,format=RGB ! appsink name=out");
  g_autoptr (RefImage) in = support_image_from_values (&support_i420, 1, 1, VALUES (81, 90, 240));

  for (int i = 0; i < (int) G_N_ELEMENTS (rows); i++)
    support_push_frame (
        p, "in", support_printf ("%s,colorimetry=(string)%s", PIXEL ("I420"), rows[i].colorimetry),
        in, i);
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (GstSample) sample = support_pull (p, "out");
    g_autoptr (RefImage) out = support_unpack (sample);
    support_assert_values (out, rows[i].rgb, 1, rows[i].colorimetry);
  }
}
GST_END_TEST

#define WITH_COLORIMETRY(format, colorimetry)                                                      \
  support_printf ("%s,colorimetry=(string)" colorimetry, PIXEL (format))

/* This is what a decoder says of full-range H.264 that names no matrix. */
GST_START_TEST (test_a_range_without_a_matrix_is_kept)
{
  check_pixel ("", WITH_COLORIMETRY ("I420", "1:0:0:0"), VALUES (8, 128, 128), PIXEL ("RGB"),
               VALUES (8, 8, 8), 0);
  check_pixel ("", WITH_COLORIMETRY ("I420", "1:0:0:0"), VALUES (81, 90, 240), PIXEL ("RGB"),
               VALUES (238, 14, 14), 1);
  check_pixel ("", PIXEL ("GRAY8"), VALUES (245), WITH_COLORIMETRY ("Y444", "1:0:0:0"),
               VALUES (245, 128, 128), 0);
}
GST_END_TEST

GST_START_TEST (test_gray_can_have_limited_range)
{
  const char *limited = WITH_COLORIMETRY ("GRAY8", "2:4:0:0");
  g_autoptr (RefImage) below_black = support_image_from_values (&support_gray8, 1, 1, VALUES (3));
  g_autoptr (GstSample) passed = convert ("", below_black, limited, "video/x-raw", SUPPORT_WHOLE);

  support_assert_frame (passed, below_black, "limited gray to itself");
  check_pixel ("", limited, VALUES (16), PIXEL ("RGB"), VALUES (0, 0, 0), 0);
  check_pixel ("", limited, VALUES (235), PIXEL ("RGB"), VALUES (255, 255, 255), 0);
  check_pixel ("", PIXEL ("RGB"), VALUES (255, 255, 255), limited, VALUES (235), 0);
}
GST_END_TEST

GST_START_TEST (test_normalize_makes_white_one)
{
  const char *floats = ELEMENT ("float32", 4);

  check_pixel ("normalize=true", PIXEL ("RGBA64_LE"), VALUES (65535, 13107, 0, 65535), floats,
               VALUES (1, 0.2, 0, 1), 1e-7);
  check_pixel ("normalize=true", ELEMENT ("uint16", 4), VALUES (65535, 13107, 0, 65535), floats,
               VALUES (1, 0.2, 0, 1), 1e-7);
  check_pixel ("normalize=true scale=2 offset=-1", PIXEL ("I420_12LE"), VALUES (3760, 2048, 2048),
               ELEMENT ("float16", 1), VALUES (1), 0);
  check_pixel ("normalize=true scale=100", PIXEL ("RGBA"), VALUES (255, 51, 0, 77), PIXEL ("RGBA"),
               VALUES (100, 20, 0, 77), 0);
}
GST_END_TEST

GST_START_TEST (test_normalize_prefers_floats)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGB ! clconvert normalize=true "
      "! other/tensors ! appsink name=out");
  g_autoptr (GstSample) sample = support_pull (p, "out");
  const GstStructure *caps = gst_caps_get_structure (gst_sample_get_caps (sample), 0);

  ck_assert_str_eq (gst_structure_get_string (caps, "types"), "float32");
}
GST_END_TEST

GST_START_TEST (test_normalize_refuses_yuv)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! video/x-raw,format=I420 ! clconvert normalize=true ! appsink");

  support_expect_error (p, "normalize", "I420", "other/tensors", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_new_matrix_alone_is_converted)
{
  const char *caps = support_video_caps ("I420", 18, 10);
  check ("", support_printf ("%s,colorimetry=bt709", caps),
         support_printf ("%s,colorimetry=bt601", caps), NULL);
}
GST_END_TEST

GST_START_TEST (test_tensor_rows_are_tight)
{
  const char *from = support_video_caps ("RGB", 227, 227);
  const double planes[] = { 2.24891, 2.42857, 2.64 };
  g_autoptr (RefImage) white = support_blank_frame (from);
  GstMapInfo map;

  for (int c = 0; c < 3; c++)
    memset (white->channels[c].samples, 255, (gsize) 227 * 227);
  g_autoptr (GstSample) sample =
      convert (IMAGENET, white, from, "other/tensors,types=float32,layout=planar", SUPPORT_WHOLE);
  fail_unless (gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  fail_unless_equals_uint64 (map.size, 618348);
  for (int i = 0; i < 3 * 227 * 227; i++)
    fail_unless (G_APPROX_VALUE (((float *) map.data)[i], planes[i / (227 * 227)], 1e-5));
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
}
GST_END_TEST

GST_START_TEST (test_resize_follows_method_and_siting)
{
  const char *methods[] = { [REF_RESIZE_BILINEAR] = "",
                            [REF_RESIZE_NEAREST] = "method=nearest",
                            [REF_RESIZE_AREA] = "method=area" };
  const char *sites[] = { "mpeg2", "jpeg", "cosited" };
  const char *to = support_video_caps ("Y444", 23, 17);

  for (int i = 0; i < 3; i++) {
    const char *from =
        support_printf ("%s,chroma-site=%s", support_video_caps ("Y42B", 62, 40), sites[i]);
    RefConvertParams params = support_conversion (from, to);
    params.method = (RefResize) i;
    check (methods[i], from, to, &params);
  }
}
GST_END_TEST

GST_START_TEST (test_letterbox_into_a_normalised_tensor)
{
  const char *from = support_video_caps ("NV12", 64, 36);
  const char *to = support_tensor_caps ("float32", 3, "planar", 32, 32);
  RefConvertParams params = support_conversion (from, to);

  params.content = (RefRect){ 0, 7, 32, 18 };
  params.border_level = 114;
  params.scale = 0.00392157;
  memcpy (params.mean, VALUES (0.485, 0.456, 0.406), 3 * sizeof (double));
  memcpy (params.std, VALUES (0.229, 0.224, 0.225), 3 * sizeof (double));
  if (support_divides_exactly ())
    check ("add-borders=true border-value=114 " IMAGENET, from, to, &params);
}
GST_END_TEST

GST_START_TEST (test_letterbox_heeds_the_shape_of_pixels)
{
  const char *from =
      support_printf ("%s,pixel-aspect-ratio=1/2", support_video_caps ("I420", 40, 40));
  const char *to = support_video_caps ("I420", 32, 32);
  RefConvertParams params = support_conversion (from, to);

  params.content = (RefRect){ 8, 0, 16, 32 };
  check ("add-borders=true", from, to, &params);
}
GST_END_TEST

GST_START_TEST (test_nothing_to_do_passes_the_buffer)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert name=e ! appsink name=out");

  for (int i = 0; i < SUPPORT_N_VIDEO_FORMATS + SUPPORT_N_TENSOR_TYPES; i++) {
    const char *caps =
        i < SUPPORT_N_VIDEO_FORMATS
            ? support_video_caps (support_video_formats[i], 37, 21)
            : support_tensor_caps (support_tensor_types[i - SUPPORT_N_VIDEO_FORMATS], 1 + i % 4,
                                   i % 3 ? "planar" : "interleaved", 37, 21);
    g_autoptr (RefImage) in = support_random_frame (caps);
    g_autoptr (GstBuffer) buffer = support_pack (in, caps, SUPPORT_WHOLE);
    support_push (p, "in", caps, gst_buffer_ref (buffer));

    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_caps (out, caps);
    fail_unless (gst_buffer_peek_memory (gst_sample_get_buffer (out), 0) ==
                     gst_buffer_peek_memory (buffer, 0),
                 "%s was copied", caps);
  }
  fail_unless_equals_uint64 (support_stats (p, "e").uploaded_bytes, 0);
}
GST_END_TEST

GST_START_TEST (test_passing_ends_and_resumes_while_playing)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert name=e ! appsink name=out");
  g_autoptr (RefImage) in = support_image_from_values (&support_gray8, 1, 1, VALUES (7));
  g_autoptr (RefImage) doubled = support_image_from_values (&support_gray8, 1, 1, VALUES (14));

  for (int i = 0; i < 3; i++) {
    support_set (p, "e", "scale", i == 1 ? "2" : "1");
    support_push_frame (p, "in", PIXEL ("GRAY8"), in, i);
    support_expect_frame (p, "out", i == 1 ? doubled : in, "scale");
  }
  fail_unless_equals_uint64 (support_stats (p, "e").launches, 1);
}
GST_END_TEST

GST_START_TEST (test_a_crop_of_another_size_is_resized)
{
  const char *small = support_video_caps ("GRAY8", 20, 10),
             *caps = support_video_caps ("GRAY8", 40, 20);
  g_autoptr (RefImage) in = support_random_frame (caps), part = support_blank_frame (small);
  GstBuffer *buffer = support_pack (in, caps, SUPPORT_WHOLE);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
  RefConvertParams params = support_conversion (small, caps);

  *crop = (GstVideoCropMeta){ crop->meta, 3, 5, 20, 10 };
  for (int y = 0; y < part->height; y++)
    memcpy (ref_image_sample (part, 0, 0, y), ref_image_sample (in, 0, 3, 5 + y), part->width);
  g_autoptr (RefImage) expected = support_convert (part, caps, &params);
  g_autoptr (GstSample) out = support_process ("clconvert", caps, buffer);
  support_assert_frame (out, expected, "crop");
}
GST_END_TEST

GST_START_TEST (test_rescaled_numbers_get_floats_or_an_error)
{
  const char *caps = support_video_caps ("GRAY8", 8, 6);
  const char *chain = "clconvert mean=<127.5> std=<127.5> ! other/tensors,dimensions=1:8:6:1";
  g_autoptr (RefImage) in = support_blank_frame (caps);
  g_autoptr (GstSample) sample =
      support_process (chain, caps, support_pack (in, caps, SUPPORT_WHOLE));
  g_autoptr (RefImage) out = support_unpack (sample);

  support_assert_caps (sample, "other/tensors,types=float32");
  fail_unless_equals_float (ref_image_get (out, 0, 0, 0), -1);

  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! %s,types=int8 ! fakesink", chain);
  support_push_frame (p, "in", caps, in, 0);
  support_expect_error (p, "only 2 apart", "int8", "float32", NULL);
}
GST_END_TEST

static Suite *
convert_suite (void)
{
  Suite *suite = suite_create ("convert");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_every_video_format_in_and_out);
  tcase_add_test (tcase, test_every_tensor_type_in_and_out);
  tcase_add_test (tcase, test_depth_keeps_brightness_or_numbers);
  tcase_add_test (tcase, test_channel_order);
  tcase_add_test (tcase, test_normalising_leaves_a_videos_alpha);
  tcase_add_test (tcase, test_colorimetry_changes_in_mid_stream);
  tcase_add_test (tcase, test_a_range_without_a_matrix_is_kept);
  tcase_add_test (tcase, test_gray_can_have_limited_range);
  tcase_add_test (tcase, test_normalize_makes_white_one);
  tcase_add_test (tcase, test_normalize_prefers_floats);
  tcase_add_test (tcase, test_normalize_refuses_yuv);
  tcase_add_test (tcase, test_a_new_matrix_alone_is_converted);
  tcase_add_test (tcase, test_tensor_rows_are_tight);
  tcase_add_test (tcase, test_resize_follows_method_and_siting);
  tcase_add_test (tcase, test_letterbox_into_a_normalised_tensor);
  tcase_add_test (tcase, test_letterbox_heeds_the_shape_of_pixels);
  tcase_add_test (tcase, test_nothing_to_do_passes_the_buffer);
  tcase_add_test (tcase, test_passing_ends_and_resumes_while_playing);
  tcase_add_test (tcase, test_a_crop_of_another_size_is_resized);
  tcase_add_test (tcase, test_rescaled_numbers_get_floats_or_an_error);
  return suite;
}

GST_CHECK_MAIN (convert)
