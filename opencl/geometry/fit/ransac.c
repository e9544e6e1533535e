#include "opencl/geometry/fit/ransac.h"

#define SEED 0x9e3779b9u
/* The search ends when the chance that no sample was free of outliers is this small. */
#define MISS_CHANCE 0.005
#define BATCH 8
/* A model is scored on this many pairs at first, and on twice as many while it may be the best. */
#define FIRST_PAIRS 32
/* Promising models are improved during the search, on about this many inliers and in this many
 * steps. */
#define LOCAL_INLIERS 80
#define LOCAL_STEPS 3
#define FINAL_ROUNDS 4
#define FINAL_STEPS 5
/* The width of the final loss, in standard deviations. It keeps 95 % of the precision of least
 * squares under Gaussian noise. */
#define NOISE_WIDTH 4
/* A step that gains less than this moves the model by a small part of its own uncertainty. */
#define LEAST_GAIN 0.02

/* Geman and McClure's loss, cut off: a pair's score falls from 1 as 1 / (1 + (error / width)^2),
 * and stays level beyond @cutoff. Unlike a count of inliers, it prefers a close fit to the
 * background to a loose fit to both the background and a slow subject. */
typedef struct {
  double width, cutoff;
} Loss;

static guint
count_groups (guint pairs)
{
  return (pairs + OCL_LANES - 1) / OCL_LANES;
}

/* Marsaglia's xorshift. Seeding a GRand would take as long as the whole search. */
static guint
draw (OclRansac *ransac, guint limit)
{
  ransac->random ^= ransac->random << 13;
  ransac->random ^= ransac->random >> 17;
  ransac->random ^= ransac->random << 5;
  return (guint) ((guint64) ransac->random * limit >> 32);
}

void
ocl_ransac_init (OclRansac *ransac, const OclPair *pairs, guint count, double pixel,
                 double threshold)
{
  *ransac = (OclRansac){ .groups = g_new0 (OclPairGroup, count_groups (count)),
                         .rows = g_new0 (guint, count),
                         .pixel = pixel,
                         .threshold = threshold * pixel,
                         .errors = g_new (OclLanes, count_groups (count)),
                         .weights = g_new (OclLanes, count_groups (count)),
                         .random = SEED };

  for (guint i = 0; i < count; i++) {
    if (isfinite (pairs[i].from.x + pairs[i].from.y + pairs[i].to.x + pairs[i].to.y)) {
      guint place = draw (ransac, ransac->count + 1);

      ransac->rows[ransac->count++] = ransac->rows[place];
      ransac->rows[place] = i;
    }
  }
  for (guint i = 0; i < ransac->count; i++) {
    OclPairGroup *group = &ransac->groups[i / OCL_LANES];
    const OclPair *pair = &pairs[ransac->rows[i]];

    group->x[i % OCL_LANES] = (float) pair->from.x;
    group->y[i % OCL_LANES] = (float) pair->from.y;
    group->u[i % OCL_LANES] = (float) pair->to.x;
    group->v[i % OCL_LANES] = (float) pair->to.y;
  }
}

void
ocl_ransac_clear (OclRansac *ransac)
{
  g_clear_pointer (&ransac->groups, g_free);
  g_clear_pointer (&ransac->rows, g_free);
  g_clear_pointer (&ransac->errors, g_free);
  g_clear_pointer (&ransac->weights, g_free);
}

/* Measures the pairs from @first, which starts a group, to before @end. */
static void
measure (OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model, guint first,
         guint end)
{
  guint group = first / OCL_LANES;

  estimator->measure (model, ransac->groups + group, count_groups (end) - group,
                      ransac->errors + group);
  for (guint i = end; i % OCL_LANES; i++)
    ransac->errors[i / OCL_LANES][i % OCL_LANES] = INFINITY;
}

void
ocl_ransac_measure (OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model)
{
  measure (ransac, estimator, model, 0, ransac->count);
}

guint
ocl_ransac_count (const OclRansac *ransac, double limit)
{
  OclLanes squared = ocl_lanes_splat (limit * limit);
  OclLaneMask counts = { 0 };

  for (guint i = 0; i < count_groups (ransac->count); i++)
    counts -= ransac->errors[i] < squared;
  return counts[0] + counts[1] + counts[2] + counts[3];
}

/* Returns the sum of the measured pairs' scores, and sets their weights for the next step. */
static double
weigh (OclRansac *ransac, Loss loss, guint first, guint end)
{
  double width = loss.width * loss.width, cutoff = loss.cutoff * loss.cutoff;
  OclLanes widths = ocl_lanes_splat (width), cutoffs = ocl_lanes_splat (cutoff);
  OclLanes level = ocl_lanes_splat (width / (width + cutoff)), sums = { 0 };

  for (guint i = first / OCL_LANES; i < count_groups (end); i++) {
    OclLanes errors = ransac->errors[i], scores = widths / (widths + errors);

    sums += ocl_lanes_keep (errors < cutoffs, scores - level);
    ransac->weights[i] = ocl_lanes_keep (errors < cutoffs, scores * scores);
  }
  return ocl_lanes_sum (sums);
}

static Loss
get_search_loss (const OclRansac *ransac)
{
  return (Loss){ ransac->threshold / 3, ransac->threshold };
}

/* Returns 0 as soon as @model is three standard deviations short of beating @rival. */
static double
score (OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model, double rival)
{
  double sum = 0, mean = rival / ransac->count;

  for (guint first = 0, end; first < ransac->count; first = end) {
    end = MIN (MAX (2 * first, FIRST_PAIRS), ransac->count);
    measure (ransac, estimator, model, first, end);
    sum += weigh (ransac, get_search_loss (ransac), first, end);
    /* A score lies between 0 and 0.9, which bounds its variance. */
    if (sum < end * mean - 3 * sqrt (end * mean * MAX (0.9 - mean, 0)))
      return 0;
  }
  return sum;
}

/* The problem of fitting a model to the first @pairs. Its cost is minus their score. */
typedef struct {
  OclRansac *ransac;
  const OclEstimator *estimator;
  Loss loss;
  guint pairs;
  gboolean is_measured; /* The errors are those of the next model to be evaluated. */
  OclTangents tangents;
} Refinement;

static double
evaluate (const void *model, void *data)
{
  Refinement *r = data;

  if (!r->is_measured)
    measure (r->ransac, r->estimator, model, 0, r->pairs);
  r->is_measured = FALSE;
  return -weigh (r->ransac, r->loss, 0, r->pairs);
}

static void
linearize (const void *model, void *data, OclLinearSystem *system)
{
  Refinement *r = data;

  r->estimator->parametrize (model, &r->tangents);
  system->size = r->tangents.size;
  r->estimator->linearize (model, r->ransac->groups, r->ransac->weights, count_groups (r->pairs),
                           &r->tangents, system);
}

static void
advance (void *model, void *data, const double *step)
{
  const Refinement *r = data;

  r->estimator->advance (model, &r->tangents, step);
}

/* The first @pairs are measured before and after. */
static void
improve (OclRansac *ransac, const OclEstimator *estimator, Loss loss, guint pairs, int steps,
         OclMotion *model)
{
  static const OclProblem problem = { sizeof (OclMotion), evaluate, linearize, advance };
  Refinement refinement = { ransac, estimator, loss, pairs, .is_measured = TRUE };

  ocl_minimize (&problem, &refinement, steps, LEAST_GAIN, model);
}

static void
draw_sample (OclRansac *ransac, int size, OclPair *sample)
{
  guint drawn[OCL_MAX_SAMPLE];

  for (int i = 0; i < size;) {
    gboolean is_new = TRUE;

    drawn[i] = draw (ransac, ransac->count);
    for (int j = 0; j < i; j++)
      is_new &= drawn[j] != drawn[i];
    if (is_new) {
      sample[i] = ocl_ransac_get_pair (ransac, drawn[i]);
      i++;
    }
  }
}

typedef struct {
  OclMotion model;
  double score, inlier_share;
} Leader;

/* Scores @model on all pairs, and lets it lead if it is the best so far. */
static void
challenge (OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model, Leader *leader)
{
  double result = score (ransac, estimator, model, 0);

  if (result > leader->score) {
    guint inliers = ocl_ransac_count (ransac, ransac->threshold);
    *leader = (Leader){ *model, result, (double) inliers / ransac->count };
  }
}

/* A model from a minimal sample carries that sample's noise, and may miss many of its inliers. A
 * wider loss draws them in, but may also draw in a slow subject, so it gets a try of its own. */
static void
improve_locally (OclRansac *ransac, const OclEstimator *estimator, OclMotion model, Leader *leader)
{
  Loss wide = { ransac->threshold, 3 * ransac->threshold };

  challenge (ransac, estimator, &model, leader);
  guint64 inliers = MAX (ocl_ransac_count (ransac, ransac->threshold), LOCAL_INLIERS);
  guint pairs = ransac->count * (guint64) LOCAL_INLIERS / inliers;

  improve (ransac, estimator, get_search_loss (ransac), pairs, LOCAL_STEPS, &model);
  challenge (ransac, estimator, &model, leader);
  if (ocl_ransac_count (ransac, wide.cutoff) >
      1.05 * ocl_ransac_count (ransac, ransac->threshold)) {
    improve (ransac, estimator, wide, pairs, LOCAL_STEPS, &model);
    improve (ransac, estimator, get_search_loss (ransac), pairs, LOCAL_STEPS, &model);
    challenge (ransac, estimator, &model, leader);
  }
}

static double
raise_to (double base, int exponent)
{
  double power = 1;

  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2)
      power *= base;
  }
  return power;
}

static gboolean
has_searched_enough (const OclEstimator *estimator, int samples, double inlier_share)
{
  double clean = raise_to (inlier_share, estimator->sample_size);

  return samples >= estimator->max_samples ||
         (samples >= estimator->min_samples && raise_to (1 - clean, samples) < MISS_CHANCE);
}

/* Samples compete among themselves, since a raw model would rarely beat an improved one. They come
 * in batches, and only a batch's winner is improved. */
gboolean
ocl_ransac_search (OclRansac *ransac, const OclEstimator *estimator, double least_share,
                   const OclMotion *guess, OclMotion *model)
{
  OclMotion solutions[OCL_MAX_SOLUTIONS] = { 0 };
  Leader leader = { 0 };
  double best_raw = 0;
  int samples = 0;

  if (ransac->count < (guint) estimator->sample_size)
    return FALSE;
  if (guess)
    challenge (ransac, estimator, guess, &leader);
  do {
    OclMotion winner = { 0 };

    for (int end = samples + BATCH; samples < end; samples++) {
      OclPair sample[OCL_MAX_SAMPLE];

      draw_sample (ransac, estimator->sample_size, sample);
      for (int i = estimator->solve (sample, solutions) - 1; i >= 0; i--) {
        double result = score (ransac, estimator, &solutions[i], best_raw);

        if (result > best_raw) {
          best_raw = result;
          winner = solutions[i];
          winner.found = TRUE;
        }
      }
    }
    if (winner.found)
      improve_locally (ransac, estimator, winner, &leader);
  } while (!has_searched_enough (estimator, samples, MAX (leader.inlier_share, least_share)));

  *model = leader.model;
  ocl_ransac_measure (ransac, estimator, model);
  return leader.score > 0;
}

/* The median comes from a bisection, since counting is much faster than sorting. */
double
ocl_ransac_estimate_noise (const OclRansac *ransac, const OclEstimator *estimator)
{
  double low = ransac->threshold / 256, high = ransac->threshold;
  guint inliers = ocl_ransac_count (ransac, high);
  /* The model fits as many pairs as a sample has exactly, whatever the noise. */
  guint rank = (inliers + estimator->sample_size) / 2;

  for (int i = 0; i < 6; i++) {
    double middle = sqrt (low * high);

    if (ocl_ransac_count (ransac, middle) < rank)
      low = middle;
    else
      high = middle;
  }
  /* These are the medians of Gaussian errors in one and in two dimensions. */
  return sqrt (low * high) / (estimator->error_dimensions == 1 ? 0.674 : 1.177);
}

void
ocl_ransac_refine (OclRansac *ransac, const OclEstimator *estimator, OclMotion *model)
{
  double last_width = INFINITY;

  for (int round = 0; round < FINAL_ROUNDS; round++) {
    double width = NOISE_WIDTH * ocl_ransac_estimate_noise (ransac, estimator);
    /* Noise that reaches past the threshold still says where the model is. */
    Loss loss = { width, CLAMP (width, ransac->threshold, 2 * ransac->threshold) };

    if (width > 0.8 * last_width)
      break;
    improve (ransac, estimator, loss, ransac->count, FINAL_STEPS, model);
    last_width = width;
  }
}
