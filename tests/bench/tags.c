/* The rows of cltag: twelve tags on the photo, and the same on noise. */
#include "gst/cl/gstcltagmeta.h"
#include "opencl/ops/tags/tagsearch.h"
#include "tests/bench/frames.h"
#include "tests/bench/stream.h"
#include "tests/bench/suites.h"
#include "tests/support/tagscenes.h"

#define COLUMNS 4
#define ROWS 3
#define N_TAGS (COLUMNS * ROWS)
#define TOLERANCE 0.5

typedef struct {
  BenchOperation operation;
  BenchFrames in;
  GArray *tags;
} Search;

/* Tag number @id has a cell of the picture to itself, and its own size, turn and tilt. */
static OclTag
place_tag (int width, int height, int id)
{
  int column = id % COLUMNS, row = id / COLUMNS;
  double room = MIN ((double) width / COLUMNS, (double) height / ROWS);
  OclTag tag = support_place_tag (OCL_TAG_36H11, id, (column + 0.5) * width / COLUMNS,
                                  (row + 0.5) * height / ROWS, room * (0.3 + 0.02 * id), 37 * id);

  tag.corners[id % 4].x += 0.03 * room;
  return tag;
}

static RefImage *
paint_tags (const RefImage *background)
{
  RefImage *picture = bench_picture_cut (background, background->width);

  for (int id = 0; id < N_TAGS; id++) {
    OclTag tag = place_tag (picture->width, picture->height, id);
    support_paint_tag (picture, &tag, 0);
  }
  return picture;
}

static gboolean
search (BenchOperation *operation, int slot, GError **error)
{
  Search *s = (Search *) operation;
  const OclTagFamily *family = ocl_tag_family_get (OCL_TAG_36H11);
  OclTagParams params = { family, family->n_codes, family->usual_hamming };

  g_clear_pointer (&s->tags, g_array_unref);
  s->tags = ocl_tag_search (operation->queue, &s->in.images[slot], &params, error);
  return s->tags != NULL;
}

static void
check_tags (BenchRow *row, const GArray *tags, const RefImage *picture)
{
  if (tags->len != N_TAGS) {
    bench_row_fail (row, "%u tags were found, not %d", tags->len, N_TAGS);
    return;
  }
  for (guint id = 0; id < N_TAGS; id++) {
    const OclTag *tag = &g_array_index (tags, OclTag, id);
    OclTag truth = place_tag (picture->width, picture->height, (int) id);
    if (tag->id != id || support_compare_corners (tag, &truth) > TOLERANCE)
      bench_row_fail (row, "tag %u is missing or out of place", id);
  }
}

static void
measure_search (const char *name, RefImage *picture)
{
  g_autoptr (OclQueue) queue = bench_queue_new ();
  int width = picture->width, height = picture->height;
  int n_slots = bench_count_slots ((gsize) width * height, 1);
  Search s = { .operation = { queue, search, n_slots, 0 },
               .in = bench_frames_new (queue, n_slots, &support_gray8, width, height, FALSE) };
  BenchRow row = bench_row_new (name, "gst-cl", width, height);

  bench_frames_fill (&s.in, queue, &picture, 1);
  gsize allocated = bench_get_allocated_bytes ();
  bench_operation_measure (&s.operation, &row);
  bench_row_add_number (&row, "scratch_bytes", bench_get_allocated_bytes () - allocated);
  check_tags (&row, s.tags, picture);
  bench_row_print (&row);
  g_array_unref (s.tags);
  bench_frames_clear (&s.in);
}

static void
run_stream (gpointer stream, int count)
{
  bench_stream_request (stream, count);
  bench_stream_wait (stream);
}

static void
measure_pipeline (const BenchScene *scene, RefImage *picture)
{
  g_autofree char *elements = g_strdup_printf (
      "clundistort name=first remap=false intrinsics=<%d,%d,%d,%d> ! cltag size=0.16", scene->width,
      scene->width, scene->width / 2, scene->height / 2);
  RefImage *lumas[BENCH_N_FRAMES];

  for (int i = 0; i < BENCH_N_FRAMES; i++)
    lumas[i] = picture;

  BenchStreamParams params = { .elements = elements,
                               .scene = scene,
                               .lumas = lumas,
                               .n_buffers = BENCH_N_FRAMES,
                               .reads_pixels = TRUE };
  g_autoptr (BenchStream) stream = bench_stream_new (&params);
  BenchRow row = bench_row_new ("pipeline-tags", "gst-cl", scene->width, scene->height);

  run_stream (stream, BENCH_N_FRAMES);
  BenchTimes times = bench_time (run_stream, stream, bench_options.seconds);
  bench_row_add_times (&row, &times);

  g_autoptr (GstBuffer) frame = bench_stream_capture (stream, 0);
  g_autoptr (GPtrArray) tags = NULL;
  guint n_right = 0;
  BENCH_TRY (tags = gst_cl_buffer_get_tags (frame, &error));
  for (guint i = 0; i < tags->len; i++) {
    const GstClTag *tag = tags->pdata[i];
    n_right += tag->id == i && tag->has_pose;
  }
  if (n_right != N_TAGS || tags->len != N_TAGS)
    bench_row_fail (&row, "%u of %u tags have the right id and a pose", n_right, tags->len);
  bench_row_print (&row);
}

static void
export_picture (const RefImage *picture, const char *folder, const char *name)
{
  g_autofree char *path =
      g_strdup_printf ("%s/%dx%d.%s", folder, picture->width, picture->height, name);

  BENCH_TRY (g_file_set_contents (path, picture->channels[0].samples,
                                  (gssize) picture->width * picture->height, &error));
}

void
bench_tags (const BenchScene *scene, const char *export_folder)
{
  const char *const names[] = { "tags", "tags-noise" };
  const RefImage *backgrounds[] = { scene->stepping[0], scene->noise };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    if (!bench_wants (names[i]))
      continue;
    g_autoptr (RefImage) picture = paint_tags (backgrounds[i]);
    measure_search (names[i], picture);
    if (export_folder)
      export_picture (picture, export_folder, names[i]);
  }
  if (bench_wants ("pipeline-tags")) {
    g_autoptr (RefImage) picture = paint_tags (scene->stepping[0]);
    measure_pipeline (scene, picture);
  }
}
