#include "opencl/ops/pixels/copy.h"
#include "reference/copy.h"
#include "tests/support/support.h"

static void
check_copy (const OclFormat *from, const OclFormat *to, SupportSize size)
{
  g_autofree char *what = support_describe_format (from);
  g_autoptr (RefImage) picture = support_random_view (from, size.width, size.height);
  support_randomize_bits (picture);
  g_auto (OclImage) in = support_upload (picture, from);
  g_auto (OclImage) out = support_new_output (to, size.width, size.height);

  assert_ok (ocl_copy (support_queue (), &in, &out, &error));

  g_autoptr (RefImage) actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_copy (picture);
  support_assert_same_bits (actual, expected, what);
}

GST_START_TEST (test_layouts_equal_reference)
{
  const OclFormat f64_planar = ocl_format_plain (OCL_F64, 2, TRUE);
  const OclFormat f32_packed = ocl_format_plain (OCL_F32, 3, FALSE);
  const OclFormat *pairs[][2] = {
    { &support_nv21, &support_i420 },        { &support_gbr, &support_bgrx },
    { &support_y42b, &support_uyvy },        { &support_f64_x2, &f64_planar },
    { &support_f32_planar_x3, &f32_packed }, { &support_y41b, &support_y41b },
  };

  for (int p = 0; p < support_budget (3, 3, G_N_ELEMENTS (pairs)); p++) {
    for (int i = 0; i < support_n_sizes (); i++)
      check_copy (pairs[p][0], pairs[p][1], support_size (i));
  }
}
GST_END_TEST

static RefImage *
copy_top_bits (const RefImage *picture, const OclFormat *format)
{
  g_autofree char *what = support_describe_format (format);
  g_auto (OclImage) in = support_upload (picture, format);
  g_auto (OclImage) out = support_new_output (&support_gray8, picture->width, picture->height);
  OclImage luma = ocl_image_select (&in, 1);

  support_set_unused_bits (&in);
  assert_ok (ocl_copy_top_bits (support_queue (), &luma, &out, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_copy_top_bits (picture, 0);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

GST_START_TEST (test_top_bits_equal_reference)
{
  const OclFormat *formats[] = { &support_i420_10, &support_uyvy, &support_gray16_be,
                                 &support_p010 };

  for (int f = 0; f < support_budget (2, 2, G_N_ELEMENTS (formats)); f++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_view (formats[f], size.width, size.height);
      ref_image_free (copy_top_bits (picture, formats[f]));
    }
  }
}
GST_END_TEST

GST_START_TEST (test_top_bits_are_not_rounded)
{
  g_autoptr (RefImage) picture = support_image_from_values (
      &support_i420_10, 4, 1, (const double[]){ 3, 4, 515, 1023, 0, 0, 0, 0 });
  g_autoptr (RefImage) gray = copy_top_bits (picture, &support_i420_10);

  support_assert_values (gray, (const double[]){ 0, 1, 128, 255 }, 0, "10 bits");
}
GST_END_TEST

static Suite *
copy_suite (void)
{
  Suite *suite = suite_create ("copy");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_layouts_equal_reference);
  tcase_add_test (tcase, test_top_bits_equal_reference);
  tcase_add_test (tcase, test_top_bits_are_not_rounded);
  return suite;
}

GST_CHECK_MAIN (copy)
