/* Caps and metas that lie are refused on every pad, before anything is read or allocated. */
#include "tests/robustness/rig.h"
#include "tests/robustness/shim.h"
#include "tests/support/metas.h"

#include <gst/cl/cl.h>
#include <math.h>

#define WIDTH 32
#define HEIGHT 16
#define CAPS "video/x-raw,format=GRAY8,width=32,height=16,framerate=30/1"
#define OUT " ! appsink name=out"

/* Each description follows "appsrc name=in !", and leads to one input pad of the element. */
static GPtrArray *
list_inputs (const Scenario *scenario, gboolean with_side_inputs)
{
  GPtrArray *inputs = g_ptr_array_new ();

  g_ptr_array_add (inputs, (gpointer) scenario_fit_chain (scenario->chain, WIDTH, HEIGHT));
  for (gsize i = 0; with_side_inputs && i < G_N_ELEMENTS (scenario->side_chains); i++) {
    if (scenario->side_chains[i])
      g_ptr_array_add (inputs,
                       (gpointer) scenario_fit_chain (scenario->side_chains[i], WIDTH, HEIGHT));
  }
  return inputs;
}

/* Exactly as large as it says, so that a sanitizer sees the first byte too many. */
static GstBuffer *
new_frame (gsize size)
{
  GstBuffer *buffer = size ? gst_buffer_new_wrapped (g_malloc0 (size), size) : gst_buffer_new ();

  scenario_attach_keypoints (buffer, WIDTH, HEIGHT);
  return support_stamp (buffer, 0);
}

static GstPadProbeReturn
forbid_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer description)
{
  ck_abort_msg ("%s let the frame through", (const char *) description);
  return GST_PAD_PROBE_DROP;
}

static SupportPipeline *
push_bad_frame (const char *description, const char *caps, GstBuffer *buffer)
{
  SupportPipeline *pipeline = support_launch ("appsrc name=in ! %s" OUT, description);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (pipeline, "out"), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, forbid_frame, (gpointer) description, NULL);
  support_push (pipeline, "in", caps, buffer);
  return pipeline;
}

/* Takes @buffer. */
static void
assert_refused (GPtrArray *inputs, GstBuffer *buffer, const char *words)
{
  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr (SupportPipeline) pipeline =
        push_bad_frame (inputs->pdata[i], CAPS, gst_buffer_ref (buffer));
    support_expect_error (pipeline, words, NULL);
  }
  gst_buffer_unref (buffer);
}

GST_START_TEST (short_buffers)
{
  g_autoptr (GPtrArray) inputs = list_inputs (&scenarios[__i__], TRUE);

  assert_refused (inputs, new_frame (WIDTH * HEIGHT - 1), "too short");
  assert_refused (inputs, new_frame (0), "too short");
}
GST_END_TEST;

GST_START_TEST (video_metas_outside_the_buffer)
{
#define META(w, h, offset_0, stride_0)                                                             \
  .width = (w), .height = (h), .offset = { offset_0 }, .stride = { stride_0 }
  static const GstVideoMeta metas[] = {
    { META (WIDTH, HEIGHT, 1, WIDTH) },
    { META (WIDTH, HEIGHT, G_MAXSIZE, WIDTH) },
    { META (WIDTH, HEIGHT, G_MAXSSIZE, WIDTH) },
    { META (WIDTH, HEIGHT, 0, WIDTH + 1) },
    { META (WIDTH, HEIGHT, 0, WIDTH - 1) },
    { META (WIDTH, HEIGHT, 0, 0) },
    { META (WIDTH, HEIGHT, 0, -WIDTH) },
    { META (WIDTH, HEIGHT, 0, G_MAXINT) },
    { META (WIDTH, HEIGHT, 0, G_MININT) },
    { META (WIDTH, HEIGHT + 1, 0, WIDTH) },
    { META (WIDTH, G_MAXUINT, 0, WIDTH) },
    { META (G_MAXUINT, HEIGHT, 0, WIDTH) },
    { META (0, 0, 0, WIDTH) },
    { META (WIDTH, HEIGHT, 0, WIDTH), .format = GST_VIDEO_FORMAT_RGB },
    { META (WIDTH, HEIGHT, 0, WIDTH), .n_planes = 2 },
  };
  g_autoptr (GPtrArray) inputs = list_inputs (&scenarios[__i__], TRUE);

  for (const GstVideoMeta *bad = metas; bad < metas + G_N_ELEMENTS (metas); bad++) {
    GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
    GstVideoMeta *meta =
        gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
    meta->format = bad->format ? bad->format : meta->format;
    meta->n_planes = bad->n_planes ? bad->n_planes : meta->n_planes;
    meta->width = bad->width;
    meta->height = bad->height;
    meta->offset[0] = bad->offset[0];
    meta->stride[0] = bad->stride[0];
    assert_refused (inputs, buffer, "GstVideoMeta");
  }
}
GST_END_TEST;

GST_START_TEST (crops_outside_the_picture)
{
  static const guint crops[][4] = {
    { 1, 0, WIDTH, HEIGHT },
    { 0, 1, WIDTH, HEIGHT },
    { 0, 0, 0, HEIGHT },
    { 0, 0, WIDTH, 0 },
    { 0, 0, WIDTH, G_MAXUINT },
    { 0, 0, G_MAXINT, G_MAXINT },
    { G_MAXUINT, G_MAXUINT, WIDTH, HEIGHT },
    { G_MAXINT, G_MAXINT, WIDTH, HEIGHT },
    { G_MAXINT + 1U, 0, WIDTH, HEIGHT },
  };
  g_autoptr (GPtrArray) inputs = list_inputs (&scenarios[__i__], TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (crops); i++) {
    GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    crop->x = crops[i][0];
    crop->y = crops[i][1];
    crop->width = crops[i][2];
    crop->height = crops[i][3];
    assert_refused (inputs, buffer, "crop meta");
  }
}
GST_END_TEST;

GST_START_TEST (keypoint_metas_that_lie)
{
  static const char *const changes[] = {
    "s,count=(uint)2",  "s,count=(uint)4294967295", "s,count=(int)1",
    "s,stride=(uint)0", "s,stride=(uint)8",         "s,stride=(uint)4294967295",
    "s,points=(int)0",  "s,width=(string)wide",     "s,column-descriptor=(int)0",
  };
  const Scenario *scenario = &scenarios[__i__];
  /* Only an element that works on keypoints alone reads those of its other inputs. */
  g_autoptr (GPtrArray) inputs = list_inputs (scenario, scenario->ignores_pixels);

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
    g_autoptr (GstStructure) change = gst_structure_new_from_string (changes[i]);
    const char *field = gst_structure_nth_field_name (change, 0);
    gst_structure_set_value (support_meta_fields (buffer, GST_CL_KEYPOINT_META_NAME), field,
                             gst_structure_get_value (change, field));
    assert_refused (inputs, buffer, "keypoint meta is malformed");
  }
}
GST_END_TEST;

/* Nothing about these is malformed, but a careless reader would index by them. */
static GstBuffer *
new_frame_with_wild_keypoints (int index)
{
  static const float wild[] = { NAN, INFINITY, -INFINITY, G_MAXFLOAT, -3e9F, 3e9F };
  g_autoptr (OclKeypoints) keypoints =
      ocl_keypoints_new (NULL, 2 * G_N_ELEMENTS (wild), WIDTH, HEIGHT);
  float *angles = ocl_keypoints_add_column (keypoints, OCL_COLUMN_ANGLE);
  float *sizes = ocl_keypoints_add_column (keypoints, OCL_COLUMN_SIZE);
  OclMatch *matches = ocl_keypoints_add_column (keypoints, OCL_COLUMN_MATCH);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (WIDTH * HEIGHT), WIDTH * HEIGHT);

  ocl_keypoints_add_column (keypoints, OCL_COLUMN_DESCRIPTOR);
  for (guint i = 0; i < keypoints->count; i++) {
    float value = wild[i / 2];
    keypoints->points[i] =
        i % 2 ? (OclKeypoint){ .x = value, .y = value, .dy = value, .id = i, .age = 1 }
              : (OclKeypoint){ .x = value, .y = 5, .dx = 1, .level = G_MAXUINT32 };
    angles[i] = sizes[i] = i % 2 ? value : 0;
    matches[i] = (OclMatch){ value, value, value };
  }
  support_attach_keypoints (buffer, keypoints);
  return support_stamp (buffer, index);
}

GST_START_TEST (keypoints_far_outside_are_harmless)
{
  const Scenario *scenario = &scenarios[__i__];
  g_autoptr (SupportPipeline) pipeline =
      scenario_new_chain (scenario, "appsrc name=in", "appsink name=out", WIDTH, HEIGHT);

  support_set_state (pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 2; i++) {
    GstBuffer *buffer = new_frame_with_wild_keypoints (i);

    if (scenario->needs_depths) {
      GstStructure *fields = support_meta_fields (buffer, GST_CL_KEYPOINT_META_NAME);
      gst_structure_set_value (fields, "column-depth",
                               gst_structure_get_value (fields, "column-size"));
      support_attach_camera (
          buffer, &(OclCamera){ .matrix = OCL_MATRIX_IDENTITY, .width = WIDTH, .height = HEIGHT });
    }
    support_push (pipeline, "in", CAPS, buffer);
    gst_sample_unref (support_pull (pipeline, "out"));
  }
}
GST_END_TEST;

GST_START_TEST (keypoints_far_outside_are_not_drawn_or_tracked)
{
  g_autoptr (RefImage) black = support_blank_frame (CAPS);
  g_autoptr (GstSample) sample =
      support_process ("clkeypointoverlay ! cltrack", CAPS, new_frame_with_wild_keypoints (0));
  g_autoptr (OclKeypoints) tracks = support_get_keypoints (gst_sample_get_buffer (sample));

  support_assert_frame (sample, black, "wild keypoints");
  fail_unless_equals_int (tracks->count, 0);
}
GST_END_TEST;

static void
assert_caps_refused (const Scenario *scenario, const char *caps)
{
  g_autoptr (GPtrArray) inputs = list_inputs (scenario, TRUE);

  for (guint i = 0; i < inputs->len; i++) {
    guint64 before = shim_get_census ().buffers_ever;
    g_autoptr (SupportPipeline) pipeline =
        push_bad_frame (inputs->pdata[i], caps, new_frame (WIDTH * HEIGHT));
    support_expect_not_negotiated (pipeline);
    support_set_state (pipeline, GST_STATE_NULL);
    /* A second source, whose caps are good, may allocate. */
    if (!strstr (inputs->pdata[i], "videotestsrc"))
      fail_unless_equals_uint64 (shim_get_census ().buffers_ever, before);
  }
}

GST_START_TEST (malformed_tensor_caps)
{
  static const char *const fields[] = {
    "types=uint8",
    "types=uint8,dimensions=(string)\"\"",
    "types=uint8,dimensions=(string)\":::\"",
    "types=uint8,dimensions=(string)1:x:16:1",
    "types=uint8,dimensions=(string)1:0:16:1",
    "types=uint8,dimensions=(string)1:-32:16:1",
    "types=uint8,dimensions=(string)1:32:16:2",
    "types=uint8,dimensions=(string)5:5:5:1",
    "types=uint8,dimensions=(string)1:4294967328:16:1",
    "types=uint8,dimensions=(string)1:99999999999999999999999:16:1",
    "types=uint8,dimensions=(int)-512",
    "types=uint8,dimensions=(double)512",
    "types=uint8,dimensions=(string)1:32:16:1,width=31",
    "types=uint8,dimensions=(string)1:32:16:1,channels=3",
    "types=uint8,width=32,height=16,channels=0,layout=planar",
    "types=uint8,width=32,height=16,channels=5,layout=planar",
    "types=uint8,width=-32,height=16,channels=1,layout=planar",
    "types=uint8,width=(string)32,height=16,channels=1,layout=planar",
    "types=uint8,width=8,height=16,channels=3,layout=sideways",
    "types=uint8,width=8,height=16,channels=3",
    "types=complex,dimensions=(string)1:32:16:1",
    "types=\"uint8,uint8\",dimensions=(string)1:32:16:1",
    "dimensions=(string)1:32:16:1",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    assert_caps_refused (
        &scenarios[__i__],
        support_printf ("other/tensors,format=static,num_tensors=1,framerate=30/1,%s", fields[i]));
}
GST_END_TEST;

GST_START_TEST (inputs_past_the_limit)
{
  const Scenario *scenario = &scenarios[__i__];

  assert_caps_refused (scenario, support_video_caps ("GRAY8", 16385, 1));
  assert_caps_refused (scenario, support_video_caps ("GRAY8", 1, 16385));
  assert_caps_refused (scenario, support_video_caps ("GRAY8", G_MAXINT, G_MAXINT));
  assert_caps_refused (scenario, support_tensor_caps ("uint8", 1, "planar", 16385, 16));
  assert_caps_refused (scenario,
                       support_tensor_caps ("float64", 4, "interleaved", G_MAXINT, G_MAXINT));
}
GST_END_TEST;

GST_START_TEST (outputs_past_the_limit)
{
  const char *const wanted[] = { support_video_caps ("GRAY8", 16385, 16385),
                                 support_tensor_caps ("float32", 3, "planar", 16, G_MAXINT),
                                 "other/tensors,types=uint8,dimensions=(string)3:16385:16385:1" };
  guint64 before = shim_get_census ().buffers_ever;

  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++) {
    g_autoptr (SupportPipeline) pipeline =
        support_pipeline_new ("videotestsrc ! " CAPS " ! clconvert" OUT);
    support_set (pipeline, "out", "caps", wanted[i]);
    support_set_state (pipeline, GST_STATE_PLAYING);
    support_expect_not_negotiated (pipeline);
  }
  fail_unless_equals_uint64 (shim_get_census ().buffers_ever, before);
}
GST_END_TEST;

static Suite *
malformed_suite (void)
{
  Suite *suite = suite_create ("malformed");
  TCase *tcase = support_add_tcase (suite, "malformed");

#define TAKES_FRAMES (scenario->chain && scenario->output != SCENARIO_WRITES_TEXT)
#define READS_PIXELS (scenario->chain && !scenario->ignores_pixels)
/* An element that makes a new frame has to carry the keypoints over, unless it makes batches. */
#define READS_KEYPOINTS                                                                            \
  (scenario->chain && !scenario->needs_region &&                                                   \
   (scenario->needs_keypoints || scenario->changes_pixels ||                                       \
    scenario->output == SCENARIO_MAKES_FRAMES))
  tcase_add_checked_fixture (tcase, rig_hold_device, rig_release_device);
  scenarios_add_registry_test (tcase);
  scenarios_add_test (tcase, inputs_past_the_limit, TAKES_FRAMES);
  scenarios_add_test (tcase, malformed_tensor_caps, TAKES_FRAMES && !scenario->takes_bayer);
  scenarios_add_test (tcase, short_buffers, READS_PIXELS);
  scenarios_add_test (tcase, video_metas_outside_the_buffer, READS_PIXELS);
  scenarios_add_test (tcase, crops_outside_the_picture, READS_PIXELS);
  scenarios_add_test (tcase, keypoint_metas_that_lie, READS_KEYPOINTS);
  scenarios_add_test (tcase, keypoints_far_outside_are_harmless, READS_KEYPOINTS);
  tcase_add_test (tcase, keypoints_far_outside_are_not_drawn_or_tracked);
  tcase_add_test (tcase, outputs_past_the_limit);
  return suite;
}

GST_CHECK_MAIN (malformed);
