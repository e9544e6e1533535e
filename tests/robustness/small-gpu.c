/* The least that OpenCL 1.2 promises is enough, and what needs more is refused by name. */
#include "reference/invert.h"
#include "tests/robustness/rig.h"
#include "tests/robustness/shim.h"

#define MEMORY_SIZE (16 * 1024 * 1024)

static void
pose (void)
{
  shim_pose_as_small_gpu (MEMORY_SIZE);
}

static void
assert_nothing_is_left (void)
{
  shim_pose_as_small_gpu (0);
  shim_limit_kernels (SHIM_NO_KERNELS);
  fail_unless_equals_int (shim_get_census ().objects, 0);
}

static void
assert_same_frames (const Scenario *scenario, ShimKernels limited)
{
  g_autoptr (Rig) rig = rig_new (scenario, RIG_OUR_POOL);

  shim_pose_as_small_gpu (0);
  rig_learn (rig, RIG_SMALL);
  pose ();
  shim_limit_kernels (limited);
  rig_run (rig, RIG_PERIOD);
  rig_assert_all_right (rig, RIG_PERIOD, scenario->name);
}

GST_START_TEST (each_element_works_with_64_items_a_group)
{
  assert_same_frames (&scenarios[__i__], SHIM_ALL_KERNELS);
}
GST_END_TEST;

/* Here the limit shows only in the middle of a frame, after other kernels have run. */
GST_START_TEST (only_some_kernels_are_limited)
{
  assert_same_frames (scenario_find ("mixed"), SHIM_KERNELS_WITH_LOCAL_MEMORY);
}
GST_END_TEST;

/* These need the most local memory. */
GST_START_TEST (largest_windows_fit)
{
  g_autoptr (SupportPipeline) pipeline = support_launch (
      "videotestsrc num-buffers=2 ! video/x-raw,format=GRAY8,width=160,height=120 ! "
      "clharris name=it device=gpu gradient-size=7 block-size=7 ! cltrack window-size=63 ! "
      "fakesink");

  support_wait_for_eos (pipeline);
  fail_unless (support_stats (pipeline, "it").launches > 0);
}
GST_END_TEST;

GST_START_TEST (doubles_move_split_and_merge)
{
  const char *in = support_tensor_caps ("float64", 2, "interleaved", 19, 7);
  const char *out = support_tensor_caps ("float64", 2, "planar", 19, 7);
  g_autoptr (RefImage) image = support_blank_frame (in);
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clupload ! clsplit name=s s.src_0 ! m.sink_0 "
                      "s.src_1 ! m.sink_1 clmerge name=m ! %s ! clconvert ! %s ! appsink name=out",
                      in, out);

  support_randomize_bits (image);
  support_push_frame (pipeline, "in", in, image, 0);
  support_expect_frame (pipeline, "out", image, "float64");
}
GST_END_TEST;

GST_START_TEST (arithmetic_on_doubles_is_refused)
{
  static const char *const cases[][2] = {
    { "float64", "float64" }, { "uint8", "float64" }, { "float64", "float32" }, { "int32", "int32" }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *caps = support_tensor_caps (cases[i][0], 1, "planar", 8, 8);
    g_autoptr (RefImage) image = support_blank_frame (caps);
    g_autoptr (SupportPipeline) pipeline = support_launch (
        "appsrc name=in ! clconvert scale=0.3 ! other/tensors,types=%s ! fakesink", cases[i][1]);
    support_push_frame (pipeline, "in", caps, image, 0);
    support_expect_error (pipeline, "needs doubles", "cl_khr_fp64", NULL);
  }
}
GST_END_TEST;

GST_START_TEST (running_out_of_memory_says_so)
{
  g_autoptr (SupportPipeline) too_large = support_launch (
      "videotestsrc ! video/x-raw,format=NV12,width=2048,height=2048 ! clinvert ! fakesink");
  support_expect_error (too_large, "Out of device memory", "smaller frames", NULL);

  /* Nobody pulls from the sink, so it keeps every frame. */
  g_autoptr (SupportPipeline) too_many = support_launch (
      "videotestsrc ! video/x-raw,format=NV12,width=1024,height=1024 ! clinvert ! appsink");
  support_expect_error (too_many, "out of memory", "shorter queues", NULL);
}
GST_END_TEST;

/* Together, the sizes need many times the memory that there is. */
GST_START_TEST (old_sizes_make_room_for_new)
{
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clinvert ! appsink name=out");

  for (int i = 0; i < 12; i++) {
    const char *caps = support_video_caps ("NV12", 1280, 1024 + 2 * i);
    g_autoptr (RefImage) image = support_blank_frame (caps), expected = ref_invert (image, 0x7);
    support_push_frame (pipeline, "in", caps, image, i);
    support_expect_frame (pipeline, "out", expected, caps);
  }
}
GST_END_TEST;

static Suite *
small_gpu_suite (void)
{
  Suite *suite = suite_create ("small-gpu");
  TCase *tcase = support_add_tcase (suite, "small-gpu");

  tcase_add_checked_fixture (tcase, pose, assert_nothing_is_left);
  scenarios_add_registry_test (tcase);
  scenarios_add_test (tcase, each_element_works_with_64_items_a_group,
                      scenario->pipeline && !scenario->is_whole_job);
  tcase_add_test (tcase, only_some_kernels_are_limited);
  tcase_add_test (tcase, largest_windows_fit);
  tcase_add_test (tcase, doubles_move_split_and_merge);
  tcase_add_test (tcase, arithmetic_on_doubles_is_refused);
  tcase_add_test (tcase, running_out_of_memory_says_so);
  tcase_add_test (tcase, old_sizes_make_room_for_new);
  return suite;
}

GST_CHECK_MAIN (small_gpu);
