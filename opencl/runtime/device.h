/* A device with its cl_context and the programs built for it. Thread-safe. */
#pragma once

#include "opencl/runtime/combiner.h"
#include "opencl/runtime/programs.h"

/* Every kernel works with groups of this many items. */
#define OCL_MIN_GROUP_SIZE 64

/* The fields are read-only. */
typedef struct {
  cl_device_id id;
  cl_context context;
  char *name;

  /* Kernels take wide vectors and one item a group, where a GPU takes many small items. */
  gboolean cpu_shapes;
  /* Mapping a buffer copies nothing. */
  gboolean shares_host_memory;
  gboolean has_doubles;
  /* Float division and square root round as they do in C. */
  gboolean divides_exactly;
  /* It ends an item's loops without a word after 65,535 rounds in all, as Mesa's llvmpipe does. */
  gboolean limits_loops;
  /* Items a group: 1 with cpu_shapes, else a power of two up to 256. */
  guint group_size;
  guint64 memory_size;
  guint64 max_buffer_size;

  /* Maps and unmaps go here, so that they never stand behind a pipeline's kernels. */
  cl_command_queue map_queue;
  OclPrograms *programs;

  /*< private >*/
  guint users;
  guint debug_flags;
  gboolean is_wrapped;
  _Atomic gboolean has_failed;
  GAsyncQueue *semaphore;
  _Atomic guint n_waiters; /* Threads that hold the semaphore. */
  OclCombiner combiner;
} OclDevice;

/* The process's one OclDevice for @id in @context. With a NULL @context it has one of its own,
 * which then stays open for the life of the process, because some drivers would build every program
 * again. docs/troubleshooting.md lists the flags of GST_CL_DEBUG, which are read here. */
OclDevice *ocl_device_open (cl_device_id id, cl_context context, GError **error);
void ocl_device_close (OclDevice *device);
/* A failed command can spoil its whole context, so such a device gets no new user, and is freed
 * with its last one. */
void ocl_device_mark_failed (OclDevice *device);

/* Runs @func, which makes driver calls that do not block, possibly on another thread. */
void ocl_device_call (OclDevice *device, void (*func) (gpointer data), gpointer data);

/* Brackets work that a thread enqueues and then waits for. A GPU's driver spins while it waits, so
 * only as many such threads as there are cores get in. The rest sleep here, but only briefly, since
 * those ahead may be waiting for the application. */
gboolean ocl_device_acquire_semaphore (OclDevice *device);
void ocl_device_release_semaphore (OclDevice *device, gboolean acquired);

/* Whether so many threads hold the semaphore that the driver's calls are what limits them. Work
 * that the host can do in place of a launch is then better done there. */
gboolean ocl_device_is_crowded (const OclDevice *device);

/* Fails with OCL_ERROR_NO_MEMORY unless @device holds @total bytes and the largest @piece is at
 * most @most_piece. The message starts with @need, such as "the job needs", and ends with @advice.
 */
gboolean ocl_device_check_memory (const OclDevice *device, guint64 total, guint64 piece,
                                  guint64 most_piece, const char *need, const char *advice,
                                  GError **error);

/* The build options that every kernel gets, followed by @options. */
char *ocl_device_get_options (const OclDevice *device, guint group_size, const char *options);
