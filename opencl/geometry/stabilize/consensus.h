/* The homography that most of a picture's points agree on. Unlike a plain RANSAC fit, it changes
 * little when the points change little: where no homography fits well, as with parallax, it gives a
 * compromise and does not jump from one plane to another. Each jump would be new shake. */
#pragma once

#include "opencl/geometry/math/matrix.h"

#include <math.h>

#define OCL_MIN_CONSENSUS 8

/* Where a point was and where it is. */
typedef struct {
  OclPoint from, to;
} OclStep;

typedef struct {
  gboolean found;
  OclMatrix matrix;
  guint inliers; /* The steps that it misses by less than a unit. */
} OclConsensus;

/* The length that tolerances count in: a pixel, or more in a large picture. */
static inline double
ocl_get_unit (int width, int height)
{
  return MAX (1, sqrt ((double) width * height) / 400);
}

static inline double
ocl_get_length (OclPoint vector)
{
  return sqrt (vector.x * vector.x + vector.y * vector.y);
}

/* From where @matrix takes the step's start to its end. */
static inline OclPoint
ocl_step_get_residual (const OclStep *step, const OclMatrix *matrix)
{
  OclPoint expected = ocl_matrix_apply (matrix, step->from);
  return (OclPoint){ step->to.x - expected.x, step->to.y - expected.y };
}

/* Geman and McClure's weight: 1 for no error, and 1/4 at @scale. */
static inline double
ocl_weigh_error (double error, double scale)
{
  double root = scale * scale / (scale * scale + error * error);
  return root * root;
}

/* The weight of a new value in a running mean that forgets in about @memory seconds. */
static inline double
ocl_get_rate (double interval, double memory)
{
  return 1 - exp (-interval / memory);
}

/* The length, from 1/128 to 128 pixels, that @share of the @votes lie below. NULL is a vote each.
 */
double ocl_find_quantile (const double *lengths, const double *votes, guint count, double share);

/* Each step has a vote above 0 and up to 1, or 1 if @votes is NULL. */
OclConsensus ocl_find_consensus (const OclStep *steps, const double *votes, guint count, int width,
                                 int height);
