#include "opencl/geometry/keypoints/marks.h"

#include <math.h>

#define DIGIT_WIDTH 4
#define DIGIT_HEIGHT 8
#define DIGIT_PITCH 7

/* An edge is drawn in pieces, so that those in view remain when its ends are far outside. */
#define PIECES_OF_AN_EDGE 16

void
ocl_marks_add_line (GArray *marks, float x, float y, float line_x, float line_y, int color)
{
  OclMark mark = { x, y, line_x, line_y, OCL_NO_RING, color };
  g_array_append_val (marks, mark);
}

/* Digits are drawn as on a seven-segment display, which needs no font. */
static void
add_digit (GArray *marks, float x, float y, int digit, float scale, int color)
{
  enum { W = DIGIT_WIDTH, H = DIGIT_HEIGHT / 2 };
  /* The segments run clockwise from the top, and the middle one is last. */
  static const float segments[][4] = { { 0, 0, W, 0 },     { W, 0, 0, H }, { W, H, 0, H },
                                       { 0, 2 * H, W, 0 }, { 0, H, 0, H }, { 0, 0, 0, H },
                                       { 0, H, W, 0 } };
  static const guint8 lit[] = { 0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f };

  for (gsize i = 0; i < G_N_ELEMENTS (segments); i++) {
    if (!(lit[digit] & (1U << i)))
      continue;

    float left = x + scale * segments[i][0], top = y + scale * segments[i][1];
    float across = scale * segments[i][2], down = scale * segments[i][3];
    if (scale > 1)
      ocl_marks_add_thick_line (marks, (OclPoint){ left, top },
                                (OclPoint){ left + across, top + down }, color);
    else
      ocl_marks_add_line (marks, left, top, across, down, color);
  }
}

void
ocl_marks_add_number (GArray *marks, float x, float y, guint64 number, int scale, int color)
{
  char digits[24];

  g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, number);
  for (int i = 0; digits[i]; i++)
    add_digit (marks, rintf (x) + (float) (i * DIGIT_PITCH * scale), rintf (y), digits[i] - '0',
               (float) scale, color);
}

static double
get_depth (const OclMatrix *homography, OclPoint p)
{
  return homography->m[6] * p.x + homography->m[7] * p.y + homography->m[8];
}

void
ocl_marks_add_thick_line (GArray *marks, OclPoint start, OclPoint end, int color)
{
  float x = rintf ((float) start.x), y = rintf ((float) start.y);
  float across = rintf ((float) end.x) - x, down = rintf ((float) end.y) - y;
  gboolean is_steep = fabsf (down) > fabsf (across);

  for (int side = -1; side <= 1; side++)
    ocl_marks_add_line (marks, x + (float) (is_steep ? side : 0), y + (float) (is_steep ? 0 : side),
                        across, down, color);
}

void
ocl_marks_add_outline (GArray *marks, const OclMatrix *homography, int width, int height, int color)
{
  double right = width - 1, bottom = height - 1;
  const OclPoint corners[] = { { 0, 0 }, { right, 0 }, { right, bottom }, { 0, bottom }, { 0, 0 } };
  double centre_depth = get_depth (homography, (OclPoint){ right / 2, bottom / 2 });

  for (int edge = 0; edge < 4; edge++) {
    OclPoint from = corners[edge], step = { (corners[edge + 1].x - from.x) / PIECES_OF_AN_EDGE,
                                            (corners[edge + 1].y - from.y) / PIECES_OF_AN_EDGE };
    for (int i = 0; i < PIECES_OF_AN_EDGE; i++) {
      OclPoint start = { from.x + i * step.x, from.y + i * step.y };
      OclPoint end = { start.x + step.x, start.y + step.y };
      /* What lies beyond the horizon would be drawn mirrored. */
      if (get_depth (homography, start) * centre_depth > 0 &&
          get_depth (homography, end) * centre_depth > 0)
        ocl_marks_add_thick_line (marks, ocl_matrix_apply (homography, start),
                                  ocl_matrix_apply (homography, end), color);
    }
  }
}
