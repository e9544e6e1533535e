/* Turns clkernel's property parameters into the members of the kernel's struct Parameters. */
#pragma once

#include "opencl/ops/pixels/userparameters.h"

#include <gst/gst.h>

/* NULL is no parameter. Fails, naming the field, if one is neither a number nor a list of them. */
gboolean gst_cl_kernel_parameters_from_structure (OclUserParameters *parameters,
                                                  const GstStructure *structure, GError **error);
