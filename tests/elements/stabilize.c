/* clstabilize on scenes whose shake is known. Each frame carries a camera meta with the identity
 * for its matrix, which comes out as the warp that the frame went through. */
#include "tests/support/bounds.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"
#include "tests/support/warping.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 240
#define FRAMES 12

static SupportPipeline *
launch (const char *elements)
{
  return support_launch ("appsrc name=in ! %s ! appsink name=out", elements);
}

static GstBuffer *
make_frame (const RefImage *picture, int index)
{
  const char *caps = support_video_caps ("GRAY8", picture->width, picture->height);
  GstBuffer *frame = support_stamp (support_pack (picture, caps, SUPPORT_WHOLE), index);

  support_attach_camera (frame, &(OclCamera){ .matrix = OCL_MATRIX_IDENTITY,
                                              .width = picture->width,
                                              .height = picture->height });
  return frame;
}

static void
push (SupportPipeline *pipeline, const RefImage *picture, GstBuffer *frame)
{
  support_push (pipeline, "in", support_video_caps ("GRAY8", picture->width, picture->height),
                frame);
}

static OclMatrix
get_warp (GstSample *sample)
{
  return support_get_camera (gst_sample_get_buffer (sample)).matrix;
}

static OclMatrix
pull_warp (SupportPipeline *pipeline)
{
  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  return get_warp (sample);
}

static SupportMotion
get_shake (int index, double size)
{
  return (SupportMotion){ 0.1 * sin (2.3 * index), size * sin (1.9 * index),
                          size * sin (2.9 * index) };
}

/* Where the steady picture shows a point of @scene that lies towards one of its corners. */
static OclPoint
locate (const RefImage *scene, SupportMotion shake, OclMatrix warp)
{
  SupportPoint point =
      support_move_point ((SupportPoint){ scene->width * 0.8, scene->height * 0.25 }, shake, scene);

  return ocl_matrix_apply (&warp, (OclPoint){ point.x, point.y });
}

static double
distance (OclPoint a, OclPoint b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static void
push_shaken (SupportPipeline *pipeline, const RefImage *scene, SupportMotion shake, int index)
{
  g_autoptr (RefImage) picture = support_move_picture (scene, shake);
  push (pipeline, picture, make_frame (picture, index));
}

static const struct {
  const char *elements;
  int width, height;
} ways[] = {
  { "clstabilize", WIDTH, HEIGHT },
  { "clstabilize mode=lock lookahead=0", WIDTH, HEIGHT },
  /* This is tracked at half its size. */
  { "clstabilize mode=lock lookahead=2", 800, 601 },
  { "clharris method=min-eigen ! cltrack ! clstabilize", WIDTH, HEIGHT },
  { "clharris method=min-eigen ! cltrack ! clmotion ! clstabilize", WIDTH, HEIGHT },
  /* Corners are no tracks, so it needs its own. */
  { "clharris method=min-eigen ! clstabilize", WIDTH, HEIGHT },
};

/* The input accelerates by about 8 pixels a frame squared. */
GST_START_TEST (test_shake_is_removed)
{
  g_autoptr (SupportPipeline) pipeline = launch (ways[__i__].elements);
  g_autoptr (RefImage) scene = support_random_scene (ways[__i__].width, ways[__i__].height);
  OclPoint at[FRAMES];

  for (int i = 0; i < FRAMES; i++)
    push_shaken (pipeline, scene, get_shake (i, 3), i);
  support_push_eos (pipeline, "in");
  for (int i = 0; i < FRAMES; i++)
    at[i] = locate (scene, get_shake (i, 3), pull_warp (pipeline));
  for (int i = 2; i < FRAMES; i++) {
    OclPoint expected = { 2 * at[i - 1].x - at[i - 2].x, 2 * at[i - 1].y - at[i - 2].y };
    assert_below (distance (at[i], expected), 0.3);
  }
}
GST_END_TEST;

static GstPadProbeReturn
drop_odd_frames (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  return (*(int *) count)++ % 2 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GST_START_TEST (test_frames_may_be_dropped_after_the_tracker)
{
  g_autoptr (SupportPipeline) pipeline = launch (support_printf (
      "clharris method=min-eigen ! cltrack ! %s clstabilize name=it mode=lock lookahead=0",
      __i__ ? "clmotion !" : ""));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (pipeline, "it"), "sink");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  int count = 0;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, drop_odd_frames, &count, NULL);
  for (int i = 0; i <= FRAMES; i++)
    push_shaken (pipeline, scene, get_shake (i, 3), i);

  OclPoint first = locate (scene, get_shake (0, 3), pull_warp (pipeline));
  for (int i = 2; i <= FRAMES; i += 2)
    assert_below (distance (locate (scene, get_shake (i, 3), pull_warp (pipeline)), first), 0.5);
}
GST_END_TEST;

/* videorate marks a repeated frame as a gap. The motion on it is not its own. */
GST_START_TEST (test_frames_may_be_repeated_after_the_matcher)
{
  g_autoptr (SupportPipeline) pipeline =
      launch ("clorb levels=1 ! clmatch ! clmotion ! videorate ! video/x-raw,framerate=60/1 "
              "! clstabilize lookahead=4");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  OclPoint earlier = { 0 };

  for (int i = 0; i < FRAMES; i++)
    push_shaken (pipeline, scene, get_shake (i, 3), i);
  support_push_eos (pipeline, "in");
  for (int i = 0, index = -1; i < 2 * FRAMES - 2; i++) {
    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    gboolean is_repeat =
        GST_BUFFER_FLAG_IS_SET (gst_sample_get_buffer (sample), GST_BUFFER_FLAG_GAP);

    index += !is_repeat;
    OclPoint at = locate (scene, get_shake (index, 3), get_warp (sample));
    if (is_repeat)
      assert_below (distance (at, earlier), 0.3);
    earlier = at;
  }
}
GST_END_TEST;

GST_START_TEST (test_video_without_motion_gives_a_warning)
{
  g_autoptr (SupportPipeline) pipeline =
      launch (__i__ ? "clharris ! cltrack max-tracks=5 ! clstabilize" : "clstabilize");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);

  /* Two levels give corners, but nothing to follow. */
  for (int y = 0; !__i__ && y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++)
      ref_image_set (scene, 0, x, y, 30 + (ref_image_get (scene, 0, x, y) > 128));
  }
  for (int i = 0; i < 30; i++)
    push (pipeline, scene, make_frame (scene, i));
  support_expect_warning (pipeline, __i__ ? "attached tracks" : "clequalize");
}
GST_END_TEST;

/* The subject slides in until it covers two thirds of the picture. */
GST_START_TEST (test_subject_does_not_drag_the_picture)
{
  g_autoptr (SupportPipeline) pipeline = launch ("clstabilize mode=lock lookahead=0");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  g_autoptr (RefImage) subject = support_random_scene (WIDTH, HEIGHT);
  OclPoint first;

  for (int i = 0; i < 30; i++) {
    g_autoptr (RefImage) picture = support_move_picture (scene, get_shake (i, 2));

    for (int y = 0; i > 0 && y < HEIGHT; y++)
      memcpy (ref_image_sample (picture, 0, 0, y), ref_image_sample (subject, 0, WIDTH - 7 * i, y),
              7 * i);
    push (pipeline, picture, make_frame (picture, i));

    OclPoint at = locate (scene, get_shake (i, 2), pull_warp (pipeline));
    if (i == 0)
      first = at;
    assert_below (distance (at, first), 1);
  }
}
GST_END_TEST;

static void
assert_centred (OclMatrix warp)
{
  OclPoint middle = { (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0 };

  assert_below (distance (ocl_matrix_apply (&warp, middle), middle), 1e-6);
  assert_below (fabs (warp.m[0] - 1.1), 1e-6);
}

static void
flush (SupportPipeline *pipeline)
{
  ck_assert (
      gst_element_send_event (support_element (pipeline, "in"), gst_event_new_flush_start ()));
  ck_assert (
      gst_element_send_event (support_element (pipeline, "in"), gst_event_new_flush_stop (TRUE)));
}

enum { CUT, BLACK_FRAMES, FLUSH, LONG_GAP, N_BREAKS };

GST_START_TEST (test_break_starts_a_new_path)
{
  g_autoptr (SupportPipeline) pipeline = launch ("clstabilize mode=lock lookahead=0");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  g_autoptr (RefImage) other = support_random_scene (WIDTH, HEIGHT);
  g_autoptr (RefImage) black = ref_image_new_gray (WIDTH, HEIGHT);
  const RefImage *next = __i__ == CUT ? other : scene;
  SupportMotion still = { 0 }, aside = { 0, 5, 0 };

  push_shaken (pipeline, scene, aside, 0);
  push_shaken (pipeline, scene, still, 1);
  OclPoint first = locate (scene, aside, pull_warp (pipeline));
  assert_below (distance (locate (scene, still, pull_warp (pipeline)), first), 0.2);

  for (int i = 2; __i__ == BLACK_FRAMES && i < 4; i++) {
    push_shaken (pipeline, black, still, i);
    assert_centred (pull_warp (pipeline));
  }
  if (__i__ == FLUSH)
    flush (pipeline);
  int index = __i__ == LONG_GAP ? 100 : 4;
  GstBuffer *frame = make_frame (next, index);
  GST_BUFFER_FLAG_SET (frame, __i__ == LONG_GAP ? GST_BUFFER_FLAG_DISCONT : 0);
  push (pipeline, next, frame);
  OclMatrix warp = pull_warp (pipeline);
  /* A locked view returns if the scene does, unless the stream has started anew. */
  if (__i__ == CUT || __i__ == FLUSH)
    assert_centred (warp);
  else
    assert_below (distance (locate (scene, still, warp), first), 0.2);

  push_shaken (pipeline, next, aside, index + 1);
  assert_below (distance (locate (next, aside, pull_warp (pipeline)), locate (next, still, warp)),
                0.2);
}
GST_END_TEST;

/* The attached motion says that the picture moves, though it does not. */
GST_START_TEST (test_pixels_and_metas_follow_attached_motion)
{
  g_autoptr (SupportPipeline) pipeline = launch ("clstabilize mode=lock lookahead=1");
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  OclKeypoint track = { .x = 100, .y = 80, .dx = 4, .dy = -2, .id = 1, .age = 1 };
  g_autoptr (OclKeypoints) tracks = ocl_keypoints_new (&track, 1, WIDTH, HEIGHT);
  OclMotion motion = { .found = TRUE, .matrix = ocl_matrix_scale_shift (1, 1, 4, -2) };

  for (int i = 0; i < 3; i++) {
    GstBuffer *frame = make_frame (scene, i);

    tracks->points[0].age++;
    support_attach_keypoints (frame, tracks);
    support_attach_motion (frame, &motion, WIDTH, HEIGHT);
    push (pipeline, scene, frame);
  }
  assert_centred (pull_warp (pipeline));

  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  g_autoptr (OclKeypoints) moved = support_get_keypoints (gst_sample_get_buffer (sample));
  OclMatrix left = support_get_motion (gst_sample_get_buffer (sample)).matrix;
  OclPoint expected = { 159.5 + 1.1 * (100 - 4 - 159.5), 119.5 + 1.1 * (80 + 2 - 119.5) };
  OclMapping mapping;

  assert_below (distance ((OclPoint){ moved->points[0].x, moved->points[0].y }, expected), 1e-3);
  assert_below (hypotf (moved->points[0].dx, moved->points[0].dy), 1e-3);
  assert_below (distance (ocl_matrix_apply (&left, expected), expected), 1e-3);

  ck_assert (ocl_mapping_from_matrix (&mapping, get_warp (sample), WIDTH, HEIGHT));
  g_autoptr (RefImage) picture =
      support_warp (scene, &mapping, &(OclWarpParams){ .border = OCL_BORDER_REPLICATE });
  support_assert_frame (sample, picture, "the steady picture");
}
GST_END_TEST;

GST_START_TEST (test_size_may_change_and_be_tiny)
{
  static const SupportSize sizes[] = { { 64, 48 }, { 1, 1 }, { 2, 40 }, { 48, 64 } };
  g_autoptr (SupportPipeline) pipeline = launch ("clstabilize lookahead=3");

  for (int i = 0; i < 8; i++) {
    const char *caps = support_video_caps ("GRAY8", sizes[i / 2].width, sizes[i / 2].height);
    g_autoptr (RefImage) noise = support_random_frame (caps);

    support_push_frame (pipeline, "in", caps, noise, i);
  }
  support_push_eos (pipeline, "in");
  for (int i = 0; i < 8; i++) {
    g_autoptr (GstSample) sample = support_pull (pipeline, "out");
    g_autoptr (RefImage) picture = support_unpack (sample);

    ck_assert_int_eq (picture->width, sizes[i / 2].width);
    ck_assert_uint_eq (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), support_frame_time (i));
  }
}
GST_END_TEST;

static const struct {
  const char *downstream;
  int width, height;
  double scale;
} outputs[] = {
  { "video/x-raw,width=256,height=192", 256, 192, 1 },
  { "video/x-raw,width=160", 160, 120, 0.625 },
  /* Another shape is cut out, and not squeezed. */
  { "video/x-raw,width=96,height=192", 96, 192, 1 },
  { "capsfilter caps=\"video/x-raw,width=64,height=48;video/x-raw\"", WIDTH, HEIGHT, 1.25 },
};

GST_START_TEST (test_caps_choose_the_size)
{
  g_autoptr (SupportPipeline) pipeline =
      launch (support_printf ("clstabilize zoom=1.25 ! %s", outputs[__i__].downstream));
  g_autoptr (RefImage) scene = support_random_scene (WIDTH, HEIGHT);
  int width = outputs[__i__].width, height = outputs[__i__].height;
  OclMapping mapping;

  push (pipeline, scene, make_frame (scene, 0));
  g_autoptr (GstSample) sample = support_pull (pipeline, "out");
  OclMatrix warp = get_warp (sample);
  OclPoint middle = ocl_matrix_apply (&warp, (OclPoint){ (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0 });

  assert_below (distance (middle, (OclPoint){ (width - 1) / 2.0, (height - 1) / 2.0 }), 1e-6);
  assert_below (fabs (warp.m[0] - outputs[__i__].scale) + fabs (warp.m[4] - warp.m[0]), 1e-6);
  ck_assert (ocl_mapping_from_matrix (&mapping, warp, width, height));
  g_autoptr (RefImage) picture =
      support_warp (scene, &mapping, &(OclWarpParams){ .border = OCL_BORDER_REPLICATE });
  support_assert_frame (sample, picture, "the steady picture");
}
GST_END_TEST;

GST_START_TEST (test_interlaced_frames_are_refused)
{
  g_autoptr (SupportPipeline) pipeline =
      launch (__i__ ? "clwarp matrix=<1,0,0,0,1,1>" : "clstabilize");
  g_autoptr (RefImage) scene = support_random_scene (64, 48);
  const char *caps =
      support_printf ("%s,interlace-mode=interleaved", support_video_caps ("GRAY8", 64, 48));

  support_push_frame (pipeline, "in", caps, scene, 0);
  support_expect_error (pipeline, "deinterlace", NULL);
}
GST_END_TEST;

static Suite *
stabilize_suite (void)
{
  Suite *suite = suite_create ("clstabilize");
  TCase *tcase = support_add_tcase (suite, "clstabilize");

  tcase_add_loop_test (tcase, test_shake_is_removed, 0, G_N_ELEMENTS (ways));
  tcase_add_loop_test (tcase, test_frames_may_be_dropped_after_the_tracker, 0, 2);
  tcase_add_test (tcase, test_frames_may_be_repeated_after_the_matcher);
  tcase_add_loop_test (tcase, test_video_without_motion_gives_a_warning, 0, 2);
  tcase_add_test (tcase, test_subject_does_not_drag_the_picture);
  tcase_add_loop_test (tcase, test_break_starts_a_new_path, 0, N_BREAKS);
  tcase_add_test (tcase, test_pixels_and_metas_follow_attached_motion);
  tcase_add_test (tcase, test_size_may_change_and_be_tiny);
  tcase_add_loop_test (tcase, test_caps_choose_the_size, 0, G_N_ELEMENTS (outputs));
  tcase_add_loop_test (tcase, test_interlaced_frames_are_refused, 0, 2);
  return suite;
}

GST_CHECK_MAIN (stabilize);
