/* Two views of a flat scene fit two motions of the camera equally well, each with a plane of its
 * own. Only time tells them apart: the true plane stays where it is in the world, and the other
 * turns with every frame. */
#pragma once

#include "opencl/geometry/fit/ransac.h"

/* One reading of the frames so far. */
typedef struct {
  OclVector normal; /* The plane's mean direction, in the axes of the next motion's earlier view. */
  /* Fading sums of how frames have missed it, and of the squares of that. */
  OclVector drift;
  double scatter;
} OclPlaneReading;

/* Zeros are a history without frames. */
typedef struct {
  guint n_frames;
  OclPlaneReading readings[2];
} OclPlaneHistory;

/* @pose is the essential model that @ransac last measured. If the pairs allow a second one, this
 * makes @pose the one that @history bears out, or fails if that is not known yet. It adds the frame
 * to @history. Unless the earlier view is a fixed reference, @moves_on. */
gboolean ocl_plane_choose_pose (OclPlaneHistory *history, OclRansac *ransac, gboolean moves_on,
                                OclMotion *pose);

/* For a frame in which the camera only turned. */
void ocl_plane_history_turn (OclPlaneHistory *history, OclMatrix rotation);
