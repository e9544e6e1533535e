#include "opencl/geometry/camera/triangulation.h"

#include <math.h>

/* Rays that are more nearly parallel than this angle, in radians, differ only by rounding. */
#define LEAST_PARALLAX 1e-9

typedef struct {
  double v[3];
} Vector;

static double
dot (Vector a, Vector b)
{
  return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2];
}

static Vector
cross (Vector a, Vector b)
{
  return (Vector){ { a.v[1] * b.v[2] - a.v[2] * b.v[1], a.v[2] * b.v[0] - a.v[0] * b.v[2],
                     a.v[0] * b.v[1] - a.v[1] * b.v[0] } };
}

static Vector
get_direction (OclMatrix rotation, OclPoint ray)
{
  Vector direction = { { ray.x, ray.y, 1 } };

  ocl_matrix_apply_to_vector (rotation, direction.v, direction.v);
  return direction;
}

void
ocl_triangulate (const OclCamera *left, const OclCamera *right, const OclKeypoint *points,
                 const OclMatch *matches, guint count, float *depths)
{
  OclMatrix rotation;
  Vector translation;
  g_autofree OclPoint *own = g_new (OclPoint, count), *others = g_new (OclPoint, count);

  ocl_cameras_get_relative_pose (left, right, &rotation, translation.v);
  for (guint i = 0; i < count; i++) {
    own[i] = (OclPoint){ points[i].x, points[i].y };
    others[i] = (OclPoint){ matches[i].x, matches[i].y };
  }
  ocl_camera_unproject (left, own, count);
  ocl_camera_unproject (right, others, count);

  /* The depth that brings depth * own + translation nearest to the other ray. */
  for (guint i = 0; i < count; i++) {
    Vector other = get_direction (OCL_MATRIX_IDENTITY, others[i]);
    Vector parallax = cross (other, get_direction (rotation, own[i]));
    double squared = dot (parallax, parallax);
    double depth = -dot (parallax, cross (other, translation)) / squared;

    depths[i] = squared > LEAST_PARALLAX * LEAST_PARALLAX && depth > 0 && depth < G_MAXFLOAT
                    ? (float) depth
                    : NAN;
  }
}
