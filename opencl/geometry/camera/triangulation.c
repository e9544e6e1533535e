#include "opencl/geometry/camera/triangulation.h"

#include <math.h>

/* Rays that are more nearly parallel than this angle, in radians, differ only by rounding. */
#define LEAST_PARALLAX 1e-9

typedef struct {
  double v[3];
} Vector;

/* X_right = rotation * X_left + translation */
typedef struct {
  OclMatrix rotation;
  Vector translation;
} RelativePose;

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

static RelativePose
get_relative_pose (const OclCamera *left, const OclCamera *right)
{
  RelativePose pose = {
    ocl_matrix_multiply (right->rotation, ocl_matrix_transpose (left->rotation)), { { 0 } }
  };

  ocl_matrix_apply_to_vector (pose.rotation, left->translation, pose.translation.v);
  for (int i = 0; i < 3; i++)
    pose.translation.v[i] = right->translation[i] - pose.translation.v[i];
  return pose;
}

gboolean
ocl_cameras_have_baseline (const OclCamera *left, const OclCamera *right)
{
  if (!left->has_pose || !right->has_pose)
    return FALSE;

  /* Two copies of one pose leave a little rounding. */
  Vector baseline = get_relative_pose (left, right).translation;
  Vector offset = { { left->translation[0], left->translation[1], left->translation[2] } };
  return dot (baseline, baseline) > 1e-12 * dot (offset, offset);
}

double
ocl_cameras_get_row_error (const OclCamera *left, const OclCamera *right)
{
  RelativePose pose = get_relative_pose (left, right);
  double most = 0;

  /* Each pixel of the right view should lie in the plane that the baseline spans with the same
   * pixel of the left. The pixel below it gives the scale. */
  for (int row = 1; row <= 3; row++) {
    for (int column = 1; column <= 3; column++) {
      OclPoint own = { left->width * column / 4.0, left->height * row / 4.0 };
      OclPoint others[] = { own, { own.x, own.y + 1 } };

      ocl_camera_unproject (left, &own, 1);
      ocl_camera_unproject (right, others, G_N_ELEMENTS (others));
      Vector normal = cross (pose.translation, get_direction (pose.rotation, own));
      double here = dot (normal, get_direction (OCL_MATRIX_IDENTITY, others[0]));
      double below = dot (normal, get_direction (OCL_MATRIX_IDENTITY, others[1]));
      most = fmax (most, fabs (here / (below - here)));
    }
  }
  return most;
}

void
ocl_triangulate (const OclCamera *left, const OclCamera *right, const OclKeypoint *points,
                 const OclMatch *matches, guint count, float *depths)
{
  RelativePose pose = get_relative_pose (left, right);
  g_autofree OclPoint *own = g_new (OclPoint, count), *others = g_new (OclPoint, count);

  for (guint i = 0; i < count; i++) {
    own[i] = (OclPoint){ points[i].x, points[i].y };
    others[i] = (OclPoint){ matches[i].x, matches[i].y };
  }
  ocl_camera_unproject (left, own, count);
  ocl_camera_unproject (right, others, count);

  /* The depth that brings depth * own + translation nearest to the other ray. */
  for (guint i = 0; i < count; i++) {
    Vector other = get_direction (OCL_MATRIX_IDENTITY, others[i]);
    Vector parallax = cross (other, get_direction (pose.rotation, own[i]));
    double squared = dot (parallax, parallax);
    double depth = -dot (parallax, cross (other, pose.translation)) / squared;

    depths[i] = squared > LEAST_PARALLAX * LEAST_PARALLAX && depth > 0 && depth < G_MAXFLOAT
                    ? (float) depth
                    : NAN;
  }
}
