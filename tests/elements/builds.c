/* When kernels are built, and what a stream does meanwhile. This file stands in for clBuildProgram,
 * so that it can count builds and hold one up for as long as it likes. */
#define _GNU_SOURCE
#include "gst/cl/cl.h"
#include "tests/support/pipeline.h"

#include <dlfcn.h>

#define CAPS "video/x-raw,format=GRAY8,width=32,height=8,framerate=100/1"
/* The element copies white with one kernel, and scales it with another. */
#define CHAIN                                                                                      \
  CAPS " ! clconvert name=it ! other/tensors,types=uint8 ! appsink name=out max-buffers=1"
#define SOURCE "videotestsrc pattern=white "
#define SCALE "0.2"
#define WHITE 235
#define SCALED 47

static GMutex lock;
static GCond changed;
static guint n_builds;
static gboolean holds_next_build, is_holding;

cl_int
clBuildProgram (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                void (*notify) (cl_program, void *), void *data)
{
  __typeof__ (clBuildProgram) *real = dlsym (RTLD_NEXT, "clBuildProgram");

  g_mutex_lock (&lock);
  n_builds++;
  if (holds_next_build) {
    holds_next_build = FALSE;
    is_holding = TRUE;
    g_cond_broadcast (&changed);
    while (is_holding)
      g_cond_wait (&changed, &lock);
  }
  g_mutex_unlock (&lock);
  return real (program, count, devices, options, notify, data);
}

static void
hold_next_build (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  holds_next_build = TRUE;
}

static gboolean
holds_a_build (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return is_holding;
}

static void
wait_until_held (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  while (!is_holding)
    g_cond_wait (&changed, &lock);
}

static void
let_build_go (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  is_holding = FALSE;
  g_cond_broadcast (&changed);
}

static int
pull_value (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  guint8 value;

  gst_buffer_extract (gst_sample_get_buffer (sample), 0, &value, 1);
  return value;
}

static void
push_white (SupportPipeline *p, int index)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, (gsize) 32 * 8, NULL);

  gst_buffer_memset (buffer, 0, WHITE, -1);
  support_push (p, "in", CAPS, support_stamp (buffer, index));
}

static void
wait_until_playing (SupportPipeline *p)
{
  gst_element_get_state (support_element (p, NULL), NULL, NULL, GST_CLOCK_TIME_NONE);
}

GST_START_TEST (test_a_program_is_built_once_in_a_process)
{
  for (int run = 0; run < 3; run++) {
    g_autoptr (SupportPipeline) p = support_launch (SOURCE "num-buffers=1 ! " CHAIN);
    fail_unless_equals_int (pull_value (p), WHITE);
    fail_unless_equals_int (n_builds, 1);
  }
}
GST_END_TEST

GST_START_TEST (test_one_build_does_not_hold_up_another)
{
  hold_next_build ();
  g_autoptr (SupportPipeline) held = support_launch (SOURCE "num-buffers=1 ! " CHAIN);
  wait_until_held ();

  g_autoptr (SupportPipeline) same = support_launch (SOURCE "num-buffers=1 ! " CHAIN);
  g_autoptr (SupportPipeline) other = support_pipeline_new (SOURCE "num-buffers=1 ! " CHAIN);
  support_set (other, "it", "scale", SCALE);
  support_set_state (other, GST_STATE_PLAYING);
  fail_unless_equals_int (pull_value (other), SCALED);

  let_build_go ();
  fail_unless_equals_int (pull_value (held), WHITE);
  fail_unless_equals_int (pull_value (same), WHITE);
  fail_unless_equals_int (n_builds, 2);
}
GST_END_TEST

GST_START_TEST (test_live_frames_flow_while_a_change_is_built)
{
  g_autoptr (SupportPipeline) p = support_launch (SOURCE "is-live=true ! " CHAIN);
  int value;

  wait_until_playing (p);
  for (int i = 0; i < 3; i++)
    fail_unless_equals_int (pull_value (p), WHITE);
  hold_next_build ();
  support_set (p, "it", "scale", SCALE);
  for (int i = 0; i < 10; i += holds_a_build ()) {
    fail_unless_equals_int (pull_value (p), WHITE);
    g_usleep (1000);
  }

  let_build_go ();
  while ((value = pull_value (p)) == WHITE)
    g_usleep (1000);
  fail_unless_equals_int (value, SCALED);
  fail_unless_equals_int (pull_value (p), SCALED);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
  fail_unless_equals_int (n_builds, 2);
}
GST_END_TEST

GST_START_TEST (test_a_change_that_is_taken_back_never_shows)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in is-live=true ! " CHAIN);

  wait_until_playing (p);
  for (int i = 0; i < 20; i++) {
    if (i == 1)
      hold_next_build ();
    if (i == 1 || i == 3)
      support_set (p, "it", "scale", i == 1 ? SCALE : "1");
    push_white (p, i);
    fail_unless_equals_int (pull_value (p), WHITE);
    if (i == 3) {
      wait_until_held ();
      let_build_go ();
    }
  }
}
GST_END_TEST

GST_START_TEST (test_a_change_between_pushed_frames_applies_at_once)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! " CHAIN);

  wait_until_playing (p);
  push_white (p, 0);
  fail_unless_equals_int (pull_value (p), WHITE);
  support_set (p, "it", "scale", SCALE);
  push_white (p, 1);
  fail_unless_equals_int (pull_value (p), SCALED);
}
GST_END_TEST

static GstPadProbeReturn
change_at_frame_five (GstPad *pad, GstPadProbeInfo *info, gpointer p)
{
  if (GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info)) == 5)
    support_set (p, "it", "scale", SCALE);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_change_from_the_streaming_thread_applies_at_once)
{
  g_autoptr (SupportPipeline) p = support_pipeline_new (SOURCE "! " CHAIN);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "it"), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, change_at_frame_five, p, NULL);
  support_set_state (p, GST_STATE_PLAYING);
  wait_until_playing (p);
  for (int i = 0; i < 7; i++)
    fail_unless_equals_int (pull_value (p), i < 5 ? WHITE : SCALED);
}
GST_END_TEST

GST_START_TEST (test_a_stream_that_is_not_live_waits_for_the_kernel)
{
  g_autoptr (SupportPipeline) p = support_launch (SOURCE "! " CHAIN);

  wait_until_playing (p);
  fail_unless_equals_int (pull_value (p), WHITE);
  support_set (p, "it", "scale", SCALE);
  /* One frame may be in the sink already, and one on its way there. */
  pull_value (p);
  pull_value (p);
  fail_unless_equals_int (pull_value (p), SCALED);
}
GST_END_TEST

/* The programs differ, and one of them is in use all along. */
GST_START_TEST (test_only_the_newest_user_programs_are_kept)
{
  OclPrograms *programs = support_queue ()->device->programs;
  cl_kernel in_use = NULL;
  cl_uint n_args;

  for (int i = 0; i <= OCL_MAX_TRANSIENT_PROGRAMS + 2; i++) {
    int number = i <= OCL_MAX_TRANSIENT_PROGRAMS ? i : OCL_MAX_TRANSIENT_PROGRAMS + 2 - i;
    cl_kernel kernel;

    assert_ok (kernel = ocl_programs_new_kernel (programs, "kernel void k (int n) {}",
                                                 support_printf ("-DN=%d", number), "k",
                                                 OCL_BUILD_TRANSIENT, NULL, &error));
    if (i == 0)
      in_use = kernel;
    else
      clReleaseKernel (kernel);
  }
  /* Number 1 was still there, and number 0 was built again. */
  fail_unless_equals_int (n_builds, OCL_MAX_TRANSIENT_PROGRAMS + 2);
  assert_ok (
      OCL_CALL (&error, clGetKernelInfo, in_use, CL_KERNEL_NUM_ARGS, sizeof n_args, &n_args, NULL));
  clReleaseKernel (in_use);
}
GST_END_TEST

GST_START_TEST (test_a_failed_device_gets_no_new_user)
{
  OclDevice *failed = support_queue ()->device, *fresh;

  ocl_device_mark_failed (failed);
  assert_ok (fresh = ocl_device_open (failed->id, NULL, &error));
  fail_unless (fresh->context != failed->context);
  ocl_device_close (fresh);
}
GST_END_TEST

static Suite *
builds_suite (void)
{
  Suite *suite = suite_create ("builds");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_a_program_is_built_once_in_a_process);
  tcase_add_test (tcase, test_one_build_does_not_hold_up_another);
  tcase_add_test (tcase, test_live_frames_flow_while_a_change_is_built);
  tcase_add_test (tcase, test_a_change_that_is_taken_back_never_shows);
  tcase_add_test (tcase, test_a_change_between_pushed_frames_applies_at_once);
  tcase_add_test (tcase, test_a_change_from_the_streaming_thread_applies_at_once);
  tcase_add_test (tcase, test_a_stream_that_is_not_live_waits_for_the_kernel);
  tcase_add_test (tcase, test_only_the_newest_user_programs_are_kept);
  tcase_add_test (tcase, test_a_failed_device_gets_no_new_user);
  return suite;
}

GST_CHECK_MAIN (builds)
