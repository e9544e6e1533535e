/* The rows that start from a video file: its decoder alone, and with clharris behind it. */
#include "tests/bench/checks.h"
#include "tests/bench/frames.h"
#include "tests/bench/suites.h"

#include <gst/cl/cl.h>

#define ROUNDS 3

typedef struct {
  gint64 first_time, last_time;
  int frames;
} Timing;

static GstPadProbeReturn
note_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Timing *timing = data;

  timing->last_time = g_get_monotonic_time ();
  if (timing->frames++ == 0)
    timing->first_time = timing->last_time;
  return GST_PAD_PROBE_OK;
}

/* Returns the last frame. The time counts from the first, so it leaves the start-up out. */
static GstSample *
play (const char *path, const char *elements, double *microseconds)
{
  g_autofree char *description = g_strdup_printf (
      "filesrc name=file ! decodebin ! video/x-raw ! queue ! %s ! fakesink name=sink", elements);
  g_autoptr (GstElement) pipeline = NULL;
  Timing timing = { 0 };
  GstSample *last;

  BENCH_TRY (pipeline =
                 gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "file::location", path, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_frame, &timing, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR || timing.frames < 2)
    bench_die ("Cannot play %s as a video.", path);
  g_object_get (sink, "last-sample", &last, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  *microseconds = (double) (timing.last_time - timing.first_time) / (timing.frames - 1);
  return last;
}

static RefImage *
read_luma (GstSample *sample)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ) ||
      GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, 0) != 1)
    bench_die ("The video must have a plane of 8-bit luma.");

  OclImage layout = { .format = support_gray8, .width = info.width, .height = info.height };
  layout.planes[0].stride = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0);
  RefImage *luma = bench_picture_unpack (&layout, (const guint8 **) frame.data);
  gst_video_frame_unmap (&frame);
  return luma;
}

static void
measure (const char *path, const char *name, gboolean finds_corners)
{
  g_autoptr (GstSample) last = NULL;
  BenchTimes times = { .count = ROUNDS };

  if (!bench_wants (name))
    return;
  for (int i = 0; i < ROUNDS; i++) {
    g_clear_pointer (&last, gst_sample_unref);
    last = play (path, finds_corners ? "clharris" : "identity", &times.samples[i]);
  }

  g_autoptr (RefImage) luma = read_luma (last);
  BenchRow row =
      bench_row_new (name, finds_corners ? "gst-cl" : "ceiling", luma->width, luma->height);
  bench_row_add_times (&row, &times);
  if (finds_corners) {
    OclHarrisParams params = bench_harris_params (luma, 3, BENCH_QUALITY);
    g_autoptr (GArray) expected = bench_expect_corners (luma, &params), corners = NULL;
    BENCH_TRY (corners =
                   gst_cl_buffer_get_keypoints (gst_sample_get_buffer (last), NULL, NULL, &error));
    bench_row_add_number (&row, "corners", corners->len);
    bench_check_corners (&row, corners, expected);
  }
  bench_row_print (&row);
}

void
bench_decoder (const char *path)
{
  measure (path, "pipeline-h264-decode", FALSE);
  measure (path, "pipeline-h264-corners", TRUE);
}
