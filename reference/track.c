#include "reference/track.h"

#include <math.h>
#include <stdlib.h>

#define MAX_STEPS 20
#define FINE_STEP 2
#define COARSE_STEP 16
#define FLAT 64.0F

typedef struct {
  bool inside;
  int64_t value, gx, gy;
} Sample;

/* @size rows of @size samples, for free(). */
static Sample *
read_window (const RefImage *gray, RefPosition centre, int size)
{
  Sample *window = ref_allocate ((size_t) size * size, sizeof *window);

  for (int i = 0; i < size * size; i++) {
    RefPosition position = ref_window_place (centre, size, i % size, i / size);
    window[i].inside = ref_window_is_inside (gray, position);
    window[i].value = ref_window_value (gray, position);
    ref_window_gradients (gray, position, &window[i].gx, &window[i].gy);
  }
  return window;
}

static RefMatrix
sum_gradients (const Sample *window, int size)
{
  RefMatrix sums = { 0 };

  for (int i = 0; i < size * size; i++) {
    sums.xx += window[i].gx * window[i].gx;
    sums.xy += window[i].gx * window[i].gy;
    sums.yy += window[i].gy * window[i].gy;
  }
  return sums;
}

static RefPosition
find_step (const Sample *window, int size, const RefImage *gray, RefPosition centre)
{
  int64_t x = 0, y = 0;

  for (int i = 0; i < size * size; i++) {
    RefPosition position = ref_window_place (centre, size, i % size, i / size);
    if (ref_window_is_inside (gray, position)) {
      int64_t error = window[i].value - ref_window_value (gray, position);
      x += error * window[i].gx;
      y += error * window[i].gy;
    }
  }
  return ref_matrix_solve (sum_gradients (window, size), x, y, size);
}

static int
keep_near_picture (int coordinate, int side, int size)
{
  int lowest = -size * REF_PIXEL / 2, highest = (side - 1) * REF_PIXEL - lowest;
  return coordinate < lowest ? lowest : coordinate > highest ? highest : coordinate;
}

static RefPosition
descend (const Sample *window, int size, const RefImage *gray, RefPosition centre, int last_step)
{
  RefPosition before = { 0, 0 };

  for (int i = 0; i < MAX_STEPS; i++) {
    RefPosition step = find_step (window, size, gray, centre);
    if (2 * (step.x * before.x + step.y * before.y) < -(before.x * before.x + before.y * before.y))
      step = (RefPosition){ step.x / 2, step.y / 2 };
    centre.x = keep_near_picture (centre.x + step.x, gray->width, size);
    centre.y = keep_near_picture (centre.y + step.y, gray->height, size);
    if (abs (step.x) <= last_step && abs (step.y) <= last_step)
      break;
    before = step;
  }
  return centre;
}

static bool
are_alike (const RefImage *from, RefPosition start, const RefImage *to, RefPosition end, int size)
{
  Sample *first = read_window (from, start, size), *second = read_window (to, end, size);
  RefMatrix margin = { 0 };

  for (int i = 0; i < size * size; i++) {
    Sample a = first[i], b = second[i];
    int64_t dx = a.gx - b.gx, dy = a.gy - b.gy;
    if (a.inside && b.inside) {
      margin.xx += a.gx * a.gx + b.gx * b.gx - 2 * dx * dx;
      margin.xy += a.gx * a.gy + b.gx * b.gy - 2 * dx * dy;
      margin.yy += a.gy * a.gy + b.gy * b.gy - 2 * dy * dy;
    }
  }
  free (first);
  free (second);
  return ref_matrix_exceeds (margin, 0);
}

static RefPosition
to_level (RefPosition position, const RefTrackLevel *levels, int n)
{
  return (RefPosition){ (int) floor (ldexp (position.x - levels[n].origin_x * REF_PIXEL, -n)),
                        (int) floor (ldexp (position.y - levels[n].origin_y * REF_PIXEL, -n)) };
}

/* @end starts as a guess. */
static bool
follow (const RefTrackLevel *from, const RefTrackLevel *to, int n_levels, int size,
        RefPosition start, RefPosition *end)
{
  bool textured = false;

  for (int n = n_levels - 1; n >= 0; n--) {
    Sample *window = read_window (from[n].gray, to_level (start, from, n), size);
    textured = ref_matrix_exceeds (sum_gradients (window, size), FLAT * (float) (size * size));
    if (textured) {
      RefPosition guess = to_level (*end, to, n);
      RefPosition found = descend (window, size, to[n].gray, guess, n ? COARSE_STEP : FINE_STEP);
      end->x += (found.x - guess.x) * (1 << n);
      end->y += (found.y - guess.y) * (1 << n);
    }
    free (window);
  }
  return textured && ref_window_is_inside (to[0].gray, *end) &&
         are_alike (from[0].gray, start, to[0].gray, *end, size);
}

bool
ref_track (const RefTrackLevel *from, const RefTrackLevel *to, int n_levels, int window_size,
           float max_error, RefPosition *position)
{
  RefPosition start = *position;

  if (!follow (from, to, n_levels, window_size, start, position))
    return false;
  if (max_error == 0)
    return true;

  RefPosition back = { (start.x + position->x) / 2, (start.y + position->y) / 2 };
  if (!follow (to, from, n_levels, window_size, *position, &back))
    return false;

  float x = (float) (back.x - start.x) / REF_PIXEL, y = (float) (back.y - start.y) / REF_PIXEL;
  return x * x + y * y <= max_error * max_error;
}
