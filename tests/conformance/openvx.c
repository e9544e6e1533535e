/* The corner lists of the Khronos OpenVX conformance suite. A file's name gives its parameters. */
#include "tests/conformance/oracles.h"

#include <float.h>
#include <math.h>

#define N_FILES 108
#define PHOTO "openvx-cts/hc_fsc.pgm"
#define PHOTO_WIDTH 640
#define PHOTO_HEIGHT 480

/* The tolerances that the conformance suite itself allows. */
#define PARTNER_PIXELS 5
#define PARTNER_DECADES 1.1
#define MAX_SHARE_WITHOUT_PARTNER 0.1

/* Our own stricter tolerance, for the lists that were made without a minimum distance. */
#define CLEAR_OF_WEAKEST 1.001
#define RELATIVE_TOLERANCE 2e-5

static gboolean
has_partner (const GArray *list, const OclKeypoint *corner)
{
  for (guint i = 0; i < list->len; i++) {
    const OclKeypoint *other = &g_array_index (list, OclKeypoint, i);
    if (fabsf (other->x - corner->x) <= PARTNER_PIXELS &&
        fabsf (other->y - corner->y) <= PARTNER_PIXELS &&
        fabsf (log10f (other->strength / corner->strength)) <= PARTNER_DECADES)
      return TRUE;
  }
  return FALSE;
}

static void
assert_most_have_partners (const char *name, const GArray *list, const GArray *others)
{
  guint alone = 0;

  for (guint i = 0; i < list->len; i++)
    alone += !has_partner (others, &g_array_index (list, OclKeypoint, i));
  fail_unless (alone <= MAX_SHARE_WITHOUT_PARTNER * list->len,
               "%s: %u of %u corners have no partner", name, alone, list->len);
}

static void
assert_clear_corners_have_twins (const char *name, const GArray *list, const GArray *others,
                                 int margin, float weakest)
{
  RefRect inside = { margin, margin, PHOTO_WIDTH - 2 * margin, PHOTO_HEIGHT - 2 * margin };

  for (guint i = 0; i < list->len; i++) {
    const OclKeypoint *corner = &g_array_index (list, OclKeypoint, i);
    if (!ref_rect_contains (inside, (int) corner->x, (int) corner->y) ||
        corner->strength <= CLEAR_OF_WEAKEST * weakest)
      continue;

    const OclKeypoint *twin = oracles_find_twin (others, corner);
    fail_unless (twin != NULL, "%s: (%g, %g) is in one list only", name, corner->x, corner->y);
    fail_unless (fabsf (twin->strength / corner->strength - 1) <= RELATIVE_TOLERANCE,
                 "%s: (%g, %g) has %.9g and %.9g", name, corner->x, corner->y, twin->strength,
                 corner->strength);
  }
}

static void
check_file (int distance, int hundredths_of_k, int gradient_size, int block_size)
{
  g_autofree char *name = g_strdup_printf ("openvx-cts/hc_fsc_%d.00_0.%02d_%d_%d.txt", distance,
                                           hundredths_of_k, gradient_size, block_size);
  g_autoptr (GArray) expected =
      oracles_read_corners (name, pow (ldexp (255.0 * block_size, gradient_size - 1), 4));

  fail_unless (expected->len > 0, "%s has no corners", name);
  float weakest = g_array_index (expected, OclKeypoint, expected->len - 1).strength;
  OclHarrisParams params = {
    .gradient_size = gradient_size,
    .block_size = block_size,
    .border = OCL_BORDER_UNDEFINED,
    .sensitivity = (float) hundredths_of_k / 100,
    .threshold = weakest - FLT_EPSILON,
    .selection.min_distance = (float) distance + FLT_EPSILON,
  };
  g_autoptr (GArray) actual = oracles_find_corners (PHOTO, params);

  assert_most_have_partners (name, actual, expected);
  assert_most_have_partners (name, expected, actual);
  if (distance == 0) {
    int margin = gradient_size / 2 + block_size / 2 + 1;
    assert_clear_corners_have_twins (name, actual, expected, margin, weakest);
    assert_clear_corners_have_twins (name, expected, actual, margin, weakest);
  }
}

GST_START_TEST (test_corner_lists)
{
  static const int distances[] = { 0, 3, 5, 30 }, hundredths_of_k[] = { 4, 10, 15 };
  int count = 0;

  for (guint d = 0; d < G_N_ELEMENTS (distances); d++) {
    for (guint k = 0; k < G_N_ELEMENTS (hundredths_of_k); k++) {
      for (int gradient_size = 3; gradient_size <= 7; gradient_size += 2) {
        for (int block_size = 3; block_size <= 7; block_size += 2, count++)
          check_file (distances[d], hundredths_of_k[k], gradient_size, block_size);
      }
    }
  }
  fail_unless_equals_int (count, N_FILES);
}
GST_END_TEST

static Suite *
openvx_suite (void)
{
  Suite *suite = suite_create ("openvx");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_corner_lists);
  return suite;
}

int
main (int argc, char **argv)
{
  return oracles_main (argc, argv, "openvx", openvx_suite);
}
