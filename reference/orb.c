#include "reference/orb.h"

/* This header is only a table of numbers. The comparison with OpenCV checks them. */
#include "kernels/matching/orb_pattern.h"

#include <math.h>
#include <stdlib.h>

#define MAX_LEVELS 16
#define MARGIN 31
#define TURNS 20

typedef struct {
  int n_levels;
  const RefImage *levels[MAX_LEVELS];
  float scales[MAX_LEVELS];
} Pyramid;

static int
get (const RefImage *image, int x, int y)
{
  return *(uint8_t *) ref_image_sample (
      image, 0, ref_border_index (x, image->width, REF_BORDER_REFLECT_101),
      ref_border_index (y, image->height, REF_BORDER_REFLECT_101));
}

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

static int64_t
shift_down (int64_t number, int bits)
{
  return (int64_t) floor (ldexp ((double) number, -bits));
}

/* In 1/256 of an input pixel. */
static int
find_source (int i, int in_side, int out_side)
{
  double step = floor (ldexp (in_side, 32) / out_side);
  return (int) floor ((ldexp ((i + 0.5) * step, -32) - 0.5) * 256 + 0.5);
}

static RefImage *
shrink (const RefImage *in, int width, int height)
{
  RefImage *out = ref_image_new_gray (width, height);

  for (int y = 0; y < height; y++) {
    int v = find_source (y, in->height, height);
    for (int x = 0; x < width; x++) {
      int u = find_source (x, in->width, width), sum = 0;
      for (int j = 0; j < 2; j++) {
        for (int i = 0; i < 2; i++)
          sum += get (in, least (u / 256 + i, in->width - 1), least (v / 256 + j, in->height - 1)) *
                 (i ? u % 256 : 256 - u % 256) * (j ? v % 256 : 256 - v % 256);
      }
      ref_image_set_bits (out, 0, x, y, (sum + 32768) / 65536);
    }
  }
  return out;
}

static Pyramid
build_pyramid (const RefImage *gray, const RefOrbParams *params)
{
  Pyramid pyramid = { 1, { gray }, { 1 } };
  double scale = 1;

  for (int n = 1; n < params->levels; n++) {
    scale *= (float) params->scale_factor;
    int width = (int) rintf ((float) gray->width * (1 / (float) scale));
    int height = (int) rintf ((float) gray->height * (1 / (float) scale));
    if (width <= 2 * MARGIN || height <= 2 * MARGIN)
      break;
    pyramid.levels[n] = shrink (pyramid.levels[n - 1], width, height);
    pyramid.scales[pyramid.n_levels++] = (float) scale;
  }
  return pyramid;
}

static void
free_pyramid (Pyramid *pyramid)
{
  for (int n = 1; n < pyramid->n_levels; n++)
    ref_image_free ((RefImage *) pyramid->levels[n]);
}

static int
find_contrast (const RefImage *image, int x, int y)
{
  static const int ring[16] = { 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1 };
  int differences[16], contrast = 0;

  for (int i = 0; i < 16; i++)
    differences[i] = get (image, x + ring[i], y + ring[(i + 12) % 16]) - get (image, x, y);
  for (int start = 0; start < 16; start++) {
    int brighter = 255, darker = 255;
    for (int i = start; i < start + 9; i++) {
      brighter = least (brighter, differences[i % 16]);
      darker = least (darker, -differences[i % 16]);
    }
    contrast = greatest (contrast, greatest (brighter, darker));
  }
  return contrast;
}

static bool
is_local_maximum (const RefImage *image, int x, int y, int contrast)
{
  for (int i = 0; i < 9; i++) {
    int other = find_contrast (image, x + i % 3 - 1, y + i / 3 - 1);
    if (other > contrast || (other == contrast && i > 4))
      return false;
  }
  return true;
}

static float
find_strength (const RefImage *image, int x, int y, int contrast)
{
  int xx = 0, yy = 0, xy = 0;

  for (int v = y - 3; v <= y + 3; v++) {
    for (int u = x - 3; u <= x + 3; u++) {
      int gx = 0, gy = 0;
      for (int i = -1; i <= 1; i++) {
        gx += (2 - abs (i)) * (get (image, u + 1, v + i) - get (image, u - 1, v + i));
        gy += (2 - abs (i)) * (get (image, u + i, v + 1) - get (image, u + i, v - 1));
      }
      xx += gx * gx;
      yy += gy * gy;
      xy += gx * gy;
    }
  }

  float a = (float) xx, b = (float) yy, c = (float) xy, square = (float) (contrast * contrast);
  float harris = ((a * b - c * c) - 0.04f * ((a + b) * (a + b))) * (float) pow (4 * 7 * 255, -4);
  return harris * (square * square * (float) pow (255, -4));
}

static float
place_in_frame (int pixel, int level_side, int frame_side, double scale)
{
  double centre = floor ((pixel + 0.5) * frame_side * 256 / level_side) - 128;
  double scaled = floor (pixel * scale * 256), slack = floor (scale * 120);

  return (float) (fmin (fmax (centre, scaled - slack), scaled + slack) / 256);
}

static bool
is_allowed (const RefFeature *feature, const RefOrbParams *params)
{
  float x = feature->x, y = feature->y;

  return ref_rect_contains (params->roi, (int) floorf (x), (int) floorf (y)) &&
         ref_rect_contains (params->roi, (int) ceilf (x), (int) ceilf (y)) &&
         (!params->mask || get (params->mask, (int) roundf (x), (int) roundf (y)) != 0);
}

/* Appends the level's candidates to the @count that are there, and returns the new count. */
static int
find_candidates (const Pyramid *pyramid, int n, const RefOrbParams *params, RefFeature *features,
                 int count)
{
  const RefImage *level = pyramid->levels[n], *frame = pyramid->levels[0];

  for (int y = MARGIN; y < level->height - MARGIN; y++) {
    for (int x = MARGIN; x < level->width - MARGIN; x++) {
      int contrast = find_contrast (level, x, y);
      if (contrast <= params->fast_threshold || !is_local_maximum (level, x, y, contrast))
        continue;

      features[count] = (RefFeature){
        .x = place_in_frame (x, level->width, frame->width, pyramid->scales[n]),
        .y = place_in_frame (y, level->height, frame->height, pyramid->scales[n]),
        .strength = find_strength (level, x, y, contrast),
        .level = n,
      };
      count += is_allowed (&features[count], params);
    }
  }
  return count;
}

static int
compare_features (const void *first, const void *second)
{
  const RefFeature *a = first, *b = second;

  if (a->strength != b->strength)
    return a->strength > b->strength ? -1 : 1;
  if (a->level != b->level)
    return b->level - a->level;
  return (a->y != b->y ? a->y > b->y : a->x > b->x) ? -1 : 1;
}

static int
keep_in_cells (const RefImage *gray, const RefOrbParams *params, RefFeature *features, int count)
{
  int *taken = ref_allocate ((size_t) params->grid_columns * params->grid_rows, sizeof (int));
  int kept = 0;

  for (int i = 0; i < count; i++) {
    int column = (int) ((double) features[i].x * params->grid_columns / gray->width);
    int row = (int) ((double) features[i].y * params->grid_rows / gray->height);
    if (taken[row * params->grid_columns + column]++ < params->cell_features)
      features[kept++] = features[i];
  }
  free (taken);
  return kept;
}

/* The share of @total that the levels before @end get together. */
static int
get_share (const Pyramid *pyramid, int end, int total)
{
  double before = 0, all = 0;

  for (int n = 0; n < pyramid->n_levels; n++) {
    all += pyramid->levels[n]->width + pyramid->levels[n]->height;
    before = n < end ? all : before;
  }
  return (int) floor (total * before / all + 0.5);
}

static int
keep_on_levels (const Pyramid *pyramid, int total, RefFeature *features, int count)
{
  int found[MAX_LEVELS] = { 0 }, wanted[MAX_LEVELS] = { 0 }, spare = total, kept = 0;

  for (int i = 0; i < count; i++)
    found[features[i].level]++;
  for (int n = 0; n < pyramid->n_levels; n++) {
    wanted[n] = least (found[n], get_share (pyramid, n + 1, total) - get_share (pyramid, n, total));
    spare -= wanted[n];
  }
  for (int n = 0; n < pyramid->n_levels; n++) {
    int more = least (found[n] - wanted[n], spare);
    wanted[n] += more;
    spare -= more;
  }
  for (int i = 0; i < count; i++) {
    if (wanted[features[i].level]-- > 0)
      features[kept++] = features[i];
  }
  return kept;
}

/* The cosine and the sine have 24 fraction bits, and the angle in degrees has 20. */
typedef struct {
  int64_t cosine, sine, angle;
} Direction;

static Direction
find_direction (const RefImage *image, int x, int y)
{
  static const int half_widths[] = { 15, 15, 15, 15, 14, 14, 14, 13, 13, 12, 11, 10, 9, 8, 6, 3 };
  int64_t across = 0, down = 0;

  for (int v = -15; v <= 15; v++) {
    for (int u = -half_widths[abs (v)]; u <= half_widths[abs (v)]; u++) {
      across += (int64_t) u * get (image, x + u, y + v) * (1 << 20);
      down += (int64_t) v * get (image, x + u, y + v) * (1 << 20);
    }
  }
  if (across == 0 && down == 0)
    return (Direction){ 1 << 24, 0, 0 };

  double unit = 1 << 24;
  for (int i = 0; i < TURNS; i++)
    unit *= cos (atan (ldexp (1, -i)));

  Direction d = { llround (unit), 0, 360 << 20 };
  if (across < 0) {
    d = (Direction){ -d.cosine, 0, 180 << 20 };
    across = -across;
    down = -down;
  }
  for (int i = 0; i < TURNS; i++) {
    int64_t way = down < 0 ? -1 : 1, next_across = across + way * shift_down (down, i);

    down -= way * shift_down (across, i);
    across = next_across;
    d = (Direction){ d.cosine - way * shift_down (d.sine, i),
                     d.sine + way * shift_down (d.cosine, i),
                     d.angle + way * llround (atan (ldexp (1, -i)) / atan (1) * (45 << 20)) };
  }
  return d;
}

/* The blurred pixel at @point of the pattern, turned about (@x, @y). */
static int
sample (const RefImage *image, int x, int y, const int point[2], Direction d)
{
  static const int weights[] = { 18, 34, 48, 56, 48, 34, 18 };
  int u = x + (int) shift_down (point[0] * d.cosine - point[1] * d.sine + (1 << 23), 24);
  int v = y + (int) shift_down (point[0] * d.sine + point[1] * d.cosine + (1 << 23), 24);
  int sum = 0;

  for (int j = 0; j < 7; j++) {
    for (int i = 0; i < 7; i++)
      sum += weights[i] * weights[j] * get (image, u + i - 3, v + j - 3);
  }
  return (sum + 32768) / 65536;
}

static void
describe (const Pyramid *pyramid, RefFeature *feature)
{
  static const int pattern[] = { ORB_PATTERN };
  int n = least (feature->level, pyramid->n_levels - 1);
  const RefImage *level = pyramid->levels[n];
  int x = least ((int) rintf (feature->x * (1 / pyramid->scales[n])), level->width - 1);
  int y = least ((int) rintf (feature->y * (1 / pyramid->scales[n])), level->height - 1);
  Direction d = find_direction (level, x, y);

  feature->angle = (float) (shift_down (d.angle + 2048, 12) % (360 * 256)) / 256;
  feature->size = 31 * pyramid->scales[n];
  for (int byte = 0; byte < 32; byte++) {
    feature->descriptor[byte] = 0;
    for (int bit = 0; bit < 8; bit++) {
      const int *pair = &pattern[4 * (8 * byte + bit)];
      if (sample (level, x, y, pair, d) < sample (level, x, y, pair + 2, d))
        feature->descriptor[byte] |= 1 << bit;
    }
  }
}

RefFeature *
ref_orb (const RefImage *gray, const RefOrbParams *params, int *count)
{
  Pyramid pyramid = build_pyramid (gray, params);
  size_t room = (size_t) (gray->width / 2 + 1) * (gray->height / 2 + 1) * pyramid.n_levels;
  RefFeature *features = ref_allocate (room, sizeof (RefFeature));

  *count = 0;
  for (int n = 0; n < pyramid.n_levels; n++)
    *count = find_candidates (&pyramid, n, params, features, *count);
  qsort (features, *count, sizeof (RefFeature), compare_features);

  if (params->grid_columns > 0 && params->grid_rows > 0 && params->cell_features > 0)
    *count = keep_in_cells (gray, params, features, *count);
  if (params->max_features > 0)
    *count = keep_on_levels (&pyramid, params->max_features, features, *count);
  for (int i = 0; i < *count; i++)
    describe (&pyramid, &features[i]);
  free_pyramid (&pyramid);
  return features;
}

void
ref_orb_describe (const RefImage *gray, const RefOrbParams *params, RefFeature *features, int count)
{
  Pyramid pyramid = build_pyramid (gray, params);

  for (int i = 0; i < count; i++)
    describe (&pyramid, &features[i]);
  free_pyramid (&pyramid);
}
