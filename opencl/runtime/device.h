/* A device with its cl_context and the programs built for it. Thread-safe. */
#pragma once

#include "opencl/runtime/error.h"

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
  /* Items a group: 1 with cpu_shapes, else a power of two up to 256. */
  guint group_size;
  guint64 memory_size;
  guint64 max_buffer_size;

  /* Maps and unmaps go here, so that they never stand behind a pipeline's kernels. */
  cl_command_queue map_queue;

  /*< private >*/
  guint users;
  GAsyncQueue *semaphore;
  GMutex build_lock;
  GHashTable *programs;
} OclDevice;

/* The process's one OclDevice for @id in @context. With a NULL @context it has one of its own.
 *
 * GST_CL_DEBUG=staging,gpu-shapes makes a device take the paths of a discrete GPU. */
OclDevice *ocl_device_open (cl_device_id id, cl_context context, GError **error);
void ocl_device_close (OclDevice *device);

/* Brackets work that a thread enqueues and then waits for. A GPU's driver spins while it waits, and
 * many threads that do so slow each other's calls; a few keep the device just as busy. The rest
 * sleep here, but only briefly, since those ahead may be waiting for the application. */
gboolean ocl_device_acquire_semaphore (OclDevice *device);
void ocl_device_release_semaphore (OclDevice *device, gboolean acquired);

/* Blocks while it builds, the first time. The program belongs to @device. */
cl_program ocl_device_build_program (OclDevice *device, const char *source, const char *options,
                                     char **log, GError **error);
cl_program ocl_device_get_program (OclDevice *device, const char *source, const char *options,
                                   GError **error);
