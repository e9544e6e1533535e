#include "opencl/ops/tracking/pyramid.h"
#include "reference/pyramid.h"
#include "tests/support/support.h"

static void
assert_rect (OclRect actual, RefRect expected, const char *what)
{
  fail_unless (actual.x == expected.x && actual.y == expected.y && actual.width == expected.width &&
                   actual.height == expected.height,
               "%s: the valid rectangle is (%d, %d, %d, %d), not (%d, %d, %d, %d)", what, actual.x,
               actual.y, actual.width, actual.height, expected.x, expected.y, expected.width,
               expected.height);
}

static void
assert_equals_reference (const OclPyramid *pyramid, const RefImage *base,
                         const OclPyramidParams *params)
{
  RefConvention convention =
      params->convention == OCL_CONVENTION_ACL ? REF_CONVENTION_ACL : REF_CONVENTION_OPENCV;
  g_autofree char *format = support_describe_format (&pyramid->levels[0].image.format);
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func ((GDestroyNotify) ref_image_free);
  const RefImage *expected = base;
  RefRect valid = { 0, 0, base->width, base->height };
  int origin_x = 0, origin_y = 0;

  fail_unless_equals_int (pyramid->n_levels, params->levels);
  for (int n = 0; n < params->levels; n++) {
    const OclLevel *level = &pyramid->levels[n];
    g_autofree char *what =
        g_strdup_printf ("%s, convention %d, border %d, level %d of %dx%d", format,
                         params->convention, params->border, n, base->width, base->height);
    g_autoptr (RefImage) actual = support_download (&level->image);

    support_assert_same_bits (actual, expected, what);
    if (params->border != OCL_BORDER_UNDEFINED)
      valid = (RefRect){ 0, 0, expected->width, expected->height };
    assert_rect (level->valid, valid, what);
    fail_unless_equals_int (level->origin_x, origin_x);
    fail_unless_equals_int (level->origin_y, origin_y);

    valid = ref_pyramid_shrink_valid (expected, valid, convention);
    origin_x += ref_pyramid_centre (expected->width, convention) << n;
    origin_y += ref_pyramid_centre (expected->height, convention) << n;
    RefImage *next = ref_pyramid_down (expected, convention, support_ref_border (params->border),
                                       params->border_value);
    g_ptr_array_add (made, next);
    expected = next;
  }
}

/* Also compares every level with the reference. */
static OclPyramid
build (const RefImage *picture, const OclFormat *format, OclPyramidParams params)
{
  g_auto (OclImage) base = support_upload (picture, format);
  int alignment = support_one_in (2) ? 1 : 4;
  OclPyramid pyramid = { 0 };

  assert_ok (ocl_pyramid_build (&pyramid, support_queue (), &base, &params, alignment, &error));
  assert_equals_reference (&pyramid, picture, &params);
  for (int n = 1; n < pyramid.n_levels; n++)
    fail_unless_equals_int (pyramid.levels[n].image.planes[0].stride % alignment, 0);
  return pyramid;
}

static void
assert_level (const OclPyramid *pyramid, int level, const double *values)
{
  g_autoptr (RefImage) actual = support_download (&pyramid->levels[level].image);
  support_assert_values (actual, values, 0, "known level");
}

static void
check_all_settings (const RefImage *picture, const OclFormat *format)
{
  for (OclBorder border = OCL_BORDER_REFLECT_101; border <= OCL_BORDER_UNDEFINED; border++) {
    for (OclConvention convention = OCL_CONVENTION_OPENCV; convention <= OCL_CONVENTION_ACL;
         convention++) {
      double values[OCL_MAX_CHANNELS];
      support_random_values (format, values);

      int levels = support_random_int (2, support_is_quick () ? 3 : 6);
      OclPyramid pyramid =
          build (picture, format, (OclPyramidParams){ levels, convention, border, values[0] });
      ocl_pyramid_clear (&pyramid);
    }
  }
}

GST_START_TEST (test_equals_reference)
{
  const OclFormat formats[] = {
    support_gray8,
    support_s16_x3,
    ocl_format_plain (OCL_F32, 1, FALSE),
    support_bgrx,
    support_gray16_be,
    support_rgb,
    support_f32_planar_x3,
    support_rgba64,
    ocl_format_plain (OCL_U8, 2, FALSE),
    ocl_format_plain (OCL_F32, 4, FALSE),
    ocl_format_plain (OCL_S16, 1, FALSE),
    ocl_format_plain (OCL_U16, 2, FALSE),
  };

  for (int f = 0; f < support_budget (3, 6, G_N_ELEMENTS (formats)); f++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_image (&formats[f], size.width, size.height);
      check_all_settings (picture, &formats[f]);
    }
  }
}
GST_END_TEST

/* Gray has paths of its own, for aligned rows and for several levels in a launch. */
GST_START_TEST (test_gray_in_many_layouts)
{
  for (int i = 0; i < support_budget (3, 100, 100); i++) {
    int width = support_random_int (65, support_is_quick () ? 90 : 400);
    g_autoptr (RefImage) picture =
        support_random_image (&support_gray8, width, support_random_int (width / 2, width));
    OclPyramidParams params = { 5 - i % 4, i / 4 % 2,
                                support_random_int (OCL_BORDER_REFLECT_101, OCL_BORDER_UNDEFINED),
                                77 };
    OclPyramid pyramid = build (picture, &support_gray8, params);

    ocl_pyramid_clear (&pyramid);
  }
}
GST_END_TEST

/* Noise never reaches the sums at which an accumulator would overflow. */
GST_START_TEST (test_extremes_stay)
{
  static const struct {
    const OclFormat *format;
    double value;
  } cases[] = { { &support_gray8, 255 },
                { &support_s16_x3, -32768 },
                { &support_s16_x3, 32767 },
                { &support_gray16_be, 65535 } };

  for (int k = 0; k < support_budget (1, G_N_ELEMENTS (cases), G_N_ELEMENTS (cases)); k++) {
    double flat[3 * 80 * 6];
    for (guint i = 0; i < G_N_ELEMENTS (flat); i++)
      flat[i] = cases[k].value;

    g_autoptr (RefImage) picture = support_image_from_values (cases[k].format, 80, 6, flat);
    g_auto (OclPyramid) pyramid =
        build (picture, cases[k].format, (OclPyramidParams){ .levels = 2 });
    assert_level (&pyramid, 1, flat);
  }
}
GST_END_TEST

GST_START_TEST (test_impulse)
{
  g_autoptr (RefImage) picture = ref_image_new_gray (9, 9);
  ref_image_set (picture, 0, 4, 4, 128);

  /* 128 * 1/256 is a tie, which OpenCV rounds up and ACL cuts off. */
  g_auto (OclPyramid) opencv = build (picture, &support_gray8, (OclPyramidParams){ .levels = 2 });
  g_auto (OclPyramid) acl = build (
      picture, &support_gray8, (OclPyramidParams){ .levels = 2, .convention = OCL_CONVENTION_ACL });
  assert_level (&opencv, 1, (const double[25]){ [6] = 1, 3, 1, [11] = 3, 18, 3, [16] = 1, 3, 1 });
  assert_level (&acl, 1, (const double[25]){ [7] = 3, [11] = 3, 18, 3, [17] = 3 });
}
GST_END_TEST

GST_START_TEST (test_ramp_at_the_border)
{
  double ramp[25];
  for (int i = 0; i < 25; i++)
    ramp[i] = 10 * i;

  g_autoptr (RefImage) picture = support_image_from_values (&support_gray8, 5, 5, ramp);
  g_auto (OclPyramid) reflected =
      build (picture, &support_gray8, (OclPyramidParams){ .levels = 2 });
  g_auto (OclPyramid) replicated = build (
      picture, &support_gray8, (OclPyramidParams){ .levels = 2, .border = OCL_BORDER_REPLICATE });
  assert_level (&reflected, 1, (const double[]){ 45, 58, 70, 108, 120, 133, 170, 183, 195 });
  assert_level (&replicated, 1, (const double[]){ 23, 39, 55, 104, 120, 136, 185, 201, 218 });
}
GST_END_TEST

GST_START_TEST (test_valid_rectangles_of_acl)
{
  static const RefRect expected[] = {
    { 0, 0, 42, 37 }, { 1, 1, 19, 17 }, { 2, 2, 7, 6 }, { 2, 2, 2, 1 }, { 0 }
  };
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 42, 37);
  g_auto (OclPyramid) pyramid = build (picture, &support_gray8,
                                       (OclPyramidParams){ .levels = G_N_ELEMENTS (expected),
                                                           .convention = OCL_CONVENTION_ACL,
                                                           .border = OCL_BORDER_UNDEFINED });

  for (guint n = 0; n < G_N_ELEMENTS (expected); n++)
    assert_rect (pyramid.levels[n].valid, expected[n], "42x37");
}
GST_END_TEST

GST_START_TEST (test_fewest_and_most_levels)
{
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 13, 6);
  g_auto (OclPyramid) one = build (picture, &support_gray8, (OclPyramidParams){ .levels = 1 });
  fail_unless_equals_uint64 (ocl_queue_get_count (support_queue (), OCL_LAUNCHES), 0);

  g_auto (OclPyramid) all =
      build (picture, &support_gray8, (OclPyramidParams){ .levels = OCL_MAX_LEVELS });
  fail_unless_equals_int (all.levels[OCL_MAX_LEVELS - 1].image.width, 1);
}
GST_END_TEST

GST_START_TEST (test_copy_outlives_original)
{
  const OclPyramidParams params = { .levels = 3 };
  g_autoptr (RefImage) picture = support_random_image (&support_gray8, 20, 9);
  g_autoptr (RefImage) other_picture = support_random_image (&support_gray8, 20, 9);
  OclPyramid original = build (picture, &support_gray8, params);
  g_auto (OclPyramid) copy = { 0 };

  ocl_pyramid_copy (&copy, &original);
  ocl_pyramid_clear (&original);
  /* This one would take any buffer that the copy did not hold. */
  g_auto (OclPyramid) other = build (other_picture, &support_gray8, params);
  assert_equals_reference (&copy, picture, &params);
}
GST_END_TEST

static Suite *
pyramid_suite (void)
{
  Suite *suite = suite_create ("pyramid");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_gray_in_many_layouts);
  tcase_add_test (tcase, test_extremes_stay);
  tcase_add_test (tcase, test_impulse);
  tcase_add_test (tcase, test_ramp_at_the_border);
  tcase_add_test (tcase, test_valid_rectangles_of_acl);
  tcase_add_test (tcase, test_fewest_and_most_levels);
  tcase_add_test (tcase, test_copy_outlives_original);
  return suite;
}

GST_CHECK_MAIN (pyramid)
