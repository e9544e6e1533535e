/* The point of the scene behind a track, as a Kalman filter knows it from all its sightings.
 *
 * It is kept as a view (pose.h) from the latest camera. A stereo camera's errors are nearly
 * Gaussian in those coordinates, however far away the point is. */
#pragma once

#include "opencl/geometry/math/pose.h"

/* The standard deviations of a measured view. */
typedef struct {
  double ray, inverse_depth;
} OclViewNoise;

typedef struct {
  guint64 id;
  guint row;      /* Among its frame's tracks. */
  OclVector view; /* Its z is NaN while the depth is unknown. */
  /* In units of the noise, which is not known until the camera has moved, and may change. */
  OclMatrix covariance;
  /* The frames in a row in which it stood still. It is negative for a while after it moved. */
  int trust;
} OclLandmark;

/* A landmark that has been seen once. */
OclLandmark ocl_landmark_new (guint64 id, guint row, OclPoint ray, double depth);

/* A landmark, and the same track as the next frame sees it. */
typedef struct {
  const OclLandmark *earlier;
  OclLandmark *seen;

  /* ocl_pairing_weigh() sets these. */
  gboolean uses_depth;
  OclMatrix covariance;  /* Of @earlier in the next frame. */
  OclMatrix information; /* Of the difference between the two. */
} OclPairing;

/* The sighting of the ray alone, whose error is the distance between rays. */
OclSighting ocl_pairing_get_ray (const OclPairing *pairing);

/* Returns the sighting whose error counts standard deviations, for motions near @step. It leaves
 * out a depth that contradicts the landmark. */
OclSighting ocl_pairing_weigh (OclPairing *pairing, const OclRigid *step, OclViewNoise noise);

/* Adds what the earlier landmark knew to the one that was seen, after ocl_pairing_weigh(). */
void ocl_pairing_fuse (const OclPairing *pairing, const OclRigid *step, OclViewNoise noise);
/* The same, but forgets what was seen. Fails if the landmark is now behind the camera. */
gboolean ocl_pairing_skip (const OclPairing *pairing, const OclRigid *step);
