/* Labels connected components with a union-find forest, in which each pixel points at an earlier
 * pixel of its component. The root is therefore the first pixel, whatever the order of the work.
 *
 * label_tiles() builds the trees within each tile, join_tiles() links them across the tiles' edges,
 * and resolve_labels() points every pixel at its root and adds up the sizes. Each has a group for
 * each tile. */

#include "kernels/groups.h"
#include "kernels/masks.h"
#include "kernels/pixels/components_types.h"

#define TILE OCL_COMPONENT_TILE

#if DEPTH == U8
#define SAMPLE uchar
#else
#define SAMPLE ushort
#endif
typedef SAMPLE Sample;

#define ARGS PLANE_ARGS (image), OclJoining joining, global uint *labels, global uint *sizes
#define ROW(y) ((global const Sample *) PLANE_ROW (image, y))

/* Other items change a tree while this one climbs it. That is harmless, because a stale parent is
 * still in the same component. A simulator that looks for data races cannot know so. */
#ifdef ONLY_ATOMIC_SHARING
#define LOAD(space, pointer) atomic_or (pointer, 0)
#define STORE(pointer, value) atomic_xchg (pointer, value)
#else
#define LOAD(space, pointer) (*(volatile space uint *) (pointer))
#define STORE(pointer, value) (*(pointer) = (value))
#endif

/* Climbing halves the path, which keeps a winding component from making it long. The comparisons
 * also end the loops if an earlier kernel failed and left noise. */
#define DEFINE_FOREST(space)                                                                       \
  INLINE uint find_##space (space uint *parents, uint node)                                        \
  {                                                                                                \
    uint parent = LOAD (space, parents + node);                                                    \
    while (parent < node) {                                                                        \
      uint above = LOAD (space, parents + parent);                                                 \
      if (above < parent)                                                                          \
        atomic_min (parents + node, above);                                                        \
      node = parent;                                                                               \
      parent = above;                                                                              \
    }                                                                                              \
    return node;                                                                                   \
  }                                                                                                \
                                                                                                   \
  INLINE void unite_##space (space uint *parents, uint a, uint b)                                  \
  {                                                                                                \
    for (;;) {                                                                                     \
      a = find_##space (parents, a);                                                               \
      b = find_##space (parents, b);                                                               \
      if (a == b)                                                                                  \
        return;                                                                                    \
      uint later = max (a, b);                                                                     \
      b = min (a, b);                                                                              \
      a = atomic_min (parents + later, b);                                                         \
      if (a >= later)                                                                              \
        return;                                                                                    \
    }                                                                                              \
  }

DEFINE_FOREST (global)

#if CPU_SHAPES
/* A CPU takes a row in spans of so many pixels, with a bit for each. Only the first pixel of a run
 * is a node of the forest, until resolve_labels() fills in the rest. */
#define SPAN 64
/* So many components keep their counts in a group before those are added to the sizes. */
#define TALLIES 256

typedef PASTE (SAMPLE, 16) Samples;
DEFINE_UNALIGNED (Samples);

/* Beyond the row's ends, they are invalid. */
INLINE Samples
load_samples (global const Sample *row, int x, int width, Sample invalid)
{
  if (x >= 0 && x + 16 <= width)
    return UNALIGNED (global const, Samples, row + x);

  Sample samples[16];
  for (int i = 0; i < 16; i++)
    samples[i] = x + i >= 0 && x + i < width ? row[x + i] : invalid;
  return vload16 (0, samples);
}

/* Which pixels of the span at @x are joined to those of @other, @back pixels earlier. */
INLINE ulong
get_joins (OclJoining joining, global const Sample *row, global const Sample *other, int back,
           int x, int width)
{
  Sample invalid = joining.invalid, tolerance = joining.tolerance;
  ulong bits = 0;

  UNROLL
  for (int i = 0; i < SPAN; i += 16) {
    Samples a = load_samples (row, x + i, width, invalid);
    Samples b = load_samples (other, x + i - back, width, invalid);
    Samples difference = (a > b ? a : b) - (a > b ? b : a);
    bits |= pack_mask (convert_char16 ((a != invalid) & (b != invalid) & (difference <= tolerance)))
            << i;
  }
  return bits;
}

/* The run that holds the pixel @bit of the span at the index @span. @earlier is the run that
 * reaches into the span. A bit of @left joins its pixel to the one before. */
INLINE uint
get_run (uint span, ulong left, int bit, uint earlier)
{
  ulong starts = ~left << (SPAN - 1 - bit);
  return starts ? span + bit - (uint) clz (starts) : earlier;
}

INLINE uint
find_within_tile (global uint *labels, uint node)
{
  while (labels[labels[node]] != labels[node])
    node = labels[node] = labels[labels[node]];
  return labels[node];
}

/* Links the runs of row @y to those above. Only at a tile's edge can other items meet this one. */
INLINE void
link_row (ARGS, int y, bool is_edge)
{
  global const Sample *row = ROW (y), *above = ROW (y - 1);
  int width = image.width;
  uint run = 0, run_above = 0;

  for (int x = 0; x < width; x += SPAN) {
    uint span = y * width + x;
    ulong left = get_joins (joining, row, row, 1, x, width);
    ulong left_above = get_joins (joining, above, above, 1, x, width);
    ulong up = get_joins (joining, row, above, 0, x, width);

    /* Two runs need one link, however far they lie side by side. */
    FOR_BITS (bit, up & ~(left & left_above & up << 1)) {
      uint a = get_run (span, left, bit, run);
      uint b = get_run (span - width, left_above, bit, run_above);
      if (is_edge) {
        unite_global (labels, a, b);
        continue;
      }
      a = find_within_tile (labels, a);
      b = find_within_tile (labels, b);
      labels[max (a, b)] = min (a, b);
    }
    run = get_run (span, left, SPAN - 1, run);
    run_above = get_run (span - width, left_above, SPAN - 1, run_above);
  }
}

GROUP_KERNEL
label_tiles (ARGS)
{
  int top = get_group_id (1) * TILE, width = image.width;

  for (int y = top; y < min (top + TILE, image.height); y++) {
    global const Sample *row = ROW (y);
    for (int x = 0; x < width; x += SPAN) {
      uint span = y * width + x;
      ulong valid = get_joins (joining, row, row, 0, x, width);
      ulong starts = valid & ~get_joins (joining, row, row, 1, x, width);

      FOR_BITS (bit, starts)
        labels[span + bit] = span + bit;
      /* Only a run with nothing above its first pixel can become a root. */
      FOR_BITS (bit, starts & ~(y > 0 ? get_joins (joining, row, ROW (y - 1), 0, x, width) : 0))
        sizes[span + bit] = 0;
    }
    if (y > top)
      link_row (image_bytes, image, joining, labels, sizes, y, false);
  }
}

GROUP_KERNEL
join_tiles (ARGS)
{
  if (get_group_id (1) > 0)
    link_row (image_bytes, image, joining, labels, sizes, get_group_id (1) * TILE, true);
}

/* It changes nothing, which spares the atomic operations of find_global(). */
INLINE uint
climb (global uint *labels, uint node)
{
  for (uint parent; (parent = LOAD (global, labels + node)) < node;)
    node = parent;
  return node;
}

typedef struct {
  uint root, count;
} Tally;

INLINE void
add_up (global uint *sizes, Tally tally)
{
  if (tally.count > 0)
    atomic_add (sizes + tally.root, tally.count);
}

GROUP_KERNEL
resolve_labels (ARGS)
{
  int top = get_group_id (1) * TILE, width = image.width;
  Tally tallies[TALLIES] = { 0 };
  uint root = 0, roots[2 * SPAN];

  for (int y = top; y < min (top + TILE, image.height); y++) {
    global const Sample *row = ROW (y);
    for (int x = 0; x < width; x += SPAN) {
      uint span = y * width + x;
      ulong valid = get_joins (joining, row, row, 0, x, width);
      ulong left = get_joins (joining, row, row, 1, x, width);

      /* Each run fills a whole span, of which the next run overwrites what is too much. */
      FOR_BITS (bit, valid & (~left | 1)) {
        if (!(left >> bit & 1))
          root = climb (labels, span + bit);
        UNROLL
        for (int i = 0; i < SPAN; i++)
          roots[bit + i] = root;

        Tally *tally = &tallies[root % TALLIES];
        if (tally->root != root) {
          add_up (sizes, *tally);
          *tally = (Tally){ root, 0 };
        }
        tally->count += 1 + get_lowest_bit (~(left >> bit >> 1));
      }
      for (int i = 0; i < min (SPAN, width - x); i++)
        STORE (labels + span + i, row[x + i] == joining.invalid ? OCL_NO_COMPONENT : roots[i]);
    }
  }
  for (int i = 0; i < TALLIES; i++)
    add_up (sizes, tallies[i]);
}
#else
DEFINE_FOREST (local)

/* The pixels of a tile that fall to each item. */
#define SHARE (TILE * TILE / GROUP_SIZE)

INLINE bool
joins (OclJoining joining, int a, int b)
{
  return (a != joining.invalid) & (b != joining.invalid) & (abs (a - b) <= joining.tolerance);
}

/* The node of the run that holds the pixel (x, y) of a tile. A bit of @left joins its pixel to the
 * one before. */
INLINE uint
get_run (local const uint *left, int x, int y)
{
  return y * TILE + x - clz (~left[y] << (TILE - 1 - x));
}

/* An item takes a strip of four pixels. So few items meet at one word, and few have nothing to do.
 */
#define FOR_STRIP(x, y)                                                                            \
  for (int x = get_local_id (0) * 4 % TILE, y = get_local_id (0) * 4 / TILE; y < TILE;             \
       y += GROUP_SIZE * 4 / TILE)

GROUP_KERNEL
label_tiles (ARGS)
{
  local Sample values[TILE * TILE];
  local uint parents[TILE * TILE], counts[TILE * TILE];
  local uint valid[TILE], left[TILE], up[TILE];
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;
  int2 size = min ((int2) (image.width, image.height) - corner, TILE);

  UNROLL
  for (int k = 0; k < SHARE; k++) {
    int i = k * GROUP_SIZE + get_local_id (0), x = i % TILE, y = i / TILE;
    Sample value = ROW (corner.y + min (y, size.y - 1))[corner.x + min (x, size.x - 1)];
    values[i] = x < size.x && y < size.y ? value : joining.invalid;
    parents[i] = i;
    counts[i] = 0;
  }
  FOR_SHARE (y, TILE)
    valid[y] = left[y] = up[y] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_STRIP (x, y) {
    uint valid_bits = 0, left_bits = 0, up_bits = 0;
    UNROLL
    for (int k = 0; k < 4; k++) {
      int i = y * TILE + x + k;
      valid_bits |= (values[i] != joining.invalid) << k;
      left_bits |= (x + k > 0 && joins (joining, values[i], values[i - 1])) << k;
      up_bits |= (y > 0 && joins (joining, values[i], values[i - TILE])) << k;
    }
    atomic_or (valid + y, valid_bits << x);
    atomic_or (left + y, left_bits << x);
    atomic_or (up + y, up_bits << x);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Two runs need one link, however far they lie side by side. */
  FOR_STRIP (x, y) {
    FOR_BITS (bit, up[y] & ~(left[y] & left[max (y - 1, 0)] & up[y] << 1) & 15U << x)
      unite_local (parents, get_run (left, bit, y), get_run (left, bit, y - 1));
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_STRIP (x, y) {
    FOR_BITS (bit, valid[y] & ~(left[y] >> 1) & 15U << x) {
      uint run = get_run (left, bit, y), root = find_local (parents, run);
      atomic_min (parents + run, root);
      atomic_add (counts + root, y * TILE + bit + 1 - run);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, TILE * TILE) {
    int x = i % TILE, y = i / TILE;
    if (x >= size.x || y >= size.y)
      continue;

    uint index = (corner.y + y) * image.width + corner.x + x, root = parents[get_run (left, x, y)];
    labels[index] = valid[y] >> x & 1
                        ? (corner.y + root / TILE) * image.width + corner.x + root % TILE
                        : OCL_NO_COMPONENT;
    sizes[index] = counts[i];
  }
}

/* Links the pixels along the tile's top and left edges to those beyond. Only the roots of the
 * tiles' own trees change.  */
GROUP_KERNEL
join_tiles (ARGS)
{
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;
  int width = min (image.width - corner.x, TILE);
  int height = min (image.height - corner.y, TILE);

  FOR_SHARE (i, width + height) {
    bool is_top = i < width;
    int2 along = is_top ? (int2) (1, 0) : (int2) (0, 1);
    int step = is_top ? i : i - width;
    int2 at = corner + along * step, beyond = at - along.yx;
    if (beyond.x < 0 || beyond.y < 0)
      continue;

    int here = ROW (at.y)[at.x], there = ROW (beyond.y)[beyond.x];
    if (!joins (joining, here, there))
      continue;
    if (step > 0) {
      int before = ROW (at.y - along.y)[at.x - along.x];
      int across = ROW (beyond.y - along.y)[beyond.x - along.x];
      /* The pair before this one makes the same link. */
      if (joins (joining, before, across) & joins (joining, before, here) &
          joins (joining, across, there))
        continue;
    }
    unite_global (labels, LOAD (global, labels + at.y * image.width + at.x),
                  LOAD (global, labels + beyond.y * image.width + beyond.x));
  }
}

GROUP_KERNEL
resolve_labels (ARGS)
{
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;
  uint places[SHARE], parents[SHARE], counts[SHARE];

  /* All loads start before the first is needed. A pixel beyond the picture counts as a root. */
  UNROLL
  for (int k = 0; k < SHARE; k++) {
    int i = k * GROUP_SIZE + get_local_id (0);
    int2 at = corner + (int2) (i % TILE, i / TILE);
    places[k] = at.x < image.width && at.y < image.height ? at.y * image.width + at.x : 0;
    parents[k] = LOAD (global, labels + places[k]);
    counts[k] = LOAD (global, sizes + places[k]);
  }

  /* Only the roots of the tile's own trees climb. The other pixels point at those. */
  UNROLL
  for (int k = 0; k < SHARE; k++) {
    if (counts[k] == 0 || parents[k] >= places[k])
      continue;
    uint root = find_global (labels, parents[k]);
    STORE (labels + places[k], root);
    atomic_add (sizes + root, counts[k]);
  }
  barrier (CLK_GLOBAL_MEM_FENCE);

  uint roots[SHARE];
  UNROLL
  for (int k = 0; k < SHARE; k++)
    roots[k] =
        counts[k] == 0 && parents[k] < places[k] ? LOAD (global, labels + parents[k]) : parents[k];
  UNROLL
  for (int k = 0; k < SHARE; k++) {
    if (roots[k] != parents[k])
      STORE (labels + places[k], roots[k]);
  }
}
#endif
