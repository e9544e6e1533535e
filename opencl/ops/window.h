/* The host's side of kernels/window.h: runs a kernel that moves points by what lies around them. */
#pragma once

#include "opencl/geometry/keypoints.h"
#include "opencl/runtime/kernel.h"

#define OCL_MIN_WINDOW 3
#define OCL_MAX_WINDOW 63

/* Positions count so many steps to a pixel. */
#define OCL_PIXEL 256

typedef struct {
  cl_int x, y;
} OclPosition;

/* The position nearest to @point inside @gray. */
OclPosition ocl_window_get_position (const OclKeypoint *point, const OclImage *gray);

/* Launches @kernel with a group for each of the @count @positions, and replaces them with its
 * results. Its parameters are the two lists, and then @args. Blocks. */
gboolean ocl_window_run (OclQueue *queue, OclKernel kernel, int window_size, OclPosition *positions,
                         guint count, const OclArg *args, guint n_args, GError **error);
