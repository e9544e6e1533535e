#include "tests/library/application.h"

/* Seconds. A cold kernel cache on a busy machine is what takes the time. */
#define TEST_TIMEOUT 120

TCase *
app_add_tcase (Suite *suite, const char *name)
{
  TCase *tcase = tcase_create (name);

  gst_cl_register_elements (NULL);
  tcase_set_timeout (tcase, TEST_TIMEOUT);
  suite_add_tcase (suite, tcase);
  return tcase;
}

GstClContext *
app_open_context (void)
{
  GstClContext *context;

  assert_ok (context = gst_cl_context_new (NULL, &error));
  return context;
}

void
app_close_context (GstClContext *context)
{
  /* A callback's reference outlives the call by a moment. A leak runs into the test's timeout. */
  while (GST_OBJECT_REFCOUNT_VALUE (context) > 1)
    g_usleep (1000);
  gst_object_unref (context);
}

AppHandles
app_handles_new (void)
{
  g_autoptr (GstClContext) chosen = app_open_context ();
  AppHandles handles;

  fail_if (clGetCommandQueueInfo (gst_cl_context_get_cl_queue (chosen), CL_QUEUE_DEVICE,
                                  sizeof (cl_device_id), &handles.device, NULL));
  handles.context = clCreateContext (NULL, 1, &handles.device, NULL, NULL, NULL);
  handles.queue = clCreateCommandQueue (handles.context, handles.device, 0, NULL);
  fail_unless (handles.queue);
  return handles;
}

void
app_handles_clear (AppHandles *handles)
{
  fail_if (clReleaseCommandQueue (handles->queue));
  fail_if (clReleaseContext (handles->context));
}

GstClContext *
app_wrap_handles (const AppHandles *handles)
{
  GstClContext *context;

  assert_ok (context = gst_cl_context_new_wrapped (handles->context, handles->queue, &error));
  return context;
}

cl_event
app_hold_back (GstClContext *context)
{
  cl_event gate = clCreateUserEvent (gst_cl_context_get_cl_context (context), NULL);

  fail_if (clEnqueueBarrierWithWaitList (gst_cl_context_get_cl_queue (context), 1, &gate, NULL));
  return gate;
}

void
app_let_go (cl_event gate)
{
  fail_if (clSetUserEventStatus (gate, CL_COMPLETE));
  clReleaseEvent (gate);
}

GstHarness *
app_chain_new (GstClContext *context, const char *caps, const char *elements)
{
  g_autoptr (GstContext) gst_context = gst_cl_context_to_gst_context (context);
  g_autoptr (GstElement) bin = NULL;

  assert_ok (bin = gst_parse_bin_from_description_full (elements, TRUE, NULL,
                                                        GST_PARSE_FLAG_FATAL_ERRORS, &error));
  gst_element_set_context (gst_object_ref_sink (bin), gst_context);

  GstHarness *chain = gst_harness_new_with_element (bin, "sink", "src");
  gst_harness_set_src_caps_str (chain, caps);
  return chain;
}

GstBuffer *
app_process (GstHarness *chain, GstBuffer *frame)
{
  fail_unless_equals_int (gst_harness_push (chain, frame), GST_FLOW_OK);
  return gst_harness_pull (chain);
}

guint64
app_get_count (GstHarness *chain, const char *name)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 count;

  g_object_get (GST_BIN_CHILDREN (chain->element)->data, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, name, &count));
  return count;
}

GstBufferPool *
app_pool_new (GstClContext *context, const char *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstBufferPool *pool = gst_cl_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, parsed, 0, 0, 0);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

void
app_pool_free (GstBufferPool *pool)
{
  fail_unless (gst_buffer_pool_set_active (pool, FALSE));
  gst_object_unref (pool);
}

GstBuffer *
app_acquire (GstBufferPool *pool)
{
  GstBuffer *frame;

  fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &frame, NULL), GST_FLOW_OK);
  return frame;
}

GstBuffer *
app_frame_new (gsize size, guint8 value)
{
  return app_fill (gst_buffer_new_allocate (NULL, size, NULL), value);
}

GstBuffer *
app_fill (GstBuffer *frame, guint8 value)
{
  gsize size = gst_buffer_get_size (frame);

  fail_unless_equals_uint64 (gst_buffer_memset (frame, 0, value, size), size);
  return frame;
}

static void
assert_repeats (GstBuffer *frame, gsize count, gconstpointer value, gsize size)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_READ));
  fail_unless_equals_uint64 (map.size, count * size);
  fail_if (memcmp (map.data, value, size) != 0, "The first byte is %d", map.data[0]);
  fail_if (memcmp (map.data, map.data + size, map.size - size) != 0, "The frame is not flat");
  gst_buffer_unmap (frame, &map);
}

void
app_assert_bytes (GstBuffer *frame, gsize count, guint8 value)
{
  assert_repeats (frame, count, &value, sizeof value);
}

void
app_assert_int32s (GstBuffer *frame, gsize count, gint32 value)
{
  assert_repeats (frame, count, &value, sizeof value);
}
