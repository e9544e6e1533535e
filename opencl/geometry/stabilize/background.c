#include "opencl/geometry/stabilize/background.h"

/* Lengths count units, and times seconds. */

/* Motion that is quicker than this is shake. A track is calm if it has less shake than so much. */
#define SHAKE_TIME 0.05
#define CALM_SHAKE 0.2
#define PEAK_MEMORY 0.5
/* Less shake than this share of its lag is the unevenness of something that passes. */
#define GLIDING_SHARE 0.15
/* It takes so many calm tracks to show that the camera is steady. The other tracks show that it is
 * not if they have this unity, and this share of the calm ones' support. */
#define LEAST_CALM 4
#define LEAST_UNITY 0.25
#define LEAST_ODDS 0.5
#define EVIDENCE_MEMORY 0.3
/* A track agrees with a motion that explains all but this share of its step, or all but so much. */
#define AGREEMENT_SHARE 0.25
#define AGREEMENT_DISTANCE 0.15
/* A track is at rest if it has lately stayed so near to its mean place. */
#define REST_DISTANCE 0.5
#define REST_MEMORY 0.5
/* A steady camera comes to rest when such tracks have the first share of the calm ones' support,
 * and stays at rest while they have the second. */
#define RESTING_ODDS 0.5
#define LEAST_RESTING_ODDS 0.15

/* A track loses trust if it drifts from the background so many times as far as a typical one. */
#define DRIFT_FACTOR 3
#define LEAST_DRIFT 0.3
#define DRIFT_MEMORY 0.3
#define TRUST_MEMORY 0.1
#define LEAST_VOTE 0.02
/* Trust is forgotten if less than the first share of the tracks have it, or less than the second
 * share for so long. */
#define LEAST_TRUSTED (1.0 / 6)
#define FEW_TRUSTED 0.4
#define PATIENCE 2.0

/* A high-pass filter of a point's position, which leaves its shake. */
typedef struct {
  OclPoint lag, mean_lag; /* Behind a running mean of the position. It grows with the speed. */
  double peak;            /* The shake's size, or an earlier and greater one, which fades. */
} Shake;

typedef struct {
  guint64 id;
  OclStep step;
  Shake shake;
  OclPoint travel; /* From a running mean of its position. */
  double farthest; /* The length of that, or an earlier and greater one, which fades. */
  OclPoint drift;  /* The sum of its steps across the background, which fades. */
  double trust;    /* 0 to 1 */
  gboolean is_calm, is_at_rest;
} History;

/* The tracks that are calm, or those that shake. */
typedef struct {
  guint count;
  OclStep *steps;
  double *votes;
  guint n_gliding; /* Those whose shake is small beside their speed. */
} Group;

static void
group_clear (Group *group)
{
  g_free (group->steps);
  g_free (group->votes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Group, group_clear)

static int
compare_ids (gconstpointer first, gconstpointer second)
{
  guint64 a = ((const History *) first)->id, b = ((const History *) second)->id;
  return (a > b) - (a < b);
}

static void
add_step (Shake *shake, OclPoint step, double rate, double peak_rate)
{
  OclPoint *lag = &shake->lag, *mean = &shake->mean_lag;

  *lag = (OclPoint){ (1 - rate) * lag->x + step.x, (1 - rate) * lag->y + step.y };
  OclPoint quick = { lag->x - mean->x, lag->y - mean->y };
  *mean = (OclPoint){ mean->x + rate * quick.x, mean->y + rate * quick.y };
  shake->peak = MAX ((1 - peak_rate) * shake->peak, (1 - rate) * ocl_get_length (quick));
}

static void
add_travel (History *history, OclPoint step, double kept)
{
  OclPoint *travel = &history->travel;

  *travel = (OclPoint){ kept * travel->x + step.x, kept * travel->y + step.y };
  history->farthest = MAX (kept * history->farthest, ocl_get_length (*travel));
}

/* A new track is taken to have come at an even speed, and to be as calm as the camera. It is not
 * trusted yet. */
static void
update_histories (OclBackground *self, const OclKeypoints *tracks, double interval)
{
  g_autoptr (GArray) earlier = self->histories;
  double rate = ocl_get_rate (interval, SHAKE_TIME),
         peak_rate = ocl_get_rate (interval, PEAK_MEMORY);
  double kept_travel = 1 - ocl_get_rate (interval, REST_MEMORY);
  double unit = ocl_get_unit (tracks->width, tracks->height), calm = CALM_SHAKE * unit;
  gboolean has_shaken = self->motion.found && !self->is_steady, is_sorted = TRUE;
  guint64 last_id = 0;

  self->histories = g_array_sized_new (FALSE, FALSE, sizeof (History), tracks->count);
  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    OclPoint lag = { track->dx / rate, track->dy / rate };
    History history = { .id = track->id,
                        .shake = { lag, lag, has_shaken ? 2 * calm : 0 },
                        .travel = lag };
    guint row;

    if (track->age == 0 || !isfinite (track->x + track->y + track->dx + track->dy))
      continue;
    if (earlier && g_array_binary_search (earlier, &history, compare_ids, &row))
      history = g_array_index (earlier, History, row);
    history.step =
        (OclStep){ { track->x - track->dx, track->y - track->dy }, { track->x, track->y } };
    add_step (&history.shake, (OclPoint){ track->dx, track->dy }, rate, peak_rate);
    add_travel (&history, (OclPoint){ track->dx, track->dy }, kept_travel);
    history.is_calm = history.shake.peak < calm;
    history.is_at_rest = history.farthest < REST_DISTANCE * unit;
    g_array_append_val (self->histories, history);
    is_sorted &= track->id >= last_id;
    last_id = track->id;
  }
  if (!is_sorted)
    g_array_sort (self->histories, compare_ids);
}

static Group
list_group (const GArray *histories, gboolean is_calm, gboolean only_at_rest)
{
  Group group = { .steps = g_new (OclStep, histories->len),
                  .votes = g_new (double, histories->len) };

  for (guint i = 0; i < histories->len; i++) {
    const History *history = &g_array_index (histories, History, i);

    if (history->is_calm != is_calm || (only_at_rest && !history->is_at_rest))
      continue;
    group.steps[group.count] = history->step;
    group.votes[group.count++] = MAX (history->trust, LEAST_VOTE);
    group.n_gliding +=
        history->shake.peak < GLIDING_SHARE * ocl_get_length (history->shake.mean_lag);
  }
  return group;
}

static double
get_trusted_share (const Group *group)
{
  guint trusted = 0;

  for (guint i = 0; i < group->count; i++)
    trusted += group->votes[i] >= 0.5;
  return (double) trusted / MAX (group->count, 1);
}

/* Sets *@is_fresh if trust played no part. */
static OclConsensus
fit_group (const Group *group, const OclKeypoints *tracks, gboolean *is_fresh)
{
  OclConsensus fit = { 0 };

  if (!*is_fresh && get_trusted_share (group) >= LEAST_TRUSTED)
    fit = ocl_find_consensus (group->steps, group->votes, group->count, tracks->width,
                              tracks->height);
  *is_fresh = !fit.found;
  if (fit.found)
    return fit;
  return ocl_find_consensus (group->steps, NULL, group->count, tracks->width, tracks->height);
}

/* The tracks that agree with a motion, and the share of the picture that they are spread over. That
 * counts because a background lies around its subjects. */
typedef struct {
  double count, cover;
} Support;

/* All tracks agree with a @motion of NULL. */
static Support
measure_support (const Group *group, const OclMatrix *motion, const OclKeypoints *tracks)
{
  double least = AGREEMENT_DISTANCE * ocl_get_unit (tracks->width, tracks->height);
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  for (guint i = 0; i < group->count; i++) {
    const OclStep *step = &group->steps[i];
    OclPoint p = step->to, whole = { p.x - step->from.x, p.y - step->from.y };
    double error = motion ? ocl_get_length (ocl_step_get_residual (step, motion)) : 0;

    if (error < MAX (least, AGREEMENT_SHARE * ocl_get_length (whole))) {
      n++;
      x += p.x;
      y += p.y;
      xx += p.x * p.x;
      xy += p.x * p.y;
      yy += p.y * p.y;
    }
  }
  if (n == 0)
    return (Support){ 0 };

  /* This is the area of a rectangle whose points are spread as widely. */
  xy -= x * y / n;
  double area = 12 * sqrt (MAX ((xx - x * x / n) * (yy - y * y / n) - xy * xy, 0)) / n;
  return (Support){ n, MIN (area / tracks->width / tracks->height, 1) };
}

/* A decision stands until the evidence is clearly against it. */
static gboolean
is_steady (OclBackground *self, const Group *calm, const Group *shaking, const OclConsensus *fit,
           const OclKeypoints *tracks, double interval)
{
  Support own = fit->found ? measure_support (shaking, &fit->matrix, tracks) : (Support){ 0 };
  Support rival = measure_support (calm, NULL, tracks);
  /* A passing lorry is no reason to give up a steady camera. */
  double share =
      MAX (own.count - (self->is_steady ? shaking->n_gliding : 0), 0) / MAX (shaking->count, 1);
  double doubt = self->is_steady ? 1 : 0.6;

  /* The means of a new shot start from its first frames, of which those with shake count most. */
  double weight = (shaking->count + 1.0) / (shaking->count + calm->count + 1);
  self->evidence += weight;
  double rate = MAX (ocl_get_rate (interval, EVIDENCE_MEMORY), weight / self->evidence);
  self->unity += rate * (share * share * sqrt (own.cover) - self->unity);
  self->shaking_support += rate * (own.count * own.cover - self->shaking_support);
  self->calm_support += rate * (rival.count * rival.cover - self->calm_support);
  if (calm->count < LEAST_CALM || self->histories->len < OCL_MIN_CONSENSUS)
    return FALSE;
  return self->unity < doubt * LEAST_UNITY ||
         self->shaking_support < doubt * LEAST_ODDS * self->calm_support;
}

/* A subject that sways slowly is calm too, and may have more tracks than a plain background. */
static gboolean
is_at_rest (const OclBackground *self, const Group *calm, const OclKeypoints *tracks)
{
  g_auto (Group) resting = list_group (self->histories, TRUE, TRUE);
  Support own = measure_support (&resting, NULL, tracks),
          all = measure_support (calm, NULL, tracks);
  double odds = self->is_at_rest ? LEAST_RESTING_ODDS : RESTING_ODDS;

  return own.count * own.cover > odds * all.count * all.cover;
}

static void
update_trust (OclBackground *self, const OclRowShifts *earlier, const OclKeypoints *tracks,
              double interval, gboolean is_fresh)
{
  guint count = self->histories->len;
  History *histories = (History *) self->histories->data;
  g_autofree double *drifts = g_new (double, count), *votes = g_new (double, count);
  double kept = is_fresh ? 0 : 1 - ocl_get_rate (interval, DRIFT_MEMORY);
  double rate = is_fresh ? 1 : ocl_get_rate (interval, TRUST_MEMORY), trusted = 0;

  for (guint i = 0; i < count; i++) {
    History *history = &histories[i];
    OclStep step =
        ocl_wobble_straighten (history->step, earlier, &self->wobble.shifts, tracks->height);
    OclPoint residual = ocl_step_get_residual (&step, &self->motion.matrix);

    history->drift =
        (OclPoint){ kept * history->drift.x + residual.x, kept * history->drift.y + residual.y };
    drifts[i] = ocl_get_length (history->drift);
    votes[i] = history->is_calm != self->is_steady ? 0 : is_fresh ? 1 : history->trust;
  }

  double width = MAX (DRIFT_FACTOR * ocl_find_quantile (drifts, votes, count, 0.5),
                      LEAST_DRIFT * ocl_get_unit (tracks->width, tracks->height));
  for (guint i = 0; i < count; i++) {
    histories[i].trust += rate * (ocl_weigh_error (drifts[i], width) - histories[i].trust);
    trusted += histories[i].trust >= 0.5;
  }
  self->outnumbered = is_fresh || trusted >= FEW_TRUSTED * count ? 0 : self->outnumbered + interval;
}

void
ocl_background_follow (OclBackground *self, const OclKeypoints *tracks, double interval,
                       gboolean rolling_shutter)
{
  int width = tracks->width, height = tracks->height;
  OclRowShifts earlier = self->wobble.shifts;
  gboolean is_fresh = self->outnumbered > PATIENCE;

  update_histories (self, tracks, interval);
  g_auto (Group) calm = list_group (self->histories, TRUE, FALSE);
  g_auto (Group) shaking = list_group (self->histories, FALSE, FALSE);

  ocl_wobble_update (&self->wobble, shaking.steps, rolling_shutter ? shaking.count : 0, width,
                     height, interval);
  for (guint i = 0; i < shaking.count; i++)
    shaking.steps[i] =
        ocl_wobble_straighten (shaking.steps[i], &earlier, &self->wobble.shifts, height);
  self->motion = fit_group (&shaking, tracks, &is_fresh);

  self->is_steady = is_steady (self, &calm, &shaking, &self->motion, tracks, interval);
  self->is_at_rest = self->is_steady && is_at_rest (self, &calm, tracks);
  if (self->is_steady) {
    self->wobble.shifts = earlier = (OclRowShifts){ 0 };
    is_fresh = FALSE;
    self->motion = self->is_at_rest ? (OclConsensus){ 0 } : fit_group (&calm, tracks, &is_fresh);
    if (!self->motion.found)
      self->motion = (OclConsensus){ TRUE, OCL_MATRIX_IDENTITY, calm.count };
  }
  if (!self->motion.found) {
    self->wobble.shifts = (OclRowShifts){ 0 };
    return;
  }

  update_trust (self, &earlier, tracks, interval, is_fresh);
}

gboolean
ocl_background_is_covered (const OclBackground *self, OclPoint point, double distance)
{
  for (guint i = 0; i < self->histories->len; i++) {
    const History *history = &g_array_index (self->histories, History, i);
    OclPoint to = history->step.to;
    gboolean covers = self->is_steady ? self->is_at_rest && !history->is_at_rest : history->is_calm;

    if (covers && fabs (to.x - point.x) + fabs (to.y - point.y) < distance)
      return TRUE;
  }
  return FALSE;
}

void
ocl_background_clear (OclBackground *background)
{
  g_clear_pointer (&background->histories, g_array_unref);
  *background = (OclBackground){ 0 };
}
