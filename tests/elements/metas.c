/* Columns, an application's fields, our other metas and GStreamer's own, through elements. */
#include "tests/support/metas.h"
#include "gst/cl/cl.h"
#include "tests/support/pipeline.h"

#define CAPS support_video_caps ("GRAY8", 200, 120)
#define HALF "clconvert ! video/x-raw,width=100,height=60"
#define LETTERBOX "clconvert add-borders=true ! video/x-raw,width=100,height=100"

static GstBuffer *
new_frame (void)
{
  g_autoptr (RefImage) image = support_blank_frame (CAPS);
  return support_pack (image, CAPS, SUPPORT_PADDED);
}

static void
add_crop (GstBuffer *buffer, int x, int y, int width, int height)
{
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
  *crop = (GstVideoCropMeta){ crop->meta, x, y, width, height };
}

/* Two points, of which a crop at (40, 20) hides the first. */
static GstBuffer *
new_frame_with_points (void)
{
  const OclKeypoint points[] = { { .x = 5, .y = 5 }, { .x = 100, .y = 60 } };
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (points, 2, 200, 120);
  GstBuffer *buffer = new_frame ();

  ocl_keypoints_set_column (set, "label", "catdog", 3);
  support_attach_keypoints (buffer, set);
  gst_structure_set (support_meta_fields (buffer, GST_CL_KEYPOINT_META_NAME), "detector",
                     G_TYPE_STRING, "mine", NULL);
  return buffer;
}

static void
assert_own_data (GstSample *sample, const char *labels)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  g_autoptr (OclKeypoints) set = support_get_keypoints (buffer);
  const char *items = ocl_keypoints_get_column (set, "label");

  fail_unless_equals_string (
      gst_structure_get_string (support_meta_fields (buffer, GST_CL_KEYPOINT_META_NAME),
                                "detector"),
      "mine");
  fail_unless (items && set->count * 3 == strlen (labels) &&
               memcmp (items, labels, strlen (labels)) == 0);
}

GST_START_TEST (test_an_applications_fields_and_columns_survive)
{
  const char *const chains[] = { "clinvert", "videoconvert ! video/x-raw,format=RGB", HALF,
                                 "videoscale ! video/x-raw,width=100,height=60",
                                 "clsplit ! clmerge" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstSample) out = support_process (chains[i], CAPS, new_frame_with_points ());
    assert_own_data (out, "catdog");
  }

  GstBuffer *cropped = new_frame_with_points ();
  add_crop (cropped, 40, 20, 100, 60);
  g_autoptr (GstSample) out =
      support_process ("clinvert", support_video_caps ("GRAY8", 100, 60), cropped);
  assert_own_data (out, "dog");
}
GST_END_TEST

GST_START_TEST (test_a_column_of_the_wrong_size_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clinvert ! appsink");
  const gsize sizes[] = { 4, 5, 0 };
  g_autoptr (GBytes) bytes = g_bytes_new_static ("12345", sizes[__i__]);
  GstBuffer *buffer = new_frame_with_points ();
  const char *name = __i__ ? "label" : "descriptor";

  gst_structure_set (support_meta_fields (buffer, GST_CL_KEYPOINT_META_NAME),
                     support_printf ("column-%s", name), G_TYPE_BYTES, bytes, NULL);
  support_push (p, "in", CAPS, buffer);
  support_expect_error (p, name, "2 points", NULL);
}
GST_END_TEST

GST_START_TEST (test_keypoints_of_another_picture_are_not_relabelled)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clinvert ! clkeypointoverlay ! appsink");
  GstBuffer *buffer = new_frame ();

  gst_cl_buffer_set_keypoints (buffer, &(GstClKeypoint){ .x = 1 }, 1, 640, 480);
  support_push (p, "in", CAPS, buffer);
  support_expect_error (p, "640x480", "200x120", NULL);
}
GST_END_TEST

GST_START_TEST (test_the_application_may_register_the_meta_first)
{
  static const gchar *tags[] = { NULL };

  /* With CK_FORK=no an earlier test has registered it already. */
  if (!gst_meta_get_info (GST_CL_KEYPOINT_META_NAME))
    gst_meta_register_custom (GST_CL_KEYPOINT_META_NAME, tags, NULL, NULL, NULL);
  g_autoptr (GstSample) out = support_process (HALF, CAPS, new_frame_with_points ());
  assert_own_data (out, "catdog");
}
GST_END_TEST

static void
assert_region (GstSample *sample, OclRect expected)
{
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));

  fail_unless (region && region->id == 7 &&
               gst_video_region_of_interest_meta_get_param (region, "score"));
  fail_unless (ocl_rect_equal ((OclRect){ region->x, region->y, region->w, region->h }, expected),
               "The region is %ux%u at (%u, %u)", region->w, region->h, region->x, region->y);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (gst_sample_get_buffer (sample), region->meta.info->api), 1);
}

GST_START_TEST (test_regions_follow_a_crop)
{
  GstBuffer *buffer = new_frame ();
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta (buffer, "face", 60, 40, 20, 100);

  region->id = 7;
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("score"));
  gst_buffer_add_video_region_of_interest_meta (buffer, "hidden", 0, 0, 10, 10);
  add_crop (buffer, 40, 20, 100, 60);
  g_autoptr (GstSample) out =
      support_process (__i__ ? "clconvert ! video/x-raw,width=50,height=30" : "clinvert",
                       support_video_caps ("GRAY8", 100, 60), buffer);
  assert_region (out, __i__ ? (OclRect){ 10, 10, 10, 20 } : (OclRect){ 20, 20, 20, 40 });
}
GST_END_TEST

GST_START_TEST (test_an_overlay_follows_a_letterbox)
{
  GstBuffer *buffer = new_frame ();
  g_autoptr (GstBuffer) pixels = gst_buffer_new_allocate (NULL, 4, NULL);

  gst_buffer_add_video_meta (pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);
  g_autoptr (GstVideoOverlayRectangle) given =
      gst_video_overlay_rectangle_new_raw (pixels, 40, 20, 60, 80, 0);
  g_autoptr (GstVideoOverlayComposition) overlay = gst_video_overlay_composition_new (given);
  gst_buffer_add_video_overlay_composition_meta (buffer, overlay);

  g_autoptr (GstSample) out = support_process (LETTERBOX, CAPS, buffer);
  GstVideoOverlayCompositionMeta *meta =
      gst_buffer_get_video_overlay_composition_meta (gst_sample_get_buffer (out));
  int x, y;
  guint width, height;
  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (meta->overlay, 0), &x, &y, &width, &height);
  fail_unless (x == 20 && y == 30 && width == 30 && height == 40);
  gst_video_overlay_rectangle_get_render_rectangle (given, &x, &y, &width, &height);
  fail_unless (x == 40 && width == 60, "The input's overlay was changed");
}
GST_END_TEST

static GstBuffer *
new_frame_with_geometry (void)
{
  GstBuffer *buffer = new_frame ();

  support_attach_camera (buffer,
                         &(OclCamera){ .matrix = ocl_matrix_scale_shift (300, 320, 99.5, 59.5),
                                       .width = 200,
                                       .height = 120 });
  support_attach_motion (
      buffer,
      &(OclMotion){ .found = TRUE, .matrix = ocl_matrix_scale_shift (1, 1, 8, -4), .inliers = 5 },
      200, 120);
  return buffer;
}

GST_START_TEST (test_camera_and_motion_follow_a_letterbox)
{
  g_autoptr (GstSample) out = support_process (LETTERBOX, CAPS, new_frame_with_geometry ());
  GstClFrameMotion motion;
  GstClCamera camera;

  assert_ok (gst_cl_buffer_get_camera (gst_sample_get_buffer (out), &camera, &error));
  assert_ok (gst_cl_buffer_get_motion (gst_sample_get_buffer (out), &motion, &error));
  fail_unless (camera.width == 100 && camera.height == 100 && !camera.has_pose);
  fail_unless (camera.matrix[0] == 150 && camera.matrix[4] == 160 && camera.matrix[2] == 49.5 &&
               camera.matrix[5] == 49.5);
  fail_unless (motion.found && motion.model == GST_CL_MOTION_TRANSLATION && motion.inliers == 5);
  fail_unless (motion.matrix[2] == 4 && motion.matrix[5] == -2);
}
GST_END_TEST

GST_START_TEST (test_a_camera_follows_a_later_crop)
{
  g_autoptr (GstBuffer) buffer = new_frame_with_geometry ();
  GstClCamera camera;

  add_crop (buffer, 40, 20, 100, 60);
  assert_ok (gst_cl_buffer_get_camera (buffer, &camera, &error));
  fail_unless (camera.width == 100 && camera.matrix[2] == 59.5 && camera.matrix[5] == 39.5);
}
GST_END_TEST

GST_START_TEST (test_a_malformed_camera_or_motion_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clinvert ! appsink");
  GstBuffer *buffer = new_frame_with_geometry ();

  gst_structure_set (
      support_meta_fields (buffer, __i__ ? GST_CL_CAMERA_META_NAME : GST_CL_MOTION_META_NAME),
      "matrix", G_TYPE_STRING, "none", NULL);
  support_push (p, "in", CAPS, buffer);
  support_expect_error (p, __i__ ? "camera meta" : "motion meta", "matrix", NULL);
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 24, 0)
/* The number of points decides how the base64 text of the records and of a column ends. */
GST_START_TEST (test_metas_survive_serialisation)
{
  const char *const names[] = { GST_CL_KEYPOINT_META_NAME, GST_CL_MOTION_META_NAME,
                                GST_CL_CAMERA_META_NAME };
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (NULL, __i__, 200, 120);
  g_autoptr (GstBuffer) received = gst_buffer_new ();
  GstBuffer *buffer = new_frame_with_geometry ();

  for (guint i = 0; i < set->count; i++)
    set->points[i] = (OclKeypoint){ .x = 0.1F + (float) i, .y = 7, .id = G_MAXUINT64 - i };
  ocl_keypoints_set_column (set, "label", "abcde", 1);
  ocl_keypoints_add_column (set, OCL_COLUMN_MATCH);
  support_attach_keypoints (buffer, set);
  g_autoptr (GstSample) out = support_process (LETTERBOX, CAPS, buffer);
  GstBuffer *sent = gst_sample_get_buffer (out);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (GByteArray) wire = g_byte_array_new ();
    guint32 consumed;
    fail_unless (
        gst_meta_serialize_simple ((GstMeta *) gst_buffer_get_custom_meta (sent, names[i]), wire));
    fail_unless (gst_meta_deserialize (received, wire->data, wire->len, &consumed) != NULL);

    const GstStructure *before = support_meta_fields (sent, names[i]);
    const GstStructure *after = support_meta_fields (received, names[i]);
    for (int f = 0; f < gst_structure_n_fields (before); f++) {
      const char *field = gst_structure_nth_field_name (before, f);
      const GValue *a = gst_structure_get_value (before, field);
      const GValue *b = gst_structure_get_value (after, field);
      fail_unless (b && (G_VALUE_HOLDS (a, G_TYPE_BYTES)
                             ? g_bytes_equal (g_value_get_boxed (a), g_value_get_boxed (b))
                             : gst_value_compare (a, b) == GST_VALUE_EQUAL),
                   "%s of %s has changed", field, names[i]);
    }
  }
}
GST_END_TEST
#endif

static Suite *
metas_suite (void)
{
  Suite *suite = suite_create ("metas");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_an_applications_fields_and_columns_survive);
  tcase_add_loop_test (tcase, test_a_column_of_the_wrong_size_is_an_error, 0, 3);
  tcase_add_test (tcase, test_keypoints_of_another_picture_are_not_relabelled);
  tcase_add_test (tcase, test_the_application_may_register_the_meta_first);
  tcase_add_loop_test (tcase, test_regions_follow_a_crop, 0, 2);
  tcase_add_test (tcase, test_an_overlay_follows_a_letterbox);
  tcase_add_test (tcase, test_camera_and_motion_follow_a_letterbox);
  tcase_add_test (tcase, test_a_camera_follows_a_later_crop);
  tcase_add_loop_test (tcase, test_a_malformed_camera_or_motion_is_an_error, 0, 2);
#if GST_CHECK_VERSION(1, 24, 0)
  tcase_add_loop_test (tcase, test_metas_survive_serialisation, 0, 6);
#endif
  return suite;
}

GST_CHECK_MAIN (metas)
