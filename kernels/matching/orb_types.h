/* What the ORB kernels and their launchers exchange. */
#pragma once

#include "kernels/shared.h"

#define OCL_ORB_MAX_LEVELS 16
/* Features lie at least so many pixels from their level's edge, as in OpenCV. */
#define OCL_ORB_MARGIN 31
/* Positions count 1/256 of a pixel, and angles 1/256 of a degree. */
#define OCL_ORB_FRACTION_BITS 8

/* A candidate is a 64-bit number: its strength's key, its level, y and x. No two are equal, and the
 * greater one ranks higher, so no result depends on the order in which groups list them. */
#define OCL_ORB_CANDIDATE(key, level, x, y)                                                        \
  ((cl_ulong) (key) << 32 | (cl_uint) (level) << 28 | (cl_uint) (y) << 14 | (cl_uint) (x))
#define OCL_ORB_LEVEL(candidate) ((cl_int) ((candidate) >> 28 & 0xf))
#define OCL_ORB_Y(candidate) ((cl_int) ((candidate) >> 14 & 0x3fff))
#define OCL_ORB_X(candidate) ((cl_int) (0x3fff & (candidate)))

typedef struct {
  cl_long offset; /* In the pyramid's buffer. Level 0 is the frame itself, and is not in there. */
  cl_long scale;  /* With 24 fraction bits. */
  cl_int width, height, stride;
  cl_int left, top, right, bottom; /* The area that is searched. */
  cl_int first_tile, tiles_across;
  cl_uint first_candidate; /* Where the level's list starts. */
  cl_uint quota;           /* The level's share of the features. */
  cl_int unused;
} OclOrbLevel;

/* All that stays the same from frame to frame. It lies in a buffer, since it is larger than a
 * kernel's arguments may be. */
typedef struct {
  OclOrbLevel levels[OCL_ORB_MAX_LEVELS];
  cl_int n_levels, n_tiles, threshold;
  cl_int left, top, right, bottom; /* The region of interest, in the frame's pixels. */
  /* With a grid, each cell has a list too. These follow the levels' lists. */
  cl_int columns, rows;
  cl_uint cell_features, cell_capacity, first_cell_candidate;
} OclOrbPlan;

/* The lengths of the lists. A frame counts in the half of @levels that has its turn and clears the
 * other half, which saves a command. A cell's count is cleared as it is read. */
typedef struct {
  cl_uint levels[2 * OCL_ORB_MAX_LEVELS];
} OclOrbCounts;

/* This stands before a list of candidates to describe, and before the list of their features. */
typedef struct {
  cl_uint count, unused;
} OclOrbHeader;

typedef struct {
  cl_ulong candidate;
  cl_int x, y; /* In the frame. */
  cl_int angle, unused;
  cl_uchar descriptor[32];
} OclOrbFeature;
