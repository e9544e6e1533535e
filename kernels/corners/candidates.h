/* What the kernels of a corner search have in common. */
#pragma once

#include "kernels/corners/corner_types.h"
#include "kernels/keys.h"

#define CANDIDATES(tallies) ((global ulong *) ((tallies) + OCL_TALLIES))

/* A survivor of thinning is a candidate whose x has moved up a bit, to make room for a flag that
 * does not change the order. */
#define UNDECIDED 1

INLINE ulong
to_survivor (uint key, int2 at, bool is_undecided)
{
  return (ulong) key << 32 | at.y << 16 | at.x << 1 | (is_undecided ? UNDECIDED : 0);
}

/* The score that a corner must be above. */
INLINE float
get_cut (const OclSearch *search, uint best_key)
{
  return search->quality > 0 ? fmax (search->threshold, search->quality * from_key (best_key))
                             : search->threshold;
}
