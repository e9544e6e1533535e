#include "opencl/ops/tags/tagsearch.h"
#include "reference/tags.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"
#include "tests/support/tagscenes.h"

G_STATIC_ASSERT (sizeof (RefTagReading) == sizeof (OclTagReading));

static int
compare_readings (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (OclTagReading));
}

/* Any pattern may match, so every shape that has four edges is compared. Returns their number. */
static int
assert_equals_reference (const RefImage *picture, const OclTagFamily *family)
{
  OclTagParams params = { family, family->n_codes, 64 };
  RefTagParams same = { family->bits, family->codes, params.n_ids, params.max_hamming };
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  g_autoptr (GArray) readings = NULL;
  int count;
  g_autofree RefTagReading *expected = ref_read_tags (picture, &same, &count);

  assert_ok (readings = ocl_tag_search_read (support_queue (), &gray, &params, &error));
  if (!support_divides_exactly ())
    return count;

  fail_unless_equals_int (readings->len, count);
  g_array_sort (readings, compare_readings);
  qsort (expected, count, sizeof *expected, compare_readings);
  for (int i = 0; i < count; i++) {
    const OclTagReading *ours = &g_array_index (readings, OclTagReading, i);
    if (compare_readings (ours, &expected[i]) != 0)
      ck_abort_msg ("id %d at x %.9g with mismatch %.9g, not id %d at %.9g with %.9g", ours->id,
                    ours->corners[0], ours->mismatch, expected[i].id, expected[i].corners[0].x,
                    expected[i].mismatch);
  }
  return count;
}

static GArray *
search (const RefImage *picture, OclTagFamilyId id)
{
  const OclTagFamily *family = ocl_tag_family_get (id);
  OclTagParams params = { family, family->n_codes, family->usual_hamming };
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  GArray *tags;

  assert_ok (tags = ocl_tag_search (support_queue (), &gray, &params, &error));
  return tags;
}

static RefImage *
new_wall (int width, int height)
{
  RefImage *picture = ref_image_new_gray (width, height);

  support_fill_rect (picture, (RefRect){ 0, 0, width, height }, 150);
  return picture;
}

GST_START_TEST (test_equals_reference)
{
  int n_readings = 0, rounds = support_budget (2, 7, 14);

  for (int k = 0; k < rounds; k++) {
    int side = support_budget (50, 200, 200);
    int width = side + support_random_int (0, 24), height = side + support_random_int (0, 12);
    g_autoptr (RefImage) picture = support_random_scene (width, height);
    OclTagFamilyId family = k % OCL_N_TAG_FAMILIES;

    for (int i = 0; i < support_budget (1, 8, 8); i++) {
      double margin = i == 0 ? 24 : 0;
      OclTag tag = support_place_tag (
          family, support_random_int (0, 29), support_random_double (margin, width - margin),
          support_random_double (margin, height - margin),
          i == 0 ? side / 2.0 : support_random_double (12, 60), support_random_double (0, 360));
      tag.corners[i % 4].x += support_random_double (-3, 3);
      support_paint_tag (picture, &tag, 0);
    }
    n_readings += assert_equals_reference (picture, ocl_tag_family_get (family));
  }
  fail_unless (n_readings >= support_budget (1, 3 * rounds, 3 * rounds));
}
GST_END_TEST

GST_START_TEST (test_noise_of_any_size_has_no_tags)
{
  for (int i = 0; i < support_n_sizes (); i++) {
    SupportSize size = support_size (i);
    g_autoptr (RefImage) noise = support_random_image (&support_gray8, size.width, size.height);
    g_autoptr (GArray) tags = search (noise, OCL_TAG_ARUCO_4X4);

    fail_unless_equals_int (tags->len, 0);
    assert_equals_reference (noise, ocl_tag_family_get (OCL_TAG_ARUCO_4X4));
  }
}
GST_END_TEST

/* They all have one id, and are more than the first transfer brings. */
GST_START_TEST (test_no_tag_of_thousands_is_left_out)
{
  int across = support_budget (2, 15, 60), down = support_budget (2, 10, 40), pitch = 24;
  g_autoptr (RefImage) picture = new_wall (across * pitch, down * pitch);

  for (int i = 0; i < across * down; i++) {
    int column = i % across, row = i / across;
    OclTag tag =
        support_place_tag (OCL_TAG_16H5, 7, column * pitch + 11.5, row * pitch + 11.5, 18, 0);
    support_paint_tag (picture, &tag, 0);
  }

  g_autoptr (GArray) tags = search (picture, OCL_TAG_16H5);
  g_autofree gboolean *seen = g_new0 (gboolean, across * down);
  fail_unless_equals_int (tags->len, across * down);
  for (guint i = 0; i < tags->len; i++) {
    OclPoint centre = ocl_tag_get_centre (&g_array_index (tags, OclTag, i));
    int place = (int) (centre.y / pitch) * across + (int) (centre.x / pitch);
    fail_unless (g_array_index (tags, OclTag, i).id == 7 && !seen[place]);
    seen[place] = TRUE;
  }
}
GST_END_TEST

/* The hulls' keys use all their bits at the far ends of the largest pictures. */
GST_START_TEST (test_the_far_end_of_the_longest_sides)
{
  for (int tall = 0; tall < 2; tall++) {
    int end = OCL_MAX_SIDE - 45;
    g_autoptr (RefImage) picture = tall ? new_wall (90, OCL_MAX_SIDE) : new_wall (OCL_MAX_SIDE, 90);
    OclTag truth =
        support_place_tag (OCL_TAG_36H11, 586, tall ? 45 : end, tall ? end : 45, 56, 200);

    support_paint_tag (picture, &truth, 0);
    g_autoptr (GArray) tags = search (picture, OCL_TAG_36H11);
    fail_unless_equals_int (tags->len, 1);
    fail_unless (support_compare_corners (&g_array_index (tags, OclTag, 0), &truth) < 0.1);
    fail_unless_equals_int (assert_equals_reference (picture, truth.family), 3);
  }
}
GST_END_TEST

/* A tag slides out of the picture. It is either read rightly or not at all. */
GST_START_TEST (test_tags_at_the_edge)
{
  for (int step = 0; step < support_budget (2, 24, 24); step++) {
    g_autoptr (RefImage) picture = new_wall (80, 80);
    double turn = step % 2 ? 30 : 0, extent = step % 2 ? 27.4 : 20, gap = 1.5 - (step >> 1) * 1.5;
    OclTag truth = support_place_tag (OCL_TAG_ARUCO_4X4, 300, extent + gap - 0.5, 40, 40, turn);

    support_paint_tag (picture, &truth, 0);
    g_autoptr (GArray) tags = search (picture, OCL_TAG_ARUCO_4X4);
    fail_unless (tags->len == 1 || (tags->len == 0 && gap < 1), "%u tags at a gap of %g", tags->len,
                 gap);
    for (const OclTag *tag = (OclTag *) tags->data; tag < (OclTag *) tags->data + tags->len; tag++)
      fail_unless (tag->id == 300 && support_compare_corners (tag, &truth) < 0.3,
                   "id %u is %g off at a gap of %g", tag->id, support_compare_corners (tag, &truth),
                   gap);
  }
}
GST_END_TEST

static Suite *
tagsearch_suite (void)
{
  Suite *suite = suite_create ("tagsearch");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_noise_of_any_size_has_no_tags);
  tcase_add_test (tcase, test_no_tag_of_thousands_is_left_out);
  tcase_add_test (tcase, test_tags_at_the_edge);
  if (!support_is_quick ())
    tcase_add_test (tcase, test_the_far_end_of_the_longest_sides);
  return suite;
}

GST_CHECK_MAIN (tagsearch)
