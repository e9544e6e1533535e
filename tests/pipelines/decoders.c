/* The elements behind real decoders, on files that GStreamer's encoders make. Needs the plugins of
 * gst-plugins-good, -bad, -ugly and gst-libav.
 *
 *   GST_CL_TEST_DATA      the directory tests/data
 *   GST_CL_TEST_FOOTAGE   a directory with OpenCV's vtest.avi; optional */
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#include <glib/gstdio.h>

#define WIDTH 320
#define HEIGHT 180
#define FRAMES 12
#define LONG_FRAMES 120
#define WARM_UP 16

#define CLIP_OF(frames, format)                                                                    \
  "videotestsrc horizontal-speed=3 num-buffers=" G_STRINGIFY (                                     \
      frames) " ! video/x-raw,width=" G_STRINGIFY (WIDTH) ",height=" G_STRINGIFY (HEIGHT) ",forma" \
                                                                                          "t"      \
                                                                                          "=" format
#define CLIP(format) CLIP_OF (FRAMES, format)
#define PHOTO(format) "filesrc name=photo ! pngdec ! videoconvert ! video/x-raw,format=" format
#define H264 "x264enc speed-preset=veryfast bframes=2 ! mp4mux name=mux"

typedef struct {
  const char *encoder;
  int frames;
} Recipe;

static const Recipe recipes[] = {
  { "audiotestsrc num-buffers=20 ! audioconvert ! avenc_aac ! mux. " CLIP ("I420") " ! " H264,
    FRAMES },
  { CLIP ("I420_10LE") " ! " H264, FRAMES },
  { CLIP ("I422_10LE") " ! avenc_prores ! qtmux", FRAMES },
  { CLIP ("A444_10LE") " ! avenc_prores_ks profile=4444 ! qtmux", FRAMES },
  { CLIP ("I420_12LE") " ! x265enc speed-preset=ultrafast ! h265parse ! mp4mux", FRAMES },
  /* This is the format of WebM with alpha, which GStreamer cannot write. */
  { CLIP ("A420") " ! avenc_ffv1 ! matroskamux", FRAMES },
  { PHOTO ("I420") " ! jpegenc", 1 },
  { PHOTO ("GRAY8") " ! jpegenc", 1 },
  { PHOTO ("RGB") " ! pngenc", 1 },
  { PHOTO ("RGBA") " ! pngenc", 1 },
  { PHOTO ("GRAY8") " ! pngenc", 1 },
  { PHOTO ("GRAY16_BE") " ! pngenc", 1 },
  { PHOTO ("RGB8P") " ! avenc_png", 1 },
};

/* The path of a file that goes when the variable does. */
typedef char TemporaryFile;

static void
temporary_file_free (TemporaryFile *path)
{
  g_unlink (path);
  g_free (path);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TemporaryFile, temporary_file_free)

static TemporaryFile *
temporary_file_new (void)
{
  char *path = NULL;

  fail_unless (g_close (g_file_open_tmp (NULL, &path, NULL), NULL));
  return path;
}

static TemporaryFile *
encode (const Recipe *recipe)
{
  TemporaryFile *path = temporary_file_new ();
  g_autoptr (SupportPipeline) p =
      support_pipeline_new ("%s ! filesink location=\"%s\"", recipe->encoder, path);

  if (recipe->frames == 1) {
    fail_unless (g_getenv ("GST_CL_TEST_DATA") != NULL, "Set GST_CL_TEST_DATA");
    support_set (p, "photo", "location",
                 support_printf ("%s/coffee.png", g_getenv ("GST_CL_TEST_DATA")));
  }
  support_set_state (p, GST_STATE_PLAYING);
  support_wait_for_eos (p);
  return path;
}

static SupportPipeline *
decode (const char *path, const char *chain)
{
  g_autofree char *uri = gst_filename_to_uri (path, NULL);
  return support_launch ("uridecodebin uri=\"%s\" ! %s", uri, chain);
}

static const char *
get_caps (GstSample *sample)
{
  g_autofree char *text = gst_caps_to_string (gst_sample_get_caps (sample));
  return g_intern_string (text);
}

static int
count_lines (const char *source)
{
  g_autoptr (TemporaryFile) path = temporary_file_new ();
  g_autoptr (SupportPipeline) p =
      decode (source, support_printf ("clharris ! clkeypointenc ! filesink location=\"%s\"", path));
  g_autofree char *text = NULL;
  int count = 0;

  support_wait_for_eos (p);
  support_set_state (p, GST_STATE_NULL);
  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  for (const char *line = text, *end; (end = strchr (line, '\n')); line = end + 1) {
    g_autofree char *start = g_strdup_printf ("{\"frame\":%d,", count++);
    fail_unless (strncmp (line, start, strlen (start)) == 0);
  }
  return count;
}

/* The expected frames come from a decoder that knows nothing of our memory. */
static void
check_corners (const char *path, const char *chain, int frames)
{
  g_autoptr (SupportPipeline) plain = decode (path, "video/x-raw ! appsink name=out max-buffers=2");
  g_autoptr (SupportPipeline) p =
      decode (path, support_printf ("%s ! appsink name=out max-buffers=2", chain));

  for (int i = 0; i < frames; i++) {
    g_autoptr (GstSample) decoded = support_pull (plain, "out"), out = support_pull (p, "out");
    g_autoptr (RefImage) image = support_unpack (decoded);
    support_assert_frame (out, image, chain);
    support_assert_default_corners (out, image, get_caps (decoded));
  }
}

GST_START_TEST (test_corners_of_each_kind_of_file)
{
  g_autoptr (TemporaryFile) path = encode (&recipes[__i__]);

  check_corners (path, "clpyramid ! clharris", recipes[__i__].frames);
  fail_unless_equals_int (count_lines (path), recipes[__i__].frames);
}
GST_END_TEST

/* With video meta on offer, libav decodes into our pool and keeps its reference frames mapped. */
GST_START_TEST (test_frames_decoded_into_our_pool_are_right)
{
  g_autoptr (TemporaryFile) path = encode (&recipes[0]);

  check_corners (path, "clpyramid ! clharris ! clinvert ! clinvert", FRAMES);
}
GST_END_TEST

GST_START_TEST (test_video_becomes_a_normalised_tensor_in_one_launch)
{
  const char *tensor = support_tensor_caps ("float32", 3, "planar", 227, 227);
  g_autoptr (TemporaryFile) path = encode (&recipes[0]);
  g_autoptr (SupportPipeline) plain = decode (path, "video/x-raw ! appsink name=out");
  g_autoptr (SupportPipeline) p = decode (
      path,
      support_printf (
          "clconvert name=e scale=0.00392157 mean=<0.5,0.4,0.3> std=<0.25> ! %s ! appsink name=out",
          tensor));

  for (int i = 0; i < FRAMES; i++) {
    g_autoptr (GstSample) decoded = support_pull (plain, "out");
    g_autoptr (RefImage) image = support_unpack (decoded);
    RefConvertParams params = support_conversion (get_caps (decoded), tensor);
    params.scale = 0.00392157;
    memcpy (params.mean, (double[]){ 0.5, 0.4, 0.3 }, 3 * sizeof (double));
    params.std[0] = params.std[1] = params.std[2] = 0.25;
    g_autoptr (RefImage) expected = support_convert (image, tensor, &params);
    support_expect_frame (p, "out", expected, "tensor");
  }
  support_expect_eos (p, "out");
  fail_unless_equals_uint64 (support_stats (p, "e").launches, FRAMES);
}
GST_END_TEST

static RefImage *
decode_first (const char *path, const char *chain)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("filesrc location=\"%s\" ! %s ! appsink name=out", path, chain);
  g_autoptr (GstSample) sample = support_pull (p, "out");

  return support_unpack (sample);
}

/* Writes the matrix of a quarter turn into the track header, as a phone does. mp4mux cannot. */
static void
rotate_mp4 (const char *path)
{
  static const gint32 matrix[] = { 0, 0x10000, 0, -0x10000, 0 };
  const gsize matrix_offset = 44;
  g_autofree char *bytes = NULL;
  gsize size;

  assert_ok (g_file_get_contents (path, &bytes, &size, &error));
  gsize header = size - matrix_offset - sizeof matrix;
  while (memcmp (bytes + header, "tkhd", 4) != 0)
    fail_unless (header-- > 0);
  for (gsize i = 0; i < G_N_ELEMENTS (matrix); i++)
    GST_WRITE_UINT32_BE (bytes + header + matrix_offset + 4 * i, matrix[i]);
  assert_ok (g_file_set_contents (path, bytes, (gssize) size, &error));
}

GST_START_TEST (test_a_sideways_file_comes_out_upright)
{
  static const Recipe video = { CLIP ("I420") " ! " H264, FRAMES };
  static const Recipe photo = {
    PHOTO ("I420") " ! jpegenc ! taginject tags=\"image-orientation=rotate-90\" ! jifmux", 1
  };
  gboolean is_video = __i__ == 0;
  const char *decoder = is_video ? "decodebin" : "jpegparse ! decodebin";
  g_autoptr (TemporaryFile) path = encode (is_video ? &video : &photo);

  if (is_video)
    rotate_mp4 (path);
  g_autoptr (RefImage) upright =
      decode_first (path, support_printf ("%s ! clconvert video-direction=auto", decoder));
  g_autoptr (RefImage) expected =
      decode_first (path, support_printf ("%s ! videoflip video-direction=90r", decoder));

  fail_unless (upright->height > upright->width);
  support_assert_same_bits (upright, expected, decoder);
}
GST_END_TEST

GST_START_TEST (test_normalize_gives_one_tensor_for_any_depth)
{
  static const char *const formats[] = { "GRAY8", "GRAY16_BE" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (TemporaryFile) path = encode (
        &(Recipe){ support_printf (
                       "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff808080 "
                       "! video/x-raw,format=RGB ! videoconvert ! video/x-raw,format=%s,"
                       "colorimetry=1:4:0:0 ! pngenc",
                       formats[i]),
                   0 });
    g_autoptr (RefImage) tensor =
        decode_first (path, "decodebin ! clconvert normalize=true mean=<0.485> std=<0.229> ! "
                            "other/tensors,types=float32,dimensions=3:1:1");
    support_assert_values (tensor, (double[]){ 0.074, 0.074, 0.074 }, 0.01, formats[i]);
  }
}
GST_END_TEST

static const char *const main_jobs[] = {
  "clconvert ! video/x-raw,format=GRAY8 ! queue max-size-buffers=1 ! clpyramid",
  "clconvert ! queue max-size-buffers=1 ! clpyramid",
  "clpyramid",
};

GST_START_TEST (test_one_upload_a_frame)
{
  g_autoptr (TemporaryFile) path =
      encode (&(Recipe){ CLIP_OF (LONG_FRAMES, "I420") " ! " H264, LONG_FRAMES });
  g_autoptr (SupportPipeline) p =
      decode (path, support_printf ("%s ! clharris name=e ! appsink name=out max-buffers=1",
                                    main_jobs[__i__]));
  const guint64 luma = (guint64) WIDTH * HEIGHT;
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  /* The warm-up holds more frames than the threads can ever have in flight. */
  while (held->len < WARM_UP)
    g_ptr_array_add (held, support_pull (p, "out"));
  g_ptr_array_set_size (held, 0);
  for (int i = WARM_UP; i < 2 * WARM_UP; i++)
    gst_sample_unref (support_pull (p, "out"));

  SupportStats warm = support_stats (p, "e");
  for (int i = 2 * WARM_UP; i < LONG_FRAMES; i++)
    gst_sample_unref (support_pull (p, "out"));
  support_expect_eos (p, "out");

  SupportStats stats = support_stats (p, "e");
  /* A decoder may pad its rows. */
  fail_unless (stats.uploaded_bytes >= LONG_FRAMES * luma &&
                   stats.uploaded_bytes < LONG_FRAMES * luma * 3 / 2,
               "%" G_GUINT64_FORMAT " bytes went up", stats.uploaded_bytes);
  fail_unless (stats.downloaded_bytes < LONG_FRAMES * luma / 2,
               "%" G_GUINT64_FORMAT " bytes came back", stats.downloaded_bytes);
  fail_unless_equals_uint64 (stats.allocations, warm.allocations);
}
GST_END_TEST

GST_START_TEST (test_footage)
{
  const char *directory = g_getenv ("GST_CL_TEST_FOOTAGE");
  const char *path = support_printf ("%s/vtest.avi", directory ? directory : ".");

  if (!support_requires (g_file_test (path, G_FILE_TEST_EXISTS), "vtest.avi of opencv-doc"))
    return;
  check_corners (path, "clharris", 10);
  fail_unless_equals_int (count_lines (path), 795);
}
GST_END_TEST

static Suite *
decoders_suite (void)
{
  Suite *suite = suite_create ("decoders");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_corners_of_each_kind_of_file, 0, G_N_ELEMENTS (recipes));
  tcase_add_test (tcase, test_frames_decoded_into_our_pool_are_right);
  tcase_add_test (tcase, test_video_becomes_a_normalised_tensor_in_one_launch);
  tcase_add_loop_test (tcase, test_a_sideways_file_comes_out_upright, 0, 2);
  tcase_add_test (tcase, test_normalize_gives_one_tensor_for_any_depth);
  tcase_add_loop_test (tcase, test_one_upload_a_frame, 0, G_N_ELEMENTS (main_jobs));
  tcase_add_test (tcase, test_footage);
  return suite;
}

GST_CHECK_MAIN (decoders)
