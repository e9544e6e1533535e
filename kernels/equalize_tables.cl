/* Turns histograms into the tables that equalize.cl maps luma through. A group makes one table, and
 * each of its items takes some neighbouring bins. */

#include "common.h"
#include "equalize_types.h"

#define BINS OCL_EQUALIZE_BINS
#define ONE_LEVEL (1 << OCL_STRETCH_LIMIT_BITS)
#define FULL_WEIGHT (1 << OCL_STRETCH_WEIGHT_BITS)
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

/* Merges the histograms, and finds the levels of the samples with these two @ranks. Returns the
 * number of samples below this item's bins. */
INLINE int
find_ranks (global int *histograms, int count, int bins, int2 ranks, int2 *levels, int *total,
            local Scratch *scratch)
{
  int before = add_earlier_items (merge (histograms, count, bins, INT_MAX), total, scratch);
  int below = before;

  FOR_OWN_BINS (bin, bins)
  {
    int through = below + histograms[bin];
    if (below < ranks.x && ranks.x <= through)
      scratch->found[0] = bin;
    if (below < ranks.y && ranks.y <= through)
      scratch->found[1] = bin;
    below = through;
  }
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  *levels = (int2) (scratch->found[0], scratch->found[1]);
  return before;
}

/* @white * @part / @whole, rounded and cut to the range from 0 to @white. */
INLINE ushort
get_share (int part, int whole, int white)
{
  return part <= 0 ? 0 : part >= whole ? white : ((long) part * white + whole / 2) / whole;
}

/* A picture of one level has no contrast to spread, so it keeps its brightness. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_global_table (global int *histograms, int count, int bins, int white,
                   global ushort *restrict table)
{
  local Scratch scratch;
  int2 darkest;
  int total, through = find_ranks (histograms, count, bins, (int2) 1, &darkest, &total, &scratch);
  int black = histograms[darkest.x];

  FOR_OWN_BINS (bin, bins)
  {
    through += histograms[bin];
    table[bin] = total > black ? get_share (through - black, total - black, white)
                               : get_share (bin, bins - 1, white);
  }
}

INLINE int
approach (int earlier, int level, int weight)
{
  long step = (long) (level * ONE_LEVEL - earlier) * weight;
  return earlier + (int) ((step + FULL_WEIGHT / 2) >> OCL_STRETCH_WEIGHT_BITS);
}

/* With the full weight, @earlier_limits is not read. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_stretch_table (global int *histograms, int count, int bins, int white,
                    global ushort *restrict table, OclStretch stretch,
                    global const int *earlier_limits, global int *limits)
{
  local Scratch scratch;
  int2 levels;
  int total;

  find_ranks (histograms, count, bins, (int2) (stretch.low_rank, stretch.high_rank), &levels,
              &total, &scratch);
  /* A blank frame, such as a camera's first, says nothing about the next ones. */
  bool is_first =
      stretch.weight == FULL_WEIGHT || earlier_limits[1] - earlier_limits[0] < ONE_LEVEL;
  int low =
      is_first ? levels.x * ONE_LEVEL : approach (earlier_limits[0], levels.x, stretch.weight);
  int high =
      is_first ? levels.y * ONE_LEVEL : approach (earlier_limits[1], levels.y, stretch.weight);

  if (get_local_id (0) == 0)
    limits[0] = low, limits[1] = high;
  for (int bin = get_local_id (0); bin < bins; bin += GROUP_SIZE) {
    table[bin] = high - low >= ONE_LEVEL ? get_share (bin * ONE_LEVEL - low, high - low, white)
                                         : get_share (bin, bins - 1, white);
  }
}

/* Writes this group's tile's @value into each cell that has the tile at a corner. At the picture's
 * edges a tile stands in for the missing ones. */
INLINE void
store_in_cells (global uchar *tables, OclTiling tiling, bool is_deep, int entry, int value)
{
  int column = get_group_id (0) % tiling.columns, row = get_group_id (0) / tiling.columns;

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

/* One group a tile. What exceeds @limit is dealt out to all bins, and the remainder to every so
 * many. A deep table starts with a 0, so that a bin has a value at each of its ends. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_tile_tables (global int *histograms, OclTiling tiling, int limit, float scale, int is_deep,
                  global uchar *tables)
{
  local Scratch scratch;
  global int *histogram = histograms + get_group_id (0) * tiling.histograms * BINS;
  int kept, through = add_earlier_items (merge (histogram, tiling.histograms, BINS, limit), &kept,
                                         &scratch);
  int excess = tiling.width * tiling.height - kept, remainder = excess % BINS;
  int spacing = BINS / max (remainder, 1);

  if (is_deep && get_local_id (0) == 0)
    store_in_cells (tables, tiling, true, 0, 0);
  FOR_OWN_BINS (bin, BINS)
  {
    through += histogram[bin];
    int sum = through + excess / BINS * (bin + 1) + min (remainder, bin / spacing + 1);
    store_in_cells (tables, tiling, is_deep, bin + is_deep, (int) rint ((float) sum * scale));
  }
}
