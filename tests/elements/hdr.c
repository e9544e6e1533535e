/* clconvert's tone mapping, against the formulas of BT.2100 and BT.2408 in doubles. */
#include "tests/support/pipeline.h"

#include <math.h>

#define COUNT 4096
#define WHITE 203.0
#define KNEE 0.6
#define TENSOR "other/tensors,types=float32,layout=planar,channels=3"

#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 4096 * 128)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 4096 * 32)
#define PQ_C3 (2392.0 / 4096 * 32)
#define HLG_A 0.17883277
#define HLG_B 0.28466892
#define HLG_C 0.55991073

enum { PQ, HLG };
static const char *const colorimetries[] = { "bt2100-pq", "bt2100-hlg" };

static const double luminance[] = { 0.2627, 0.6780, 0.0593 };
static const double to_bt709[3][3] = { { 1.660491, -0.587641, -0.072850 },
                                       { -0.124550, 1.132900, -0.008349 },
                                       { -0.018151, -0.100579, 1.118730 } };
static const double to_bt2020[3][3] = { { 0.627404, 0.329283, 0.043313 },
                                        { 0.069097, 0.919540, 0.011362 },
                                        { 0.016391, 0.088013, 0.895595 } };

static double
dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* From R'G'B' to the display's light in cd/m2. HLG's display has 1000 of them. */
static void
decode (int transfer, const double signal[3], double light[3])
{
  for (int c = 0; c < 3; c++) {
    double e = CLAMP (signal[c], 0, 1), root = pow (e, 1 / PQ_M2);
    if (transfer == PQ)
      light[c] = 10000 * pow (MAX (root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
    else
      light[c] = e <= 0.5 ? e * e / 3 : (exp ((e - HLG_C) / HLG_A) + HLG_B) / 12;
  }
  double gain = transfer == PQ ? 1 : 1000 * pow (dot (luminance, light), 0.2);
  for (int c = 0; c < 3; c++)
    light[c] *= gain;
}

static void
encode (int transfer, const double light[3], double signal[3])
{
  double y = MAX (dot (luminance, light) / 1000, 1e-30);

  for (int c = 0; c < 3; c++) {
    double root = pow (light[c] / 10000, PQ_M1), e = light[c] / 1000 * pow (y, -0.2 / 1.2);
    if (transfer == PQ)
      signal[c] = pow ((PQ_C1 + PQ_C2 * root) / (1 + PQ_C3 * root), PQ_M2);
    else
      signal[c] = e <= 1.0 / 12 ? sqrt (3 * e) : HLG_A * log (12 * e - HLG_B) + HLG_C;
  }
}

static void
write_pixel (RefImage *frame, int x, const double signal[3])
{
  double y = dot (luminance, signal);

  ref_image_set (frame, 0, x, 0, 64 + 876 * y);
  ref_image_set (frame, 1, x, 0, 512 + 896 * (signal[2] - y) / 1.8814);
  ref_image_set (frame, 2, x, 0, 512 + 896 * (signal[0] - y) / 1.4746);
}

static void
read_pixel (const RefImage *frame, int x, double signal[3])
{
  double y = (ref_image_get (frame, 0, x, 0) - 64) / 876;

  signal[2] = y + 1.8814 * (ref_image_get (frame, 1, x, 0) - 512) / 896;
  signal[0] = y + 1.4746 * (ref_image_get (frame, 2, x, 0) - 512) / 896;
  signal[1] = (y - luminance[0] * signal[0] - luminance[2] * signal[2]) / luminance[1];
}

static const char *
get_caps (int transfer)
{
  return support_printf ("%s,colorimetry=%s", support_video_caps ("Y444_10LE", COUNT, 1),
                         colorimetries[transfer]);
}

static GstSample *
process (const RefImage *frame, int transfer, const char *chain)
{
  return support_process (chain, get_caps (transfer),
                          support_pack (frame, get_caps (transfer), SUPPORT_WHOLE));
}

static RefImage *
convert (const RefImage *frame, int transfer, const char *chain)
{
  g_autoptr (GstSample) sample = process (frame, transfer, chain);
  return support_unpack (sample);
}

GST_START_TEST (test_follows_the_formulas)
{
  g_autoptr (RefImage) frame = support_random_frame (get_caps (__i__));
  g_autoptr (RefImage) actual = convert (frame, __i__, "clconvert normalize=true ! " TENSOR);

  for (int x = 0; x < COUNT; x++) {
    double signal[3], light[3], shown[3], brightest = KNEE;

    read_pixel (frame, x, signal);
    decode (__i__, signal, light);
    for (int c = 0; c < 3; c++) {
      shown[c] = MAX (dot (to_bt709[c], light) / WHITE, 0);
      brightest = MAX (brightest, shown[c]);
    }
    double factor = (1 - (1 - KNEE) * (1 - KNEE) / (brightest + 1 - 2 * KNEE)) / brightest;
    /* Light is compared, since the root is steep enough near black to magnify any rounding. */
    for (int c = 0; c < 3; c++) {
      double got = pow (ref_image_get (actual, c, x, 0), 2.4);
      fail_unless (fabs (got - shown[c] * factor) < 3e-4, "pixel %d has %g, not %g", x, got,
                   shown[c] * factor);
    }
  }
}
GST_END_TEST

/* A channel near 0 beside bright ones is lost in the 10 bits of the HDR frame, so there is none. */
GST_START_TEST (test_an_sdr_picture_comes_back)
{
  g_autoptr (RefImage) frame = support_blank_frame (get_caps (__i__));
  static double levels[3][COUNT];

  for (int x = 0; x < COUNT; x++) {
    double linear[3], light[3], signal[3];

    for (int c = 0; c < 3; c++) {
      levels[c][x] = x <= 178 ? x : support_random_int (40, 178);
      linear[c] = WHITE * pow (levels[c][x] / 255, 2.4);
    }
    for (int c = 0; c < 3; c++)
      light[c] = dot (to_bt2020[c], linear);
    encode (__i__, light, signal);
    write_pixel (frame, x, signal);
  }

  g_autoptr (RefImage) actual =
      convert (frame, __i__, "clconvert ! video/x-raw,format=RGB,colorimetry=sRGB");
  support_assert_values (actual, &levels[0][0], 4, colorimetries[__i__]);
}
GST_END_TEST

GST_START_TEST (test_highlights_keep_their_order)
{
  g_autoptr (RefImage) ramp = support_blank_frame (get_caps (__i__));

  for (int x = 0; x <= 876; x++)
    write_pixel (ramp, x, (const double[]){ x / 876.0, x / 876.0, x / 876.0 });

  g_autoptr (RefImage) actual = convert (ramp, __i__, "clconvert normalize=true ! " TENSOR);
  for (int x = 1; x <= 876; x++) {
    double step = ref_image_get (actual, 1, x, 0) - ref_image_get (actual, 1, x - 1, 0);
    fail_unless (step > 0 && step < 0.005, "level %d is %g above the one before", x, step);
  }
  fail_unless (ref_image_get (actual, 1, 876, 0) > 0.98);
}
GST_END_TEST

GST_START_TEST (test_the_label_and_the_values_agree)
{
  g_autoptr (RefImage) frame = support_blank_frame (get_caps (HLG));

  /* This is reference white, which SDR shows at 0.8 of its light. */
  for (int x = 0; x < COUNT; x++)
    write_pixel (frame, x, (const double[]){ 0.75, 0.75, 0.75 });

  static const struct {
    const char *chain, *caps;
    double value;
  } cases[] = {
    { "clconvert ! video/x-raw,format=Y444,colorimetry=bt709", "video/x-raw,colorimetry=bt709",
      216 },
    { "clconvert ! video/x-raw,format=RGB", "video/x-raw,colorimetry=sRGB", 232 },
    { "clconvert ! video/x-raw,format=Y444", "video/x-raw,colorimetry=bt2100-hlg", 180 },
    { "clconvert tone-map=false ! other/tensors,types=uint8", "other/tensors", 191 },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstSample) sample = process (frame, HLG, cases[i].chain);
    g_autoptr (RefImage) actual = support_unpack (sample);
    support_assert_caps (sample, cases[i].caps);
    fail_unless_equals_float (ref_image_get (actual, 0, 0, 0), cases[i].value);
  }
}
GST_END_TEST

GST_START_TEST (test_hdr_is_not_made_by_a_label)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc ! video/x-raw,format=I420,colorimetry=bt709 ! clconvert "
                      "! video/x-raw,colorimetry=bt2100-pq ! fakesink");

  support_expect_error (p, "PQ", "SDR", "tone-map", NULL);
}
GST_END_TEST

static Suite *
hdr_suite (void)
{
  Suite *suite = suite_create ("hdr");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_follows_the_formulas, PQ, HLG + 1);
  tcase_add_loop_test (tcase, test_an_sdr_picture_comes_back, PQ, HLG + 1);
  tcase_add_loop_test (tcase, test_highlights_keep_their_order, PQ, HLG + 1);
  tcase_add_test (tcase, test_the_label_and_the_values_agree);
  tcase_add_test (tcase, test_hdr_is_not_made_by_a_label);
  return suite;
}

GST_CHECK_MAIN (hdr)
