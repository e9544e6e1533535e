/* What opencl/ops/stereo.c and stereo.cl exchange. Both sides include this header. */
#pragma once

#include "shared.h"

/* In a larger window, the covariance would not fit 32 bits. */
#define OCL_STEREO_MAX_WINDOW 19

/* The items of a GPU's group, which share the search for one point. */
#define OCL_STEREO_GPU_ITEMS 64

typedef struct {
  cl_int column;      /* Of the best window in the right view. */
  cl_int back_column; /* Of the best window in the left view for that one. */
  /* Of the windows one to the left of @column, at it, and one to the right. */
  cl_float correlations[3];
} OclStereoResult;
