/* What opencl/ops/pixels/components.c shares with its kernels, and with those that read labels. */
#pragma once

#include "kernels/shared.h"

#define OCL_NO_COMPONENT 0xffffffffU

/* A tile is so high. On a GPU it is as wide, so that a row's joins fit a uint; on a CPU it is as
 * wide as the picture. */
#define OCL_COMPONENT_TILE 32

typedef struct {
  cl_int tolerance, invalid;
} OclJoining;
