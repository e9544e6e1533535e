/* What tracking and subpixel refinement share: samples and gradients between the pixels of a gray
 * picture, and a 2x2 system of equations. */
#pragma once

#include "reference/image.h"

#define REF_PIXEL 256

/* In 1/REF_PIXEL of a pixel. */
typedef struct {
  int x, y;
} RefPosition;

bool ref_window_is_inside (const RefImage *gray, RefPosition position);

/* Where the sample in this @column and @row of a window of @size lies. */
RefPosition ref_window_place (RefPosition centre, int size, int column, int row);

/* In 1/32 of a gray level. Outside the picture the gradients are 0. */
int ref_window_value (const RefImage *gray, RefPosition position);
void ref_window_gradients (const RefImage *gray, RefPosition position, int64_t *gx, int64_t *gy);

/* Symmetric. */
typedef struct {
  int64_t xx, xy, yy;
} RefMatrix;

/* Whether both eigenvalues are above @least. */
bool ref_matrix_exceeds (RefMatrix matrix, float least);
/* The step in pixels for which matrix * step = (x, y), each part cut to @limit pixels. */
RefPosition ref_matrix_solve (RefMatrix matrix, int64_t x, int64_t y, int limit);
/* The same for @matrix times @factor. */
RefPosition ref_matrix_solve_scaled (RefMatrix matrix, float factor, int64_t x, int64_t y,
                                     int limit);
