/* Finds the least and the greatest of a plane of 16-bit samples. An item takes one row. */

#include "kernels/common.h"

/* @extremes starts as zeros. It gets the complement of the least sample, and the greatest. */
kernel void
find_extremes (PLANE_ARGS (picture), int high_byte, global uint *extremes)
{
  if (get_global_id (0) >= picture.height)
    return;

  global const uchar *row = PLANE_ROW (picture, get_global_id (0));
  uint least = USHRT_MAX, greatest = 0;
  for (int x = 0; x < picture.width; x++) {
    const uint sample = row[2 * x + high_byte] << 8 | row[2 * x + !high_byte];
    least = min (least, sample);
    greatest = max (greatest, sample);
  }
  atomic_max (&extremes[0], USHRT_MAX - least);
  atomic_max (&extremes[1], greatest);
}
