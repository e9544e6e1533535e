/* What kernels/tracking/anchor.cl and its launcher share. */
#pragma once

#include "kernels/shared.h"

#define OCL_ANCHOR_SIDE 16
/* A shift and a linear map of the patch, its gain and its offset. */
#define OCL_ANCHOR_UNKNOWNS 8
#define OCL_NO_ANCHOR (-1)

/* The patch at which a track began. Only the device reads and writes these. */
typedef struct {
  /* The brightness about its mean in 1/8 of a gray level, and its gradients in 1/4. */
  cl_short value[OCL_ANCHOR_SIDE * OCL_ANCHOR_SIDE];
  cl_short gx[OCL_ANCHOR_SIDE * OCL_ANCHOR_SIDE], gy[OCL_ANCHOR_SIDE * OCL_ANCHOR_SIDE];
  /* The lower triangle of the normal equations as L * D * L', with 1 / D on the diagonal. */
  cl_float factors[OCL_ANCHOR_UNKNOWNS * (OCL_ANCHOR_UNKNOWNS + 1) / 2];
  cl_float sum, spread; /* Of the values, and of their squares about the mean. */
  cl_int warp[4];       /* From the patch to the last frame, row by row, in 1/4096. */
  cl_int lives;         /* It is replaced when it has failed to fit so many more times in a row. */
  cl_int padding[5];
} OclAnchor;

/* Where a track was in the earlier picture, and the number of its anchor or OCL_NO_ANCHOR. */
typedef struct {
  cl_int x, y, anchor;
} OclAnchorQuery;
