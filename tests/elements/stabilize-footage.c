/* clstabilize on the kinds of footage that mislead a stabiliser. Each frame carries keypoints at
 * the true places of a few points of the scene. They come out where the steady picture shows those.
 */
#include "tests/support/bounds.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 200
#define BORDER 16
#define PROBES 7
#define MAX_FRAMES 400

typedef struct Shoot Shoot;

struct Shoot {
  int frames;
  double rate;  /* 0 is 30 frames a second. */
  double shake; /* In pixels. */
  /* A motor's vibration in pixels, and the seconds from the first row to the last. */
  double vibration, readout;
  /* Changes the scene's @level at a pixel of the frame at the time @t. */
  double (*paint) (const Shoot *shoot, double level, int x, int y, double t);
  gboolean is_deep;

  RefImage *scene, *subject;
  OclPoint before[MAX_FRAMES][PROBES], after[MAX_FRAMES][PROBES];
};

static double
sample (const RefImage *picture, double x, double y)
{
  int left = (int) x, top = (int) y;
  const guint8 *above = ref_image_sample (picture, 0, left, top);
  const guint8 *below = ref_image_sample (picture, 0, left, top + 1);
  double u = x - left, v = y - top;

  return (1 - v) * (above[0] + u * (above[1] - above[0])) +
         v * (below[0] + u * (below[1] - below[0]));
}

/* How far the camera looks aside while it records row @y of the frame at the time @t. */
static OclPoint
get_aim (const Shoot *shoot, double t, double y)
{
  double turn = 2 * G_PI * (t + shoot->readout * y / HEIGHT);

  return (OclPoint){ shoot->shake * (sin (3.1 * turn) + sin (5.3 * turn + 1)) / 2 +
                         shoot->vibration * sin (44 * turn),
                     shoot->shake * (sin (2.3 * turn + 2) + sin (6.1 * turn)) / 2 +
                         shoot->vibration / 2 * cos (44 * turn) };
}

static void
attach_probes (Shoot *shoot, GstBuffer *frame, int index, double t)
{
  OclKeypoint probes[PROBES];

  for (int i = 0; i < PROBES; i++) {
    OclPoint place = { i % 2 ? 0.2 * WIDTH : 0.8 * WIDTH, HEIGHT * (0.2 + 0.06 * i) }, at = place;

    for (int round = 0; round < 8; round++) {
      OclPoint aim = get_aim (shoot, t, at.y);
      at = (OclPoint){ place.x - aim.x, place.y - aim.y };
    }
    shoot->before[index][i] = at;
    probes[i] = (OclKeypoint){ .x = (float) at.x, .y = (float) at.y };
  }

  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_new (probes, PROBES, WIDTH, HEIGHT);
  support_attach_keypoints (frame, keypoints);
}

static GstBuffer *
make_frame (Shoot *shoot, int index)
{
  double t = index / (shoot->rate > 0 ? shoot->rate : 30);
  gsize size = (gsize) WIDTH * HEIGHT * (shoot->is_deep ? 2 : 1);
  guint8 *bytes = g_malloc (size);

  for (int y = 0; y < HEIGHT; y++) {
    OclPoint aim = get_aim (shoot, t, y);

    for (int x = 0, i = y * WIDTH; x < WIDTH; x++, i++) {
      double level = sample (shoot->scene, x + BORDER + aim.x, y + BORDER + aim.y);
      long value = lrint (shoot->paint ? shoot->paint (shoot, level, x, y, t) : level);

      if (shoot->is_deep)
        GST_WRITE_UINT16_LE (bytes + 2 * (gsize) i, value);
      else
        bytes[i] = CLAMP (value, 0, 255);
    }
  }

  GstBuffer *frame = gst_buffer_new_wrapped (bytes, size);
  GST_BUFFER_PTS (frame) = (GstClockTime) (t * GST_SECOND);
  attach_probes (shoot, frame, index, t);
  return frame;
}

static void
film_with (Shoot *shoot, SupportPipeline *pipeline)
{
  const char *caps = support_video_caps (shoot->is_deep ? "GRAY16_LE" : "GRAY8", WIDTH, HEIGHT);
  g_autoptr (RefImage) scene = support_random_scene (WIDTH + 2 * BORDER, HEIGHT + 2 * BORDER);
  g_autoptr (RefImage) subject = support_random_scene (2 * WIDTH, HEIGHT + 2 * BORDER);

  shoot->scene = scene;
  shoot->subject = subject;
  for (int i = 0; i < shoot->frames; i++)
    support_push (pipeline, "in", caps, make_frame (shoot, i));
  support_push_eos (pipeline, "in");
  for (int i = 0; i < shoot->frames; i++) {
    g_autoptr (GstSample) out = support_pull (pipeline, "out");
    g_autoptr (OclKeypoints) probes = support_get_keypoints (gst_sample_get_buffer (out));

    ck_assert_uint_eq (probes->count, PROBES);
    for (int k = 0; k < PROBES; k++)
      shoot->after[i][k] = (OclPoint){ probes->points[k].x, probes->points[k].y };
  }
  ck_assert_uint_eq (support_count_messages (pipeline, GST_MESSAGE_WARNING), 0);
  shoot->scene = shoot->subject = NULL;
}

static void
film (Shoot *shoot, const char *properties)
{
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clstabilize %s ! appsink name=out", properties);
  film_with (shoot, pipeline);
}

/* The root mean square of the probes' distances from their mean places, after the first third. */
static double
measure_wobble (OclPoint (*places)[PROBES], int frames)
{
  int first = frames / 3, count = frames - first;
  double squares = 0;

  for (int k = 0; k < PROBES; k++) {
    OclPoint mean = { 0, 0 };

    for (int i = first; i < frames; i++)
      mean = (OclPoint){ mean.x + places[i][k].x / count, mean.y + places[i][k].y / count };
    for (int i = first; i < frames; i++)
      squares += pow (places[i][k].x - mean.x, 2) + pow (places[i][k].y - mean.y, 2);
  }
  return sqrt (squares / count / PROBES);
}

static double
get_share_left (Shoot *shoot)
{
  return measure_wobble (shoot->after, shoot->frames) /
         measure_wobble (shoot->before, shoot->frames);
}

static double
measure_drift (const Shoot *shoot, int index)
{
  const OclPoint *first = shoot->after[0], *later = shoot->after[index];
  double worst = 0;

  for (int k = 0; k < PROBES; k++)
    worst = MAX (worst, hypot (later[k].x - first[k].x, later[k].y - first[k].y));
  return worst;
}

GST_START_TEST (test_vibration_through_a_rolling_shutter)
{
  Shoot shoot = { .frames = 45, .shake = 1, .vibration = 2, .readout = 0.025 };

  film (&shoot, __i__ ? "rolling-shutter=false" : "");
  if (__i__)
    assert_below (0.5, get_share_left (&shoot));
  else
    assert_below (get_share_left (&shoot), 0.3);
}
GST_END_TEST;

/* The caps say 30 frames a second, so only the timestamps tell the true rate. */
GST_START_TEST (test_high_frame_rate)
{
  Shoot shoot = { .frames = 120, .rate = 240, .shake = 4 };

  film (&shoot, "");
  assert_below (get_share_left (&shoot), 0.15);
}
GST_END_TEST;

static double
paint_bonnet (const Shoot *shoot, double level, int x, int y, double t)
{
  return y > 0.65 * HEIGHT ? sample (shoot->subject, x, y) : 100 + 0.1 * level;
}

static double
paint_captions (const Shoot *shoot, double level, int x, int y, double t)
{
  gboolean is_line = y % (HEIGHT - 16) > 2 && y % (HEIGHT - 16) < 14;
  return is_line && sample (shoot->subject, x, y) > 128 ? 255 : 60 + 0.1 * level;
}

GST_START_TEST (test_what_is_fixed_to_the_camera_is_not_followed)
{
  Shoot shoot = { .frames = __i__ < 2 ? 75 : 30,
                  .shake = 4,
                  .paint = __i__ % 2 ? paint_captions : paint_bonnet };

  film (&shoot, __i__ < 2 ? "" : "mode=lock");
  assert_below (get_share_left (&shoot), 0.2);
}
GST_END_TEST;

static double
paint_speaker (const Shoot *shoot, double level, int x, int y, double t)
{
  double lean = 9 * sin (5 * t) * MIN (t, 1);
  gboolean is_speaker = y > 0.2 * HEIGHT && fabs (x - WIDTH / 2.0) < 0.22 * WIDTH;

  return is_speaker ? sample (shoot->subject, x + BORDER + lean, y + BORDER + lean / 3)
                    : 100 + 0.2 * level;
}

static double
paint_slow_speaker (const Shoot *shoot, double level, int x, int y, double t)
{
  gboolean is_speaker = y > 0.1 * HEIGHT && fabs (x - WIDTH / 2.0) < 0.3 * WIDTH;

  return is_speaker ? sample (shoot->subject, x + BORDER + 5 * sin (2 * t) * MIN (t, 1), y + BORDER)
                    : level;
}

GST_START_TEST (test_steady_shot_stays_steady)
{
  Shoot shoot = { .frames = 60, .paint = __i__ ? paint_slow_speaker : paint_speaker };

  film (&shoot, __i__ == 2 ? "mode=lock" : "");
  assert_below (measure_wobble (shoot.after, shoot.frames), 0.3);
}
GST_END_TEST;

static double
paint_thermal (const Shoot *shoot, double level, int x, int y, double t)
{
  return 7700 + level / 2;
}

GST_START_TEST (test_thermal_video)
{
  Shoot shoot = { .frames = 60, .shake = 4, .paint = paint_thermal, .is_deep = TRUE };

  film (&shoot, "");
  assert_below (get_share_left (&shoot), 0.15);
}
GST_END_TEST;

#define SCREEN_WIDTH (WIDTH * 2 / 3)

/* It shakes in a way of its own, and covers most of the picture. */
static double
paint_screen (const Shoot *shoot, double level, int x, int y, double t)
{
  return x < SCREEN_WIDTH ? sample (shoot->subject, x + BORDER + 5 * sin (25 * t), y) : level;
}

GST_START_TEST (test_masked_part_is_not_followed)
{
  Shoot shoot = { .frames = 30, .shake = 4, .paint = paint_screen };
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! m.sink appsrc name=mask ! m.mask clmask name=m "
                      "mode=keypoints ! clstabilize mode=lock ! appsink name=out");
  g_autoptr (RefImage) mask = ref_image_new_gray (WIDTH, HEIGHT);

  /* The probes must stay, so their columns are let through. */
  support_fill_rect (mask, (RefRect){ SCREEN_WIDTH, 0, WIDTH, HEIGHT }, 1);
  support_fill_rect (mask, (RefRect){ WIDTH / 5 - 6, HEIGHT / 6, 12, HEIGHT / 2 }, 1);
  support_push_frame (pipeline, "mask", support_video_caps ("GRAY8", WIDTH, HEIGHT), mask, 0);
  support_push_eos (pipeline, "mask");
  film_with (&shoot, pipeline);
  assert_below (get_share_left (&shoot), 0.2);
}
GST_END_TEST;

/* A flash, and then a lorry that hides everything for more than a second. */
static double
paint_events (const Shoot *shoot, double level, int x, int y, double t)
{
  double behind_front = (t - 1) * 250 - x;

  if (t > 0.4 && t < 0.55)
    return 250;
  return behind_front > 0 && behind_front < 2 * WIDTH - 1 ? sample (shoot->subject, behind_front, y)
                                                          : level;
}

GST_START_TEST (test_lock_returns_after_a_flash_and_a_lorry)
{
  Shoot shoot = { .frames = 80, .rate = 15, .shake = 4, .paint = paint_events };

  film (&shoot, "mode=lock lookahead=0 zoom=1.1");
  assert_below (measure_drift (&shoot, 9), 0.3);
  assert_below (measure_drift (&shoot, 79), 0.3);
}
GST_END_TEST;

/* The scene fades into its negative, of which nothing matches, from left to right, and back. */
static double
paint_dusk (const Shoot *shoot, double level, int x, int y, double t)
{
  double darkness = CLAMP ((1 - fabs (t / 10 - 1)) * 8 - 5.0 * x / WIDTH, 0, 1);
  return level + darkness * (255 - 2 * level);
}

GST_START_TEST (test_lock_holds_while_the_light_changes)
{
  Shoot shoot = { .frames = 161, .rate = 8, .shake = 4, .paint = paint_dusk };

  film (&shoot, "mode=lock lookahead=0");
  for (int i = 0; i < shoot.frames; i++)
    assert_below (measure_drift (&shoot, i), 1);
  assert_below (measure_drift (&shoot, shoot.frames - 1), 0.15);
}
GST_END_TEST;

/* Shake of 6 pixels needs a margin of as many, which is a zoom of 1.06. */
GST_START_TEST (test_needed_zoom)
{
  Shoot shoot = { .frames = 30, .shake = __i__ ? 6 : 0, .paint = __i__ ? NULL : paint_speaker };
  g_autoptr (SupportPipeline) pipeline =
      support_launch ("appsrc name=in ! clstabilize name=it measure=true ! appsink name=out");
  double zoom;

  film_with (&shoot, pipeline);
  g_object_get (support_element (pipeline, "it"), "needed-zoom", &zoom, NULL);
  assert_below (fabs (zoom - (__i__ ? 1.07 : 1)), __i__ ? 0.035 : 0.015);
  assert_below (fabs (shoot.after[29][0].x - shoot.before[29][0].x), 1e-4);
}
GST_END_TEST;

static Suite *
footage_suite (void)
{
  Suite *suite = suite_create ("clstabilize on footage");
  TCase *tcase = support_add_tcase (suite, "footage");

  tcase_add_loop_test (tcase, test_vibration_through_a_rolling_shutter, 0, 2);
  tcase_add_test (tcase, test_high_frame_rate);
  tcase_add_loop_test (tcase, test_what_is_fixed_to_the_camera_is_not_followed, 0, 4);
  tcase_add_loop_test (tcase, test_steady_shot_stays_steady, 0, 3);
  tcase_add_test (tcase, test_thermal_video);
  tcase_add_test (tcase, test_masked_part_is_not_followed);
  tcase_add_test (tcase, test_lock_returns_after_a_flash_and_a_lorry);
  tcase_add_test (tcase, test_lock_holds_while_the_light_changes);
  tcase_add_loop_test (tcase, test_needed_zoom, 0, 2);
  return suite;
}

GST_CHECK_MAIN (footage);
