#include "opencl/geometry/stabilize/wobble.h"

#include "opencl/geometry/math/algebra.h"

#define KNOTS OCL_ROW_KNOTS
/* Each axis has a step at each knot, and the terms in x, xy and x^2 that a homography has. */
#define UNKNOWNS (KNOTS + 3)
#define TERMS 5
#define ROUNDS 3
#define MIN_STEPS (3 * KNOTS)
/* The costs of bending and of any step at all, beside that of the errors of a knot's tracks. */
#define BEND_COST 0.005
#define RIGID_BEND_COST 1e6
#define STEP_COST 1e-4
/* A knot with this share of the usual weight of tracks gets half of its step. */
#define LEAST_WEIGHT 0.02

/* The errors that are compared are those that this share of the tracks stay below. */
#define NEARLY_ALL 0.8
/* The rows count as wobbling if that leaves at most this share of the rigid error, ... */
#define ERROR_RATIO 0.4
/* ... the rigid error is at least so many units, ... */
#define LEAST_ERROR 0.15
/* ... and they sway at this many Hz or more. Parallax and passing things are slower. */
#define LEAST_FREQUENCY 3
/* Anything looks quick as it sets in, so all this must hold for so many seconds. */
#define LEAST_DURATION 0.15

/* In seconds: how long the evidence and the steps are remembered, and how soon a decision acts. */
#define EVIDENCE_MEMORY 0.2
#define SHIFT_MEMORY 0.2
#define GAIN_TIME 0.07
/* No knot is shifted by more than this share of the knots' distance, so rows keep their order. */
#define MAX_SHIFT 0.24

/* A track's step as a sum of a few unknowns, in rising order. */
typedef struct {
  int unknowns[TERMS];
  double factors[TERMS];
  OclPoint step;
} Equation;

typedef struct {
  double x[UNKNOWNS], y[UNKNOWNS];
  double weights[KNOTS]; /* Of the tracks at each knot. Their mean is 1. */
} Solution;

/* x counts half heights from the middle, and so does y. */
static Equation
get_equation (const OclStep *step, int width, int height)
{
  double t, x = (2 * step->to.x + 1 - width) / height, y = (2 * step->to.y + 1 - height) / height;
  int knot = ocl_row_shifts_locate (step->to.y, height, &t);

  return (Equation){ { knot, knot + 1, KNOTS, KNOTS + 1, KNOTS + 2 },
                     { 1 - t, t, x, x * y, x * x },
                     { step->to.x - step->from.x, step->to.y - step->from.y } };
}

static OclPoint
get_residual (const Equation *equation, const Solution *solution)
{
  OclPoint residual = equation->step;

#pragma GCC unroll 5
  for (int j = 0; j < TERMS; j++) {
    residual.x -= equation->factors[j] * solution->x[equation->unknowns[j]];
    residual.y -= equation->factors[j] * solution->y[equation->unknowns[j]];
  }
  return residual;
}

/* Bending is what a parabola does not have, so a high cost leaves about a homography. */
static gboolean
solve (const Equation *restrict equations, const double *restrict weights, guint count,
       double bend_cost, Solution *solution)
{
  static const double bend[] = { 1, -3, 3, -1 };
  double normal[UNKNOWNS][UNKNOWNS] = { { 0 } }, per_knot = 0;

  *solution = (Solution){ 0 };
  for (guint i = 0; i < count; i++) {
    const Equation *e = &equations[i];

#pragma GCC unroll 5
    for (int j = 0; j < TERMS; j++) {
      double factor = weights[i] * e->factors[j];

#pragma GCC unroll 5
      for (int k = 0; k <= j; k++)
        normal[e->unknowns[j]][e->unknowns[k]] += factor * e->factors[k];
      solution->x[e->unknowns[j]] += factor * e->step.x;
      solution->y[e->unknowns[j]] += factor * e->step.y;
    }
    solution->weights[e->unknowns[0]] += weights[i] * e->factors[0];
    solution->weights[e->unknowns[1]] += weights[i] * e->factors[1];
    per_knot += weights[i] / KNOTS;
  }
  for (int k = 0; k < KNOTS; k++)
    solution->weights[k] /= per_knot;
  for (int first = 0; first + 3 < KNOTS; first++) {
    for (int j = 0; j < 4; j++) {
      for (int k = 0; k <= j; k++)
        normal[first + j][first + k] += bend_cost * per_knot * bend[j] * bend[k];
    }
  }
  for (int j = 0; j < UNKNOWNS; j++)
    normal[j][j] += STEP_COST * per_knot;
  if (!ocl_solve_cholesky (&normal[0][0], solution->x, UNKNOWNS))
    return FALSE;
  ocl_solve_cholesky_again (&normal[0][0], solution->y, UNKNOWNS);
  return TRUE;
}

/* Iteratively reweighted least squares. Returns the error that nearly all tracks stay below, or 0
 * if there is no solution. */
static double
fit (const Equation *equations, guint count, double bend_cost, Solution *solution)
{
  g_autofree double *errors = g_new0 (double, count), *weights = g_new (double, count);

  for (int round = 0; round < ROUNDS; round++) {
    double loss_width = round > 0 ? 3 * ocl_find_quantile (errors, NULL, count, 0.5) : 1;

    for (guint i = 0; i < count; i++)
      weights[i] = ocl_weigh_error (errors[i], loss_width);
    if (!solve (equations, weights, count, bend_cost, solution))
      return 0;
    for (guint i = 0; i < count; i++)
      errors[i] = ocl_get_length (get_residual (&equations[i], solution));
  }
  return ocl_find_quantile (errors, NULL, count, NEARLY_ALL);
}

/* The part of the rows' steps that no homography has. A homography shifts, shears and stretches
 * them, and its keystone, which is the term xy of x, adds as much of y^2 to y. Rows without tracks
 * get no step, since theirs would be a guess. */
static OclRowShifts
remove_homography (const Solution *solution)
{
  double shares[KNOTS], heights[KNOTS], total = 0, middle = 0, inertia = 0;
  OclPoint mean = { 0, 0 }, moment = { 0, 0 };
  OclRowShifts rows;

  for (int k = 0; k < KNOTS; k++) {
    shares[k] = solution->weights[k] / (solution->weights[k] + LEAST_WEIGHT);
    heights[k] = 2.0 * k / (KNOTS - 1) - 1;
    rows.knots[k] = (OclPoint){ solution->x[k],
                                solution->y[k] - solution->x[KNOTS + 1] * heights[k] * heights[k] };
    total += shares[k];
    middle += shares[k] * heights[k];
  }
  for (int k = 0; k < KNOTS; k++) {
    OclPoint step = { shares[k] * rows.knots[k].x, shares[k] * rows.knots[k].y };
    double y = heights[k] -= middle / total;

    mean = (OclPoint){ mean.x + step.x / total, mean.y + step.y / total };
    moment = (OclPoint){ moment.x + step.x * y, moment.y + step.y * y };
    inertia += shares[k] * y * y;
  }
  for (int k = 0; k < KNOTS; k++) {
    OclPoint *step = &rows.knots[k];

    step->x = shares[k] * (step->x - mean.x - moment.x / inertia * heights[k]);
    step->y = shares[k] * (step->y - mean.y - moment.y / inertia * heights[k]);
  }
  return rows;
}

/* Sets the rows' steps and the errors with and without them, or leaves them if a rigid picture
 * explains the tracks. */
static void
measure (const OclStep *steps, guint count, int width, int height, OclRowShifts *rows,
         double *rigid_error, double *flexible_error)
{
  g_autofree Equation *equations = g_new (Equation, count);
  Solution solution;

  for (guint i = 0; i < count; i++)
    equations[i] = get_equation (&steps[i], width, height);

  double rigid = fit (equations, count, RIGID_BEND_COST, &solution);
  if (rigid < LEAST_ERROR * ocl_get_unit (width, height))
    return;

  double flexible = fit (equations, count, BEND_COST, &solution);
  if (flexible == 0)
    return;
  *rows = remove_homography (&solution);
  *rigid_error = rigid;
  *flexible_error = flexible;
}

static gboolean
is_wobbling (const OclWobble *wobble, double unit)
{
  double least_frequency = 2 * G_PI * LEAST_FREQUENCY;

  if (wobble->rigid_error < LEAST_ERROR * unit)
    return FALSE;
  return wobble->flexible_error < ERROR_RATIO * wobble->rigid_error &&
         wobble->speed_energy > least_frequency * least_frequency * wobble->sum_energy;
}

/* A shift that has faded to nothing becomes 0, which spares the warp its work. */
static double
limit (double shift, double most)
{
  return fabs (shift) < 1e-3 ? 0 : CLAMP (shift, -most, most);
}

void
ocl_wobble_update (OclWobble *wobble, const OclStep *steps, guint count, int width, int height,
                   double interval)
{
  double kept = 1 - ocl_get_rate (interval, SHIFT_MEMORY), spacing = height / (KNOTS - 1.0);
  double rigid_error = 0, flexible_error = 0, speed_energy = 0, sum_energy = 0;
  OclRowShifts rows = { 0 };

  if (count >= MIN_STEPS)
    measure (steps, count, width, height, &rows, &rigid_error, &flexible_error);
  for (int k = 0; k < KNOTS; k++) {
    OclPoint step = rows.knots[k], *sum = &wobble->sum.knots[k];

    *sum = (OclPoint){ kept * sum->x + step.x, kept * sum->y + step.y };
    speed_energy += (step.x * step.x + step.y * step.y) / (interval * interval);
    sum_energy += sum->x * sum->x + sum->y * sum->y;
  }

  double rate = ocl_get_rate (interval, EVIDENCE_MEMORY);
  wobble->rigid_error += rate * (rigid_error - wobble->rigid_error);
  wobble->flexible_error += rate * (flexible_error - wobble->flexible_error);
  wobble->speed_energy += rate * (speed_energy - wobble->speed_energy);
  wobble->sum_energy += rate * (sum_energy - wobble->sum_energy);
  wobble->duration =
      is_wobbling (wobble, ocl_get_unit (width, height)) ? wobble->duration + interval : 0;
  wobble->gain +=
      ocl_get_rate (interval, GAIN_TIME) * ((wobble->duration > LEAST_DURATION) - wobble->gain);

  for (int k = 0; k < KNOTS; k++) {
    OclPoint sum = wobble->sum.knots[k];

    wobble->shifts.knots[k] = (OclPoint){ limit (wobble->gain * sum.x, spacing),
                                          limit (wobble->gain * sum.y, MAX_SHIFT * spacing) };
  }
}
