#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 96
#define GRAY support_video_caps ("GRAY8", WIDTH, HEIGHT)
#define WHOLE ((RefRect){ 0, 0, WIDTH, HEIGHT })
#define PAIR                                                                                       \
  "appsrc name=left ! d.sink appsrc name=right ! d.right cldisparity name=d %s ! appsink name=out"

#define assert_above(a, b) fail_unless ((a) > (b), "%g is not above %g", a, b)

/* The brightness of a wall. */
typedef double (*Wall) (double x, int y);

static double
get_grain (int x, int y)
{
  guint32 hash = (guint32) (x + 5000 * y) * 2654435761U;
  return (hash ^ hash >> 15) * 2246822519U >> 24;
}

/* Grains of three pixels on top of larger blotches. */
static double
rough (double x, int y)
{
  double level = 0;

  for (int size = 3; size <= 12; size *= 4) {
    double at = (x + 1000) / size, fraction = at - floor (at);
    level += (1 - fraction) * get_grain ((int) at, y / size) +
             fraction * get_grain ((int) at + 1, y / size);
  }
  return level / 2;
}

static double
blank (double x, int y)
{
  return 120;
}

static double
dark (double x, int y)
{
  return 8;
}

static double
tiled (double x, int y)
{
  return rough (fmod (x, 37), y % 37);
}

/* Every second tile lies on whole pixels, and so looks a better match than its neighbour. */
static double
unevenly_tiled (double x, int y)
{
  return rough (fmod (x, 37.5), y % 37);
}

static double
under_sky (double x, int y)
{
  return y < HEIGHT / 2 ? 400 : rough (x, y);
}

static double
unevenly_lit (double x, int y)
{
  return 220 - pow (x - WIDTH / 2.0, 2) / 500;
}

/* A wall with a window, through which the sky grows lighter towards the horizon. */
static double
around_sky (double x, int y)
{
  return x >= 100 && x < 260 && y >= 12 && y < HEIGHT - 12 ? 60 + y : rough (x, y);
}

static double
underexposed (double x, int y)
{
  return 5 + 70 * pow (rough (x, y) / 255, 1.5);
}

static RefImage *
photograph (Wall wall, double disparity, int noise)
{
  RefImage *view = ref_image_new_gray (WIDTH, HEIGHT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++)
      ref_image_set (view, 0, x, y, wall (x + disparity, y) + support_random_int (-noise, noise));
  }
  return view;
}

static RefImage *
pull_map (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  return support_unpack (sample);
}

/* Takes the views. */
static RefImage *
match (const char *properties, RefImage *left, RefImage *right)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, properties);

  support_push (p, "left", GRAY, support_stamp (support_pack (left, GRAY, SUPPORT_VIEW), 0));
  support_push_frame (p, "right", GRAY, right, 0);
  ref_image_free (left);
  ref_image_free (right);
  return pull_map (p);
}

/* The share of @area that lies within @tolerance of @truth. */
static double
get_share (const RefImage *map, RefRect area, double truth, double tolerance)
{
  int count = 0;

  for (int y = area.y; y < area.y + area.height; y++) {
    for (int x = area.x; x < area.x + area.width; x++)
      count += fabs (ref_image_get (map, 0, x, y) - truth) <= tolerance;
  }
  return (double) count / area.width / area.height;
}

static double
get_known_share (const RefImage *map, RefRect area)
{
  return get_share (map, area, 0, INFINITY);
}

GST_START_TEST (test_finds_the_whole_range_up_to_the_edges)
{
  static const double disparities[] = { -20, 0, 7.5, 40.25, 108 };

  for (gsize i = 0; i < G_N_ELEMENTS (disparities); i++) {
    double truth = disparities[i];
    int unseen = (int) ceil (fabs (truth));
    RefRect seen = { truth > 0 ? unseen : 0, 0, WIDTH - unseen, HEIGHT };
    g_autoptr (RefImage) map = match ("min-disparity=-20 max-disparity=108",
                                      photograph (rough, 0, 2), photograph (rough, truth, 2));

    assert_above (get_share (map, seen, truth, 0.4), 0.85);
    assert_above (get_share (map, (RefRect){ seen.x, 0, 8, HEIGHT }, truth, 1), 0.6);
    assert_above (get_share (map, (RefRect){ seen.x, 0, seen.width, 1 }, truth, 1), 0.8);
    assert_above (0.01, get_known_share (map, WHOLE) - get_share (map, WHOLE, truth, 1.5));
  }
}
GST_END_TEST

GST_START_TEST (test_tolerates_different_exposures)
{
  g_autoptr (RefImage) map = match ("", photograph (rough, 0, 2), photograph (underexposed, 30, 1));

  assert_above (get_share (map, (RefRect){ 30, 0, WIDTH - 30, HEIGHT }, 30, 0.5), 0.9);
}
GST_END_TEST

GST_START_TEST (test_what_cannot_be_known_is_nan)
{
  static const struct {
    const char *name;
    Wall left, right;
    double disparity;
    int noise;
  } scenes[] = {
    { "a blank wall", blank, blank, 20, 0 },
    { "a blank wall in noise", blank, blank, 20, 3 },
    { "an unevenly lit wall", unevenly_lit, unevenly_lit, 0, 1 },
    { "a tiled wall", tiled, tiled, 50, 0 },
    { "a tiled wall in noise", tiled, tiled, 50, 3 },
    { "tiles of 37.5 pixels", unevenly_tiled, unevenly_tiled, 50.5, 2 },
    { "a wall just too near", rough, rough, 131, 2 },
    { "a wall far too near", rough, rough, 170, 2 },
    { "a covered right lens", rough, dark, 20, 2 },
    { "a covered left lens", dark, rough, 20, 2 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++) {
    g_autoptr (RefImage) map =
        match ("", photograph (scenes[i].left, 0, scenes[i].noise),
               photograph (scenes[i].right, scenes[i].disparity, scenes[i].noise));
    double share = get_known_share (map, WHOLE);
    fail_unless (share < 0.001, "%.1f %% of %s has a disparity", 100 * share, scenes[i].name);
  }
}
GST_END_TEST

GST_START_TEST (test_a_range_of_less_than_a_tile_is_unambiguous)
{
  g_autoptr (RefImage) map = match ("min-disparity=42 max-disparity=58", photograph (tiled, 0, 2),
                                    photograph (tiled, 50, 2));

  assert_above (get_share (map, (RefRect){ 50, 0, WIDTH - 50, HEIGHT }, 50, 0.5), 0.9);
}
GST_END_TEST

GST_START_TEST (test_the_sky_does_not_take_the_depth_of_the_roofs)
{
  g_autoptr (RefImage) map =
      match ("", photograph (under_sky, 0, 2), photograph (under_sky, 20, 2));

  fail_unless (get_known_share (map, (RefRect){ 0, 0, WIDTH, HEIGHT / 2 - 5 }) == 0);
  assert_above (get_share (map, (RefRect){ 20, HEIGHT / 2, 300, HEIGHT / 2 }, 20, 0.5), 0.9);
}
GST_END_TEST

GST_START_TEST (test_a_smooth_sky_does_not_take_the_depth_of_what_surrounds_it)
{
  g_autoptr (RefImage) map =
      match ("", photograph (around_sky, 0, 1), photograph (around_sky, 20, 1));

  assert_above (0.05, get_known_share (map, (RefRect){ 116, 28, 128, HEIGHT - 56 }));
  assert_above (get_share (map, (RefRect){ 20, 0, 80, HEIGHT }, 20, 0.5), 0.9);
}
GST_END_TEST

/* The post is 16 pixels wide, and hides the wall's columns 170 to 185 from the right camera. */
GST_START_TEST (test_finds_a_post_and_leaves_out_what_it_hides)
{
  RefImage *left = photograph (rough, 0, 2), *right = photograph (rough, 10, 2);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < 16; x++) {
      ref_image_set (left, 0, 200 + x, y, rough (x, y + 500));
      ref_image_set (right, 0, 160 + x, y, rough (x, y + 500));
    }
  }
  g_autoptr (RefImage) map = match ("", left, right);
  assert_above (get_share (map, (RefRect){ 200, 0, 16, HEIGHT }, 40, 1), 0.8);
  assert_above (0.1, get_known_share (map, (RefRect){ 172, 0, 12, HEIGHT }));
}
GST_END_TEST

/* A wall at a disparity of 20, for a focal length of 400 pixels and a baseline of 0.1. */
static void
push_wall (SupportPipeline *p, int n_cameras, int index)
{
  for (int i = 0; i < 2; i++) {
    g_autoptr (RefImage) view = photograph (rough, 20 * i, 0);
    GstBuffer *buffer = support_stamp (support_pack (view, GRAY, SUPPORT_WHOLE), index);
    OclCamera camera = { .matrix = ocl_matrix_scale_shift (400, 400, 150, 40),
                         .width = WIDTH,
                         .height = HEIGHT,
                         .has_pose = TRUE,
                         .rotation = OCL_MATRIX_IDENTITY,
                         .translation = { -0.1 * i } };

    if (i < n_cameras)
      support_attach_camera (buffer, &camera);
    support_push (p, i ? "right" : "left", GRAY, buffer);
  }
}

#define WALL ((RefRect){ 20, 0, WIDTH - 20, HEIGHT })

GST_START_TEST (test_output_changes_while_frames_flow)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, "output=depth");

  push_wall (p, 2, 0);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) depth = support_unpack (sample);
  support_assert_caps (sample, support_tensor_caps ("float32", 1, "interleaved", WIDTH, HEIGHT));
  assert_above (get_share (depth, WALL, 2, 0.02), 0.9);
  ck_assert_int_eq (support_get_camera (gst_sample_get_buffer (sample)).width, WIDTH);

  support_set (p, "d", "output", "points");
  push_wall (p, 2, 1);
  g_autoptr (RefImage) points = pull_map (p);
  ck_assert_int_eq (points->format.n_channels, 3);
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int x = i % WIDTH, y = i / WIDTH;
    double z = ref_image_get (depth, 0, x, y);
    double expected[] = { (x - 150) * z / 400, (y - 40) * z / 400, z };
    for (int c = 0; c < 3; c++) {
      double actual = ref_image_get (points, c, x, y);
      if (isnan (z) ? !isnan (actual) : !(fabs (actual - expected[c]) < 1e-5))
        ck_abort_msg ("(%d, %d) has %g in channel %d, not %g", x, y, actual, c, expected[c]);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_millimetres)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, "output=depth ! video/x-raw");

  push_wall (p, 2, 0);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (RefImage) map = support_unpack (sample);
  support_assert_caps (sample, support_video_caps ("GRAY16_LE", WIDTH, HEIGHT));
  assert_above (get_share (map, WALL, 2000, 20), 0.9);
  assert_above (get_share (map, (RefRect){ 0, 0, 16, HEIGHT }, 0, 0), 0.99);
}
GST_END_TEST

GST_START_TEST (test_a_frame_without_a_partner_is_unknown)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, "output=depth");
  g_autoptr (RefImage) left = photograph (rough, 0, 0);

  push_wall (p, 2, 0);
  ref_image_free (pull_map (p));
  support_push_frame (p, "left", GRAY, left, 1);
  push_wall (p, 2, 2);
  g_autoptr (RefImage) lone = pull_map (p), next = pull_map (p);
  fail_unless (get_known_share (lone, WHOLE) == 0);
  assert_above (get_share (next, WALL, 2, 0.02), 0.9);
}
GST_END_TEST

GST_START_TEST (test_errors_name_their_cause)
{
  static const struct {
    const char *properties;
    int n_cameras;
    const char *texts[2];
  } cases[] = {
    { "output=depth", 0, { "output=depth", "clundistort rectify=true" } },
    { "output=points", 1, { "output=points", "one view" } },
    { "min-disparity=5 max-disparity=4", 0, { "min-disparity (5)", "above" } },
    { "min-disparity=-1 max-disparity=512", 0, { "max-disparity (512)", "512 apart" } },
    { "! video/x-raw", 0, { "output=disparity", "clcolormap" } },
    { "output=points ! clcolormap", 2, { "output=points", "three channels" } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (SupportPipeline) p = support_launch (PAIR, cases[i].properties);
    push_wall (p, cases[i].n_cameras, 0);
    support_expect_error (p, cases[i].texts[0], cases[i].texts[1], NULL);
  }
}
GST_END_TEST

static void
push_unwritten (SupportPipeline *p, const char *source, int width, int height)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, (gsize) width * height, NULL);
  support_push (p, source, support_video_caps ("GRAY8", width, height), support_stamp (buffer, 0));
}

GST_START_TEST (test_views_of_different_sizes)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, "");

  push_unwritten (p, "left", 64, 48);
  push_unwritten (p, "right", 64, 40);
  support_expect_error (p, "64x48", "64x40", NULL);
}
GST_END_TEST

/* One volume is 16384 x 16384 x 528 bytes. */
GST_START_TEST (test_too_much_is_refused_with_the_memory_that_it_needs)
{
  g_autoptr (SupportPipeline) p = support_launch (PAIR, "max-disparity=512");

  push_unwritten (p, "left", 16384, 16384);
  push_unwritten (p, "right", 16384, 16384);
  support_expect_error (p, "0 to 512 at 16384x16384 need", " MB", NULL);
  ck_assert_uint_eq (support_stats (p, "d").allocations, 0);
}
GST_END_TEST

static Suite *
disparity_suite (void)
{
  Suite *suite = suite_create ("disparity");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_finds_the_whole_range_up_to_the_edges);
  tcase_add_test (tcase, test_tolerates_different_exposures);
  tcase_add_test (tcase, test_what_cannot_be_known_is_nan);
  tcase_add_test (tcase, test_a_range_of_less_than_a_tile_is_unambiguous);
  tcase_add_test (tcase, test_the_sky_does_not_take_the_depth_of_the_roofs);
  tcase_add_test (tcase, test_a_smooth_sky_does_not_take_the_depth_of_what_surrounds_it);
  tcase_add_test (tcase, test_finds_a_post_and_leaves_out_what_it_hides);
  tcase_add_test (tcase, test_output_changes_while_frames_flow);
  tcase_add_test (tcase, test_millimetres);
  tcase_add_test (tcase, test_a_frame_without_a_partner_is_unknown);
  tcase_add_test (tcase, test_errors_name_their_cause);
  tcase_add_test (tcase, test_views_of_different_sizes);
  tcase_add_test (tcase, test_too_much_is_refused_with_the_memory_that_it_needs);
  return suite;
}

GST_CHECK_MAIN (disparity)
