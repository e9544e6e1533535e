/* Removes the matches of dense stereo that cannot be trusted. */

#include "kernels/dense/disparity_pixels.h"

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
    const int candidate = match == OCL_NO_MATCH ? 0 : get_candidate (match);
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
        n_missing += ONE_IF (row[i] == (Words) OCL_NO_MATCH);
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
