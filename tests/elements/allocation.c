/* What the elements ask of upstream, and how they treat the buffers that they get. */
#include "reference/invert.h"
#include "tests/support/pipeline.h"

#include <gst/check/gstharness.h>

#define GRAY support_video_caps ("GRAY8", 64, 48)
#define TENSOR support_tensor_caps ("uint8", 1, "interleaved", 64, 48)
#define PIXELS (64 * 48)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

static GstHarness *
harness_new (const char *chain, const char *caps)
{
  GstHarness *harness = gst_harness_new_parse (chain);

  gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

static GstQuery *
query_allocation (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  GstQuery *query = gst_query_new_allocation (caps, TRUE);

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  return query;
}

/* The buffer that a GstBaseTransform such as NNStreamer's starts from: one of the size that
 * downstream gives, or else an empty one. */
static GstBuffer *
start_output (GstQuery *query)
{
  guint size = 0;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, NULL, &size, NULL, NULL);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);
  gst_buffer_memset (buffer, 0, 0, size);
  return buffer;
}

static const char *const tensor_chains[] = {
  "clinvert",
  "clupload ! clinvert",
  "clsplit ! clinvert",
  "clsplit ! clmerge ! clinvert",
};

GST_START_TEST (test_a_source_may_append_its_tensor)
{
  g_autoptr (GstHarness) harness = harness_new (tensor_chains[__i__], TENSOR);
  g_autoptr (RefImage) in = support_random_frame (TENSOR), expected = ref_invert (in, 1);
  g_autoptr (GstBuffer) wanted = support_pack (expected, TENSOR, SUPPORT_WHOLE);
  g_autoptr (GstQuery) query = query_allocation (harness);
  GstBuffer *buffer =
      gst_buffer_append (start_output (query), support_pack (in, TENSOR, SUPPORT_WHOLE));
  guint8 values[PIXELS];

  fail_unless_equals_int (gst_harness_push (harness, support_stamp (buffer, 0)), GST_FLOW_OK);
  g_autoptr (GstBuffer) out = gst_harness_pull (harness);
  gst_buffer_extract (wanted, 0, values, sizeof values);
  gst_check_buffer_data (out, values, sizeof values);
}
GST_END_TEST

GST_START_TEST (test_a_tensor_with_extra_bytes_is_an_error)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! %s ! fakesink", tensor_chains[__i__]);

  support_push (p, "in", support_tensor_caps ("uint8", 1, "interleaved", 2, 2),
                support_stamp (gst_buffer_new_wrapped (g_malloc0 (16), 16), 0));
  support_expect_error (p, "has 16 bytes", "needs 4", NULL);
}
GST_END_TEST

static GstPadProbeReturn
ask_for_thirty (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (query, NULL, PIXELS, 30, 0);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_upstream_learns_how_many_buffers_a_sink_holds)
{
  static const struct {
    const char *chain;
    gboolean is_tensor;
    guint least;
  } rows[] = {
    { "clharris", FALSE, 30 },  { "clconvert", FALSE, 30 },
    { "clpyramid", FALSE, 30 }, { "clupload ! clharris ! cltrack ! cldownload", FALSE, 30 },
    { "cldownload", TRUE, 30 }, { "clinvert", FALSE, 2 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (GstHarness) harness = harness_new (support_printf ("%s ! identity", rows[i].chain),
                                                  rows[i].is_tensor ? TENSOR : GRAY);
    gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, ask_for_thirty, NULL,
                       NULL);
    g_autoptr (GstQuery) query = query_allocation (harness);
    guint least;

    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &least, NULL);
    fail_unless (least == rows[i].least, "%s asks for %u", rows[i].chain, least);
  }
}
GST_END_TEST

/* A pool discards a buffer that comes back while its memory is still locked. */
GST_START_TEST (test_a_lent_buffer_goes_back_to_its_pool)
{
  g_autoptr (GstHarness) harness = harness_new (__i__ ? "clpyramid" : "clharris", GRAY);
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GQuark mark = g_quark_from_static_string ("mark");
  GstBuffer *parent;

  gst_buffer_pool_config_set_params (config, NULL, PIXELS, 0, 1);
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
               gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &parent, NULL);
  gst_buffer_memset (parent, 0, 0, PIXELS);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (parent), mark, pool, NULL);

  GstBuffer *child = gst_buffer_copy (parent);
  gst_buffer_add_parent_buffer_meta (child, parent);
  gst_buffer_unref (parent);
  child = gst_harness_push_and_pull (harness, child);

  /* From 1.22.8 on, GStreamer itself frees a buffer's memory before its metas. */
  gst_buffer_remove_all_memory (child);
  gst_buffer_unref (child);
  gst_buffer_pool_acquire_buffer (pool, &parent, NULL);
  fail_unless (gst_mini_object_get_qdata (GST_MINI_OBJECT (parent), mark) == pool);
  gst_buffer_unref (parent);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST

static Suite *
allocation_suite (void)
{
  Suite *suite = suite_create ("allocation");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_a_source_may_append_its_tensor, 0, G_N_ELEMENTS (tensor_chains));
  tcase_add_loop_test (tcase, test_a_tensor_with_extra_bytes_is_an_error, 0,
                       G_N_ELEMENTS (tensor_chains));
  tcase_add_test (tcase, test_upstream_learns_how_many_buffers_a_sink_holds);
  tcase_add_loop_test (tcase, test_a_lent_buffer_goes_back_to_its_pool, 0, 2);
  return suite;
}

GST_CHECK_MAIN (allocation)
