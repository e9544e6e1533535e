#include "reference/disparity.h"

#include "reference/components.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 32
#define NO_MATCH 0xffff
#define BLOCK_WIDTH 64
#define BLOCK_HEIGHT 32
#define MARGIN 16
#define CELL 16

typedef struct {
  const RefImage *left, *right;
  int width, height, min_disparity, max_disparity;
  /* Candidate i is the disparity last - i. */
  int count, last;
  uint32_t *left_census, *right_census;
} Search;

static int
least (int a, int b)
{
  return a < b ? a : b;
}

static int
greatest (int a, int b)
{
  return a > b ? a : b;
}

static int
clamp (int value, int low, int high)
{
  return least (greatest (value, low), high);
}

static int
get_level (const RefImage *view, int x, int y)
{
  const uint8_t *samples = view->channels[0].samples;

  return samples[clamp (y, 0, view->height - 1) * view->width + clamp (x, 0, view->width - 1)];
}

static int
get_smooth (const RefImage *view, int x, int y)
{
  y = clamp (y, 0, view->height - 1);
  return get_level (view, x, y - 1) + 2 * get_level (view, x, y) + get_level (view, x, y + 1);
}

static int
wrap (int x, int width)
{
  return (x % width + width) % width;
}

static uint32_t *
take_census (const RefImage *view, bool wraps)
{
  uint32_t *census = ref_allocate ((size_t) view->width * view->height, sizeof *census);

  for (int at = 0; at < view->width * view->height; at++) {
    int x = at % view->width, y = at / view->width, centre = get_smooth (view, x, y);

    for (int dy = -3; dy <= 3; dy++) {
      for (int dx = -4 + (dy % 2 == 0); dx <= 4; dx += 2) {
        int column = wraps ? wrap (x + dx, view->width) : x + dx;
        census[at] = census[at] << 1 | (get_smooth (view, column, y + dy) < centre);
      }
    }
  }
  return census;
}

static int
get_distance (const Search *search, int x, int y, int candidate)
{
  int row = y * search->width, column = wrap (x - search->last + candidate, search->width);

  return __builtin_popcount (search->left_census[row + x] ^ search->right_census[row + column]);
}

static uint8_t *
measure_distances (const Search *search)
{
  size_t n_pixels = (size_t) search->width * search->height;
  uint8_t *distances = ref_allocate (n_pixels, search->count);

  for (size_t at = 0; at < n_pixels; at++) {
    int x = (int) (at % search->width), y = (int) (at / search->width);
    for (int i = 0; i < search->count; i++)
      distances[at * search->count + i] = get_distance (search, x, y, i);
  }
  return distances;
}

/* Adds the costs of the path that starts at (@x, @y) to @sums. */
static void
follow_path (const Search *search, const uint8_t *distances, int x, int y, int dx, int dy,
             uint16_t *sums)
{
  int count = search->count;
  int *before = ref_allocate (count, sizeof (int)), *costs = ref_allocate (count, sizeof (int));

  for (; x >= 0 && x < search->width && y >= 0 && y < search->height; x += dx, y += dy) {
    size_t at = ((size_t) y * search->width + x) * count;
    int edge = abs (get_level (search->left, x, y) - get_level (search->left, x - dx, y - dy));
    int base = INT_MAX;

    for (int i = 0; i < count; i++)
      base = least (base, before[i]);
    for (int i = 0; i < count; i++) {
      int step = least (before[greatest (i - 1, 0)], before[least (i + 1, count - 1)]) + 15;
      int jump = base + greatest (95 - 4 * edge, 32);
      costs[i] = distances[at + i] + least (before[i], least (step, jump)) - base;
      sums[at + i] += costs[i];
    }
    memcpy (before, costs, count * sizeof (int));
  }
  free (before);
  free (costs);
}

static uint16_t *
add_up_paths (const Search *search, const uint8_t *distances)
{
  uint16_t *sums =
      ref_allocate ((size_t) search->width * search->height * search->count, sizeof *sums);

  for (int y = 0; y < search->height; y++) {
    follow_path (search, distances, 0, y, 1, 0, sums);
    follow_path (search, distances, search->width - 1, y, -1, 0, sums);
  }
  for (int x = 0; x < search->width; x++) {
    follow_path (search, distances, x, 0, 0, 1, sums);
    follow_path (search, distances, x, search->height - 1, 0, -1, sums);
  }
  return sums;
}

/* The candidate that the right view's @column prefers, by the sums of its @row. */
static int
choose_from_right (const Search *search, const uint16_t *row, int column)
{
  int best = 0, best_sum = INT_MAX;

  for (int i = 0; i < search->count; i++) {
    int x = column + search->last - i;
    if (x >= 0 && x < search->width && row[x * search->count + i] < best_sum) {
      best_sum = row[x * search->count + i];
      best = i;
    }
  }
  return best;
}

static int
match_pixel (const Search *search, const uint16_t *row, int x)
{
  const uint16_t *sums = row + (size_t) x * search->count;
  int best = 0, rival = INT_MAX;

  for (int i = 0; i < search->count; i++)
    best = sums[i] < sums[best] ? i : best;
  for (int i = 0; i < search->count; i++)
    rival = abs (i - best) > 1 ? least (rival, sums[i]) : rival;

  int disparity = search->last - best, column = x - disparity;
  if (disparity < search->min_disparity || disparity > search->max_disparity)
    return NO_MATCH;
  if (column < 0 || column >= search->width || sums[best] == rival)
    return NO_MATCH;
  if (abs (choose_from_right (search, row, column) - best) > 1)
    return NO_MATCH;

  int before = sums[best - 1], after = sums[best + 1];
  int fraction = STEPS / 2 * (before - after) / (greatest (before, after) - sums[best]);
  bool is_strong = 2 * sums[best] + 30 < rival;
  return (best * STEPS + fraction) * 2 + is_strong;
}

static uint16_t *
match_pixels (const Search *search)
{
  uint8_t *distances = measure_distances (search);
  uint16_t *sums = add_up_paths (search, distances);
  uint16_t *matches = ref_allocate ((size_t) search->width * search->height, sizeof *matches);

  for (int at = 0; at < search->width * search->height; at++) {
    int x = at % search->width;
    matches[at] = search->left_census[at]
                      ? match_pixel (search, sums + (size_t) (at - x) * search->count, x)
                      : NO_MATCH;
  }
  free (distances);
  free (sums);
  return matches;
}

static int
compare_ints (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

static int
get_median (const Search *search, const uint16_t *matches, int x, int y)
{
  int values[9], n_missing = 0;

  for (int i = 0; i < 9; i++) {
    int match = matches[clamp (y + i / 3 - 1, 0, search->height - 1) * search->width +
                        clamp (x + i % 3 - 1, 0, search->width - 1)];
    n_missing += match == NO_MATCH;
    values[i] = match == NO_MATCH && i % 2 ? 0 : match;
  }
  qsort (values, 9, sizeof *values, compare_ints);
  return n_missing > 4 ? NO_MATCH : values[4];
}

static int
get_slope (const RefImage *view, int x, int y)
{
  x = clamp (x, 0, view->width - 1);
  return (get_smooth (view, x + 2, y) - get_smooth (view, x - 2, y)) / 2;
}

/* Whether the block, shifted further and further to one @side, is unlike itself and then alike. */
static bool
repeats (const Search *search, int left, int top, int side)
{
  bool was_unlike = false;

  for (int shift = 1; shift <= search->max_disparity - search->min_disparity; shift++) {
    int energy = 0, distance = 0;

    for (int y = top + 2; y < top + BLOCK_HEIGHT; y += 4) {
      for (int x = left; x < left + BLOCK_WIDTH; x++) {
        int own = get_slope (search->left, x, y);
        int difference = own - get_slope (search->left, x + side * shift, y);
        energy += own * own;
        distance += difference * difference;
      }
    }
    if (was_unlike && 2 * distance < energy)
      return true;
    was_unlike |= distance > energy;
  }
  return false;
}

static bool
is_ambiguous (const Search *search, int left, int top)
{
  int64_t count = 0, sum = 0, energy = 0;

  left = greatest (least (left, search->width - BLOCK_WIDTH), 0);
  for (int y = top + 2; y < top + BLOCK_HEIGHT; y += 4) {
    for (int x = left; x < left + BLOCK_WIDTH; x++, count++) {
      int64_t slope = get_slope (search->left, x, y);
      sum += slope;
      energy += slope * slope;
    }
  }
  return energy - sum * sum / count < 8 * count || repeats (search, left, top, 1) ||
         repeats (search, left, top, -1);
}

static uint32_t *
count_strong_matches (const Search *search, const uint16_t *median, const uint32_t *labels)
{
  uint32_t *n_strong = ref_allocate ((size_t) search->width * search->height, sizeof *n_strong);

  for (int top = 0; top < search->height; top += BLOCK_HEIGHT) {
    for (int left = 0; left < search->width; left += BLOCK_WIDTH) {
      if (is_ambiguous (search, left, top))
        continue;
      for (int y = top; y < least (top + BLOCK_HEIGHT, search->height); y++) {
        for (int x = left; x < least (left + BLOCK_WIDTH, search->width); x++) {
          int at = y * search->width + x;
          if (median[at] != NO_MATCH && x >= MARGIN && x < search->width - MARGIN)
            n_strong[labels[at]] += median[at] % 2;
        }
      }
    }
  }
  return n_strong;
}

static void
check_cell (const Search *search, uint16_t *median, int left, int top)
{
  int right = least (left + CELL, search->width), bottom = least (top + CELL, search->height);
  int evidence = 0;

  for (int y = top; y < bottom; y++) {
    for (int x = left; x < right; x++) {
      int match = median[y * search->width + x], i = (match / 2 + STEPS / 2 - 1) / STEPS;
      if (match != NO_MATCH)
        evidence += get_distance (search, x, y, greatest (i - 7, -x)) +
                    get_distance (search, x, y, i + 8) - 2 * get_distance (search, x, y, i) - 4;
    }
  }
  for (int y = top; evidence <= 0 && y < bottom; y++) {
    for (int x = left; x < right; x++)
      median[y * search->width + x] = NO_MATCH;
  }
}

RefImage *
ref_disparity (const RefImage *left, const RefImage *right, int min_disparity, int max_disparity)
{
  int width = left->width, height = left->height;
  int count = (max_disparity - min_disparity + 3 + 15) / 16 * 16, last = min_disparity + count - 2;
  Search search = { left,
                    right,
                    width,
                    height,
                    min_disparity,
                    max_disparity,
                    count,
                    last,
                    take_census (left, false),
                    take_census (right, true) };
  RefFormat words = ref_format_plain (REF_U16, 1), floats = ref_format_plain (REF_F32, 1);
  RefImage *filtered = ref_image_new (&words, width, height);
  RefImage *map = ref_image_new (&floats, width, height);
  uint16_t *matches = match_pixels (&search), *median = filtered->channels[0].samples;
  uint32_t *labels = ref_allocate ((size_t) width * height, sizeof *labels);
  uint32_t *sizes = ref_allocate ((size_t) width * height, sizeof *sizes);

  for (int at = 0; at < width * height; at++)
    median[at] = get_median (&search, matches, at % width, at / width);
  ref_components (filtered, 2 * STEPS, NO_MATCH, labels, sizes);
  uint32_t *n_strong = count_strong_matches (&search, median, labels);

  for (int at = 0; at < width * height; at++) {
    uint32_t patch = labels[at];
    if (patch != REF_NO_COMPONENT &&
        (n_strong[patch] < 5 * sqrt (sizes[patch]) || 10 * n_strong[patch] < sizes[patch]))
      median[at] = NO_MATCH;
  }
  for (int top = 0; top < height; top += CELL) {
    for (int x = 0; x < width; x += CELL)
      check_cell (&search, median, x, top);
  }

  for (int at = 0; at < width * height; at++) {
    bool is_known = median[at] != NO_MATCH;
    int steps = clamp (last * STEPS - median[at] / 2, min_disparity * STEPS, max_disparity * STEPS);
    ref_image_set (map, 0, at % width, at / width, is_known ? (double) steps / STEPS : NAN);
  }

  ref_image_free (filtered);
  free (search.left_census);
  free (search.right_census);
  free (matches);
  free (labels);
  free (sizes);
  free (n_strong);
  return map;
}

static float
evaluate (const float *plane, int x, int y)
{
  return plane[0] * (float) x + plane[1] * (float) y + plane[2];
}

RefImage *
ref_disparity_to_points (const RefImage *disparity, const RefRig *rig)
{
  RefFormat format = ref_format_plain (REF_F32, 3);
  RefImage *points = ref_image_new (&format, disparity->width, disparity->height);

  for (int y = 0; y < points->height; y++) {
    for (int x = 0; x < points->width; x++) {
      float scale =
          rig->parallax / ((float) ref_image_get (disparity, 0, x, y) - evaluate (rig->far, x, y));
      for (size_t c = 0; c < 3; c++)
        ref_image_set (points, (int) c, x, y,
                       scale > 0 && scale < FLT_MAX ? evaluate (rig->rays + 3 * c, x, y) * scale
                                                    : NAN);
    }
  }
  return points;
}

RefImage *
ref_points_to_depth (const RefImage *points, RefDepth depth)
{
  RefFormat format = ref_format_plain (depth, 1);
  RefImage *map = ref_image_new (&format, points->width, points->height);

  for (int y = 0; y < map->height; y++) {
    for (int x = 0; x < map->width; x++) {
      float z = (float) ref_image_get (points, 2, x, y), millimetres = rintf (z * 1000);
      if (depth == REF_U16)
        z = millimetres <= UINT16_MAX ? millimetres : 0;
      ref_image_set (map, 0, x, y, z);
    }
  }
  return map;
}
