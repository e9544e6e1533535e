#include "tests/bench/checks.h"
#include "tests/bench/frames.h"
#include "tests/bench/stream.h"
#include "tests/bench/suites.h"

#include <gst/cl/cl.h>
#include <math.h>

#define CORNERS "clharris name=first"
#define TRACKS "clpyramid name=first ! clharris ! cltrack"
#define TO_RGBA " name=first ! video/x-raw,format=RGBA"

/* The queues let the host's work on one frame overlap the device's on the next. */
#define QUEUE " ! queue max-size-buffers=2"
#define QUEUED_TRACKS "clpyramid name=first ! clharris" QUEUE " ! cltrack"
#define LOOKAHEAD 15
#define STABILIZE "clstabilize name=first lookahead=" G_STRINGIFY (LOOKAHEAD) QUEUE
#define QUEUED_STABILIZE                                                                           \
  "cltrack name=first max-tracks=170 min-distance=%d" QUEUE " ! clstabilize lookahead=%d" QUEUE
#define ODOMETRY                                                                                   \
  "clundistort name=first intrinsics=<%d,%d,%d,%d> remap=false ! clharris method=min-eigen" QUEUE  \
  " ! cltrack" QUEUE " ! clmotion model=essential"
#define RIG "clundistort intrinsics=<%d,%d,%d,%d> baseline=%d remap=false"
#define STEREO_LEFT                                                                                \
  RIG " name=first ! cltrack anchor=true ! clstereo name=stereo" QUEUE " ! clodometry"
#define STEREO_RIGHT RIG " camera=1 ! stereo.right"

/* More frames than any of the pipelines holds. */
#define MIN_BUFFERS (3 * BENCH_N_FRAMES)

#define MANY_STREAMS 16
/* Above this, so many streams' frames take gigabytes. */
#define MAX_PIXELS_OF_MANY (1920 * 1080)

typedef struct {
  BenchStream *streams[MANY_STREAMS];
  int count;
} Group;

static void
run (gpointer job, int count)
{
  Group *group = job;

  for (int i = 0; i < group->count; i++)
    bench_stream_request (group->streams[i], count);
  for (int i = 0; i < group->count; i++)
    bench_stream_wait (group->streams[i]);
}

/* Starts @count streams, and warms them up. */
static Group
group_new (BenchStreamParams params, int count)
{
  gsize luma_bytes = (gsize) params.scene->width * params.scene->height;
  Group group = { .count = count };

  params.n_buffers = bench_count_slots (luma_bytes * count, BENCH_N_FRAMES);
  if (strstr (params.elements, QUEUE))
    params.n_buffers = MAX (params.n_buffers, MIN_BUFFERS);
  for (int i = 0; i < count; i++)
    group.streams[i] = bench_stream_new (&params);
  run (&group, params.n_buffers + 2);
  return group;
}

static void
group_clear (Group *group)
{
  for (int i = 0; i < group->count; i++)
    bench_stream_free (group->streams[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Group, group_clear)

static double
sum_stat (const Group *group, const char *name)
{
  guint64 sum = 0;

  for (int i = 0; i < group->count; i++)
    sum += bench_stream_get_stat (group->streams[i], name);
  return (double) sum;
}

/* The time is for one frame of any stream. Many streams need long batches to overlap fully. */
static void
add_times (Group *group, BenchRow *row)
{
  BenchTimes times = bench_time (run, group, bench_options.seconds * (group->count > 1 ? 5 : 1));

  for (int i = 0; i < times.count; i++)
    times.samples[i] /= group->count;
  bench_row_add_times (row, &times);
}

static void
add_times_and_stats (Group *group, BenchRow *row)
{
  double allocations = sum_stat (group, "allocations"), launches = sum_stat (group, "launches");
  double uploaded = sum_stat (group, "uploaded-bytes");
  guint64 start = bench_stream_count_frames (group->streams[0]);

  add_times (group, row);

  double frames = (double) (bench_stream_count_frames (group->streams[0]) - start) * group->count;
  bench_row_add_number (row, "launches", (sum_stat (group, "launches") - launches) / frames);
  bench_row_add_number (row, "uploaded_bytes",
                        (sum_stat (group, "uploaded-bytes") - uploaded) / frames);
  bench_row_add_number (row, "late_allocations", sum_stat (group, "allocations") - allocations);
}

static GArray *
capture_keypoints (BenchStream *stream, int index)
{
  g_autoptr (GstBuffer) buffer = bench_stream_capture (stream, index);
  GArray *keypoints;

  BENCH_TRY (keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, &error));
  return keypoints;
}

static OclKeypoints *
capture_tracks (BenchStream *stream, const BenchScene *scene, int index)
{
  g_autoptr (GArray) tracks = capture_keypoints (stream, index);
  return ocl_keypoints_new ((OclKeypoint *) tracks->data, tracks->len, scene->width, scene->height);
}

static GArray *
expect_corners (const BenchScene *scene)
{
  OclHarrisParams params = bench_harris_params (scene->stepping[0], 3, BENCH_QUALITY);
  return bench_expect_corners (scene->stepping[0], &params);
}

/* *@expected is filled by the first row that needs it. */
static void
measure_corners (const BenchScene *scene, const char *name, gboolean foreign, int n_streams,
                 GArray **expected)
{
  if (!bench_wants (name))
    return;

  BenchStreamParams params = { CORNERS, scene, scene->stepping, .foreign = foreign };
  g_auto (Group) group = group_new (params, n_streams);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  add_times_and_stats (&group, &row);
  if (!*expected)
    *expected = expect_corners (scene);
  for (int i = 0; i < n_streams; i++) {
    g_autoptr (GArray) corners = capture_keypoints (group.streams[i], 0);
    if (i == 0)
      bench_row_add_number (&row, "corners", corners->len);
    bench_check_corners (&row, corners, *expected);
  }
  bench_row_print (&row);
}

static void
measure_tracks (const BenchScene *scene, const char *name, const char *elements,
                RefImage *const *lumas)
{
  if (!bench_wants (name))
    return;

  BenchStreamParams params = { .elements = elements, .scene = scene, .lumas = lumas };
  g_auto (Group) group = group_new (params, 1);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  add_times_and_stats (&group, &row);
  g_autoptr (OclKeypoints) before = capture_tracks (group.streams[0], scene, 0);
  g_autoptr (OclKeypoints) after = capture_tracks (group.streams[0], scene, 1);
  bench_check_tracks (&row, before, after, lumas[0], lumas[1]);
  bench_row_print (&row);
}

/* The truth is the reference: the picture moves against the camera. */
static void
measure_anchored_tracks (const BenchScene *scene, const char *name, RefImage *const *lumas)
{
  if (!bench_wants (name))
    return;

  BenchStreamParams params = { "cltrack name=first anchor=true", scene, .lumas = lumas };
  g_auto (Group) group = group_new (params, 1);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);
  OclPoint start = bench_get_camera_position (0), end = bench_get_camera_position (1);
  guint right = 0, followed = 0;

  add_times_and_stats (&group, &row);
  g_autoptr (OclKeypoints) tracks = capture_tracks (group.streams[0], scene, 1);
  for (const OclKeypoint *track = tracks->points; track < tracks->points + tracks->count; track++) {
    followed += track->age > 0;
    right += hypot (track->dx + end.x - start.x, track->dy + end.y - start.y) < 0.25;
  }
  bench_row_add_number (&row, "tracks", tracks->count);
  if (right <= 0.9 * followed)
    bench_row_fail (&row, "Only %u of %u tracks made the true step.", right, followed);
  bench_row_print (&row);
}

/* The first plane of a frame, as @format. */
static RefImage *
capture_picture (BenchStream *stream, const BenchScene *scene, const OclFormat *format, int index)
{
  g_autoptr (GstBuffer) buffer = bench_stream_capture (stream, index);
  OclImage layout = { .format = *format, .width = scene->width, .height = scene->height };
  gsize size = ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
  g_autofree guint8 *bytes = g_malloc0 (size);

  gst_buffer_extract (buffer, 0, bytes, size);
  return bench_picture_unpack (&layout, (const guint8 *[]){ bytes });
}

/* The truth is the reference: the camera only circles, so the output must nearly stand still. */
static void
measure_stabilizer (const BenchScene *scene, const char *name, const char *elements,
                    gboolean foreign)
{
  if (!bench_wants (name))
    return;

  BenchStreamParams params = {
    elements, scene, scene->gliding, .foreign = foreign, .reads_pixels = TRUE, .delay = LOOKAHEAD
  };
  g_auto (Group) group = group_new (params, 1);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  add_times_and_stats (&group, &row);
  g_autoptr (RefImage) first = capture_picture (group.streams[0], scene, &support_gray8, 0);
  g_autoptr (RefImage) second = capture_picture (group.streams[0], scene, &support_gray8, 1);
  double left = bench_get_mean_difference (first, second, 0) /
                bench_get_mean_difference (scene->gliding[0], scene->gliding[1], 0);
  if (!(left < 0.33))
    bench_row_fail (&row, "Two steadied frames differ %.2f times as much as the input's.", left);
  bench_row_print (&row);
}

/* The truth is the reference: the camera moves sideways, and does not turn. */
static void
measure_odometry (const BenchScene *scene, const char *name)
{
  if (!bench_wants (name))
    return;

  g_autofree char *elements =
      g_strdup_printf (ODOMETRY, scene->width, scene->width, scene->width / 2, scene->height / 2);
  g_auto (Group) group =
      group_new ((BenchStreamParams){ elements, scene, .lumas = scene->parallax }, 1);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);
  OclPoint start = bench_get_camera_position (0), end = bench_get_camera_position (1);
  GstClFrameMotion motion;

  add_times_and_stats (&group, &row);
  g_autoptr (GstBuffer) buffer = bench_stream_capture (group.streams[0], 1);
  BENCH_TRY (gst_cl_buffer_get_motion (buffer, &motion, &error));
  double cosine =
      (motion.translation[0] * (start.x - end.x) + motion.translation[1] * (start.y - end.y)) /
      hypot (start.x - end.x, start.y - end.y);
  bench_row_add_number (&row, "tracks", motion.inliers);
  if (!(cosine > cos (5 * G_PI / 180)))
    bench_row_fail (&row, "The heading is off by %.1f degrees.", acos (cosine) * 180 / G_PI);
  bench_row_print (&row);
}

static GstClFramePose
capture_pose (BenchStream *stream, int index)
{
  g_autoptr (GstBuffer) buffer = bench_stream_capture (stream, index);
  GstClFramePose pose;

  BENCH_TRY (gst_cl_buffer_get_pose (buffer, &pose, &error));
  return pose;
}

/* The truth is the reference: half a circle takes the camera across it. */
static void
measure_stereo_odometry (const BenchScene *scene, const char *name)
{
  if (!bench_wants (name))
    return;

  int width = scene->width, height = scene->height;
  g_autofree char *left =
      g_strdup_printf (STEREO_LEFT, width, width, width / 2, height / 2, BENCH_BASELINE);
  g_autofree char *right =
      g_strdup_printf (STEREO_RIGHT, width, width, width / 2, height / 2, BENCH_BASELINE);
  BenchStreamParams params = { left, scene, scene->parallax, .right_lumas = scene->parallax_right,
                               .right_elements = right };
  g_auto (Group) group = group_new (params, 1);
  BenchRow row = bench_row_new (name, "gst-cl", width, height);

  add_times_and_stats (&group, &row);
  GstClFramePose first = capture_pose (group.streams[0], 0);
  GstClFramePose second = capture_pose (group.streams[0], BENCH_N_FRAMES / 2);
  double way = bench_get_camera_position (BENCH_N_FRAMES / 2).x - bench_get_camera_position (0).x;
  double miss = hypot (second.translation[0] - first.translation[0] - way,
                       second.translation[1] - first.translation[1]);
  bench_row_add_number (&row, "tracks", second.inliers);
  if (!second.tracking || second.segment > 0 || !(miss < 0.05 * way))
    bench_row_fail (&row, "The camera's way is off by %.1f %%, in segment %u.", 100 * miss / way,
                    second.segment);
  bench_row_print (&row);
}

static RefImage *
expect_rgba (const BenchScene *scene)
{
  RefConvertParams params =
      bench_convert_params (&bench_bt601, &bench_full_rgb, scene->width, scene->height);
  RefFormat format = support_ref_format (&bench_rgba);
  RefImage nv12 = *scene->nv12;

  nv12.channels[0] = scene->stepping[0]->channels[0];
  return ref_convert (&nv12, &format, scene->width, scene->height, &params);
}

/* Each converter reads the memory that it would ask its source for. */
static void
measure_converter (const BenchScene *scene, const char *name, gboolean is_peer,
                   const RefImage *expected)
{
  g_autofree char *elements =
      is_peer ? g_strdup_printf ("videoconvert n-threads=%u" TO_RGBA, g_get_num_processors ())
              : g_strdup ("clconvert" TO_RGBA);
  BenchStreamParams params = { elements, scene, scene->stepping, .foreign = is_peer,
                               .reads_pixels = TRUE };
  g_auto (Group) group = group_new (params, 1);
  BenchRow row =
      bench_row_new (name, is_peer ? "videoconvert" : "gst-cl", scene->width, scene->height);

  (is_peer ? add_times : add_times_and_stats) (&group, &row);
  g_autoptr (RefImage) actual = capture_picture (group.streams[0], scene, &bench_rgba, 0);
  (is_peer ? bench_check_likeness : bench_check_picture) (&row, actual, expected);
  bench_row_print (&row);
}

void
bench_pipelines (const BenchScene *scene)
{
  g_autoptr (GArray) corners = NULL;

  measure_corners (scene, "pipeline-corners", FALSE, 1, &corners);
  measure_corners (scene, "pipeline-corners-foreign", TRUE, 1, &corners);
  if (scene->width * scene->height <= MAX_PIXELS_OF_MANY)
    measure_corners (scene, "pipeline-corners-x16", FALSE, MANY_STREAMS, &corners);
  measure_tracks (scene, "pipeline-track", TRACKS, scene->gliding);
  measure_tracks (scene, "pipeline-track-queued", QUEUED_TRACKS, scene->gliding);
  measure_tracks (scene, "pipeline-track-alone", "cltrack name=first", scene->gliding);
  measure_tracks (scene, "pipeline-track-alone-renewed", "cltrack name=first", scene->crossed);
  measure_anchored_tracks (scene, "pipeline-track-anchored", scene->gliding);
  measure_anchored_tracks (scene, "pipeline-track-anchored-renewed", scene->crossed);
  measure_odometry (scene, "pipeline-odometry");
  measure_stereo_odometry (scene, "pipeline-stereo-odometry");
  measure_stabilizer (scene, "pipeline-stabilize", STABILIZE, FALSE);
  measure_stabilizer (scene, "pipeline-stabilize-foreign", STABILIZE, TRUE);
  g_autofree char *queued = g_strdup_printf (QUEUED_STABILIZE, scene->width / 32, LOOKAHEAD);
  measure_stabilizer (scene, "pipeline-stabilize-queued", queued, FALSE);

  if (bench_wants ("pipeline-convert")) {
    g_autoptr (RefImage) expected = expect_rgba (scene);
    measure_converter (scene, "pipeline-convert", FALSE, expected);
    if (bench_options.peers)
      measure_converter (scene, "pipeline-convert", TRUE, expected);
  }
}

void
bench_first_frame (const BenchScene *scene, gint64 init_us)
{
  BenchStreamParams params = { CORNERS, scene, scene->stepping, .n_buffers = BENCH_N_FRAMES };
  gint64 start = g_get_monotonic_time ();
  g_autoptr (BenchStream) stream = bench_stream_new (&params);
  g_autoptr (GArray) corners = capture_keypoints (stream, 0);
  BenchTimes times = { { (double) (g_get_monotonic_time () - start + init_us) }, 1 };

  g_autoptr (GArray) expected = expect_corners (scene);
  BenchRow row = bench_row_new ("first-frame", "gst-cl", scene->width, scene->height);
  bench_row_add_times (&row, &times);
  bench_check_corners (&row, corners, expected);
  bench_row_print (&row);
}
