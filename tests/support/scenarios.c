#include "tests/support/scenarios.h"

#include "reference/copy.h"
#include "tests/support/metas.h"

static const Scenario *
look_up (const char *name)
{
  for (int i = 0; i < n_scenarios; i++) {
    if (g_str_equal (scenarios[i].name, name))
      return &scenarios[i];
  }
  return NULL;
}

const Scenario *
scenario_find (const char *name)
{
  const Scenario *scenario = look_up (name);

  fail_unless (scenario != NULL, "tests/support/scenario-table.c has no scenario %s", name);
  return scenario;
}

gboolean
scenario_is_selected (const Scenario *scenario)
{
  const char *list = g_getenv ("GST_CL_TEST_SCENARIOS");
  g_auto (GStrv) names = list ? g_strsplit (list, ",", -1) : NULL;

  if (!names)
    return TRUE;
  /* A misspelt name would otherwise select nothing, and so pass. */
  for (char **name = names; *name; name++) {
    if (!look_up (*name))
      g_error ("There is no scenario %s", *name);
  }
  return g_strv_contains ((const char *const *) names, scenario->name);
}

GList *
scenarios_list_elements (void)
{
  GList *factories = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");

  fail_unless (factories != NULL, "The plugin opencl was not found");
  return factories;
}

static void
assert_tests_element (const char *description, gpointer factory)
{
  fail_unless (description, "%s needs a chain and a pipeline", GST_OBJECT_NAME (factory));

  g_autoptr (SupportPipeline) pipeline =
      support_pipeline_new ("fakesink videotestsrc name=source ! capsfilter ! %s", description);
  fail_unless (gst_element_get_factory (support_element (pipeline, "it")) == factory,
               "\"it\" is not %s in: %s", GST_OBJECT_NAME (factory), description);
}

GST_START_TEST (every_element_has_a_scenario)
{
  GList *factories = scenarios_list_elements ();

  for (GList *link = factories; link; link = link->next) {
    const Scenario *scenario = scenario_find (GST_OBJECT_NAME (link->data));
    assert_tests_element (scenario->pipeline, link->data);
    assert_tests_element (scenario->chain ? scenario_fit_chain (scenario->chain, 1, 1) : NULL,
                          link->data);
  }
  gst_plugin_feature_list_free (factories);
}
GST_END_TEST;

void
scenarios_add_registry_test (TCase *tcase)
{
  tcase_add_test (tcase, every_element_has_a_scenario);
}

const char *
scenario_fit_chain (const char *chain, int width, int height)
{
  g_autoptr (GString) fitted = g_string_new (chain);

  g_string_replace (fitted, "SIZE", support_printf ("width=%d,height=%d", width, height), 0);
  return g_intern_string (fitted->str);
}

static void
set_origin (GstBuffer *buffer, const char *meta)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (crop)
    gst_structure_set (support_meta_fields (buffer, meta), "origin-x", G_TYPE_UINT, crop->x,
                       "origin-y", G_TYPE_UINT, crop->y, NULL);
}

static void
attach_depths (GstBuffer *buffer, int width, int height)
{
  g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (&(OclKeypoint){ .id = 1 }, 1, width, height);

  ocl_keypoints_add_column (tracks, OCL_COLUMN_DEPTH);
  support_attach_keypoints (buffer, tracks);
  support_attach_camera (
      buffer, &(OclCamera){ .matrix = OCL_MATRIX_IDENTITY, .width = width, .height = height });
  set_origin (buffer, "GstClKeypointMeta");
  set_origin (buffer, "GstClCameraMeta");
}

void
scenario_attach_keypoints (GstBuffer *buffer, int width, int height)
{
  g_autoptr (OclKeypoints) keypoints =
      ocl_keypoints_new (&(OclKeypoint){ .id = 1 }, 1, width, height);

  ocl_keypoints_add_column (keypoints, OCL_COLUMN_DESCRIPTOR);
  support_attach_keypoints (buffer, keypoints);
  set_origin (buffer, "GstClKeypointMeta");
}

static GstPadProbeReturn
supply_keypoints (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const Scenario *scenario = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  int width, height;

  if (caps && !support_meta_fields (probe->data, "GstClKeypointMeta") &&
      gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT, &width, "height",
                         G_TYPE_INT, &height, NULL)) {
    probe->data = gst_buffer_make_writable (probe->data);
    (scenario->needs_depths ? attach_depths : scenario_attach_keypoints) (probe->data, width,
                                                                          height);
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
supply_region (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (probe->data);
  guint x = crop ? crop->x : 0, y = crop ? crop->y : 0;
  GstVideoInfo info;

  if (caps && gst_video_info_from_caps (&info, caps)) {
    probe->data = gst_buffer_make_writable (probe->data);
    gst_buffer_add_video_region_of_interest_meta (probe->data, "all", x, y, info.width,
                                                  info.height);
  }
  return GST_PAD_PROBE_OK;
}

void
scenario_supply_regions (const Scenario *scenario, GstElement *element)
{
  if (!scenario->needs_region)
    return;

  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, supply_region, NULL, NULL);
}

void
scenario_supply_keypoints (const Scenario *scenario, GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  if (scenario->needs_keypoints)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, supply_keypoints, (gpointer) scenario, NULL);
}

SupportPipeline *
scenario_new_chain (const Scenario *scenario, const char *before, const char *after, int width,
                    int height)
{
  SupportPipeline *pipeline = support_pipeline_new (
      "%s ! %s ! %s", before, scenario_fit_chain (scenario->chain, width, height), after);

  scenario_supply_keypoints (scenario, support_element (pipeline, "it"));
  scenario_supply_regions (scenario, support_element (pipeline, "it"));
  return pipeline;
}

RefImage *
scenario_expect (const Scenario *scenario, const RefImage *frame)
{
  if (!scenario->changes_pixels)
    return ref_copy (frame);

  g_autoptr (SupportPipeline) pipeline = scenario_new_chain (
      scenario, "appsrc name=in", "appsink name=out", frame->width, frame->height);
  support_set_state (pipeline, GST_STATE_PLAYING);
  support_push_frame (pipeline, "in", support_video_caps ("GRAY8", frame->width, frame->height),
                      frame, 0);
  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  return support_unpack (sample);
}
