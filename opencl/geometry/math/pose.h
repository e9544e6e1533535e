/* A camera's pose from points of space that it sees.
 *
 * What a camera sees of the point (X, Y, Z) is its view (X / Z, Y / Z, 1 / Z): the ray, and the
 * inverse depth that a stereo camera measures as disparity. */
#pragma once

#include "opencl/geometry/math/rigid.h"

typedef struct {
  /* The point is at @point / @scale, so a scale of 0 puts it infinitely far away. */
  OclVector point;
  double scale;
  OclVector view; /* As measured. */
  /* The inverse of the covariance of the view's error. Its last row and column are 0 if the depth
   * was not measured. */
  OclMatrix information;
} OclSighting;

/* A sighting without a depth, whose error is the distance between rays. */
static inline OclSighting
ocl_sighting_from_ray (OclVector point, OclPoint ray)
{
  return (OclSighting){ point, 1, { ray.x, ray.y, 0 }, { { 1, 0, 0, 0, 1, 0, 0, 0, 0 } } };
}

/* The view of @point / @scale, where X_camera = @pose (X). Fails behind the camera. */
static inline gboolean
ocl_pose_project (const OclRigid *pose, OclVector point, double scale, OclVector *view)
{
  OclVector moved =
      ocl_vector_add (ocl_vector_transform (pose->rotation, point), scale, pose->translation);

  *view = ocl_vector_scale ((OclVector){ moved.x, moved.y, scale }, 1 / moved.z);
  return moved.z > 0;
}

/* The squared error under @pose, weighted by the information. It is infinite behind the camera. */
double ocl_sighting_measure (const OclSighting *sighting, const OclRigid *pose);

/* Moves @pose to the nearest minimum of the sum of e / (1 + e / @width^2) over the squared errors
 * e, and returns that sum. This is Geman and McClure's loss, under which errors far beyond @width
 * have no say. With INFINITY it is least squares. @max_steps and @least_gain are as for
 * ocl_minimize(). */
double ocl_pose_refine (const OclSighting *sightings, guint count, double width, int max_steps,
                        double least_gain, OclRigid *pose);
