#include "opencl/ops/tracking/track.h"
#include "opencl/runtime/list.h"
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

static int
random_guess (int coordinate, double motion, int last)
{
  int kind = support_random_int (0, 3);
  int offset = kind == 0   ? 0
               : kind == 1 ? support_random_int (-30, 30) * REF_PIXEL
                           : (int) (motion * REF_PIXEL);

  return CLAMP (coordinate + offset, 0, last);
}

/* Some lie on the picture's edges. They expect no motion, or with @motion, now that and now any. */
static OclTrackQuery *
random_queries (const RefImage *picture, guint count, const SupportMotion *motion)
{
  OclTrackQuery *queries = g_new (OclTrackQuery, count);
  int right = (picture->width - 1) * REF_PIXEL, bottom = (picture->height - 1) * REF_PIXEL;

  for (guint i = 0; i < count; i++) {
    int x = i % 16 == 1 ? support_random_int (0, 1) * right : support_random_int (0, right);
    int y = i % 16 == 2 ? support_random_int (0, 1) * bottom : support_random_int (0, bottom);
    queries[i] = (OclTrackQuery){ x, y, motion ? random_guess (x, motion->dx, right) : x,
                                  motion ? random_guess (y, motion->dy, bottom) : y };
  }
  return queries;
}

static OclTrackResult *
track (const Pyramid *from, const Pyramid *to, const OclTrackParams *params,
       const OclTrackQuery *queries, guint count)
{
  OclTrackResult *results = g_new (OclTrackResult, count);
  g_autoptr (OclBuffer) buffer = NULL;

  assert_ok (buffer = ocl_track (support_queue (), &from->device, &to->device, params, queries,
                                 count, &error));
  assert_ok (ocl_list_read_results (buffer, results, count * sizeof *results, &error));
  return results;
}

/* Returns how many of the @count points survive. */
static guint
compare_with_reference (const Pyramid *from, const Pyramid *to, const OclTrackParams *params,
                        const SupportMotion *motion, guint count)
{
  const RefImage *picture = from->images[0];
  g_autofree OclTrackQuery *queries = random_queries (picture, count, motion);
  g_autofree OclTrackResult *results = track (from, to, params, queries, count);
  int n_levels = ocl_track_count_levels (params, picture->width, picture->height);
  guint kept = 0;

  for (guint i = 0; i < count; i++) {
    RefPosition position = { queries[i].x, queries[i].y },
                guess = { queries[i].guess_x, queries[i].guess_y };
    int similarity = ref_track (from->levels, to->levels, n_levels, params->window_size,
                                params->max_error, guess, &position);

    fail_unless (results[i].similarity == similarity,
                 "%dx%d, window %d: (%d, %d) has similarity %d, not %d", picture->width,
                 picture->height, params->window_size, queries[i].x, queries[i].y,
                 results[i].similarity, similarity);
    if (similarity == REF_TRACK_LOST)
      continue;
    fail_unless_equals_int (results[i].x, position.x);
    fail_unless_equals_int (results[i].y, position.y);
    kept++;
  }
  return kept;
}

/* Each sample becomes sample * @gain + @offset, give or take @noise. Returns @picture. */
static RefImage *
spoil (RefImage *picture, double gain, double offset, int noise)
{
  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++) {
      guint8 *sample = ref_image_sample (picture, 0, x, y);
      long value = lrint (*sample * gain + offset) + support_random_int (-noise, noise);
      *sample = (guint8) CLAMP (value, 0, 255);
    }
  }
  return picture;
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

    survivors += compare_with_reference (&from, &to, &params, &motion, count);
  }
  fail_unless (survivors > 0 || support_is_quick ());
}
GST_END_TEST;

/* The light changes, noise blurs the gradients, and an object enters. That takes all four levels,
 * and every way through the kernel. */
GST_START_TEST (test_equals_reference_in_bad_frames)
{
  static const struct {
    double gain, offset;
    int noise;
  } changes[] = { { 0.55, 30, 0 }, { 1, 0, 70 }, { 1, 0, 0 }, { 1.7, -40, 4 }, { 0.1, 0, 0 } };
  const SupportMotion motion = { 0, 11.3, -2.6 };
  const OclTrackParams params = { 8, LEVELS, 1 };
  RefImage *scene = support_random_scene (96, 72), *moved = support_move_picture (scene, motion);

  support_fill_rect (moved, (RefRect){ 50, 30, 12, 12 }, 255);
  g_auto (Pyramid) from = pyramid_new (scene, REF_CONVENTION_OPENCV);
  g_auto (Pyramid) to =
      pyramid_new (spoil (moved, changes[__i__].gain, changes[__i__].offset, changes[__i__].noise),
                   REF_CONVENTION_OPENCV);
  guint survivors =
      compare_with_reference (&from, &to, &params, &motion, support_is_quick () ? 6 : 600);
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
  guint survivors =
      compare_with_reference (&from, &to, &params, NULL, support_is_quick () ? 4 : 30);
  fail_unless (survivors > 0 || support_is_quick ());
}
GST_END_TEST;

GST_START_TEST (test_follows_a_square)
{
  RefImage *before = ref_image_new_gray (64, 48), *after = ref_image_new_gray (64, 48);
  const int p = REF_PIXEL;
  const OclTrackQuery flat_and_corner[] = { { 60 * p, 44 * p, 60 * p, 44 * p },
                                            { 20 * p, 16 * p, 20 * p, 16 * p } };

  support_fill_rect (before, (RefRect){ 20, 16, 14, 14 }, 200);
  support_fill_rect (after, (RefRect){ 23, 14, 14, 14 }, 200);
  g_auto (Pyramid) from = pyramid_new (before, REF_CONVENTION_OPENCV);
  g_auto (Pyramid) to = pyramid_new (after, REF_CONVENTION_OPENCV);
  g_autofree OclTrackResult *results = track (&from, &to, &defaults, flat_and_corner, 2);

  fail_unless_equals_int (results[0].similarity, OCL_TRACK_LOST);
  fail_unless_equals_int (results[1].similarity, OCL_TRACK_SIMILARITIES - 1);
  fail_unless_equals_int (results[1].x, 23 * p);
  fail_unless_equals_int (results[1].y, 14 * p);
}
GST_END_TEST;

/* From each convention to each, and in the last two cases with another exposure. */
GST_START_TEST (test_finds_known_motion)
{
  const SupportMotion motion = { 0, 17.3, -9.6 };
  const guint count = 400;
  RefImage *scene = support_random_scene (320, 240), *moved = support_move_picture (scene, motion);
  g_auto (Pyramid) from = pyramid_new (scene, __i__ % 2);
  g_auto (Pyramid) to = pyramid_new (
      __i__ < 4 ? moved : spoil (moved, __i__ == 4 ? 0.5 : 0.75, 40, 0), __i__ / 2 % 2);
  g_autofree OclTrackQuery *queries = random_queries (scene, count, NULL);
  g_autofree OclTrackResult *results = track (&from, &to, &defaults, queries, count);
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));
  guint in_view = 0;

  for (guint i = 0; i < count; i++) {
    double x = (double) queries[i].x / REF_PIXEL + motion.dx,
           y = (double) queries[i].y / REF_PIXEL + motion.dy;
    double error =
        hypot ((double) results[i].x / REF_PIXEL - x, (double) results[i].y / REF_PIXEL - y);
    in_view += x <= scene->width - 1 && y >= 0;
    if (results[i].similarity != OCL_TRACK_LOST)
      g_array_append_val (errors, error);
  }
  fail_unless (errors->len > 0.9 * in_view, "%u of %u survive", errors->len, in_view);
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
  tcase_add_loop_test (tcase, test_equals_reference_in_bad_frames, 0, support_is_quick () ? 2 : 5);
  tcase_add_loop_test (tcase, test_greatest_contrast, 0, count_window_sizes ());
  tcase_add_test (tcase, test_follows_a_square);
  if (!support_is_quick ())
    tcase_add_loop_test (tcase, test_finds_known_motion, 0, 6);
  tcase_add_test (tcase, test_counts_levels);
  return suite;
}

GST_CHECK_MAIN (track);
