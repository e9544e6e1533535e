/* A step along the paths of semi-global matching, on a CPU. A vector holds a chunk of each of WAYS
 * paths, so that no value has to cross the middle of a wide register. */
#pragma once

#include "kernels/dense/disparity_matching.h"

#if NATIVE_CLANG
#define WAYS 2
typedef uchar Chunks __attribute__ ((ext_vector_type (32)));
#define JOIN(first, second) ((Chunks) ((uchar16) (first), (uchar16) (second)))
#define SPLIT(chunks, way) ((way) == 0 ? (chunks).lo : (chunks).hi)
/* PoCL's popcount() goes lane by lane. */
Chunks count_bits (Chunks) __asm("llvm.ctpop.v32i8");
#else
#define WAYS 1
typedef uchar16 Chunks;
#define JOIN(first, second) ((Chunks) (first))
#define SPLIT(chunks, way) (chunks)
#define count_bits popcount
#endif

DEFINE_UNALIGNED (Chunks);

/* Unlike PoCL's min() and max(), these are sure to be one instruction. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define SWIZZLE(chunks, lanes) JOIN (SPLIT (chunks, 0).lanes, SPLIT (chunks, 1).lanes)
#define LOWER(before, here) (uchar16) (before.sf, here.s012, here.s3456, here.s789abcde)
#define HIGHER(here, after) (uchar16) (here.s12345678, here.s9abc, here.sdef, after.s0)
#define SHIFT(how, a, b) JOIN (how (SPLIT (a, 0), SPLIT (b, 0)), how (SPLIT (a, 1), SPLIT (b, 1)))

typedef struct {
  Chunks costs[CHUNKS];
  Chunks least; /* In every lane. */
} Paths;

INLINE void
start_paths (Paths *paths)
{
  FOR_CHUNKS (c)
  {
    paths->costs[c] = 0;
  }
  paths->least = 0;
}

INLINE void
extend_paths (Paths *paths, const Chunks distances[CHUNKS], Chunks jump_penalties)
{
  const Chunks jump = paths->least + jump_penalties;
  Chunks before = NO_NEIGHBOUR, least = UCHAR_MAX;

  FOR_CHUNKS (c)
  {
    const Chunks here = paths->costs[c];
    const Chunks after = c < CHUNKS - 1 ? paths->costs[c + 1] : (Chunks) NO_NEIGHBOUR;
    const Chunks lower = SHIFT (LOWER, before, here), higher = SHIFT (HIGHER, here, after);
    const Chunks step = LESSER (lower, higher) + (uchar) STEP_PENALTY, other = LESSER (here, step);

    paths->costs[c] = LESSER (other, jump) - paths->least + distances[c];
    least = LESSER (least, paths->costs[c]);
    before = here;
  }

  least = LESSER (least, SWIZZLE (least, s89abcdef01234567));
  least = LESSER (least, SWIZZLE (least, s45670123cdef89ab));
  least = LESSER (least, SWIZZLE (least, s23016745ab89efcd));
  paths->least = LESSER (least, SWIZZLE (least, s1032547698badcfe));
}
