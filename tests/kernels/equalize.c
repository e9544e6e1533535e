#include "opencl/ops/pixels/equalize.h"
#include "reference/equalize.h"
#include "tests/support/support.h"

#include <math.h>

typedef struct {
  const OclFormat *format;
  RefEqualizeFormats formats;
} Case;

/* The limits of a stretch on the device and in the reference. */
typedef struct {
  OclBuffer *device;
  RefStretch reference;
} Limits;

static void
limits_clear (Limits *limits)
{
  g_clear_pointer (&limits->device, ocl_buffer_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Limits, limits_clear)

static RefImage *
expect (const RefImage *picture, RefEqualizeFormats formats, const OclEqualizeParams *params,
        RefStretch *stretch)
{
  stretch->low_percentile = params->low_percentile;
  stretch->high_percentile = params->high_percentile;
  stretch->weight = params->earlier_limits ? params->weight : 1;
  stretch->squeezes = params->method == OCL_EQUALIZE_CLAHE;
  if (params->method == OCL_EQUALIZE_GLOBAL)
    return ref_equalize_global (picture, formats);
  if (params->method == OCL_EQUALIZE_STRETCH)
    return ref_equalize_stretch (picture, formats, stretch);

  gboolean is_deep_gray = picture->format.n_channels == 1 && picture->format.bits > 8;
  g_autoptr (RefImage) stretched =
      is_deep_gray ? ref_equalize_stretch (picture, (RefEqualizeFormats){ 0 }, stretch) : NULL;
  return ref_equalize_clahe (stretched ? stretched : picture, formats, params->clip_limit,
                             params->tile_columns, params->tile_rows);
}

/* Holds the result to the reference, and returns it. */
static RefImage *
equalize (const RefImage *picture, Case c, OclEqualizeParams params, Limits *limits)
{
  g_autofree char *format = support_describe_format (c.format);
  g_autofree char *what = g_strdup_printf ("%s, method %d, %dx%d tiles", format, params.method,
                                           params.tile_columns, params.tile_rows);
  g_auto (OclImage) in = support_upload (picture, c.format);
  g_auto (OclImage) out = support_new_output (c.formats.to_gray8 ? &support_gray8 : c.format,
                                              picture->width, picture->height);
  g_autoptr (OclBuffer) earlier = g_steal_pointer (&limits->device);

  params.is_rgb = c.formats.is_rgb;
  c.formats.is_limited = params.is_limited;
  params.earlier_limits = earlier;
  support_set_unused_bits (&in);
  assert_ok (ocl_equalize (support_queue (), &in, &out, &params, &limits->device, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = expect (picture, c.formats, &params, &limits->reference);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

/* Noise in a narrow band makes histograms with peaks to clip and with empty ends. */
static RefImage *
random_picture (const OclFormat *format, SupportSize size)
{
  RefImage *picture = support_random_view (format, size.width, size.height);
  double gain = support_one_in (8) ? 0 : pow (support_random_double (0.1, 1), 2);
  double offset = support_random_double (0, 1 - gain) * ((1 << format->bits) - 1);

  for (int c = 0; c < format->n_channels; c++) {
    for (int y = 0; y < picture->channels[c].height; y++) {
      for (int x = 0; x < picture->channels[c].width; x++)
        ref_image_set (picture, c, x, y, ref_image_get (picture, c, x, y) * gain + offset);
    }
  }
  return picture;
}

static const Case cases[] = {
  { &support_gray8, { 0 } },
  { &support_gray16_be, { .to_gray8 = true } },
  { &support_argb, { .is_rgb = true } },
  { &support_p010, { 0 } },
};

GST_START_TEST (test_equals_reference)
{
  for (int method = OCL_EQUALIZE_CLAHE; method <= OCL_EQUALIZE_STRETCH; method++) {
    g_auto (Limits) limits = { 0 };

    for (int i = 0; i < support_n_sizes (); i++) {
      g_autoptr (RefImage) picture = random_picture (cases[__i__].format, support_size (i));
      int most_tiles = support_is_quick () ? 2 : support_one_in (6) ? OCL_MAX_TILES : 4;
      OclEqualizeParams params = {
        .method = method,
        .is_limited = support_one_in (2),
        .clip_limit = support_one_in (4) ? 0 : support_random_double (0, 8),
        .tile_columns = support_random_int (1, most_tiles),
        .tile_rows = support_random_int (1, most_tiles),
        .low_percentile = support_one_in (3) ? 0 : support_random_double (0, 20),
        .high_percentile = support_one_in (3) ? 100 : support_random_double (80, 100),
        .weight = support_random_double (0, 1),
      };
      ref_image_free (equalize (picture, cases[__i__], params, &limits));
    }
  }
}
GST_END_TEST;

/* Several groups count each of these tiles. The picture needs more rounds than llvmpipe allows one
 * item's loops. */
GST_START_TEST (test_large_tiles)
{
  g_autoptr (RefImage) picture = random_picture (cases[__i__].format, (SupportSize){ 2001, 111 });

  for (int method = OCL_EQUALIZE_CLAHE; method <= OCL_EQUALIZE_STRETCH; method++) {
    OclEqualizeParams params = {
      .method = method, .clip_limit = 3, .tile_columns = 2, .tile_rows = 1, .high_percentile = 99
    };
    g_auto (Limits) limits = { 0 };

    ref_image_free (equalize (picture, cases[__i__], params, &limits));
  }
}
GST_END_TEST;

static void
check_row (const double *values, OclEqualizeParams params, Limits *limits, const double *expected)
{
  g_autoptr (RefImage) row = support_image_from_values (&support_gray8, 6, 1, values);
  g_autoptr (RefImage) actual = equalize (row, cases[0], params, limits);

  support_assert_values (actual, expected, 0, "The row");
}

GST_START_TEST (test_known_values)
{
  const double ramp[] = { 100, 101, 102, 104, 104, 110 }, flat[] = { 77, 77, 77, 77, 77, 77 };
  const OclEqualizeParams global = { .method = OCL_EQUALIZE_GLOBAL };
  const OclEqualizeParams clahe = { .method = OCL_EQUALIZE_CLAHE,
                                    .tile_columns = 1,
                                    .tile_rows = 1 };
  const OclEqualizeParams stretch = { .method = OCL_EQUALIZE_STRETCH,
                                      .high_percentile = 100,
                                      .weight = 0.5 };
  g_auto (Limits) limits = { 0 };

  check_row (ramp, global, &limits, (double[]){ 0, 51, 102, 204, 204, 255 });
  check_row (flat, global, &limits, flat);
  check_row (flat, stretch, &limits, flat);
  check_row (ramp, clahe, &limits, (double[]){ 42, 85, 128, 212, 212, 255 });
  check_row (ramp, stretch, &limits, (double[]){ 0, 26, 51, 102, 102, 255 });
  /* The limits move half of the way from 100 and 110 to 100 and 130. */
  check_row ((double[]){ 100, 104, 108, 116, 120, 130 }, stretch, &limits,
             (double[]){ 0, 51, 102, 204, 255, 255 });
}
GST_END_TEST;

static Suite *
equalize_suite (void)
{
  Suite *suite = suite_create ("equalize");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_equals_reference, 0,
                       support_budget (2, 2, G_N_ELEMENTS (cases)));
  if (!support_is_quick ())
    tcase_add_loop_test (tcase, test_large_tiles, 0, 2);
  tcase_add_test (tcase, test_known_values);
  return suite;
}

GST_CHECK_MAIN (equalize);
