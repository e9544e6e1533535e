/* Removes the matches of dense stereo that cannot be trusted. */

#include "kernels/dense/disparity_pixels.h"

#define ROW(name, y) ((global ushort *) PLANE_ROW (name, y))

/* Keeps a match if the right view's pixel chose nearly the same. @checked repeats the first and the
 * last column. */
ITEM_KERNEL
check_matches (PLANE_ARGS (matches), OclDisparitySearch search,
               global const uint *restrict right_winners, PLANE_ARGS (checked))
{
  FOR_PIXELS (x, y, search.width + 2, search.height, 1)
  {
    const int column = clamp (x - 1, 0, search.width - 1);
    const ushort match = ROW (matches, y)[column];
    const int candidate =
        match == OCL_NO_MATCH ? 0 : (match / 2 + OCL_MATCH_STEPS / 2 - 1) / OCL_MATCH_STEPS;
    const int chosen = OCL_KEY_CANDIDATE (
        right_winners[y * search.stride + min (column + candidate, search.stride - 1)]);

    ROW (checked, y)[x] = abs (chosen - candidate) <= 1 ? match : OCL_NO_MATCH;
  }
}

INLINE Words
lesser (Words a, Words b)
{
  return a < b ? a : b;
}

INLINE Words
greater (Words a, Words b)
{
  return a > b ? a : b;
}

INLINE Words
get_middle (Words a, Words b, Words c)
{
  return greater (lesser (a, b), lesser (greater (a, b), c));
}

/* Missing neighbours count as least and greatest in turn. The rows of @median have room for whole
 * runs. This launch also clears the counts of the next. */
ITEM_KERNEL
take_median (PLANE_ARGS (checked), OclDisparitySearch search, PLANE_ARGS (median),
             global uint *restrict n_strong)
{
  FOR_PIXELS (x, y, search.width, search.height, RUN)
  {
    Words n_missing = 0, lows = 0, highs = OCL_NO_MATCH, middles[3];

    UNROLL
    for (int j = 0; j < 3; j++) {
      Words row[3];
      UNROLL
      for (int i = 0; i < 3; i++) {
        row[i] = RUN_AT (Words, ROW (checked, clamp (y + j - 1, 0, search.height - 1)) + x + i);
        n_missing += row[i] == (Words) OCL_NO_MATCH ? (Words) 1 : (Words) 0;
        if ((i + j) % 2)
          row[i] = row[i] == (Words) OCL_NO_MATCH ? (Words) 0 : row[i];
      }
      lows = greater (lows, lesser (lesser (row[0], row[1]), row[2]));
      highs = lesser (highs, greater (greater (row[0], row[1]), row[2]));
      middles[j] = get_middle (row[0], row[1], row[2]);
    }

    RUN_AT (Words, ROW (median, y) + x) =
        n_missing > (Words) 4
            ? (Words) OCL_NO_MATCH
            : get_middle (lows, get_middle (middles[0], middles[1], middles[2]), highs);
    for (int i = x; i < min (x + RUN, search.width); i++)
      n_strong[y * search.width + i] = 0;
  }
}

/* Counts each patch's strong matches outside repeating patterns. Most of a picture is one patch, so
 * an item adds up many pixels before it touches the count: a GPU's has a piece of a column. */
ITEM_KERNEL
count_strong_matches (PLANE_ARGS (median), global const uint *restrict labels,
                      global const ushort *restrict repeats, global uint *n_strong)
{
  const int n_blocks = (median.width + OCL_PATTERN_WIDTH - 1) / OCL_PATTERN_WIDTH;
  const int rows = CPU_SHAPES ? OCL_DISPARITY_CPU_ROWS : OCL_DISPARITY_COUNTED_ROWS;
  const int top = get_global_id (1) * rows, left = get_global_id (0);
  const int right = CPU_SHAPES ? median.width : min (left + 1, median.width);
  uint patch = 0, count = 0;

  for (int y = top; y < min (top + rows, median.height); y++) {
    for (int x = left; x < right; x++) {
      const uint label = labels[y * median.width + x];
      const bool counts = (label < median.width * median.height) & ROW (median, y)[x] &
                          !repeats[y / OCL_PATTERN_HEIGHT * n_blocks + x / OCL_PATTERN_WIDTH];
      if (counts & (label != patch)) {
        if (count > 0)
          atomic_add (n_strong + patch, count);
        patch = label;
        count = 0;
      }
      count += counts;
    }
  }
  if (count > 0)
    atomic_add (n_strong + patch, count);
}
