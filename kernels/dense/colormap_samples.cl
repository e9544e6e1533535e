/* Samples a map of float32, so that the host can choose the range of its colours. */

#include "kernels/groups.h"
#include "kernels/image.h"

/* An item has one cell of a grid of @n_cells a side. It gives the cell's first known value, or for
 * pairs the square of its length; or NaN. So a map that is mostly unknown has samples too. */
ITEM_KERNEL
sample_map (IMAGE_ARGS (map), int n_channels, int step, int n_cells, global float *samples)
{
  const Image map = IMAGE (map);
  const int column = get_global_id (0), row = get_global_id (1), plane = n_channels - step;

  for (int y = row * map.height / n_cells; y < (row + 1) * map.height / n_cells; y++) {
    global const float *first = (global const float *) (map.planes[0] + (long) y * map.strides[0]);
    global const float *second =
        (global const float *) (map.planes[plane] + (long) y * map.strides[plane]) + step - 1;

    for (int x = column * map.width / n_cells; x < (column + 1) * map.width / n_cells; x++) {
      const float a = first[x * step], b = second[x * step],
                  value = n_channels == 1 ? a : a * a + b * b;
      if (fabs (value) <= FLT_MAX) {
        samples[row * n_cells + column] = value;
        return;
      }
    }
  }
  samples[row * n_cells + column] = NAN;
}
