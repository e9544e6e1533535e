#include "reference/components.h"

#include <math.h>
#include <stdlib.h>

void
ref_components (const RefImage *image, int tolerance, int invalid, uint32_t *labels,
                uint32_t *sizes)
{
  static const int steps[4][2] = { { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } };
  int width = image->width, count = width * image->height;
  RefRect whole = { 0, 0, width, image->height };
  int *reached = ref_allocate (count, sizeof *reached);

  for (int i = 0; i < count; i++) {
    labels[i] = REF_NO_COMPONENT;
    sizes[i] = 0;
  }

  for (int first = 0; first < count; first++) {
    if (labels[first] != REF_NO_COMPONENT ||
        ref_image_get (image, 0, first % width, first / width) == invalid)
      continue;

    labels[first] = first;
    reached[sizes[first]++] = first;
    for (uint32_t i = 0; i < sizes[first]; i++) {
      double value = ref_image_get (image, 0, reached[i] % width, reached[i] / width);
      for (int k = 0; k < 4; k++) {
        int x = reached[i] % width + steps[k][0], y = reached[i] / width + steps[k][1];
        if (!ref_rect_contains (whole, x, y) || labels[y * width + x] != REF_NO_COMPONENT)
          continue;
        double other = ref_image_get (image, 0, x, y);
        if (other != invalid && fabs (other - value) <= tolerance) {
          labels[y * width + x] = first;
          reached[sizes[first]++] = y * width + x;
        }
      }
    }
  }
  free (reached);
}
