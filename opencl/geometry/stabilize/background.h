/* The motion of a scene's background, from tracks of which many may lie on moving subjects. It
 * remembers which tracks have moved with the background, so a subject does not take over when it
 * comes to fill most of the picture. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"

/* The background's tracks in one frame. */
typedef struct {
  gboolean found;
  OclMatrix motion; /* From the previous frame to this one. */
  GArray *ids;      /* Of guint64, in ascending order. NULL is none. */
} OclBackground;

/* The background of the frame after @earlier's, which may be all zeros. */
OclBackground ocl_background_follow (const OclBackground *earlier, const OclKeypoints *tracks);

void ocl_background_clear (OclBackground *background);
