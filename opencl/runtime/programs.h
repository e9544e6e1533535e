/* The programs of one device, found by their source text and build options. Each is built once,
 * and builds of different programs do not wait for each other. Thread-safe. */
#pragma once

#include "opencl/runtime/error.h"

typedef struct OclPrograms OclPrograms;

/* Borrows its arguments. @device_name is for messages. */
OclPrograms *ocl_programs_new (cl_context context, cl_device_id id, const char *device_name);
/* Waits for the builds in the background. */
void ocl_programs_free (OclPrograms *programs);

/* The program belongs to @programs. If it is not built yet, this blocks; or, with @in_background,
 * it lets another thread build and fails with OCL_ERROR_PENDING. With OCL_ERROR_BUILD, *@log is
 * the compiler's output, unless @log is NULL. */
cl_program ocl_programs_get (OclPrograms *programs, const char *source, const char *options,
                             gboolean in_background, char **log, GError **error);

/* Whether any program is being built. */
gboolean ocl_programs_are_building (OclPrograms *programs);
/* A compiler that is still at work when the process exits can crash it. */
void ocl_programs_wait_for_background (OclPrograms *programs);
