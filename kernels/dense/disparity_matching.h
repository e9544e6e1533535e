/* What the two shapes of semi-global matching share. CHUNKS is the number of chunks of candidates.
 */
#pragma once

#include "kernels/dense/disparity_types.h"
#include "kernels/groups.h"

#define CHUNK OCL_DISPARITY_CHUNK
#define COUNT (CHUNKS * CHUNK)

#define STEP_PENALTY 15
/* Stands in for the neighbour that the first and the last candidate lack. */
#define NO_NEIGHBOUR 200

#define FOR_CHUNKS(c)                                                                              \
  UNROLL                                                                                           \
  for (int c = 0; c < CHUNKS; c++)

/* A census distance is at most 32. With this penalty a path's cost stays under 128, so that the
 * costs of two paths add up in a byte. */
INLINE int
get_jump_penalty (int level, int previous_level)
{
  return max (95 - 4 * (int) abs (level - previous_level), 32);
}

/* Whether the @best key of the pixel in column @x is a match. @rival is the least sum of any
 * candidate that is not next to it. */
INLINE bool
is_match (OclDisparitySearch search, int x, uint best, int rival)
{
  const int disparity = search.last - OCL_KEY_CANDIDATE (best), sum = best >> OCL_KEY_SHIFT;

  return (disparity >= search.min_disparity) & (disparity <= search.max_disparity) &
         ((uint) (x - disparity) < search.width) & (sum < rival);
}

/* @before and @after are the sums of the candidates next to @best. */
INLINE ushort
make_match (uint best, int rival, int before, int after)
{
  const int sum = best >> OCL_KEY_SHIFT;
  const int fraction = OCL_MATCH_STEPS / 2 * (before - after) / (max (before, after) - sum);

  return (OCL_KEY_CANDIDATE (best) * OCL_MATCH_STEPS + fraction) * 2 + (2 * sum + 30 < rival);
}
