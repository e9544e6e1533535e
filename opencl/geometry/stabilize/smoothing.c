/* The alternating direction method of multipliers (ADMM). The cost falls apart into one banded
 * system for each mode of the window's motion, and the margins into one clamp for each corner, so
 * the method takes turns at the two. */
#include "opencl/geometry/stabilize/smoothing.h"

#include <math.h>

#define N OCL_CORNER_VALUES
#define MAX_FRAMES OCL_SMOOTHING_MAX_FRAMES
/* Each plan starts from that of the frame before, so it needs few iterations. */
#define ITERATIONS 24
/* ADMM's own parameters, which change only how fast it converges. */
#define PENALTY 4000.0
#define RELAXATION 1.7

/* A speed costs as much as the acceleration that reaches it in this many seconds, so the view rests
 * when it can. The time is at most the given share of the smoothness, or the view would swing. */
#define SPEED_TIME 0.15
#define SPEED_SHARE 0.05

/* The modes that distort the picture are held much more firmly than the shifts. For each mode, this
 * is the longest period of motion that it takes out, as a share of the smoothness and in seconds.
 */
static const struct {
  double share, longest;
} periods[N] = { { 1, INFINITY }, { 1, INFINITY }, { 0.5, INFINITY }, { 1, 0.6 },
                 { 1, 0.55 },     { 1, 0.55 },     { 1, 0.55 },       { 1, 0.55 } };

/* The modes are two shifts, a rotation, a zoom, a stretch, a shear and two keystones. They are
 * orthonormal, so the inverse is the transpose. */
static void
get_modes (double half_width, double half_height, OclCorners modes[N], OclCorners inverse[N])
{
  double length = 2 * sqrt (half_width * half_width + half_height * half_height);
  double w = half_width / length, h = half_height / length;

  for (int corner = 0; corner < 4; corner++) {
    double x = corner % 2 ? 1 : -1, y = corner < 2 ? -1 : 1;
    double moves[N][2] = {
      { 0.5, 0 },        { 0, 0.5 },       { -y * h, x * w }, { x * w, y * h },
      { x * h, -y * w }, { y * w, x * h }, { x * y / 2, 0 },  { 0, x * y / 2 }
    };

    for (int m = 0; m < N; m++) {
      for (int axis = 0; axis < 2; axis++)
        modes[m].v[2 * corner + axis] = inverse[2 * corner + axis].v[m] = moves[m][axis];
    }
  }
}

/* The sum of the @columns, each times its factor. */
static inline OclCorners
combine (const OclCorners columns[N], const OclCorners *factors)
{
  OclCorners sum = { { 0 } };

  for (int j = 0; j < N; j++) {
#pragma GCC unroll 8
    for (int i = 0; i < N; i++)
      sum.v[i] += columns[j].v[i] * factors->v[j];
  }
  return sum;
}

/* For each mode, a symmetric matrix with five diagonals and its right-hand side. The rows start at
 * index 2, and two rows of zeros follow them, so that no loop has a special case at its ends. */
typedef struct {
  OclCorners diagonal, left, far_left, right_side;
} Row;

/* The sum of the offsets of a frame and the two before it, each times its factor, and a constant.
 */
typedef struct {
  double factors[3];
  OclCorners constant;
} Term;

/* The velocity across the scene on the way to frame @i, in each mode. */
static Term
get_velocity (const OclSmoothingProblem *problem, const OclCorners to_modes[N], int i)
{
  double rate = 1 / problem->frames[i].interval;
  OclCorners known = problem->frames[i].step;

  for (int k = 0; k < N; k++)
    known.v[k] = -rate * (known.v[k] + (i == 0 ? problem->past.offsets.v[k] : 0));
  return (Term){ { rate, i == 0 ? 0 : -rate }, combine (to_modes, &known) };
}

/* Adds @weight times the square of @term to the cost. */
static void
add_square (Row *row, const Term *term, double weight)
{
  const double *f = term->factors;

  for (int m = 0; m < N; m++) {
    for (int back = 0; back < 3; back++) {
      row[-back].diagonal.v[m] += weight * f[back] * f[back];
      row[-back].right_side.v[m] -= weight * f[back] * term->constant.v[m];
    }
    row[0].left.v[m] += weight * f[0] * f[1];
    row[-1].left.v[m] += weight * f[1] * f[2];
    row[0].far_left.v[m] += weight * f[0] * f[2];
  }
}

/* The cost of an offset with which half of a sway of the mode's period is taken out. */
static OclCorners
get_pulls (double smoothness, double speed_cost)
{
  OclCorners pulls;

  for (int m = 0; m < N; m++) {
    double frequency = 2 * G_PI / MIN (periods[m].share * smoothness, periods[m].longest);
    pulls.v[m] = frequency * frequency * (frequency * frequency + speed_cost);
  }
  return pulls;
}

static void
write_rows (const OclSmoothingProblem *problem, const OclCorners to_modes[N], Row *rows)
{
  double speed_time = MIN (SPEED_TIME, SPEED_SHARE * problem->smoothness);
  double speed_cost = 1 / (speed_time * speed_time), last_interval = problem->past.interval;
  OclCorners pulls = get_pulls (problem->smoothness, speed_cost);
  Term last = { .constant = combine (to_modes, &problem->past.velocity) };

  for (int i = 0; i < problem->count; i++) {
    double interval = problem->frames[i].interval;
    int frames_before = problem->past.count + i;
    Term velocity = get_velocity (problem, to_modes, i), change = velocity;

    change.factors[1] -= last.factors[0];
    change.factors[2] -= last.factors[1];
    for (int m = 0; m < N; m++) {
      change.constant.v[m] -= last.constant.v[m];
      rows[i].diagonal.v[m] += (pulls.v[m] + PENALTY) * interval;
    }
    if (frames_before >= 1)
      add_square (&rows[i], &velocity, speed_cost * interval);
    if (frames_before >= 2)
      add_square (&rows[i], &change, 2 / (interval + last_interval));
    last = velocity;
    last_interval = interval;
  }
}

/* Replaces the matrices with their factors L D L', and keeps the reciprocal of D. */
static void
factorize (Row *rows, int count)
{
  for (int i = 0; i < count; i++) {
    for (int m = 0; m < N; m++) {
      double far = rows[i].far_left.v[m], near = rows[i].left.v[m] - far * rows[i - 1].left.v[m];

      rows[i].far_left.v[m] = far * rows[i - 2].diagonal.v[m];
      rows[i].left.v[m] = near * rows[i - 1].diagonal.v[m];
      rows[i].diagonal.v[m] =
          1 / (rows[i].diagonal.v[m] - far * rows[i].far_left.v[m] - near * rows[i].left.v[m]);
    }
  }
}

/* Solves for the rows' right-hand sides plus @x, in place. @x is padded as the rows are. */
static void
substitute (const Row *restrict rows, int count, OclCorners *restrict x)
{
  for (int i = 0; i < count; i++) {
    for (int m = 0; m < N; m++)
      x[i].v[m] += rows[i].right_side.v[m] - rows[i].left.v[m] * x[i - 1].v[m] -
                   rows[i].far_left.v[m] * x[i - 2].v[m];
  }
  for (int i = count - 1; i >= 0; i--) {
    for (int m = 0; m < N; m++)
      x[i].v[m] = x[i].v[m] * rows[i].diagonal.v[m] - rows[i + 1].left.v[m] * x[i + 1].v[m] -
                  rows[i + 2].far_left.v[m] * x[i + 2].v[m];
  }
}

void
ocl_smoothing_solve (const OclSmoothingProblem *problem, OclSmoothingPlan *plan)
{
  Row padded_rows[MAX_FRAMES + 4] = { 0 }, *rows = padded_rows + 2;
  OclCorners padded_free[MAX_FRAMES + 4] = { 0 }, *unbounded = padded_free + 2;
  OclCorners to_corners[N], to_modes[N];

  get_modes (problem->half_width, problem->half_height, to_corners, to_modes);
  write_rows (problem, to_modes, rows);
  factorize (rows, problem->count);

  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    for (int i = 0; i < problem->count; i++) {
      OclCorners pull;

      for (int k = 0; k < N; k++)
        pull.v[k] =
            PENALTY * problem->frames[i].interval * (plan->offsets[i].v[k] - plan->forces[i].v[k]);
      unbounded[i] = combine (to_modes, &pull);
    }
    substitute (rows, problem->count, unbounded);
    for (int i = 0; i < problem->count; i++) {
      OclCorners offsets = combine (to_corners, &unbounded[i]);

      for (int k = 0; k < N; k++) {
        double margin = problem->frames[i].margins.v[k];
        double wanted = RELAXATION * offsets.v[k] + (1 - RELAXATION) * plan->offsets[i].v[k] +
                        plan->forces[i].v[k];
        double allowed = wanted < margin ? wanted : margin;

        allowed = allowed > -margin ? allowed : -margin;
        plan->offsets[i].v[k] = allowed;
        plan->forces[i].v[k] = wanted - allowed;
      }
    }
  }
}
