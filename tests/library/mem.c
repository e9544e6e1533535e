/* The application's own commands on a frame's cl_mem, and its own cl_mem as a frame. */
#include "tests/library/application.h"

#define CAPS GRAY_CAPS (64, 48)
#define PIXELS (64 * 48)

static void
enqueue_fill (GstClContext *context, cl_mem mem, gsize offset, gsize size, guint8 value)
{
  fail_if (clEnqueueFillBuffer (gst_cl_context_get_cl_queue (context), mem, &value, 1, offset, size,
                                0, NULL, NULL));
}

static cl_mem
fill_on_device (GstClContext *context, GstBuffer *frame, guint8 value)
{
  cl_mem mem;
  gsize offset;

  assert_ok (mem = gst_cl_buffer_get_mem (frame, context, GST_MAP_WRITE, &offset, &error));
  enqueue_fill (context, mem, offset, gst_buffer_get_size (frame), value);
  return mem;
}

static cl_mem
assert_on_device (GstClContext *context, GstBuffer *frame, guint8 value)
{
  gsize offset, size = gst_buffer_get_size (frame);
  guint8 *bytes = g_malloc (size);
  g_autoptr (GstBuffer) read = gst_buffer_new_wrapped (bytes, size);
  cl_mem mem;

  assert_ok (mem = gst_cl_buffer_get_mem (frame, context, GST_MAP_READ, &offset, &error));
  fail_if (clEnqueueReadBuffer (gst_cl_context_get_cl_queue (context), mem, CL_TRUE, offset, size,
                                bytes, 0, NULL, NULL));
  app_assert_bytes (read, size, value);
  return mem;
}

GST_START_TEST (test_frame_is_used_where_it_lies)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  GstBuffer *frame = app_process (chain, app_frame_new (PIXELS, 1));

  cl_mem mem = assert_on_device (context, frame, 254);
  fail_unless (fill_on_device (context, frame, 7) == mem);
  g_autoptr (GstBuffer) inverted = app_process (chain, frame);
  assert_on_device (context, inverted, 248);
  fail_unless_equals_uint64 (app_get_count (chain, "uploaded-bytes"), PIXELS);
  fail_unless_equals_uint64 (app_get_count (chain, "downloaded-bytes"), 0);
}
GST_END_TEST

GST_START_TEST (test_host_and_device_take_turns)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBuffer) frame = app_frame_new (PIXELS, 0);

  for (guint8 value = 1; value < 10; value += 2) {
    assert_on_device (context, app_fill (frame, value), value);
    fill_on_device (context, frame, value + 1);
    app_assert_bytes (frame, PIXELS, value + 1);
  }
}
GST_END_TEST

GST_START_TEST (test_frame_moves_to_another_cl_context)
{
  g_auto (AppHandles) handles = app_handles_new ();
  g_autoptr (GstClContext) ours = app_open_context (), theirs = app_wrap_handles (&handles);
  g_autoptr (GstBuffer) frame = app_frame_new (PIXELS, 0);

  fill_on_device (ours, frame, 3);
  assert_on_device (theirs, frame, 3);
  fill_on_device (theirs, frame, 4);
  assert_on_device (ours, frame, 4);
}
GST_END_TEST

GST_START_TEST (test_part_of_a_buffer)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBuffer) whole = app_frame_new (PIXELS, 1);

  gst_buffer_memset (whole, 100, 2, 50);
  gsize offset;
  assert_ok (gst_cl_buffer_get_mem (whole, context, GST_MAP_READ, &offset, &error));
  g_autoptr (GstBuffer) part = gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 100, 50);
  assert_on_device (context, part, 2);

  fill_on_device (context, part, 3);
  app_assert_bytes (part, 50, 3);
  fail_if (gst_buffer_memcmp (whole, 99, "\1\2", 2));
}
GST_END_TEST

GST_START_TEST (test_writing_spares_a_shallow_copy)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstBuffer) frame = app_frame_new (PIXELS, 0);

  fill_on_device (context, frame, 1);
  g_autoptr (GstBuffer) copy = gst_buffer_copy (frame);
  fill_on_device (context, copy, 2);
  app_assert_bytes (frame, PIXELS, 1);
  app_assert_bytes (copy, PIXELS, 2);
}
GST_END_TEST

GST_START_TEST (test_writing_drops_the_pyramid)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert ! clpyramid");
  g_autoptr (GstBuffer) frame = app_process (chain, app_frame_new (PIXELS, 0));

  cl_mem mem = assert_on_device (context, frame, 255);
  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (frame), 4);
  fail_unless (fill_on_device (context, frame, 2) == mem);
  fail_unless_equals_int (gst_cl_buffer_count_pyramid_levels (frame), 0);
}
GST_END_TEST

GST_START_TEST (test_wrapped_mem)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  cl_mem mem = clCreateBuffer (gst_cl_context_get_cl_context (context), CL_MEM_READ_WRITE, PIXELS,
                               NULL, NULL);
  g_autoptr (GstBuffer) frame = NULL;

  enqueue_fill (context, mem, 0, PIXELS, 30);
  assert_ok (frame = gst_cl_buffer_new_wrapped (context, mem, &error));
  clReleaseMemObject (mem);

  g_autoptr (GstBuffer) inverted = app_process (chain, gst_buffer_ref (frame));
  app_assert_bytes (inverted, PIXELS, 225);
  fail_unless_equals_uint64 (app_get_count (chain, "uploaded-bytes"), 0);
  app_assert_bytes (frame, PIXELS, 30);
  fail_unless (assert_on_device (context, app_fill (frame, 31), 31) == mem);
}
GST_END_TEST

static GstBuffer *
wrap_filled (GstClContext *context, cl_mem_flags flags, guint8 value, cl_mem *mem)
{
  guint8 bytes[PIXELS];
  GstBuffer *frame;

  memset (bytes, value, sizeof bytes);
  *mem = clCreateBuffer (gst_cl_context_get_cl_context (context), flags | CL_MEM_COPY_HOST_PTR,
                         sizeof bytes, bytes, NULL);
  assert_ok (frame = gst_cl_buffer_new_wrapped (context, *mem, &error));
  clReleaseMemObject (*mem);
  return frame;
}

GST_START_TEST (test_no_kernel_reads_write_only_mem)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  cl_mem mem;
  g_autoptr (GstBuffer) frame = wrap_filled (context, CL_MEM_WRITE_ONLY, 1, &mem);

  clRetainMemObject (mem);
  fail_unless (fill_on_device (context, frame, 30) == mem);
  g_autoptr (GstBuffer) inverted = app_process (chain, gst_buffer_ref (frame));
  fail_unless_equals_uint64 (app_get_count (chain, "downloaded-bytes"), PIXELS);
  app_assert_bytes (inverted, PIXELS, 225);
  fail_if (assert_on_device (context, frame, 30) == mem);
  clReleaseMemObject (mem);
}
GST_END_TEST

GST_START_TEST (test_no_kernel_writes_read_only_mem)
{
  g_autoptr (GstClContext) context = app_open_context ();
  cl_mem mem;
  g_autoptr (GstBuffer) frame = wrap_filled (context, CL_MEM_READ_ONLY, 1, &mem);

  /* Once it is freed, its address could serve for the copy. */
  clRetainMemObject (mem);
  fail_unless (assert_on_device (context, frame, 1) == mem);
  fail_if (fill_on_device (context, frame, 2) == mem);
  clReleaseMemObject (mem);
  app_assert_bytes (frame, PIXELS, 2);
}
GST_END_TEST

GST_START_TEST (test_mem_that_is_closed_to_the_host_stays_usable)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  cl_mem mem;
  GstBuffer *frame = wrap_filled (context, CL_MEM_HOST_NO_ACCESS, 1, &mem);
  GstMapInfo map;

  fail_if (gst_memory_map (gst_buffer_peek_memory (frame, 0), &map, GST_MAP_READ));
  g_autoptr (GstBuffer) inverted = app_process (chain, frame);
  app_assert_bytes (inverted, PIXELS, 254);
}
GST_END_TEST

static void
count_call (gpointer count)
{
  ++*(int *) count;
}

GST_START_TEST (test_wrapped_mem_can_be_refilled_once_notified)
{
  g_autoptr (GstClContext) context = app_open_context ();
  g_autoptr (GstHarness) chain = app_chain_new (context, CAPS, "clinvert");
  cl_mem mem = clCreateBuffer (gst_cl_context_get_cl_context (context), CL_MEM_READ_WRITE, PIXELS,
                               NULL, NULL);
  cl_event gate = app_hold_back (context);
  GstBuffer *frame;
  int count = 0;

  enqueue_fill (context, mem, 0, PIXELS, 30);
  assert_ok (frame = gst_cl_buffer_new_wrapped_full (context, mem, &count, count_call, &error));
  GstBuffer *copy = gst_buffer_copy (frame);
  g_autoptr (GstBuffer) inverted = app_process (chain, frame);
  fail_unless_equals_int (count, 0);
  gst_buffer_unref (copy);
  fail_unless_equals_int (count, 1);

  enqueue_fill (context, mem, 0, PIXELS, 31);
  clReleaseMemObject (mem);
  app_let_go (gate);
  app_assert_bytes (inverted, PIXELS, 225);
}
GST_END_TEST

static Suite *
mem_suite (void)
{
  Suite *suite = suite_create ("mem");
  TCase *tcase = app_add_tcase (suite, "general");

  tcase_add_test (tcase, test_frame_is_used_where_it_lies);
  tcase_add_test (tcase, test_host_and_device_take_turns);
  tcase_add_test (tcase, test_frame_moves_to_another_cl_context);
  tcase_add_test (tcase, test_part_of_a_buffer);
  tcase_add_test (tcase, test_writing_spares_a_shallow_copy);
  tcase_add_test (tcase, test_writing_drops_the_pyramid);
  tcase_add_test (tcase, test_wrapped_mem);
  tcase_add_test (tcase, test_no_kernel_reads_write_only_mem);
  tcase_add_test (tcase, test_no_kernel_writes_read_only_mem);
  tcase_add_test (tcase, test_mem_that_is_closed_to_the_host_stays_usable);
  tcase_add_test (tcase, test_wrapped_mem_can_be_refilled_once_notified);
  return suite;
}

GST_CHECK_MAIN (mem)
