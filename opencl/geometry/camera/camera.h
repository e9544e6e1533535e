/* A calibrated camera: which ray each pixel of its picture sees. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"

typedef struct {
  /* From distorted rays to pixels. It starts as fx 0 cx, 0 fy cy, 0 0 1, and takes up whatever
   * scales, rotates or warps the picture, so a point of the scene keeps its ray. It is regular. */
  OclMatrix matrix;
  OclLens lens;
  int width, height;

  /* For a camera of a rig: X_camera = rotation * X_rig + translation. */
  gboolean has_pose;
  OclMatrix rotation;
  double translation[3];
} OclCamera;

/* The camera of the picture that @mapping makes from @camera's. */
OclCamera ocl_camera_map (const OclCamera *camera, const OclMapping *mapping);

/* Replaces each of the @count pixel positions with its ray, or with NaN where it has none. */
void ocl_camera_unproject (const OclCamera *camera, OclPoint *points, guint count);

/* Sets the column OCL_COLUMN_RAY. */
void ocl_camera_add_rays (const OclCamera *camera, OclKeypoints *keypoints);
