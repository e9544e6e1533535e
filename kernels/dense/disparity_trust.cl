/* Removes the matches of dense stereo that are chance, or that were only spread from elsewhere. */

#include "kernels/dense/disparity_pixels.h"

/* So near to a side, most rivals lie beyond the right view's edge, and even a blank wall that is
 * unevenly lit beats them. */
#define MARGIN 16

#define CELL OCL_DISPARITY_CELL

/* Counts each patch's strong matches outside ambiguous blocks. Most of a picture is one patch, so
 * an item adds up many pixels before it touches the count: a GPU's has a piece of a column. An
 * entry of @ambiguous is the two bytes that find_patterns() wrote for the two sides. */
ITEM_KERNEL
count_strong_matches (PLANE_ARGS (median), global const uint *restrict labels,
                      global const ushort *restrict ambiguous, global uint *n_strong)
{
  const int n_blocks = (median.width + OCL_PATTERN_WIDTH - 1) / OCL_PATTERN_WIDTH;
  const int rows = CPU_SHAPES ? OCL_DISPARITY_CPU_ROWS : OCL_DISPARITY_COUNTED_ROWS;
  const int top = get_global_id (1) * rows, left = get_global_id (0);
  const int right = CPU_SHAPES ? median.width : min (left + 1, median.width);
  uint patch = 0, count = 0;

  for (int y = top; y < min (top + rows, median.height); y++) {
    for (int x = left; x < right; x++) {
      const uint label = labels[y * median.width + x];
      const bool counts = (label < median.width * median.height) & (x >= MARGIN) &
                          (x < median.width - MARGIN) & OCL_MATCH_IS_STRONG (ROW (median, y)[x]) &
                          !ambiguous[y / OCL_PATTERN_HEIGHT * n_blocks + x / OCL_PATTERN_WIDTH];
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

/* Chance matches form smooth patches too, but those are small and few of their matches are strong.
 * So a small patch needs a greater share of strong matches than a large one. */
INLINE bool
is_trusted (uint size, uint n_strong)
{
  return ((ulong) n_strong * n_strong >= 25UL * size) & (10 * n_strong >= size);
}

INLINE uint
read_census (global const uint *row, int stride, int x)
{
#if CPU_SHAPES
  global const uchar *bytes = (global const uchar *) row + x;
  return bytes[0] | bytes[stride] << 8 | bytes[2 * stride] << 16 | (uint) bytes[3 * stride] << 24;
#else
  return row[x];
#endif
}

/* By how many bits a pixel fits its match better than two places further off, less what noise
 * explains. The two offsets differ, so that no pattern repeats at both. */
INLINE int
weigh_evidence (global const uint *left, global const uint *right, int stride, int x, ushort match)
{
  const uint own = read_census (left, stride, x);
  const int at = x + get_candidate (match);

  return popcount (own ^ read_census (right, stride, max (at - 7, 0))) +
         popcount (own ^ read_census (right, stride, at + 8)) -
         2 * popcount (own ^ read_census (right, stride, at)) - 4;
}

/* A group has one cell. The paths carry a depth far into a smooth sky, whose pixels fit any other
 * just as well. So the cell's own pixels must bear their matches out. */
GROUP_KERNEL
keep_trusted_matches (PLANE_ARGS (median), OclDisparitySearch search,
                      global const uint *restrict labels, global const uint *restrict sizes,
                      global const uint *restrict n_strong, global const uint *restrict left,
                      global const uint *restrict right)
{
  local int evidence;
  const int2 corner = (int2) (get_group_id (0), get_group_id (1)) * CELL;
  int own_evidence = 0;

  if (get_local_id (0) == 0)
    evidence = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, CELL * CELL) {
    const int x = corner.x + i % CELL, y = corner.y + i / CELL;
    if (x >= search.width || y >= search.height)
      continue;

    const uint label = labels[y * search.width + x];
    if (label < search.width * search.height && is_trusted (sizes[label], n_strong[label]))
      own_evidence += weigh_evidence (left + y * search.stride, right + y * search.stride,
                                      search.stride, x, ROW (median, y)[x]);
    else
      ROW (median, y)[x] = OCL_NO_MATCH;
  }
  atomic_add (&evidence, own_evidence);
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, evidence > 0 ? 0 : CELL * CELL) {
    const int x = corner.x + i % CELL, y = corner.y + i / CELL;
    if (x < search.width && y < search.height)
      ROW (median, y)[x] = OCL_NO_MATCH;
  }
}
