/* Turns histograms into the tables that equalize.cl maps luma through, one group a table. */

#include "kernels/pixels/equalize_types.h"
#if CPU_SHAPES
#undef GROUP_SIZE
#define GROUP_SIZE OCL_EQUALIZE_CPU_TABLE_ITEMS
#endif
#include "kernels/pixels/histogram.h"

#define ONE_LEVEL (1 << OCL_STRETCH_LIMIT_BITS)
#define FULL_WEIGHT (1 << OCL_STRETCH_WEIGHT_BITS)
/* A level is full if it has 1/32 of the pixels of an average level between the quartiles. */
#define FULL_LEVEL_DIVISOR 64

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

/* The level that lies @part / @whole of the way through @range, rounded. */
INLINE ushort
get_share (int part, int whole, int2 range)
{
  return part <= 0       ? range.x
         : part >= whole ? range.y
                         : range.x + ((long) part * (range.y - range.x) + whole / 2) / whole;
}

/* A picture of one level has no contrast to spread, so it keeps its brightness. */
INLINE ushort
keep_brightness (int bin, int bins, int white, int2 range)
{
  return clamp ((int) get_share (bin, bins - 1, (int2) (0, white)), range.x, range.y);
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_global_table (global int *histograms, int count, int bins, int white, int2 range,
                   global ushort *restrict table)
{
  local Scratch scratch;
  int2 darkest;
  int total, through = find_ranks (histograms, count, bins, (int2) 1, &darkest, &total, &scratch);
  int black = histograms[darkest.x];

  FOR_OWN_BINS (bin, bins)
  {
    through += histograms[bin];
    table[bin] = total > black ? get_share (through - black, total - black, range)
                               : keep_brightness (bin, bins, white, range);
  }
}

/* The room that a level takes in a squeezed stretch. */
INLINE int
get_room (global const int *histogram, int bin, int2 limits, int full)
{
  return bin * ONE_LEVEL > limits.x && (bin - 1) * ONE_LEVEL < limits.y ? min (histogram[bin], full)
                                                                        : 0;
}

/* A hot spot lies far above the rest of a thermal picture, and the levels between them are empty or
 * nearly so. Those get less room, so the rest keeps its contrast. Returns whether any has room. */
INLINE bool
make_squeezed_table (global int *histogram, int bins, int pixels, int2 limits, int2 range,
                     global ushort *restrict table, local Scratch *scratch)
{
  int2 quartiles;
  int total, own = 0;

  barrier (CLK_LOCAL_MEM_FENCE);
  find_ranks (histogram, 1, bins, (int2) (1 + pixels / 4, pixels - pixels / 4), &quartiles, &total,
              scratch);
  int full = max (pixels / (FULL_LEVEL_DIVISOR * (quartiles.y - quartiles.x + 1)), 1);

  FOR_OWN_BINS (bin, bins)
  {
    own += get_room (histogram, bin, limits, full);
  }
  int through = add_earlier_items (own, &total, scratch);
  FOR_OWN_BINS (bin, bins)
  {
    through += get_room (histogram, bin, limits, full);
    table[bin] = get_share (through, total, range);
  }
  return total > 0;
}

INLINE int
approach (int earlier, int level, int weight)
{
  long step = (long) (level * ONE_LEVEL - earlier) * weight;
  return earlier + (int) ((step + FULL_WEIGHT / 2) >> OCL_STRETCH_WEIGHT_BITS);
}

/* With the full weight, @earlier_limits is not read. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_stretch_table (global int *histograms, int count, int bins, int white, int2 range,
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
  bool has_contrast = high - low >= ONE_LEVEL;
  if (stretch.squeezes &&
      make_squeezed_table (histograms, bins, total, (int2) (low, high), range, table, &scratch) &&
      has_contrast)
    return;
  FOR_OWN_BINS (bin, bins)
  {
    table[bin] = has_contrast ? get_share (bin * ONE_LEVEL - low, high - low, range)
                              : keep_brightness (bin, bins, white, range);
  }
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
make_tile_tables (OclTiling tiling, global int *histograms, int limit, float scale, int is_deep,
                  global uchar *tables)
{
  local Scratch scratch;

  make_tile_table (histograms, tiling, get_group_id (0), limit, scale, is_deep, tables, &scratch);
}
