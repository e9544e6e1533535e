#include "opencl/runtime/queue.h"

#include "opencl/runtime/discovery.h"

/* A producer that never reads a result back would otherwise fill the host's memory with commands.
 */
#define MAX_BACKLOG 512
#define MAX_UNWATCHED 32

/* Stands for the call behind an event of another queue. */
#define SHARED_WORK "Work on a shared frame"

/* A command whose end has not been seen yet. */
typedef struct {
  OclEvent *event;
  const char *call;
  guint weight; /* Itself and the unwatched launches before it. */
} Pending;

static void
pending_free (gpointer data)
{
  Pending *pending = data;
  ocl_event_unref (pending->event);
  g_free (pending);
}

static OclQueue *
queue_new (OclDevice *device)
{
  OclQueue *queue = g_atomic_rc_box_new0 (OclQueue);
  queue->device = device;
  queue->recycler = ocl_recycler_new (device->memory_size / 4);
  g_mutex_init (&queue->submit_lock);
  g_mutex_init (&queue->kernels_lock);
  return queue;
}

OclQueue *
ocl_queue_new (const char *choice, GError **error)
{
  cl_device_id id = ocl_discovery_choose (choice, error);
  OclDevice *device = id ? ocl_device_open (id, NULL, error) : NULL;
  if (!device)
    return NULL;

  cl_int status;
  g_autoptr (OclQueue) queue = queue_new (device);
  queue->handle = clCreateCommandQueue (device->context, id, 0, &status);
  return ocl_check (status, "clCreateCommandQueue", error) ? g_steal_pointer (&queue) : NULL;
}

OclQueue *
ocl_queue_new_wrapped (cl_context context, cl_command_queue handle, GError **error)
{
  cl_context owner;
  cl_device_id id;
  cl_command_queue_properties properties;

  if (!OCL_CALL (error, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT, sizeof (cl_context),
                 &owner, NULL) ||
      !OCL_CALL (error, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE, sizeof (cl_device_id), &id,
                 NULL) ||
      !OCL_CALL (error, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, sizeof properties,
                 &properties, NULL))
    return NULL;
  if (owner != context || (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED,
                   "The command queue %s. Give an in-order queue of the same cl_context.",
                   owner != context ? "belongs to another cl_context" : "runs out of order");
    return NULL;
  }

  OclDevice *device = ocl_device_open (id, context, error);
  if (!device)
    return NULL;

  g_autoptr (OclQueue) queue = queue_new (device);
  if (!OCL_CALL (error, clRetainCommandQueue, handle))
    return NULL;
  queue->handle = handle;
  return g_steal_pointer (&queue);
}

OclQueue *
ocl_queue_ref (OclQueue *queue)
{
  return g_atomic_rc_box_acquire (queue);
}

static void
queue_clear (gpointer data)
{
  OclQueue *queue = data;

  ocl_recycler_free (queue->recycler);
  if (queue->handle) {
    /* A driver whose threads are still at work when the process exits can crash it. */
    clFinish (queue->handle);
    clReleaseCommandQueue (queue->handle);
  }
  g_queue_clear_full (&queue->pending, pending_free);
  g_clear_pointer (&queue->kernels, g_hash_table_unref);
  g_clear_error (&queue->failure);
  g_mutex_clear (&queue->submit_lock);
  g_mutex_clear (&queue->kernels_lock);
  ocl_device_close (queue->device);
}

void
ocl_queue_unref (OclQueue *queue)
{
  g_atomic_rc_box_release_full (queue, queue_clear);
}

void
ocl_queue_count (OclQueue *queue, OclCounter counter, guint64 amount)
{
  queue->counters[counter] += amount;
}

guint64
ocl_queue_get_count (OclQueue *queue, OclCounter counter)
{
  return queue->counters[counter];
}

static void
fail_locked (OclQueue *queue, const char *call, cl_int status)
{
  if (queue->failure)
    return;

  /* Drivers that allocate late run out of memory in the first command that uses a buffer. That
   * leaves the context sound, so the next queue can keep it and its programs. */
  if (ocl_status_is_no_memory (status)) {
    ocl_check (status, call, &queue->failure);
    return;
  }

  ocl_device_mark_failed (queue->device);
  OCL_SET_ERROR (&queue->failure, OCL_ERROR_QUEUE_FAILED,
                 "%s failed with %s (%d) on %s, so its results cannot be trusted. Restart the "
                 "pipeline; if this repeats, check the driver and the device's free memory.",
                 call, ocl_status_name (status), status, queue->device->name);
}

static gboolean
check_locked (OclQueue *queue, GError **error)
{
  if (queue->failure)
    g_propagate_error (error, g_error_copy (queue->failure));
  return !queue->failure;
}

static void
watch_locked (OclQueue *queue, OclEvent *event, const char *call)
{
  Pending pending = { ocl_event_ref (event), call, queue->unwatched + 1 };

  queue->backlog += pending.weight;
  queue->unwatched = 0;
  g_queue_push_tail (&queue->pending, g_memdup2 (&pending, sizeof pending));
}

/* OpenCL does not promise that a command fails because one before it did, so look at each. */
static void
retire_locked (OclQueue *queue)
{
  for (Pending *pending; (pending = g_queue_peek_head (&queue->pending));) {
    cl_int state, status = ocl_event_get_state (pending->event, &state);
    if (status != CL_SUCCESS)
      fail_locked (queue, "clGetEventInfo", status);
    else if (state < CL_COMPLETE)
      fail_locked (queue, pending->call, state);
    else if (state > CL_COMPLETE)
      break;
    queue->backlog -= pending->weight;
    pending_free (g_queue_pop_head (&queue->pending));
  }
}

/* The driver calls for one command, and their results. */
typedef struct {
  cl_command_queue handle;
  const OclCommand *command;
  gboolean is_watched, flushes;
  cl_event event;
  cl_int status, flush_status;
} Submission;

static void
enqueue_and_flush (gpointer data)
{
  Submission *submission = data;
  const OclCommand *command = submission->command;

  submission->status = command->enqueue (submission->handle, command->data,
                                         submission->is_watched ? &submission->event : NULL);
  if (submission->status == CL_SUCCESS && submission->flushes)
    submission->flush_status = clFlush (submission->handle);
}

static gboolean
submit_locked (OclQueue *queue, const OclCommand *command, OclEvent **event, GError **error)
{
  gboolean is_discrete = !queue->device->shares_host_memory && !queue->device->cpu_shapes;
  Submission submission = {
    .handle = queue->handle,
    .command = command,
    .is_watched = !command->is_kernel || !is_discrete || queue->unwatched >= MAX_UNWATCHED,
  };

  /* Another queue may be made to wait for a kernel's event, which takes a flush of this one. */
  submission.flushes = !command->is_followed || (command->is_kernel && submission.is_watched);
  ocl_device_call (queue->device, enqueue_and_flush, &submission);
  if (!ocl_check_at (submission.status, command->call, command->location, error))
    return FALSE;

  if (submission.is_watched) {
    *event = ocl_event_new (queue->device, submission.event);
    watch_locked (queue, *event, command->call);
  } else {
    queue->unwatched++;
  }
  if (submission.flush_status != CL_SUCCESS)
    fail_locked (queue, "clFlush", submission.flush_status);
  return check_locked (queue, error);
}

gboolean
ocl_queue_submit (OclQueue *queue, const OclCommand *command, OclEvent **event, GError **error)
{
  g_autoptr (OclEvent) submitted = NULL, halfway = NULL;

  g_mutex_lock (&queue->submit_lock);
  gboolean ok = submit_locked (queue, command, &submitted, error);
  if (ok && queue->backlog >= MAX_BACKLOG) {
    const Pending *pending = g_queue_peek_nth (&queue->pending, queue->pending.length / 2);
    halfway = ocl_event_ref (pending->event);
  }
  g_mutex_unlock (&queue->submit_lock);

  ok = ok && (!halfway || ocl_queue_wait (queue, halfway, error));
  *event = ok ? g_steal_pointer (&submitted) : NULL;
  return ok;
}

gboolean
ocl_queue_follow (OclQueue *queue, OclEvent *event, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->submit_lock);

  if (event->has_succeeded)
    return TRUE;
  watch_locked (queue, event, SHARED_WORK);
  return OCL_CALL (error, clEnqueueBarrierWithWaitList, queue->handle, 1, &event->handle, NULL);
}

static cl_int
enqueue_marker (cl_command_queue handle, gpointer unused, cl_event *event)
{
  return clEnqueueMarkerWithWaitList (handle, 0, NULL, event);
}

OclEvent *
ocl_queue_mark (OclQueue *queue, GError **error)
{
  OclCommand command = { enqueue_marker, .call = "clEnqueueMarkerWithWaitList",
                         .location = OCL_HERE };
  OclEvent *event;

  ocl_queue_submit (queue, &command, &event, error);
  return event;
}

gboolean
ocl_queue_wait (OclQueue *queue, OclEvent *event, GError **error)
{
  cl_int status = ocl_event_wait (event), state = CL_COMPLETE;

  /* The event may be another queue's, which retire_locked() does not look at. */
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    ocl_event_get_state (event, &state);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->submit_lock);
  retire_locked (queue);
  if (state < CL_COMPLETE)
    fail_locked (queue, SHARED_WORK, state);
  else if (status != CL_SUCCESS)
    fail_locked (queue, "clWaitForEvents", status);
  return check_locked (queue, error);
}

gboolean
ocl_queue_finish (OclQueue *queue, GError **error)
{
  g_autoptr (OclEvent) event = ocl_queue_mark (queue, error);
  return event && ocl_queue_wait (queue, event, error);
}

gboolean
ocl_queue_check (OclQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->submit_lock);
  return check_locked (queue, error);
}
