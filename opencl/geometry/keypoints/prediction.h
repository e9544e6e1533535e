/* Where tracks are expected in the next frame. */
#pragma once

#include "opencl/geometry/camera/camera.h"

/* The motion into a frame, as something outside the pictures knows it. If both parts are given, the
 * rotation comes first. */
typedef struct {
  gboolean has_rotation, has_homography;
  /* Of the scene in the camera's axes: X_this = rotation * X_earlier. */
  OclMatrix rotation;
  OclMatrix homography; /* From the earlier frame's pixels to this one's. */
} OclPrediction;

/* @turn is how the camera turned, in its own axes: the axis times the angle in radians. */
OclPrediction ocl_prediction_from_turn (const double turn[3]);
/* Lets @later follow the motion of @prediction. */
void ocl_prediction_append (OclPrediction *prediction, const OclPrediction *later);

/* Gives each track a position in @expected. A track that @prediction takes nowhere stays in place.
 * @camera is needed only for a rotation. */
void ocl_prediction_apply (const OclPrediction *prediction, const OclCamera *camera,
                           const OclKeypoints *tracks, OclPoint *expected);

/* The same if each track makes its last step @steps more times. A new track, which has made no
 * step, moves as the older ones in its part of the picture did. */
void ocl_extrapolate_tracks (const OclKeypoints *tracks, double steps, OclPoint *expected);
