/* Frames outlive their pipeline, and the application's context outlives the frames. */
#include "tests/library/application.h"

#define CAPS GRAY_CAPS (64, 48)
#define PIXELS (64 * 48)
#define N_HELD 200
#define N_PIPELINES 10

/* Runs a pipeline to its end and destroys it. Each frame is all 1. @context is used if it is set,
 * and set if it is not. */
static GPtrArray *
collect_frames (GstClContext **context, int count)
{
  g_autofree char *description =
      g_strdup_printf ("videotestsrc num-buffers=%d ! " CAPS " ! clupload ! clfill value=<1> "
                       "! clpyramid ! clharris ! appsink name=sink sync=false",
                       count);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GPtrArray *frames = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  g_autoptr (GstContext) gst_context = *context ? gst_cl_context_to_gst_context (*context) : NULL;

  if (gst_context)
    gst_element_set_context (pipeline, gst_context);
  fail_if (gst_element_set_state (pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE);
  for (int i = 0; i < count; i++) {
    g_autoptr (GstSample) sample = NULL;
    g_signal_emit_by_name (sink, "pull-sample", &sample);
    fail_unless (sample);
    g_ptr_array_add (frames, gst_buffer_ref (gst_sample_get_buffer (sample)));
  }

  g_autoptr (GstContext) shared = gst_element_get_context (pipeline, GST_CL_CONTEXT_TYPE);
  g_autoptr (GstClContext) used = gst_cl_context_from_gst_context (shared);
  if (!*context)
    *context = gst_object_ref (used);
  fail_unless (used == *context);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return frames;
}

typedef enum { SAME_QUEUE, OTHER_QUEUE, OTHER_CL_CONTEXT, N_RELATIONS } Relation;

GST_START_TEST (test_frames_outlive_their_pipeline)
{
  g_auto (AppHandles) handles = app_handles_new ();
  GstClContext *context = NULL;
  GPtrArray *frames = collect_frames (&context, N_HELD);

  if (__i__ != SAME_QUEUE) {
    gst_object_unref (context);
    context = __i__ == OTHER_QUEUE ? app_open_context () : app_wrap_handles (&handles);
  }

  GstHarness *chain = app_chain_new (context, CAPS, "clinvert");
  guint64 uploaded = app_get_count (chain, "uploaded-bytes");
  for (int i = 0; i < N_HELD; i++) {
    g_autoptr (GstBuffer) inverted = app_process (chain, gst_buffer_ref (frames->pdata[i]));
    app_assert_bytes (inverted, PIXELS, 254);
  }
  fail_unless_equals_uint64 (app_get_count (chain, "uploaded-bytes") - uploaded,
                             __i__ == OTHER_CL_CONTEXT ? N_HELD * PIXELS : 0);
  gst_harness_teardown (chain);

  /* No two of them share their bytes. */
  for (int i = 0; i < N_HELD; i++) {
    app_assert_bytes (frames->pdata[i], PIXELS, 1);
    frames->pdata[i] = gst_buffer_make_writable (frames->pdata[i]);
    app_fill (frames->pdata[i], i + 2);
  }
  for (int i = 0; i < N_HELD; i++)
    app_assert_bytes (frames->pdata[i], PIXELS, i + 2);
  g_ptr_array_unref (frames);
  app_close_context (context);
}
GST_END_TEST

GST_START_TEST (test_frame_outlives_its_pool_and_context)
{
  GstClContext *context = app_open_context ();
  GstBufferPool *pool = app_pool_new (context, CAPS);
  g_autoptr (GstBuffer) frame = app_fill (app_acquire (pool), 6);

  app_pool_free (pool);
  gst_object_unref (context);
  app_assert_bytes (frame, PIXELS, 6);
}
GST_END_TEST

/* The references to the context and to the queue, as one number. */
static guint64
count_references (const AppHandles *handles)
{
  cl_uint to_context, to_queue;

  fail_if (clFinish (handles->queue));
  fail_if (clGetContextInfo (handles->context, CL_CONTEXT_REFERENCE_COUNT, sizeof to_context,
                             &to_context, NULL));
  fail_if (clGetCommandQueueInfo (handles->queue, CL_QUEUE_REFERENCE_COUNT, sizeof to_queue,
                                  &to_queue, NULL));
  return (guint64) to_context << 32 | to_queue;
}

GST_START_TEST (test_application_keeps_its_context)
{
  g_auto (AppHandles) handles = app_handles_new ();
  guint64 references = count_references (&handles);

  for (int i = 0; i < N_PIPELINES; i++) {
    GstClContext *context = app_wrap_handles (&handles);
    GPtrArray *frames = collect_frames (&context, 3);

    fail_unless (gst_cl_context_get_cl_context (context) == handles.context);
    fail_unless (gst_cl_context_get_cl_queue (context) == handles.queue);
    app_assert_bytes (frames->pdata[2], PIXELS, 1);
    g_ptr_array_unref (frames);
    app_close_context (context);
  }

  /* A driver's threads let go of finished commands in their own time. */
  for (int i = 0; i < 1000 && count_references (&handles) != references; i++)
    g_usleep (G_USEC_PER_SEC / 100);
  fail_unless_equals_uint64 (count_references (&handles), references);

  cl_int written = 42, read = 0;
  cl_mem mem = clCreateBuffer (handles.context, CL_MEM_COPY_HOST_PTR, sizeof read, &written, NULL);
  fail_if (clEnqueueReadBuffer (handles.queue, mem, CL_TRUE, 0, sizeof read, &read, 0, NULL, NULL));
  fail_unless_equals_int (read, written);
  clReleaseMemObject (mem);
}
GST_END_TEST

static Suite *
lifetime_suite (void)
{
  Suite *suite = suite_create ("lifetime");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_frames_outlive_their_pipeline, 0, N_RELATIONS);
  tcase_add_test (tcase, test_frame_outlives_its_pool_and_context);
  tcase_add_test (tcase, test_application_keeps_its_context);
  return suite;
}

GST_CHECK_MAIN (lifetime)
