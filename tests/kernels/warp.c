#include "tests/support/support.h"
#include "tests/support/warping.h"

#include <math.h>

typedef enum {
  AFFINE,
  SHIFTED_ROWS,
  PERSPECTIVE,
  POLYNOMIAL,
  RATIONAL,
  TILTED,
  EQUIDISTANT,
  N_KINDS
} Kind;

static const OclFormat gray16 = {
  .depth = OCL_U16, .bits = 16, .n_channels = 1, .n_planes = 1, .channels = { { .step = 1 } }
};

static double
within (double limit)
{
  return support_random_double (-limit, limit);
}

static OclMatrix
get_camera (SupportSize size, double focal_share)
{
  double focal = focal_share * MAX (size.width, size.height);
  return ocl_matrix_scale_shift (focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0);
}

/* With a @strength of 1 the output often crosses the input's edge, a horizon and a fold. */
static OclMapping
random_mapping (Kind kind, SupportSize in, SupportSize out, double strength)
{
  OclMatrix turn = OCL_MATRIX_IDENTITY;
  double k[OCL_LENS_MAX_COEFFICIENTS];
  OclMapping mapping;

  for (int i = 0; i < (kind == AFFINE || (kind > PERSPECTIVE && support_one_in (2)) ? 6 : 8); i++)
    turn.m[i] += within (i < 6 ? 0.4 : 2) * strength;
  for (int i = 0; i < OCL_LENS_MAX_COEFFICIENTS; i++)
    k[i] = within (kind != EQUIDISTANT && (i == 2 || i == 3 || i >= 8) ? 0.02 : 0.3) * strength;

  OclLens lens =
      ocl_lens_new (kind == EQUIDISTANT ? OCL_LENS_EQUIDISTANT : OCL_LENS_RADIAL_TANGENTIAL, k,
                    kind == POLYNOMIAL ? 5
                    : kind == RATIONAL ? 8
                    : kind == TILTED   ? 14
                                       : 4);
  OclMatrix from = get_camera (in, 0.6), to = get_camera (out, 0.6 - 0.3 * strength), to_ray;
  ck_assert (ocl_matrix_invert (from, &to_ray));
  if (kind > PERSPECTIVE)
    ck_assert (ocl_mapping_from_lens (&mapping, from, &lens, turn, to, out.width, out.height));
  else
    ck_assert (ocl_mapping_from_matrix (
        &mapping, ocl_matrix_multiply (to, ocl_matrix_multiply (turn, to_ray)), out.width,
        out.height));
  if (kind == SHIFTED_ROWS) {
    OclRowShifts shifts;

    for (int i = 0; i < OCL_ROW_KNOTS; i++)
      shifts.knots[i] = (OclPoint){ within (4), within (0.24 * out.height / OCL_ROW_KNOTS) };
    ocl_mapping_shift_rows (&mapping, &shifts);
  }
  return mapping;
}

static RefImage *
warp (const RefImage *picture, const OclFormat *format, const OclMapping *mapping,
      const OclWarpParams *params)
{
  g_autofree char *name = support_describe_format (format);
  g_autofree char *what =
      g_strdup_printf ("%s, method %d, border %d", name, params->method, params->border);
  g_auto (OclImage) in = support_upload (picture, format);
  g_auto (OclImage) out = support_new_output (format, mapping->width, mapping->height);

  support_set_unused_bits (&in);
  assert_ok (ocl_warp (support_queue (), &in, &out, mapping, params, &error));

  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected = support_warp (picture, mapping, params);
  support_assert_same_bits (actual, expected, what);
  return actual;
}

static const struct {
  const OclFormat *format;
  OclWarpMethod method;
} variants[] = {
  { &support_nv12, OCL_WARP_BILINEAR },   { &support_bgrx, OCL_WARP_BILINEAR },
  { &support_gray8, OCL_WARP_BICUBIC },   { &support_uyvy, OCL_WARP_NEAREST },
  { &support_p010, OCL_WARP_BILINEAR },   { &support_rgb, OCL_WARP_BICUBIC },
  { &support_yuv9, OCL_WARP_BILINEAR },   { &support_gray16_be, OCL_WARP_BICUBIC },
  { &support_rgba64, OCL_WARP_BILINEAR }, { &support_i422_12be, OCL_WARP_NEAREST },
  { &support_a420, OCL_WARP_BILINEAR },
};

GST_START_TEST (test_equals_reference)
{
  const OclFormat *format = variants[__i__].format;

  for (int i = 0; i < MAX (support_n_sizes (), N_KINDS); i++) {
    SupportSize in = support_size (i), out = support_one_in (2) ? in : support_size (i + 1);
    g_autoptr (RefImage) picture = support_random_view (format, in.width, in.height);
    OclMapping mapping = random_mapping (i % N_KINDS, in, out, support_one_in (2) ? 1 : 0.05);
    OclWarpParams params = { .method = variants[__i__].method,
                             .border = support_random_int (0, OCL_BORDER_UNDEFINED),
                             .cosited_x = support_one_in (2),
                             .cosited_y = support_one_in (2) };

    support_random_values (format, params.border_value);
    ref_image_free (warp (picture, format, &mapping, &params));
  }
}
GST_END_TEST

/* A picture whose value is @gain times the place of each sample along an axis, in pixels. */
static RefImage *
new_ramp (const OclFormat *format, SupportSize size, gboolean is_vertical, gboolean cosited,
          double gain)
{
  RefImage *ramp = support_random_view (format, size.width, size.height);

  for (int c = 0; c < format->n_channels; c++) {
    const RefChannel *channel = &ramp->channels[c];
    int span = 1 << (is_vertical ? ramp->format.sub_y[c] : ramp->format.sub_x[c]);
    double first =
        (cosited ? 0 : (span - 1) / 2.0) - (is_vertical ? channel->phase_y : channel->phase_x);
    for (int y = 0; y < channel->height; y++) {
      for (int x = 0; x < channel->width; x++)
        ref_image_set (ramp, c, x, y, gain * (first + span * (is_vertical ? y : x)));
    }
  }
  return ramp;
}

/* Warping a ramp shows where each sample came from, which must be where the mapping, in doubles,
 * says. Returns how many samples were compared. */
static int
compare_with_mapping (const OclFormat *format, SupportSize size, const OclMapping *mapping,
                      double gain, double tolerance)
{
  gboolean is_vertical = support_one_in (2), cosited = support_one_in (2);
  OclWarpParams params = { .cosited_x = cosited, .cosited_y = cosited };
  g_autoptr (RefImage) ramp = new_ramp (format, size, is_vertical, cosited, gain);
  g_autoptr (RefImage) out = warp (ramp, format, mapping, &params);
  OclRect inside = { 3, 3, size.width - 6, size.height - 6 };
  int c = format->n_channels - 1, span = 1 << out->format.sub_x[c], count = 0;
  double site = cosited ? 0 : (span - 1) / 2.0;

  for (int y = 0; y < out->channels[c].height; y++) {
    for (int x = 0; x < out->channels[c].width; x++) {
      OclPoint from =
          ocl_mapping_apply_inverse (mapping, (OclPoint){ x * span + site, y * span + site });
      if (!ocl_rect_contains (inside, from.x, from.y))
        continue;
      double off = ref_image_get (out, c, x, y) / gain - (is_vertical ? from.y : from.x);
      if (fabs (off) > tolerance)
        ck_abort_msg ("Sample (%d, %d) is %g pixels off", x, y, off);
      count++;
    }
  }
  return count;
}

GST_START_TEST (test_positions_are_those_of_the_mapping)
{
  SupportSize size = { 120, 90 };
  OclMapping mapping = random_mapping (__i__, size, size, 0.2);

  ck_assert_int_gt (compare_with_mapping (&gray16, size, &mapping, 512, 0.004), 2000);
}
GST_END_TEST

/* The weight of a sample at this @distance, as textbooks have it. */
static double
weigh (OclWarpMethod method, double distance)
{
  const double a = -0.75, d = fabs (distance);

  if (method == OCL_WARP_BILINEAR)
    return MAX (1 - d, 0);
  return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
}

/* The reference rounds as the kernel does, so this holds both to exact positions and weights. With
 * noise in the picture, 1/512 of a pixel along each axis is worth up to 1.5 levels. */
GST_START_TEST (test_equals_plain_doubles)
{
  SupportSize size = { 120, 90 };
  OclWarpParams params = { .method = __i__ ? OCL_WARP_BICUBIC : OCL_WARP_BILINEAR };
  const OclFormat *format = __i__ ? &support_gray8 : &support_nv12;
  g_autoptr (RefImage) in = support_random_image (format, size.width, size.height);

  for (Kind kind = 0; kind < N_KINDS; kind++) {
    OclMapping mapping = random_mapping (kind, size, size, 0.2);
    g_autoptr (RefImage) out = warp (in, format, &mapping, &params);
    double bias = 0, count = 0;

    for (int i = 0; i < size.width * size.height; i++) {
      int x = i % size.width, y = i / size.width;
      OclPoint from = ocl_mapping_apply_inverse (&mapping, (OclPoint){ x, y });
      double sum = 0;

      if (!ocl_rect_contains ((OclRect){ 3, 3, size.width - 6, size.height - 6 }, from.x, from.y))
        continue;
      for (int v = (int) from.y - 1; v <= (int) from.y + 2; v++) {
        for (int u = (int) from.x - 1; u <= (int) from.x + 2; u++)
          sum += weigh (params.method, u - from.x) * weigh (params.method, v - from.y) *
                 ref_image_get (in, 0, u, v);
      }

      double off = ref_image_get (out, 0, x, y) - CLAMP (sum, 0, 255);
      if (fabs (off) > 2)
        ck_abort_msg ("Pixel (%d, %d) of kind %d is %g levels off", x, y, kind, off);
      bias += off;
      count++;
    }
    ck_assert (count > 2000 && fabs (bias / count) < 0.05);
  }
}
GST_END_TEST

GST_START_TEST (test_points_go_back_through_shifted_rows)
{
  OclMapping mapping =
      random_mapping (SHIFTED_ROWS, (SupportSize){ 120, 90 }, (SupportSize){ 100, 80 }, 0.1);

  for (int y = -20; y < 100; y++) {
    OclPoint back =
        ocl_mapping_apply (&mapping, ocl_mapping_apply_inverse (&mapping, (OclPoint){ 30, y }));
    ck_assert (hypot (back.x - 30, back.y - y) < 1e-4);
  }
}
GST_END_TEST

GST_START_TEST (test_chroma_siting)
{
  SupportSize size = { 60, 50 };

  for (int i = 0; i < 8; i++) {
    OclMapping mapping;
    ck_assert (ocl_mapping_from_matrix (
        &mapping, (OclMatrix){ { 0, -2, 100, 2, 0, within (3), 0, 0, 1 } }, 100, 120));
    ck_assert_int_gt (compare_with_mapping (&support_nv12, size, &mapping, 4, 0.13), 1000);
  }
}
GST_END_TEST

GST_START_TEST (test_identity_keeps_every_sample)
{
  const OclFormat *format = variants[__i__].format;
  g_autoptr (RefImage) picture = support_random_image (format, 67, 21);
  OclMapping mapping = ocl_mapping_crop ((OclRect){ 0, 0, 67, 21 });
  OclWarpParams params = { .method = variants[__i__].method, .border = OCL_BORDER_CONSTANT };
  g_autoptr (RefImage) out = warp (picture, format, &mapping, &params);

  support_assert_same_bits (out, picture, "identity");
}
GST_END_TEST

GST_START_TEST (test_borders)
{
  static const double expected[][9] = {
    [OCL_BORDER_REFLECT_101] = { 20, 40, 20, 10, 20, 40, 20, 10, 20 },
    [OCL_BORDER_REPLICATE] = { 10, 10, 10, 10, 20, 40, 40, 40, 40 },
    [OCL_BORDER_CONSTANT] = { 7, 7, 7, 10, 20, 40, 7, 7, 7 },
  };
  g_autoptr (RefImage) row =
      support_image_from_values (&gray16, 3, 1, (const double[]){ 10, 20, 40 });
  OclMapping mapping = ocl_mapping_crop ((OclRect){ -3, 0, 9, 1 });

  for (OclBorder border = 0; border < G_N_ELEMENTS (expected); border++) {
    OclWarpParams params = { .border = border, .border_value = { 7 } };
    g_autoptr (RefImage) out = warp (row, &gray16, &mapping, &params);
    support_assert_values (out, expected[border], 0, "a row");
  }
}
GST_END_TEST

/* Even a border that repeats the picture gives way to the border's value there. */
GST_START_TEST (test_no_picture_where_the_mapping_has_no_point)
{
  g_autoptr (RefImage) flat = support_image_from_values (&gray16, 1, 1, (const double[]){ 9 });
  OclWarpParams params = { .border = OCL_BORDER_REPLICATE, .border_value = { 1 } };
  OclLens folding = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (const double[]){ -1.0 / 20 }, 1);
  OclMapping mappings[3];

  /* Each ends between x = 2 and x = 3: at a horizon, at a fold, and out of range. */
  ck_assert (
      ocl_mapping_from_matrix (&mappings[0], (OclMatrix){ { 1, 0, 0, 0, 1, 0, 0.4, 0, 1 } }, 5, 1));
  ck_assert (ocl_mapping_from_lens (&mappings[1], OCL_MATRIX_IDENTITY, &folding,
                                    OCL_MATRIX_IDENTITY, OCL_MATRIX_IDENTITY, 5, 1));
  ck_assert (ocl_mapping_from_matrix (&mappings[2], ocl_matrix_scale_shift (6e-7, 1, 0, 0), 5, 1));
  for (gsize i = 0; i < G_N_ELEMENTS (mappings); i++) {
    g_autoptr (RefImage) out = warp (flat, &gray16, &mappings[i], &params);
    support_assert_values (out, (const double[]){ 9, 9, 9, 1, 1 }, 0, "a row");
  }

  ck_assert (ocl_mapping_from_matrix (&mappings[0], ocl_matrix_scale_shift (1e-60, 1, 0, 0), 2, 1));
  g_autoptr (RefImage) out = warp (flat, &gray16, &mappings[0], &params);
  support_assert_values (out, (const double[]){ 1, 1 }, 0, "not finite as floats");
}
GST_END_TEST

static Suite *
warp_suite (void)
{
  Suite *suite = suite_create ("warp");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_equals_reference, 0,
                       support_budget (4, 4, G_N_ELEMENTS (variants)));
  tcase_add_loop_test (tcase, test_identity_keeps_every_sample, 0, support_budget (0, 0, 4));
  tcase_add_loop_test (tcase, test_positions_are_those_of_the_mapping, 0,
                       support_budget (0, N_KINDS, N_KINDS));
  tcase_add_loop_test (tcase, test_equals_plain_doubles, 0, support_budget (0, 2, 2));
  tcase_add_test (tcase, test_points_go_back_through_shifted_rows);
  tcase_add_test (tcase, test_borders);
  tcase_add_test (tcase, test_no_picture_where_the_mapping_has_no_point);
  if (!support_is_quick ())
    tcase_add_test (tcase, test_chroma_siting);
  return suite;
}

GST_CHECK_MAIN (warp)
