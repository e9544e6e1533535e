/* What RANSAC needs to know of a motion model: how to solve it from a few pairs of points, how far
 * other pairs are from it, and how to refine it. Coordinates are scaled to about 1.
 *
 * The loops over all pairs take four at a time, in the compiler's portable vectors. Their sums are
 * taken in a fixed order, so every processor gives the same result. */
#pragma once

#include "opencl/geometry/fit/motion.h"
#include "opencl/geometry/math/leastsquares.h"

#define OCL_LANES 4
#define OCL_MAX_SAMPLE 7
#define OCL_MAX_SOLUTIONS 10

typedef float OclLanes __attribute__ ((vector_size (4 * OCL_LANES), aligned (4)));
/* The result of comparing lanes: -1 where the comparison holds, and 0 elsewhere. */
typedef gint32 OclLaneMask __attribute__ ((vector_size (4 * OCL_LANES)));

static inline OclLanes
ocl_lanes_splat (double value)
{
  float rounded = (float) value;
  return (OclLanes){ rounded, rounded, rounded, rounded };
}

static inline void
ocl_lanes_splat_matrix (OclMatrix matrix, OclLanes lanes[9])
{
  for (int i = 0; i < 9; i++)
    lanes[i] = ocl_lanes_splat (matrix.m[i]);
}

/* @value where @mask is set, and 0 elsewhere. */
static inline OclLanes
ocl_lanes_keep (OclLaneMask mask, OclLanes value)
{
  return (OclLanes) (mask & (OclLaneMask) value);
}

static inline OclLanes
ocl_lanes_select (OclLaneMask mask, OclLanes where_set, OclLanes elsewhere)
{
  return (OclLanes) ((mask & (OclLaneMask) where_set) | (~mask & (OclLaneMask) elsewhere));
}

static inline double
ocl_lanes_sum (OclLanes lanes)
{
  return (double) lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

typedef struct {
  OclPoint from, to;
} OclPair;

/* OCL_LANES pairs, each from (x, y) to (u, v). */
typedef struct {
  OclLanes x, y, u, v;
} OclPairGroup;

/* How a model's matrix changes with each of its @size unknowns. */
typedef struct {
  int size;
  OclMatrix by[OCL_MAX_UNKNOWNS];
} OclTangents;

/* These use only the matrix, the rotation and the translation of an OclMotion. */
typedef struct {
  int sample_size;
  /* The fewest samples to draw. Where nearly all pairs are inliers one clean sample would seem to
   * do, but it may fit a slow subject and the background both loosely. */
  int min_samples;
  /* The most to draw, which bounds the time spent on pairs that fit no model. */
  int max_samples;
  /* 2 if an error is the distance from a point, and 1 if it is the distance from a line. */
  int error_dimensions;

  /* Finds the models that fit a sample exactly, and returns their number. */
  int (*solve) (const OclPair *sample, OclMotion models[OCL_MAX_SOLUTIONS]);
  /* The pairs' squared errors, which may be infinite or NaN. */
  void (*measure) (const OclMotion *model, const OclPairGroup *groups, guint n_groups,
                   OclLanes *errors);

  void (*parametrize) (const OclMotion *model, OclTangents *tangents);
  /* Adds to the matrix and the vector, which are zeros, for the least weighted sum of squared
   * errors. */
  void (*linearize) (const OclMotion *model, const OclPairGroup *groups, const OclLanes *weights,
                     guint n_groups, const OclTangents *tangents, OclLinearSystem *system);
  void (*advance) (OclMotion *model, const OclTangents *tangents, const double *step);
} OclEstimator;

extern const OclEstimator ocl_translation_estimator, ocl_similarity_estimator, ocl_affine_estimator,
    ocl_homography_estimator, ocl_fundamental_estimator;
/* These two work on rays. The first is for a camera that only turns, and its matrix is the
 * rotation. */
extern const OclEstimator ocl_rotation_estimator, ocl_essential_estimator;

/* The advance of a model whose matrix is linear in its unknowns. */
void ocl_estimator_advance_linearly (OclMotion *model, const OclTangents *tangents,
                                     const double *step);
/* Sets an essential model from its rotation and its unit translation. */
void ocl_essential_set_pose (OclMotion *model, OclMatrix rotation, OclVector translation);

static inline OclVector
ocl_point_to_vector (OclPoint point)
{
  return (OclVector){ point.x, point.y, 1 };
}
