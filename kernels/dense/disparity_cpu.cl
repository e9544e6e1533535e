/* Semi-global matching for a CPU, which is short of memory bandwidth. The first launch goes down
 * and up strips of columns, and keeps the distances and the sum of both paths. The second goes
 * along each row and back, and picks the winners while the row is in the cache. */

#include "kernels/dense/disparity_matching.h"

#define RUN CHUNK
#include "kernels/runs.h"

DEFINE_UNALIGNED (uchar16);
DEFINE_UNALIGNED (uint16);

/* Unlike PoCL's min() and max(), these are sure to be one instruction. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#if NATIVE_CLANG
/* PoCL's popcount() goes lane by lane. */
uchar16 count_bits (uchar16) __asm("llvm.ctpop.v16i8");
#else
#define count_bits popcount
#endif

typedef struct {
  uchar16 costs[CHUNKS];
  uchar16 least; /* In every lane. */
} Path;

INLINE void
start_path (Path *path)
{
  FOR_CHUNKS (c)
  {
    path->costs[c] = 0;
  }
  path->least = 0;
}

INLINE void
extend_path (Path *path, global const uchar16 *distances, uchar jump_penalty)
{
  const uchar16 jump = path->least + jump_penalty;
  uchar16 before = NO_NEIGHBOUR, least = UCHAR_MAX;

  FOR_CHUNKS (c)
  {
    const uchar16 here = path->costs[c];
    const uchar16 after = c < CHUNKS - 1 ? path->costs[c + 1] : (uchar16) NO_NEIGHBOUR;
    const uchar16 lower = (uchar16) (before.sf, here.s012, here.s3456, here.s789abcde);
    const uchar16 higher = (uchar16) (here.s12345678, here.s9abc, here.sdef, after.s0);
    const uchar16 step = LESSER (lower, higher) + (uchar) STEP_PENALTY, other = LESSER (here, step);

    path->costs[c] = LESSER (other, jump) - path->least + distances[c];
    least = LESSER (least, path->costs[c]);
    before = here;
  }

  least = LESSER (least, least.s89abcdef01234567);
  least = LESSER (least, least.s45670123cdef89ab);
  least = LESSER (least, least.s23016745ab89efcd);
  path->least = LESSER (least, least.s1032547698badcfe);
}

INLINE void
measure_distances (global const uchar *left, global const uchar *right, int stride,
                   global uchar16 *distances)
{
  const uchar16 own[4] = { (uchar16) left[0], (uchar16) left[stride], (uchar16) left[2 * stride],
                           (uchar16) left[3 * stride] };

  FOR_CHUNKS (c)
  {
    uchar16 distance = 0;
    UNROLL
    for (int p = 0; p < 4; p++)
      distance += count_bits (own[p] ^ UNALIGNED (global, uchar16, right + p * stride + c * CHUNK));
    distances[c] = distance;
  }
}

GROUP_KERNEL
follow_columns (PLANE_ARGS (view), OclDisparitySearch search, global const uchar *restrict left,
                global const uchar *restrict right, global uchar16 *restrict distances,
                global uchar16 *restrict sums)
{
  const int start = get_group_id (0) * OCL_DISPARITY_CPU_COLUMNS;
  const int n_columns = min (search.width - start, OCL_DISPARITY_CPU_COLUMNS);
  Path paths[OCL_DISPARITY_CPU_COLUMNS];

  for (int i = 0; i < n_columns; i++)
    start_path (&paths[i]);
  for (int y = 0; y < search.height; y++) {
    global const uchar *row = PLANE_ROW (view, y), *previous = PLANE_ROW (view, max (y - 1, 0));
    for (int i = 0, x = start; i < n_columns; i++, x++) {
      const long at = ((long) y * search.width + x) * CHUNKS,
                 in_census = 4L * y * search.stride + x;

      measure_distances (left + in_census, right + in_census, search.stride, distances + at);
      extend_path (&paths[i], distances + at, get_jump_penalty (row[x], previous[x]));
      FOR_CHUNKS (c)
      {
        sums[at + c] = paths[i].costs[c];
      }
    }
  }

  for (int i = 0; i < n_columns; i++)
    start_path (&paths[i]);
  for (int y = search.height - 1; y >= 0; y--) {
    global const uchar *row = PLANE_ROW (view, y),
                       *previous = PLANE_ROW (view, min (y + 1, search.height - 1));
    for (int i = 0, x = start; i < n_columns; i++, x++) {
      const long at = ((long) y * search.width + x) * CHUNKS;

      extend_path (&paths[i], distances + at, get_jump_penalty (row[x], previous[x]));
      FOR_CHUNKS (c)
      {
        sums[at + c] += paths[i].costs[c];
      }
    }
  }
}

INLINE uint
get_least (uint16 keys)
{
  const uint8 eight = LESSER (keys.lo, keys.hi);
  const uint4 four = LESSER (eight.lo, eight.hi);
  const uint2 two = LESSER (four.lo, four.hi);

  return LESSER (two.x, two.y);
}

/* A short key lacks the lane's number. */
INLINE uint16
complete_keys (ushort16 keys)
{
  return CONVERT (uint, keys) * CHUNK + as_uint16 (LANE_NUMBERS);
}

/* @right_winners starts at the pixel's first candidate. */
INLINE ushort
pick_winner (OclDisparitySearch search, int x, const Path *leftward,
             global const uchar16 *rightward, global const uchar16 *vertical,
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
        CONVERT (ushort, leftward->costs[c] + rightward[c]) + CONVERT (ushort, vertical[c]);
    const ushort16 keys = sums.chunks[c] * (ushort) ((1 << OCL_KEY_SHIFT) / CHUNK) + (ushort) c;
    const ushort16 loser = GREATER (first, keys);
    second = LESSER (second, loser);
    first = LESSER (first, keys);

    const uint16 whole = complete_keys (keys);
    const uint16 earlier = UNALIGNED (global, uint16, right_winners + c * CHUNK);
    UNALIGNED (global, uint16, right_winners + c * CHUNK) = LESSER (earlier, whole);
  }

  const uint16 firsts = complete_keys (first);
  const uint best = get_least (firsts);
  const int rival = get_least (OCL_KEY_CANDIDATE (firsts) - OCL_KEY_CANDIDATE (best) + 1 < 3
                                   ? complete_keys (second)
                                   : firsts) >>
                    OCL_KEY_SHIFT;

  if (!is_match (search, x, best, rival))
    return OCL_NO_MATCH;
  return make_match (best, rival, sums.each[OCL_KEY_CANDIDATE (best) - 1],
                     sums.each[OCL_KEY_CANDIDATE (best) + 1]);
}

/* @scratch has a row of a volume for each item. */
GROUP_KERNEL
follow_rows (PLANE_ARGS (view), OclDisparitySearch search, global const uchar *restrict left,
             global const uchar16 *restrict distances, global const uchar16 *restrict sums,
             global uchar16 *restrict scratch, PLANE_ARGS (matches),
             global uint *restrict right_winners)
{
  const long row_size = search.width * CHUNKS;
  const int top = get_group_id (0) * OCL_DISPARITY_CPU_ROWS;
  global uchar16 *rightward = scratch + get_group_id (0) * row_size;
  Path path;

  for (int y = top; y < min (top + OCL_DISPARITY_CPU_ROWS, search.height); y++) {
    global const uchar *row = PLANE_ROW (view, y), *census = left + 4L * y * search.stride;

    start_path (&path);
    for (int x = 0; x < search.width; x++) {
      extend_path (&path, distances + y * row_size + x * CHUNKS,
                   get_jump_penalty (row[x], row[max (x - 1, 0)]));
      FOR_CHUNKS (c)
      {
        rightward[x * CHUNKS + c] = path.costs[c];
      }
    }

    start_path (&path);
    for (int x = search.width - 1; x >= 0; x--) {
      const long at = y * row_size + x * CHUNKS;
      extend_path (&path, distances + at,
                   get_jump_penalty (row[x], row[min (x + 1, search.width - 1)]));

      const ushort match = pick_winner (search, x, &path, rightward + x * CHUNKS, sums + at,
                                        right_winners + y * search.stride + x);
      const bool is_blank = !(census[x] | census[x + search.stride] |
                              census[x + 2 * search.stride] | census[x + 3 * search.stride]);
      ((global ushort *) PLANE_ROW (matches, y))[x] = is_blank ? OCL_NO_MATCH : match;
    }
  }
}
