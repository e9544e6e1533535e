#include "reference/stereo.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t
get_pixel (const RefImage *gray, int x, int y)
{
  return (int64_t) ref_image_get (gray, 0, ref_border_index (x, gray->width, REF_BORDER_REPLICATE),
                                  ref_border_index (y, gray->height, REF_BORDER_REPLICATE));
}

static float
inverse_root (int64_t variance)
{
  float x = variance > 1 ? (float) variance : 1, y;
  uint32_t bits;

  memcpy (&bits, &x, sizeof bits);
  bits = 0x5f3759dfU - (bits >> 1);
  memcpy (&y, &bits, sizeof y);
  for (int i = 0; i < 3; i++)
    y = y * (1.5F - 0.5F * x * y * y);
  return y;
}

typedef struct {
  const RefImage *gray;
  int x, y, size;
} Window;

static int64_t
get_tap (Window window, int i)
{
  return get_pixel (window.gray, window.x + i % window.size - window.size / 2,
                    window.y + i / window.size - window.size / 2);
}

static Window
move (Window window, int dx, int dy)
{
  return (Window){ window.gray, window.x + dx, window.y + dy, window.size };
}

/* With the weights of @pattern, and times the square of their sum. */
static int64_t
covariance (Window pattern, Window first, Window second)
{
  int n = pattern.size * pattern.size;
  int64_t centre = get_tap (pattern, n / 2), spread = 0, w = 0, a = 0, b = 0, ab = 0;

  for (int i = 0; i < n; i++)
    spread += llabs (get_tap (pattern, i) - centre);

  for (int i = 0; i < n; i++) {
    int64_t difference = llabs (get_tap (pattern, i) - centre), weight = 64;
    int64_t here = get_tap (first, i), there = get_tap (second, i);

    for (int thirds = 1; thirds <= 6; thirds++) {
      if (3 * difference * n > thirds * spread)
        weight /= 2;
    }
    w += weight;
    a += weight * here;
    b += weight * there;
    ab += weight * here * there;
  }
  return w * ab - a * b;
}

/* The correlation, as the search computes it. */
static float
rank (Window pattern, Window other)
{
  return (float) covariance (pattern, pattern, other) *
         inverse_root (covariance (pattern, pattern, pattern)) *
         inverse_root (covariance (pattern, other, other));
}

/* The best correlation of @pattern in the row of @found, from @first to @last and inside the
 * picture. Moves @found to the leftmost column that has it. */
static float
search (Window pattern, Window *found, int first, int last)
{
  float best = -FLT_MAX;
  Window other = *found;

  for (other.x = first > 0 ? first : 0; other.x <= last && other.x < other.gray->width; other.x++) {
    float correlation = rank (pattern, other);
    if (correlation > best) {
      best = correlation;
      *found = other;
    }
  }
  return best;
}

static float
get_best (Window pattern, Window row, int first, int last)
{
  return search (pattern, &row, first, last);
}

static bool
has_rival (Window pattern, Window best, int first, int last)
{
  Window left = best, right = best;
  double on_left = search (pattern, &left, first, best.x - 3);
  double on_right = search (pattern, &right, best.x + 3, last);
  double rival = fmax (on_left, on_right);
  Window place = on_left >= on_right ? left : right;

  double before = rank (pattern, move (place, -1, 0)), after = rank (pattern, move (place, 1, 0));
  double top = rival + (fmax (before, after) <= rival ? fabs (before - after) / 2 : 0);
  return rival >= rank (pattern, best) - 0.015F || top >= 1;
}

static double
correlate (Window pattern, Window other)
{
  double variances =
      (double) covariance (pattern, pattern, pattern) * (double) covariance (pattern, other, other);

  return (double) covariance (pattern, pattern, other) / sqrt (fmax (variances, 1));
}

/* Returns false if the point is outside the picture, or has no column to search. */
static bool
get_window (const RefImage *left, RefStereoPoint point, const RefStereoParams *params, Window *own)
{
  if (!(point.x >= -0.5 && point.x < left->width - 0.5 && point.y >= -0.5 &&
        point.y < left->height - 0.5))
    return false;

  *own = (Window){ left, (int) floor (point.x + 0.5), (int) floor (point.y + 0.5),
                   params->window_size };
  return own->x >= params->min_disparity && own->x - params->max_disparity < left->width;
}

static int
get_row_offset (const int plane[3], Window own)
{
  double offset = plane[0] + plane[1] * (2.0 * own.x / own.gray->width - 1) +
                  plane[2] * (2.0 * own.y / own.gray->height - 1);

  return (int) fmin (fmax (floor (offset + 0.5), -3), 3);
}

bool
ref_stereo_survey (const RefImage *left, const RefImage *right, const RefStereoPoint *points,
                   int count, const RefStereoParams *params, int *offsets)
{
  Window *windows = calloc (count + 1, sizeof *windows), sample[32], own;
  float correlations[32][7];
  int n_windows = 0, chosen[3] = { 0 };
  double best = 0;

  for (int i = 0; i < count; i++)
    n_windows += get_window (left, points[i], params, &windows[n_windows]);

  int n = n_windows < 32 ? n_windows : 32;
  for (int i = 0; i < n; i++) {
    own = sample[i] = windows[i * n_windows / n];
    for (int row = 0; row < 7; row++)
      correlations[i][row] =
          get_best (own, (Window){ right, 0, own.y + row - 3, own.size },
                    own.x - params->max_disparity, own.x - params->min_disparity);
    best += correlations[i][3];
  }
  free (windows);

  double fit = best;
  best += fmax (0.2, 0.9 * (1 - best / n)) * sqrt (n);
  for (int k = 0; k < 7 * 7 * 7; k++) {
    int plane[3] = { k / 49 - 3, k / 7 % 7 - 3, k % 7 - 3 };
    double sum = 0;

    for (int i = 0; i < n; i++)
      sum += correlations[i][3 + get_row_offset (plane, sample[i])];
    if (sum > best) {
      fit = best = sum;
      memcpy (chosen, plane, sizeof plane);
    }
  }
  for (int i = 0; i < count; i++)
    offsets[i] = get_window (left, points[i], params, &own) ? get_row_offset (chosen, own) : 0;
  return fit < 0.65 * n;
}

/* The covariance of what @best does not explain of two windows, times the variance of @best. */
static double
get_rest (Window pattern, Window best, Window first, Window second)
{
  return (double) covariance (pattern, first, second) * (double) covariance (pattern, best, best) -
         (double) covariance (pattern, first, best) * (double) covariance (pattern, second, best);
}

/* Fits @own as p * @best + q * @beside + r * @vertical + a constant, and gives q and r as shares
 * of p + q + r. */
static bool
blend (Window own, Window best, Window beside, Window vertical, double shares[2])
{
  double xx = get_rest (own, best, beside, beside), xy = get_rest (own, best, beside, vertical);
  double yy = get_rest (own, best, vertical, vertical) + 0.05 * xx;
  double ax = get_rest (own, best, own, beside), ay = get_rest (own, best, own, vertical);
  if (xx * yy - xy * xy <= 0)
    return false;

  double q = (ax * yy - ay * xy) / (xx * yy - xy * xy),
         r = (ay * xx - ax * xy) / (xx * yy - xy * xy);
  double p = ((double) covariance (own, own, best) - q * (double) covariance (own, beside, best) -
              r * (double) covariance (own, vertical, best)) /
             (double) covariance (own, best, best);
  if (p + q + r <= 0)
    return false;
  shares[0] = q / (p + q + r);
  shares[1] = r / (p + q + r);
  return true;
}

static bool
interpolate (Window own, Window best, double *x, double *y)
{
  int dx = correlate (own, move (best, -1, 0)) > correlate (own, move (best, 1, 0)) ? -1 : 1;
  int dy = correlate (own, move (best, 0, -1)) > correlate (own, move (best, 0, 1)) ? -1 : 1;
  double shares[2];

  if (!blend (own, best, move (best, dx, 0), move (best, 0, dy), shares))
    return false;
  *x = dx * shares[0];
  *y = dy * fmin (fmax (shares[1], -1), 1);
  return fabs (*x) <= 1;
}

bool
ref_stereo_match (const RefImage *left, const RefImage *right, RefStereoPoint point, int row_offset,
                  bool fits_poorly, const RefStereoParams *params, RefStereoMatch *match)
{
  int least = params->min_disparity, most = params->max_disparity;
  Window own;

  if (!get_window (left, point, params, &own))
    return false;

  Window best = { right, 0, own.y + row_offset, own.size }, back = own;
  float forward_score = search (own, &best, own.x - most, own.x - least);
  float back_score = search (best, &back, best.x + least, best.x + most);
  double correlation = correlate (own, best);
  if (abs (back.x - own.x) > 1 || correlation <= params->min_correlation)
    return false;

  if (has_rival (own, best, own.x - most, own.x - least) ||
      has_rival (best, back, best.x + least, best.x + most))
    return false;

  if ((forward_score < 0.95F || fits_poorly) &&
      (1.0 - get_best (own, best, 0, own.x - most - 1) <= 0.7 * (1.0 - forward_score) ||
       1.0 - get_best (best, back, best.x + most + 1, left->width) <= 0.7 * (1.0 - back_score)))
    return false;

  double x = 0, y = 0;
  if (!interpolate (own, best, &x, &y))
    return false;

  double disparity = own.x - best.x - x;
  if (disparity < least - 0.5 || disparity > most + 0.5)
    return false;

  *match =
      (RefStereoMatch){ (float) (point.x - fmin (fmax (disparity, least), most)),
                        (float) (point.y + (row_offset + y)), (float) fmax (1 - correlation, 0) };
  return true;
}
