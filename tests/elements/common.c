/* What holds for every element that takes frames. */
#include "tests/support/scenarios.h"
#include "tests/support/scenes.h"

#define GRAY support_video_caps ("GRAY8", 16, 8)
#define SOURCE "appsrc name=in"
#define SINK "appsink name=out"

static SupportPipeline *
launch (const Scenario *scenario, const char *before, const char *after, const RefImage *picture)
{
  SupportPipeline *p =
      scenario_new_chain (scenario, before, after, picture->width, picture->height);

  support_set_state (p, GST_STATE_PLAYING);
  return p;
}

static RefImage *
new_picture (const char *caps)
{
  RefImage *picture = support_random_frame (caps);

  ref_image_set (picture, 0, 0, 0, 0);
  return picture;
}

/* Pulls the frame that the scenario's chain must make of @in. */
static GstSample *
pull_result (SupportPipeline *p, const Scenario *scenario, const RefImage *in)
{
  GstSample *sample = support_pull (p, "out");
  g_autoptr (RefImage) expected = scenario_expect (scenario, in);

  support_assert_frame (sample, expected, scenario->name);
  return sample;
}

GST_START_TEST (test_tight_rows_need_their_meta)
{
  const Scenario *scenario = &scenarios[__i__];
  const char *caps = support_video_caps ("GRAY8", 1241, 376);
  g_autoptr (RefImage) line = support_blank_frame (caps);
  g_autoptr (SupportPipeline) p = launch (scenario, SOURCE, SINK, line);

  support_fill_rect (line, (RefRect){ 600, 0, 1, 376 }, 255);
  GstBuffer *bare = gst_buffer_new_memdup (line->channels[0].samples, (gsize) 1241 * 376);
  GstBuffer *described = gst_buffer_copy (bare);
  gst_buffer_add_video_meta_full (described, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
                                  1241, 376, 1, (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
                                  (gint[GST_VIDEO_MAX_PLANES]){ 1241 });
  support_push (p, "in", caps, support_stamp (described, 0));
  gst_sample_unref (pull_result (p, scenario, line));
  support_push (p, "in", caps, support_stamp (bare, 1));
  support_expect_error (p, "466616", "467744", NULL);
}
GST_END_TEST

GST_START_TEST (test_videocrop_is_applied_once)
{
  const Scenario *scenario = &scenarios[__i__];
  const char *caps = support_video_caps ("GRAY8", 720, 576);
  g_autoptr (RefImage) in = support_random_frame (caps), cropped = ref_image_new_gray (688, 480);
  g_autoptr (SupportPipeline) p =
      launch (scenario, SOURCE " ! videocrop left=16 right=16 top=48 bottom=48", SINK, cropped);

  ref_image_set (in, 0, 16, 48, 0);
  for (int y = 0; y < 480; y++)
    memcpy (ref_image_sample (cropped, 0, 0, y), ref_image_sample (in, 0, 16, 48 + y), 688);
  support_push_frame (p, "in", caps, in, 0);

  g_autoptr (GstSample) out = pull_result (p, scenario, cropped);
  GstVideoInfo info;
  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (out)));
  fail_unless_equals_uint64 (gst_buffer_get_size (gst_sample_get_buffer (out)), info.size);
}
GST_END_TEST

GST_START_TEST (test_times_flags_and_foreign_metas_pass)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  g_autoptr (RefImage) in = new_picture (GRAY);
  g_autoptr (SupportPipeline) p = launch (scenario, SOURCE, SINK, in);
  GstBuffer *buffer = support_stamp (support_pack (in, GRAY, SUPPORT_VIEW), 7);
  const guint flags = GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT | GST_VIDEO_BUFFER_FLAG_TFF;

  GST_BUFFER_FLAG_SET (buffer, flags);
  GST_BUFFER_OFFSET (buffer) = 7;
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 42, GST_CLOCK_TIME_NONE);
  support_push (p, "in", GRAY, buffer);
  g_autoptr (GstSample) sample = pull_result (p, scenario, in);
  GstBuffer *out = gst_sample_get_buffer (sample);

  fail_unless_equals_uint64 (GST_BUFFER_PTS (out), support_frame_time (7));
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (out),
                             support_frame_time (8) - support_frame_time (7));
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (out), 7);
  fail_unless_equals_int (GST_BUFFER_FLAGS (out) & flags, flags);
  fail_unless_equals_int (gst_buffer_get_n_meta (out, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1);
  if (scenario->output != SCENARIO_PASSES_FRAMES_ON)
    fail_if (gst_buffer_get_video_meta (out) || gst_buffer_get_video_crop_meta (out));
}
GST_END_TEST

GST_START_TEST (test_both_pads_take_device_memory)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (RefImage) in = new_picture (GRAY);

  for (int sides = 1; sides <= 3; sides++) {
    g_autoptr (SupportPipeline) p =
        launch (scenario, sides & 1 ? SOURCE " ! clupload ! video/x-raw(memory:CLMemory)" : SOURCE,
                sides & 2 ? "video/x-raw(memory:CLMemory) ! " SINK : "video/x-raw ! " SINK, in);
    support_push (p, "in", GRAY, support_stamp (support_pack (in, GRAY, SUPPORT_VIEW), 0));
    gst_sample_unref (pull_result (p, scenario, in));
  }
}
GST_END_TEST

static GstPadProbeReturn
take_views (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (info->data, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_offers_a_pool_and_only_views_that_it_can_pass_on)
{
  const Scenario *scenario = &scenarios[__i__];
  gboolean makes_frames =
      scenario->output == SCENARIO_MAKES_FRAMES && !scenario->may_pass_frames_on;
  gboolean passes_on =
      scenario->output == SCENARIO_PASSES_FRAMES_ON || scenario->may_pass_frames_on;

  for (int downstream_takes_views = 0; downstream_takes_views < 2; downstream_takes_views++) {
    g_autoptr (RefImage) in = new_picture (GRAY);
    g_autoptr (SupportPipeline) p = launch (scenario, SOURCE, SINK, in);
    g_autoptr (GstPad) source = gst_element_get_static_pad (support_element (p, "in"), "src");
    g_autoptr (GstPad) sink = gst_element_get_static_pad (support_element (p, "out"), "sink");
    g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY);
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
    g_autoptr (GstBufferPool) pool = NULL;

    if (downstream_takes_views)
      gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, take_views, NULL, NULL);
    support_push_frame (p, "in", GRAY, in, 0);
    gst_sample_unref (support_pull (p, "out"));

    fail_unless (gst_pad_peer_query (source, query), "%s: the query failed", scenario->name);
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
    fail_unless (pool != NULL, "%s offers no pool", scenario->name);
    fail_unless (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL) ==
                     (makes_frames || (passes_on && downstream_takes_views)),
                 "%s is wrong about GstVideoMeta", scenario->name);
    fail_unless (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL) ==
                     makes_frames,
                 "%s is wrong about the crop meta", scenario->name);
  }
}
GST_END_TEST

GST_START_TEST (test_the_smallest_and_longest_sides)
{
  static const SupportSize sizes[] = { { 1, 1 }, { 16384, 1 }, { 1, 16384 } };
  const Scenario *scenario = &scenarios[__i__];

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const char *caps = support_video_caps ("GRAY8", sizes[i].width, sizes[i].height);
    g_autoptr (RefImage) in = new_picture (caps);
    g_autoptr (SupportPipeline) p = launch (scenario, SOURCE, SINK, in);
    support_push_frame (p, "in", caps, in, 0);
    gst_sample_unref (pull_result (p, scenario, in));
  }
}
GST_END_TEST

/* At the start it is an error. While frames flow it is a warning, and they stay as they were. */
static void
assert_is_named (const Scenario *scenario, const char *property, const char *value)
{
  g_autoptr (RefImage) in = new_picture (GRAY);
  g_autoptr (SupportPipeline) p = launch (scenario, SOURCE, SINK, in);

  support_push_frame (p, "in", GRAY, in, 0);
  gst_sample_unref (support_pull (p, "out"));
  support_set (p, "it", property, value);
  support_push_frame (p, "in", GRAY, in, 1);
  gst_sample_unref (pull_result (p, scenario, in));
  fail_unless (support_count_messages (p, GST_MESSAGE_WARNING) > 0, "%s takes %s=%s",
               scenario->name, property, value);
  support_expect_warning (p, property);

  g_autoptr (SupportPipeline) fresh = scenario_new_chain (
      scenario, support_printf ("videotestsrc ! %s", GRAY), "fakesink", in->width, in->height);
  support_set (fresh, "it", property, value);
  support_set_state (fresh, GST_STATE_PLAYING);
  support_expect_error (fresh, property, NULL);
}

/* NULL for a type whose every value makes sense, or that GLib checks. */
static const char *
get_senseless_value (GType type)
{
  if (type == G_TYPE_DOUBLE)
    return "nan";
  if (type == G_TYPE_INT)
    return "-2147483648";
  return type == GST_TYPE_ARRAY ? "<red>" : NULL;
}

GST_START_TEST (test_every_number_is_checked)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (SupportPipeline) p = scenario_new_chain (scenario, SOURCE, SINK, 16, 8);
  g_autofree GParamSpec **specs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (support_element (p, "it")), &(guint){ 0 });

  for (GParamSpec **spec = specs; *spec; spec++) {
    gboolean is_writable = (*spec)->flags & G_PARAM_WRITABLE;
    const char *value = is_writable ? get_senseless_value ((*spec)->value_type) : NULL;
    if (value && g_str_has_prefix (g_type_name ((*spec)->owner_type), "GstCl"))
      assert_is_named (scenario, (*spec)->name, value);
  }
}
GST_END_TEST

GST_START_TEST (test_a_value_just_out_of_range_is_named)
{
  static const char *const cases[][3] = {
    { "clharris", "gradient-size", "4" },   { "clharris", "block-size", "9" },
    { "clharris", "min-distance", "-1" },   { "clharris", "quality", "1.5" },
    { "clharris", "max-corners", "-1" },    { "clharris", "roi", "<1,2,3>" },
    { "clharris", "roi", "<16,0,4,4>" },    { "clharris", "roi", "<0,0,0,4>" },
    { "clharris", "grid", "<0,2>" },        { "clharris", "border-value", "256" },
    { "clpyramid", "levels", "0" },         { "clpyramid", "levels", "17" },
    { "clconvert", "std", "<0>" },          { "clconvert", "mean", "<1,2>" },
    { "clconvert", "mean", "<1,2,3,4,5>" }, { "clconvert", "scale", "inf" },
    { "clfill", "value", "<1,2>" },         { "clfill", "roi", "<0.5,0.0,1.0,1.0>" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_is_named (scenario_find (cases[i][0]), cases[i][1], cases[i][2]);
}
GST_END_TEST

static Suite *
common_suite (void)
{
  Suite *suite = suite_create ("common");
  TCase *tcase = support_add_tcase (suite, "general");

#define GIVES_FRAMES (scenario->chain && scenario->output != SCENARIO_WRITES_TEXT)
  scenarios_add_registry_test (tcase);
  scenarios_add_test (tcase, test_tight_rows_need_their_meta,
                      GIVES_FRAMES && !scenario->ignores_pixels && !scenario->takes_bayer);
  scenarios_add_test (tcase, test_videocrop_is_applied_once, GIVES_FRAMES);
  scenarios_add_test (tcase, test_times_flags_and_foreign_metas_pass, GIVES_FRAMES);
  scenarios_add_test (tcase, test_both_pads_take_device_memory, GIVES_FRAMES);
  scenarios_add_test (tcase, test_offers_a_pool_and_only_views_that_it_can_pass_on,
                      GIVES_FRAMES && !scenario->takes_bayer);
  scenarios_add_test (tcase, test_the_smallest_and_longest_sides,
                      GIVES_FRAMES && !scenario->takes_bayer);
  scenarios_add_test (tcase, test_every_number_is_checked, GIVES_FRAMES);
  tcase_add_test (tcase, test_a_value_just_out_of_range_is_named);
  return suite;
}

GST_CHECK_MAIN (common)
