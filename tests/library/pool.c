/* Frames are reused while work on them is pending, and then nothing is allocated. */
#include "tests/library/application.h"

#define SMALL_CAPS TENSOR_CAPS (uint8, 640, 480)
#define SMALL_PIXELS (640 * 480)
#define LARGE_CAPS TENSOR_CAPS (int32, 1280, 1024)
#define LARGE_PIXELS (1280 * 1024)
#define WARM_UP_ROUNDS 2
#define ROUNDS 12

static gpointer
reuse_frames (gpointer unused)
{
  GstClContext *context = app_open_context ();
  GstBufferPool *small = app_pool_new (context, SMALL_CAPS),
                *large = app_pool_new (context, LARGE_CAPS);
  GstHarness *to_ones = app_chain_new (
      context, SMALL_CAPS, "clfill value=<0> ! clconvert scale=1 offset=1 ! cldownload");
  GstHarness *to_twos = app_chain_new (context, LARGE_CAPS, "clfill value=<2> ! cldownload");
  guint64 allocations = 0;

  for (int round = 0; round < ROUNDS; round++) {
    /* Each chain lets go of its input, and of the frame between its elements, without waiting. */
    g_autoptr (GstBuffer) ones = app_process (to_ones, app_fill (app_acquire (small), 9));
    g_autoptr (GstBuffer) twos = app_process (to_twos, app_acquire (large));

    app_assert_bytes (ones, SMALL_PIXELS, 1);
    app_assert_int32s (twos, LARGE_PIXELS, 2);
    if (round < WARM_UP_ROUNDS)
      allocations = app_get_count (to_ones, "allocations");
  }
  fail_unless (allocations > 0);
  fail_unless_equals_uint64 (app_get_count (to_ones, "allocations"), allocations);

  gst_harness_teardown (to_ones);
  gst_harness_teardown (to_twos);
  app_pool_free (small);
  app_pool_free (large);
  app_close_context (context);
  return NULL;
}

GST_START_TEST (test_one_queue)
{
  reuse_frames (NULL);
}
GST_END_TEST

GST_START_TEST (test_two_queues)
{
  GThread *other = g_thread_new ("other", reuse_frames, NULL);

  reuse_frames (NULL);
  g_thread_join (other);
}
GST_END_TEST

static gpointer
let_go_soon (gpointer gate)
{
  g_usleep (G_USEC_PER_SEC / 10);
  app_let_go (gate);
  return NULL;
}

GST_START_TEST (test_writer_waits_for_pending_work)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, SMALL_CAPS, "clinvert");
  GstBufferPool *pool = app_pool_new (context, SMALL_CAPS);

  gst_buffer_unref (app_process (chain, app_fill (app_acquire (pool), 1)));
  GstBuffer *frame = app_fill (app_acquire (pool), 10);
  cl_event gate = app_hold_back (context);
  g_autoptr (GstBuffer) inverted = app_process (chain, frame);

  GThread *opener = g_thread_new ("opener", let_go_soon, gate);
  GstBuffer *again = app_fill (app_acquire (pool), 20);
  fail_unless (again == frame);
  app_assert_bytes (inverted, SMALL_PIXELS, 245);

  g_thread_join (opener);
  gst_buffer_unref (again);
  app_pool_free (pool);
}
GST_END_TEST

static gboolean
configure (GstBufferPool *pool, const char *caps, guint size)
{
  g_autoptr (GstCaps) parsed = caps ? gst_caps_from_string (caps) : NULL;
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, parsed, size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config);
}

GST_START_TEST (test_configurations)
{
  static const struct {
    const char *caps;
    guint asked, size;
    int stride;
  } rows[] = {
    { NULL, 1001, 1001, 0 },
    { GRAY_CAPS (5, 3), 1, 24, 8 },
    { GRAY_CAPS (5, 3), 100, 100, 8 },
    { TENSOR_CAPS (int16, 5, 3), 0, 30, 0 },
  };
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBufferPool) pool = gst_cl_buffer_pool_new (context);

  fail_if (configure (pool, NULL, 0));
  fail_if (configure (pool, "audio/x-raw", 100));
  fail_if (configure (pool, GRAY_CAPS (16385, 1), 0));

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    fail_unless (configure (pool, rows[i].caps, rows[i].asked));
    fail_unless (gst_buffer_pool_set_active (pool, TRUE));
    GstBuffer *frame = app_fill (app_acquire (pool), 3);
    GstVideoMeta *meta = gst_buffer_get_video_meta (frame);

    app_assert_bytes (frame, rows[i].size, 3);
    fail_unless_equals_int (meta ? meta->stride[0] : 0, rows[i].stride);
    gst_buffer_unref (frame);
    fail_unless (gst_buffer_pool_set_active (pool, FALSE));
  }
}
GST_END_TEST

static Suite *
pool_suite (void)
{
  Suite *suite = suite_create ("pool");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_test (tcase, test_one_queue);
  tcase_add_test (tcase, test_two_queues);
  tcase_add_test (tcase, test_writer_waits_for_pending_work);
  tcase_add_test (tcase, test_configurations);
  return suite;
}

GST_CHECK_MAIN (pool)
