#include "opencl/ops/pixels/mask.h"
#include "reference/mask.h"
#include "tests/support/support.h"

/* @background may be NULL. */
static RefImage *
apply_mask (const OclFormat *format, const RefImage *picture, const RefImage *mask,
            const RefImage *background, OclMaskParams params)
{
  g_autofree char *what = support_describe_format (format);
  g_auto (OclImage) in = support_upload (picture, format);
  g_auto (OclImage) mask_in = support_upload (mask, &support_gray8);
  g_auto (OclImage) background_in =
      background ? support_upload (background, format) : (OclImage){ 0 };
  g_auto (OclImage) out = support_new_output (format, picture->width, picture->height);

  params.mask = &mask_in;
  params.background = background ? &background_in : NULL;
  assert_ok (ocl_mask (support_queue (), &in, &out, &params, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_mask (picture, mask, background, params.value, params.invert);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

/* Any one bit is enough to count as set. */
static RefImage *
random_mask (SupportSize size)
{
  RefImage *mask = ref_image_new_gray (size.width, size.height);

  for (int y = 0; y < size.height; y++) {
    for (int x = 0; x < size.width; x++)
      ref_image_set (mask, 0, x, y, support_one_in (2) ? 0 : 1 << support_random_int (0, 7));
  }
  return mask;
}

GST_START_TEST (test_equals_reference)
{
  static const struct {
    const OclFormat *format;
    gboolean has_background;
  } cases[] = {
    { &support_i420, FALSE }, { &support_yuy2, TRUE },          { &support_p010, TRUE },
    { &support_bgrx, FALSE }, { &support_f32_planar_x3, TRUE }, { &support_s16_x3, FALSE },
  };

  for (int k = 0; k < support_budget (2, 3, G_N_ELEMENTS (cases)); k++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      const OclFormat *format = cases[k].format;
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_view (format, size.width, size.height);
      g_autoptr (RefImage) background =
          cases[k].has_background ? support_random_view (format, size.width, size.height) : NULL;
      g_autoptr (RefImage) mask = random_mask (size);
      OclMaskParams params = { .invert = i % 2 };

      support_randomize_bits (picture);
      support_random_values (format, params.value);
      ref_image_free (apply_mask (format, picture, mask, background, params));
    }
  }
}
GST_END_TEST

GST_START_TEST (test_chroma_goes_with_top_left_pixel)
{
  g_autoptr (RefImage) picture = support_image_from_values (
      &support_i420, 4, 1, (const double[]){ 11, 12, 13, 14, 21, 22, 31, 32 });
  g_autoptr (RefImage) mask =
      support_image_from_values (&support_gray8, 4, 1, (const double[]){ 0, 255, 1, 0 });
  g_autoptr (RefImage) kept =
      apply_mask (&support_i420, picture, mask, NULL, (OclMaskParams){ .value = { 1, 2, 3 } });
  g_autoptr (RefImage) swapped = apply_mask (
      &support_i420, picture, mask, NULL, (OclMaskParams){ .value = { 1, 2, 3 }, .invert = TRUE });

  support_assert_values (kept, (const double[]){ 1, 12, 13, 1, 2, 22, 3, 32 }, 0, "plain");
  support_assert_values (swapped, (const double[]){ 11, 1, 1, 14, 21, 2, 31, 3 }, 0, "inverted");
}
GST_END_TEST

static Suite *
mask_suite (void)
{
  Suite *suite = suite_create ("mask");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_chroma_goes_with_top_left_pixel);
  return suite;
}

GST_CHECK_MAIN (mask)
