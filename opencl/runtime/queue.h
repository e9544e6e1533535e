/* An in-order command queue that counts its work and notices when a command fails. Thread-safe. */
#pragma once

#include "opencl/runtime/event.h"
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
  /* kernel.c's cache, and its lock. */
  GHashTable *kernels;
  GMutex kernels_lock;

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

/* A command that is about to be enqueued. */
typedef struct {
  /* Makes the clEnqueue call and returns its status. No other command of the queue comes between
   * its start and its end. It may run on another thread, and @event may be NULL. */
  cl_int (*enqueue) (cl_command_queue handle, gpointer data, cl_event *event);
  gpointer data;
  const char *call; /* The function's name, which is static. */
  OclLocation location;
  /* Another command or a wait comes at once, whose flush serves for this one too. */
  gboolean is_followed;
  /* On a discrete GPU an event costs half as much again as a launch, and a kernel that fails makes
   * all later commands fail. So there, only some kernels get an event. */
  gboolean is_kernel;
} OclCommand;

/* Enqueues and flushes. It blocks only when the device is hundreds of commands behind. *@event is
 * the caller's, and may be NULL for a kernel. */
gboolean ocl_queue_submit (OclQueue *queue, const OclCommand *command, OclEvent **event,
                           GError **error);

/* Makes later commands wait for @event, which is another queue's. Does not block. */
gboolean ocl_queue_follow (OclQueue *queue, OclEvent *event, GError **error);
/* A new event for all the work enqueued so far, the application's too. */
OclEvent *ocl_queue_mark (OclQueue *queue, GError **error);

/* These block. They fail if any command of @queue has failed. */
gboolean ocl_queue_wait (OclQueue *queue, OclEvent *event, GError **error);
gboolean ocl_queue_finish (OclQueue *queue, GError **error);

/* Fails if a command is known to have failed. */
gboolean ocl_queue_check (OclQueue *queue, GError **error);
