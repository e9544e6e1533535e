#include "opencl/geometry/stabilize/path.h"

#include "opencl/geometry/stabilize/consensus.h"
#include "opencl/geometry/stabilize/smoothing.h"

#include <string.h>

/* Times are in seconds. */

#define N OCL_CORNER_VALUES
/* Beyond the frames that are known, the plan goes on over this many predicted ones. */
#define PREDICTED_FRAMES 16
#define PREDICTED_INTERVAL (1.0 / 30)
/* The memories of three running means of the scene's velocity. The predicted velocity returns from
 * the quick one to the trend within the momentum's time. */
#define QUICK_MEMORY 0.05
#define SLOW_MEMORY 0.3
#define TREND_MEMORY 1.5
#define MOMENTUM 0.06
/* A prediction is uncertain, so each predicted frame has a smaller share of the margin. */
#define MARGIN_DECAY 0.95
/* The wobble may take up this share of the margin. */
#define WOBBLE_SHARE 0.75
/* A locked view that has been out of reach for so long is given up for the nearest. When it has
 * been within reach again for as long, the view glides back. */
#define LOCK_PATIENCE 1.0
#define GLIDE_TIME 0.3

G_STATIC_ASSERT (OCL_PATH_MAX_LOOKAHEAD + 1 + PREDICTED_FRAMES <= OCL_SMOOTHING_MAX_FRAMES);

/* Running means of the scene's velocity, with ever longer memories. */
typedef struct {
  OclCorners quick, slow, trend;
} Course;

/* What a frame leaves for the next. */
typedef struct {
  OclSmoothingPast past;
  double shake;

  /* For the smooth mode. */
  Course course;
  OclSmoothingPlan plan; /* It starts with the next frame. */

  /* For the lock mode: the offsets of the held view, which may lie outside the frame; for how long
   * it has; and for how long the locked picture has been within reach. */
  OclCorners anchor;
  double time_out_of_reach, time_at_home;
  gboolean has_pose;
} State;

struct OclPath {
  State shown, planned;
};

typedef struct {
  OclPoint half_size;
  OclCorners centred, margins;
} Window;

OclPath *
ocl_path_new (void)
{
  return g_new0 (OclPath, 1);
}

void
ocl_path_free (OclPath *path)
{
  g_free (path);
}

double
ocl_path_get_shake (const OclPath *path)
{
  return path->planned.shake;
}

void
ocl_path_advance (OclPath *path)
{
  path->shown = path->planned;
}

/* The corners are those of the pixels' outline, so a window has an area in any frame. It stays
 * within the frame if they do, since it is convex. */
static Window
get_window (const OclPathParams *params)
{
  double scale = params->zoom * MAX ((double) params->out_width / params->width,
                                     (double) params->out_height / params->height);
  double half[] = { params->width / 2.0, params->height / 2.0 };
  double reach[] = { params->out_width / (2 * scale), params->out_height / (2 * scale) };
  Window window = { .half_size = { reach[0], reach[1] } };

  for (int k = 0; k < N; k++) {
    int axis = k % 2;
    gboolean is_far = axis ? k >= 4 : k % 4 == 2;
    /* The last half pixel keeps the centres of the output's pixels within those of the input's. */
    double room = (half[axis] - 0.5) * MAX (1 - reach[axis] / half[axis], 0);

    window.centred.v[k] = half[axis] - 0.5 + (is_far ? reach[axis] : -reach[axis]);
    /* The limit of a third keeps the window convex. */
    window.margins.v[k] = MIN (room, reach[axis] / 3);
  }
  return window;
}

/* Takes the room for straightening the frame's rows out of the window's margins. Returns the share
 * of the wobble that there is room for. */
static double
reserve_for_wobble (const OclPathFrame *frame, OclCorners *margins)
{
  OclPoint largest = ocl_row_shifts_get_reach (&frame->wobble);
  double reach[] = { largest.x, largest.y }, share = 1;

  for (int axis = 0; axis < 2; axis++) {
    if (reach[axis] > 0)
      share = MIN (share, WOBBLE_SHARE * margins->v[axis] / reach[axis]);
  }
  for (int k = 0; k < N; k++)
    margins->v[k] -= share * reach[k % 2];
  return share;
}

/* How far @motion moves the scene at the corners of a window with these @offsets. */
static OclCorners
get_step (const Window *window, const OclCorners *offsets, const OclMatrix *motion)
{
  OclCorners step;

  for (int k = 0; k < N; k += 2) {
    OclPoint from = { window->centred.v[k] + offsets->v[k],
                      window->centred.v[k + 1] + offsets->v[k + 1] };
    OclPoint to = ocl_matrix_apply (motion, from);

    step.v[k] = to.x - from.x;
    step.v[k + 1] = to.y - from.y;
  }
  return step;
}

/* A motion that throws a corner far out of the picture, or to the horizon, leaves nothing to hold
 * on to. */
static gboolean
is_near (const Window *window, const OclMatrix *motion)
{
  OclCorners step = get_step (window, &(OclCorners){ { 0 } }, motion);
  const double *m = motion->m, *corners = window->centred.v;
  gboolean is_near = TRUE;

  for (int k = 0; k < N; k += 2) {
    double depth = (m[6] * corners[k] + m[7] * corners[k + 1] + m[8]) / m[8];

    is_near &= fabs (step.v[k]) + fabs (step.v[k + 1]) < window->half_size.x + window->half_size.y;
    is_near &= depth > 0.5;
  }
  return is_near;
}

static gboolean
is_cut (const Window *window, const OclPathFrame *frame)
{
  return !frame->continues || !is_near (window, &frame->motion);
}

static void
follow_course (Course *course, const OclSmoothingFrame *frame)
{
  double quick = ocl_get_rate (frame->interval, QUICK_MEMORY);
  double slow = ocl_get_rate (frame->interval, SLOW_MEMORY);
  double trend = ocl_get_rate (frame->interval, TREND_MEMORY);

  for (int k = 0; k < N; k++) {
    double velocity = frame->step.v[k] / frame->interval;

    course->quick.v[k] += quick * (velocity - course->quick.v[k]);
    course->slow.v[k] += slow * (velocity - course->slow.v[k]);
    course->trend.v[k] += trend * (velocity - course->trend.v[k]);
  }
}

/* A pan that slows down is expected to go on slowing down. Otherwise the view would run on after
 * the pan has stopped, and then swing back. */
static double
get_trend (const Course *course, int k)
{
  double most = 2 * course->quick.v[k] - course->slow.v[k];
  return CLAMP (course->trend.v[k], MIN (most, 0), MAX (most, 0));
}

/* Adds the predicted frames after the last known one. */
static void
predict (OclSmoothingProblem *problem, const Window *window, const Course *course)
{
  double kept = 1 - ocl_get_rate (PREDICTED_INTERVAL, MOMENTUM), momentum = 1, share = 1;

  for (int n = 0; n < PREDICTED_FRAMES; n++) {
    OclSmoothingFrame *frame = &problem->frames[problem->count++];

    momentum *= kept;
    share *= MARGIN_DECAY;
    frame->interval = PREDICTED_INTERVAL;
    for (int k = 0; k < N; k++) {
      double trend = get_trend (course, k);

      frame->step.v[k] = PREDICTED_INTERVAL * (trend + momentum * (course->quick.v[k] - trend));
      frame->margins.v[k] = share * window->margins.v[k];
    }
  }
}

static OclCorners
plan_smooth (const GArray *frames, const Window *window, double smoothness, State *state)
{
  OclSmoothingProblem problem = { .half_width = window->half_size.x,
                                  .half_height = window->half_size.y,
                                  .smoothness = smoothness,
                                  .past = state->past };
  OclSmoothingPlan *plan = &state->plan;
  int known = MIN ((int) frames->len, OCL_PATH_MAX_LOOKAHEAD + 1);
  Course course = state->course;

  for (int i = 0; i < known; i++) {
    const OclPathFrame *frame = &g_array_index (frames, OclPathFrame, i);
    const OclCorners *before = i > 0 ? &plan->offsets[i - 1] : &state->past.offsets;

    if (i > 0 && is_cut (window, frame))
      break;

    OclSmoothingFrame *next = &problem.frames[problem.count++];
    *next = (OclSmoothingFrame){ .interval = frame->interval, .margins = window->margins };
    reserve_for_wobble (frame, &next->margins);
    if (i > 0 || state->past.count > 0)
      next->step = get_step (window, before, &frame->motion);
    follow_course (&course, next);
    if (i == 0)
      state->course = course;
  }
  if (problem.count == known)
    predict (&problem, window, &course);
  ocl_smoothing_solve (&problem, plan);

  OclCorners offsets = plan->offsets[0];
  memmove (plan->offsets, plan->offsets + 1, (problem.count - 1) * sizeof (OclCorners));
  memmove (plan->forces, plan->forces + 1, (problem.count - 1) * sizeof (OclCorners));
  state->anchor = offsets;
  return offsets;
}

/* Brings @offsets within the margins, by shifting the window where that is enough. Returns whether
 * they were there already. */
static gboolean
confine (const OclCorners *margins, OclCorners *offsets)
{
  double middle[2], spread[2], scale = 1;
  gboolean fits = TRUE;

  for (int axis = 0; axis < 2; axis++) {
    double low = INFINITY, high = -INFINITY, margin = margins->v[axis];

    for (int k = axis; k < N; k += 2) {
      low = MIN (low, offsets->v[k]);
      high = MAX (high, offsets->v[k]);
    }
    middle[axis] = (high + low) / 2;
    spread[axis] = (high - low) / 2;
    if (spread[axis] > margin)
      scale = MIN (scale, margin / spread[axis]);
    fits &= low >= -margin && high <= margin;
  }
  for (int k = 0; k < N; k++) {
    double room = margins->v[k] - scale * spread[k % 2];
    offsets->v[k] = CLAMP (middle[k % 2], -room, room) + scale * (offsets->v[k] - middle[k % 2]);
  }
  return fits;
}

/* Draws the held view to the middle of the locked picture, if that is within reach. */
static void
return_home (const OclPathFrame *frame, const Window *window, State *state)
{
  gboolean is_found_again = !state->has_pose;

  state->has_pose = frame->has_pose;
  if (!frame->has_pose || !is_near (window, &frame->pose)) {
    state->time_at_home = 0;
    return;
  }

  OclCorners home = get_step (window, &(OclCorners){ { 0 } }, &frame->pose), confined = home;
  if (!confine (&window->margins, &confined)) {
    state->time_at_home = 0;
    return;
  }
  state->time_at_home += frame->interval;
  if (!is_found_again && state->time_at_home < LOCK_PATIENCE)
    return;

  double rate = is_found_again ? 1 : ocl_get_rate (frame->interval, GLIDE_TIME);
  for (int k = 0; k < N; k++)
    state->anchor.v[k] += rate * (home.v[k] - state->anchor.v[k]);
}

static OclCorners
plan_lock (const OclPathFrame *frame, const Window *window, State *state)
{
  OclCorners margins = window->margins;

  if (state->past.count > 0) {
    OclCorners step = get_step (window, &state->anchor, &frame->motion);
    gboolean is_in_sight = TRUE;

    for (int k = 0; k < N; k++) {
      state->anchor.v[k] += step.v[k];
      is_in_sight &= fabs (state->anchor.v[k]) < window->half_size.x + window->half_size.y;
    }
    /* The motion says little about a view that lies wholly outside the frame. */
    if (!is_in_sight)
      state->anchor = state->past.offsets;
  }
  return_home (frame, window, state);

  OclCorners offsets = state->anchor;
  reserve_for_wobble (frame, &margins);
  state->time_out_of_reach =
      confine (&margins, &offsets) ? 0 : state->time_out_of_reach + frame->interval;
  if (state->time_out_of_reach >= LOCK_PATIENCE)
    state->anchor = offsets;
  return offsets;
}

/* Makes the frame, with the window at these @offsets, the past of the next. */
static void
update_past (State *state, const OclPathFrame *frame, const Window *window,
             const OclCorners *offsets)
{
  OclSmoothingPast *past = &state->past;
  double squares = 0;

  if (past->count > 0) {
    OclCorners step = get_step (window, &past->offsets, &frame->motion);

    for (int k = 0; k < N; k++) {
      double velocity = (offsets->v[k] - past->offsets.v[k] - step.v[k]) / frame->interval;

      squares += (velocity - past->velocity.v[k]) * (velocity - past->velocity.v[k]);
      past->velocity.v[k] = velocity;
    }
  }
  state->shake = past->count == 2 ? sqrt (squares / 4) : 0;
  past->count = MIN (past->count + 1, 2);
  past->offsets = *offsets;
  past->interval = frame->interval;
}

/* Each row of the output takes the shift of the frame's row that its middle shows. */
static void
straighten_rows (OclMapping *mapping, const OclPathFrame *frame, const Window *window, int height)
{
  OclCorners margins = window->margins;
  double factor = reserve_for_wobble (frame, &margins) * mapping->width / (2 * window->half_size.x);
  OclRowShifts shifts;

  for (int k = 0; k < OCL_ROW_KNOTS; k++) {
    OclPoint middle = { (mapping->width - 1) / 2.0,
                        k * mapping->height / (OCL_ROW_KNOTS - 1.0) - 0.5 };
    double row = ocl_matrix_apply (&mapping->inverse, middle).y;
    /* The shifts are known by the rows as they were recorded. */
    double recorded = row + ocl_row_shifts_get (&frame->wobble, row, height).y;
    OclPoint shift = ocl_row_shifts_get (&frame->wobble, recorded, height);

    shifts.knots[k] = (OclPoint){ factor * shift.x, factor * shift.y };
  }
  ocl_mapping_shift_rows (mapping, &shifts);
}

OclMapping
ocl_path_plan (OclPath *path, const GArray *frames, const OclPathParams *params)
{
  const OclPathFrame *frame = &g_array_index (frames, OclPathFrame, 0);
  Window window = get_window (params);
  State *state = &path->planned;
  OclPoint from[4], to[4];
  OclMatrix matrix;
  OclMapping mapping;

  *state = is_cut (&window, frame) ? (State){ 0 } : path->shown;
  OclCorners offsets = params->mode == OCL_PATH_LOCK
                           ? plan_lock (frame, &window, state)
                           : plan_smooth (frames, &window, params->smoothness, state);
  update_past (state, frame, &window, &offsets);

  for (int i = 0; i < 4; i++) {
    from[i] = (OclPoint){ window.centred.v[2 * i] + offsets.v[2 * i],
                          window.centred.v[2 * i + 1] + offsets.v[2 * i + 1] };
    to[i] = (OclPoint){ i % 2 ? params->out_width - 0.5 : -0.5,
                        i < 2 ? -0.5 : params->out_height - 0.5 };
  }
  ocl_matrix_from_quads (from, to, &matrix);
  ocl_mapping_from_matrix (&mapping, matrix, params->out_width, params->out_height);
  straighten_rows (&mapping, frame, &window, params->height);
  return mapping;
}
