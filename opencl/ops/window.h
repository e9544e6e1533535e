/* The host's side of kernels/window.h: runs a kernel that moves points by what lies around them. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"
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

/* A kernel's input and result for each of @count points, which is not 0. */
typedef struct {
  gconstpointer inputs;
  guint count;
  gsize input_size, result_size;
} OclWindowLists;

/* Enqueues @kernel with a group for each point. Its parameters are the two lists, and then @args.
 * Returns the results' buffer, for ocl_list_read_results(). */
OclBuffer *ocl_window_launch (OclQueue *queue, OclKernel kernel, int window_size,
                              OclWindowLists lists, const OclArg *args, guint n_args,
                              GError **error);
