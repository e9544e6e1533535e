/* A first estimate of the camera's motion, by RANSAC on a weighted subset of the tracks.
 *
 * A lorry may have more tracks than all the rest. So each part of the picture has the same weight,
 * and a track weighs more the longer it has been seen to stand still. It also weighs more if it is
 * far away, since things move in front of the scene. */
#pragma once

#include "opencl/geometry/odometry/landmark.h"

/* The trust from which a track has its full weight. */
#define OCL_FULL_TRUST 8

/* Replaces the @step and the @noise that are expected with those that it finds. @pixel is the
 * distance between the rays of two neighbouring pixels. Fails if the tracks agree on nothing. */
gboolean ocl_estimate_motion (const OclPairing *pairings, guint count, double pixel, OclRigid *step,
                              OclViewNoise *noise);
