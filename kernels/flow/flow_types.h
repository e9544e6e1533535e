/* What opencl/ops/flow/flow.c and its kernels agree on. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

/* A contrast plane has so many more samples beyond each edge, so that runs need no clamping. */
#define OCL_FLOW_MARGIN 8
/* The rows that an item makes of a level. */
#define OCL_FLOW_BAND_ROWS 4
/* Every row of floats has room for a whole number of runs of this length. */
#define OCL_FLOW_LONGEST_RUN 16

#define OCL_FLOW_PATCH 8
#define OCL_FLOW_PATCH_STEP 4
/* The patches of a row that one group searches for. */
#define OCL_FLOW_GROUP_PATCHES 32

/* Where a search takes its candidates from. */
#define OCL_FLOW_FROM_GRID 0
#define OCL_FLOW_FROM_COARSER 1
#define OCL_FLOW_FROM_NEIGHBORS 2

/* A refinement solves square tiles, and drops a rim of each. */
#define OCL_FLOW_TILE 32
#define OCL_FLOW_TILE_RIM 2
#define OCL_FLOW_TILE_STEP (OCL_FLOW_TILE - 2 * OCL_FLOW_TILE_RIM)

/* The rows of a CPU's item in the kernels that treat each pixel alike. */
#define OCL_FLOW_CPU_ROWS 16
