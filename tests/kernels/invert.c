#include "opencl/ops/pixels/invert.h"
#include "reference/invert.h"
#include "tests/support/support.h"

#define COLOR_CHANNELS 0x7U

static RefImage *
invert (const RefImage *picture, const OclFormat *format, guint channels)
{
  g_autofree char *what = support_describe_format (format);
  g_auto (OclImage) in = support_upload (picture, format);
  g_auto (OclImage) out = support_new_output (format, picture->width, picture->height);

  assert_ok (ocl_invert (support_queue (), &in, &out, channels, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_invert (picture, channels);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

GST_START_TEST (test_equals_reference)
{
  static const struct {
    const OclFormat *format;
    guint channels;
  } cases[] = {
    { &support_p010, OCL_ALL_CHANNELS },   { &support_argb, COLOR_CHANNELS },
    { &support_bgrx, OCL_ALL_CHANNELS },   { &support_yuy2, OCL_ALL_CHANNELS },
    { &support_f64_x2, OCL_ALL_CHANNELS },
  };

  for (int k = 0; k < support_budget (2, 2, G_N_ELEMENTS (cases)); k++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_view (cases[k].format, size.width, size.height);
      support_randomize_bits (picture);
      ref_image_free (invert (picture, cases[k].format, cases[k].channels));
    }
  }
}
GST_END_TEST

/* A CPU stores these past its caches, in the rows that are aligned. */
GST_START_TEST (test_frames_larger_than_a_cache)
{
  const OclFormat *formats[] = { &support_argb, &support_f64_x2 };
  const int heights[] = { 2050, 513 };
  g_autoptr (RefImage) picture = support_random_view (formats[__i__], 2051, heights[__i__]);

  ref_image_free (invert (picture, formats[__i__], OCL_ALL_CHANNELS));
}
GST_END_TEST

GST_START_TEST (test_known_values)
{
  g_autoptr (RefImage) argb =
      support_image_from_values (&support_argb, 1, 1, (const double[]){ 0, 100, 255, 7 });
  g_autoptr (RefImage) p010 =
      support_image_from_values (&support_p010, 1, 1, (const double[]){ 0, 512, 1000 });
  g_autoptr (RefImage) inverted_argb = invert (argb, &support_argb, COLOR_CHANNELS);
  g_autoptr (RefImage) inverted_p010 = invert (p010, &support_p010, OCL_ALL_CHANNELS);

  support_assert_values (inverted_argb, (const double[]){ 255, 155, 0, 7 }, 0, "ARGB");
  support_assert_values (inverted_p010, (const double[]){ 1023, 511, 23 }, 0, "P010");
}
GST_END_TEST

static Suite *
invert_suite (void)
{
  Suite *suite = suite_create ("invert");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_loop_test (tcase, test_frames_larger_than_a_cache, 0, support_budget (0, 2, 2));
  tcase_add_test (tcase, test_known_values);
  return suite;
}

GST_CHECK_MAIN (invert)
