/* Caps and metas that lie are refused on every pad, before anything is read or allocated. */
#include "tests/robustness/shim.h"
#include "tests/support/pipeline.h"

#include <gst/cl/cl.h>
#include <math.h>

#define WIDTH 32
#define HEIGHT 16
#define CAPS "video/x-raw,format=GRAY8,width=32,height=16,framerate=30/1"
#define OUT " ! appsink name=out"
#define GOOD_SOURCE " videotestsrc num-buffers=1 ! " CAPS

typedef enum { READS_PIXELS = 1 << 0, READS_KEYPOINTS = 1 << 1 } Reads;

/* Each follows "appsrc name=in !". */
static const struct {
  const char *pipeline;
  Reads reads;
} inputs[] = {
  { "clupload" OUT, READS_PIXELS },
  { "cldownload" OUT, READS_PIXELS },
  { "clconvert scale=2" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clfill" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clinvert" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clsplit" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clmerge" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clpyramid name=p p.src_1" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clharris" OUT, READS_PIXELS },
  { "cltrack" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clkeypointoverlay" OUT, READS_PIXELS | READS_KEYPOINTS },
  { "clkeypointenc" OUT, READS_KEYPOINTS },
  { "k.sink clmask name=k" OUT GOOD_SOURCE " ! k.mask", READS_PIXELS | READS_KEYPOINTS },
  { "k.mask clmask name=k" OUT GOOD_SOURCE " ! k.sink", READS_PIXELS },
  { "k.background clmask name=k" OUT GOOD_SOURCE " ! k.sink" GOOD_SOURCE " ! k.mask",
    READS_PIXELS },
};

/* While it lives, the device stays open and its programs stay built. */
static GstClContext *holder;

static void
hold_device (void)
{
  assert_ok (holder = gst_cl_context_new (NULL, &error));
}

static void
release_device (void)
{
  gst_clear_object (&holder);
  fail_unless_equals_int (shim_get_census ().objects, 0);
}

/* Exactly as large as it says, so that a sanitizer sees the first byte too many. */
static GstBuffer *
new_frame (gsize size)
{
  GstBuffer *buffer = size ? gst_buffer_new_wrapped (g_malloc0 (size), size) : gst_buffer_new ();

  gst_cl_buffer_set_keypoints (buffer, &(GstClKeypoint){ .x = 5, .y = 5 }, 1, WIDTH, HEIGHT);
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
  SupportPipeline *pipeline = support_launch ("appsrc name=in ! %s", description);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (pipeline, "out"), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, forbid_frame, (gpointer) description, NULL);
  support_push (pipeline, "in", caps, buffer);
  return pipeline;
}

/* Takes @buffer. */
static void
assert_refused (Reads reads, GstBuffer *buffer, const char *words)
{
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    if (inputs[i].reads & reads) {
      g_autoptr (SupportPipeline) pipeline =
          push_bad_frame (inputs[i].pipeline, CAPS, gst_buffer_ref (buffer));
      support_expect_error (pipeline, words, NULL);
    }
  }
  gst_buffer_unref (buffer);
}

GST_START_TEST (short_buffers)
{
  assert_refused (READS_PIXELS, new_frame (WIDTH * HEIGHT - 1), "too short");
  assert_refused (READS_PIXELS, new_frame (0), "too short");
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
    assert_refused (READS_PIXELS, buffer, "GstVideoMeta");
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

  for (gsize i = 0; i < G_N_ELEMENTS (crops); i++) {
    GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    crop->x = crops[i][0];
    crop->y = crops[i][1];
    crop->width = crops[i][2];
    crop->height = crops[i][3];
    assert_refused (READS_PIXELS, buffer, "crop meta");
  }
}
GST_END_TEST;

GST_START_TEST (keypoint_metas_that_lie)
{
  static const char *const changes[] = {
    "s,count=(uint)2",  "s,count=(uint)4294967295",  "s,count=(int)1",  "s,stride=(uint)0",
    "s,stride=(uint)8", "s,stride=(uint)4294967295", "s,points=(int)0", "s,width=(string)wide",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
    g_autoptr (GstStructure) change = gst_structure_new_from_string (changes[i]);
    const char *field = gst_structure_nth_field_name (change, 0);
    gst_structure_set_value (gst_custom_meta_get_structure (
                                 gst_buffer_get_custom_meta (buffer, GST_CL_KEYPOINT_META_NAME)),
                             field, gst_structure_get_value (change, field));
    assert_refused (READS_KEYPOINTS, buffer, "keypoint meta is malformed");
  }
}
GST_END_TEST;

/* Nothing about these is malformed, but a careless reader would index by them. */
GST_START_TEST (keypoints_far_outside_are_harmless)
{
  static const float wild[] = { NAN, INFINITY, -INFINITY, G_MAXFLOAT, -3e9F, 3e9F };
  GstClKeypoint points[2 * G_N_ELEMENTS (wild)];
  g_autoptr (RefImage) black = support_blank_frame (CAPS);

  for (gsize i = 0; i < G_N_ELEMENTS (wild); i++) {
    points[2 * i] = (GstClKeypoint){ .x = wild[i], .y = 5, .dx = 1, .level = G_MAXUINT32 };
    points[2 * i + 1] = (GstClKeypoint){ .x = wild[i], .y = wild[i], .dy = wild[i], .id = 1 };
  }
  GstBuffer *buffer = new_frame (WIDTH * HEIGHT);
  gst_cl_buffer_set_keypoints (buffer, points, G_N_ELEMENTS (points), WIDTH, HEIGHT);
  g_autoptr (GstSample) sample = support_process ("clkeypointoverlay ! cltrack", CAPS, buffer);
  g_autoptr (GArray) tracks =
      gst_cl_buffer_get_keypoints (gst_sample_get_buffer (sample), NULL, NULL, NULL);

  support_assert_frame (sample, black, "wild keypoints");
  fail_unless_equals_int (tracks->len, 0);
}
GST_END_TEST;

static void
assert_caps_refused (const char *caps)
{
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    if (!(inputs[i].reads & READS_PIXELS))
      continue;
    guint64 before = shim_get_census ().buffers_ever;
    g_autoptr (SupportPipeline) pipeline =
        push_bad_frame (inputs[i].pipeline, caps, new_frame (WIDTH * HEIGHT));
    support_expect_not_negotiated (pipeline);
    support_set_state (pipeline, GST_STATE_NULL);
    if (!strstr (inputs[i].pipeline, GOOD_SOURCE))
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
        support_printf ("other/tensors,format=static,num_tensors=1,framerate=30/1,%s", fields[i]));
}
GST_END_TEST;

GST_START_TEST (inputs_past_the_limit)
{
  assert_caps_refused (support_video_caps ("GRAY8", 16385, 1));
  assert_caps_refused (support_video_caps ("GRAY8", 1, 16385));
  assert_caps_refused (support_video_caps ("GRAY8", G_MAXINT, G_MAXINT));
  assert_caps_refused (support_tensor_caps ("uint8", 1, "planar", 16385, 16));
  assert_caps_refused (support_tensor_caps ("float64", 4, "interleaved", G_MAXINT, G_MAXINT));
}
GST_END_TEST;

GST_START_TEST (outputs_past_the_limit)
{
  const char *const wanted[] = { support_video_caps ("GRAY8", 16385, 16385),
                                 support_tensor_caps ("float32", 3, "planar", 16, G_MAXINT),
                                 "other/tensors,types=uint8,dimensions=(string)3:16385:16385:1" };

  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++) {
    g_autoptr (SupportPipeline) pipeline =
        support_pipeline_new ("videotestsrc ! " CAPS " ! clconvert" OUT);
    support_set (pipeline, "out", "caps", wanted[i]);
    support_set_state (pipeline, GST_STATE_PLAYING);
    support_expect_not_negotiated (pipeline);
  }
  fail_unless_equals_uint64 (shim_get_census ().buffers_ever, 0);
}
GST_END_TEST;

static Suite *
malformed_suite (void)
{
  Suite *suite = suite_create ("malformed");
  TCase *tcase = support_add_tcase (suite, "malformed");

  tcase_add_checked_fixture (tcase, hold_device, release_device);
  tcase_add_test (tcase, outputs_past_the_limit);
  tcase_add_test (tcase, inputs_past_the_limit);
  tcase_add_test (tcase, malformed_tensor_caps);
  tcase_add_test (tcase, short_buffers);
  tcase_add_test (tcase, video_metas_outside_the_buffer);
  tcase_add_test (tcase, crops_outside_the_picture);
  tcase_add_test (tcase, keypoint_metas_that_lie);
  tcase_add_test (tcase, keypoints_far_outside_are_harmless);
  return suite;
}

GST_CHECK_MAIN (malformed);
