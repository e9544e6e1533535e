#include "opencl/ops/corners/subpixel.h"
#include "reference/subpixel.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

static const OclCornerMask no_mask;

static void
refine (const RefImage *picture, OclKeypoint *points, guint count)
{
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  assert_ok (ocl_subpixel_refine (support_queue (), &gray, &no_mask, points, count, &error));
}

GST_START_TEST (test_equals_reference)
{
  guint count = support_is_quick () ? 4 : 100, moved = 0;

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) picture =
        i % 3 ? support_random_scene (size.width, size.height)
              : support_random_image (&support_gray8, size.width, size.height);
    g_autofree OclKeypoint *points = g_new0 (OclKeypoint, count);
    g_autofree RefPosition *expected = g_new (RefPosition, count);

    for (guint p = 0; p < count; p++) {
      points[p].x = (float) support_random_int (0, size.width - 1);
      points[p].y = (float) support_random_int (0, size.height - 1);
      RefPosition start = { (int) points[p].x * REF_PIXEL, (int) points[p].y * REF_PIXEL };
      expected[p] = ref_subpixel_refine (picture, start);
      moved += expected[p].x != start.x;
    }
    refine (picture, points, count);
    for (guint p = 0; p < count; p++) {
      fail_unless_equals_float (points[p].x * REF_PIXEL, expected[p].x);
      fail_unless_equals_float (points[p].y * REF_PIXEL, expected[p].y);
    }
  }
  fail_unless (moved > 0 || support_is_quick ());
}
GST_END_TEST;

GST_START_TEST (test_moves_only_to_corners)
{
  g_autoptr (RefImage) picture = ref_image_new_gray (60, 40);
  OclKeypoint points[] = { { .x = 19, .y = 21, .strength = 3, .level = 1 },
                           { .x = 40, .y = 19 },
                           { .x = 50, .y = 5 } };

  support_fill_rect (picture, (RefRect){ 0, 0, 20, 20 }, 255);
  support_fill_rect (picture, (RefRect){ 20, 20, 40, 20 }, 255);
  refine (picture, points, G_N_ELEMENTS (points));

  fail_unless (hypot (points[0].x - 19.5, points[0].y - 19.5) < 0.01, "The corner is at (%g, %g)",
               points[0].x, points[0].y);
  fail_unless (points[0].strength == 3 && points[0].level == 1);
  fail_unless (points[1].x == 40 && points[1].y == 19, "A point on an edge has moved");
  fail_unless (points[2].x == 50 && points[2].y == 5, "A point on flat ground has moved");
}
GST_END_TEST;

GST_START_TEST (test_finds_a_chessboard)
{
  const int square = 20;
  SupportMotion motion = { support_random_double (3, 42), support_random_double (0, 1), 0.3 };
  g_autoptr (RefImage) board = support_chessboard (200, 200, square, motion);
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));
  OclKeypoint points[25];

  for (int i = 0; i < 25; i++) {
    int column = 3 + i % 5, row = 3 + i / 5;
    SupportPoint corner =
        support_move_point ((SupportPoint){ column * square, row * square }, motion, board);
    points[i] = (OclKeypoint){ .x = (float) (lround (corner.x) + support_random_int (-2, 2)),
                               .y = (float) (lround (corner.y) + support_random_int (-2, 2)) };
  }
  refine (board, points, 25);
  for (int i = 0; i < 25; i++) {
    double error = support_chessboard_error ((SupportPoint){ points[i].x, points[i].y }, square,
                                             motion, board);
    g_array_append_val (errors, error);
  }
  fail_unless (support_median (errors) < 0.1, "The median error is %g", support_median (errors));
}
GST_END_TEST;

GST_START_TEST (test_any_count_reuses_buffers)
{
  g_autoptr (RefImage) picture = ref_image_new_gray (8, 8);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  g_autofree OclKeypoint *points = g_new0 (OclKeypoint, 5000);
  guint64 allocations = 0;

  for (guint count = 0; count < 5000; count = 2 * count + 1) {
    if (count <= 7)
      allocations = ocl_queue_get_count (support_queue (), OCL_ALLOCATIONS);
    assert_ok (ocl_subpixel_refine (support_queue (), &gray, &no_mask, points, count, &error));
  }
  fail_unless_equals_uint64 (ocl_queue_get_count (support_queue (), OCL_ALLOCATIONS), allocations);
}
GST_END_TEST;

static Suite *
subpixel_suite (void)
{
  Suite *suite = suite_create ("subpixel");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_moves_only_to_corners);
  if (!support_is_quick ()) {
    tcase_add_test (tcase, test_finds_a_chessboard);
    tcase_add_test (tcase, test_any_count_reuses_buffers);
  }
  return suite;
}

GST_CHECK_MAIN (subpixel);
