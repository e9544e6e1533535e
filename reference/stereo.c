#include "reference/stereo.h"

#include <math.h>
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

static float
correlate (const RefImage *own, int own_x, const RefImage *other, int other_x, int y, int size)
{
  int64_t n = (int64_t) size * size, a = 0, b = 0, aa = 0, bb = 0, ab = 0;

  for (int dy = -size / 2; dy <= size / 2; dy++) {
    for (int dx = -size / 2; dx <= size / 2; dx++) {
      int64_t here = get_pixel (own, own_x + dx, y + dy);
      int64_t there = get_pixel (other, other_x + dx, y + dy);
      a += here;
      b += there;
      aa += here * here;
      bb += there * there;
      ab += here * there;
    }
  }
  return (float) (n * ab - a * b) * inverse_root (n * aa - a * a) * inverse_root (n * bb - b * b);
}

/* The leftmost of the best columns from @first to @last that lie in the picture, or -1. */
static int
search (const RefImage *own, int x, int y, const RefImage *other, int first, int last, int size)
{
  int best_column = -1;
  float best = 0;

  for (int column = first > 0 ? first : 0; column <= last && column < other->width; column++) {
    float correlation = correlate (own, x, other, column, y, size);
    if (best_column < 0 || correlation > best) {
      best = correlation;
      best_column = column;
    }
  }
  return best_column;
}

bool
ref_stereo_match (const RefImage *left, const RefImage *right, float x, float y,
                  const RefStereoParams *params, float *match_x, float *distance)
{
  if (!(x >= -0.5 && x < left->width - 0.5 && y >= -0.5 && y < left->height - 0.5))
    return false;

  int own = (int) floor (x + 0.5), row = (int) floor (y + 0.5), size = params->window_size;
  int least = params->min_disparity, most = params->max_disparity;
  int column = search (left, own, row, right, own - most, own - least, size);
  if (column < 0)
    return false;

  int back = search (right, column, row, left, column + least, column + most, size);
  if (back < own - 1 || back > own + 1)
    return false;

  double before = correlate (left, own, right, column - 1, row, size);
  double peak = correlate (left, own, right, column, row, size);
  double after = correlate (left, own, right, column + 1, row, size);
  if (peak <= params->min_correlation || before > peak || after > peak ||
      (before == peak && after == peak))
    return false;

  double summit = column + (before - after) / (2 * ((before - peak) + (after - peak)));
  *match_x = (float) (x - fmin (fmax (own - summit, least), most));
  *distance = (float) fmax (1 - peak, 0);
  return true;
}
