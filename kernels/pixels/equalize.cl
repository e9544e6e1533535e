/* Counts a picture's luma, and maps it through the tables that equalize_tables.cl makes from the
 * counts. Options: those of pixels.h and values.h, IS_RGB and SHARES_LEVELS. */

#include "kernels/pixels.h"
#include "kernels/pixels/histogram.h"
#include "kernels/values.h"

#define BIN_SHIFT (IN_BITS - 8)
#define IntRun RUN_OF (int)

/* Neighbours tend to fall into one bin. Several counters for it keep them from waiting in turn. */
#define COPIES 8

#if CPU_SHAPES
#define INCREMENT(counter) ((*(counter))++)
#define COUNTER(bin, copy) ((copy) *BINS + (bin))
#else
#define COUNTER(bin, copy) ((bin) *COPIES + (copy))
#define INCREMENT(counter) atomic_inc (counter)
#endif

/* A CPU takes bytes out of a word faster than out of a vector, to index a table with them. */
#define LOADS_WORDS (CPU_SHAPES && !IS_RGB && IN_SIZE == 1 && STEP (IN_0) == 1)
DEFINE_UNALIGNED (uint);

INLINE void
load_luma_words (const Image *in, int x, int y, uint words[RUN / 4])
{
  global const uchar *run = plane_row (in, IN_0, y) + x;

  PREFETCH (run, 64 * RUN);
  UNROLL
  for (int i = 0; i < RUN / 4; i++)
    words[i] = UNALIGNED (global, uint, run + 4 * i);
}

#define GET_BYTE(words, i) (words[(i) / 4] >> (i) % 4 * 8 & 0xff)

INLINE IntRun
get_luma (const InRun pixels[4])
{
#if IS_RGB
  return CONVERT (int, 0.299f * decode (pixels[0]) + 0.587f * decode (pixels[1]) +
                           0.114f * decode (pixels[2]) + 0.5f);
#else
  return CONVERT (int, decode (pixels[0]));
#endif
}

/* Stores @pixels with the luma @mapped in place of @luma. Adding the same to red, green and blue
 * leaves their chroma as it is. */
INLINE void
store_with_luma (const Image *out, int x, int y, const InRun pixels[4], IntRun luma,
                 ValueRun mapped, int2 range)
{
  OutRun stored[4];

  FOR_CHANNELS (c) {
    ValueRun value = decode (pixels[c]);
    if (IS_RGB && OUT_1 && c < 3)
      value = limit (value + (mapped - CONVERT (float, luma)), range.x, range.y);
    else if (c == 0)
      value = mapped;
    stored[c] = encode (value);
  }
  store_pixels (out, x, y, stored);
}

/* The rows that a group counts, and each row's pieces: first the runs that overlap the tile, and
 * then one for each column beyond the picture, which reflects one inside it. */
typedef struct {
  int top, bottom, left, right;
  int n_runs, n_pieces;
} Part;

INLINE Part
get_part (const Image *in, OclTiling tiling)
{
  int tile = get_group_id (1), part = get_group_id (0), parts = get_num_groups (0);
  int left = tile % tiling.columns * tiling.width, top = tile / tiling.columns * tiling.height;
  int right = left + tiling.width, end = clamp (in->width, left, right);
  int n_runs = end > left ? (end - 1) / RUN - left / RUN + 1 : 0;

  return (Part){ top + part * tiling.height / parts,
                 top + (part + 1) * tiling.height / parts,
                 left,
                 end,
                 n_runs,
                 n_runs + right - end };
}

/* The luma of a run, of which the lanes from @first to before @end count. */
typedef struct {
  LANES (int) luma;
  int first, end;
} Piece;

INLINE void
read_piece (Piece *piece, const Image *in, Part part, int index, int y)
{
  int x = (part.left / RUN + index) * RUN;
  InRun pixels[4];

  piece->first = part.left - x;
  piece->end = part.right - x;
  if (index >= part.n_runs) {
    int column = border_index (part.right + index - part.n_runs, in->width, REFLECT_101);
    x = column / RUN * RUN;
    piece->first = column - x;
    piece->end = piece->first + 1;
  }
  load_pixels (in, x, y < in->height ? y : border_index (y, in->height, REFLECT_101), pixels);
  piece->luma.run = get_luma (pixels);
}

/* A CPU walks along the rows. A GPU's items take the pieces of all rows in turn. */
#if CPU_SHAPES
#define FOR_PIECES(index, y, part)                                                                 \
  for (int y = part.top; y < part.bottom; y++)                                                     \
    for (int index = 0; index < part.n_pieces; index++)
#else
#define FOR_PIECES(index, y, part)                                                                 \
  for (int n = get_local_id (0), index, y;                                                         \
       y = part.top + n / part.n_pieces, index = n % part.n_pieces, y < part.bottom;               \
       n += GROUP_SIZE)
#endif

/* Writes a histogram of the luma's top 8 bits for each group. */
INLINE void
count_part (const Image *in, OclTiling tiling, global int *histograms, local int *counts)
{
  const Part part = get_part (in, tiling);
  const int item = get_local_id (0);

  for (int i = item; i < BINS * COPIES; i += GROUP_SIZE)
    counts[i] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_PIECES (index, y, part)
  {
    const int x = (part.left / RUN + index) * RUN;
    if (LOADS_WORDS && x >= part.left && x + RUN <= part.right && y < in->height) {
      uint words[RUN / 4];
      load_luma_words (in, x, y, words);
      FOR_LANES (i) {
        counts[COUNTER ((size_t) GET_BYTE (words, i), i % COPIES)]++;
      }
      continue;
    }

    Piece piece;
    read_piece (&piece, in, part, index, y);
    if (CPU_SHAPES && piece.first <= 0 && piece.end >= RUN) {
      FOR_LANES (i) {
        counts[COUNTER (piece.luma.lane[i] >> BIN_SHIFT, i % COPIES)]++;
      }
    } else {
      FOR_LANES (i) {
        if (i >= piece.first && i < piece.end)
          INCREMENT (&counts[COUNTER (piece.luma.lane[i] >> BIN_SHIFT, item % COPIES)]);
      }
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  global int *histogram =
      histograms + (get_group_id (1) * tiling.histograms + get_group_id (0)) * BINS;
  for (int bin = item; bin < BINS; bin += GROUP_SIZE) {
    int count = 0;
    UNROLL
    for (int copy = 0; copy < COPIES; copy++)
      count += counts[COUNTER (bin, (bin + copy) % COPIES)];
    histogram[bin] = count;
  }
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
count_bins (IMAGE_ARGS (in), OclTiling tiling, global int *histograms)
{
  local int counts[BINS * COPIES];
  const Image in = IMAGE (in);

  count_part (&in, tiling, histograms, counts);
}

/* Where one group counts a whole tile, it can go on to the table, which saves a launch. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
count_and_make_tile_tables (IMAGE_ARGS (in), OclTiling tiling, global int *histograms, int limit,
                            float scale, int is_deep, global uchar *tables)
{
  local int counts[BINS * COPIES];
  local Scratch scratch;
  const Image in = IMAGE (in);

  count_part (&in, tiling, histograms, counts);
  barrier (CLK_GLOBAL_MEM_FENCE);
  make_tile_table (histograms, tiling, get_group_id (1), limit, scale, is_deep, tables, &scratch);
}

/* Counts with a bin for each level, which is too much for local memory. With SHARES_LEVELS all
 * groups add to one histogram, and otherwise each has its own. The host has cleared them. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
count_levels (IMAGE_ARGS (in), OclTiling tiling, global int *restrict histograms)
{
  const Image in = IMAGE (in);
  const Part part = get_part (&in, tiling);
  global int *histogram = histograms + (SHARES_LEVELS ? 0 : get_group_id (0) << IN_BITS);

  FOR_PIECES (index, y, part)
  {
    Piece piece;
    read_piece (&piece, &in, part, index, y);
    FOR_LANES (i) {
      if (i < piece.end && SHARES_LEVELS)
        atomic_inc (&histogram[piece.luma.lane[i]]);
      else if (i < piece.end)
        histogram[piece.luma.lane[i]]++;
    }
  }
}

/* @table has the output's luma for each of the input's. */
kernel void
map_levels (IMAGE_ARGS (in), IMAGE_ARGS (out), global const ushort *restrict table, int2 range)
{
  const Image in = IMAGE (in), out = IMAGE (out);

  FOR_ROWS (y, out, 1) {
    FOR_RUNS (x, out) {
      InRun pixels[4];
      LANES (int) luma, mapped;

      load_pixels (&in, x, y, pixels);
#if LOADS_WORDS && OUT_SIZE == 1
      if (x + RUN <= out.width) {
        LANES (uchar) bytes;
        uint words[RUN / 4];
        load_luma_words (&in, x, y, words);
        FOR_LANES (i) {
          bytes.lane[i] = table[GET_BYTE (words, i)];
        }
        pixels[0] = bytes.run;
        store_pixels (&out, x, y, pixels);
        continue;
      }
#endif
      luma.run = get_luma (pixels);
      FOR_LANES (i) {
        mapped.lane[i] = table[luma.lane[i]];
      }
      store_with_luma (&out, x, y, pixels, luma.run, CONVERT (float, mapped.run), range);
    }
  }
}

/* A cell lies between the centres of four tiles. Each entry of its table holds those four tiles'
 * values, so a pixel takes one look-up. */
#if IN_BITS == 8
#define Entry uint
#define VALUE_BITS 8
#define ENTRIES BINS
#else
#define Entry ulong
#define VALUE_BITS 16
#define ENTRIES (BINS + 1)
#endif

INLINE ValueRun
blend (ValueRun a, ValueRun b, ValueRun weight)
{
  return a + (b - a) * weight;
}

INLINE ValueRun
look_up (global const Entry *table, IntRun indexes, ValueRun across, float down)
{
  LANES (int) index = { indexes };
  LANES (Entry) entries;
  ValueRun corners[4];

  FOR_LANES (i) {
    entries.lane[i] = table[index.lane[i]];
  }
  FOR_CHANNELS (c) {
    corners[c] =
        CONVERT (float, CONVERT (int, entries.run >> c * VALUE_BITS) & ((1 << VALUE_BITS) - 1));
  }
  return blend (blend (corners[0], corners[1], across), blend (corners[2], corners[3], across),
                down);
}

/* @per_pixel is the inverse of a tile's size, and @scale takes a table's value to the output's. */
kernel void
map_tiles (IMAGE_ARGS (in), IMAGE_ARGS (out), global const Entry *restrict tables, int columns,
           float2 per_pixel, float scale, int2 range)
{
  const Image in = IMAGE (in), out = IMAGE (out);

  FOR_ROWS (y, out, 1) {
    float v = (float) y * per_pixel.y + 0.5f, down = v - (float) (int) v;
    global const Entry *row = tables + (int) v * (columns + 1) * ENTRIES;

    FOR_RUNS (x, out) {
      InRun pixels[4];
      load_pixels (&in, x, y, pixels);

      IntRun column = min (x + LANE_NUMBERS, (IntRun) (out.width - 1));
      ValueRun u = CONVERT (float, column) * per_pixel.x + 0.5f;
      IntRun cell = CONVERT (int, u), luma = get_luma (pixels);
      IntRun index = cell * ENTRIES + (luma >> BIN_SHIFT);
      ValueRun across = u - CONVERT (float, cell), mapped = look_up (row, index, across, down);
#if IN_BITS > 8
      ValueRun in_bin =
          CONVERT (float, (luma & ((1 << BIN_SHIFT) - 1)) + 1) * (1.0f / (1 << BIN_SHIFT));
      mapped = blend (mapped, look_up (row, index + 1, across, down), in_bin);
#endif
      store_with_luma (&out, x, y, pixels, luma, mapped * scale + (float) range.x, range);
    }
  }
}
