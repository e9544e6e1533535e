#include "gst/cl/gstclbuffer-private.h"

#include "gst/cl/gstclcontext-private.h"
#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/cl/gstcluploadmeta-private.h"

#include <gst/video/video.h>

static OclBuffer *
peek_bytes (GstBuffer *buffer, GstClContext *context)
{
  return gst_buffer_n_memory (buffer) == 1
             ? gst_cl_memory_peek_usable (gst_buffer_peek_memory (buffer, 0), context->queue)
             : NULL;
}

/* Not gst_buffer_extract(), which crashes on memory that cannot be mapped. */
static gboolean
extract_bytes (GstBuffer *buffer, guint8 *to)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    GstMapInfo map;
    g_autoptr (GstMemory) mapped =
        gst_memory_make_mapped (gst_memory_ref (memory), &map, GST_MAP_READ);
    if (!mapped)
      return FALSE;
    memcpy (to, map.data, map.size);
    to += map.size;
    gst_memory_unmap (mapped, &map);
  }
  return TRUE;
}

/* A buffer with @buffer's bytes in our memory, and nothing else. */
static GstBuffer *
copy_bytes (GstBuffer *buffer, GstClContext *context, GstElement *reporter, GError **error)
{
  gsize size = gst_buffer_get_size (buffer);
  if (size == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "The buffer is empty.");
    return NULL;
  }

  g_autoptr (OclBuffer) bytes = ocl_buffer_new (context->queue, OCL_BUFFER_HOST, size, error);
  gpointer data = bytes ? ocl_buffer_map (bytes, OCL_WRITE, size, error) : NULL;
  if (!data)
    return NULL;

  gboolean copied = extract_bytes (buffer, data);
  ocl_buffer_unmap (bytes);
  if (!copied) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
                 "The buffer's memory cannot be mapped for reading.");
    return NULL;
  }
  return gst_cl_memory_new_buffer (bytes, reporter);
}

gboolean
gst_cl_buffer_upload (GstBuffer **buffer, GstClContext *context, GstElement *reporter,
                      GError **error)
{
  if (!peek_bytes (*buffer, context)) {
    GstBuffer *copy = copy_bytes (*buffer, context, reporter, error);
    if (!copy)
      return FALSE;

    /* A new buffer, since the old one's pool would throw away one with other memory. That makes
     * GStreamer leave out the metas about memory, though here the bytes are the same. */
    gst_buffer_copy_into (copy, *buffer, GST_BUFFER_COPY_METADATA, 0, -1);
    GType about_bytes[] = { GST_VIDEO_META_API_TYPE, gst_cl_pyramid_meta_api_get_type () };
    for (gsize i = 0; i < G_N_ELEMENTS (about_bytes); i++) {
      GstMeta *meta = gst_buffer_get_meta (*buffer, about_bytes[i]);
      if (meta && !gst_buffer_get_meta (copy, about_bytes[i]))
        meta->info->transform_func (copy, meta, *buffer, _gst_meta_transform_copy,
                                    &(GstMetaTransformCopy){ FALSE, 0, -1 });
    }
    gst_buffer_unref (*buffer);
    *buffer = copy;
  }
  return ocl_buffer_start_upload (gst_cl_memory_peek (gst_buffer_peek_memory (*buffer, 0)),
                                  context->queue, error);
}

gboolean
gst_cl_buffer_start_download (GstBuffer *buffer, GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    OclBuffer *bytes = gst_cl_memory_peek (gst_buffer_peek_memory (buffer, i));
    if (bytes && !ocl_buffer_start_download (bytes, error))
      return FALSE;
  }
  return TRUE;
}

cl_mem
gst_cl_buffer_get_mem (GstBuffer *buffer, GstClContext *context, GstMapFlags access, gsize *offset,
                       GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);
  g_return_val_if_fail (offset != NULL, NULL);

  gboolean writes = (access & GST_MAP_WRITE) != 0;
  if ((writes || !peek_bytes (buffer, context)) && !gst_buffer_is_writable (buffer)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED,
                 "The buffer %s, but it is not writable. Call gst_buffer_make_writable() first.",
                 writes ? "is to be written" : "has to move to this device");
    return NULL;
  }

  /* They are about to be out of date, and they keep the memory from being written. */
  if (writes) {
    gst_cl_pyramid_meta_remove (buffer);
    gst_cl_upload_meta_remove (buffer);
  }

  if (!peek_bytes (buffer, context) ||
      (writes && !(gst_buffer_is_all_memory_writable (buffer) &&
                   !GST_MEMORY_IS_READONLY (gst_buffer_peek_memory (buffer, 0))))) {
    g_autoptr (GstBuffer) copy = copy_bytes (buffer, context, NULL, error);
    if (!copy)
      return NULL;
    GstMemory *memory = gst_buffer_get_memory (copy, 0);
    gst_buffer_remove_all_memory (copy);
    gst_buffer_replace_all_memory (buffer, memory);
  }

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  *offset = memory->offset;
  return ocl_buffer_acquire (gst_cl_memory_peek (memory), context->queue,
                             writes ? OCL_READ_WRITE : OCL_READ, memory->offset, memory->size,
                             error);
}

GstBuffer *
gst_cl_buffer_new_wrapped (GstClContext *context, cl_mem mem, GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);
  g_return_val_if_fail (mem != NULL, NULL);

  g_autoptr (OclBuffer) bytes = ocl_buffer_new_wrapped (context->queue, mem, error);
  return bytes ? gst_cl_memory_new_buffer (bytes, NULL) : NULL;
}
