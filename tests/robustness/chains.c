/* Random chains of elements, on random sizes, strides and crops, against the references. */
#include "reference/convert.h"
#include "reference/fill.h"
#include "reference/harris.h"
#include "reference/invert.h"
#include "reference/mask.h"
#include "reference/pyramid.h"
#include "tests/robustness/rig.h"

#include <gst/cl/cl.h>

#define MAX_STEPS 5
#define MAX_SIDE 70
#define N_FRAMES 3

/* A chain as it grows, and what the references make of each frame so far. */
typedef struct {
  const char *format; /* Of video, or NULL for a tensor. */
  const char *type, *layout;
  int channels;

  GString *description, *branches;
  RefImage *frames[N_FRAMES];
  RefImage *masks[MAX_STEPS];
  const Scenario *scenario; /* Of the element "it", if the chain has one. */
  int step;
} Chain;

/* Each new format costs seconds of building kernels, so by default there are three. */
static void
choose_format (Chain *chain)
{
  if (!g_getenv ("GST_CL_TEST_ALL_FORMATS")) {
    static const Chain few[] = { { .format = "GRAY8" },
                                 { .format = "NV12" },
                                 { .type = "int16", .layout = "planar", .channels = 3 } };
    *chain = few[support_random_int (0, G_N_ELEMENTS (few) - 1)];
  } else if (support_one_in (4)) {
    /* No floats: inverting makes NaNs, whose bits arithmetic does not define. */
    chain->type = support_tensor_types[support_random_int (REF_U8, REF_S32)];
    chain->layout = support_one_in (2) ? "planar" : "interleaved";
    chain->channels = support_random_int (1, REF_MAX_CHANNELS);
  } else {
    chain->format = support_video_formats[support_random_int (0, SUPPORT_N_VIDEO_FORMATS - 1)];
  }
}

static const char *
get_caps (const Chain *chain, int width, int height)
{
  return chain->format
             ? support_video_caps (chain->format, width, height)
             : support_tensor_caps (chain->type, chain->channels, chain->layout, width, height);
}

static const char *
get_current_caps (const Chain *chain)
{
  return get_caps (chain, chain->frames[0]->width, chain->frames[0]->height);
}

/* Gray, packed RGB, or a tensor of up to 16 bits. */
static gboolean
has_plain_pixels (const Chain *chain)
{
  RefDepth depth = chain->frames[0]->format.depth;

  if (!chain->format)
    return depth != REF_S8 && depth != REF_S32;

  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (chain->format));
  return !GST_VIDEO_FORMAT_INFO_IS_YUV (info) && info->n_planes == 1;
}

/* Replaces each frame by @result, an expression of `frame`. */
#define TRANSFORM_FRAMES(chain, result)                                                            \
  for (int i = 0; i < N_FRAMES; i++) {                                                             \
    g_autoptr (RefImage) frame = (chain)->frames[i];                                               \
    (chain)->frames[i] = (result);                                                                 \
  }

static void
add_transport (Chain *chain)
{
  static const char *const elements[] = { "clupload", "cldownload", "queue", "tee", "clconvert" };

  g_string_append_printf (chain->description, " ! %s ! %s",
                          elements[support_random_int (0, G_N_ELEMENTS (elements) - 1)],
                          get_current_caps (chain));
}

static void
add_invert (Chain *chain)
{
  unsigned all_but_alpha = chain->format ? 0x7 : 0xf;

  g_string_append (chain->description, " ! clinvert");
  TRANSFORM_FRAMES (chain, ref_invert (frame, all_but_alpha));
}

static void
add_fill (Chain *chain)
{
  OclRect roi =
      support_random_rect ((SupportSize){ chain->frames[0]->width, chain->frames[0]->height });
  int level = support_random_int (-20, 300);
  const double value[] = { level, level, level, level };

  g_string_append_printf (chain->description, " ! clfill value=<%d> roi=<%d,%d,%d,%d>", level,
                          roi.x, roi.y, roi.width, roi.height);
  TRANSFORM_FRAMES (chain, ref_fill (frame, support_ref_rect (roi), value));
}

static void
add_mask (Chain *chain)
{
  RefImage *mask = ref_image_new_gray (chain->frames[0]->width, chain->frames[0]->height);
  const double value[] = { 7, 7, 7, 7 };
  gboolean invert = support_one_in (2);

  for (int y = 0; y < mask->height; y++) {
    for (int x = 0; x < mask->width; x++)
      ref_image_set (mask, 0, x, y, support_random_int (-255, 255));
  }
  chain->masks[chain->step] = mask;
  g_string_append_printf (chain->description, " ! k%d.sink clmask name=k%d value=<7> invert=%d",
                          chain->step, chain->step, invert);
  g_string_append_printf (chain->branches, " appsrc name=mask%d ! k%d.mask", chain->step,
                          chain->step);
  TRANSFORM_FRAMES (chain, ref_mask (frame, mask, NULL, value, invert));
}

static void
add_split_and_merge (Chain *chain)
{
  g_string_append_printf (chain->description, " ! clsplit name=s%d clmerge name=m%d ! %s",
                          chain->step, chain->step, get_current_caps (chain));
  for (int c = 0; c < chain->frames[0]->format.n_channels; c++)
    g_string_append_printf (chain->branches, " s%d.src_%d ! %s m%d.sink_%d", chain->step, c,
                            support_one_in (3) ? "queue !" : "", chain->step, c);
}

static void
add_pyramid (Chain *chain)
{
  g_string_append_printf (chain->description, " ! clpyramid name=p%d levels=2", chain->step);
  if (has_plain_pixels (chain) && !support_one_in (3)) {
    g_string_append_printf (chain->description, " p%d.src_1", chain->step);
    TRANSFORM_FRAMES (chain,
                      ref_pyramid_down (frame, REF_CONVENTION_OPENCV, REF_BORDER_REFLECT_101, 0));
  } else if (chain->format || has_plain_pixels (chain)) {
    g_string_append_printf (chain->description, " p%d.src", chain->step);
  }
}

static void
add_resize (Chain *chain)
{
  const RefFormat format = chain->frames[0]->format;
  int width = support_random_int (1, MAX_SIDE), height = support_random_int (1, MAX_SIDE);
  RefColor color = { .model = MIN (format.n_channels - 1, REF_MODEL_RGB), .span = { 1, 1, 1, 1 } };
  RefConvertParams params = { .from = color,
                              .to = color,
                              .method = REF_RESIZE_NEAREST,
                              .content = { 0, 0, width, height },
                              .scale = 1,
                              .std = { 1, 1, 1, 1 } };

  g_string_append_printf (chain->description, " ! clconvert method=nearest ! %s",
                          get_caps (chain, width, height));
  TRANSFORM_FRAMES (chain, ref_convert (frame, &format, width, height, &params));
}

static void
add_scenario (Chain *chain)
{
  const Scenario *scenario = chain->scenario;

  g_string_append_printf (
      chain->description, " ! clfill roi=<0,0,1,1> ! %s",
      scenario_fit_chain (scenario->chain, chain->frames[0]->width, chain->frames[0]->height));
  TRANSFORM_FRAMES (chain, ref_fill (frame, (RefRect){ 0, 0, 1, 1 }, (double[4]){ 0 }));
  TRANSFORM_FRAMES (chain, scenario_expect (scenario, frame));
  g_string_append_printf (chain->description, " ! %s", get_current_caps (chain));
}

static void
add_random_step (Chain *chain)
{
  static void (*const steps[]) (Chain *) = { add_transport,       add_invert,  add_fill,  add_mask,
                                             add_split_and_merge, add_pyramid, add_resize };
  void (*add) (Chain *) = steps[support_random_int (0, G_N_ELEMENTS (steps) - 1)];

  if (!has_plain_pixels (chain) && (add == add_resize || (add == add_pyramid && !chain->format)))
    add = add_transport;
  add (chain);
}

static void
assert_corners (GstSample *sample, const RefImage *gray, const char *what)
{
  RefHarrisParams params = { .gradient_size = 3,
                             .block_size = 3,
                             .sensitivity = 0.04F,
                             .quality = 0.01F,
                             .min_distance = 10,
                             .roi = { 0, 0, gray->width, gray->height } };
  g_autoptr (GArray) found = NULL;
  int count;
  RefCorner *corners = ref_harris (gray, &params, &count);

  assert_ok (found =
                 gst_cl_buffer_get_keypoints (gst_sample_get_buffer (sample), NULL, NULL, &error));
  fail_unless ((int) found->len == count, "%s: %u corners, not %d", what, found->len, count);
  for (int i = 0; i < count; i++) {
    const GstClKeypoint *point = &g_array_index (found, GstClKeypoint, i);
    fail_unless (point->x == corners[i].x && point->y == corners[i].y &&
                     point->strength == corners[i].strength,
                 "%s: corner %d differs", what, i);
  }
  free (corners);
}

static void
push_masks (SupportPipeline *pipeline, const Chain *chain)
{
  for (int step = 0; step < MAX_STEPS; step++) {
    const RefImage *mask = chain->masks[step];
    const char *source = support_printf ("mask%d", step);
    if (mask) {
      support_push_frame (pipeline, source, support_video_caps ("GRAY8", mask->width, mask->height),
                          mask, 0);
      support_push_eos (pipeline, source);
    }
  }
}

/* With a @scenario, its element is one of the steps. */
static void
try_random_chain (const Scenario *scenario)
{
  GstBuffer *inputs[N_FRAMES];
  Chain chain = { .format = scenario ? "GRAY8" : NULL, .scenario = scenario };

  if (!scenario)
    choose_format (&chain);
  g_autoptr (GString) description = chain.description = g_string_new ("appsrc name=in");
  g_autoptr (GString) branches = chain.branches = g_string_new (NULL);
  const char *caps =
      get_caps (&chain, support_random_int (1, MAX_SIDE), support_random_int (1, MAX_SIDE));
  for (int i = 0; i < N_FRAMES; i++) {
    chain.frames[i] = support_random_frame (caps);
    inputs[i] = support_pack (chain.frames[i], caps, support_random_int (0, SUPPORT_VIEW));
  }

  int n_steps = support_random_int (1, MAX_STEPS);
  for (int place = support_random_int (0, n_steps - 1); chain.step < n_steps; chain.step++) {
    if (scenario && chain.step == place)
      add_scenario (&chain);
    else
      add_random_step (&chain);
  }
  gboolean finds_corners =
      g_strcmp0 (chain.format, "GRAY8") == 0 || g_strcmp0 (chain.format, "NV12") == 0;
  g_string_append_printf (description, "%s ! appsink name=out%s",
                          finds_corners ? " ! clharris" : "", branches->str);

  g_autofree char *what = g_strdup_printf ("%s into %s", caps, description->str);
  g_autoptr (SupportPipeline) pipeline = support_pipeline_new ("%s", description->str);
  if (scenario) {
    scenario_supply_keypoints (scenario, support_element (pipeline, "it"));
    scenario_supply_regions (scenario, support_element (pipeline, "it"));
  }
  support_set_state (pipeline, GST_STATE_PLAYING);
  push_masks (pipeline, &chain);
  for (int i = 0; i < N_FRAMES; i++)
    support_push (pipeline, "in", caps, support_stamp (inputs[i], i));
  support_push_eos (pipeline, "in");

  for (int i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    g_autoptr (RefImage) expected = chain.frames[i];
    support_assert_frame (sample, expected, what);
    if (finds_corners)
      assert_corners (sample, expected, what);
  }
  support_expect_eos (pipeline, "out");
  for (int step = 0; step < MAX_STEPS; step++)
    g_clear_pointer (&chain.masks[step], ref_image_free);
}

GST_START_TEST (random_chains_match_the_references)
{
  for (int i = 0; i < (support_is_quick () ? 30 : 200); i++)
    try_random_chain (NULL);
}
GST_END_TEST;

/* In one process, since loading the other steps' kernels takes longer than running the chains. */
GST_START_TEST (every_element_works_inside_a_chain)
{
  for (const Scenario *scenario = scenarios; scenario < scenarios + n_scenarios; scenario++) {
    if (!scenario->chain || scenario->output == SCENARIO_WRITES_TEXT ||
        scenario->chain_has_history || scenario->takes_bayer || !scenario_is_selected (scenario))
      continue;
    for (int i = 0; i < (support_is_quick () ? 2 : 10); i++)
      try_random_chain (scenario);
  }
}
GST_END_TEST;

static Suite *
chains_suite (void)
{
  Suite *suite = suite_create ("chains");
  TCase *tcase = support_add_tcase (suite, "chains");

  tcase_add_checked_fixture (tcase, rig_hold_device, rig_release_device);
  scenarios_add_registry_test (tcase);
  tcase_add_test (tcase, random_chains_match_the_references);
  tcase_add_test (tcase, every_element_works_inside_a_chain);
  return suite;
}

GST_CHECK_MAIN (chains);
