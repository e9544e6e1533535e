#include "opencl/geometry/math/pose.h"

#include "opencl/geometry/math/leastsquares.h"

/* A turn about the camera's centre, and then a shift. */
#define UNKNOWNS 6

typedef struct {
  const OclSighting *sightings;
  guint count;
  double squared_width;
} Fit;

double
ocl_sighting_measure (const OclSighting *sighting, const OclRigid *pose)
{
  OclVector view;

  if (!ocl_pose_project (pose, sighting->point, sighting->scale, &view))
    return INFINITY;

  OclVector error = ocl_vector_add (sighting->view, -1, view);
  return ocl_vector_dot (error, ocl_vector_transform (sighting->information, error));
}

static double
evaluate (const void *pose, void *data)
{
  const Fit *fit = data;
  double cost = 0;

  for (guint i = 0; i < fit->count; i++) {
    double error = ocl_sighting_measure (&fit->sightings[i], pose);

    cost += isfinite (error) ? error / (1 + error / fit->squared_width) : fit->squared_width;
  }
  return cost;
}

/* The compiler makes vectors of the loops over the unknowns, which it does only for pairs. So this
 * also fills a few places above the matrix's diagonal. */
static void
add_sighting (const OclSighting *sighting, OclVector view, double squared_width,
              OclLinearSystem *restrict system)
{
  const double x = view.x, y = view.y, q = view.z;
  const double of_x[UNKNOWNS] = { -x * y, 1 + x * x, -y, q, 0, -q * x };
  const double of_y[UNKNOWNS] = { -1 - y * y, x * y, x, 0, q, -q * y };
  const double of_q[UNKNOWNS] = { -q * y, q * x, 0, 0, 0, -q * q };
  const double *m = sighting->information.m;
  OclVector error = ocl_vector_add (sighting->view, -1, view);
  OclVector pull = ocl_vector_transform (sighting->information, error);
  double root = squared_width == INFINITY
                    ? 1
                    : squared_width / (squared_width + ocl_vector_dot (error, pull));
  double weight = root * root, by_x[UNKNOWNS], by_y[UNKNOWNS], by_q[UNKNOWNS];

  for (int i = 0; i < UNKNOWNS; i++) {
    by_x[i] = weight * (m[0] * of_x[i] + m[1] * of_y[i] + m[2] * of_q[i]);
    by_y[i] = weight * (m[3] * of_x[i] + m[4] * of_y[i] + m[5] * of_q[i]);
    by_q[i] = weight * (m[6] * of_x[i] + m[7] * of_y[i] + m[8] * of_q[i]);
    system->vector[i] += by_x[i] * error.x + by_y[i] * error.y + by_q[i] * error.z;
  }
#pragma GCC unroll 6
  for (int i = 0; i < UNKNOWNS; i++) {
#pragma GCC unroll 6
    for (int j = 0; j <= (i | 1); j++)
      system->matrix[i * UNKNOWNS + j] += of_x[i] * by_x[j] + of_y[i] * by_y[j] + of_q[i] * by_q[j];
  }
}

static void
linearize (const void *pose, void *data, OclLinearSystem *system)
{
  const Fit *fit = data;

  system->size = UNKNOWNS;
  for (guint i = 0; i < fit->count; i++) {
    const OclSighting *sighting = &fit->sightings[i];
    OclVector view;

    if (ocl_pose_project (pose, sighting->point, sighting->scale, &view))
      add_sighting (sighting, view, fit->squared_width, system);
  }
}

static void
advance (void *state, void *data, const double *step)
{
  OclRigid *pose = state;
  OclRigid change = { ocl_matrix_from_turn ((OclVector){ step[0], step[1], step[2] }),
                      { step[3], step[4], step[5] } };

  *pose = ocl_rigid_multiply (change, *pose);
}

double
ocl_pose_refine (const OclSighting *sightings, guint count, double width, int max_steps,
                 double least_gain, OclRigid *pose)
{
  static const OclProblem problem = { sizeof (OclRigid), evaluate, linearize, advance };
  Fit fit = { sightings, count, width * width };

  return ocl_minimize (&problem, &fit, max_steps, least_gain, pose);
}
