#include "opencl/geometry/odometry/landmark.h"

/* A depth is taken for a false match beyond so many standard deviations. */
#define DEPTH_GATE 4
/* A track slides as its patch changes shape. This much is added to its variance in each frame in
 * which it moves by SLIDE_MOTION standard deviations or more. At rest nothing is forgotten. */
#define SLIDE 0.05
#define SLIDE_MOTION 30

OclLandmark
ocl_landmark_new (guint64 id, guint row, OclPoint ray, double depth)
{
  double inverse = depth > 0 && isfinite (depth) ? 1 / depth : NAN;

  return (OclLandmark){ id, row, { ray.x, ray.y, inverse }, OCL_MATRIX_IDENTITY, 0 };
}

OclSighting
ocl_pairing_get_ray (const OclPairing *pairing)
{
  OclVector earlier = pairing->earlier->view, seen = pairing->seen->view;
  OclSighting sighting =
      ocl_sighting_from_ray ((OclVector){ earlier.x, earlier.y, 1 }, (OclPoint){ seen.x, seen.y });

  sighting.scale = earlier.z;
  return sighting;
}

/* Returns @a * @b'. Each landmark takes four products a frame, so this is worth having inline. */
static inline OclMatrix
multiply_rows (const OclMatrix *a, const OclMatrix *b)
{
  OclMatrix product;

#pragma GCC unroll 9
  for (int i = 0; i < 9; i++) {
    const double *row = a->m + i / 3 * 3, *other = b->m + i % 3 * 3;
    product.m[i] = row[0] * other[0] + row[1] * other[1] + row[2] * other[2];
  }
  return product;
}

/* Rounding must not make a covariance lopsided over an hour at rest. */
static inline OclMatrix
symmetric (double xx, double xy, double xz, double yy, double yz, double zz)
{
  return (OclMatrix){ { xx, xy, xz, xy, yy, yz, xz, yz, zz } };
}

static inline OclMatrix
add_to_diagonal (const OclMatrix *matrix, double amount)
{
  const double *m = matrix->m;
  return symmetric (m[0] + amount, m[1], m[2], m[4] + amount, m[5], m[8] + amount);
}

/* The derivative of the @later view by the @earlier one, both in units of the noise. */
static OclMatrix
differentiate (const OclRigid *step, OclVector earlier, OclVector later, OclViewNoise noise)
{
  const double *r = step->rotation.m;
  OclVector t = step->translation;
  double shrink = 1 / (r[6] * earlier.x + r[7] * earlier.y + r[8] + t.z * earlier.z);
  double ratio = noise.inverse_depth / noise.ray, lever = -later.z / ratio;
  double x = later.x, y = later.y;

  return (OclMatrix){
    { shrink * (r[0] - x * r[6]), shrink * (r[1] - x * r[7]), shrink * (t.x - x * t.z) * ratio,
      shrink * (r[3] - y * r[6]), shrink * (r[4] - y * r[7]), shrink * (t.y - y * t.z) * ratio,
      shrink * lever * r[6], shrink * lever * r[7], shrink * (1 - later.z * t.z) }
  };
}

/* The inverse of a positive definite matrix, or without @has_depth that of its upper 2x2 part. */
static OclMatrix
invert (OclMatrix matrix, gboolean has_depth)
{
  const double *m = matrix.m;
  double xx = m[0], xy = m[1], yy = m[4];
  double xz = has_depth ? m[2] : 0, yz = has_depth ? m[5] : 0, zz = has_depth ? m[8] : 1;
  double a = yy * zz - yz * yz, b = xz * yz - xy * zz, c = xy * yz - xz * yy;
  double d = xx * zz - xz * xz, e = xy * xz - xx * yz, f = has_depth ? xx * yy - xy * xy : 0;
  double scale = 1 / (xx * a + xy * b + xz * c);

  return symmetric (a * scale, b * scale, c * scale, d * scale, e * scale, f * scale);
}

OclSighting
ocl_pairing_weigh (OclPairing *pairing, const OclRigid *step, OclViewNoise noise)
{
  const double units[] = { 1 / noise.ray, 1 / noise.ray, 1 / noise.inverse_depth };
  OclSighting sighting = ocl_pairing_get_ray (pairing);
  OclVector earlier = pairing->earlier->view, later;

  if (!ocl_pose_project (step, sighting.point, sighting.scale, &later))
    later = earlier;

  OclMatrix slopes = differentiate (step, earlier, later, noise);
  double motion = (fabs (later.x - earlier.x) + fabs (later.y - earlier.y)) * units[0];
  OclMatrix half = multiply_rows (&slopes, &pairing->earlier->covariance);
  OclMatrix carried = multiply_rows (&half, &slopes);
  pairing->covariance = add_to_diagonal (&carried, SLIDE * MIN (motion / SLIDE_MOTION, 1));

  OclMatrix spread = add_to_diagonal (&pairing->covariance, 1);
  double miss = (pairing->seen->view.z - later.z) * units[2];
  pairing->uses_depth = miss * miss < DEPTH_GATE * DEPTH_GATE * spread.m[8];
  pairing->information = invert (spread, pairing->uses_depth);

  sighting.view.z = pairing->uses_depth ? pairing->seen->view.z : 0;
#pragma GCC unroll 9
  for (int i = 0; i < 9; i++)
    sighting.information.m[i] = pairing->information.m[i] * units[i / 3] * units[i % 3];
  return sighting;
}

void
ocl_pairing_fuse (const OclPairing *pairing, const OclRigid *step, OclViewNoise noise)
{
  OclLandmark *seen = pairing->seen;
  OclVector earlier = pairing->earlier->view, later;

  /* Of two depths that contradict each other, and that nothing else backs, the newer one stays. */
  if (!pairing->uses_depth && isfinite (seen->view.z) && pairing->earlier->trust <= 0)
    return;

  /* An inlier lies in front of the camera, so this cannot fail. */
  ocl_pose_project (step, (OclVector){ earlier.x, earlier.y, 1 }, earlier.z, &later);
  OclMatrix gain = multiply_rows (&pairing->covariance, &pairing->information);
  OclVector miss = { (seen->view.x - later.x) / noise.ray, (seen->view.y - later.y) / noise.ray,
                     pairing->uses_depth ? (seen->view.z - later.z) / noise.inverse_depth : 0 };
  OclVector change = ocl_vector_transform (gain, miss);

  seen->view = (OclVector){ later.x + change.x * noise.ray, later.y + change.y * noise.ray,
                            later.z + change.z * noise.inverse_depth };

  OclMatrix learnt = multiply_rows (&gain, &pairing->covariance);
  const double *c = pairing->covariance.m, *l = learnt.m;
  seen->covariance =
      symmetric (c[0] - l[0], c[1] - l[1], c[2] - l[2], c[4] - l[4], c[5] - l[5], c[8] - l[8]);
}

gboolean
ocl_pairing_skip (const OclPairing *pairing, const OclRigid *step)
{
  OclVector earlier = pairing->earlier->view, later;

  if (!ocl_pose_project (step, (OclVector){ earlier.x, earlier.y, 1 }, earlier.z, &later))
    return FALSE;
  pairing->seen->view = later;
  pairing->seen->covariance = pairing->covariance;
  return TRUE;
}
