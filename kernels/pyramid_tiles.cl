/* Makes LEVELS levels of uint8 in one launch on a GPU, where a launch costs more than a small
 * level. A group owns a square of each level, TILE wide on the first. It also computes the halo
 * that the later levels need, and hands each level to the next in local memory. */

#include "common.h"

#define HALO(level) ((2 << (LEVELS - 1 - (level))) - 2)
/* The halo, rounded up to whole runs of 4. */
#define MARGIN(level) ((HALO (level) + 3) & ~3)
#define OWNED(level) (TILE >> (level))
#define RUNS(level) ((OWNED (level) + 2 * MARGIN (level)) / 4)
#define ROWS(level) (OWNED (level) + 2 * HALO (level))
/* Eight spare bytes on each side, for the runs in the margin to read. */
#define PITCH(level) (4 * RUNS (level) + 16)
#define CELL(level, x, y) (((y) + HALO (level)) * PITCH (level) + (x) + MARGIN (level) + 8)
#define BANDS(level) (256 / RUNS (level))
#define BAND_ROWS(level) ((ROWS (level) + BANDS (level) - 1) / BANDS (level))

typedef struct {
  int odd_centres, rounding, border, border_value;
} Rules;

typedef struct {
  global uchar *bytes;
  int stride;
  int2 size;
} Level;

#define LEVEL(name)                                                                                \
  {                                                                                                \
    name##_bytes + name.offset, name.stride, (int2) (name.width, name.height)                      \
  }

/* Two 16-bit sums in each word: of outputs 0 and 2, and of 1 and 3. */
INLINE uint2
weigh (uint2 a, uint2 b, uint2 c, uint2 d, uint2 e)
{
  return a + e + 4 * (b + d) + 6 * c;
}

/* @words are 16 samples of a parent's row, from 4 before the first output's centre less @shift. */
INLINE uint2
sum_across (uint4 words, int shift)
{
  if (shift)
    words = words >> 8 | (uint4) (words.yzw, 0) << 24;

  /* Lane i pairs samples i and i + 4 of those that start at the first output's first tap. */
  const uint4 early = (words.xyzz & 0xffff) | words.yzww << 16;
  const uint4 late = words.xyzz >> 16 | (words.yzww & 0xffff0000);
  const uint2 first = (uint2) (late.x, early.y), middle = (uint2) (early.y, late.y),
              last = (uint2) (late.y, early.z);
  const uint low = 0x00ff00ff;
  return weigh (first & low, first >> 8 & low, middle & low, middle >> 8 & low, last & low);
}

INLINE uint4
load_bordered (const Level *parent, const Rules *rules, const int columns[16], int y)
{
  const int row = find_sample (y, parent->size.y, rules->border);
  global const uchar *line = parent->bytes + (long) max (row, 0) * parent->stride;
  uint words[4] = { 0 };

  UNROLL
  for (int i = 2; i < 14; i++)
    words[i / 4] |=
        (uint) ((row | columns[i]) < 0 ? rules->border_value : line[max (columns[i], 0)])
        << i % 4 * 8;
  return (uint4) (words[0], words[1], words[2], words[3]);
}

INLINE void
store_run (const Level *level, int2 at, uint run)
{
  global uchar *to = level->bytes + (long) at.y * level->stride + at.x;

  if (at.y >= level->size.y)
    return;
  if (at.x + 4 <= level->size.x && (size_t) to % 4 == 0) {
    *(global uint *) to = run;
    return;
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (at.x + i < level->size.x)
      to[i] = run >> 8 * i;
  }
}

enum { FROM_WORDS, FROM_BYTES, FROM_TILE };

/* Walks down a band of a run of 4 columns. @cell is its start, from the corner of the owned square.
 */
INLINE void
make_strip (const Level levels[], int n, const Rules *rules, int2 cell, int source,
            local const uchar *above, local uchar *tile)
{
  const Level *parent = &levels[n], *level = &levels[n + 1];
  const int2 at = (int2) (get_group_id (0), get_group_id (1)) * OWNED (n) + cell;
  const int2 shift = rules->odd_centres & ~parent->size;
  uint2 window[5] = { 0 };
  int columns[16];

  UNROLL
  for (int i = 2; i < 14; i++)
    columns[i] =
        source == FROM_BYTES ? find_sample (2 * at.x - 4 + i, parent->size.x, rules->border) : 0;

  UNROLL
  for (int i = 0; i < 2 * BAND_ROWS (n) + 3; i++) {
    const int row = max (i - 3, 0) / 2, y = 2 * at.y + shift.y + i - 2;
    uint4 words;

    if (source == FROM_TILE) {
      const int above_row = min (2 * cell.y + shift.y + i - 2, OWNED (n - 1) + HALO (n - 1) - 1);
      local const uint *line =
          (local const uint *) (above + CELL (n - 1, 2 * cell.x - 4, above_row));
      words = (uint4) (line[0], line[1], line[2], line[3]);
    } else if (source == FROM_WORDS) {
      global const uint *line =
          (global const uint *) (parent->bytes + (long) y * parent->stride + 2 * at.x - 4);
      words = (uint4) (line[0], line[1], line[2], line[3]);
    } else {
      words = load_bordered (parent, rules, columns, y);
    }
    UNROLL
    for (int j = 0; j < 4; j++)
      window[j] = window[j + 1];
    window[4] = sum_across (words, shift.x);
    if (i < 4 || i % 2 != 0 || cell.y + row >= OWNED (n) + HALO (n))
      continue;

    const uint2 sums =
        weigh (window[0], window[1], window[2], window[3], window[4]) + rules->rounding * 0x10001;
    const uint run = (sums.x >> 8 & 0x00ff00ff) | (sums.y & 0xff00ff00);
    if (n + 1 < LEVELS)
      *(local uint *) (tile + CELL (n, cell.x, cell.y + row)) = run;
    if ((uint) cell.x < OWNED (n) && (uint) (cell.y + row) < OWNED (n))
      store_run (level, at + (int2) (0, row), run);
  }
}

/* Gives the two samples past each edge of the picture their border. */
INLINE void
border_tile (const Level *level, int n, const Rules *rules, local uchar *tile)
{
  const int2 origin = (int2) (get_group_id (0), get_group_id (1)) * OWNED (n), size = level->size;
  const int low = -HALO (n), high = OWNED (n) + HALO (n);

  if (all (origin + low >= 0) && all (origin + high <= size))
    return;

  for (int i = get_local_id (0); i < 8 * ROWS (n); i += GROUP_SIZE) {
    const int ring = i % 4, along = low + i / 8;
    const bool is_row = i & 4;
    const int2 outside = ring < 2 ? (int2) (-1 - ring) : size + ring - 2;
    const int2 at =
        is_row ? (int2) (origin.x + along, outside.y) : (int2) (outside.x, origin.y + along);
    const int2 cell = at - origin;

    /* The corners belong to the rows. */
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

INLINE void
make_level (const Level levels[], int n, const Rules *rules, local const uchar *above,
            local uchar *tile)
{
  for (int strip = get_local_id (0); strip < RUNS (n) * BANDS (n); strip += GROUP_SIZE) {
    const int2 cell =
        (int2) (strip % RUNS (n) * 4 - MARGIN (n), strip / RUNS (n) * BAND_ROWS (n) - HALO (n));
    const int2 at = (int2) (get_group_id (0), get_group_id (1)) * OWNED (n) + cell;
    const Level *parent = &levels[n];

    if (cell.y >= OWNED (n) + HALO (n) || at.x < 0 || at.y + BAND_ROWS (n) <= 0 ||
        any (at >= levels[n + 1].size))
      continue;
    if (n > 0)
      make_strip (levels, n, rules, cell, FROM_TILE, above, tile);
    else if (((size_t) parent->bytes | parent->stride) % 4 == 0 && all (at > 0) &&
             all (2 * at + (int2) (12, 2 * BAND_ROWS (n) + 2) <= parent->size))
      make_strip (levels, n, rules, cell, FROM_WORDS, above, tile);
    else
      make_strip (levels, n, rules, cell, FROM_BYTES, above, tile);
  }

  if (n + 1 < LEVELS) {
    barrier (CLK_LOCAL_MEM_FENCE);
    border_tile (&levels[n + 1], n, rules, tile);
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
pyramid_tiles (PLANE_ARGS (base), PLANE_ARGS (first), PLANE_ARGS (second), PLANE_ARGS (third),
               PLANE_ARGS (fourth), Rules rules)
{
  local uint words[2][ROWS (0) * PITCH (0) / 4];
  local uchar *tiles[2] = { (local uchar *) words[0], (local uchar *) words[1] };
  const Level levels[] = { LEVEL (base), LEVEL (first), LEVEL (second), LEVEL (third),
                           LEVEL (fourth) };

  UNROLL
  for (int n = 0; n < LEVELS; n++)
    make_level (levels, n, &rules, tiles[(n + 1) % 2], tiles[n % 2]);
}
