#include "reference/stereo.h"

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
move (Window window, const RefImage *gray, int x)
{
  return (Window){ gray, x, window.y, window.size };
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

/* The leftmost of the best columns from @first to @last that lie in the picture, or -1. */
static int
search (Window pattern, const RefImage *gray, int first, int last)
{
  float own = inverse_root (covariance (pattern, pattern, pattern)), best = 0;
  int best_column = -1;

  for (int column = first > 0 ? first : 0; column <= last && column < gray->width; column++) {
    Window other = move (pattern, gray, column);
    float correlation = (float) covariance (pattern, pattern, other) * own *
                        inverse_root (covariance (pattern, other, other));
    if (best_column < 0 || correlation > best) {
      best = correlation;
      best_column = column;
    }
  }
  return best_column;
}

/* Fits @pattern as p * @best + q * @neighbour + a constant, and returns q / (p + q), or infinity.
 */
static double
interpolate (Window pattern, Window best, Window neighbour)
{
  double best_fit = (double) covariance (pattern, pattern, best);
  double fit = (double) covariance (pattern, pattern, neighbour);
  double mutual = (double) covariance (pattern, best, neighbour);
  double p = best_fit * (double) covariance (pattern, neighbour, neighbour) - fit * mutual;
  double q = fit * (double) covariance (pattern, best, best) - best_fit * mutual;

  return p + q > 0 ? q / (p + q) : INFINITY;
}

bool
ref_stereo_match (const RefImage *left, const RefImage *right, float x, float y,
                  const RefStereoParams *params, float *match_x, float *distance)
{
  if (!(x >= -0.5 && x < left->width - 0.5 && y >= -0.5 && y < left->height - 0.5))
    return false;

  Window own = { left, (int) floor (x + 0.5), (int) floor (y + 0.5), params->window_size };
  int least = params->min_disparity, most = params->max_disparity;
  Window best = move (own, right, search (own, right, own.x - most, own.x - least));
  if (best.x < 0 || abs (search (best, left, best.x + least, best.x + most) - own.x) > 1)
    return false;

  double variances = (double) covariance (own, own, own) * (double) covariance (own, best, best);
  double correlation = (double) covariance (own, own, best) / sqrt (fmax (variances, 1));
  double leftward = interpolate (own, best, move (best, right, best.x - 1));
  double rightward = interpolate (own, best, move (best, right, best.x + 1));
  if (correlation <= params->min_correlation || leftward > 1 || rightward > 1)
    return false;

  double disparity =
      own.x - best.x + (leftward > rightward ? fmax (leftward, 0) : -fmax (rightward, 0));
  if (disparity < least - 0.5 || disparity > most + 0.5)
    return false;

  *match_x = (float) (x - fmin (fmax (disparity, least), most));
  *distance = (float) fmax (1 - correlation, 0);
  return true;
}
