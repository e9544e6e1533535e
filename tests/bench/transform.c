#include "tests/bench/transform.h"

#include "tests/bench/checks.h"

typedef struct {
  BenchOperation operation;
  const BenchTransform *transform;
  BenchFrames in, out;
} Job;

static gboolean
step (BenchOperation *operation, int slot, GError **error)
{
  Job *job = (Job *) operation;
  return job->transform->run (operation->queue, &job->in.images[slot], &job->out.images[slot],
                              job->transform->params, error);
}

void
bench_measure_transform (const BenchScene *scene, const char *name, const BenchTransform *t,
                         RefImage *picture, const RefImage *expected)
{
  g_autoptr (OclQueue) queue = bench_queue_new ();
  int width = expected->width, height = expected->height;
  int n_slots = bench_count_slots (bench_frame_size (t->from, picture->width, picture->height) +
                                       bench_frame_size (t->to, width, height),
                                   1);
  g_auto (BenchFrames) in = bench_frames_new (queue, n_slots, t->from, picture->width,
                                              picture->height, t->separate_planes);
  g_auto (BenchFrames) out =
      bench_frames_new (queue, n_slots, t->to, width, height, t->separate_planes);
  Job job = { { queue, step, n_slots, 0 }, t, in, out };
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  bench_frames_fill (&in, queue, &picture, 1);
  bench_operation_measure (&job.operation, &row);

  g_autoptr (RefImage) actual = bench_frame_download (&out.images[n_slots - 1]);
  bench_check_picture (&row, actual, expected);
  bench_row_print (&row);
}
