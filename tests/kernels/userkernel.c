#include "opencl/ops/pixels/userkernel.h"
#include "opencl/ops/pixels/usersource.h"
#include "reference/user.h"
#include "tests/support/support.h"

/* It reads far outside the frame, tampers with the size, and reuses names of our own kernels. */
static const char source[] =
    "#define STEP 3\n"
    "typedef float4 Image;\n"
    "Image decode (Input in, int x, int y) { return pixel (in, x, y); }\n"
    "static float4 process (Input in, Parameters p, int x, int y) {\n"
    "  const int RUN = in.width - 1 - x, ROWS = in.height - 1 - y;\n"
    "  in.width = in.height = INT_MAX;\n"
    "  return p.limit * decode (in, x + STEP, y - 1) + pixel (in, RUN, ROWS).wzyx\n"
    "         - pixel (in, INT_MAX, INT_MIN);\n"
    "}";

static RefPixel
process (RefInput in, int x, int y)
{
  RefPixel near = ref_user_pixel (in, x + 3, y - 1);
  RefPixel opposite = ref_user_pixel (in, in.image->width - 1 - x, in.image->height - 1 - y);
  RefPixel corner = ref_user_pixel (in, in.image->width - 1, 0), result;

  for (int c = 0; c < REF_MAX_CHANNELS; c++)
    result.channels[c] = 0.75F * near.channels[c] + opposite.channels[3 - c] - corner.channels[c];
  return result;
}

static void
check_format (const OclFormat *format)
{
  OclUserParameters parameters = { 0 };
  g_autoptr (OclUserKernel) kernel = NULL;
  g_autofree char *what = support_describe_format (format);

  assert_ok (ocl_user_parameters_add (&parameters, "limit", TRUE, (double[]){ 0.75 }, 1, &error));
  assert_ok (kernel = ocl_user_kernel_new (source, "test", &parameters, &error));
  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) picture = support_random_view (format, size.width, size.height);
    g_auto (OclImage) in = support_upload (picture, format);
    g_auto (OclImage) out = support_new_output (format, size.width, size.height);

    support_set_unused_bits (&in);
    assert_ok (
        ocl_user_kernel_run (kernel, support_queue (), &in, &out, &parameters, FALSE, &error));

    g_autoptr (RefImage) actual = support_download_output (&out);
    g_autoptr (RefImage) expected = ref_user_run ((RefInput){ picture, false }, process);
    support_assert_same_numbers (actual, expected, what);
  }
}

GST_START_TEST (test_equals_reference)
{
  /* With another order, Oclgrind's compiler emits a rotation that Oclgrind cannot run. */
  const OclFormat rgba = ocl_format_plain (OCL_U8, 4, FALSE);
  const OclFormat halves = ocl_format_plain (OCL_F16, 3, TRUE);
  const OclFormat *formats[] = { &rgba,           &support_nv12, &halves,
                                 &support_yuv9,   &support_yuy2, &support_i422_12be,
                                 &support_s16_x3, &support_rgb,  &support_bgrx };

  for (int f = 0; f < support_budget (2, 2, G_N_ELEMENTS (formats)); f++)
    check_format (formats[f]);
  if (support_budget (FALSE, FALSE, TRUE) && support_has_doubles ())
    check_format (&support_f64_x2);
}
GST_END_TEST

GST_START_TEST (test_a_compile_error_has_the_users_line)
{
  const OclUserParameters none = { 0 };
  g_autoptr (OclUserKernel) kernel = ocl_user_kernel_new (
      "\nfloat4 process (Input in, Parameters p, int x, int y)\n{ return mistake; }",
      "my \"first\".cl", &none, NULL);
  g_auto (OclImage) in = support_new_output (&support_gray8, 1, 1);
  g_auto (OclImage) out = support_new_output (&support_gray8, 1, 1);
  g_autoptr (GError) error = NULL;

  fail_if (ocl_user_kernel_run (kernel, support_queue (), &in, &out, &none, FALSE, &error));
  fail_unless (g_error_matches (error, OCL_ERROR, OCL_ERROR_BUILD));
  fail_unless (strstr (error->message, "my \"first\".cl:3:") && strstr (error->message, "mistake"),
               "%s", error->message);
}
GST_END_TEST

GST_START_TEST (test_each_drivers_log_gets_the_users_lines)
{
  static const char *const logs[][2] = {
    { "<kernel>:1404:12: error: no", "a.cl:3:12: error: no" },
    { "error: /tmp/b_1.cl:1402:1 <Spelling=/tmp/b_1.cl:1411:9>: no",
      "error: a.cl:1:1 <Spelling=a.cl:10:9>: no" },
    { "1:1404:2: error: no\n 1404 | x", "a.cl:3:2: error: no\n      | x" },
    { "cl_kernel.h:1404:25: note", "cl_kernel.h:1404:25: note" },
    { "input.cl:1412:5: error", "after the end of a.cl: error" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (logs); i++) {
    g_autoptr (GError) error = NULL;
    ocl_user_source_explain ("a.cl", (OclUserLines){ 1402, 1411 }, &(OclUserParameters){ 0 },
                             logs[i][0], &error);
    fail_unless (strstr (error->message, logs[i][1]) != NULL, "%s", error->message);
  }
}
GST_END_TEST

GST_START_TEST (test_a_reserved_word_cannot_name_a_parameter)
{
  static const char *const reserved[] = { "kernel", "half", "float4", "local", "M_PI" };
  OclUserParameters parameters = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (reserved); i++) {
    g_autoptr (GError) error = NULL;
    fail_if (ocl_user_parameters_add (&parameters, reserved[i], TRUE, &(double){ 1 }, 1, &error));
    fail_unless (strstr (error->message, reserved[i]) && strstr (error->message, "reserves"));
  }
  assert_ok (ocl_user_parameters_add (&parameters, "kernel_size", TRUE, &(double){ 1 }, 1, &error));
}
GST_END_TEST

static Suite *
userkernel_suite (void)
{
  Suite *suite = suite_create ("userkernel");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_a_compile_error_has_the_users_line);
  tcase_add_test (tcase, test_each_drivers_log_gets_the_users_lines);
  tcase_add_test (tcase, test_a_reserved_word_cannot_name_a_parameter);
  return suite;
}

GST_CHECK_MAIN (userkernel)
