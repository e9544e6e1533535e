#include "opencl/geometry/camera/triangulation.h"

#include "opencl/geometry/math/algebra.h"

/* Rays that are more nearly parallel than this angle, in radians, differ only by rounding. */
#define LEAST_PARALLAX 1e-9

/* The depth at which depth * @own + @translation meets the ray @other. That ray is first moved onto
 * the epipolar line, since a rig that is out of line would otherwise shorten large depths. */
static float
intersect (OclVector own, OclVector translation, OclVector other)
{
  OclVector line = ocl_vector_cross (translation, own), across = { line.x, line.y, 0 };

  other = ocl_vector_add (other, -ocl_vector_dot (line, other) / ocl_vector_dot (across, across),
                          across);

  OclVector parallax = ocl_vector_cross (other, own);
  double squared = ocl_vector_dot (parallax, parallax);
  double depth = -ocl_vector_dot (parallax, ocl_vector_cross (other, translation)) / squared;
  return squared > LEAST_PARALLAX * LEAST_PARALLAX && depth > 0 && depth < G_MAXFLOAT
             ? (float) depth
             : NAN;
}

void
ocl_triangulate (const OclCamera *left, const OclCamera *right, const OclKeypoint *points,
                 const OclMatch *matches, guint count, float *depths)
{
  g_autofree OclPoint *own = g_new (OclPoint, count), *others = g_new (OclPoint, count);
  OclMatrix rotation;
  double t[3];

  for (guint i = 0; i < count; i++) {
    own[i] = (OclPoint){ points[i].x, points[i].y };
    others[i] = (OclPoint){ matches[i].x, matches[i].y };
  }
  ocl_camera_unproject (left, own, count);
  ocl_camera_unproject (right, others, count);
  ocl_cameras_get_relative_pose (left, right, &rotation, t);
  for (guint i = 0; i < count; i++)
    depths[i] =
        intersect (ocl_vector_transform (rotation, (OclVector){ own[i].x, own[i].y, 1 }),
                   (OclVector){ t[0], t[1], t[2] }, (OclVector){ others[i].x, others[i].y, 1 });
}
