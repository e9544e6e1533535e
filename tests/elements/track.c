#include "gst/cl/cl.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <gst/check/gstharness.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

#define CORNERS "clharris method=min-eigen"
#define FRONT_END "clpyramid ! " CORNERS " ! cltrack"
#define HALF_WINDOW 11

#define FOR_POINTS(point, points)                                                                  \
  for (const GstClKeypoint *(point) = (GstClKeypoint *) (points)->data;                            \
       (point) < (GstClKeypoint *) (points)->data + (points)->len; (point)++)

/* The top-left 512x400 of a photo in tests/data. */
static RefImage *
read_photo (const char *name)
{
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_DATA"), name, NULL);
  g_autoptr (GstHarness) harness =
      gst_harness_new_parse ("pngdec ! videoconvert ! video/x-raw,format=GRAY8 ! identity");
  RefImage *photo = ref_image_new_gray (512, 400);
  GstVideoInfo info;
  char *bytes;
  gsize size;

  assert_ok (g_file_get_contents (path, &bytes, &size, &error));
  gst_harness_set_src_caps_str (harness, "image/png");
  g_autoptr (GstBuffer) frame =
      gst_harness_push_and_pull (harness, gst_buffer_new_wrapped (bytes, size));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  fail_unless (gst_video_info_from_caps (&info, caps));
  for (int y = 0; y < photo->height; y++)
    gst_buffer_extract (frame, (gsize) y * info.stride[0], ref_image_sample (photo, 0, 0, y),
                        photo->width);
  return photo;
}

/* Sets the caps too. The width is a multiple of 4. */
static GstBuffer *
new_frame (GstHarness *harness, const RefImage *picture)
{
  g_autofree char *caps =
      g_strdup_printf ("video/x-raw,format=GRAY8,width=%d,height=%d,framerate=25/1", picture->width,
                       picture->height);

  gst_harness_set_src_caps_str (harness, caps);
  return gst_buffer_new_memdup (picture->channels[0].samples,
                                (gsize) picture->width * picture->height);
}

static GArray *
push_frame (GstHarness *harness, GstBuffer *frame)
{
  GArray *points;

  fail_unless_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
  g_autoptr (GstBuffer) out = gst_harness_pull (harness);
  assert_ok (points = gst_cl_buffer_get_keypoints (out, NULL, NULL, &error));
  FOR_POINTS (point, points)
    fail_unless (isfinite (point->x + point->y + point->dx + point->dy + point->strength));
  return points;
}

static GArray *
push (GstHarness *harness, const RefImage *picture)
{
  return push_frame (harness, new_frame (harness, picture));
}

static const GstClKeypoint *
find_track (const GArray *tracks, guint64 id)
{
  FOR_POINTS (track, tracks) {
    if (track->id == id)
      return track;
  }
  return NULL;
}

static void
assert_all_are_new (const GArray *tracks, const GArray *earlier)
{
  fail_unless (tracks->len > 0 && earlier->len > 0);
  guint64 last_id = g_array_index (earlier, GstClKeypoint, earlier->len - 1).id;
  FOR_POINTS (track, tracks) {
    fail_unless (track->id > last_id && track->age == 0 && track->dx == 0 && track->dy == 0,
                 "Track %" G_GUINT64_FORMAT " at (%g, %g) is not new", track->id, track->x,
                 track->y);
  }
}

static guint64
get_count (GstHarness *harness, const char *counter)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 count;

  gst_harness_get (harness, "cltrack", "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, counter, &count));
  return count;
}

/* Returns the median error. */
static double
check_step (const GArray *before, const GArray *after, SupportMotion motion,
            const RefImage *picture)
{
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));
  guint in_view = 0;

  FOR_POINTS (old, before) {
    const GstClKeypoint *track = find_track (after, old->id);
    SupportPoint truth = support_move_point ((SupportPoint){ old->x, old->y }, motion, picture);
    double inside = MIN (MIN (truth.x, picture->width - 1 - truth.x),
                         MIN (truth.y, picture->height - 1 - truth.y));

    fail_if (track && inside < -1, "(%g, %g) has left the frame, but its track goes on", old->x,
             old->y);
    in_view += inside >= 0;
    if (track && inside >= 0) {
      double error = hypot (track->x - truth.x, track->y - truth.y);
      g_array_append_val (errors, error);
      fail_unless (track->age == old->age + 1 && track->dx == track->x - old->x &&
                   track->dy == track->y - old->y);
    }
  }
  fail_unless (errors->len > 0.9 * in_view, "%u of %u tracks survive", errors->len, in_view);
  return support_median (errors);
}

static const char *const front_ends[] = {
  FRONT_END,
  CORNERS " ! cltrack",
  "clpyramid convention=acl border=undefined ! " CORNERS " levels=2 subpixel=true ! cltrack",
  "clpyramid levels=2 ! " CORNERS " ! cltrack max-error=0",
  "videoconvert ! video/x-raw,format=RGB ! " FRONT_END,
};

GST_START_TEST (test_follows_known_motion)
{
  static const SupportMotion motions[] = {
    { 0, 0.4, -0.7 }, { 0, -13.25, 14.5 }, { 1, 19.5, -3 }, { -0.5, -20, 20 }
  };
  g_autoptr (RefImage) photo = read_photo (__i__ % 2 ? "coffee.png" : "camera.png");

  for (guint m = 0; m < G_N_ELEMENTS (motions); m++) {
    g_autoptr (GstHarness) harness = gst_harness_new_parse (front_ends[__i__]);
    g_autoptr (RefImage) moved = support_move_picture (photo, motions[m]);
    g_autoptr (GArray) before = push (harness, photo);
    g_autoptr (GArray) after = push (harness, moved);
    double error = check_step (before, after, motions[m], photo);

    fail_unless (error < (motions[m].degrees ? 0.1 : 0.05), "Motion %u has a median error of %g", m,
                 error);
  }
}
GST_END_TEST;

GST_START_TEST (test_tracks_last_and_are_replaced)
{
  const SupportMotion step = { 0, 7.25, -2.5 };
  g_autoptr (GstHarness) harness =
      gst_harness_new_parse (FRONT_END " max-tracks=150 min-distance=15");
  g_autoptr (RefImage) photo = read_photo ("coffee.png");
  g_autoptr (GArray) before = push (harness, photo);
  guint64 last_id = 150;

  for (int n = 1; n <= 8; n++) {
    g_autoptr (RefImage) moved =
        support_move_picture (photo, (SupportMotion){ 0, n * step.dx, n * step.dy });
    GArray *after = push (harness, moved);

    fail_unless_equals_int (after->len, 150);
    fail_unless (check_step (before, after, step, photo) < 0.1);
    FOR_POINTS (track, after) {
      if (find_track (before, track->id))
        continue;
      fail_unless (track->id == ++last_id && track->age == 0);
      FOR_POINTS (other, after)
        fail_unless (other == track || hypotf (other->x - track->x, other->y - track->y) >= 15);
    }
    g_array_unref (before);
    before = after;
  }
  fail_unless (last_id > 150 && g_array_index (before, GstClKeypoint, 0).age == 8);
}
GST_END_TEST;

static const char *const with_and_without_way_back[] = { FRONT_END, FRONT_END " max-error=0" };

GST_START_TEST (test_covered_tracks_end)
{
  const RefRect cover = { 180, 100, 160, 130 },
                hidden = { cover.x + HALF_WINDOW, cover.y + HALF_WINDOW,
                           cover.width - 2 * HALF_WINDOW, cover.height - 2 * HALF_WINDOW };
  const RefRect near = { cover.x - 100, cover.y - 100, cover.width + 200, cover.height + 200 };
  g_autoptr (GstHarness) harness = gst_harness_new_parse (with_and_without_way_back[__i__]);
  g_autoptr (RefImage) photo = read_photo ("camera.png"), other = read_photo ("coffee.png");
  g_autoptr (GArray) before = push (harness, photo);
  guint n_hidden = 0, n_far = 0;

  for (int y = cover.y; y < cover.y + cover.height; y++)
    memcpy (ref_image_sample (photo, 0, cover.x, y), ref_image_sample (other, 0, cover.x, y),
            cover.width);
  g_autoptr (GArray) after = push (harness, photo);

  FOR_POINTS (old, before) {
    if (ref_rect_contains (hidden, (int) old->x, (int) old->y)) {
      fail_if (find_track (after, old->id), "(%g, %g) is covered", old->x, old->y);
      n_hidden++;
    } else if (!ref_rect_contains (near, (int) old->x, (int) old->y)) {
      fail_unless (find_track (after, old->id), "(%g, %g) is in plain view", old->x, old->y);
      n_far++;
    }
  }
  fail_unless (n_hidden > 20 && n_far > 20);
}
GST_END_TEST;

GST_START_TEST (test_black_frame_and_scene_cut)
{
  g_autoptr (GstHarness) harness = gst_harness_new_parse (with_and_without_way_back[__i__]);
  g_autoptr (RefImage) photo = read_photo ("camera.png"), other = read_photo ("coffee.png");
  g_autoptr (RefImage) black = ref_image_new_gray (photo->width, photo->height);
  g_autoptr (GArray) before = push (harness, photo);
  g_autoptr (GArray) in_the_dark = push (harness, black);
  g_autoptr (GArray) after = push (harness, photo);
  g_autoptr (GArray) after_cut = push (harness, other);

  fail_unless_equals_int (in_the_dark->len, 0);
  assert_all_are_new (after, before);
  assert_all_are_new (after_cut, after);
}
GST_END_TEST;

enum { FLUSH, DISCONT, NEW_SIZE, RESTART, N_BREAKS };

GST_START_TEST (test_a_break_ends_all_tracks)
{
  g_autoptr (GstHarness) harness = gst_harness_new_parse (FRONT_END);
  g_autoptr (RefImage) photo = read_photo ("camera.png");
  g_autoptr (GArray) before = push (harness, photo);

  if (__i__ == FLUSH) {
    fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
    fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  } else if (__i__ == NEW_SIZE) {
    photo->height--;
  } else if (__i__ == RESTART) {
    gst_element_set_state (harness->element, GST_STATE_NULL);
    gst_harness_play (harness);
    fail_unless (gst_harness_push_event (harness, gst_event_new_stream_start ("again")));
  }

  GstBuffer *frame = new_frame (harness, photo);
  if (__i__ == DISCONT)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  g_autoptr (GArray) after = push_frame (harness, frame);
  g_autoptr (GArray) later = push (harness, photo);
  assert_all_are_new (after, before);
  fail_unless (check_step (after, later, (SupportMotion){ 0 }, photo) == 0);
}
GST_END_TEST;

/* A pool hands the same memory out again while its last picture is still the one to track from. */
GST_START_TEST (test_upstream_may_reuse_the_frame)
{
  const SupportMotion motion = { 0, 5, 3 };
  g_autoptr (GstHarness) harness = gst_harness_new_parse (FRONT_END);
  g_autoptr (RefImage) photo = read_photo ("camera.png"),
                       moved = support_move_picture (photo, motion);
  gsize size = (gsize) photo->width * photo->height;

  gst_buffer_unref (new_frame (harness, photo));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstBuffer) frame = NULL;

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &frame, NULL), GST_FLOW_OK);

  gst_buffer_fill (frame, 0, photo->channels[0].samples, size);
  g_autoptr (GArray) before = push_frame (harness, gst_buffer_ref (frame));
  gst_buffer_fill (frame, 0, moved->channels[0].samples, size);
  g_autoptr (GArray) after = push_frame (harness, gst_buffer_ref (frame));
  fail_unless (check_step (before, after, motion, photo) == 0);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

static guint64
count_launches (const char *elements, const RefImage *picture)
{
  g_autoptr (GstHarness) harness = gst_harness_new_parse (elements);

  g_array_unref (push (harness, picture));
  g_array_unref (push (harness, picture));
  return get_count (harness, "launches");
}

GST_START_TEST (test_builds_a_pyramid_only_if_it_must)
{
  g_autoptr (RefImage) photo = read_photo ("camera.png");
  guint64 with_attached = count_launches (FRONT_END, photo);

  fail_unless_equals_uint64 (count_launches (CORNERS " ! cltrack", photo), with_attached);
  fail_unless (count_launches ("clpyramid levels=3 ! " CORNERS " ! cltrack", photo) >
               with_attached);
}
GST_END_TEST;

GST_START_TEST (test_one_upload_and_no_allocation)
{
  const int warm_up = 6, frames = 40;
  g_autoptr (GstHarness) harness = gst_harness_new_parse (front_ends[__i__]);
  g_autoptr (RefImage) photo = read_photo ("camera.png");
  guint64 size = (guint64) photo->width * photo->height, uploaded = 0, downloaded = 0,
          allocations = 0;

  for (int n = -warm_up; n < frames; n++) {
    if (n == 0) {
      uploaded = get_count (harness, "uploaded-bytes");
      downloaded = get_count (harness, "downloaded-bytes");
      allocations = get_count (harness, "allocations");
    }
    /* The picture fades from the top, so that the count of tracks keeps changing. */
    support_fill_rect (photo, (RefRect){ 0, 0, photo->width, 8 * n }, 0);
    g_array_unref (push (harness, photo));
  }

  uploaded = (get_count (harness, "uploaded-bytes") - uploaded) / frames;
  fail_unless (uploaded >= size && uploaded < size + size / 10,
               "%" G_GUINT64_FORMAT " bytes a frame", uploaded);
  fail_unless ((get_count (harness, "downloaded-bytes") - downloaded) / frames < size / 2);
  fail_unless_equals_uint64 (get_count (harness, "allocations"), allocations);
}
GST_END_TEST;

GST_START_TEST (test_subpixel_corners_of_a_chessboard)
{
  const int square = 24;
  const SupportMotion motion = { 17, 0.3, 0.6 };
  g_autoptr (GstHarness) harness =
      gst_harness_new_parse (__i__ ? "clharris subpixel=true" : CORNERS " subpixel=true");
  g_autoptr (RefImage) board = support_chessboard (320, 240, square, motion);
  g_autoptr (GArray) corners = push (harness, board);
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));

  FOR_POINTS (corner, corners) {
    double error =
        support_chessboard_error ((SupportPoint){ corner->x, corner->y }, square, motion, board);
    g_array_append_val (errors, error);
  }
  fail_unless (corners->len > 100);
  fail_unless (support_median (errors) < 0.1, "The median error is %g", support_median (errors));
}
GST_END_TEST;

static const struct {
  const char *property, *value;
  guint keypoints_width; /* 0 is no meta. */
  const char *words;
} mistakes[] = {
  { "cell-tracks", "4", 0, "needs grid" },
  { "levels", "4", 32, "32x48 picture" },
  { "levels", "0", 64, "levels" },
  { "window-size", "2", 64, "window-size" },
  { "window-size", "64", 64, "window-size" },
  { "max-tracks", "-1", 64, "max-tracks" },
  { "min-distance", "-1", 64, "min-distance" },
  { "max-error", "-0.5", 64, "max-error" },
};

GST_START_TEST (test_errors_say_what_is_wrong)
{
  g_autoptr (GstHarness) harness = gst_harness_new ("cltrack");
  g_autoptr (RefImage) black = ref_image_new_gray (64, 48);
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) error = NULL;
  GstBuffer *frame = new_frame (harness, black);

  gst_element_set_bus (harness->element, bus);
  gst_util_set_object_arg (G_OBJECT (harness->element), mistakes[__i__].property,
                           mistakes[__i__].value);
  if (mistakes[__i__].keypoints_width)
    gst_cl_buffer_set_keypoints (frame, NULL, 0, mistakes[__i__].keypoints_width, 48);
  fail_unless_equals_int (gst_harness_push (harness, frame), GST_FLOW_ERROR);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  gst_element_set_bus (harness->element, NULL);
  fail_unless (message != NULL);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, mistakes[__i__].words), "%s", error->message);
}
GST_END_TEST;

static Suite *
track_suite (void)
{
  Suite *suite = suite_create ("track");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_follows_known_motion, 0, G_N_ELEMENTS (front_ends));
  tcase_add_test (tcase, test_tracks_last_and_are_replaced);
  tcase_add_loop_test (tcase, test_covered_tracks_end, 0, 2);
  tcase_add_loop_test (tcase, test_black_frame_and_scene_cut, 0, 2);
  tcase_add_loop_test (tcase, test_a_break_ends_all_tracks, 0, N_BREAKS);
  tcase_add_test (tcase, test_upstream_may_reuse_the_frame);
  tcase_add_test (tcase, test_builds_a_pyramid_only_if_it_must);
  tcase_add_loop_test (tcase, test_one_upload_and_no_allocation, 0, 3);
  tcase_add_loop_test (tcase, test_subpixel_corners_of_a_chessboard, 0, 2);
  tcase_add_loop_test (tcase, test_errors_say_what_is_wrong, 0, G_N_ELEMENTS (mistakes));
  return suite;
}

GST_CHECK_MAIN (track);
