#include "opencl/geometry/camera/undistortion.h"

#include <math.h>

/* Points on each side of a picture's outline: for a first search, and for the result. */
#define FEW_POINTS 16
#define MANY_POINTS 512
#define HALVINGS 24
/* A crop is looked for up to this many times the size of the uncropped output. */
#define MAX_CROP 16
#define MAX_CROP_MOVES 100

/* One camera, or the two of a pair, as seen in an output that is yet to be zoomed and shifted. */
typedef struct {
  int count;
  OclCamera cameras[2];
  OclMapping mappings[2];
  /* From the centre of the output to that of its last pixel. */
  OclPoint half;
} Views;

/* The part of that output which is kept: its centre, and its size as a share of the whole. */
typedef struct {
  OclPoint centre;
  double size;
} Window;

/* Rectification */

static double
dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void
cross (const double a[3], const double b[3], double result[3])
{
  for (int i = 0; i < 3; i++)
    result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static void
normalize (double vector[3], double sign)
{
  double length = copysign (sqrt (dot (vector, vector)), sign);

  for (int i = 0; i < 3; i++)
    vector[i] /= length;
}

/* The rotation from the rig to axes whose x runs along the baseline, and whose z is as near as it
 * can be to where the cameras look. Both orders of the cameras give the same one. */
static gboolean
find_common_axes (const OclCamera *a, const OclCamera *b, OclMatrix *axes, GError **error)
{
  double *x = &axes->m[0], *y = &axes->m[3], *z = &axes->m[6];
  double from_a[3], from_b[3], right[3], ahead[3];

  ocl_matrix_apply_to_vector (ocl_matrix_transpose (a->rotation), a->translation, from_a);
  ocl_matrix_apply_to_vector (ocl_matrix_transpose (b->rotation), b->translation, from_b);
  for (int i = 0; i < 3; i++) {
    x[i] = from_a[i] - from_b[i];
    /* The small share of "down" decides for cameras that are exactly above each other. */
    right[i] = (a->rotation.m[i] + b->rotation.m[i]) +
               1e-6 * (a->rotation.m[3 + i] + b->rotation.m[3 + i]);
    ahead[i] = a->rotation.m[6 + i] + b->rotation.m[6 + i];
  }
  normalize (x, dot (x, right));
  cross (ahead, x, y);
  normalize (y, 1);
  cross (x, y, z);
  return ocl_matrix_is_finite (*axes) ||
         OCL_DOCUMENT_ERROR (error, "its two cameras do not stand side by side, so they cannot be "
                                    "rectified");
}

/* Fitting */

/* Point number @i of the 4 * @per_side on the outline of the square from -1 to 1. */
static OclPoint
get_outline_point (int i, int per_side)
{
  double along = 2.0 * (i % per_side) / per_side - 1;
  const OclPoint sides[] = { { along, -1 }, { 1, along }, { -along, 1 }, { -1, -along } };
  return sides[i / per_side];
}

static gboolean
is_filled (const Views *views, Window window, int per_side)
{
  for (int i = 0; i < 4 * per_side; i++) {
    OclPoint unit = get_outline_point (i, per_side);
    OclPoint point = { window.centre.x + unit.x * window.size * views->half.x,
                       window.centre.y + unit.y * window.size * views->half.y };
    for (int v = 0; v < views->count; v++) {
      OclPoint from = ocl_mapping_apply_inverse (&views->mappings[v], point);
      if (!(from.x >= 0 && from.x <= views->cameras[v].width - 1 && from.y >= 0 &&
            from.y <= views->cameras[v].height - 1))
        return FALSE;
    }
  }
  return TRUE;
}

/* The largest window around @centre that the inputs fill. Its size is 0 if there is none. */
static Window
grow_window (const Views *views, OclPoint centre, int per_side)
{
  Window window = { centre, 0 };

  for (int i = 1; i <= HALVINGS; i++) {
    Window larger = { centre, window.size + ldexp (MAX_CROP, -i) };
    if (is_filled (views, larger, per_side))
      window = larger;
  }
  return window;
}

/* Starts where the inputs' centres are seen, and moves in ever smaller steps while that helps. */
static Window
fit_inside (const Views *views)
{
  OclPoint start = { 0, 0 };

  for (int v = 0; v < views->count; v++) {
    const OclCamera *camera = &views->cameras[v];
    OclPoint centre = ocl_mapping_apply (
        &views->mappings[v], (OclPoint){ (camera->width - 1) / 2.0, (camera->height - 1) / 2.0 });
    start.x += centre.x / views->count;
    start.y += centre.y / views->count;
  }

  Window best = grow_window (views, start, FEW_POINTS);
  double step = views->half.x / 8;
  for (int move = 0; move < MAX_CROP_MOVES && step > 0.1; move++) {
    Window here = best;
    for (int i = 0; i < 8; i++) {
      OclPoint unit = get_outline_point (i, 2);
      Window trial = grow_window (
          views, (OclPoint){ here.centre.x + unit.x * step, here.centre.y + unit.y * step },
          FEW_POINTS);
      best = trial.size > best.size ? trial : best;
    }
    step /= best.size > here.size ? 1 : 2;
  }
  return grow_window (views, best.centre, MANY_POINTS);
}

static gboolean
is_within_reach (const OclMapping *mapping, OclPoint pixel)
{
  OclPoint ray =
      ocl_lens_undistort (&mapping->lens, ocl_matrix_apply (&mapping->camera_inverse, pixel));
  double turned[3] = { ray.x, ray.y, 1 };

  ocl_matrix_apply_to_vector (mapping->rotation, turned, turned);
  return turned[2] > sqrt (dot (turned, turned)) * cos (OCL_FIT_MAX_DEGREES * G_PI / 180);
}

/* @pixel if the output can show it, or else the last one that it can on the way there from the
 * principal point. */
static OclPoint
pull_within_reach (const OclMapping *mapping, OclPoint pixel)
{
  OclPoint inside = { mapping->camera.m[2], mapping->camera.m[5] };

  if (is_within_reach (mapping, pixel))
    return pixel;
  for (int i = 0; i < HALVINGS; i++) {
    OclPoint middle = { (inside.x + pixel.x) / 2, (inside.y + pixel.y) / 2 };
    *(is_within_reach (mapping, middle) ? &inside : &pixel) = middle;
  }
  return inside;
}

static Window
fit_around (const Views *views)
{
  OclPoint low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };

  for (int v = 0; v < views->count; v++) {
    const OclMapping *mapping = &views->mappings[v];
    for (int i = 0; i < 4 * MANY_POINTS; i++) {
      OclPoint unit = get_outline_point (i, MANY_POINTS);
      OclPoint pixel = { (unit.x + 1) * (views->cameras[v].width - 1) / 2,
                         (unit.y + 1) * (views->cameras[v].height - 1) / 2 };
      OclPoint point = ocl_mapping_apply (mapping, pull_within_reach (mapping, pixel));
      low = (OclPoint){ fmin (low.x, point.x), fmin (low.y, point.y) };
      high = (OclPoint){ fmax (high.x, point.x), fmax (high.y, point.y) };
    }
  }
  return (Window){ { (low.x + high.x) / 2, (low.y + high.y) / 2 },
                   fmax ((high.x - low.x) / views->half.x, (high.y - low.y) / views->half.y) / 2 };
}

/* The mapping */

static gboolean
add_view (Views *views, const OclCamera *camera, OclMatrix rotation, OclMatrix output)
{
  OclPoint half = { (camera->width - 1) / 2.0, (camera->height - 1) / 2.0 };

  if (views->count > 0)
    half = (OclPoint){ MIN (half.x, views->half.x), MIN (half.y, views->half.y) };
  views->half = half;
  views->cameras[views->count] = *camera;
  return ocl_mapping_from_lens (&views->mappings[views->count++], camera->matrix, &camera->lens,
                                rotation, output, camera->width, camera->height);
}

static gboolean
fail_to_fit (GError **error)
{
  return OCL_DOCUMENT_ERROR (error, "its numbers leave no picture to show");
}

static gboolean
add_projected_pair (Views *views, const OclCalibration *calibration, OclMatrix *output,
                    GError **error)
{
  *output = calibration->projection;
  if (!add_view (views, &calibration->camera, calibration->rectification, *output) ||
      !add_view (views, &calibration->partner, calibration->partner_rectification,
                 calibration->partner_projection))
    return fail_to_fit (error);
  return TRUE;
}

/* Unless the calibration says otherwise, a pair shares the mean of its two camera matrices. */
static gboolean
add_pair (Views *views, const OclCalibration *calibration, OclMatrix *output, GError **error)
{
  const OclCamera *pair[] = { &calibration->camera, &calibration->partner };
  OclMatrix axes;

  if (calibration->has_projection)
    return add_projected_pair (views, calibration, output, error);
  if (!find_common_axes (pair[0], pair[1], &axes, error))
    return FALSE;
  for (int i = 0; i < 9; i++)
    output->m[i] = (pair[0]->matrix.m[i] + pair[1]->matrix.m[i]) / 2;
  for (int v = 0; v < 2; v++) {
    OclMatrix back;
    if (!ocl_matrix_invert (pair[v]->rotation, &back) ||
        !add_view (views, pair[v], ocl_matrix_multiply (axes, back), *output))
      return fail_to_fit (error);
  }
  return TRUE;
}

static gboolean
add_single (Views *views, const OclCalibration *calibration, gboolean rectify, OclFit fit,
            OclMatrix *output, GError **error)
{
  const OclCamera *camera = &calibration->camera;
  OclMatrix rotation = rectify ? calibration->rectification : OCL_MATRIX_IDENTITY;

  if (rectify && !calibration->has_projection)
    return OCL_DOCUMENT_ERROR (
        error,
        "rectify=true needs the poses of a pair. Set partner to the other camera's file, or "
        "baseline with intrinsics, or use a file with both cameras or with a projection_matrix");
  if (rectify && fit != OCL_FIT_CALIBRATION &&
      (!ocl_matrix_equal (rotation, OCL_MATRIX_IDENTITY) ||
       dot (camera->translation, camera->translation) > 0))
    return OCL_DOCUMENT_ERROR (
        error, "it describes only one camera of a pair, so the rows would "
               "not line up with any fit but calibration. Set partner to the other camera's file");

  *output = calibration->has_projection ? calibration->projection : camera->matrix;
  return add_view (views, camera, rotation, *output) || fail_to_fit (error);
}

gboolean
ocl_undistortion_get_mapping (const OclCalibration *calibration, gboolean rectify, OclFit fit,
                              OclMapping *mapping, GError **error)
{
  const OclCamera *camera = &calibration->camera;
  Views views = { 0 };
  OclMatrix output;

  if (!(rectify && calibration->has_partner
            ? add_pair (&views, calibration, &output, error)
            : add_single (&views, calibration, rectify, fit, &output, error)))
    return FALSE;

  /* A picture of one row or column has no area to fit. */
  *mapping = views.mappings[0];
  if (fit == OCL_FIT_CALIBRATION || views.half.x == 0 || views.half.y == 0)
    return TRUE;

  Window window = fit == OCL_FIT_CROP ? fit_inside (&views) : fit_around (&views);
  double zoom = 1 / window.size;
  OclMatrix view = ocl_matrix_scale_shift (zoom, zoom, views.half.x - zoom * window.centre.x,
                                           views.half.y - zoom * window.centre.y);
  return ocl_mapping_from_lens (mapping, camera->matrix, &camera->lens, views.mappings[0].rotation,
                                ocl_matrix_multiply (view, output), camera->width,
                                camera->height) ||
         fail_to_fit (error);
}
