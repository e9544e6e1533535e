/* The motion of a scene's background, from tracks of which many may lie on moving subjects, or on
 * things that are fixed to the camera.
 *
 * Tracks earn trust by moving with the background, so a subject does not take over when it comes to
 * fill most of the picture. Tracks that are calm, which is to say still or gliding, are a
 * group of their own. They show that the camera is steady, unless much of the picture shakes as
 * one. Then they lie on a bonnet or a caption. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/geometry/stabilize/wobble.h"

/* All zeros is a new shot. */
typedef struct {
  /* From the previous frame to the last one, both without their wobble. */
  OclConsensus motion;
  OclWobble wobble;
  gboolean is_steady;

  /*< private >*/
  GArray *histories; /* Of the tracks, by ascending id. */
  gboolean is_at_rest;
  /* Running means, of how clearly the tracks that are not calm move as one, and of the support of
   * each group. */
  double unity, shaking_support, calm_support;
  double evidence;    /* The weight of all frames in those means. */
  double outnumbered; /* For how many seconds few tracks have been trusted. */
} OclBackground;

/* Goes on to the frame of the @tracks, @interval seconds later. */
void ocl_background_follow (OclBackground *background, const OclKeypoints *tracks, double interval,
                            gboolean rolling_shutter);

/* Whether @point lies within @distance of a track that is clearly not on the background: one that
 * is fixed to a shaking camera, or moves in front of a camera at rest. */
gboolean ocl_background_is_covered (const OclBackground *background, OclPoint point,
                                    double distance);

void ocl_background_clear (OclBackground *background);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclBackground, ocl_background_clear)
