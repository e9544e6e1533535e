#include "opencl/ops/output/overlay.h"
#include "reference/overlay.h"
#include "tests/support/support.h"

#include <math.h>

static const OclFormat *const formats[] = {
  &support_gray8,  &support_gray16_be, &support_rgb,  &support_bgrx,    &support_argb,
  &support_rgba64, &support_gbr,       &support_i420, &support_y41b,    &support_nv21,
  &support_uyvy,   &support_ayuv,      &support_p010, &support_i420_10,
};

#define N_COLORS 3

static RefImage *
draw (const RefImage *picture, const OclFormat *format, const OclMark *marks, guint count,
      const OclPaletteEntry palette[N_COLORS])
{
  g_auto (OclImage) image = support_upload (picture, format);

  assert_ok (ocl_overlay_draw (support_queue (), &image, marks, count, palette, N_COLORS, &error));
  return support_download (&image);
}

static void
compare_with_reference (RefImage *picture, const OclFormat *format, const OclMark *marks,
                        guint count)
{
  OclPaletteEntry palette[N_COLORS];

  for (int i = 0; i < N_COLORS * OCL_MAX_CHANNELS; i++)
    palette[i % N_COLORS].values[i / N_COLORS] = support_random_double (0, 1 << format->bits);

  g_autoptr (RefImage) drawn = draw (picture, format, marks, count, palette);
  for (int color = 0; color < N_COLORS; color++) {
    for (const OclMark *m = marks; m < marks + count; m++) {
      if (m->color == color)
        ref_overlay_draw (picture, m->x, m->y, m->line_x, m->line_y, m->radius,
                          palette[color].values);
    }
  }
  support_assert_same_bits (drawn, picture, "overlay");
}

GST_START_TEST (test_equals_reference)
{
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (int i = 0; i < support_n_sizes (); i++) {
      SupportSize size = support_size (i);
      g_autoptr (RefImage) picture = support_random_view (formats[f], size.width, size.height);
      OclMark marks[6] = { 0 };

      for (guint p = 0; p < G_N_ELEMENTS (marks); p++) {
        marks[p].x = (float) support_random_double (-5, size.width + 5);
        marks[p].y = (float) support_random_double (-5, size.height + 5);
        marks[p].line_x = p % 3 ? (float) support_random_double (-50, 50) : 0;
        marks[p].line_y = p % 2 ? (float) support_random_double (-50, 50) : 0;
        marks[p].radius = support_random_int (OCL_NO_RING, i % 2 ? 4 : 40);
        marks[p].color = support_random_int (0, N_COLORS - 1);
      }
      compare_with_reference (picture, formats[f], marks, G_N_ELEMENTS (marks));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_draws_a_ring_and_a_line)
{
  static const double expected[] = {
    0, 9, 9, 9, 0, 0, 0, 0, //
    9, 0, 0, 0, 9, 0, 0, 0, //
    9, 0, 9, 9, 9, 0, 0, 0, //
    9, 0, 0, 0, 9, 9, 0, 0, //
    0, 9, 9, 9, 0, 0, 9, 9, //
  };
  const OclMark mark = { .x = 2.2F, .y = 1.9F, .line_x = 5, .line_y = 2, .radius = 2 };
  g_autoptr (RefImage) black = ref_image_new_gray (8, 5);
  g_autoptr (RefImage) drawn =
      draw (black, &support_gray8, &mark, 1, (OclPaletteEntry[N_COLORS]){ { { 9 } } });

  support_assert_values (drawn, expected, 0, "ring and line");
}
GST_END_TEST;

GST_START_TEST (test_takes_any_numbers)
{
  const OclMark marks[] = {
    { .x = NAN, .y = 5 },
    { .x = 5, .y = -INFINITY },
    { .x = 3e38F, .y = 4294967301.0F },
    { .x = 10, .y = 10, .line_x = NAN, .line_y = 3 },
    { .x = 20, .y = 10, .line_x = 1e12F, .line_y = INFINITY },
    { .x = 16384, .y = 16384, .line_x = -16384, .line_y = -16384 },
    { .x = -32768, .y = 32768, .line_x = 16384, .line_y = -16384 },
    { .x = -OCL_MAX_RADIUS + 15, .y = 9, .radius = OCL_MAX_RADIUS },
  };
  g_autoptr (RefImage) picture = support_random_image (&support_nv12, 31, 21);

  compare_with_reference (picture, &support_nv12, marks, G_N_ELEMENTS (marks));
  compare_with_reference (picture, &support_nv12, marks, 1);
}
GST_END_TEST;

static Suite *
overlay_suite (void)
{
  Suite *suite = suite_create ("overlay");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_draws_a_ring_and_a_line);
  tcase_add_test (tcase, test_takes_any_numbers);
  return suite;
}

GST_CHECK_MAIN (overlay);
