/* Fits a motion model to pairs of points, of which many may be wrong. The same input always gives
 * the same result.
 *
 * Nothing here fails. The result's @found is FALSE, and no point is an inlier, if the points are
 * too few, lie on one line or in one spot, or agree with a model no better than chance would have
 * it. Pairs that are not finite are left out.
 *
 * @camera may be NULL. With one, the epipolar models are fitted to undistorted points; the
 * essential model is never found without one. @inliers may be NULL too. Otherwise it receives a 1
 * or a 0 for every point. */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/fit/plane.h"

#define OCL_FIT_DEFAULT_MIN_INLIERS 10

typedef struct {
  OclMotionModel model;
  double threshold; /* An inlier's largest error, in pixels. */
  guint min_inliers;
} OclFitParams;

/* What an element that follows a stream knows of its pictures. Any member may be left out. */
typedef struct {
  const OclCamera *camera;
  /* The earlier picture's camera, where a stabiliser or the like has changed it since. */
  const OclCamera *earlier_camera;
  /* For the similarity: a pixel's width over its height, in the earlier picture and in this one. */
  double earlier_aspect, aspect;
  /* For the essential model. With it, a flat scene gives the motion that the earlier frames bear
   * out, or none. Without it, either of the two may be found. It is updated. */
  OclPlaneHistory *history;
} OclFitContext;

/* The motion that takes each point of @from to that of @to. */
OclMotion ocl_fit_points (const OclFitParams *params, const OclPoint *from, const OclPoint *to,
                          guint count, const OclCamera *camera, guint8 *inliers);

/* The motion of the tracks' last step. A point of age 0 has made no step, and is no inlier. */
OclMotion ocl_fit_tracks (const OclFitParams *params, const OclKeypoints *tracks,
                          const OclCamera *camera, guint8 *inliers);
OclMotion ocl_fit_tracks_in_context (const OclFitParams *params, const OclKeypoints *tracks,
                                     const OclFitContext *context, guint8 *inliers);

/* The motion from the column OCL_COLUMN_MATCH, which must exist, to the points. A reference
 * picture is taken to be a picture of the same camera, perhaps at another size. */
OclMotion ocl_fit_matches (const OclFitParams *params, const OclKeypoints *keypoints,
                           const OclFitContext *context, guint8 *inliers);
