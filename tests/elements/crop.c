#include "tests/support/expected.h"
#include "tests/support/pipeline.h"

#include <gst/cl/cl.h>
#include <math.h>
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 64
#define HEIGHT 48
#define SIDE 8
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define SLOTS "other/tensors,types=uint8,channels=1,width=8,height=8"
#define BORDER 114

static SupportPipeline *
launch (const char *properties)
{
  return support_launch (
      "appsrc name=in ! clcrop name=it method=nearest border-value=114 %s ! " SLOTS
      " ! appsink name=out",
      properties);
}

static void
add_region (GstBuffer *buffer, const char *label, int id, OclRect box)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.width, box.height)
      ->id = id;
}

static GstBuffer *
new_frame (const RefImage *picture, int index)
{
  return support_stamp (support_pack (picture, GRAY, SUPPORT_WHOLE), index);
}

/* Each pixel of the slot must be the one that the meta maps its centre to. Returns the mapping. */
static GstClTransform
check_slot (GstSample *sample, guint slot, int id, const RefImage *picture, OclRect region)
{
  GstBuffer *batch = gst_sample_get_buffer (sample);
  GstClTransform transform;
  guint8 pixels[SIDE * SIDE];
  int actual_id;

  assert_ok (gst_cl_buffer_get_crop_slot (batch, slot, &actual_id, &transform, &error));
  fail_unless_equals_int (actual_id, id);
  fail_unless_equals_int (gst_buffer_extract (batch, slot * sizeof pixels, pixels, sizeof pixels),
                          sizeof pixels);
  region = ocl_rect_intersect (region, (OclRect){ 0, 0, WIDTH, HEIGHT });
  for (int i = 0; i < SIDE * SIDE; i++) {
    int row = i / SIDE;
    double x, y;
    gst_cl_transform_to_source (&transform, i % SIDE + 0.5, row + 0.5, &x, &y);
    gboolean is_inside =
        ref_rect_contains (support_ref_rect (region), (int) floor (x), (int) floor (y));
    fail_unless_equals_int (pixels[i],
                            is_inside ? ref_image_get (picture, 0, (int) x, (int) y) : BORDER);
  }
  return transform;
}

static void
assert_covers (GstClTransform transform, OclRect box)
{
  fail_unless_equals_float (transform.matrix[2], box.x);
  fail_unless_equals_float (transform.matrix[5], box.y);
  fail_unless_equals_float (transform.matrix[0] * SIDE, box.width);
  fail_unless_equals_float (transform.matrix[4] * SIDE, box.height);
}

GST_START_TEST (test_regions_at_the_limits_keep_their_slots)
{
  static const OclRect regions[] = {
    { 8, 8, 24, 16 }, { 50, 40, 24, 24 }, { -5, -3, 16, 8 },
    { 63, 47, 1, 1 }, { 10, 10, 0, 0 },   { 500, 0, 8, 8 },
  };
  g_autoptr (SupportPipeline) p = launch ("batch-size=7");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *frame = new_frame (picture, 3);

  for (int i = 0; i < 6; i++)
    add_region (frame, "box", 10 + i, regions[i]);
  support_push (p, "in", GRAY, frame);

  g_autoptr (GstSample) sample = support_pull (p, "out");
  GstBuffer *batch = gst_sample_get_buffer (sample);
  const guint8 zeros[SIDE * SIDE] = { 0 };

  support_assert_caps (sample, "other/tensors,dimensions=(string)1:8:8:7");
  fail_unless_equals_uint64 (GST_BUFFER_PTS (batch), support_frame_time (3));
  fail_unless_equals_int (gst_cl_buffer_count_crops (batch), 6);
  for (int i = 0; i < 6; i++)
    assert_covers (check_slot (sample, i, 10 + i, picture, regions[i]), regions[i]);
  fail_unless_equals_int (gst_buffer_get_size (batch), 7 * sizeof zeros);
  fail_unless (gst_buffer_memcmp (batch, 6 * sizeof zeros, zeros, sizeof zeros) == 0);
  fail_if (gst_cl_buffer_get_crop_slot (batch, 6, &(int){ 0 }, &(GstClTransform){ 0 }, NULL));
  fail_unless_equals_uint64 (support_stats (p, "it").launches, 1);
}
GST_END_TEST

GST_START_TEST (test_a_thousand_regions_come_in_order)
{
  g_autoptr (SupportPipeline) p = launch ("batch-size=32");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *frame = new_frame (picture, 0);
  OclRect regions[1000];

  for (int i = 0; i < 1000; i++) {
    regions[i] = support_random_rect ((SupportSize){ WIDTH, HEIGHT });
    add_region (frame, "box", i, regions[i]);
  }
  support_push (p, "in", GRAY, frame);
  support_push_eos (p, "in");
  for (int start = 0; start < 1000; start += 32) {
    g_autoptr (GstSample) sample = support_pull (p, "out");
    int count = MIN (32, 1000 - start);

    fail_unless_equals_int (gst_cl_buffer_count_crops (gst_sample_get_buffer (sample)), count);
    for (int i = 0; i < count; i++)
      check_slot (sample, i, start + i, picture, regions[start + i]);
  }
  support_expect_eos (p, "out");
  fail_unless (support_stats (p, "it").uploaded_bytes < 2 * WIDTH * HEIGHT + 1000 * 128);
}
GST_END_TEST

static GstPadProbeReturn
note_gap (GstPad *pad, GstPadProbeInfo *info, gpointer time)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    gst_event_parse_gap (info->data, time, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_frame_without_the_label_gives_a_gap)
{
  g_autoptr (SupportPipeline) p = launch ("label=face");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  const OclRect car = { 0, 0, 8, 8 }, face = { 20, 10, 16, 16 };
  GstClockTime gap = GST_CLOCK_TIME_NONE;

  gst_pad_add_probe (support_pad (p, "it", "src"), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_gap,
                     &gap, NULL);
  for (int index = 1; index <= 2; index++) {
    GstBuffer *frame = new_frame (picture, index);
    add_region (frame, "car", 1, car);
    if (index == 2)
      add_region (frame, "face", 2, face);
    support_push (p, "in", GRAY, frame);
  }

  g_autoptr (GstSample) sample = support_pull (p, "out");
  fail_unless_equals_uint64 (gap, support_frame_time (1));
  assert_covers (check_slot (sample, 0, 2, picture, face), face);
}
GST_END_TEST

GST_START_TEST (test_margin_borders_and_a_crop_meta)
{
  g_autoptr (SupportPipeline) p = launch ("margin=1 add-borders=true");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *frame = support_pack (picture, GRAY, SUPPORT_VIEW);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (frame);

  add_region (frame, "box", 0, (OclRect){ (int) crop->x + 20, (int) crop->y + 20, 16, 8 });
  support_push (p, "in", GRAY, frame);

  g_autoptr (GstSample) sample = support_pull (p, "out");
  assert_covers (check_slot (sample, 0, 0, picture, (OclRect){ 12, 16, 32, 16 }),
                 (OclRect){ 12, 8, 32, 32 });
}
GST_END_TEST

GST_START_TEST (test_a_region_too_large_to_cut_is_named)
{
  g_autoptr (SupportPipeline) p = launch ("");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  GstBuffer *frame = new_frame (picture, 0);

  add_region (frame, "box", 41, (OclRect){ 0, 0, -3, 100000 });
  support_push (p, "in", GRAY, frame);

  g_autoptr (GstSample) sample = support_pull (p, "out");
  check_slot (sample, 0, 41, picture, (OclRect){ 0 });
  support_expect_warning (p, "region 41");
}
GST_END_TEST

GST_START_TEST (test_a_slot_is_what_clconvert_makes_of_the_region)
{
#define SETTINGS "normalize=true mean=<0.5,0.4,0.3> std=<0.2> channel-order=bgr"
  const char *caps = support_video_caps ("NV12", WIDTH, HEIGHT);
  g_autoptr (RefImage) picture = support_random_frame (caps);
  GstBuffer *frame = support_pack (picture, caps, SUPPORT_WHOLE);

  add_region (frame, "box", 0, (OclRect){ 7, 5, 31, 22 });
  g_autoptr (GstSample) converted = support_process ("clconvert roi=<7,5,31,22> " SETTINGS
                                                     " ! other/tensors,dimensions=12:10:3:1",
                                                     caps, gst_buffer_ref (frame));
  g_autoptr (GstSample) cropped = support_process (
      "clcrop batch-size=2 " SETTINGS " ! other/tensors,dimensions=12:10:3:2", caps, frame);
  float expected[3 * 10 * 12];

  gst_buffer_extract (gst_sample_get_buffer (converted), 0, expected, sizeof expected);
  fail_unless (gst_buffer_memcmp (gst_sample_get_buffer (cropped), 0, expected, sizeof expected) ==
               0);
}
GST_END_TEST

GST_START_TEST (test_caps_with_another_batch_size_are_named)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc ! clcrop batch-size=2 ! other/tensors,dimensions=3:16:16:8 ! fakesink");

  support_expect_error (p, "batch-size", "2", "8", NULL);
}
GST_END_TEST

#ifdef HAVE_ANALYTICS
static GstBuffer *
new_detected_frame (const RefImage *picture, OclRect box)
{
  GstBuffer *frame = new_frame (picture, 0);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (frame);
  GstAnalyticsMtd class, item;

  gst_analytics_relation_meta_add_one_cls_mtd (meta, 0.8F, g_quark_from_string ("smile"), &class);
  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_string ("face"), box.x, box.y,
                                          box.width, box.height, 0.9F, &item);
  gst_analytics_relation_meta_set_relation (meta, GST_ANALYTICS_REL_TYPE_CONTAIN, item.id,
                                            class.id);
  return frame;
}

GST_START_TEST (test_analytics_boxes_are_regions)
{
  g_autoptr (SupportPipeline) p = launch ("label=face");
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  const OclRect box = { -4, 10, 24, 16 };

  support_push (p, "in", GRAY, new_detected_frame (picture, box));
  g_autoptr (GstSample) sample = support_pull (p, "out");
  assert_covers (check_slot (sample, 0, 1, picture, box), box);
}
GST_END_TEST

GST_START_TEST (test_analytics_boxes_follow_the_picture_as_regions_do)
{
  static const char *const chains[] = {
    "clwarp matrix=<0.96,-0.28,8.0,0.28,0.96,-8.0>", "clstabilize lookahead=0",
    "clundistort intrinsics=<50,50,32,24> distortion=<-0.2,0.0,0.0,0.0>"
  };
  g_autoptr (RefImage) picture = support_random_frame (GRAY);
  const OclRect box = { 20, 14, 20, 16 };
  GstBuffer *frame = new_detected_frame (picture, box);

  add_region (frame, "face", 0, box);
  g_autoptr (GstSample) sample = support_process (chains[__i__], GRAY, frame);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (gst_sample_get_buffer (sample));
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));
  GstAnalyticsODMtd item;
  OclRect moved;

  fail_unless (meta && gst_analytics_relation_meta_get_od_mtd (meta, 1, &item), "the box is lost");
  gst_analytics_od_mtd_get_location (&item, &moved.x, &moved.y, &moved.width, &moved.height,
                                     &(float){ 0 });
  fail_unless (abs (moved.x - (int) region->x) <= 1 && abs (moved.y - (int) region->y) <= 1);
  fail_unless (abs (moved.width - (int) region->w) <= 1 &&
               abs (moved.height - (int) region->h) <= 1);
  fail_unless_equals_int (gst_analytics_relation_meta_get_relation (meta, 1, 0),
                          GST_ANALYTICS_REL_TYPE_CONTAIN);
}
GST_END_TEST
#endif

static Suite *
crop_suite (void)
{
  Suite *suite = suite_create ("clcrop");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_regions_at_the_limits_keep_their_slots);
  tcase_add_test (tcase, test_a_thousand_regions_come_in_order);
  tcase_add_test (tcase, test_a_frame_without_the_label_gives_a_gap);
  tcase_add_test (tcase, test_margin_borders_and_a_crop_meta);
  tcase_add_test (tcase, test_a_region_too_large_to_cut_is_named);
  tcase_add_test (tcase, test_a_slot_is_what_clconvert_makes_of_the_region);
  tcase_add_test (tcase, test_caps_with_another_batch_size_are_named);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_analytics_boxes_are_regions);
  tcase_add_loop_test (tcase, test_analytics_boxes_follow_the_picture_as_regions_do, 0, 3);
#endif
  return suite;
}

GST_CHECK_MAIN (crop)
