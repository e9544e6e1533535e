/* Finds the offsets of a window's corners, over a run of frames, with which the picture in the
 * window accelerates least. docs/arithmetic/stabilize.md has the formula. */
#pragma once

#include <glib.h>

#define OCL_SMOOTHING_MAX_FRAMES 77

/* x and y of the top left, top right, bottom left and bottom right corner. */
#define OCL_CORNER_VALUES 8

typedef struct {
  double v[OCL_CORNER_VALUES];
} OclCorners;

typedef struct {
  int count;
  double half_width, half_height; /* Of the window. */
  /* How far the scene at the corners has moved since the frame before. */
  OclCorners steps[OCL_SMOOTHING_MAX_FRAMES];
  /* The largest offsets to either side. */
  OclCorners margins[OCL_SMOOTHING_MAX_FRAMES];

  /* If there is a frame before the first: its offsets, and their velocity across the scene. */
  gboolean has_past;
  OclCorners past_offsets, past_velocity;
} OclSmoothingProblem;

typedef struct {
  OclCorners offsets[OCL_SMOOTHING_MAX_FRAMES];
  /* How hard the margins push on the offsets. */
  OclCorners forces[OCL_SMOOTHING_MAX_FRAMES];
} OclSmoothingPlan;

/* Improves @plan, which is all zeros or the plan for a similar problem. The offsets always end
 * within their margins. */
void ocl_smoothing_solve (const OclSmoothingProblem *problem, OclSmoothingPlan *plan);
