#include "gst/cl/gstclframe-private.h"

#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstcluploadmeta-private.h"
#include "opencl/ops/convert.h"
#include "opencl/ops/copy.h"

#define FORMAT_ERROR(error, ...)                                                                   \
  (g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

/* The bytes of a plane from the lowest to the highest; a negative stride runs backwards. */
typedef struct {
  gssize start, end;
} Extent;

static Extent
get_extent (const OclImage *layout, int plane)
{
  gssize first = layout->planes[plane].offset;
  gssize last = first + layout->planes[plane].stride * (ocl_image_rows (layout, plane) - 1);
  return (Extent){ MIN (first, last),
                   MAX (first, last) + (gssize) ocl_image_row_bytes (layout, plane) };
}

static gboolean
apply_video_meta (GstClFrame *frame, const GstVideoMeta *meta, GError **error)
{
  OclImage *layout = &frame->layout;
  gsize size = gst_buffer_get_size (frame->buffer);

  if (meta->format != GST_VIDEO_INFO_FORMAT (&frame->info->video) ||
      (int) meta->n_planes != layout->format.n_planes || MIN (meta->width, meta->height) < 1 ||
      MAX (meta->width, meta->height) > G_MAXUINT16)
    return FORMAT_ERROR (error,
                         "The buffer's GstVideoMeta (format %d, %ux%u, %u planes) does not fit its "
                         "caps, which say %s.",
                         meta->format, meta->width, meta->height, meta->n_planes,
                         GST_VIDEO_INFO_NAME (&frame->info->video));

  layout->width = (int) meta->width;
  layout->height = (int) meta->height;
  for (int p = 0; p < layout->format.n_planes; p++) {
    layout->planes[p] = (OclPlane){ NULL, (gssize) MIN (meta->offset[p], size), meta->stride[p] };
    Extent extent = get_extent (layout, p);
    gsize row_bytes = ocl_image_row_bytes (layout, p);
    if (extent.start < 0 || (gsize) extent.end > size ||
        (gsize) ABS (layout->planes[p].stride) < row_bytes)
      return FORMAT_ERROR (
          error,
          "The buffer has %" G_GSIZE_FORMAT " bytes, too few for plane %d of its GstVideoMeta, or "
          "the rows overlap: %d rows of %" G_GSIZE_FORMAT " bytes at offset %" G_GSIZE_FORMAT
          " with stride %d.",
          size, p, ocl_image_rows (layout, p), row_bytes, meta->offset[p], meta->stride[p]);
  }
  return TRUE;
}

OclRect
gst_cl_buffer_get_crop (GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  return crop ? (OclRect){ (int) crop->x, (int) crop->y, (int) crop->width, (int) crop->height }
              : (OclRect){ 0 };
}

gboolean
gst_cl_frame_open (GstClFrame *frame, GstClContext *context, const GstClFrameInfo *info,
                   GstBuffer *buffer, GError **error)
{
  const GstVideoMeta *meta = info->is_tensor ? NULL : gst_buffer_get_video_meta (buffer);

  *frame =
      (GstClFrame){ .context = context, .info = info, .buffer = buffer, .layout = info->layout };
  if (meta && !apply_video_meta (frame, meta, error))
    return FALSE;
  if (!meta && gst_buffer_get_size (buffer) < info->size) {
    g_autofree char *name = gst_cl_frame_info_describe (info);
    return FORMAT_ERROR (error,
                         "The buffer is too short: it has %" G_GSIZE_FORMAT
                         " bytes, and %s needs %" G_GSIZE_FORMAT ". Correct the caps%s.",
                         gst_buffer_get_size (buffer), name, info->size,
                         info->is_tensor ? "" : ", or add a GstVideoMeta that gives the strides");
  }

  gboolean is_cropped = gst_buffer_get_video_crop_meta (buffer) != NULL;
  OclRect visible =
      is_cropped ? gst_cl_buffer_get_crop (buffer) : ocl_image_get_rect (&info->layout);
  if (visible.width <= 0 || MAX (visible.width, visible.height) > OCL_MAX_SIDE ||
      !ocl_rect_equal (ocl_rect_intersect (visible, ocl_image_get_rect (&frame->layout)), visible))
    return FORMAT_ERROR (error,
                         "The picture that the %s describe, %dx%d at (%d, %d), does not lie in the "
                         "buffer's %dx%d frame.",
                         is_cropped ? "crop meta's numbers" : "caps", visible.width, visible.height,
                         visible.x, visible.y, frame->layout.width, frame->layout.height);

  frame->planes = frame->layout = ocl_image_crop (&frame->layout, visible);
  return TRUE;
}

void
gst_cl_frame_clear (GstClFrame *frame)
{
  ocl_image_clear (&frame->planes);
  ocl_image_clear (&frame->luma);
}

gboolean
gst_cl_frame_check_size (const GstClFrame *frame, GError **error)
{
  const OclImage *caps = &frame->info->layout;

  return (frame->layout.width == caps->width && frame->layout.height == caps->height) ||
         FORMAT_ERROR (error,
                       "The crop meta leaves %dx%d, but the caps say %dx%d. Give the caps the "
                       "cropped size, or put clconvert first.",
                       frame->layout.width, frame->layout.height, caps->width, caps->height);
}

/* Takes the plane from where it is, if that is on the device. */
static gboolean
borrow_plane (GstClFrame *frame, int p, const OclImage *earlier_copy)
{
  OclQueue *queue = frame->context->queue;
  OclPlane plane = frame->layout.planes[p];
  Extent extent = get_extent (&frame->layout, p);
  int sample_size = ocl_depth_size (frame->layout.format.depth);
  guint index, count;
  gsize skip;

  gst_buffer_find_memory (frame->buffer, extent.start, extent.end - extent.start, &index, &count,
                          &skip);
  GstMemory *memory = gst_buffer_peek_memory (frame->buffer, index);
  plane.offset = (gssize) (memory->offset + skip);
  if (count == 1 && plane.stride > 0 && (plane.offset | plane.stride) % sample_size == 0)
    plane.buffer = gst_cl_memory_peek_usable (memory, queue);
  if (!plane.buffer && earlier_copy && earlier_copy->planes[p].buffer &&
      ocl_buffer_is_usable_on (earlier_copy->planes[p].buffer, queue))
    plane = earlier_copy->planes[p];

  if (plane.buffer) {
    ocl_buffer_ref (plane.buffer);
    frame->planes.planes[p] = plane;
  }
  return plane.buffer != NULL;
}

static gboolean
copy_rows (GstClFrame *frame, int p, guint8 *to, gssize stride, GError **error)
{
  const OclPlane *plane = &frame->layout.planes[p];
  Extent extent = get_extent (&frame->layout, p);
  guint index, count;
  gsize skip;
  GstMapInfo map;

  /* A second reference keeps the map from merging the buffer's own memories. */
  g_autoptr (GstBuffer) buffer = gst_buffer_ref (frame->buffer);
  gst_buffer_find_memory (buffer, extent.start, extent.end - extent.start, &index, &count, &skip);
  if (!gst_buffer_map_range (buffer, index, (int) count, &map, GST_MAP_READ)) {
    g_set_error (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The frame's memory cannot be mapped for reading. Unmap a buffer before pushing it.");
    return FALSE;
  }

  const guint8 *from = map.data + skip + (plane->offset - extent.start);
  gsize row_bytes = ocl_image_row_bytes (&frame->layout, p);
  if (plane->stride == stride) {
    memcpy (to, from, extent.end - extent.start);
  } else {
    for (int y = 0, rows = ocl_image_rows (&frame->layout, p); y < rows; y++)
      memcpy (to + y * stride, from + y * plane->stride, row_bytes);
  }
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

/* Upstream may rewrite foreign memory as soon as we let go of it, while a transfer is still
 * pending. So the @planes (a bit each) are copied to memory of ours first. */
static gboolean
stage_planes (GstClFrame *frame, guint planes, GError **error)
{
  OclImage staged = frame->layout;
  gssize size = 0;

  ocl_image_pack (&staged, GST_CL_VIDEO_ROW_ALIGNMENT);
  for (int p = 0; p < staged.format.n_planes; p++) {
    staged.planes[p].offset = size;
    size += planes & (1U << p) ? staged.planes[p].stride * ocl_image_rows (&staged, p) : 0;
  }

  g_autoptr (OclBuffer) bytes =
      ocl_buffer_new (frame->context->queue, OCL_BUFFER_HOST, size, error);
  guint8 *data = bytes ? ocl_buffer_map (bytes, OCL_WRITE, size, error) : NULL;
  gboolean ok = data != NULL;
  for (int p = 0; ok && p < staged.format.n_planes; p++) {
    if (planes & (1U << p) &&
        (ok = copy_rows (frame, p, data + staged.planes[p].offset, staged.planes[p].stride, error)))
      frame->planes.planes[p] =
          (OclPlane){ ocl_buffer_ref (bytes), staged.planes[p].offset, staged.planes[p].stride };
  }
  if (data)
    ocl_buffer_unmap (bytes);
  frame->has_new_copy = ok;
  return ok;
}

const OclImage *
gst_cl_frame_read (GstClFrame *frame, guint channels, GError **error)
{
  const OclFormat *format = &frame->layout.format;
  const OclImage *earlier_copy = gst_cl_upload_meta_find (frame->buffer, &frame->layout);
  guint missing = 0;

  /* All that is at hand, so that a new copy's meta still has the earlier planes. */
  for (int c = 0; c < format->n_channels; c++) {
    int p = format->channels[c].plane;
    if (!frame->planes.planes[p].buffer && !borrow_plane (frame, p, earlier_copy) &&
        channels & (1U << c))
      missing |= 1U << p;
  }
  return !missing || stage_planes (frame, missing, error) ? &frame->planes : NULL;
}

void
gst_cl_frame_attach_copy (GstClFrame *frame)
{
  if (frame->has_new_copy)
    gst_cl_upload_meta_set (frame->buffer, &frame->layout, &frame->planes);
}

gboolean
gst_cl_get_luma (OclQueue *queue, const GstClFrameInfo *info, const OclImage *image, OclImage *luma,
                 GError **error)
{
  OclFormat gray = ocl_format_plain (OCL_U8, 1, FALSE);
  OclImage first = ocl_image_select (image, 1);
  gboolean is_rgb = image->format.n_channels > 1 && GST_VIDEO_INFO_IS_RGB (&info->video);

  if (!is_rgb && ocl_format_equal (&first.format, &gray)) {
    *luma = ocl_image_ref (&first);
    return TRUE;
  }
  if (!ocl_image_allocate (luma, queue, &gray, image->width, image->height,
                           GST_CL_VIDEO_ROW_ALIGNMENT, error))
    return FALSE;
  if (!is_rgb)
    return ocl_copy_top_bits (queue, &first, luma, error);

  OclColor from = gst_cl_frame_info_get_color (info), to = ocl_color_full_range (1, G_MAXUINT8);
  OclConvertParams params = ocl_convert_params (&from, &to, image->width, image->height);
  return ocl_convert (queue, image, luma, &params, error);
}

const OclImage *
gst_cl_frame_read_luma (GstClFrame *frame, GError **error)
{
  if (frame->luma.width > 0)
    return &frame->luma;

  const OclImage *image = gst_cl_frame_read (
      frame, GST_VIDEO_INFO_IS_RGB (&frame->info->video) ? OCL_COLOR_CHANNELS : 1, error);
  return image && gst_cl_get_luma (frame->context->queue, frame->info, image, &frame->luma, error)
             ? &frame->luma
             : NULL;
}
