/* The keypoint meta follows the picture, through our elements and GStreamer's. */
#include "gst/cl/cl.h"
#include "tests/support/expected.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#define CAPS support_video_caps ("GRAY8", 200, 120)

/* A bright square, with a moving keypoint on its centre. */
static GstBuffer *
new_marked_frame (SupportLayout layout)
{
  g_autoptr (RefImage) image = support_blank_frame (CAPS);

  support_fill_rect (image, (RefRect){ 96, 56, 9, 9 }, 255);
  GstBuffer *buffer = support_pack (image, CAPS, layout);
  fail_unless (gst_cl_buffer_set_keypoints (
      buffer, &(GstClKeypoint){ 100, 60, .id = 5, .dx = 4, .dy = -8 }, 1, 200, 120));
  return buffer;
}

static GstClKeypoint
get_only_keypoint (GstSample *sample)
{
  g_autoptr (RefImage) image = support_unpack (sample);
  g_autoptr (GArray) keypoints = NULL;
  guint width, height;

  assert_ok (keypoints = gst_cl_buffer_get_keypoints (gst_sample_get_buffer (sample), &width,
                                                      &height, &error));
  fail_unless_equals_int (keypoints->len, 1);
  fail_unless ((int) width == image->width && (int) height == image->height);
  return g_array_index (keypoints, GstClKeypoint, 0);
}

static void
assert_on_the_square (GstSample *sample, const char *what)
{
  g_autoptr (RefImage) image = support_unpack (sample);
  GstClKeypoint point = get_only_keypoint (sample);
  double sum = 0, sum_x = 0, sum_y = 0;

  for (int y = 0; y < image->height; y++) {
    for (int x = 0; x < image->width; x++) {
      double value = ref_image_get (image, 0, x, y);
      sum += value;
      sum_x += value * x;
      sum_y += value * y;
    }
  }
  fail_unless (G_APPROX_VALUE (point.x, sum_x / sum, 0.1) &&
                   G_APPROX_VALUE (point.y, sum_y / sum, 0.1),
               "%s: the keypoint is at (%g, %g), the square at (%g, %g)", what, point.x, point.y,
               sum_x / sum, sum_y / sum);
  fail_unless_equals_uint64 (point.id, 5);
}

GST_START_TEST (test_survives_converters_with_a_foreign_meta)
{
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = new_marked_frame (SUPPORT_WHOLE);

  gst_buffer_add_reference_timestamp_meta (buffer, clock, 42, GST_CLOCK_TIME_NONE);
  g_autoptr (GstSample) out = support_process (
      "videoconvert ! video/x-raw,format=RGB ! videoscale ! video/x-raw,width=100,height=60 ! "
      "clconvert ! video/x-raw,format=GRAY8",
      CAPS, buffer);
  GstClKeypoint point = get_only_keypoint (out);
  fail_unless (point.x == 49.75F && point.y == 29.75F && point.dx == 2 && point.dy == -4);
  fail_unless (gst_buffer_get_reference_timestamp_meta (gst_sample_get_buffer (out), clock) !=
               NULL);
}
GST_END_TEST

GST_START_TEST (test_stays_on_its_feature)
{
  static const char *const chains[] = {
    "clconvert",
    "clconvert ! video/x-raw,width=400,height=360",
    "clconvert add-borders=true ! video/x-raw,width=100,height=100",
    "clconvert add-borders=true ! other/tensors,dimensions=1:300:60",
    "videocrop left=31 top=7 right=2 ! clconvert ! video/x-raw,width=334,height=226",
    "clinvert ! clinvert ! clupload",
    "clsplit ! clmerge",
    "clpyramid name=p p.src_1",
    "clpyramid name=p convention=acl p.src_2",
  };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstSample) out = support_process (
        chains[i / 2], CAPS, new_marked_frame (i % 2 ? SUPPORT_VIEW : SUPPORT_WHOLE));
    assert_on_the_square (out, chains[i / 2]);
  }
}
GST_END_TEST

GST_START_TEST (test_a_later_crop_leaves_out_what_it_hides)
{
  const char *small = support_video_caps ("GRAY8", 50, 50);
  GstBuffer *buffer = new_marked_frame (SUPPORT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  *crop = (GstVideoCropMeta){ crop->meta, 101, 40, 50, 50 };
  g_autoptr (GstSample) out = support_process ("clinvert", small, buffer);
  g_autoptr (GArray) keypoints = support_read_keypoints (out);
  fail_unless_equals_int (keypoints->len, 0);
}
GST_END_TEST

GST_START_TEST (test_a_foreign_crop_or_letterbox_never_leaves_it_wrong)
{
  static const char *const chains[] = {
    "videocrop left=30 top=10",
    "videoscale add-borders=true ! video/x-raw,width=200,height=200,pixel-aspect-ratio=1/1",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstSample) out = support_process (chains[i], CAPS, new_marked_frame (SUPPORT_WHOLE));
    if (gst_buffer_get_custom_meta (gst_sample_get_buffer (out), GST_CL_KEYPOINT_META_NAME))
      assert_on_the_square (out, chains[i]);
  }
}
GST_END_TEST

GST_START_TEST (test_a_region_of_interest_follows_a_letterbox)
{
  GstBuffer *buffer = new_marked_frame (SUPPORT_WHOLE);

  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 40, 20, 60, 80);
  g_autoptr (GstSample) out = support_process (
      "clconvert add-borders=true ! video/x-raw,width=100,height=100", CAPS, buffer);
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (out));
  fail_unless (region && region->x == 20 && region->y == 30 && region->w == 30 && region->h == 40);
}
GST_END_TEST

GST_START_TEST (test_a_region_of_interest_stays_where_the_picture_does)
{
  GstBuffer *buffer = new_marked_frame (SUPPORT_WHOLE);

  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 40, 20, 60, 80);
  g_autoptr (GstSample) out = support_process ("clinvert", CAPS, buffer);
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (out));
  fail_unless (region && region->x == 40 && region->y == 20 && region->w == 60 && region->h == 80);
}
GST_END_TEST

GST_START_TEST (test_fields_give_the_visible_picture)
{
  g_autoptr (RefImage) in = support_random_frame (CAPS);
  g_autoptr (GstSample) out =
      support_process ("clharris", CAPS, support_pack (in, CAPS, SUPPORT_CROPPED));
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (gst_sample_get_buffer (out));
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (copy);
  g_autoptr (GstStructure) expected = gst_structure_new_from_string (
      support_printf ("GstClKeypointMeta,stride=(uint)40,width=(uint)200,height=(uint)120,origin-x="
                      "(uint)%u,origin-y=(uint)%u",
                      crop->x, crop->y));

  fail_unless (gst_structure_is_subset (
      gst_custom_meta_get_structure (gst_buffer_get_custom_meta (copy, GST_CL_KEYPOINT_META_NAME)),
      expected));
}
GST_END_TEST

static Suite *
keypointmeta_suite (void)
{
  Suite *suite = suite_create ("keypointmeta");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_survives_converters_with_a_foreign_meta);
  tcase_add_test (tcase, test_stays_on_its_feature);
  tcase_add_test (tcase, test_a_later_crop_leaves_out_what_it_hides);
  tcase_add_test (tcase, test_a_foreign_crop_or_letterbox_never_leaves_it_wrong);
  tcase_add_test (tcase, test_a_region_of_interest_follows_a_letterbox);
  tcase_add_test (tcase, test_a_region_of_interest_stays_where_the_picture_does);
  tcase_add_test (tcase, test_fields_give_the_visible_picture);
  return suite;
}

GST_CHECK_MAIN (keypointmeta)
