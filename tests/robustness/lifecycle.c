/* Whatever an application does to a running pipeline, it neither hangs, leaks nor shows a wrong
 * frame. */
#include "tests/robustness/resident.h"
#include "tests/robustness/rig.h"
#include "tests/robustness/shim.h"

#define MIB (1024 * 1024)

static int
count_rounds (int full)
{
  return support_is_quick () ? full / 10 : full;
}

/* The outcome must not depend on the moment; this only spreads the moments that are tried. */
static void
wait_for_a_random_moment (void)
{
  g_usleep (support_random_int (0, 2000));
}

static void
seek (SupportPipeline *pipeline)
{
  gst_element_seek_simple (support_element (pipeline, NULL), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                           support_random_int (0, 100) * GST_SECOND);
}

static GstFlowReturn
swallow_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
swallow_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

/* Requests the spare pad, or releases it. A source pad gets a bare peer: a sink element would hold
 * up the others until it is playing. */
static void
toggle_spare_pad (SupportPipeline *pipeline, const char *name)
{
  GstElement *element = support_element (pipeline, "it");
  GstPad *taken = support_pad (pipeline, "it", name);

  if (taken) {
    gst_element_release_request_pad (element, taken);
    return;
  }

  g_autoptr (GstPad) pad = gst_element_request_pad_simple (element, name);
  fail_unless (pad != NULL);
  if (GST_PAD_IS_SINK (pad))
    return;

  static GstStaticPadTemplate any =
      GST_STATIC_PAD_TEMPLATE ("peer", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  GstPad *peer = gst_object_ref_sink (gst_pad_new_from_static_template (&any, "peer"));
  gst_pad_set_chain_function (peer, swallow_frame);
  gst_pad_set_event_function (peer, swallow_event);
  gst_pad_set_active (peer, TRUE);
  g_object_set_data_full (G_OBJECT (pad), "peer", peer, gst_object_unref);
  fail_unless_equals_int (gst_pad_link_full (pad, peer, GST_PAD_LINK_CHECK_NOTHING),
                          GST_PAD_LINK_OK);
}

/* An aggregator waits for a frame on every pad, and a seek ends an input that cannot follow it. */
static void
release_unlinked_input (SupportPipeline *pipeline, const Scenario *scenario)
{
  GstPad *spare = scenario->spare_pad ? support_pad (pipeline, "it", scenario->spare_pad) : NULL;

  if (spare && GST_PAD_IS_SINK (spare))
    toggle_spare_pad (pipeline, scenario->spare_pad);
}

/* An input that is requested then may be too late for the first frames, which is an error. */
static gboolean
is_starting (SupportPipeline *pipeline)
{
  GstState state, pending;

  gst_element_get_state (support_element (pipeline, NULL), &state, &pending, 0);
  return state < GST_STATE_PAUSED && pending >= GST_STATE_PAUSED;
}

static void
assert_frames_flow (Rig *rig, const Scenario *scenario)
{
  release_unlinked_input (rig_get_pipeline (rig), scenario);
  rig_set_state (rig, GST_STATE_PLAYING);
  rig_wait_for_frames (rig, 2);
}

GST_START_TEST (random_actions)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (Rig) rig = rig_new (scenario, support_one_in (2) ? RIG_OUR_POOL : RIG_SYSTEM_MEMORY);
  SupportPipeline *pipeline = rig_get_pipeline (rig);

  rig_learn (rig, RIG_SMALL);
  rig_learn (rig, RIG_TINY);
  rig_start (rig, RIG_ENDLESS);
  for (int i = 0; i < count_rounds (100); i++) {
    switch (support_random_int (0, 4)) {
      case 0:
        rig_set_state (rig, support_random_int (GST_STATE_NULL, GST_STATE_PLAYING));
        break;
      case 1:
        release_unlinked_input (pipeline, scenario);
        seek (pipeline);
        break;
      case 2:
        if (!scenario->keeps_size)
          rig_set_format (rig, support_one_in (2) ? RIG_TINY : RIG_SMALL);
        break;
      case 3:
        if (scenario->spare_pad && !is_starting (pipeline))
          toggle_spare_pad (pipeline, scenario->spare_pad);
        break;
      default:
        assert_frames_flow (rig, scenario);
    }
    wait_for_a_random_moment ();
  }
  assert_frames_flow (rig, scenario);
  rig_stop (rig);
  rig_assert_all_right (rig, 2, scenario->name);
}
GST_END_TEST;

static GstPadProbeReturn
drop_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (stopping_with_an_input_starved)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (Rig) rig = rig_new (scenario, RIG_OUR_POOL);
  SupportPipeline *pipeline = rig_get_pipeline (rig);

  rig_learn (rig, RIG_TINY);
  gst_pad_add_probe (support_pad (pipeline, "it", scenario->awaited_pad), GST_PAD_PROBE_TYPE_BUFFER,
                     drop_frame, NULL, NULL);
  for (int i = 0; i < count_rounds (100); i++) {
    rig_start (rig, RIG_ENDLESS);
    wait_for_a_random_moment ();
    while (support_one_in (2)) {
      seek (pipeline);
      wait_for_a_random_moment ();
    }
    rig_stop (rig);
    rig_assert_all_right (rig, 0, scenario->name);
    fail_unless_equals_int (rig_count_frames (rig), 0);
  }
}
GST_END_TEST;

static const RigFormat format_cycle[] = { RIG_VGA, RIG_ODD_RGB, RIG_SMALL };

static void
change_format (Rig *rig, guint64 count, gpointer peak_bytes)
{
  rig_set_format (rig, format_cycle[count % G_N_ELEMENTS (format_cycle)]);
  *(guint64 *) peak_bytes = MAX (*(guint64 *) peak_bytes, shim_get_census ().buffer_bytes);
}

GST_START_TEST (new_caps_many_times)
{
  /* The "mixed" scenario can hold about 15 frames of each size, with two sides each when staged. */
  const guint64 bound = 30 * 2 * (1281 * 721 * 3 + 640 * 480 * 3 / 2);
  const int n_frames = count_rounds (40) * (int) G_N_ELEMENTS (format_cycle);
  g_autoptr (Rig) rig = rig_new (scenario_find ("mixed"), RIG_OUR_POOL);
  guint64 peak_bytes = 0;

  for (gsize i = G_N_ELEMENTS (format_cycle); i-- > 0;)
    rig_learn (rig, format_cycle[i]);
  rig_set_hook (rig, change_format, &peak_bytes);
  rig_start (rig, RIG_ENDLESS);
  rig_wait_for_frames (rig, n_frames * 3 / 4);
  for (int done = n_frames * 3 / 4; done < n_frames; done += 4) {
    rig_set_state (rig, GST_STATE_READY);
    rig_set_state (rig, GST_STATE_PLAYING);
    rig_wait_for_frames (rig, 4);
  }
  rig_stop (rig);
  rig_assert_all_right (rig, n_frames, "new caps");
  fail_unless (peak_bytes <= bound, "Device memory grew to %" G_GUINT64_FORMAT " bytes",
               peak_bytes);
}
GST_END_TEST;

GST_START_TEST (restarts_leave_nothing)
{
  const int n_rounds = count_rounds (300), warm_up = n_rounds / 5;
  g_autoptr (Rig) rig = rig_new (&scenarios[__i__], RIG_OUR_POOL);
  gint64 resident = 0;

  rig_learn (rig, RIG_TINY);
  guint objects = shim_get_census ().objects;
  for (int i = 0; i < n_rounds; i++) {
    rig_run (rig, 2);
    rig_assert_all_right (rig, 2, "a restart");
    fail_unless_equals_int (shim_get_census ().objects, objects);
    if (i == warm_up)
      resident = resident_get_size ();
  }

  gint64 growth = resident_get_size () - resident;
  fail_unless (growth < 4 * MIB, "Resident memory grew by %" G_GINT64_FORMAT " bytes", growth);
}
GST_END_TEST;

GST_START_TEST (a_frame_sees_one_whole_setting)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (Rig) rig = rig_new (scenario, RIG_OUR_POOL);
  GObject *element = G_OBJECT (support_element (rig_get_pipeline (rig), "it"));
  g_auto (GValue) first = G_VALUE_INIT, second = G_VALUE_INIT;

  g_object_get_property (element, scenario->property, &first);
  rig_learn (rig, RIG_TINY);
  gst_util_set_object_arg (element, scenario->property, scenario->other_value);
  g_object_get_property (element, scenario->property, &second);
  fail_if (gst_value_compare (&first, &second) == GST_VALUE_EQUAL);
  rig_learn (rig, RIG_TINY);

  rig_start (rig, count_rounds (300));
  for (guint i = 0; !support_has_ended (rig_get_pipeline (rig), 0); i++) {
    g_autoptr (GstStructure) stats = NULL;
    g_object_set_property (element, scenario->property, i % 2 ? &first : &second);
    g_object_get (element, "stats", &stats, NULL);
    g_usleep (support_random_int (0, 200));
  }
  rig_stop (rig);
  rig_assert_all_right (rig, count_rounds (300), scenario->name);
}
GST_END_TEST;

static Suite *
lifecycle_suite (void)
{
  Suite *suite = suite_create ("lifecycle");
  TCase *tcase = support_add_tcase (suite, "lifecycle");

  tcase_add_checked_fixture (tcase, rig_hold_device, rig_release_device);
  scenarios_add_registry_test (tcase);
  scenarios_add_test (tcase, random_actions, scenario->pipeline);
  scenarios_add_test (tcase, stopping_with_an_input_starved, scenario->awaited_pad);
  scenarios_add_test (tcase, restarts_leave_nothing, scenario->is_whole_job);
  scenarios_add_test (tcase, a_frame_sees_one_whole_setting, scenario->property);
  tcase_add_test (tcase, new_caps_many_times);
  return suite;
}

GST_CHECK_MAIN (lifecycle);
