/* Errors of the OpenCL layer. Each message names the cause and, where there is one, the cure. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

#define OCL_ERROR (ocl_error_quark ())

typedef enum {
  OCL_ERROR_NO_DEVICE,
  OCL_ERROR_BUILD,
  OCL_ERROR_NO_MEMORY,
  OCL_ERROR_UNSUPPORTED,
  OCL_ERROR_CALL,
  /* A command failed after it was enqueued. Its queue reports this from then on. */
  OCL_ERROR_QUEUE_FAILED,
} OclError;

GQuark ocl_error_quark (void);

const char *ocl_status_name (cl_int status);
gboolean ocl_status_is_no_memory (cl_int status);

/* Whether @status is CL_SUCCESS. If not, @error names @call and the status. */
gboolean ocl_check (cl_int status, const char *call, GError **error);

/* Calls an OpenCL function that returns its status. */
#define OCL_CALL(error, function, ...) ocl_check (function (__VA_ARGS__), #function, error)
