/* Where a camera is, from tracks whose depths are known. docs/arithmetic/odometry.md has the
 * method.
 */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/odometry/landmark.h"

typedef struct {
  OclRigid place; /* X_first = place (X_this) */
  guint inliers;
  /* Whether @place was measured in this frame. If not, it is the last one that was. */
  gboolean tracking;
  /* It counts up whenever the path goes on without a known link to its earlier part. */
  guint segment;
} OclFramePose;

/* All zeros is a new one. It holds one landmark for each track of the last frame, and no more. */
typedef struct {
  /* Read-only: the last frame's. */
  OclFramePose pose;

  /*< private >*/
  gboolean has_started;
  guint lost_frames;
  OclRigid step; /* The last motion: X_this = step (X_earlier). */
  OclViewNoise noise;
  OclLandmark *landmarks; /* By id, in the last frame's axes. */
  guint n_landmarks;
} OclOdometry;

/* Takes the next frame's @tracks, which have the column OCL_COLUMN_DEPTH, and sets the pose and the
 * tracks' @inliers. Tracking is lost if fewer than @min_inliers agree. */
void ocl_odometry_update (OclOdometry *odometry, const OclKeypoints *tracks,
                          const OclCamera *camera, guint min_inliers, guint8 *inliers);

/* Makes it a new one. */
void ocl_odometry_clear (OclOdometry *odometry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclOdometry, ocl_odometry_clear)
