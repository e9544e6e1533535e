#include "opencl/geometry/math/sort.h"

#define MAX_DIGIT_BITS 11

void
ocl_counts_to_starts (guint32 *counts, guint32 size)
{
  for (guint32 i = 0, total = 0; i < size; i++) {
    guint32 count = counts[i];
    counts[i] = total;
    total += count;
  }
}

guint64 *
ocl_radix_sort (guint64 *numbers, guint64 *spare, gsize count, int first_bit, int bits)
{
  int widest = CLAMP ((int) g_bit_storage (count), 4, MAX_DIGIT_BITS);
  int passes = (bits + widest - 1) / widest, digit_bits = (bits + passes - 1) / passes;
  guint32 mask = (1U << digit_bits) - 1;
  guint32 tables[2][1 << MAX_DIGIT_BITS];
  guint32 *starts = tables[0], *next_counts = tables[1];

  memset (starts, 0, (mask + 1) * sizeof (guint32));
  for (gsize i = 0; i < count; i++)
    starts[numbers[i] >> first_bit & mask]++;

  for (int shift = first_bit; shift < first_bit + bits; shift += digit_bits) {
    ocl_counts_to_starts (starts, mask + 1);
    memset (next_counts, 0, (mask + 1) * sizeof (guint32));
    for (gsize i = 0; i < count; i++) {
      guint64 rest = numbers[i] >> shift;
      spare[starts[rest & mask]++] = numbers[i];
      next_counts[rest >> digit_bits & mask]++;
    }

    guint64 *sorted = spare;
    spare = numbers;
    numbers = sorted;
    guint32 *counted = next_counts;
    next_counts = starts;
    starts = counted;
  }
  return numbers;
}
