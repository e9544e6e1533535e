/* Keeps a few hundred tracks spread evenly over the picture, which is enough to tell how the scene
 * as a whole moves. It finds its own corners, and works on a reduced picture if the frame is large.
 */
#pragma once

#include "opencl/ops/tracking/tracker.h"

typedef struct OclSceneTracker OclSceneTracker;

OclSceneTracker *ocl_scene_tracker_new (OclQueue *queue);
void ocl_scene_tracker_free (OclSceneTracker *self);

/* The window and the levels that the pyramid of a frame of this size must serve. */
OclTrackParams ocl_scene_tracker_get_params (int width, int height);

/* Follows the tracks into @frame, and returns them in the pixels of its full size. A failure leaves
 * it as it was. Blocks. */
OclKeypoints *ocl_scene_tracker_update (OclSceneTracker *self, const OclTrackerFrame *frame,
                                        GError **error);
