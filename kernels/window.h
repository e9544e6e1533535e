/* A square of WINDOW x WINDOW samples at any place in a gray plane, and sums over it.
 *
 * One group works on one window, which is cut into tiles of LANES columns and TILE_ROWS rows. On a
 * CPU the only item takes all the tiles as vectors; on a GPU each of the ITEMS takes a piece of a
 * column. All sums are integers, so the cut does not change them. */
#pragma once

#include "kernels/shorts.h"

/* Positions count 1/256 of a pixel. */
#define FRACTION_BITS 8
#define PIXEL (1 << FRACTION_BITS)

#define DIVIDE_UP(count, unit) (((count) + (unit) -1) / (unit))

/* A tile's sums of products must fit an int: 64 to a lane. */
#if CPU_SHAPES
#define LANES 16
#define BANDS DIVIDE_UP (WINDOW, 32)
typedef short16 Samples;
typedef ushort16 Blend;
typedef int8 Products;
typedef int16 Wide;
#define TO_WIDE convert_int16
#define TO_SAMPLES convert_short16
#define TO_BLEND convert_ushort16
#define LANE_NUMBERS ((short16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define TO_MASK(condition) (condition)
#else
#define LANES 1
#define BANDS (ITEMS > WINDOW ? ITEMS / WINDOW : 1)
typedef int Samples;
typedef uint Blend;
typedef int Products;
typedef int Wide;
#define TO_WIDE (int)
#define TO_SAMPLES (int)
#define TO_BLEND (uint)
#define LANE_NUMBERS 0
#define TO_MASK(condition) (-(condition))
#endif

#define SPLAT(number) ((Samples) ((short) (number)))
#define STRIPS DIVIDE_UP (WINDOW, LANES)
#define TILE_ROWS DIVIDE_UP (WINDOW, BANDS)
#define TILES_PER_ITEM DIVIDE_UP (STRIPS *BANDS, ITEMS)

/* Unrolled, a short tile stays in a GPU's registers. */
#if !CPU_SHAPES && TILE_ROWS <= 16
#define EACH_ROW UNROLL
#else
#define EACH_ROW
#endif

typedef struct {
  global const uchar *bytes;
  int stride, width, height;
} Gray;

#define GRAY(name) ((Gray){ PLANE_ROW (name, 0), name.stride, name.width, name.height })

typedef struct {
  int2 offset;   /* Of its first sample in the window. */
  int2 pixel;    /* The pixel at or before that sample... */
  int2 fraction; /* ...and how far the sample lies past it. */
  /* The samples that lie in both the window and the picture. */
  Samples columns;
  int first_row, end_row;
} Tile;

/* Brightness and its gradients, all in 1/32 of a gray level. Outside the picture the gradients are
 * 0. */
typedef struct {
  Samples value[TILE_ROWS], gx[TILE_ROWS], gy[TILE_ROWS];
} Patch;

#if CPU_SHAPES
DEFINE_UNALIGNED (uchar16);
DEFINE_UNALIGNED (uint8);

#define multiply multiply_pairs

INLINE long
add_lanes (Products products)
{
  long4 four = convert_long4 (products.lo) + convert_long4 (products.hi);
  return (four.x + four.z) + (four.y + four.w);
}
#else
#define multiply(a, b) ((a) * (b))
#define add_lanes(products) ((long) (products))
#endif

/* The place of a window's first sample. */
INLINE int2
get_corner (int2 centre)
{
  return centre - (WINDOW - 1) * PIXEL / 2;
}

/* This item's tile number @n of the window around @centre. */
INLINE Tile
place_tile (Gray gray, int2 centre, int n)
{
  int index = n * ITEMS + (ITEMS > 1 ? get_local_id (0) : 0);
  int2 corner = get_corner (centre);
  Tile tile;

  tile.offset = (int2) (index % STRIPS * LANES, index / STRIPS * TILE_ROWS);
  tile.pixel = (corner >> FRACTION_BITS) + tile.offset;
  tile.fraction = corner & (PIXEL - 1);

  int end_column = min (gray.width - (tile.fraction.x > 0) - tile.pixel.x, WINDOW - tile.offset.x);
  tile.columns =
      TO_MASK (LANE_NUMBERS >= SPLAT (-tile.pixel.x)) & TO_MASK (LANE_NUMBERS < SPLAT (end_column));
  tile.first_row = -tile.pixel.y;
  tile.end_row = min (gray.height - (tile.fraction.y > 0) - tile.pixel.y, WINDOW - tile.offset.y);
  return tile;
}

/* Leaves in @tile only the samples that also count in @other. */
INLINE void
intersect_tile (Tile *tile, Tile other)
{
  tile->columns &= other.columns;
  tile->first_row = max (tile->first_row, other.first_row);
  tile->end_row = min (tile->end_row, other.end_row);
}

/* All bits are set for the samples of @row that count. */
INLINE Samples
get_mask (Tile tile, int row)
{
  return tile.columns & SPLAT (row >= tile.first_row && row < tile.end_row ? -1 : 0);
}

INLINE global const uchar *
get_row (Gray gray, int y)
{
  return gray.bytes + (long) min (max (y, 0), gray.height - 1) * gray.stride;
}

#if CPU_SHAPES
/* A CPU skips the rows that do not count. A GPU masks them, so that its loops can be unrolled. */
#define FIRST_ROW(tile) min (max ((tile).first_row, 0), TILE_ROWS)
#define END_ROW(tile) min ((tile).end_row, TILE_ROWS)
#define ROW_MASK(tile, row) (tile).columns

/* The pixels under a window, from one before its first sample. A CPU copies them, which keeps the
 * picture's edges out of all other loops and has the cache misses of many rows under way at once.
 * Lanes past the window read into the next row, and are masked. */
#define SPAN (WINDOW + 3)
#define BLOCK_BYTES 32
#define BLOCKS DIVIDE_UP (SPAN, BLOCK_BYTES)

typedef struct {
  uint8 rows[BANDS * TILE_ROWS + 4][BLOCKS];
  int2 corner;
} Pixels;

static __attribute__ ((noinline)) void
load_at_edge (uint8 *blocks, global const uchar *bytes, int stride, int width, int height, int x,
              int y)
{
  Gray gray = { bytes, stride, width, height };

  if (width < BLOCK_BYTES) {
    for (int row = 0; row < SPAN; row++) {
      for (int i = 0; i < BLOCK_BYTES; i++)
        ((uchar *) &blocks[row * BLOCKS])[i] =
            get_row (gray, y + row)[min (max (x + i, 0), width - 1)];
    }
    return;
  }
  if (x >= 0 && x + BLOCK_BYTES <= width) {
    for (int row = 0; row < SPAN; row++)
      blocks[row * BLOCKS] = UNALIGNED (global const, uint8, get_row (gray, y + row) + x);
    return;
  }

  /* The nearest pixels inside each row go between copies of the row's ends. */
  uint8 padded[SPAN][3];
  int inside = min (max (x, 0), width - BLOCK_BYTES);
  int first = min (max (x - inside + BLOCK_BYTES, 0), 2 * BLOCK_BYTES);

  for (int row = 0; row < SPAN; row++) {
    global const uchar *source = get_row (gray, y + row);
    padded[row][0] = source[0] * 0x01010101U;
    padded[row][1] = UNALIGNED (global const, uint8, source + inside);
    padded[row][2] = source[width - 1] * 0x01010101U;
  }
  for (int row = 0; row < SPAN; row++)
    blocks[row * BLOCKS] = UNALIGNED (private const, uint8, (const uchar *) padded[row] + first);
}

INLINE void
load_window (Pixels *pixels, Gray gray, int2 centre)
{
  pixels->corner = get_corner (centre) >> FRACTION_BITS;

  for (int block = 0; block < BLOCKS; block++) {
    int x = pixels->corner.x - 1 + block * BLOCK_BYTES, y = pixels->corner.y - 1;

    if (min (x, y) < 0 || x + BLOCK_BYTES > gray.width || y + SPAN > gray.height) {
      load_at_edge (&pixels->rows[0][block], gray.bytes, gray.stride, gray.width, gray.height, x,
                    y);
      continue;
    }

    global const uchar *first = gray.bytes + (long) y * gray.stride + x;
#pragma unroll 4
    for (int row = 0; row < SPAN; row++, first += gray.stride)
      pixels->rows[row][block] = UNALIGNED (global const, uint8, first);
  }
}

/* Short steps mostly stay on the pixels that are already loaded. */
INLINE void
move_window (Pixels *pixels, Gray gray, int2 centre)
{
  int2 corner = get_corner (centre) >> FRACTION_BITS;

  if (corner.x != pixels->corner.x || corner.y != pixels->corner.y)
    load_window (pixels, gray, centre);
}

INLINE Blend
get_pixels (const Pixels *pixels, Tile tile, int column, int row)
{
  const uchar *first = (const uchar *) (pixels->rows + tile.offset.y + 1 + row) + tile.offset.x;

  return convert_ushort16 (UNALIGNED (private const, uchar16, first + column + 1));
}
#else
#define FIRST_ROW(tile) 0
#define END_ROW(tile) TILE_ROWS
#define ROW_MASK get_mask

typedef Gray Pixels;

#define move_window(pixels, gray, centre)

INLINE void
load_window (Pixels *pixels, Gray gray, int2 centre)
{
  pixels->bytes = gray.bytes;
  pixels->stride = gray.stride;
  pixels->width = gray.width;
  pixels->height = gray.height;
}

INLINE Blend
get_pixels (const Pixels *pixels, Tile tile, int column, int row)
{
  return get_row (*pixels, tile.pixel.y + row)[clamp (tile.pixel.x + column, 0, pixels->width - 1)];
}
#endif

/* The first half of a bilinear interpolation, for the tile's samples moved by @column. */
INLINE Blend
blend_across (const Pixels *pixels, Tile tile, int column, int row)
{
  return get_pixels (pixels, tile, column, row) * (Blend) ((ushort) (PIXEL - tile.fraction.x)) +
         get_pixels (pixels, tile, column + 1, row) * (Blend) ((ushort) tile.fraction.x);
}

INLINE Samples
blend_down (Tile tile, Blend upper, Blend lower)
{
  return TO_SAMPLES (multiply_high (upper, (Blend) ((ushort) (32 * (PIXEL - tile.fraction.y)))) +
                     multiply_high (lower, (Blend) ((ushort) (32 * tile.fraction.y))));
}

/* The gradients are Scharr's, of samples cut to 1/8 of a level so that the sums fit a short. */
INLINE void
read_patch (Patch *patch, const Pixels *pixels, Tile tile)
{
  Blend upper[3];
  Samples gradient[3] = { 0, 0, 0 }, smooth[3] = { 0, 0, 0 };

  UNROLL
  for (int i = 0; i < 3; i++)
    upper[i] = blend_across (pixels, tile, i - 1, -1);

  EACH_ROW
  for (int row = -1; row <= TILE_ROWS; row++) {
    Samples samples[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
      Blend lower = blend_across (pixels, tile, i - 1, row + 1);
      samples[i] = blend_down (tile, upper[i], lower);
      upper[i] = lower;
    }
    if (row >= 0 && row < TILE_ROWS)
      patch->value[row] = samples[1];

    Samples left = samples[0] >> 2, middle = samples[1] >> 2, right = samples[2] >> 2;
    gradient[0] = gradient[1], gradient[1] = gradient[2], gradient[2] = right - left;
    smooth[0] = smooth[1], smooth[1] = smooth[2];
    smooth[2] = SPLAT (3) * (left + right) + SPLAT (10) * middle;
    if (row >= 1) {
      Samples mask = get_mask (tile, row - 1);
      Samples gx = SPLAT (3) * (gradient[0] + gradient[2]) + SPLAT (10) * gradient[1];
      patch->gx[row - 1] = ((gx + SPLAT (4)) >> 3) & mask;
      patch->gy[row - 1] = ((smooth[2] - smooth[0] + SPLAT (4)) >> 3) & mask;
    }
  }
}

#ifndef MAX_SUMS
#define MAX_SUMS 6
#endif
#define TEAMS (ITEMS < 8 ? ITEMS : 8)

typedef struct {
  long of_items[MAX_SUMS][ITEMS], of_teams[MAX_SUMS][TEAMS];
} Scratch;

/* Gives every item the group's totals of its @count @sums. With two stages, no third barrier has to
 * guard the scratch against the next call. */
INLINE void
add_items (long *sums, int count, local Scratch *scratch)
{
#if ITEMS > 1
  int item = get_local_id (0);

  UNROLL
  for (int s = 0; s < count; s++)
    scratch->of_items[s][item] = sums[s];
  barrier (CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int first = 0; first < count * TEAMS; first += ITEMS) {
    int s = (first + item) / TEAMS, team = item % TEAMS;
    if (s < count) {
      long sum = 0;
      UNROLL
      for (int i = 0; i < ITEMS; i += TEAMS)
        sum += scratch->of_items[s][i + team];
      scratch->of_teams[s][team] = sum;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int s = 0; s < count; s++) {
    sums[s] = 0;
    UNROLL
    for (int team = 0; team < TEAMS; team++)
      sums[s] += scratch->of_teams[s][team];
  }
#endif
}

/* A symmetric 2x2 matrix. */
typedef struct {
  float xx, xy, yy;
} Matrix;

INLINE Matrix
to_matrix (const long *sums)
{
  return (Matrix){ (float) sums[0], (float) sums[1], (float) sums[2] };
}

/* Whether both eigenvalues are above @least. */
INLINE bool
exceeds (Matrix m, float least)
{
  return m.xx > least && (m.xx - least) * (m.yy - least) > m.xy * m.xy;
}

/* As rint(), which PoCL computes with branches, for a @value within 2^22. */
INLINE int
round_to_int (float value)
{
  const float whole = 3 << 22;
  return as_int (value + whole) - as_int (whole);
}

/* The step that solves m * step = sums, in pixels; as a position, and no longer than a window. */
INLINE int2
solve (Matrix m, const long *sums)
{
  const float limit = WINDOW * PIXEL;
  float x = (float) sums[0], y = (float) sums[1];
  float scale = PIXEL / (m.xx * m.yy - m.xy * m.xy);

  return (int2) (round_to_int (clamp ((m.yy * x - m.xy * y) * scale, -limit, limit)),
                 round_to_int (clamp ((m.xx * y - m.xy * x) * scale, -limit, limit)));
}

INLINE bool
is_within (int2 offset, int distance)
{
  return max (abs (offset.x), abs (offset.y)) <= distance;
}

INLINE bool
is_inside (Gray gray, int2 position)
{
  return position.x >= 0 && position.x <= (gray.width - 1) * PIXEL && position.y >= 0 &&
         position.y <= (gray.height - 1) * PIXEL;
}
