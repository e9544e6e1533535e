#include "opencl/ops/corners/harris.h"
#include "reference/harris.h"
#include "reference/subpixel.h"
#include "tests/support/support.h"

#include <math.h>

static const OclHarrisParams defaults = {
  .gradient_size = 3,
  .block_size = 3,
  .sensitivity = 0.04f,
  .area = { 0, 0, OCL_MAX_SIDE, OCL_MAX_SIDE },
};

/* One serves a whole test, as it serves a stream, so what a frame leaves behind shows in the next.
 */
static OclHarris *
new_finder (void)
{
  return ocl_harris_new (support_queue ());
}

static RefHarrisParams
to_reference (const OclHarrisParams *params)
{
  return (RefHarrisParams){
    .method = params->method == OCL_SCORE_HARRIS ? REF_SCORE_HARRIS : REF_SCORE_MIN_EIGEN,
    .gradient_size = params->gradient_size,
    .block_size = params->block_size,
    .border = support_ref_border (params->border),
    .border_value = params->border_value,
    .sensitivity = params->sensitivity,
    .threshold = params->threshold,
    .quality = params->quality,
    .roi = support_ref_rect (params->area),
    .min_distance = params->selection.min_distance,
    .max_corners = params->selection.max_corners,
    .grid_columns = params->selection.grid_columns,
    .grid_rows = params->selection.grid_rows,
    .cell_corners = params->selection.cell_corners,
  };
}

static OclKeypoint
to_keypoint (RefCorner corner, const RefImage *picture, const RefImage *mask, gboolean subpixel)
{
  RefPosition start = { corner.x * REF_PIXEL, corner.y * REF_PIXEL };
  RefPosition end = subpixel ? ref_subpixel_refine (picture, start) : start;

  if (mask && ref_image_get (mask, 0, (end.x + REF_PIXEL / 2) / REF_PIXEL,
                             (end.y + REF_PIXEL / 2) / REF_PIXEL) == 0)
    end = start;
  return (OclKeypoint){ .x = (float) end.x / REF_PIXEL,
                        .y = (float) end.y / REF_PIXEL,
                        .strength = corner.strength };
}

/* Also compares the list with the reference's. @mask may be NULL. */
static GArray *
find_in_mask (OclHarris *finder, const RefImage *picture, const RefImage *mask,
              const OclHarrisParams *params)
{
  g_autofree char *what = g_strdup_printf (
      "%dx%d, method %d, gradient %d, block %d, border %d", picture->width, picture->height,
      params->method, params->gradient_size, params->block_size, params->border);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  g_auto (OclImage) plane = mask ? support_upload (mask, &support_gray8) : (OclImage){ 0 };
  GArray *found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  OclHarrisParams masked = *params;
  RefHarrisParams plain = to_reference (params);
  int count;

  masked.mask.plane = mask ? &plane : NULL;
  plain.mask = mask;
  assert_ok (ocl_harris_find (finder, &gray, &masked, found, &error));

  RefCorner *corners = ref_harris (picture, &plain, &count);
  for (int i = 0; i < MIN (count, (int) found->len); i++) {
    OclKeypoint actual = g_array_index (found, OclKeypoint, i);
    OclKeypoint right = to_keypoint (corners[i], picture, mask, params->subpixel);

    if (actual.x != right.x || actual.y != right.y || actual.strength != right.strength)
      ck_abort_msg ("%s: corner %d is (%g, %g) with %.9g, not (%g, %g) with %.9g", what, i,
                    actual.x, actual.y, actual.strength, right.x, right.y, right.strength);
    if (actual.level || actual.id || actual.dx != 0 || actual.dy != 0 || actual.age ||
        actual.reserved)
      ck_abort_msg ("%s: corner %d has a field that should be 0", what, i);
  }
  free (corners);
  fail_unless ((int) found->len == count, "%s: %u corners, not %d", what, found->len, count);
  return found;
}

static GArray *
find (OclHarris *finder, const RefImage *picture, const OclHarrisParams *params)
{
  return find_in_mask (finder, picture, NULL, params);
}

static guint
count_corners (OclHarris *finder, const RefImage *picture, const OclHarrisParams *params)
{
  g_autoptr (GArray) found = find (finder, picture, params);
  return found->len;
}

/* @expected is "x,y x,y ...". */
static void
assert_corners (OclHarris *finder, const RefImage *picture, const OclHarrisParams *params,
                const char *expected)
{
  g_autoptr (GArray) found = find (finder, picture, params);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < found->len; i++) {
    const OclKeypoint *corner = &g_array_index (found, OclKeypoint, i);
    g_string_append_printf (text, "%s%d,%d", i ? " " : "", (int) corner->x, (int) corner->y);
  }
  fail_unless_equals_string (text->str, expected);
}

static void
draw (RefImage *picture, OclRect rect, int value)
{
  for (int y = rect.y; y < rect.y + rect.height; y++) {
    for (int x = rect.x; x < rect.x + rect.width; x++)
      ref_image_set (picture, 0, x, y, value);
  }
}

/* Noise has a corner every few pixels. Black and white boxes add the largest sums, flat parts and
 * ties. */
static RefImage *
random_picture (SupportSize size)
{
  RefImage *picture = support_random_image (&support_gray8, size.width, size.height);

  for (int boxes = support_one_in (2) ? 0 : 12; boxes > 0; boxes--)
    draw (picture, support_random_rect (size), boxes % 2 * 255);
  return picture;
}

static void
check_all_borders (OclHarris *finder, OclScore method, int gradient_size, int block_size)
{
  OclHarrisParams params = defaults;
  guint total = 0;

  params.method = method;
  params.gradient_size = gradient_size;
  params.block_size = block_size;
  for (int i = 0; i < support_n_sizes (); i++) {
    g_autoptr (RefImage) picture = random_picture (support_size (i));

    for (params.border = OCL_BORDER_REFLECT_101; params.border <= OCL_BORDER_UNDEFINED;
         params.border++) {
      params.border_value = support_random_int (0, 255);
      params.sensitivity = (float) support_random_double (0.04, 0.15);
      /* Below 0, edges and flat parts are compared too. */
      params.threshold = support_one_in (2) ? 0 : -1;
      total += count_corners (finder, picture, &params);
    }
  }
  fail_unless (total > 0);
}

/* The first three need sums of 24, 64 and 32 bits. */
static const struct {
  int gradient, block;
} filter_sizes[] = { { 3, 3 }, { 7, 7 }, { 5, 3 }, { 3, 7 }, { 5, 5 },
                     { 3, 5 }, { 5, 7 }, { 7, 3 }, { 7, 5 } };

GST_START_TEST (test_harris_equals_reference)
{
  g_autoptr (OclHarris) finder = new_finder ();

  for (int k = 0; k < support_budget (2, G_N_ELEMENTS (filter_sizes), G_N_ELEMENTS (filter_sizes));
       k++)
    check_all_borders (finder, OCL_SCORE_HARRIS, filter_sizes[k].gradient, filter_sizes[k].block);
}
GST_END_TEST

GST_START_TEST (test_min_eigen_equals_reference)
{
  g_autoptr (OclHarris) finder = new_finder ();

  if (!support_divides_exactly ())
    return;
  for (int k = 0; k < support_budget (1, 2, 4); k++)
    check_all_borders (finder, OCL_SCORE_MIN_EIGEN, filter_sizes[k].gradient,
                       filter_sizes[k].block);
}
GST_END_TEST

static OclHarrisParams
random_selection (SupportSize size)
{
  OclHarrisParams params = defaults;

  params.border = support_random_int (OCL_BORDER_REFLECT_101, OCL_BORDER_UNDEFINED);
  if (support_one_in (2))
    params.quality = (float) support_random_double (0, 0.5);
  if (support_one_in (3))
    params.threshold = (float) support_random_double (-0.001, 0.003);
  if (support_one_in (2)) {
    params.area = support_random_rect ((SupportSize){ size.width + 10, size.height + 10 });
    params.area.x -= 5;
    params.area.y -= 5;
  }
  if (!support_one_in (4))
    params.selection.min_distance =
        support_one_in (2) ? support_random_int (1, 13) : support_random_double (0, 40);
  if (support_one_in (2))
    params.selection.max_corners = support_random_int (1, 100);
  if (support_one_in (2)) {
    params.selection.grid_columns = support_random_int (0, 9);
    params.selection.grid_rows = support_random_int (0, 9);
    params.selection.cell_corners = support_random_int (0, 5);
  }
  return params;
}

GST_START_TEST (test_selection_equals_reference)
{
  g_autoptr (OclHarris) finder = new_finder ();

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) picture = random_picture (size);

    for (int round = 0; round < support_budget (2, 16, 16); round++) {
      OclHarrisParams params = random_selection (size);
      g_array_unref (find (finder, picture, &params));
    }
  }
}
GST_END_TEST

GST_START_TEST (test_mask_equals_reference)
{
  g_autoptr (OclHarris) finder = new_finder ();
  guint total = 0;

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) picture = random_picture (size);
    g_autoptr (RefImage) mask = support_random_image (&support_gray8, size.width, size.height);

    for (int round = 0; round < support_budget (1, 4, 4); round++) {
      OclHarrisParams params = round > 0 ? random_selection (size) : defaults;

      params.quality = (float) support_random_double (0.05, 0.3);
      draw (mask, support_random_rect (size), 0);
      g_autoptr (GArray) found = find_in_mask (finder, picture, mask, &params);
      total += found->len;
    }
  }
  fail_unless (total > 0);
}
GST_END_TEST

/* A GPU refines its own list, and with a grid the host sends it one. Half of the mask's pixels are
 * 0, so many a corner must stay where it is. */
GST_START_TEST (test_subpixel_equals_reference)
{
  int side = support_is_quick () ? 24 : 200;
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, side, side);
  g_autoptr (RefImage) mask = ref_image_new_gray (side, side);
  OclHarrisParams params = defaults;

  if (!support_divides_exactly ())
    return;
  for (int x = 0; x < side; x += 2)
    draw (mask, (OclRect){ x, 0, 1, side }, 1);
  params.subpixel = TRUE;
  params.selection = (OclSelectionParams){ .min_distance = 6, .grid_columns = 2, .grid_rows = 2 };
  for (int i = 0; i < 4; i++) {
    params.selection.cell_corners = i / 2 * 30;
    g_autoptr (GArray) found = find_in_mask (finder, picture, i % 2 ? mask : NULL, &params);
    fail_unless (found->len > 0);
  }
}
GST_END_TEST

/* Also in quick mode, whose sizes have no tile that is clear of all edges. */
GST_START_TEST (test_inner_tiles)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 135, 80);

  fail_unless (count_corners (finder, picture, &defaults) > 100);
}
GST_END_TEST

/* Each dot is too near the next, stronger one, so every second one stays, counted from the far end.
 * No group can see that far, so a GPU leaves part of the chain to the host. */
GST_START_TEST (test_distance_along_a_chain)
{
  const int dots = 30, spacing = 8;
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (spacing * (dots + 1), 16);
  OclHarrisParams params = defaults;

  for (int i = 1; i <= dots; i++)
    ref_image_set (picture, 0, spacing * i, 8, 100 + 5 * i);
  params.selection.min_distance = spacing + 1;
  fail_unless_equals_int (count_corners (finder, picture, &params), dots / 2);
  params.selection.max_corners = dots / 2 - 2;
  fail_unless_equals_int (count_corners (finder, picture, &params), dots / 2 - 2);
}
GST_END_TEST

/* From a few candidates in a group's view to about as many as it can hold. */
GST_START_TEST (test_distance_at_any_density)
{
  static const float qualities[] = { 0.3f, 0.1f, 0 };
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = support_random_image (
      &support_gray8, support_is_quick () ? 100 : 400, support_is_quick () ? 70 : 300);
  OclHarrisParams params = defaults;

  for (int half_flat = 0; half_flat < 2; half_flat++) {
    for (gsize i = 0; i < G_N_ELEMENTS (qualities); i++) {
      params.quality = qualities[i];
      params.selection.min_distance = half_flat ? support_random_double (3, 20) : 20;
      fail_unless (count_corners (finder, picture, &params) > 0);
    }
    draw (picture, (OclRect){ 0, 0, picture->width * 2 / 3, picture->height }, 0);
  }
}
GST_END_TEST

/* A stream changes between the device's selection and the host's as other streams come and go. */
GST_START_TEST (test_crowded_device_gets_one_launch)
{
  OclQueue *queue = support_queue ();
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 40, 30);
  g_autoptr (OclHarris) finder = new_finder ();
  OclHarrisParams params = defaults;

  params.selection.min_distance = 6;
  g_autoptr (GArray) expected = find (finder, picture, &params);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  guint64 allocations = 0;

  fail_unless (expected->len > 0);
  for (int i = 0; i < 4; i++) {
    g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
    guint64 launches = ocl_queue_get_count (queue, OCL_LAUNCHES);
    int others = 0;

    while (i % 2 && !ocl_device_is_crowded (queue->device) &&
           ocl_device_acquire_semaphore (queue->device))
      others++;
    assert_ok (ocl_harris_find (finder, &gray, &params, found, &error));
    while (others-- > 0)
      ocl_device_release_semaphore (queue->device, TRUE);

    fail_unless_equals_int (found->len, expected->len);
    fail_unless (memcmp (found->data, expected->data, found->len * sizeof (OclKeypoint)) == 0);
    fail_unless_equals_uint64 (ocl_queue_get_count (queue, OCL_LAUNCHES) - launches,
                               i % 2 || queue->device->cpu_shapes ? 1 : 3);
    if (i == 0)
      allocations = ocl_queue_get_count (queue, OCL_ALLOCATIONS);
  }
  fail_unless_equals_uint64 (ocl_queue_get_count (queue, OCL_ALLOCATIONS), allocations);
}
GST_END_TEST

/* Around a white dot A = B = 12 * 255^2 and C = 0, and N is 12 * 255. */
GST_START_TEST (test_score_of_a_dot)
{
  const double scores[] = { [OCL_SCORE_HARRIS] = (12 * 12 - 0.04 * 24 * 24) / (12 * 12 * 12 * 12),
                            [OCL_SCORE_MIN_EIGEN] = 12.0 / (12 * 12) };
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (11, 9);
  OclHarrisParams params = defaults;

  ref_image_set (picture, 0, 6, 4, 255);
  for (params.method = OCL_SCORE_HARRIS; params.method <= OCL_SCORE_MIN_EIGEN; params.method++) {
    if (params.method == OCL_SCORE_MIN_EIGEN && !support_divides_exactly ())
      continue;

    g_autoptr (GArray) found = find (finder, picture, &params);
    fail_unless_equals_int (found->len, 1);

    OclKeypoint corner = g_array_index (found, OclKeypoint, 0);
    fail_unless (corner.x == 6 && corner.y == 4);
    fail_unless (fabs (corner.strength / scores[params.method] - 1) < 1e-6, "%g", corner.strength);

    OclHarrisParams just_too_high = params;
    just_too_high.threshold = corner.strength;
    assert_corners (finder, picture, &just_too_high, "");
  }
}
GST_END_TEST

GST_START_TEST (test_plateau_gives_its_last_pixel)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (10, 10);

  draw (picture, (OclRect){ 4, 4, 2, 2 }, 255);
  assert_corners (finder, picture, &defaults, "5,5");
}
GST_END_TEST

/* Four equal dots, 8 apart across and 6 down, so 10 along the diagonal. */
static RefImage *
four_dots (void)
{
  RefImage *picture = ref_image_new_gray (16, 14);

  for (int i = 0; i < 4; i++)
    ref_image_set (picture, 0, 3 + i % 2 * 8, 3 + i / 2 * 6, 200);
  return picture;
}

GST_START_TEST (test_selection_among_equals)
{
  static const struct {
    OclSelectionParams selection;
    const char *corners;
  } cases[] = {
    { { .max_corners = 0 }, "11,9 3,9 11,3 3,3" },
    { { .max_corners = 3 }, "11,9 3,9 11,3" },
    { { .min_distance = 6 }, "11,9 3,9 11,3 3,3" },
    { { .min_distance = 6.01 }, "11,9 3,9" },
    { { .min_distance = 10 }, "11,9 3,3" },
    { { .min_distance = 10.01 }, "11,9" },
    { { .min_distance = 1e30 }, "11,9" },
    { { .grid_columns = 1, .grid_rows = 2, .cell_corners = 1 }, "11,9 11,3" },
    { { .grid_columns = 2, .grid_rows = 1, .cell_corners = 1 }, "11,9 3,9" },
  };
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = four_dots ();
  OclHarrisParams params = defaults;

  for (guint k = 0; k < G_N_ELEMENTS (cases); k++) {
    params.selection = cases[k].selection;
    assert_corners (finder, picture, &params, cases[k].corners);
  }
}
GST_END_TEST

GST_START_TEST (test_area_limits_corners_and_best_score)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = four_dots ();
  OclHarrisParams params = defaults;

  /* A score goes with the fourth power: (200/255)^4 is 0.38. */
  ref_image_set (picture, 0, 3, 3, 255);
  params.quality = 0.5f;
  assert_corners (finder, picture, &params, "3,3");

  params.area = (OclRect){ 11, 0, 1, 100 };
  assert_corners (finder, picture, &params, "11,9 11,3");
  /* The dots are outside, and still suppress their neighbours. */
  params.area = (OclRect){ 12, 0, 100, 100 };
  assert_corners (finder, picture, &params, "");
}
GST_END_TEST

GST_START_TEST (test_empty_frame_repeats_nothing)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) dots = four_dots ();
  g_autoptr (RefImage) black = ref_image_new_gray (dots->width, dots->height);

  fail_unless_equals_int (count_corners (finder, dots, &defaults), 4);
  fail_unless_equals_int (count_corners (finder, black, &defaults), 0);
  fail_unless_equals_int (count_corners (finder, dots, &defaults), 4);
}
GST_END_TEST

GST_START_TEST (test_appends_to_the_list)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = four_dots ();
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  OclHarrisParams params = defaults;

  params.selection = (OclSelectionParams){ .min_distance = 3, .max_corners = 3 };
  g_autoptr (GArray) found = find (finder, picture, &params);
  assert_ok (ocl_harris_find (finder, &gray, &params, found, &error));
  fail_unless_equals_int (found->len, 6);
  fail_unless (
      memcmp (found->data, &g_array_index (found, OclKeypoint, 3), 3 * sizeof (OclKeypoint)) == 0);
}
GST_END_TEST

/* Thousands of weak candidates come before the strongest, in any order of work. */
GST_START_TEST (test_strongest_survive_a_crowd)
{
  const OclRect white = { 510, 410, 20, 20 };
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (640, 480);
  OclHarrisParams params = defaults;

  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++)
      ref_image_set (picture, 0, x, y, (x / 4 + y / 4) % 2 ? 168 : 40);
  }
  draw (picture, (OclRect){ 500, 400, 40, 40 }, 0);
  draw (picture, white, 255);

  params.quality = 0.001f;
  fail_unless (count_corners (finder, picture, &params) > 15000);
  params.selection.max_corners = 4;
  assert_corners (finder, picture, &params, "529,429 510,429 529,410 510,410");
  /* At this distance, a GPU's group sees more candidates than it can hold. */
  params.selection = (OclSelectionParams){ .min_distance = 20 };
  fail_unless (count_corners (finder, picture, &params) > 500);
}
GST_END_TEST

/* A GPU hands a list as long as this to the host. The reference would take too long over it, but
 * the dots are all equal, so their order is known. */
GST_START_TEST (test_very_long_list)
{
  const int across = 400, down = 330, spacing = 5;
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) picture = ref_image_new_gray (spacing * (across + 1), spacing * (down + 1));
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));

  for (int i = 0; i < across * down; i++)
    ref_image_set (picture, 0, spacing * (1 + i % across), spacing * (1 + i / across), 255);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  assert_ok (ocl_harris_find (finder, &gray, &defaults, found, &error));

  fail_unless_equals_int (found->len, across * down);
  for (int i = 0; i < across * down; i++) {
    const OclKeypoint *corner = &g_array_index (found, OclKeypoint, i);
    if ((int) corner->x != spacing * (across - i % across) ||
        (int) corner->y != spacing * (down - i / across))
      ck_abort_msg ("Corner %d is at (%g, %g)", i, corner->x, corner->y);
  }
}
GST_END_TEST

GST_START_TEST (test_longest_sides)
{
  g_autoptr (OclHarris) finder = new_finder ();
  g_autoptr (RefImage) wide = support_random_image (&support_gray8, OCL_MAX_SIDE, 5);
  g_autoptr (RefImage) tall = support_random_image (&support_gray8, 5, OCL_MAX_SIDE);

  fail_unless (count_corners (finder, wide, &defaults) > 1000);
  fail_unless (count_corners (finder, tall, &defaults) > 1000);
}
GST_END_TEST

static Suite *
harris_suite (void)
{
  Suite *suite = suite_create ("harris");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_harris_equals_reference);
  tcase_add_test (tcase, test_min_eigen_equals_reference);
  tcase_add_test (tcase, test_selection_equals_reference);
  tcase_add_test (tcase, test_mask_equals_reference);
  tcase_add_test (tcase, test_subpixel_equals_reference);
  tcase_add_test (tcase, test_inner_tiles);
  tcase_add_test (tcase, test_distance_along_a_chain);
  tcase_add_test (tcase, test_distance_at_any_density);
  tcase_add_test (tcase, test_crowded_device_gets_one_launch);
  tcase_add_test (tcase, test_score_of_a_dot);
  tcase_add_test (tcase, test_plateau_gives_its_last_pixel);
  tcase_add_test (tcase, test_selection_among_equals);
  tcase_add_test (tcase, test_area_limits_corners_and_best_score);
  tcase_add_test (tcase, test_empty_frame_repeats_nothing);
  tcase_add_test (tcase, test_appends_to_the_list);
  if (!support_is_quick ()) {
    tcase_add_test (tcase, test_strongest_survive_a_crowd);
    tcase_add_test (tcase, test_very_long_list);
    tcase_add_test (tcase, test_longest_sides);
  }
  return suite;
}

GST_CHECK_MAIN (harris)
