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
#define PENALTY 0.01
#define RELAXATION 1.7

/* What an offset costs in each mode, beside an acceleration of the same size. It draws the window
 * back to the centre. The modes that distort the picture are held much more firmly. */
static const double pulls[N] = { 0.0001, 0.0001, 0.0005, 0.02, 0.03, 0.03, 0.03, 0.03 };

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

/* Adds the square of offset[i] - 2 offset[i - 1] + offset[i - 2] - @target, in which the offsets
 * before the first are taken as zeros. */
static void
add_acceleration (Row *rows, int i, int m, double target)
{
  static const double factors[] = { 1, -2, 1 };

  for (int back = 0; back <= MIN (i, 2); back++) {
    Row *row = &rows[i - back];

    row->diagonal.v[m] += factors[back] * factors[back];
    row->right_side.v[m] += factors[back] * target;
    if (back < MIN (i, 2))
      row->left.v[m] += factors[back] * factors[back + 1];
  }
  if (i >= 2)
    rows[i].far_left.v[m] += 1;
}

static void
write_rows (const OclSmoothingProblem *problem, const OclCorners to_modes[N], Row *rows)
{
  for (int i = problem->has_past ? 0 : 2; i < problem->count; i++) {
    OclCorners target = problem->steps[i];

    for (int k = 0; k < N; k++) {
      double past = problem->past_offsets.v[k];

      if (i == 0)
        target.v[k] += past + problem->past_velocity.v[k];
      else
        target.v[k] -= problem->steps[i - 1].v[k] + (i == 1 ? past : 0);
    }
    target = combine (to_modes, &target);
    for (int m = 0; m < N; m++)
      add_acceleration (rows, i, m, target.v[m]);
  }
  for (int i = 0; i < problem->count; i++) {
    for (int m = 0; m < N; m++)
      rows[i].diagonal.v[m] += pulls[m] + PENALTY;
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
        pull.v[k] = PENALTY * (plan->offsets[i].v[k] - plan->forces[i].v[k]);
      unbounded[i] = combine (to_modes, &pull);
    }
    substitute (rows, problem->count, unbounded);
    for (int i = 0; i < problem->count; i++) {
      OclCorners offsets = combine (to_corners, &unbounded[i]);

      for (int k = 0; k < N; k++) {
        double margin = problem->margins[i].v[k];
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
