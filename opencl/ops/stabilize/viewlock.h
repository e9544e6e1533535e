/* Compares each frame with a picture that it keeps, so that errors do not add up from frame to
 * frame. When the light or the scene has changed so much that little of the first picture can be
 * found, it keeps a second one beside it, and goes back to the first as soon as it can. */
#pragma once

#include "opencl/geometry/stabilize/background.h"
#include "opencl/geometry/stabilize/path.h"
#include "opencl/ops/stabilize/reduced.h"

typedef struct OclViewLock OclViewLock;

/* All of its frames have one size. */
OclViewLock *ocl_view_lock_new (OclQueue *queue);
void ocl_view_lock_free (OclViewLock *self);

typedef struct {
  const OclReduced *picture;
  /* A kept picture is compared at the places of these. */
  const OclKeypoints *tracks;
  const OclBackground *background;
} OclLockInput;

/* @frame has the motion from the previous frame, as far as the tracks tell it. If the kept picture
 * is found, this sets the pose and corrects the motion. Blocks. */
gboolean ocl_view_lock_update (OclViewLock *self, const OclLockInput *input, OclPathFrame *frame,
                               GError **error);
