/* The path of a steady virtual camera. Its view is a window in each frame, a little smaller than
 * the frame. The path takes the frames' motion as they arrive, and places the window in each frame,
 * the oldest first, so that the picture in it moves smoothly or not at all. */
#pragma once

#include "opencl/geometry/math/matrix.h"

/* Frames that are further ahead than this have no influence. */
#define OCL_PATH_MAX_LOOKAHEAD 60

typedef enum { OCL_PATH_SMOOTH, OCL_PATH_LOCK } OclPathMode;

typedef struct {
  OclPathMode mode;
  int width, height;
  double zoom; /* At least 1. */
} OclPathParams;

typedef struct OclPath OclPath;

OclPath *ocl_path_new (void);
void ocl_path_free (OclPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclPath, ocl_path_free)

/* Adds a frame. @motion takes points of the previous frame to this one. NULL starts a new path. */
void ocl_path_push (OclPath *path, const OclMatrix *motion);

/* The homography from the oldest frame to its steady picture, which has the same size and shows
 * nothing outside the frame. Asking again gives the same answer. */
OclMatrix ocl_path_plan (OclPath *path, const OclPathParams *params);

/* Removes the oldest frame, which has been shown as it was last planned. */
void ocl_path_pop (OclPath *path);
