/* Keeps the strongest of ORB's candidates: first in each cell of the grid, if there is one, and
 * then on each level. A group takes one list. It finds the weakest candidate to keep a byte at a
 * time, so the work is linear in the list's length and nothing is sorted. */

#include "kernels/groups.h"
#include "kernels/matching/orb_types.h"

#define BINS 256
#define BINS_PER_ITEM (BINS / GROUP_SIZE)

typedef struct {
  uint histogram[BINS];
  uint digit, wanted, is_exact;
} Scratch;

/* Finds the bin that holds the @wanted-th strongest, and how many are wanted of that bin. */
INLINE void
find_bin (local Scratch *scratch, uint wanted)
{
  const int first = get_local_id (0) * BINS_PER_ITEM;
  uint above = 0;

  for (int bin = first + BINS_PER_ITEM; bin < BINS; bin++)
    above += scratch->histogram[bin];
  for (int bin = first + BINS_PER_ITEM - 1; bin >= first && above < wanted; bin--) {
    const uint size = scratch->histogram[bin];
    if (above + size >= wanted) {
      scratch->digit = bin;
      scratch->wanted = wanted - above;
      scratch->is_exact = above + size == wanted;
    }
    above += size;
  }
}

/* A number that exactly @wanted of the candidates reach, or all if there are no more. */
INLINE ulong
find_cut (global const ulong *list, uint count, uint wanted, local Scratch *scratch)
{
  ulong cut = wanted > 0 ? 0 : ULONG_MAX;
  bool is_exact = wanted == 0 || wanted >= count;

  for (int shift = 56; shift >= 0 && !is_exact; shift -= 8) {
    FOR_SHARE (bin, BINS)
      scratch->histogram[bin] = 0;
    barrier (CLK_LOCAL_MEM_FENCE);

    FOR_LIST (candidate, list, count, {
      if ((candidate ^ cut) >> shift < BINS)
        count_one (&scratch->histogram[candidate >> shift & (BINS - 1)]);
    })
    barrier (CLK_LOCAL_MEM_FENCE);

    find_bin (scratch, wanted);
    barrier (CLK_LOCAL_MEM_FENCE);

    cut |= (ulong) scratch->digit << shift;
    wanted = scratch->wanted;
    is_exact = scratch->is_exact;
  }
  return cut;
}

/* Moves the strongest of a cell to their levels' lists. */
GROUP_KERNEL
select_in_cells (global const OclOrbPlan *plan, int turn, global OclOrbCounts *counts,
                 global ulong *candidates)
{
  local Scratch scratch;
  const uint cell = get_group_id (0);
  global uint *cell_count = (global uint *) (counts + 1) + cell;
  global uint *level_counts = counts->levels + turn * OCL_ORB_MAX_LEVELS;
  global const ulong *list = candidates + plan->first_cell_candidate + cell * plan->cell_capacity;
  const uint count = *cell_count;
  const ulong cut = find_cut (list, count, plan->cell_features, &scratch);

  FOR_LIST (candidate, list, count, {
    const int n = OCL_ORB_LEVEL (candidate);
    if (candidate >= cut)
      candidates[plan->levels[n].first_candidate + atomic_inc (&level_counts[n])] = candidate;
  })
  barrier (CLK_GLOBAL_MEM_FENCE);

  if (get_local_id (0) == 0)
    *cell_count = 0;
}

/* Lists the strongest of a level after those of the finer levels. */
GROUP_KERNEL
select_on_levels (global const OclOrbPlan *plan, int turn, global const OclOrbCounts *counts,
                  global const ulong *candidates, global OclOrbHeader *chosen)
{
  local Scratch scratch;
  local uint listed;
  global const uint *level_counts = counts->levels + turn * OCL_ORB_MAX_LEVELS;
  const int own = get_group_id (0);
  uint spare = 0, first = 0, wanted = 0;

  /* What a level cannot use of its quota goes to the others, the finest first. */
  for (int n = 0; n < plan->n_levels; n++)
    spare += sub_sat (plan->levels[n].quota, level_counts[n]);
  for (int n = 0; n <= own; n++) {
    first += wanted;
    wanted = min (level_counts[n], plan->levels[n].quota + spare);
    spare -= sub_sat (wanted, plan->levels[n].quota);
  }

  if (get_local_id (0) == 0) {
    listed = first;
    if (own == plan->n_levels - 1)
      chosen->count = first + wanted;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  global const ulong *list = candidates + plan->levels[own].first_candidate;
  const uint count = level_counts[own];
  const ulong cut = find_cut (list, count, wanted, &scratch);
  FOR_LIST (candidate, list, count, {
    if (candidate >= cut)
      ((global ulong *) (chosen + 1))[count_one (&listed)] = candidate;
  })
}
