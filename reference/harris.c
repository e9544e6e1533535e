#include "reference/harris.h"

#include <math.h>
#include <stdlib.h>

static const int smoothing[8][7] = {
  [3] = { 1, 2, 1 }, [5] = { 1, 4, 6, 4, 1 }, [7] = { 1, 6, 15, 20, 15, 6, 1 }
};
static const int derivative[8][7] = {
  [3] = { -1, 0, 1 }, [5] = { -1, -2, 0, 2, 1 }, [7] = { -1, -4, -5, 0, 5, 4, 1 }
};

static RefImage *
new_map (const RefImage *like, RefDepth depth)
{
  RefFormat format = ref_format_plain (depth, 1);
  return ref_image_new (&format, like->width, like->height);
}

static int64_t
get_with_border (const RefImage *image, int x, int y, const RefHarrisParams *params)
{
  x = ref_border_index (x, image->width, params->border);
  y = ref_border_index (y, image->height, params->border);
  return x < 0 || y < 0 ? params->border_value : (int64_t) ref_image_get (image, 0, x, y);
}

static RefImage *
filter (const RefImage *gray, const int *across, const int *down, const RefHarrisParams *params)
{
  RefImage *gradient = new_map (gray, REF_S32);
  int size = params->gradient_size;

  for (int y = 0; y < gray->height; y++) {
    for (int x = 0; x < gray->width; x++) {
      int64_t sum = 0;
      for (int j = 0; j < size; j++) {
        for (int i = 0; i < size; i++)
          sum += get_with_border (gray, x + i - size / 2, y + j - size / 2, params) * across[i] *
                 down[j];
      }
      ref_image_set (gradient, 0, x, y, (double) sum);
    }
  }
  return gradient;
}

static float
score_pixel (const RefImage *gx, const RefImage *gy, int x, int y, const RefHarrisParams *params)
{
  int64_t xx = 0, yy = 0, xy = 0;
  int radius = params->block_size / 2;

  for (int j = -radius; j <= radius; j++) {
    for (int i = -radius; i <= radius; i++) {
      int64_t dx = get_with_border (gx, x + i, y + j, params);
      int64_t dy = get_with_border (gy, x + i, y + j, params);
      xx += dx * dx;
      yy += dy * dy;
      xy += dx * dy;
    }
  }

  float a = (float) xx, b = (float) yy, c = (float) xy;
  float t = a + b, h = (a - b) * 0.5f;
  double n = (1 << (params->gradient_size - 1)) * 255.0 * params->block_size;

  if (params->method == REF_SCORE_MIN_EIGEN)
    return (t * 0.5f - sqrtf (h * h + c * c)) * (float) (1 / (n * n));
  return ((a * b - c * c) - params->sensitivity * (t * t)) * (float) (1 / (n * n * n * n));
}

static RefImage *
score_image (const RefImage *gray, const RefHarrisParams *params)
{
  int size = params->gradient_size;
  RefImage *gx = filter (gray, derivative[size], smoothing[size], params);
  RefImage *gy = filter (gray, smoothing[size], derivative[size], params);
  RefImage *scores = new_map (gray, REF_F32);

  for (int y = 0; y < gray->height; y++) {
    for (int x = 0; x < gray->width; x++)
      ref_image_set (scores, 0, x, y, score_pixel (gx, gy, x, y, params));
  }
  ref_image_free (gx);
  ref_image_free (gy);
  return scores;
}

static float
get_score (const RefImage *scores, int x, int y)
{
  RefRect picture = { 0, 0, scores->width, scores->height };
  return ref_rect_contains (picture, x, y) ? (float) ref_image_get (scores, 0, x, y) : 0;
}

static bool
is_searched (const RefImage *scores, int x, int y, const RefHarrisParams *params)
{
  int margin = params->border == REF_BORDER_UNDEFINED
                   ? params->gradient_size / 2 + params->block_size / 2 + 1
                   : 0;
  RefRect defined = { margin, margin, scores->width - 2 * margin, scores->height - 2 * margin };

  return ref_rect_contains (defined, x, y) && ref_rect_contains (params->roi, x, y) &&
         (!params->mask || ref_image_get (params->mask, 0, x, y) != 0);
}

static float
find_threshold (const RefImage *scores, const RefHarrisParams *params)
{
  float best = -INFINITY;

  if (params->quality == 0)
    return params->threshold;
  for (int y = 0; y < scores->height; y++) {
    for (int x = 0; x < scores->width; x++) {
      if (is_searched (scores, x, y, params))
        best = fmaxf (best, get_score (scores, x, y));
    }
  }
  return fmaxf (params->threshold, params->quality * best);
}

static bool
is_local_maximum (const RefImage *scores, int x, int y)
{
  float score = get_score (scores, x, y);

  return score >= get_score (scores, x - 1, y - 1) && score >= get_score (scores, x, y - 1) &&
         score >= get_score (scores, x + 1, y - 1) && score >= get_score (scores, x - 1, y) &&
         score > get_score (scores, x + 1, y) && score > get_score (scores, x - 1, y + 1) &&
         score > get_score (scores, x, y + 1) && score > get_score (scores, x + 1, y + 1);
}

static int
compare_corners (const void *first, const void *second)
{
  const RefCorner *a = first, *b = second;

  if (a->strength != b->strength)
    return a->strength > b->strength ? -1 : 1;
  return a->y != b->y ? b->y - a->y : b->x - a->x;
}

static int64_t
find_cell (const RefImage *gray, RefCorner corner, const RefHarrisParams *params)
{
  int64_t column = (int64_t) corner.x * params->grid_columns / gray->width;
  int64_t row = (int64_t) corner.y * params->grid_rows / gray->height;
  return row * params->grid_columns + column;
}

static bool
has_room (const RefImage *gray, RefCorner corner, const RefCorner *kept, int n_kept,
          const RefHarrisParams *params)
{
  bool has_grid = params->grid_columns > 0 && params->grid_rows > 0 && params->cell_corners > 0;
  int in_cell = 0;

  for (int i = 0; i < n_kept; i++) {
    double dx = corner.x - kept[i].x, dy = corner.y - kept[i].y;
    if (dx * dx + dy * dy < params->min_distance * params->min_distance)
      return false;
    if (has_grid && find_cell (gray, corner, params) == find_cell (gray, kept[i], params))
      in_cell++;
  }
  return !has_grid || in_cell < params->cell_corners;
}

RefCorner *
ref_harris (const RefImage *gray, const RefHarrisParams *params, int *count)
{
  RefImage *scores = score_image (gray, params);
  RefCorner *corners = ref_allocate ((size_t) gray->width * gray->height, sizeof (RefCorner));
  float threshold = find_threshold (scores, params);
  int n_candidates = 0;

  for (int y = 0; y < gray->height; y++) {
    for (int x = 0; x < gray->width; x++) {
      float score = get_score (scores, x, y);
      if (is_searched (scores, x, y, params) && score > threshold &&
          is_local_maximum (scores, x, y))
        corners[n_candidates++] = (RefCorner){ x, y, score };
    }
  }
  ref_image_free (scores);
  qsort (corners, n_candidates, sizeof (RefCorner), compare_corners);

  *count = 0;
  for (int i = 0; i < n_candidates && (params->max_corners == 0 || *count < params->max_corners);
       i++) {
    if (has_room (gray, corners[i], corners, *count, params))
      corners[(*count)++] = corners[i];
  }
  return corners;
}
