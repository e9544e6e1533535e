/* Gray pictures whose corners and motion are known. */
#pragma once

#include "tests/support/images.h"

typedef struct {
  double x, y;
} SupportPoint;

/* A turn about the middle of a picture, and then a shift. */
typedef struct {
  double degrees, dx, dy;
} SupportMotion;

SupportPoint support_move_point (SupportPoint point, SupportMotion motion, const RefImage *picture);
/* Bilinear, with the border reflected. */
RefImage *support_move_picture (const RefImage *picture, SupportMotion motion);

/* Random rectangles on top of each other, slightly out of focus. */
RefImage *support_random_scene (int width, int height);
void support_fill_rect (RefImage *picture, RefRect rect, int level);

/* Before @motion, its corners lie at the multiples of @square. */
RefImage *support_chessboard (int width, int height, int square, SupportMotion motion);
double support_chessboard_error (SupportPoint point, int square, SupportMotion motion,
                                 const RefImage *board);

/* Sorts @values, an array of doubles, and fails the test if there are none. */
double support_median (GArray *values);
