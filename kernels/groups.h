/* What the items of a group of GROUP_SIZE need to share work. */
#pragma once

#include "kernels/common.h"

/* A CPU's groups are one item, whose code is in vectors already. The hint says so. Without it,
 * Intel's CPU compiler tries to vectorise the kernel again, and may crash. */
#if CPU_SHAPES
#define GROUP_KERNEL                                                                               \
  kernel __attribute__ ((reqd_work_group_size (1, 1, 1), vec_type_hint (float16))) void
#define ITEM_KERNEL GROUP_KERNEL
#else
/* It finds its work by get_group_id(). opencl/runtime/kernel.h says why that matters. */
#define GROUP_KERNEL kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
/* It finds its work by get_global_id(), and its items share nothing. */
#define ITEM_KERNEL kernel void
#endif

/* Deals the numbers from 0 up to @count out to the items. */
#define FOR_SHARE(i, count) for (int i = get_local_id (0); i < (int) (count); i += GROUP_SIZE)

/* A GPU's item starts so many loads before it waits for the first. */
#define BATCH (CPU_SHAPES ? 1 : 8)

/* Runs @statement for each @number in this item's share of a list of ulong. */
#define FOR_LIST(number, list, count, statement)                                                   \
  for (uint start = get_local_id (0); start < (count); start += BATCH * GROUP_SIZE) {              \
    ulong batch[BATCH];                                                                            \
    UNROLL                                                                                         \
    for (int i = 0; i < BATCH; i++)                                                                \
      batch[i] = (list)[min (start + i * GROUP_SIZE, (count) -1)];                                 \
    UNROLL                                                                                         \
    for (int i = 0; i < BATCH; i++) {                                                              \
      const ulong number = batch[i];                                                               \
      if (start + i * GROUP_SIZE < (count))                                                        \
        statement;                                                                                 \
    }                                                                                              \
  }

/* Adds one to a counter in local memory, and returns its old value. An item that is alone in its
 * group saves the cost of an atomic operation. */
INLINE uint
count_one (local uint *counter)
{
  return GROUP_SIZE == 1 ? (*counter)++ : atomic_inc (counter);
}
