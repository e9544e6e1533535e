#include "reference/debayer.h"

#include "reference/power.h"

#include <math.h>
#include <stdlib.h>

enum { RED, GREEN, BLUE };

typedef struct {
  const RefImage *mosaic;
  const RefDebayerParams *params;
  int *differences; /* With a margin of one pixel. */
} Job;

static int
get_sample (const Job *job, int x, int y)
{
  return (int) ref_image_get (job->mosaic, 0,
                              ref_border_index (x, job->mosaic->width, REF_BORDER_REFLECT_101),
                              ref_border_index (y, job->mosaic->height, REF_BORDER_REFLECT_101));
}

static int
get_filter (const Job *job, int x, int y)
{
  return ((x + job->params->red_x) & 1) + ((y + job->params->red_y) & 1);
}

/* Four times green minus the other colour of the line through the pixel along (dx, dy). */
static int
estimate (const Job *job, int x, int y, int dx, int dy)
{
  int others = 2 * (get_sample (job, x - dx, y - dy) + get_sample (job, x + dx, y + dy));
  int own = 2 * get_sample (job, x, y) + get_sample (job, x - 2 * dx, y - 2 * dy) +
            get_sample (job, x + 2 * dx, y + 2 * dy);

  return get_filter (job, x, y) == GREEN ? own - others : others - own;
}

static float
get_cost (const Job *job, int x, int y, int dx, int dy)
{
  int sum = 0;

  for (int j = y - 2; j <= y + 2; j++) {
    for (int i = x - 2; i <= x + 2; i++)
      sum += abs (estimate (job, i - dx, j - dy, dx, dy) - estimate (job, i + dx, j + dy, dx, dy));
  }
  return (float) sum * (float) sum + 1;
}

static int
find_difference (const Job *job, int x, int y)
{
  int across = estimate (job, x, y, 1, 0), down = estimate (job, x, y, 0, 1);
  float cost_across = get_cost (job, x, y, 1, 0), cost_down = get_cost (job, x, y, 0, 1);

  return down + (int) rintf ((float) (across - down) * (cost_down / (cost_across + cost_down)));
}

static int *
get_difference (const Job *job, int x, int y)
{
  return &job->differences[(y + 1) * (job->mosaic->width + 2) + x + 1];
}

/* The mean over the nearest pixels that have this @filter: of their samples, or their differences.
 */
static double
average (const Job *job, int filter, int x, int y, bool of_differences)
{
  int reach = get_filter (job, x, y) == filter ? 0 : 1, sum = 0, count = 0;

  for (int j = y - reach; j <= y + reach; j++) {
    for (int i = x - reach; i <= x + reach; i++) {
      if (get_filter (job, i, j) == filter) {
        sum += of_differences ? *get_difference (job, i, j) : get_sample (job, i, j);
        count++;
      }
    }
  }
  return (double) sum / count;
}

static double
interpolate (const Job *job, int color, int x, int y)
{
  if (job->params->is_bilinear)
    return average (job, color, x, y, false);

  double green = get_sample (job, x, y) + *get_difference (job, x, y) / 4.0;
  return color == GREEN ? green : green - average (job, color, x, y, true) / 4;
}

static float
clip (float value)
{
  return fminf (fmaxf (value, 0), 1);
}

static void
set_pixel (RefImage *out, const Job *job, int x, int y)
{
  const RefDebayerParams *p = job->params;
  double white = (1 << job->mosaic->format.bits) - 1;
  float balanced[3], shown[4] = { [3] = 1 };

  for (int c = 0; c < 3; c++) {
    double value = fmin (fmax (floor (interpolate (job, c, x, y) + 0.5), 0), white);
    balanced[c] = clip (((float) value - (float) p->black_level) *
                        (float) (p->gains[c] / (white - p->black_level)));
  }
  for (long c = 0; c < 3; c++) {
    const double *row = &p->matrix[3 * c];
    shown[c] = clip ((float) row[0] * balanced[0] + (float) row[1] * balanced[1] +
                     (float) row[2] * balanced[2]);
    if (p->gamma != 1)
      shown[c] = ref_power (shown[c], (float) (1 / p->gamma));
  }
  if (out->format.n_channels == 1)
    shown[0] = 0.299F * shown[0] + 0.587F * shown[1] + 0.114F * shown[2];
  for (int c = 0; c < out->format.n_channels; c++)
    ref_image_set (out, c, x, y, shown[c] * (float) ((1 << out->format.bits) - 1));
}

RefImage *
ref_debayer (const RefImage *mosaic, const RefFormat *format, const RefDebayerParams *params)
{
  int width = mosaic->width, height = mosaic->height;
  RefImage *out = ref_image_new (format, width, height);
  Job job = { mosaic, params, ref_allocate ((size_t) (width + 2) * (height + 2), sizeof (int)) };

  for (int y = -1; y <= height && !params->is_bilinear; y++) {
    for (int x = -1; x <= width; x++) {
      if (get_filter (&job, x, y) != GREEN)
        *get_difference (&job, x, y) = find_difference (&job, x, y);
    }
  }
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      set_pixel (out, &job, x, y);
  }
  free (job.differences);
  return out;
}
