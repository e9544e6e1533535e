#include "opencl/geometry/odometry/egomotion.h"

#define GRID_SIDE 6
/* A cell with fewer tracks than this does not get its full weight, since those may be stray ones.
 */
#define FULL_CELL 2
/* The farthest tracks have so many times the usual weight, and the nearest that much less. */
#define FAR_WEIGHT 2
#define SUBSET_SIZE 128
/* The width of the loss, in standard deviations and at least and at most in pixels. A wider one
 * would let a turn and a shift together fit both the scene and a slow subject. */
#define WIDTH 2
#define LEAST_WIDTH 0.3
#define MOST_WIDTH 1.5
/* In pixels: a track that is further off says nothing about the noise. */
#define REACH 3
/* A track's score at twice the width. */
#define INLIER_SCORE 0.2
#define SAMPLE_SIZE 3
/* Far points agree with any shift, so a few samples are drawn however many tracks agree. */
#define MOST_SHARE 0.8
#define MAX_SAMPLES 200
#define MISS_CHANCE 0.005
#define SAMPLE_STEPS 8
#define REFINING_STEPS 6
/* A step that gains less than this share of one track's score is the last. */
#define LEAST_GAIN 0.5
/* A camera has inertia, so another motion must win so many tracks for each that it loses. */
#define INERTIA 2.5
/* The noise is at least so many pixels, and this share of the typical inverse depth. */
#define LEAST_RAY_NOISE 0.05
#define LEAST_DEPTH_NOISE 1e-3

typedef struct {
  const OclPairing *pairings[SUBSET_SIZE];
  OclSighting sightings[SUBSET_SIZE]; /* Their errors count widths of the loss. */
} Subset;

typedef struct {
  OclRigid step;
  double scores[SUBSET_SIZE], total;
  int inliers;
} Hypothesis;

static int
find_cell (OclVector view, OclPoint low, OclPoint scale)
{
  int column = (int) ((view.x - low.x) * scale.x);
  int row = (int) ((view.y - low.y) * scale.y);

  return MIN (row, GRID_SIDE - 1) * GRID_SIDE + MIN (column, GRID_SIDE - 1);
}

/* Returns the sum of the @weights. */
static double
weigh_tracks (const OclPairing *pairings, guint count, double pixel, double *weights)
{
  OclPoint low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };
  g_autofree int *cells = g_new (int, count);
  guint crowds[GRID_SIDE * GRID_SIDE] = { 0 };
  double total = 0, mean_nearness = 0;

  for (guint i = 0; i < count; i++) {
    OclVector view = pairings[i].seen->view;

    mean_nearness += fabs (pairings[i].earlier->view.z);
    low = (OclPoint){ MIN (low.x, view.x), MIN (low.y, view.y) };
    high = (OclPoint){ MAX (high.x, view.x + pixel), MAX (high.y, view.y + pixel) };
  }
  mean_nearness /= MAX (count, 1);

  OclPoint scale = { GRID_SIDE / (high.x - low.x), GRID_SIDE / (high.y - low.y) };
  for (guint i = 0; i < count; i++) {
    cells[i] = find_cell (pairings[i].seen->view, low, scale);
    crowds[cells[i]]++;
  }
  for (guint i = 0; i < count; i++) {
    const OclLandmark *landmark = pairings[i].earlier;
    double distance = MIN (mean_nearness / fabs (landmark->view.z), FAR_WEIGHT);

    weights[i] = MAX (landmark->trust + 1.0, 0) * MAX (distance, 1.0 / FAR_WEIGHT) /
                 MAX (crowds[cells[i]], FULL_CELL);
    total += weights[i];
  }
  return total;
}

/* Draws tracks in proportion to their weights, so that all in the subset count alike. */
static gboolean
draw_subset (const OclPairing *pairings, guint count, double pixel, double width, Subset *subset)
{
  g_autofree double *weights = g_new (double, count);
  double total = weigh_tracks (pairings, count, pixel, weights), passed = 0;
  double information = 1 / (width * width);
  guint row = 0;

  if (total == 0)
    return FALSE;
  for (int i = 0; i < SUBSET_SIZE; i++) {
    while (row + 1 < count && passed + weights[row] < (i + 0.5) * total / SUBSET_SIZE)
      passed += weights[row++];
    subset->pairings[i] = &pairings[row];
    subset->sightings[i] = ocl_pairing_get_ray (&pairings[row]);
    subset->sightings[i].information.m[0] = subset->sightings[i].information.m[4] = information;
  }
  return TRUE;
}

/* Each track gives a motion a score of 1 if it fits exactly, and of a half at the loss's width. */
static Hypothesis
score_motion (const Subset *subset, OclRigid step)
{
  Hypothesis hypothesis = { .step = step };

  for (int i = 0; i < SUBSET_SIZE; i++) {
    hypothesis.scores[i] = 1 / (1 + ocl_sighting_measure (&subset->sightings[i], &step));
    hypothesis.inliers += hypothesis.scores[i] > INLIER_SCORE;
    hypothesis.total += hypothesis.scores[i];
  }
  return hypothesis;
}

static Hypothesis
refine (const Subset *subset, OclRigid step)
{
  ocl_pose_refine (subset->sightings, SUBSET_SIZE, 1, REFINING_STEPS, LEAST_GAIN, &step);
  return score_motion (subset, step);
}

/* A motion that explains more tracks beats the expected one easily, but not one that explains
 * other tracks: that is a lorry which pulls away. */
static double
get_lead (const Hypothesis *candidate, const Hypothesis *expected)
{
  double lead = 0;

  for (int i = 0; i < SUBSET_SIZE; i++) {
    double gain = candidate->scores[i] - expected->scores[i];
    lead += gain > 0 ? gain : INERTIA * gain;
  }
  return lead;
}

/* Three points are fitted from @step, which picks the nearest of their solutions. */
static OclRigid
fit_sample (const Subset *subset, OclRigid step, guint32 *random)
{
  OclSighting sample[SAMPLE_SIZE];

  for (int i = 0; i < SAMPLE_SIZE; i++) {
    *random = *random * 1664525 + 1013904223;
    sample[i] = subset->sightings[(guint64) *random * SUBSET_SIZE >> 32];
  }
  ocl_pose_refine (sample, SAMPLE_SIZE, INFINITY, SAMPLE_STEPS, LEAST_GAIN, &step);
  return step;
}

/* RANSAC. Samples compete among themselves, since a raw one would rarely beat a refined one. */
static OclRigid
search (const Subset *subset, OclRigid guess)
{
  const Hypothesis plain = score_motion (subset, guess), refined = refine (subset, guess);
  /* Refining may already have gone over to a slow subject. */
  const Hypothesis expected = get_lead (&refined, &plain) > 0 ? refined : plain;
  double best_raw = 0, best_lead = 0, best_total = expected.total, miss_chance = 1;
  int most_inliers = expected.inliers;
  guint32 random = 1;
  OclRigid step = expected.step;

  for (int n = 0; n < MAX_SAMPLES && miss_chance > MISS_CHANCE; n++) {
    Hypothesis candidate = score_motion (subset, fit_sample (subset, guess, &random));

    if (candidate.total > MAX (best_raw, best_total / 2)) {
      best_raw = candidate.total;
      candidate = refine (subset, candidate.step);
      best_total = MAX (best_total, candidate.total);
      most_inliers = MAX (most_inliers, candidate.inliers);

      double lead = get_lead (&candidate, &expected);
      step = lead > best_lead ? candidate.step : step;
      best_lead = MAX (best_lead, lead);
    }

    double share = MIN ((double) most_inliers / SUBSET_SIZE, MOST_SHARE);
    miss_chance *= 1 - share * share * share;
  }
  return step;
}

/* Hoare's selection, which leaves the values in another order. */
static double
get_lower_third (double *values, int count)
{
  const int wanted = count / 3;

  for (int first = 0, last = count - 1; first < last;) {
    double pivot = values[wanted];
    int up = first, down = last;

    while (up <= down) {
      while (values[up] < pivot)
        up++;
      while (values[down] > pivot)
        down--;
      if (up > down)
        break;

      double value = values[up];
      values[up++] = values[down];
      values[down--] = value;
    }
    first = down < wanted ? up : first;
    last = up > wanted ? down : last;
  }
  return count > 0 ? values[wanted] : 0;
}

/* The lowest third of the errors tells the noise even if a slow subject makes up half of them. */
static gboolean
estimate_noise (const Subset *subset, const OclRigid *step, double pixel, OclViewNoise *noise)
{
  double ray_errors[SUBSET_SIZE], depth_errors[SUBSET_SIZE], inverse_depths[SUBSET_SIZE];
  int n_rays = 0, n_depths = 0;

  for (int i = 0; i < SUBSET_SIZE; i++) {
    const OclSighting *sighting = &subset->sightings[i];
    OclVector view;

    if (!ocl_pose_project (step, sighting->point, sighting->scale, &view))
      continue;

    OclVector error = ocl_vector_add (subset->pairings[i]->seen->view, -1, view);
    double distance = sqrt (error.x * error.x + error.y * error.y);
    if (!(distance < REACH * pixel))
      continue;
    inverse_depths[n_rays] = fabs (view.z);
    ray_errors[n_rays++] = distance;
    if (isfinite (error.z))
      depth_errors[n_depths++] = fabs (error.z);
  }

  /* These are the lower thirds of Gaussian errors in two dimensions and in one. */
  double ray = get_lower_third (ray_errors, n_rays) / 0.9;
  double depth = get_lower_third (depth_errors, n_depths) / 0.431;
  double typical = get_lower_third (inverse_depths, n_rays);
  *noise = (OclViewNoise){ MAX (ray, LEAST_RAY_NOISE * pixel),
                           MAX (depth, LEAST_DEPTH_NOISE * typical) };
  return noise->inverse_depth > 0;
}

gboolean
ocl_estimate_motion (const OclPairing *pairings, guint count, double pixel, OclRigid *step,
                     OclViewNoise *noise)
{
  double width = CLAMP (WIDTH * noise->ray, LEAST_WIDTH * pixel, MOST_WIDTH * pixel);
  Subset subset;

  if (!draw_subset (pairings, count, pixel, width, &subset))
    return FALSE;
  *step = search (&subset, *step);
  return estimate_noise (&subset, step, pixel, noise);
}
