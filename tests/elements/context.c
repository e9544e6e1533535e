/* Which device a pipeline gets, and that its elements share it. */
#include "gst/cl/cl.h"
#include "tests/support/scenarios.h"

#define SOURCE "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=16,height=8"
#define BYTES (16 * 8)

/* The names of all elements but those that only write text, which need no device. */
static GPtrArray *
list_device_elements (void)
{
  GList *factories = scenarios_list_elements ();
  GPtrArray *names = g_ptr_array_new ();

  for (GList *link = factories; link; link = link->next) {
    const Scenario *scenario = scenario_find (GST_OBJECT_NAME (link->data));
    if (scenario->output != SCENARIO_WRITES_TEXT)
      g_ptr_array_add (names, (gpointer) scenario->name);
  }
  gst_plugin_feature_list_free (factories);
  return names;
}

static const char *
get_device_name (SupportPipeline *p, const char *element)
{
  g_autofree char *name = NULL;

  g_object_get (support_element (p, element), "device-name", &name, NULL);
  return g_intern_string (name);
}

static const char *
get_default_device_name (void)
{
  g_autoptr (SupportPipeline) p = support_launch (SOURCE " ! clupload name=e ! fakesink");

  support_wait_for_eos (p);
  return get_device_name (p, "e");
}

GST_START_TEST (test_unlinked_branches_and_bins_share_one_queue)
{
  g_autoptr (SupportPipeline) p = support_launch (SOURCE " ! clinvert name=a ! fakesink ( " SOURCE
                                                         " ! clinvert name=b ! fakesink )");

  support_wait_for_eos (p);
  fail_unless_equals_uint64 (support_stats (p, "a").launches, 2);
  fail_unless_equals_uint64 (support_stats (p, "b").uploaded_bytes, 2 * BYTES);

  support_set_state (p, GST_STATE_NULL);
  fail_unless_equals_uint64 (support_stats (p, "a").launches, 2);
}
GST_END_TEST

GST_START_TEST (test_each_pipeline_has_its_own_queue)
{
  g_autoptr (SupportPipeline) one = support_launch (SOURCE " ! clinvert name=e ! fakesink");
  g_autoptr (SupportPipeline) other = support_launch (SOURCE " ! clinvert name=e ! fakesink");

  support_wait_for_eos (one);
  support_wait_for_eos (other);
  fail_unless_equals_uint64 (support_stats (one, "e").launches, 1);
  fail_unless_equals_uint64 (support_stats (other, "e").launches, 1);
}
GST_END_TEST

GST_START_TEST (test_an_element_added_later_joins_in)
{
  g_autoptr (SupportPipeline) p = support_launch (SOURCE " ! clinvert ! fakesink");
  GstElement *late = gst_element_factory_make ("clfill", "late");

  support_wait_for_eos (p);
  gst_bin_add (GST_BIN (support_element (p, NULL)), late);
  fail_unless (gst_element_sync_state_with_parent (late));
  fail_unless_equals_uint64 (support_stats (p, "late").launches, 1);
}
GST_END_TEST

GST_START_TEST (test_naming_the_device_on_one_element_is_enough)
{
  const char *name = get_default_device_name ();
  const char *elements[] = { "a", "b", "c" };
  g_autofree char *part = g_ascii_strup (name + 1, -1);

  g_setenv ("GST_CL_DEVICE", "no such device", TRUE);
  for (int named = 0; named < 3; named++) {
    g_autoptr (SupportPipeline) p = support_pipeline_new (
        SOURCE " ! clupload name=a ! clsplit name=b ! clmerge name=c ! fakesink");
    support_set (p, elements[named], "device", part);
    support_set_state (p, GST_STATE_READY);
    for (int i = 0; i < 3; i++)
      fail_unless (get_device_name (p, elements[i]) == (i == named ? name : NULL));

    support_set_state (p, GST_STATE_PLAYING);
    support_wait_for_eos (p);
    for (int i = 0; i < 3; i++)
      fail_unless_equals_string (get_device_name (p, elements[i]), name);
  }
}
GST_END_TEST

GST_START_TEST (test_two_names_for_one_device_agree)
{
  g_auto (GStrv) names = gst_cl_list_devices (NULL);
  g_autoptr (SupportPipeline) p = support_launch (
      SOURCE " ! clupload device=0 ! cldownload name=e device=\"%s\" ! fakesink", names[0]);

  support_wait_for_eos (p);
  fail_unless_equals_string (get_device_name (p, "e"), names[0]);
}
GST_END_TEST

GST_START_TEST (test_two_devices_are_an_error_that_gives_both)
{
  g_autoptr (SupportPipeline) p =
      support_launch (SOURCE " ! clupload device=elsewhere ! cldownload device=0 ! fakesink");

  support_expect_error (p, "\"elsewhere\"", "\"0\"", NULL);
}
GST_END_TEST

GST_START_TEST (test_an_unknown_device_lists_those_there_are)
{
  g_auto (GStrv) names = gst_cl_list_devices (NULL);
  g_autoptr (GPtrArray) elements = list_device_elements ();

  for (guint i = 0; i < elements->len; i++) {
    g_autoptr (SupportPipeline) p =
        support_pipeline_new ("fakesink %s device=elsewhere", (char *) elements->pdata[i]);
    support_set_state (p, GST_STATE_READY);
    support_expect_error (p, "elsewhere", names[0], NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_a_corrected_name_works_on_the_next_try)
{
  g_autoptr (SupportPipeline) p =
      support_launch (SOURCE " ! clupload name=e device=999 ! cldownload ! fakesink");

  support_expect_error (p, "999", NULL);
  support_set (p, "e", "device", "0");
  support_set_state (p, GST_STATE_PLAYING);
  support_wait_for_eos (p);
}
GST_END_TEST

GST_START_TEST (test_the_environment_gives_the_default)
{
  g_setenv ("GST_CL_DEVICE", "elsewhere", TRUE);
  g_autoptr (SupportPipeline) p = support_launch (SOURCE " ! clupload ! cldownload ! fakesink");

  support_expect_error (p, "elsewhere", "GST_CL_DEVICE", NULL);
}
GST_END_TEST

GST_START_TEST (test_no_driver)
{
  g_autoptr (GPtrArray) elements = list_device_elements ();

  g_setenv ("OCL_ICD_VENDORS", "/nonexistent", TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");

  for (guint i = 0; i < elements->len; i++) {
    g_autoptr (SupportPipeline) p = support_launch ("fakesink %s", (char *) elements->pdata[i]);
    support_expect_error (p, "No OpenCL driver", "Install", NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_the_applications_context_is_used)
{
  g_autoptr (GstClContext) context = gst_cl_context_new (NULL, NULL);
  g_autoptr (GstContext) gst_context = gst_cl_context_to_gst_context (context);

  for (int run = 1; run <= 3; run++) {
    g_autoptr (SupportPipeline) p = support_pipeline_new (SOURCE " ! clinvert name=e ! fakesink");
    gst_element_set_context (support_element (p, NULL), gst_context);
    support_set_state (p, GST_STATE_PLAYING);
    support_wait_for_eos (p);
    fail_unless_equals_uint64 (support_stats (p, "e").launches, run);
  }
}
GST_END_TEST

GST_START_TEST (test_an_unknown_second_device_lists_them_in_either_order)
{
  static const char *const devices[] = { "0", "elsewhere" };
  g_auto (GStrv) names = gst_cl_list_devices (NULL);
  g_autofree char *listed = g_strconcat ("0: ", names[0], NULL);

  for (int i = 0; i < 2; i++) {
    g_autoptr (SupportPipeline) p =
        support_launch (SOURCE " ! clupload device=%s ! cldownload device=%s ! fakesink",
                        devices[i], devices[1 - i]);
    support_expect_error (p, "elsewhere", listed, NULL);
  }
}
GST_END_TEST

static Suite *
context_suite (void)
{
  Suite *suite = suite_create ("context");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_unlinked_branches_and_bins_share_one_queue);
  tcase_add_test (tcase, test_each_pipeline_has_its_own_queue);
  tcase_add_test (tcase, test_an_element_added_later_joins_in);
  tcase_add_test (tcase, test_naming_the_device_on_one_element_is_enough);
  tcase_add_test (tcase, test_two_names_for_one_device_agree);
  tcase_add_test (tcase, test_two_devices_are_an_error_that_gives_both);
  tcase_add_test (tcase, test_an_unknown_device_lists_those_there_are);
  tcase_add_test (tcase, test_a_corrected_name_works_on_the_next_try);
  tcase_add_test (tcase, test_the_environment_gives_the_default);
  tcase_add_test (tcase, test_no_driver);
  tcase_add_test (tcase, test_the_applications_context_is_used);
  tcase_add_test (tcase, test_an_unknown_second_device_lists_them_in_either_order);
  return suite;
}

GST_CHECK_MAIN (context)
