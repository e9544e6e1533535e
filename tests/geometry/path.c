/* The virtual camera's path, for cameras whose motion is known. */
#include "opencl/geometry/stabilize/path.h"

#include "tests/support/bounds.h"
#include "tests/support/fixture.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360
#define FRAMES 150
#define MAX_FRAMES 1000
#define ZOOM 1.1

static const int lookaheads[] = { 0, 15, OCL_PATH_MAX_LOOKAHEAD + 10 };

typedef struct {
  int count;
  double smoothness;
  double times[MAX_FRAMES];
  OclMatrix cameras[MAX_FRAMES]; /* From the scene to each frame. */
  gboolean cuts[MAX_FRAMES];
  OclMatrix warps[MAX_FRAMES]; /* From each frame to its steady picture. */
} Clip;

static OclPoint
get_corner (int i)
{
  return (OclPoint){ i % 2 ? WIDTH - 1 : 0, i < 2 ? 0 : HEIGHT - 1 };
}

/* Moves each corner by @shift and by up to @shake, of which a tenth differs between the corners. */
static OclMatrix
place_camera (OclPoint shift, double shake)
{
  OclPoint from[4], to[4];
  OclMatrix camera;

  shift.x += 0.9 * support_random_double (-shake, shake);
  shift.y += 0.9 * support_random_double (-shake, shake);
  for (int i = 0; i < 4; i++) {
    from[i] = get_corner (i);
    to[i] = (OclPoint){ from[i].x + 0.1 * support_random_double (-shake, shake),
                        from[i].y + 0.1 * support_random_double (-shake, shake) };
  }
  ck_assert (ocl_matrix_from_quads (from, to, &camera));
  return ocl_matrix_multiply (camera, ocl_matrix_scale_shift (1, 1, shift.x, shift.y));
}

static Clip
film (double pan, double shake)
{
  Clip clip = { .count = FRAMES, .smoothness = 5, .cuts = { TRUE } };

  for (int i = 0; i < FRAMES; i++) {
    clip.times[i] = i / 30.0;
    clip.cameras[i] = place_camera ((OclPoint){ pan * i, 0 }, i > 0 ? shake : 0);
  }
  return clip;
}

static OclMatrix
invert (OclMatrix matrix)
{
  OclMatrix inverse;

  ck_assert (ocl_matrix_invert (matrix, &inverse));
  return inverse;
}

/* Every test also checks that no picture shows anything outside its frame. */
static void
stabilize (Clip *clip, OclPathMode mode, double zoom, int lookahead)
{
  g_autoptr (OclPath) path = ocl_path_new ();
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (OclPathFrame));
  OclPathParams params = { mode, WIDTH, HEIGHT, WIDTH, HEIGHT, zoom, clip->smoothness };

  for (int i = 0; i < clip->count + lookahead; i++) {
    OclPathFrame frame = { .interval = 1.0 / 30 };

    if (i < clip->count && !clip->cuts[i]) {
      frame.continues = TRUE;
      frame.motion = ocl_matrix_multiply (clip->cameras[i], invert (clip->cameras[i - 1]));
      frame.interval = clip->times[i] - clip->times[i - 1];
    }
    if (i < clip->count)
      g_array_append_val (frames, frame);
    if (i < lookahead)
      continue;

    OclMatrix warp = clip->warps[i - lookahead] = ocl_path_plan (path, frames, &params).matrix;
    OclMatrix back = invert (warp);
    ck_assert (ocl_matrix_equal (warp, ocl_path_plan (path, frames, &params).matrix));
    ocl_path_advance (path);
    g_array_remove_index (frames, 0);
    for (int c = 0; c < 4; c++) {
      OclPoint source = ocl_matrix_apply (&back, get_corner (c));

      assert_below (fabs (source.x - (WIDTH - 1) / 2.0), (WIDTH - 1) / 2.0 + 0.1);
      assert_below (fabs (source.y - (HEIGHT - 1) / 2.0), (HEIGHT - 1) / 2.0 + 0.1);
    }
  }
}

/* Where the steady picture of frame @to shows what that of frame @from shows at @point. */
static OclPoint
follow (const Clip *clip, int from, int to, OclPoint point)
{
  OclMatrix back = invert (ocl_matrix_multiply (clip->warps[from], clip->cameras[from]));
  OclMatrix forth = ocl_matrix_multiply (clip->warps[to], clip->cameras[to]);

  return ocl_matrix_apply (&forth, ocl_matrix_apply (&back, point));
}

static double
measure_acceleration (const Clip *clip, int first, int end)
{
  double sum = 0;

  for (int i = first + 1; i < end - 1; i++) {
    OclPoint at = get_corner (i % 4), a = follow (clip, i, i - 1, at),
             b = follow (clip, i, i + 1, at);
    sum += hypot (a.x + b.x - 2 * at.x, a.y + b.y - 2 * at.y);
  }
  return sum / (end - first - 2);
}

static double
measure_drift (const Clip *clip, int from, int to)
{
  double worst = 0;

  for (int c = 0; c < 4; c++) {
    OclPoint at = get_corner (c), moved = follow (clip, from, to, at);
    worst = MAX (worst, hypot (moved.x - at.x, moved.y - at.y));
  }
  return worst;
}

GST_START_TEST (test_still_camera_gives_the_plain_zoom)
{
  Clip clip = film (0, 0);

  stabilize (&clip, __i__, ZOOM, 15);
  for (int i = 0; i < FRAMES; i++) {
    OclPoint corner = ocl_matrix_apply (&clip.warps[i], (OclPoint){ -0.5, -0.5 });

    assert_below (fabs (corner.x + 0.5 + (ZOOM - 1) * WIDTH / 2), 1e-6);
    assert_below (fabs (corner.y + 0.5 + (ZOOM - 1) * HEIGHT / 2), 1e-6);
  }
}
GST_END_TEST;

/* The input's acceleration is about 6 pixels a frame squared. */
GST_START_TEST (test_shake_is_removed_and_a_pan_is_followed)
{
  enum { N_CLIPS = 8 };
  int lookahead = lookaheads[__i__];

  /* A pan keeps the view near its margin, where what is left lies just within the bound. */
  g_rand_set_seed (support_rand (), 1);
  for (int pan = 0; pan <= 3; pan += 3) {
    double mean = 0;

    for (int i = 0; i < N_CLIPS; i++) {
      Clip clip = film (pan, 4);

      stabilize (&clip, OCL_PATH_SMOOTH, ZOOM, lookahead);
      mean += measure_acceleration (&clip, 0, FRAMES - lookahead) / N_CLIPS;
      OclPoint moved = follow (&clip, 60, 80, (OclPoint){ 300, 180 });
      assert_below (fabs (moved.x - 300 - 20 * pan * ZOOM), 15);
    }
    assert_below (mean, lookahead ? 0.1 : 1.2);
  }
}
GST_END_TEST;

/* The camera jumps by most of the room that there is, which look-ahead can spread out. */
GST_START_TEST (test_lookahead_starts_to_move_early)
{
  Clip clip = film (0, 0);

  for (int i = 70; i < FRAMES; i++)
    clip.cameras[i] = place_camera ((OclPoint){ 50, 0 }, 0);
  stabilize (&clip, OCL_PATH_SMOOTH, ZOOM, 15);
  ck_assert (follow (&clip, 50, 69, get_corner (0)).x > 10);
  for (int i = 0; i < FRAMES - 2; i++)
    assert_below (measure_acceleration (&clip, i, i + 3), 1.5);
  assert_below (measure_drift (&clip, FRAMES - 2, FRAMES - 1), 0.2);
}
GST_END_TEST;

GST_START_TEST (test_pan_stops_without_swinging_back)
{
  Clip clip = film (0, 0);
  double farthest = 0;

  for (int i = 0; i < FRAMES; i++) {
    double done = CLAMP (clip.times[i] - 1.5, 0, 1);
    clip.cameras[i] = ocl_matrix_scale_shift (1, 1, 300 * done * done * (3 - 2 * done), 0);
  }
  stabilize (&clip, OCL_PATH_SMOOTH, ZOOM, lookaheads[__i__]);
  for (int i = 0; i < FRAMES; i++) {
    double moved = follow (&clip, 0, i, get_corner (0)).x;

    farthest = MAX (farthest, moved);
    assert_below (farthest - moved, lookaheads[__i__] ? 0.5 : 4);
  }
  assert_below (fabs (farthest - 300 * ZOOM), 4);
}
GST_END_TEST;

/* The share that is left of a sway of this @period, where the frames' rates take turns. */
static double
measure_sway (double period, double smoothness, double rate, double other_rate)
{
  Clip clip = { .smoothness = smoothness, .cuts = { TRUE } };
  double low = INFINITY, high = -INFINITY;

  for (double t = 0; t < 4; clip.count++) {
    clip.times[clip.count] = t;
    clip.cameras[clip.count] = ocl_matrix_scale_shift (1, 1, 6 * sin (2 * G_PI * t / period), 0);
    t += 1 / (clip.count / 7 % 2 ? rate : other_rate);
  }
  stabilize (&clip, OCL_PATH_SMOOTH, ZOOM, 15);
  for (int i = clip.count / 2; i < clip.count * 9 / 10; i++) {
    double moved = follow (&clip, 0, i, get_corner (0)).x;

    low = MIN (low, moved);
    high = MAX (high, moved);
  }
  return (high - low) / (12 * ZOOM);
}

GST_START_TEST (test_sway_goes_at_any_frame_rate)
{
  static const double rates[][2] = {
    { 30, 30 }, { 60, 60 }, { 120, 120 }, { 240, 240 }, { 20, 90 }
  };

  assert_below (measure_sway (1, 5, rates[__i__][0], rates[__i__][1]), 0.15);
}
GST_END_TEST;

GST_START_TEST (test_smoothness_is_the_period_of_which_half_stays)
{
  assert_below (fabs (measure_sway (1, 1, 30, 30) - 0.5), 0.1);
  assert_below (0.85, measure_sway (1, 0.25, 30, 30));
}
GST_END_TEST;

GST_START_TEST (test_wild_motion_stays_inside_the_frame)
{
  static const double zooms[] = { 1, 1.001, ZOOM, 4 };

  for (gsize z = 0; z < G_N_ELEMENTS (zooms); z++) {
    Clip clip = film (support_random_double (0, 30), support_random_double (20, 300));

    stabilize (&clip, __i__ / 2, zooms[z], lookaheads[__i__ % 2]);
  }
}
GST_END_TEST;

GST_START_TEST (test_cut_starts_a_new_path)
{
  Clip clip = film (5, 8), rest = film (0, 3);

  for (int i = FRAMES / 2; i < FRAMES; i++)
    clip.cameras[i] = rest.cameras[i];
  clip.cuts[FRAMES / 2] = rest.cuts[FRAMES / 2] = TRUE;
  stabilize (&clip, __i__ / 2, ZOOM, lookaheads[__i__ % 2]);
  stabilize (&rest, __i__ / 2, ZOOM, lookaheads[__i__ % 2]);
  for (int i = FRAMES / 2; i < FRAMES; i++)
    ck_assert (ocl_matrix_equal (clip.warps[i], rest.warps[i]));
}
GST_END_TEST;

GST_START_TEST (test_lock_returns_to_the_first_view_after_a_knock)
{
  Clip clip = film (0, 12);

  for (int i = 50; i < 60; i++)
    clip.cameras[i] = place_camera ((OclPoint){ 80, -40 }, 5);
  stabilize (&clip, OCL_PATH_LOCK, ZOOM, 0);
  for (int i = 0; i < FRAMES; i++) {
    if (i < 50 || i >= 60)
      assert_below (measure_drift (&clip, 0, i), 1e-6);
  }
}
GST_END_TEST;

GST_START_TEST (test_lock_holds_a_new_view_when_the_first_is_gone)
{
  Clip clip = film (0, 0);

  for (int i = 20; i < FRAMES; i++)
    clip.cameras[i] = place_camera ((OclPoint){ 100 + (i % 2) * 6, 0 }, 0);
  stabilize (&clip, OCL_PATH_LOCK, ZOOM, 0);
  for (int i = 61; i < FRAMES; i++)
    assert_below (measure_drift (&clip, 60, i), 1e-6);
}
GST_END_TEST;

static Suite *
path_suite (void)
{
  Suite *suite = suite_create ("path");
  TCase *tcase = support_add_tcase (suite, "path");

  tcase_add_loop_test (tcase, test_still_camera_gives_the_plain_zoom, 0, 2);
  tcase_add_loop_test (tcase, test_shake_is_removed_and_a_pan_is_followed, 0,
                       G_N_ELEMENTS (lookaheads));
  tcase_add_test (tcase, test_lookahead_starts_to_move_early);
  tcase_add_loop_test (tcase, test_pan_stops_without_swinging_back, 0, G_N_ELEMENTS (lookaheads));
  tcase_add_loop_test (tcase, test_sway_goes_at_any_frame_rate, 0, 5);
  tcase_add_test (tcase, test_smoothness_is_the_period_of_which_half_stays);
  tcase_add_loop_test (tcase, test_wild_motion_stays_inside_the_frame, 0, 4);
  tcase_add_loop_test (tcase, test_cut_starts_a_new_path, 0, 4);
  tcase_add_test (tcase, test_lock_returns_to_the_first_view_after_a_knock);
  tcase_add_test (tcase, test_lock_holds_a_new_view_when_the_first_is_gone);
  return suite;
}

GST_CHECK_MAIN (path);
