#include "gst/cl/gstcluploadmeta-private.h"

#include "gst/cl/gstclwriteguard-private.h"

typedef struct {
  GstMeta parent;
  GstClWriteGuard *guard;
  OclImage layout, copy;
} UploadMeta;

static gboolean
meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const UploadMeta *model = params;
  UploadMeta *self = (UploadMeta *) meta;

  self->guard = gst_cl_write_guard_new (buffer);
  self->layout = model->layout;
  self->copy = ocl_image_ref (&model->copy);
  return TRUE;
}

static void
meta_free (GstMeta *meta, GstBuffer *buffer)
{
  UploadMeta *self = (UploadMeta *) meta;

  gst_cl_write_guard_free (self->guard);
  ocl_image_clear (&self->copy);
}

static gboolean
meta_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  if (GST_META_TRANSFORM_IS_COPY (type) &&
      gst_cl_write_guard_is_intact (((UploadMeta *) meta)->guard, to))
    gst_buffer_add_meta (to, meta->info, meta);
  return TRUE;
}

static gpointer
register_meta (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };
  return (gpointer) gst_meta_register (gst_meta_api_type_register ("GstClUploadMetaAPI", tags),
                                       "GstClUploadMeta", sizeof (UploadMeta), meta_init, meta_free,
                                       meta_transform);
}

static const GstMetaInfo *
get_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_meta, NULL);
}

const OclImage *
gst_cl_upload_meta_find (GstBuffer *buffer, const OclImage *layout)
{
  const UploadMeta *self = (UploadMeta *) gst_buffer_get_meta (buffer, get_info ()->api);

  return self && gst_cl_write_guard_is_intact (self->guard, buffer) &&
                 ocl_image_has_layout (&self->layout, layout)
             ? &self->copy
             : NULL;
}

void
gst_cl_upload_meta_set (GstBuffer *buffer, const OclImage *layout, const OclImage *copy)
{
  gst_cl_upload_meta_remove (buffer);
  gst_buffer_add_meta (buffer, get_info (), &(UploadMeta){ .layout = *layout, .copy = *copy });
}

void
gst_cl_upload_meta_remove (GstBuffer *buffer)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, get_info ()->api);
  if (meta)
    gst_buffer_remove_meta (buffer, meta);
}
