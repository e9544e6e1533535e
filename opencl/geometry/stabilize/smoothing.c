/* The alternating direction method of multipliers (ADMM). The cost falls apart into one banded
 * system for each mode of the window's motion, and the margins into one clamp for each corner, so
 * the method takes turns at the two. */
#include "opencl/geometry/stabilize/smoothing.h"

#include "opencl/geometry/stabilize/consensus.h"

#define N OCL_CORNER_VALUES
/* Unrolled, the loops over N values keep those in vector registers. */
#define UNROLL _Pragma ("GCC unroll 4")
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

/* x and y of a corner, or two modes. */
typedef double Pair __attribute__ ((vector_size (2 * sizeof (double))));

typedef union {
  OclCorners corners;
  Pair pairs[N / 2];
} Pairs;

/* The modes are two shifts, a rotation, a zoom, a shear, a stretch and two keystones. They are
 * orthonormal, so the inverse is the transpose. @diagonal is the direction of the window's. */
static inline OclCorners
to_modes (OclCorners corners, OclPoint diagonal)
{
  const Pair *c = (Pairs){ corners }.pairs;
  double w = diagonal.x / 2, h = diagonal.y / 2;
  Pair top = c[1] + c[0], bottom = c[3] + c[2], along_top = c[1] - c[0], along_bottom = c[3] - c[2];
  Pair across = along_bottom + along_top, down = bottom - top, crossed = { across[1], across[0] };

  return (Pairs){
    .pairs = { 0.5 * (bottom + top), w * crossed + (Pair){ -h, h } * down,
               h * crossed + (Pair){ w, -w } * down, 0.5 * (along_bottom - along_top) }
  }.corners;
}

static inline OclCorners
to_corners (OclCorners modes, OclPoint diagonal)
{
  const Pair *m = (Pairs){ modes }.pairs;
  double w = diagonal.x / 2, h = diagonal.y / 2;
  Pair crossed = w * m[1] + h * m[2], across = { crossed[1], crossed[0] };
  Pair down = (Pair){ -h, h } * m[1] + (Pair){ w, -w } * m[2];
  Pair top = 0.5 * m[0] - down, bottom = 0.5 * m[0] + down;
  Pair along_top = across - 0.5 * m[3], along_bottom = across + 0.5 * m[3];

  return (Pairs){
    .pairs = { top - along_top, top + along_top, bottom - along_bottom, bottom + along_bottom }
  }.corners;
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
get_velocity (const OclSmoothingProblem *problem, OclPoint diagonal, int i)
{
  double rate = 1 / problem->frames[i].interval;
  OclCorners known = problem->frames[i].step;

  for (int k = 0; k < N; k++)
    known.v[k] = -rate * (known.v[k] + (i == 0 ? problem->past.offsets.v[k] : 0));
  return (Term){ { rate, i == 0 ? 0 : -rate }, to_modes (known, diagonal) };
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
write_rows (const OclSmoothingProblem *problem, OclPoint diagonal, Row *rows)
{
  double speed_time = MIN (SPEED_TIME, SPEED_SHARE * problem->smoothness);
  double speed_cost = 1 / (speed_time * speed_time), last_interval = problem->past.interval;
  OclCorners pulls = get_pulls (problem->smoothness, speed_cost);
  Term last = { .constant = to_modes (problem->past.velocity, diagonal) };

  for (int i = 0; i < problem->count; i++) {
    double interval = problem->frames[i].interval;
    int frames_before = problem->past.count + i;
    Term velocity = get_velocity (problem, diagonal, i), change = velocity;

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
    UNROLL
    for (int m = 0; m < N; m++)
      x[i].v[m] += rows[i].right_side.v[m] - rows[i].left.v[m] * x[i - 1].v[m] -
                   rows[i].far_left.v[m] * x[i - 2].v[m];
  }
  for (int i = count - 1; i >= 0; i--) {
    UNROLL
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
  double length = ocl_get_length ((OclPoint){ problem->half_width, problem->half_height });
  OclPoint diagonal = { problem->half_width / length, problem->half_height / length };

  write_rows (problem, diagonal, rows);
  factorize (rows, problem->count);

  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    for (int i = 0; i < problem->count; i++) {
      OclCorners pull;

      UNROLL
      for (int k = 0; k < N; k++)
        pull.v[k] =
            PENALTY * problem->frames[i].interval * (plan->offsets[i].v[k] - plan->forces[i].v[k]);
      unbounded[i] = to_modes (pull, diagonal);
    }
    substitute (rows, problem->count, unbounded);
    for (int i = 0; i < problem->count; i++) {
      OclCorners offsets = to_corners (unbounded[i], diagonal);

      UNROLL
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
