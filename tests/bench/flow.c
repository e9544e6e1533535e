/* The rows of clflow. */
#include "opencl/ops/flow/flow.h"
#include "reference/flow.h"

#include "tests/bench/frames.h"
#include "tests/bench/stream.h"
#include "tests/bench/suites.h"

#include <math.h>

/* The reference needs seconds for a million pixels that it matches. */
#define MOST_REFERENCE_PIXELS 1000000

typedef struct {
  BenchOperation operation;
  OclFlowPreset preset;
  BenchFrames lumas, maps;
  OclFlowFrame previous;
} Flow;

/* As in the element, a frame is prepared once and used twice. */
static gboolean
step (BenchOperation *operation, int slot, GError **error)
{
  Flow *flow = (Flow *) operation;
  g_auto (OclFlowFrame) before = flow->previous;

  if (!ocl_flow_frame_prepare (&flow->previous, operation->queue, &flow->lumas.images[slot],
                               flow->preset, error))
    return FALSE;
  return before.width == 0 ||
         ocl_flow (operation->queue, &before, &flow->previous, &flow->maps.images[slot], error);
}

/* The picture moves against the camera. @map leads from the first gliding frame to the second. */
static void
check_map (BenchRow *row, const RefImage *map, const BenchScene *scene, OclFlowPreset preset)
{
  OclPoint start = bench_get_camera_position (0), end = bench_get_camera_position (1);
  const float *dx = map->channels[0].samples, *dy = map->channels[1].samples;
  int n_pixels = map->width * map->height, n_right = 0;

  for (int i = 0; i < n_pixels; i++)
    n_right += hypot (dx[i] + end.x - start.x, dy[i] + end.y - start.y) <= 1;
  bench_row_add_number (row, "right_pixels", n_right);
  if (n_right < 0.9 * n_pixels)
    bench_row_fail (row, "Only %d of %d pixels made the true step.", n_right, n_pixels);
  if (n_pixels > MOST_REFERENCE_PIXELS * (preset == OCL_FLOW_FAST ? 16 : 1))
    return;

  g_autoptr (RefImage) expected =
      ref_flow (scene->gliding[0], scene->gliding[1], preset == OCL_FLOW_FAST);
  for (int c = 0; c < 2; c++) {
    if (memcmp (map->channels[c].samples, expected->channels[c].samples,
                n_pixels * sizeof (float)) != 0)
      bench_row_fail (row, "The map differs from the reference.");
  }
}

static void
measure_flow (const BenchScene *scene, const char *name, OclFlowPreset preset)
{
  if (!bench_wants (name))
    return;

  int width = scene->width, height = scene->height;
  OclFormat format = ocl_format_plain (OCL_F32, 2, FALSE);
  int count = bench_count_slots (bench_frame_size (&format, width, height), BENCH_N_FRAMES);
  g_autoptr (OclQueue) queue = bench_queue_new ();
  g_auto (BenchFrames) lumas =
      bench_frames_new (queue, count, &support_gray8, width, height, FALSE);
  g_auto (BenchFrames) maps = bench_frames_new (queue, count, &format, width, height, FALSE);
  Flow flow = { { queue, step, count, 0 }, preset, lumas, maps, { 0 } };
  BenchRow row = bench_row_new (name, "gst-cl", width, height);

  bench_frames_fill (&lumas, queue, scene->gliding, BENCH_N_FRAMES);
  bench_operation_measure (&flow.operation, &row);
  ocl_flow_frame_clear (&flow.previous);

  g_autoptr (RefImage) map = bench_frame_download (&maps.images[1]);
  check_map (&row, map, scene, preset);
  bench_row_print (&row);
}

static void
run_stream (gpointer stream, int count)
{
  bench_stream_request (stream, count);
  bench_stream_wait (stream);
}

/* From NV12 on the host to the map on the host. */
static void
measure_pipeline (const BenchScene *scene, const char *name)
{
  if (!bench_wants (name))
    return;

  BenchStreamParams params = { "clflow name=first preset=fast", scene, scene->gliding,
                               .n_buffers = BENCH_N_FRAMES, .reads_pixels = TRUE };
  g_autoptr (BenchStream) stream = bench_stream_new (&params);
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  run_stream (stream, BENCH_N_FRAMES);
  BenchTimes times = bench_time (run_stream, stream, bench_options.seconds);
  bench_row_add_times (&row, &times);

  g_autoptr (GstBuffer) buffer = bench_stream_capture (stream, 1);
  OclImage layout = { .format = ocl_format_plain (OCL_F32, 2, FALSE),
                      .width = scene->width,
                      .height = scene->height };
  gsize size = ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
  g_autofree guint8 *bytes = g_malloc0 (size);

  gst_buffer_extract (buffer, 0, bytes, size);
  g_autoptr (RefImage) map = bench_picture_unpack (&layout, (const guint8 *[]){ bytes });
  check_map (&row, map, scene, OCL_FLOW_FAST);
  bench_row_print (&row);
}

void
bench_flow (const BenchScene *scene)
{
  measure_flow (scene, "flow-accurate", OCL_FLOW_ACCURATE);
  measure_flow (scene, "flow-fast", OCL_FLOW_FAST);
  measure_pipeline (scene, "pipeline-flow");
}
