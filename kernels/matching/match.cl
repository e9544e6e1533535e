/* Finds the two nearest neighbours of 256-bit descriptors by Hamming distance. A group compares a
 * few queries with every candidate and keeps only the best two, so no distance is ever stored. */

#include "kernels/common.h"
#include "kernels/matching/match_types.h"

#define KEEP_TWO_LEAST(nearest, second, key)                                                       \
  do {                                                                                             \
    second = min (second, max (nearest, key));                                                     \
    nearest = min (nearest, key);                                                                  \
  } while (0)

#if CPU_SHAPES

#define QUERIES OCL_MATCH_CPU_QUERIES

typedef union {
  uint16 all;
  uint lane[QUERIES];
} Lanes;

/* A carry-save adder: in each bit position, a + b + c = sum + 2 * carry. */
INLINE uint16
add_bits (uint16 a, uint16 b, uint16 c, uint16 *carry)
{
  *carry = (a & b) | (c & (a ^ b));
  return a ^ b ^ c;
}

INLINE uint16
count_by_nibble (uint16 bits)
{
  const uint16 pairs = bits - (bits >> 1 & 0x55555555U);
  return (pairs & 0x33333333U) + (pairs >> 2 & 0x33333333U);
}

INLINE uint16
add_nibbles (uint16 nibbles)
{
  return (nibbles & 0x0f0f0f0fU) + (nibbles >> 4 & 0x0f0f0f0fU);
}

/* The set bits of eight words. PoCL's popcount() works lane by lane, and takes several times as
 * long.
 */
INLINE uint16
count_bits (const uint16 w[8])
{
  uint16 a, b, c, fours;
  const uint16 ones =
      add_bits (add_bits (w[0], w[1], w[2], &a), add_bits (w[3], w[4], w[5], &b), w[6], &c);
  const uint16 twos = add_bits (a, b, c, &fours);
  const uint16 bytes = add_nibbles (count_by_nibble (ones) + count_by_nibble (w[7])) +
                       2 * add_nibbles (count_by_nibble (twos) + 2 * count_by_nibble (fours));
  const uint16 halves = bytes + (bytes >> 16);

  return (halves & 0xffU) + (halves >> 8 & 0xffU);
}

/* Each lane has a query, so that a candidate's words are scalars and no lanes need adding up. */
INLINE void
search (global const uint *queries, int first, int n_queries, global const uint *candidates,
        int n_candidates, global OclNeighbours *results, local uint2 *unused)
{
  Lanes words[8], nearest, second;

  for (int i = 0; i < QUERIES; i++) {
    for (int w = 0; w < 8; w++)
      words[w].lane[i] = queries[8 * min (first + i, n_queries - 1) + w];
  }

  uint16 least = OCL_MATCH_NO_NEIGHBOUR, next = OCL_MATCH_NO_NEIGHBOUR;
  for (int c = 0; c < n_candidates; c++) {
    uint16 differences[8];
    UNROLL
    for (int w = 0; w < 8; w++)
      differences[w] = words[w].all ^ candidates[8 * c + w];
    const uint16 key = count_bits (differences) << OCL_MATCH_INDEX_BITS | (uint) c;
    KEEP_TWO_LEAST (least, next, key);
  }

  nearest.all = least;
  second.all = next;
  for (int i = 0; i < min (QUERIES, n_queries - first); i++) {
    results[first + i].nearest = nearest.lane[i];
    results[first + i].second = second.lane[i];
  }
}

#else

#define QUERIES OCL_MATCH_GPU_QUERIES
#define SLICES (GROUP_SIZE / QUERIES)

/* An item has one query and a slice of the candidates. Neighbouring items read the same candidate.
 */
INLINE void
search (global const uint *queries, int first, int n_queries, global const uint *candidates,
        int n_candidates, global OclNeighbours *results, local uint2 *partial)
{
  const int item = get_local_id (0), query = first + item % QUERIES;
  global const uint4 *own = (global const uint4 *) queries + 2 * min (query, n_queries - 1);
  global const uint4 *others = (global const uint4 *) candidates;
  const uint4 low = own[0], high = own[1];
  uint nearest = OCL_MATCH_NO_NEIGHBOUR, second = OCL_MATCH_NO_NEIGHBOUR;

  _Pragma ("unroll 4") for (int c = item / QUERIES; c < n_candidates; c += SLICES)
  {
    const uint4 bits = popcount (low ^ others[2 * c]) + popcount (high ^ others[2 * c + 1]);
    const uint key = (bits.x + bits.y + bits.z + bits.w) << OCL_MATCH_INDEX_BITS | (uint) c;
    KEEP_TWO_LEAST (nearest, second, key);
  }

  partial[item] = (uint2) (nearest, second);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (item >= QUERIES || query >= n_queries)
    return;
  for (int slice = 1; slice < SLICES; slice++) {
    const uint2 other = partial[slice * QUERIES + item];
    KEEP_TWO_LEAST (nearest, second, other.x);
    second = min (second, other.y);
  }
  results[query].nearest = nearest;
  results[query].second = second;
}

#endif

/* The first groups search @b for the descriptors of @a. Any further ones search @a for those of @b,
 * and their results follow. Each list is one row of bytes at the start of its buffer. */
kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1), vec_type_hint (uint16))) void
match (PLANE_ARGS (a), PLANE_ARGS (b), global OclNeighbours *results)
{
  const int n_a = a.width / 32, n_b = b.width / 32;
  const int first = get_group_id (0) * QUERIES, turn = (n_a + QUERIES - 1) / QUERIES * QUERIES;
  const bool forward = first < turn;
  local uint2 partial[GROUP_SIZE];

  search ((global const uint *) (forward ? a_bytes : b_bytes), forward ? first : first - turn,
          forward ? n_a : n_b, (global const uint *) (forward ? b_bytes : a_bytes),
          forward ? n_b : n_a, forward ? results : results + n_a, partial);
}
