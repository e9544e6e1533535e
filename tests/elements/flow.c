#include "reference/flow.h"
#include "gst/cl/gstclcontext-private.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define CHAIN "appsrc name=in ! clflow name=flow %s ! appsink name=out"
#define WIDTH 258
#define HEIGHT 191

static const char *const presets[] = { "", "preset=fast" };
static const SupportMotion step = { .dx = 5.25, .dy = -3.5 };

static const char *
get_caps (const RefImage *picture)
{
  return support_video_caps ("GRAY8", picture->width, picture->height);
}

static RefImage *
pull_map (SupportPipeline *p)
{
  g_autoptr (GstSample) sample = support_pull (p, "out");
  return support_unpack (sample);
}

static RefImage *
process (SupportPipeline *p, const RefImage *picture, int index)
{
  support_push_frame (p, "in", get_caps (picture), picture, index);
  return pull_map (p);
}

/* Takes @map. */
static void
assert_unknown (RefImage *map)
{
  for (int i = 0; i < 2 * map->width * map->height; i++)
    fail_unless (isnan (ref_image_get (map, i % 2, i / 2 % map->width, i / 2 / map->width)));
  ref_image_free (map);
}

/* Takes @map. The mean is over all pixels, so a single NaN fails. */
static void
assert_motion (RefImage *map, SupportMotion motion, double tolerance)
{
  double sum = 0;

  for (int y = 0; y < map->height; y++) {
    for (int x = 0; x < map->width; x++) {
      SupportPoint to = support_move_point ((SupportPoint){ x, y }, motion, map);
      sum +=
          hypot (x + ref_image_get (map, 0, x, y) - to.x, y + ref_image_get (map, 1, x, y) - to.y);
    }
  }
  double error = sum / map->width / map->height;
  fail_unless (error <= tolerance, "the mean error is %g pixels", error);
  ref_image_free (map);
}

static RefImage *
find_flow (const char *preset, const RefImage *before, const RefImage *after)
{
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, preset);

  assert_unknown (process (p, before, 0));
  return process (p, after, 1);
}

/* Takes @picture. */
static RefImage *
expose (RefImage *picture, double gain, double offset, int noise)
{
  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++)
      ref_image_set (picture, 0, x, y,
                     gain * ref_image_get (picture, 0, x, y) + offset +
                         support_random_double (-noise, noise));
  }
  return picture;
}

GST_START_TEST (test_finds_a_turn_and_survives_a_change_of_exposure)
{
  const SupportMotion turn = { 2, -9.5, 6.25 };
  g_autoptr (RefImage) before = support_random_scene (WIDTH, HEIGHT);
  g_autoptr (RefImage) after = support_move_picture (before, turn);
  g_autoptr (RefImage) darker = expose (support_move_picture (before, turn), 0.5, 20, 0);

  for (int i = 0; i < 2; i++) {
    assert_motion (find_flow (presets[i], before, after), turn, i ? 0.8 : 0.4);
    assert_motion (find_flow (presets[i], before, darker), turn, i ? 0.8 : 0.4);
  }
}
GST_END_TEST

GST_START_TEST (test_a_blank_wall_and_a_covered_lens_are_at_rest)
{
  g_autoptr (RefImage) wall = expose (ref_image_new_gray (WIDTH, HEIGHT), 0, 180, 0);
  g_autoptr (RefImage) lit = expose (ref_image_new_gray (WIDTH, HEIGHT), 0, 200, 0);
  g_autoptr (RefImage) dark = expose (ref_image_new_gray (WIDTH, HEIGHT), 0, 10.5, 3);
  g_autoptr (RefImage) still_dark = expose (ref_image_new_gray (WIDTH, HEIGHT), 0, 10.5, 3);

  for (int i = 0; i < 2; i++) {
    assert_motion (find_flow (presets[i], wall, lit), (SupportMotion){ 0 }, 0);
    assert_motion (find_flow (presets[i], dark, still_dark), (SupportMotion){ 0 }, 1);
  }
}
GST_END_TEST

GST_START_TEST (test_a_blank_area_moves_with_what_surrounds_it)
{
  g_autoptr (RefImage) before = support_random_scene (WIDTH, HEIGHT);
  support_fill_rect (before, (RefRect){ 60, 40, 140, 110 }, 128);
  g_autoptr (RefImage) after = support_move_picture (before, step);

  for (int i = 0; i < 2; i++)
    assert_motion (find_flow (presets[i], before, after), step, 0.8);
}
GST_END_TEST

GST_START_TEST (test_a_tiled_wall_moves_by_less_than_a_tile)
{
  const SupportMotion nudge = { .dx = 2, .dy = 1 };
  g_autoptr (RefImage) before =
      support_chessboard (2 * WIDTH, 2 * HEIGHT, 12, (SupportMotion){ 0 });
  g_autoptr (RefImage) after = support_chessboard (2 * WIDTH, 2 * HEIGHT, 12, nudge);

  for (int i = 0; i < 2; i++)
    assert_motion (find_flow (presets[i], before, after), nudge, 0.5);
}
GST_END_TEST

/* Each size starts anew. The frames are crops of NV12, of which only the luma counts. */
GST_START_TEST (test_odd_and_tiny_sizes_in_one_stream)
{
  static const SupportSize sizes[] = { { 1, 1 }, { 2, 37 }, { 61, 47 }, { 47, 61 }, { 33, 1 } };

  for (int i = 0; i < 2; i++) {
    g_autoptr (SupportPipeline) p = support_launch (CHAIN, presets[i]);

    for (int j = 0; j < (int) G_N_ELEMENTS (sizes); j++) {
      const char *caps = support_video_caps ("NV12", sizes[j].width, sizes[j].height);
      g_autoptr (RefImage) before = support_random_frame (caps);
      g_autoptr (RefImage) after = support_random_frame (caps);
      g_autoptr (RefImage) expected = ref_flow (before, after, i == 1);

      support_push (p, "in", caps,
                    support_stamp (support_pack (before, caps, SUPPORT_VIEW), 2 * j));
      assert_unknown (pull_map (p));
      support_push_frame (p, "in", caps, after, 2 * j + 1);
      ck_assert_uint_eq (support_expect_frame (p, "out", expected, caps),
                         support_frame_time (2 * j + 1));
    }
  }
}
GST_END_TEST

static RefImage *
process_discontinuity (SupportPipeline *p, const RefImage *picture, int index)
{
  GstBuffer *buffer = support_pack (picture, get_caps (picture), SUPPORT_WHOLE);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  support_push (p, "in", get_caps (picture), support_stamp (buffer, index));
  return pull_map (p);
}

/* A leaky queue marks the frame after those that it dropped, which is no gap yet. */
GST_START_TEST (test_the_map_after_a_gap_is_unknown)
{
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, "");
  g_autoptr (RefImage) before = support_random_scene (WIDTH, HEIGHT);
  g_autoptr (RefImage) after = support_move_picture (before, step);

  assert_unknown (process (p, before, 0));
  assert_motion (process_discontinuity (p, after, 3), step, 0.4);
  assert_unknown (process_discontinuity (p, before, 30));
  assert_motion (process (p, after, 31), step, 0.4);
  support_push_gap (p, "in", 32);
  assert_unknown (process (p, before, 33));
  assert_motion (process (p, after, 34), step, 0.4);
}
GST_END_TEST

GST_START_TEST (test_the_map_after_a_seek_is_unknown)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "videotestsrc pattern=circular ! %s ! clflow ! appsink name=out max-buffers=1",
      support_video_caps ("GRAY8", 64, 48));

  assert_unknown (pull_map (p));
  assert_motion (pull_map (p), (SupportMotion){ 0 }, 0);
  support_seek (p, 30);
  assert_unknown (pull_map (p));
  assert_motion (pull_map (p), (SupportMotion){ 0 }, 0);
}
GST_END_TEST

GST_START_TEST (test_the_preset_and_the_layout_can_be_chosen)
{
  g_autoptr (SupportPipeline) p =
      support_launch (CHAIN, "preset=fast ! other/tensors,layout=planar");
  g_autoptr (RefImage) before = support_random_scene (80, 60);
  g_autoptr (RefImage) after = support_move_picture (before, step);
  g_autoptr (RefImage) fast = ref_flow (before, after, TRUE);
  g_autoptr (RefImage) accurate = ref_flow (after, before, FALSE);

  assert_unknown (process (p, before, 0));
  support_set (p, "flow", "preset", "accurate");
  support_push_frame (p, "in", get_caps (after), after, 1);
  support_expect_frame (p, "out", fast, "while the preset changes");
  support_push_frame (p, "in", get_caps (before), before, 2);
  support_expect_frame (p, "out", accurate, "after the change");
}
GST_END_TEST

/* Some devices hold the largest frame, so this one is made smaller. */
GST_START_TEST (test_too_much_is_refused_with_the_memory_that_it_needs)
{
  g_autoptr (GstClContext) context = NULL;
  assert_ok (context = gst_cl_context_new (NULL, &error));
  OclDevice *device = context->queue->device;
  guint64 memory_size = device->memory_size;
  g_autoptr (SupportPipeline) p = support_launch (CHAIN, "");
  g_autoptr (RefImage) picture = ref_image_new_gray (1920, 1080);

  device->memory_size = 50000000;
  support_push_frame (p, "in", get_caps (picture), picture, 0);
  support_expect_error (p, "1920x1080 needs 80 MB", "has 50 MB", NULL);
  ck_assert_uint_eq (support_stats (p, "flow").allocations, 0);
  device->memory_size = memory_size;
}
GST_END_TEST

static Suite *
flow_suite (void)
{
  Suite *suite = suite_create ("flow");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_finds_a_turn_and_survives_a_change_of_exposure);
  tcase_add_test (tcase, test_a_blank_wall_and_a_covered_lens_are_at_rest);
  tcase_add_test (tcase, test_a_blank_area_moves_with_what_surrounds_it);
  tcase_add_test (tcase, test_a_tiled_wall_moves_by_less_than_a_tile);
  tcase_add_test (tcase, test_odd_and_tiny_sizes_in_one_stream);
  tcase_add_test (tcase, test_the_map_after_a_gap_is_unknown);
  tcase_add_test (tcase, test_the_map_after_a_seek_is_unknown);
  tcase_add_test (tcase, test_the_preset_and_the_layout_can_be_chosen);
  tcase_add_test (tcase, test_too_much_is_refused_with_the_memory_that_it_needs);
  return suite;
}

GST_CHECK_MAIN (flow)
