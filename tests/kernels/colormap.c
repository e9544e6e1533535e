#include "opencl/ops/dense/colormap.h"
#include "reference/colormap.h"
#include "tests/support/support.h"

#include <math.h>

static RefImage *
paint (const RefImage *map, const OclFormat *from, const OclFormat *to, OclMapRange range)
{
  g_auto (OclImage) in = support_upload (map, from);
  g_auto (OclImage) out = support_new_output (to, map->width, map->height);

  assert_ok (ocl_colormap_paint (support_queue (), &in, &out, range, &error));
  return support_download_output (&out);
}

GST_START_TEST (test_equals_reference)
{
  int n_channels = __i__ + 1;
  OclFormat from = ocl_format_plain (OCL_F32, n_channels, FALSE);
  const OclFormat *to = __i__ ? &support_rgb : &support_argb;

  if (n_channels == 2 && !support_divides_exactly ())
    return;
  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    OclMapRange range = { __i__ ? 0 : support_random_double (-900, 900),
                          support_random_double (1, 1200) };
    g_autoptr (RefImage) map = support_random_image (&from, size.width, size.height);
    if (i % 3 == 2)
      support_randomize_bits (map);

    g_autoptr (RefImage) actual = paint (map, &from, to, range);
    g_autoptr (RefImage) expected = ref_colormap (map, range.low, range.high, to->n_channels);
    support_assert_same_bits (actual, expected, __i__ ? "wheel" : "scale");
  }
}
GST_END_TEST

static OclMapRange
measure (const RefImage *map, const OclFormat *format)
{
  g_auto (OclImage) image = support_upload (map, format);
  OclMapRange range;

  assert_ok (ocl_colormap_measure (support_queue (), &image, &range, &error));
  return range;
}

GST_START_TEST (test_the_range_ignores_outliers_and_unknowns)
{
  OclFormat format = ocl_format_plain (OCL_F32, 1, FALSE);
  g_autoptr (RefImage) map = support_random_image (&format, 200, 100);

  for (int i = 0; i < 200 * 100; i++)
    ref_image_set (map, 0, i % 200, i / 200, i % 2 ? NAN : INFINITY);
  fail_unless (isnan (measure (map, &format).low));

  ref_image_set (map, 0, 199, 99, 5);
  OclMapRange lone = measure (map, &format);
  fail_unless (lone.low < 5 && lone.low + lone.high == 10);

  for (int i = 0; i < 200 * 100; i++)
    ref_image_set (map, 0, i % 200, i / 200, i < 100 ? 1e9 : 1000 + i % 200);
  OclMapRange ramp = measure (map, &format);
  fail_unless (fabs (ramp.low - 1004) <= 5);
  fail_unless (fabs (ramp.high - 1195) <= 5);
}
GST_END_TEST

GST_START_TEST (test_the_range_of_pairs_is_their_length)
{
  for (int is_planar = 0; is_planar < 2; is_planar++) {
    OclFormat format = ocl_format_plain (OCL_F32, 2, is_planar);
    g_autoptr (RefImage) map =
        support_image_from_values (&format, 3, 1, (const double[]){ 1, -3, 50, 1, 4, NAN });
    OclMapRange range = measure (map, &format);
    fail_unless (range.low == 0 && range.high == 5);
  }
}
GST_END_TEST

static Suite *
colormap_suite (void)
{
  Suite *suite = suite_create ("colormap");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_equals_reference, 0, 2);
  tcase_add_test (tcase, test_the_range_ignores_outliers_and_unknowns);
  tcase_add_test (tcase, test_the_range_of_pairs_is_their_length);
  return suite;
}

GST_CHECK_MAIN (colormap)
