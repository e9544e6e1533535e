/* Labels connected components with a union-find forest, in which each pixel points at an earlier
 * pixel of its component. The root is therefore the first pixel, whatever the order of the work.
 *
 * label_tiles() builds the trees within each tile and counts their pixels, join_tiles() links them
 * across the tiles' edges, and resolve_labels() points every pixel at its root and adds up the
 * counts. Each has a group for each tile. */

#include "kernels/groups.h"
#include "kernels/pixels/components_types.h"

#define TILE OCL_COMPONENT_TILE

#if DEPTH == U8
typedef uchar Sample;
#else
typedef ushort Sample;
#endif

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

INLINE bool
joins (OclJoining joining, int a, int b)
{
  return (a != joining.invalid) & (b != joining.invalid) & (abs (a - b) <= joining.tolerance);
}

#if CPU_SHAPES
/* Joins the tree of @node to the one of @root, in a tile that no other item touches. */
INLINE uint
absorb (global uint *labels, global uint *sizes, uint root, uint node)
{
  while (labels[node] != node)
    node = labels[node] = labels[labels[node]];
  if (node == root)
    return root;

  uint first = min (node, root), later = max (node, root);
  labels[later] = first;
  sizes[first] += sizes[later];
  sizes[later] = 0;
  return first;
}

GROUP_KERNEL
label_tiles (ARGS)
{
  int top = get_group_id (1) * TILE, width = image.width;

  for (int y = top; y < min (top + TILE, image.height); y++) {
    global const Sample *row = ROW (y), *above = ROW (max (y - 1, 0));
    global uint *row_labels = labels + y * width;

    for (int x = 0; x < width; x++) {
      row_labels[x] = OCL_NO_COMPONENT;
      sizes[y * width + x] = 0;
    }
    for (int x = 0; x < width;) {
      if (row[x] == joining.invalid) {
        x++;
        continue;
      }

      int start = x;
      uint root = y * width + x, seen = OCL_NO_COMPONENT;
      do {
        row_labels[x] = root;
        if (y > top && joins (joining, row[x], above[x]) & (row_labels[x - width] != seen)) {
          seen = row_labels[x - width];
          root = absorb (labels, sizes, root, seen);
        }
        x++;
      } while (x < width && joins (joining, row[x], row[x - 1]));
      sizes[root] += x - start;
    }
  }
}

GROUP_KERNEL
resolve_labels (ARGS)
{
  int top = get_group_id (1) * TILE;
  uint first = top * image.width;

  for (int y = top; y < min (top + TILE, image.height); y++) {
    for (uint i = y * image.width; i < (y + 1) * image.width; i++) {
      uint parent = LOAD (global, labels + i);
      bool is_root = parent >= i;
      if (parent >= first) {
        /* A parent in this tile is resolved already. */
        STORE (labels + i, LOAD (global, labels + (is_root ? i : parent)));
        if (is_root | (LOAD (global, sizes + i) == 0))
          continue;
      }

      uint root = find_global (labels, i);
      STORE (labels + i, root);
      if (sizes[i])
        atomic_add (sizes + root, sizes[i]);
    }
  }
}
#else
DEFINE_FOREST (local)

/* Where the run of pixels begins that holds column @x. A bit of @left joins its pixel to the one
 * before. */
INLINE int
get_run_start (uint left, int x)
{
  return x - clz (~left << (TILE - 1 - x));
}

GROUP_KERNEL
label_tiles (ARGS)
{
  local Sample values[TILE * TILE];
  local uint parents[TILE * TILE], counts[TILE * TILE];
  local uint left[TILE], up[TILE];
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;
  int2 size = min ((int2) (image.width, image.height) - corner, TILE);

  FOR_SHARE (i, TILE * TILE) {
    values[i] = ROW (corner.y + min (i / TILE, size.y - 1))[corner.x + min (i % TILE, size.x - 1)];
    counts[i] = 0;
  }
  FOR_SHARE (y, TILE)
    left[y] = up[y] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Four pixels at a time, so that few items meet at one word. */
  FOR_SHARE (quad, TILE * TILE / 4) {
    int y = quad * 4 / TILE;
    uint left_bits = 0, up_bits = 0;
    UNROLL
    for (int k = 0; k < 4; k++) {
      int i = quad * 4 + k, x = i % TILE;
      if (x < size.x && y < size.y) {
        left_bits |= (uint) (x > 0 && joins (joining, values[i], values[i - 1])) << x;
        up_bits |= (uint) (y > 0 && joins (joining, values[i], values[i - TILE])) << x;
      }
    }
    atomic_or (left + y, left_bits);
    atomic_or (up + y, up_bits);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, TILE * TILE)
    parents[i] = i - i % TILE + get_run_start (left[i / TILE], i % TILE);
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Two runs need one link, however far they lie side by side. */
  FOR_SHARE (i, TILE * (TILE - 1)) {
    int y = i / TILE + 1;
    if ((up[y] & ~(left[y] & left[y - 1] & up[y] << 1)) >> i % TILE & 1)
      unite_local (parents, i, i + TILE);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, TILE * TILE) {
    int x = i % TILE, y = i / TILE;
    if (x >= size.x || y >= size.y)
      continue;

    uint label = OCL_NO_COMPONENT;
    if (values[i] != joining.invalid) {
      int start = get_run_start (left[y], x);
      uint root = find_local (parents, y * TILE + start);
      if (!(left[y] >> x & 2))
        atomic_add (counts + root, x - start + 1);
      label = (corner.y + root / TILE) * image.width + corner.x + root % TILE;
    }
    labels[(corner.y + y) * image.width + corner.x + x] = label;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, TILE * TILE) {
    if (i % TILE < size.x && i / TILE < size.y)
      sizes[(corner.y + i / TILE) * image.width + corner.x + i % TILE] = counts[i];
  }
}

GROUP_KERNEL
resolve_labels (ARGS)
{
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;

  /* Only the roots of the tile's own trees climb far, and shorten the way for the rest. */
  for (int pass = 0; pass < 2; pass++) {
    FOR_SHARE (i, TILE * TILE) {
      int2 at = corner + (int2) (i % TILE, i / TILE);
      if (at.x >= image.width || at.y >= image.height)
        continue;

      uint index = at.y * image.width + at.x, count = LOAD (global, sizes + index);
      if ((count > 0) != (pass == 0))
        continue;
      uint parent = LOAD (global, labels + index);
      if (parent >= index)
        continue;

      uint root = find_global (labels, parent);
      if (root != parent)
        STORE (labels + index, root);
      if (count > 0)
        atomic_add (sizes + root, count);
    }
    barrier (CLK_GLOBAL_MEM_FENCE);
  }
}
#endif

/* Links the pixels along the tile's top and left edges to those beyond. */
GROUP_KERNEL
join_tiles (ARGS)
{
  int2 corner = (int2) (get_group_id (0), get_group_id (1)) * TILE;
  int width = CPU_SHAPES ? image.width : min (image.width - corner.x, TILE);
  int height = CPU_SHAPES ? 0 : min (image.height - corner.y, TILE);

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
    unite_global (labels, at.y * image.width + at.x, beyond.y * image.width + beyond.x);
  }
}
