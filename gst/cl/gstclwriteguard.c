#include "gst/cl/gstclwriteguard-private.h"

typedef struct {
  GstMemory *memory;
  /* Locking fails if the producer keeps it mapped for writing, as decoders do with reference
   * frames. */
  gboolean locked;
} Part;

struct GstClWriteGuard {
  /* The buffers that lent the memories. A pool discards one that comes back while its memory is
   * locked, and GStreamer frees the GstParentBufferMeta before the meta that has this guard. */
  GSList *parents;
  guint n_parts;
  Part parts[];
};

GstClWriteGuard *
gst_cl_write_guard_new (GstBuffer *buffer)
{
  guint count = gst_buffer_n_memory (buffer);
  GstClWriteGuard *guard = g_malloc (sizeof (GstClWriteGuard) + count * sizeof (Part));
  gpointer state = NULL;

  guard->parents = NULL;
  for (GstMeta *meta;
       (meta = gst_buffer_iterate_meta_filtered (buffer, &state, GST_PARENT_BUFFER_META_API_TYPE));)
    guard->parents =
        g_slist_prepend (guard->parents, gst_buffer_ref (((GstParentBufferMeta *) meta)->buffer));
  guard->n_parts = count;
  for (guint i = 0; i < count; i++) {
    GstMemory *memory = gst_buffer_get_memory (buffer, i);
    guard->parts[i] = (Part){ memory, gst_memory_lock (memory, GST_LOCK_FLAG_EXCLUSIVE) };
  }
  return guard;
}

void
gst_cl_write_guard_free (GstClWriteGuard *guard)
{
  for (guint i = 0; i < guard->n_parts; i++) {
    if (guard->parts[i].locked)
      gst_memory_unlock (guard->parts[i].memory, GST_LOCK_FLAG_EXCLUSIVE);
    gst_memory_unref (guard->parts[i].memory);
  }
  g_slist_free_full (guard->parents, (GDestroyNotify) gst_buffer_unref);
  g_free (guard);
}

gboolean
gst_cl_write_guard_is_intact (const GstClWriteGuard *guard, GstBuffer *buffer)
{
  gboolean intact = guard->n_parts == gst_buffer_n_memory (buffer);

  for (guint i = 0; intact && i < guard->n_parts; i++)
    intact = guard->parts[i].memory == gst_buffer_peek_memory (buffer, i);
  return intact;
}
