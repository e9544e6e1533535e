#include "reference/anchor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIDE REF_ANCHOR_SIDE
#define AREA (SIDE * SIDE)
#define UNKNOWNS REF_ANCHOR_UNKNOWNS
#define UNIT 4096

enum { SHIFT_X, SHIFT_Y, XX, XY, YX, YY, GAIN, OFFSET };

typedef struct {
  RefPosition centre;
  int warp[2][2];
} Place;

static int
floor_divide (int64_t number, int divisor)
{
  return (int) floor ((double) number / divisor);
}

/* In half pixels from the centre. */
static int
get_offset (int index)
{
  return 2 * index + 1 - SIDE;
}

static int64_t
dot (const int64_t *a, const int64_t *b)
{
  int64_t sum = 0;

  for (int i = 0; i < AREA; i++)
    sum += a[i] * b[i];
  return sum;
}

static void
take_patch (RefAnchor *anchor, const RefImage *gray, RefPosition centre)
{
  int64_t (*patterns)[AREA] = anchor->patterns;

  for (int i = 0; i < AREA; i++) {
    RefPosition place = ref_window_place (centre, SIDE, i % SIDE, i / SIDE);
    int64_t gx, gy;

    ref_window_gradients (gray, place, &gx, &gy);
    patterns[SHIFT_X][i] = floor_divide (gx + 4, 8);
    patterns[SHIFT_Y][i] = floor_divide (gy + 4, 8);
    patterns[XX][i] = patterns[SHIFT_X][i] * get_offset (i % SIDE);
    patterns[XY][i] = patterns[SHIFT_X][i] * get_offset (i / SIDE);
    patterns[YX][i] = patterns[SHIFT_Y][i] * get_offset (i % SIDE);
    patterns[YY][i] = patterns[SHIFT_Y][i] * get_offset (i / SIDE);
    patterns[GAIN][i] = ref_window_value (gray, place) / 4;
    patterns[OFFSET][i] = 1;
  }

  int mean = floor_divide (dot (patterns[GAIN], patterns[OFFSET]), AREA);
  for (int i = 0; i < AREA; i++)
    patterns[GAIN][i] -= mean;
}

/* The damped normal equations as L * D * L', with 1 / D on the diagonal. */
static void
factorize (const RefAnchor *anchor, float m[UNKNOWNS][UNKNOWNS])
{
  const int64_t (*patterns)[AREA] = anchor->patterns;
  int64_t strength = dot (patterns[SHIFT_X], patterns[SHIFT_X]) +
                     dot (patterns[SHIFT_Y], patterns[SHIFT_Y]) + AREA;
  int64_t shift = AREA + strength / 256, linear = 4 * strength;
  int64_t damping[UNKNOWNS] = { shift, shift, linear, linear, linear, linear, 1, 0 };

  for (int i = 0; i < UNKNOWNS; i++) {
    for (int j = 0; j < UNKNOWNS; j++)
      m[i][j] = (float) (dot (patterns[i], patterns[j]) + (i == j ? damping[i] : 0));
  }
  for (int j = 0; j < UNKNOWNS; j++) {
    m[j][j] = 1 / m[j][j];
    for (int i = UNKNOWNS - 1; i > j; i--) {
      float factor = m[i][j] * m[j][j];
      for (int k = j + 1; k <= i; k++)
        m[i][k] -= factor * m[k][j];
      m[i][j] = factor;
    }
  }
}

/* The weights with which the patterns add up to @samples. */
static void
fit_patterns (const RefAnchor *anchor, const int64_t *samples, float x[UNKNOWNS])
{
  float m[UNKNOWNS][UNKNOWNS];

  factorize (anchor, m);
  for (int i = 0; i < UNKNOWNS; i++) {
    x[i] = (float) dot (anchor->patterns[i], samples);
    for (int j = 0; j < i; j++)
      x[i] -= m[i][j] * x[j];
  }
  for (int i = UNKNOWNS - 1; i >= 0; i--) {
    x[i] *= m[i][i];
    for (int j = i + 1; j < UNKNOWNS; j++)
      x[i] -= m[j][i] * x[j];
  }
}

static bool
correlates (const RefAnchor *anchor, const int64_t *samples)
{
  const int64_t *values = anchor->patterns[GAIN], *ones = anchor->patterns[OFFSET];
  int64_t own_sum = dot (values, ones), sum = dot (samples, ones);
  float crossed = AREA * (float) dot (values, samples) - (float) own_sum * (float) sum;
  float own_spread = (float) (AREA * dot (values, values) - own_sum * own_sum);
  float spread = (float) (AREA * dot (samples, samples) - sum * sum);

  return crossed > 0 && crossed * crossed >= 0.7F * spread * own_spread;
}

static bool
lies_inside (const RefImage *gray, const Place *place)
{
  int reach[2];

  for (int i = 0; i < 2; i++)
    reach[i] = (abs (place->warp[i][0]) + abs (place->warp[i][1])) * (SIDE - 1) / 32 + REF_PIXEL;
  return ref_window_is_inside (
             gray, (RefPosition){ place->centre.x - reach[0], place->centre.y - reach[1] }) &&
         ref_window_is_inside (
             gray, (RefPosition){ place->centre.x + reach[0], place->centre.y + reach[1] });
}

static void
sample (const RefImage *gray, const Place *place, int64_t *samples)
{
  for (int i = 0; i < AREA; i++) {
    int u = get_offset (i % SIDE), v = get_offset (i / SIDE);
    RefPosition position = {
      place->centre.x + floor_divide (place->warp[0][0] * u + place->warp[0][1] * v + 16, 32),
      place->centre.y + floor_divide (place->warp[1][0] * u + place->warp[1][1] * v + 16, 32),
    };
    samples[i] = ref_window_value (gray, position) / 4;
  }
}

static int
round_within (float value, float limit)
{
  return (int) rintf (fminf (fmaxf (value, -limit), limit));
}

/* Makes the step that undoes the weights @x, which replaces @last. Returns whether it was small. */
static bool
move (Place *place, const float x[UNKNOWNS], int last[2])
{
  float scale = -1 / fmaxf (x[GAIN], 0.125F);
  int step[2], change[2][2];
  bool is_small = true;

  for (int i = 0; i < 2; i++) {
    float a = (float) place->warp[i][0] * scale, b = (float) place->warp[i][1] * scale;

    step[i] = round_within ((a * x[SHIFT_X] + b * x[SHIFT_Y]) / 32, REF_PIXEL);
    change[i][0] = round_within (a * x[XX] + b * x[YX], UNIT / 8.0F);
    change[i][1] = round_within (a * x[XY] + b * x[YY], UNIT / 8.0F);
  }

  bool swings =
      2 * (step[0] * last[0] + step[1] * last[1]) < -(last[0] * last[0] + last[1] * last[1]);
  int divisor = swings ? 2 : 1;
  for (int i = 0; i < 2; i++) {
    last[i] = step[i] / divisor;
    is_small &= abs (last[i]) <= 8;
    for (int j = 0; j < 2; j++) {
      place->warp[i][j] += change[i][j] / divisor;
      is_small &= abs (change[i][j] / divisor) <= 128;
    }
  }
  place->centre.x += last[0];
  place->centre.y += last[1];
  return is_small;
}

static bool
align (const RefAnchor *anchor, const RefImage *gray, Place *place)
{
  RefPosition start = place->centre;
  int64_t samples[AREA];
  int last[2] = { 0, 0 };
  bool has_settled = false;

  for (int step = 0; step < 6 && !has_settled; step++) {
    float x[UNKNOWNS];

    sample (gray, place, samples);
    fit_patterns (anchor, samples, x);
    has_settled = move (place, x, last);
    if (abs (place->centre.x - start.x) > 384 || abs (place->centre.y - start.y) > 384 ||
        !lies_inside (gray, place))
      return false;
  }
  return correlates (anchor, samples);
}

static bool
is_mild (const Place *place)
{
  float a = (float) place->warp[0][0] / UNIT, b = (float) place->warp[0][1] / UNIT;
  float c = (float) place->warp[1][0] / UNIT, d = (float) place->warp[1][1] / UNIT;
  float squares = (a * a + b * b) + (c * c + d * d), area = a * d - b * c;

  return area > 0.25F && area < 4 && 4 * squares < 16 + area * area &&
         squares < 0.25F + 4 * (area * area);
}

void
ref_anchor (RefAnchor *anchor, const RefImage *from, const RefImage *to, RefPosition start,
            RefPosition *position)
{
  Place place = { start, { { UNIT, 0 }, { 0, UNIT } } };

  if (anchor->lives == 0) {
    if (!lies_inside (from, &place))
      return;
    take_patch (anchor, from, start);
    memcpy (anchor->warp, place.warp, sizeof place.warp);
    anchor->lives = 3;
  }

  place.centre = *position;
  memcpy (place.warp, anchor->warp, sizeof place.warp);
  if (!lies_inside (to, &place)) {
    anchor->lives = 0;
  } else if (!align (anchor, to, &place)) {
    anchor->lives--;
  } else {
    *position = place.centre;
    memcpy (anchor->warp, place.warp, sizeof place.warp);
    anchor->lives = is_mild (&place) ? 3 : 0;
  }
}
