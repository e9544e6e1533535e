/* Semi-global matching for a GPU. All four directions run in one launch, each into a volume of its
 * own, because one direction has too few paths to fill the device. A second launch adds them up. */

#include "kernels/dense/disparity_matching.h"

/* The paths that a group follows side by side. Each has an item for each chunk. */
#define PATHS (OCL_DISPARITY_PATH_ITEMS / CHUNKS)

/* Wide tiles suit the reading of a volume. A path along a row writes one pixel at a time, which
 * suits narrow ones. */
#define ROW_TILE 2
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

/* The groups that follow rows come first, because their paths are usually the longer ones. */
kernel __attribute__ ((reqd_work_group_size (OCL_DISPARITY_PATH_ITEMS, 1, 1))) void
follow_paths (PLANE_ARGS (view), OclDisparitySearch search, global const uint *restrict left,
              global const uint *restrict right, global uint4 *rightward, global uint4 *leftward,
              global uint4 *downward, global uint4 *upward)
{
  /* Each item's least, first and last cost, for this step and the next. */
  local uint summaries[2][OCL_DISPARITY_PATH_ITEMS];

  const int row_groups = 2 * ((search.height + PATHS - 1) / PATHS), item = get_local_id (0);
  const bool in_row = get_group_id (0) < row_groups, is_reversed = get_group_id (0) % 2;
  const int slot = min (item, PATHS * CHUNKS - 1);
  const int path = in_row ? slot / CHUNKS : slot % PATHS;
  const int chunk = in_row ? slot % CHUNKS : slot / PATHS;
  const int n_lines = in_row ? search.height : search.width;
  const int length = in_row ? search.width : search.height;
  const int line = (get_group_id (0) - (in_row ? 0 : row_groups)) / 2 * PATHS + path;
  const bool is_working = item == slot && line < n_lines;
  const int start = is_reversed ? length - 1 : 0, sign = is_reversed ? -1 : 1;
  const int dx = in_row ? sign : 0, dy = in_row ? 0 : sign;
  int x = in_row ? start : min (line, n_lines - 1), y = in_row ? min (line, n_lines - 1) : start;
  global uint4 *volume =
      in_row ? (is_reversed ? leftward : rightward) : (is_reversed ? upward : downward);

  global const uchar *pixel = PLANE_ROW (view, y) + x;
  left += y * search.stride + x;
  right += y * search.stride + x + chunk * CHUNK;

  uint own = *left, others[CHUNK];
  int level = *pixel, previous_level = level, costs[CHUNK];
  FOR_LANES (k) {
    others[k] = right[k];
    costs[k] = 0;
  }
  summaries[0][item] = 0;

  for (int n = 0; n < length; n++) {
    const int jump_penalty = get_jump_penalty (level, previous_level);
    int distances[CHUNK];
    FOR_LANES (k) {
      distances[k] = popcount (own ^ others[k]);
    }

    /* The next pixel's loads are under way while this one is worked on. */
    if (n + 1 < length) {
      previous_level = level;
      pixel += dy * view.stride + dx;
      left += dy * search.stride + dx;
      right += dy * search.stride + dx;
      level = *pixel;
      own = *left;
      if (!in_row) {
        FOR_LANES (k) {
          others[k] = right[k];
        }
      } else if (is_reversed) {
        FOR_LANES (k) {
          others[CHUNK - 1 - k] = k < CHUNK - 1 ? others[CHUNK - 2 - k] : right[0];
        }
      } else {
        FOR_LANES (k) {
          others[k] = k < CHUNK - 1 ? others[k + 1] : right[k];
        }
      }
    }

    barrier (CLK_LOCAL_MEM_FENCE);
    local const uint *summary = summaries[n & 1] + path * CHUNKS;
    uint least = UINT_MAX;
    FOR_CHUNKS (c)
    {
      least = min (least, summary[c]);
    }
    const int base = least >> 16, jump = base + jump_penalty;
    const int beyond = chunk < CHUNKS - 1 ? summary[chunk + 1] >> 8 & 0xff : NO_NEIGHBOUR;
    int before = chunk > 0 ? summary[chunk - 1] & 0xff : NO_NEIGHBOUR, own_least = INT_MAX;
    uint words[4] = { 0, 0, 0, 0 };

    FOR_LANES (k) {
      const int step = min (before, k < CHUNK - 1 ? costs[k + 1] : beyond) + STEP_PENALTY;
      before = costs[k];
      costs[k] = min (min (costs[k], jump), step) - base + distances[k];
      own_least = min (own_least, costs[k]);
      words[k / 4] += costs[k] << k % 4 * 8;
    }
    if (item == slot)
      summaries[~n & 1][path * CHUNKS + chunk] = own_least << 16 | costs[0] << 8 | costs[CHUNK - 1];
    if (is_working)
      volume[in_row ? locate (search, x, y, chunk, ROW_TILE)
                    : locate (search, x, y, chunk, COLUMN_TILE)] =
          (uint4) (words[0], words[1], words[2], words[3]);
    x += dx;
    y += dy;
  }
}

typedef struct {
  global const uint4 *rightward, *leftward, *downward, *upward;
} Volumes;

INLINE int
get_sum (Volumes volumes, OclDisparitySearch search, int x, int y, uint candidate)
{
  const uint in_row = locate (search, x, y, candidate / CHUNK, ROW_TILE), k = candidate % CHUNK;
  const uint in_column = locate (search, x, y, candidate / CHUNK, COLUMN_TILE);

  return ((global const uchar *) (volumes.rightward + in_row))[k] +
         ((global const uchar *) (volumes.leftward + in_row))[k] +
         ((global const uchar *) (volumes.downward + in_column))[k] +
         ((global const uchar *) (volumes.upward + in_column))[k];
}

/* @right_winners starts at the pixel's first candidate. */
INLINE ushort
pick_winner (Volumes volumes, OclDisparitySearch search, int x, int y, local uint *right_winners)
{
  /* The two least keys of every fourth candidate. The winner and its neighbours are in different
   * sets, so the rival is among these. */
  uint4 first = UINT_MAX, second = UINT_MAX;

  _Pragma ("unroll 3") for (int c = 0; c < CHUNKS; c++)
  {
    const uint in_row = locate (search, x, y, c, ROW_TILE);
    const uint in_column = locate (search, x, y, c, COLUMN_TILE);
    const uint4 across = volumes.rightward[in_row] + volumes.leftward[in_row];
    const uint4 down = volumes.downward[in_column] + volumes.upward[in_column];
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
              global const uint4 *restrict rightward, global const uint4 *restrict leftward,
              global const uint4 *restrict downward, global const uint4 *restrict upward,
              PLANE_ARGS (matches), global uint *right_winners)
{
  local uint winners[OCL_DISPARITY_WINNER_PIXELS + COUNT];
  const Volumes volumes = { rightward, leftward, downward, upward };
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
