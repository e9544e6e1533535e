/* What opencl/ops/warp/warp.c tells warp.cl. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

/* These are macros because the kernel tests them with #if. */
typedef int OclWarpMethod;
#define OCL_WARP_BILINEAR 0
#define OCL_WARP_NEAREST 1
#define OCL_WARP_BICUBIC 2

/* Positions in the input are counted in 1/256 of a sample. */
#define OCL_WARP_FRACTION_BITS 8

#define OCL_WARP_KNOTS 16

/* Each model leaves out the steps that it does not need. */
typedef enum {
  OCL_WARP_PLANAR,
  OCL_WARP_POLYNOMIAL, /* A radial-tangential lens without k4, k5 and k6. */
  OCL_WARP_RATIONAL,
  OCL_WARP_TILTED, /* A rational lens with thin prism or tilt terms. */
  OCL_WARP_EQUIDISTANT,
} OclWarpModel;

/* Where the output's samples lie in the input, for the channels that have one subsampling. */
typedef struct {
  /* From an output sample to its position in the input or, with a lens, to its ray. */
  cl_float matrix[9];
  /* From a distorted ray to its position in the input. It includes the sensor's tilt. */
  cl_float camera[9];
  cl_float coefficients[12];
  /* The square of the radius at which the lens folds over; for a fisheye, of the angle. */
  cl_float fold;
  cl_int model;
  cl_int has_perspective;
  /* The shifts of the output's rows at each knot, in samples. Row y lies at knot number
   * y * knot_step + first_knot. The step is 0 if no row is shifted. */
  cl_float shifts_x[OCL_WARP_KNOTS], shifts_y[OCL_WARP_KNOTS];
  cl_float knot_step, first_knot;
  /* In samples. */
  cl_int in_width, in_height, out_width, out_height;
} OclWarpMap;

/* A layer is up to 4 neighbouring bytes of a plane's pixel, which are loaded and stored together.
 * It is given as one number, in which @offset, @step and @size count bytes. 0 is no layer. */
#define OCL_WARP_MAX_LAYERS 4
#define OCL_WARP_LAYER(plane, offset, step, size, is_subsampled)                                   \
  ((plane) | (offset) << 2 | (step) << 5 | (size) << 9 | (is_subsampled) << 12)
#define OCL_WARP_LAYER_PLANE(layer) ((layer) &3)
#define OCL_WARP_LAYER_OFFSET(layer) ((layer) >> 2 & 7)
#define OCL_WARP_LAYER_STEP(layer) ((layer) >> 5 & 15)
#define OCL_WARP_LAYER_SIZE(layer) ((layer) >> 9 & 7)
#define OCL_WARP_LAYER_IS_SUBSAMPLED(layer) ((layer) >> 12)

typedef struct {
  /* For each layer: the bytes of the border's colour, and the bits that are padding. */
  cl_uint fill[OCL_WARP_MAX_LAYERS];
  cl_uint padding[OCL_WARP_MAX_LAYERS];
  cl_int border;
} OclWarpFill;
