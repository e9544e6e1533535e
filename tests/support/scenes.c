#include "tests/support/scenes.h"

#include "tests/support/fixture.h"

#include <math.h>

static SupportPoint
turn (SupportPoint point, double degrees, const RefImage *picture)
{
  double cx = (picture->width - 1) / 2.0, cy = (picture->height - 1) / 2.0;
  double c = cos (degrees * G_PI / 180), s = sin (degrees * G_PI / 180);

  return (SupportPoint){ cx + c * (point.x - cx) - s * (point.y - cy),
                         cy + s * (point.x - cx) + c * (point.y - cy) };
}

SupportPoint
support_move_point (SupportPoint point, SupportMotion motion, const RefImage *picture)
{
  SupportPoint turned = turn (point, motion.degrees, picture);
  return (SupportPoint){ turned.x + motion.dx, turned.y + motion.dy };
}

static SupportPoint
move_back (SupportPoint point, SupportMotion motion, const RefImage *picture)
{
  return turn ((SupportPoint){ point.x - motion.dx, point.y - motion.dy }, -motion.degrees,
               picture);
}

static double
get_reflected (const RefImage *picture, int x, int y)
{
  return ref_image_get (picture, 0, ref_border_index (x, picture->width, REF_BORDER_REFLECT_101),
                        ref_border_index (y, picture->height, REF_BORDER_REFLECT_101));
}

static double
interpolate (const RefImage *picture, SupportPoint point)
{
  int x = (int) floor (point.x), y = (int) floor (point.y);
  double fx = point.x - x, fy = point.y - y;

  return (get_reflected (picture, x, y) * (1 - fx) + get_reflected (picture, x + 1, y) * fx) *
             (1 - fy) +
         (get_reflected (picture, x, y + 1) * (1 - fx) +
          get_reflected (picture, x + 1, y + 1) * fx) *
             fy;
}

RefImage *
support_move_picture (const RefImage *picture, SupportMotion motion)
{
  RefImage *moved = ref_image_new_gray (picture->width, picture->height);

  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++)
      ref_image_set (moved, 0, x, y,
                     interpolate (picture, move_back ((SupportPoint){ x, y }, motion, picture)));
  }
  return moved;
}

void
support_fill_rect (RefImage *picture, RefRect rect, int level)
{
  for (int y = MAX (rect.y, 0); y < MIN (rect.y + rect.height, picture->height); y++) {
    for (int x = MAX (rect.x, 0); x < MIN (rect.x + rect.width, picture->width); x++)
      ref_image_set (picture, 0, x, y, level);
  }
}

RefImage *
support_random_scene (int width, int height)
{
  g_autoptr (RefImage) sharp = ref_image_new_gray (width, height);

  /* The large ones come first, and give the upper levels of a pyramid something to follow. */
  for (int side = 64; side >= 8; side /= 2) {
    for (int i = 0; i < 2 + 2 * (width + side) * (height + side) / (side * side); i++) {
      RefRect rect;
      rect.x = support_random_int (-side, width);
      rect.y = support_random_int (-side, height);
      rect.width = support_random_int (side / 4, side);
      rect.height = support_random_int (side / 4, side);
      support_fill_rect (sharp, rect, support_random_int (0, 255));
    }
  }
  return support_move_picture (sharp, (SupportMotion){ 0, 0.5, 0.5 });
}

RefImage *
support_chessboard (int width, int height, int square, SupportMotion motion)
{
  const int fine = 8;
  RefImage *board = ref_image_new_gray (width, height);

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      int white = 0;
      for (int j = 0; j < fine; j++) {
        for (int i = 0; i < fine; i++) {
          SupportPoint point = { x - 0.5 + (i + 0.5) / fine, y - 0.5 + (j + 0.5) / fine };
          point = move_back (point, motion, board);
          white += (int) (floor (point.x / square) + floor (point.y / square)) & 1;
        }
      }
      ref_image_set (board, 0, x, y, 30 + 190.0 * white / (fine * fine));
    }
  }
  return board;
}

double
support_chessboard_error (SupportPoint point, int square, SupportMotion motion,
                          const RefImage *board)
{
  point = move_back (point, motion, board);
  return hypot (remainder (point.x, square), remainder (point.y, square));
}

static int
compare_doubles (gconstpointer first, gconstpointer second)
{
  double a = *(const double *) first, b = *(const double *) second;
  return (a > b) - (a < b);
}

double
support_median (GArray *values)
{
  fail_unless (values->len > 0, "There is nothing to take the median of");
  g_array_sort (values, compare_doubles);
  return g_array_index (values, double, values->len / 2);
}
