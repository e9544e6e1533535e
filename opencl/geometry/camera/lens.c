#include "opencl/geometry/camera/lens.h"

#include <math.h>

/* The fold is searched for at this many radii, and then narrowed down by halving. */
#define FOLD_SAMPLES 256
#define HALVINGS 40

/* How far from its root a ring may reach on the plane z = 1 and still be bridged, and how near to
 * the root the search for its edge goes. */
#define MAX_RING 0.04
#define MIN_RING 1e-7
/* Rings are looked for up to this squared radius, which is 88 degrees from the axis. */
#define MAX_RING_R2 1000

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

static const OclLensBridge *
find_bridge (const OclLens *lens, double r2)
{
  for (int i = 0; i < lens->n_bridges; i++) {
    if (r2 > lens->bridges[i].start && r2 < lens->bridges[i].end)
      return &lens->bridges[i];
  }
  return NULL;
}

static Radial
get_bridged (const OclLens *lens, double r2)
{
  const OclLensBridge *bridge = find_bridge (lens, r2);

  if (!bridge)
    return get_rational (lens->coefficients, r2);
  return (Radial){ bridge->start_scale + bridge->slope * (r2 - bridge->start), bridge->slope };
}

static double
get_length (double x, double y)
{
  return sqrt (x * x + y * y);
}

/* Whether the picture still spreads outward at the radius (or angle) @r, in every direction. */
static gboolean
is_unfolded (const OclLens *lens, double r)
{
  const double *k = lens->coefficients, r2 = r * r;

  if (lens->model == OCL_LENS_EQUIDISTANT) {
    Radial radial = get_equidistant (k, r2);
    return radial.scale + 2 * r2 * radial.slope > 0;
  }

  /* This is the most that the tangential and prism terms can take from the radial terms' stretch.
   */
  double loss = r * (6 * get_length (k[2], k[3]) + 2 * get_length (k[8], k[10]) +
                     4 * r2 * get_length (k[9], k[11]));
  Radial radial = get_bridged (lens, r2);
  return MIN (radial.scale, radial.scale + 2 * r2 * radial.slope) > loss;
}

/* Rings */

static gboolean
is_sound_around (const OclLens *lens, double r, double reach)
{
  double inner = r - reach, outer = r + reach;

  return is_unfolded (lens, inner) && is_unfolded (lens, outer) &&
         outer * get_bridged (lens, outer * outer).scale >
             inner * get_bridged (lens, inner * inner).scale;
}

/* Bridges the ring at @r2, if the model goes wild there. Fails if it is too wide for that. Rings
 * must come from the centre outward. */
static gboolean
bridge_ring (OclLens *lens, double r2)
{
  double r = sqrt (r2), reach = MIN (MAX_RING, r / 2);

  if (find_bridge (lens, r2))
    return TRUE;
  if (lens->n_bridges == OCL_LENS_MAX_BRIDGES || !is_sound_around (lens, r, reach))
    return FALSE;
  while (reach > MIN_RING && is_sound_around (lens, r, reach))
    reach *= 0.8;
  if (reach <= MIN_RING)
    return TRUE;

  /* At the ring's very edge the model is flat, so the bridge starts a little further out. */
  double start = pow (r - 1.5 * reach, 2), end = pow (r + 1.5 * reach, 2);
  if (lens->n_bridges > 0 && lens->bridges[lens->n_bridges - 1].end > start) {
    lens->n_bridges--;
    start = MIN (start, lens->bridges[lens->n_bridges].start);
  }
  double first = get_rational (lens->coefficients, start).scale;
  double last = get_rational (lens->coefficients, end).scale;
  lens->bridges[lens->n_bridges++] =
      (OclLensBridge){ start, end, first, (last - first) / (end - start) };
  return TRUE;
}

/* The root of the denominator between two squared radii at which its signs differ. */
static double
find_pole (const double *k, double low, double high)
{
  gboolean is_positive = get_denominator (k, low) > 0;

  for (int i = 0; i < HALVINGS; i++) {
    double middle = (low + high) / 2;
    *((get_denominator (k, middle) > 0) == is_positive ? &low : &high) = middle;
  }
  return low;
}

/* The model can go wild where the denominator is 0, and where it turns just short of 0. Returns the
 * squared radius of the first pole that cannot be bridged, or infinity. */
static double
bridge_rings (OclLens *lens)
{
  const double *k = lens->coefficients;
  /* The roots of the denominator's derivative. One that does not exist is not finite. */
  double q = -(k[6] + copysign (sqrt (k[6] * k[6] - 3 * k[5] * k[7]), k[6]));
  double a = q / (3 * k[7]), b = k[5] / q, low = 0;
  const double turns[] = { fmin (a, b), fmax (a, b), MAX_RING_R2 };

  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    double high = turns[i];
    if (!(high > low && high <= MAX_RING_R2))
      continue;
    if ((get_denominator (k, low) > 0) != (get_denominator (k, high) > 0)) {
      double pole = find_pole (k, low, high);
      if (!bridge_ring (lens, pole))
        return pole;
    }
    if (high < MAX_RING_R2)
      bridge_ring (lens, high);
    low = high;
  }
  return INFINITY;
}

/* The fold */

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
  for (int i = 0; i < HALVINGS; i++) {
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
  if (!ocl_lens_distorts (&lens))
    return lens;

  double pole = bridge_rings (&lens);
  lens.fold = fmin (pole, find_fold (&lens));
  return lens;
}

static gboolean
has_coefficients_from (const OclLens *lens, gsize first)
{
  for (gsize i = first; i < G_N_ELEMENTS (lens->coefficients); i++) {
    if (lens->coefficients[i] != 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
ocl_lens_distorts (const OclLens *lens)
{
  return lens->model == OCL_LENS_EQUIDISTANT || has_coefficients_from (lens, 0);
}

gboolean
ocl_lens_has_prism_or_tilt (const OclLens *lens)
{
  return has_coefficients_from (lens, 8);
}

/* The sensor is turned about x and then about y, and the axis still meets it at the origin. */
OclMatrix
ocl_lens_get_tilt (const OclLens *lens)
{
  double cos_x = cos (lens->coefficients[12]), sin_x = sin (lens->coefficients[12]);
  double cos_y = cos (lens->coefficients[13]), sin_y = sin (lens->coefficients[13]);

  return (
      OclMatrix){ { cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x } };
}

static gboolean
is_tilted (const OclLens *lens)
{
  return has_coefficients_from (lens, 12);
}

/* A point beyond the horizon of the sensor's plane never reaches it. */
static OclPoint
project (const OclMatrix *tilt, OclPoint p)
{
  if (tilt->m[6] * p.x + tilt->m[7] * p.y + tilt->m[8] > 0)
    return ocl_matrix_apply (tilt, p);
  return (OclPoint){ NAN, NAN };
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

  if (!(r2 < fold))
    return (OclPoint){ NAN, NAN };

  double scale = get_bridged (lens, r2).scale + 2 * (k[3] * x + k[2] * y);
  OclPoint distorted = { x * scale + (k[3] + k[8] + k[9] * r2) * r2,
                         y * scale + (k[2] + k[10] + k[11] * r2) * r2 };
  if (!is_tilted (lens))
    return distorted;

  OclMatrix tilt = ocl_lens_get_tilt (lens);
  return project (&tilt, distorted);
}

/* One step of Newton's method from a guess toward a target, and the square of the guess's miss. An
 * equidistant lens has one unknown, so there x is an angle, its target a radius, and y is 0. */
typedef struct {
  double x, y, miss;
} Step;

static inline Step
step_radial_tangential (const double *k, Radial radial, double x, double y, OclPoint target)
{
  double r2 = x * x + y * y, scale = radial.scale + 2 * (k[3] * x + k[2] * y);
  double shift_x = k[3] + k[8] + k[9] * r2, shift_y = k[2] + k[10] + k[11] * r2;
  double ex = target.x - (x * scale + shift_x * r2), ey = target.y - (y * scale + shift_y * r2);

  /* The derivatives of the distorted point by the radius squared, and then its Jacobian. */
  double dx = x * radial.slope + shift_x + k[9] * r2, dy = y * radial.slope + shift_y + k[11] * r2;
  double xx = scale + 2 * x * (dx + k[3]), xy = 2 * (y * dx + x * k[2]);
  double yy = scale + 2 * y * (dy + k[2]), yx = 2 * (x * dy + y * k[3]);
  double shrink = 1 / (xx * yy - xy * yx);
  return (Step){ (yy * ex - xy * ey) * shrink, (xx * ey - yx * ex) * shrink, ex * ex + ey * ey };
}

static inline Step
step_equidistant (const double *k, double angle, double target)
{
  Radial radial = get_equidistant (k, angle * angle);
  double error = target - angle * radial.scale;
  return (Step){ error / (radial.scale + 2 * angle * angle * radial.slope), 0, error * error };
}

/* For the few points that plain steps leave unsolved, or solve in a ring or beyond the fold. It
 * starts at the centre, and halves each step until that stays inside the fold and comes nearer. */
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
                    : step_radial_tangential (k, get_bridged (lens, x * x + y * y), x, y, target);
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
    Radial radial = get_rational (lens.coefficients, b->x[i] * b->x[i] + b->y[i] * b->y[i]);
    Step step = step_radial_tangential (lens.coefficients, radial, b->x[i], b->y[i],
                                        (OclPoint){ b->target_x[i], b->target_y[i] });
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
      double x = batch.x[i], y = batch.y[i], r2 = x * x + y * y;
      if (solved[i] || !(batch.miss[i] <= TOLERANCE * TOLERANCE))
        continue;
      if (r2 < fold && !find_bridge (lens, r2)) {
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

static void
undo_tilt (const OclLens *lens, OclPoint *points, guint count)
{
  OclMatrix back;
  gboolean is_regular = ocl_matrix_invert (ocl_lens_get_tilt (lens), &back);

  for (guint i = 0; i < count; i++)
    points[i] = is_regular ? project (&back, points[i]) : (OclPoint){ NAN, NAN };
}

void
ocl_lens_undistort_points (const OclLens *lens, OclPoint *points, guint count)
{
  if (is_tilted (lens))
    undo_tilt (lens, points, count);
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
