/* The virtual camera's path, for cameras whose motion is known. */
#include "opencl/geometry/stabilize/path.h"

#include "tests/support/bounds.h"
#include "tests/support/fixture.h"

#include <math.h>

#define WIDTH 640
#define HEIGHT 360
#define FRAMES 150
#define ZOOM 1.1

static const int lookaheads[] = { 0, 15, OCL_PATH_MAX_LOOKAHEAD + 10 };

typedef struct {
  OclMatrix cameras[FRAMES]; /* From the scene to each frame. */
  gboolean cuts[FRAMES];
  OclMatrix warps[FRAMES]; /* From each frame to its steady picture. */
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
  Clip clip = { .cuts = { TRUE } };

  for (int i = 0; i < FRAMES; i++)
    clip.cameras[i] = place_camera ((OclPoint){ pan * i, 0 }, i > 0 ? shake : 0);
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
  OclPathParams params = { mode, WIDTH, HEIGHT, zoom };

  for (int i = 0; i < FRAMES + lookahead; i++) {
    if (i < FRAMES && clip->cuts[i]) {
      ocl_path_push (path, NULL);
    } else if (i < FRAMES) {
      OclMatrix motion = ocl_matrix_multiply (clip->cameras[i], invert (clip->cameras[i - 1]));
      ocl_path_push (path, &motion);
    }
    if (i < lookahead)
      continue;

    OclMatrix warp = clip->warps[i - lookahead] = ocl_path_plan (path, &params);
    OclMatrix back = invert (warp);
    ck_assert (ocl_matrix_equal (warp, ocl_path_plan (path, &params)));
    ocl_path_pop (path);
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
  int lookahead = lookaheads[__i__];

  for (int pan = 0; pan <= 3; pan += 3) {
    Clip clip = film (pan, 4);

    stabilize (&clip, OCL_PATH_SMOOTH, ZOOM, lookahead);
    assert_below (measure_acceleration (&clip, 0, FRAMES - lookahead), lookahead ? 0.1 : 1.2);
    OclPoint moved = follow (&clip, 60, 80, (OclPoint){ 300, 180 });
    assert_below (fabs (moved.x - 300 - 20 * pan * ZOOM), 15);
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
  tcase_add_loop_test (tcase, test_wild_motion_stays_inside_the_frame, 0, 4);
  tcase_add_loop_test (tcase, test_cut_starts_a_new_path, 0, 4);
  tcase_add_test (tcase, test_lock_returns_to_the_first_view_after_a_knock);
  tcase_add_test (tcase, test_lock_holds_a_new_view_when_the_first_is_gone);
  return suite;
}

GST_CHECK_MAIN (path);
