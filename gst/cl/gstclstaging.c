#include "gst/cl/gstclstaging-private.h"

#include "gst/cl/gstclmemory-private.h"

/* gst_buffer_get_max_memory() */
#define MAX_MAPS 16

/* The parts of a buffer that are mapped for one copy. */
typedef struct {
  GstBuffer *buffer;
  GstVideoMeta *meta; /* If its function made the maps. */
  guint count;
  GstMapInfo maps[MAX_MAPS];
  guint planes[MAX_MAPS];
  OclRows rows[MAX_MAPS];
} Source;

/* The second reference keeps a map from merging the buffer's own memories. */
static Source
source_new (GstBuffer *buffer)
{
  return (Source){ .buffer = gst_buffer_ref (buffer),
                   .meta = gst_cl_buffer_get_mapping_meta (buffer) };
}

static void
source_clear (Source *source)
{
  for (guint i = 0; i < source->count; i++) {
    if (source->meta)
      gst_video_meta_unmap (source->meta, source->planes[i], &source->maps[i]);
    else
      gst_buffer_unmap (source->buffer, &source->maps[i]);
  }
  gst_buffer_unref (source->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

/* GStreamer does not export its own map function, so this looks at a new meta. */
static gpointer
find_default_map_function (gpointer unused)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  return gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 1, 1)->map;
}

GstVideoMeta *
gst_cl_buffer_get_mapping_meta (GstBuffer *buffer)
{
  static GOnce once = G_ONCE_INIT;
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  return meta && meta->map && meta->map != g_once (&once, find_default_map_function, NULL) ? meta
                                                                                           : NULL;
}

gboolean
gst_cl_get_default_layout (const GstVideoMeta *meta, GstClFrameInfo *info, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, gst_video_format_to_string (meta->format), "width",
      G_TYPE_INT, meta->width, "height", G_TYPE_INT, meta->height, NULL);
  return gst_cl_frame_info_from_caps (info, caps, error);
}

/* If the memory is ours, its own error says why. */
static gboolean
explain_failed_map (GstBuffer *buffer, GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    OclBuffer *bytes = gst_cl_memory_peek (gst_buffer_peek_memory (buffer, i));
    if (bytes && !ocl_buffer_map (bytes, OCL_READ, 0, error))
      return FALSE;
    if (bytes)
      ocl_buffer_unmap (bytes);
  }
  g_set_error (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "The frame's memory cannot be mapped for reading. Unmap a buffer before pushing it.");
  return FALSE;
}

/* Maps @size bytes of the buffer, and returns the first. */
static const guint8 *
map_bytes (Source *source, gsize offset, gsize size, GError **error)
{
  GstMapInfo *map = &source->maps[source->count];
  guint index, count;
  gsize skip;

  if (!gst_buffer_find_memory (source->buffer, offset, size, &index, &count, &skip) ||
      !gst_buffer_map_range (source->buffer, index, (int) count, map, GST_MAP_READ)) {
    explain_failed_map (source->buffer, error);
    return NULL;
  }
  source->count++;
  return map->data + skip;
}

/* Sets the source and the stride of @rows to those of the plane's visible part. */
static gboolean
map_plane_directly (Source *source, const OclImage *visible, int p, OclRows *rows, GError **error)
{
  GstClExtent extent = gst_cl_plane_get_extent (visible, p);
  const guint8 *lowest = map_bytes (source, extent.start, extent.end - extent.start, error);
  if (!lowest)
    return FALSE;

  rows->source = lowest + (visible->planes[p].offset - extent.start);
  rows->source_stride = visible->planes[p].stride;
  return TRUE;
}

/* The same through the meta's function. @visible is a part of the default layout. */
static gboolean
map_plane_by_meta (Source *source, const OclImage *visible, int p, OclRows *rows, GError **error)
{
  GstClFrameInfo whole;
  gpointer data;
  int stride;

  if (!gst_cl_get_default_layout (source->meta, &whole, error))
    return FALSE;
  if (!gst_video_meta_map (source->meta, p, &source->maps[source->count], &data, &stride,
                           GST_MAP_READ))
    return explain_failed_map (source->buffer, error);
  source->planes[source->count++] = p;

  const OclPlane *plane = &whole.layout.planes[p];
  gssize skipped = visible->planes[p].offset - plane->offset;
  rows->source = (const guint8 *) data + skipped / plane->stride * stride + skipped % plane->stride;
  rows->source_stride = stride;
  return TRUE;
}

/* Copies the @planes of @visible to where @staged says, in a new buffer of @size bytes. */
static OclBuffer *
copy_planes (GstBuffer *buffer, const OclImage *visible, guint planes, const OclImage *staged,
             gsize size, OclQueue *queue, GError **error)
{
  g_auto (Source) source = source_new (buffer);

  for (int p = 0; p < visible->format.n_planes; p++) {
    if (!(planes & (1U << p)))
      continue;

    OclRows *rows = &source.rows[source.count];
    *rows = (OclRows){ .offset = staged->planes[p].offset,
                       .stride = staged->planes[p].stride,
                       .size = ocl_image_row_bytes (visible, p),
                       .count = ocl_image_rows (visible, p) };
    if (!(source.meta ? map_plane_by_meta : map_plane_directly) (&source, visible, p, rows, error))
      return NULL;
  }
  return ocl_buffer_new_copy (queue, size, source.rows, source.count, error);
}

gboolean
gst_cl_stage_planes (GstClFrame *frame, guint planes, GError **error)
{
  OclImage staged = frame->layout;
  gssize size = 0;

  ocl_image_pack (&staged, GST_CL_VIDEO_ROW_ALIGNMENT);
  for (int p = 0; p < staged.format.n_planes; p++) {
    staged.planes[p].offset = size;
    size += planes & (1U << p) ? staged.planes[p].stride * ocl_image_rows (&staged, p) : 0;
  }

  g_autoptr (OclBuffer) bytes = copy_planes (frame->buffer, &frame->layout, planes, &staged, size,
                                             frame->context->queue, error);
  for (int p = 0; bytes && p < staged.format.n_planes; p++) {
    if (planes & (1U << p))
      frame->planes.planes[p] =
          (OclPlane){ ocl_buffer_ref (bytes), staged.planes[p].offset, staged.planes[p].stride };
  }
  return bytes != NULL;
}

static GstBuffer *
stage_by_meta (GstBuffer *buffer, const GstVideoMeta *meta, OclQueue *queue, GstElement *reporter,
               GError **error)
{
  GstClFrameInfo info;
  if (!gst_cl_get_default_layout (meta, &info, error))
    return NULL;

  g_autoptr (OclBuffer) bytes =
      copy_planes (buffer, &info.layout, G_MAXUINT, &info.layout, info.size, queue, error);
  if (!bytes)
    return NULL;

  GstBuffer *copy = gst_cl_memory_new_buffer (bytes, reporter);
  gst_buffer_add_video_meta (copy, meta->flags, meta->format, meta->width, meta->height);
  return copy;
}

GstBuffer *
gst_cl_stage_buffer (GstBuffer *buffer, OclQueue *queue, GstElement *reporter, GError **error)
{
  g_auto (Source) source = source_new (buffer);
  gsize size = 0;

  if (source.meta)
    return stage_by_meta (buffer, source.meta, queue, reporter, error);

  for (guint i = 0; i < MIN (gst_buffer_n_memory (buffer), MAX_MAPS); i++) {
    gsize length = gst_buffer_peek_memory (buffer, i)->size;
    if (length == 0)
      continue;
    const guint8 *data = map_bytes (&source, size, length, error);
    if (!data)
      return NULL;
    source.rows[source.count - 1] =
        (OclRows){ .source = data, .offset = size, .size = length, .count = 1 };
    size += length;
  }
  if (size == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "The buffer is empty.");
    return NULL;
  }

  g_autoptr (OclBuffer) bytes = ocl_buffer_new_copy (queue, size, source.rows, source.count, error);
  return bytes ? gst_cl_memory_new_buffer (bytes, reporter) : NULL;
}
