#include "reference/equalize.h"

#include <math.h>
#include <stdlib.h>

#define BINS 256
#define LIMIT_UNIT 4096
#define WEIGHT_UNIT 65536

static int
get_white (const RefImage *image)
{
  return (1 << image->format.bits) - 1;
}

typedef struct {
  int black, white;
} Range;

static Range
get_range (const RefImage *out, RefEqualizeFormats formats)
{
  int unit = 1 << (out->format.bits - 8);
  return formats.is_limited ? (Range){ 16 * unit, 235 * unit } : (Range){ 0, get_white (out) };
}

static float
limit (float value, Range range)
{
  return fminf (fmaxf (value, (float) range.black), (float) range.white);
}

static int
get_luma (const RefImage *in, bool is_rgb, int x, int y)
{
  if (!is_rgb)
    return (int) ref_image_get (in, 0, x, y);

  float luma = 0.299F * (float) ref_image_get (in, 0, x, y) +
               0.587F * (float) ref_image_get (in, 1, x, y) +
               0.114F * (float) ref_image_get (in, 2, x, y);
  return (int) floorf (luma + 0.5F);
}

/* A copy of @in, or a gray picture of its size. */
static RefImage *
new_output (const RefImage *in, bool to_gray8)
{
  if (to_gray8)
    return ref_image_new_gray (in->width, in->height);

  RefImage *out = ref_image_new (&in->format, in->width, in->height);
  for (int c = 0; c < out->format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++)
        ref_image_set (out, c, x, y, ref_image_get (in, c, x, y));
    }
  }
  return out;
}

static void
set_luma (RefImage *out, RefEqualizeFormats formats, int x, int y, int luma, float mapped)
{
  if (!formats.is_rgb || formats.to_gray8) {
    ref_image_set (out, 0, x, y, mapped);
    return;
  }
  for (int c = 0; c < 3; c++)
    ref_image_set (out, c, x, y,
                   limit ((float) ref_image_get (out, c, x, y) + (mapped - (float) luma),
                          get_range (out, formats)));
}

/* For each level, the number of pixels that are no brighter. For free(). */
static int64_t *
count_through_levels (const RefImage *in, bool is_rgb)
{
  int64_t *through = ref_allocate (get_white (in) + 1, sizeof *through);

  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++)
      through[get_luma (in, is_rgb, x, y)]++;
  }
  for (int level = 1; level <= get_white (in); level++)
    through[level] += through[level - 1];
  return through;
}

/* Ranks count from 1. */
static int
find_rank (const int64_t *through, int64_t rank)
{
  int level = 0;

  while (through[level] < rank)
    level++;
  return level;
}

static float
get_share (int64_t part, int64_t whole, Range range)
{
  int64_t span = range.white - range.black;
  int64_t share = part <= 0 ? 0 : part >= whole ? span : (part * span + whole / 2) / whole;
  return (float) (range.black + share);
}

static float
keep_brightness (int luma, const RefImage *in, const RefImage *out, Range range)
{
  return limit (get_share (luma, get_white (in), (Range){ 0, get_white (out) }), range);
}

RefImage *
ref_equalize_global (const RefImage *in, RefEqualizeFormats formats)
{
  RefImage *out = new_output (in, formats.to_gray8);
  int64_t *through = count_through_levels (in, formats.is_rgb);
  int64_t black = through[find_rank (through, 1)], others = through[get_white (in)] - black;

  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) {
      int luma = get_luma (in, formats.is_rgb, x, y);
      set_luma (out, formats, x, y, luma,
                others > 0 ? get_share (through[luma] - black, others, get_range (out, formats))
                           : keep_brightness (luma, in, out, get_range (out, formats)));
    }
  }
  free (through);
  return out;
}

static int64_t
update_limit (int64_t earlier, const RefImage *in, const int64_t *through, double percentile,
              double weight)
{
  int64_t level =
      find_rank (through, 1 + lrint (((double) in->width * in->height - 1) * percentile / 100));
  double step = (double) (level * LIMIT_UNIT - earlier) * rint (weight * WEIGHT_UNIT) / WEIGHT_UNIT;

  return earlier + (int64_t) floor (step + 0.5);
}

/* For each level, the room that it and the darker ones take in a squeezed stretch. For free(). */
static int64_t *
add_up_room (const RefImage *in, const int64_t *through, const RefStretch *stretch)
{
  int64_t pixels = through[get_white (in)];
  int64_t middle =
      find_rank (through, pixels - pixels / 4) - find_rank (through, 1 + pixels / 4) + 1;
  int64_t full = middle > 0 && pixels > 64 * middle ? pixels / (64 * middle) : 1;
  int64_t *room = ref_allocate (get_white (in) + 1, sizeof *room);

  for (int64_t level = 1; level <= get_white (in); level++) {
    int64_t count = through[level] - through[level - 1];
    room[level] = room[level - 1];
    if (level * LIMIT_UNIT > stretch->low && (level - 1) * LIMIT_UNIT < stretch->high)
      room[level] += count < full ? count : full;
  }
  return room;
}

RefImage *
ref_equalize_stretch (const RefImage *in, RefEqualizeFormats formats, RefStretch *stretch)
{
  RefImage *out = new_output (in, formats.to_gray8);
  Range range = get_range (out, formats);
  int64_t *through = count_through_levels (in, formats.is_rgb);

  double weight = stretch->high - stretch->low < LIMIT_UNIT ? 1 : stretch->weight;
  stretch->low = update_limit (stretch->low, in, through, stretch->low_percentile, weight);
  stretch->high = update_limit (stretch->high, in, through, stretch->high_percentile, weight);

  int64_t *room = add_up_room (in, through, stretch);
  int64_t span = stretch->high - stretch->low, all_room = room[get_white (in)];
  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) {
      int luma = get_luma (in, formats.is_rgb, x, y);
      float mapped;

      if (span < LIMIT_UNIT)
        mapped = keep_brightness (luma, in, out, range);
      else if (stretch->squeezes && all_room > 0)
        mapped = get_share (room[luma], all_room, range);
      else
        mapped = get_share ((int64_t) luma * LIMIT_UNIT - stretch->low, span, range);
      set_luma (out, formats, x, y, luma, mapped);
    }
  }
  free (room);
  free (through);
  return out;
}

/* Value 0 is 0, and value n + 1 belongs to the top of bin n. */
typedef struct {
  float values[BINS + 1];
} Table;

typedef struct {
  int columns, rows, width, height;
  Table *tables;
} Tiles;

static void
clip_histogram (int *histogram, int limit)
{
  int excess = 0;

  for (int bin = 0; bin < BINS; bin++) {
    if (histogram[bin] > limit) {
      excess += histogram[bin] - limit;
      histogram[bin] = limit;
    }
  }
  for (int bin = 0; bin < BINS; bin++)
    histogram[bin] += excess / BINS;
  for (int n = 0, remainder = excess % BINS; n < remainder; n++) {
    int bin = n * (BINS / remainder);
    histogram[bin]++;
  }
}

static Table
make_table (const RefImage *in, bool is_rgb, RefRect tile, double clip_limit)
{
  int histogram[BINS] = { 0 }, area = tile.width * tile.height, sum = 0;
  float scale = (in->format.bits > 8 ? 65535.0F : 255.0F) / (float) area;
  Table table = { { 0 } };

  for (int y = tile.y; y < tile.y + tile.height; y++) {
    for (int x = tile.x; x < tile.x + tile.width; x++)
      histogram[get_luma (in, is_rgb, ref_border_index (x, in->width, REF_BORDER_REFLECT_101),
                          ref_border_index (y, in->height, REF_BORDER_REFLECT_101)) >>
                (in->format.bits - 8)]++;
  }
  if (clip_limit > 0)
    clip_histogram (histogram, (int) fmin (fmax (clip_limit * area / BINS, 1), area));
  for (int bin = 0; bin < BINS; bin++) {
    sum += histogram[bin];
    table.values[bin + 1] = rintf ((float) sum * scale);
  }
  return table;
}

static float
blend (float a, float b, float weight)
{
  return a + (b - a) * weight;
}

static float
get_value (const Tiles *tiles, int column, int row, int index)
{
  column = ref_border_index (column, tiles->columns, REF_BORDER_REPLICATE);
  row = ref_border_index (row, tiles->rows, REF_BORDER_REPLICATE);
  return tiles->tables[row * tiles->columns + column].values[index];
}

/* Between the four tiles whose centres surround the pixel. */
static float
interpolate (const Tiles *tiles, int x, int y, int index)
{
  float u = (float) x * (1 / (float) tiles->width) + 0.5F,
        v = (float) y * (1 / (float) tiles->height) + 0.5F;
  int right = (int) u, below = (int) v;
  float across = u - (float) right;

  return blend (blend (get_value (tiles, right - 1, below - 1, index),
                       get_value (tiles, right, below - 1, index), across),
                blend (get_value (tiles, right - 1, below, index),
                       get_value (tiles, right, below, index), across),
                v - (float) below);
}

RefImage *
ref_equalize_clahe (const RefImage *in, RefEqualizeFormats formats, double clip_limit, int columns,
                    int rows)
{
  RefImage *out = new_output (in, formats.to_gray8);
  int padding = in->width % columns != 0 || in->height % rows != 0,
      bin_size = 1 << (in->format.bits - 8);
  Tiles tiles = { columns, rows, in->width / columns + padding, in->height / rows + padding,
                  ref_allocate ((size_t) columns * rows, sizeof (Table)) };

  Range range = get_range (out, formats);
  float scale = (float) (range.white - range.black) / (bin_size > 1 ? 65535.0F : 255.0F);

  for (int i = 0; i < columns * rows; i++) {
    RefRect tile = { i % columns * tiles.width, i / columns * tiles.height, tiles.width,
                     tiles.height };
    tiles.tables[i] = make_table (in, formats.is_rgb, tile, clip_limit);
  }

  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) {
      int luma = get_luma (in, formats.is_rgb, x, y), bin = luma / bin_size;
      float mapped = interpolate (&tiles, x, y, bin + 1);
      if (bin_size > 1)
        mapped = blend (interpolate (&tiles, x, y, bin), mapped,
                        (float) (luma % bin_size + 1) / (float) bin_size);
      set_luma (out, formats, x, y, luma, mapped * scale + (float) range.black);
    }
  }
  free (tiles.tables);
  return out;
}
