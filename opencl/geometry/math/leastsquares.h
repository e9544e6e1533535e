/* Levenberg-Marquardt, for any problem with a few unknowns.
 *
 * A problem's state need not be a list of numbers: it may hold a rotation, and only its steps are
 * vectors. A robust loss belongs in the cost, and its weights in the linear system. */
#pragma once

#include "opencl/geometry/math/algebra.h"

/* The step of Gauss-Newton solves matrix * step = vector. With the residuals r, their derivatives J
 * and their weights W, the matrix is J'WJ and the vector is -J'Wr. */
typedef struct {
  int size;
  double matrix[OCL_MAX_UNKNOWNS * OCL_MAX_UNKNOWNS]; /* The lower triangle, in rows of @size. */
  double vector[OCL_MAX_UNKNOWNS];
} OclLinearSystem;

typedef struct {
  gsize state_size;
  /* The cost, which is infinite or NaN for a state that is not allowed. */
  double (*evaluate) (const void *state, void *data);
  /* Fills @system, which is zeros. @state is always the last one that was evaluated, so this may
   * use residuals and weights that evaluate() left in @data. */
  void (*linearize) (const void *state, void *data, OclLinearSystem *system);
  /* Moves a copy of the state that was last linearised. */
  void (*advance) (void *state, void *data, const double *step);
} OclProblem;

/* Improves @state until a step changes the cost by at most @least_gain, or @max_steps have been
 * tried. Returns its cost. The last call of evaluate() is for the state that is returned. */
double ocl_minimize (const OclProblem *problem, void *data, int max_steps, double least_gain,
                     void *state);
