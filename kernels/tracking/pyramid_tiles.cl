/* Makes LEVELS levels of uint8 in one launch on a GPU, where a launch costs more than a small
 * level. A group owns a square of each level, TILE wide on the first new one. It keeps the square,
 * with the halo that the later levels need, in local memory. Level 0 is the parent of them all.
 * Every row starts on a word and takes up whole words. */

#include "kernels/common.h"
#include "kernels/tracking/pyramid_types.h"

#define OWNED(n) (2 * TILE >> (n))
#define HALO(n) ((2 << (LEVELS - (n))) - 2)
#define ROWS(n) (OWNED (n) + 2 * HALO (n))
/* Across, the work goes by runs of 4 samples. */
#define MARGIN(n) ((HALO (n) + 3) & ~3)
#define RUNS(n) ((OWNED (n) + 2 * MARGIN (n)) / 4)
/* The tile is wider than its margin, so that the outermost runs can read their taps. The width also
 * aligns every read to a uint2. */
#define SIDE(n) (((MARGIN (n) + 15) & ~7) + 4)
#define PITCH(n) (OWNED (n) + 2 * SIDE (n))
#define CELL(n, x, y) (((y) + HALO (n)) * PITCH (n) + (x) + SIDE (n))
#define BANDS(n) (256 / RUNS (n))
#define BAND_ROWS(n) ((ROWS (n) + BANDS (n) - 1) / BANDS (n))

typedef struct {
  global uchar *bytes;
  int stride;
  int2 size;
} Level;

#define LEVEL(name)                                                                                \
  {                                                                                                \
    name##_bytes + name.offset, name.stride, (int2) (name.width, name.height)                      \
  }

INLINE int2
get_origin (int n)
{
  return (int2) (get_group_id (0), get_group_id (1)) * OWNED (n);
}

/* The loop is unrolled so that all loads are in flight together. Addresses outside the picture are
 * clamped, and border_tile() later replaces the samples that matter there. */
INLINE void
load_tile (const Level *level, local uchar *tile)
{
  const int bands = max (GROUP_SIZE / RUNS (0), 1);

  for (int strip = get_local_id (0); strip < RUNS (0) * bands; strip += GROUP_SIZE) {
    const int2 cell = (int2) (strip % RUNS (0) * 4 - MARGIN (0), strip / RUNS (0) - HALO (0)),
               at = get_origin (0) + cell;
    global const uchar *column = level->bytes + clamp (at.x, 0, (level->size.x - 1) & ~3);

    _Pragma ("unroll 32") for (int row = 0; row < ROWS (0); row += bands)
    {
      const uint word =
          *(global const uint *) (column +
                                  (long) clamp (at.y + row, 0, level->size.y - 1) * level->stride);
      if (cell.y + row < OWNED (0) + HALO (0))
        *(local uint *) (tile + CELL (0, cell.x, cell.y + row)) = word;
    }
  }
}

/* Gives the two samples past each edge of the picture their border. */
INLINE void
border_tile (const Level *level, int n, const OclPyramidRules *rules, local uchar *tile)
{
  const int2 origin = get_origin (n), size = level->size;
  const int low = -HALO (n), high = OWNED (n) + HALO (n);
  const bool at_edge = any (origin + low < 0) || any (origin + high > size);

  for (int i = get_local_id (0); at_edge && i < 8 * ROWS (n); i += GROUP_SIZE) {
    const int ring = i % 4, along = low + i / 8;
    const bool is_row = i & 4;
    const int2 outside = ring < 2 ? (int2) (-1 - ring) : size + ring - 2;
    const int2 at =
        is_row ? (int2) (origin.x + along, outside.y) : (int2) (outside.x, origin.y + along);
    const int2 cell = at - origin;

    /* The corners are filled with the rows above and below, and not with the columns. */
    if (any (cell < low) || any (cell >= high) || at.x < -2 || at.x >= size.x + 2 ||
        (!is_row && (at.y < 0 || at.y >= size.y)))
      continue;
    const int2 from = (int2) (border_index (at.x, size.x, rules->border),
                              border_index (at.y, size.y, rules->border)) -
                      origin;
    tile[CELL (n, cell.x, cell.y)] =
        rules->border == CONSTANT ? rules->border_value : tile[CELL (n, from.x, from.y)];
  }
}

/* Two 16-bit sums in each word: of outputs 0 and 2, and of 1 and 3. */
INLINE uint2
weigh (uint2 a, uint2 b, uint2 c, uint2 d, uint2 e)
{
  return a + e + 4 * (b + d) + 6 * c;
}

/* Filters across for four outputs. @samples are 16 bytes of a parent's row, and the first output is
 * centred on byte 4 + @shift. */
INLINE uint2
sum_across (local const uchar *samples, int shift)
{
  uint4 words = (uint4) (((local const uint2 *) samples)[0], ((local const uint2 *) samples)[1]);

  if (shift)
    words = words >> 8 | (uint4) (words.yzw, 0) << 24;

  /* Each half of a word pairs two neighbouring samples with those 4 further on. */
  const uint4 early = (words.xyzz & 0xffff) | words.yzww << 16;
  const uint4 late = words.xyzz >> 16 | (words.yzww & 0xffff0000);
  const uint2 first = (uint2) (late.x, early.y), middle = (uint2) (early.y, late.y),
              last = (uint2) (late.y, early.z);
  const uint low = 0x00ff00ff;
  return weigh (first & low, first >> 8 & low, middle & low, middle >> 8 & low, last & low);
}

/* Walks down a band of one run of level @n. @cell is its start, from the owned square's corner. */
INLINE void
make_strip (const Level *level, int n, const OclPyramidRules *rules, int2 cell, int2 shift,
            local const uchar *above, local uchar *tile)
{
  const int2 at = get_origin (n) + cell;
  const int rows = min (BAND_ROWS (n), min (OWNED (n) + HALO (n) - cell.y, level->size.y - at.y));
  local const uchar *samples = above + CELL (n - 1, 2 * cell.x - 4, 2 * cell.y + shift.y - 2);
  uint2 window[5];

  UNROLL
  for (int i = 0; i < 3; i++)
    window[i + 2] = sum_across (samples + i * PITCH (n - 1), shift.x);

  for (int row = 0; row < rows; row++) {
    window[0] = window[2], window[1] = window[3], window[2] = window[4];
    window[3] = sum_across (samples + (2 * row + 3) * PITCH (n - 1), shift.x);
    window[4] = sum_across (samples + (2 * row + 4) * PITCH (n - 1), shift.x);

    const uint2 sums =
        weigh (window[0], window[1], window[2], window[3], window[4]) + rules->rounding * 0x10001;
    const uint run = (sums.x >> 8 & 0x00ff00ff) | (sums.y & 0xff00ff00);
    if (n < LEVELS)
      *(local uint *) (tile + CELL (n, cell.x, cell.y + row)) = run;
    /* A row's padding stays 0. */
    if ((uint) cell.x < OWNED (n) && (uint) (cell.y + row) < OWNED (n))
      *(global uint *) (level->bytes + (long) (at.y + row) * level->stride + at.x) =
          run & ~0u >> 8 * max (at.x + 4 - level->size.x, 0);
  }
}

INLINE void
make_level (const Level levels[], int n, const OclPyramidRules *rules, local uchar *above,
            local uchar *tile)
{
  barrier (CLK_LOCAL_MEM_FENCE);
  border_tile (&levels[n - 1], n - 1, rules, above);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int strip = get_local_id (0); strip < RUNS (n) * BANDS (n); strip += GROUP_SIZE) {
    const int2 cell =
        (int2) (strip % RUNS (n) * 4 - MARGIN (n), strip / RUNS (n) * BAND_ROWS (n) - HALO (n));
    const int2 at = get_origin (n) + cell;

    if (cell.y < OWNED (n) + HALO (n) && at.x >= 0 && all (at < levels[n].size))
      make_strip (&levels[n], n, rules, cell, rules->odd_centres & ~levels[n - 1].size, above,
                  tile);
  }
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
pyramid_tiles (PLANE_ARGS (base), PLANE_ARGS (first), PLANE_ARGS (second), PLANE_ARGS (third),
               PLANE_ARGS (fourth), OclPyramidRules rules)
{
  local uint2 even[ROWS (0) * PITCH (0) / 8], odd[LEVELS > 1 ? ROWS (1) * PITCH (1) / 8 : 1];
  local uchar *tiles[2] = { (local uchar *) even, (local uchar *) odd };
  const Level levels[] = { LEVEL (base), LEVEL (first), LEVEL (second), LEVEL (third),
                           LEVEL (fourth) };

  load_tile (&levels[0], tiles[0]);
  UNROLL
  for (int n = 1; n <= LEVELS; n++)
    make_level (levels, n, &rules, tiles[(n - 1) % 2], tiles[n % 2]);
}
