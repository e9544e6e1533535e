/* The rows of clorb, clmatch, clstereo and clmotion. Each result ends up on the host. */
#include "opencl/geometry/fit/fit.h"
#include "opencl/ops/matching/match.h"
#include "opencl/ops/matching/orb.h"
#include "opencl/ops/matching/stereo.h"
#include "reference/match.h"
#include "reference/stereo.h"
#include "tests/bench/checks.h"
#include "tests/bench/frames.h"
#include "tests/bench/suites.h"
#include "tests/support/orbfeatures.h"

#include <math.h>

#define FEATURES 2000
#define POINTS 1000
#define SEED 1
/* The reference takes 10 ms a point, so it matches one in so many. */
#define STEREO_SAMPLING 16

typedef struct {
  BenchOperation operation;
  BenchFrames in;
  OclOrb *orb;
  OclKeypoints *features;
} Detection;

static gboolean
detect (BenchOperation *operation, int slot, GError **error)
{
  Detection *d = (Detection *) operation;
  const OclImage *gray = &d->in.images[slot];
  OclOrbParams params = { .levels = 8,
                          .scale_factor = 1.2,
                          .max_features = FEATURES,
                          .fast_threshold = 20,
                          .area = ocl_image_get_rect (gray) };

  g_clear_pointer (&d->features, ocl_keypoints_unref);
  return (d->features = ocl_orb_find (d->orb, gray, &params, error)) != NULL;
}

static void
check_features (BenchRow *row, const OclKeypoints *actual, const RefImage *gray)
{
  const OclDescriptor *descriptors = ocl_keypoints_get_column (actual, OCL_COLUMN_DESCRIPTOR);
  RefOrbParams params = support_orb_params (gray);
  int count;

  params.max_features = FEATURES;
  RefFeature *expected = ref_orb (gray, &params, &count);
  bench_row_add_number (row, "features", actual->count);
  if ((int) actual->count != count)
    bench_row_fail (row, "There are %u features; the reference has %d.", actual->count, count);
  for (int i = 0; i < MIN (count, (int) actual->count); i++) {
    if (actual->points[i].x != expected[i].x || actual->points[i].y != expected[i].y ||
        memcmp (&descriptors[i], expected[i].descriptor, sizeof (OclDescriptor)) != 0)
      bench_row_fail (row, "Feature %d differs from the reference.", i);
  }
  free (expected);
}

static void
measure_orb (const BenchScene *scene)
{
  g_autoptr (OclQueue) queue = bench_queue_new ();
  int n_slots = bench_count_slots ((gsize) scene->width * scene->height, BENCH_N_FRAMES);
  g_auto (BenchFrames) in =
      bench_frames_new (queue, n_slots, &support_gray8, scene->width, scene->height, FALSE);
  g_autoptr (OclOrb) orb = ocl_orb_new (queue);
  Detection d = { { queue, detect, n_slots, 0 }, in, orb, NULL };
  BenchRow row = bench_row_new ("orb", "gst-cl", scene->width, scene->height);
  gsize allocated = bench_get_allocated_bytes ();

  bench_frames_fill (&in, queue, scene->stepping, BENCH_N_FRAMES);
  bench_operation_measure (&d.operation, &row);
  bench_row_add_number (&row, "scratch_bytes", bench_get_allocated_bytes () - allocated);
  bench_operation_run_to (&d.operation, 0);
  check_features (&row, d.features, scene->stepping[0]);
  bench_row_print (&row);
  ocl_keypoints_unref (d.features);
}

typedef struct {
  BenchOperation operation;
  OclKeypoints *queries;
  OclDescriptors *reference;
  OclMatch matches[FEATURES];
} Matching;

/* A video's descriptors are uploaded for every frame, and the reference picture's only once. */
static gboolean
match (BenchOperation *operation, int slot, GError **error)
{
  static const OclMatchParams params = { .ratio = 0.8, .max_distance = 256 };
  Matching *m = (Matching *) operation;
  g_autoptr (OclDescriptors) queries = ocl_descriptors_new (operation->queue, m->queries, error);

  for (int i = 0; i < FEATURES; i++)
    m->matches[i].x = -1;
  return queries && ocl_match (operation->queue, queries, m->reference, &params, m->matches, error);
}

/* Random descriptors, of which every second one is a noisy copy of @model's. A point's x is its
 * index. */
static OclKeypoints *
new_descriptors (GRand *random, const OclKeypoints *model)
{
  OclKeypoints *set = ocl_keypoints_new (NULL, FEATURES, FEATURES, 1);
  OclDescriptor *items = ocl_keypoints_add_column (set, OCL_COLUMN_DESCRIPTOR);
  const OclDescriptor *originals =
      model ? ocl_keypoints_get_column (model, OCL_COLUMN_DESCRIPTOR) : NULL;

  for (int i = 0; i < FEATURES; i++) {
    set->points[i].x = (float) i;
    for (gsize b = 0; b < sizeof items->bytes; b++) {
      guint32 bits = g_rand_int (random);
      items[i].bytes[b] =
          originals && i % 2 ? originals[FEATURES - i].bytes[b] ^ (1U << bits % 8) : bits;
    }
  }
  return set;
}

static void
measure_matches (const BenchScene *scene)
{
  g_autoptr (OclQueue) queue = bench_queue_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_autoptr (OclKeypoints) reference = new_descriptors (random, NULL),
                           queries = new_descriptors (random, reference);
  Matching m = { .operation = { queue, match, 1, 0 }, .queries = queries };
  BenchRow row = bench_row_new ("match", "gst-cl", scene->width, scene->height);

  BENCH_TRY (m.reference = ocl_descriptors_new (queue, reference, &error));
  bench_operation_measure (&m.operation, &row);
  for (int i = 0; i < FEATURES; i++) {
    if (m.matches[i].x !=
        (float) ref_match (ocl_keypoints_get_column (queries, OCL_COLUMN_DESCRIPTOR), FEATURES, i,
                           ocl_keypoints_get_column (reference, OCL_COLUMN_DESCRIPTOR), FEATURES,
                           &(RefMatchParams){ .ratio = 0.8, .max_distance = 256 }))
      bench_row_fail (&row, "Match %d differs from the reference.", i);
  }
  bench_row_print (&row);
  ocl_descriptors_free (m.reference);
}

typedef struct {
  BenchOperation operation;
  BenchFrames left, right;
  GArray *corners;
  OclMatch matches[POINTS];
} Stereo;

/* The defaults of clstereo. */
static const OclStereoParams stereo_params = { .max_disparity = 128,
                                               .window_size = 11,
                                               .min_correlation = 0.6 };

static gboolean
match_stereo (BenchOperation *operation, int slot, GError **error)
{
  Stereo *s = (Stereo *) operation;

  for (int i = 0; i < POINTS; i++)
    s->matches[i].x = NAN;
  return ocl_stereo_match (operation->queue, &s->left.images[slot], &s->right.images[slot],
                           (OclKeypoint *) s->corners->data, s->corners->len, &stereo_params,
                           s->matches, error);
}

static void
check_stereo (BenchRow *row, const Stereo *s, const BenchScene *scene)
{
  RefStereoParams params = { stereo_params.min_disparity, stereo_params.max_disparity,
                             stereo_params.window_size, stereo_params.min_correlation };
  RefStereoPoint points[POINTS];
  int offsets[POINTS], count = (int) s->corners->len;

  bench_row_add_number (row, "matches", ocl_count_matches (s->matches, count));
  for (int i = 0; i < count; i++) {
    const OclKeypoint *corner = &g_array_index (s->corners, OclKeypoint, i);
    points[i] = (RefStereoPoint){ corner->x, corner->y };
  }
  bool fits_poorly =
      ref_stereo_survey (scene->stepping[0], scene->right, points, count, &params, offsets);
  for (int i = 0; i < count; i += STEREO_SAMPLING) {
    RefStereoMatch match;
    if (ref_stereo_match (scene->stepping[0], scene->right, points[i], offsets[i], fits_poorly,
                          &params, &match)
            ? s->matches[i].x != match.x
            : !isnan (s->matches[i].x))
      bench_row_fail (row, "The match of (%g, %g) differs from the reference.", points[i].x,
                      points[i].y);
  }
}

static void
measure_stereo (const BenchScene *scene)
{
  int width = scene->width, height = scene->height,
      n_slots = bench_count_slots ((gsize) 2 * width * height, 1);
  g_autoptr (OclQueue) queue = bench_queue_new ();
  g_auto (BenchFrames) left =
      bench_frames_new (queue, n_slots, &support_gray8, width, height, FALSE);
  g_auto (BenchFrames) right =
      bench_frames_new (queue, n_slots, &support_gray8, width, height, FALSE);
  g_autoptr (GArray) corners = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  g_autoptr (OclHarris) harris = ocl_harris_new (queue);
  OclHarrisParams params = bench_harris_params (scene->stepping[0], 3, BENCH_QUALITY);
  Stereo s = { .operation = { queue, match_stereo, n_slots, 0 },
               .left = left,
               .right = right,
               .corners = corners };
  BenchRow row = bench_row_new ("stereo", "gst-cl", width, height);

  bench_frames_fill (&left, queue, scene->stepping, 1);
  bench_frames_fill (&right, queue, &scene->right, 1);
  params.selection.max_corners = POINTS;
  BENCH_TRY (ocl_harris_find (harris, left.images, &params, corners, &error));
  bench_operation_measure (&s.operation, &row);
  check_stereo (&row, &s, scene);
  bench_row_print (&row);
}

typedef struct {
  OclPoint from[POINTS], to[POINTS];
  guint8 inliers[POINTS];
  OclMotion motion;
} Fit;

static void
fit (gpointer job, int count)
{
  static const OclFitParams params = { OCL_MOTION_HOMOGRAPHY, 1, OCL_FIT_DEFAULT_MIN_INLIERS };
  Fit *f = job;

  for (int i = 0; i < count; i++)
    f->motion = ocl_fit_points (&params, f->from, f->to, POINTS, NULL, f->inliers);
}

static OclPoint
random_point (GRand *random, double lowest, double highest)
{
  double x = g_rand_double_range (random, lowest, highest);
  return (OclPoint){ x, g_rand_double_range (random, lowest, highest) };
}

/* The points have a noise of 0.3 pixels, and 30 % are outliers. The truth is the reference. */
static void
measure_homography (const BenchScene *scene)
{
  static const OclMatrix truth = { { 1.1, 0.03, -115, -0.03, 1.1, -21, 1e-6, 2e-6, 1 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  BenchRow row = bench_row_new ("homography", "gst-cl", scene->width, scene->height);
  Fit f;

  for (int i = 0; i < POINTS; i++) {
    f.from[i] = random_point (random, 0, 1000);
    OclPoint end = ocl_matrix_apply (&truth, f.from[i]), noise = random_point (random, -0.52, 0.52);
    f.to[i] = i % 10 < 3 ? random_point (random, 0, 1000)
                         : (OclPoint){ end.x + noise.x, end.y + noise.y };
  }
  BenchTimes times = bench_time (fit, &f, bench_options.seconds);
  bench_row_add_times (&row, &times);
  for (int i = 0; i < POINTS; i++) {
    OclPoint fitted = ocl_matrix_apply (&f.motion.matrix, f.from[i]),
             end = ocl_matrix_apply (&truth, f.from[i]);
    if (!(hypot (fitted.x - end.x, fitted.y - end.y) < 0.3))
      bench_row_fail (&row, "The homography is wrong.");
  }
  bench_row_print (&row);
}

void
bench_matching (const BenchScene *scene)
{
  if (bench_wants ("orb"))
    measure_orb (scene);
  if (bench_wants ("match"))
    measure_matches (scene);
  if (bench_wants ("stereo"))
    measure_stereo (scene);
  if (bench_wants ("homography"))
    measure_homography (scene);
}
