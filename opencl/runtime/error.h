/* Errors of the OpenCL layer. Each message names the cause and, where there is one, the cure. */
#pragma once

#include "opencl/runtime/log.h"

#include <CL/cl.h>

#define OCL_ERROR (ocl_error_quark ())

/* gst/cl/gstclerror.h publishes and explains these, up to OCL_ERROR_QUEUE_FAILED. */
typedef enum {
  OCL_ERROR_NO_DEVICE,
  OCL_ERROR_BUILD,
  OCL_ERROR_NO_MEMORY,
  OCL_ERROR_UNSUPPORTED,
  OCL_ERROR_CALL,
  OCL_ERROR_QUEUE_FAILED,

  /* This never reaches a user: see ocl_kernel_allow_pending(). */
  OCL_ERROR_PENDING,
} OclError;

GQuark ocl_error_quark (void);

/* Like g_set_error(), but the error remembers where it was set. */
#define OCL_SET_ERROR(error, code, ...) ocl_set_error_at (error, OCL_HERE, code, __VA_ARGS__)
void ocl_set_error_at (GError **error, OclLocation location, OclError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
/* Where @error was set, or @fallback for one that does not remember. */
OclLocation ocl_error_get_location (const GError *error, OclLocation fallback);

const char *ocl_status_name (cl_int status);
gboolean ocl_status_is_no_memory (cl_int status);

/* Whether @status is CL_SUCCESS. If not, @error names @call and the status. */
#define ocl_check(status, call, error) ocl_check_at (status, call, OCL_HERE, error)
gboolean ocl_check_at (cl_int status, const char *call, OclLocation location, GError **error);

/* Calls an OpenCL function that returns its status. */
#define OCL_CALL(error, function, ...) ocl_check (function (__VA_ARGS__), #function, error)
