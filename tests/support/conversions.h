/* The parameters of a conversion, for the tests of opencl/ and for its reference. */
#pragma once

#include "opencl/ops/pixels/convert.h"
#include "reference/convert.h"

typedef enum { FULL_RANGE, TENSOR, LIMITED, BT601, BT601_FULL, BT709, BT2020 } Meaning;

/* One side of a conversion. */
typedef struct {
  const OclFormat *format;
  Meaning meaning;
} Side;

/* Fills an output of this size, and does not normalise. */
OclConvertParams support_convert_params (Side from, Side to, int width, int height);
RefConvertParams support_ref_conversion (const OclConvertParams *params);
