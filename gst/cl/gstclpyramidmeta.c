#include "gst/cl/gstclpyramidmeta-private.h"

#include "gst/cl/gstclcontext-private.h"
#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstcltensor-private.h"
#include "gst/cl/gstclwriteguard-private.h"
#include "opencl/ops/pixels/copy.h"

typedef struct {
  GstMeta parent;
  GstClWriteGuard *guard;
  OclRect crop;
  GstClLevels levels;
} PyramidMeta;

static gboolean
meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const PyramidMeta *model = params;
  PyramidMeta *self = (PyramidMeta *) meta;

  self->guard = gst_cl_write_guard_new (buffer);
  self->crop = model->crop;
  self->levels.context = gst_object_ref (model->levels.context);
  self->levels.caps = gst_caps_ref (model->levels.caps);
  ocl_pyramid_copy (&self->levels.pyramid, &model->levels.pyramid);
  return TRUE;
}

static void
meta_free (GstMeta *meta, GstBuffer *buffer)
{
  PyramidMeta *self = (PyramidMeta *) meta;

  ocl_pyramid_clear (&self->levels.pyramid);
  gst_caps_unref (self->levels.caps);
  gst_object_unref (self->levels.context);
  gst_cl_write_guard_free (self->guard);
}

static gboolean
has_device_memory (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (gst_cl_memory_peek (gst_buffer_peek_memory (buffer, i)))
      return TRUE;
  }
  return FALSE;
}

/* A deep copy keeps the pyramid too, unless level 0 may lie in the memory that it leaves behind. */
static gboolean
meta_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const PyramidMeta *self = (PyramidMeta *) meta;

  if (GST_META_TRANSFORM_IS_COPY (type) && !((GstMetaTransformCopy *) data)->region &&
      gst_cl_write_guard_is_intact (self->guard, from) &&
      (gst_cl_write_guard_is_intact (self->guard, to) || !has_device_memory (from)))
    gst_buffer_add_meta (to, meta->info, meta);
  return TRUE;
}

/* The tag "memory" makes every element that writes a new frame leave the meta behind. */
static gpointer
register_meta (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };
  return (gpointer) gst_meta_register (gst_meta_api_type_register ("GstClPyramidMetaAPI", tags),
                                       "GstClPyramidMeta", sizeof (PyramidMeta), meta_init,
                                       meta_free, meta_transform);
}

static const GstMetaInfo *
get_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_meta, NULL);
}

GType
gst_cl_pyramid_meta_api_get_type (void)
{
  return get_info ()->api;
}

void
gst_cl_pyramid_meta_set (GstBuffer *buffer, const GstClLevels *attached)
{
  gst_cl_pyramid_meta_remove (buffer);
  gst_buffer_add_meta (
      buffer, get_info (),
      &(PyramidMeta){ .crop = gst_cl_buffer_get_crop (buffer), .levels = *attached });
}

void
gst_cl_pyramid_meta_remove (GstBuffer *buffer)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, get_info ()->api);
  if (meta)
    gst_buffer_remove_meta (buffer, meta);
}

static const GstClLevels *
find_current (GstBuffer *buffer)
{
  const PyramidMeta *self = (PyramidMeta *) gst_buffer_get_meta (buffer, get_info ()->api);

  return self && gst_cl_write_guard_is_intact (self->guard, buffer) &&
                 ocl_rect_equal (self->crop, gst_cl_buffer_get_crop (buffer))
             ? &self->levels
             : NULL;
}

const GstClLevels *
gst_cl_pyramid_meta_find (const GstClFrame *frame)
{
  const GstClLevels *attached = find_current (frame->buffer);

  return attached && attached->context->queue->device == frame->context->queue->device &&
                 ocl_rect_equal (ocl_image_get_rect (&attached->pyramid.levels[0].image),
                                 ocl_image_get_rect (&frame->layout))
             ? attached
             : NULL;
}

gboolean
gst_cl_levels_are_gray (const GstClLevels *attached)
{
  OclFormat gray = ocl_format_plain (OCL_U8, 1, FALSE);
  return attached && ocl_format_equal (&attached->pyramid.levels[0].image.format, &gray);
}

int
gst_cl_levels_get_alignment (const GstCaps *caps)
{
  return gst_cl_is_tensor (gst_caps_get_structure (caps, 0)) ? 1 : GST_CL_VIDEO_ROW_ALIGNMENT;
}

GstCaps *
gst_cl_levels_get_caps (const GstCaps *caps, int width, int height, int level)
{
  GstCaps *sized = gst_caps_copy (caps);

  gst_caps_set_simple (sized, "width", G_TYPE_INT, ocl_divide_up (width, 1 << level), "height",
                       G_TYPE_INT, ocl_divide_up (height, 1 << level), NULL);
  return sized;
}

GstBuffer *
gst_cl_levels_get_buffer (const GstClLevels *attached, int level, GstElement *reporter,
                          GError **error)
{
  const OclImage *image = &attached->pyramid.levels[level].image;
  OclQueue *queue = attached->context->queue;
  g_auto (OclImage) copy = { 0 };

  /* Level 0 is copied, since it may have other strides or be one plane of a larger frame. */
  if (level == 0) {
    if (!ocl_image_allocate (&copy, queue, &image->format, image->width, image->height,
                             gst_cl_levels_get_alignment (attached->caps), error) ||
        !ocl_copy (queue, image, &copy, error))
      return NULL;
    image = &copy;
  }

  /* The memory is read-only because the pyramid still shares it. */
  GstBuffer *buffer = gst_cl_memory_new_buffer (image->planes[0].buffer, reporter);
  GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (buffer, 0), GST_MEMORY_FLAG_READONLY);
  return buffer;
}

guint
gst_cl_buffer_count_pyramid_levels (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), 0);

  const GstClLevels *attached = find_current (buffer);
  return attached ? attached->pyramid.n_levels : 0;
}

GstSample *
gst_cl_buffer_get_pyramid_level (GstBuffer *buffer, guint level, GstVideoRectangle *valid,
                                 GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  guint count = gst_cl_buffer_count_pyramid_levels (buffer);
  if (level >= count) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                 "The frame has no pyramid level %u: it has %u levels.", level, count);
    return NULL;
  }

  const GstClLevels *attached = find_current (buffer);
  g_autoptr (GstBuffer) frame = gst_cl_levels_get_buffer (attached, (int) level, NULL, error);
  if (!frame)
    return NULL;
  gst_buffer_copy_into (frame, buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);

  const OclLevel *levels = attached->pyramid.levels;
  g_autoptr (GstCaps) caps = gst_cl_levels_get_caps (attached->caps, levels[0].image.width,
                                                     levels[0].image.height, (int) level);
  if (gst_cl_is_tensor (gst_caps_get_structure (caps, 0)))
    gst_cl_tensor_spell (gst_caps_get_structure (caps, 0));
  if (valid)
    *valid = (GstVideoRectangle){ levels[level].valid.x, levels[level].valid.y,
                                  levels[level].valid.width, levels[level].valid.height };
  return gst_sample_new (frame, caps, NULL, NULL);
}
