/* clmask mode=keypoints, with the elements that obey its mask. */
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define WIDTH 160
#define HEIGHT 120
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define AREA ((RefRect){ 40, 20, 60, 70 })

static RefImage *
new_mask (RefRect area)
{
  RefImage *mask = ref_image_new_gray (WIDTH, HEIGHT);

  support_fill_rect (mask, area, 1);
  return mask;
}

/* With a still mask that allows AREA. */
static SupportPipeline *
start (const char *properties, const char *chain)
{
  SupportPipeline *p = support_launch ("appsrc name=in ! m.sink appsrc name=mask ! m.mask "
                                       "clmask name=m %s ! %s ! appsink name=out",
                                       properties, chain);
  g_autoptr (RefImage) mask = new_mask (AREA);

  support_push_frame (p, "mask", GRAY, mask, 0);
  support_push_eos (p, "mask");
  return p;
}

static OclKeypoints *
pull_keypoints (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  return support_get_keypoints (gst_sample_get_buffer (sample));
}

static guint
count_inside (const OclKeypoints *keypoints, RefRect area)
{
  guint count = 0;

  for (guint i = 0; i < keypoints->count; i++)
    count += ref_rect_contains (area, (int) floorf (keypoints->points[i].x + 0.5F),
                                (int) floorf (keypoints->points[i].y + 0.5F));
  return count;
}

GST_START_TEST (test_removes_attached_points_and_leaves_the_pixels)
{
  static const OclKeypoint points[] = { { .x = 39.4F, .y = 50 }, { .x = 39.6F, .y = 50 },
                                        { .x = 99.4F, .y = 89 }, { .x = 70, .y = 89.6F },
                                        { .x = -5, .y = 50 },    { .x = NAN, .y = 50 } };
  g_autoptr (SupportPipeline) p = start ("mode=keypoints", "identity");
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  g_autoptr (OclKeypoints) all = ocl_keypoints_new (points, G_N_ELEMENTS (points), WIDTH, HEIGHT);

  ocl_keypoints_set_column (all, "letter", "abcdef", 1);
  for (int i = 0; i < 4; i++) {
    GstBuffer *buffer = support_stamp (support_pack (in, GRAY, SUPPORT_WHOLE), i);
    support_attach_keypoints (buffer, all);
    support_set (p, "m", "invert", i < 2 ? "false" : "true");
    support_push (p, "in", GRAY, buffer);

    g_autoptr (GstSample) out = support_pull (p, "out");
    g_autoptr (OclKeypoints) kept = support_get_keypoints (gst_sample_get_buffer (out));
    g_autofree char *letters = g_strndup (ocl_keypoints_get_column (kept, "letter"), kept->count);
    fail_unless_equals_string (letters, i < 2 ? "bc" : "ad");
    support_assert_frame (out, in, "mode=keypoints");
  }
  fail_unless_equals_uint64 (support_stats (p, "m").uploaded_bytes, WIDTH * HEIGHT);
}
GST_END_TEST

/* Tracks on the mask's edge stand still while the scene moves. */
static void
follow_moving_scene (const char *properties, guint *n_tracks, guint *n_stuck, guint *n_outside)
{
  g_autoptr (SupportPipeline) p =
      start (properties, "clharris min-distance=5 ! cltrack min-distance=5");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);

  *n_tracks = *n_stuck = *n_outside = 0;
  for (int i = 0; i < 8; i++) {
    g_autoptr (RefImage) frame =
        support_move_picture (scene, (SupportMotion){ .dx = 3 * i, .dy = 2 * i });
    support_push_frame (p, "in", GRAY, frame, i);

    g_autoptr (OclKeypoints) tracks = pull_keypoints (p);
    *n_outside += tracks->count - count_inside (tracks, AREA);
    for (guint k = 0; k < tracks->count; k++) {
      const OclKeypoint *track = &tracks->points[k];
      *n_tracks += track->age > 0;
      *n_stuck += track->age > 0 && hypotf (track->dx - 3, track->dy - 2) > 1;
    }
  }
}

GST_START_TEST (test_no_track_sits_on_the_edge_or_leaves_the_mask)
{
  guint n_tracks, n_stuck, n_outside;

  follow_moving_scene ("mode=pixels", &n_tracks, &n_stuck, &n_outside);
  fail_unless (n_stuck > 0, "the scene does not show the problem");
  follow_moving_scene ("mode=keypoints", &n_tracks, &n_stuck, &n_outside);
  fail_unless (n_tracks > 30 && n_stuck == 0 && n_outside == 0,
               "%u tracks, %u stuck and %u outside", n_tracks, n_stuck, n_outside);
}
GST_END_TEST

static const struct {
  const char *chain;
  RefRect area;
} journeys[] = {
  { "identity", { 40, 20, 60, 70 } },
  { "clinvert ! queue ! clconvert ! video/x-raw,format=NV12", { 40, 20, 60, 70 } },
  { "clequalize", { 40, 20, 60, 70 } },
  { "videoconvert ! video/x-raw,format=I420", { 40, 20, 60, 70 } },
  { "clconvert ! video/x-raw,width=80,height=60", { 20, 10, 30, 35 } },
  { "videoscale ! video/x-raw,width=80,height=60", { 20, 10, 30, 35 } },
  { "clconvert roi=<60,10,100,100> ! video/x-raw,width=100,height=100", { 0, 10, 40, 70 } },
  { "clconvert video-direction=horiz", { 60, 20, 60, 70 } },
  { "clwarp matrix=<1,0,30,0,1,10>", { 70, 30, 60, 70 } },
};

/* All of max-corners go to the mask, wherever the picture has taken it. */
GST_START_TEST (test_the_mask_follows_the_picture)
{
  g_autoptr (RefImage) noise = support_random_frame (GRAY);
  g_autoptr (SupportPipeline) p =
      start ("mode=keypoints",
             support_printf ("%s ! clharris min-distance=1 max-corners=25 ! cltrack min-distance=1",
                             journeys[__i__].chain));

  for (int i = 0; i < 2; i++) {
    support_push_frame (p, "in", GRAY, noise, i);
    g_autoptr (OclKeypoints) tracks = pull_keypoints (p);
    fail_unless_equals_int (tracks->count, 25);
    fail_unless_equals_int (count_inside (tracks, journeys[__i__].area), 25);
  }
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static GstPadProbeReturn
add_crop (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  info->data = gst_buffer_make_writable (info->data);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (info->data);

  crop->x = 60;
  crop->y = 10;
  crop->width = crop->height = 100;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_the_mask_follows_a_crop_meta)
{
  g_autoptr (RefImage) noise = support_random_frame (GRAY);
  g_autoptr (SupportPipeline) p =
      start ("mode=keypoints", "clharris min-distance=1 max-corners=25");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "m"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, add_crop, NULL, NULL);
  support_push_frame (p, "in", GRAY, noise, 0);
  g_autoptr (OclKeypoints) corners = pull_keypoints (p);
  fail_unless_equals_int (count_inside (corners, (RefRect){ 0, 10, 40, 70 }), 25);
}
GST_END_TEST

GST_START_TEST (test_two_masks_both_apply)
{
  g_autoptr (RefImage) noise = support_random_frame (GRAY);
  g_autoptr (RefImage) other = new_mask ((RefRect){ 0, 50, 80, 70 });
  g_autoptr (SupportPipeline) p =
      start ("mode=keypoints", "n.sink appsrc name=second ! n.mask clmask name=n mode=keypoints ! "
                               "clharris min-distance=1 max-corners=25");

  support_push_frame (p, "second", GRAY, other, 0);
  support_push_frame (p, "in", GRAY, noise, 0);
  g_autoptr (OclKeypoints) corners = pull_keypoints (p);
  fail_unless_equals_int (count_inside (corners, (RefRect){ 40, 50, 40, 40 }), 25);
}
GST_END_TEST

/* Before GStreamer 1.28, videobox does not tell metas where it puts the picture. */
GST_START_TEST (test_a_lost_mask_is_named_once)
{
  g_autoptr (RefImage) noise = support_random_frame (GRAY);
  g_autoptr (SupportPipeline) p = start ("mode=keypoints", "videobox left=30 ! clharris");

  for (int i = 0; i < 2; i++) {
    support_push_frame (p, "in", GRAY, noise, i);
    g_autoptr (OclKeypoints) corners = pull_keypoints (p);
    guint inside = count_inside (corners, (RefRect){ 10, 20, 60, 70 });
    fail_unless (inside > 0 && (inside == corners->count) == GST_CHECK_VERSION (1, 28, 0));
  }
  if (!GST_CHECK_VERSION (1, 28, 0))
    support_expect_warning (p, "mask of clmask is ignored");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

/* The mode may change to one that passes frames on, and downstream has agreed to no crop. */
GST_START_TEST (test_upstream_is_allowed_no_crop_in_either_mode)
{
  g_autoptr (RefImage) in = support_random_frame (GRAY);
  g_autoptr (SupportPipeline) p = start ("mode=pixels", "identity");
  g_autoptr (GstPad) source = gst_element_get_static_pad (support_element (p, "in"), "src");
  g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);

  support_push_frame (p, "in", GRAY, in, 0);
  gst_sample_unref (support_pull (p, "out"));
  fail_unless (gst_pad_peer_query (source, query));
  fail_if (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL));

  support_set (p, "m", "mode", "keypoints");
  support_push_frame (p, "in", GRAY, in, 1);
  support_expect_frame (p, "out", in, "mode=keypoints");
}
GST_END_TEST

static Suite *
mask_keypoints_suite (void)
{
  Suite *suite = suite_create ("mask-keypoints");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_removes_attached_points_and_leaves_the_pixels);
  tcase_add_test (tcase, test_no_track_sits_on_the_edge_or_leaves_the_mask);
  tcase_add_loop_test (tcase, test_the_mask_follows_the_picture, 0, G_N_ELEMENTS (journeys));
  tcase_add_test (tcase, test_the_mask_follows_a_crop_meta);
  tcase_add_test (tcase, test_two_masks_both_apply);
  tcase_add_test (tcase, test_a_lost_mask_is_named_once);
  tcase_add_test (tcase, test_upstream_is_allowed_no_crop_in_either_mode);
  return suite;
}

GST_CHECK_MAIN (mask_keypoints)
