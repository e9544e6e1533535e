/* The host's half of kernels/pixels.h, which loads and stores any format. */
#pragma once

#include "opencl/runtime/kernel.h"

typedef struct {
  const OclImage *in;        /* NULL if it has @out's format and is not read. */
  const OclImage *second_in; /* Of @in's format, or NULL. */
  const OclImage *out;
  gboolean shifts;      /* The input has another size than the output. */
  gboolean gathers;     /* The input is read sample by sample, not in runs. */
  gboolean transposes;  /* The output's rows are the input's columns. */
  gboolean single_rows; /* A GPU's item makes one row. The output has no subsampling. */
} OclPixelWork;

/* Gives @kernel the layouts and its shape on @device, and returns the grid that covers the output.
 */
OclGrid ocl_pixels_specialize (OclKernel *kernel, const OclDevice *device,
                               const OclPixelWork *work);

/* Adds the options of kernels/values.h. @work_size is the bytes of the working type, or 0. Fails
 * with OCL_ERROR_UNSUPPORTED if that is a double and @device has none. */
gboolean ocl_pixels_define_values (OclKernel *kernel, const OclDevice *device, const OclFormat *in,
                                   const OclFormat *out, int work_size, GError **error);

/* A value for each channel, as stored. */
cl_ulong4 ocl_pixels_encode (const OclFormat *format, const double value[OCL_MAX_CHANNELS]);
