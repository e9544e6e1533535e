/* What an application can tell cltrack, and what it gets back. The frames are views of one random
 * scene, so every track's true motion is known. */
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"
#include "tests/support/scenes.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 240
#define SCENE_WIDTH 1000
#define CAPS support_video_caps ("GRAY8", WIDTH, HEIGHT)
/* Far beyond the reach of two levels. */
#define LEAP 70

static const OclCamera camera = { .matrix = { { 2000, 0, 160, 0, 2000, 120, 0, 0, 1 } },
                                  .width = WIDTH,
                                  .height = HEIGHT };

static SupportPipeline *
launch (const char *properties)
{
  return support_launch (
      "appsrc name=in ! clharris method=min-eigen ! cltrack name=it %s ! appsink name=out",
      properties);
}

/* Blocks of random gray, blurred a little, give corners everywhere and no repeating pattern. */
static RefImage *
new_scene (void)
{
  g_autoptr (RefImage) scene = ref_image_new_gray (SCENE_WIDTH, HEIGHT);

  for (int i = 0; i < 4000; i++) {
    RefRect block = { support_random_int (-10, SCENE_WIDTH), support_random_int (-10, HEIGHT),
                      support_random_int (6, 30), support_random_int (6, 30) };
    support_fill_rect (scene, block, support_random_int (10, 130));
  }
  return support_move_picture (scene, (SupportMotion){ 0, 0.5, 0.5 });
}

/* The part of @scene that starts at column @left. */
static RefImage *
new_view (const RefImage *scene, int left)
{
  RefImage *view = ref_image_new_gray (WIDTH, HEIGHT);

  for (int y = 0; y < HEIGHT; y++)
    memcpy (ref_image_sample (view, 0, 0, y), ref_image_sample (scene, 0, left, y), WIDTH);
  return view;
}

static GstBuffer *
new_frame (const RefImage *scene, int left, int index)
{
  g_autoptr (RefImage) view = new_view (scene, left);
  return support_stamp (support_pack (view, CAPS, SUPPORT_WHOLE), index);
}

static OclKeypoints *
track (SupportPipeline *p, GstBuffer *frame)
{
  support_push (p, "in", CAPS, frame);
  g_autoptr (GstSample) sample = support_pull (p, "out");
  return support_get_keypoints (gst_sample_get_buffer (sample));
}

/* The tracks that made the step (@dx, 0). */
static guint
count_moved (const OclKeypoints *tracks, int dx)
{
  guint count = 0;

  for (guint i = 0; i < tracks->count; i++)
    count += tracks->points[i].age > 0 &&
             hypotf (tracks->points[i].dx - (float) dx, tracks->points[i].dy) < 0.5F;
  return count;
}

/* Pushes @frame, in which the picture moved by @dx, and replaces *@tracks with its own. Returns the
 * share of the tracks still in view that were followed. */
static double
step (SupportPipeline *p, OclKeypoints **tracks, GstBuffer *frame, int dx)
{
  g_autoptr (OclKeypoints) before = *tracks;
  guint in_view = 0;

  for (guint i = 0; i < before->count; i++)
    in_view += before->points[i].x + (float) dx > 0 && before->points[i].x + (float) dx < WIDTH - 1;
  fail_unless (in_view > 50);
  *tracks = track (p, frame);
  return (double) count_moved (*tracks, dx) / in_view;
}

#define assert_most(share)                                                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    double s_ = (share);                                                                           \
    fail_unless (s_ > 0.85, "Only %g were followed", s_);                                          \
  }                                                                                                \
  G_STMT_END
#define assert_few(share)                                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    double s_ = (share);                                                                           \
    fail_unless (s_ < 0.1, "%g were followed", s_);                                                \
  }                                                                                                \
  G_STMT_END

static const struct {
  const char *properties;
  int index; /* Of the frame after frame 100, at 30 a second. -1 has no timestamp. */
  gboolean survives;
} gaps[] = {
  { "", 102, TRUE },           { "", 115, TRUE },
  { "", 116, FALSE },          { "", 100, FALSE },
  { "", 99, FALSE },           { "", -1, FALSE },
  { "max-gap=0", 101, FALSE }, { "max-gap=2000000000", 150, TRUE },
};

GST_START_TEST (test_max_gap)
{
  g_autoptr (SupportPipeline) p = launch (gaps[__i__].properties);
  g_autoptr (RefImage) scene = new_scene ();
  g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, 100));
  GstBuffer *frame = new_frame (scene, 4, MAX (gaps[__i__].index, 0));

  GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  if (gaps[__i__].index < 0)
    GST_BUFFER_PTS (frame) = GST_CLOCK_TIME_NONE;
  double share = step (p, &tracks, frame, -4);
  fail_unless (gaps[__i__].survives ? share > 0.85 : share == 0, "%g were followed", share);
}
GST_END_TEST;

/* The gap is long because the first frames may have to wait for the compiler. */
GST_START_TEST (test_tracks_survive_a_leaky_queue)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("filesrc location=\"%s/camera.png\" ! pngdec ! imagefreeze is-live=true ! "
                      "video/x-raw,framerate=100/1 ! queue leaky=downstream max-size-buffers=1 "
                      "! identity sleep-time=45000 ! clharris method=min-eigen max-corners=100 ! "
                      "cltrack max-gap=600000000000 ! appsink name=out max-buffers=1",
                      g_getenv ("GST_CL_TEST_DATA"));

  for (int discontinuities = 0; discontinuities < 5;) {
    g_autoptr (GstSample) sample = support_pull (p, "out");
    g_autoptr (OclKeypoints) tracks = support_get_keypoints (gst_sample_get_buffer (sample));
    discontinuities += GST_BUFFER_IS_DISCONT (gst_sample_get_buffer (sample));
    fail_unless_equals_int (tracks->count, 100);
    fail_unless_equals_uint64 (tracks->points[99].id, 100);
  }
}
GST_END_TEST;

GST_START_TEST (test_predicts_from_earlier_motion)
{
  g_autoptr (SupportPipeline) p = launch ("levels=2");
  g_autoptr (RefImage) scene = new_scene ();
  g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, 0));
  int left = 0, speed = 0, index = 0;

  while (speed < 45) {
    speed += 5;
    assert_most (step (p, &tracks, new_frame (scene, left += speed, ++index), -speed));
  }
  /* A frame is dropped, the next one is not, and then the camera stops dead. */
  assert_most (step (p, &tracks, new_frame (scene, left += 2 * speed, index += 2), -2 * speed));
  assert_most (step (p, &tracks, new_frame (scene, left += speed, ++index), -speed));
  assert_most (step (p, &tracks, new_frame (scene, left, ++index), 0));
}
GST_END_TEST;

static gboolean
predict_shift (SupportPipeline *p, GstClockTime pts, double dx)
{
  gboolean ok;

  g_signal_emit_by_name (support_element (p, "it"), "predict-homography", pts, 1.0, 0.0, dx, 0.0,
                         1.0, 0.0, 0.0, 0.0, 1.0, &ok);
  return ok;
}

GST_START_TEST (test_a_prediction_belongs_to_its_frame)
{
  g_autoptr (SupportPipeline) p = launch ("levels=2");
  g_autoptr (RefImage) scene = new_scene ();

  /* These come early and out of order. One is replaced, and frame 3 will be dropped. */
  fail_unless (predict_shift (p, support_frame_time (4), 30));
  fail_unless (predict_shift (p, support_frame_time (2), 999));
  fail_unless (predict_shift (p, support_frame_time (3), LEAP - 30));
  fail_unless (predict_shift (p, support_frame_time (2), -LEAP));
  fail_if (predict_shift (p, support_frame_time (2), NAN));

  g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, 0));
  assert_few (step (p, &tracks, new_frame (scene, LEAP, 1), -LEAP));
  assert_most (step (p, &tracks, new_frame (scene, 2 * LEAP, 2), -LEAP));
  assert_most (step (p, &tracks, new_frame (scene, LEAP, 4), LEAP));

  /* One that comes too late is ignored, and one without a time is for the next frame. */
  fail_unless (predict_shift (p, support_frame_time (4), 500));
  fail_unless (predict_shift (p, GST_CLOCK_TIME_NONE, -LEAP));
  assert_most (step (p, &tracks, new_frame (scene, 2 * LEAP, 5), -LEAP));
}
GST_END_TEST;

GST_START_TEST (test_waiting_predictions_are_limited)
{
  g_autoptr (SupportPipeline) p = launch ("");

  for (guint64 pts = 0; pts < 65536; pts++)
    g_assert_true (predict_shift (p, pts, 1));
  fail_if (predict_shift (p, 65536, 1));
}
GST_END_TEST;

static GstBuffer *
with_camera (GstBuffer *frame)
{
  support_attach_camera (frame, &camera);
  return frame;
}

/* With so long a lens, a turn is nearly a shift. */
GST_START_TEST (test_predicts_from_a_gyroscope)
{
  const int samples = 5;
  g_autoptr (SupportPipeline) p = launch ("levels=2");
  g_autoptr (RefImage) scene = new_scene ();
  g_autoptr (OclKeypoints) tracks = track (p, with_camera (new_frame (scene, 0, 0)));
  gboolean ok;

  for (int i = 1; i <= 2 * samples; i++) {
    g_signal_emit_by_name (support_element (p, "it"), "predict-rotation",
                           support_frame_time (1) * i / samples, 0.0, LEAP / 2000.0 / samples, 0.0,
                           &ok);
    fail_unless (ok);
  }
  assert_most (step (p, &tracks, with_camera (new_frame (scene, LEAP, 1)), -LEAP));

  const OclRay *rays = ocl_keypoints_get_column (tracks, OCL_COLUMN_RAY);
  for (guint i = 0; i < tracks->count; i++)
    fail_unless (hypotf (rays[i].x * 2000 + 160 - tracks->points[i].x,
                         rays[i].y * 2000 + 120 - tracks->points[i].y) < 0.01F);

  support_push (p, "in", CAPS, new_frame (scene, 2 * LEAP, 2));
  support_expect_error (p, "clundistort", NULL);
}
GST_END_TEST;

GST_START_TEST (test_ends_tracks_by_id)
{
  g_autoptr (SupportPipeline) p = launch ("max-tracks=5");
  g_autoptr (RefImage) scene = new_scene ();
  const guint64 ended[] = { 2, 4, 6, 1000 }, expected[] = { 1, 3, 5, 6, 7 };

  ocl_keypoints_unref (track (p, new_frame (scene, 0, 0)));
  for (gsize i = 0; i < G_N_ELEMENTS (ended); i++)
    g_signal_emit_by_name (support_element (p, "it"), "end-track", ended[i]);
  for (int index = 1; index <= 2; index++) {
    g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, index));
    fail_unless_equals_int (tracks->count, 5);
    for (guint i = 0; i < tracks->count; i++)
      fail_unless_equals_uint64 (tracks->points[i].id, expected[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_posts_messages_if_asked)
{
  g_autoptr (SupportPipeline) p = launch ("max-tracks=7");
  g_autoptr (RefImage) scene = new_scene ();
  GstClockTime timestamp;
  guint count;

  ocl_keypoints_unref (track (p, new_frame (scene, 0, 0)));
  support_set (p, "it", "post-messages", "true");
  ocl_keypoints_unref (track (p, new_frame (scene, 0, 1)));

  g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ELEMENT);
  fail_unless (gst_structure_get (gst_message_get_structure (message), "timestamp",
                                  GST_TYPE_CLOCK_TIME, &timestamp, "count", G_TYPE_UINT, &count,
                                  NULL));
  fail_unless (timestamp == support_frame_time (1) && count == 7);
}
GST_END_TEST;

GST_START_TEST (test_no_track_starts_in_a_full_cell)
{
  g_autoptr (SupportPipeline) p = launch ("grid=<4,3> cell-tracks=5");
  g_autoptr (RefImage) scene = new_scene ();

  for (int index = 0; index < 8; index++) {
    g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 9 * index, index));
    int counts[12] = { 0 };

    for (guint i = 0; i < tracks->count; i++) {
      const OclKeypoint *point = &tracks->points[i];
      int count = ++counts[(int) point->y / 80 * 4 + (int) point->x / 80];
      fail_unless (point->age > 0 || count <= 5);
    }
    for (int cell = 0; cell < 12; cell++)
      fail_unless (counts[cell] >= 5);
  }
}
GST_END_TEST;

/* The scene comes out of the dark, moves on, and is cut. The tracks are those of clharris. */
GST_START_TEST (test_finds_its_own_corners)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cltrack ! appsink name=out");
  g_autoptr (SupportPipeline) fed = launch ("");
  g_autoptr (RefImage) scene = new_scene (), other = new_scene ();
  g_autoptr (RefImage) dark = ref_image_new_gray (SCENE_WIDTH, HEIGHT);

  for (int index = 0; index < 24; index++) {
    const RefImage *shown = index == 0 ? dark : index < 22 ? scene : other;
    g_autoptr (OclKeypoints) own = track (p, new_frame (shown, 7 * index, index));
    g_autoptr (OclKeypoints) given = track (fed, new_frame (shown, 7 * index, index));

    fail_unless (own->count >= 0.85 * given->count, "%u tracks, not %u", own->count, given->count);
    if (index == 1)
      fail_unless (own->count > 50 && own->count == given->count &&
                   memcmp (own->points, given->points, own->count * sizeof (OclKeypoint)) == 0);
    if (index > 1 && index != 22)
      assert_most ((double) count_moved (own, -7) / count_moved (given, -7));
  }
}
GST_END_TEST;

GST_START_TEST (test_a_full_tracker_does_not_search)
{
  g_autoptr (SupportPipeline) p = support_launch (
      "appsrc name=in ! cltrack name=it max-tracks=%d ! appsink name=out", __i__ ? 20 : 0);
  g_autoptr (RefImage) scene = new_scene ();
  guint64 launches = 0, least = G_MAXUINT64, most = 0;

  for (int index = 0; index < 7; index++) {
    g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, index));
    guint64 added = support_stats (p, "it").launches - launches;

    launches += added;
    least = index > 0 ? MIN (least, added) : least;
    most = index > 0 ? MAX (most, added) : most;
  }
  fail_unless_equals_int (least == most, __i__);
}
GST_END_TEST;

GST_START_TEST (test_own_corners_keep_to_the_mask)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! m.sink appsrc name=mask ! m.mask clmask name=m "
                      "mode=keypoints ! cltrack ! appsink name=out");
  g_autoptr (RefImage) scene = new_scene (), mask = ref_image_new_gray (WIDTH, HEIGHT);

  support_fill_rect (mask, (RefRect){ 100, 0, WIDTH, HEIGHT }, 255);
  support_push_frame (p, "mask", CAPS, mask, 0);
  support_push_eos (p, "mask");
  g_autoptr (OclKeypoints) tracks = track (p, new_frame (scene, 0, 0));
  fail_unless (tracks->count > 50);
  for (guint i = 0; i < tracks->count; i++)
    fail_unless (tracks->points[i].x >= 100);
}
GST_END_TEST;

/* The median distance of the first frame's tracks from their corners, after the picture has turned
 * by 40 degrees. One frame on the way has another exposure. */
static double
measure_slide (const RefImage *picture, const char *properties)
{
  g_autoptr (SupportPipeline) p = launch (properties);
  g_autoptr (OclKeypoints) first = track (p, new_frame (picture, 0, 0)), last = NULL;
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (double));
  SupportMotion motion = { 0 };

  for (int index = 1; index <= 20; index++) {
    motion.degrees = 2 * index;
    g_autoptr (RefImage) turned = support_move_picture (picture, motion);
    for (int i = 0; index == 9 && i < WIDTH * HEIGHT; i++)
      *(guint8 *) ref_image_sample (turned, 0, i % WIDTH, i / WIDTH) *= 1.5;
    g_clear_pointer (&last, ocl_keypoints_unref);
    last = track (p, new_frame (turned, 0, index));
  }
  for (guint i = 0; i < last->count && last->points[i].id <= first->count; i++) {
    const OclKeypoint *start = &first->points[last->points[i].id - 1];
    SupportPoint truth = support_move_point ((SupportPoint){ start->x, start->y }, motion, picture);
    double error = hypot (truth.x - last->points[i].x, truth.y - last->points[i].y);
    g_array_append_val (errors, error);
  }
  fail_unless (errors->len > first->count / 2);
  return support_median (errors);
}

GST_START_TEST (test_anchored_tracks_do_not_slide)
{
  g_autoptr (RefImage) scene = new_scene (), picture = new_view (scene, 0);
  double anchored = measure_slide (picture, "anchor=true"), plain = measure_slide (picture, "");

  fail_unless (anchored < 0.1 && plain > 0.5, "%g pixels, and %g without anchors", anchored, plain);
}
GST_END_TEST;

GST_START_TEST (test_depths_before_the_tracker_are_an_error)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cltrack ! appsink name=out");
  g_autoptr (OclKeypoints) corners = ocl_keypoints_new (NULL, 1, WIDTH, HEIGHT);
  g_autoptr (RefImage) dark = ref_image_new_gray (WIDTH, HEIGHT);
  GstBuffer *frame = new_frame (dark, 0, 0);

  ocl_keypoints_add_column (corners, OCL_COLUMN_DEPTH);
  support_attach_keypoints (frame, corners);
  support_push (p, "in", CAPS, frame);
  support_expect_error (p, "cltrack before clstereo", NULL);
}
GST_END_TEST;

/* The camera slides past three layers at different depths, while a square moves down on its own. */
GST_START_TEST (test_reject)
{
  static const char *const models[] = { "none", "homography", "epipolar", "epipolar" };
  const RefRect square = { 130, 20, 60, 60 };
  g_autoptr (SupportPipeline) p =
      launch (support_printf ("reject=%s reject-threshold=0.5", models[__i__]));
  g_autoptr (RefImage) scene = new_scene (), view = new_view (scene, 0);
  gboolean has_camera = __i__ == 3;

  for (int y = 0; y < HEIGHT; y++)
    memcpy (ref_image_sample (view, 0, 0, y),
            ref_image_sample (scene, 0,
                              y < 130   ? 2
                              : y < 185 ? 7
                                        : 4,
                              y),
            WIDTH);
  for (int y = square.y; y < square.y + square.height; y++)
    memcpy (ref_image_sample (view, 0, square.x, y), ref_image_sample (scene, 0, square.x, y - 4),
            square.width);

  GstBuffer *first = new_frame (scene, 0, 0),
            *second = support_stamp (support_pack (view, CAPS, SUPPORT_WHOLE), 1);
  ocl_keypoints_unref (track (p, has_camera ? with_camera (first) : first));
  g_autoptr (OclKeypoints) tracks = track (p, has_camera ? with_camera (second) : second);
  guint on_square = 0;

  for (guint i = 0; i < tracks->count; i++)
    on_square += tracks->points[i].dy > 3;
  fail_unless ((on_square > 0) == (__i__ == 0), "%u tracks are on the square", on_square);
  fail_unless (count_moved (tracks, -2) > 50);
  fail_unless ((count_moved (tracks, -7) > 15) == (__i__ != 1));
}
GST_END_TEST;

/* A white object enters a dark scene, at the same exposure or with half of it. */
GST_START_TEST (test_a_bright_object_does_not_fool_the_exposure)
{
  const int edge = WIDTH / 3;
  g_autoptr (SupportPipeline) p = launch ("");
  g_autoptr (RefImage) scene = new_scene (), view = new_view (scene, 3);
  g_autoptr (OclKeypoints) before = track (p, new_frame (scene, 0, 0));
  guint clear = 0, followed = 0;

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    ref_image_set (view, 0, i % WIDTH, i / WIDTH,
                   i % WIDTH < edge ? 255
                                    : ref_image_get (view, 0, i % WIDTH, i / WIDTH) / (1 + __i__));
  g_autoptr (OclKeypoints) after =
      track (p, support_stamp (support_pack (view, CAPS, SUPPORT_WHOLE), 1));

  /* The coarsest window of these does not see the object. */
  for (guint i = 0; i < before->count; i++)
    clear += before->points[i].x > (float) edge + 103;
  for (guint i = 0; i < after->count && after->points[i].age > 0; i++) {
    const OclKeypoint *point = &after->points[i];
    fail_unless (point->x > (float) edge - 11, "(%g, %g) is covered", point->x, point->y);
    followed += point->x > (float) edge + 100 && hypotf (point->dx + 3, point->dy) < 0.2F;
  }
  fail_unless (clear > 30 && followed > 0.9 * clear, "%u of %u were followed", followed, clear);
}
GST_END_TEST;

static GstBuffer *
with_corners (GstBuffer *frame, const OclKeypoint *points, const guint16 *labels, guint count)
{
  static const char *const per_frame[] = { OCL_COLUMN_MATCH, OCL_COLUMN_INLIER, OCL_COLUMN_RAY };
  g_autoptr (OclKeypoints) corners = ocl_keypoints_new (points, count, WIDTH, HEIGHT);

  if (labels)
    ocl_keypoints_set_column (corners, "label", labels, sizeof *labels);
  for (gsize i = 0; i < G_N_ELEMENTS (per_frame); i++)
    ocl_keypoints_add_column (corners, per_frame[i]);
  support_attach_keypoints (frame, corners);
  gst_structure_set (support_meta_fields (frame, "GstClKeypointMeta"), "detector", G_TYPE_STRING,
                     "mine", NULL);
  return frame;
}

GST_START_TEST (test_carries_columns_along_tracks)
{
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! cltrack ! appsink name=out");
  g_autoptr (RefImage) scene = new_scene ();
  /* The first leaves the picture. In the second frame, the first is too near to a track. */
  const OclKeypoint earlier[] = { { .x = 1, .y = 50 }, { .x = 100, .y = 100 } };
  const OclKeypoint later[] = { { .x = 97, .y = 101 }, { .x = 200, .y = 60 } };

  support_fill_rect (scene, (RefRect){ 100, 100, 20, 20 }, 250);
  support_fill_rect (scene, (RefRect){ 204, 60, 20, 20 }, 250);
  ocl_keypoints_unref (
      track (p, with_corners (new_frame (scene, 0, 0), earlier, (guint16[]){ 11, 12 }, 2)));
  ocl_keypoints_unref (
      track (p, with_corners (new_frame (scene, 4, 1), later, (guint16[]){ 21, 22 }, 2)));
  support_push (
      p, "in", CAPS,
      with_corners (new_frame (scene, 8, 2), &(OclKeypoint){ .x = 50, .y = 200 }, NULL, 1));

  g_autoptr (GstSample) sample = support_pull (p, "out");
  g_autoptr (OclKeypoints) tracks = support_get_keypoints (gst_sample_get_buffer (sample));
  const guint16 *labels = ocl_keypoints_get_column (tracks, "label");
  fail_unless (tracks->count == 3 && tracks->columns->len == 1);
  fail_unless (labels[0] == 12 && labels[1] == 22 && labels[2] == 0);
  fail_unless_equals_string (
      gst_structure_get_string (
          support_meta_fields (gst_sample_get_buffer (sample), "GstClKeypointMeta"), "detector"),
      "mine");
}
GST_END_TEST;

static Suite *
track_control_suite (void)
{
  Suite *suite = suite_create ("track-control");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_max_gap, 0, G_N_ELEMENTS (gaps));
  tcase_add_test (tcase, test_tracks_survive_a_leaky_queue);
  tcase_add_test (tcase, test_predicts_from_earlier_motion);
  tcase_add_test (tcase, test_a_prediction_belongs_to_its_frame);
  tcase_add_test (tcase, test_waiting_predictions_are_limited);
  tcase_add_test (tcase, test_predicts_from_a_gyroscope);
  tcase_add_test (tcase, test_ends_tracks_by_id);
  tcase_add_test (tcase, test_posts_messages_if_asked);
  tcase_add_test (tcase, test_no_track_starts_in_a_full_cell);
  tcase_add_test (tcase, test_finds_its_own_corners);
  tcase_add_loop_test (tcase, test_a_full_tracker_does_not_search, 0, 2);
  tcase_add_test (tcase, test_own_corners_keep_to_the_mask);
  tcase_add_test (tcase, test_anchored_tracks_do_not_slide);
  tcase_add_test (tcase, test_depths_before_the_tracker_are_an_error);
  tcase_add_loop_test (tcase, test_reject, 0, 4);
  tcase_add_loop_test (tcase, test_a_bright_object_does_not_fool_the_exposure, 0, 2);
  tcase_add_test (tcase, test_carries_columns_along_tracks);
  return suite;
}

GST_CHECK_MAIN (track_control);
