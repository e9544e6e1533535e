/* Applies the minimum distance on a GPU, whose host would take longer over it than the device takes
 * over the scores. A group looks at a block of harris.cl's tiles and a margin around it. In rounds,
 * it keeps each point whose stronger neighbours have all been dropped, and drops the neighbours of
 * those. That is exactly the result of going down the sorted list. The few points that depend on
 * something beyond the margin stay undecided, and the host settles them. */

#include "kernels/corners/candidates.h"
#include "kernels/groups.h"

/* This many points fit the local memory that OpenCL promises, and noise has fewer in a view unless
 * the margin is at its largest. An item takes no more than a ulong has bits. */
#define MAX_POINTS (GROUP_SIZE < 48 ? 64 * GROUP_SIZE : 3072)
#define MAX_ROUNDS 16
/* Points are stored by the square cell that they lie in, so that a point's neighbours are in three
 * stretches of the list. Empty cells lie around the view: two on the left, and one on other sides.
 */
#define CELLS_ACROSS 29
#define VIEW_CELLS (CELLS_ACROSS - 3)
/* So many items load one tile's candidates. */
#define LOADERS 8
/* The key of a dropped point, which outranks no other. */
#define DROPPED 0

typedef struct {
  uint keys[MAX_POINTS];
  ushort places[MAX_POINTS]; /* y and x in the view, a byte each. */
  /* First each cell's count, then where its points start, and once they are stored where they end.
   */
  uint cells[CELLS_ACROSS * CELLS_ACROSS];
  uint count, active_rounds, listed, first_slot;
} Scratch;

typedef struct {
  int2 origin, size;
  int cell_side;
} View;

/* An item has a bit for each of its points. These go through the points whose bits are set. */
#define FOR_POINTS(rest, bits) for (ulong rest = (bits); rest; rest &= rest - 1)
#define LOWEST(rest) ((rest) & -(rest))
#define POINT(rest) ((int) get_local_id (0) + (63 - (int) clz (LOWEST (rest))) * GROUP_SIZE)

INLINE int2
get_position (uint place)
{
  return (int2) (place & 0xff, place >> 8);
}

INLINE bool
is_inset (int2 at, int2 size, int inset)
{
  return min (at.x, at.y) >= inset && min (size.x - at.x, size.y - at.y) > inset;
}

INLINE int
get_cell (const View *view, int2 at)
{
  return (at.y / view->cell_side + 1) * CELLS_ACROSS + at.x / view->cell_side + 2;
}

/* Counts the view's candidates in their cells, and if @stores, also puts each where its cell's
 * count says. The items share the tiles out, so that all loads are under way at once. */
INLINE void
load_points (local Scratch *scratch, const View *view, const OclSearch *search,
             global const OclTally *tallies, global const OclSlice *slices, bool stores)
{
  const float cut = get_cut (search, tallies[search->turn].best_key);
  const int2 tile_size = (int2) (search->tile_width, search->tile_height);
  const int2 area = (int2) (search->right - search->left, search->bottom - search->top);
  const int2 start = view->origin - (int2) (search->left, search->top);
  const int2 first = max (start, (int2) 0) / tile_size;
  const int2 tiles = (min (start + view->size, area) - 1) / tile_size - first + 1;
  const int all_across = (area.x - 1) / tile_size.x + 1;

  FOR_SHARE (task, tiles.x * tiles.y * LOADERS) {
    const int2 tile = first + (int2) (task / LOADERS % tiles.x, task / LOADERS / tiles.x);
    global const OclSlice *slice = &slices[tile.y * all_across + tile.x];
    global const ulong *candidates = CANDIDATES (tallies) + slice->first;
    const uint count = slice->count;

    for (uint i = task % LOADERS; i < count; i += LOADERS) {
      const ulong candidate = candidates[i];
      const int2 at = (int2) (candidate & 0xffff, candidate >> 16 & 0xffff) - view->origin;
      if (from_key (candidate >> 32) <= cut || !is_inset (at, view->size, 0))
        continue;

      const uint slot = atomic_inc (&scratch->cells[get_cell (view, at)]);
      if (stores && slot < MAX_POINTS) {
        scratch->keys[slot] = candidate >> 32;
        scratch->places[slot] = at.y << 8 | at.x;
      }
    }
  }
}

/* Turns the counts of a row of cells into starts. The rows may lie in any order. */
INLINE void
place_row (local Scratch *scratch, int row)
{
  local uint *cells = scratch->cells + row * CELLS_ACROSS;
  uint counts[CELLS_ACROSS], total = 0;

  UNROLL
  for (int i = 0; i < CELLS_ACROSS; i++) {
    counts[i] = cells[i];
    total += counts[i];
  }
  uint start = atomic_add (&scratch->count, total);
  UNROLL
  for (int i = 0; i < CELLS_ACROSS; i++) {
    cells[i] = start;
    start += counts[i];
  }
}

/* Visits the points that are too near point @i. It either drops them all, or returns whether a
 * stronger one is left among them. */
INLINE bool
visit_neighbours (local Scratch *scratch, const View *view, int squared_distance, int i, bool drops)
{
  const uint place = scratch->places[i];
  const ulong rank = upsample (scratch->keys[i], place);
  const int2 at = get_position (place);
  const int own_cell = get_cell (view, at);
  bool is_outranked = false;

  /* The point's own row comes first, since a stronger point is most likely to be there. */
  for (int n = 1; n <= 3 && !is_outranked; n++) {
    local const uint *middle = &scratch->cells[own_cell + (n % 3 - 1) * CELLS_ACROSS];
    const int end = middle[1];

    for (int other = middle[-2]; other < end; other++) {
      const uint other_place = scratch->places[other];
      const int2 offset = get_position (other_place) - at;
      const bool is_near = offset.x * offset.x + offset.y * offset.y < squared_distance;

      if (!drops)
        is_outranked |= is_near & (upsample (scratch->keys[other], other_place) > rank);
      else if (is_near && other != i)
        scratch->keys[other] = DROPPED;
    }
  }
  return is_outranked;
}

/* The bits of this item's points that are not dropped, and lie at least @inset inside the view. */
INLINE ulong
find_points (local const Scratch *scratch, const View *view, uint count, int inset)
{
  ulong bits = 0;

  FOR_SHARE (i, count) {
    if (scratch->keys[i] != DROPPED &&
        is_inset (get_position (scratch->places[i]), view->size, inset))
      bits |= 1UL << i / GROUP_SIZE;
  }
  return bits;
}

/* Returns the bits of this item's points that are kept. A point can only be kept if the view shows
 * all its neighbours. */
INLINE ulong
settle_points (local Scratch *scratch, const View *view, const OclThinning *thinning, uint count)
{
  ulong open = find_points (scratch, view, count, thinning->reach), kept = 0;
  bool is_active = count > 0;

  for (uint round = 1; round <= MAX_ROUNDS && is_active; round++) {
    ulong newly_kept = 0;

    FOR_POINTS (rest, open) {
      if (!visit_neighbours (scratch, view, thinning->squared_distance, POINT (rest), false))
        newly_kept |= LOWEST (rest);
    }
    barrier (CLK_LOCAL_MEM_FENCE);

    if (newly_kept)
      scratch->active_rounds = round;
    FOR_POINTS (rest, newly_kept)
      visit_neighbours (scratch, view, thinning->squared_distance, POINT (rest), true);
    barrier (CLK_LOCAL_MEM_FENCE);

    kept |= newly_kept;
    open &= ~newly_kept;
    FOR_POINTS (rest, open) {
      if (scratch->keys[POINT (rest)] == DROPPED)
        open &= ~LOWEST (rest);
    }
    is_active = scratch->active_rounds == round;
  }
  return kept;
}

/* A count of survivors above the list's capacity tells the next kernel that the host must take
 * over. A view with too many points raises the count that far too. */
GROUP_KERNEL
thin (global OclTally *tallies, global const OclSlice *slices, OclSearch search,
      OclThinning thinning, global ulong *survivors)
{
  local Scratch scratch;
  global OclTally *tally = &tallies[search.turn];
  const bool leads = get_local_id (0) == 0;
  const int2 block =
      (int2) (search.tile_width * OCL_BLOCK_COLUMNS, search.tile_height * OCL_BLOCK_ROWS);
  View view;

  view.origin = (int2) (search.left, search.top) - thinning.margin +
                (int2) (get_group_id (0), get_group_id (1)) * block;
  view.size = block + 2 * thinning.margin;
  view.cell_side = max (thinning.reach, max (view.size.x, view.size.y) / VIEW_CELLS + 1);

  FOR_SHARE (i, CELLS_ACROSS * CELLS_ACROSS)
    scratch.cells[i] = 0;
  if (leads)
    scratch.count = scratch.active_rounds = scratch.listed = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  load_points (&scratch, &view, &search, tallies, slices, false);
  barrier (CLK_LOCAL_MEM_FENCE);
  FOR_SHARE (row, CELLS_ACROSS)
    place_row (&scratch, row);
  barrier (CLK_LOCAL_MEM_FENCE);
  load_points (&scratch, &view, &search, tallies, slices, true);
  barrier (CLK_LOCAL_MEM_FENCE);

  const bool is_crowded = scratch.count > MAX_POINTS;
  const uint count = is_crowded ? 0 : scratch.count;
  const ulong kept = settle_points (&scratch, &view, &thinning, count);
  const ulong listed = find_points (&scratch, &view, count, thinning.margin);

  uint slot = listed ? atomic_add (&scratch.listed, (uint) popcount (listed)) : 0;
  if (listed & ~kept)
    atomic_add (&tally->undecided, (uint) popcount (listed & ~kept));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (leads)
    scratch.first_slot = is_crowded ? atomic_max (&tally->survivors, thinning.capacity + 1)
                                    : atomic_add (&tally->survivors, scratch.listed);
  barrier (CLK_LOCAL_MEM_FENCE);

  slot += scratch.first_slot;
  FOR_POINTS (rest, listed) {
    const int i = POINT (rest);
    if (slot < thinning.capacity)
      survivors[slot++] = to_survivor (
          scratch.keys[i], view.origin + get_position (scratch.places[i]), !(kept & LOWEST (rest)));
  }
}
