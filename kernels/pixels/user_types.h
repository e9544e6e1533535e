/* What opencl/ops/pixels/userkernel.c passes to user.cl. */
#pragma once

#include "kernels/shared.h"

/* With the images, this stays within the 1024 bytes of arguments that every device takes. */
#define OCL_MAX_USER_NUMBERS 128

/* The bits of the parameters' floats and ints, one after another. */
typedef struct {
  cl_uint words[OCL_MAX_USER_NUMBERS];
} OclUserNumbers;
