#include "gst/cl/gstcltagmeta.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"
#include "tests/support/tagscenes.h"

#define WIDTH 200
#define HEIGHT 120
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define CAMERA "clundistort remap=false intrinsics=<200,200,100,60>"

/* An AprilTag 0.5 m away if it is 0.12 m wide, and an ArUco marker. */
#define LEFT support_place_tag (OCL_TAG_36H11, 42, 50, 60, 48, 90)
#define RIGHT support_place_tag (OCL_TAG_ARUCO_5X5, 70, 150, 60, 49, 10)

static RefImage *
new_picture (guint64 flipped)
{
  RefImage *picture = ref_image_new_gray (WIDTH, HEIGHT);
  OclTag left = LEFT, right = RIGHT;

  support_fill_rect (picture, (RefRect){ 0, 0, WIDTH, HEIGHT }, 128);
  support_paint_tag (picture, &left, flipped);
  support_paint_tag (picture, &right, 0);
  return picture;
}

static GstSample *
process (const char *chain, guint64 flipped)
{
  g_autoptr (RefImage) picture = new_picture (flipped);
  return support_process (chain, GRAY,
                          support_stamp (support_pack (picture, GRAY, SUPPORT_VIEW), 3));
}

static GPtrArray *
get_tags (GstSample *sample, guint count)
{
  GPtrArray *tags;

  assert_ok (tags = gst_cl_buffer_get_tags (gst_sample_get_buffer (sample), &error));
  fail_unless_equals_int (tags->len, count);
  return tags;
}

static GPtrArray *
find (const char *chain, guint count)
{
  g_autoptr (GstSample) out = process (chain, 0);
  return get_tags (out, count);
}

static void
assert_tag (const GstClTag *tag, OclTag truth, OclMatrix mapping)
{
  fail_unless_equals_int (tag->id, truth.id);
  fail_unless_equals_string (tag->family, truth.family->name);
  for (int i = 0; i < 4; i++) {
    OclPoint corner = ocl_matrix_apply (&mapping, truth.corners[i]);
    fail_unless (hypot (tag->corners[2 * i] - corner.x, tag->corners[2 * i + 1] - corner.y) < 0.1,
                 "corner %d is at %g, %g", i, tag->corners[2 * i], tag->corners[2 * i + 1]);
  }
}

static void
assert_left_pose (const GstClTag *tag)
{
  const double rotation[] = { 0, -1, 0, 1, 0, 0, 0, 0, 1 }, translation[] = { -0.125, 0, 0.5 };

  fail_unless (tag->has_pose && tag->size == 0.12 && tag->ambiguity < 0.2);
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (tag->rotation[i] - rotation[i]) < 0.01 &&
                 fabs (tag->translation[i / 3] - translation[i / 3]) < 0.001);
}

GST_START_TEST (test_frames_pass_with_their_tags)
{
  static const char *const formats[] = { "GRAY8", "NV12", "RGB", "GRAY16_LE" };
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cltag ! appsink name=out");
  g_autoptr (RefImage) gray = new_picture (0);

  for (int i = 0; i < (int) G_N_ELEMENTS (formats); i++) {
    const char *caps = support_video_caps (formats[i], WIDTH, HEIGHT);
    g_autoptr (RefImage) in = support_blank_frame (caps);
    for (int c = 0; c < (i == 2 ? 3 : 1); c++) {
      for (int at = 0; at < WIDTH * HEIGHT; at++)
        ref_image_set (in, c, at % WIDTH, at / WIDTH,
                       ref_image_get (gray, 0, at % WIDTH, at / WIDTH) * (i == 3 ? 257 : 1));
    }
    support_push (p, "in", caps, support_pack (in, caps, SUPPORT_VIEW));

    g_autoptr (GstSample) out = support_pull (p, "out");
    g_autoptr (GPtrArray) tags = get_tags (out, 1);
    support_assert_frame (out, in, caps);
    assert_tag (tags->pdata[0], LEFT, OCL_MATRIX_IDENTITY);
    fail_if (((GstClTag *) tags->pdata[0])->has_pose);
  }
}
GST_END_TEST

GST_START_TEST (test_properties_reach_the_search)
{
  g_autoptr (GPtrArray) inside = find ("cltag family=aruco-5x5 max-id=70 roi=<101,11,500,500>", 1);
  assert_tag (inside->pdata[0], RIGHT, OCL_MATRIX_IDENTITY);
  g_ptr_array_unref (find ("cltag family=aruco-5x5 max-id=69", 0));
  g_ptr_array_unref (find ("cltag roi=<101,0,99,120>", 0));

  g_autoptr (GstSample) two = process ("cltag", 0x10200), three = process ("cltag", 0x10204);
  g_autoptr (GstSample) allowed = process ("cltag max-hamming=3", 0x10204);
  g_autoptr (GPtrArray) with_two = get_tags (two, 1), with_three = get_tags (allowed, 1);
  g_ptr_array_unref (get_tags (three, 0));
  fail_unless_equals_int (((GstClTag *) with_two->pdata[0])->hamming, 2);
  fail_unless_equals_int (((GstClTag *) with_three->pdata[0])->hamming, 3);
  assert_tag (with_three->pdata[0], LEFT, OCL_MATRIX_IDENTITY);
}
GST_END_TEST

GST_START_TEST (test_later_elements_add_their_families_and_sizes)
{
  g_autoptr (GPtrArray) tags = find (
      CAMERA
      " ! cltag size=1 ! cltag family=aruco-5x5 ! cltag size=0.12 max-id=42 ! cltag max-id=41",
      2);

  assert_left_pose (tags->pdata[0]);
  assert_tag (tags->pdata[1], RIGHT, OCL_MATRIX_IDENTITY);
}
GST_END_TEST

GST_START_TEST (test_tags_follow_the_picture_and_keep_their_pose)
{
  g_autoptr (GPtrArray) turned = find (
      CAMERA " ! cltag size=0.12 ! clconvert video-direction=180 ! video/x-raw,width=100,height=60",
      1);
  assert_tag (turned->pdata[0], LEFT, ocl_matrix_scale_shift (-0.5, -0.5, 99.25, 59.25));
  assert_left_pose (turned->pdata[0]);

  g_autoptr (GPtrArray) shifted =
      find ("cltag ! cltag family=aruco-5x5 ! clwarp matrix=<1,0,-70,0,1,0>", 1);
  assert_tag (shifted->pdata[0], RIGHT, ocl_matrix_scale_shift (1, 1, -70, 0));

  g_autoptr (GPtrArray) turned_first =
      find (CAMERA " ! clconvert video-direction=180 ! cltag size=0.12", 1);
  assert_left_pose (turned_first->pdata[0]);
}
GST_END_TEST

static char *
encode (const char *chain)
{
  g_autoptr (GstSample) out = process (chain, 0);
  GstBuffer *buffer = gst_sample_get_buffer (out);
  char *text = g_malloc0 (gst_buffer_get_size (buffer) + 1);

  gst_buffer_extract (buffer, 0, text, gst_buffer_get_size (buffer));
  return text;
}

#define NUMBER "-?[0-9][-+.e0-9]*"
#define assert_matches(text, pattern)                                                              \
  fail_unless (g_regex_match_simple (pattern, text, 0, 0), "%s", text)

GST_START_TEST (test_json_and_csv)
{
  g_autofree char *json = encode (CAMERA " ! cltag size=0.12 ! clkeypointenc");
  assert_matches (
      json,
      "\"width\":200,\"height\":120,.*\"tags\":\\[{\"id\":42,\"family\":\"tag36h11\",\"hamming\":0,"
      "\"corners\":\\[\\[7[34][.0-9]*,3[56][.0-9]*\\](,\\[" NUMBER "," NUMBER "\\]){3}\\],"
      "\"rotation\":\\[(" NUMBER ",?){9}\\],\"translation\":\\[(" NUMBER
      ",?){3}\\],\"ambiguity\":" NUMBER "}\\]}\n$");

  g_autofree char *none = encode ("cltag family=tag25h9 ! clkeypointenc");
  assert_matches (none, "\"tags\":\\[\\]}\n$");

  g_autofree char *csv = encode (
      CAMERA " ! cltag family=aruco-5x5 ! cltag size=0.12 ! clkeypointenc content=tags ! text/csv");
  assert_matches (csv, "^frame,pts,time,id,family,hamming,x1,y1,(\\w+,){18}ambiguity\n"
                       "0,100000000,100000000,42,tag36h11,0(," NUMBER "){21}\n"
                       "0,100000000,100000000,70,aruco-5x5,0(," NUMBER "){8},{13}\n$");
}
GST_END_TEST

GST_START_TEST (test_messages_hold_the_documented_fields)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! cltag post-messages=true ! fakesink");
  g_autoptr (RefImage) picture = new_picture (0);
  double corners[8];
  guint id;

  support_push_frame (p, "in", GRAY, picture, 0);
  g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ELEMENT);
  const GValue *tags = gst_structure_get_value (gst_message_get_structure (message), "tags");
  fail_unless (gst_message_has_name (message, GST_CL_TAG_META_NAME));
  fail_unless_equals_int (gst_value_array_get_size (tags), 1);

  const GstStructure *tag = gst_value_get_structure (gst_value_array_get_value (tags, 0));
  support_get_numbers (tag, "corners", corners, 8);
  fail_unless (gst_structure_get_uint (tag, "id", &id) && id == 42 && fabs (corners[0] - 74) < 0.1);
}
GST_END_TEST

static gboolean
has_color (const RefImage *picture, int x, int y, guint rgb)
{
  guint found = 0;

  for (int c = 0; c < 3; c++)
    found = found << 8 | (guint) ref_image_get (picture, c, x, y);
  return found == rgb;
}

/* The tag's x points down and its y left. Its front faces away from the picture's middle. */
GST_START_TEST (test_the_overlay_draws_outline_id_and_axes)
{
  for (int has_pose = 0; has_pose < 2; has_pose++) {
    g_autoptr (GstSample) out =
        process (support_printf (CAMERA " ! cltag size=%s ! clconvert ! video/x-raw,format=RGB ! "
                                        "clkeypointoverlay color=0xffff00ff",
                                 has_pose ? "0.12" : "0"),
                 0);
    g_autoptr (RefImage) drawn = support_unpack (out);
    int in_label = 0;

    fail_unless (has_color (drawn, 50, 36, 0xff00ff) && has_color (drawn, 26, 70, 0xff00ff));
    fail_unless (has_color (drawn, 50, 75, 0xff0000) && has_color (drawn, 35, 60, 0x00ff80));
    fail_unless_equals_int (has_color (drawn, 45, 60, 0x4040ff), has_pose);
    for (int i = 0; i < 28 * HEIGHT; i++)
      in_label += has_color (drawn, 78 + i % 28, i / 28, 0xff00ff);
    fail_unless (in_label > 100);
  }
}
GST_END_TEST

GST_START_TEST (test_errors_name_their_cause)
{
  static const char *const cases[][2] = {
    { "cltag size=0.1", "clundistort" },
    { CAMERA " ! clconvert video-direction=horiz ! cltag size=0.1", "picture=frame" },
    { "cltag family=aruco-4x4 max-hamming=1", "max-hamming" },
    { "clkeypointenc content=tags", "cltag" },
  };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! %s ! fakesink", cases[__i__][0]);
  g_autoptr (RefImage) picture = new_picture (0);

  support_push_frame (p, "in", GRAY, picture, 0);
  support_expect_error (p, cases[__i__][1], NULL);
}
GST_END_TEST

GST_START_TEST (test_a_malformed_meta_is_refused)
{
#define TAG(rest) "m,tags=(structure)<[tag,id=(uint)1,hamming=(uint)0," rest ";]>"
#define SQUARE "family=tag16h5,corners=<0,0,9,0,9,9,0,9>"
  static const char *const cases[][2] = {
    { "m,tags=7", "array" },
    { "m,tags=<7>", "structure" },
    { TAG ("family=other"), "family" },
    { TAG ("family=tag16h5,corners=<1,2>"), "corners" },
    { TAG (SQUARE ",rotation=<1>"), "rotation" },
    { TAG (SQUARE ",rotation=<1,0,0,0,1,0,0,0,1>,translation=<0,0,1>"), "size" },
  };
  g_autoptr (GstSample) out = process ("cltag", 0);
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (out));

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstStructure) bad = gst_structure_from_string (cases[i][0], NULL);
    g_autoptr (GError) error = NULL;

    gst_structure_set_value (support_meta_fields (buffer, GST_CL_TAG_META_NAME), "tags",
                             gst_structure_get_value (bad, "tags"));
    fail_if (gst_cl_buffer_get_tags (buffer, &error));
    fail_unless (strstr (error->message, cases[i][1]), "%s", error->message);
  }
}
GST_END_TEST

static Suite *
tag_suite (void)
{
  Suite *suite = suite_create ("tag");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_frames_pass_with_their_tags);
  tcase_add_test (tcase, test_properties_reach_the_search);
  tcase_add_test (tcase, test_later_elements_add_their_families_and_sizes);
  tcase_add_test (tcase, test_tags_follow_the_picture_and_keep_their_pose);
  tcase_add_test (tcase, test_json_and_csv);
  tcase_add_test (tcase, test_messages_hold_the_documented_fields);
  tcase_add_test (tcase, test_the_overlay_draws_outline_id_and_axes);
  tcase_add_loop_test (tcase, test_errors_name_their_cause, 0, 4);
  tcase_add_test (tcase, test_a_malformed_meta_is_refused);
  return suite;
}

GST_CHECK_MAIN (tag)
