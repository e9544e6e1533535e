/* Settles most of the minimum distance on a GPU, whose host would take longer over it than the
 * device takes over the scores. A group looks at one of harris.cl's tiles and a margin around it.
 * In rounds, it drops a point that has a kept stronger neighbour, and keeps one whose stronger
 * neighbours are all dropped: the greedy result exactly. What depends on points beyond the margin
 * stays open, for the host. */

#include "common.h"

#include "candidates.h"

#define ROUNDS 6
#define WORDS ((GROUP_SIZE + 31) / 32)

enum { OPEN, KEPT, DROPPED };

typedef struct {
  int left, top, tile_width, tile_height;
  int margin; /* No more than a tile's side. */
  int reach, squared_distance;
  float threshold, quality;
  int turn, survivors_turn;
  uint capacity;
} Thinning;

INLINE int2
get_position (ulong candidate)
{
  return (int2) (candidate & 0xffff, candidate >> 16 & 0xffff);
}

/* @box is left, top, right and bottom. */
INLINE bool
contains (int4 box, int2 at, int inset)
{
  return min (at.x - box.x, at.y - box.y) >= inset && min (box.z - at.x, box.w - at.y) > inset;
}

/* A full list only counts, which tells the host to use the unthinned one. */
INLINE void
append (global Tally *survivors, const Thinning *thinning, ulong candidate)
{
  const uint slot = atomic_inc (&survivors[thinning->survivors_turn].count);
  if (slot < thinning->capacity)
    CANDIDATES (survivors)[slot] = candidate;
}

INLINE uchar
settle (const uint stronger[WORDS], bool sees_all, local const uchar *states)
{
  uint seen = 0;

  UNROLL
  for (int word = 0; word < WORDS; word++) {
    for (uint bits = stronger[word]; bits; bits &= bits - 1)
      seen |= 1 << states[32 * word + 31 - clz (bits & -bits)];
  }
  return seen & 1 << KEPT ? DROPPED : seen & 1 << OPEN || !sees_all ? OPEN : KEPT;
}

kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
thin (global const Tally *list, global const Slice *slices, Thinning thinning,
      global Tally *survivors)
{
  local ulong points[GROUP_SIZE];
  local uchar states[2][GROUP_SIZE];
  local uint count;

  const int item = get_local_id (0);
  const int2 tile = (int2) (get_group_id (0), get_group_id (1)),
             tiles = (int2) (get_num_groups (0), get_num_groups (1));
  const int2 size = (int2) (thinning.tile_width, thinning.tile_height),
             corner = (int2) (thinning.left, thinning.top) + tile * size;
  const int4 own = (int4) (corner, corner + size),
             view = (int4) (own.xy - thinning.margin, own.zw + thinning.margin);
  const Slice own_slice = slices[tile.y * tiles.x + tile.x];
  const uint best_key = list[thinning.turn].best_key;
  const float cut = get_cut (thinning.threshold, thinning.quality, best_key);

  if (item == 0 && tile.x + tile.y == 0) {
    survivors[thinning.survivors_turn].best_key = best_key;
    survivors[!thinning.survivors_turn].count = 0;
  }
  if (item == 0)
    count = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  /* The items share the nine tiles out, so that all loads are under way at once. */
  const int share = max (GROUP_SIZE / 9, 1);
  for (int task = item; own_slice.count > 0 && task < 9 * share; task += GROUP_SIZE) {
    const int2 other = tile + (int2) (task / share % 3, task / share / 3) - 1;
    if (!contains ((int4) (0, 0, tiles), other, 0))
      continue;
    const Slice slice = slices[other.y * tiles.x + other.x];
    for (uint i = task % share; i < slice.count; i += share) {
      const ulong candidate = CANDIDATES (list)[slice.first + i];
      if (from_key (candidate >> 32) > cut && contains (view, get_position (candidate), 0)) {
        const uint slot = atomic_inc (&count);
        if (slot < GROUP_SIZE)
          points[slot] = candidate;
      }
    }
  }
  states[0][item] = OPEN;
  barrier (CLK_LOCAL_MEM_FENCE);

  const bool is_crowded = count > GROUP_SIZE, has_point = !is_crowded && item < count;
  const ulong point = has_point ? points[item] : 0;
  const int2 at = get_position (point);
  uint stronger[WORDS];
  UNROLL
  for (int word = 0; word < WORDS; word++) {
    stronger[word] = 0;
    for (int i = 32 * word; has_point && i < min (32 * word + 32, (int) count); i++) {
      const int2 offset = get_position (points[i]) - at;
      stronger[word] |= (uint) (points[i] > point & offset.x * offset.x + offset.y * offset.y <
                                                        thinning.squared_distance)
                        << i % 32;
    }
  }

  uchar state = OPEN;
  for (int round = 0; round < ROUNDS; round++) {
    if (has_point && state == OPEN)
      state = settle (stronger, contains (view, at, thinning.reach), states[round % 2]);
    states[!(round % 2)][item] = state;
    barrier (CLK_LOCAL_MEM_FENCE);
  }

  if (has_point && state != DROPPED && contains (own, at, 0))
    append (survivors, &thinning, state == KEPT ? point | CLEAR : point);
  for (uint i = item; is_crowded && i < own_slice.count; i += GROUP_SIZE)
    append (survivors, &thinning, CANDIDATES (list)[own_slice.first + i]);
}
