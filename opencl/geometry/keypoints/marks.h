/* Breaks what the overlay shows into rings and lines. The functions append to a GArray of OclMark.
 */
#pragma once

#include "opencl/geometry/math/matrix.h"

#define OCL_MAX_RADIUS 1024
#define OCL_NO_RING (-1)

/* A ring around (x, y), and a line from there to (x + line_x, y + line_y). */
typedef struct {
  float x, y, line_x, line_y;
  int radius; /* Up to OCL_MAX_RADIUS, or OCL_NO_RING. */
  int color;  /* An index into a palette. */
} OclMark;

void ocl_marks_add_line (GArray *marks, float x, float y, float line_x, float line_y, int color);
/* Three pixels wide, to stand out among the keypoints. */
void ocl_marks_add_thick_line (GArray *marks, OclPoint start, OclPoint end, int color);
/* The digits of @number, with their top left corner at (x, y). They are 8 * @scale pixels high. */
void ocl_marks_add_number (GArray *marks, float x, float y, guint64 number, int scale, int color);
/* The edges of a picture of this size, as the @homography shows them. */
void ocl_marks_add_outline (GArray *marks, const OclMatrix *homography, int width, int height,
                            int color);
