#include "reference/window.h"

#include <math.h>

static int
floor_divide (int number, int divisor)
{
  return (int) floor ((double) number / divisor);
}

bool
ref_window_is_inside (const RefImage *gray, RefPosition position)
{
  return position.x >= 0 && position.x <= (gray->width - 1) * REF_PIXEL && position.y >= 0 &&
         position.y <= (gray->height - 1) * REF_PIXEL;
}

RefPosition
ref_window_place (RefPosition centre, int size, int column, int row)
{
  int half = (size - 1) * REF_PIXEL / 2;
  return (RefPosition){ centre.x - half + column * REF_PIXEL, centre.y - half + row * REF_PIXEL };
}

static int
get_pixel (const RefImage *gray, int x, int y)
{
  return (int) ref_image_get (gray, 0, ref_border_index (x, gray->width, REF_BORDER_REPLICATE),
                              ref_border_index (y, gray->height, REF_BORDER_REPLICATE));
}

int
ref_window_value (const RefImage *gray, RefPosition position)
{
  int x = floor_divide (position.x, REF_PIXEL), fx = position.x - x * REF_PIXEL;
  int y = floor_divide (position.y, REF_PIXEL), fy = position.y - y * REF_PIXEL;
  int upper = get_pixel (gray, x, y) * (REF_PIXEL - fx) + get_pixel (gray, x + 1, y) * fx;
  int lower = get_pixel (gray, x, y + 1) * (REF_PIXEL - fx) + get_pixel (gray, x + 1, y + 1) * fx;

  return upper * (REF_PIXEL - fy) / 2048 + lower * fy / 2048;
}

void
ref_window_gradients (const RefImage *gray, RefPosition position, int64_t *gx, int64_t *gy)
{
  static const int smoothing[] = { 3, 10, 3 }, derivative[] = { -1, 0, 1 };
  int sum_x = 0, sum_y = 0;

  for (int row = 0; row < 3 && ref_window_is_inside (gray, position); row++) {
    for (int column = 0; column < 3; column++) {
      int value = ref_window_value (gray, ref_window_place (position, 3, column, row)) / 4;
      sum_x += derivative[column] * smoothing[row] * value;
      sum_y += smoothing[column] * derivative[row] * value;
    }
  }
  *gx = floor_divide (sum_x + 4, 8);
  *gy = floor_divide (sum_y + 4, 8);
}

bool
ref_matrix_exceeds (RefMatrix matrix, float least)
{
  float xx = (float) matrix.xx, xy = (float) matrix.xy, yy = (float) matrix.yy;
  return xx > least && (xx - least) * (yy - least) > xy * xy;
}

static int
round_within (float value, int limit)
{
  return (int) rintf (fminf (fmaxf (value, (float) -limit), (float) limit));
}

RefPosition
ref_matrix_solve_scaled (RefMatrix matrix, float factor, int64_t x, int64_t y, int limit)
{
  float xx = (float) matrix.xx * factor, xy = (float) matrix.xy * factor,
        yy = (float) matrix.yy * factor;
  float scale = REF_PIXEL / (xx * yy - xy * xy);
  int step_x = round_within ((yy * (float) x - xy * (float) y) * scale, limit * REF_PIXEL);
  int step_y = round_within ((xx * (float) y - xy * (float) x) * scale, limit * REF_PIXEL);

  return (RefPosition){ step_x, step_y };
}

RefPosition
ref_matrix_solve (RefMatrix matrix, int64_t x, int64_t y, int limit)
{
  return ref_matrix_solve_scaled (matrix, 1, x, y, limit);
}
