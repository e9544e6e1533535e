/* Sorts a short list of candidates on a GPU, the weakest first: a candidate's place is the number
 * of weaker ones. That is quadratic, but for a few thousand far quicker than the host's sort. A
 * list that the grid does not cover is copied as it is. */

#include "common.h"

#include "candidates.h"

/* The items that share one candidate's count are a team. */
#define TEAMS (GROUP_SIZE / TEAM_SIZE)

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
order (global const Tally *list, int turn, uint capacity, global Tally *ordered, int ordered_turn)
{
  local uint counts[GROUP_SIZE];

  const uint item = get_local_id (0), index = get_global_id (0) / TEAM_SIZE;
  const uint count = min (list[turn].count, capacity);
  const bool sorts = count <= get_num_groups (0) * TEAMS, has_candidate = sorts && index < count;
  const ulong candidate = has_candidate ? CANDIDATES (list)[index] : 0;
  uint weaker = 0;

#pragma unroll 8
  for (uint i = item % TEAM_SIZE; i < (has_candidate ? count : 0); i += TEAM_SIZE)
    weaker += (CANDIDATES (list)[i] | CLEAR) < (candidate | CLEAR);
  counts[item] = weaker;
  barrier (CLK_LOCAL_MEM_FENCE);

  if (has_candidate && item % TEAM_SIZE == 0) {
    UNROLL
    for (int i = 1; i < TEAM_SIZE; i++)
      weaker += counts[item + i];
    CANDIDATES (ordered)[weaker] = candidate;
  }
  for (uint i = get_global_id (0); !sorts && i < count; i += get_global_size (0))
    CANDIDATES (ordered)[i] = CANDIDATES (list)[i];
  if (get_global_id (0) == 0)
    ordered[ordered_turn] = list[turn];
}
