/* Sorts the survivors of thinning in one launch. Evenly spaced samples of the list cut the range of
 * values into buckets, and a group takes the bucket that ends at its own sample. It counts the
 * survivors above the bucket, gathers those in it, and ranks each of these few by counting. */

#include "kernels/corners/candidates.h"
#include "kernels/groups.h"

/* The mean size of a bucket, until all groups are in use. */
#define BUCKET_SIZE 32

typedef struct {
  uint high, low; /* The halves of the greatest sample below the group's own. */
  uint above, size;
} Bucket;

INLINE ulong
get_sample (global const ulong *survivors, uint spacing, uint n)
{
  return n > 0 ? survivors[n * spacing] : ULONG_MAX;
}

/* OpenCL 1.2 has no atomic operations on 64 bits, so this finds the maximum a half at a time. */
INLINE ulong
find_sample_below (global const ulong *survivors, uint spacing, uint n_samples, ulong limit,
                   local Bucket *bucket)
{
  ulong greatest = 0;

  FOR_SHARE (n, n_samples) {
    const ulong sample = get_sample (survivors, spacing, n);
    greatest = sample < limit ? max (greatest, sample) : greatest;
  }
  if (greatest > 0)
    atomic_max (&bucket->high, (uint) (greatest >> 32));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (greatest > 0 && greatest >> 32 == bucket->high)
    atomic_max (&bucket->low, (uint) greatest);
  barrier (CLK_LOCAL_MEM_FENCE);
  return upsample (bucket->high, bucket->low);
}

INLINE void
write_corner (global OclCorner *corner, ulong survivor)
{
  corner->strength = from_key (survivor >> 32);
  corner->is_undecided = survivor & UNDECIDED;
  corner->x = survivor >> 1 & 0x7fff;
  corner->y = survivor >> 16 & 0xffff;
  corner->dx = corner->dy = 0;
}

/* @survivors has room for as many again, where the buckets are gathered. */
GROUP_KERNEL
order (global const OclTally *tallies, int turn, OclThinning thinning, global ulong *survivors,
       global OclCornerHeader *header)
{
  local Bucket bucket;
  const bool has_overflowed = tallies[turn].survivors > thinning.capacity;
  const uint count = has_overflowed ? 0 : tallies[turn].survivors;
  /* Any undecided corner may yet be dropped, and must then have a successor. */
  const uint wanted = min (count, thinning.max_corners + tallies[turn].undecided);
  const uint spacing = max ((uint) BUCKET_SIZE, count / (uint) get_num_groups (0) + 1);
  const uint n_samples = (count + spacing - 1) / spacing;

  if (get_global_id (0) == 0) {
    header->count = wanted;
    header->undecided = tallies[turn].undecided;
    header->has_overflowed = has_overflowed;
    header->n_candidates = tallies[turn].count;
  }
  if (get_local_id (0) == 0)
    bucket.high = bucket.low = bucket.above = bucket.size = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  /* A group without a sample goes through empty lists, since PoCL mishandles an early return. */
  const bool has_sample = get_group_id (0) < n_samples;
  const uint length = has_sample ? count : 0;
  const ulong top = get_sample (survivors, spacing, has_sample ? get_group_id (0) : 0);
  const ulong bottom =
      find_sample_below (survivors, spacing, has_sample ? n_samples : 0, top, &bucket);
  uint above = 0;
  FOR_LIST (survivor, survivors, length, { above += survivor > top; })
  if (above > 0)
    atomic_add (&bucket.above, above);
  barrier (CLK_LOCAL_MEM_FENCE);

  const uint first = bucket.above;
  global ulong *members = survivors + thinning.capacity + first;
  FOR_LIST (survivor, survivors, first < wanted ? length : 0, {
    if (survivor > bottom && survivor <= top)
      members[atomic_inc (&bucket.size)] = survivor;
  })
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const uint size = bucket.size;
  FOR_SHARE (i, size) {
    const ulong survivor = members[i];
    uint rank = first;
    for (uint other = 0; other < size; other++)
      rank += members[other] > survivor;
    write_corner ((global OclCorner *) (header + 1) + rank, survivor);
  }
}
