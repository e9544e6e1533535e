#include "opencl/ops/pixels/debayer.h"
#include "reference/debayer.h"
#include "tests/support/frames.h"
#include "tests/support/support.h"

typedef struct {
  int bits;
  const OclFormat *to;
  OclDebayerMethod method;
  gboolean corrects;
} Case;

/* Also compares the result with the reference's. */
static RefImage *
debayer (const RefImage *mosaic, const OclFormat *from, const OclFormat *to,
         const OclDebayerParams *params)
{
  g_auto (OclImage) in = support_upload (mosaic, from);
  g_auto (OclImage) out = support_new_output (to, mosaic->width, mosaic->height);
  RefDebayerParams plain = { .is_bilinear = params->method == OCL_DEBAYER_BILINEAR,
                             .red_x = params->red_x,
                             .red_y = params->red_y,
                             .black_level = params->black_level,
                             .gamma = params->gamma };

  memcpy (plain.gains, params->gains, sizeof plain.gains);
  memcpy (plain.matrix, params->matrix, sizeof plain.matrix);
  support_set_unused_bits (&in);
  assert_ok (ocl_debayer (support_queue (), &in, &out, params, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = ref_debayer (mosaic, &actual->format, &plain);
  support_assert_same_bits (actual, expected,
                            support_printf ("%dx%d of %d bits, with red at (%d, %d)", in.width,
                                            in.height, from->bits, params->red_x, params->red_y));
  return actual;
}

static void
randomize_correction (OclDebayerParams *params, int bits)
{
  params->black_level = support_random_double (0, 1 << (bits - 3));
  params->gamma = support_random_double (1.1, 2.6);
  for (int i = 0; i < 9; i++) {
    params->gains[i / 3] = support_random_double (0.5, 2);
    params->matrix[i] += support_random_double (-0.3, 0.3);
  }
}

/* Black and white alone give the largest sums. */
static void
harden (RefImage *mosaic)
{
  for (int y = 0; y < mosaic->height; y++) {
    for (int x = 0; x < mosaic->width; x++)
      ref_image_set (mosaic, 0, x, y, support_one_in (2) ? 0 : G_MAXUINT16);
  }
}

GST_START_TEST (test_equals_reference)
{
  static const Case cases[] = {
    { 8, &support_bgrx, OCL_DEBAYER_DIRECTIONAL, FALSE },
    { 12, &support_rgb, OCL_DEBAYER_BILINEAR, TRUE },
    { 16, &support_rgba64, OCL_DEBAYER_DIRECTIONAL, FALSE },
    { 8, &support_rgb, OCL_DEBAYER_BILINEAR, FALSE },
    { 10, &support_gray16_be, OCL_DEBAYER_DIRECTIONAL, TRUE },
    { 14, &support_gbr, OCL_DEBAYER_DIRECTIONAL, FALSE },
  };

  if (!support_divides_exactly ())
    return;
  for (int k = 0; k < support_budget (2, 2, G_N_ELEMENTS (cases)); k++) {
    OclFormat from = ocl_format_plain (cases[k].bits > 8 ? OCL_U16 : OCL_U8, 1, FALSE);
    from.bits = cases[k].bits;

    for (int i = 0; i < 4 * support_n_sizes (); i += support_budget (3, 1, 1)) {
      SupportSize size = support_size (i / 4);
      g_autoptr (RefImage) mosaic =
          support_random_image (&from, MAX (size.width, 2), MAX (size.height, 2));
      OclDebayerParams params = { cases[k].method, i % 2, i / 2 % 2, OCL_DEBAYER_DEFAULTS };

      if (cases[k].corrects)
        randomize_correction (&params, from.bits);
      if (support_one_in (4))
        harden (mosaic);
      ref_image_free (debayer (mosaic, &from, cases[k].to, &params));
    }
  }
}
GST_END_TEST

/* Brightness that changes along one axis only is what the directional method recovers exactly. */
GST_START_TEST (test_stripes_of_one_hue_come_back_up_to_the_edges)
{
  enum { WIDTH = 23, HEIGHT = 21 };
  static const int hue[] = { 40, 25, 0 };
  OclDebayerParams params = { .red_x = __i__ % 2, .red_y = __i__ / 2, OCL_DEBAYER_DEFAULTS };
  g_autoptr (RefImage) mosaic = ref_image_new_gray (WIDTH, HEIGHT);
  double truth[3][HEIGHT][WIDTH];

  if (!support_divides_exactly ())
    return;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      for (int c = 0; c < 3; c++)
        truth[c][y][x] = hue[c] + ((__i__ % 2 ? x : y) % 5 < 2 ? 200 : 10);
      ref_image_set (mosaic, 0, x, y, truth[(x + params.red_x) % 2 + (y + params.red_y) % 2][y][x]);
    }
  }

  g_autoptr (RefImage) actual = debayer (mosaic, &support_gray8, &support_bgrx, &params);
  support_assert_values (actual, &truth[0][0][0], 0, "stripes");
}
GST_END_TEST

static Suite *
debayer_suite (void)
{
  Suite *suite = suite_create ("debayer");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_loop_test (tcase, test_stripes_of_one_hue_come_back_up_to_the_edges, 0, 4);
  return suite;
}

GST_CHECK_MAIN (debayer)
