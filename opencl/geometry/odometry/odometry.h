/* Where a camera is, from tracks whose depths are known. docs/arithmetic/odometry.md has the
 * method.
 */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/math/rigid.h"

typedef struct {
  OclRigid place; /* X_first = place (X_this) */
  guint inliers;
  /* Whether @place was measured in this frame. If not, it is the last one that was. */
  gboolean tracking;
  /* It counts up whenever the path goes on without a known link to its earlier part. */
  guint segment;
} OclFramePose;
