/* Keeps PoCL from stalling all streams at a kernel's first launch.
 *
 * PoCL does only half of its compiling in clBuildProgram(). It makes the machine code at the first
 * launch, under a lock that every launch of the process needs, so no thread can do that unnoticed.
 * Another process can: it leaves the code in PoCL's cache on disk, where the launch finds it. */
#pragma once

#include "opencl/runtime/error.h"

/* The name of that program, whose source is gst/precompile.c. */
#define OCL_PRECOMPILER "gst-cl-precompile"

/* Says in which folder the program is installed. Until then, nothing is precompiled. */
void ocl_precompile_set_folder (const char *folder);

/* Blocks while the program compiles @source for groups of one item, if @id is a device of PoCL's.
 * A failure is only logged, since the launch can still compile the kernel itself. */
void ocl_precompile (cl_device_id id, const char *device_name, const char *source,
                     const char *options);
