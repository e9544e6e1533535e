/* The lists of corner candidates that harris.cl and thinning.cl make. opencl/ops/harris.c reads
 * them.
 */

/* A list is two tallies and then the candidates. A launch counts in the tally of its turn and
 * clears the other, which saves a command a frame. */
typedef struct {
  uint count, best_key;
} Tally;

#define CANDIDATES(list) ((global ulong *) ((list) + 2))

/* Where one tile's candidates lie in the list. */
typedef struct {
  uint first, count;
} Slice;

/* OCL_CANDIDATE_CLEAR */
#define CLEAR 0x8000

/* As ocl_score_to_key() and ocl_score_from_key(). */
INLINE uint
to_key (float score)
{
  return as_uint (score) ^ (as_uint (as_int (score) >> 31) | 0x80000000u);
}

INLINE float
from_key (uint key)
{
  return as_float (key ^ (as_uint (as_int (~key) >> 31) | 0x80000000u));
}

/* The score that a corner is above. */
INLINE float
get_cut (float threshold, float quality, uint best_key)
{
  return quality > 0 ? fmax (threshold, quality * from_key (best_key)) : threshold;
}
