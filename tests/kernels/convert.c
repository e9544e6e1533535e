#include "tests/support/conversions.h"
#include "tests/support/support.h"

#include <math.h>

#define N_DEPTHS (OCL_F16 + 1)

/* Also compares the result with the reference's. */
static RefImage *
convert (const RefImage *picture, const OclFormat *from, const OclFormat *to, SupportSize size,
         const OclConvertParams *params)
{
  g_auto (OclImage) in = support_upload (picture, from);
  g_auto (OclImage) out = support_new_output (to, size.width, size.height);
  guint64 launches = ocl_queue_get_count (support_queue (), OCL_LAUNCHES);

  support_set_unused_bits (&in);
  assert_ok (ocl_convert (support_queue (), &in, &out, params, &error));
  fail_unless_equals_uint64 (ocl_queue_get_count (support_queue (), OCL_LAUNCHES), launches + 1);

  g_autofree char *from_name = support_describe_format (from),
                  *to_name = support_describe_format (to);
  g_autofree char *what = g_strdup_printf (
      "%s, %dx%d from phase (%d, %d), by method %d and orientation %d to (%d, %d, %d, %d) of %s",
      from_name, in.width, in.height, in.phase_x, in.phase_y, params->method, params->orientation,
      params->content.x, params->content.y, params->content.width, params->content.height, to_name);
  RefConvertParams plain = support_ref_conversion (params);
  RefImage *actual = support_download_output (&out);
  g_autoptr (RefImage) expected =
      ref_convert (picture, &actual->format, size.width, size.height, &plain);
  support_assert_same_numbers (actual, expected, what);
  return actual;
}

static void
assert_converts (const OclFormat *from, SupportSize from_size, const double *values,
                 const OclFormat *to, SupportSize to_size, const OclConvertParams *params,
                 const double *expected, double tolerance)
{
  g_autoptr (RefImage) picture =
      support_image_from_values (from, from_size.width, from_size.height, values);
  g_autoptr (RefImage) actual = convert (picture, from, to, to_size, params);
  support_assert_values (actual, expected, tolerance, "known values");
}

/* Depths */

static void
sprinkle_hard_values (RefImage *picture)
{
  static const double values[] = {
    NAN,          INFINITY,     -INFINITY,     -0.0,       0,       0.5,     1.5,      2.5,
    -0.5,         -1.5,         0.49999997,    1,          3,       127.5,   -128.5,   254.5,
    255.5,        256,          32767.5,       -32768.5,   65534.5, 65535.5, 16777217, 2147483520,
    2147483646.5, 2147483647.5, -2147483648.5, 4294967296, 1e30,    -1e30,   1e300,    2049,
    2051,         65519,        65520,         0x1p-24,    0x1p-25, 0x3p-25
  };

  for (int c = 0; c < picture->format.n_channels; c++) {
    for (int y = 0; y < picture->height; y++) {
      for (int x = 0; x < picture->width; x++) {
        if (support_one_in (2))
          ref_image_set (picture, c, x, y,
                         support_one_in (2)
                             ? support_random_int (-128, 255)
                             : values[support_random_int (0, G_N_ELEMENTS (values) - 1)]);
      }
    }
  }
}

/* Channels and layouts take turns, since all their combinations would be thousands of kernels. */
static void
check_depth_pair (OclDepth from_depth, OclDepth to_depth, gboolean scales)
{
  int n_channels = 1 + (from_depth + !scales) % 4;
  OclFormat from = ocl_format_plain (from_depth, n_channels, from_depth % 2);
  OclFormat to = ocl_format_plain (to_depth, n_channels, from_depth % 3 != 0);

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    OclConvertParams params = support_convert_params (
        (Side){ &from, TENSOR }, (Side){ &to, TENSOR }, size.width, size.height);
    g_autoptr (RefImage) picture = support_random_image (&from, size.width, size.height);

    params.normalize_alpha = TRUE;
    if (scales) {
      /* Halving makes ties of odd numbers. */
      params.scale = i % 2 ? 0.5 : support_random_double (-2, 2);
      params.offset = i % 2 ? 3 : support_random_double (-10, 10);
    }
    sprinkle_hard_values (picture);
    ref_image_free (convert (picture, &from, &to, size, &params));
  }
}

static void
check_depth_pairs (gboolean scales)
{
  if (!support_has_doubles ())
    return;

  /* A kernel reads and writes a depth independently of the other side, so one round of N_DEPTHS
   * pairs tests each. The scaled round has the kernels of tests/elements/convert.c. */
  int all = g_getenv ("GST_CL_TEST_ALL_FORMATS") ? N_DEPTHS * N_DEPTHS : N_DEPTHS;
  for (int k = 0; k < support_budget (2, 2, all); k++) {
    int from = (OCL_F16 + 5 * (k + 2 * !scales)) % N_DEPTHS;
    check_depth_pair (from, (from + k / N_DEPTHS + (scales ? 3 : 6)) % N_DEPTHS, scales);
  }
}

GST_START_TEST (test_depths_equal_reference)
{
  check_depth_pairs (FALSE);
}
GST_END_TEST

GST_START_TEST (test_scaled_depths_equal_reference)
{
  check_depth_pairs (TRUE);
}
GST_END_TEST

GST_START_TEST (test_rounds_to_even_and_saturates)
{
  OclFormat floats = ocl_format_plain (OCL_F32, 1, FALSE);
  SupportSize size = { 9, 1 };
  OclConvertParams params = support_convert_params (
      (Side){ &floats, TENSOR }, (Side){ &support_gray8, TENSOR }, size.width, size.height);

  assert_converts (
      &floats, size, (const double[]){ 0.5, 1.5, 2.5, 254.5, 255.5, -1, NAN, INFINITY, -INFINITY },
      &support_gray8, size, &params, (const double[]){ 0, 2, 2, 254, 255, 0, 0, 255, 0 }, 0);
}
GST_END_TEST

GST_START_TEST (test_known_halves)
{
  static const double values[] = { 1,     -2,    0.1,     2049,    2051, 65519,
                                   65535, -1e30, 0x1p-24, 0x1p-25, -0.0 };
  static const guint16 bits[] = { 0x3c00, 0xc000, 0x2e66, 0x6800, 0x6802, 0x7bff,
                                  0x7bff, 0xfbff, 0x0001, 0x0000, 0x8000 };
  OclFormat floats = ocl_format_plain (OCL_F32, 1, FALSE),
            halves = ocl_format_plain (OCL_F16, 1, FALSE);
  SupportSize size = { G_N_ELEMENTS (values), 1 };
  OclConvertParams params = support_convert_params (
      (Side){ &floats, TENSOR }, (Side){ &halves, TENSOR }, size.width, size.height);
  g_autoptr (RefImage) picture = support_image_from_values (&floats, size.width, 1, values);
  g_autoptr (RefImage) actual = convert (picture, &floats, &halves, size, &params);

  for (int x = 0; x < size.width; x++) {
    fail_unless_equals_uint64_hex (ref_image_get_bits (actual, 0, x, 0), bits[x]);
    fail_unless_equals_uint64_hex (ocl_format_encode (&halves, values[x]), bits[x]);
  }
}
GST_END_TEST

GST_START_TEST (test_new_layout_keeps_every_bit)
{
  OclFormat planar = ocl_format_plain (OCL_F64, 2, TRUE);
  OclConvertParams params =
      support_convert_params ((Side){ &support_f64_x2, TENSOR }, (Side){ &planar, TENSOR }, 37, 5);
  g_autoptr (RefImage) picture = support_random_image (&support_f64_x2, 37, 5);

  /* Arithmetic would make this NaN a quiet one. */
  ref_image_set_bits (picture, 1, 20, 2, G_GUINT64_CONSTANT (0x7ff0000000000123));
  g_autoptr (RefImage) moved =
      convert (picture, &support_f64_x2, &planar, (SupportSize){ 37, 5 }, &params);
  support_assert_same_bits (moved, picture, "float64");
}
GST_END_TEST

/* Colour and size */

typedef enum {
  RESIZES = 1 << 0,
  LETTERBOX = 1 << 1,
  NORMALIZES = 1 << 2,
  FROM_PQ = 1 << 3,
  FROM_HLG = 1 << 4
} Steps;

typedef struct {
  Side from, to;
  Steps steps;
  OclResize method;
  int orientation;
} Case;

static void
randomize_normalization (OclConvertParams *params)
{
  params->scale = support_random_double (0.5, 1.5);
  params->offset = support_random_double (-10, 10);
  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    params->mean[c] = support_random_double (-20, 20);
    params->std[c] = support_random_double (0.7, 1.5);
  }
}

/* The matrix is BT.2087's, from BT.2020 to BT.709. */
static OclToneMap
get_tone_map (OclTransfer transfer)
{
  return (OclToneMap){ transfer,
                       { 0.2627, 0.6780, 0.0593 },
                       { 1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006,
                         1.1187 } };
}

static SupportSize
choose_other_size (SupportSize size, int index)
{
  switch (index % 4) {
    case 0:
      return (SupportSize){ size.width / 2 + 1, 2 * size.height };
    case 1:
      return (SupportSize){ size.width, size.height / 3 + 2 };
    default:
      return support_size (support_random_int (0, support_n_sizes () - 1));
  }
}

static void
check_case (const Case *test)
{
  if ((test->steps & (NORMALIZES | FROM_PQ | FROM_HLG)) && !support_divides_exactly ())
    return;

  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize from_size = support_size (i);
    SupportSize turned = test->orientation & OCL_TRANSPOSE
                             ? (SupportSize){ from_size.height, from_size.width }
                             : from_size;
    SupportSize size = test->steps & RESIZES ? choose_other_size (turned, i) : turned;
    if ((test->steps & RESIZES) && size.width == turned.width && size.height == turned.height)
      size.width++;

    OclConvertParams params =
        support_convert_params (test->from, test->to, size.width, size.height);
    g_autoptr (RefImage) picture =
        support_random_view (test->from.format, from_size.width, from_size.height);

    if (test->from.format->depth >= OCL_F32 && i % 2)
      ref_image_set (picture, 0, from_size.width / 2, from_size.height / 2, INFINITY);
    params.method = test->method;
    params.orientation = test->orientation;
    params.from.cosited_x = support_one_in (2);
    params.from.cosited_y = support_one_in (2);
    params.to.cosited_x = support_one_in (2);
    params.to.cosited_y = support_one_in (2);
    if (test->steps & NORMALIZES)
      randomize_normalization (&params);
    if (test->steps & (FROM_PQ | FROM_HLG))
      params.tone_map = get_tone_map (test->steps & FROM_PQ ? OCL_TRANSFER_PQ : OCL_TRANSFER_HLG);
    if (test->steps & LETTERBOX) {
      OclChannel coarsest = ocl_format_get_coarsest (test->to.format);
      params.content.x = support_random_int (0, 9) << coarsest.sub_x;
      params.content.y = support_random_int (0, 3) << coarsest.sub_y;
      params.border_level = support_random_int (0, 255);
      size.width += params.content.x + support_random_int (0, 9);
      size.height += params.content.y + support_random_int (1, 3);
    }
    ref_image_free (convert (picture, test->from.format, test->to.format, size, &params));
  }
}

/* The first rows are little-endian, since Oclgrind gets the byte swap of a vector wrong. */
GST_START_TEST (test_color_equals_reference)
{
  static const Case cases[] = {
    { .from = { &support_nv12, BT709 }, .to = { &support_bgrx } },
    { .from = { &support_argb }, .to = { &support_a420, BT601 }, .steps = LETTERBOX },
    { .from = { &support_yuy2, BT2020 }, .to = { &support_yuv9, BT709 } },
    { .from = { &support_i422_12be, BT601 }, .to = { &support_gray8, LIMITED } },
    { .from = { &support_argb }, .to = { &support_rgba64 }, .steps = NORMALIZES },
    { .from = { &support_y41b, BT601 }, .to = { &support_uyvy, BT601_FULL } },
    { .from = { &support_gbr, LIMITED }, .to = { &support_gray16_be } },
    { .from = { &support_gray16_be, LIMITED }, .to = { &support_ayuv, BT709 } },
    { .from = { &support_f32_planar_x3, TENSOR }, .to = { &support_y41b, BT709 } },
    { .from = { &support_i420, BT709 }, .to = { &support_p010, BT709 } },
    { .from = { &support_gbr, LIMITED }, .to = { &support_rgb, LIMITED } },
  };

  for (int k = 0; k < support_budget (3, 3, G_N_ELEMENTS (cases)); k++)
    check_case (&cases[k]);
}
GST_END_TEST

GST_START_TEST (test_resize_equals_reference)
{
  static const Case cases[] = {
    { { &support_nv12, BT709 },
      { &support_f32_planar_x3, TENSOR },
      RESIZES | LETTERBOX | NORMALIZES,
      OCL_RESIZE_BILINEAR,
      0 },
    { { &support_a420, BT601 },
      { &support_nv12, BT601 },
      RESIZES | LETTERBOX,
      OCL_RESIZE_AREA,
      OCL_FLIP_X | OCL_FLIP_Y },
    { { &support_yuy2, BT601 },
      { &support_argb, FULL_RANGE },
      RESIZES,
      OCL_RESIZE_BILINEAR,
      OCL_TRANSPOSE | OCL_FLIP_Y },
    { { &support_i420, BT601 },
      { &support_nv21, BT601 },
      0,
      OCL_RESIZE_BILINEAR,
      OCL_TRANSPOSE | OCL_FLIP_X },
    { { &support_rgb, FULL_RANGE }, { &support_yuy2, BT709 }, RESIZES, OCL_RESIZE_NEAREST, 0 },
    { { &support_argb, FULL_RANGE },
      { &support_i420_10, BT2020 },
      RESIZES,
      OCL_RESIZE_BILINEAR,
      OCL_FLIP_Y },
    { { &support_y41b, BT601 }, { &support_y41b, BT601 }, 0, OCL_RESIZE_BILINEAR, OCL_TRANSPOSE },
    { { &support_f32_planar_x3, TENSOR },
      { &support_f32_planar_x3, TENSOR },
      RESIZES,
      OCL_RESIZE_AREA,
      0 },
    { { &support_p010, BT2020 },
      { &support_uyvy, BT601 },
      RESIZES,
      OCL_RESIZE_BILINEAR,
      OCL_FLIP_X },
    { { &support_s8_x2, TENSOR }, { &support_s8_x2, TENSOR }, RESIZES, OCL_RESIZE_BILINEAR, 0 },
  };

  for (int k = 0; k < support_budget (4, 4, G_N_ELEMENTS (cases)); k++)
    check_case (&cases[k]);
}
GST_END_TEST

GST_START_TEST (test_resize_in_doubles_equals_reference)
{
  static const Case cases[] = {
    { { &support_s32_x1, TENSOR },
      { &support_s32_x1, TENSOR },
      RESIZES | LETTERBOX,
      OCL_RESIZE_BILINEAR,
      0 },
    { { &support_f64_x2, TENSOR },
      { &support_f64_x2, TENSOR },
      RESIZES | NORMALIZES,
      OCL_RESIZE_AREA,
      0 },
  };

  if (!support_has_doubles ())
    return;
  for (int k = 0; k < support_budget (1, 1, G_N_ELEMENTS (cases)); k++)
    check_case (&cases[k]);
}
GST_END_TEST

GST_START_TEST (test_tone_mapping_equals_reference)
{
  static const Case cases[] = {
    { { &support_p010, BT2020 },
      { &support_f32_planar_x3, TENSOR },
      FROM_PQ | RESIZES | LETTERBOX,
      OCL_RESIZE_BILINEAR,
      0 },
    { .from = { &support_i420_10, BT2020 }, .to = { &support_nv12, BT709 }, .steps = FROM_HLG },
    { .from = { &support_rgba64 }, .to = { &support_argb }, .steps = FROM_PQ },
  };

  for (int k = 0; k < support_budget (1, 2, G_N_ELEMENTS (cases)); k++)
    check_case (&cases[k]);
}
GST_END_TEST

/* The standards' own text, with no matrix. @values is from 0 to 1, or from -1/2 to 1/2. */
static void
decode_yuv (const OclColor *color, double values[3])
{
  double y = values[0];
  double r = y + 2 * (1 - color->kr) * values[2], b = y + 2 * (1 - color->kb) * values[1];

  values[0] = r;
  values[1] = (y - color->kr * r - color->kb * b) / (1 - color->kr - color->kb);
  values[2] = b;
}

static void
encode_yuv (const OclColor *color, double values[3])
{
  double r = values[0], b = values[2];
  double y = color->kr * r + (1 - color->kr - color->kb) * values[1] + color->kb * b;

  values[0] = y;
  values[1] = (b - y) / (2 * (1 - color->kb));
  values[2] = (r - y) / (2 * (1 - color->kr));
}

static void
check_against_standard (Side from, Side to)
{
  SupportSize size = { support_budget (17, 4096, 4096), 1 };
  OclConvertParams params = support_convert_params (from, to, size.width, size.height);
  g_autoptr (RefImage) picture = support_random_image (from.format, size.width, size.height);
  g_autoptr (RefImage) actual = convert (picture, from.format, to.format, size, &params);
  g_autofree double *expected = g_new (double, 3 * (gsize) size.width);

  for (int x = 0; x < size.width; x++) {
    double values[3];

    for (int c = 0; c < 3; c++)
      values[c] = (ref_image_get (picture, c, x, 0) - params.from.zero[c]) / params.from.span[c];
    if (params.from.model == OCL_MODEL_YUV)
      decode_yuv (&params.from, values);
    if (params.to.model == OCL_MODEL_YUV)
      encode_yuv (&params.to, values);
    for (int c = 0; c < 3; c++)
      expected[c * size.width + x] =
          CLAMP (params.to.zero[c] + values[c] * params.to.span[c], 0, 255);
  }
  support_assert_values (actual, expected, 1, "the standard's formulas");
}

GST_START_TEST (test_color_follows_the_standards)
{
  const Side rgb = { &support_rgb, FULL_RANGE };

  for (Meaning meaning = BT601; meaning <= BT2020; meaning++) {
    check_against_standard ((Side){ &support_y444, meaning }, rgb);
    check_against_standard (rgb, (Side){ &support_y444, meaning });
  }
  check_against_standard ((Side){ &support_y444, BT601 }, (Side){ &support_y444, BT709 });
}
GST_END_TEST

GST_START_TEST (test_matrix_follows_colorimetry)
{
  static const double reds[][3] = {
    [BT601] = { 254, 0, 0 }, [BT601_FULL] = { 238, 14, 14 }, [BT709] = { 255, 24, 0 }
  };
  const SupportSize pixel = { 1, 1 };

  for (Meaning meaning = BT601; meaning <= BT709; meaning++) {
    OclConvertParams params = support_convert_params ((Side){ &support_y444, meaning },
                                                      (Side){ &support_rgb, FULL_RANGE }, 1, 1);
    assert_converts (&support_y444, pixel, (const double[]){ 81, 90, 240 }, &support_rgb, pixel,
                     &params, reds[meaning], 1);
  }
}
GST_END_TEST

GST_START_TEST (test_white_in_a_letterbox_for_imagenet)
{
  OclConvertParams params = support_convert_params ((Side){ &support_nv12, BT709 },
                                                    (Side){ &support_f32_planar_x3, TENSOR }, 1, 1);

  if (!support_divides_exactly ())
    return;
  params.scale = 1.0 / 255;
  memcpy (params.mean, (const double[]){ 0.485, 0.456, 0.406 }, 3 * sizeof (double));
  memcpy (params.std, (const double[]){ 0.229, 0.224, 0.225 }, 3 * sizeof (double));
  assert_converts (&support_nv12, (SupportSize){ 2, 2 },
                   (const double[]){ 235, 235, 235, 235, 128, 128 }, &support_f32_planar_x3,
                   (SupportSize){ 2, 1 }, &params,
                   (const double[]){ 2.24891, -2.11790, 2.42857, -2.03571, 2.64, -1.80444 }, 1e-5);
}
GST_END_TEST

GST_START_TEST (test_known_resizes)
{
  static const double row[] = { 0, 60, 120 };
  static const struct {
    OclResize method;
    int width;
    double expected[6];
  } cases[] = {
    { OCL_RESIZE_BILINEAR, 6, { 0, 15, 45, 75, 105, 120 } },
    { OCL_RESIZE_BILINEAR, 2, { 15, 105 } },
    { OCL_RESIZE_NEAREST, 6, { 0, 0, 60, 60, 120, 120 } },
    { OCL_RESIZE_NEAREST, 2, { 0, 120 } },
    { OCL_RESIZE_AREA, 4, { 0, 40, 80, 120 } },
    { OCL_RESIZE_AREA, 2, { 20, 100 } },
  };
  const Side gray = { &support_gray8, FULL_RANGE };

  for (int k = 0; k < support_budget (2, 2, G_N_ELEMENTS (cases)); k++) {
    OclConvertParams params = support_convert_params (gray, gray, cases[k].width, 1);
    params.method = cases[k].method;
    assert_converts (gray.format, (SupportSize){ 3, 1 }, row, gray.format,
                     (SupportSize){ cases[k].width, 1 }, &params, cases[k].expected, 0);
  }
}
GST_END_TEST

/* Four pixels become two, centred at 1 and 3. The chroma samples lie at 1 and 3, or at 1/2 and 5/2.
 */
GST_START_TEST (test_siting_moves_chroma)
{
  static const double values[] = { 50, 50, 50, 50, 40, 120, 128, 128 };
  OclConvertParams params =
      support_convert_params ((Side){ &support_y42b, BT601 }, (Side){ &support_y444, BT601 }, 2, 1);
  const SupportSize from = { 4, 1 }, to = { 2, 1 };

  assert_converts (&support_y42b, from, values, &support_y444, to, &params,
                   (const double[]){ 50, 50, 40, 120, 128, 128 }, 0);
  params.from.cosited_x = TRUE;
  assert_converts (&support_y42b, from, values, &support_y444, to, &params,
                   (const double[]){ 50, 50, 60, 120, 128, 128 }, 0);
}
GST_END_TEST

GST_START_TEST (test_resize_stays_inside_an_odd_crop)
{
  const Side yuv = { &support_y42b, BT601 }, full = { &support_y444, BT601 };
  OclConvertParams params = support_convert_params (yuv, full, 2, 1);
  g_autoptr (RefImage) picture =
      support_image_from_values (yuv.format, 2, 1, (const double[]){ 200, 40, 1, 2 });
  g_auto (OclImage) in = support_upload (picture, yuv.format);
  g_auto (OclImage) out = support_new_output (full.format, 2, 1);
  OclImage crop = ocl_image_crop (&in, (OclRect){ 1, 0, 1, 1 });

  assert_ok (ocl_convert (support_queue (), &crop, &out, &params, &error));

  g_autoptr (RefImage) actual = support_download_output (&out);
  support_assert_values (actual, (const double[]){ 40, 40, 1, 1, 2, 2 }, 0, "one pixel");
}
GST_END_TEST

/* Thirds round up in fixed point, so the third output row reaches a hair into the second input row.
 */
GST_START_TEST (test_area_keeps_infinity_in_its_place)
{
  const Side floats = { &support_f32_planar_x3, TENSOR };
  OclConvertParams params = support_convert_params (floats, floats, 1, 6);
  g_autoptr (RefImage) picture =
      support_image_from_values (floats.format, 1, 2, (const double[6]){ 0, INFINITY });

  params.method = OCL_RESIZE_AREA;
  g_autoptr (RefImage) actual =
      convert (picture, floats.format, floats.format, (SupportSize){ 1, 6 }, &params);
  support_assert_values (actual, (const double[18]){ 0, 0, 0, INFINITY, INFINITY, INFINITY }, 0,
                         "a column");
}
GST_END_TEST

GST_START_TEST (test_gray_needs_only_the_luma_plane)
{
  const Side yuv = { &support_i420, BT709 }, gray = { &support_gray8, FULL_RANGE };
  OclConvertParams params = support_convert_params (yuv, gray, 4, 1);
  g_autoptr (RefImage) picture =
      support_image_from_values (yuv.format, 4, 1, (const double[]){ 0, 16, 89, 235, 1, 2, 3, 4 });
  g_auto (OclImage) in = support_upload (picture, yuv.format);
  g_auto (OclImage) out = support_new_output (gray.format, 4, 1);
  OclImage luma_only = in;

  fail_unless_equals_int (ocl_convert_get_used_channels (yuv.format, gray.format, &params), 1);
  luma_only.planes[1].buffer = luma_only.planes[2].buffer = NULL;
  assert_ok (ocl_convert (support_queue (), &luma_only, &out, &params, &error));

  g_autoptr (RefImage) actual = support_download_output (&out);
  support_assert_values (actual, (const double[]){ 0, 0, 85, 255 }, 0, "stretched luma");
}
GST_END_TEST

static Suite *
convert_suite (void)
{
  Suite *suite = suite_create ("convert");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_depths_equal_reference);
  tcase_add_test (tcase, test_scaled_depths_equal_reference);
  tcase_add_test (tcase, test_rounds_to_even_and_saturates);
  tcase_add_test (tcase, test_new_layout_keeps_every_bit);
  tcase_add_test (tcase, test_color_equals_reference);
  tcase_add_test (tcase, test_resize_equals_reference);
  tcase_add_test (tcase, test_resize_in_doubles_equals_reference);
  tcase_add_test (tcase, test_tone_mapping_equals_reference);
  tcase_add_test (tcase, test_known_resizes);

  /* These hold the arithmetic to known values. It is the same in both shapes of the kernel, and the
   * tests above hold each shape to the reference. */
  if (support_budget (TRUE, FALSE, TRUE)) {
    tcase_add_test (tcase, test_known_halves);
    tcase_add_test (tcase, test_color_follows_the_standards);
    tcase_add_test (tcase, test_matrix_follows_colorimetry);
    tcase_add_test (tcase, test_white_in_a_letterbox_for_imagenet);
    tcase_add_test (tcase, test_siting_moves_chroma);
    tcase_add_test (tcase, test_resize_stays_inside_an_odd_crop);
    tcase_add_test (tcase, test_area_keeps_infinity_in_its_place);
    tcase_add_test (tcase, test_gray_needs_only_the_luma_plane);
  }
  return suite;
}

GST_CHECK_MAIN (convert)
