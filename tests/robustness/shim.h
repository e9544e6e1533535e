/* Stands between the library and the OpenCL driver, to count objects, to fail calls and to pose as
 * a lesser device. A program that links it defines the OpenCL entry points itself, and the dynamic
 * linker prefers those to the driver's. Thread-safe. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

typedef struct {
  guint objects; /* Contexts, queues, buffers, programs, kernels and events. */
  guint buffers;
  guint64 buffer_bytes;
  guint64 buffers_ever;
} ShimCensus;

/* What is alive now. */
ShimCensus shim_get_census (void);

typedef enum {
  SHIM_CALL_FAILS,
  /* The call succeeds, but its command does nothing and its event ends in error. */
  SHIM_EVENT_FAILS,
} ShimFault;

/* Plans one fault, for the call that follows @skip others which could have had it. If @function is
 * not NULL, only its calls count. */
void shim_plan_fault (ShimFault fault, const char *function, guint skip, cl_int status);
/* Ends the plan. Returns the function that had the fault, or NULL if it never came to that. */
const char *shim_end_fault (void);

/* From now on, kernels have this line before their source. */
void shim_prefix_sources (const char *line);

/* From now on, every device is a discrete GPU with this much memory and no more than OpenCL 1.2
 * promises: no doubles, 256 items a group, 32 KiB of local memory. All of that is enforced.
 * A size of 0 ends the pose. */
void shim_pose_as_small_gpu (guint64 memory_size);

typedef enum { SHIM_NO_KERNELS, SHIM_KERNELS_WITH_LOCAL_MEMORY, SHIM_ALL_KERNELS } ShimKernels;

/* On that GPU, these kernels get only 64 items a group, as heavy ones do on Mali and Adreno. */
void shim_limit_kernels (ShimKernels kernels);
