/* The path of a steady virtual camera. Its view is a window in each frame, a little smaller than
 * the frame. The path places the window in one frame after another, so that the picture in it moves
 * smoothly or not at all. */
#pragma once

#include "opencl/geometry/math/mapping.h"

/* Frames that are further ahead than this have no influence. */
#define OCL_PATH_MAX_LOOKAHEAD 60

typedef enum { OCL_PATH_SMOOTH, OCL_PATH_LOCK } OclPathMode;

typedef struct {
  OclPathMode mode;
  int width, height;
  /* The window has the output's shape, and is as large as fits in the frame divided by @zoom. */
  int out_width, out_height;
  double zoom;       /* At least 1. */
  double smoothness; /* The period, in seconds, of the sway of which half is taken out. */
} OclPathParams;

/* What is known about a frame. The matrices lead to the frame without its wobble. */
typedef struct {
  /* If not, it starts a new path, and @motion has no meaning. */
  gboolean continues;
  OclMatrix motion; /* From the previous frame. */
  double interval;  /* The seconds since the previous frame, above 0. */
  OclRowShifts wobble;
  /* Whether it has been compared with the picture that the lock mode holds. */
  gboolean has_pose;
  OclMatrix pose; /* From that picture. */
} OclPathFrame;

typedef struct OclPath OclPath;

OclPath *ocl_path_new (void);
void ocl_path_free (OclPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclPath, ocl_path_free)

/* The mapping from the next frame to its steady picture, which shows nothing outside the frame.
 * @frames, of OclPathFrame, has that frame and then those that are known to follow it. Asking again
 * gives the same answer. */
OclMapping ocl_path_plan (OclPath *path, const GArray *frames, const OclPathParams *params);

/* The shake of that frame as it was last planned: by how many pixels a second the velocity of
 * the window's corners across the scene changes. */
double ocl_path_get_shake (const OclPath *path);

/* Goes on to the frame after it, once it has been shown as it was last planned. */
void ocl_path_advance (OclPath *path);
