/* Turns histograms into the tables that equalize.cl maps luma through, one group a table. */

#include "kernels/pixels/histogram.h"

#define ONE_LEVEL (1 << OCL_STRETCH_LIMIT_BITS)
#define FULL_WEIGHT (1 << OCL_STRETCH_WEIGHT_BITS)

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

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_tile_tables (OclTiling tiling, global int *histograms, int limit, float scale, int is_deep,
                  global uchar *tables)
{
  local Scratch scratch;

  make_tile_table (histograms, tiling, get_group_id (0), limit, scale, is_deep, tables, &scratch);
}
