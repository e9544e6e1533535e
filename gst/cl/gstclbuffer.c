#include "gst/cl/gstclbuffer-private.h"

#include "gst/cl/gstclcontext-private.h"
#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/cl/gstclstaging-private.h"
#include "gst/cl/gstcluploadmeta-private.h"

/* Whether @buffer is one memory that @context's kernels can use as it is. */
static gboolean
is_on_device (GstBuffer *buffer, GstClContext *context, OclAccess access)
{
  return gst_buffer_n_memory (buffer) == 1 && !gst_cl_buffer_get_mapping_meta (buffer) &&
         gst_cl_memory_peek_usable (gst_buffer_peek_memory (buffer, 0), context->queue, access);
}

static void
copy_meta (GstBuffer *to, GstBuffer *from, GType api)
{
  GstMeta *meta = gst_buffer_get_meta (from, api);

  if (meta && !gst_buffer_get_meta (to, api))
    meta->info->transform_func (to, meta, from, _gst_meta_transform_copy,
                                &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

/* Gives the writable @buffer a copy of its bytes on the device, in place of its memory. */
static gboolean
replace_memory (GstBuffer *buffer, GstClContext *context, GError **error)
{
  g_autoptr (GstBuffer) copy = gst_cl_stage_buffer (buffer, context->queue, NULL, error);
  if (!copy)
    return FALSE;

  /* The meta is changed and not replaced, because a pool may have locked it. */
  GstVideoMeta *meta = gst_cl_buffer_get_mapping_meta (buffer);
  if (meta) {
    const GstVideoMeta *plain = gst_buffer_get_video_meta (copy);
    memcpy (meta->offset, plain->offset, sizeof meta->offset);
    memcpy (meta->stride, plain->stride, sizeof meta->stride);
    meta->alignment = plain->alignment;
    meta->map = plain->map;
    meta->unmap = plain->unmap;
  }

  GstMemory *memory = gst_buffer_get_memory (copy, 0);
  gst_buffer_remove_all_memory (copy);
  gst_buffer_replace_all_memory (buffer, memory);
  return TRUE;
}

gboolean
gst_cl_buffer_upload (GstBuffer **buffer, GstClContext *context, GstElement *reporter,
                      GError **error)
{
  if (!is_on_device (*buffer, context, OCL_READ)) {
    GstBuffer *copy = gst_cl_stage_buffer (*buffer, context->queue, reporter, error);
    if (!copy)
      return FALSE;

    /* This makes a new buffer, because the old one's pool would discard a buffer whose memory was
     * replaced. GStreamer does not copy metas that describe memory, but these two still hold. */
    gst_buffer_copy_into (copy, *buffer, GST_BUFFER_COPY_METADATA, 0, -1);
    copy_meta (copy, *buffer, GST_VIDEO_META_API_TYPE);
    copy_meta (copy, *buffer, gst_cl_pyramid_meta_api_get_type ());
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
  OclAccess use = !writes ? OCL_READ : access & GST_MAP_READ ? OCL_READ_WRITE : OCL_WRITE;
  if ((writes || !is_on_device (buffer, context, use)) && !gst_buffer_is_writable (buffer)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED,
                 "The buffer %s, but it is not writable. Call gst_buffer_make_writable() first.",
                 writes ? "is to be written" : "has to move to this device");
    return NULL;
  }

  /* These metas are about to be out of date, and they keep the memory from being written. */
  if (writes) {
    gst_cl_pyramid_meta_remove (buffer);
    gst_cl_upload_meta_remove (buffer);
  }

  gboolean stays = is_on_device (buffer, context, use) &&
                   (!writes || (gst_buffer_is_all_memory_writable (buffer) &&
                                !GST_MEMORY_IS_READONLY (gst_buffer_peek_memory (buffer, 0))));
  if (!stays && !replace_memory (buffer, context, error))
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  *offset = memory->offset;
  return ocl_buffer_acquire (gst_cl_memory_peek (memory), context->queue, use, memory->offset,
                             memory->size, error);
}

GstBuffer *
gst_cl_buffer_new_wrapped (GstClContext *context, cl_mem mem, GError **error)
{
  return gst_cl_buffer_new_wrapped_full (context, mem, NULL, NULL, error);
}

GstBuffer *
gst_cl_buffer_new_wrapped_full (GstClContext *context, cl_mem mem, gpointer user_data,
                                GDestroyNotify notify, GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);
  g_return_val_if_fail (mem != NULL, NULL);

  g_autoptr (OclBuffer) bytes =
      ocl_buffer_new_wrapped (context->queue, mem, user_data, notify, error);
  return bytes ? gst_cl_memory_new_buffer (bytes, NULL) : NULL;
}
