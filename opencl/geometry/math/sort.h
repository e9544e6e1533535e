/* Sorts 64-bit numbers in linear time. */
#pragma once

#include <glib.h>

/* Sorts @numbers into rising order by the @bits from @first_bit up, above which they are zero. The
 * sort is stable. @spare is as long as @numbers; whichever of the two is returned holds the result.
 */
guint64 *ocl_radix_sort (guint64 *numbers, guint64 *spare, gsize count, int first_bit, int bits);

/* Replaces each of the @size @counts with the sum of those before it. */
void ocl_counts_to_starts (guint32 *counts, guint32 size);
