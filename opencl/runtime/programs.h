/* The programs of one device, found by their source text and build options. Each is built once,
 * and builds of different programs do not wait for each other. Thread-safe. */
#pragma once

#include "opencl/runtime/error.h"

#define OCL_MAX_TRANSIENT_PROGRAMS 16

typedef struct OclPrograms OclPrograms;

typedef enum {
  /* Lets another thread build, and fails with OCL_ERROR_PENDING until that is done. */
  OCL_BUILD_IN_BACKGROUND = 1 << 0,
  /* The source is a user's. There is no end to those, so only the newest are kept. */
  OCL_BUILD_TRANSIENT = 1 << 1,
} OclBuildFlags;

/* Borrows its arguments. @device_name is for messages. */
OclPrograms *ocl_programs_new (cl_context context, cl_device_id id, const char *device_name);
/* Waits for the builds in the background. */
void ocl_programs_free (OclPrograms *programs);

/* The caller's own kernel @name, of a program that is built first if need be. With OCL_ERROR_BUILD,
 * *@log is the compiler's output, unless @log is NULL. */
cl_kernel ocl_programs_new_kernel (OclPrograms *programs, const char *source, const char *options,
                                   const char *name, OclBuildFlags flags, char **log,
                                   GError **error);

/* A compiler that is still at work when the process exits can crash it. */
void ocl_programs_wait_for_background (OclPrograms *programs);
