/* What opencl/ops/pixels/debayer.c passes to its kernels. */
#pragma once

#include "kernels/shared.h"

/* A group makes one tile. With its margins, a tile's row is a whole number of runs. */
#define OCL_DEBAYER_TILE_WIDTH(on_cpu) ((on_cpu) ? 240 : 64)
#define OCL_DEBAYER_TILE_HEIGHT(on_cpu) ((on_cpu) ? 38 : 32)
#define OCL_DEBAYER_ITEMS(on_cpu) ((on_cpu) ? 1 : 64)

/* The steps after demosaicing. The gains and the matrix, row by row, also scale white to 1. */
typedef struct {
  cl_float black, gains[3], matrix[9], exponent;
} OclDebayerColor;
