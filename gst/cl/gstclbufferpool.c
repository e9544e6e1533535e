#include "gst/cl/gstclbufferpool-private.h"

#include "gst/cl/gstclcontext-private.h"
#include "gst/cl/gstclerror-private.h"
#include "gst/cl/gstclframeinfo-private.h"
#include "gst/cl/gstclmemory-private.h"

G_DECLARE_FINAL_TYPE (GstClBufferPool, gst_cl_buffer_pool, GST, CL_BUFFER_POOL, GstBufferPool)

struct _GstClBufferPool {
  GstBufferPool parent;

  GstClContext *context;
  GWeakRef reporter;
  GstClFrameInfo info;
  gsize size;
  gboolean adds_video_meta;
};

G_DEFINE_TYPE (GstClBufferPool, gst_cl_buffer_pool, GST_TYPE_BUFFER_POOL)

/* No video alignment: with it, libav would decode into these frames and keep them mapped for
 * writing while our kernels read them. */
static const gchar **
gst_cl_buffer_pool_get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META, NULL };
  return options;
}

static gboolean
gst_cl_buffer_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstClBufferPool *self = GST_CL_BUFFER_POOL (pool);
  GstCaps *caps;
  guint size, least, most;

  self->info = (GstClFrameInfo){ 0 };
  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &least, &most) ||
      (caps && !gst_cl_frame_info_from_caps (&self->info, caps, NULL)))
    return FALSE;

  self->size = MAX (size, self->info.size);
  self->adds_video_meta =
      caps && !self->info.is_tensor &&
      gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (self->size == 0 || self->size > G_MAXUINT)
    return FALSE;
  GST_CAT_INFO_OBJECT (gst_cl_debug, pool,
                       "configured for %u or more frames of %" G_GSIZE_FORMAT " bytes", least,
                       self->size);
  gst_buffer_pool_config_set_params (config, caps, self->size, least, most);
  return GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
gst_cl_buffer_pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer,
                                 GstBufferPoolAcquireParams *params)
{
  GstClBufferPool *self = GST_CL_BUFFER_POOL (pool);
  g_autoptr (GstElement) reporter = g_weak_ref_get (&self->reporter);
  g_autoptr (GError) error = NULL;

  g_autoptr (OclBuffer) bytes =
      ocl_buffer_new (self->context->queue, OCL_BUFFER_HOST, self->size, &error);
  if (!bytes) {
    if (reporter)
      gst_cl_post_error (reporter, error);
    else
      GST_CAT_WARNING_OBJECT (gst_cl_debug, pool, "%s", error->message);
    return GST_FLOW_ERROR;
  }

  *buffer = gst_cl_memory_new_buffer (bytes, reporter);
  if (self->adds_video_meta) {
    GstVideoInfo *video = &self->info.video;
    gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                    GST_VIDEO_INFO_FORMAT (video), video->width, video->height,
                                    GST_VIDEO_INFO_N_PLANES (video), video->offset, video->stride);
  }
  return GST_FLOW_OK;
}

/* A buffer that has failed gets the flag that makes the pool discard it. */
static void
gst_cl_buffer_pool_release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  OclBuffer *bytes = gst_buffer_n_memory (buffer) == 1
                         ? gst_cl_memory_peek (gst_buffer_peek_memory (buffer, 0))
                         : NULL;

  if (bytes && ocl_buffer_has_failed (bytes))
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)->release_buffer (pool, buffer);
}

static void
gst_cl_buffer_pool_finalize (GObject *object)
{
  GstClBufferPool *self = GST_CL_BUFFER_POOL (object);

  g_weak_ref_clear (&self->reporter);
  gst_clear_object (&self->context);
  G_OBJECT_CLASS (gst_cl_buffer_pool_parent_class)->finalize (object);
}

static void
gst_cl_buffer_pool_class_init (GstClBufferPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cl_buffer_pool_finalize;
  pool_class->get_options = gst_cl_buffer_pool_get_options;
  pool_class->set_config = gst_cl_buffer_pool_set_config;
  pool_class->alloc_buffer = gst_cl_buffer_pool_alloc_buffer;
  pool_class->release_buffer = gst_cl_buffer_pool_release_buffer;
}

static void
gst_cl_buffer_pool_init (GstClBufferPool *self)
{
  g_weak_ref_init (&self->reporter, NULL);
}

GstBufferPool *
gst_cl_buffer_pool_new_reported (GstClContext *context, GstElement *reporter)
{
  GstClBufferPool *self = gst_object_ref_sink (g_object_new (gst_cl_buffer_pool_get_type (), NULL));

  self->context = gst_object_ref (context);
  g_weak_ref_set (&self->reporter, reporter);
  return GST_BUFFER_POOL (self);
}

GstBufferPool *
gst_cl_buffer_pool_new (GstClContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return gst_cl_buffer_pool_new_reported (context, NULL);
}
