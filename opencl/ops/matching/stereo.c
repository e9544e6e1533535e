#include "opencl/ops/matching/stereo.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

/* Fails for a point outside the picture, and where no disparity leads into the right view. */
static gboolean
get_pixel (const OclKeypoint *point, const OclImage *view, const OclStereoParams *params,
           cl_int2 *pixel)
{
  if (!ocl_rect_contains (ocl_image_get_rect (view), point->x, point->y))
    return FALSE;

  *pixel = (cl_int2){ { (int) floor (point->x + 0.5), (int) floor (point->y + 0.5) } };
  return pixel->s[0] - params->min_disparity >= 0 &&
         pixel->s[0] - params->max_disparity < view->width;
}

static gboolean
search (OclQueue *queue, const OclImage *left, const OclImage *right, const cl_int2 *pixels,
        guint count, const OclStereoParams *params, OclStereoResult *results, GError **error)
{
  g_autoptr (OclBuffer) found = ocl_list_new_results (queue, count * sizeof *results, error);
  g_auto (OclImage) list = { 0 };

  if (!found || !ocl_list_new_input (&list, queue, pixels, count * sizeof *pixels, error))
    return FALSE;

  cl_int radius = params->window_size / 2;
  OclKernel kernel = { .source = ocl_source_stereo, .name = "stereo", .is_followed = TRUE };
  OclGrid grid = { { (int) count, 1 },
                   { queue->device->cpu_shapes ? 1 : OCL_STEREO_GPU_ITEMS, 1 } };
  OclArg args[] = { OCL_PLANE (left, OCL_READ),        OCL_PLANE (right, OCL_READ),
                    OCL_PLANE (&list, OCL_READ),       OCL_VALUE (radius),
                    OCL_VALUE (params->min_disparity), OCL_VALUE (params->max_disparity),
                    OCL_BUFFER (found, OCL_WRITE) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error) &&
         ocl_list_read_results (found, results, count * sizeof *results, error);
}

/* Times the square of the total weight. */
static double
get_covariance (const OclStereoResult *result, gint64 products, gint64 sum, gint64 other_sum)
{
  return (double) (result->total_weight * products - sum * other_sum);
}

/* The share of @neighbour in the blend with the best window that correlates most with the left one.
 * A parabola through three correlations would pull the result towards whole pixels. */
static double
interpolate (const OclStereoResult *result, const OclStereoSums *neighbour)
{
  const OclStereoSums *best = &result->right[1];
  double best_variance = get_covariance (result, best->squares, best->sum, best->sum);
  double variance = get_covariance (result, neighbour->squares, neighbour->sum, neighbour->sum);
  double mutual = get_covariance (result, neighbour->with_best, neighbour->sum, best->sum);
  double best_fit = get_covariance (result, best->with_left, best->sum, result->left_sum);
  double fit = get_covariance (result, neighbour->with_left, neighbour->sum, result->left_sum);
  double best_part = best_fit * variance - fit * mutual;
  double part = fit * best_variance - best_fit * mutual;

  return best_part + part > 0 ? part / (best_part + part) : NAN;
}

static double
get_correlation (const OclStereoResult *result)
{
  const OclStereoSums *best = &result->right[1];
  double variances =
      get_covariance (result, result->left_squares, result->left_sum, result->left_sum) *
      get_covariance (result, best->squares, best->sum, best->sum);

  return get_covariance (result, best->with_left, best->sum, result->left_sum) /
         sqrt (fmax (variances, 1));
}

static void
refine (const OclKeypoint *point, int column, const OclStereoResult *result,
        const OclStereoParams *params, OclMatch *match)
{
  double correlation = get_correlation (result);
  double leftward = interpolate (result, &result->right[0]);
  double rightward = interpolate (result, &result->right[2]);

  if (correlation <= params->min_correlation || ABS (result->back_column - column) > 1 ||
      !(leftward <= 1 && rightward <= 1))
    return;

  /* Further outside the range than this, the best column is only the nearest to the true match. */
  double fraction = leftward > rightward ? MAX (leftward, 0) : -MAX (rightward, 0);
  double disparity = column - result->column + fraction;
  double allowed = CLAMP (disparity, params->min_disparity, params->max_disparity);
  if (fabs (disparity - allowed) <= 0.5)
    *match = (OclMatch){ (float) (point->x - allowed), point->y, (float) MAX (1 - correlation, 0) };
}

gboolean
ocl_stereo_match (OclQueue *queue, const OclImage *left, const OclImage *right,
                  const OclKeypoint *points, guint count, const OclStereoParams *params,
                  OclMatch *matches, GError **error)
{
  g_autofree cl_int2 *pixels = g_new (cl_int2, count);
  g_autofree guint *rows = g_new (guint, count);
  g_autofree OclStereoResult *results = g_new (OclStereoResult, count);
  guint n_searches = 0;

  for (guint i = 0; i < count; i++) {
    if (get_pixel (&points[i], left, params, &pixels[n_searches]))
      rows[n_searches++] = i;
  }
  if (n_searches > 0 && !search (queue, left, right, pixels, n_searches, params, results, error))
    return FALSE;

  for (guint i = 0; i < n_searches; i++)
    refine (&points[rows[i]], pixels[i].s[0], &results[i], params, &matches[rows[i]]);
  return TRUE;
}
