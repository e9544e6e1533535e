#include "opencl/ops/matching/orb.h"
#include "tests/support/orbfeatures.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

/* One serves a whole test, as it serves a stream, so what a frame leaves behind shows in the next.
 */
static OclOrb *
new_finder (void)
{
  return ocl_orb_new (support_queue ());
}

static OclOrbParams
from_reference (const RefOrbParams *params)
{
  return (OclOrbParams){
    .levels = params->levels,
    .scale_factor = params->scale_factor,
    .max_features = params->max_features,
    .fast_threshold = params->fast_threshold,
    .area = { params->roi.x, params->roi.y, params->roi.width, params->roi.height },
    .grid_columns = params->grid_columns,
    .grid_rows = params->grid_rows,
    .cell_features = params->cell_features,
  };
}

/* Also compares the list with the reference's. */
static OclKeypoints *
find (OclOrb *finder, const RefImage *picture, const RefOrbParams *params)
{
  g_autofree char *what =
      g_strdup_printf ("%dx%d, %d levels of %g, at most %d, grid %dx%d of %d", picture->width,
                       picture->height, params->levels, params->scale_factor, params->max_features,
                       params->grid_columns, params->grid_rows, params->cell_features);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  g_auto (OclImage) mask = { 0 };
  OclOrbParams own = from_reference (params);
  OclKeypoints *found;

  if (params->mask) {
    mask = support_upload (params->mask, &support_gray8);
    own.mask = &mask;
  }
  assert_ok (found = ocl_orb_find (finder, &gray, &own, &error));
  support_assert_features (found, picture, params, what);
  return found;
}

static guint
count_features (OclOrb *finder, const RefImage *picture, const RefOrbParams *params)
{
  g_autoptr (OclKeypoints) found = find (finder, picture, params);
  return found->count;
}

/* Also compares the columns with the reference's. */
static OclKeypoints *
describe (OclOrb *finder, const RefImage *picture, const OclKeypoints *points)
{
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  RefOrbParams params = support_orb_params (picture);
  OclOrbParams own = from_reference (&params);
  OclKeypoints *described;

  assert_ok (described = ocl_orb_describe (finder, &gray, &own, points, &error));
  support_assert_described (described, picture, &params, "given points");
  return described;
}

static RefImage *
random_picture (gboolean is_noise)
{
  int width = support_random_int (90, support_is_quick () ? 100 : 360);
  int height = support_random_int (80, support_is_quick () ? 90 : 180);

  return is_noise ? support_random_image (&support_gray8, width, height)
                  : support_random_scene (width, height);
}

GST_START_TEST (test_equals_reference)
{
  /* With the larger factors, a CPU cannot fetch eight pixels' taps in one load. */
  static const double factors[] = { 1.2, 1.01, 2, 1.41, 2.7 };
  g_autoptr (OclOrb) finder = new_finder ();

  for (int i = 0; i < support_budget (1, 5, 10); i++) {
    g_autoptr (RefImage) picture = factors[i % 5] < 2
                                       ? random_picture (i % 2 == 0)
                                       : support_random_image (&support_gray8, 213 + i, 190 + i);
    RefOrbParams params = support_orb_params (picture);

    params.scale_factor = factors[i % 5];
    params.levels = support_random_int (2, OCL_ORB_MAX_LEVELS);
    params.fast_threshold = support_random_int (0, i % 2 ? 10 : 40);
    params.max_features = support_is_quick () ? 6 : support_random_int (100, 600);
    fail_unless (count_features (finder, picture, &params) > 0);
  }
}
GST_END_TEST

GST_START_TEST (test_selection_equals_reference)
{
  g_autoptr (OclOrb) finder = new_finder ();
  guint total = 0;

  for (int i = 0; i < support_budget (1, 8, 16); i++) {
    g_autoptr (RefImage) picture = random_picture (i % 3 < 2);
    g_autoptr (RefImage) mask =
        support_random_image (&support_gray8, picture->width, picture->height);
    SupportSize size = { picture->width, picture->height };
    RefOrbParams params = support_orb_params (picture);

    params.levels = support_random_int (1, 4);
    params.max_features = support_random_int (1, support_is_quick () ? 4 : 200);
    if (i % 2 == 0) {
      params.grid_columns = support_random_int (1, i == 6 ? 60 : 5);
      params.grid_rows = support_random_int (1, i == 6 ? 60 : 5);
      params.cell_features = support_random_int (1, 12);
    }
    if (i % 4 < 2) {
      support_fill_rect (mask, (RefRect){ 0, 0, size.width / 2, size.height / 2 }, 0);
      params.mask = mask;
    }
    if (i % 3 == 1)
      params.roi = (RefRect){ support_random_int (-9, 50), support_random_int (-9, 45),
                              support_random_int (1, size.width), support_random_int (1, 90) };
    total += count_features (finder, picture, &params);
  }
  fail_unless (total > 0);
}
GST_END_TEST

/* Each dot ties with all the others, so only their positions decide which are kept. */
GST_START_TEST (test_selection_among_equals)
{
  g_autoptr (OclOrb) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (100, 90);
  RefOrbParams params = support_orb_params (picture);

  for (int i = 0; i < 9; i++)
    ref_image_set (picture, 0, 35 + i % 3 * 12, 32 + i / 3 * 12, 200);
  params.levels = 1;
  params.max_features = 2;

  g_autoptr (OclKeypoints) found = find (finder, picture, &params);
  fail_unless_equals_int (found->count, 2);
  fail_unless (found->points[0].x == 59 && found->points[0].y == 56);
  fail_unless (found->points[1].x == 47 && found->points[1].y == 56);
}
GST_END_TEST

/* There are more than one read-back brings, and more than there are groups to describe them. */
GST_START_TEST (test_candidates_have_no_cap)
{
  g_autoptr (OclOrb) finder = new_finder ();
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 320, 230);
  RefOrbParams params = support_orb_params (picture);

  params.levels = 2;
  params.max_features = 0;
  params.fast_threshold = 0;
  fail_unless (count_features (finder, picture, &params) > 5000);
}
GST_END_TEST

GST_START_TEST (test_small_and_blank_frames_have_none)
{
  g_autoptr (OclOrb) finder = new_finder ();
  g_autoptr (RefImage) dot = ref_image_new_gray (63, 63), black = ref_image_new_gray (63, 63);
  RefOrbParams params = support_orb_params (dot);

  ref_image_set (dot, 0, 31, 31, 255);
  fail_unless_equals_int (count_features (finder, dot, &params), 1);
  fail_unless_equals_int (count_features (finder, black, &params), 0);
  for (int side = 1; side < 63; side += 61) {
    g_autoptr (RefImage) flat = support_random_image (&support_gray8, 200, side);
    g_autoptr (RefImage) narrow = support_random_image (&support_gray8, side, 200);
    fail_unless_equals_int (count_features (finder, flat, &params), 0);
    fail_unless_equals_int (count_features (finder, narrow, &params), 0);
  }
  fail_unless_equals_int (count_features (finder, dot, &params), 1);
}
GST_END_TEST

GST_START_TEST (test_longest_sides)
{
  g_autoptr (OclOrb) finder = new_finder ();

  for (int tall = 0; tall < 2; tall++) {
    g_autoptr (RefImage) picture =
        support_random_image (&support_gray8, tall ? 65 : OCL_MAX_SIDE, tall ? OCL_MAX_SIDE : 65);
    RefOrbParams params = support_orb_params (picture);

    params.levels = 2;
    params.scale_factor = 1.02;
    fail_unless_equals_int (count_features (finder, picture, &params), params.max_features);
  }
}
GST_END_TEST

GST_START_TEST (test_describes_points_anywhere)
{
  g_autoptr (OclOrb) finder = new_finder ();
  guint count = support_is_quick () ? 3 : 40;

  for (int i = 0; i < support_budget (2, support_n_sizes (), support_n_sizes ()); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) picture = support_random_image (&support_gray8, size.width, size.height);
    g_autoptr (OclKeypoints) points = ocl_keypoints_new (NULL, count, size.width, size.height);

    for (guint p = 0; p < count; p++) {
      points->points[p].x = (float) support_random_double (-0.49, size.width - 0.51);
      points->points[p].y = (float) support_random_double (-0.49, size.height - 0.51);
      points->points[p].level = p == 1 ? G_MAXUINT32 : p % 4;
    }
    g_autoptr (OclKeypoints) described = describe (finder, picture, points);
    fail_unless_equals_int (described->count, count);
    fail_unless (memcmp (described->points, points->points, count * sizeof (OclKeypoint)) == 0);
  }
}
GST_END_TEST

/* The centroid of a single dot lies in that dot's direction, whatever computes the angle. */
GST_START_TEST (test_angle_points_to_the_centroid)
{
  static const int offsets[][2] = { { 9, 0 }, { 0, 9 },  { -9, 0 },   { 0, -9 },
                                    { 7, 7 }, { -3, 8 }, { -11, -2 }, { 14, -1 } };
  g_autoptr (OclOrb) finder = new_finder ();
  g_autoptr (OclKeypoints) centre =
      ocl_keypoints_new (&(OclKeypoint){ .x = 25, .y = 25 }, 1, 51, 51);

  for (int i = 0; i < support_budget (1, 8, 8); i++) {
    g_autoptr (RefImage) picture = ref_image_new_gray (51, 51);
    ref_image_set (picture, 0, 25 + offsets[i][0], 25 + offsets[i][1], 1);

    g_autoptr (OclKeypoints) described = describe (finder, picture, centre);
    float angle = *(float *) ocl_keypoints_get_column (described, OCL_COLUMN_ANGLE);
    double expected = fmod (atan2 (offsets[i][1], offsets[i][0]) * 180 / G_PI + 360, 360);
    fail_unless (fabs (angle - expected) < 0.003, "The angle is %g, not %g", angle, expected);
  }
}
GST_END_TEST

static Suite *
orb_suite (void)
{
  Suite *suite = suite_create ("orb");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_selection_equals_reference);
  tcase_add_test (tcase, test_selection_among_equals);
  tcase_add_test (tcase, test_small_and_blank_frames_have_none);
  tcase_add_test (tcase, test_describes_points_anywhere);
  tcase_add_test (tcase, test_angle_points_to_the_centroid);
  if (!support_is_quick ()) {
    tcase_add_test (tcase, test_candidates_have_no_cap);
    tcase_add_test (tcase, test_longest_sides);
  }
  return suite;
}

GST_CHECK_MAIN (orb)
