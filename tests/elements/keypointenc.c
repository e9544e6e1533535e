#include "gst/cl/cl.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <gst/check/gstharness.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

#define CAPS support_video_caps ("I420", 768, 576)
#define CSV_HEADER "frame,pts,x,y,strength,level,id,age,dx,dy,time\n"

static const GstClKeypoint points[] = {
  { .x = 12, .y = 40, .strength = 0.125F },
  { 0.5F, -0.25F, 3, .level = 2, .id = G_MAXUINT64, .dx = -1, .dy = 1.5F, .age = 9 },
};

/* The frame has no pixels, since none may be read. */
static void
push (SupportPipeline *p, const GstClKeypoint *keypoints, guint count, GstClockTime pts)
{
  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = pts;
  fail_unless (gst_cl_buffer_set_keypoints (buffer, keypoints, count, 768, 576));
  support_push (p, "in", CAPS, buffer);
}

static char *
pull_text (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  gsize size = gst_buffer_get_size (gst_sample_get_buffer (sample));
  char *text = g_malloc0 (size + 1);

  gst_buffer_extract (gst_sample_get_buffer (sample), 0, text, size);
  return text;
}

static void
expect_text (SupportPipeline *p, const char *expected)
{
  g_autofree char *text = pull_text (p);
  fail_unless_equals_string (text, expected);
}

GST_START_TEST (test_json_needs_no_device)
{
  g_setenv ("GST_CL_DEVICE", "no such device", TRUE);
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc ! appsink name=out");

  push (p, points, 2, 40);
  push (p, NULL, 0, GST_CLOCK_TIME_NONE);
  expect_text (
      p, "{\"frame\":0,\"pts\":40,\"width\":768,\"height\":576,\"keypoints\":["
         "{\"x\":12,\"y\":40,\"strength\":0.125,\"level\":0,\"id\":0,\"age\":0,\"dx\":0,\"dy\":0},"
         "{\"x\":0.5,\"y\":-0.25,\"strength\":3,\"level\":2,\"id\":18446744073709551615,"
         "\"age\":9,\"dx\":-1,\"dy\":1.5}],\"time\":40}\n");
  expect_text (
      p,
      "{\"frame\":1,\"pts\":null,\"width\":768,\"height\":576,\"keypoints\":[],\"time\":null}\n");
}
GST_END_TEST

GST_START_TEST (test_csv_has_one_header_a_run)
{
  g_autoptr (SupportPipeline) p =
      support_pipeline_new ("appsrc name=in ! clkeypointenc ! text/csv ! appsink name=out");

  for (int run = 0; run < 2; run++) {
    support_set_state (p, GST_STATE_PLAYING);
    push (p, NULL, 0, 0);
    push (p, points, 2, 40);
    push (p, NULL, 0, 80);
    push (p, points, 1, GST_CLOCK_TIME_NONE);
    expect_text (p, CSV_HEADER);
    expect_text (
        p, "1,40,12,40,0.125,0,0,0,0,0,40\n1,40,0.5,-0.25,3,2,18446744073709551615,9,-1,1.5,40\n");
    expect_text (p, "");
    expect_text (p, "3,,12,40,0.125,0,0,0,0,0,\n");
    support_set_state (p, GST_STATE_READY);
  }
}
GST_END_TEST

GST_START_TEST (test_numbers_read_back_to_the_same_bits)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc ! text/csv ! appsink name=out");
  GstClKeypoint many[2000] = {
    { .x = -0.0F }, { .x = G_MAXFLOAT }, { .x = 1e-45F }, { .x = 1e9F }
  };

  for (gsize i = 4; i < G_N_ELEMENTS (many); i++) {
    guint32 bits = g_rand_int (support_rand ());
    memcpy (&many[i].x, &bits, sizeof bits);
    if (!isfinite (many[i].x))
      many[i].x = 1;
    if (i % 2)
      many[i].x = (float) (pow (10, support_random_double (-5, 10)) * (i % 3 ? 1 : -1));
    if (i % 16 == 0)
      many[i].x = nextafterf (powf (10, (float) support_random_int (-5, 9)), i % 32 ? 0 : INFINITY);
  }
  push (p, many, G_N_ELEMENTS (many), 0);

  g_autofree char *text = pull_text (p);
  g_auto (GStrv) rows = g_strsplit (text + strlen (CSV_HEADER), "\n", -1);
  fail_unless_equals_int (g_strv_length (rows), G_N_ELEMENTS (many) + 1);
  for (gsize i = 0; i < G_N_ELEMENTS (many); i++) {
    float x = (float) g_ascii_strtod (rows[i] + strlen ("0,0,"), NULL);
    fail_unless (x == many[i].x && !signbit (x) == !signbit (many[i].x), "%s", rows[i]);
    fail_unless (g_str_has_prefix (rows[i], support_printf ("0,0,%.9g,", many[i].x)), "%s",
                 rows[i]);
  }
}
GST_END_TEST

GST_START_TEST (test_json_has_no_word_for_nan)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc ! appsink name=out");

  push (p, &(GstClKeypoint){ NAN, INFINITY, .strength = -INFINITY }, 1, 0);
  g_autofree char *text = pull_text (p);
  fail_unless (strstr (text, "\"x\":null,\"y\":null,\"strength\":null") != NULL, "%s", text);
}
GST_END_TEST

GST_START_TEST (test_a_frame_with_no_meta_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! clkeypointenc ! appsink");

  support_push (p, "in", CAPS, gst_buffer_new ());
  support_expect_error (p, "clharris", NULL);
}
GST_END_TEST

/* Two points with every column, of which the second has no match. */
static GstBuffer *
new_frame_with_columns (void)
{
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (NULL, 2, 768, 576);
  GstBuffer *buffer = gst_buffer_new ();

  *(guint8 *) ocl_keypoints_add_column (set, OCL_COLUMN_INLIER) = 1;
  *(float *) ocl_keypoints_add_column (set, OCL_COLUMN_DEPTH) = 2.5F;
  *(OclMatch *) ocl_keypoints_add_column (set, OCL_COLUMN_MATCH) = (OclMatch){ 7, 8, 9 };
  *(OclRay *) ocl_keypoints_add_column (set, OCL_COLUMN_RAY) = (OclRay){ -0.5F, 0.25F };
  *(OclDescriptor *) ocl_keypoints_add_column (set, OCL_COLUMN_DESCRIPTOR) =
      (OclDescriptor){ { 0x1f, [31] = 0xa0 } };
  *(float *) ocl_keypoints_add_column (set, OCL_COLUMN_SIZE) = 31;
  *(float *) ocl_keypoints_add_column (set, OCL_COLUMN_ANGLE) = 90;
  ocl_keypoints_set_column (set, "own", "ab", 1);
  support_attach_keypoints (buffer, set);
  return buffer;
}

#define ZEROS "000000000000000000000000000000000000000000000000000000000000"

GST_START_TEST (test_columns_follow_the_released_keys)
{
  g_autoptr (SupportPipeline) json =
      support_launch ("appsrc name=in ! clkeypointenc ! appsink name=out");
  g_autoptr (SupportPipeline) csv =
      support_launch ("appsrc name=in ! clkeypointenc ! text/csv ! appsink name=out");

  support_push (json, "in", CAPS, new_frame_with_columns ());
  g_autofree char *text = pull_text (json);
  fail_unless (strstr (text, "\"dy\":0,\"angle\":90,\"size\":31,\"descriptor\":\"1f" ZEROS "a0\","
                             "\"ux\":-0.5,\"uy\":0.25,\"match_x\":7,\"match_y\":8,"
                             "\"match_distance\":9,\"depth\":2.5,\"inlier\":true},{") != NULL,
               "%s", text);
  fail_unless (strstr (text, "\"match_distance\":null,\"depth\":null,\"inlier\":false}]") != NULL,
               "%s", text);

  support_push (csv, "in", CAPS, new_frame_with_columns ());
  push (csv, points, 1, 40);
  expect_text (csv, "frame,pts,x,y,strength,level,id,age,dx,dy,time,angle,size,descriptor,ux,uy,"
                    "match_x,match_y,match_distance,depth,inlier\n"
                    "0,,0,0,0,0,0,0,0,0,,90,31,1f" ZEROS "a0,-0.5,0.25,7,8,9,2.5,true\n"
                    "0,,0,0,0,0,0,0,0,0,,,,00" ZEROS "00,,,,,,,false\n");
  expect_text (csv, "1,40,12,40,0.125,0,0,0,0,0,40,,,,,,,,,,\n");
}
GST_END_TEST

GST_START_TEST (test_a_column_that_misses_the_header_is_a_warning)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc ! text/csv ! appsink name=out");

  push (p, NULL, 0, 0);
  support_push (p, "in", CAPS, new_frame_with_columns ());
  support_expect_warning (p, "angle");
}
GST_END_TEST

/* An MP4 with B-frames starts its segment two frames late. */
GST_START_TEST (test_time_is_the_stream_time)
{
  g_autoptr (GstHarness) harness = gst_harness_new ("clkeypointenc");
  GstBuffer *buffer = gst_buffer_new ();
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 80;
  gst_harness_set_src_caps_str (harness, CAPS);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  GST_BUFFER_PTS (buffer) = 80;
  gst_cl_buffer_set_keypoints (buffer, NULL, 0, 768, 576);

  const char expected[] =
      "{\"frame\":0,\"pts\":80,\"width\":768,\"height\":576,\"keypoints\":[],\"time\":0}\n";
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (harness, buffer);
  gst_check_buffer_data (out, expected, strlen (expected));
}
GST_END_TEST

static void
push_motions (SupportPipeline *p)
{
  const OclMotion motions[] = {
    { .model = OCL_MOTION_AFFINE },
    { .model = OCL_MOTION_AFFINE,
      .found = TRUE,
      .matrix = { { 1, 0, 0.1, 0, 1, -2, 0, 0, 1 } },
      .inliers = 12 },
    { .model = OCL_MOTION_ESSENTIAL,
      .found = TRUE,
      .matrix = { { 0, -1, 0, 1 } },
      .inliers = 9,
      .rotation = OCL_MATRIX_IDENTITY,
      .translation = { 0, 0, 1 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (motions); i++) {
    GstBuffer *buffer = gst_buffer_new ();
    GST_BUFFER_PTS (buffer) = i;
    gst_cl_buffer_set_keypoints (buffer, NULL, 0, 768, 576);
    support_attach_motion (buffer, &motions[i], 768, 576);
    support_push (p, "in", CAPS, buffer);
  }
}

GST_START_TEST (test_motion_in_json)
{
  const char *keypoints = __i__ ? "" : "\"keypoints\":[],";
  const char *motions[] = {
    "null",
    "{\"model\":\"affine\",\"matrix\":[1,0,0.10000000000000001,0,1,-2,0,0,1],\"inliers\":12}",
    ("{\"model\":\"essential\",\"matrix\":[0,-1,0,1,0,0,0,0,0],\"inliers\":9,"
     "\"rotation\":[1,0,0,0,1,0,0,0,1],\"translation\":[0,0,1]}"),
  };
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clkeypointenc %s ! appsink name=out", __i__ ? "content=motion" : "");

  push_motions (p);
  for (int i = 0; i < 3; i++)
    expect_text (
        p,
        support_printf (
            "{\"frame\":%d,\"pts\":%d,\"width\":768,\"height\":576,%s\"time\":%d,\"motion\":%s}\n",
            i, i, keypoints, i, motions[i]));
}
GST_END_TEST

GST_START_TEST (test_motion_in_csv)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! clkeypointenc content=motion ! text/csv ! appsink name=out");

  push_motions (p);
  expect_text (p, "frame,pts,time,model,inliers,m11,m12,m13,m21,m22,m23,m31,m32,m33,r11,r12,r13,"
                  "r21,r22,r23,r31,r32,r33,tx,ty,tz\n"
                  "0,0,0,,0,,,,,,,,,,,,,,,,,,,,,\n");
  expect_text (p, "1,1,1,affine,12,1,0,0.10000000000000001,0,1,-2,0,0,1,,,,,,,,,,,,\n");
  expect_text (p, "2,2,2,essential,9,0,-1,0,1,0,0,0,0,0,1,0,0,0,1,0,0,0,1,0,0,1\n");
  push (p, NULL, 0, 3);
  support_expect_error (p, "clmotion", NULL);
}
GST_END_TEST

/* Three frames with only a pose. The second was not tracked, and the third has no capture time. */
static void
push_poses (SupportPipeline *p)
{
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-unix");
  g_autoptr (GstStructure) model = gst_structure_from_string (
      "pose, width=(uint)768, height=(uint)576, origin-x=(uint)0, origin-y=(uint)0, "
      "rotation=<1.,0.,0.,0.,-1.,0.,0.,0.,-1.>, translation=<0.5,0.,-2.>, inliers=(uint)7, "
      "segment=(uint)1",
      NULL);

  for (int i = 0; i < 3; i++) {
    GstBuffer *buffer = gst_buffer_new ();
    GstStructure *fields =
        gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, "GstClPoseMeta"));

    for (int n = 0; n < gst_structure_n_fields (model); n++) {
      const char *name = gst_structure_nth_field_name (model, n);
      gst_structure_set_value (fields, name, gst_structure_get_value (model, name));
    }
    gst_structure_set (fields, "tracking", G_TYPE_BOOLEAN, i != 1, NULL);
    GST_BUFFER_PTS (buffer) = i;
    if (i < 2)
      gst_buffer_add_reference_timestamp_meta (buffer, clock, 1403636579003555584 + i, 0);
    support_push (p, "in", CAPS, buffer);
  }
}

GST_START_TEST (test_poses_and_capture_times)
{
  static const char *const cases[][4] = {
    { "content=trajectory", "1403636579.003555584 0.5 0 -2 1 0 0 0\n", "",
      "0.000000002 0.5 0 -2 1 0 0 0\n" },
    { "content=trajectory ! text/csv",
      ("frame,pts,time,r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz,inliers,tracking,segment,"
       "capture_time\n0,0,0,1,0,0,0,-1,0,0,0,-1,0.5,0,-2,7,true,1,1403636579003555584\n"),
      "1,1,1,1,0,0,0,-1,0,0,0,-1,0.5,0,-2,7,false,1,1403636579003555585\n",
      "2,2,2,1,0,0,0,-1,0,0,0,-1,0.5,0,-2,7,true,1,\n" },
    { "", ("{\"frame\":0,\"pts\":0,\"width\":768,\"height\":576,\"time\":0,\"pose\":{\"rotation\":"
           "[1,0,0,0,-1,0,0,0,-1],\"translation\":[0.5,0,-2],\"inliers\":7,\"tracking\":true,"
           "\"segment\":1},\"capture_time\":1403636579003555584}\n") },
  };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc %s ! appsink name=out", cases[__i__][0]);

  push_poses (p);
  for (int i = 1; i < 4 && cases[__i__][i]; i++)
    expect_text (p, cases[__i__][i]);
  push (p, NULL, 0, 3);
  if (__i__ < 2)
    support_expect_error (p, "clodometry", NULL);
}
GST_END_TEST

GST_START_TEST (test_capture_time_ends_a_keypoint_row)
{
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-ntp");
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clkeypointenc ! text/csv ! appsink name=out");
  GstBuffer *buffer = gst_buffer_new ();

  if (__i__) {
    push (p, NULL, 0, 0);
    expect_text (p, CSV_HEADER);
  }
  gst_cl_buffer_set_keypoints (buffer, points, 1, 768, 576);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 99, 0);
  support_push (p, "in", CAPS, buffer);
  if (__i__) {
    expect_text (p, "1,,12,40,0.125,0,0,0,0,0,\n");
    support_expect_warning (p, "capture_time");
  } else {
    expect_text (p, "frame,pts,x,y,strength,level,id,age,dx,dy,time,capture_time\n"
                    "0,,12,40,0.125,0,0,0,0,0,,99\n");
  }
}
GST_END_TEST

static Suite *
keypointenc_suite (void)
{
  Suite *suite = suite_create ("keypointenc");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_json_needs_no_device);
  tcase_add_test (tcase, test_csv_has_one_header_a_run);
  tcase_add_test (tcase, test_numbers_read_back_to_the_same_bits);
  tcase_add_test (tcase, test_json_has_no_word_for_nan);
  tcase_add_test (tcase, test_a_frame_with_no_meta_is_an_error);
  tcase_add_test (tcase, test_columns_follow_the_released_keys);
  tcase_add_test (tcase, test_a_column_that_misses_the_header_is_a_warning);
  tcase_add_test (tcase, test_time_is_the_stream_time);
  tcase_add_loop_test (tcase, test_motion_in_json, 0, 2);
  tcase_add_test (tcase, test_motion_in_csv);
  tcase_add_loop_test (tcase, test_poses_and_capture_times, 0, 3);
  tcase_add_loop_test (tcase, test_capture_time_ends_a_keypoint_row, 0, 2);
  return suite;
}

GST_CHECK_MAIN (keypointenc)
