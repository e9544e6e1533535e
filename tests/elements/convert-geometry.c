/* Where clconvert puts pixels and metas: video-direction, roi, the transform meta and fields. */
#include "gst/cl/gstcltransformmeta.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define GRAY(width, height) support_video_caps ("GRAY8", width, height)

static RefImage *
process (const char *chain, const char *caps, const RefImage *in)
{
  g_autoptr (GstSample) out = support_process (chain, caps, support_pack (in, caps, SUPPORT_WHOLE));
  return support_unpack (out);
}

/* Pulls a frame, which must be what GStreamer's own elements make of @in. */
static void
expect_as (SupportPipeline *p, const char *peer, const char *caps, const RefImage *in)
{
  g_autoptr (RefImage) expected = process (peer, caps, in);
  support_expect_frame (p, "out", expected, peer);
}

/* The transform meta leads from each pixel of @sample to the pixel of @in that it shows. */
static void
assert_transform_finds_pixels (GstSample *sample, const RefImage *in)
{
  g_autoptr (RefImage) out = support_unpack (sample);
  GstClTransform transform;

  assert_ok (gst_cl_buffer_get_transform (gst_sample_get_buffer (sample), &transform, &error));
  fail_unless_equals_int (transform.source_width, in->width);
  fail_unless_equals_int (transform.source_height, in->height);
  for (int y = 0; y < out->height; y++) {
    for (int x = 0; x < out->width; x++) {
      double across, down;
      gst_cl_transform_to_source (&transform, x + 0.5, y + 0.5, &across, &down);
      fail_unless_equals_float (ref_image_get (out, 0, x, y),
                                ref_image_get (in, 0, (int) across, (int) down));
    }
  }
}

GST_START_TEST (test_each_direction_of_a_roi_is_that_of_videoflip)
{
  static const char *const directions[] = { "identity", "90r",  "180",   "90l",
                                            "horiz",    "vert", "ul-lr", "ur-ll" };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert name=e roi=<3,-2,30,15> ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (GRAY (37, 21));

  for (int i = 0; i < (int) G_N_ELEMENTS (directions); i++) {
    g_autoptr (RefImage) expected =
        process (support_printf ("videocrop left=3 right=4 bottom=8 ! videoflip video-direction=%s",
                                 directions[i]),
                 GRAY (37, 21), in);
    support_set (p, "e", "video-direction", directions[i]);
    support_push_frame (p, "in", GRAY (37, 21), in, i);

    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_frame (out, expected, directions[i]);
    assert_transform_finds_pixels (out, in);
  }
  fail_unless_equals_uint64 (support_stats (p, "e").launches, G_N_ELEMENTS (directions));
}
GST_END_TEST

GST_START_TEST (test_turning_keeps_every_chroma_sample)
{
  const char *caps = support_printf ("%s,chroma-site=mpeg2", support_video_caps ("I420", 36, 20));
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clconvert video-direction=90r "
                                                  "! video/x-raw,format=NV21 ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (caps);

  support_push_frame (p, "in", caps, in, 0);
  expect_as (p, "videoflip video-direction=90r", caps, in);
}
GST_END_TEST

static void
send_tag (SupportPipeline *p, const char *orientation, GstTagScope scope)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "in"), "src");
  GstTagList *tags = gst_tag_list_new (GST_TAG_TITLE, "A clip", NULL);

  if (orientation)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, orientation, NULL);
  gst_tag_list_set_scope (tags, scope);
  fail_unless (gst_pad_push_event (pad, gst_event_new_tag (tags)));
}

static void
assert_tag (SupportPipeline *p, const char *expected)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "out"), "sink");
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, 0);
  g_autofree char *actual = NULL;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &actual);
  fail_unless_equals_string (actual, expected);
}

GST_START_TEST (test_auto_follows_the_tag_and_resets_it)
{
  const char *caps = GRAY (20, 12);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert name=e video-direction=auto ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (caps);

  support_push_frame (p, "in", caps, in, 0);
  support_expect_frame (p, "out", in, "no tag");

  send_tag (p, "rotate-90", GST_TAG_SCOPE_STREAM);
  support_push_frame (p, "in", caps, in, 1);
  expect_as (p, "videoflip video-direction=90r", caps, in);
  assert_tag (p, "rotate-0");

  support_set (p, "e", "video-direction", "identity");
  support_push_frame (p, "in", caps, in, 2);
  support_expect_frame (p, "out", in, "identity");
  assert_tag (p, "rotate-90");

  support_set (p, "e", "video-direction", "auto");
  send_tag (p, "rotate-180", GST_TAG_SCOPE_GLOBAL);
  support_push_frame (p, "in", caps, in, 3);
  expect_as (p, "videoflip video-direction=90r", caps, in);
  assert_tag (p, "rotate-0");

  support_set_state (p, GST_STATE_READY);
  support_set_state (p, GST_STATE_PLAYING);
  support_push_frame (p, "in", caps, in, 0);
  support_expect_frame (p, "out", in, "a new stream");
}
GST_END_TEST

GST_START_TEST (test_a_tag_lasts_until_another_list_or_stream)
{
  const char *caps = GRAY (20, 12);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert video-direction=auto ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (caps);
  GstPad *pad = support_pad (p, "in", "src");

  support_push_frame (p, "in", caps, in, 0);
  support_expect_frame (p, "out", in, "no tag");
  send_tag (p, "rotate-180", GST_TAG_SCOPE_GLOBAL);
  send_tag (p, "rotate-90", GST_TAG_SCOPE_STREAM);

  g_autofree char *id = gst_pad_get_stream_id (pad);
  gst_pad_push_event (pad, gst_event_new_stream_start (id));
  support_push_frame (p, "in", caps, in, 1);
  expect_as (p, "videoflip video-direction=90r", caps, in);

  send_tag (p, NULL, GST_TAG_SCOPE_STREAM);
  support_push_frame (p, "in", caps, in, 2);
  expect_as (p, "videoflip video-direction=180", caps, in);

  gst_pad_push_event (pad, gst_event_new_stream_start ("another"));
  support_push_frame (p, "in", caps, in, 3);
  support_expect_frame (p, "out", in, "another stream");
}
GST_END_TEST

GST_START_TEST (test_a_bad_view_while_playing_changes_nothing)
{
  static const char *const changes[][2] = { { "roi", "<20,0,5,5>" },
                                            { "video-direction", "custom" } };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert name=e ! appsink name=out");
  g_autoptr (RefImage) in = support_random_frame (GRAY (20, 12));

  for (int i = 0; i < 2; i++) {
    support_push_frame (p, "in", GRAY (20, 12), in, i);
    support_expect_frame (p, "out", in, changes[__i__][0]);
    support_set (p, "e", changes[__i__][0], changes[__i__][1]);
  }
  support_expect_warning (p, changes[__i__][0]);
}
GST_END_TEST

/* The roi is 40x20, so turned and halved it is 10x20, with a border of 5 on each side. */
GST_START_TEST (test_metas_follow_a_turned_roi_into_a_letterbox)
{
  const char *caps = GRAY (64, 48);
  g_autoptr (RefImage) in = support_blank_frame (caps);
  GstBuffer *buffer = support_pack (in, caps, SUPPORT_WHOLE);

  gst_buffer_add_video_region_of_interest_meta (buffer, "inside", 12, 10, 8, 4);
  /* Without the roi, this one would land on the border. */
  gst_buffer_add_video_region_of_interest_meta (buffer, "outside", 12, 2, 8, 4);
  g_autoptr (GstSample) sample =
      support_process ("clconvert roi=<8,8,40,20> video-direction=90r add-borders=true ! "
                       "other/tensors,width=20,height=20",
                       caps, buffer);

  GstBuffer *out = gst_sample_get_buffer (sample);
  const GstVideoRegionOfInterestMeta *box = gst_buffer_get_video_region_of_interest_meta (out);
  fail_unless_equals_int (gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
                          1);
  fail_unless (box->x == 12 && box->y == 2 && box->w == 2 && box->h == 4,
               "The box is %ux%u at (%u, %u)", box->w, box->h, box->x, box->y);

  static const double expected[] = { 0, 2, 8, -2, 0, 38, 0, 0, 1 };
  double matrix[9];
  support_get_numbers (support_meta_fields (out, GST_CL_TRANSFORM_META_NAME), "matrix", matrix, 9);
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (matrix[i] - expected[i]) < 1e-9, "Element %d is %g", i, matrix[i]);
}
GST_END_TEST

GST_START_TEST (test_the_transform_leads_back_through_two_conversions)
{
  g_autoptr (RefImage) in = support_random_frame (GRAY (37, 21));
  g_autoptr (GstSample) out =
      support_process ("clconvert roi=<5,4,20,10> ! clconvert video-direction=90l", GRAY (37, 21),
                       support_pack (in, GRAY (37, 21), SUPPORT_VIEW));

  assert_transform_finds_pixels (out, in);
}
GST_END_TEST

/* Fields */

/* Each row of V is 200 plus its number in the top field, or 60 plus its number in the bottom one.
 */
static RefImage *
new_fields (const char *caps, int rows_per_number)
{
  RefImage *frame = support_blank_frame (caps);

  for (int y = 0; y < frame->channels[2].height; y++) {
    int number = y / 2 / rows_per_number;
    for (int x = 0; x < frame->channels[2].width; x++)
      ref_image_set (frame, 2, x, y, (y % 2 ? 60 : 200) + number);
  }
  return frame;
}

GST_START_TEST (test_each_field_keeps_its_own_chroma)
{
  static const struct {
    const char *mode, *properties;
    int height;
    double column[10];
  } rows[] = {
    { "interleaved", "", 8, { 200, 60, 200, 60, 201, 61, 201, 61 } },
    { "interleaved", "", 7, { 200, 60, 200, 60, 201, 61, 201 } },
    { "interleaved", "", 10, { 200, 60, 200, 60, 201, 61, 201, 61, 202, 61 } },
    { "interleaved", "", 2, { 200, 200 } },
    { "interleaved", "roi=<0,2,4,4>", 8, { 200, 60, 201, 61 } },
    { "interleaved", "video-direction=vert roi=<0,3,4,4>", 8, { 201, 61, 201, 60 } },
    { "mixed", "", 4, { 200, 60, 200, 60 } },
    { "progressive", "", 4, { 200, 200, 60, 60 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    const char *caps = support_printf (
        "%s,interlace-mode=%s", support_video_caps ("I420", 4, rows[i].height), rows[i].mode);
    g_autoptr (RefImage) in = new_fields (caps, 1);
    GstBuffer *buffer = support_pack (in, caps, SUPPORT_PADDED);

    if (g_str_equal (rows[i].mode, "mixed"))
      GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    g_autoptr (GstSample) sample = support_process (
        support_printf ("clconvert %s ! video/x-raw,format=Y444", rows[i].properties), caps,
        buffer);
    g_autoptr (RefImage) out = support_unpack (sample);
    for (int y = 0; y < out->height; y++)
      fail_unless (ref_image_get (out, 2, 3, y) == rows[i].column[y], "Case %zu: row %d is %g", i,
                   y, ref_image_get (out, 2, 3, y));
  }
}
GST_END_TEST

GST_START_TEST (test_fields_are_never_blended_or_exchanged)
{
  static const char *const chains[] = { "! video/x-raw,height=4", "! other/tensors,height=4",
                                        "video-direction=180", "video-direction=90r",
                                        "roi=<0,1,8,4>" };
  const char *caps = support_printf ("%s,interlace-mode=mixed", GRAY (8, 8));
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert %s ! appsink name=out", chains[__i__]);
  g_autoptr (RefImage) in = support_random_frame (caps);
  GstBuffer *interlaced = support_stamp (support_pack (in, caps, SUPPORT_WHOLE), 1);

  support_push_frame (p, "in", caps, in, 0);
  gst_sample_unref (support_pull (p, "out"));
  GST_BUFFER_FLAG_SET (interlaced, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  support_push (p, "in", caps, interlaced);
  support_expect_error (p, "deinterlace", NULL);
}
GST_END_TEST

GST_START_TEST (test_chroma_is_averaged_within_a_field)
{
  const char *caps =
      support_printf ("%s,interlace-mode=interleaved", support_video_caps ("Y444", 4, 10));
  g_autoptr (RefImage) in = new_fields (caps, 2);
  g_autoptr (RefImage) expected = new_fields (support_video_caps ("I420", 4, 10), 1);
  g_autoptr (RefImage) out = process ("clconvert ! video/x-raw,format=I420", caps, in);

  support_assert_same_bits (out, expected, "fields");
}
GST_END_TEST

static Suite *
geometry_suite (void)
{
  Suite *suite = suite_create ("convert-geometry");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_each_direction_of_a_roi_is_that_of_videoflip);
  tcase_add_test (tcase, test_turning_keeps_every_chroma_sample);
  tcase_add_test (tcase, test_auto_follows_the_tag_and_resets_it);
  tcase_add_test (tcase, test_a_tag_lasts_until_another_list_or_stream);
  tcase_add_loop_test (tcase, test_fields_are_never_blended_or_exchanged, 0, 5);
  tcase_add_loop_test (tcase, test_a_bad_view_while_playing_changes_nothing, 0, 2);
  tcase_add_test (tcase, test_metas_follow_a_turned_roi_into_a_letterbox);
  tcase_add_test (tcase, test_the_transform_leads_back_through_two_conversions);
  tcase_add_test (tcase, test_each_field_keeps_its_own_chroma);
  tcase_add_test (tcase, test_chroma_is_averaged_within_a_field);
  return suite;
}

GST_CHECK_MAIN (geometry)
