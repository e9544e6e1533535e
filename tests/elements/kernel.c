/* clkernel, and the examples of the manual. GST_CL_TEST_DATA is the directory tests/data. */
#include "reference/user.h"
#include "tests/support/pipeline.h"

#include <glib/gstdio.h>
#include <math.h>

#define HEAD "float4 process (Input in, Parameters p, int x, int y)"
#define GAIN HEAD "\n{\n  return p.gain * pixel (in, x, y);\n}\n"
#define PIXEL support_video_caps ("GRAY8", 1, 1)

static SupportPipeline *
start (const char *property, const char *value, const char *parameters)
{
  SupportPipeline *p = support_pipeline_new ("appsrc name=in ! clkernel name=e ! appsink name=out");

  g_object_set (support_element (p, "e"), property, value, NULL);
  if (parameters)
    support_set (p, "e", "parameters", parameters);
  support_set_state (p, GST_STATE_PLAYING);
  return p;
}

/* The examples */

static RefPixel
edges (RefInput in, int x, int y)
{
  RefPixel right = ref_user_pixel (in, x + 1, y), left = ref_user_pixel (in, x - 1, y), result;

  for (int c = 0; c < REF_MAX_CHANNELS; c++)
    result.channels[c] = 1.5F * fabsf (right.channels[c] - left.channels[c]);
  return result;
}

static RefPixel
emboss (RefInput in, int x, int y)
{
  RefPixel result;

  for (int c = 0; c < REF_MAX_CHANNELS; c++)
    result.channels[c] = 2 * ref_user_pixel (in, x, y).channels[c] -
                         ref_user_pixel (in, x, y - 1).channels[c] / 2 -
                         ref_user_pixel (in, x - 1, y + 1).channels[c] / 4;
  return result;
}

static RefPixel
key_out_green (RefInput in, int x, int y)
{
  RefPixel result = ref_user_pixel (in, x, y);

  if (result.channels[0] + (255 - result.channels[1]) + fabsf (result.channels[2] - 20) < 300)
    result.channels[3] = 0;
  return result;
}

#define EMBOSS "p,weights=<0.0,-0.5,0.0,0.0,2.0,0.0,-0.25,0.0,0.0>"
#define VIDEO(format) "video/x-raw,framerate=30/1,width=37,height=22,format=" format

static const struct {
  const char *file, *parameters;
  RefProcess expected;
  const char *caps;
} examples[] = {
  { "edges.cl", "p,gain=1.5", edges, VIDEO ("RGB") },
  { "edges.cl", "p,gain=1.5", edges,
    "other/tensors,format=static,num_tensors=1,framerate=30/1,types=float32,channels=2,"
    "layout=planar,width=19,height=7" },
  { "convolve.cl", EMBOSS, emboss, VIDEO ("I420,interlace-mode=interleaved") },
  { "chroma_key.cl", "p,key=<0.0,255.0,20.0>,tolerance=300", key_out_green, VIDEO ("BGRA") },
};

GST_START_TEST (test_example)
{
  const char *caps = examples[__i__].caps;
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_DATA"), "..", "..", "docs",
                                            "examples", examples[__i__].file, NULL);
  g_autoptr (SupportPipeline) p = start ("location", path, examples[__i__].parameters);
  const SupportLayout layouts[] = { SUPPORT_WHOLE, SUPPORT_VIEW };

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    g_autoptr (RefImage) in = support_random_frame (caps);
    g_autoptr (RefImage) expected = ref_user_run (
        (RefInput){ in, strstr (caps, "interlace-mode") != NULL }, examples[__i__].expected);
    support_push (p, "in", caps, support_pack (in, caps, layouts[i]));
    support_expect_frame (p, "out", expected, caps);
  }
}
GST_END_TEST

/* Sources and parameters */

static void
push_ten (SupportPipeline *p)
{
  g_autoptr (RefImage) in = support_image_from_values (&support_gray8, 1, 1, (double[]){ 10 });
  support_push (p, "in", PIXEL, support_pack (in, PIXEL, SUPPORT_WHOLE));
}

/* What the element makes of a pixel of 10. */
static int
process_ten (SupportPipeline *p)
{
  push_ten (p);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) out = support_unpack (sample);
  return (int) ref_image_get (out, 0, 0, 0);
}

/* Frames keep the value @old while a new kernel is built. Returns the first other value, or @old
 * once there is a warning. */
static int
await_change (SupportPipeline *p, int old)
{
  int value;

  while ((value = process_ten (p)) == old && support_count_messages (p, GST_MESSAGE_WARNING) == 0)
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  return value;
}

/* Its name has a space and a letter outside ASCII. */
static char *
write_file (const char *bytes, gssize size)
{
  char *path = NULL;

  fail_unless (g_close (g_file_open_tmp ("my k\xc3\xa9rnel XXXXXX.cl", &path, NULL), NULL));
  assert_ok (g_file_set_contents (path, bytes, size, &error));
  return path;
}

GST_START_TEST (test_each_type_of_parameter)
{
  g_autoptr (SupportPipeline) p = start (
      "source",
      HEAD "{ return (p.count % 4 + p.on + p.shift.y + p.table[4]) * p.half_of + p.big / 1e9f; }",
      "p,count=7,on=true,shift=<5,-20>,table=<0,0,0,0,100>,half_of=1/2,big=(gint64)3000000000");

  fail_unless_equals_int (process_ten (p), (3 + 1 - 20 + 100) / 2 + 3);
}
GST_END_TEST

GST_START_TEST (test_files_as_editors_save_them)
{
  static const char windows[] =
      "\xef\xbb\xbf#define TWO \\\r\n  2\r\n" HEAD "\r\n{ // Gr\xc3\xbc\xc3\x9f"
      "e\r"
      "  return TWO * pixel (in, x, y);\r\n} // No line break";
  gsize size = strlen (windows);
  g_autofree char *utf16 = g_convert (windows, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
  g_autofree char *path = write_file (windows, -1);
  g_autoptr (SupportPipeline) p = start ("location", path, NULL);

  fail_unless_equals_int (process_ten (p), 20);
  support_set_state (p, GST_STATE_READY);
  assert_ok (g_file_set_contents (path, utf16, (gssize) size, &error));
  support_set_state (p, GST_STATE_PLAYING);
  fail_unless_equals_int (process_ten (p), 20);
  g_unlink (path);
}
GST_END_TEST

static const struct {
  const char *property, *value, *parameters, *texts[2];
} mistakes[] = {
  { "source", NULL, NULL, { "source or location" } },
  { "location", "missing/edges.cl", NULL, { "missing/edges.cl", "cannot be read" } },
  { "location", ".", NULL, { "regular file" } },
  { "source", "", NULL, { "no function process" } },
  { "source", "// process\n/* process */ float4 proces (void);", NULL, { "no function process" } },
  { "source", HEAD "{ pixel (in, x, y); }", NULL, { "return" } },
  { "source", "float4 process (int x) { return x; }", NULL, { HEAD } },
  { "source", "\r\n\r\n" HEAD "\r\n{ return 1 }", NULL, { "source:4:" } },
  { "source", GAIN, "p", { "source:3:", "'gain'" } },
  { "source", GAIN, "p,gain=1.0,gian=2.0", { "'gian'", "unknown" } },
  { "source", HEAD "{ return p.half; }", "p,half=1.0", { "'half'", "reserves" } },
  { "source", GAIN, "p,gain=high", { "'gain'", "number" } },
  { "source", GAIN, "p,gain=< >", { "'gain'", "number" } },
  { "source", GAIN, "p,gain=1.0,my-gain=2.0", { "'my-gain'", "letters" } },
};

GST_START_TEST (test_a_mistake_is_named)
{
  g_autoptr (SupportPipeline) p =
      start (mistakes[__i__].property, mistakes[__i__].value, mistakes[__i__].parameters);

  push_ten (p);
  support_expect_error (p, mistakes[__i__].texts[0], mistakes[__i__].texts[1], NULL);
}
GST_END_TEST

static void
expect_refusal (SupportPipeline *pipeline, const char *text)
{
  g_autoptr (SupportPipeline) p = pipeline;

  push_ten (p);
  support_expect_error (p, text, NULL);
}

GST_START_TEST (test_input_past_the_limits_is_refused)
{
  g_autofree char *huge = g_strnfill ((1 << 20) + 1, ' ');
  g_autofree char *large = write_file (huge, -1), *binary = write_file ("process\0", 8);
  g_autoptr (GString) numbers = g_string_new ("p,gain=<0");

  for (int i = 1; i < 129; i++)
    g_string_append (numbers, ",0");
  expect_refusal (start ("source", GAIN, g_string_append (numbers, ">")->str), "128 numbers");
  expect_refusal (start ("source", huge, NULL), "1 MiB");
  expect_refusal (start ("location", large, NULL), "1 MiB");
  expect_refusal (start ("location", binary, NULL), "not text");
  g_unlink (large);
  g_unlink (binary);
}
GST_END_TEST

/* Changes while playing */

static void
count_builds (GstDebugCategory *category, GstDebugLevel level, const char *file,
              const char *function, int line, GObject *object, GstDebugMessage *message,
              gpointer count)
{
  if (strstr (gst_debug_message_get (message), "clBuildProgram"))
    g_atomic_int_inc ((int *) count);
}

GST_START_TEST (test_new_values_need_no_build)
{
  int builds = 0;

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_builds, &builds, NULL);
  gst_debug_set_threshold_for_name ("opencl", GST_LEVEL_INFO);

  g_autoptr (SupportPipeline) p = start ("source", GAIN, "p,gain=2.0");
  fail_unless_equals_int (process_ten (p), 20);
  for (int gain = 3; gain < 6; gain++) {
    support_set (p, "e", "parameters", support_printf ("other,gain=%d.0", gain));
    fail_unless_equals_int (process_ten (p), 10 * gain);
  }
  fail_unless_equals_int (g_atomic_int_get (&builds), 1);
  gst_debug_remove_log_function (count_builds);
}
GST_END_TEST

GST_START_TEST (test_a_bad_source_leaves_the_old_one_running)
{
  g_autofree char *path = write_file (GAIN, -1);
  g_autoptr (SupportPipeline) p = start ("source", GAIN, "p,gain=2.0");
  GstElement *element = support_element (p, "e");

  fail_unless_equals_int (process_ten (p), 20);
  g_object_set (element, "source", HEAD "\n{ return p.gain * mistake; }", NULL);
  fail_unless_equals_int (await_change (p, 20), 20);
  support_expect_warning (p, "source:2:");

  /* The old kernel still takes new values, and survives a second mistake. */
  support_set (p, "e", "parameters", "p,gain=3.0");
  fail_unless_equals_int (process_ten (p), 30);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
  g_object_set (element, "location", "missing.cl", NULL);
  fail_unless_equals_int (process_ten (p), 30);
  support_expect_warning (p, "missing.cl");

  assert_ok (g_file_set_contents (path, HEAD "{ return p.gain; }", -1, &error));
  g_object_set (element, "location", path, NULL);
  fail_unless_equals_int (await_change (p, 30), 3);

  /* A file is read again only when it is set again. */
  assert_ok (g_file_set_contents (path, "", -1, &error));
  fail_unless_equals_int (process_ten (p), 3);
  g_object_set (element, "location", path, NULL);
  fail_unless_equals_int (process_ten (p), 3);
  support_expect_warning (p, "no function process");
  g_unlink (path);
}
GST_END_TEST

GST_START_TEST (test_a_source_may_come_before_its_parameters)
{
  g_autoptr (SupportPipeline) p = start ("source", GAIN, "p,gain=2.0");
  g_autofree char *source = NULL;

  fail_unless_equals_int (process_ten (p), 20);
  g_object_set (support_element (p, "e"), "source", HEAD "{ return p.level; }", NULL);
  fail_unless_equals_int (process_ten (p), 20);
  support_expect_warning (p, "gain");
  g_object_get (support_element (p, "e"), "source", &source, NULL);
  fail_unless_equals_string (source, GAIN);

  support_set (p, "e", "parameters", "p,level=7.0");
  fail_unless_equals_int (process_ten (p), 7);
}
GST_END_TEST

static Suite *
kernel_suite (void)
{
  Suite *suite = suite_create ("clkernel");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_example, 0, G_N_ELEMENTS (examples));
  tcase_add_test (tcase, test_each_type_of_parameter);
  tcase_add_test (tcase, test_files_as_editors_save_them);
  tcase_add_loop_test (tcase, test_a_mistake_is_named, 0, G_N_ELEMENTS (mistakes));
  tcase_add_test (tcase, test_input_past_the_limits_is_refused);
  tcase_add_test (tcase, test_new_values_need_no_build);
  tcase_add_test (tcase, test_a_bad_source_leaves_the_old_one_running);
  tcase_add_test (tcase, test_a_source_may_come_before_its_parameters);
  return suite;
}

GST_CHECK_MAIN (kernel)
