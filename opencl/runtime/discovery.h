/* Finds the OpenCL devices of all platforms, and picks one by a user's words. */
#pragma once

#include "opencl/runtime/error.h"

/* The devices' names, in the order of their indexes. Fails where there is no device. */
GStrv ocl_discovery_list (GError **error);

/* @choice is "auto", "gpu", "cpu", an index, or part of a device's or its platform's name. Of
 * the usable devices that it could mean, a GPU is preferred. */
cl_device_id ocl_discovery_choose (const char *choice, GError **error);

/* Whether @id is one of the devices that @choice could mean. */
gboolean ocl_discovery_matches (const char *choice, cl_device_id id, gboolean *matches,
                                GError **error);

/* Fails, with the reason, if the kernels cannot run on @id. */
gboolean ocl_discovery_check_usable (cl_device_id id, GError **error);

char *ocl_discovery_get_name (cl_device_id id, GError **error);
