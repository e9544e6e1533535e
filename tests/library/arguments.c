/* NULL and foreign arguments fail cleanly. */
#include "tests/library/application.h"

#define assert_critical(call) ASSERT_CRITICAL (fail_if (call))

static void
never_called (GstClContext *context, const GError *error, gpointer data)
{
  ck_abort_msg ("A refused callback was called");
}

GST_START_TEST (test_not_a_context)
{
  g_autoptr (GstObject) stranger = gst_object_ref_sink (gst_bin_new (NULL));
  GstClContext *context = __i__ ? (GstClContext *) stranger : NULL;
  g_autoptr (GstBuffer) frame = app_frame_new (16, 0);
  gsize offset;

  assert_critical (gst_cl_context_get_cl_context (context));
  assert_critical (gst_cl_context_get_cl_queue (context));
  assert_critical (gst_cl_context_to_gst_context (context));
  assert_critical (gst_cl_context_finish (context, NULL));
  assert_critical (gst_cl_context_add_callback (context, never_called, NULL, NULL));
  assert_critical (gst_cl_buffer_pool_new (context));
  assert_critical (gst_cl_buffer_get_mem (frame, context, GST_MAP_READ, &offset, NULL));
  assert_critical (gst_cl_buffer_new_wrapped (context, (cl_mem) &offset, NULL));
  assert_critical (gst_cl_buffer_new_wrapped_full (context, (cl_mem) &offset, NULL, NULL, NULL));
}
GST_END_TEST

GST_START_TEST (test_not_a_buffer)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstCaps) stranger = gst_caps_new_any ();
  GstBuffer *frame = __i__ ? (GstBuffer *) stranger : NULL;
  gsize offset;

  assert_critical (gst_cl_buffer_get_mem (frame, context, GST_MAP_READ, &offset, NULL));
  assert_critical (gst_cl_buffer_get_keypoints (frame, NULL, NULL, NULL));
  assert_critical (gst_cl_buffer_set_keypoints (frame, NULL, 0, 1, 1));
  assert_critical (gst_cl_buffer_count_pyramid_levels (frame));
  assert_critical (gst_cl_buffer_get_pyramid_level (frame, 0, NULL, NULL));
  assert_critical (gst_cl_context_from_gst_context ((GstContext *) frame));
}
GST_END_TEST

GST_START_TEST (test_other_nulls)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBuffer) frame = app_frame_new (16, 0);

  assert_critical (gst_cl_context_new_wrapped (NULL, gst_cl_context_get_cl_queue (context), NULL));
  assert_critical (
      gst_cl_context_new_wrapped (gst_cl_context_get_cl_context (context), NULL, NULL));
  assert_critical (gst_cl_context_add_callback (context, NULL, NULL, NULL));
  assert_critical (gst_cl_buffer_new_wrapped (context, NULL, NULL));
  assert_critical (gst_cl_buffer_get_mem (frame, context, GST_MAP_READ, NULL, NULL));
  assert_critical (gst_cl_buffer_set_keypoints (frame, NULL, 1, 4, 4));
}
GST_END_TEST

GST_START_TEST (test_foreign_handles)
{
  g_auto (AppHandles) handles = app_handles_new ();
  g_autoptr (GstClContext) context = app_open_context ();
  cl_mem mem = clCreateBuffer (handles.context, CL_MEM_READ_WRITE, 16, NULL, NULL);
  cl_command_queue unordered = clCreateCommandQueue (handles.context, handles.device,
                                                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);

  assert_refused (gst_cl_buffer_new_wrapped (context, mem, &error), "another cl_context");
  assert_refused (
      gst_cl_context_new_wrapped (gst_cl_context_get_cl_context (context), handles.queue, &error),
      "another cl_context");
  /* A device need not have such queues. */
  if (unordered) {
    assert_refused (gst_cl_context_new_wrapped (handles.context, unordered, &error),
                    "out of order");
    clReleaseCommandQueue (unordered);
  }
  clReleaseMemObject (mem);
}
GST_END_TEST

GST_START_TEST (test_foreign_gst_contexts)
{
  g_autoptr (GstContext) other = gst_context_new ("gst.gl.GLDisplay", TRUE);
  g_autoptr (GstContext) hollow = gst_context_new (GST_CL_CONTEXT_TYPE, TRUE);

  fail_if (gst_cl_context_from_gst_context (other));
  fail_if (gst_cl_context_from_gst_context (hollow));
  gst_structure_set (gst_context_writable_structure (hollow), "context", G_TYPE_INT, 1, NULL);
  fail_if (gst_cl_context_from_gst_context (hollow));
}
GST_END_TEST

GST_START_TEST (test_unfit_buffers)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBuffer) empty = gst_buffer_new (), frame = app_frame_new (16, 0);
  g_autoptr (GstBuffer) shared = gst_buffer_ref (frame);
  gsize offset;

  assert_refused (gst_cl_buffer_get_mem (empty, context, GST_MAP_READ, &offset, &error), "empty");
  assert_refused (gst_cl_buffer_get_mem (shared, context, GST_MAP_READ, &offset, &error),
                  "has to move");
  assert_refused (gst_cl_buffer_get_mem (shared, context, GST_MAP_WRITE, &offset, &error),
                  "is to be written");
  assert_critical (gst_cl_buffer_set_keypoints (shared, NULL, 0, 4, 4));
}
GST_END_TEST

GST_START_TEST (test_devices_by_index_and_name)
{
  g_auto (GStrv) names = NULL;

  assert_ok (names = gst_cl_list_devices (&error));
  assert_refused (gst_cl_context_new ("no such device", &error), names[0]);
  assert_refused (gst_cl_context_new ("99", &error), names[0]);

  g_autoptr (GstClContext) by_index = NULL, by_name = NULL;
  assert_ok (by_index = gst_cl_context_new ("0", &error));
  assert_ok (by_name = gst_cl_context_new (names[0], &error));
  fail_unless (gst_cl_context_get_cl_context (by_index) == gst_cl_context_get_cl_context (by_name));
}
GST_END_TEST

static Suite *
arguments_suite (void)
{
  Suite *suite = suite_create ("arguments");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_not_a_context, 0, 2);
  tcase_add_loop_test (tcase, test_not_a_buffer, 0, 2);
  tcase_add_test (tcase, test_other_nulls);
  tcase_add_test (tcase, test_foreign_handles);
  tcase_add_test (tcase, test_foreign_gst_contexts);
  tcase_add_test (tcase, test_unfit_buffers);
  tcase_add_test (tcase, test_devices_by_index_and_name);
  return suite;
}

GST_CHECK_MAIN (arguments)
