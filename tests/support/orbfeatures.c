#include "tests/support/orbfeatures.h"

#include "tests/support/fixture.h"

RefOrbParams
support_orb_params (const RefImage *gray)
{
  return (RefOrbParams){ .levels = 8,
                         .scale_factor = 1.2,
                         .max_features = 500,
                         .fast_threshold = 20,
                         .roi = { 0, 0, gray->width, gray->height } };
}

static void
assert_columns (const OclKeypoints *actual, const RefFeature *expected, const char *what)
{
  const float *angles = ocl_keypoints_get_column (actual, OCL_COLUMN_ANGLE);
  const float *sizes = ocl_keypoints_get_column (actual, OCL_COLUMN_SIZE);
  const OclDescriptor *descriptors = ocl_keypoints_get_column (actual, OCL_COLUMN_DESCRIPTOR);

  fail_unless (angles && sizes && descriptors, "%s: a column is missing", what);
  for (guint i = 0; i < actual->count; i++) {
    const RefFeature *right = &expected[i];

    if (angles[i] != right->angle || sizes[i] != right->size)
      ck_abort_msg ("%s: feature %u has angle %g and size %g, not %g and %g", what, i, angles[i],
                    sizes[i], right->angle, right->size);
    if (memcmp (&descriptors[i], right->descriptor, sizeof (OclDescriptor)) != 0)
      ck_abort_msg ("%s: feature %u at (%g, %g) on level %d has the wrong descriptor", what, i,
                    right->x, right->y, right->level);
  }
}

void
support_assert_features (const OclKeypoints *actual, const RefImage *gray,
                         const RefOrbParams *params, const char *what)
{
  int count;
  RefFeature *expected = ref_orb (gray, params, &count);

  for (guint i = 0; i < MIN (actual->count, (guint) count); i++) {
    const OclKeypoint *point = &actual->points[i];
    OclKeypoint right = { expected[i].x, expected[i].y, expected[i].strength,
                          .level = expected[i].level };

    if (memcmp (point, &right, sizeof right) != 0)
      ck_abort_msg (
          "%s: feature %u is (%g, %g) on level %u with %.9g, not (%g, %g) on %u with %.9g", what, i,
          point->x, point->y, point->level, point->strength, right.x, right.y, right.level,
          right.strength);
  }
  fail_unless (actual->count == (guint) count, "%s: %u features, not %d", what, actual->count,
               count);
  assert_columns (actual, expected, what);
  free (expected);
}

void
support_assert_described (const OclKeypoints *actual, const RefImage *gray,
                          const RefOrbParams *params, const char *what)
{
  g_autofree RefFeature *expected = g_new (RefFeature, actual->count);

  for (guint i = 0; i < actual->count; i++) {
    const OclKeypoint *point = &actual->points[i];
    expected[i] = (RefFeature){ point->x, point->y, .level = (int) MIN (point->level, G_MAXINT) };
  }
  ref_orb_describe (gray, params, expected, (int) actual->count);
  assert_columns (actual, expected, what);
}
