/* What the items of a group of GROUP_SIZE need to share work. */
#pragma once

#include "common.h"

/* A CPU's groups are one item, whose code is in vectors already. The hint says so. Without it,
 * Intel's CPU compiler tries to vectorise the kernel again, and may crash. */
#if CPU_SHAPES
#define GROUP_KERNEL                                                                               \
  kernel __attribute__ ((reqd_work_group_size (1, 1, 1), vec_type_hint (float16))) void
#else
#define GROUP_KERNEL kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
#endif

/* Deals the numbers from 0 up to @count out to the items. */
#define FOR_SHARE(i, count) for (int i = get_local_id (0); i < (int) (count); i += GROUP_SIZE)

/* Adds one to a counter in local memory, and returns its old value. An item that is alone in its
 * group saves the cost of an atomic operation. */
INLINE uint
count_one (local uint *counter)
{
  return GROUP_SIZE == 1 ? (*counter)++ : atomic_inc (counter);
}
