#include "opencl/runtime/queue.h"

#include "opencl/runtime/discovery.h"

/* A producer that never reads a result back would otherwise fill the host's memory with commands.
 */
#define MAX_BACKLOG 512
#define MAX_UNWATCHED 32

/* Stands for the call behind an event of another queue. */
#define SHARED_WORK "Work on a shared frame"

typedef struct {
  cl_event event;
  const char *call;
  guint weight; /* Itself and the unwatched launches before it. */
} Command;

static void
command_free (gpointer data)
{
  Command *command = data;
  clReleaseEvent (command->event);
  g_free (command);
}

static OclQueue *
queue_new (OclDevice *device)
{
  OclQueue *queue = g_atomic_rc_box_new0 (OclQueue);
  queue->device = device;
  queue->recycler = ocl_recycler_new (device->memory_size / 4);
  g_mutex_init (&queue->submit_lock);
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
    g_set_error (error, OCL_ERROR, OCL_ERROR_UNSUPPORTED,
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
  g_queue_clear_full (&queue->pending, command_free);
  g_clear_pointer (&queue->kernels, g_hash_table_unref);
  g_clear_error (&queue->failure);
  g_mutex_clear (&queue->submit_lock);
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

void
ocl_queue_lock (OclQueue *queue)
{
  g_mutex_lock (&queue->submit_lock);
}

void
ocl_queue_unlock (OclQueue *queue)
{
  g_mutex_unlock (&queue->submit_lock);
}

static void
fail_locked (OclQueue *queue, const char *call, cl_int status)
{
  if (queue->failure)
    return;

  /* Drivers that allocate late run out of memory in the first command that uses a buffer. */
  if (ocl_status_is_no_memory (status))
    ocl_check (status, call, &queue->failure);
  else
    g_set_error (
        &queue->failure, OCL_ERROR, OCL_ERROR_QUEUE_FAILED,
        "%s failed with %s (%d) on %s, so its results cannot be trusted. Restart the pipeline; "
        "if this repeats, check the driver and the device's free memory.",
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
watch_locked (OclQueue *queue, cl_event event, const char *call)
{
  Command command = { event, call, queue->unwatched + 1 };
  queue->backlog += command.weight;
  queue->unwatched = 0;
  clRetainEvent (event);
  g_queue_push_tail (&queue->pending, g_memdup2 (&command, sizeof command));
}

/* OpenCL does not promise that a command fails because one before it did, so look at each. */
static void
retire_locked (OclQueue *queue)
{
  for (Command *command; (command = g_queue_peek_head (&queue->pending));) {
    cl_int state = CL_COMPLETE;
    cl_int status = clGetEventInfo (command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                    &state, NULL);
    if (status != CL_SUCCESS)
      fail_locked (queue, "clGetEventInfo", status);
    else if (state < CL_COMPLETE)
      fail_locked (queue, command->call, state);
    else if (state > CL_COMPLETE)
      break;
    queue->backlog -= command->weight;
    command_free (g_queue_pop_head (&queue->pending));
  }
}

static void
flush_locked (OclQueue *queue)
{
  cl_int status = clFlush (queue->handle);
  if (status != CL_SUCCESS)
    fail_locked (queue, "clFlush", status);
}

gboolean
ocl_queue_watches_launch (OclQueue *queue)
{
  return queue->device->shares_host_memory || queue->device->cpu_shapes ||
         queue->unwatched >= MAX_UNWATCHED;
}

gboolean
ocl_queue_submit_unwatched (OclQueue *queue, cl_int status, const char *call, gboolean flush,
                            GError **error)
{
  queue->unwatched++;
  if (flush)
    flush_locked (queue);
  gboolean ok = ocl_check (status, call, error) && check_locked (queue, error);
  ocl_queue_unlock (queue);
  return ok;
}

cl_event
ocl_queue_submit (OclQueue *queue, cl_int status, const char *call, cl_event event, GError **error)
{
  if (!ocl_check (status, call, error)) {
    ocl_queue_unlock (queue);
    return NULL;
  }

  watch_locked (queue, event, call);
  flush_locked (queue);

  cl_event backlog = NULL;
  if (queue->backlog >= MAX_BACKLOG) {
    backlog = ((Command *) g_queue_peek_nth (&queue->pending, queue->pending.length / 2))->event;
    clRetainEvent (backlog);
  }
  gboolean ok = check_locked (queue, error);
  ocl_queue_unlock (queue);

  if (backlog) {
    ok = ok && ocl_queue_wait (queue, backlog, error);
    clReleaseEvent (backlog);
  }
  if (!ok)
    g_clear_pointer (&event, clReleaseEvent);
  return event;
}

gboolean
ocl_queue_follow (OclQueue *queue, cl_event event, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->submit_lock);

  watch_locked (queue, event, SHARED_WORK);
  return OCL_CALL (error, clEnqueueBarrierWithWaitList, queue->handle, 1, &event, NULL);
}

cl_event
ocl_queue_mark (OclQueue *queue, GError **error)
{
  cl_event event = NULL;

  ocl_queue_lock (queue);
  cl_int status = clEnqueueMarkerWithWaitList (queue->handle, 0, NULL, &event);
  return ocl_queue_submit (queue, status, "clEnqueueMarkerWithWaitList", event, error);
}

gboolean
ocl_queue_wait (OclQueue *queue, cl_event event, GError **error)
{
  cl_int status = clWaitForEvents (1, &event), state = CL_COMPLETE;

  /* The event may be another queue's, which retire_locked() does not look at. */
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);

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
  cl_event event = ocl_queue_mark (queue, error);
  if (!event)
    return FALSE;

  gboolean ok = ocl_queue_wait (queue, event, error);
  clReleaseEvent (event);
  return ok;
}

gboolean
ocl_queue_check (OclQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->submit_lock);
  return check_locked (queue, error);
}
