#include "opencl/ops/stabilize/viewlock.h"

/* A picture needs this many points to be worth keeping. */
#define LEAST_POINTS (2 * OCL_MIN_CONSENSUS)
/* With less than this share of its points found, a picture is getting old. */
#define GOOD_SHARE 0.4
/* A new picture is on trial for this many seconds, which shows what stands still in it. It is kept
 * if that leaves it so many times the points that are found of the old one. */
#define TRIAL_TIME 1.0
#define TRIAL_GAIN 1.5
/* Points have stood still if they are within so many units of where the pose puts them. */
#define STILL_DISTANCE 0.5
/* Points within so many pixels of a track share much of its window. */
#define NEAR_DISTANCE 10
/* While the second picture serves, the first is tried after this many seconds. */
#define RETRY_TIME 0.5

typedef struct {
  OclTracker tracker; /* It has no tracks if there is no picture. */
  OclMatrix pose;     /* From the first picture to this one. */
  OclRowShifts wobble;
} Reference;

struct OclViewLock {
  OclQueue *queue;
  Reference first, second, candidate;
  /* The last frame's pose, which may be a guess, and the last one that was measured. */
  OclMatrix pose, measured;
  double candidate_age, first_unused;
};

/* What was found of a reference in a frame. */
typedef struct {
  OclConsensus fit;
  OclMatrix pose;
  gboolean is_good;
  GArray *steps;
  GArray *rows; /* For each step, that of the reference's track. */
} Match;

static void
match_clear (Match *match)
{
  g_clear_pointer (&match->steps, g_array_unref);
  g_clear_pointer (&match->rows, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Match, match_clear)

OclViewLock *
ocl_view_lock_new (OclQueue *queue)
{
  OclViewLock *self = g_new0 (OclViewLock, 1);

  self->queue = queue;
  self->pose = self->measured = OCL_MATRIX_IDENTITY;
  return self;
}

void
ocl_view_lock_free (OclViewLock *self)
{
  ocl_tracker_clear (&self->first.tracker);
  ocl_tracker_clear (&self->second.tracker);
  ocl_tracker_clear (&self->candidate.tracker);
  g_free (self);
}

/* The motion from a frame of the pose @from to one of the pose @to. */
static OclMatrix
get_motion (OclMatrix from, OclMatrix to)
{
  OclMatrix back;

  if (!ocl_matrix_invert (from, &back))
    return OCL_MATRIX_IDENTITY;
  return ocl_matrix_normalize (ocl_matrix_multiply (to, back));
}

/* Makes @reference from the frame whose pose was found last, unless that has too few points. */
static gboolean
keep (OclViewLock *self, const OclLockInput *input, Reference *reference, GError **error)
{
  OclTrackerParams params = { .track = input->picture->params, .min_distance = NEAR_DISTANCE };
  OclTrackerFrame frame = { .pyramid = &input->picture->pyramid };
  g_auto (OclTracker) tracker = { 0 };

  ocl_tracker_clear (&reference->tracker);
  if (input->tracks->count < LEAST_POINTS)
    return TRUE;
  if (!ocl_tracker_follow (&(OclTracker){ 0 }, &tracker, self->queue, &frame, &params, error))
    return FALSE;

  g_autoptr (OclKeypoints) points = ocl_keypoints_new (
      input->tracks->points, input->tracks->count, tracker.tracks->width, tracker.tracks->height);
  for (guint i = 0; i < points->count; i++) {
    OclKeypoint *point = &points->points[i];
    OclPoint small = ocl_matrix_apply (&input->picture->reduce, (OclPoint){ point->x, point->y });

    *point = (OclKeypoint){ .x = (float) small.x, .y = (float) small.y };
  }
  ocl_tracker_start (&tracker, points, &params);
  ocl_tracker_move (&reference->tracker, &tracker);
  reference->pose = self->pose;
  reference->wobble = input->background->wobble.shifts;
  return TRUE;
}

/* Only the background counts. A caption, for one, would be found at its old place for ever. */
static void
list_steps (const Reference *reference, const OclKeypoints *moved, const OclLockInput *input,
            Match *match)
{
  const OclKeypoint *kept = reference->tracker.tracks->points;
  double near = NEAR_DISTANCE << input->picture->halvings;
  guint row = 0;

  match->steps = g_array_sized_new (FALSE, FALSE, sizeof (OclStep), moved->count);
  match->rows = g_array_sized_new (FALSE, FALSE, sizeof (guint), moved->count);
  for (guint i = 0; i < moved->count; i++) {
    const OclKeypoint *track = &moved->points[i];
    OclStep step = { { track->x - track->dx, track->y - track->dy }, { track->x, track->y } };

    while (kept[row].id != track->id)
      row++;
    if (ocl_background_is_covered (input->background, step.to, near))
      continue;
    step = ocl_wobble_straighten (step, &reference->wobble, &input->background->wobble.shifts,
                                  moved->height);
    g_array_append_val (match->steps, step);
    g_array_append_val (match->rows, row);
  }
}

/* Looks for @reference where a frame of the pose @guess would show it. */
static gboolean
find (OclViewLock *self, const Reference *reference, const OclLockInput *input, OclMatrix guess,
      Match *match, GError **error)
{
  const OclReduced *picture = input->picture;
  OclMatrix expected = ocl_matrix_multiply (get_motion (reference->pose, guess), picture->enlarge);
  OclTrackerFrame frame = { .pyramid = &picture->pyramid,
                            .prediction = { .has_homography = TRUE,
                                            .homography =
                                                ocl_matrix_multiply (picture->reduce, expected) } };
  g_auto (OclTracker) next = { 0 };

  if (!reference->tracker.tracks)
    return TRUE;
  if (!ocl_tracker_follow (&reference->tracker, &next, self->queue, &frame,
                           &(OclTrackerParams){ .track = picture->params }, error))
    return FALSE;

  g_autoptr (OclKeypoints) moved = ocl_reduced_enlarge (picture, next.tracks);
  list_steps (reference, moved, input, match);
  match->fit = ocl_find_consensus ((OclStep *) match->steps->data, NULL, match->steps->len,
                                   picture->width, picture->height);
  match->pose = ocl_matrix_normalize (ocl_matrix_multiply (match->fit.matrix, reference->pose));
  match->is_good = match->fit.inliers >= GOOD_SHARE * reference->tracker.tracks->count;
  return TRUE;
}

/* Finds the better of the two kept pictures. */
static gboolean
find_pose (OclViewLock *self, const OclLockInput *input, double interval, Match *match,
           GError **error)
{
  g_auto (Match) first = { 0 };

  if (!find (self, &self->second, input, self->measured, match, error))
    return FALSE;
  self->first_unused += interval;
  if (match->is_good && self->first_unused < RETRY_TIME)
    return TRUE;

  self->first_unused = 0;
  if (!find (self, &self->first, input, self->measured, &first, error))
    return FALSE;
  if (first.is_good || first.fit.inliers > match->fit.inliers) {
    match_clear (match);
    *match = first;
    first = (Match){ 0 };
    ocl_tracker_clear (&self->second.tracker);
  }
  return TRUE;
}

/* Makes the candidate the second picture if it has more points that stood still than @old has
 * found. Without a pose to judge by, those are the points that moved as one. */
static gboolean
judge_candidate (OclViewLock *self, const OclLockInput *input, const Match *old, GError **error)
{
  Reference *candidate = &self->candidate;
  double tolerance = STILL_DISTANCE * ocl_get_unit (input->picture->width, input->picture->height);
  g_auto (Match) match = { 0 };
  guint count = 0;

  if (!find (self, candidate, input, self->pose, &match, error))
    return FALSE;
  if (!match.fit.found)
    return TRUE;

  OclMatrix motion = old->fit.found ? get_motion (candidate->pose, self->pose) : match.fit.matrix;
  guint *rows = (guint *) match.rows->data;
  for (guint i = 0; i < match.steps->len; i++) {
    const OclStep *step = &g_array_index (match.steps, OclStep, i);

    rows[count] = rows[i];
    count += ocl_get_length (ocl_step_get_residual (step, &motion)) < tolerance;
  }
  if (count < MAX (LEAST_POINTS, TRIAL_GAIN * old->fit.inliers))
    return TRUE;

  ocl_tracker_keep (&candidate->tracker,
                    ocl_keypoints_select (candidate->tracker.tracks, rows, count));
  ocl_tracker_clear (&self->second.tracker);
  self->second = *candidate;
  *candidate = (Reference){ 0 };
  self->measured = self->pose;
  return TRUE;
}

static gboolean
renew (OclViewLock *self, const OclLockInput *input, const Match *match, double interval,
       GError **error)
{
  if (match->is_good) {
    ocl_tracker_clear (&self->candidate.tracker);
    return TRUE;
  }
  if (!self->candidate.tracker.tracks) {
    self->candidate_age = 0;
    return keep (self, input, &self->candidate, error);
  }

  self->candidate_age += interval;
  if (self->candidate_age < TRIAL_TIME)
    return TRUE;

  gboolean ok = judge_candidate (self, input, match, error);
  ocl_tracker_clear (&self->candidate.tracker);
  return ok;
}

/* Where no kept picture is found, the tracks carry the pose on, unless they lead far away. */
static OclMatrix
guess_pose (OclMatrix pose, const OclPathFrame *frame, const OclReduced *picture)
{
  OclPoint middle = { picture->width / 2.0, picture->height / 2.0 };

  if (!frame->continues)
    return OCL_MATRIX_IDENTITY;
  pose = ocl_matrix_normalize (ocl_matrix_multiply (frame->motion, pose));

  OclPoint away = ocl_step_get_residual (&(OclStep){ middle, middle }, &pose);
  return fabs (away.x) < middle.x / 2 && fabs (away.y) < middle.y / 2 ? pose : OCL_MATRIX_IDENTITY;
}

gboolean
ocl_view_lock_update (OclViewLock *self, const OclLockInput *input, OclPathFrame *frame,
                      GError **error)
{
  g_auto (Match) match = { 0 };

  if (!self->first.tracker.tracks) {
    frame->has_pose = TRUE;
    frame->pose = self->pose;
    return keep (self, input, &self->first, error);
  }
  if (!find_pose (self, input, frame->interval, &match, error))
    return FALSE;

  if (match.fit.found) {
    frame->continues = frame->has_pose = TRUE;
    frame->motion = get_motion (self->pose, match.pose);
    frame->pose = self->pose = self->measured = match.pose;
  } else {
    self->pose = guess_pose (self->pose, frame, input->picture);
  }
  return renew (self, input, &match, frame->interval, error);
}
