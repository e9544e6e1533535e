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

static void
add_sighting (const OclSighting *sighting, OclVector view, double squared_width,
              OclLinearSystem *restrict system)
{
  double x = view.x, y = view.y, q = view.z;
  const OclVector slopes[UNKNOWNS] = {
    { -x * y, -1 - y * y, -q * y },
    { 1 + x * x, x * y, q * x },
    { -y, x, 0 },
    { q, 0, 0 },
    { 0, q, 0 },
    { -q * x, -q * y, -q * q },
  };
  OclVector error = ocl_vector_add (sighting->view, -1, view);
  double squared = ocl_vector_dot (error, ocl_vector_transform (sighting->information, error));
  double root = 1 / (1 + squared / squared_width);

#pragma GCC unroll 6
  for (int i = 0; i < UNKNOWNS; i++) {
    OclVector weighted =
        ocl_vector_scale (ocl_vector_transform (sighting->information, slopes[i]), root * root);

    system->vector[i] += ocl_vector_dot (weighted, error);
#pragma GCC unroll 6
    for (int j = 0; j <= i; j++)
      system->matrix[i * UNKNOWNS + j] += ocl_vector_dot (weighted, slopes[j]);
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
