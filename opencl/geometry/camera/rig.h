/* A rectified stereo rig: two cameras that see each point of the scene in the same row. The
 * disparity of a point is its x in the left view minus its x in the right. */
#pragma once

#include "opencl/geometry/camera/camera.h"

/* The left view's pixel (x, y), with the disparity d, shows the point rays * (x, y, 1) / w in the
 * left camera's axes, where w = (d - ocl_rig_get_far_disparity (x, y)) / parallax. Its depth is the
 * third coordinate. It lies in front of the cameras if w > 0. This also holds for views that were
 * both scaled, cropped or mirrored. */
typedef struct {
  OclMatrix rays;
  double far[3];   /* The disparity at infinity is far[0] * x + far[1] * y + far[2]. */
  double parallax; /* The focal length times the baseline. It is negative if the right view's
                      camera is on the left. */
} OclRig;

typedef enum {
  OCL_RIG_RECTIFIED,
  OCL_RIG_RIGHT_IS_ABOVE, /* As the pictures are turned. */
  OCL_RIG_RIGHT_IS_BELOW,
  OCL_RIG_NOT_RECTIFIED,
} OclRigLayout;

/* The cameras need a baseline. @rig is of use only if they are rectified. */
OclRigLayout ocl_rig_init (OclRig *rig, const OclCamera *left, const OclCamera *right);

static inline double
ocl_rig_get_far_disparity (const OclRig *rig, double x, double y)
{
  return rig->far[0] * x + rig->far[1] * y + rig->far[2];
}

/* Whether both cameras have a pose, and are not in the same place. */
gboolean ocl_cameras_have_baseline (const OclCamera *left, const OclCamera *right);

/* X_right = @rotation * X_left + @translation */
void ocl_cameras_get_relative_pose (const OclCamera *left, const OclCamera *right,
                                    OclMatrix *rotation, double translation[3]);
