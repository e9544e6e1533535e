#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define VIDEO support_video_caps ("GRAY8", 16, 8)
#define PHOTO support_video_caps ("RGB", 12, 20)
#define ALONE "appsrc name=in ! clmatch name=m ! appsink name=out"
#define WITH_REFERENCE ALONE " appsrc name=photo ! m.reference"

/* A point for each character, at (its index, @y). Equal letters have equal descriptors, and a
 * capital differs from its small letter in one bit. Other pairs differ in 8 bits or more. */
static OclKeypoints *
spell (const char *caps, const char *letters, int y)
{
  g_autoptr (RefImage) image = support_blank_frame (caps);
  OclKeypoints *keypoints = ocl_keypoints_new (NULL, strlen (letters), image->width, image->height);
  OclDescriptor *descriptors = ocl_keypoints_add_column (keypoints, OCL_COLUMN_DESCRIPTOR);

  for (guint i = 0; i < keypoints->count; i++) {
    keypoints->points[i] = (OclKeypoint){ .x = (float) i, .y = (float) y };
    descriptors[i].bytes[g_ascii_tolower (letters[i]) - 'a'] = 0xff;
    descriptors[i].bytes[31] = g_ascii_isupper (letters[i]) ? 1 : 0;
  }
  return keypoints;
}

/* @keypoints may be NULL. */
static GstBuffer *
new_frame (const char *caps, const OclKeypoints *keypoints, int index)
{
  g_autoptr (RefImage) image = support_blank_frame (caps);
  GstBuffer *buffer = support_stamp (support_pack (image, caps, SUPPORT_WHOLE), index);

  if (keypoints)
    support_attach_keypoints (buffer, keypoints);
  return buffer;
}

static void
push (SupportPipeline *p, const char *source, const char *caps, const char *letters, int index)
{
  g_autoptr (OclKeypoints) keypoints = spell (caps, letters, index);
  support_push (p, source, caps, new_frame (caps, keypoints, index));
}

/* @indices has a digit for each point's match, or '-'. All matches lie in frame number @frame. */
static void
expect (SupportPipeline *p, const char *indices, int frame, int match_width)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (OclKeypoints) keypoints = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclMatch *matches = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);
  g_autofree char *found = g_malloc0 (keypoints->count + 1);

  fail_unless (matches && ocl_keypoints_find_column (keypoints, OCL_COLUMN_DESCRIPTOR));
  for (guint i = 0; i < keypoints->count; i++) {
    found[i] = (char) (isnan (matches[i].x) ? '-' : '0' + (int) matches[i].x);
    fail_unless (isnan (matches[i].x) || matches[i].y == frame);
  }
  fail_unless_equals_string (found, indices);
  fail_unless_equals_int (keypoints->match_width, match_width);
}

GST_START_TEST (test_a_photo_serves_a_whole_video_and_is_uploaded_once)
{
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);

  for (int i = 0; i < 5; i++)
    push (p, "in", VIDEO, "cxA", i);
  support_push_eos (p, "in");
  push (p, "photo", PHOTO, "abcd", 0);
  support_push_eos (p, "photo");
  for (int i = 0; i < 5; i++)
    expect (p, "2-0", 0, 12);
  support_expect_eos (p, "out");
  fail_unless_equals_uint64 (support_stats (p, "m").uploaded_bytes,
                             (4 + 5 * 3) * sizeof (OclDescriptor));
}
GST_END_TEST

GST_START_TEST (test_uses_the_latest_reference)
{
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);

  push (p, "photo", PHOTO, "ab", 1);
  push (p, "photo", VIDEO, "ba", 3);
  push (p, "photo", PHOTO, "", 4);
  for (int i = 0; i < 5; i++)
    push (p, "in", VIDEO, "ab", i);
  expect (p, "--", 0, 0);
  expect (p, "01", 1, 12);
  expect (p, "01", 1, 12);
  expect (p, "10", 3, 16);
  expect (p, "--", 4, 12);
}
GST_END_TEST

GST_START_TEST (test_without_a_reference_it_uses_the_previous_frame)
{
  g_autoptr (SupportPipeline) p = support_pipeline_new (ALONE);

  for (int round = 0; round < 2; round++) {
    support_set_state (p, GST_STATE_PLAYING);
    push (p, "in", VIDEO, "abc", 0);
    push (p, "in", VIDEO, "cab", 1);
    push (p, "in", VIDEO, "", 2);
    push (p, "in", VIDEO, "ab", 3);
    expect (p, "---", 0, 0);
    expect (p, "201", 0, 0);
    expect (p, "", 1, 0);
    expect (p, "--", 2, 0);
    support_set_state (p, GST_STATE_READY);
  }
}
GST_END_TEST

GST_START_TEST (test_the_previous_frame_is_stretched_to_a_new_size)
{
  g_autoptr (SupportPipeline) p = support_launch (ALONE);

  push (p, "in", VIDEO, "ab", 1);
  push (p, "in", support_video_caps ("GRAY8", 48, 24), "ba", 2);
  expect (p, "--", 0, 0);
  expect (p, "41", 4, 0);
}
GST_END_TEST

GST_START_TEST (test_a_reference_with_few_features_is_named_once)
{
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);

  push (p, "photo", PHOTO, "ab", 0);
  support_push_eos (p, "photo");
  for (int i = 0; i < 2; i++) {
    push (p, "in", VIDEO, "ba", i);
    expect (p, "10", 0, 12);
  }
  support_expect_warning (p, "12x20 reference has only 2 features");
  fail_unless_equals_int (support_count_messages (p, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static void
expect_shape (SupportPipeline *p, int width, int par_n)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless_equals_int (info.width, width);
  fail_unless (info.par_n == par_n && info.par_d == 1, "the pixels are %d/%d", info.par_n,
               info.par_d);
}

GST_START_TEST (test_a_warp_has_the_shape_of_what_was_matched)
{
  const char *wide = support_printf ("%s,pixel-aspect-ratio=3/1", VIDEO);
  g_autoptr (SupportPipeline) alone =
      support_launch ("appsrc name=in ! clmatch ! clmotion ! clwarp ! appsink name=out");

  push (alone, "in", wide, "ab", 0);
  push (alone, "in", support_video_caps ("GRAY8", 48, 24), "ab", 1);
  expect_shape (alone, 16, 3);
  expect_shape (alone, 48, 1);

  for (int par_n = 1; par_n <= 2; par_n++) {
    g_autoptr (SupportPipeline) p =
        support_launch ("appsrc name=in ! m.sink appsrc name=photo ! m.reference "
                        "clmatch name=m ! clmotion ! clwarp ! appsink name=out");
    push (p, "photo", support_printf ("%s,pixel-aspect-ratio=%d/1", PHOTO, par_n), "ab", 0);
    support_push_eos (p, "photo");
    push (p, "in", wide, "ab", 0);
    expect_shape (p, 12, par_n);
  }
}
GST_END_TEST

GST_START_TEST (test_properties_apply_while_playing)
{
  static const struct {
    const char *property, *value, *indices;
  } steps[] = { { "ratio", "0.8", "00--" },
                { "ratio", "1", "0010" },
                { "max-distance", "1", "001-" },
                { "cross-check", "true", "-01-" } };
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);

  push (p, "photo", PHOTO, "abb", 0);
  support_push_eos (p, "photo");
  for (int i = 0; i < (int) G_N_ELEMENTS (steps); i++) {
    support_set (p, "m", steps[i].property, steps[i].value);
    push (p, "in", VIDEO, "Aabx", i);
    expect (p, steps[i].indices, 0, 12);
  }
}
GST_END_TEST

static const char *const sources[] = { "in", "photo" };
static const char *const pads[] = { "pad sink", "pad reference" };

GST_START_TEST (test_input_without_descriptors_names_clorb)
{
  for (int has_points = 0; has_points < 2; has_points++) {
    g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);
    g_autoptr (OclKeypoints) corners = has_points ? ocl_keypoints_new (NULL, 3, 16, 8) : NULL;

    push (p, sources[1 - __i__], VIDEO, "ab", 0);
    support_push (p, sources[__i__], VIDEO, new_frame (VIDEO, corners, 0));
    support_expect_error (p, "clorb", pads[__i__], NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_descriptors_of_another_length_are_named)
{
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);
  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_new (NULL, 1, 16, 8);
  g_autoptr (GBytes) longer = g_bytes_new_take (g_malloc0 (61), 61);
  GstBuffer *buffer = new_frame (VIDEO, keypoints, 0);

  gst_structure_set (support_meta_fields (buffer, "GstClKeypointMeta"), "column-descriptor",
                     G_TYPE_BYTES, longer, NULL);
  push (p, sources[1 - __i__], VIDEO, "ab", 0);
  support_push (p, sources[__i__], VIDEO, buffer);
  support_expect_error (p, "descriptor", "61 bytes", "32 bytes", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_reference_that_ends_empty_is_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch (WITH_REFERENCE);

  support_push_eos (p, "photo");
  push (p, "in", VIDEO, "ab", 0);
  support_expect_error (p, "reference ended", NULL);
}
GST_END_TEST

static guint
count_exact_matches (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (OclKeypoints) keypoints = support_get_keypoints (gst_sample_get_buffer (sample));
  const OclMatch *matches = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);
  guint count = 0;

  for (guint i = 0; i < keypoints->count; i++)
    count += matches[i].x == keypoints->points[i].x && matches[i].distance == 0;
  return count;
}

#define DECODED "filesrc location=%s/camera.png ! decodebin ! "

GST_START_TEST (test_a_decoded_photo_outlasts_seeks)
{
  const char *data = g_getenv ("GST_CL_TEST_DATA");
  g_autoptr (SupportPipeline) p =
      support_launch (DECODED "imagefreeze is-live=%d ! clorb ! m.sink " DECODED
                              "clorb ! m.reference clmatch name=m ! appsink name=out max-buffers=1",
                      data, __i__, data);

  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 2; i++)
      fail_unless (count_exact_matches (p) > 450);
    if (__i__ == 0)
      support_seek (p, round % 2 ? 0 : 300);
  }
}
GST_END_TEST

GST_START_TEST (test_a_seek_forgets_the_previous_frame)
{
  g_autoptr (SupportPipeline) p =
      support_launch (DECODED "imagefreeze ! clorb ! clmatch ! appsink name=out max-buffers=1",
                      g_getenv ("GST_CL_TEST_DATA"));

  for (int round = 0; round < 2; round++) {
    fail_unless_equals_int (count_exact_matches (p), 0);
    fail_unless (count_exact_matches (p) > 450);
    support_seek (p, 100);
  }
}
GST_END_TEST

GST_START_TEST (test_tags_pass_through)
{
  g_autoptr (SupportPipeline) p = support_launch (ALONE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "out"), "sink");

  push (p, "in", VIDEO, "a", 0);
  expect (p, "-", 0, 0);
  gst_element_send_event (
      support_element (p, "in"),
      gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  /* appsrc sends the event ahead of one of these. */
  for (int i = 1; i < 3; i++) {
    push (p, "in", VIDEO, "b", i);
    gst_sample_unref (support_pull (p, "out"));
  }
  g_autoptr (GstEvent) tags = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, 0);
  fail_unless (tags != NULL);
}
GST_END_TEST

static Suite *
match_suite (void)
{
  Suite *suite = suite_create ("match");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_a_photo_serves_a_whole_video_and_is_uploaded_once);
  tcase_add_test (tcase, test_uses_the_latest_reference);
  tcase_add_test (tcase, test_without_a_reference_it_uses_the_previous_frame);
  tcase_add_test (tcase, test_the_previous_frame_is_stretched_to_a_new_size);
  tcase_add_test (tcase, test_a_reference_with_few_features_is_named_once);
  tcase_add_test (tcase, test_a_warp_has_the_shape_of_what_was_matched);
  tcase_add_test (tcase, test_properties_apply_while_playing);
  tcase_add_loop_test (tcase, test_input_without_descriptors_names_clorb, 0, 2);
  tcase_add_loop_test (tcase, test_descriptors_of_another_length_are_named, 0, 2);
  tcase_add_test (tcase, test_a_reference_that_ends_empty_is_an_error);
  tcase_add_loop_test (tcase, test_a_decoded_photo_outlasts_seeks, 0, 2);
  tcase_add_test (tcase, test_a_seek_forgets_the_previous_frame);
  tcase_add_test (tcase, test_tags_pass_through);
  return suite;
}

GST_CHECK_MAIN (match)
