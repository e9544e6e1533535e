/* The pose of a square from its four corners. Seen from afar, a square looks the same when it is
 * tilted the other way. So both tilts are worked out from how the square's middle is foreshortened
 * (Collins and Bartoli, "Infinitesimal plane-based pose estimation", 2014), and each is refined. */
#include "opencl/geometry/math/pose.h"
#include "opencl/geometry/tags/tag.h"

#define MAX_STEPS 50
#define LEAST_GAIN 1e-8
/* Two poses whose normals are closer than about a degree are one. */
#define SAME_NORMAL 0.99985

static const OclPoint square[4] = { { -0.5, -0.5 }, { 0.5, -0.5 }, { 0.5, 0.5 }, { -0.5, 0.5 } };

/* Errors count in pixels, of which a ray's step covers few at the rim of a wide lens. */
static gboolean
sight_corner (const OclCamera *camera, OclPoint pixel, OclPoint on_tag, OclSighting *sighting)
{
  const double step = 0.01;
  OclPoint rays[] = { pixel, { pixel.x + step, pixel.y }, { pixel.x, pixel.y + step } };
  OclMatrix to_pixels;

  ocl_camera_unproject (camera, rays, G_N_ELEMENTS (rays));
  OclMatrix to_rays = { { (rays[1].x - rays[0].x) / step, (rays[2].x - rays[0].x) / step, 0,
                          (rays[1].y - rays[0].y) / step, (rays[2].y - rays[0].y) / step, 0, 0, 0,
                          1 } };
  if (!ocl_matrix_invert (to_rays, &to_pixels))
    return FALSE;

  *sighting = ocl_sighting_from_ray ((OclVector){ on_tag.x, on_tag.y, 0 }, rays[0]);
  sighting->information = ocl_matrix_multiply (ocl_matrix_transpose (to_pixels), to_pixels);
  sighting->information.m[8] = 0;
  return TRUE;
}

static OclMatrix
from_columns (OclVector x, OclVector y, OclVector z)
{
  return (OclMatrix){ { x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z } };
}

/* The pose of the unit square that @homography takes to rays, with the @tilt of 1 or -1. */
static OclRigid
guess_pose (OclMatrix homography, double tilt)
{
  const double *h = homography.m;
  OclVector middle = { h[2], h[5], h[8] }, ahead = ocl_vector_normalize (middle);
  double length = ocl_vector_dot (middle, ahead);

  /* How the tag's two axes move the view, at right angles to the line of sight. */
  OclVector x = { h[0] / length, h[3] / length, h[6] / length };
  OclVector y = { h[1] / length, h[4] / length, h[7] / length };
  x = ocl_vector_add (x, -ocl_vector_dot (x, ahead), ahead);
  y = ocl_vector_add (y, -ocl_vector_dot (y, ahead), ahead);

  /* The direction that is not foreshortened tells the distance. What the axes lack of their full
   * length lies along the line of sight. */
  double xx = ocl_vector_dot (x, x), xy = ocl_vector_dot (x, y), yy = ocl_vector_dot (y, y);
  double full = (xx + yy) / 2 + sqrt ((xx - yy) * (xx - yy) / 4 + xy * xy),
         distance = 1 / sqrt (full);
  x = ocl_vector_scale (ocl_vector_add (x, tilt * sqrt (MAX (full - xx, 0)), ahead), distance);
  y = ocl_vector_scale (ocl_vector_add (y, tilt * copysign (sqrt (MAX (full - yy, 0)), -xy), ahead),
                        distance);
  return (OclRigid){ from_columns (x, y, ocl_vector_cross (x, y)),
                     ocl_vector_scale (ahead, distance) };
}

static OclVector
get_normal (const OclRigid *pose)
{
  return ocl_vector_transform (pose->rotation, (OclVector){ 0, 0, 1 });
}

void
ocl_tag_find_pose (OclTag *tag, const OclCamera *camera, double size)
{
  OclSighting sightings[4];
  OclPoint rays[4];
  OclMatrix homography;
  OclRigid poses[2];
  double costs[2];

  tag->size = 0;
  for (int i = 0; i < 4; i++) {
    if (!sight_corner (camera, tag->corners[i], square[i], &sightings[i]))
      return;
    rays[i] = (OclPoint){ sightings[i].view.x, sightings[i].view.y };
  }
  if (!ocl_matrix_from_quads (square, rays, &homography))
    return;

  for (int i = 0; i < 2; i++) {
    poses[i] = guess_pose (ocl_matrix_normalize (homography), i == 0 ? 1 : -1);
    costs[i] = ocl_pose_refine (sightings, 4, INFINITY, MAX_STEPS, LEAST_GAIN, &poses[i]);
  }

  int best = costs[1] < costs[0] || !isfinite (costs[0]);
  if (!isfinite (costs[best]))
    return;

  gboolean has_other = costs[!best] > 0 && ocl_vector_dot (get_normal (&poses[0]),
                                                           get_normal (&poses[1])) < SAME_NORMAL;
  tag->size = size;
  tag->pose = (OclRigid){ poses[best].rotation, ocl_vector_scale (poses[best].translation, size) };
  tag->ambiguity = has_other ? sqrt (costs[best] / costs[!best]) : 0;
}
