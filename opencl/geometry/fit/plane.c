#include "opencl/geometry/fit/plane.h"

#include "opencl/geometry/math/rigid.h"

#define DEGREE (G_PI / 180)

#define PLANE_PAIRS 128
#define PLANE_ROUNDS 4
/* Headings this close together are one answer. */
#define SAME_HEADING (5 * DEGREE)
/* A camera that heads straight for a plane has a double solution, which noise splits this far. */
#define SPLIT_HEADING (12 * DEGREE)
/* A pair speaks for one pose if its error under the other is larger by so many standard deviations
 * of the noise. The pose wins if such pairs outnumber the contrary ones by this share of all. */
#define CLEAR_ERROR 4
#define CLEAR_SHARE 0.03

/* A normal is the mean of at most so many frames, so it follows ground that slowly changes. */
#define MEMORY 100
#define FADING 0.9
/* A reading wins if the other's misfit is so many times its own, and this much more. */
#define MISFIT_RATIO 6
#define MISFIT_MARGIN (DEGREE * DEGREE)

/* A motion, and a plane whose inverse depth along a ray of the earlier view is plane . ray. */
typedef struct {
  OclMotion pose;
  OclVector plane;
} Solution;

static OclVector
get_heading (const OclMotion *pose)
{
  return (OclVector){ pose->translation[0], pose->translation[1], pose->translation[2] };
}

static double
get_angle (OclVector a, OclVector b)
{
  OclVector cross = ocl_vector_cross (a, b);

  return atan2 (sqrt (ocl_vector_dot (cross, cross)), ocl_vector_dot (a, b));
}

/* Fits the plane to some of the measured inliers, by reweighted least squares. */
static gboolean
fit_plane (const OclRansac *ransac, Solution *solution)
{
  OclVector heading = get_heading (&solution->pose);

  for (int round = 0; round < PLANE_ROUNDS; round++) {
    OclMatrix matrix = { { 0 } };
    OclVector sum = { 0 };

    for (guint i = 0, used = 0; i < ransac->count && used < PLANE_PAIRS; i++) {
      if (!ocl_ransac_is_inlier (ransac, i))
        continue;
      used++;

      /* The pair's error is offset + inverse depth * slope. */
      OclPair pair = ocl_ransac_get_pair (ransac, i);
      OclVector ray = ocl_point_to_vector (pair.from);
      OclVector far = ocl_vector_transform (solution->pose.rotation, ray);
      OclVector offset = { far.x - far.z * pair.to.x, far.y - far.z * pair.to.y, 0 };
      OclVector slope = { heading.x - heading.z * pair.to.x, heading.y - heading.z * pair.to.y, 0 };
      OclVector error = ocl_vector_scale (
          ocl_vector_add (offset, round > 0 ? ocl_vector_dot (solution->plane, ray) : 0, slope),
          1 / ransac->threshold);
      double weight = 1 / (1 + ocl_vector_dot (error, error));

      matrix = ocl_matrix_add (matrix, weight * ocl_vector_dot (slope, slope),
                               ocl_matrix_outer (ray, ray));
      sum = ocl_vector_add (sum, -weight * ocl_vector_dot (slope, offset), ray);
    }

    double plane[3] = { sum.x, sum.y, sum.z };
    if (!ocl_solve_cholesky (matrix.m, plane, 3))
      return FALSE;
    solution->plane = (OclVector){ plane[0], plane[1], plane[2] };
  }
  return TRUE;
}

/* The other solution with the same homography H = R (I + a n'). With a unit a and b = a + n / 2,
 * H'H = I + n b' + b n', in which n and b may change places. @ray is one that sees the plane. */
static gboolean
find_twin (const Solution *solution, OclVector ray, Solution *twin)
{
  OclVector n = solution->plane, heading = get_heading (&solution->pose);
  OclVector a = ocl_vector_transform (ocl_matrix_transpose (solution->pose.rotation), heading);
  OclVector b = ocl_vector_add (a, 0.5, n);
  double scale =
      copysign (sqrt (ocl_vector_dot (n, n) / ocl_vector_dot (b, b)), ocl_vector_dot (b, ray));
  OclMatrix homography = ocl_matrix_add (solution->pose.rotation, 1, ocl_matrix_outer (heading, n));
  OclMatrix back;

  twin->plane = ocl_vector_scale (b, scale);
  a = ocl_vector_add (ocl_vector_scale (n, 1 / scale), -0.5, twin->plane);
  if (!ocl_matrix_invert (
          ocl_matrix_add (OCL_MATRIX_IDENTITY, 1, ocl_matrix_outer (a, twin->plane)), &back))
    return FALSE;

  OclMatrix rotation = ocl_matrix_multiply (homography, back);
  ocl_essential_set_pose (&twin->pose, rotation, ocl_vector_transform (rotation, a));
  return TRUE;
}

static OclVector
get_mean_ray (const OclRansac *ransac)
{
  OclVector sum = { 0 };

  for (guint i = 0; i < MIN (ransac->count, PLANE_PAIRS); i++)
    sum = ocl_vector_add (sum, 1, ocl_point_to_vector (ocl_ransac_get_pair (ransac, i).from));
  return sum;
}

/* Returns 1 if clearly more pairs fit the @earlier errors than the measured ones, -1 for the
 * opposite, and otherwise 0. */
static int
compare_errors (const OclRansac *ransac, const OclLanes *earlier, double noise)
{
  double clear = CLEAR_ERROR * noise;
  int wins = 0, losses = 0;

  for (guint i = 0; i < ransac->count; i++) {
    double first = sqrt ((double) earlier[i / OCL_LANES][i % OCL_LANES]);
    double second = sqrt ((double) ransac->errors[i / OCL_LANES][i % OCL_LANES]);

    wins += first < ransac->threshold && second > first + clear;
    losses += second < ransac->threshold && first > second + clear;
  }
  if (ABS (wins - losses) <= MAX (3 * sqrt (wins + losses), CLEAR_SHARE * ransac->count))
    return 0;
  return wins > losses ? 1 : -1;
}

/* Makes the second solution the twin of the first if the pairs allow both, and otherwise makes both
 * the one that they allow. Returns whether the two differ. */
static gboolean
find_solutions (OclRansac *ransac, Solution solutions[2])
{
  const OclEstimator *estimator = &ocl_essential_estimator;
  guint inliers = ocl_ransac_count (ransac, ransac->threshold);
  double noise = ocl_ransac_estimate_noise (ransac, estimator);
  g_autofree OclLanes *errors =
      g_memdup2 (ransac->errors, (ransac->count + OCL_LANES - 1) / OCL_LANES * sizeof (OclLanes));
  Solution twin = solutions[1] = solutions[0];

  if (!find_twin (&solutions[0], get_mean_ray (ransac), &twin))
    return FALSE;
  ocl_ransac_measure (ransac, estimator, &twin.pose);
  if (2 * ocl_ransac_count (ransac, ransac->threshold) < inliers)
    return FALSE;

  ocl_ransac_refine (ransac, estimator, &twin.pose);
  if (get_angle (get_heading (&twin.pose), get_heading (&solutions[0].pose)) < SAME_HEADING ||
      !fit_plane (ransac, &twin))
    return FALSE;

  int verdict = compare_errors (ransac, errors, noise);
  if (verdict < 0)
    solutions[0] = twin;
  if (verdict <= 0)
    solutions[1] = twin;
  return verdict == 0;
}

/* Puts the solutions in the order of the readings that they continue. */
static void
pair_with_readings (const OclPlaneHistory *history, Solution solutions[2])
{
  double sums[2] = { 0 };

  for (int i = 0; i < 4; i++)
    sums[i / 2 != i % 2] += get_angle (history->readings[i / 2].normal, solutions[i % 2].plane);
  if (sums[1] < sums[0]) {
    Solution first = solutions[0];
    solutions[0] = solutions[1];
    solutions[1] = first;
  }
}

static void
turn_reading (OclPlaneReading *reading, OclMatrix rotation)
{
  reading->normal = ocl_vector_transform (rotation, reading->normal);
  reading->drift = ocl_vector_transform (rotation, reading->drift);
}

static void
update_reading (OclPlaneReading *reading, guint n_frames, const Solution *solution,
                gboolean moves_on)
{
  OclVector normal = ocl_vector_normalize (solution->plane);
  OclVector miss = n_frames > 0 ? ocl_vector_add (normal, -1, reading->normal) : (OclVector){ 0 };

  reading->drift = ocl_vector_add (miss, FADING, reading->drift);
  reading->scatter = ocl_vector_dot (miss, miss) + FADING * reading->scatter;
  reading->normal = ocl_vector_normalize (ocl_vector_add (normal, n_frames, reading->normal));
  if (moves_on)
    turn_reading (reading, solution->pose.rotation);
}

/* Misses that all point one way add up to far more than their scatter. Noise does not. */
static double
get_misfit (const OclPlaneReading *reading)
{
  return MAX (ocl_vector_dot (reading->drift, reading->drift), reading->scatter);
}

static gboolean
merge_poses (const OclMotion *a, const OclMotion *b, OclMotion *mean)
{
  if (get_angle (get_heading (a), get_heading (b)) > SPLIT_HEADING)
    return FALSE;
  ocl_essential_set_pose (
      mean, ocl_matrix_to_rotation (ocl_matrix_add (a->rotation, 1, b->rotation)),
      ocl_vector_normalize (ocl_vector_add (get_heading (a), 1, get_heading (b))));
  return TRUE;
}

gboolean
ocl_plane_choose_pose (OclPlaneHistory *history, OclRansac *ransac, gboolean moves_on,
                       OclMotion *pose)
{
  OclPlaneReading *readings = history->readings;
  Solution solutions[2] = { { .pose = *pose } };

  if (!fit_plane (ransac, &solutions[0])) {
    *history = (OclPlaneHistory){ 0 };
    return TRUE;
  }

  /* A frame with one solution starts both readings anew, so the next frame can rely on it. */
  gboolean is_ambiguous = find_solutions (ransac, solutions);
  if (is_ambiguous)
    pair_with_readings (history, solutions);
  else
    *history = (OclPlaneHistory){ 0 };
  for (int i = 0; i < 2; i++)
    update_reading (&readings[i], history->n_frames, &solutions[i], moves_on);
  history->n_frames = MIN (history->n_frames + 1, MEMORY);

  double misfits[] = { get_misfit (&readings[0]), get_misfit (&readings[1]) };
  int better = misfits[1] < misfits[0];
  if (!is_ambiguous || misfits[!better] > MISFIT_RATIO * misfits[better] + MISFIT_MARGIN)
    *pose = solutions[better].pose;
  else if (!merge_poses (&solutions[0].pose, &solutions[1].pose, pose))
    return FALSE;
  ocl_ransac_measure (ransac, &ocl_essential_estimator, pose);
  return TRUE;
}

void
ocl_plane_history_turn (OclPlaneHistory *history, OclMatrix rotation)
{
  for (int i = 0; i < 2; i++)
    turn_reading (&history->readings[i], rotation);
}
