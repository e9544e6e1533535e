#include "opencl/ops/pixels/components.h"
#include "reference/components.h"
#include "tests/support/support.h"

/* Returns the size of the largest component. */
static guint
assert_equals_reference (const RefImage *picture, const OclFormat *format, int tolerance,
                         int invalid)
{
  gsize count = (gsize) picture->width * picture->height;
  g_autofree uint32_t *expected_labels = g_new (uint32_t, count);
  g_autofree uint32_t *expected_sizes = g_new (uint32_t, count);
  g_auto (OclImage) image = support_upload (picture, format);
  g_auto (OclComponents) found = { 0 };
  const guint32 *labels, *sizes;
  guint largest = 0;

  ref_components (picture, tolerance, invalid, expected_labels, expected_sizes);
  assert_ok (ocl_components_find (support_queue (), &image, tolerance, invalid, &found, &error));
  assert_ok (labels = ocl_buffer_map (found.labels, OCL_READ, count * sizeof *labels, &error));
  assert_ok (sizes = ocl_buffer_map (found.sizes, OCL_READ, count * sizeof *sizes, &error));
  for (gsize i = 0; i < count; i++) {
    if (labels[i] != expected_labels[i] || (labels[i] == i && sizes[i] != expected_sizes[i]))
      ck_abort_msg ("%dx%d: pixel %zu has label %u and size %u, not %u and %u", picture->width,
                    picture->height, i, labels[i], sizes[i], expected_labels[i], expected_sizes[i]);
    largest = MAX (largest, expected_sizes[i]);
  }
  ocl_buffer_unmap (found.labels);
  ocl_buffer_unmap (found.sizes);
  return largest;
}

/* Near the density at which noise begins to hang together, components wind the most. */
GST_START_TEST (test_noise_equals_reference)
{
  OclFormat format = ocl_format_plain (OCL_U16, 1, FALSE);

  for (int i = 0; i < 3 * support_n_sizes (); i++) {
    SupportSize size = support_size (i / 3);
    g_autoptr (RefImage) picture = support_random_image (&format, size.width, size.height);
    int lowest = i % 2 ? 0 : G_MAXUINT16 - 15;

    for (int p = 0; p < size.width * size.height; p++)
      ref_image_set (picture, 0, p % size.width, p / size.width,
                     lowest + support_random_int (0, 15));
    assert_equals_reference (picture, &format, 3 + i % 3 * 2, lowest + support_random_int (0, 15));
  }
}
GST_END_TEST

/* One line winds up and down through every tile, and a blank picture is one component too. */
GST_START_TEST (test_a_serpentine_is_one_component)
{
  OclFormat format = ocl_format_plain (OCL_U8, 1, FALSE);
  int width = support_budget (35, 201, 201), height = support_budget (34, 150, 150);
  g_autoptr (RefImage) picture = ref_image_new_gray (width, height);

  fail_unless_equals_int (assert_equals_reference (picture, &format, 0, 1), width * height);
  fail_unless_equals_int (assert_equals_reference (picture, &format, 0, 0), 0);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      ref_image_set (picture, 0, x, y, x % 2 == 0 || y == (x % 4 == 1 ? height - 1 : 0));
  }
  fail_unless_equals_int (assert_equals_reference (picture, &format, 0, 0),
                          (width + 1) / 2 * height + width / 2);
}
GST_END_TEST

static Suite *
components_suite (void)
{
  Suite *suite = suite_create ("components");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_noise_equals_reference);
  tcase_add_test (tcase, test_a_serpentine_is_one_component);
  return suite;
}

GST_CHECK_MAIN (components)
