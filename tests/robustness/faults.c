/* Whichever OpenCL call fails, there is one error that names it, or else the right result. */
#include "tests/robustness/rig.h"
#include "tests/robustness/shim.h"

/* Enough for a buffer to be used again. */
#define N_FRAMES 3

/* Returns FALSE if the run had too few calls. Every round restarts the same pipeline, so each also
 * shows that the fault before left nothing behind. */
static gboolean
run_with_fault (Rig *rig, int n_frames, ShimFault fault, guint skip, gboolean loses_device,
                const char *name)
{
  guint objects = shim_get_census ().objects;
  /* After a lost device every program is built again, which is too slow for each round. */
  cl_int status = loses_device ? CL_OUT_OF_RESOURCES : CL_OUT_OF_HOST_MEMORY;

  shim_plan_fault (fault, NULL, skip, status);
  rig_run (rig, n_frames);
  const char *victim = shim_end_fault ();

  g_autofree char *what =
      g_strdup_printf ("%s, %s %u (%s)", name, fault == SHIM_CALL_FAILS ? "call" : "event", skip,
                       victim ? victim : "none");
  if (victim && rig_has_failed (rig)) {
    const char *text = rig_assert_one_error (rig, ocl_status_name (status), what);
    /* Another queue knows an event, but not the call that made it. */
    if (fault == SHIM_CALL_FAILS || !strstr (text, "Work on a shared frame"))
      rig_assert_one_error (rig, victim, what);
    rig_assert_no_wrong_frame (rig, what);
  } else {
    rig_assert_all_right (rig, n_frames, what);
  }
  fail_unless (shim_get_census ().objects == objects, "%s: %u OpenCL objects became %u", what,
               objects, shim_get_census ().objects);
  return victim != NULL;
}

static void
try_every_fault (Rig *rig, int n_frames, const char *name)
{
  for (ShimFault fault = SHIM_CALL_FAILS; fault <= SHIM_EVENT_FAILS; fault++) {
    guint skip = 0;
    while (run_with_fault (rig, n_frames, fault, skip, FALSE, name))
      skip += support_is_quick () && fault == SHIM_CALL_FAILS ? support_random_int (1, 7) : 1;
    fail_unless (skip > 0, "%s: the shim saw no call", name);
  }
  fail_unless (run_with_fault (rig, n_frames, SHIM_EVENT_FAILS, 0, TRUE, name));
  rig_run (rig, n_frames);
  rig_assert_all_right (rig, n_frames, name);
}

GST_START_TEST (every_call_of_each_element)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (Rig) rig = rig_new (scenario, RIG_OUR_POOL);

  rig_learn (rig, RIG_TINY);
  try_every_fault (rig, N_FRAMES, scenario->name);
}
GST_END_TEST;

/* Both ways in which an element takes in foreign memory. */
GST_START_TEST (every_call_with_system_memory)
{
  const Scenario *scenario = scenario_find (__i__ ? "clupload" : "clinvert");
  g_autoptr (Rig) rig = rig_new (scenario, RIG_SYSTEM_MEMORY);

  rig_learn (rig, RIG_TINY);
  try_every_fault (rig, N_FRAMES, scenario->name);
}
GST_END_TEST;

GST_START_TEST (every_call_that_opens_the_device)
{
  static const char *const functions[] = { "clGetDeviceInfo", "clCreateContext",
                                           "clCreateCommandQueue", "clCreateProgramWithSource",
                                           "clBuildProgram" };
  g_autoptr (Rig) rig = rig_new (scenario_find ("clinvert"), RIG_OUR_POOL);
  const char *function = functions[__i__];

  rig_learn (rig, RIG_TINY);
  for (guint skip = 0;; skip++) {
    shim_plan_fault (SHIM_CALL_FAILS, function, skip, CL_OUT_OF_RESOURCES);
    rig_run (rig, 1);
    fail_unless_equals_int (shim_get_census ().objects, 0);
    if (!shim_end_fault ()) {
      fail_unless (skip > 0);
      break;
    }
    /* Where there are several drivers, the fault may hit one that is not needed. */
    if (rig_has_failed (rig) || rig_count_frames (rig) == 0)
      rig_assert_one_error (rig, function, function);
    rig_assert_no_wrong_frame (rig, function);
  }
  rig_assert_all_right (rig, 1, function);
}
GST_END_TEST;

/* Each element meets the failed queue, but only the first posts an error. */
GST_START_TEST (one_error_from_many_elements)
{
  const char *name = scenarios[__i__].name;
  g_autoptr (Rig) rig = rig_new (&scenarios[__i__], RIG_OUR_POOL);

  rig_learn (rig, RIG_TINY);
  for (guint skip = 0; run_with_fault (rig, N_FRAMES, SHIM_EVENT_FAILS, skip, FALSE, name);)
    skip += support_random_int (1, 5);
  for (guint skip = 0; run_with_fault (rig, N_FRAMES, SHIM_CALL_FAILS, skip, FALSE, name);)
    skip += support_random_int (1, 50);
}
GST_END_TEST;

GST_START_TEST (failed_build_shows_its_log)
{
  g_autoptr (Rig) rig = rig_new (scenario_find ("clinvert"), RIG_OUR_POOL);

  shim_prefix_sources ("#error words_of_the_compiler\n");
  rig_run (rig, 1);
  shim_prefix_sources ("");
  rig_assert_one_error (rig, "words_of_the_compiler", "a failed build");
  fail_unless_equals_int (shim_get_census ().objects, 0);
}
GST_END_TEST;

/* Drivers that allocate late report it from the first command that uses the buffer. */
GST_START_TEST (late_allocation_failure_says_so)
{
  g_autoptr (Rig) rig = rig_new (scenario_find ("clinvert"), RIG_OUR_POOL);

  shim_plan_fault (__i__, "clEnqueueFillBuffer", 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  rig_run (rig, 1);
  fail_unless (shim_end_fault ());
  rig_assert_one_error (rig, "out of memory", "a late allocation");
  rig_assert_no_wrong_frame (rig, "a late allocation");
}
GST_END_TEST;

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *running = support_add_tcase (suite, "running");
  TCase *tcase = support_add_tcase (suite, "starting");

  tcase_add_checked_fixture (running, rig_hold_device, rig_release_device);
  scenarios_add_registry_test (running);
  scenarios_add_test (running, every_call_of_each_element,
                      scenario->pipeline && !scenario->is_whole_job &&
                          !scenario->has_many_launches);
  scenarios_add_test (running, one_error_from_many_elements,
                      scenario->is_whole_job || scenario->has_many_launches);
  tcase_add_loop_test (running, every_call_with_system_memory, 0, 2);

  tcase_add_loop_test (tcase, every_call_that_opens_the_device, 0, 5);
  tcase_add_test (tcase, failed_build_shows_its_log);
  tcase_add_loop_test (tcase, late_allocation_failure_says_so, SHIM_CALL_FAILS,
                       SHIM_EVENT_FAILS + 1);
  return suite;
}

GST_CHECK_MAIN (faults);
