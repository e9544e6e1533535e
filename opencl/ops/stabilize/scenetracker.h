/* Keeps a few hundred tracks spread evenly over the picture, which is enough to tell how the scene
 * as a whole moves. It finds its own corners. */
#pragma once

#include "opencl/ops/stabilize/reduced.h"

typedef struct OclSceneTracker OclSceneTracker;

OclSceneTracker *ocl_scene_tracker_new (OclQueue *queue);
void ocl_scene_tracker_free (OclSceneTracker *self);

typedef struct {
  const OclReduced *picture;
  /* One plane of uint8 of the frame's size, or NULL. No track starts where it is 0. */
  const OclImage *mask;
  /* As in OclTrackerFrame. */
  gboolean discontinuous;
  guint64 time;
} OclSceneFrame;

/* Follows the tracks into @frame, and returns them in the pixels of its full size. A failure leaves
 * it as it was. Blocks. */
OclKeypoints *ocl_scene_tracker_update (OclSceneTracker *self, const OclSceneFrame *frame,
                                        GError **error);
