#include "opencl/ops/matching/stereo.h"
#include "reference/stereo.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

static OclMatch *
match_on_device (const RefImage *left, const RefImage *right, const OclKeypoint *points, int count,
                 OclStereoParams params)
{
  g_auto (OclImage) left_in = support_upload (left, &support_gray8);
  g_auto (OclImage) right_in = support_upload (right, &support_gray8);
  OclMatch *matches = g_new (OclMatch, count);

  for (int i = 0; i < count; i++)
    matches[i] = (OclMatch){ NAN, NAN, NAN };
  assert_ok (ocl_stereo_match (support_queue (), &left_in, &right_in, points, count, &params,
                               matches, &error));
  return matches;
}

/* Holds the result to the reference, and returns it. */
static OclMatch *
match (const RefImage *left, const RefImage *right, const OclKeypoint *points, int count,
       OclStereoParams params)
{
  RefStereoParams same = { params.min_disparity, params.max_disparity, params.window_size,
                           params.min_correlation };
  g_autofree RefStereoPoint *places = g_new (RefStereoPoint, count);
  g_autofree int *offsets = g_new (int, count);
  OclMatch *matches = match_on_device (left, right, points, count, params);

  for (int i = 0; i < count; i++)
    places[i] = (RefStereoPoint){ points[i].x, points[i].y };
  bool fits_poorly = ref_stereo_survey (left, right, places, count, &same, offsets);
  for (int i = 0; i < count; i++) {
    RefStereoMatch want = { NAN, NAN, NAN };
    OclMatch got = matches[i];
    fail_unless (
        ref_stereo_match (left, right, places[i], offsets[i], fits_poorly, &same, &want)
            ? got.x == want.x && got.y == want.y && got.distance == want.distance
            : isnan (got.x),
        "(%g, %g) of %dx%d, window %d: (%.9g, %.9g) at distance %.9g, not (%.9g, %.9g) at %.9g",
        points[i].x, points[i].y, left->width, left->height, params.window_size, got.x, got.y,
        got.distance, want.x, want.y, want.distance);
  }
  return matches;
}

GST_START_TEST (test_equals_reference)
{
  static const struct {
    int width, height;
    OclStereoParams params;
  } cases[] = {
    { 90, 12, { 0, 70, 5, 0.6 } },  { 1, 1, { 0, 128, 11, 0 } },
    { 17, 3, { -3, 4, 3, 0 } },     { 200, 30, { 0, 128, 11, 0.6 } },
    { 40, 40, { -4, 4, 31, 0.3 } }, { 50, 9, { 3, 3, 7, 0 } },
    { 40, 9, { -60, -30, 9, 0 } },  { 150, 2, { -16384, 16384, 3, 0.9 } },
  };
  int count = support_budget (6, 40, 40), n_found = 0;
  OclKeypoint points[40];

  for (int k = 0; k < support_budget (3, G_N_ELEMENTS (cases), G_N_ELEMENTS (cases)); k++) {
    int width = cases[k].width, height = cases[k].height;
    g_autoptr (RefImage) left = support_random_image (&support_gray8, width, height);
    g_autoptr (RefImage) right =
        support_move_picture (left, (SupportMotion){ .dx = -3.3, .dy = k % 3 ? 0 : 1.8 });

    for (int i = 0; i < count; i++)
      points[i] = (OclKeypoint){ .x = (float) support_random_double (-1, width),
                                 .y = (float) support_random_double (-0.6, height - 0.4) };
    points[0].x = NAN;
    points[1].y = 1e30F;
    g_autofree OclMatch *matches = match (left, right, points, count, cases[k].params);
    for (int i = 0; i < count; i++)
      n_found += !isnan (matches[i].x);
  }
  fail_unless (support_is_quick () || n_found > 2 * count);
}
GST_END_TEST

/* Waves whose lengths have no common multiple, seen @disparity pixels further left. */
static RefImage *
new_waves (double disparity, double gain, double offset)
{
  RefImage *view = ref_image_new_gray (100, 24);

  for (int y = 0; y < view->height; y++) {
    for (int x = 0; x < view->width; x++) {
      double u = x + disparity;
      double level = sin (0.71 * u + 0.9 * y) + sin (0.43 * u - 1.3 * y + 0.003 * u * u) +
                     sin (0.19 * u + 0.37 * y * y);
      ref_image_set (view, 0, x, y, gain * (128 + 40 * level) + offset);
    }
  }
  return view;
}

static const OclStereoParams usual = { 0, 30, 11, 0.6 };

GST_START_TEST (test_finds_fractions_of_a_pixel_under_another_exposure)
{
  g_autoptr (RefImage) left = new_waves (0, 1, 0);
  OclKeypoint points[] = { { .x = 50, .y = 12 },
                           { .x = 63.3F, .y = 7.6F },
                           { .x = 80.5F, .y = 16 } };

  for (int k = 0; k < support_budget (1, 8, 8); k++) {
    double disparity = 0.375 + 3.875 * k;
    g_autoptr (RefImage) right = new_waves (disparity, 0.4, 60);
    g_autofree OclMatch *matches = match (left, right, points, G_N_ELEMENTS (points), usual);

    for (gsize i = 0; i < G_N_ELEMENTS (points); i++)
      fail_unless (fabs (points[i].x - matches[i].x - disparity) < 0.05, "%g, not %g",
                   points[i].x - matches[i].x, disparity);
  }
}
GST_END_TEST

static gboolean
has_match (const RefImage *left, const RefImage *right, OclStereoParams params)
{
  g_autofree OclMatch *found = match (left, right, &(OclKeypoint){ .x = 60, .y = 12 }, 1, params);
  return !isnan (found->x);
}

GST_START_TEST (test_nothing_is_made_up)
{
  g_autoptr (RefImage) left = new_waves (0, 1, 0), right = new_waves (10, 1, 0);
  g_autoptr (RefImage) flat = new_waves (0, 0, 255);
  g_autoptr (RefImage) noise = support_random_image (&support_gray8, left->width, left->height);

  fail_unless (has_match (left, right, usual));
  fail_if (has_match (left, right, (OclStereoParams){ 5, 9, 11, 0.6 }), "beyond the range");
  fail_if (has_match (left, flat, (OclStereoParams){ 0, 30, 11, 0 }));
  fail_if (has_match (flat, flat, (OclStereoParams){ 0, 30, 11, 0 }));
  fail_if (has_match (left, noise, (OclStereoParams){ 0, 30, 19, 0.6 }));
}
GST_END_TEST

/* The left view has a second, slightly spoilt copy of a patch, where the right view has none. */
GST_START_TEST (test_the_check_from_the_right_rejects_a_hidden_point)
{
  g_autoptr (RefImage) left = new_waves (0, 1, 0), right = new_waves (5, 1, 0);

  for (int y = 0; y < left->height; y++) {
    for (int x = 53; x <= 67; x++)
      ref_image_set (left, 0, x, y, ref_image_get (left, 0, x - 20, y) + 6 * (y % 2));
  }
  fail_if (has_match (left, right, usual));
  fail_unless (has_match (left, right, (OclStereoParams){ 20, 30, 11, 0.6 }));
}
GST_END_TEST

#define WALL_WIDTH 320
#define WALL_HEIGHT 120
#define WALL_POINTS 200

/* The scene's values between its pixels are blended. Each view gets noise of its own. */
static RefImage *
view_wall (const RefImage *scene, SupportMotion motion)
{
  RefImage *view = support_move_picture (scene, motion);

  for (int y = 0; y < view->height; y++) {
    for (int x = 0; x < view->width; x++) {
      double level = ref_image_get (view, 0, x, y) + support_random_int (-2, 2);
      ref_image_set (view, 0, x, y, CLAMP (level, 0, 255));
    }
  }
  return view;
}

/* Blurred noise that repeats after @period columns. */
static RefImage *
new_wall (double period)
{
  g_autoptr (RefImage) noise = support_random_image (&support_gray8, WALL_WIDTH, WALL_HEIGHT);
  RefImage *wall = ref_image_new_gray (WALL_WIDTH, WALL_HEIGHT);

  for (int y = 0; y < WALL_HEIGHT; y++) {
    for (int x = 0; x < WALL_WIDTH; x++) {
      double u = fmod (x, period) / 3, v = y / 3.0, level = 0;
      for (int i = 0; i < 4; i++) {
        int column = (int) u + i % 2, row = (int) v + i / 2;
        level +=
            ref_image_get (noise, 0, column, row) * (1 - fabs (u - column)) * (1 - fabs (v - row));
      }
      ref_image_set (wall, 0, x, y, level);
    }
  }
  return wall;
}

typedef struct {
  int right, wrong;
} Tally;

/* The right view shows the wall moved by @motion. Disparities up to 64 are searched. */
static Tally
match_views_of (const RefImage *wall, SupportMotion motion)
{
  g_autoptr (RefImage) left = view_wall (wall, (SupportMotion){ 0 }),
                       right = view_wall (wall, motion);
  OclKeypoint points[WALL_POINTS];
  Tally tally = { 0 };

  for (int i = 0; i < WALL_POINTS; i++)
    points[i] = (OclKeypoint){ .x = support_random_int (30, WALL_WIDTH - 10),
                               .y = support_random_int (10, WALL_HEIGHT - 10) };
  g_autofree OclMatch *matches =
      match_on_device (left, right, points, WALL_POINTS, (OclStereoParams){ 0, 64, 11, 0.6 });
  for (int i = 0; i < WALL_POINTS; i++) {
    SupportPoint truth =
        support_move_point ((SupportPoint){ points[i].x, points[i].y }, motion, wall);
    double error = hypot (matches[i].x - truth.x, matches[i].y - truth.y);
    tally.right += error < 0.5;
    tally.wrong += error > 1.5;
  }
  return tally;
}

static Tally
match_wall (double period, SupportMotion motion)
{
  g_autoptr (RefImage) wall = new_wall (period);
  return match_views_of (wall, motion);
}

/* On some walls, chance suggests that the rig is out of line. */
GST_START_TEST (test_a_wall_nearer_than_the_range_has_no_depth)
{
  for (int i = 0; i < 12; i++)
    ck_assert_int_le (match_wall (WALL_WIDTH, (SupportMotion){ .dx = -90.3 }).wrong,
                      WALL_POINTS / 50);
}
GST_END_TEST

/* The tiles along the top differ only a little, so each matches its neighbour within the range. */
GST_START_TEST (test_a_near_wall_with_a_row_of_tiles_has_no_depth)
{
  g_autoptr (RefImage) wall = new_wall (WALL_WIDTH), tiles = new_wall (50);

  for (int y = 0; y < 24; y++) {
    for (int x = 0; x < WALL_WIDTH; x++)
      ref_image_set (wall, 0, x, y,
                     0.14 * ref_image_get (wall, 0, x, y) + 0.86 * ref_image_get (tiles, 0, x, y));
  }
  ck_assert_int_le (match_views_of (wall, (SupportMotion){ .dx = -90 }).wrong, WALL_POINTS / 50);
}
GST_END_TEST

GST_START_TEST (test_a_tiled_wall_has_no_wrong_depth)
{
  ck_assert_int_le (match_wall (18, (SupportMotion){ .dx = -24.3 }).wrong, WALL_POINTS / 20);
  ck_assert_int_le (match_wall (18.5, (SupportMotion){ .dx = -24.5 }).wrong, WALL_POINTS / 20);
}
GST_END_TEST

GST_START_TEST (test_a_rig_that_is_out_of_line_keeps_its_matches)
{
  static const SupportMotion motions[] = {
    { 0, -20.3, 0 }, { 0, -20.3, 1 }, { 0, -20.3, -2 }, { 0, -20.3, 2.4 }, { 0.8, -20.3, 0 },
  };
  Tally tally = match_wall (WALL_WIDTH, motions[__i__]);

  ck_assert_int_ge (tally.right, WALL_POINTS * 9 / 10);
  ck_assert_int_le (tally.wrong, WALL_POINTS / 50);
}
GST_END_TEST

static Suite *
stereo_suite (void)
{
  Suite *suite = suite_create ("stereo");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_finds_fractions_of_a_pixel_under_another_exposure);
  tcase_add_test (tcase, test_nothing_is_made_up);
  tcase_add_test (tcase, test_the_check_from_the_right_rejects_a_hidden_point);
  if (support_is_quick ())
    return suite;
  tcase_add_test (tcase, test_a_wall_nearer_than_the_range_has_no_depth);
  tcase_add_loop_test (tcase, test_a_near_wall_with_a_row_of_tiles_has_no_depth, 0, 4);
  tcase_add_test (tcase, test_a_tiled_wall_has_no_wrong_depth);
  tcase_add_loop_test (tcase, test_a_rig_that_is_out_of_line_keeps_its_matches, 0, 5);
  return suite;
}

GST_CHECK_MAIN (stereo)
