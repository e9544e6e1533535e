#include "opencl/runtime/buffer.h"

#include "opencl/runtime/spans.h"

/* While a frame is being copied, its upload starts in pieces of at least this size. */
#define UPLOAD_PIECE ((gsize) 640 << 10)

/* The last command of one queue that touched the buffer. A NULL event stands for all its work. */
typedef struct {
  cl_command_queue queue;
  OclEvent *event;
} Use;

struct OclBuffer {
  gatomicrefcount references;
  OclQueue *home; /* Not referenced while the buffer lies in this queue's recycler. */
  OclBufferKind kind;
  gsize size;
  gboolean staged, wrapped;
  /* An application may have made its cl_mem with flags that forbid some uses. */
  OclAccess kernel_access, transfer_access;
  GDestroyNotify notify;
  gpointer notify_data;

  GMutex lock;
  cl_mem mem, pinned;
  guint8 *host;
  OclSpans on_host, on_device; /* One of the two is always the whole buffer. */
  OclEvent *transfer;          /* The last one, until the host has waited for it. */
  gboolean transfer_is_download;
  GArray *uses;
  guint acquires; /* Calls of ocl_buffer_acquire() that ocl_buffer_set_last_use() has not ended. */
  gboolean overlapped; /* Two threads acquired it at once, so either command may be the last. */
  guint maps;
  OclAccess map_access;
  /* The error of a failed map or unmap. Some sources push a frame even though they could not write
   * it, so every later use fails too. */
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
  g_clear_pointer (&use->event, ocl_event_unref);
  clReleaseCommandQueue (use->queue);
}

static void
record_use (OclBuffer *buffer, cl_command_queue queue, OclEvent *event)
{
  if (event)
    ocl_event_ref (event);

  for (guint i = 0; i < buffer->uses->len; i++) {
    Use *use = &g_array_index (buffer->uses, Use, i);
    if (use->queue == queue) {
      g_clear_pointer (&use->event, ocl_event_unref);
      use->event = event;
      return;
    }
  }

  Use use = { queue, event };
  clRetainCommandQueue (queue);
  g_array_append_val (buffer->uses, use);
}

static OclEvent *
get_use_event (OclBuffer *buffer, Use *use, GError **error)
{
  cl_event marker;

  if (use->event)
    return use->event;
  if (!OCL_CALL (error, clEnqueueMarkerWithWaitList, use->queue, 0, NULL, &marker))
    return NULL;
  use->event = ocl_event_new (buffer->home->device, marker);
  return OCL_CALL (error, clFlush, use->queue) ? use->event : NULL;
}

/* Makes @queue's next command wait for what other queues did with the buffer. A writer has the
 * buffer to itself, so the others will not use it again and can be forgotten. */
static gboolean
follow_other_queues (OclBuffer *buffer, OclQueue *queue, OclAccess access, GError **error)
{
  for (guint i = buffer->uses->len; i-- > 0;) {
    Use *use = &g_array_index (buffer->uses, Use, i);
    if (use->queue == queue->handle)
      continue;
    OclEvent *event = get_use_event (buffer, use, error);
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
  OCL_DEBUG ("Allocated %" G_GSIZE_FORMAT " bytes of %s memory", buffer->size,
             flags & CL_MEM_ALLOC_HOST_PTR ? "host" : "device");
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

/* Bytes that are to cross between the host and the device. */
typedef struct {
  OclBuffer *buffer;
  OclSpan span;
  gboolean is_download;
  gboolean is_followed; /* As in OclCommand. */
} Transfer;

static cl_int
enqueue_transfer (cl_command_queue queue, gpointer data, cl_event *event)
{
  const Transfer *transfer = data;
  cl_mem mem = transfer->buffer->mem;
  gsize start = transfer->span.start, size = transfer->span.end - start;
  guint8 *host = transfer->buffer->host + start;

  if (transfer->is_download)
    return clEnqueueReadBuffer (queue, mem, CL_FALSE, start, size, host, 0, NULL, event);
  return clEnqueueWriteBuffer (queue, mem, CL_FALSE, start, size, host, 0, NULL, event);
}

static gboolean
submit_transfer (OclQueue *queue, Transfer *transfer, GError **error)
{
  OclBuffer *buffer = transfer->buffer;
  OclCommand command = { enqueue_transfer, transfer,
                         transfer->is_download ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer",
                         OCL_HERE, .is_followed = transfer->is_followed };
  OclEvent *event;

  if ((transfer->is_download && !follow_other_queues (buffer, queue, OCL_READ, error)) ||
      !ensure_pinned (buffer, error) || !ocl_queue_submit (queue, &command, &event, error))
    return FALSE;

  record_use (buffer, queue->handle, event);
  g_clear_pointer (&buffer->transfer, ocl_event_unref);
  buffer->transfer = event;
  buffer->transfer_is_download = transfer->is_download;
  return TRUE;
}

/* Enqueues the part of @transfer that its destination lacks. */
static gboolean
bring_over (OclQueue *queue, Transfer transfer, GError **error)
{
  OclBuffer *buffer = transfer.buffer;
  OclSpans *side = transfer.is_download ? &buffer->on_host : &buffer->on_device;
  OclSpans updated = *side;

  transfer.span = ocl_spans_add (&updated, transfer.span);
  gsize size = transfer.span.end - transfer.span.start;
  if (size == 0)
    return TRUE;
  if (buffer->staged && !submit_transfer (queue, &transfer, error))
    return FALSE;

  OCL_LOG ("%s %" G_GSIZE_FORMAT " bytes%s", transfer.is_download ? "Downloading" : "Uploading",
           size, buffer->staged ? "" : ", with no copy");
  ocl_queue_count (queue, transfer.is_download ? OCL_DOWNLOADED_BYTES : OCL_UPLOADED_BYTES, size);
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

  /* The home queue comes after every transfer, so the driver frees the pages only after those. */
  if (buffer->pinned && buffer->host) {
    clEnqueueUnmapMemObject (buffer->home->handle, buffer->pinned, buffer->host, 0, NULL, NULL);
    clFlush (buffer->home->handle);
  }
  g_clear_pointer (&buffer->transfer, ocl_event_unref);
  g_clear_pointer (&buffer->pinned, clReleaseMemObject);
  g_clear_pointer (&buffer->mem, clReleaseMemObject);
  g_array_unref (buffer->uses);
  g_clear_error (&buffer->failure);
  g_mutex_clear (&buffer->lock);
  if (buffer->notify)
    buffer->notify (buffer->notify_data);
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
  buffer->kernel_access = buffer->transfer_access = OCL_READ_WRITE;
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
    OCL_SET_ERROR (error, OCL_ERROR_NO_MEMORY,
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

static OclAccess
get_allowed_access (cl_mem_flags flags, cl_mem_flags forbids_reading, cl_mem_flags forbids_writing)
{
  return (flags & forbids_reading ? 0 : OCL_READ) | (flags & forbids_writing ? 0 : OCL_WRITE);
}

OclBuffer *
ocl_buffer_new_wrapped (OclQueue *queue, cl_mem mem, gpointer data, GDestroyNotify notify,
                        GError **error)
{
  cl_context context;
  cl_mem_object_type type;
  cl_mem_flags flags;
  size_t size;

  if (!OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof (cl_context), &context,
                 NULL) ||
      !OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_TYPE, sizeof type, &type, NULL) ||
      !OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ||
      !OCL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof size, &size, NULL))
    return NULL;
  if (context != queue->device->context || type != CL_MEM_OBJECT_BUFFER) {
    OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED,
                   "The cl_mem %s. Give a buffer of the same cl_context.",
                   type != CL_MEM_OBJECT_BUFFER ? "is an image" : "belongs to another cl_context");
    return NULL;
  }
  if (!OCL_CALL (error, clRetainMemObject, mem))
    return NULL;

  OclBuffer *buffer = buffer_hand_out (buffer_create (queue, OCL_BUFFER_DEVICE, size));
  buffer->mem = mem;
  buffer->staged = buffer->wrapped = TRUE;
  buffer->kernel_access = get_allowed_access (flags, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY);
  buffer->transfer_access =
      get_allowed_access (flags, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
                          CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  buffer->notify = notify;
  buffer->notify_data = data;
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
ocl_buffer_allows (OclBuffer *buffer, OclQueue *queue, OclAccess access)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return buffer->home->device == queue->device && !(access & ~buffer->kernel_access) &&
         !(buffer->map_access & OCL_WRITE);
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
    g_clear_pointer (&buffer->transfer, ocl_event_unref);
  }
  return TRUE;
}

static gboolean
map_shared (OclBuffer *buffer, OclAccess access, GError **error)
{
  if (buffer->maps > 0)
    return TRUE;

  for (guint i = 0; i < buffer->uses->len; i++) {
    OclEvent *event = get_use_event (buffer, &g_array_index (buffer->uses, Use, i), error);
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
  Transfer download = { buffer,
                        { 0, access & OCL_WRITE ? buffer->size : size },
                        .is_download = TRUE,
                        .is_followed = TRUE };

  if (!check_failure (buffer, error))
    return NULL;
  if ((access | OCL_READ) & ~buffer->transfer_access) {
    OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED,
                   "The host needs to %s a cl_mem whose flags forbid that. Create it without "
                   "CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_WRITE_ONLY.",
                   buffer->transfer_access & OCL_READ ? "write" : "read");
    return NULL;
  }
  if (!bring_over (buffer->home, download, &buffer->failure) ||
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
  cl_event handle;

  if (--buffer->maps > 0)
    return;
  buffer->map_access = 0;
  if (buffer->staged)
    return;

  GError **error = buffer->failure ? NULL : &buffer->failure;
  if (OCL_CALL (error, clEnqueueUnmapMemObject, map_queue, buffer->mem, buffer->host, 0, NULL,
                &handle)) {
    g_autoptr (OclEvent) event = ocl_event_new (buffer->home->device, handle);
    record_use (buffer, map_queue, event);
    OCL_CALL (error, clFlush, map_queue);
  }
}

static gboolean
prepare_for_device (OclQueue *queue, OclAccess access, Transfer upload, GError **error)
{
  return check_failure (upload.buffer, error) && ensure_mem (upload.buffer, error) &&
         follow_other_queues (upload.buffer, queue, access, error) &&
         bring_over (queue, upload, error);
}

static gboolean
upload_first_bytes (OclBuffer *buffer, OclQueue *queue, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  return prepare_for_device (queue, OCL_READ, (Transfer){ buffer, .span.end = size }, error);
}

gboolean
ocl_buffer_start_upload (OclBuffer *buffer, OclQueue *queue, GError **error)
{
  return upload_first_bytes (buffer, queue, buffer->size, error);
}

gboolean
ocl_buffer_start_download (OclBuffer *buffer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  Transfer download = { buffer, { 0, buffer->size }, .is_download = TRUE };

  /* Whoever maps a buffer that the host may not read gets the error. */
  return !(buffer->transfer_access & OCL_READ) || bring_over (buffer->home, download, error);
}

/* The upload of a buffer that is still being filled. */
typedef struct {
  OclBuffer *buffer;
  gsize sent;
  GError *error;
} EarlyUpload;

static void
upload_ready_part (gsize ready, gpointer data)
{
  EarlyUpload *upload = data;
  OclBuffer *buffer = upload->buffer;

  if (!upload->error && ready - upload->sent >= UPLOAD_PIECE &&
      buffer->size - ready >= UPLOAD_PIECE / 2) {
    upload_first_bytes (buffer, buffer->home, ready, &upload->error);
    upload->sent = ready;
  }
}

OclBuffer *
ocl_buffer_new_copy (OclQueue *queue, gsize size, const OclRows *parts, guint n_parts,
                     GError **error)
{
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (queue, OCL_BUFFER_HOST, size, error);
  guint8 *host = buffer ? ocl_buffer_map (buffer, OCL_WRITE, size, error) : NULL;
  if (!host)
    return NULL;

  EarlyUpload upload = { .buffer = buffer };
  ocl_host_copy (&(OclHostCopy){ host, parts, n_parts, .bypasses_cache = buffer->staged,
                                 .progress = buffer->staged ? upload_ready_part : NULL,
                                 .data = &upload });
  ocl_buffer_unmap (buffer);
  if (!upload.error)
    return g_steal_pointer (&buffer);
  g_propagate_error (error, upload.error);
  return NULL;
}

typedef struct {
  cl_mem mem;
  gsize size;
} Zeroing;

static cl_int
enqueue_zeroing (cl_command_queue queue, gpointer data, cl_event *event)
{
  static const cl_uint zero = 0;
  const Zeroing *zeroing = data;

  return clEnqueueFillBuffer (queue, zeroing->mem, &zero,
                              zeroing->size % sizeof zero ? 1 : sizeof zero, 0, zeroing->size, 0,
                              NULL, event);
}

gboolean
ocl_buffer_zero (OclBuffer *buffer, gsize size, GError **error)
{
  OclQueue *queue = buffer->home;
  Zeroing zeroing = { ocl_buffer_acquire (buffer, queue, OCL_WRITE, 0, size, error), size };
  OclCommand command = { enqueue_zeroing, &zeroing, "clEnqueueFillBuffer", .location = OCL_HERE };
  g_autoptr (OclEvent) event = NULL;

  if (!zeroing.mem || !ocl_queue_submit (queue, &command, &event, error))
    return FALSE;
  ocl_buffer_set_last_use (buffer, queue, event);
  return TRUE;
}

cl_mem
ocl_buffer_acquire (OclBuffer *buffer, OclQueue *queue, OclAccess access, gsize offset, gsize size,
                    GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);
  OclSpan span = access & OCL_WRITE ? (OclSpan){ 0, buffer->size }
                                    : (OclSpan){ offset, MIN (offset + size, buffer->size) };

  if (access & ~buffer->kernel_access) {
    OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED,
                   "A kernel needs to %s a cl_mem whose flags forbid that. Create it with "
                   "CL_MEM_READ_WRITE.",
                   buffer->kernel_access & OCL_READ ? "write" : "read");
    return NULL;
  }
  if (!prepare_for_device (queue, access, (Transfer){ buffer, span, .is_followed = TRUE }, error))
    return NULL;

  if (access & OCL_WRITE)
    buffer->on_host = (OclSpans){ 0 };
  buffer->overlapped = buffer->acquires++ > 0;
  record_use (buffer, queue->handle, NULL);
  return buffer->mem;
}

void
ocl_buffer_set_last_use (OclBuffer *buffer, OclQueue *queue, OclEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->lock);

  buffer->acquires--;
  record_use (buffer, queue->handle, buffer->overlapped ? NULL : event);
}
