/* docs/arithmetic/flow.md explains the steps. The order of float operations is part of the result.
 */
#include "reference/flow.h"

#include "reference/power.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SIDE 12
#define REACH 2
#define WINDOW (2 * REACH + 1)
#define PATCH 8
#define PATCH_STEP 4
#define GRID 9
#define TILE 32
#define RIM 2
#define N_SWEEPS 5

typedef struct {
  float x, y;
} Vector;

typedef struct {
  int width, height;
  Vector *vectors;
} Field;

/* It goes on for REACH samples beyond each edge, and from there stays the same. */
typedef struct {
  int width, height;
  float *samples;
} Contrast;

typedef struct {
  Contrast before, after;
  int width, height;
} Level;

static const struct {
  int x, y;
} neighbors[] = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } };

static int
clamp (int value, int lowest, int highest)
{
  return value < lowest ? lowest : value > highest ? highest : value;
}

static float
lerp (float from, float to, float share)
{
  return from + share * (to - from);
}

static float
inverse_root (float x)
{
  float y = ref_guess_inverse_root (x);

  return y * (1.5f - 0.5f * x * y * y);
}

static Field
field_new (int width, int height)
{
  return (Field){ width, height, ref_allocate ((size_t) width * height, sizeof (Vector)) };
}

static Vector *
field_at (const Field *field, int x, int y)
{
  return &field->vectors[(size_t) clamp (y, 0, field->height - 1) * field->width +
                         clamp (x, 0, field->width - 1)];
}

static void
field_replace (Field *field, Field next)
{
  free (field->vectors);
  *field = next;
}

/* Contrast */

static float *
contrast_at (const Contrast *contrast, int x, int y)
{
  return &contrast->samples[(size_t) clamp (y + REACH, 0, contrast->height - 1) * contrast->width +
                            clamp (x + REACH, 0, contrast->width - 1)];
}

static void
read_window (const RefImage *luma, int x, int y, RefBorder border, float window[WINDOW][WINDOW])
{
  for (int i = 0; i < WINDOW * WINDOW; i++)
    window[i / WINDOW][i % WINDOW] = (float) ref_image_get (
        luma, 0, ref_border_index (x + i % WINDOW - REACH, luma->width, border),
        ref_border_index (y + i / WINDOW - REACH, luma->height, border));
}

static float
add (const float t[WINDOW])
{
  return (t[0] + t[4]) + (t[1] + t[3]) + t[2];
}

static float
smooth (const float t[WINDOW])
{
  return ((t[0] + t[4]) + 4 * (t[1] + t[3]) + 6 * t[2]) / 16;
}

static float
reduce (float window[WINDOW][WINDOW], float (*filter) (const float[WINDOW]))
{
  float rows[WINDOW];

  for (int i = 0; i < WINDOW; i++)
    rows[i] = filter (window[i]);
  return filter (rows);
}

static RefImage *
halve (const RefImage *luma)
{
  RefFormat format = ref_format_plain (REF_F32, 1);
  RefImage *smaller = ref_image_new (&format, (luma->width + 1) / 2, (luma->height + 1) / 2);
  float window[WINDOW][WINDOW];

  for (int y = 0; y < smaller->height; y++) {
    for (int x = 0; x < smaller->width; x++) {
      read_window (luma, 2 * x, 2 * y, REF_BORDER_REFLECT_101, window);
      ref_image_set (smaller, 0, x, y, reduce (window, smooth));
    }
  }
  return smaller;
}

static Contrast
normalize (const RefImage *luma)
{
  const float area = WINDOW * WINDOW, noise_variance = luma->format.depth == REF_U8 ? 8 : 3;
  Contrast contrast = { luma->width + 2 * REACH, luma->height + 2 * REACH, NULL };
  float window[WINDOW][WINDOW];

  contrast.samples = ref_allocate ((size_t) contrast.width * contrast.height, sizeof (float));
  for (int y = -REACH; y < luma->height + REACH; y++) {
    for (int x = -REACH; x < luma->width + REACH; x++) {
      read_window (luma, x, y, REF_BORDER_REPLICATE, window);
      float middle = window[REACH][REACH], sum = reduce (window, add);

      for (int i = 0; i < WINDOW * WINDOW; i++)
        window[i / WINDOW][i % WINDOW] *= window[i / WINDOW][i % WINDOW];
      *contrast_at (&contrast, x, y) =
          (area * middle - sum) *
          inverse_root (area * reduce (window, add) - sum * sum + area * area * noise_variance);
    }
  }
  return contrast;
}

/* The later frame's contrast where @motion takes a pixel. */
static float
sample_moved (const Level *level, int x, int y, Vector motion)
{
  int dx = (int) floorf (motion.x), dy = (int) floorf (motion.y);
  float rows[2];

  for (int i = 0; i < 2; i++)
    rows[i] = lerp (*contrast_at (&level->after, x + dx, y + dy + i),
                    *contrast_at (&level->after, x + dx + 1, y + dy + i), motion.x - (float) dx);
  return lerp (rows[0], rows[1], motion.y - (float) dy);
}

static Vector
get_gradient (const Contrast *contrast, int x, int y)
{
  return (Vector){ 0.5f * (*contrast_at (contrast, x + 1, y) - *contrast_at (contrast, x - 1, y)),
                   0.5f * (*contrast_at (contrast, x, y + 1) - *contrast_at (contrast, x, y - 1)) };
}

/* The search */

typedef struct {
  const Level *level;
  int x, y;
  /* The damped products of the gradients, and the reciprocal of their determinant. */
  float xx, yy, xy, scale;
  bool has_texture;
  /* The best motion so far, and where a Gauss-Newton step leads from there. */
  Vector best, next;
  float cost, toll;
} Patch;

static float
add_columns (const float c[PATCH])
{
  return ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]));
}

static int
place_patch (int index, int side)
{
  return side < PATCH ? 0 : clamp (index * PATCH_STEP - PATCH / 2, 0, side - PATCH);
}

static Patch
read_patch (const Level *level, int column, int row)
{
  Patch patch = { level, place_patch (column, level->width), place_patch (row, level->height),
                  .cost = FLT_MAX };
  float xx[PATCH] = { 0 }, yy[PATCH] = { 0 }, xy[PATCH] = { 0 };

  for (int y = 0; y < PATCH; y++) {
    for (int x = 0; x < PATCH; x++) {
      Vector gradient = get_gradient (&level->before, patch.x + x, patch.y + y);
      xx[x] += gradient.x * gradient.x;
      yy[x] += gradient.y * gradient.y;
      xy[x] += gradient.x * gradient.y;
    }
  }
  patch.has_texture = add_columns (xx) + add_columns (yy) >= 1.5f;
  patch.xx = add_columns (xx) + 1;
  patch.yy = add_columns (yy) + 1;
  patch.xy = add_columns (xy);
  patch.scale = ref_reciprocal (patch.xx * patch.yy - patch.xy * patch.xy);
  return patch;
}

static bool
stays_inside (const Patch *patch, Vector motion)
{
  int x = patch->x + PATCH / 2 + (int) floorf (motion.x);
  int y = patch->y + PATCH / 2 + (int) floorf (motion.y);

  return x >= 0 && y >= 0 && x <= patch->level->width && y <= patch->level->height;
}

static void
try_motion (Patch *patch, Vector motion, float handicap, float toll)
{
  const Level *level = patch->level;
  const RefRect picture = { 0, 0, level->width, level->height };
  float along_x[PATCH] = { 0 }, along_y[PATCH] = { 0 }, squares[PATCH] = { 0 };
  int count = 0;

  if (!stays_inside (patch, motion))
    return;
  for (int i = 0; i < PATCH * PATCH; i++) {
    int column = i % PATCH, x = patch->x + column, y = patch->y + i / PATCH;
    if (!ref_rect_contains (picture, x + (int) floorf (motion.x), y + (int) floorf (motion.y)))
      continue;

    float difference = sample_moved (level, x, y, motion) - *contrast_at (&level->before, x, y);
    Vector gradient = get_gradient (&level->before, x, y);
    along_x[column] += difference * gradient.x;
    along_y[column] += difference * gradient.y;
    squares[column] += difference * difference;
    count++;
  }

  float cost = add_columns (squares), x = add_columns (along_x), y = add_columns (along_y);
  if (count < PATCH * PATCH)
    cost = cost * (PATCH * PATCH) * ref_reciprocal ((float) count);
  if (cost + handicap + toll >= patch->cost + patch->toll)
    return;
  patch->cost = cost;
  patch->toll = toll;
  patch->best = motion;
  patch->next = (Vector){ motion.x - patch->scale * (patch->yy * x - patch->xy * y),
                          motion.y - patch->scale * (patch->xx * y - patch->xy * x) };
}

static void
search_patch (Patch *patch, const Vector *candidates, int count)
{
  float toll_rate = count == GRID * GRID ? 1.5f : 0;

  patch->best = patch->next = candidates[0];
  try_motion (patch, candidates[0], 0, 0);
  if (!patch->has_texture)
    return;

  for (int i = 1; i < count; i++) {
    float dx = candidates[i].x - candidates[0].x, dy = candidates[i].y - candidates[0].y;
    if (dx * dx + dy * dy >= 0.25f * 0.25f)
      try_motion (patch, candidates[i], 0.3f, toll_rate * (fabsf (dx) + fabsf (dy)));
  }
  for (int i = 0; i < 2; i++)
    try_motion (patch, patch->next, 0, patch->toll);
}

/* They come from the patches' @motions so far, or else from the @coarser flow, or else a grid. */
static int
list_candidates (const Patch *patch, int column, int row, const Field *motions,
                 const Field *coarser, Vector candidates[GRID * GRID])
{
  if (motions->vectors) {
    candidates[0] = *field_at (motions, column, row);
    for (int i = 0; i < 8; i++) {
      int distance = i < 4 ? 1 : 3;
      candidates[1 + i] = *field_at (motions, column + distance * neighbors[i % 4].x,
                                     row + distance * neighbors[i % 4].y);
    }
    return 9;
  }

  if (coarser->vectors) {
    int x = (patch->x + PATCH / 2) / 2, y = (patch->y + PATCH / 2) / 2;
    candidates[0] = *field_at (coarser, x, y);
    for (int i = 0; i < 4; i++)
      candidates[1 + i] = *field_at (coarser, x + 5 * neighbors[i].x, y + 5 * neighbors[i].y);
    for (int i = 0; i < 5; i++)
      candidates[i] = (Vector){ 2 * candidates[i].x, 2 * candidates[i].y };
    return 5;
  }

  for (int i = 0; i < GRID * GRID; i++) {
    int cell = (i + GRID * GRID / 2) % (GRID * GRID);
    int x = cell % GRID - GRID / 2, y = cell / GRID - GRID / 2;
    candidates[i] = (Vector){ (float) x, (float) y };
  }
  return GRID * GRID;
}

static Field
search (const Level *level, const Field *motions, const Field *coarser, float *costs)
{
  Field found = field_new (motions->width, motions->height);

  for (int row = 0; row < found.height; row++) {
    for (int column = 0; column < found.width; column++) {
      Patch patch = read_patch (level, column, row);
      Vector candidates[GRID * GRID];
      int count = list_candidates (&patch, column, row, motions, coarser, candidates);

      search_patch (&patch, candidates, count);
      *field_at (&found, column, row) = patch.best;
      costs[row * found.width + column] = fminf (patch.cost, 200);
    }
  }
  return found;
}

static Field
densify (const Level *level, const Field *motions, const float *costs)
{
  Field flow = field_new (level->width, level->height);

  for (int y = 0; y < flow.height; y++) {
    for (int x = 0; x < flow.width; x++) {
      Vector sum = { 0, 0 };
      float total = 0;

      for (int i = 0; i < 4; i++) {
        int index = (y / PATCH_STEP + i / 2) * motions->width + x / PATCH_STEP + i % 2;
        Vector motion = motions->vectors[index];
        float difference = sample_moved (level, x, y, motion) - *contrast_at (&level->before, x, y);
        float mismatch = 0.1f + 5.0f / (PATCH * PATCH) * costs[index] + fabsf (difference);
        float root = inverse_root ((mismatch * mismatch) * (mismatch * mismatch));

        total += root * root;
        sum.x += root * root * motion.x;
        sum.y += root * root * motion.y;
      }
      *field_at (&flow, x, y) =
          (Vector){ sum.x * ref_reciprocal (total), sum.y * ref_reciprocal (total) };
    }
  }
  return flow;
}

/* The refinement */

typedef struct {
  Vector flow, gradient;
  float mean, difference, weights[4], offset, gain;
} Cell;

/* With a frame of one cell, which stays as it is. */
#define SIDE (TILE + 2)

static Cell *
get_neighbor (Cell *cell, int i)
{
  return &cell[neighbors[i].y * SIDE + neighbors[i].x];
}

static bool
is_in_picture (const Level *level, float x, float y)
{
  return x >= 0 && y >= 0 && x <= (float) (level->width - 1) && y <= (float) (level->height - 1);
}

static void
linearize (Cell *cell, const Level *level, float x, float y)
{
  Vector flow = cell->flow;
  float total = 0;

  for (int i = 0; i < 4; i++) {
    Vector other = get_neighbor (cell, i)->flow;
    float dx = other.x - flow.x, dy = other.y - flow.y;
    cell->weights[i] = inverse_root (dx * dx + dy * dy + 0.0004f);
    total += cell->weights[i];
  }
  for (int i = 0; i < 4; i++)
    cell->weights[i] *= ref_reciprocal (total);

  Vector g = { 0.5f * (get_neighbor (cell, 0)->mean - get_neighbor (cell, 1)->mean),
               0.5f * (get_neighbor (cell, 2)->mean - get_neighbor (cell, 3)->mean) };
  float slope = g.x * g.x + g.y * g.y, norm = slope + 0.3f;
  float trust = inverse_root ((cell->difference * cell->difference + 0.01f * norm) * norm);
  bool is_seen = is_in_picture (level, x, y) && is_in_picture (level, x + flow.x, y + flow.y);

  cell->gradient = g;
  cell->offset = cell->difference - (g.x * flow.x + g.y * flow.y);
  cell->gain = is_seen ? trust * ref_reciprocal (0.6f * total + trust * slope) : 0;
}

static void
relax (Cell *cell, float factor)
{
  Vector mean = { 0, 0 }, g = cell->gradient;

  for (int i = 0; i < 4; i++) {
    mean.x += cell->weights[i] * get_neighbor (cell, i)->flow.x;
    mean.y += cell->weights[i] * get_neighbor (cell, i)->flow.y;
  }

  float pull = cell->gain * (g.x * mean.x + g.y * mean.y + cell->offset);
  cell->flow = (Vector){ lerp (cell->flow.x, mean.x - pull * g.x, factor),
                         lerp (cell->flow.y, mean.y - pull * g.y, factor) };
}

/* The tile's first cell lies at (@left, @top). */
static void
solve_tile (Cell tile[SIDE * SIDE], const Level *level, const Field *flow, int left, int top)
{
  for (int i = 0; i < SIDE * SIDE; i++) {
    int x = clamp (left + i % SIDE, 0, level->width - 1);
    int y = clamp (top + i / SIDE, 0, level->height - 1);
    Vector motion = *field_at (flow, x, y);
    float moved = sample_moved (level, x, y, motion), value = *contrast_at (&level->before, x, y);

    tile[i] = (Cell){ .flow = motion, .mean = 0.5f * (moved + value), .difference = moved - value };
  }

  for (int y = 1; y <= TILE; y++) {
    for (int x = 1; x <= TILE; x++)
      linearize (&tile[y * SIDE + x], level, (float) (left + x), (float) (top + y));
  }

  for (int step = 0; step < 2 * N_SWEEPS; step++) {
    for (int y = 1; y <= TILE; y++) {
      for (int x = 1 + (y + step) % 2; x <= TILE; x += 2)
        relax (&tile[y * SIDE + x], step == 2 * N_SWEEPS - 1 ? 1 : 1.7f);
    }
  }
}

static Field
refine (const Level *level, const Field *flow)
{
  const int step = TILE - 2 * RIM;
  const float rounder = 12288;
  Field refined = field_new (flow->width, flow->height);
  Cell tile[SIDE * SIDE];

  for (int top = 0; top < flow->height; top += step) {
    for (int left = 0; left < flow->width; left += step) {
      solve_tile (tile, level, flow, left - RIM - 1, top - RIM - 1);
      for (int y = 0; y < step && top + y < flow->height; y++) {
        for (int x = 0; x < step && left + x < flow->width; x++) {
          Vector solved = tile[(y + RIM + 1) * SIDE + x + RIM + 1].flow;
          *field_at (&refined, left + x, top + y) =
              (Vector){ solved.x + rounder - rounder, solved.y + rounder - rounder };
        }
      }
    }
  }
  return refined;
}

/* The levels */

/* @flow is that of the coarser level, if there is one, and becomes this level's. */
static void
solve_level (const RefImage *before, const RefImage *after, int n_refinements, Field *flow)
{
  Level level = { normalize (before), normalize (after), before->width, before->height };
  Field motions = { (level.width + PATCH_STEP - 1) / PATCH_STEP + 1,
                    (level.height + PATCH_STEP - 1) / PATCH_STEP + 1, NULL };
  float *costs = ref_allocate ((size_t) motions.width * motions.height, sizeof (float));

  for (int i = 0; i < 2; i++)
    field_replace (&motions, search (&level, &motions, flow, costs));
  field_replace (flow, densify (&level, &motions, costs));
  for (int i = 0; i < n_refinements; i++)
    field_replace (flow, refine (&level, flow));

  free (costs);
  free (motions.vectors);
  free (level.before.samples);
  free (level.after.samples);
}

static bool
can_halve (int width, int height, int times)
{
  return ((width < height ? width : height) + (1 << times) - 1) >> times >= LEAST_SIDE;
}

static Field
solve_levels (const RefImage *before, const RefImage *after, int finest, int n_refinements)
{
  RefImage *smaller[32][2] = { { NULL } };
  const RefImage *levels[32][2] = { { before, after } };
  Field flow = { 0 };
  int n = 0;

  for (; can_halve (before->width, before->height, n + 1); n++) {
    for (int i = 0; i < 2; i++)
      levels[n + 1][i] = smaller[n + 1][i] = halve (levels[n][i]);
  }
  for (; n >= 0; n--) {
    if (n >= finest)
      solve_level (levels[n][0], levels[n][1], n_refinements, &flow);
    for (int i = 0; i < 2 && n > 0; i++)
      ref_image_free (smaller[n][i]);
  }
  return flow;
}

static Vector
lerp_vectors (Vector from, Vector to, float share)
{
  return (Vector){ lerp (from.x, to.x, share), lerp (from.y, to.y, share) };
}

RefImage *
ref_flow (const RefImage *before, const RefImage *after, bool is_fast)
{
  int finest = is_fast && can_halve (before->width, before->height, 2) ? 2 : 0, scale = 1 << finest;
  Field flow = solve_levels (before, after, finest, is_fast ? 1 : 3);
  RefFormat format = ref_format_plain (REF_F32, 2);
  RefImage *map = ref_image_new (&format, before->width, before->height);

  for (int y = 0; y < map->height; y++) {
    for (int x = 0; x < map->width; x++) {
      Vector sides[2];

      for (int i = 0; i < 2; i++)
        sides[i] = lerp_vectors (*field_at (&flow, x / scale + i, y / scale),
                                 *field_at (&flow, x / scale + i, y / scale + 1),
                                 (float) (y % scale) / (float) scale);

      Vector motion = lerp_vectors (sides[0], sides[1], (float) (x % scale) / (float) scale);
      ref_image_set (map, 0, x, y, (float) scale * motion.x);
      ref_image_set (map, 1, x, y, (float) scale * motion.y);
    }
  }
  free (flow.vectors);
  return map;
}
