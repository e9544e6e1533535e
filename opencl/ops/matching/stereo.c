#include "opencl/ops/matching/stereo.h"

#include "kernels/sources.h"
#include "opencl/ops/matching/stereopeak.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

#define SURVEY_POINTS 32
/* Other rows must beat the points' own by this much, times the root of the number of points, in the
 * sum of the correlations. Chance rarely does. It gains more where the own rows fit badly, as
 * before a wall that is too near, so a share of their mean misfit must be beaten too. */
#define LEAST_ROW_GAIN 0.2
#define LEAST_SHARE_OF_MISFIT 0.9
/* A chance match rarely has a higher correlation than the first. But if the survey's mean is below
 * the second, much of the scene is out of range, and any repeated detail there matches that well.
 */
#define CERTAIN 0.95F
#define POOR_FIT 0.65

typedef struct {
  OclQueue *queue;
  const OclImage *left, *right;
  const OclStereoParams *params;
  gboolean fits_poorly;
} Search;

/* Fails for a point outside the picture, and where no disparity leads into the right view. */
static gboolean
make_query (const Search *search, const OclKeypoint *point, OclStereoQuery *query)
{
  if (!ocl_rect_contains (ocl_image_get_rect (search->left), point->x, point->y))
    return FALSE;

  query->x = (int) floor (point->x + 0.5);
  query->y = query->row = (int) floor (point->y + 0.5);
  return query->x - search->params->min_disparity >= 0 &&
         query->x - search->params->max_disparity < search->left->width;
}

/* The kernel @name gives @result_size bytes for each query. */
static gboolean
run (const Search *search, const char *name, const OclStereoQuery *queries, guint count,
     gpointer results, gsize result_size, GError **error)
{
  OclQueue *queue = search->queue;
  g_autoptr (OclBuffer) found = ocl_list_new_results (queue, count * result_size, error);
  g_auto (OclImage) list = { 0 };

  if (!found || !ocl_list_new_input (&list, queue, queries, count * sizeof *queries, error))
    return FALSE;

  cl_int radius = search->params->window_size / 2;
  cl_float2 doubtful = { { (cl_float) search->params->min_correlation,
                           search->fits_poorly ? G_MAXFLOAT : CERTAIN } };
  OclKernel kernel = { .source = ocl_source_stereo, .name = name, .is_followed = TRUE };
  OclGrid grid = { { (int) count, 1 },
                   { queue->device->cpu_shapes ? 1 : OCL_STEREO_GPU_ITEMS, 1 } };
  OclArg args[] = { OCL_PLANE (search->left, OCL_READ),
                    OCL_PLANE (search->right, OCL_READ),
                    OCL_PLANE (&list, OCL_READ),
                    OCL_VALUE (radius),
                    OCL_VALUE (search->params->min_disparity),
                    OCL_VALUE (search->params->max_disparity),
                    OCL_VALUE (doubtful),
                    OCL_BUFFER (found, OCL_WRITE) };
  if (!ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error))
    return FALSE;
  return ocl_list_read_results (found, results, count * result_size, error);
}

/* By how many rows the right view is lower: in the middle, and how much more at the right edge and
 * at the bottom. A rig that has been knocked is shifted, rolled or zoomed in this way. */
typedef struct {
  int middle, right, bottom;
} Misalignment;

static int
get_row_offset (Misalignment misalignment, const OclImage *view, const OclStereoQuery *query)
{
  if (misalignment.right == 0 && misalignment.bottom == 0)
    return misalignment.middle;

  double offset = misalignment.middle + misalignment.right * (2.0 * query->x / view->width - 1) +
                  misalignment.bottom * (2.0 * query->y / view->height - 1);

  return CLAMP ((int) floor (offset + 0.5), -OCL_STEREO_MAX_ROW_OFFSET, OCL_STEREO_MAX_ROW_OFFSET);
}

typedef struct {
  guint count;
  OclStereoQuery queries[SURVEY_POINTS][OCL_STEREO_ROWS];
  float correlations[SURVEY_POINTS][OCL_STEREO_ROWS];
} Survey;

static double
rate (const Survey *survey, const OclImage *view, Misalignment misalignment)
{
  double sum = 0;

  for (guint i = 0; i < survey->count; i++) {
    int offset = get_row_offset (misalignment, view, survey->queries[i]);
    sum += survey->correlations[i][OCL_STEREO_MAX_ROW_OFFSET + offset];
  }
  return sum;
}

/* No misalignment can rate higher than this. */
static double
rate_best_rows (const Survey *survey)
{
  double sum = 0;

  for (guint i = 0; i < survey->count; i++) {
    float best = survey->correlations[i][0];
    for (int row = 1; row < OCL_STEREO_ROWS; row++)
      best = MAX (best, survey->correlations[i][row]);
    sum += best;
  }
  return sum;
}

static Misalignment
choose_misalignment (const Survey *survey, const OclImage *view)
{
  const int most = OCL_STEREO_MAX_ROW_OFFSET, n = OCL_STEREO_ROWS;
  Misalignment chosen = { 0 };
  double own = rate (survey, view, chosen), misfit = 1 - own / survey->count;
  double best = own + MAX (LEAST_ROW_GAIN, LEAST_SHARE_OF_MISFIT * misfit) * sqrt (survey->count);
  double bound = rate_best_rows (survey);

  for (int i = 0; i < n * n * n && best < bound; i++) {
    Misalignment trial = { i / (n * n) - most, i / n % n - most, i % n - most };
    double rating = rate (survey, view, trial);

    if (rating > best) {
      best = rating;
      chosen = trial;
    }
  }
  return chosen;
}

/* Tries several rows for a few of the queries, and moves all to the rows that those agree on. To
 * try them for every point would take longer, and give chance more tries. */
static gboolean
choose_rows (Search *search, OclStereoQuery *queries, guint count, GError **error)
{
  Survey survey = { .count = MIN (count, SURVEY_POINTS) };

  for (guint i = 0; i < survey.count; i++) {
    for (int row = 0; row < OCL_STEREO_ROWS; row++) {
      survey.queries[i][row] = queries[(guint64) i * count / survey.count];
      survey.queries[i][row].row += row - OCL_STEREO_MAX_ROW_OFFSET;
    }
  }
  if (!run (search, "stereo_survey", survey.queries[0], survey.count * OCL_STEREO_ROWS,
            survey.correlations, sizeof (float), error))
    return FALSE;

  Misalignment misalignment = choose_misalignment (&survey, search->left);
  search->fits_poorly = rate (&survey, search->left, misalignment) < POOR_FIT * survey.count;
  for (guint i = 0; i < count; i++)
    queries[i].row += get_row_offset (misalignment, search->left, &queries[i]);
  return TRUE;
}

static void
set_match (const OclKeypoint *point, const OclStereoQuery *query, const OclStereoResult *result,
           const OclStereoParams *params, OclMatch *match)
{
  double correlation = ocl_stereo_get_correlation (result, OCL_STEREO_BEST);
  OclPoint fraction;

  if (correlation <= params->min_correlation || ABS (result->back.column - query->x) > 1)
    return;
  if (!ocl_stereo_is_unique (&result->forward) || !ocl_stereo_is_unique (&result->back))
    return;
  if (!ocl_stereo_interpolate (result, &fraction))
    return;

  /* Further outside the range than this, the best column is only the nearest to the true match. */
  double disparity = query->x - result->forward.column - fraction.x;
  double allowed = CLAMP (disparity, params->min_disparity, params->max_disparity);
  if (fabs (disparity - allowed) > 0.5)
    return;
  *match = (OclMatch){ (float) (point->x - allowed),
                       (float) (point->y + (query->row - query->y + fraction.y)),
                       (float) MAX (1 - correlation, 0) };
}

gboolean
ocl_stereo_match (OclQueue *queue, const OclImage *left, const OclImage *right,
                  const OclKeypoint *points, guint count, const OclStereoParams *params,
                  OclMatch *matches, GError **error)
{
  Search search = { queue, left, right, params, FALSE };
  g_autofree OclStereoQuery *queries = g_new (OclStereoQuery, count);
  g_autofree guint *indices = g_new (guint, count);
  guint n_queries = 0;

  for (guint i = 0; i < count; i++) {
    if (make_query (&search, &points[i], &queries[n_queries]))
      indices[n_queries++] = i;
  }
  if (n_queries == 0)
    return TRUE;

  g_autofree OclStereoResult *results = g_new (OclStereoResult, n_queries);
  if (!choose_rows (&search, queries, n_queries, error) ||
      !run (&search, "stereo", queries, n_queries, results, sizeof *results, error))
    return FALSE;
  for (guint i = 0; i < n_queries; i++)
    set_match (&points[indices[i]], &queries[i], &results[i], params, &matches[indices[i]]);
  return TRUE;
}
