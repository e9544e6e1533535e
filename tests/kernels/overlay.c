#include "opencl/ops/overlay.h"
#include "reference/overlay.h"
#include "tests/support/support.h"

#include <math.h>

static const OclFormat *const formats[] = {
  &support_gray8,  &support_gray16_be, &support_rgb,  &support_bgrx,    &support_argb,
  &support_rgba64, &support_gbr,       &support_i420, &support_y41b,    &support_nv21,
  &support_uyvy,   &support_ayuv,      &support_p010, &support_i420_10,
};

static RefImage *
draw (const RefImage *picture, const OclFormat *format, const OclKeypoint *points, guint count,
      int radius, const double *color)
{
  g_auto (OclImage) image = support_upload (picture, format);

  assert_ok (ocl_overlay_draw (support_queue (), &image, points, count, radius, color, &error));
  return support_download (&image);
}

static void
compare_with_reference (RefImage *picture, const OclFormat *format, const OclKeypoint *points,
                        guint count, int radius)
{
  double color[OCL_MAX_CHANNELS];

  for (int c = 0; c < OCL_MAX_CHANNELS; c++)
    color[c] = support_random_double (0, 1 << format->bits);

  g_autoptr (RefImage) drawn = draw (picture, format, points, count, radius, color);
  for (guint i = 0; i < count; i++)
    ref_overlay_draw (picture, points[i].x, points[i].y, points[i].dx, points[i].dy, radius, color);
  support_assert_same_bits (drawn, picture, "overlay");
}

GST_START_TEST (test_equals_reference)
{
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_view (formats[f], size.width, size.height);
      OclKeypoint points[6] = { 0 };

      for (guint p = 0; p < G_N_ELEMENTS (points); p++) {
        points[p].x = (float) support_random_double (-5, size.width + 5);
        points[p].y = (float) support_random_double (-5, size.height + 5);
        points[p].dx = p % 3 ? (float) support_random_double (-50, 50) : 0;
        points[p].dy = p % 2 ? (float) support_random_double (-50, 50) : 0;
      }
      compare_with_reference (picture, formats[f], points, G_N_ELEMENTS (points),
                              support_random_int (0, i % 2 ? 4 : 40));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_draws_a_ring_and_a_tail)
{
  static const double expected[] = {
    0, 9, 9, 9, 0, 0, 0, 0, //
    9, 0, 0, 0, 9, 0, 0, 0, //
    9, 0, 9, 9, 9, 0, 0, 0, //
    9, 0, 0, 0, 9, 9, 0, 0, //
    0, 9, 9, 9, 0, 0, 9, 9, //
  };
  const OclKeypoint point = { .x = 2.2F, .y = 1.9F, .dx = -5, .dy = -2 };
  g_autoptr (RefImage) black = ref_image_new_gray (8, 5);
  g_autoptr (RefImage) drawn = draw (black, &support_gray8, &point, 1, 2, (double[4]){ 9 });

  support_assert_values (drawn, expected, 0, "ring and tail");
}
GST_END_TEST;

GST_START_TEST (test_takes_any_numbers)
{
  const OclKeypoint points[] = {
    { .x = NAN, .y = 5 },
    { .x = 5, .y = -INFINITY },
    { .x = 3e38F, .y = 4294967301.0F },
    { .x = 10, .y = 10, .dx = NAN, .dy = 3 },
    { .x = 20, .y = 10, .dx = 1e12F, .dy = INFINITY },
    { .x = 16384, .y = 16384, .dx = 16384, .dy = 16384 },
    { .x = -32768, .y = 32768, .dx = 16384, .dy = -16384 },
    { .x = -OCL_MAX_RADIUS + 15, .y = 9 },
  };
  g_autoptr (RefImage) picture = support_random_image (&support_nv12, 31, 21);

  compare_with_reference (picture, &support_nv12, points, G_N_ELEMENTS (points), 3);
  compare_with_reference (picture, &support_nv12, points + 7, 1, OCL_MAX_RADIUS);
  compare_with_reference (picture, &support_nv12, points, 1, 3);
}
GST_END_TEST;

static Suite *
overlay_suite (void)
{
  Suite *suite = suite_create ("overlay");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_draws_a_ring_and_a_tail);
  tcase_add_test (tcase, test_takes_any_numbers);
  return suite;
}

GST_CHECK_MAIN (overlay);
