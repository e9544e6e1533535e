/* What the host and the kernels of dense stereo share. docs/arithmetic/maps.md has the method.
 *
 * The disparities that are tried are the candidates. They count down: candidate i is the disparity
 * `last` - i, so that it pairs column x of the left census with column x + i of the right one. */
#pragma once

#include "kernels/shared.h"

/* The most by which the least and the greatest disparity may differ. */
#define OCL_DISPARITY_MAX_RANGE 512
/* Candidates come in chunks of so many, a byte each. */
#define OCL_DISPARITY_CHUNK 16
/* The columns that a census reaches to each side. */
#define OCL_CENSUS_REACH 4

/* A key is a candidate's sum over the four paths and then its number, so the least key wins. */
#define OCL_KEY_SHIFT 10
#define OCL_KEY_CANDIDATE(key) ((key) & ((1 << OCL_KEY_SHIFT) - 1))

/* A match is a ushort: the candidate in 32nds, times 2, plus 1 if it is strong. */
#define OCL_MATCH_STEPS 32
#define OCL_MATCH_IS_STRONG(match) ((match) % 2)
#define OCL_NO_MATCH 0xffff

/* Smooth areas and repeating patterns are looked for in blocks of this size. */
#define OCL_PATTERN_WIDTH 64
#define OCL_PATTERN_HEIGHT 32

/* The side of the cells in which the evidence for matches is added up. */
#define OCL_DISPARITY_CELL 16

/* What a CPU's item takes. */
#define OCL_DISPARITY_CPU_ROWS 8
#define OCL_DISPARITY_CPU_COLUMNS 32

/* A GPU's items in a group that follows paths, the pixels of a group that picks winners, and the
 * rows of an item that counts strong matches. */
#define OCL_DISPARITY_PATH_ITEMS 64
#define OCL_DISPARITY_WINNER_PIXELS 256
#define OCL_DISPARITY_COUNTED_ROWS 32

/* A GPU's volume has whole tiles of up to so many pixels in each row. */
#define OCL_VOLUME_TILE 8

typedef struct {
  cl_int width, height;
  cl_int min_disparity, max_disparity;
  cl_int last;   /* The disparity of candidate 0. */
  cl_int stride; /* The entries in a row of a census or of the right view's winners. */
} OclDisparitySearch;

/* OclRig in floats. */
typedef struct {
  cl_float rays[9], far[3];
  cl_float parallax;
} OclDisparityRig;

/* What a map holds. Kernels test these with #if. */
#define OCL_MAP_DISPARITY 0
#define OCL_MAP_DEPTH 1
#define OCL_MAP_POINTS 2
