/* An in-order command queue that counts its work and notices when a command fails. Thread-safe. */
#pragma once

#include "opencl/runtime/device.h"
#include "opencl/runtime/recycler.h"

typedef enum {
  OCL_UPLOADED_BYTES,
  OCL_DOWNLOADED_BYTES,
  OCL_ALLOCATIONS,
  OCL_LAUNCHES,
  OCL_N_COUNTERS,
} OclCounter;

/* The fields are read-only. */
typedef struct {
  OclDevice *device;
  cl_command_queue handle;
  /* Buffers are reused on one queue only, where their old work is sure to come before the new. */
  OclRecycler *recycler;
  /* kernel.c's cache, guarded by the submit lock. */
  GHashTable *kernels;

  /*< private >*/
  GMutex submit_lock;
  GQueue pending;
  guint backlog;
  guint unwatched; /* Launches since the last command that has an event. */
  GError *failure;
  _Atomic guint64 counters[OCL_N_COUNTERS];
} OclQueue;

/* @choice is as for ocl_discovery_choose(). */
OclQueue *ocl_queue_new (const char *choice, GError **error);
/* Retains both handles. */
OclQueue *ocl_queue_new_wrapped (cl_context context, cl_command_queue handle, GError **error);
OclQueue *ocl_queue_ref (OclQueue *queue);
/* The last reference waits for the work that is left. */
void ocl_queue_unref (OclQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclQueue, ocl_queue_unref)

void ocl_queue_count (OclQueue *queue, OclCounter counter, guint64 amount);
guint64 ocl_queue_get_count (OclQueue *queue, OclCounter counter);

/* Brackets one clEnqueue call, so that no other thread comes between its arguments, the call and
 * the flush. ocl_queue_submit() takes the call's status, its static name and its event, and
 * unlocks. It returns @event, which stays the caller's, or releases it and returns NULL. It
 * blocks only when the device is hundreds of commands behind. */
void ocl_queue_lock (OclQueue *queue);
void ocl_queue_unlock (OclQueue *queue);
cl_event ocl_queue_submit (OclQueue *queue, cl_int status, const char *call, cl_event event,
                           GError **error);

/* Whether the next kernel, with the lock held, should ask for an event. On a discrete GPU one costs
 * half as much again as the launch, and there a kernel's failure fails all that follows, so only
 * some do. The others end with ocl_queue_submit_unwatched(). */
gboolean ocl_queue_watches_launch (OclQueue *queue);
gboolean ocl_queue_submit_unwatched (OclQueue *queue, cl_int status, const char *call,
                                     gboolean flush, GError **error);

/* Makes later commands wait for @event, which is another queue's. Does not block. */
gboolean ocl_queue_follow (OclQueue *queue, cl_event event, GError **error);
/* A new event for all the work enqueued so far, the application's too. */
cl_event ocl_queue_mark (OclQueue *queue, GError **error);

/* These block. They fail if any command of @queue has failed. */
gboolean ocl_queue_wait (OclQueue *queue, cl_event event, GError **error);
gboolean ocl_queue_finish (OclQueue *queue, GError **error);

/* Fails if a command is known to have failed. */
gboolean ocl_queue_check (OclQueue *queue, GError **error);
