/* Running sums over a histogram, and CLAHE's table from them. A group works on one histogram, and
 * each of its items takes some neighbouring bins. */
#pragma once

#include "kernels/common.h"
#include "kernels/pixels/equalize_types.h"

#define BINS OCL_EQUALIZE_BINS
#define TEAM_SIZE (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)

/* A GPU then has several loads under way at once. */
#define UNROLL_BY_8 _Pragma ("unroll 8")

typedef struct {
  int of_items[GROUP_SIZE], of_teams[TEAMS];
  int found[2];
} Scratch;

/* Returns the sum of the earlier items' @count, and sets @total to that of all items. */
INLINE int
add_earlier_items (int count, int *total, local Scratch *scratch)
{
  int item = get_local_id (0), team = item / TEAM_SIZE, before = 0;

  scratch->of_items[item] = count;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = team * TEAM_SIZE; i < item; i++)
    before += scratch->of_items[i];
  if (item % TEAM_SIZE == TEAM_SIZE - 1)
    scratch->of_teams[team] = before + count;
  barrier (CLK_LOCAL_MEM_FENCE);

  *total = 0;
  for (int t = 0; t < TEAMS; t++) {
    before += t < team ? scratch->of_teams[t] : 0;
    *total += scratch->of_teams[t];
  }
  return before;
}

/* Adds this item's bins of all @count histograms into the first, none above @limit, and returns
 * their sum. */
INLINE int
merge (global int *histograms, int count, int bins, int limit)
{
  int share = bins / GROUP_SIZE, sum = 0;
  global int *own = histograms + get_local_id (0) * share;

  for (int bin = 0; bin < share; bin++) {
    int merged = 0;
    UNROLL_BY_8
    for (int h = 0; h < count; h++)
      merged += own[h * bins + bin];
    own[bin] = min (merged, limit);
    sum += min (merged, limit);
  }
  return sum;
}

#define FOR_OWN_BINS(bin, bins)                                                                    \
  for (int bin = get_local_id (0) * (bins / GROUP_SIZE), bin##_end = bin + bins / GROUP_SIZE;      \
       bin < bin##_end; bin++)

/* Writes a @tile's @value into each cell that has the tile at a corner. At the picture's
 * edges a tile stands in for the missing ones. */
INLINE void
store_in_cells (global uchar *tables, OclTiling tiling, int tile, bool is_deep, int entry,
                int value)
{
  int column = tile % tiling.columns, row = tile / tiling.columns;

  /* Each cell has two sides along an axis, and these loops number the sides of all cells. */
  int last_x = 2 * column + 2 + (column == tiling.columns - 1),
      last_y = 2 * row + 2 + (row == tiling.rows - 1);
  for (int y = 2 * row + (row > 0); y <= last_y; y++) {
    for (int x = 2 * column + (column > 0); x <= last_x; x++) {
      int cell = y / 2 * (tiling.columns + 1) + x / 2;
      int index = (cell * (BINS + is_deep) + entry) * 4 + y % 2 * 2 + x % 2;
      if (is_deep)
        ((global ushort *) tables)[index] = value;
      else
        tables[index] = value;
    }
  }
}

/* What exceeds @limit is dealt out to all bins, and the remainder to every so
 * many. A deep table starts with a 0, so that a bin has a value at each of its ends. */
INLINE void
make_tile_table (global int *histograms, OclTiling tiling, int tile, int limit, float scale,
                 int is_deep, global uchar *tables, local Scratch *scratch)
{
  global int *histogram = histograms + tile * tiling.histograms * BINS;
  int kept, through = add_earlier_items (merge (histogram, tiling.histograms, BINS, limit), &kept,
                                         scratch);
  int excess = tiling.width * tiling.height - kept, remainder = excess % BINS;
  int spacing = BINS / max (remainder, 1);

  if (is_deep && get_local_id (0) == 0)
    store_in_cells (tables, tiling, tile, true, 0, 0);
  FOR_OWN_BINS (bin, BINS)
  {
    through += histogram[bin];
    int sum = through + excess / BINS * (bin + 1) + min (remainder, bin / spacing + 1);
    store_in_cells (tables, tiling, tile, is_deep, bin + is_deep, (int) rint ((float) sum * scale));
  }
}
