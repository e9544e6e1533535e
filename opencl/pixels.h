/* The host's half of kernels/pixels.h, which loads and stores any format. */
#pragma once

#include "opencl/kernel.h"

/* Gives @kernel the two layouts and its shape on @device, and returns the grid that covers @out. */
OclGrid ocl_pixels_specialize (OclKernel *kernel, const OclDevice *device, const OclImage *in,
                               const OclImage *out);

/* A value for each channel, as stored. */
cl_ulong4 ocl_pixels_encode (const OclFormat *format, const double value[OCL_MAX_CHANNELS]);
