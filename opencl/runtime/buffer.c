#include "opencl/runtime/buffer.h"

#include "opencl/runtime/spans.h"

/* The last command of one queue that touched the buffer. A NULL event stands for all its work. */
typedef struct {
  cl_command_queue queue;
  cl_event event;
} Use;

struct OclBuffer {
  gatomicrefcount references;
  OclQueue *home; /* Not referenced while the buffer lies in this queue's recycler. */
  OclBufferKind kind;
  gsize size;
  gboolean staged, wrapped;

  GMutex lock;
  cl_mem mem, pinned;
  guint8 *host;
  OclSpans on_host, on_device; /* One of the two is always the whole buffer. */
  cl_event transfer;           /* The last one, until the host has waited for it. */
  gboolean transfer_is_download;
  GArray *uses;
  guint acquires;      /* Those that have not named their command yet. */
  gboolean overlapped; /* Two did at once, so neither knows whose command came last. */
  guint maps;
  OclAccess map_access;
  /* Of a map or an unmap. Some sources push a frame that they could not write, or only in part,
   * so the buffer refuses everyone from then on. */
  GError *failure;
};

static OclSpans
everything (const OclBuffer *buffer)
{
  return (OclSpans){ 1, { { 0, buffer->size } } };
}

static void
use_clear (gpointer data)
{
  Use *use = data;
  g_clear_pointer (&use->event, clReleaseEvent);
  clReleaseCommandQueue (use->queue);
}

static void
record_use (OclBuffer *buffer, cl_command_queue queue, cl_event event)
{
  if (event)
    clRetainEvent (event);

  for (guint i = 0; i < buffer->uses->len; i++) {
    Use *use = &g_array_index (buffer->uses, Use, i);
    if (use->queue == queue) {
      g_clear_pointer (&use->event, clReleaseEvent);
      use->event = event;
      return;
    }
  }

  Use use = { queue, event };
  clRetainCommandQueue (queue);
  g_array_append_val (buffer->uses, use);
}

static cl_event
get_use_event (Use *use, GError **error)
{
  if (!use->event &&
      (!OCL_CALL (error, clEnqueueMarkerWithWaitList, use->queue, 0, NULL, &use->event) ||
       !OCL_CALL (error, clFlush, use->queue)))
    return NULL;
  return use->event;
}

/* Puts @queue's next command behind what other queues did with the buffer. A writer has it to
 * itself, so they will do no more and its own use can stand for theirs. */
static gboolean
follow_other_queues (OclBuffer *buffer, OclQueue *queue, OclAccess access, GError **error)
{
  for (guint i = buffer->uses->len; i-- > 0;) {
    Use *use = &g_array_index (buffer->uses, Use, i);
    if (use->queue == queue->handle)
      continue;
    cl_event event = get_use_event (use, error);
    if (!event || !ocl_queue_follow (queue, event, error))
      return FALSE;
    if (access & OCL_WRITE)
      g_array_remove_index_fast (buffer->uses, i);
  }
  return TRUE;
}

static cl_mem
allocate (OclBuffer *buffer, cl_mem_flags flags, GError **error)
{
  OclQueue *home = buffer->home;
  cl_int status;

  cl_mem mem = clCreateBuffer (home->device->context, flags, buffer->size, NULL, &status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE && ocl_recycler_empty (home->recycler))
    mem = clCreateBuffer (home->device->context, flags, buffer->size, NULL, &status);
  if (!ocl_check (status, "clCreateBuffer", error))
    return NULL;
  ocl_queue_count (home, OCL_ALLOCATIONS, 1);
  return mem;
}

static gboolean
ensure_mem (OclBuffer *buffer, GError **error)
{
  if (!buffer->mem)
    buffer->mem =
        allocate (buffer, CL_MEM_READ_WRITE | (buffer->staged ? 0 : CL_MEM_ALLOC_HOST_PTR), error);
  return buffer->mem != NULL;
}

static gboolean
map_whole (OclBuffer *buffer, cl_mem mem, OclAccess access, GError **error)
{
  cl_int status;
  cl_map_flags flags = CL_MAP_READ | (access & OCL_WRITE ? CL_MAP_WRITE : 0);

  buffer->host = clEnqueueMapBuffer (buffer->home->device->map_queue, mem, CL_TRUE, flags, 0,
                                     buffer->size, 0, NULL, NULL, &status);
  return ocl_check (status, "clEnqueueMapBuffer", error);
}

/* OpenCL's only way to page-locked memory is a second buffer that stays mapped. */
static gboolean
ensure_pinned (OclBuffer *buffer, GError **error)
{
  if (!buffer->pinned)
    buffer->pinned = allocate (buffer, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, error);
  return buffer->host ||
         (buffer->pinned && map_whole (buffer, buffer->pinned, OCL_READ_WRITE, error));
}

static gboolean
enqueue_transfer (OclBuffer *buffer, OclQueue *queue, gboolean download, OclSpan span,
                  GError **error)
{
  if (!ensure_pinned (buffer, error))
    return FALSE;

  guint8 *host = buffer->host + span.start;
  gsize size = span.end - span.start;
  cl_event event = NULL;

  ocl_queue_lock (queue);
  cl_int status = download ? clEnqueueReadBuffer (queue->handle, buffer->mem, CL_FALSE, span.start,
                                                  size, host, 0, NULL, &event)
                           : clEnqueueWriteBuffer (queue->handle, buffer->mem, CL_FALSE, span.start,
                                                   size, host, 0, NULL, &event);
  event = ocl_queue_submit (
      queue, status, download ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer", event, error);
  if (!event)
    return FALSE;

  g_clear_pointer (&buffer->transfer, clReleaseEvent);
  buffer->transfer = event;
  buffer->transfer_is_download = download;
  return TRUE;
}

/* Enqueues whatever it takes for one side to have @span. */
static gboolean
bring_over (OclBuffer *buffer, OclQueue *queue, gboolean download, OclSpan span, GError **error)
{
  OclSpans *side = download ? &buffer->on_host : &buffer->on_device;
  OclSpans updated = *side;

  span = ocl_spans_add (&updated, span);
  if (span.start == span.end)
    return TRUE;

  if (buffer->staged) {
    if ((download && !follow_other_queues (buffer, queue, OCL_READ, error)) ||
        !enqueue_transfer (buffer, queue, download, span, error))
      return FALSE;
    record_use (buffer, queue->handle, buffer->transfer);
  }
  ocl_queue_count (queue, download ? OCL_DOWNLOADED_BYTES : OCL_UPLOADED_BYTES,
                   span.end - span.start);
  *side = updated;
  return TRUE;
}

static gboolean
check_failure (OclBuffer *buffer, GError **error)
{
  if (buffer->failure)
    g_propagate_error (error, g_error_copy (buffer->failure));
  return !buffer->failure;
}

static void
buffer_destroy (gpointer data)
{
  OclBuffer *buffer = data;

  /* On the home queue, which follows every transfer: the driver frees the pages after those. */
  if (buffer->pinned && buffer->host) {
    ocl_queue_lock (buffer->home);
    clEnqueueUnmapMemObject (buffer->home->handle, buffer->pinned, buffer->host, 0, NULL, NULL);
    clFlush (buffer->home->handle);
    ocl_queue_unlock (buffer->home);
  }
  g_clear_pointer (&buffer->transfer, clReleaseEvent);
  g_clear_pointer (&buffer->pinned, clReleaseMemObject);
  g_clear_pointer (&buffer->mem, clReleaseMemObject);
  g_array_unref (buffer->uses);
  g_clear_error (&buffer->failure);
  g_mutex_clear (&buffer->lock);
  g_free (buffer);
}

static OclBuffer *
buffer_create (OclQueue *queue, OclBufferKind kind, gsize size)
{
  OclBuffer *buffer = g_new0 (OclBuffer, 1);
  buffer->home = queue;
  buffer->kind = kind;
  buffer->size = size;
  buffer->staged = !queue->device->shares_host_memory || kind == OCL_BUFFER_RESULTS;
  buffer->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  g_array_set_clear_func (buffer->uses, use_clear);
  g_mutex_init (&buffer->lock);
  return buffer;
}

static OclBuffer *
buffer_hand_out (OclBuffer *buffer)
{
  g_atomic_ref_count_init (&buffer->references);
  ocl_queue_ref (buffer->home);
  buffer->on_host = buffer->on_device = everything (buffer);
  buffer->acquires = 0;
  return buffer;
}

OclBuffer *
ocl_buffer_new (OclQueue *queue, OclBufferKind kind, gsize size, GError **error)
{
  if (size > queue->device->max_buffer_size) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_NO_MEMORY,
                 "Out of device memory: %" G_GSIZE_FORMAT
                 " bytes are needed in one piece, and %s allows %" G_GUINT64_FORMAT
                 ". Use smaller frames or another device.",
                 size, queue->device->name, queue->device->max_buffer_size);
    return NULL;
  }

  OclBuffer *reused = ocl_recycler_take (queue->recycler, kind, size, kind == OCL_BUFFER_HOST);
  if (reused)
    return buffer_hand_out (reused);

  /* Zeros keep the padding of rows the same from run to run. */
  g_autoptr (OclBuffer) buffer = buffer_hand_out (buffer_create (queue, kind, size));
  if (kind == OCL_BUFFER_DEVICE && !ocl_buffer_zero (buffer, size, error))
    return NULL;
  return g_steal_pointer (&buffer);
}

OclBuffer *
ocl_buffer_new_wrapped (OclQueue *queue, cl_mem mem, GError **error)
{
  cl_context context;
  cl_mem_object_type type;
  size_t size;

  if (!OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof (cl_context), &context,
                 NULL) ||
      !OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_TYPE, sizeof type, &type, NULL) ||
      !OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof size, &size, NULL))
    return NULL;
  if (context != queue->device->context || type != CL_MEM_OBJECT_BUFFER) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_UNSUPPORTED,
                 "The cl_mem %s. Give a buffer of the same cl_context.",
                 type != CL_MEM_OBJECT_BUFFER ? "is an image" : "belongs to another cl_context");
    return NULL;
  }
  if (!OCL_CALL (error, clRetainMemObject, mem))
    return NULL;

  OclBuffer *buffer = buffer_hand_out (buffer_create (queue, OCL_BUFFER_DEVICE, size));
  buffer->mem = mem;
  buffer->staged = buffer->wrapped = TRUE;
  buffer->on_host = (OclSpans){ 0 };
  record_use (buffer, queue->handle, NULL);
  return buffer;
}

OclBuffer *
ocl_buffer_ref (OclBuffer *buffer)
{
  g_atomic_ref_count_inc (&buffer->references);
  return buffer;
}

/* Leaves the buffer with no tie to another pipeline's queue, which may be gone before its reuse. */
static gboolean
return_home (OclBuffer *buffer)
{
  OclQueue *home = buffer->home;

  for (guint i = 0; i < buffer->uses->len; i++) {
    cl_command_queue user = g_array_index (buffer->uses, Use, i).queue;
    if (user != home->handle && user != home->device->map_queue) {
      gboolean ok = follow_other_queues (buffer, home, OCL_WRITE, NULL);
      record_use (buffer, home->handle, NULL);
      return ok;
    }
  }
  return TRUE;
}

void
ocl_buffer_unref (OclBuffer *buffer)
{
  if (!g_atomic_ref_count_dec (&buffer->references))
    return;

  OclQueue *home = buffer->home;
  if (return_home (buffer) && !buffer->wrapped && !buffer->failure)
    ocl_recycler_put (home->recycler, buffer->kind, buffer->size, buffer, buffer_destroy);
  else
    buffer_destroy (buffer);
  ocl_queue_unref (home);
}

gsize
ocl_buffer_get_size (OclBuffer *buffer)
{
  return buffer->size;
}

gboolean
ocl_buffer_is_usable_on (OclBuffer *buffer, OclQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return buffer->home->device == queue->device && !(buffer->map_access & OCL_WRITE);
}

gboolean
ocl_buffer_has_failed (OclBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return buffer->failure != NULL;
}

static gboolean
map_staged (OclBuffer *buffer, OclAccess access, GError **error)
{
  if (!ensure_pinned (buffer, error))
    return FALSE;

  /* An upload only reads the host side, so it is in the way of writers alone. */
  if (buffer->transfer && (buffer->transfer_is_download || (access & OCL_WRITE))) {
    if (!ocl_queue_wait (buffer->home, buffer->transfer, error))
      return FALSE;
    g_clear_pointer (&buffer->transfer, clReleaseEvent);
  }
  return TRUE;
}

static gboolean
map_shared (OclBuffer *buffer, OclAccess access, GError **error)
{
  if (buffer->maps > 0)
    return TRUE;

  for (guint i = 0; i < buffer->uses->len; i++) {
    cl_event event = get_use_event (&g_array_index (buffer->uses, Use, i), error);
    if (!event || !ocl_queue_wait (buffer->home, event, error))
      return FALSE;
  }
  if (access & OCL_WRITE)
    g_array_set_size (buffer->uses, 0);
  return ensure_mem (buffer, error) && map_whole (buffer, buffer->mem, access, error);
}

gpointer
ocl_buffer_map (OclBuffer *buffer, OclAccess access, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  OclSpan span = { 0, access & OCL_WRITE ? buffer->size : size };

  if (!check_failure (buffer, error))
    return NULL;
  if (!bring_over (buffer, buffer->home, TRUE, span, &buffer->failure) ||
      !(buffer->staged ? map_staged : map_shared) (buffer, access, &buffer->failure)) {
    check_failure (buffer, error);
    return NULL;
  }

  if (access & OCL_WRITE) {
    buffer->on_device = (OclSpans){ 0 };
    buffer->acquires = 0;
  }
  buffer->maps++;
  buffer->map_access |= access;
  return buffer->host;
}

void
ocl_buffer_unmap (OclBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  cl_command_queue map_queue = buffer->home->device->map_queue;
  cl_event event;

  if (--buffer->maps > 0)
    return;
  buffer->map_access = 0;
  if (buffer->staged)
    return;

  GError **error = buffer->failure ? NULL : &buffer->failure;
  if (OCL_CALL (error, clEnqueueUnmapMemObject, map_queue, buffer->mem, buffer->host, 0, NULL,
                &event)) {
    record_use (buffer, map_queue, event);
    clReleaseEvent (event);
    OCL_CALL (error, clFlush, map_queue);
  }
}

static gboolean
prepare_for_device (OclBuffer *buffer, OclQueue *queue, OclAccess access, OclSpan span,
                    GError **error)
{
  return check_failure (buffer, error) && ensure_mem (buffer, error) &&
         follow_other_queues (buffer, queue, access, error) &&
         bring_over (buffer, queue, FALSE, span, error);
}

gboolean
ocl_buffer_start_upload (OclBuffer *buffer, OclQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return prepare_for_device (buffer, queue, OCL_READ, (OclSpan){ 0, buffer->size }, error);
}

gboolean
ocl_buffer_start_download (OclBuffer *buffer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return bring_over (buffer, buffer->home, TRUE, (OclSpan){ 0, buffer->size }, error);
}

gboolean
ocl_buffer_zero (OclBuffer *buffer, gsize size, GError **error)
{
  OclQueue *queue = buffer->home;
  cl_mem mem = ocl_buffer_acquire (buffer, queue, OCL_WRITE, 0, size, error);
  if (!mem)
    return FALSE;

  static const cl_uint zero = 0;
  cl_event event = NULL;
  ocl_queue_lock (queue);
  cl_int status = clEnqueueFillBuffer (
      queue->handle, mem, &zero, size % sizeof zero ? 1 : sizeof zero, 0, size, 0, NULL, &event);
  if (!ocl_queue_submit (queue, status, "clEnqueueFillBuffer", event, error))
    return FALSE;
  ocl_buffer_set_last_use (buffer, queue, event);
  clReleaseEvent (event);
  return TRUE;
}

cl_mem
ocl_buffer_acquire (OclBuffer *buffer, OclQueue *queue, OclAccess access, gsize offset, gsize size,
                    GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  OclSpan span = access & OCL_WRITE ? (OclSpan){ 0, buffer->size }
                                    : (OclSpan){ offset, MIN (offset + size, buffer->size) };

  if (!prepare_for_device (buffer, queue, access, span, error))
    return NULL;

  if (access & OCL_WRITE)
    buffer->on_host = (OclSpans){ 0 };
  buffer->overlapped = buffer->acquires++ > 0;
  record_use (buffer, queue->handle, NULL);
  return buffer->mem;
}

void
ocl_buffer_set_last_use (OclBuffer *buffer, OclQueue *queue, cl_event event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);

  buffer->acquires--;
  record_use (buffer, queue->handle, buffer->overlapped ? NULL : event);
}
