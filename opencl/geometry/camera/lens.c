#include "opencl/geometry/camera/lens.h"

#include <math.h>

/* The fold is searched for at this many radii, and then narrowed down by halving. */
#define FOLD_SAMPLES 256
#define FOLD_HALVINGS 40

/* A ray is found when the lens shows it this near the wanted place, on the plane z = 1. */
#define TOLERANCE 1e-10
/* Newton's method takes this many points at a time, whose steps the CPU can overlap. */
#define BATCH 16
#define MAX_PLAIN_STEPS 8
#define MAX_GUARDED_STEPS 200

/* The factor by which a lens scales a radius (or an angle), and its derivative by the radius
 * squared. */
typedef struct {
  double scale, slope;
} Radial;

static inline double
get_denominator (const double *k, double r2)
{
  return 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
}

static inline Radial
get_rational (const double *k, double r2)
{
  double shrink = 1 / get_denominator (k, r2);
  double scale = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) * shrink;
  double slope =
      k[0] + r2 * (2 * k[1] + r2 * (3 * k[4])) - scale * (k[5] + r2 * (2 * k[6] + r2 * (3 * k[7])));
  return (Radial){ scale, slope * shrink };
}

static inline Radial
get_equidistant (const double *k, double a2)
{
  return (Radial){ 1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))),
                   k[0] + a2 * (2 * k[1] + a2 * (3 * k[2] + a2 * (4 * k[3]))) };
}

/* Whether the picture still spreads outward at the radius (or angle) @r, in every direction. The
 * tangential terms can take up to 6 |p| r from the radial terms' stretch. */
static gboolean
is_unfolded (const OclLens *lens, double r)
{
  const double *k = lens->coefficients, r2 = r * r;

  if (lens->model == OCL_LENS_EQUIDISTANT) {
    Radial radial = get_equidistant (k, r2);
    return radial.scale + 2 * r2 * radial.slope > 0;
  }

  Radial radial = get_rational (k, r2);
  double stretch = MIN (radial.scale, radial.scale + 2 * r2 * radial.slope);
  return get_denominator (k, r2) > 0 && stretch > 0 &&
         stretch * stretch > 36 * (k[2] * k[2] + k[3] * k[3]) * r2;
}

/* As @t goes from 0 to 1, this goes from the centre to 90 degrees. */
static double
get_radius (const OclLens *lens, double t)
{
  return lens->model == OCL_LENS_EQUIDISTANT ? t * G_PI_2 : t / (1 - t);
}

static double
find_fold (const OclLens *lens)
{
  int sample = 1;

  while (sample < FOLD_SAMPLES &&
         is_unfolded (lens, get_radius (lens, (double) sample / FOLD_SAMPLES)))
    sample++;

  double inside = (sample - 1.0) / FOLD_SAMPLES, outside = (double) sample / FOLD_SAMPLES;
  for (int i = 0; i < FOLD_HALVINGS; i++) {
    double middle = (inside + outside) / 2;
    if (is_unfolded (lens, get_radius (lens, middle)))
      inside = middle;
    else
      outside = middle;
  }

  double radius = get_radius (lens, outside);
  return radius * radius;
}

OclLens
ocl_lens_new (OclLensModel model, const double *coefficients, int count)
{
  OclLens lens = { .model = model };

  for (int i = 0; i < count; i++)
    lens.coefficients[i] = coefficients[i];
  if (ocl_lens_distorts (&lens))
    lens.fold = find_fold (&lens);
  return lens;
}

gboolean
ocl_lens_distorts (const OclLens *lens)
{
  gboolean distorts = lens->model == OCL_LENS_EQUIDISTANT;

  for (int i = 0; i < OCL_LENS_MAX_COEFFICIENTS; i++)
    distorts |= lens->coefficients[i] != 0;
  return distorts;
}

double
ocl_lens_get_fold (const OclLens *lens)
{
  return lens->fold > 0 ? lens->fold : INFINITY;
}

OclPoint
ocl_lens_distort (const OclLens *lens, OclPoint ray)
{
  const double *k = lens->coefficients, fold = ocl_lens_get_fold (lens);
  double x = ray.x, y = ray.y, r2 = x * x + y * y;

  if (lens->model == OCL_LENS_EQUIDISTANT) {
    double r = sqrt (r2), angle = atan (r);
    double scale = r > 0 ? angle * get_equidistant (k, angle * angle).scale / r : 1;
    return angle * angle < fold ? (OclPoint){ x * scale, y * scale } : (OclPoint){ NAN, NAN };
  }

  double scale = get_rational (k, r2).scale + 2 * (k[3] * x + k[2] * y);
  return r2 < fold ? (OclPoint){ x * scale + k[3] * r2, y * scale + k[2] * r2 }
                   : (OclPoint){ NAN, NAN };
}

/* One step of Newton's method from a guess toward a target, and the square of the guess's miss. An
 * equidistant lens has one unknown, so there x is an angle, its target a radius, and y is 0. */
typedef struct {
  double x, y, miss;
} Step;

static inline Step
step_radial_tangential (const double *k, double x, double y, double target_x, double target_y)
{
  double r2 = x * x + y * y;
  Radial radial = get_rational (k, r2);
  double scale = radial.scale + 2 * (k[3] * x + k[2] * y);
  double ex = target_x - (x * scale + k[3] * r2), ey = target_y - (y * scale + k[2] * r2);

  /* The Jacobian is symmetric. */
  double xx = scale + 2 * x * (x * radial.slope + 2 * k[3]);
  double yy = scale + 2 * y * (y * radial.slope + 2 * k[2]);
  double xy = 2 * (x * (y * radial.slope + k[2]) + k[3] * y);
  double shrink = 1 / (xx * yy - xy * xy);
  return (Step){ (yy * ex - xy * ey) * shrink, (xx * ey - xy * ex) * shrink, ex * ex + ey * ey };
}

static inline Step
step_equidistant (const double *k, double angle, double target)
{
  Radial radial = get_equidistant (k, angle * angle);
  double error = target - angle * radial.scale;
  return (Step){ error / (radial.scale + 2 * angle * angle * radial.slope), 0, error * error };
}

/* For the few points that plain steps leave unsolved, or solve beyond the fold. It starts at the
 * centre, and halves each step until that stays inside the fold and comes nearer. */
static OclPoint
solve_guarded (const OclLens *lens, OclPoint target)
{
  const double *k = lens->coefficients, fold = ocl_lens_get_fold (lens);
  Step step = { target.x, target.y, target.x * target.x + target.y * target.y };
  OclPoint at = { 0, 0 };

  for (int i = 0; i < MAX_GUARDED_STEPS && step.miss > TOLERANCE * TOLERANCE; i++) {
    double x = at.x + step.x, y = at.y + step.y;
    Step next = lens->model == OCL_LENS_EQUIDISTANT
                    ? step_equidistant (k, x, target.x)
                    : step_radial_tangential (k, x, y, target.x, target.y);
    if (x * x + y * y < fold && next.miss < step.miss) {
      at = (OclPoint){ x, y };
      step = next;
    } else {
      step.x /= 2;
      step.y /= 2;
    }
  }
  return step.miss <= TOLERANCE * TOLERANCE ? at : (OclPoint){ NAN, NAN };
}

/* Loops of a fixed length over these arrays become vector instructions. */
typedef struct {
  double target_x[BATCH], target_y[BATCH];
  double x[BATCH], y[BATCH], miss[BATCH];
} Batch;

static void
step_batch (OclLens lens, Batch *b)
{
  if (lens.model == OCL_LENS_EQUIDISTANT) {
    for (int i = 0; i < BATCH; i++) {
      Step step = step_equidistant (lens.coefficients, b->x[i], b->target_x[i]);
      b->x[i] += step.x;
      b->miss[i] = step.miss;
    }
    return;
  }

  for (int i = 0; i < BATCH; i++) {
    Step step = step_radial_tangential (lens.coefficients, b->x[i], b->y[i], b->target_x[i],
                                        b->target_y[i]);
    b->x[i] += step.x;
    b->y[i] += step.y;
    b->miss[i] = step.miss;
  }
}

/* Replaces each of up to BATCH @points, as a target of a Step, with its solution. A point keeps the
 * first solution that it reaches, so it does not depend on its neighbours. */
static void
solve_batch (const OclLens *lens, OclPoint *points, guint count)
{
  double fold = ocl_lens_get_fold (lens);
  gboolean solved[BATCH] = { FALSE };
  guint n_solved = 0;
  Batch batch = { 0 };

  for (guint i = 0; i < count; i++) {
    batch.x[i] = batch.target_x[i] = points[i].x;
    batch.y[i] = batch.target_y[i] = points[i].y;
  }
  for (int step = 0; step < MAX_PLAIN_STEPS && n_solved < count; step++) {
    step_batch (*lens, &batch);
    for (guint i = 0; i < count; i++) {
      double x = batch.x[i], y = batch.y[i];
      if (batch.miss[i] <= TOLERANCE * TOLERANCE && !solved[i] && x * x + y * y < fold) {
        points[i] = (OclPoint){ x, y };
        solved[i] = TRUE;
        n_solved++;
      }
    }
  }
  for (guint i = 0; i < count; i++) {
    if (!solved[i])
      points[i] = solve_guarded (lens, points[i]);
  }
}

static void
undistort_equidistant (const OclLens *lens, OclPoint *points, guint count)
{
  OclPoint angles[BATCH];
  double radii[BATCH];

  for (guint i = 0; i < count; i++) {
    radii[i] = sqrt (points[i].x * points[i].x + points[i].y * points[i].y);
    angles[i] = (OclPoint){ radii[i], 0 };
  }
  solve_batch (lens, angles, count);
  for (guint i = 0; i < count; i++) {
    double scale = radii[i] == 0 ? 1 : tan (angles[i].x) / radii[i];
    points[i] = (OclPoint){ points[i].x * scale, points[i].y * scale };
  }
}

void
ocl_lens_undistort_points (const OclLens *lens, OclPoint *points, guint count)
{
  for (guint first = 0; first < count; first += BATCH) {
    if (lens->model == OCL_LENS_EQUIDISTANT)
      undistort_equidistant (lens, points + first, MIN (count - first, BATCH));
    else
      solve_batch (lens, points + first, MIN (count - first, BATCH));
  }
}

OclPoint
ocl_lens_undistort (const OclLens *lens, OclPoint distorted)
{
  ocl_lens_undistort_points (lens, &distorted, 1);
  return distorted;
}

const char *
ocl_lens_model_get_name (OclLensModel model)
{
  static const char *const names[] = { "radial-tangential", "equidistant" };
  return model < G_N_ELEMENTS (names) ? names[model] : NULL;
}
