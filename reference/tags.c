#include "reference/tags.h"

#include "reference/components.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define TILE 4
#define MIN_CONTRAST 8
#define SHRINK 3
#define MIN_PIXELS 24
#define DIRECTIONS 16
#define STATIONS 16
#define ROUNDS 3
#define MIN_REACH 1.25F
#define MAX_GRID 11
#define CLEAN 0.04F
#define EATEN 0.2F

typedef RefTagPoint Point;

/* Edge e runs clockwise from corner e to the next, and its middle lies @bows[e] outside that line.
 */
typedef struct {
  Point corners[4];
  float bows[4];
} Outline;

/* Beyond the picture, its edge goes on. */
static int
get_pixel (const RefImage *gray, int x, int y)
{
  return (int) ref_image_get (gray, 0, ref_border_index (x, gray->width, REF_BORDER_REPLICATE),
                              ref_border_index (y, gray->height, REF_BORDER_REPLICATE));
}

static RefImage *
shrink (const RefImage *gray, int scale)
{
  RefImage *small =
      ref_image_new_gray ((gray->width + scale - 1) / scale, (gray->height + scale - 1) / scale);

  for (int y = 0; y < small->height; y++) {
    for (int x = 0; x < small->width; x++) {
      int sum = 0;
      for (int i = 0; i < scale * scale; i++)
        sum += get_pixel (gray, x * scale + i % scale, y * scale + i / scale);
      ref_image_set_bits (small, 0, x, y, sum / (scale * scale));
    }
  }
  return small;
}

/* A pixel of the tile at (@left, @top) is dark below this value. */
static double
get_threshold (const RefImage *gray, int left, int top, double share)
{
  double least = 255, greatest = 0;

  for (int y = top - TILE; y < top + 2 * TILE; y++) {
    for (int x = left - TILE; x < left + 2 * TILE; x++) {
      least = fmin (least, get_pixel (gray, x, y));
      greatest = fmax (greatest, get_pixel (gray, x, y));
    }
  }
  return greatest - least >= MIN_CONTRAST ? least + share * (greatest - least) : 0;
}

static RefImage *
find_dark_pixels (const RefImage *gray, int scale, double share)
{
  RefImage *small = shrink (gray, scale), *dark = ref_image_new_gray (small->width, small->height);

  for (int top = 0; top < small->height; top += TILE) {
    for (int left = 0; left < small->width; left += TILE) {
      double threshold = get_threshold (small, left, top, share);
      for (int y = top; y < top + TILE && y < small->height; y++) {
        for (int x = left; x < left + TILE && x < small->width; x++)
          ref_image_set (dark, 0, x, y, get_pixel (small, x, y) < threshold);
      }
    }
  }
  ref_image_free (small);
  return dark;
}

/* A component's farthest pixel in each direction, clockwise. */
typedef struct {
  int x[DIRECTIONS], y[DIRECTIONS];
} Hull;

static void
extend_hull (Hull *hull, int x, int y, bool is_first)
{
  static const int across[DIRECTIONS] = { 5, 3, 2, 1, -1, -2, -3, -5, -5, -3, -2, -1, 1, 2, 3, 5 };

  for (int d = 0; d < DIRECTIONS; d++) {
    int gain = across[d] * (x - hull->x[d]) + across[(d + 12) % DIRECTIONS] * (y - hull->y[d]);
    if (is_first || gain > 0 || (gain == 0 && x > hull->x[d])) {
      hull->x[d] = x;
      hull->y[d] = y;
    }
  }
}

/* Twice the area of a clockwise triangle. */
static int
get_area (const Hull *hull, int a, int b, int c)
{
  a %= DIRECTIONS, b %= DIRECTIONS, c %= DIRECTIONS;
  return (hull->x[b] - hull->x[a]) * (hull->y[c] - hull->y[a]) -
         (hull->y[b] - hull->y[a]) * (hull->x[c] - hull->x[a]);
}

static int
find_farthest (const Hull *hull, int from)
{
  int best = from + 1, to = from + DIRECTIONS / 2;

  for (int i = from + 2; i < to; i++) {
    if (get_area (hull, from, i, to) > get_area (hull, from, best, to))
      best = i;
  }
  return best;
}

static bool
find_quad (const Hull *hull, int scale, int cells, Outline *outline)
{
  int whole = 0, largest = 0, middle = scale / 2;

  for (int d = 1; d + 1 < DIRECTIONS; d++)
    whole += get_area (hull, 0, d, d + 1);
  for (int a = 0; a < DIRECTIONS / 2; a++) {
    int c = a + DIRECTIONS / 2, b = find_farthest (hull, a), d = find_farthest (hull, c);
    int area = get_area (hull, a, b, c) + get_area (hull, c, d, a);
    const int chosen[] = { a, b, c, d };
    if (area <= largest)
      continue;
    largest = area;
    for (int i = 0; i < 4; i++)
      outline->corners[i] = (Point){ (float) (hull->x[chosen[i] % DIRECTIONS] * scale + middle),
                                     (float) (hull->y[chosen[i] % DIRECTIONS] * scale + middle) };
  }
  return largest >= 3 * cells * cells / 2 && 9 * (int64_t) largest >= 7 * (int64_t) whole;
}

static Point
subtract (Point a, Point b)
{
  return (Point){ a.x - b.x, a.y - b.y };
}

static Point
advance (Point from, float distance, Point direction)
{
  return (Point){ from.x + distance * direction.x, from.y + distance * direction.y };
}

static float
cross (Point a, Point b)
{
  return a.x * b.y - a.y * b.x;
}

static float
sample (const RefImage *gray, Point at)
{
  float x = fminf (fmaxf (at.x, 0), (float) (gray->width - 1));
  float y = fminf (fmaxf (at.y, 0), (float) (gray->height - 1));
  int column = (int) fminf (x, (float) (gray->width - 2));
  int row = (int) fminf (y, (float) (gray->height - 2));
  float rows[2];

  for (int i = 0; i < 2; i++) {
    int left = get_pixel (gray, column, row + i), right = get_pixel (gray, column + 1, row + i);
    rows[i] = (float) left + (x - (float) column) * (float) (right - left);
  }
  return rows[0] + (y - (float) row) * (rows[1] - rows[0]);
}

static bool
is_inside (const RefImage *gray, Point at, float margin)
{
  return at.x >= margin && at.y >= margin && at.x <= (float) (gray->width - 1) - margin &&
         at.y <= (float) (gray->height - 1) - margin;
}

typedef struct {
  Point start, along, normal; /* The normal points outwards. */
  float bow;
  float cell; /* How thick the border is here. */
} Edge;

static Edge
get_edge (const Outline *outline, int e, int cells)
{
  Point start = outline->corners[e], along = subtract (outline->corners[(e + 1) % 4], start);
  float length = sqrtf (along.x * along.x + along.y * along.y);
  float depth = fminf (cross (along, subtract (outline->corners[(e + 2) % 4], start)),
                       cross (along, subtract (outline->corners[(e + 3) % 4], start)));

  return (Edge){ start,
                 along,
                 { along.y / length, -along.x / length },
                 outline->bows[e],
                 depth / (length * (float) cells) };
}

static bool
is_plausible (const Outline *outline, int cells, float least_cell)
{
  for (int e = 0; e < 4; e++) {
    float cell = get_edge (outline, e, cells).cell;
    if (!(cell >= least_cell && cell <= 8192))
      return false;
  }
  return true;
}

/* An edge lies a + b t + c t^2 outside the line between its corners, for t from -1 to 1. */
typedef struct {
  float a, b, c;
} Curve;

static bool
move_edges (Outline *outline, const Curve curves[4], int cells)
{
  Point starts[4], alongs[4];

  for (int e = 0; e < 4; e++) {
    Edge edge = get_edge (outline, e, cells);
    starts[e] = advance (edge.start, curves[e].a - curves[e].b + curves[e].c, edge.normal);
    alongs[e] = advance (edge.along, 2 * curves[e].b, edge.normal);
  }
  for (int e = 0; e < 4; e++) {
    int before = (e + 3) % 4;
    float share = cross (subtract (starts[before], starts[e]), alongs[before]) /
                  cross (alongs[e], alongs[before]);
    outline->corners[e] = advance (starts[e], share, alongs[e]);
    outline->bows[e] = -curves[e].c;
  }
  return is_plausible (outline, cells, 0.7F);
}

static float
get_station (int k, int cells)
{
  return (float) (2 * k + 1 - STATIONS) * ((1 - 1 / (float) cells) / (STATIONS - 1));
}

typedef struct {
  float offset, weight;
} Crossing;

static float
sample_across (const RefImage *gray, Point base, Point normal, float offset)
{
  return sample (gray, advance (base, offset - 0.5F, normal)) +
         sample (gray, advance (base, offset + 0.5F, normal));
}

static Crossing
find_crossing (const RefImage *gray, const Edge *edge, float t, float reach)
{
  float bow = edge->bow * (1 - t * t);
  Point base = advance (advance (edge->start, (t + 1) / 2, edge->along), bow, edge->normal);
  float ends[2], values[2];

  for (int side = 0; side < 2; side++) {
    float sign = side ? 1 : -1, near = fmaxf (reach / 4, MIN_REACH);
    float far_value = sample_across (gray, base, edge->normal, sign * reach);
    float near_value = sample_across (gray, base, edge->normal, sign * near);
    bool is_near = sign * near_value > sign * far_value;
    ends[side] = sign * (is_near ? near : reach);
    values[side] = is_near ? near_value : far_value;
  }

  float contrast = values[1] - values[0], level = (values[0] + values[1]) / 2;
  if (contrast < 6)
    return (Crossing){ 0, 0 };
  while (ends[1] - ends[0] > 0.75F) {
    float middle = (ends[0] + ends[1]) / 2,
          value = sample_across (gray, base, edge->normal, middle);
    ends[value > level] = middle;
    values[value > level] = value;
  }

  float offset = ends[0] + (ends[1] - ends[0]) * (level - values[0]) / (values[1] - values[0]);
  Point at = advance (base, offset, edge->normal);
  if (!is_inside (gray, at, 0.25F))
    return (Crossing){ 0, 0 };
  return (Crossing){ bow + offset, contrast };
}

/* Returns how many crossings lie on the curve. */
static int
fit_curve (const Crossing *crossings, const Edge *edge, int cells, Curve *curve)
{
  float width = 0.4F + 0.05F * edge->cell;
  int agreeing = 0;

  for (int pass = 0; pass < 3; pass++) {
    float s[5] = { 0 }, m[3] = { 0 }, squares = 0;
    for (int k = 0; k < STATIONS; k++) {
      float t = get_station (k, cells), y = crossings[k].offset, w = crossings[k].weight;
      if (pass > 0) {
        float error = (y - (curve->a + t * (curve->b + t * curve->c))) * (1 / width);
        w /= (1 + error * error) * (1 + error * error);
        squares += w * error * error;
      }
      for (int i = 0; i < 5; i++, w *= t) {
        s[i] += w;
        if (i < 3)
          m[i] += w * y;
      }
    }
    /* The normal equations, by elimination. */
    float p = s[1] / s[0], q = s[2] / s[0];
    float bb = s[2] - p * s[1], bc = s[3] - p * s[2], by = m[1] - p * m[0];
    float cc = s[4] - q * s[2] - bc * bc / bb, cy = m[2] - q * m[0] - bc * by / bb;
    float c = edge->cell >= 5 ? cy / cc : 0;
    float doubt = 0.7F * squares * width * width / cc;
    c = c * c > doubt ? c - doubt / c : 0;
    curve->c = c;
    curve->b = (by - bc * c) / bb;
    curve->a = m[0] / s[0] - p * curve->b - q * c;
  }
  for (int k = 0; k < STATIONS; k++) {
    float t = get_station (k, cells);
    agreeing += crossings[k].weight > 0 &&
                fabsf (crossings[k].offset - (curve->a + t * (curve->b + t * curve->c))) <= width;
  }
  return agreeing;
}

static bool
refine_outline (const RefImage *gray, Outline *outline, int cells, int round)
{
  Curve curves[4] = { 0 };

  for (int e = 0; e < 4; e++) {
    Edge edge = get_edge (outline, e, cells);
    float reach = round + 1 < ROUNDS ? edge.cell / 2 : fminf (edge.cell / 2, 2 + edge.cell / 8);
    Crossing crossings[STATIONS];

    for (int k = 0; k < STATIONS; k++)
      crossings[k] = find_crossing (gray, &edge, get_station (k, cells), fmaxf (reach, MIN_REACH));
    if (fit_curve (crossings, &edge, cells, &curves[e]) < (round == 0 ? 7 : 9))
      return false;
  }
  return move_edges (outline, curves, cells);
}

/* Where the point (u, v) of the unit square lies. */
static Point
place (const Outline *outline, int cells, float u, float v)
{
  const Point *p = outline->corners;
  Point skew = subtract (subtract (p[0], p[1]), subtract (p[3], p[2]));
  Point right = subtract (p[1], p[2]), bottom = subtract (p[3], p[2]);
  float g = cross (skew, bottom) / cross (right, bottom),
        h = cross (right, skew) / cross (right, bottom);
  float depth = 1 + g * u + h * v;
  Point at = advance (advance (p[0], u * (1 + g) / depth, subtract (p[1], p[0])),
                      v * (1 + h) / depth, subtract (p[3], p[0]));
  float across = 4 * u * (1 - u), down = 4 * v * (1 - v);
  const float shares[] = { across * (1 - v), down * u, across * v, down * (1 - u) };

  for (int e = 0; e < 4; e++)
    at = advance (at, shares[e] * outline->bows[e], get_edge (outline, e, cells).normal);
  return at;
}

/* Four samples and their value. The shade, and in the end the samples too, are -1 for black and 1
 * for white. */
typedef struct {
  float parts[4], value, shade;
} Cell;

/* 0 for the white margin, 1 for the black border, and more for the bits. */
static int
get_ring (int x, int y, int grid)
{
  int across = x < grid - 1 - x ? x : grid - 1 - x, down = y < grid - 1 - y ? y : grid - 1 - y;
  return across < down ? across : down;
}

/* The mean of a ring, in which the cells near (x, y) count for more. */
static float
get_level (const Cell *all, int grid, int ring, int x, int y)
{
  float sum = 0, total = 0;
  int last = grid - 1 - ring;

  for (int step = ring; step < last; step++) {
    const int places[] = { step, last, grid - 1 - step, ring };
    for (int side = 0; side < 4; side++) {
      int i = places[side], j = places[(side + 3) % 4];
      float weight = 1 / (float) (2 + (i - x) * (i - x) + (j - y) * (j - y));
      sum += weight * all[j * grid + i].value;
      total += weight;
    }
  }
  return sum / total;
}

static bool
sample_cells (const RefImage *gray, const Outline *outline, int grid, float eaten, Cell *all)
{
  float side = (float) (grid - 2) - 2 * eaten;

  for (int c = 0; c < grid * grid; c++) {
    int x = c % grid, y = c / grid, ring = get_ring (x, y, grid);
    float sum = 0, greatest = 0;

    for (int i = 0; i < 4; i++) {
      Point at = place (outline, grid - 2, ((float) x + (i % 2 ? -0.35F : -0.65F) - eaten) / side,
                        ((float) y + (i / 2 ? -0.35F : -0.65F) - eaten) / side);
      if (ring > 1 && !is_inside (gray, at, 0))
        return false;
      all[c].parts[i] = sample (gray, at);
      sum += all[c].parts[i];
      greatest = fmaxf (greatest, all[c].parts[i]);
    }
    all[c].value = ring == 0 ? greatest : sum / 4;
    for (int i = 0; i < 4 && ring == 0; i++)
      all[c].parts[i] = greatest;
  }
  return true;
}

static bool
shade_cells (int grid, Cell *all)
{
  for (int c = 0; c < grid * grid; c++) {
    float white = get_level (all, grid, 0, c % grid, c / grid);
    float black = get_level (all, grid, 1, c % grid, c / grid);

    if (white - black < 4)
      return false;
    all[c].shade = (2 * all[c].value - white - black) / (white - black);
    for (int i = 0; i < 4; i++)
      all[c].parts[i] = (2 * all[c].parts[i] - white - black) / (white - black);
  }
  return true;
}

/* @turned gets the bits with each corner in turn at the top left. Returns the mismatch. */
static float
read_bits (const Cell *all, int grid, uint64_t turned[4])
{
  int n = grid - 4;
  float sum = 0;

  for (int c = 0; c < grid * grid; c++) {
    int ring = get_ring (c % grid, c / grid, grid), x = c % grid - 2, y = c / grid - 2;
    bool is_white = ring == 0;
    float errors = 0;

    if (ring > 1)
      is_white = all[c].shade + (4 * all[c].shade - all[c - 1].shade - all[c + 1].shade -
                                 all[c - grid].shade - all[c + grid].shade) >
                 0;
    for (int i = 0; i < 4; i++) {
      float error = fmaxf (1 - (is_white ? all[c].parts[i] : -all[c].parts[i]), 0);
      errors += error * error;
    }
    sum += errors;
    for (int turn = 0; turn < 4 && ring > 1 && is_white; turn++) {
      int old_x = x;
      turned[turn] |= (uint64_t) 1 << (n * n - 1 - (y * n + x));
      x = y;
      y = n - 1 - old_x;
    }
  }
  return sum / (float) (4 * (grid - 2) * (grid - 2));
}

/* Replaces @reading if the cells, with so much of the border @eaten away, are cleaner. Fails if
 * they cannot be read. */
static bool
decode (const RefImage *gray, const Outline *outline, const RefTagParams *params, float eaten,
        RefTagReading *reading)
{
  int grid = params->bits + 4;
  Cell all[MAX_GRID * MAX_GRID] = { 0 };
  uint64_t turned[4] = { 0 };

  if (!sample_cells (gray, outline, grid, eaten, all) || !shade_cells (grid, all))
    return false;

  float mismatch = read_bits (all, grid, turned);
  if (mismatch >= reading->mismatch)
    return true;

  *reading = (RefTagReading){ .hamming = INT_MAX, .mismatch = mismatch };
  for (int id = 0; id < params->n_codes; id++) {
    for (int turn = 0; turn < 4; turn++) {
      int hamming = __builtin_popcountll (turned[turn] ^ params->codes[id]);
      if (hamming >= reading->hamming)
        continue;
      reading->id = id;
      reading->hamming = hamming;
      for (int i = 0; i < 4; i++)
        reading->corners[i] = outline->corners[(i + turn) % 4];
    }
  }
  return true;
}

static bool
read_shape (const RefImage *gray, const Hull *hull, int scale, const RefTagParams *params,
            RefTagReading *reading)
{
  int cells = params->bits + 2;
  Outline outline = { 0 };
  Curve outwards = { 0.5F * (float) scale, 0, 0 };

  if (!find_quad (hull, scale, cells, &outline) || !is_plausible (&outline, cells, outwards.a))
    return false;
  if (!move_edges (&outline, (Curve[]){ outwards, outwards, outwards, outwards }, cells))
    return false;
  for (int round = 0; round < ROUNDS; round++) {
    if (!refine_outline (gray, &outline, cells, round))
      return false;
  }

  reading->mismatch = INFINITY;
  if (!decode (gray, &outline, params, 0, reading))
    return false;
  if (reading->mismatch > CLEAN)
    decode (gray, &outline, params, EATEN, reading);
  return reading->hamming <= params->max_hamming;
}

/* Returns how many @readings it made. */
static int
read_copy (const RefImage *gray, int scale, double share, const RefTagParams *params,
           RefTagReading *readings)
{
  RefImage *dark = find_dark_pixels (gray, scale, share);
  int n_pixels = dark->width * dark->height, count = 0;
  uint32_t *labels = ref_allocate (n_pixels, sizeof *labels);
  uint32_t *sizes = ref_allocate (n_pixels, sizeof *sizes);
  Hull **hulls = ref_allocate (n_pixels, sizeof *hulls);

  ref_components (dark, 0, 0, labels, sizes);
  for (int i = 0; i < n_pixels; i++) {
    if (sizes[i] >= MIN_PIXELS)
      hulls[i] = ref_allocate (1, sizeof (Hull));
    if (labels[i] != REF_NO_COMPONENT && hulls[labels[i]])
      extend_hull (hulls[labels[i]], i % dark->width, i / dark->width, sizes[i] > 0);
  }
  for (int i = 0; i < n_pixels; i++) {
    count += hulls[i] && read_shape (gray, hulls[i], scale, params, &readings[count]);
    free (hulls[i]);
  }
  free (hulls);
  free (sizes);
  free (labels);
  ref_image_free (dark);
  return count;
}

RefTagReading *
ref_read_tags (const RefImage *gray, const RefTagParams *params, int *count)
{
  RefTagReading *readings = ref_allocate (gray->width * gray->height + 1, sizeof *readings);

  *count = read_copy (gray, 1, 10.0 / 16, params, readings);
  *count += read_copy (gray, 1, 7.0 / 16, params, readings + *count);
  *count += read_copy (gray, SHRINK, 5.0 / 16, params, readings + *count);
  return readings;
}
