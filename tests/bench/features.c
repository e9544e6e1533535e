#include "tests/bench/checks.h"
#include "tests/bench/frames.h"
#include "tests/bench/suites.h"

typedef struct {
  BenchOperation operation;
  BenchFrames in;
  OclHarris *harris;
  OclHarrisParams params;
  GArray *corners;
  OclTracker tracker;
} Search;

typedef struct {
  const char *name;
  RefImage *const *pictures;
  int n_pictures;
  int size;
  float quality;
  gboolean device_only;
} Case;

static gboolean
score (BenchOperation *operation, int slot, GError **error)
{
  Search *s = (Search *) operation;
  return ocl_harris_enqueue (s->harris, &s->in.images[slot], &s->params, error);
}

static gboolean
find_corners (BenchOperation *operation, int slot, GError **error)
{
  Search *s = (Search *) operation;

  g_array_set_size (s->corners, 0);
  return ocl_harris_find (s->harris, &s->in.images[slot], &s->params, s->corners, error);
}

static gboolean
track (BenchOperation *operation, int slot, GError **error)
{
  Search *s = (Search *) operation;
  OclPyramidParams params = { .levels = bench_tracker_params.track.levels };
  const OclImage *gray = &s->in.images[slot];
  g_auto (OclPyramid) pyramid = { 0 };
  g_auto (OclTracker) next = { 0 };

  if (!ocl_pyramid_build (&pyramid, operation->queue, gray, &params, BENCH_ROW_ALIGNMENT, error))
    return FALSE;
  if (!find_corners (operation, slot, error))
    return FALSE;
  if (!ocl_tracker_follow (&s->tracker, &next, operation->queue,
                           &(OclTrackerFrame){ .pyramid = &pyramid }, &bench_tracker_params, error))
    return FALSE;

  g_autoptr (OclKeypoints) corners = ocl_keypoints_new ((OclKeypoint *) s->corners->data,
                                                        s->corners->len, gray->width, gray->height);
  ocl_tracker_start (&next, corners, &bench_tracker_params);
  ocl_tracker_move (&s->tracker, &next);
  return TRUE;
}

static Search
search_new (const Case *c, gboolean (*step) (BenchOperation *, int, GError **))
{
  const RefImage *gray = c->pictures[0];
  OclQueue *queue = bench_queue_new ();
  int n_slots = bench_count_slots ((gsize) gray->width * gray->height, c->n_pictures);
  Search s = {
    .operation = { queue, step, n_slots, 0 },
    .in = bench_frames_new (queue, n_slots, &support_gray8, gray->width, gray->height, FALSE),
    .harris = ocl_harris_new (queue),
    .params = bench_harris_params (gray, c->size, c->quality),
    .corners = g_array_new (FALSE, FALSE, sizeof (OclKeypoint)),
  };

  bench_frames_fill (&s.in, queue, c->pictures, c->n_pictures);
  return s;
}

static void
search_clear (Search *s)
{
  ocl_tracker_clear (&s->tracker);
  g_array_unref (s->corners);
  ocl_harris_free (s->harris);
  bench_frames_clear (&s->in);
  ocl_queue_unref (s->operation.queue);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static void
measure_corners (const BenchScene *scene, const Case *c, const GArray *expected)
{
  g_auto (Search) s = search_new (c, c->device_only ? score : find_corners);
  BenchRow row = bench_row_new (c->name, "gst-cl", scene->width, scene->height);
  gsize allocated = bench_get_allocated_bytes ();

  bench_operation_measure (&s.operation, &row);
  bench_row_add_number (&row, "scratch_bytes", bench_get_allocated_bytes () - allocated);

  /* Scores show only in the corners that the same launch leads to. */
  BENCH_TRY (find_corners (&s.operation, 0, &error));
  bench_row_add_number (&row, "corners", s.corners->len);
  bench_check_corners (&row, s.corners, expected);
  bench_row_print (&row);
}

static void
measure_tracks (const BenchScene *scene)
{
  Case c = { "track", scene->gliding, BENCH_N_FRAMES, 3, BENCH_QUALITY, FALSE };
  g_auto (Search) s = search_new (&c, track);
  BenchRow row = bench_row_new (c.name, "gst-cl", scene->width, scene->height);

  bench_operation_measure (&s.operation, &row);

  int slot = s.operation.next_slot, next = (slot + 1) % s.operation.n_slots;
  bench_operation_run_to (&s.operation, slot);
  g_autoptr (OclKeypoints) before = ocl_keypoints_ref (s.tracker.tracks);
  bench_operation_run_to (&s.operation, next);
  bench_check_tracks (&row, before, s.tracker.tracks, scene->gliding[slot % BENCH_N_FRAMES],
                      scene->gliding[next % BENCH_N_FRAMES]);
  bench_row_print (&row);
}

static gpointer
expect_corners (gpointer data)
{
  const Case *c = data;
  OclHarrisParams params = bench_harris_params (c->pictures[0], c->size, c->quality);

  return bench_wants (c->name) ? bench_expect_corners (c->pictures[0], &params) : NULL;
}

void
bench_features (const BenchScene *scene)
{
  RefImage *odd[BENCH_N_FRAMES];
  Case cases[] = {
    { "corners", scene->stepping, BENCH_N_FRAMES, 3, BENCH_QUALITY, FALSE },
    { "corner-score", scene->stepping, BENCH_N_FRAMES, 3, BENCH_QUALITY, TRUE },
    { "corners-5x5", scene->stepping, BENCH_N_FRAMES, 5, BENCH_QUALITY, FALSE },
    { "corners-7x7", scene->stepping, BENCH_N_FRAMES, 7, BENCH_QUALITY, FALSE },
    { "corners-odd", odd, BENCH_N_FRAMES, 3, BENCH_QUALITY, FALSE },
    { "corners-noise", &scene->noise, 1, 3, 0, FALSE },
  };
  gpointer expected[G_N_ELEMENTS (cases)];

  for (int i = 0; i < BENCH_N_FRAMES; i++)
    odd[i] = bench_picture_cut (scene->stepping[i], scene->width - BENCH_ODD_CUT);

  bench_run_side_by_side (expect_corners, cases, sizeof *cases, G_N_ELEMENTS (cases), expected);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) corners = expected[i];
    if (corners)
      measure_corners (scene, &cases[i], corners);
  }
  for (int i = 0; i < BENCH_N_FRAMES; i++)
    ref_image_free (odd[i]);

  if (bench_wants ("track"))
    measure_tracks (scene);
}
