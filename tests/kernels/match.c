#include "opencl/ops/matching/match.h"
#include "reference/match.h"
#include "tests/support/support.h"

#include <math.h>

static const OclMatchParams nearest_only = { .ratio = 1, .max_distance = 256 };

static OclDescriptor *
get_descriptors (const OclKeypoints *keypoints)
{
  return ocl_keypoints_get_column (keypoints, OCL_COLUMN_DESCRIPTOR);
}

/* Each point's x is its index. All descriptors are missing. */
static OclKeypoints *
new_points (int count)
{
  OclKeypoints *keypoints = ocl_keypoints_new (NULL, count, 640, 480);

  ocl_keypoints_add_column (keypoints, OCL_COLUMN_DESCRIPTOR);
  for (int i = 0; i < count; i++)
    keypoints->points[i] = (OclKeypoint){ .x = (float) i, .y = 7 };
  return keypoints;
}

static OclKeypoints *
new_random_points (int count)
{
  OclKeypoints *keypoints = new_points (count);
  guint8 *bytes = (guint8 *) get_descriptors (keypoints);

  for (gsize i = 0; i < count * sizeof (OclDescriptor); i++)
    bytes[i] = (guint8) support_random_int (0, G_MAXUINT8);
  return keypoints;
}

static void
flip_bit (OclDescriptor *descriptor, int bit)
{
  descriptor->bytes[bit / 8] ^= 1U << bit % 8;
}

/* Small changes to a few @models give many ties and near misses. Some descriptors stay missing. */
static OclKeypoints *
new_variations (const OclKeypoints *models, int count)
{
  OclKeypoints *keypoints = new_points (count);
  OclDescriptor *descriptors = get_descriptors (keypoints);

  for (int i = 0; i < count; i++) {
    if (support_one_in (20))
      continue;
    descriptors[i] = get_descriptors (models)[support_random_int (0, (int) models->count - 1)];
    for (int flips = support_random_int (0, 6); flips > 0; flips--)
      flip_bit (&descriptors[i], support_random_int (0, 255));
  }
  return keypoints;
}

/* The result lies in @queries. */
static const OclMatch *
match (OclKeypoints *queries, OclKeypoints *reference, const OclMatchParams *params)
{
  OclMatch *matches = ocl_keypoints_add_column (queries, OCL_COLUMN_MATCH);
  g_autoptr (OclDescriptors) own = NULL, other = NULL;

  assert_ok (own = ocl_descriptors_new (support_queue (), queries, &error));
  assert_ok (other = ocl_descriptors_new (support_queue (), reference, &error));
  assert_ok (ocl_match (support_queue (), own, other, params, matches, &error));
  return matches;
}

static int
get_index (OclMatch found)
{
  return isnan (found.x) ? -1 : (int) found.x;
}

GST_START_TEST (test_equals_reference)
{
  static const int counts[][2] = { { 37, 70 }, { 1, 1 }, { 17, 2 },   { 0, 5 },    { 5, 0 },
                                   { 16, 32 }, { 9, 1 }, { 130, 33 }, { 65, 300 }, { 257, 129 } };
  int n_found = 0, n_missing = 0;

  for (int k = 0; k < support_budget (5, 10, 10) * 4; k++) {
    int n_queries = counts[k / 4][0], n_reference = counts[k / 4][1];
    g_autoptr (OclKeypoints) models = new_random_points (n_reference / 2 + 1);
    g_autoptr (OclKeypoints) queries = new_variations (models, n_queries);
    g_autoptr (OclKeypoints) reference = new_variations (models, n_reference);
    OclMatchParams params = { k % 2 ? 0.8 : 1, k / 2 % 2, k % 3 ? 256 : 5 };
    RefMatchParams same = { params.ratio, params.cross_check, params.max_distance };
    const RefDescriptor *own = (RefDescriptor *) get_descriptors (queries),
                        *other = (RefDescriptor *) get_descriptors (reference);
    const OclMatch *matches = match (queries, reference, &params);

    for (int i = 0; i < n_queries; i++) {
      int expected = ref_match (own, n_queries, i, other, n_reference, &same);
      fail_unless_equals_int (get_index (matches[i]), expected);
      fail_unless (expected < 0 ||
                   (matches[i].y == 7 &&
                    matches[i].distance == ref_hamming_distance (&own[i], &other[expected])));
      ++*(expected < 0 ? &n_missing : &n_found);
    }
  }
  fail_unless (n_found > 50 && n_missing > 50);
}
GST_END_TEST

GST_START_TEST (test_ties_go_to_the_lower_index)
{
  g_autoptr (OclKeypoints) queries = new_random_points (2), reference = new_random_points (100);
  OclDescriptor *own = get_descriptors (queries), *other = get_descriptors (reference);

  own[1] = own[0];
  for (int i = 41; i < 100; i += 7) {
    other[i] = own[0];
    flip_bit (&other[i], i);
  }
  fail_unless_equals_int (get_index (match (queries, reference, &nearest_only)[1]), 41);

  const OclMatch *mutual = match (queries, reference, &(OclMatchParams){ 1, TRUE, 256 });
  fail_unless (get_index (mutual[0]) == 41 && get_index (mutual[1]) == -1);
  fail_unless_equals_int (
      get_index (match (queries, reference, &(OclMatchParams){ 0.999, FALSE, 256 })[0]), -1);
}
GST_END_TEST

GST_START_TEST (test_every_bit_may_differ)
{
  g_autoptr (OclKeypoints) queries = new_random_points (1), reference = new_points (1);

  for (int i = 0; i < 32; i++)
    get_descriptors (reference)->bytes[i] = ~get_descriptors (queries)->bytes[i];
  fail_unless (match (queries, reference, &nearest_only)->distance == 256);
  fail_unless (isnan (match (queries, reference, &(OclMatchParams){ 1, FALSE, 255 })->distance));
}
GST_END_TEST

GST_START_TEST (test_finds_each_of_many_points)
{
  int count = support_budget (100, 3000, 20000);
  g_autoptr (OclKeypoints) reference = new_random_points (count), queries = new_points (count);

  for (int i = 0; i < count; i++) {
    get_descriptors (queries)[i] = get_descriptors (reference)[count - 1 - i];
    flip_bit (&get_descriptors (queries)[i], i % 256);
  }

  const OclMatch *matches = match (queries, reference, &(OclMatchParams){ 0.8, TRUE, 256 });
  for (int i = 0; i < count; i++) {
    if (get_index (matches[i]) != count - 1 - i || matches[i].distance != 1)
      ck_abort_msg ("point %d matches %d", i, get_index (matches[i]));
  }
}
GST_END_TEST

GST_START_TEST (test_too_many_points_are_refused)
{
  g_autoptr (OclKeypoints) points = new_points (OCL_MAX_DESCRIPTORS + 1);
  g_autoptr (GError) error = NULL;

  fail_if (ocl_descriptors_new (support_queue (), points, &error));
  fail_unless (strstr (error->message, "262145") && strstr (error->message, "262144"));
}
GST_END_TEST

static Suite *
match_suite (void)
{
  Suite *suite = suite_create ("match");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_ties_go_to_the_lower_index);
  tcase_add_test (tcase, test_every_bit_may_differ);
  tcase_add_test (tcase, test_finds_each_of_many_points);
  tcase_add_test (tcase, test_too_many_points_are_refused);
  return suite;
}

GST_CHECK_MAIN (match)
