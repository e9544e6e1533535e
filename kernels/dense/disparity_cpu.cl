/* Semi-global matching for a CPU, which is short of memory bandwidth. The first launch goes down
 * and up strips of columns, and keeps the distances and the sum of both paths. The second goes
 * along each row from both ends, and picks the winners while the row is in the cache. */

#include "kernels/dense/disparity_paths.h"

#define RUN CHUNK
#include "kernels/runs.h"

DEFINE_UNALIGNED (uint16);

#define STRIP OCL_DISPARITY_CPU_COLUMNS
/* The columns that share a vector are a chunk apart, so that one load has both their candidates. */
#define SPAN (STRIP / WAYS)

/* Where the first chunk of a pixel lies in a volume. The others follow at steps of WAYS. */
INLINE long
locate (OclDisparitySearch search, uint x, uint y)
{
  const long strip = (long) y * ((search.width + STRIP - 1) / STRIP) + x / STRIP;

  return (strip * SPAN + x % SPAN) * CHUNKS * WAYS + x % STRIP / SPAN;
}

INLINE void
prefetch_chunks (global const void *chunks, long bytes_ahead, int n_pixels)
{
  for (int i = 0; i < n_pixels * COUNT; i += 64)
    PREFETCH (chunks, bytes_ahead + i);
}

/* @x2 is the column of the second path. */
INLINE void
measure_distances (global const uchar *left, global const uchar *right, int stride, int x, int x2,
                   Chunks distances[CHUNKS])
{
  FOR_CHUNKS (c)
  {
    distances[c] = 0;
    UNROLL
    for (int p = 0; p < 4; p++)
      distances[c] += count_bits (JOIN (left[p * stride + x], left[p * stride + x2]) ^
                                  UNALIGNED (global, Chunks, right + p * stride + x + c * CHUNK));
  }
}

INLINE void
follow_strip (PLANE_ARGS (view), OclDisparitySearch search, global const uchar *restrict left,
              global const uchar *restrict right, global Chunks *restrict distances,
              global Chunks *restrict sums, int dy)
{
  const int start = get_group_id (0) * STRIP, n_paths = min (search.width - start, SPAN);
  const long ahead = dy * locate (search, 0, 1) * (long) sizeof (uchar16);
  Paths paths[SPAN];

  for (int i = 0; i < n_paths; i++)
    start_paths (&paths[i]);
  for (int y = dy > 0 ? 0 : search.height - 1; y >= 0 && y < search.height; y += dy) {
    global const uchar *row = PLANE_ROW (view, y),
                       *previous = PLANE_ROW (view, clamp (y - dy, 0, search.height - 1));
    const long in_census = 4L * y * search.stride;
    long at = locate (search, start, y) / WAYS;

    for (int i = 0; i < n_paths; i++, at += CHUNKS) {
      const int x = start + i, x2 = min (x + SPAN, search.width - 1);
      Chunks own[CHUNKS];

      prefetch_chunks (distances + at, ahead, WAYS);
      prefetch_chunks (sums + at, ahead, WAYS);
      if (dy > 0)
        measure_distances (left + in_census, right + in_census, search.stride, x, x2, own);
      FOR_CHUNKS (c)
      {
        if (dy > 0)
          distances[at + c] = own[c];
        else
          own[c] = distances[at + c];
      }
      extend_paths (
          &paths[i], own,
          JOIN (get_jump_penalty (row[x], previous[x]), get_jump_penalty (row[x2], previous[x2])));
      FOR_CHUNKS (c)
      {
        sums[at + c] = paths[i].costs[c] + (dy > 0 ? (Chunks) 0 : sums[at + c]);
      }
    }
  }
}

GROUP_KERNEL
follow_columns (PLANE_ARGS (view), OclDisparitySearch search, global const uchar *restrict left,
                global const uchar *restrict right, global Chunks *restrict distances,
                global Chunks *restrict sums)
{
  follow_strip (view_bytes, view, search, left, right, distances, sums, 1);
  follow_strip (view_bytes, view, search, left, right, distances, sums, -1);
}

INLINE ushort
get_least (ushort16 values)
{
  ushort8 least = LESSER (values.lo, values.hi);

  least = LESSER (least, least.s45670123);
  least = LESSER (least, least.s23016745);
  return LESSER (least, least.s10325476).s0;
}

/* A short key is a key without the lane's number. */
#define SHORT_KEY_SHIFT (OCL_KEY_SHIFT - 4)

/* @right_winners starts at the pixel's first candidate. */
INLINE ushort
pick_winner (OclDisparitySearch search, int x, global const uchar16 *rightward,
             global const uchar16 *leftward, global const uchar16 *vertical,
             global uint *right_winners)
{
  /* The two least keys of each lane. The winner and its neighbours are in different lanes, so the
   * rival is among these. */
  ushort16 first = USHRT_MAX, second = USHRT_MAX;
  union {
    ushort16 chunks[CHUNKS];
    ushort each[COUNT];
  } sums;

  FOR_CHUNKS (c)
  {
    sums.chunks[c] =
        CONVERT (ushort, rightward[2 * c] + leftward[2 * c]) + CONVERT (ushort, vertical[WAYS * c]);
    const ushort16 keys = (sums.chunks[c] << SHORT_KEY_SHIFT) + (ushort) c;
    const ushort16 loser = GREATER (first, keys);
    second = LESSER (second, loser);
    first = LESSER (first, keys);

    const uint16 whole = CONVERT (uint, keys) * CHUNK + as_uint16 (LANE_NUMBERS);
    const uint16 earlier = UNALIGNED (global, uint16, right_winners + c * CHUNK);
    UNALIGNED (global, uint16, right_winners + c * CHUNK) = LESSER (earlier, whole);
  }

  const ushort16 lanes = CONVERT (ushort, LANE_NUMBERS);
  const ushort least = get_least (first);
  const uint best = least * CHUNK + get_least (first == least ? lanes : (ushort16) CHUNK);
  const ushort16 offsets = (first * (ushort) CHUNK + lanes & (ushort) OCL_KEY_CANDIDATE (~0)) -
                           (ushort) OCL_KEY_CANDIDATE (best);
  const int rival =
      get_least (offsets + (ushort) 1 < (ushort) 3 ? second : first) >> SHORT_KEY_SHIFT;

  if (!is_match (search, x, best, rival))
    return OCL_NO_MATCH;
  return make_match (best, rival, sums.each[OCL_KEY_CANDIDATE (best) - 1],
                     sums.each[OCL_KEY_CANDIDATE (best) + 1]);
}

/* Follows a row from both ends. @costs gets the chunks of the rightward and of the leftward path
 * in turn, in the order of their steps. */
INLINE void
follow_row (global const uchar *row, OclDisparitySearch search,
            global const uchar16 *restrict distances, global uchar16 *restrict costs)
{
  const int last = search.width - 1;
  Paths paths;

  for (int way = 0; way < 2; way += WAYS) {
    start_paths (&paths);
    for (int n = 0; n <= last; n++) {
      const int x = way ? last - n : n, back = min (n, 1), x2 = last - n;
      global const uchar16 *first = distances + locate (search, x, 0),
                           *second = distances + locate (search, x2, 0);
      Chunks own[CHUNKS];

      FOR_CHUNKS (c)
      {
        own[c] = JOIN (first[c * WAYS], second[c * WAYS]);
      }
      extend_paths (&paths, own,
                    JOIN (get_jump_penalty (row[x], row[way ? x + back : x - back]),
                          get_jump_penalty (row[x2], row[x2 + back])));
      FOR_CHUNKS (c)
      {
        *(global Chunks *) (costs + (n * CHUNKS + c) * 2 + way) = paths.costs[c];
      }
    }
  }
}

/* @scratch has two rows of a volume for each item. */
GROUP_KERNEL
follow_rows (PLANE_ARGS (view), OclDisparitySearch search, global const uchar *restrict left,
             global const uchar16 *restrict distances, global const uchar16 *restrict sums,
             global uchar16 *restrict scratch, PLANE_ARGS (matches),
             global uint *restrict right_winners)
{
  const int top = get_group_id (0) * OCL_DISPARITY_CPU_ROWS;
  global uchar16 *costs = scratch + get_group_id (0) * 2 * search.width * CHUNKS;

  for (int y = top; y < min (top + OCL_DISPARITY_CPU_ROWS, search.height); y++) {
    global const uchar *census = left + 4L * y * search.stride;

    follow_row (PLANE_ROW (view, y), search, distances + locate (search, 0, y), costs);
    for (int x = 0; x < search.width; x++) {
      prefetch_chunks (sums + locate (search, 0, y) + x * CHUNKS, 2 * STRIP * COUNT, 1);
      prefetch_chunks (distances + locate (search, 0, y + 1) + x * CHUNKS, 0, 1);

      const ushort match = pick_winner (
          search, x, costs + 2 * x * CHUNKS, costs + 2 * (search.width - 1 - x) * CHUNKS + 1,
          sums + locate (search, x, y), right_winners + y * search.stride + x);
      const bool is_blank = !(census[x] | census[x + search.stride] |
                              census[x + 2 * search.stride] | census[x + 3 * search.stride]);
      ((global ushort *) PLANE_ROW (matches, y))[x] = is_blank ? OCL_NO_MATCH : match;
    }
  }
}
