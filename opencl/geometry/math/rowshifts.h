/* A shift for each row of a picture, as a rolling shutter causes. It is given at evenly spaced
 * knots from the picture's top edge to its bottom edge, and is linear between them. */
#pragma once

#include "opencl/geometry/math/matrix.h"

#include <math.h>

#define OCL_ROW_KNOTS 16

typedef struct {
  OclPoint knots[OCL_ROW_KNOTS];
} OclRowShifts;

/* The knot above row @y of @height rows. *@fraction is the share of the way to the next knot. */
static inline int
ocl_row_shifts_locate (double y, int height, double *fraction)
{
  double place = (y + 0.5) * (OCL_ROW_KNOTS - 1) / height;

  place = place > 0 ? MIN (place, OCL_ROW_KNOTS - 1) : 0;
  int knot = MIN ((int) place, OCL_ROW_KNOTS - 2);
  *fraction = place - knot;
  return knot;
}

/* Rows outside the picture have the shift of its edge. */
static inline OclPoint
ocl_row_shifts_get (const OclRowShifts *shifts, double y, int height)
{
  double t;
  const OclPoint *above = &shifts->knots[ocl_row_shifts_locate (y, height, &t)], *below = above + 1;

  return (OclPoint){ above->x + t * (below->x - above->x), above->y + t * (below->y - above->y) };
}

/* The largest shift along each axis. */
static inline OclPoint
ocl_row_shifts_get_reach (const OclRowShifts *shifts)
{
  OclPoint reach = { 0, 0 };

  for (int k = 0; k < OCL_ROW_KNOTS; k++)
    reach = (OclPoint){ MAX (reach.x, fabs (shifts->knots[k].x)),
                        MAX (reach.y, fabs (shifts->knots[k].y)) };
  return reach;
}
