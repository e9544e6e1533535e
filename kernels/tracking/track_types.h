/* What kernels/tracking/track.cl and its launcher share. Positions count 1/256 of a pixel. */
#pragma once

#include "kernels/shared.h"

#define OCL_TRACK_MAX_LEVELS 8

/* Similarities count sixteenths. A match below OCL_TRACK_SHARP was accepted only because a coarser
 * pyramid level looks alike, as it does when a frame is blurred or noisy. */
#define OCL_TRACK_LOST (-1)
#define OCL_TRACK_SHARP 8
#define OCL_TRACK_SIMILARITIES 16

/* A point, and where it is expected in the next picture. */
typedef struct {
  cl_int x, y, guess_x, guess_y;
} OclTrackQuery;

typedef struct {
  cl_int x, y;
  cl_int similarity; /* Or OCL_TRACK_LOST, and then the position has no meaning. */
} OclTrackResult;

/* The origins of the earlier pyramid's levels, and then those of the later one's. */
typedef struct {
  cl_int x[2 * OCL_TRACK_MAX_LEVELS], y[2 * OCL_TRACK_MAX_LEVELS];
} OclTrackOrigins;
