/* What all properties share: checks, changes while playing, control sources and blurbs. */
#include "gst/cl/cl.h"
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#include <gst/controller/controller.h>

#define CAPS support_video_caps ("GRAY8", 64, 48)

static guint
count_corners (SupportPipeline *p, const RefImage *image, int index)
{
  support_push_frame (p, "in", CAPS, image, index);
  g_autoptr (GstSample) out = support_pull (p, "out");
  g_autoptr (GArray) corners = support_read_keypoints (out);
  return corners->len;
}

/* The first is out of its range, and the others do not fit the frame. */
static const char *const wrong[][2] = { { "block-size", "4" },
                                        { "roi", "<100,100,5,5>" },
                                        { "levels", "2" } };

GST_START_TEST (test_a_wrong_value_while_playing_is_a_warning)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clharris name=it max-corners=3 ! appsink name=out");
  g_autoptr (RefImage) image = support_random_frame (CAPS);

  fail_unless_equals_int (count_corners (p, image, 0), 3);
  support_set (p, "it", wrong[__i__][0], wrong[__i__][1]);
  fail_unless_equals_int (count_corners (p, image, 1), 3);
  fail_unless_equals_int (count_corners (p, image, 2), 3);
  support_expect_warning (p, wrong[__i__][0]);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);

  support_set (p, "it", "max-corners", "2");
  fail_unless_equals_int (count_corners (p, image, 3), 2);
}
GST_END_TEST

GST_START_TEST (test_a_wrong_value_at_the_start_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clharris %s=%s ! appsink",
                                                  wrong[__i__][0], wrong[__i__][1]);
  g_autoptr (RefImage) image = support_random_frame (CAPS);

  if (__i__ > 0)
    support_push_frame (p, "in", CAPS, image, 0);
  support_expect_error (p, wrong[__i__][0], NULL);
}
GST_END_TEST

GST_START_TEST (test_numbers_follow_a_control_source)
{
  g_autoptr (SupportPipeline) p =
      support_pipeline_new ("appsrc name=in ! clharris name=it ! appsink name=out");
  g_autoptr (GstControlSource) steps = gst_interpolation_control_source_new ();
  g_autoptr (RefImage) image = support_random_frame (CAPS);
  GstObject *harris = GST_OBJECT (support_element (p, "it"));

  for (int i = 0; i < 3; i++)
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (steps),
                                        support_frame_time (i), i + 1);
  fail_unless (gst_object_add_control_binding (
      harris, gst_direct_control_binding_new_absolute (harris, "max-corners", steps)));
  support_set_state (p, GST_STATE_PLAYING);
  for (int i = 0; i < 3; i++)
    fail_unless_equals_int (count_corners (p, image, i), i + 1);
}
GST_END_TEST

static int
get_int (SupportPipeline *p, const char *property)
{
  int value;

  g_object_get (support_element (p, "it"), property, &value, NULL);
  return value;
}

GST_START_TEST (test_a_refused_value_is_set_back)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clharris name=it max-corners=3 ! appsink name=out");
  g_autoptr (RefImage) image = support_random_frame (CAPS);

  fail_unless_equals_int (count_corners (p, image, 0), 3);
  support_set (p, "it", "levels", "2");
  fail_unless_equals_int (count_corners (p, image, 1), 3);
  fail_unless_equals_int (get_int (p, "levels"), 1);

  /* A number out of its range does not take another change with it. */
  g_object_set (support_element (p, "it"), "block-size", 99, "max-corners", 2, NULL);
  fail_unless_equals_int (count_corners (p, image, 2), 2);
  fail_unless_equals_int (get_int (p, "block-size"), 3);
}
GST_END_TEST

static int
fill_last_channel (SupportPipeline *p, const char *format, int index)
{
  const char *caps = support_video_caps (format, 4, 2);
  g_autoptr (RefImage) in = support_blank_frame (caps);

  support_push_frame (p, "in", caps, in, index);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) out = support_unpack (sample);
  return (int) ref_image_get (out, out->format.n_channels - 1, 0, 0);
}

GST_START_TEST (test_a_value_may_come_before_its_format)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clfill name=it value=<1,2,3> ! appsink name=out");

  fail_unless_equals_int (fill_last_channel (p, "RGB", 0), 3);
  support_set (p, "it", "value", "<5,6,7,8>");
  fail_unless_equals_int (fill_last_channel (p, "RGB", 1), 3);
  fail_unless_equals_int (fill_last_channel (p, "RGB", 2), 3);
  fail_unless_equals_int (fill_last_channel (p, "RGBA", 3), 8);
  fail_unless_equals_int (fill_last_channel (p, "RGBA", 4), 8);
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 1);
}
GST_END_TEST

GST_START_TEST (test_a_control_binding_spans_the_valid_range)
{
  g_autoptr (GstObject) orb = gst_object_ref_sink (gst_element_factory_make ("clorb", NULL));
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  double factor;
  int threshold;

  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 0.5);
  gst_object_add_control_binding (orb,
                                  gst_direct_control_binding_new (orb, "scale-factor", source));
  gst_object_add_control_binding (orb,
                                  gst_direct_control_binding_new (orb, "fast-threshold", source));
  gst_object_sync_values (orb, 0);
  g_object_get (orb, "scale-factor", &factor, "fast-threshold", &threshold, NULL);
  fail_unless_equals_float (factor, (1.01 + 4) / 2);
  fail_unless_equals_int (threshold, 127);
}
GST_END_TEST

static const char *const out_of_range[] = { "quality=1.5", "quality=nan", "levels=0" };

GST_START_TEST (test_a_number_outside_its_declared_range_is_an_error)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc ! clharris %s ! appsink", out_of_range[__i__]);
  support_expect_error (p, "cannot be", "it must be from", NULL);
}
GST_END_TEST

GST_START_TEST (test_blurbs_state_the_valid_values)
{
  const char *const blurbs[][3] = { { "clharris", "block-size", "odd numbers from 3 to 7" },
                                    { "clharris", "roi", "4 numbers" },
                                    { "clconvert", "mean", "<1>" } };

  for (gsize i = 0; i < G_N_ELEMENTS (blurbs); i++) {
    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_element_factory_make (blurbs[i][0], NULL));
    const char *blurb = g_param_spec_get_blurb (
        g_object_class_find_property (G_OBJECT_GET_CLASS (element), blurbs[i][1]));
    fail_unless (strstr (blurb, blurbs[i][2]) != NULL, "%s", blurb);
  }
}
GST_END_TEST

GST_START_TEST (test_the_headers_have_the_plugins_version)
{
  g_autoptr (GstPlugin) plugin = gst_registry_find_plugin (gst_registry_get (), "opencl");

  fail_unless_equals_string (gst_plugin_get_version (plugin),
                             support_printf ("%d.%d.%d", GST_CL_VERSION_MAJOR, GST_CL_VERSION_MINOR,
                                             GST_CL_VERSION_MICRO));
  fail_unless (GST_CL_CHECK_VERSION (1, 0, 7) &&
               !GST_CL_CHECK_VERSION (GST_CL_VERSION_MAJOR, GST_CL_VERSION_MINOR + 1, 0));
}
GST_END_TEST

static Suite *
settings_suite (void)
{
  Suite *suite = suite_create ("settings");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_a_wrong_value_while_playing_is_a_warning, 0,
                       G_N_ELEMENTS (wrong));
  tcase_add_loop_test (tcase, test_a_wrong_value_at_the_start_is_an_error, 0, G_N_ELEMENTS (wrong));
  tcase_add_test (tcase, test_numbers_follow_a_control_source);
  tcase_add_test (tcase, test_a_refused_value_is_set_back);
  tcase_add_test (tcase, test_a_value_may_come_before_its_format);
  tcase_add_test (tcase, test_a_control_binding_spans_the_valid_range);
  tcase_add_loop_test (tcase, test_a_number_outside_its_declared_range_is_an_error, 0,
                       G_N_ELEMENTS (out_of_range));
  tcase_add_test (tcase, test_blurbs_state_the_valid_values);
  tcase_add_test (tcase, test_the_headers_have_the_plugins_version);
  return suite;
}

GST_CHECK_MAIN (settings)
