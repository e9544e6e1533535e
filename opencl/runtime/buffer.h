/* Bytes that the host and the device can both reach. Everything that keeps the two sides and
 * several queues in step lives here. Thread-safe, provided that a writer has the buffer to itself.
 *
 * A "staged" buffer has a cl_mem and a pinned host side, each allocated when first needed, and
 * copies what the other side lacks. On a device that shares host memory it has one cl_mem, which
 * is mapped. */
#pragma once

#include "opencl/runtime/hostcopy.h"
#include "opencl/runtime/queue.h"

typedef struct OclBuffer OclBuffer;

typedef enum {
  OCL_READ = 1 << 0,
  OCL_WRITE = 1 << 1,
  OCL_READ_WRITE = OCL_READ | OCL_WRITE
} OclAccess;

typedef enum {
  /* Filled by kernels. The bytes that no kernel has ever written are 0. */
  OCL_BUFFER_DEVICE,
  /* Filled by the host. Two are reused in turn, so that one is filled while the other uploads. */
  OCL_BUFFER_HOST,
  /* A short list that the host waits for. Staged on every device: one copy is quicker than a map.
   */
  OCL_BUFFER_RESULTS,
} OclBufferKind;

/* Reuses a released buffer of the same kind and size where there is one; the content is undefined.
 */
OclBuffer *ocl_buffer_new (OclQueue *queue, OclBufferKind kind, gsize size, GError **error);
/* A buffer of the kind OCL_BUFFER_HOST that holds a copy of @parts, which lie within @size bytes.
 * The upload of a large one starts while the rest is still being copied. */
OclBuffer *ocl_buffer_new_copy (OclQueue *queue, gsize size, const OclRows *parts, guint n_parts,
                                GError **error);
/* Retains @mem, whose content is taken to be made by the work enqueued on @queue so far. Unless it
 * is NULL, @notify is called when the buffer is freed. */
OclBuffer *ocl_buffer_new_wrapped (OclQueue *queue, cl_mem mem, gpointer data,
                                   GDestroyNotify notify, GError **error);
OclBuffer *ocl_buffer_ref (OclBuffer *buffer);
/* There is no need to wait for work that uses the buffer. */
void ocl_buffer_unref (OclBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclBuffer, ocl_buffer_unref)

gsize ocl_buffer_get_size (OclBuffer *buffer);
/* Whether kernels on @queue can use the buffer now: it is of their cl_context, its cl_mem allows
 * @access, and the host does not have it mapped for writing. */
gboolean ocl_buffer_allows (OclBuffer *buffer, OclQueue *queue, OclAccess access);
/* The same, for reading. */
static inline gboolean
ocl_buffer_is_usable_on (OclBuffer *buffer, OclQueue *queue)
{
  return ocl_buffer_allows (buffer, queue, OCL_READ);
}

/* Whether a map or an unmap has failed. Every later use fails with the same error. */
gboolean ocl_buffer_has_failed (OclBuffer *buffer);

/* Blocks until the host can use the first @size bytes; writing takes them all. Maps may nest. */
gpointer ocl_buffer_map (OclBuffer *buffer, OclAccess access, gsize size, GError **error);
void ocl_buffer_unmap (OclBuffer *buffer);

/* These only enqueue. */
gboolean ocl_buffer_start_upload (OclBuffer *buffer, OclQueue *queue, GError **error);
gboolean ocl_buffer_start_download (OclBuffer *buffer, GError **error);
gboolean ocl_buffer_zero (OclBuffer *buffer, gsize size, GError **error);

/* Enqueues what a command on @queue needs before it can use @size bytes at @offset. Until
 * ocl_buffer_set_last_use() names that command's event, all of @queue's work counts as using the
 * buffer. */
cl_mem ocl_buffer_acquire (OclBuffer *buffer, OclQueue *queue, OclAccess access, gsize offset,
                           gsize size, GError **error);
void ocl_buffer_set_last_use (OclBuffer *buffer, OclQueue *queue, OclEvent *event);
