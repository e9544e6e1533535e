/* Work is asynchronous, callbacks follow it, and queues do not wait for each other. */
#include "tests/library/application.h"

#define CAPS GRAY_CAPS (128, 96)
#define PIXELS (128 * 96)
#define N_CALLBACKS 100

static GAsyncQueue *calls;

static void
set_up (void)
{
  calls = g_async_queue_new ();
}

static void
tear_down (void)
{
  fail_unless_equals_int (g_async_queue_length (calls), 0);
  g_async_queue_unref (calls);
}

static void
note_call (GstClContext *context, const GError *failure, gpointer data)
{
  fail_if (failure);
  g_async_queue_push (calls, data);
}

static gboolean
is_complete (cl_event event)
{
  cl_int state;

  fail_if (clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state == CL_COMPLETE;
}

typedef struct {
  GstBuffer *frame;
  cl_event made;
  gboolean is_int32;
} Result;

/* A map would wait for the work, so it is the event that shows that nothing is left to wait for. */
static void
check_result (GstClContext *context, const GError *failure, gpointer data)
{
  Result *result = data;

  fail_unless (is_complete (result->made));
  if (result->is_int32)
    app_assert_int32s (result->frame, PIXELS, 200);
  else
    app_assert_bytes (result->frame, PIXELS, 77);
  note_call (context, failure, result);
}

GST_START_TEST (test_callback_sees_the_result)
{
  static const char *const chains[] = {
    "clfill value=<77> ! cldownload",
    "clupload ! clconvert ! other/tensors,types=int32 ! cldownload",
  };
  GstClContext *context = app_open_context ();
  GstHarness *chain = app_chain_new (context, CAPS, chains[__i__]);
  Result result = { .is_int32 = __i__ == 1 };

  /* Drivers may wait for the device when they build and allocate, so that is done first. */
  for (int i = 0; i < 2; i++)
    gst_buffer_unref (app_process (chain, app_frame_new (PIXELS, 1)));
  assert_ok (gst_cl_context_finish (context, &error));

  cl_event gate = app_hold_back (context);
  result.frame = app_process (chain, app_frame_new (PIXELS, 200));
  fail_if (
      clEnqueueMarkerWithWaitList (gst_cl_context_get_cl_queue (context), 0, NULL, &result.made));
  assert_ok (gst_cl_context_add_callback (context, check_result, &result, &error));
  fail_if (g_async_queue_timeout_pop (calls, G_USEC_PER_SEC / 10));
  app_let_go (gate);
  fail_unless (g_async_queue_pop (calls) == &result);

  clReleaseEvent (result.made);
  gst_buffer_unref (result.frame);
  gst_harness_teardown (chain);
  app_close_context (context);
}
GST_END_TEST

GST_START_TEST (test_callbacks_run_once_and_in_order)
{
  GstClContext *context = app_open_context ();
  cl_event gate = app_hold_back (context);
  char tokens[N_CALLBACKS];

  for (int i = 0; i < N_CALLBACKS; i++)
    assert_ok (gst_cl_context_add_callback (context, note_call, &tokens[i], &error));
  app_let_go (gate);
  for (int i = 0; i < N_CALLBACKS; i++)
    fail_unless (g_async_queue_pop (calls) == &tokens[i]);
  app_close_context (context);
}
GST_END_TEST

static void
use_the_library (GstClContext *context, const GError *failure, gpointer data)
{
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  g_autoptr (GstBuffer) frame = app_process (chain, app_frame_new (PIXELS, 5));

  assert_ok (gst_cl_context_finish (context, &error));
  app_assert_bytes (frame, PIXELS, 250);
  assert_ok (gst_cl_context_add_callback (context, note_call, data, &error));
}

GST_START_TEST (test_callback_may_use_the_library)
{
  GstClContext *context = app_open_context ();

  assert_ok (gst_cl_context_add_callback (context, use_the_library, context, &error));
  fail_unless (g_async_queue_pop (calls) == context);
  app_close_context (context);
}
GST_END_TEST

GST_START_TEST (test_callback_keeps_its_context)
{
  GstClContext *context = app_open_context ();
  cl_event gate = app_hold_back (context);
  GWeakRef weak;

  g_weak_ref_init (&weak, context);
  assert_ok (gst_cl_context_add_callback (context, note_call, &weak, &error));
  gst_object_unref (context);
  fail_unless ((context = g_weak_ref_get (&weak)));
  app_let_go (gate);
  fail_unless (g_async_queue_pop (calls) == &weak);
  g_weak_ref_clear (&weak);
  app_close_context (context);
}
GST_END_TEST

GST_START_TEST (test_two_queues_at_once)
{
  GstClContext *one = app_open_context (), *other = app_open_context ();
  GstHarness *invert = app_chain_new (one, CAPS, "clupload ! clinvert ! cldownload");
  GstHarness *fill = app_chain_new (other, CAPS, "clfill value=<128> ! cldownload");

  fail_unless (gst_cl_context_get_cl_context (one) == gst_cl_context_get_cl_context (other));
  fail_if (gst_cl_context_get_cl_queue (one) == gst_cl_context_get_cl_queue (other));
  for (int i = 0; i < 2; i++) {
    gst_buffer_unref (app_process (invert, app_frame_new (PIXELS, 1)));
    gst_buffer_unref (app_process (fill, app_frame_new (PIXELS, 1)));
  }
  assert_ok (gst_cl_context_finish (one, &error) && gst_cl_context_finish (other, &error));

  /* A call that waited for the work would never return. */
  cl_event gate = app_hold_back (one), other_gate = app_hold_back (other);
  GstBuffer *inverted = app_process (invert, app_frame_new (PIXELS, 0x3c));
  GstBuffer *filled = app_process (fill, app_frame_new (PIXELS, 0));
  assert_ok (gst_cl_context_add_callback (one, note_call, one, &error));
  assert_ok (gst_cl_context_add_callback (other, note_call, other, &error));

  app_let_go (other_gate);
  app_let_go (gate);
  fail_if (g_async_queue_pop (calls) == g_async_queue_pop (calls));
  app_assert_bytes (filled, PIXELS, 128);
  app_assert_bytes (inverted, PIXELS, 0xc3);

  gst_buffer_unref (inverted);
  gst_buffer_unref (filled);
  gst_harness_teardown (invert);
  gst_harness_teardown (fill);
  app_close_context (one);
  app_close_context (other);
}
GST_END_TEST

GST_START_TEST (test_frame_waits_for_the_queue_that_makes_it)
{
  g_autoptr (GstClContext) one = app_open_context (), other = app_open_context ();
  g_autoptr (GstHarness) fill = app_chain_new (one, CAPS, "clfill name=fill value=<1>");
  g_autoptr (GstHarness) invert = app_chain_new (other, CAPS, "clinvert");

  gst_buffer_unref (app_process (invert, app_process (fill, app_frame_new (PIXELS, 0))));
  assert_ok (gst_cl_context_finish (other, &error));

  g_autoptr (GstElement) filler = gst_bin_get_by_name (GST_BIN (fill->element), "fill");
  gst_util_set_object_arg (G_OBJECT (filler), "value", "<15>");
  cl_event gate = app_hold_back (one);
  g_autoptr (GstBuffer) frame = app_process (invert, app_process (fill, app_frame_new (PIXELS, 0)));
  g_usleep (G_USEC_PER_SEC / 10); /* Time for the second queue to run ahead, if it could. */
  app_let_go (gate);

  app_assert_bytes (frame, PIXELS, 240);
  fail_unless_equals_uint64 (app_get_count (fill, "downloaded-bytes"), 0);
  fail_unless_equals_uint64 (app_get_count (invert, "uploaded-bytes"), 0);
}
GST_END_TEST

static Suite *
queues_suite (void)
{
  Suite *suite = suite_create ("queues");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (tcase, test_callback_sees_the_result, 0, 2);
  tcase_add_test (tcase, test_callbacks_run_once_and_in_order);
  tcase_add_test (tcase, test_callback_may_use_the_library);
  tcase_add_test (tcase, test_callback_keeps_its_context);
  tcase_add_test (tcase, test_two_queues_at_once);
  tcase_add_test (tcase, test_frame_waits_for_the_queue_that_makes_it);
  return suite;
}

GST_CHECK_MAIN (queues)
