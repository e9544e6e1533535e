/* Model fitting, held to random true models. */
#include "opencl/geometry/fit/fit.h"

#include "opencl/geometry/math/algebra.h"
#include "tests/support/bounds.h"
#include "tests/support/fixture.h"

#define WIDTH 1280
#define HEIGHT 720
#define MAX_PAIRS 1000
#define N_MODELS (OCL_MOTION_ESSENTIAL + 1)

static const OclCamera pinhole = { .matrix = { { 800, 0, 640, 0, 800, 360, 0, 0, 1 } },
                                   .width = WIDTH,
                                   .height = HEIGHT };

typedef struct {
  guint count;
  OclPoint from[MAX_PAIRS], to[MAX_PAIRS];
  guint8 right[MAX_PAIRS], inliers[MAX_PAIRS];
} Pairs;

static double
around (double reach)
{
  return support_random_double (-reach, reach);
}

static double
gaussian (double deviation)
{
  return deviation * sqrt (-2 * log (support_random_double (1e-12, 1))) * cos (around (G_PI));
}

static OclPoint
random_point (void)
{
  return (OclPoint){ support_random_double (0, WIDTH), support_random_double (0, HEIGHT) };
}

static double
distance (OclPoint a, OclPoint b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static OclMatrix
random_planar (OclMotionModel model)
{
  double angle = around (G_PI), zoom = exp (around (0.5));
  OclMatrix matrix = ocl_matrix_scale_shift (1, 1, around (100), around (100));
  double *m = matrix.m;

  if (model >= OCL_MOTION_SIMILARITY) {
    m[0] = m[4] = zoom * cos (angle);
    m[3] = zoom * sin (angle);
    m[1] = -m[3];
  }
  for (int i = 0; i < 2; i++) {
    m[i] += model >= OCL_MOTION_AFFINE ? around (0.2) : 0;
    m[6 + i] = model >= OCL_MOTION_HOMOGRAPHY ? around (1e-4) : 0;
  }
  return matrix;
}

static Pairs
see_plane (OclMatrix matrix, guint count)
{
  Pairs pairs = { .count = count };

  for (guint i = 0; i < count; i++) {
    pairs.from[i] = random_point ();
    pairs.to[i] = ocl_matrix_apply (&matrix, pairs.from[i]);
  }
  return pairs;
}

typedef struct {
  OclMatrix rotation;
  OclVector translation;
} Pose;

static Pose
random_pose (double baseline)
{
  OclVector heading = ocl_vector_normalize ((OclVector){ around (1), around (1), around (1) });

  return (Pose){ ocl_matrix_from_turn ((OclVector){ around (0.1), around (0.1), around (0.3) }),
                 ocl_vector_scale (heading, baseline) };
}

static OclPoint
project (const OclCamera *camera, OclVector point)
{
  OclPoint ray = { point.x / point.z, point.y / point.z };
  return ocl_matrix_apply (&camera->matrix, ocl_lens_distort (&camera->lens, ray));
}

/* The points lie between 4 and @farthest units away. */
static Pairs
see_scene (const OclCamera *camera, Pose pose, double farthest, guint count)
{
  Pairs pairs = { .count = count };

  for (guint i = 0; i < count; i++) {
    OclVector point = ocl_vector_scale ((OclVector){ around (0.8), around (0.45), 1 },
                                        1 / support_random_double (1 / farthest, 0.25));

    pairs.from[i] = project (camera, point);
    point = ocl_vector_add (ocl_vector_transform (pose.rotation, point), 1, pose.translation);
    pairs.to[i] = project (camera, point);
  }
  return pairs;
}

static void
spoil (Pairs *pairs, double noise, double outlier_share)
{
  for (guint i = 0; i < pairs->count; i++) {
    pairs->right[i] = i >= outlier_share * pairs->count;
    pairs->to[i].x += gaussian (noise);
    pairs->to[i].y += gaussian (noise);
    if (!pairs->right[i])
      pairs->to[i] = random_point ();
  }
}

static OclMotion
fit_with (OclMotionModel model, Pairs *pairs, const OclCamera *camera, guint min_inliers)
{
  OclFitParams params = { model, 1, min_inliers };
  OclMotion motion =
      ocl_fit_points (&params, pairs->from, pairs->to, pairs->count, camera, pairs->inliers);
  guint marked = 0;

  for (guint i = 0; i < pairs->count; i++)
    marked += pairs->inliers[i];
  ck_assert_uint_eq (marked, motion.inliers);
  ck_assert_int_eq (motion.model, model);
  return motion;
}

static OclMotion
fit (OclMotionModel model, Pairs *pairs)
{
  return fit_with (model, pairs, &pinhole, OCL_FIT_DEFAULT_MIN_INLIERS);
}

/* A few wrong pairs fit an epipolar line by chance. */
static void
assert_inliers_are_right (const Pairs *pairs)
{
  guint missed = 0, spurious = 0;

  for (guint i = 0; i < pairs->count; i++) {
    missed += pairs->right[i] && !pairs->inliers[i];
    spurious += !pairs->right[i] && pairs->inliers[i];
  }
  ck_assert_uint_le (missed, 3 + pairs->count / 50);
  ck_assert_uint_le (spurious, 3 + pairs->count / 50);
}

static double
corner_error (OclMatrix found, OclMatrix truth)
{
  double worst = 0;

  for (int i = 0; i < 4; i++) {
    OclPoint corner = { i % 2 ? WIDTH : 0, i < 2 ? 0 : HEIGHT };
    worst = MAX (worst,
                 distance (ocl_matrix_apply (&found, corner), ocl_matrix_apply (&truth, corner)));
  }
  return worst;
}

static double
degrees_between (OclVector a, OclVector b)
{
  OclVector cross = ocl_vector_cross (a, b);
  return atan2 (sqrt (ocl_vector_dot (cross, cross)), ocl_vector_dot (a, b)) * 180 / G_PI;
}

static OclVector
get_heading (const OclMotion *motion)
{
  return (OclVector){ motion->translation[0], motion->translation[1], motion->translation[2] };
}

static void
assert_rotation (const OclMotion *motion, OclMatrix truth, double degrees)
{
  ck_assert (motion->found);
  for (int i = 0; i < 9; i++)
    assert_below (fabs (motion->rotation.m[i] - truth.m[i]), degrees * G_PI / 180);
}

GST_START_TEST (test_planar_models_are_recovered)
{
  for (int trial = 0; trial < 100; trial++) {
    OclMatrix truth = random_planar (__i__);
    Pairs pairs = see_plane (truth, support_random_int (300, MAX_PAIRS));
    double noise = support_one_in (4) ? 0 : support_random_double (0, 0.25);

    spoil (&pairs, noise, support_random_double (0, 0.6));
    OclMotion motion = fit (__i__, &pairs);
    const double *m = motion.matrix.m;

    ck_assert (motion.found);
    assert_below (corner_error (motion.matrix, truth), 0.002 + 2 * noise);
    assert_inliers_are_right (&pairs);
    ck_assert (m[8] == 1);
    ck_assert (__i__ > OCL_MOTION_AFFINE || ocl_matrix_is_affine (motion.matrix));
    ck_assert (__i__ > OCL_MOTION_SIMILARITY || (m[0] == m[4] && m[1] == -m[3]));
    ck_assert (__i__ > OCL_MOTION_TRANSLATION || (m[0] == 1 && m[1] == 0));
  }
}
GST_END_TEST;

/* A wider model could bend to fit both, and would then have more inliers than the true one. */
GST_START_TEST (test_slow_subject_does_not_bend_the_model)
{
  for (int trial = 0; trial < 50; trial++) {
    OclMatrix truth = random_planar (__i__);
    Pairs pairs = see_plane (truth, 500);
    OclPoint corner = { support_random_double (0, 0.6 * WIDTH),
                        support_random_double (0, 0.5 * HEIGHT) };
    double speed = support_random_double (0.8, 4), direction = around (G_PI);

    spoil (&pairs, 0.05, 0);
    for (guint i = 0; i < pairs.count; i++) {
      double x = (pairs.from[i].x - corner.x) / WIDTH, y = (pairs.from[i].y - corner.y) / HEIGHT;

      if (x > 0 && x < 0.4 && y > 0 && y < 0.5) {
        pairs.to[i].x += speed * cos (direction);
        pairs.to[i].y += speed * sin (direction);
      }
    }
    assert_below (corner_error (fit (__i__, &pairs).matrix, truth), 0.15);
  }
}
GST_END_TEST;

/* The mean distance of the second points from their epipolar lines. */
static double
epipolar_error (OclMatrix matrix, const Pairs *pairs)
{
  double sum = 0;

  for (guint i = 0; i < pairs->count; i++) {
    OclPoint from = pairs->from[i], to = pairs->to[i];
    OclVector line = ocl_vector_transform (matrix, (OclVector){ from.x, from.y, 1 });

    sum += fabs (line.x * to.x + line.y * to.y + line.z) / hypot (line.x, line.y);
  }
  return sum / pairs->count;
}

GST_START_TEST (test_fundamental_matrix_is_recovered)
{
  for (int trial = 0; trial < 40; trial++) {
    Pairs clean = see_scene (&pinhole, random_pose (0.5), 40, 500), pairs = clean;

    spoil (&pairs, support_random_double (0, 0.3), support_random_double (0, 0.6));
    OclMotion motion = fit_with (OCL_MOTION_FUNDAMENTAL, &pairs, NULL, 10);
    OclVector left[3], right[3];

    ck_assert (motion.found);
    assert_below (epipolar_error (motion.matrix, &clean), 0.15);
    assert_inliers_are_right (&pairs);
    ocl_matrix_decompose (motion.matrix, left, right);
    OclVector rest = ocl_vector_transform (motion.matrix, right[2]);
    assert_below (ocl_vector_dot (rest, rest), 1e-20);
  }
}
GST_END_TEST;

GST_START_TEST (test_pose_is_recovered)
{
  for (int trial = 0; trial < 60; trial++) {
    Pose pose = random_pose (support_random_double (0.2, 1));
    Pairs pairs = see_scene (&pinhole, pose, 40, 500);

    spoil (&pairs, support_random_double (0, 0.3), support_random_double (0, 0.6));
    OclMotion motion = fit (OCL_MOTION_ESSENTIAL, &pairs);
    OclVector heading = get_heading (&motion);

    assert_rotation (&motion, pose.rotation, 0.1);
    assert_below (fabs (ocl_vector_dot (heading, heading) - 1), 1e-9);
    assert_below (degrees_between (heading, pose.translation), 2);
    ck_assert (ocl_matrix_equal (
        motion.matrix, ocl_matrix_multiply (ocl_matrix_cross (heading), motion.rotation)));
    assert_inliers_are_right (&pairs);
  }
}
GST_END_TEST;

/* The parallax is about as large as the threshold, and far above the noise. */
GST_START_TEST (test_slow_camera_has_a_heading)
{
  for (int trial = 0; trial < 40; trial++) {
    Pose pose = random_pose (0.025);
    Pairs pairs = see_scene (&pinhole, pose, 40, 500);

    spoil (&pairs, 0.05, 0.1);
    OclMotion motion = fit (OCL_MOTION_ESSENTIAL, &pairs);

    assert_rotation (&motion, pose.rotation, 0.02);
    assert_below (1 - ocl_vector_dot (get_heading (&motion), pose.translation) / 0.025, 0.005);
  }
}
GST_END_TEST;

GST_START_TEST (test_turning_camera_has_no_heading)
{
  for (int trial = 0; trial < 60; trial++) {
    Pose pose = trial % 2 ? random_pose (0) : (Pose){ .rotation = OCL_MATRIX_IDENTITY };
    Pairs pairs = see_scene (&pinhole, pose, 40, 500);

    spoil (&pairs, trial % 3 ? support_random_double (0, 0.4) : 0,
           trial % 5 ? support_random_double (0, 0.6) : 0);
    /* One essential matrix fits both a still background and a subject that passes by. */
    for (guint i = 0; trial % 5 == 0 && i < pairs.count; i++)
      pairs.to[i].x += pairs.from[i].x < WIDTH / 5.0 ? 6 : 0;
    OclMotion motion = fit (OCL_MOTION_ESSENTIAL, &pairs);

    assert_rotation (&motion, pose.rotation, 0.03);
    ck_assert (ocl_vector_dot (get_heading (&motion), get_heading (&motion)) == 0);
    ck_assert (fit (OCL_MOTION_FUNDAMENTAL, &pairs).found);
  }
}
GST_END_TEST;

/* A camera that moves by @step in each frame, towards a plane whose inverse depth along a ray is
 * @plane . ray. From frame to frame it also turns by up to @wobble. */
typedef struct {
  OclVector plane, step;
  double wobble;
  int most_unknown; /* Of 25 frames. */
} Flight;

static const Flight flights[] = {
  { { 0, 0, 1 }, { 0.012, 0, 0.015 }, 0, 6 },           /* A slanted descent. */
  { { 0, 0, 1 }, { 0.004, 0.003, 0.005 }, 0.01, 18 },   /* A slow one. */
  { { 0, 0.64, 0.77 }, { 0, -0.02, 0.024 }, 0.003, 4 }, /* A tilted camera over a road. */
  { { 0.6, 0, 0.8 }, { 0, 0, 0.02 }, 0.003, 9 },        /* A wall at an angle. */
  { { 0, 0, 1 }, { 0.02, 0, 0 }, 0.003, 0 },            /* Level flight has one solution. */
  { { 0, 0, 1 }, { 0, 0, 0.02 }, 0.003, 4 },            /* So has a vertical descent. */
};

static OclKeypoints *
track_plane (OclVector plane, Pose pose)
{
  OclKeypoints *tracks = ocl_keypoints_new (NULL, 300, WIDTH, HEIGHT);

  for (guint i = 0; i < tracks->count; i++) {
    OclVector ray = { around (0.6), around (0.4), 1 };
    OclVector point = ocl_vector_add (ocl_vector_transform (pose.rotation, ray),
                                      ocl_vector_dot (plane, ray), pose.translation);
    OclPoint from = project (&pinhole, ray),
             to = i % 20 ? project (&pinhole, point) : random_point ();

    to = (OclPoint){ to.x + gaussian (0.15), to.y + gaussian (0.1) };
    tracks->points[i] =
        (OclKeypoint){ .x = to.x, .y = to.y, .dx = to.x - from.x, .dy = to.y - from.y, .age = 1 };
  }
  return tracks;
}

GST_START_TEST (test_flat_ground_gives_the_true_heading_or_none)
{
  for (int trial = 0; trial < 8; trial++) {
    Flight flight = flights[__i__];
    OclPlaneHistory history = { 0 };
    OclFitContext context = { .camera = &pinhole, .history = &history };
    int unknown = 0, wrong = 0;

    for (int frame = 0; frame < 25; frame++) {
      double wobble = flight.wobble;
      OclMatrix turn =
          ocl_matrix_from_turn ((OclVector){ around (wobble), around (wobble), around (wobble) });
      OclVector step = ocl_vector_transform (turn, flight.step);
      Pose pose = { turn, ocl_vector_scale (step, -1) };
      g_autoptr (OclKeypoints) tracks = track_plane (flight.plane, pose);
      OclMotion motion = ocl_fit_tracks_in_context (&(OclFitParams){ OCL_MOTION_ESSENTIAL, 1, 10 },
                                                    tracks, &context, NULL);

      unknown += !motion.found;
      wrong += motion.found && degrees_between (get_heading (&motion), pose.translation) > 10;
      flight.plane = ocl_vector_scale (ocl_vector_transform (turn, flight.plane),
                                       1 / (1 - ocl_vector_dot (flight.plane, flight.step)));
      flight.step = step;
    }
    ck_assert_int_le (wrong, 1);
    ck_assert_int_le (unknown, flight.most_unknown);
  }
}
GST_END_TEST;

/* The history must cost a scene with depth nothing, also in its first frame. */
GST_START_TEST (test_a_deep_scene_needs_no_earlier_frames)
{
  for (int trial = 0; trial < 40; trial++) {
    Pose pose = random_pose (support_random_double (0.05, 1));
    Pairs pairs = see_scene (&pinhole, pose, 40, 300);
    g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (NULL, pairs.count, WIDTH, HEIGHT);
    OclFitContext context = { .camera = &pinhole, .history = &(OclPlaneHistory){ 0 } };

    spoil (&pairs, 0.1, 0.2);
    for (guint i = 0; i < pairs.count; i++) {
      OclPoint from = pairs.from[i], to = pairs.to[i];
      tracks->points[i] =
          (OclKeypoint){ .x = to.x, .y = to.y, .dx = to.x - from.x, .dy = to.y - from.y, .age = 1 };
    }
    OclMotion motion = ocl_fit_tracks_in_context (&(OclFitParams){ OCL_MOTION_ESSENTIAL, 1, 10 },
                                                  tracks, &context, NULL);
    assert_rotation (&motion, pose.rotation, 0.1);
  }
}
GST_END_TEST;

GST_START_TEST (test_epipolar_models_undistort)
{
  OclCamera camera = pinhole;
  Pose pose = random_pose (0.5);

  camera.lens = ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.25, 0.06 }, 2);
  Pairs pairs = see_scene (&camera, pose, 40, 300), ideal = pairs;
  OclMotion motion = fit_with (OCL_MOTION_ESSENTIAL, &pairs, &camera, 10);
  assert_rotation (&motion, pose.rotation, 0.001);

  ocl_camera_unproject (&camera, ideal.from, ideal.count);
  ocl_camera_unproject (&camera, ideal.to, ideal.count);
  for (guint i = 0; i < ideal.count; i++) {
    ideal.from[i] = ocl_matrix_apply (&camera.matrix, ideal.from[i]);
    ideal.to[i] = ocl_matrix_apply (&camera.matrix, ideal.to[i]);
  }
  motion = fit_with (OCL_MOTION_FUNDAMENTAL, &pairs, &camera, 10);
  assert_below (epipolar_error (motion.matrix, &ideal), 0.01);
  ck_assert (!fit_with (OCL_MOTION_ESSENTIAL, &pairs, NULL, 10).found);
}
GST_END_TEST;

static Pairs
see_shift (guint count)
{
  return see_plane (ocl_matrix_scale_shift (1, 1, 3, -2), count);
}

GST_START_TEST (test_too_few_points_give_no_model)
{
  for (guint count = 0; count < 3; count++) {
    Pairs pairs = see_shift (count);
    ck_assert (!fit_with (__i__, &pairs, &pinhole, 0).found);
  }
  Pairs pairs = see_scene (&pinhole, (Pose){ .rotation = OCL_MATRIX_IDENTITY }, 40, 30);
  ck_assert (fit_with (__i__, &pairs, &pinhole, 30).found);
  pairs.to[0].x = NAN;
  ck_assert (!fit_with (__i__, &pairs, &pinhole, 30).found);
}
GST_END_TEST;

GST_START_TEST (test_wide_threshold_still_gives_a_model)
{
  Pairs pairs = see_scene (&pinhole, (Pose){ .rotation = OCL_MATRIX_IDENTITY }, 40, 300);
  OclFitParams params = { __i__, 300, 10 };

  spoil (&pairs, 0.2, 0);
  OclMotion motion = ocl_fit_points (&params, pairs.from, pairs.to, pairs.count, &pinhole, NULL);
  ck_assert_uint_eq (motion.inliers, pairs.count);
}
GST_END_TEST;

GST_START_TEST (test_line_or_spot_gives_no_model)
{
  for (int trial = 0; trial < 8; trial++) {
    Pairs pairs = { .count = 60 };
    double angle = trial < 4 ? 0 : around (G_PI), step = trial % 2 ? 6 : 0;

    for (guint i = 0; i < pairs.count; i++) {
      pairs.from[i] = (OclPoint){ 600 + i * step * cos (angle), 360 + i * step * sin (angle) };
      pairs.to[i] = (OclPoint){ pairs.from[i].x + 3, pairs.from[i].y - 2 };
    }
    spoil (&pairs, trial % 4 < 2 ? 0 : 0.2, 0);
    ck_assert (!fit (__i__, &pairs).found);
  }
}
GST_END_TEST;

GST_START_TEST (test_points_that_are_not_finite_are_left_out)
{
  static const double bad[] = { NAN, INFINITY, -INFINITY, 3e38 };
  Pairs pairs = see_scene (&pinhole, (Pose){ .rotation = OCL_MATRIX_IDENTITY }, 40, 100);

  for (guint i = 0; i < pairs.count; i++) {
    double *coordinates[] = { &pairs.from[i].x, &pairs.from[i].y, &pairs.to[i].x, &pairs.to[i].y };

    *coordinates[i / 4 % 4] = bad[i % 4];
    if (i == 31)
      ck_assert_uint_eq (fit (__i__, &pairs).inliers, 68);
  }
  ck_assert (!fit (__i__, &pairs).found);
}
GST_END_TEST;

/* As real wrong matches do, these crowd into clusters and come several times over. */
GST_START_TEST (test_unrelated_points_give_no_model)
{
  for (int trial = 0; trial < 6; trial++) {
    Pairs pairs = { .count = support_random_int (20, 300) };

    for (guint i = 0; i < pairs.count; i++) {
      guint twin = trial % 2 ? i - i % 4 : i;
      OclPoint from = twin < i ? pairs.from[twin] : random_point ();
      OclPoint to = twin < i ? pairs.to[twin] : random_point ();

      pairs.from[i] = (OclPoint){ from.x + around (0.3), from.y + around (0.3) };
      pairs.to[i] = (OclPoint){ to.x + around (0.3), to.y + around (0.3) };
    }
    ck_assert (!fit (__i__, &pairs).found);
  }
}
GST_END_TEST;

GST_START_TEST (test_tracks_and_matches)
{
  OclFitParams params = { OCL_MOTION_TRANSLATION, 1, 10 };
  g_autoptr (OclKeypoints) set = ocl_keypoints_new (NULL, 60, WIDTH, HEIGHT);
  OclMatch *matches = ocl_keypoints_add_column (set, OCL_COLUMN_MATCH);
  guint8 inliers[60];

  /* New tracks and unmatched points are the majority, and must not count as standing still. */
  for (guint i = 0; i < set->count; i++) {
    OclPoint at = random_point ();

    set->points[i] = (OclKeypoint){ .x = at.x, .y = at.y };
    if (i % 3 == 0)
      set->points[i] = (OclKeypoint){ .x = at.x, .y = at.y, .dx = 4, .dy = -1, .age = 1 };
    if (i % 3 == 1)
      matches[i] = (OclMatch){ at.x + 7, at.y, 0 };
  }
  set->match_width = 300;
  set->match_height = 200;

  OclMotion motion = ocl_fit_tracks (&params, set, NULL, inliers);
  assert_below (corner_error (motion.matrix, ocl_matrix_scale_shift (1, 1, 4, -1)), 1e-3);
  ck_assert_int_eq (motion.reference_width, 0);
  for (guint i = 0; i < set->count; i++)
    ck_assert_int_eq (inliers[i], i % 3 == 0);

  motion = ocl_fit_matches (&params, set, &(OclFitContext){ 0 }, inliers);
  assert_below (corner_error (motion.matrix, ocl_matrix_scale_shift (1, 1, -7, 0)), 1e-3);
  ck_assert (motion.reference_width == 300 && motion.reference_height == 200);
  for (guint i = 0; i < set->count; i++)
    ck_assert_int_eq (inliers[i], i % 3 == 1);
}
GST_END_TEST;

GST_START_TEST (test_every_run_gives_the_same_bytes)
{
  Pairs pairs = see_scene (&pinhole, random_pose (0.5), 40, 300);

  spoil (&pairs, 0.3, 0.3);
  OclMotion first = fit (OCL_MOTION_ESSENTIAL, &pairs), second = fit (OCL_MOTION_ESSENTIAL, &pairs);
  ck_assert (first.found && ocl_matrix_equal (first.matrix, second.matrix));
}
GST_END_TEST;

/* RANSAC misses a model now and then by design, so these trials are the same in every run, unless
 * GST_CL_TEST_SEED asks for others. */
static void
fix_seed (void)
{
  if (!g_getenv ("GST_CL_TEST_SEED"))
    g_rand_set_seed (support_rand (), 1);
}

static Suite *
fit_suite (void)
{
  Suite *suite = suite_create ("fit");
  TCase *tcase = support_add_tcase (suite, "fit");

  tcase_add_checked_fixture (tcase, fix_seed, NULL);
  tcase_add_loop_test (tcase, test_planar_models_are_recovered, 0, OCL_MOTION_HOMOGRAPHY + 1);
  tcase_add_loop_test (tcase, test_slow_subject_does_not_bend_the_model, 0,
                       OCL_MOTION_HOMOGRAPHY + 1);
  tcase_add_test (tcase, test_fundamental_matrix_is_recovered);
  tcase_add_test (tcase, test_pose_is_recovered);
  tcase_add_test (tcase, test_slow_camera_has_a_heading);
  tcase_add_test (tcase, test_turning_camera_has_no_heading);
  tcase_add_loop_test (tcase, test_flat_ground_gives_the_true_heading_or_none, 0,
                       G_N_ELEMENTS (flights));
  tcase_add_test (tcase, test_a_deep_scene_needs_no_earlier_frames);
  tcase_add_test (tcase, test_epipolar_models_undistort);
  tcase_add_loop_test (tcase, test_too_few_points_give_no_model, 0, N_MODELS);
  tcase_add_loop_test (tcase, test_wide_threshold_still_gives_a_model, 0, N_MODELS);
  tcase_add_loop_test (tcase, test_line_or_spot_gives_no_model, 0, N_MODELS);
  tcase_add_loop_test (tcase, test_points_that_are_not_finite_are_left_out, 0, N_MODELS);
  tcase_add_loop_test (tcase, test_unrelated_points_give_no_model, 0, N_MODELS);
  tcase_add_test (tcase, test_tracks_and_matches);
  tcase_add_test (tcase, test_every_run_gives_the_same_bytes);
  return suite;
}

GST_CHECK_MAIN (fit);
