/* What opencl/ops/matching/match.c and match.cl exchange. Both sides include this header. */
#pragma once

#include "kernels/shared.h"

/* A neighbour is its distance shifted up by this, plus its index. So the least number is the
 * nearest neighbour, and of equally near ones the first. */
#define OCL_MATCH_INDEX_BITS 20
#define OCL_MATCH_NO_NEIGHBOUR 0xffffffffU

/* The descriptors that one group finds neighbours for. */
#define OCL_MATCH_CPU_QUERIES 16
#define OCL_MATCH_GPU_QUERIES 8

typedef struct {
  cl_uint nearest, second;
} OclNeighbours;
