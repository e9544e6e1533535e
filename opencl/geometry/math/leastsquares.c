#include "opencl/geometry/math/leastsquares.h"

#include <string.h>

/* It keeps the steps finite along directions that the residuals do not determine. */
#define LEAST_DAMPING 1e-6
/* Less than this would hardly shorten a step that went too far. */
#define RETRY_DAMPING 1e-2
#define DAMPING_FACTOR 10

static gboolean
find_step (const OclLinearSystem *system, double damping, double step[OCL_MAX_UNKNOWNS])
{
  OclLinearSystem damped = *system;

  for (int i = 0; i < damped.size; i++)
    damped.matrix[i * damped.size + i] *= 1 + damping;
  memcpy (step, system->vector, sizeof system->vector);
  return ocl_solve_cholesky (damped.matrix, step, damped.size);
}

double
ocl_minimize (const OclProblem *problem, void *data, int max_steps, double least_gain, void *state)
{
  void *trial = g_alloca (problem->state_size);
  double cost = problem->evaluate (state, data), damping = LEAST_DAMPING, step[OCL_MAX_UNKNOWNS];
  OclLinearSystem system;
  gboolean rejected = FALSE;

  if (!isfinite (cost))
    return cost;
  for (int i = 0; i < max_steps; i++) {
    if (!rejected) {
      system = (OclLinearSystem){ 0 };
      problem->linearize (state, data, &system);
    }
    if (!find_step (&system, damping, step))
      break;
    memcpy (trial, state, problem->state_size);
    problem->advance (trial, data, step);
    double trial_cost = problem->evaluate (trial, data), gain = cost - trial_cost;

    rejected = !(gain >= -least_gain);
    if (rejected) {
      damping = MAX (damping * DAMPING_FACTOR, RETRY_DAMPING);
      continue;
    }
    memcpy (state, trial, problem->state_size);
    cost = trial_cost;
    if (gain <= least_gain)
      break;
    damping = MAX (damping / DAMPING_FACTOR, LEAST_DAMPING);
  }
  return rejected ? problem->evaluate (state, data) : cost;
}
