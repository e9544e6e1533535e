/* Spreads a picture's luma from the output's black to its white, and leaves its other channels. */
#pragma once

#include "opencl/runtime/image.h"

#define OCL_MAX_TILES 64

typedef enum { OCL_EQUALIZE_CLAHE, OCL_EQUALIZE_GLOBAL, OCL_EQUALIZE_STRETCH } OclEqualizeMethod;

typedef struct {
  OclEqualizeMethod method;
  gboolean is_rgb;     /* If not, the first channel is the luma. */
  gboolean is_limited; /* The output runs from 16 to 235, at 8 bits. */

  /* For CLAHE. A limit of 0 is none, and there are 1 to OCL_MAX_TILES tiles along each side. */
  double clip_limit;
  int tile_columns, tile_rows;

  /* For a stretch, with which CLAHE also starts on deep gray. The percentiles go from 0 to 100. */
  double low_percentile, high_percentile;
  /* The limits that the previous frame was given, or NULL, and this frame's weight, 0 to 1. */
  OclBuffer *earlier_limits;
  double weight;
} OclEqualizeParams;

/* Only enqueues. @in has unsigned samples of 8 to 16 bits, and @out is of the same size and either
 * of the same format or 8-bit gray. Unless @limits is NULL, *@limits becomes a new reference to the
 * limits of the stretch, or NULL if there was none. docs/arithmetic/equalize.md defines the result.
 */
gboolean ocl_equalize (OclQueue *queue, const OclImage *in, const OclImage *out,
                       const OclEqualizeParams *params, OclBuffer **limits, GError **error);
