#include "opencl/ops/dense/disparity.h"
#include "reference/disparity.h"
#include "tests/support/support.h"

#include <math.h>

typedef struct {
  RefImage *left, *right;
} Pair;

static void
pair_clear (Pair *pair)
{
  ref_image_free (pair->left);
  ref_image_free (pair->right);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

/* Cells of random depth, some outside the range. They are rough, faint, blank or striped, and the
 * noise varies, so that each of the filters has something to decide. */
static Pair
new_pair (SupportSize size, int min_disparity, int max_disparity)
{
  Pair pair = { support_random_image (&support_gray8, size.width, size.height),
                support_random_image (&support_gray8, size.width, size.height) };

  for (int top = 0, height; top < size.height; top += height) {
    height = support_random_int (8, 40);
    for (int left = 0, width; left < size.width; left += width) {
      width = support_random_int (8, 100);
      int disparity =
          support_random_int (MAX (min_disparity - 1, -size.width / 3),
                              MAX (MIN (max_disparity + 1, size.width / 3), min_disparity));
      int contrast = support_one_in (6) ? 0 : support_random_int (10, 255);
      int period = support_one_in (4) ? 9 : size.width,
          noise = support_random_int (0, contrast / 2);

      for (int y = top; y < MIN (top + height, size.height); y++) {
        for (int x = left; x < MIN (left + width, size.width); x++) {
          double level = x - left < period ? support_random_int (0, contrast)
                                           : ref_image_get (pair.left, 0, x - period, y);
          ref_image_set (pair.left, 0, x, y, level);
          if (x - disparity >= 0 && x - disparity < size.width)
            ref_image_set (pair.right, 0, x - disparity, y,
                           level + support_random_int (-noise, noise));
        }
      }
    }
  }
  return pair;
}

static RefImage *
run (const Pair *pair, const OclDisparityParams *params, OclFormat format)
{
  g_auto (OclImage) left = support_upload (pair->left, &support_gray8);
  g_auto (OclImage) right = support_upload (pair->right, &support_gray8);
  g_auto (OclImage) map = support_new_output (&format, left.width, left.height);

  assert_ok (ocl_disparity (support_queue (), &left, &right, params, &map, &error));
  return support_download_output (&map);
}

/* Returns how many pixels are known. */
static int
compare (SupportSize size, int min_disparity, int max_disparity)
{
  g_auto (Pair) pair = new_pair (size, min_disparity, max_disparity);
  OclDisparityParams params = { .min_disparity = min_disparity, .max_disparity = max_disparity };
  g_autoptr (RefImage) actual = run (&pair, &params, ocl_format_plain (OCL_F32, 1, FALSE));
  g_autoptr (RefImage) expected =
      ref_disparity (pair.left, pair.right, min_disparity, max_disparity);
  g_autofree char *what = g_strdup_printf ("disparities %d to %d", min_disparity, max_disparity);
  int n_known = 0;

  support_assert_same_bits (actual, expected, what);
  for (int i = 0; i < size.width * size.height; i++)
    n_known += !isnan (ref_image_get (actual, 0, i % size.width, i / size.width));
  return n_known;
}

/* Each width of the range has kernels of its own. */
GST_START_TEST (test_equals_reference)
{
  static const int ranges[] = { 16, 128, 5, OCL_DISPARITY_MAX_RANGE };
  static const SupportSize sizes[] = { { 1, 1 }, { 70, 1 }, { 1, 40 }, { 64, 32 }, { 263, 19 } };
  int range = ranges[__i__], n_known = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    n_known += compare (sizes[i], 0, range);
  for (int i = 0; i < (support_is_quick () ? 1 : 4); i++) {
    SupportSize size = { support_random_int (100, support_is_quick () ? 130 : 600),
                         support_random_int (33, support_is_quick () ? 40 : 80) };
    int min_disparity = support_random_int (-range - 4, 4);
    n_known += compare (size, min_disparity, min_disparity + range);
  }
  fail_unless (n_known > 100, "only %d pixels were known", n_known);
}
GST_END_TEST

GST_START_TEST (test_range_outside_the_picture)
{
  ck_assert_int_eq (compare ((SupportSize){ 40, 20 }, 1000, 1016), 0);
}
GST_END_TEST

/* Some points lie behind the cameras, and some too far away for 16 bits. */
GST_START_TEST (test_depths_and_points)
{
  static const RefRig rig = { { 0.01F, 0.001F, -0.4F, 0, -0.02F, 0.3F, 0.0001F, 0, 1 },
                              { 0.01F, -0.02F, 2 },
                              250 };
  static const struct {
    int output;
    OclDepth depth;
    gboolean is_planar;
  } cases[] = { { OCL_MAP_POINTS, OCL_F32, FALSE },
                { OCL_MAP_DEPTH, OCL_U16, FALSE },
                { OCL_MAP_POINTS, OCL_F32, TRUE },
                { OCL_MAP_DEPTH, OCL_F32, FALSE } };
  OclDisparityParams params = { .max_disparity = 16, .rig.parallax = rig.parallax };

  if (!support_divides_exactly ())
    return;
  for (int i = 0; i < 9; i++) {
    params.rig.rays.m[i] = rig.rays[i];
    params.rig.far[i % 3] = rig.far[i % 3];
  }

  g_auto (Pair) pair = new_pair ((SupportSize){ 150, support_is_quick () ? 20 : 90 }, 0, 16);
  g_autoptr (RefImage) disparity = ref_disparity (pair.left, pair.right, 0, 16);
  g_autoptr (RefImage) points = ref_disparity_to_points (disparity, &rig);
  for (int k = 0; k < support_budget (2, 2, G_N_ELEMENTS (cases)); k++) {
    gboolean is_depth = cases[k].output == OCL_MAP_DEPTH;
    OclFormat format = ocl_format_plain (cases[k].depth, is_depth ? 1 : 3, cases[k].is_planar);
    g_autoptr (RefImage) depth = ref_points_to_depth (points, support_ref_format (&format).depth);

    params.output = cases[k].output;
    g_autoptr (RefImage) actual = run (&pair, &params, format);
    support_assert_same_bits (actual, is_depth ? depth : points, is_depth ? "depth" : "points");
  }
}
GST_END_TEST

GST_START_TEST (test_memory)
{
  OclDisparityParams params = { .max_disparity = 32 };
  g_autoptr (GError) error = NULL;

  for (int is_cpu = 0; is_cpu < 2; is_cpu++) {
    OclDevice device = { .name = (char *) "Tiny", .cpu_shapes = is_cpu };
    guint64 needed = ocl_disparity_get_memory (&device, 1242, 375, &params);
    g_autofree char *text = g_strdup_printf ("need %.0f MB", (double) needed / 1e6);
    ck_assert_uint_le (needed, 5 * 1242 * 375 * 32);

    device.memory_size = device.max_buffer_size = needed;
    fail_unless (ocl_disparity_check_memory (&device, 1242, 375, &params, NULL));
    device.max_buffer_size = needed / 8;
    fail_if (ocl_disparity_check_memory (&device, 1242, 375, &params, NULL));
    device.memory_size = device.max_buffer_size = needed - 1;
    fail_if (ocl_disparity_check_memory (&device, 1242, 375, &params, &error));
    fail_unless (error->code == OCL_ERROR_NO_MEMORY && strstr (error->message, text), "%s",
                 error->message);
    g_clear_error (&error);
  }
}
GST_END_TEST

static Suite *
disparity_suite (void)
{
  Suite *suite = suite_create ("disparity");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_equals_reference, 0, support_budget (1, 4, 4));
  tcase_add_test (tcase, test_range_outside_the_picture);
  tcase_add_test (tcase, test_depths_and_points);
  tcase_add_test (tcase, test_memory);
  return suite;
}

GST_CHECK_MAIN (disparity)
