/* How the host describes an image to a kernel. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

#define OCL_MAX_CHANNELS 4

/* The type of a sample; the floats come last. These are macros because kernels test them with #if,
 * which would take every member of an enum for 0. */
typedef int OclDepth;
#define OCL_U8 0
#define OCL_S8 1
#define OCL_U16 2
#define OCL_S16 3
#define OCL_S32 4
#define OCL_F32 5
#define OCL_F64 6
#define OCL_F16 7

#define OCL_LARGEST_HALF 65504

/* What a kernel reads in place of a pixel outside the image. */
typedef enum {
  OCL_BORDER_REFLECT_101,
  OCL_BORDER_REPLICATE,
  OCL_BORDER_CONSTANT,
  OCL_BORDER_UNDEFINED
} OclBorder;

/* An image of one plane. Offsets and strides are in bytes. */
typedef struct {
  cl_long offset;
  cl_int stride, width, height, unused;
} OclPlaneLayout;

/* An image of any format. The phase is as in OclImage. */
typedef struct {
  cl_long offsets[OCL_MAX_CHANNELS];
  cl_int strides[OCL_MAX_CHANNELS];
  cl_int width, height, phase_x, phase_y;
} OclImageLayout;
