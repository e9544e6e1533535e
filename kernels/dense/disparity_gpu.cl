/* Semi-global matching for a GPU. All four directions run at once, because one has too few paths to
 * fill the device. Opposite paths share a volume: one launch takes each to the middle, and the next
 * takes it on and adds its costs to the other's. A third launch picks the winners. */

#include "kernels/dense/disparity_matching.h"

/* The paths that a group follows side by side. Each has an item for each chunk. */
#define PATHS (OCL_DISPARITY_PATH_ITEMS / CHUNKS)

/* Wide tiles suit the reading of a volume. A path along a row writes one pixel at a time, which
 * suits narrow ones. */
#define ROW_TILE 4
#define COLUMN_TILE OCL_VOLUME_TILE

#define FOR_LANES(k)                                                                               \
  UNROLL                                                                                           \
  for (int k = 0; k < CHUNK; k++)

/* Where a chunk of a pixel lies in a volume. The same chunks of @tile neighbours lie together. */
INLINE uint
locate (OclDisparitySearch search, uint x, uint y, uint chunk, uint tile)
{
  return ((y * ((search.width + tile - 1) / tile) + x / tile) * CHUNKS + chunk) * tile + x % tile;
}

/* What the other items of a path need to know of a chunk: its least, first and last cost. */
INLINE uint
summarize (const int costs[CHUNK])
{
  int least = INT_MAX;

  FOR_LANES (k) {
    least = min (least, costs[k]);
  }
  return least << 16 | costs[0] << 8 | costs[CHUNK - 1];
}

/* @summaries are those of all chunks of the path. */
INLINE void
extend_path (int costs[CHUNK], const int distances[CHUNK], int jump_penalty,
             local const uint *summaries, int chunk)
{
  uint least = UINT_MAX;
  FOR_CHUNKS (c)
  {
    least = min (least, summaries[c]);
  }

  const int base = least >> 16, jump = base + jump_penalty;
  const int beyond = chunk < CHUNKS - 1 ? summaries[chunk + 1] >> 8 & 0xff : NO_NEIGHBOUR;
  int before = chunk > 0 ? summaries[chunk - 1] & 0xff : NO_NEIGHBOUR;
  FOR_LANES (k) {
    const int step = min (before, k < CHUNK - 1 ? costs[k + 1] : beyond) + STEP_PENALTY;
    before = costs[k];
    costs[k] = min (min (costs[k], jump), step) - base + distances[k];
  }
}

INLINE uint4
pack (const int costs[CHUNK])
{
  uint words[4] = { 0, 0, 0, 0 };

  FOR_LANES (k) {
    words[k / 4] += costs[k] << k % 4 * 8;
  }
  return (uint4) (words[0], words[1], words[2], words[3]);
}

/* Follows half of the paths of one @group in the direction (@dx, @dy). @dx is a constant. @state
 * holds the item's costs from the first half to the second. */
INLINE void
follow (PLANE_ARGS (view), OclDisparitySearch search, global const uint *restrict left,
        global const uint *restrict right, global uint4 *restrict volume, global uint4 *state,
        bool is_second_half, int group, int dx, int dy,
        local uint summaries[2][OCL_DISPARITY_PATH_ITEMS])
{
  const int item = get_local_id (0), slot = min (item, PATHS * CHUNKS - 1);
  const int path = dx ? slot / CHUNKS : slot % PATHS, chunk = dx ? slot % CHUNKS : slot / PATHS;
  const int n_lines = dx ? search.height : search.width, length = dx ? search.width : search.height;
  const int line = min (group * PATHS + path, n_lines - 1);
  const bool is_working = item == slot && line == group * PATHS + path, is_reversed = dx + dy < 0;
  const int middle = (length + is_reversed) / 2;
  const int first = is_second_half ? middle : 0, end = is_second_half ? length : middle;
  const int start = is_reversed ? max (length - 1 - first, 0) : first;
  int x = dx ? start : line, y = dx ? line : start;

  global const uchar *pixel = PLANE_ROW (view, y) + x;
  left += y * search.stride + x;
  right += y * search.stride + x + chunk * CHUNK;

  uint own = *left, others[CHUNK];
  int level = *pixel,
      previous_level = first > 0 && first < end ? pixel[-dy * view.stride - dx] : level;
  int costs[CHUNK];
  FOR_LANES (k) {
    others[k] = right[k];
    costs[k] = is_second_half ? ((global const uchar *) state)[k] : 0;
  }
  if (item == slot)
    summaries[first & 1][path * CHUNKS + chunk] = summarize (costs);

  for (int n = first; n < end; n++, x += dx, y += dy) {
    global uint4 *stored = volume + locate (search, x, y, chunk, dx ? ROW_TILE : COLUMN_TILE);
    const uint4 opposite = is_second_half && is_working ? *stored : 0;
    const int jump_penalty = get_jump_penalty (level, previous_level);
    int distances[CHUNK];
    FOR_LANES (k) {
      distances[k] = popcount (own ^ others[k]);
    }

    /* The next pixel's loads are under way while this one is worked on. */
    const int goes_on = n + 1 < end;
    previous_level = level;
    pixel += goes_on * (dy * view.stride + dx);
    left += goes_on * (dy * search.stride + dx);
    right += goes_on * (dy * search.stride + dx);
    level = *pixel;
    own = *left;
    FOR_LANES (i) {
      const int k = dx < 0 ? CHUNK - 1 - i : i;
      others[k] = dx && i < CHUNK - 1 ? others[k + dx] : right[k];
    }

    barrier (CLK_LOCAL_MEM_FENCE);
    extend_path (costs, distances, jump_penalty, summaries[n & 1] + path * CHUNKS, chunk);
    if (item == slot)
      summaries[~n & 1][path * CHUNKS + chunk] = summarize (costs);
    if (is_working)
      *stored = opposite + pack (costs);
  }
  *state = pack (costs);
}

/* The groups that follow rows come first, because their paths are usually the longer ones. */
kernel __attribute__ ((reqd_work_group_size (OCL_DISPARITY_PATH_ITEMS, 1, 1))) void
follow_paths (PLANE_ARGS (view), OclDisparitySearch search, global const uint *restrict left,
              global const uint *restrict right, global uint4 *horizontal, global uint4 *vertical,
              global uint4 *states, int is_second_half)
{
  /* For this step and the next. */
  local uint summaries[2][OCL_DISPARITY_PATH_ITEMS];
  const int row_groups = (search.height + PATHS - 1) / PATHS, group = get_group_id (0) / 2;
  const bool is_reversed = get_group_id (0) % 2;

#define FOLLOW(volume, group, dx, dy)                                                              \
  follow (view_bytes, view, search, left, right, volume, states + get_global_id (0),               \
          is_second_half, group, dx, dy, summaries)
  if (group < row_groups && !is_reversed)
    FOLLOW (horizontal, group, 1, 0);
  else if (group < row_groups)
    FOLLOW (horizontal, group, -1, 0);
  else
    FOLLOW (vertical, group - row_groups, 0, is_reversed ? -1 : 1);
}

typedef struct {
  global const uint4 *horizontal, *vertical;
} Volumes;

INLINE int
get_sum (Volumes volumes, OclDisparitySearch search, int x, int y, uint candidate)
{
  const uint in_row = locate (search, x, y, candidate / CHUNK, ROW_TILE), k = candidate % CHUNK;
  const uint in_column = locate (search, x, y, candidate / CHUNK, COLUMN_TILE);

  return ((global const uchar *) (volumes.horizontal + in_row))[k] +
         ((global const uchar *) (volumes.vertical + in_column))[k];
}

/* @right_winners starts at the pixel's first candidate. */
INLINE ushort
pick_winner (Volumes volumes, OclDisparitySearch search, int x, int y, local uint *right_winners)
{
  /* The two least keys of every fourth candidate. The winner and its neighbours are in different
   * sets, so the rival is among these. */
  uint4 first = UINT_MAX, second = UINT_MAX;

  _Pragma ("unroll 9") for (int c = 0; c < CHUNKS; c++)
  {
    const uint in_row = locate (search, x, y, c, ROW_TILE);
    const uint in_column = locate (search, x, y, c, COLUMN_TILE);
    const uint4 across = volumes.horizontal[in_row];
    const uint4 down = volumes.vertical[in_column];
    const uint4 even = (across & 0xff00ff) + (down & 0xff00ff);
    const uint4 odd = (across >> 8 & 0xff00ff) + (down >> 8 & 0xff00ff);
    const uint evens[4] = { even.x, even.y, even.z, even.w };
    const uint odds[4] = { odd.x, odd.y, odd.z, odd.w };

    UNROLL
    for (int w = 0; w < 4; w++) {
      const uint i = c * CHUNK + 4 * w;
      const uint4 sums =
          (uint4) (evens[w] & 0xffff, odds[w] & 0xffff, evens[w] >> 16, odds[w] >> 16);
      const uint4 keys = (sums << OCL_KEY_SHIFT) + i + (uint4) (0, 1, 2, 3);

      second = min (second, max (first, keys));
      first = min (first, keys);
      atomic_min (right_winners + i, keys.x);
      atomic_min (right_winners + i + 1, keys.y);
      atomic_min (right_winners + i + 2, keys.z);
      atomic_min (right_winners + i + 3, keys.w);
    }
  }

  const uint best = min (min (first.x, first.y), min (first.z, first.w));
  const uint4 rivals =
      OCL_KEY_CANDIDATE (first) - OCL_KEY_CANDIDATE (best) + 1 < 3 ? second : first;
  const int rival = min (min (rivals.x, rivals.y), min (rivals.z, rivals.w)) >> OCL_KEY_SHIFT;

  if (!is_match (search, x, best, rival))
    return OCL_NO_MATCH;
  return make_match (best, rival, get_sum (volumes, search, x, y, OCL_KEY_CANDIDATE (best) - 1),
                     get_sum (volumes, search, x, y, OCL_KEY_CANDIDATE (best) + 1));
}

/* A group takes a piece of a row. */
GROUP_KERNEL
pick_winners (OclDisparitySearch search, global const uint *restrict left,
              global const uint4 *restrict horizontal, global const uint4 *restrict vertical,
              PLANE_ARGS (matches), global uint *right_winners)
{
  local uint winners[OCL_DISPARITY_WINNER_PIXELS + COUNT];
  const Volumes volumes = { horizontal, vertical };
  const int start = get_group_id (0) * OCL_DISPARITY_WINNER_PIXELS, y = get_group_id (1);
  const int n_pixels = min (search.width - start, OCL_DISPARITY_WINNER_PIXELS);

  FOR_SHARE (i, n_pixels + COUNT - 1)
    winners[i] = UINT_MAX;
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, n_pixels) {
    const int x = start + i;
    const bool is_blank = left[y * search.stride + x] == 0;
    const ushort match = pick_winner (volumes, search, x, y, winners + i);
    ((global ushort *) PLANE_ROW (matches, y))[x] = is_blank ? OCL_NO_MATCH : match;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_SHARE (i, n_pixels + COUNT - 1)
    atomic_min (right_winners + y * search.stride + start + i, winners[i]);
}
