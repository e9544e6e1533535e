#include "reference/subpixel.h"

#include <math.h>
#include <stdlib.h>

#define RADIUS 5
#define MAX_STEPS 20
#define LAST_STEP 2
#define MAX_MOVE (4 * REF_PIXEL)

/* Returns false where the gradients do not fix a point. */
static bool
find_step (const RefImage *gray, RefPosition centre, RefPosition *step)
{
  RefMatrix gradients = { 0 };
  int64_t x = 0, y = 0;

  for (int py = -RADIUS; py <= RADIUS; py++) {
    for (int px = -RADIUS; px <= RADIUS; px++) {
      RefPosition position = { centre.x + px * REF_PIXEL, centre.y + py * REF_PIXEL };
      int weight = (RADIUS + 1 - abs (px)) * (RADIUS + 1 - abs (py));
      int64_t gx, gy;

      ref_window_gradients (gray, position, &gx, &gy);
      gx = (int64_t) floor ((double) gx / 8 + 0.5);
      gy = (int64_t) floor ((double) gy / 8 + 0.5);
      gradients.xx += weight * gx * gx;
      gradients.xy += weight * gx * gy;
      gradients.yy += weight * gy * gy;
      x += weight * gx * (gx * px + gy * py);
      y += weight * gy * (gx * px + gy * py);
    }
  }

  if (!ref_matrix_exceeds (gradients, ((float) gradients.xx + (float) gradients.yy) / 64))
    return false;
  *step = ref_matrix_solve (gradients, x, y, 2 * RADIUS + 1);
  return true;
}

RefPosition
ref_subpixel_refine (const RefImage *gray, RefPosition start)
{
  RefPosition centre = start, step;

  for (int i = 0; i < MAX_STEPS && find_step (gray, centre, &step); i++) {
    centre.x += step.x;
    centre.y += step.y;
    if (abs (centre.x - start.x) > MAX_MOVE || abs (centre.y - start.y) > MAX_MOVE ||
        !ref_window_is_inside (gray, centre))
      break;
    if (abs (step.x) <= LAST_STEP && abs (step.y) <= LAST_STEP)
      return centre;
  }
  return start;
}
