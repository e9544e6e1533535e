/* Finds the offsets of a window's corners, over a run of frames, with which the picture in the
 * window moves and accelerates least. docs/arithmetic/stabilize.md has the formula. */
#pragma once

#include <glib.h>

#define OCL_SMOOTHING_MAX_FRAMES 77

/* x and y of the top left, top right, bottom left and bottom right corner. */
#define OCL_CORNER_VALUES 8

typedef struct {
  double v[OCL_CORNER_VALUES];
} OclCorners;

typedef struct {
  double interval;    /* The seconds since the frame before. */
  OclCorners step;    /* How far the scene at the corners has moved since then. */
  OclCorners margins; /* The largest offsets to either side. */
} OclSmoothingFrame;

/* The frames that have been shown. */
typedef struct {
  int count; /* It stops at 2. */
  /* With one: its offsets, which count from the corners of a window that is centred. */
  OclCorners offsets;
  /* With two: the corners' velocity across the scene between them, and the seconds that took. */
  OclCorners velocity;
  double interval;
} OclSmoothingPast;

typedef struct {
  double half_width, half_height; /* Of the window. */
  double smoothness;              /* As in OclPathParams. */
  OclSmoothingPast past;
  int count;
  OclSmoothingFrame frames[OCL_SMOOTHING_MAX_FRAMES];
} OclSmoothingProblem;

typedef struct {
  OclCorners offsets[OCL_SMOOTHING_MAX_FRAMES];
  /* How hard the margins push on the offsets. */
  OclCorners forces[OCL_SMOOTHING_MAX_FRAMES];
} OclSmoothingPlan;

/* Improves @plan, which is all zeros or the plan for a similar problem. The offsets always end
 * within their margins. */
void ocl_smoothing_solve (const OclSmoothingProblem *problem, OclSmoothingPlan *plan);
