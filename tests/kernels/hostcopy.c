/* Frames in ordinary memory reach the device whole, however threads share their copy. */
#include "opencl/runtime/buffer.h"
#include "tests/support/fixture.h"

#define N_PARTS 3
#define UNTOUCHED 0x5a

/* Planes of random shapes: tight, padded or bottom-up, at any alignment. */
typedef struct {
  guint8 *sources[N_PARTS];
  OclRows parts[N_PARTS];
  gsize size;
} Planes;

static void
planes_clear (Planes *planes)
{
  for (int p = 0; p < N_PARTS; p++)
    g_free (planes->sources[p]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Planes, planes_clear)

static Planes
planes_new (int min_side, int max_side)
{
  Planes planes = { 0 };

  for (int p = 0; p < N_PARTS; p++) {
    gsize size = support_random_int (min_side, max_side);
    gsize count = support_random_int (min_side, max_side);
    gboolean is_tight = support_one_in (2), is_flipped = support_one_in (3);
    gsize source_stride = size + (is_tight ? 0 : support_random_int (0, 70));
    gsize stride = size + (is_tight ? 0 : support_random_int (0, 3));
    gsize last_row = source_stride * (count - 1);
    guint8 *source = planes.sources[p] = g_malloc (last_row + size);
    guint32 noise = g_rand_int (support_rand ());

    for (gsize i = 0; i < last_row + size; i++)
      source[i] = (noise = noise * 1664525 + 1013904223) >> 24;
    planes.parts[p] = (OclRows){ source + (is_flipped ? last_row : 0),
                                 (gssize) source_stride * (is_flipped ? -1 : 1),
                                 planes.size,
                                 stride,
                                 size,
                                 count };
    planes.size += stride * count;
  }
  return planes;
}

/* Copies the rows in the plainest way, over what @bytes has. */
static guint8 *
lay_over (const Planes *planes, guint8 *bytes)
{
  for (int p = 0; p < N_PARTS; p++) {
    const OclRows *rows = &planes->parts[p];
    for (gsize y = 0; y < rows->count; y++)
      memcpy (bytes + rows->offset + y * rows->stride,
              rows->source + (gssize) y * rows->source_stride, rows->size);
  }
  return bytes;
}

typedef struct {
  const guint8 *actual, *expected;
  gsize checked;
} Progress;

static void
check_progress (gsize size, gpointer data)
{
  Progress *progress = data;
  gsize from = progress->checked;

  if (size < from || memcmp (progress->actual + from, progress->expected + from, size - from) != 0)
    ck_abort_msg ("The first %" G_GSIZE_FORMAT " bytes were reported before they were there", size);
  progress->checked = size;
}

GST_START_TEST (test_only_the_rows_are_written)
{
  for (int round = 0; round < 40; round++) {
    g_auto (Planes) planes = planes_new (1, round < 20 ? 130 : 1500);
    g_autofree guint8 *actual = memset (g_malloc (planes.size), UNTOUCHED, planes.size);
    g_autofree guint8 *expected = lay_over (&planes, g_memdup2 (actual, planes.size));
    Progress progress = { actual, expected, 0 };

    ocl_host_copy (
        &(OclHostCopy){ actual, planes.parts, N_PARTS, round % 2, check_progress, &progress });
    fail_unless (memcmp (actual, expected, planes.size) == 0);
  }
}
GST_END_TEST

GST_START_TEST (test_a_large_frame_is_uploaded_whole_and_once)
{
  OclQueue *queue = support_queue ();
  g_auto (Planes) planes = planes_new (1000, 1300);
  g_autofree guint8 *actual = g_malloc (planes.size);
  g_autoptr (OclBuffer) buffer = NULL;
  cl_mem mem;

  assert_ok (buffer = ocl_buffer_new_copy (queue, planes.size, planes.parts, N_PARTS, &error));
  assert_ok (mem = ocl_buffer_acquire (buffer, queue, OCL_READ, 0, planes.size, &error));
  assert_ok (OCL_CALL (&error, clEnqueueReadBuffer, queue->handle, mem, CL_TRUE, 0, planes.size,
                       actual, 0, NULL, NULL));

  g_autofree guint8 *expected = lay_over (&planes, g_memdup2 (actual, planes.size));
  fail_unless (memcmp (actual, expected, planes.size) == 0);
  fail_unless_equals_uint64 (ocl_queue_get_count (queue, OCL_UPLOADED_BYTES), planes.size);
}
GST_END_TEST

static Suite *
hostcopy_suite (void)
{
  Suite *suite = suite_create ("hostcopy");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_only_the_rows_are_written);
  tcase_add_test (tcase, test_a_large_frame_is_uploaded_whole_and_once);
  return suite;
}

GST_CHECK_MAIN (hostcopy)
