/* What opencl/ops/tags/tagsearch.c shares with its kernels.
 *
 * Dark shapes are sought in an atlas, which holds three copies of the picture, one below the other.
 * Each has its own threshold, and the last is OCL_TAG_SHRINK times smaller. The atlas is cut into
 * square tiles. Blank tiles lie on every side of each copy, so no shape joins two copies and no
 * kernel tests for an edge. */
#pragma once

#include "kernels/shared.h"

#define OCL_TAG_TILE 4
/* So many tiles in a row fill a CPU's vector. The blank margins at the sides are as wide. */
#define OCL_TAG_BLOCK 4
#define OCL_TAG_SHRINK 3
/* A smaller dark shape cannot be a tag's border. */
#define OCL_TAG_MIN_PIXELS 24
#define OCL_TAG_DIRECTIONS 16
/* A hull's keys have no room for a larger picture. */
#define OCL_TAG_MAX_SIDE 16384
/* The items that read one tag on a GPU. */
#define OCL_TAG_ITEMS 64

typedef struct {
  cl_int columns; /* Of tiles. */
  cl_int pitch;   /* The rows of tiles from one copy to the next. */
  /* Each list has room for so many entries, which is more than there can be shapes. */
  cl_uint capacity;
} OclTagAtlas;

/* A shape's farthest pixel in each direction. tag_shapes.cl says how it is packed. */
typedef struct {
  cl_uint keys[OCL_TAG_DIRECTIONS];
  cl_int scale; /* The size of a pixel of the copy that shows it. */
} OclTagHull;

/* Four pixels of the picture, clockwise, and the hull's scale. */
typedef struct {
  cl_short x[4], y[4];
  cl_int scale;
} OclTagQuad;

typedef struct {
  cl_int id, hamming;
  /* The mean square by which the cells fall short of pure black and white, which are -1 and 1. */
  cl_float mismatch;
  cl_float corners[8]; /* x and y, clockwise from the top left. */
} OclTagReading;

/* The lengths of the lists. The readings follow it in the same buffer. */
typedef struct {
  cl_uint hulls, quads, readings;
} OclTagCounts;
