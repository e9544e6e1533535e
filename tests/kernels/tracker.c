#include "opencl/ops/tracking/refill.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

static const OclTrackerParams defaults = { .track = { 21, 1, 1 },
                                           .max_tracks = 1000,
                                           .min_distance = 10 };

static const OclKeypoint *
update (OclTracker *tracker, const RefImage *picture, const OclKeypoint *corners, guint count,
        const OclTrackerParams *params)
{
  g_auto (OclPyramid) pyramid = { 1, { { .image = support_upload (picture, &support_gray8) } } };
  g_autoptr (OclKeypoints) set =
      ocl_keypoints_new (corners, count, picture->width, picture->height);
  g_auto (OclTracker) next = { 0 };

  assert_ok (ocl_tracker_follow (tracker, &next, support_queue (),
                                 &(OclTrackerFrame){ .pyramid = &pyramid }, params, &error));
  ocl_tracker_start (&next, set, params);
  ocl_tracker_move (tracker, &next);
  return tracker->tracks->points;
}

static RefImage *
new_squares (int width, int shift)
{
  RefImage *picture = ref_image_new_gray (width, 32);

  for (int x = 10; x < width; x += 30)
    support_fill_rect (picture, (RefRect){ x + shift, 12, 6, 6 }, 200);
  return picture;
}

GST_START_TEST (test_life_of_tracks)
{
  g_auto (OclTracker) tracker = { 0 };
  g_autoptr (RefImage) before = new_squares (90, 0), after = new_squares (90, 1);
  g_autoptr (RefImage) wider = new_squares (91, 1);
  const OclKeypoint corners[] = {
    { .x = 10, .y = 12, .strength = 5, .level = 1, .dx = 3, .age = 9 },
    { .x = 40, .y = 12 },
    { .x = 71, .y = 12 }
  };
  OclTrackerParams just_one = defaults;

  const OclKeypoint *tracks = update (&tracker, before, corners, 2, &defaults);
  fail_unless_equals_int (tracker.tracks->count, 2);
  fail_unless (tracks[0].id == 1 && tracks[0].age == 0 && tracks[0].dx == 0 && tracks[1].id == 2);

  tracks = update (&tracker, after, corners, 3, &defaults);
  fail_unless_equals_int (tracker.tracks->count, 3);
  fail_unless (tracks[0].id == 1 && tracks[0].age == 1 && tracks[0].x == 11 && tracks[0].dx == 1);
  fail_unless (tracks[0].strength == 5 && tracks[0].level == 1);
  fail_unless (tracks[2].id == 3 && tracks[2].age == 0);

  just_one.max_tracks = 1;
  tracks = update (&tracker, after, corners, 3, &just_one);
  fail_unless_equals_int (tracker.tracks->count, 1);
  fail_unless (tracks[0].id == 1 && tracks[0].age == 2 && tracks[0].dx == 0);

  tracks = update (&tracker, wider, corners, 3, &just_one);
  fail_unless (tracker.tracks->count == 1 && tracks[0].id == 4 && tracks[0].age == 0);

  ocl_tracker_clear (&tracker);
  tracks = update (&tracker, wider, corners, 3, &just_one);
  fail_unless (tracker.tracks->count == 1 && tracks[0].id == 5 && tracks[0].age == 0);
}
GST_END_TEST;

GST_START_TEST (test_starts_tracks_clear_of_each_other)
{
  static const double distances[] = { 0, 1, 2.5, 10, 77, 1e30 };
  g_autoptr (RefImage) picture = ref_image_new_gray (120, 70);
  OclKeypoint corners[600] = { { .x = NAN } };

  for (guint i = 1; i < G_N_ELEMENTS (corners); i++) {
    corners[i].x = (float) support_random_int (-10, 250) / 2;
    corners[i].y = (float) support_random_int (-10, 150) / 2;
  }

  for (guint d = 0; d < G_N_ELEMENTS (distances); d++) {
    g_auto (OclTracker) tracker = { 0 };
    OclTrackerParams params = { .track = defaults.track, .min_distance = distances[d] };
    const OclKeypoint *tracks =
        update (&tracker, picture, corners, G_N_ELEMENTS (corners), &params);
    guint kept = 0;

    for (guint i = 0; i < G_N_ELEMENTS (corners); i++) {
      float x = corners[i].x, y = corners[i].y;
      gboolean starts = x >= 0 && x <= 119 && y >= 0 && y <= 69;
      for (guint t = 0; t < kept; t++)
        starts &= hypotf (tracks[t].x - x, tracks[t].y - y) >= MAX (distances[d], 1);
      if (starts) {
        fail_unless (kept < tracker.tracks->count && tracks[kept].x == x && tracks[kept].y == y,
                     "At distance %g, (%g, %g) starts no track", distances[d], x, y);
        kept++;
      }
    }
    fail_unless_equals_int (tracker.tracks->count, kept);
  }
}
GST_END_TEST;

/* One square stays in each picture, but among many that vanish it proves nothing. */
GST_START_TEST (test_a_rare_match_is_chance)
{
  int n_squares = 20 + __i__, width = 30 * n_squares;
  g_auto (OclTracker) tracker = { 0 };
  g_autoptr (RefImage) picture = new_squares (width, 0);
  OclKeypoint corners[21];

  for (int i = 0; i < n_squares; i++)
    corners[i] = (OclKeypoint){ .x = (float) (10 + 30 * i), .y = 12 };
  update (&tracker, picture, corners, n_squares, &defaults);
  support_fill_rect (picture, (RefRect){ 30, 0, width, 32 }, 0);
  update (&tracker, picture, NULL, 0, &defaults);
  fail_unless_equals_int (tracker.tracks->count, n_squares > 20 ? 0 : 1);
}
GST_END_TEST;

/* One track lies near all four corners of the bright square. */
GST_START_TEST (test_refills_from_weak_corners_if_the_strong_ones_are_taken)
{
  g_auto (OclTracker) tracker = { 0 };
  g_autoptr (OclHarris) harris = ocl_harris_new (support_queue ());
  g_autoptr (RefImage) picture = ref_image_new_gray (90, 32);
  OclTrackerParams params = defaults;

  params.max_tracks = 2;
  support_fill_rect (picture, (RefRect){ 10, 10, 13, 13 }, 200);
  support_fill_rect (picture, (RefRect){ 60, 10, 13, 13 }, 100);
  update (&tracker, picture, &(OclKeypoint){ .x = 16, .y = 16 }, 1, &params);
  assert_ok (ocl_tracker_refill (&tracker, harris, NULL, &params, &error));
  fail_unless_equals_int (tracker.tracks->count, 2);
  fail_unless (tracker.tracks->points[1].x >= 59);
}
GST_END_TEST;

static Suite *
tracker_suite (void)
{
  Suite *suite = suite_create ("tracker");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_life_of_tracks);
  tcase_add_test (tcase, test_refills_from_weak_corners_if_the_strong_ones_are_taken);
  tcase_add_test (tcase, test_starts_tracks_clear_of_each_other);
  if (!support_is_quick ())
    tcase_add_loop_test (tcase, test_a_rare_match_is_chance, 0, 2);
  return suite;
}

GST_CHECK_MAIN (tracker);
