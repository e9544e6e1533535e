/* What the kernels of a corner search and their launchers exchange.
 *
 * A candidate is a 64-bit number: its score's key in the high half, then y and x in 16 bits each.
 * No two are equal and the greater one ranks higher, so no result depends on the order of a list.
 */
#pragma once

#include "kernels/shared.h"

/* The counters of one search. The list of candidates starts with two of these. A search counts in
 * the one that has its turn and clears the other, which saves a command a frame. */
typedef struct {
  cl_uint count;
  cl_uint best_key;
  cl_uint survivors; /* The candidates that thinning did not drop. */
  cl_uint undecided; /* Those of them that it could not decide on. */
} OclTally;

#define OCL_TALLIES 2

/* Where one tile's candidates lie in the list. */
typedef struct {
  cl_uint first, count;
} OclSlice;

typedef struct {
  cl_int left, top, right, bottom; /* The area that is searched. */
  cl_int tile_width, tile_height;  /* The pixels that one group searches. */
  cl_int border, border_value;
  cl_float sensitivity, normalization, threshold, quality;
  cl_int mask_shift;
  cl_int turn;
} OclSearch;

/* A group thins a block of so many tiles. It also looks at a margin around them, and the side of
 * that view must fit a byte. */
#define OCL_BLOCK_COLUMNS 2
#define OCL_BLOCK_ROWS 3
#define OCL_MAX_THINNING_MARGIN 64

typedef struct {
  cl_int margin;
  cl_int reach; /* How far along an axis a point can be and still be too near. */
  cl_int squared_distance;
  cl_uint capacity; /* Of the list of survivors. */
  cl_uint max_corners;
} OclThinning;

/* This stands before the sorted corners. */
typedef struct {
  cl_uint count, undecided;
  cl_uint has_overflowed; /* Then there are no corners, and the host must select them. */
  cl_uint n_candidates;
} OclCornerHeader;

typedef struct {
  cl_float strength;
  cl_uint is_undecided;
  cl_short x, y;
  cl_short dx, dy; /* The sub-pixel step, in 1/256 of a pixel. */
} OclCorner;
