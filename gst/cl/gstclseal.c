#include "gst/cl/gstclseal-private.h"

typedef struct {
  GstMemory *memory;
  /* Not where the producer keeps it mapped for writing, as decoders do with reference frames. */
  gboolean locked;
} Part;

struct GstClSeal {
  guint n_parts;
  Part parts[];
};

GstClSeal *
gst_cl_seal_new (GstBuffer *buffer)
{
  guint count = gst_buffer_n_memory (buffer);
  GstClSeal *seal = g_malloc (sizeof (GstClSeal) + count * sizeof (Part));

  seal->n_parts = count;
  for (guint i = 0; i < count; i++) {
    GstMemory *memory = gst_buffer_get_memory (buffer, i);
    seal->parts[i] = (Part){ memory, gst_memory_lock (memory, GST_LOCK_FLAG_EXCLUSIVE) };
  }
  return seal;
}

void
gst_cl_seal_free (GstClSeal *seal)
{
  for (guint i = 0; i < seal->n_parts; i++) {
    if (seal->parts[i].locked)
      gst_memory_unlock (seal->parts[i].memory, GST_LOCK_FLAG_EXCLUSIVE);
    gst_memory_unref (seal->parts[i].memory);
  }
  g_free (seal);
}

gboolean
gst_cl_seal_is_intact (const GstClSeal *seal, GstBuffer *buffer)
{
  gboolean intact = seal->n_parts == gst_buffer_n_memory (buffer);

  for (guint i = 0; intact && i < seal->n_parts; i++)
    intact = seal->parts[i].memory == gst_buffer_peek_memory (buffer, i);
  return intact;
}
