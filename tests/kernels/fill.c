#include "opencl/ops/pixels/fill.h"
#include "reference/fill.h"
#include "tests/support/support.h"

static RefImage *
fill (const RefImage *picture, const OclFormat *format, OclRect area, const double *value)
{
  g_autofree char *what = support_describe_format (format);
  g_auto (OclImage) in = support_upload (picture, format);
  g_auto (OclImage) out = support_new_output (format, picture->width, picture->height);
  gboolean covers = area.width == picture->width && area.height == picture->height;

  assert_ok (ocl_fill (support_queue (), covers ? NULL : &in, &out, area, value, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_fill (picture, support_ref_rect (area), value);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

GST_START_TEST (test_equals_reference)
{
  const OclFormat *formats[] = { &support_nv12, &support_bgrx, &support_gray16_be,
                                 &support_f64_x2 };

  for (int f = 0; f < support_budget (1, 2, G_N_ELEMENTS (formats)); f++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      OclRect areas[] = { support_random_rect (size), { 0, 0, size.width, size.height }, { 0 } };
      g_autoptr (RefImage) picture = support_random_view (formats[f], size.width, size.height);
      double value[OCL_MAX_CHANNELS];

      support_randomize_bits (picture);
      support_random_values (formats[f], value);
      for (guint a = 0; a < G_N_ELEMENTS (areas); a++)
        ref_image_free (fill (picture, formats[f], areas[a], value));
    }
  }
}
GST_END_TEST

GST_START_TEST (test_chroma_goes_with_top_left_pixel)
{
  g_autoptr (RefImage) picture = support_image_from_values (
      &support_nv12, 4, 1, (const double[]){ 11, 12, 13, 14, 21, 22, 31, 32 });
  g_autoptr (RefImage) filled =
      fill (picture, &support_nv12, (OclRect){ 1, 0, 2, 1 }, (const double[]){ 2.5, 300, -4, 0 });

  support_assert_values (filled, (const double[]){ 11, 2, 2, 14, 21, 255, 31, 0 }, 0, "NV12");
}
GST_END_TEST

static Suite *
fill_suite (void)
{
  Suite *suite = suite_create ("fill");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_chroma_goes_with_top_left_pixel);
  return suite;
}

GST_CHECK_MAIN (fill)
