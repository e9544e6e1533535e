/* The rows of cldisparity and clcolormap. */
#include "opencl/ops/dense/colormap.h"
#include "opencl/ops/dense/disparity.h"
#include "reference/colormap.h"
#include "reference/disparity.h"

#include "tests/bench/frames.h"
#include "tests/bench/stream.h"
#include "tests/bench/suites.h"
#include "tests/bench/transform.h"

#include <math.h>

/* The reference needs three bytes for each pixel and disparity, and seconds for a million pixels.
 */
#define MOST_REFERENCE_PIXELS 1000000

#define RIG "clundistort intrinsics=<%d,%d,%d,%d> baseline=%d remap=false"

static const OclDisparityParams disparity_params = { .max_disparity = 128 };
static const OclMapRange color_range = { 0, 255 };

typedef struct {
  BenchOperation operation;
  BenchFrames left, right, maps;
} Matching;

static gboolean
match (BenchOperation *operation, int slot, GError **error)
{
  Matching *m = (Matching *) operation;

  return ocl_disparity (operation->queue, &m->left.images[slot], &m->right.images[slot],
                        &disparity_params, &m->maps.images[slot], error);
}

static int
find_commonest (const float *disparities, int count)
{
  int votes[OCL_DISPARITY_MAX_RANGE + 1] = { 0 }, best = 0;

  for (int i = 0; i < count; i++) {
    if (!(disparities[i] >= 0 && disparities[i] <= OCL_DISPARITY_MAX_RANGE))
      continue;
    int nearest = (int) lrintf (disparities[i]);
    best = ++votes[nearest] > votes[best] ? nearest : best;
  }
  return best;
}

/* The scene is flat. */
static void
check_disparities (BenchRow *row, const float *values, int n_pixels)
{
  int n_right = 0, n_wrong = 0;
  double truth = find_commonest (values, n_pixels);

  for (int i = 0; i < n_pixels; i++) {
    n_right += fabs (values[i] - truth) <= 1;
    n_wrong += fabs (values[i] - truth) > 1;
  }
  bench_row_add_number (row, "right_pixels", n_right);
  if (n_right < n_pixels / 4 || n_wrong > n_pixels / 20)
    bench_row_fail (row, "%d pixels are right and %d wrong.", n_right, n_wrong);
}

static void
compare_with_reference (BenchRow *row, const RefImage *map, const BenchScene *scene)
{
  int n_pixels = map->width * map->height;

  if (n_pixels > MOST_REFERENCE_PIXELS)
    return;

  g_autoptr (RefImage) expected =
      ref_disparity (scene->stepping[0], scene->right, disparity_params.min_disparity,
                     disparity_params.max_disparity);
  if (memcmp (map->channels[0].samples, expected->channels[0].samples, n_pixels * sizeof (float)) !=
      0)
    bench_row_fail (row, "The map differs from the reference.");
}

static gboolean
wants_and_fits (const BenchScene *scene, const char *name)
{
  if (!bench_wants (name))
    return FALSE;

  g_autoptr (OclQueue) queue = bench_queue_new ();
  g_autoptr (GError) refusal = NULL;
  if (ocl_disparity_check_memory (queue->device, scene->width, scene->height, &disparity_params,
                                  &refusal))
    return TRUE;
  g_printerr ("The row %s is left out. %s\n", name, refusal->message);
  return FALSE;
}

/* The volumes exceed any cache, so one pair of views is enough. */
static void
measure_disparity (const BenchScene *scene)
{
  int width = scene->width, height = scene->height;
  g_autoptr (OclQueue) queue = bench_queue_new ();
  OclFormat format = ocl_format_plain (OCL_F32, 1, FALSE);
  g_auto (BenchFrames) left = bench_frames_new (queue, 1, &support_gray8, width, height, FALSE);
  g_auto (BenchFrames) right = bench_frames_new (queue, 1, &support_gray8, width, height, FALSE);
  g_auto (BenchFrames) maps = bench_frames_new (queue, 1, &format, width, height, FALSE);
  Matching m = { { queue, match, 1, 0 }, left, right, maps };
  BenchRow row = bench_row_new ("disparity", "gst-cl", width, height);

  bench_frames_fill (&left, queue, scene->stepping, 1);
  bench_frames_fill (&right, queue, &scene->right, 1);
  bench_operation_measure (&m.operation, &row);
  bench_row_add_number (
      &row, "bytes_per_disparity",
      (double) ocl_disparity_get_memory (queue->device, width, height, &disparity_params) / width /
          height / disparity_params.max_disparity);

  g_autoptr (RefImage) map = bench_frame_download (maps.images);
  check_disparities (&row, map->channels[0].samples, width * height);
  compare_with_reference (&row, map, scene);
  bench_row_print (&row);
}

static void
play (gpointer stream, int count)
{
  bench_stream_request (stream, count);
  bench_stream_wait (stream);
}

/* From two frames in the host's memory to depths that the application reads. */
static void
measure_depth_pipeline (const BenchScene *scene)
{
  int width = scene->width, height = scene->height;
  g_autofree char *rig = g_strdup_printf (RIG, width, width, width / 2, height / 2, BENCH_BASELINE);
  g_autofree char *left = g_strconcat (rig, " name=first ! cldisparity name=d output=depth", NULL);
  g_autofree char *right = g_strconcat (rig, " camera=1 ! d.right", NULL);
  RefImage *lefts[BENCH_N_FRAMES], *rights[BENCH_N_FRAMES];

  for (int i = 0; i < BENCH_N_FRAMES; i++) {
    lefts[i] = scene->stepping[0];
    rights[i] = scene->right;
  }

  BenchStreamParams params = { left,
                               scene,
                               lefts,
                               .n_buffers = BENCH_N_FRAMES,
                               .reads_pixels = TRUE,
                               .right_lumas = rights,
                               .right_elements = right };
  g_autoptr (BenchStream) stream = bench_stream_new (&params);
  BenchRow row = bench_row_new ("pipeline-depth", "gst-cl", width, height);

  play (stream, BENCH_N_FRAMES);
  BenchTimes times = bench_time (play, stream, bench_options.seconds);
  bench_row_add_times (&row, &times);

  g_autoptr (GstBuffer) map = bench_stream_capture (stream, 0);
  g_autofree float *values = g_new0 (float, (gsize) width *height);
  gst_buffer_extract (map, 0, values, sizeof (float) * width * height);
  for (int i = 0; i < width * height; i++)
    values[i] = (float) width * BENCH_BASELINE / values[i];
  check_disparities (&row, values, width * height);
  bench_row_print (&row);
}

static gboolean
paint (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer params,
       GError **error)
{
  return ocl_colormap_paint (queue, in, out, color_range, error);
}

static void
measure_colormap (const BenchScene *scene)
{
  OclFormat from = ocl_format_plain (OCL_F32, 1, FALSE), to = ocl_format_plain (OCL_U8, 3, FALSE);
  RefFormat format = support_ref_format (&from);
  g_autoptr (RefImage) map = ref_image_new (&format, scene->width, scene->height);

  for (int y = 0; y < map->height; y++) {
    for (int x = 0; x < map->width; x++)
      ref_image_set (map, 0, x, y, ref_image_get (scene->stepping[0], 0, x, y));
  }

  g_autoptr (RefImage) expected = ref_colormap (map, color_range.low, color_range.high, 3);
  BenchTransform transform = { paint, NULL, &from, &to, FALSE };
  bench_measure_transform (scene, "colormap", &transform, map, expected);
}

void
bench_maps (const BenchScene *scene)
{
  if (wants_and_fits (scene, "disparity"))
    measure_disparity (scene);
  if (wants_and_fits (scene, "pipeline-depth"))
    measure_depth_pipeline (scene);
  if (bench_wants ("colormap"))
    measure_colormap (scene);
}
