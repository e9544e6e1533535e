#include "reference/track.h"

#include <math.h>
#include <stdlib.h>

#define MAX_STEPS 20
#define FINE_STEP 2
#define COARSE_STEP 16
#define FLAT 64.0F
#define NEAR (4 * REF_PIXEL)
#define SHARP_SIMILARITY 8
#define COARSE_SIMILARITY 4
#define JUDGED_LEVELS 3
#define LEVEL_1_PENALTY 4
#define RETRY_SIMILARITY 12
#define UNIT_GAIN 256
#define WHITE (255 * 32)

typedef struct {
  bool inside;
  int64_t value, gx, gy;
} Sample;

typedef struct {
  int64_t gain, offset;
} Exposure;

typedef struct {
  int64_t count, a, b, aa, bb, ab;
} Moments;

typedef struct {
  const RefTrackLevel *from, *to;
  int n_levels, size;
  RefPosition start, guess, end;
  Exposure exposure;
} Search;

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

static Moments
sum_moments (const Sample *window, int size, const RefImage *gray, RefPosition centre)
{
  Moments m = { 0 };

  for (int i = 0; i < size * size; i++) {
    RefPosition position = ref_window_place (centre, size, i % size, i / size);
    if (window[i].inside && ref_window_is_inside (gray, position)) {
      int64_t a = window[i].value / 4, b = ref_window_value (gray, position) / 4;
      m = (Moments){ m.count + 1, m.a + a, m.b + b, m.aa + a * a, m.bb + b * b, m.ab + a * b };
    }
  }
  m.count += m.count == 0;
  return m;
}

static float
get_spread (int64_t count, int64_t sum, int64_t squares)
{
  return (float) (count * squares - sum * sum + count * count);
}

static float
get_correlation (Moments m)
{
  return (float) (m.count * m.ab - m.a * m.b) /
         sqrtf (get_spread (m.count, m.a, m.aa) * get_spread (m.count, m.b, m.bb));
}

static Exposure
estimate_exposure (Moments m, bool coarse)
{
  float a = get_spread (m.count, m.a, m.aa), b = get_spread (m.count, m.b, m.bb);
  int64_t gain = lrintf (fminf (fmaxf (sqrtf (b / a), 0.25F), 4) * UNIT_GAIN);
  float shift = (float) (m.b - m.a);

  if (coarse ? gain > 204 && gain < 320 : gain > 227 && gain < 288) {
    gain = UNIT_GAIN;
    if (coarse ? 4 * (shift * shift) < a : fabsf (shift) < (float) (8 * m.count))
      return (Exposure){ UNIT_GAIN, 0 };
  }
  return (Exposure){ gain,
                     lrintf ((float) (UNIT_GAIN * m.b - gain * m.a) / (float) (64 * m.count)) };
}

static int64_t
expose (int64_t value, Exposure exposure)
{
  int64_t exposed = (value * exposure.gain + UNIT_GAIN / 2) / UNIT_GAIN + exposure.offset;
  return exposed < 0 ? 0 : exposed > WHITE ? WHITE : exposed;
}

static RefPosition
find_step (const Sample *window, int size, Exposure exposure, const RefImage *gray,
           RefPosition centre)
{
  int64_t x = 0, y = 0;

  for (int i = 0; i < size * size; i++) {
    RefPosition position = ref_window_place (centre, size, i % size, i / size);
    if (ref_window_is_inside (gray, position)) {
      int64_t error = expose (window[i].value, exposure) - ref_window_value (gray, position);
      x += error * window[i].gx;
      y += error * window[i].gy;
    }
  }
  return ref_matrix_solve_scaled (sum_gradients (window, size), (float) exposure.gain / UNIT_GAIN,
                                  x, y, size);
}

static int
keep_near_picture (int coordinate, int side, int size)
{
  int lowest = -size * REF_PIXEL / 2, highest = (side - 1) * REF_PIXEL - lowest;
  return coordinate < lowest ? lowest : coordinate > highest ? highest : coordinate;
}

static RefPosition
descend (const Sample *window, int size, Exposure exposure, const RefImage *gray,
         RefPosition centre, int last_step)
{
  RefPosition before = { 0, 0 };

  for (int i = 0; i < MAX_STEPS; i++) {
    RefPosition step = find_step (window, size, exposure, gray, centre);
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

static RefPosition
to_level (RefPosition position, const RefTrackLevel *levels, int n)
{
  return (RefPosition){ (int) floor (ldexp (position.x - levels[n].origin_x * REF_PIXEL, -n)),
                        (int) floor (ldexp (position.y - levels[n].origin_y * REF_PIXEL, -n)) };
}

static bool
is_within (RefPosition a, RefPosition b, int distance)
{
  return abs (a.x - b.x) <= distance && abs (a.y - b.y) <= distance;
}

/* Of the search's windows on level @n. */
static int
get_similarity (const Search *s, int n)
{
  Sample *first = read_window (s->from[n].gray, to_level (s->start, s->from, n), s->size);
  Sample *second = read_window (s->to[n].gray, to_level (s->end, s->to, n), s->size);
  RefMatrix squares = { 0 }, crossed = { 0 };
  int similarity = 0;

  for (int i = 0; i < s->size * s->size; i++) {
    int64_t ax = first[i].gx * s->exposure.gain, ay = first[i].gy * s->exposure.gain;
    int64_t bx = second[i].gx * UNIT_GAIN, by = second[i].gy * UNIT_GAIN;
    if (first[i].inside && second[i].inside) {
      squares.xx += ax * ax + bx * bx;
      squares.xy += ax * ay + bx * by;
      squares.yy += ay * ay + by * by;
      crossed.xx += 2 * ax * bx;
      crossed.xy += ax * by + ay * bx;
      crossed.yy += 2 * ay * by;
    }
  }
  free (first);
  free (second);

  for (int bit = 8; bit > 0; bit /= 2) {
    int k = similarity + bit;
    RefMatrix margin = { 16 * crossed.xx - k * squares.xx, 16 * crossed.xy - k * squares.xy,
                         16 * crossed.yy - k * squares.yy };
    if (ref_matrix_exceeds (margin, 0))
      similarity = k;
  }
  return similarity;
}

/* Measures the exposure on level @n. If the point @may_rest, no motion is a second guess. */
static void
measure (Search *s, const Sample *window, int n, bool may_rest)
{
  Moments moments = sum_moments (window, s->size, s->to[n].gray, to_level (s->end, s->to, n));

  if (may_rest && !is_within (s->guess, s->start, REF_PIXEL << n)) {
    Moments at_rest = sum_moments (window, s->size, s->to[n].gray, to_level (s->start, s->to, n));
    if (get_correlation (at_rest) > get_correlation (moments) + 1.0F / 64) {
      moments = at_rest;
      s->guess = s->end = s->start;
    }
  }
  s->exposure = estimate_exposure (moments, n > 1);
}

/* From level @top down. Returns false if level 0 is flat. */
static bool
follow (Search *s, int top, bool may_rest)
{
  bool textured = false;

  s->end = s->guess;
  s->exposure = (Exposure){ UNIT_GAIN, 0 };
  for (int n = top; n >= 0; n--) {
    Sample *window = read_window (s->from[n].gray, to_level (s->start, s->from, n), s->size);
    textured =
        ref_matrix_exceeds (sum_gradients (window, s->size), FLAT * (float) (s->size * s->size));
    if (textured) {
      if (n > 0 || s->n_levels == 1) {
        measure (s, window, n, may_rest);
        may_rest = false;
      }
      RefPosition guess = to_level (s->end, s->to, n);
      RefPosition found =
          descend (window, s->size, s->exposure, s->to[n].gray, guess, n ? COARSE_STEP : FINE_STEP);
      s->end.x += (found.x - guess.x) * (1 << n);
      s->end.y += (found.y - guess.y) * (1 << n);
      if (n > 2 && is_within (s->end, s->guess, NEAR))
        n = 2;
    }
    free (window);
  }
  return textured;
}

/* Returns the match's similarity, or REF_TRACK_LOST. */
static int
match (Search *s, int top, bool may_rest)
{
  if (!follow (s, top, may_rest) || !ref_window_is_inside (s->to[0].gray, s->end))
    return REF_TRACK_LOST;

  int similarity = get_similarity (s, 0);
  if (similarity >= (s->n_levels > 1 ? SHARP_SIMILARITY : COARSE_SIMILARITY))
    return similarity;

  for (int n = 1; n < s->n_levels && n < JUDGED_LEVELS; n++) {
    int coarse = get_similarity (s, n);
    if (n == 1 && coarse - LEVEL_1_PENALTY > similarity)
      similarity = coarse - LEVEL_1_PENALTY;
    if (coarse >= COARSE_SIMILARITY)
      return similarity;
  }
  return REF_TRACK_LOST;
}

static bool
comes_back (const Search *forward, float max_error)
{
  Search back = { forward->to,
                  forward->from,
                  forward->n_levels,
                  forward->size,
                  .start = forward->end,
                  .guess = { forward->start.x + (forward->end.x - forward->guess.x) / 2,
                             forward->start.y + (forward->end.y - forward->guess.y) / 2 } };
  int top = forward->n_levels - 1;

  if (top > 0 && is_within (forward->end, forward->guess, NEAR))
    top = forward->exposure.gain == UNIT_GAIN && forward->exposure.offset == 0 ? 0 : 1;
  if (!follow (&back, top, false))
    return false;

  float x = (float) (back.end.x - forward->start.x) / REF_PIXEL;
  float y = (float) (back.end.y - forward->start.y) / REF_PIXEL;
  return x * x + y * y <= max_error * max_error;
}

int
ref_track (const RefTrackLevel *from, const RefTrackLevel *to, int n_levels, int window_size,
           float max_error, RefPosition guess, RefPosition *position)
{
  Search search = { from, to, n_levels, window_size, .start = *position, .guess = guess };
  int similarity = match (&search, n_levels - 1, true);

  if (similarity == REF_TRACK_LOST && n_levels > 2) {
    search.guess = guess;
    similarity = match (&search, 1, false);
    if (similarity < RETRY_SIMILARITY || !is_within (search.end, guess, NEAR))
      return REF_TRACK_LOST;
  }
  if (similarity == REF_TRACK_LOST || (max_error > 0 && !comes_back (&search, max_error)))
    return REF_TRACK_LOST;
  *position = search.end;
  return similarity;
}
