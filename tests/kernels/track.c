#include "opencl/ops/track.h"
#include "reference/pyramid.h"
#include "reference/track.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

#define LEVELS 4

static const OclTrackParams defaults = { .window_size = 21, .levels = LEVELS, .max_error = 1 };

/* One pyramid, for the reference and on the device. */
typedef struct {
  RefImage *images[LEVELS];
  RefTrackLevel levels[LEVELS];
  OclPyramid device;
} Pyramid;

static void
pyramid_clear (Pyramid *pyramid)
{
  for (int n = 0; n < LEVELS; n++) {
    ref_image_free (pyramid->images[n]);
    ocl_image_clear (&pyramid->device.levels[n].image);
  }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pyramid, pyramid_clear)

/* Takes @picture. */
static Pyramid
pyramid_new (RefImage *picture, RefConvention convention)
{
  Pyramid pyramid = { { picture }, { { picture, 0, 0 } }, { .n_levels = LEVELS } };

  for (int n = 1; n < LEVELS; n++) {
    RefTrackLevel parent = pyramid.levels[n - 1];
    pyramid.images[n] = ref_pyramid_down (parent.gray, convention, REF_BORDER_REFLECT_101, 0);
    pyramid.levels[n] = (RefTrackLevel){
      pyramid.images[n],
      parent.origin_x + (ref_pyramid_centre (parent.gray->width, convention) << (n - 1)),
      parent.origin_y + (ref_pyramid_centre (parent.gray->height, convention) << (n - 1)),
    };
  }
  for (int n = 0; n < LEVELS; n++)
    pyramid.device.levels[n] =
        (OclLevel){ .image = support_upload (pyramid.images[n], &support_gray8),
                    .origin_x = pyramid.levels[n].origin_x,
                    .origin_y = pyramid.levels[n].origin_y };
  return pyramid;
}

/* Their ids are their indexes. Some lie on the picture's edges. */
static GArray *
random_points (const RefImage *picture, guint count)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  int right = (picture->width - 1) * REF_PIXEL, bottom = (picture->height - 1) * REF_PIXEL;

  for (guint i = 0; i < count; i++) {
    int x = i % 16 == 1 ? support_random_int (0, 1) * right : support_random_int (0, right);
    int y = i % 16 == 2 ? support_random_int (0, 1) * bottom : support_random_int (0, bottom);
    OclKeypoint point = { .x = (float) x / REF_PIXEL, .y = (float) y / REF_PIXEL, .id = i };
    g_array_append_val (points, point);
  }
  return points;
}

/* Returns how many of the @count points survive. */
static guint
compare_with_reference (const Pyramid *from, const Pyramid *to, const OclTrackParams *params,
                        guint count)
{
  const RefImage *picture = from->images[0];
  g_autoptr (GArray) starts = random_points (picture, count);
  g_autoptr (GArray) ends = g_array_copy (starts);
  int n_levels = ocl_track_count_levels (params, picture->width, picture->height);
  guint kept = 0;

  assert_ok (ocl_track (support_queue (), &from->device, &to->device, params, ends, &error));
  for (guint i = 0; i < count; i++) {
    OclKeypoint start = g_array_index (starts, OclKeypoint, i);
    RefPosition position = { (int) (start.x * REF_PIXEL), (int) (start.y * REF_PIXEL) };
    gboolean expected = ref_track (from->levels, to->levels, n_levels, params->window_size,
                                   params->max_error, &position);
    gboolean found = kept < ends->len && g_array_index (ends, OclKeypoint, kept).id == i;

    fail_unless (found == expected, "%dx%d, window %d: (%g, %g) is wrongly %s", picture->width,
                 picture->height, params->window_size, start.x, start.y, found ? "kept" : "lost");
    if (!found)
      continue;
    OclKeypoint end = g_array_index (ends, OclKeypoint, kept++);
    fail_unless_equals_float (end.x * REF_PIXEL, position.x);
    fail_unless_equals_float (end.y * REF_PIXEL, position.y);
    fail_unless_equals_float (end.dx, end.x - start.x);
    fail_unless_equals_float (end.dy, end.y - start.y);
  }
  fail_unless_equals_int (kept, ends->len);
  return kept;
}

/* The default; an even one within one vector; and the largest, whose sums are the greatest. */
static const int window_sizes[] = { 21, 8, OCL_MAX_WINDOW };

static int
count_window_sizes (void)
{
  return support_is_quick () ? 2 : G_N_ELEMENTS (window_sizes);
}

GST_START_TEST (test_equals_reference)
{
  int window_size = window_sizes[__i__];
  guint count = support_is_quick () ? 3 : 800 / window_size, survivors = 0;

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    RefImage *scene = support_random_scene (size.width, size.height);
    SupportMotion motion = { support_random_double (-1, 1), support_random_double (-4, 4),
                             support_random_double (-4, 4) };
    OclTrackParams params = { window_size, support_random_int (1, LEVELS),
                              support_one_in (3) ? 0 : (float) support_random_double (0.01, 1) };
    g_auto (Pyramid) from = pyramid_new (scene, support_random_int (0, 1));
    g_auto (Pyramid) to =
        pyramid_new (support_move_picture (scene, motion), support_random_int (0, 1));

    survivors += compare_with_reference (&from, &to, &params, count);
  }
  fail_unless (survivors > 0 || support_is_quick ());
}
GST_END_TEST;

/* Stripes of black and white, two pixels wide, have the steepest gradients that there are. */
GST_START_TEST (test_greatest_contrast)
{
  int window_size = window_sizes[__i__], side = 2 * window_size + 8;
  RefImage *stripes = ref_image_new_gray (side, side);
  OclTrackParams params = { window_size, 1, 1 };

  for (int x = 0; x < side; x += 4)
    support_fill_rect (stripes, (RefRect){ x, 0, 2, side }, 255);
  for (int y = 0; y < side; y += window_size - 1)
    support_fill_rect (stripes, (RefRect){ 0, y, side, 2 }, 128);

  g_auto (Pyramid) from = pyramid_new (stripes, REF_CONVENTION_OPENCV);
  g_auto (Pyramid) to = pyramid_new (support_move_picture (stripes, (SupportMotion){ 0, 1, 0 }),
                                     REF_CONVENTION_OPENCV);
  guint survivors = compare_with_reference (&from, &to, &params, support_is_quick () ? 4 : 30);
  fail_unless (survivors > 0 || support_is_quick ());
}
GST_END_TEST;

GST_START_TEST (test_follows_a_square)
{
  RefImage *before = ref_image_new_gray (64, 48), *after = ref_image_new_gray (64, 48);
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  const OclKeypoint corner = { .x = 20, .y = 16, .id = 7 }, flat = { .x = 60, .y = 44, .id = 8 };

  support_fill_rect (before, (RefRect){ 20, 16, 14, 14 }, 200);
  support_fill_rect (after, (RefRect){ 23, 14, 14, 14 }, 200);
  g_auto (Pyramid) from = pyramid_new (before, REF_CONVENTION_OPENCV);
  g_auto (Pyramid) to = pyramid_new (after, REF_CONVENTION_OPENCV);
  g_array_append_val (points, flat);
  g_array_append_val (points, corner);
  assert_ok (ocl_track (support_queue (), &from.device, &to.device, &defaults, points, &error));

  const OclKeypoint expected = { .x = 23, .y = 14, .dx = 3, .dy = -2, .id = 7 };
  const OclKeypoint *found = &g_array_index (points, OclKeypoint, 0);
  fail_unless_equals_int (points->len, 1);
  fail_unless (found->id == expected.id && found->x == expected.x && found->y == expected.y &&
                   found->dx == expected.dx && found->dy == expected.dy,
               "The corner went by (%g, %g)", found->dx, found->dy);
}
GST_END_TEST;

/* From each convention to each. */
GST_START_TEST (test_finds_known_motion)
{
  const SupportMotion motion = { 0, 17.3, -9.6 };
  RefImage *scene = support_random_scene (320, 240);
  g_auto (Pyramid) from = pyramid_new (scene, __i__ % 2);
  g_auto (Pyramid) to = pyramid_new (support_move_picture (scene, motion), __i__ / 2);
  g_autoptr (GArray) points = random_points (scene, 400);
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));
  guint in_view = 0;

  for (guint i = 0; i < points->len; i++) {
    const OclKeypoint *point = &g_array_index (points, OclKeypoint, i);
    in_view += point->x + motion.dx <= scene->width - 1 && point->y + motion.dy >= 0;
  }
  assert_ok (ocl_track (support_queue (), &from.device, &to.device, &defaults, points, &error));
  for (guint i = 0; i < points->len; i++) {
    const OclKeypoint *point = &g_array_index (points, OclKeypoint, i);
    double error = hypot (point->dx - motion.dx, point->dy - motion.dy);
    g_array_append_val (errors, error);
  }
  fail_unless (points->len > 0.9 * in_view, "%u of %u survive", points->len, in_view);
  fail_unless (support_median (errors) < 0.05, "The median error is %g", support_median (errors));
}
GST_END_TEST;

GST_START_TEST (test_counts_levels)
{
  fail_unless_equals_int (ocl_track_count_levels (&defaults, 1920, 1080), 4);
  fail_unless_equals_int (ocl_track_count_levels (&defaults, 1920, 161), 4);
  fail_unless_equals_int (ocl_track_count_levels (&defaults, 160, 1080), 3);
  fail_unless_equals_int (ocl_track_count_levels (&defaults, 1, 1), 1);
  fail_unless_equals_int (ocl_track_count_levels (&(OclTrackParams){ 3, 16, 0 }, 16384, 16384), 8);
}
GST_END_TEST;

static Suite *
track_suite (void)
{
  Suite *suite = suite_create ("track");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_equals_reference, 0, count_window_sizes ());
  tcase_add_loop_test (tcase, test_greatest_contrast, 0, count_window_sizes ());
  tcase_add_test (tcase, test_follows_a_square);
  if (!support_is_quick ())
    tcase_add_loop_test (tcase, test_finds_known_motion, 0, 4);
  tcase_add_test (tcase, test_counts_levels);
  return suite;
}

GST_CHECK_MAIN (track);
