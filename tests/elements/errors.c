/* What an application learns from the bus and from the debug log. */
#include "gst/cl/cl.h"
#include "tests/support/pipeline.h"

#define GRAY support_video_caps ("GRAY8", 64, 48)
#define PIXELS (64 * 48)
#define TOO_WIDE "video/x-raw,format=GRAY8,width=16388,height=2,framerate=30/1"

static GstMessage *
wait_for_error_of (SupportPipeline *p, const char *name)
{
  for (;;) {
    g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ERROR);
    if (g_str_equal (GST_MESSAGE_SRC_NAME (message), name))
      return g_steal_pointer (&message);
  }
}

static void
assert_error_of (SupportPipeline *p, const char *name, const char *words)
{
  g_autoptr (GstMessage) message = wait_for_error_of (p, name);
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, words) != NULL, "%s", error->message);
}

GST_START_TEST (test_an_error_has_its_code_and_its_origin)
{
  g_autoptr (GError) direct = NULL, posted = NULL;
  fail_if (gst_cl_context_new ("elsewhere", &direct));
  fail_unless (g_error_matches (direct, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE));

  g_autoptr (SupportPipeline) p = support_launch ("fakesink clinvert name=it device=elsewhere");
  g_autoptr (GstMessage) message = wait_for_error_of (p, "it");
  g_autofree char *debug = NULL;
  const GstStructure *details;
  int code = -1;

  gst_message_parse_error (message, &posted, &debug);
  gst_message_parse_error_details (message, &details);
  fail_unless (g_error_matches (posted, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND));
  fail_unless (strstr (debug, "discovery.c") != NULL, "%s", debug);
  fail_unless (details && gst_structure_get_int (details, "cl-error", &code));
  fail_unless_equals_int (code, GST_CL_ERROR_NO_DEVICE);
}
GST_END_TEST

/* A frame that no kernel may read, and that the host may not read either. */
static GstBuffer *
new_unreadable_frame (SupportPipeline *p)
{
  g_autoptr (GstContext) shared =
      gst_element_get_context (support_element (p, NULL), GST_CL_CONTEXT_TYPE);
  g_autoptr (GstClContext) context = gst_cl_context_from_gst_context (shared);
  cl_mem mem = clCreateBuffer (gst_cl_context_get_cl_context (context),
                               CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, PIXELS, NULL, NULL);
  GstBuffer *frame;

  assert_ok (frame = gst_cl_buffer_new_wrapped (context, mem, &error));
  clReleaseMemObject (mem);
  return frame;
}

GST_START_TEST (test_a_device_error_does_not_silence_another_branch)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=one ! clinvert name=first ! fakesink async=false "
                      "appsrc name=two ! clinvert name=second ! fakesink async=false");

  support_push (p, "one", GRAY, new_unreadable_frame (p));
  assert_error_of (p, "first", "CL_MEM_HOST_NO_ACCESS");
  support_push (p, "two", GRAY, gst_buffer_new_wrapped (g_malloc0 (5), 5));
  assert_error_of (p, "second", "too short");
}
GST_END_TEST

static const char *const readers[] = { "clharris", "clconvert", "clsplit", "clmerge" };

GST_START_TEST (test_a_frame_past_the_limit_names_the_limit)
{
  g_autoptr (SupportPipeline) direct =
      support_launch ("appsrc name=in ! %s name=it ! fakesink", readers[__i__]);
  support_push (direct, "in", TOO_WIDE, gst_buffer_new_allocate (NULL, (gsize) 16388 * 2, NULL));
  assert_error_of (direct, "it", "16384");

  /* A queue refuses the caps itself, once it has asked. */
  g_autoptr (SupportPipeline) queued =
      support_launch ("appsrc name=in ! queue ! %s ! fakesink", readers[__i__]);
  support_push (queued, "in", TOO_WIDE, gst_buffer_new_allocate (NULL, (gsize) 16388 * 2, NULL));
  support_expect_warning (queued, "16384");
}
GST_END_TEST

static GMutex log_lock;

static void
keep_line (GstDebugCategory *category, GstDebugLevel level, const char *file, const char *function,
           int line, GObject *object, GstDebugMessage *message, gpointer log)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&log_lock);
  g_string_append_printf (log, "%s:%d %s\n", gst_debug_category_get_name (category), level,
                          gst_debug_message_get (message));
}

GST_START_TEST (test_the_log_follows_a_frame)
{
  static const char *const lines[] = {
    "opencl:4 Opened ",           "clinvert:4 caps on sink: video/x-raw",
    "clinvert:4 asking upstream", "opencl:4 clBuildProgram succeeded",
    "opencl:5 Allocated 3072",    "opencl:6 Uploading 3072",
    "opencl:6 Launching invert",  "opencl:6 Downloading 3072",
  };
  g_autoptr (GString) log = g_string_new (NULL);

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (keep_line, log, NULL);
  gst_debug_set_threshold_from_string ("opencl:6,clinvert:6", TRUE);
  SupportPipeline *p =
      support_launch ("videotestsrc num-buffers=1 ! %s ! clinvert ! cldownload ! fakesink", GRAY);
  support_wait_for_eos (p);
  support_pipeline_free (p);
  gst_debug_remove_log_function (keep_line);

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    fail_unless (strstr (log->str, lines[i]) != NULL, "The log lacks \"%s\"", lines[i]);
}
GST_END_TEST

static Suite *
errors_suite (void)
{
  Suite *suite = suite_create ("errors");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_an_error_has_its_code_and_its_origin);
  tcase_add_test (tcase, test_a_device_error_does_not_silence_another_branch);
  tcase_add_loop_test (tcase, test_a_frame_past_the_limit_names_the_limit, 0,
                       G_N_ELEMENTS (readers));
  tcase_add_test (tcase, test_the_log_follows_a_frame);
  return suite;
}

GST_CHECK_MAIN (errors)
