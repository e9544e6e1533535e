#include "gst/cl/cl.h"
#include "tests/support/pipeline.h"

#include <math.h>

#define CAPS support_video_caps ("I420", 768, 576)
#define CSV_HEADER "frame,pts,x,y,strength,level,id,age,dx,dy\n"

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
         "\"age\":9,\"dx\":-1,\"dy\":1.5}]}\n");
  expect_text (p, "{\"frame\":1,\"pts\":null,\"width\":768,\"height\":576,\"keypoints\":[]}\n");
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
    expect_text (p,
                 "1,40,12,40,0.125,0,0,0,0,0\n1,40,0.5,-0.25,3,2,18446744073709551615,9,-1,1.5\n");
    expect_text (p, "");
    expect_text (p, "3,,12,40,0.125,0,0,0,0,0\n");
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
  }
  push (p, many, G_N_ELEMENTS (many), 0);

  g_autofree char *text = pull_text (p);
  g_auto (GStrv) rows = g_strsplit (text + strlen (CSV_HEADER), "\n", -1);
  fail_unless_equals_int (g_strv_length (rows), G_N_ELEMENTS (many) + 1);
  for (gsize i = 0; i < G_N_ELEMENTS (many); i++) {
    float x = (float) g_ascii_strtod (rows[i] + strlen ("0,0,"), NULL);
    fail_unless (x == many[i].x && !signbit (x) == !signbit (many[i].x), "%s", rows[i]);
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
  return suite;
}

GST_CHECK_MAIN (keypointenc)
