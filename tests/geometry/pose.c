#include "opencl/geometry/math/pose.h"
#include "opencl/geometry/math/leastsquares.h"
#include "tests/support/fixture.h"

#define POINTS 60

static OclVector
random_vector (double reach)
{
  return (OclVector){ support_random_double (-reach, reach), support_random_double (-reach, reach),
                      support_random_double (-reach, reach) };
}

static void
assert_same_rigid (OclRigid a, OclRigid b, double tolerance)
{
  OclVector shift = ocl_vector_add (a.translation, -1, b.translation);

  for (int i = 0; i < 9; i++)
    ck_assert (fabs (a.rotation.m[i] - b.rotation.m[i]) < tolerance);
  ck_assert (sqrt (ocl_vector_dot (shift, shift)) < tolerance);
}

/* Rosenbrock's valley, in which the first step of Gauss-Newton makes things worse. */
static double
evaluate_valley (const void *state, void *last)
{
  const OclPoint *p = state;

  *(OclPoint *) last = *p;
  return 100 * pow (p->y - p->x * p->x, 2) + pow (1 - p->x, 2);
}

static void
linearize_valley (const void *state, void *last, OclLinearSystem *system)
{
  const OclPoint *p = state;
  double off = p->y - p->x * p->x;

  ck_assert (memcmp (state, last, sizeof *p) == 0);
  *system = (OclLinearSystem){ 2,
                               { 400 * p->x * p->x + 1, 0, -200 * p->x, 100 },
                               { 200 * p->x * off + 1 - p->x, -100 * off } };
}

static void
advance_valley (void *state, void *last, const double *step)
{
  ((OclPoint *) state)->x += step[0];
  ((OclPoint *) state)->y += step[1];
}

GST_START_TEST (test_damping_follows_a_curved_valley)
{
  const OclProblem problem = { sizeof (OclPoint), evaluate_valley, linearize_valley,
                               advance_valley };
  OclPoint point = { -1.2, 1 }, last;

  ck_assert (fabs (ocl_minimize (&problem, &last, 1, 0, &point) - 24.2) < 1e-9);
  ck_assert (memcmp (&point, &last, sizeof point) == 0);
  ck_assert (ocl_minimize (&problem, &last, 100, 1e-20, &point) < 1e-15);
  ck_assert (fabs (point.x - 1) < 1e-6);
}
GST_END_TEST

GST_START_TEST (test_rigid_motions)
{
  for (int round = 0; round < 50; round++) {
    OclVector axis = ocl_vector_normalize (random_vector (1));
    double half = support_random_double (0, 1.57), quaternion[4];
    OclRigid rigid = { ocl_matrix_from_turn (ocl_vector_scale (axis, 2 * tan (half))),
                       random_vector (5) };
    OclRigid scaled = { ocl_matrix_add (rigid.rotation, 2, rigid.rotation), rigid.translation };

    assert_same_rigid (ocl_rigid_multiply (ocl_rigid_invert (rigid), rigid), OCL_RIGID_IDENTITY,
                       1e-9);
    scaled.rotation = ocl_matrix_to_rotation (scaled.rotation);
    assert_same_rigid (scaled, rigid, 1e-9);
    ocl_rotation_to_quaternion (rigid.rotation, quaternion);
    ck_assert (fabs (quaternion[0] - axis.x * sin (half)) < 1e-9);
    ck_assert (fabs (quaternion[1] - axis.y * sin (half)) < 1e-9);
    ck_assert (fabs (quaternion[2] - axis.z * sin (half)) < 1e-9);
    ck_assert (fabs (quaternion[3] - cos (half)) < 1e-9);
  }
}
GST_END_TEST

/* The first round is least squares on rays. The second has depths, and a third are outliers. */
GST_START_TEST (test_refines_a_pose)
{
  OclRigid truth = { ocl_matrix_from_turn (random_vector (0.3)), random_vector (1) };
  OclRigid nudge = { ocl_matrix_from_turn (random_vector (0.01)), random_vector (0.05) };
  OclRigid pose = __i__ ? ocl_rigid_multiply (nudge, truth) : OCL_RIGID_IDENTITY;
  OclSighting sightings[POINTS];

  for (int i = 0; i < POINTS; i++) {
    OclVector point = ocl_vector_add (random_vector (2), 1, (OclVector){ 0, 0, 6 });
    OclVector seen = ocl_rigid_apply (&truth, point);

    sightings[i] = ocl_sighting_from_ray (point, (OclPoint){ seen.x / seen.z, seen.y / seen.z });
    if (__i__) {
      sightings[i].view.z = 1 / seen.z;
      sightings[i].information = OCL_MATRIX_IDENTITY;
      sightings[i].view.x += i % 3 ? 0 : 0.5;
    }
  }
  ocl_pose_refine (sightings, POINTS, __i__ ? 0.01 : INFINITY, 30, 1e-20, &pose);
  assert_same_rigid (pose, truth, __i__ ? 1e-4 : 1e-8);
}
GST_END_TEST

static Suite *
pose_suite (void)
{
  Suite *suite = suite_create ("pose");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_damping_follows_a_curved_valley);
  tcase_add_test (tcase, test_rigid_motions);
  tcase_add_loop_test (tcase, test_refines_a_pose, 0, 2);
  return suite;
}

GST_CHECK_MAIN (pose)
