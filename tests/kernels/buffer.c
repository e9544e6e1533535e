#include "opencl/ops/pixels/invert.h"
#include "tests/support/support.h"

#define WIDTH 64
#define SIZE ((gsize) WIDTH * 4)

static OclBuffer *
new_buffer (OclQueue *queue, OclBufferKind kind, gsize size)
{
  OclBuffer *buffer;
  assert_ok (buffer = ocl_buffer_new (queue, kind, size, &error));
  return buffer;
}

static void
write_bytes (OclBuffer *buffer, int value)
{
  gsize size = ocl_buffer_get_size (buffer);
  guint8 *bytes;

  assert_ok (bytes = ocl_buffer_map (buffer, OCL_WRITE, size, &error));
  memset (bytes, value, size);
  ocl_buffer_unmap (buffer);
}

static void
assert_bytes (OclBuffer *buffer, gsize size, int value)
{
  const guint8 *bytes;

  assert_ok (bytes = ocl_buffer_map (buffer, OCL_READ, size, &error));
  for (gsize i = 0; i < size; i++) {
    if (bytes[i] != value)
      ck_abort_msg ("Byte %" G_GSIZE_FORMAT " is %d, not %d", i, bytes[i], value);
  }
  ocl_buffer_unmap (buffer);
}

/* Writes 255 minus the bytes from @offset of @in to the whole of @out. */
static void
invert (OclQueue *queue, OclBuffer *in, gsize offset, OclBuffer *out)
{
  OclImage source = { .format = support_gray8,
                      .width = WIDTH,
                      .height = (int) (ocl_buffer_get_size (out) / WIDTH),
                      .planes = { { in, (gssize) offset, WIDTH } } };
  OclImage target = source;

  target.planes[0] = (OclPlane){ out, 0, WIDTH };
  assert_ok (ocl_invert (queue, &source, &target, OCL_ALL_CHANNELS, &error));
}

#define assert_count(counter, expected)                                                            \
  fail_unless_equals_uint64 (ocl_queue_get_count (support_queue (), counter), expected)

GST_START_TEST (test_transfers_wait_until_needed)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) in = new_buffer (queue, OCL_BUFFER_HOST, SIZE);
  g_autoptr (OclBuffer) middle = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);
  g_autoptr (OclBuffer) out = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);

  write_bytes (in, 10);
  assert_count (OCL_UPLOADED_BYTES, 0);

  invert (queue, in, 0, out);
  invert (queue, in, 0, middle);
  invert (queue, middle, 0, out);
  assert_bytes (in, SIZE, 10);
  assert_count (OCL_LAUNCHES, 3);
  assert_count (OCL_UPLOADED_BYTES, SIZE);
  assert_count (OCL_DOWNLOADED_BYTES, 0);

  assert_bytes (out, SIZE, 10);
  assert_bytes (out, SIZE, 10);
  invert (queue, out, 0, middle);
  assert_count (OCL_UPLOADED_BYTES, SIZE);
  assert_count (OCL_DOWNLOADED_BYTES, SIZE);

  write_bytes (in, 20);
  invert (queue, in, 0, out);
  assert_bytes (out, SIZE, 235);
  assert_count (OCL_UPLOADED_BYTES, 2 * SIZE);
  assert_count (OCL_DOWNLOADED_BYTES, 2 * SIZE);
}
GST_END_TEST

GST_START_TEST (test_only_the_part_in_use_crosses)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) in = new_buffer (queue, OCL_BUFFER_HOST, 3 * SIZE);
  g_autoptr (OclBuffer) part = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);
  g_autoptr (OclBuffer) whole = new_buffer (queue, OCL_BUFFER_RESULTS, 3 * SIZE);

  write_bytes (in, 1);
  invert (queue, in, 2 * SIZE, part);
  assert_count (OCL_UPLOADED_BYTES, SIZE);
  invert (queue, in, 0, whole);
  assert_count (OCL_UPLOADED_BYTES, 3 * SIZE);

  assert_bytes (whole, 10, 254);
  assert_count (OCL_DOWNLOADED_BYTES, 10);
  assert_bytes (whole, 3 * SIZE, 254);
  assert_count (OCL_DOWNLOADED_BYTES, 3 * SIZE);
  assert_bytes (part, SIZE, 254);
}
GST_END_TEST

GST_START_TEST (test_early_download_is_the_only_one)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) zeros = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);
  g_autoptr (OclBuffer) out = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);

  invert (queue, zeros, 0, out);
  assert_ok (ocl_buffer_start_download (out, &error));
  assert_count (OCL_DOWNLOADED_BYTES, SIZE);
  assert_bytes (out, SIZE, 255);
  assert_count (OCL_DOWNLOADED_BYTES, SIZE);
}
GST_END_TEST

GST_START_TEST (test_zeroing_a_part_keeps_the_rest)
{
  g_autoptr (OclBuffer) buffer = new_buffer (support_queue (), OCL_BUFFER_HOST, SIZE);
  const guint8 *bytes;

  write_bytes (buffer, 9);
  assert_ok (ocl_buffer_zero (buffer, 7, &error));
  assert_bytes (buffer, 7, 0);
  assert_ok (bytes = ocl_buffer_map (buffer, OCL_READ, SIZE, &error));
  fail_unless (bytes[7] == 9 && bytes[SIZE - 1] == 9);
  ocl_buffer_unmap (buffer);
}
GST_END_TEST

/* Large enough that the device is still at work when the host goes on. */
static gsize
slow_size (void)
{
  return support_is_quick () ? SIZE : (gsize) WIDTH * OCL_MAX_SIDE;
}

GST_START_TEST (test_rewriting_spares_frames_in_flight)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) in = new_buffer (queue, OCL_BUFFER_HOST, slow_size ());
  OclBuffer *outs[20];

  for (guint i = 0; i < G_N_ELEMENTS (outs); i++) {
    outs[i] = new_buffer (queue, OCL_BUFFER_DEVICE, slow_size ());
    write_bytes (in, (int) i);
    invert (queue, in, 0, outs[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS (outs); i++) {
    assert_bytes (outs[i], slow_size (), 255 - (int) i);
    ocl_buffer_unref (outs[i]);
  }
}
GST_END_TEST

static void
run_frame (OclQueue *queue, int value)
{
  g_autoptr (OclBuffer) in = new_buffer (queue, OCL_BUFFER_HOST, SIZE);
  g_autoptr (OclBuffer) out = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);

  write_bytes (in, value);
  invert (queue, in, 0, out);
  assert_bytes (out, SIZE, 255 - value);
}

GST_START_TEST (test_no_allocation_after_warm_up)
{
  OclQueue *queue = support_queue ();

  run_frame (queue, 0);
  run_frame (queue, 1);
  guint64 allocations = ocl_queue_get_count (queue, OCL_ALLOCATIONS);
  fail_unless (allocations > 0);

  for (int i = 2; i < 20; i++)
    run_frame (queue, i);
  assert_count (OCL_ALLOCATIONS, allocations);
}
GST_END_TEST

GST_START_TEST (test_sizes_out_of_use_are_let_go)
{
  OclQueue *queue = support_queue ();
  const gsize n_sizes = 200;

  for (gsize size = 1; size <= n_sizes; size++)
    ocl_buffer_unref (new_buffer (queue, OCL_BUFFER_DEVICE, size));
  assert_count (OCL_ALLOCATIONS, n_sizes);

  ocl_buffer_unref (new_buffer (queue, OCL_BUFFER_DEVICE, n_sizes - 1));
  assert_count (OCL_ALLOCATIONS, n_sizes);
  ocl_buffer_unref (new_buffer (queue, OCL_BUFFER_DEVICE, 1));
  assert_count (OCL_ALLOCATIONS, n_sizes + 1);
}
GST_END_TEST

static OclQueue *
new_queue_on_same_device (void)
{
  OclDevice *device = support_queue ()->device;
  cl_command_queue handle = clCreateCommandQueue (device->context, device->id, 0, NULL);
  OclQueue *queue;

  fail_unless (handle != NULL);
  assert_ok (queue = ocl_queue_new_wrapped (device->context, handle, &error));
  clReleaseCommandQueue (handle);
  return queue;
}

/* The reader must wait for the writer, and the next writing for the reader. */
GST_START_TEST (test_two_queues_keep_order)
{
  OclQueue *writer = support_queue ();
  g_autoptr (OclQueue) reader = new_queue_on_same_device ();
  g_autoptr (OclBuffer) shared = new_buffer (writer, OCL_BUFFER_DEVICE, slow_size ());
  OclBuffer *ins[12], *outs[G_N_ELEMENTS (ins)];

  fail_unless (ocl_buffer_is_usable_on (shared, reader));
  for (guint i = 0; i < G_N_ELEMENTS (ins); i++) {
    ins[i] = new_buffer (writer, OCL_BUFFER_HOST, slow_size ());
    outs[i] = new_buffer (reader, OCL_BUFFER_DEVICE, slow_size ());
    write_bytes (ins[i], (int) i);
  }
  for (guint i = 0; i < G_N_ELEMENTS (ins); i++) {
    invert (writer, ins[i], 0, shared);
    invert (reader, shared, 0, outs[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS (ins); i++) {
    assert_bytes (outs[i], slow_size (), (int) i);
    ocl_buffer_unref (ins[i]);
    ocl_buffer_unref (outs[i]);
  }
  fail_unless_equals_uint64 (ocl_queue_get_count (reader, OCL_UPLOADED_BYTES), 0);
  assert_count (OCL_DOWNLOADED_BYTES, 0);
}
GST_END_TEST

GST_START_TEST (test_unusable_while_the_host_writes)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) buffer = new_buffer (queue, OCL_BUFFER_HOST, SIZE);

  assert_ok (ocl_buffer_map (buffer, OCL_WRITE, SIZE, &error));
  assert_ok (ocl_buffer_map (buffer, OCL_READ, SIZE, &error));
  ocl_buffer_unmap (buffer);
  fail_if (ocl_buffer_is_usable_on (buffer, queue));
  ocl_buffer_unmap (buffer);
  fail_unless (ocl_buffer_is_usable_on (buffer, queue));
}
GST_END_TEST

GST_START_TEST (test_wrapped_memory_is_not_copied)
{
  OclQueue *queue = support_queue ();
  g_autoptr (OclBuffer) out = new_buffer (queue, OCL_BUFFER_DEVICE, SIZE);
  g_autoptr (OclBuffer) wrapped = NULL;
  guint8 sevens[SIZE];

  memset (sevens, 7, SIZE);
  cl_mem mem = clCreateBuffer (queue->device->context, CL_MEM_COPY_HOST_PTR, SIZE, sevens, NULL);
  assert_ok (wrapped = ocl_buffer_new_wrapped (queue, mem, NULL, NULL, &error));
  clReleaseMemObject (mem);

  invert (queue, wrapped, 0, out);
  assert_count (OCL_UPLOADED_BYTES, 0);
  assert_count (OCL_ALLOCATIONS, 1);
  assert_bytes (out, SIZE, 248);
  assert_bytes (wrapped, SIZE, 7);
}
GST_END_TEST

GST_START_TEST (test_too_large_is_an_error)
{
  OclQueue *queue = support_queue ();
  g_autoptr (GError) error = NULL;

  fail_if (ocl_buffer_new (queue, OCL_BUFFER_DEVICE, queue->device->max_buffer_size + 1, &error));
  fail_unless (g_error_matches (error, OCL_ERROR, OCL_ERROR_NO_MEMORY));
  fail_unless (strstr (error->message, queue->device->name) != NULL);
  run_frame (queue, 3);
}
GST_END_TEST

static Suite *
buffer_suite (void)
{
  Suite *suite = suite_create ("buffer");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_transfers_wait_until_needed);
  tcase_add_test (tcase, test_only_the_part_in_use_crosses);
  tcase_add_test (tcase, test_early_download_is_the_only_one);
  tcase_add_test (tcase, test_zeroing_a_part_keeps_the_rest);
  tcase_add_test (tcase, test_rewriting_spares_frames_in_flight);
  tcase_add_test (tcase, test_no_allocation_after_warm_up);
  tcase_add_test (tcase, test_sizes_out_of_use_are_let_go);
  tcase_add_test (tcase, test_two_queues_keep_order);
  tcase_add_test (tcase, test_unusable_while_the_host_writes);
  tcase_add_test (tcase, test_wrapped_memory_is_not_copied);
  tcase_add_test (tcase, test_too_large_is_an_error);
  return suite;
}

GST_CHECK_MAIN (buffer)
