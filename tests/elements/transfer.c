/* Frames cross to the device once, come back only when they are read, and are never stale. */
#include "gst/cl/cl.h"
#include "reference/invert.h"
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#define WIDTH 320
#define HEIGHT 240
#define PIXELS ((guint64) WIDTH * HEIGHT)
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define WARM_UP 5
#define FRAMES 20

/* Feeds one frame at a time, and counts from the end of the warm-up. */
static SupportStats
measure (const char *chain, const char *caps, gboolean reads_output)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! %s ! appsink name=out", chain);
  g_autoptr (RefImage) in = support_blank_frame (caps);
  SupportStats before = { 0 };

  /* Few corners, so that their list is far smaller than a frame. */
  ref_image_set (in, 0, 20, 20, 255);
  for (int i = 0; i < WARM_UP + FRAMES; i++) {
    if (i == WARM_UP)
      before = support_stats (p, "e");
    support_push_frame (p, "in", caps, in, i);
    g_autoptr (GstSample) out = support_pull (p, "out");
    if (reads_output)
      ref_image_free (support_unpack (out));
  }

  SupportStats after = support_stats (p, "e");
  return (SupportStats){ after.uploaded_bytes - before.uploaded_bytes,
                         after.downloaded_bytes - before.downloaded_bytes,
                         after.allocations - before.allocations, after.launches - before.launches };
}

GST_START_TEST (test_the_main_job_uploads_once_and_downloads_no_frame)
{
  static const struct {
    const char *format, *chain;
    int bytes_a_pixel;
  } rows[] = {
    { "RGB", "clconvert ! video/x-raw,format=GRAY8 ! queue ! clpyramid ! clharris name=e", 3 },
    { "I420", "clconvert ! video/x-raw,format=GRAY8 ! queue ! clpyramid ! clharris name=e", 1 },
    { "NV12", "clconvert ! queue ! clpyramid ! clharris name=e", 1 },
    { "I420", "clpyramid ! clharris name=e", 1 },
    { "RGB", "clpyramid ! queue ! clharris name=e", 3 },
    { "GRAY8", "clharris ! queue ! clpyramid ! clharris name=e", 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    SupportStats stats = measure (support_printf ("%s ! clkeypointenc", rows[i].chain),
                                  support_video_caps (rows[i].format, WIDTH, HEIGHT), FALSE);
    fail_unless_equals_uint64 (stats.uploaded_bytes, FRAMES * PIXELS * rows[i].bytes_a_pixel);
    fail_unless (stats.downloaded_bytes < FRAMES * PIXELS / 4,
                 "%s: %" G_GUINT64_FORMAT " bytes came back", rows[i].chain,
                 stats.downloaded_bytes);
    fail_unless (stats.allocations == 0, "%s allocates", rows[i].chain);
  }
}
GST_END_TEST

GST_START_TEST (test_a_frame_stays_on_the_device_between_our_elements)
{
  static const char *const chains[] = {
    "clinvert ! queue ! video/x-raw,format=GRAY8 ! clinvert name=e",
    "clupload ! video/x-raw(memory:CLMemory) ! clinvert ! video/x-raw(memory:CLMemory) ! clinvert "
    "name=e",
    "clinvert ! tee name=t ! queue ! m.sink t. ! queue ! clinvert ! m.mask clmask name=m ! "
    "clinvert name=e",
    "clsplit ! clinvert ! clmerge ! clpyramid name=e e.src_0",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    SupportStats unread = measure (chains[i], GRAY, FALSE), read = measure (chains[i], GRAY, TRUE);
    fail_unless_equals_uint64 (unread.uploaded_bytes, FRAMES * PIXELS);
    fail_unless_equals_uint64 (unread.downloaded_bytes, 0);
    fail_unless_equals_uint64 (read.downloaded_bytes, FRAMES * PIXELS);
  }
}
GST_END_TEST

GST_START_TEST (test_upload_and_download_start_the_transfers)
{
  SupportStats up = measure ("clupload name=e", GRAY, TRUE);
  SupportStats down = measure ("clinvert ! cldownload name=e", GRAY, FALSE);
  SupportStats read = measure ("clinvert ! cldownload name=e", GRAY, TRUE);

  fail_unless_equals_uint64 (up.uploaded_bytes, FRAMES * PIXELS);
  fail_unless_equals_uint64 (up.downloaded_bytes, 0);
  fail_unless_equals_uint64 (down.downloaded_bytes, FRAMES * PIXELS);
  fail_unless_equals_uint64 (read.downloaded_bytes, FRAMES * PIXELS);
}
GST_END_TEST

GST_START_TEST (test_branches_of_a_tee_share_an_upload)
{
  const char *branches =
      "tee name=t ! queue ! m.sink t. ! queue ! m.mask clmask name=m ! clinvert name=e";

  fail_unless_equals_uint64 (
      measure (support_printf ("clupload ! %s", branches), GRAY, FALSE).uploaded_bytes,
      FRAMES * PIXELS);
  fail_unless_equals_uint64 (
      measure (support_printf ("clpyramid ! %s", branches), GRAY, FALSE).uploaded_bytes,
      FRAMES * PIXELS);
}
GST_END_TEST

GST_START_TEST (test_work_grows_with_the_frame_and_no_faster)
{
  const char *chain = "clsplit name=e e.src_0 ! m.sink_0 e.src_1 ! m.sink_1 e.src_2 ! m.sink_2 "
                      "clmerge name=m ! clconvert ! video/x-raw,format=GRAY8";
  SupportStats small = measure (chain, support_video_caps ("RGB", 64, 48), TRUE);
  SupportStats large = measure (chain, support_video_caps ("RGB", 320, 96), TRUE);

  fail_unless_equals_uint64 (large.uploaded_bytes, 10 * small.uploaded_bytes);
  fail_unless_equals_uint64 (large.downloaded_bytes, 10 * small.downloaded_bytes);
  fail_unless_equals_uint64 (large.launches, small.launches);
}
GST_END_TEST

/* Another project's in-place filter: it writes to the frame and keeps every meta. */
static GstPadProbeReturn
invert_in_place (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READWRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] = ~map.data[i];
  gst_buffer_unmap (buffer, &map);
  return GST_PAD_PROBE_OK;
}

static void
add_writer (SupportPipeline *p)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "writer"), "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, invert_in_place, NULL, NULL);
}

GST_START_TEST (test_a_write_outdates_copies_and_pyramids)
{
  static const char *const chains[] = {
    "clpyramid",
    "clharris",
    "clupload",
    "clupload ! clpyramid",
    "clinvert ! clinvert ! clpyramid",
    "clpyramid ! clupload",
    "clpyramid ! cldownload",
    /* The other branch keeps the frame, so the writer gets a copy. */
    "clpyramid ! tee name=t ! appsink t.",
    "clupload ! clpyramid ! tee name=t ! appsink t.",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (SupportPipeline) p = support_launch (
        "appsrc name=in ! %s ! identity name=writer ! tee name=after ! appsink name=written "
        "after. ! clinvert ! appsink name=out",
        chains[i]);
    g_autoptr (RefImage) in = support_random_frame (GRAY);
    add_writer (p);
    support_push_frame (p, "in", GRAY, in, 0);
    support_expect_frame (p, "out", in, chains[i]);

    g_autoptr (GstSample) written = support_pull (p, "written");
    fail_unless (gst_cl_buffer_count_pyramid_levels (gst_sample_get_buffer (written)) == 0,
                 "%s: the pyramid is stale", chains[i]);
  }
}
GST_END_TEST

GST_START_TEST (test_one_branch_never_sees_anothers_writes)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clinvert ! tee name=t ! identity name=writer ! appsink name=written "
      "t. ! clharris ! appsink name=marked t. ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (GRAY), inverted = ref_invert (in, 1);

  add_writer (p);
  support_push_frame (p, "in", GRAY, in, 0);
  support_expect_frame (p, "written", in, "the writer's branch");
  g_autoptr (GstSample) marked = support_pull (p, "marked"), out = support_pull (p, "out");
  support_assert_default_corners (marked, inverted, GRAY);
  support_assert_frame (out, inverted, "the other branch");
  fail_if (gst_buffer_get_custom_meta (gst_sample_get_buffer (out), GST_CL_KEYPOINT_META_NAME));
}
GST_END_TEST

GST_START_TEST (test_upstream_may_reuse_its_memory_at_once)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clinvert ! appsink name=out");
  g_autoptr (GPtrArray) samples =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (RefImage) expected = support_blank_frame (GRAY);
  static guint8 pixels[PIXELS];

  for (int i = 0; i < 50; i++) {
    memset (pixels, i, PIXELS);
    support_push (p, "in", GRAY,
                  gst_buffer_new_wrapped_full (0, pixels, PIXELS, 0, PIXELS, NULL, NULL));
    g_ptr_array_add (samples, support_pull (p, "out"));
  }
  for (int i = 0; i < 50; i++) {
    memset (expected->channels[0].samples, 255 - i, PIXELS);
    support_assert_frame (samples->pdata[i], expected, "reused");
  }
}
GST_END_TEST

GST_START_TEST (test_a_source_that_takes_our_pool_gives_fresh_frames)
{
  const char *source = support_printf ("videotestsrc pattern=ball num-buffers=30 ! %s", GRAY);
  g_autoptr (SupportPipeline) plain = support_launch ("%s ! appsink name=out", source);
  g_autoptr (SupportPipeline) p =
      support_launch ("%s ! clpyramid ! clinvert name=e ! appsink name=out max-buffers=1", source);

  for (int i = 0; i < 30; i++) {
    g_autoptr (GstSample) sample = support_pull (plain, "out");
    g_autoptr (RefImage) in = support_unpack (sample), expected = ref_invert (in, 1);
    support_expect_frame (p, "out", expected, "pooled");
  }
  fail_unless_equals_uint64 (support_stats (p, "e").uploaded_bytes, 30 * PIXELS);
}
GST_END_TEST

/* As with VA-API, the pixels are not in the buffer's memory, and the strides are not the meta's. */
static gboolean
map_surface (GstVideoMeta *meta, guint plane, GstMapInfo *info, gpointer *data, int *stride,
             GstMapFlags flags)
{
  GstBuffer *surface = gst_buffer_get_parent_buffer_meta (meta->buffer)->buffer;
  return gst_video_meta_map (gst_buffer_get_video_meta (surface), plane, info, data, stride, flags);
}

static gboolean
unmap_surface (GstVideoMeta *meta, guint plane, GstMapInfo *info)
{
  GstBuffer *surface = gst_buffer_get_parent_buffer_meta (meta->buffer)->buffer;
  return gst_video_meta_unmap (gst_buffer_get_video_meta (surface), plane, info);
}

static GstBuffer *
hide_in_surface (const RefImage *image, const char *caps, SupportLayout layout)
{
  g_autoptr (GstBuffer) surface = support_pack (image, caps, layout);
  const GstVideoMeta *real = gst_buffer_get_video_meta (surface);
  gsize size = gst_buffer_get_size (surface);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);

  gst_buffer_copy_into (buffer, surface, GST_BUFFER_COPY_META, 0, -1);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  if (!meta)
    meta = gst_buffer_add_video_meta (buffer, 0, real->format, real->width, real->height);
  meta->map = map_surface;
  meta->unmap = unmap_surface;
  gst_buffer_add_parent_buffer_meta (buffer, surface);
  return buffer;
}

GST_START_TEST (test_a_video_meta_may_map_the_planes_itself)
{
  static const char *const chains[] = { "clinvert", "clupload ! clinvert", "clharris ! clinvert" };
  const char *caps = support_video_caps ("NV12", WIDTH, HEIGHT);
  g_autoptr (RefImage) in = support_random_frame (caps), expected = ref_invert (in, 0x7);

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstSample) out = support_process (
        chains[i], caps, hide_in_surface (in, caps, __i__ ? SUPPORT_VIEW : SUPPORT_PADDED));
    support_assert_frame (out, expected, chains[i]);
  }

  g_autoptr (GstClContext) context = gst_cl_context_new (NULL, NULL);
  g_autoptr (GstBuffer) moved = hide_in_surface (in, caps, SUPPORT_PADDED);
  gsize offset;
  assert_ok (gst_cl_buffer_get_mem (moved, context, GST_MAP_READ, &offset, &error));
  gst_buffer_remove_meta (moved, &gst_buffer_get_parent_buffer_meta (moved)->parent);
  g_autoptr (GstSample) out = support_process ("clinvert", caps, g_steal_pointer (&moved));
  support_assert_frame (out, expected, "gst_cl_buffer_get_mem");
}
GST_END_TEST

static Suite *
transfer_suite (void)
{
  Suite *suite = suite_create ("transfer");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_the_main_job_uploads_once_and_downloads_no_frame);
  tcase_add_test (tcase, test_a_frame_stays_on_the_device_between_our_elements);
  tcase_add_test (tcase, test_upload_and_download_start_the_transfers);
  tcase_add_test (tcase, test_branches_of_a_tee_share_an_upload);
  tcase_add_test (tcase, test_work_grows_with_the_frame_and_no_faster);
  tcase_add_test (tcase, test_a_write_outdates_copies_and_pyramids);
  tcase_add_test (tcase, test_one_branch_never_sees_anothers_writes);
  tcase_add_test (tcase, test_upstream_may_reuse_its_memory_at_once);
  tcase_add_test (tcase, test_a_source_that_takes_our_pool_gives_fresh_frames);
  tcase_add_loop_test (tcase, test_a_video_meta_may_map_the_planes_itself, 0, 2);
  return suite;
}

GST_CHECK_MAIN (transfer)
