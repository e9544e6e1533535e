#include "opencl/geometry/stabilize/path.h"

#include "opencl/geometry/stabilize/smoothing.h"

#include <math.h>
#include <string.h>

#define N OCL_CORNER_VALUES
/* Beyond the frames that are known, the plan goes on over this many predicted ones. */
#define PREDICTED_FRAMES 16
/* A predicted step returns from the last step to the trend, an average of the steps so far. */
#define TREND_RATE 0.04
#define MOMENTUM 0.75
/* A prediction is uncertain, so each predicted frame has a smaller share of the margin. */
#define MARGIN_DECAY 0.95
/* A locked view that has been out of reach for this many frames is given up for the nearest. */
#define LOCK_PATIENCE 30

G_STATIC_ASSERT (OCL_PATH_MAX_LOOKAHEAD + 1 + PREDICTED_FRAMES <= OCL_SMOOTHING_MAX_FRAMES);

typedef struct {
  gboolean is_cut;
  OclMatrix motion;
} Frame;

/* What a frame leaves for the next. */
typedef struct {
  gboolean exists;
  /* Of the window's corners, from where they are in a window that is centred. */
  OclCorners offsets;

  /* For the smooth mode. */
  OclCorners velocity, trend;
  OclSmoothingPlan plan; /* It starts with the next frame. */

  /* For the lock mode: the offsets of the locked view, which may lie outside the frame. */
  OclCorners anchor;
  int frames_out_of_reach;
} State;

struct OclPath {
  GArray *frames;
  State shown, planned;
};

typedef struct {
  OclPoint half_size;
  OclCorners centred, margins;
} Window;

OclPath *
ocl_path_new (void)
{
  OclPath *path = g_new0 (OclPath, 1);

  path->frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  return path;
}

void
ocl_path_free (OclPath *path)
{
  g_array_unref (path->frames);
  g_free (path);
}

void
ocl_path_push (OclPath *path, const OclMatrix *motion)
{
  Frame frame = { !motion, motion ? *motion : OCL_MATRIX_IDENTITY };
  g_array_append_val (path->frames, frame);
}

void
ocl_path_pop (OclPath *path)
{
  g_array_remove_index (path->frames, 0);
  path->shown = path->planned;
}

/* The corners are those of the pixels' outline, so a window has an area in any frame. It stays
 * within the frame if they do, since it is convex. */
static Window
get_window (const OclPathParams *params)
{
  double half[] = { params->width / 2.0, params->height / 2.0 };
  Window window = { .half_size = { half[0] / params->zoom, half[1] / params->zoom } };

  for (int k = 0; k < N; k++) {
    double reach = half[k % 2] / params->zoom;
    gboolean is_far = k % 2 ? k >= 4 : k % 4 == 2;

    window.centred.v[k] = half[k % 2] - 0.5 + (is_far ? reach : -reach);
    /* The last half pixel keeps the centres of the output's pixels within those of the input's.
     * The limit of a third keeps the window convex. */
    window.margins.v[k] = MIN ((half[k % 2] - 0.5) * (1 - 1 / params->zoom), reach / 3);
  }
  return window;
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
is_cut (const Window *window, const Frame *frame)
{
  OclCorners step = get_step (window, &(OclCorners){ { 0 } }, &frame->motion);
  const double *m = frame->motion.m, *corners = window->centred.v;
  gboolean is_near = TRUE;

  for (int k = 0; k < N; k += 2) {
    double depth = (m[6] * corners[k] + m[7] * corners[k + 1] + m[8]) / m[8];

    is_near &= fabs (step.v[k]) + fabs (step.v[k + 1]) < window->half_size.x + window->half_size.y;
    is_near &= depth > 0.5;
  }
  return frame->is_cut || !is_near;
}

/* Adds the predicted frames after the last known one. */
static void
predict (OclSmoothingProblem *problem, const OclCorners *trend)
{
  for (int end = problem->count + PREDICTED_FRAMES; problem->count < end; problem->count++) {
    int i = problem->count;

    for (int k = 0; k < N; k++) {
      problem->steps[i].v[k] = trend->v[k] + MOMENTUM * (problem->steps[i - 1].v[k] - trend->v[k]);
      problem->margins[i].v[k] = MARGIN_DECAY * problem->margins[i - 1].v[k];
    }
  }
}

static void
plan_smooth (const GArray *frames, const Window *window, State *state)
{
  OclSmoothingProblem problem = { .half_width = window->half_size.x,
                                  .half_height = window->half_size.y,
                                  .has_past = state->exists,
                                  .past_offsets = state->offsets,
                                  .past_velocity = state->velocity };
  OclSmoothingPlan *plan = &state->plan;
  int known = MIN ((int) frames->len, OCL_PATH_MAX_LOOKAHEAD + 1);
  OclCorners trend = state->trend;

  for (int i = 0; i < known; i++) {
    const Frame *frame = &g_array_index (frames, Frame, i);
    const OclCorners *before = i > 0 ? &plan->offsets[i - 1] : &state->offsets;

    if (i > 0 && is_cut (window, frame))
      break;
    if (i > 0 || state->exists)
      problem.steps[i] = get_step (window, before, &frame->motion);
    problem.margins[i] = window->margins;
    problem.count++;
    for (int k = 0; k < N; k++)
      trend.v[k] += TREND_RATE * (problem.steps[i].v[k] - trend.v[k]);
    if (i == 0)
      state->trend = trend;
  }
  if (problem.count == known)
    predict (&problem, &trend);
  ocl_smoothing_solve (&problem, plan);

  for (int k = 0; k < N; k++) {
    if (state->exists)
      state->velocity.v[k] = plan->offsets[0].v[k] - state->offsets.v[k] - problem.steps[0].v[k];
    else if (problem.count > 1)
      state->velocity.v[k] = plan->offsets[1].v[k] - plan->offsets[0].v[k] - problem.steps[1].v[k];
  }
  state->anchor = state->offsets = plan->offsets[0];
  memmove (plan->offsets, plan->offsets + 1, (problem.count - 1) * sizeof (OclCorners));
  memmove (plan->forces, plan->forces + 1, (problem.count - 1) * sizeof (OclCorners));
}

/* Brings @offsets within the margins, by shifting the window where that is enough. Returns whether
 * they were there already. */
static gboolean
confine (const Window *window, OclCorners *offsets)
{
  double middle[2], spread[2], scale = 1;
  gboolean fits = TRUE;

  for (int axis = 0; axis < 2; axis++) {
    double low = INFINITY, high = -INFINITY, margin = window->margins.v[axis];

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
    double room = window->margins.v[k] - scale * spread[k % 2];
    offsets->v[k] = CLAMP (middle[k % 2], -room, room) + scale * (offsets->v[k] - middle[k % 2]);
  }
  return fits;
}

static void
plan_lock (const Frame *frame, const Window *window, State *state)
{
  OclCorners step = get_step (window, &state->anchor, &frame->motion);
  State next = { 0 };
  gboolean is_near = TRUE;

  for (int k = 0; state->exists && k < N; k++) {
    next.anchor.v[k] = state->anchor.v[k] + step.v[k];
    is_near &= fabs (next.anchor.v[k]) < window->half_size.x + window->half_size.y;
  }
  /* The motion says little about a view that lies wholly outside the frame. */
  if (!is_near)
    next.anchor = state->offsets;
  next.offsets = next.anchor;
  if (!confine (window, &next.offsets))
    next.frames_out_of_reach = MIN (state->frames_out_of_reach + 1, LOCK_PATIENCE);
  if (next.frames_out_of_reach == LOCK_PATIENCE)
    next.anchor = next.offsets;
  *state = next;
}

OclMatrix
ocl_path_plan (OclPath *path, const OclPathParams *params)
{
  const Frame *frame = &g_array_index (path->frames, Frame, 0);
  Window window = get_window (params);
  State *state = &path->planned;
  OclPoint from[4], to[4];
  OclMatrix matrix;

  *state = is_cut (&window, frame) ? (State){ 0 } : path->shown;
  if (params->mode == OCL_PATH_LOCK)
    plan_lock (frame, &window, state);
  else
    plan_smooth (path->frames, &window, state);
  state->exists = TRUE;

  for (int i = 0; i < 4; i++) {
    from[i] = (OclPoint){ window.centred.v[2 * i] + state->offsets.v[2 * i],
                          window.centred.v[2 * i + 1] + state->offsets.v[2 * i + 1] };
    to[i] = (OclPoint){ i % 2 ? params->width - 0.5 : -0.5, i < 2 ? -0.5 : params->height - 0.5 };
  }
  ocl_matrix_from_quads (from, to, &matrix);
  return matrix;
}
