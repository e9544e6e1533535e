/* Odometry on simulated tracks: points 4 to 20 metres away, with the noise of a stereo camera. */
#include "opencl/geometry/odometry/odometry.h"
#include "tests/support/fixture.h"

#define WIDTH 640
#define HEIGHT 400
#define FOCAL 400
#define BASELINE 0.3
#define TRACKS 240

typedef struct {
  guint64 id;
  OclVector place; /* In the first frame's axes. */
  gboolean is_on_lorry;
} Point;

typedef struct {
  OclOdometry odometry;
  OclRigid camera; /* The true pose. */
  Point points[TRACKS];
  guint count;
  guint64 last_id;

  double noise;       /* In pixels. */
  double unit;        /* A metre, in the unit of the depths. */
  double false_share; /* Of depths that are false, of those that are missing, and of stray
                         positions. */
  /* A lorry hides the picture left of this column, and has up to 3 in 4 of the tracks. */
  double lorry_edge;
  OclVector lorry_step;
  guint lorry_inliers; /* In the last frame. */
} World;

static void
world_clear (World *world)
{
  ocl_odometry_clear (&world->odometry);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (World, world_clear)

#define WORLD ((World){ .camera = OCL_RIGID_IDENTITY, .count = TRACKS, .noise = 0.15, .unit = 1 })

static double
gaussian (double deviation)
{
  return deviation * (support_random_double (-1, 1) + support_random_double (-1, 1) +
                      support_random_double (-1, 1));
}

static Point
new_point (World *world, guint row)
{
  double edge = world->lorry_edge;
  gboolean is_on_lorry =
      edge == WIDTH || (row % 4 > 0 && support_random_double (0, WIDTH / 2.0) < edge);
  double x = is_on_lorry ? support_random_double (0, edge) : support_random_double (edge, WIDTH);
  double depth = is_on_lorry ? support_random_double (4, 5) : support_random_double (6, 20);
  OclVector ray = { (x - WIDTH / 2.0) / FOCAL, support_random_double (-0.49, 0.49) * HEIGHT / FOCAL,
                    1 };

  return (Point){ ++world->last_id, ocl_rigid_apply (&world->camera, ocl_vector_scale (ray, depth)),
                  is_on_lorry };
}

static gboolean
project (const World *world, const Point *point, OclVector *pixel)
{
  OclRigid view = ocl_rigid_invert (world->camera);
  OclVector p = ocl_rigid_apply (&view, point->place);

  *pixel = (OclVector){ FOCAL * p.x / p.z + WIDTH / 2.0, FOCAL * p.y / p.z + HEIGHT / 2.0,
                        FOCAL * BASELINE / p.z };
  return point->id > 0 && p.z > 1 && pixel->x >= 0 && pixel->x < WIDTH && pixel->y >= 0 &&
         pixel->y < HEIGHT && (pixel->x < world->lorry_edge) == point->is_on_lorry;
}

/* Shows the odometry a frame. A new track takes the row of one that ended, so ids are not sorted.
 */
static OclFramePose
observe (World *world)
{
  const OclCamera camera = { .matrix =
                                 ocl_matrix_scale_shift (FOCAL, FOCAL, WIDTH / 2.0, HEIGHT / 2.0) };
  g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (NULL, world->count, WIDTH, HEIGHT);
  float *depths = ocl_keypoints_add_column (tracks, OCL_COLUMN_DEPTH);
  guint8 inliers[TRACKS];

  for (guint i = 0; i < world->count; i++) {
    Point *point = &world->points[i];
    double luck = support_random_double (0, 1);
    OclVector pixel;

    if (support_one_in (100))
      point->id = 0;
    while (!project (world, point, &pixel))
      *point = new_point (world, i);
    if (support_random_double (0, 1) < world->false_share)
      pixel.y += support_random_double (-30, 30);
    tracks->points[i] = (OclKeypoint){ .x = (float) (pixel.x + gaussian (world->noise)),
                                       .y = (float) (pixel.y + gaussian (world->noise)),
                                       .id = point->id };
    double disparity = luck < world->false_share ? support_random_double (1, 60)
                                                 : pixel.z + gaussian (world->noise);
    depths[i] =
        luck > 1 - world->false_share ? NAN : (float) (world->unit * FOCAL * BASELINE / disparity);
  }
  ocl_odometry_update (&world->odometry, tracks, &camera, 10, inliers);

  guint n_inliers = world->lorry_inliers = 0;
  for (guint i = 0; i < world->count; i++) {
    n_inliers += inliers[i];
    world->lorry_inliers += inliers[i] && world->points[i].is_on_lorry;
  }
  fail_unless_equals_int (n_inliers, world->odometry.pose.inliers);
  return world->odometry.pose;
}

/* Moves the lorry, and the camera forward and about its y axis. */
static void
move (World *world, double metres, double radians)
{
  OclRigid step = { ocl_matrix_from_turn ((OclVector){ 0, radians, 0 }), { 0, 0, metres } };

  world->camera = ocl_rigid_multiply (world->camera, step);
  for (guint i = 0; i < TRACKS; i++) {
    if (world->points[i].is_on_lorry)
      world->points[i].place = ocl_vector_add (world->points[i].place, 1, world->lorry_step);
  }
}

static void
drive (World *world, int frames, double metres, double radians)
{
  for (int i = 0; i < frames; i++) {
    move (world, metres, radians);
    fail_unless (observe (world).tracking, "Lost after %d frames", i);
  }
}

static void
assert_pose (const World *world, OclRigid truth, double metres)
{
  OclRigid place = world->odometry.pose.place;
  OclVector miss = ocl_vector_add (truth.translation, -1 / world->unit, place.translation);

  fail_unless (sqrt (ocl_vector_dot (miss, miss)) < metres, "Off by %g, %g, %g", miss.x, miss.y,
               miss.z);
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (place.rotation.m[i] - truth.rotation.m[i]) < metres / 5, "Turned by %g",
                 place.rotation.m[i] - truth.rotation.m[i]);
}

GST_START_TEST (test_follows_a_curve)
{
  static const struct {
    double noise, unit, false_share, tolerance;
  } cases[] = { { 0.15, 1, 0, 0.05 },
                { 0, 1, 0, 1e-3 },
                { 0.15, 1000, 0, 0.05 },
                { 0.15, 1, 0.2, 0.15 },
                { 0.7, 1, 0, 0.35 } };
  g_auto (World) world = WORLD;

  world.noise = cases[__i__].noise;
  world.unit = cases[__i__].unit;
  world.false_share = cases[__i__].false_share;
  fail_unless (observe (&world).tracking);
  assert_pose (&world, OCL_RIGID_IDENTITY, 1e-12);
  drive (&world, 60, 0.2, 0.01);
  assert_pose (&world, world.camera, cases[__i__].tolerance);
  fail_unless_equals_int (world.odometry.pose.segment, 0);
}
GST_END_TEST

GST_START_TEST (test_rests_and_turns_on_the_spot)
{
  g_auto (World) world = WORLD;

  observe (&world);
  drive (&world, 300, 0, 0);
  assert_pose (&world, OCL_RIGID_IDENTITY, 0.015);
  drive (&world, 60, 0, 0.05);
  assert_pose (&world, world.camera, 0.05);
}
GST_END_TEST

/* The lorry has three quarters of the tracks. It comes in from the left, or is there from the
 * start, or has stood still and pulls away. */
GST_START_TEST (test_a_lorry_does_not_drag_it)
{
  static const struct {
    double speed, first_edge;
    int still_frames;
    OclVector lorry_step;
  } cases[] = {
    { 0, 0, 0, { 0.1, 0, 0 } },
    { 0.2, 0, 0, { 0, 0, 0.2 } },
    { 0, 0, 0, { 0.01, 0, 0 } },
    { 0, WIDTH / 2.0, 0, { 0.1, 0, 0 } },
    { 0, WIDTH / 2.0, 20, { 0.03, 0, 0 } },
    { 0.2, 0, 0, { 0, 0, 0.3 } },
  };
  g_auto (World) world = WORLD;

  world.lorry_edge = cases[__i__].first_edge;
  observe (&world);
  drive (&world, cases[__i__].still_frames, 0, 0);
  world.lorry_step = cases[__i__].lorry_step;
  for (int i = 0; i < 80; i++) {
    world.lorry_edge = MIN (world.lorry_edge + 10, WIDTH / 2.0);
    drive (&world, 1, cases[__i__].speed, 0);
  }
  assert_pose (&world, world.camera, cases[__i__].speed > 0 ? 0.15 : 0.04);
  /* A step of under a pixel is within the noise for a single frame. */
  fail_unless (__i__ == 2 || world.lorry_inliers < TRACKS / 4, "%u inliers", world.lorry_inliers);
}
GST_END_TEST

/* Its first steps are far smaller than the noise. */
GST_START_TEST (test_a_lorry_that_creeps_off_does_not_drag_it)
{
  g_auto (World) world = WORLD;

  world.lorry_edge = WIDTH / 2.0;
  observe (&world);
  drive (&world, 20, 0, 0);
  for (int i = 0; i < 60; i++) {
    world.lorry_step = __i__ ? (OclVector){ -0.0003 * i, 0, 0 } : (OclVector){ 0, 0, 0.001 * i };
    drive (&world, 1, 0, 0);
  }
  assert_pose (&world, OCL_RIGID_IDENTITY, 0.05);
}
GST_END_TEST

GST_START_TEST (test_follows_a_camera_that_creeps_off)
{
  g_auto (World) world = WORLD;

  observe (&world);
  drive (&world, 20, 0, 0);
  for (int i = 0; i < 60; i++)
    drive (&world, 1, 0.0002 * i, 0);
  assert_pose (&world, world.camera, 0.015);
}
GST_END_TEST

/* Five frames a second, round and round a circle of 10 metres' radius. */
GST_START_TEST (test_an_hour_leaves_no_trace)
{
  g_auto (World) world = WORLD;

  world.count = 40;
  observe (&world);
  drive (&world, 18000, 0.1, 0.01);
  fail_unless (world.last_id > 18000);
  fail_unless_equals_int (world.odometry.n_landmarks, world.count);

  /* The step is as exact as at the start, and rounding has not bent the rotation. */
  OclRigid link = ocl_rigid_multiply (world.odometry.pose.place, ocl_rigid_invert (world.camera));
  drive (&world, 20, 0.1, 0.01);
  assert_pose (&world, ocl_rigid_multiply (link, world.camera), 0.1);

  OclMatrix rotation = world.odometry.pose.place.rotation;
  OclMatrix square = ocl_matrix_multiply (rotation, ocl_matrix_transpose (rotation));
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (square.m[i] - (i % 4 == 0)) < 1e-14);
}
GST_END_TEST

GST_START_TEST (test_a_lorry_that_hides_everything_loses_it)
{
  g_auto (World) world = WORLD;

  world.lorry_step = (OclVector){ 0.1, 0, 0 };
  for (int i = 0; i < 40; i++) {
    world.lorry_edge = MIN (32 * i, WIDTH);
    move (&world, 0, 0);
    gboolean tracking = observe (&world).tracking;
    fail_unless (i < 15 ? tracking : i < 20 || !tracking, "Frame %d", i);
  }
  world.lorry_edge = 0;
  observe (&world);
  drive (&world, 5, 0, 0);
  assert_pose (&world, OCL_RIGID_IDENTITY, 0.2);
  fail_unless (world.odometry.pose.segment > 0);
}
GST_END_TEST

GST_START_TEST (test_a_blackout_holds_the_pose_and_begins_a_segment)
{
  g_auto (World) world = WORLD;

  observe (&world);
  drive (&world, 10, 0.2, 0.02);
  OclRigid held = world.odometry.pose.place;

  memset (world.points, 0, sizeof world.points);
  for (int i = 0; i < 4; i++) {
    world.count = i < 3 ? 3 * i : TRACKS;
    move (&world, 0.2, 0.02);
    OclFramePose pose = observe (&world);
    fail_unless (!pose.tracking && pose.segment == 0 && pose.inliers == 0);
    fail_unless (memcmp (&pose.place, &held, sizeof held) == 0);
  }

  OclRigid link = ocl_rigid_multiply (held, ocl_rigid_invert (world.camera));
  drive (&world, 10, 0.2, 0.02);
  fail_unless_equals_int (world.odometry.pose.segment, 1);
  assert_pose (&world, ocl_rigid_multiply (link, world.camera), 0.02);
}
GST_END_TEST

GST_START_TEST (test_dropped_frames_and_missing_depths_keep_the_segment)
{
  g_auto (World) world = WORLD;

  observe (&world);
  for (int dropped = 0; dropped < 9; dropped += 2) {
    for (int i = 0; i < dropped; i++)
      move (&world, 0.2, 0.03);
    drive (&world, 3, 0.2, 0.03);
    /* A depth of 0 is missing too. */
    world.unit = 0;
    drive (&world, 1, 0.2, 0.03);
    world.unit = 1;
  }
  assert_pose (&world, world.camera, 0.06);
  fail_unless_equals_int (world.odometry.pose.segment, 0);
}
GST_END_TEST

static Suite *
odometry_suite (void)
{
  Suite *suite = suite_create ("odometry");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_follows_a_curve, 0, 5);
  tcase_add_test (tcase, test_rests_and_turns_on_the_spot);
  tcase_add_loop_test (tcase, test_a_lorry_does_not_drag_it, 0, 6);
  tcase_add_loop_test (tcase, test_a_lorry_that_creeps_off_does_not_drag_it, 0, 2);
  tcase_add_test (tcase, test_follows_a_camera_that_creeps_off);
  tcase_add_test (tcase, test_an_hour_leaves_no_trace);
  tcase_add_test (tcase, test_a_lorry_that_hides_everything_loses_it);
  tcase_add_test (tcase, test_a_blackout_holds_the_pose_and_begins_a_segment);
  tcase_add_test (tcase, test_dropped_frames_and_missing_depths_keep_the_segment);
  return suite;
}

GST_CHECK_MAIN (odometry)
