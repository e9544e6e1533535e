/* What holds for every element that takes frames. */
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#define GRAY support_video_caps ("GRAY8", 16, 8)

typedef enum { MAKES_FRAMES, PASSES_ON, PASSES_TO_UNLINKED_PAD } Kind;

/* Each leaves a gray frame as it is, if its first pixel is 0. */
static const struct {
  const char *chain;
  Kind kind;
} elements[] = {
  { "clconvert name=e", PASSES_ON },
  { "clupload name=e", PASSES_ON },
  { "cldownload name=e", PASSES_ON },
  { "clharris name=e", PASSES_ON },
  { "clpyramid name=e", PASSES_ON },
  { "clpyramid name=e e.src_0", PASSES_TO_UNLINKED_PAD },
  { "clinvert name=e ! clinvert", MAKES_FRAMES },
  { "clfill name=e roi=<0,0,1,1>", MAKES_FRAMES },
  { "clsplit name=e", MAKES_FRAMES },
  { "clmerge name=e", MAKES_FRAMES },
  { "e.sink videotestsrc pattern=white num-buffers=1 ! video/x-raw,SIZE ! e.mask clmask name=e",
    MAKES_FRAMES },
};

static const char *
get_chain (int index, int width, int height)
{
  g_autoptr (GString) chain = g_string_new (elements[index].chain);

  g_string_replace (chain, "SIZE", support_printf ("width=%d,height=%d", width, height), 0);
  return g_intern_string (chain->str);
}

static RefImage *
new_picture (const char *caps)
{
  RefImage *picture = support_random_frame (caps);

  ref_image_set (picture, 0, 0, 0, 0);
  return picture;
}

GST_START_TEST (test_tight_rows_need_their_meta)
{
  const char *caps = support_video_caps ("GRAY8", 1241, 376);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! %s ! appsink name=out", get_chain (__i__, 1241, 376));
  g_autoptr (RefImage) line = support_blank_frame (caps);

  support_fill_rect (line, (RefRect){ 600, 0, 1, 376 }, 255);
  GstBuffer *bare = gst_buffer_new_memdup (line->channels[0].samples, (gsize) 1241 * 376);
  GstBuffer *described = gst_buffer_copy (bare);
  gst_buffer_add_video_meta_full (described, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
                                  1241, 376, 1, (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
                                  (gint[GST_VIDEO_MAX_PLANES]){ 1241 });
  support_push (p, "in", caps, support_stamp (described, 0));
  support_expect_frame (p, "out", line, elements[__i__].chain);
  support_push (p, "in", caps, support_stamp (bare, 1));
  support_expect_error (p, "466616", "467744", NULL);
}
GST_END_TEST

GST_START_TEST (test_videocrop_is_applied_once)
{
  const char *caps = support_video_caps ("GRAY8", 720, 576);
  g_autoptr (RefImage) in = support_random_frame (caps), expected = ref_image_new_gray (688, 480);

  ref_image_set (in, 0, 16, 48, 0);
  for (int y = 0; y < 480; y++)
    memcpy (ref_image_sample (expected, 0, 0, y), ref_image_sample (in, 0, 16, 48 + y), 688);
  g_autoptr (GstSample) out =
      support_process (support_printf ("videocrop left=16 right=16 top=48 bottom=48 ! %s",
                                       get_chain (__i__, 688, 480)),
                       caps, support_stamp (support_pack (in, caps, SUPPORT_WHOLE), 0));
  support_assert_frame (out, expected, elements[__i__].chain);
  fail_unless_equals_uint64 (gst_buffer_get_size (gst_sample_get_buffer (out)), 688 * 480);
}
GST_END_TEST

GST_START_TEST (test_times_flags_and_foreign_metas_pass)
{
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  g_autoptr (RefImage) in = new_picture (GRAY);
  GstBuffer *buffer = support_stamp (support_pack (in, GRAY, SUPPORT_VIEW), 7);
  const guint flags = GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT | GST_VIDEO_BUFFER_FLAG_TFF;

  GST_BUFFER_FLAG_SET (buffer, flags);
  GST_BUFFER_OFFSET (buffer) = 7;
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 42, GST_CLOCK_TIME_NONE);
  g_autoptr (GstSample) sample = support_process (get_chain (__i__, 16, 8), GRAY, buffer);
  GstBuffer *out = gst_sample_get_buffer (sample);

  support_assert_frame (sample, in, elements[__i__].chain);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (out), support_frame_time (7));
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (out),
                             support_frame_time (8) - support_frame_time (7));
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (out), 7);
  fail_unless_equals_int (GST_BUFFER_FLAGS (out) & flags, flags);
  fail_unless_equals_int (gst_buffer_get_n_meta (out, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1);
  if (elements[__i__].kind != PASSES_ON)
    fail_if (gst_buffer_get_video_meta (out) || gst_buffer_get_video_crop_meta (out));
}
GST_END_TEST

GST_START_TEST (test_both_pads_take_device_memory)
{
  const char *device = "video/x-raw(memory:CLMemory)";
  g_autoptr (RefImage) in = new_picture (GRAY);

  for (int sides = 1; sides <= 3; sides++) {
    const char *chain =
        support_printf ("%s ! %s ! %s ! %s", sides & 1 ? "clupload" : "identity",
                        sides & 1 ? device : "video/x-raw", get_chain (__i__, 16, 8),
                        sides & 2 ? device : "video/x-raw");
    g_autoptr (GstSample) out =
        support_process (chain, GRAY, support_stamp (support_pack (in, GRAY, SUPPORT_VIEW), 0));
    support_assert_frame (out, in, chain);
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
  Kind kind = elements[__i__].kind;

  for (int downstream_takes_views = 0; downstream_takes_views < 2; downstream_takes_views++) {
    g_autoptr (SupportPipeline) p =
        support_launch ("appsrc name=in ! %s ! appsink name=out", get_chain (__i__, 16, 8));
    g_autoptr (GstPad) source = gst_element_get_static_pad (support_element (p, "in"), "src");
    g_autoptr (GstPad) sink = gst_element_get_static_pad (support_element (p, "out"), "sink");
    g_autoptr (RefImage) in = new_picture (GRAY);
    g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY);
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
    g_autoptr (GstBufferPool) pool = NULL;

    if (downstream_takes_views)
      gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, take_views, NULL, NULL);
    support_push_frame (p, "in", GRAY, in, 0);
    gst_sample_unref (support_pull (p, "out"));

    fail_unless (gst_pad_peer_query (source, query));
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
    fail_unless (pool != NULL);
    fail_unless_equals_int (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL),
                            kind == MAKES_FRAMES || (kind == PASSES_ON && downstream_takes_views));
    fail_unless_equals_int (
        gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL),
        kind == MAKES_FRAMES);
  }
}
GST_END_TEST

GST_START_TEST (test_a_size_past_the_limit_allocates_nothing)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! %s ! appsink", get_chain (__i__, 16, 8));

  support_push (p, "in", support_video_caps ("GRAY8", 16385, 16385), gst_buffer_new ());
  support_expect_not_negotiated (p);
  fail_unless_equals_uint64 (support_stats (p, "e").uploaded_bytes, 0);
}
GST_END_TEST

GST_START_TEST (test_the_smallest_and_longest_sides)
{
  static const SupportSize sizes[] = { { 1, 1 }, { 16384, 1 }, { 1, 16384 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const char *caps = support_video_caps ("GRAY8", sizes[i].width, sizes[i].height);
    g_autoptr (RefImage) in = new_picture (caps);
    g_autoptr (GstSample) out =
        support_process (get_chain (__i__, in->width, in->height), caps,
                         support_stamp (support_pack (in, caps, SUPPORT_WHOLE), 0));
    support_assert_frame (out, in, elements[__i__].chain);
  }
}
GST_END_TEST

static const struct {
  const char *element, *property, *value;
} senseless[] = {
  { "clharris", "gradient-size", "4" },  { "clharris", "block-size", "9" },
  { "clharris", "min-distance", "-1" },  { "clharris", "quality", "1.5" },
  { "clharris", "threshold", "nan" },    { "clharris", "max-corners", "-1" },
  { "clharris", "roi", "<1,2,3>" },      { "clharris", "roi", "<16,0,4,4>" },
  { "clharris", "roi", "<0,0,0,4>" },    { "clharris", "grid", "<0,2>" },
  { "clharris", "border-value", "256" }, { "clpyramid", "levels", "0" },
  { "clpyramid", "levels", "17" },       { "clconvert", "std", "<0>" },
  { "clconvert", "mean", "<1,2>" },      { "clconvert", "mean", "<1,2,3,4,5>" },
  { "clconvert", "mean", "<red>" },      { "clconvert", "scale", "inf" },
  { "clfill", "value", "<1,2>" },        { "clfill", "roi", "<0.5,0.0,1.0,1.0>" },
};

GST_START_TEST (test_a_senseless_property_is_named)
{
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (senseless); i++) {
    g_autoptr (SupportPipeline) p = support_pipeline_new (
        "videotestsrc ! %s ! %s name=e ! appsink name=out drop=true max-buffers=1", GRAY,
        senseless[i / 2].element);
    gboolean while_playing = i % 2;

    if (while_playing) {
      support_set_state (p, GST_STATE_PLAYING);
      gst_sample_unref (support_pull (p, "out"));
    }
    support_set (p, "e", senseless[i / 2].property, senseless[i / 2].value);
    if (!while_playing)
      support_set_state (p, GST_STATE_PLAYING);
    support_expect_error (p, senseless[i / 2].property, NULL);
  }
}
GST_END_TEST

static Suite *
common_suite (void)
{
  Suite *suite = suite_create ("common");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_tight_rows_need_their_meta, 0, G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_videocrop_is_applied_once, 0, G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_times_flags_and_foreign_metas_pass, 0, G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_both_pads_take_device_memory, 0, G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_offers_a_pool_and_only_views_that_it_can_pass_on, 0,
                       G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_a_size_past_the_limit_allocates_nothing, 0,
                       G_N_ELEMENTS (elements));
  tcase_add_loop_test (tcase, test_the_smallest_and_longest_sides, 0, G_N_ELEMENTS (elements));
  tcase_add_test (tcase, test_a_senseless_property_is_named);
  return suite;
}

GST_CHECK_MAIN (common)
