#include "gst/cl/gstclframe-private.h"

#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstclstaging-private.h"
#include "gst/cl/gstcluploadmeta-private.h"
#include "opencl/ops/pixels/convert.h"
#include "opencl/ops/pixels/copy.h"

#define MAX_BAYER_PADDING 256

#define FORMAT_ERROR(error, ...)                                                                   \
  (g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

GstClExtent
gst_cl_plane_get_extent (const OclImage *layout, int plane)
{
  gssize first = layout->planes[plane].offset;
  gssize last = first + layout->planes[plane].stride * (ocl_image_rows (layout, plane) - 1);
  return (GstClExtent){ MIN (first, last),
                        MAX (first, last) + (gssize) ocl_image_row_bytes (layout, plane) };
}

static gboolean
apply_video_meta (GstClFrame *frame, const GstVideoMeta *meta, GError **error)
{
  OclImage *layout = &frame->layout;
  gsize size = gst_buffer_get_size (frame->buffer);
  /* Bayer has no GstVideoFormat, so v4l2src calls it encoded. */
  gboolean is_same_format = meta->format == GST_VIDEO_INFO_FORMAT (&frame->info->video) ||
                            (frame->info->is_bayer && meta->format == GST_VIDEO_FORMAT_ENCODED);

  if (!is_same_format || (int) meta->n_planes != layout->format.n_planes ||
      MIN (meta->width, meta->height) < 1 || MAX (meta->width, meta->height) > G_MAXUINT16)
    return FORMAT_ERROR (error,
                         "The buffer's GstVideoMeta (format %d, %ux%u, %u planes) does not fit its "
                         "caps, which say %s.",
                         meta->format, meta->width, meta->height, meta->n_planes,
                         GST_VIDEO_INFO_NAME (&frame->info->video));

  if (gst_cl_buffer_get_mapping_meta (frame->buffer)) {
    GstClFrameInfo whole;
    if (!gst_cl_get_default_layout (meta, &whole, error))
      return FALSE;
    whole.layout.format = layout->format;
    *layout = whole.layout;
    return TRUE;
  }

  layout->width = (int) meta->width;
  layout->height = (int) meta->height;
  for (int p = 0; p < layout->format.n_planes; p++) {
    layout->planes[p] = (OclPlane){ NULL, (gssize) MIN (meta->offset[p], size), meta->stride[p] };
    GstClExtent extent = gst_cl_plane_get_extent (layout, p);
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

/* Bayer sources attach no meta, and pad their rows in different ways, so the size tells the stride.
 */
static gboolean
find_bayer_stride (OclImage *layout, gsize size)
{
  gsize stride = size / layout->height, row_bytes = ocl_image_row_bytes (layout, 0);

  if (size % layout->height != 0 || stride < row_bytes ||
      stride - row_bytes >= CLAMP (row_bytes, 8, MAX_BAYER_PADDING))
    return FALSE;
  layout->planes[0].stride = (gssize) stride;
  return TRUE;
}

/* Video often has padding at its end. A tensor or a mosaic has none, so there extra bytes show that
 * the caps are wrong, or that the values are not at the buffer's start. */
static gboolean
check_buffer_size (const GstClFrameInfo *info, gsize size, GError **error)
{
  if (size == info->size || (size > info->size && !info->is_tensor && !info->is_bayer))
    return TRUE;

  g_autofree char *name = gst_cl_frame_info_describe (info);
  return FORMAT_ERROR (error,
                       "The buffer is too %s: it has %" G_GSIZE_FORMAT
                       " bytes, and %s needs %" G_GSIZE_FORMAT ". Correct the caps%s.",
                       size < info->size ? "short" : "long", size, name, info->size,
                       info->is_tensor ? "" : ", or add a GstVideoMeta that gives the strides");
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

  gsize size = gst_buffer_get_size (buffer);
  gboolean has_layout = meta || (info->is_bayer && find_bayer_stride (&frame->layout, size));
  if (!has_layout && !check_buffer_size (info, size, error))
    return FALSE;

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

/* Where the plane lies in the frame's own memory, or no buffer if kernels cannot read it there. */
static OclPlane
find_plane_on_device (const GstClFrame *frame, int p)
{
  OclPlane plane = frame->layout.planes[p];
  GstClExtent extent = gst_cl_plane_get_extent (&frame->layout, p);
  int sample_size = ocl_depth_size (frame->layout.format.depth);
  guint index, count;
  gsize skip;

  if (gst_cl_buffer_get_mapping_meta (frame->buffer) ||
      !gst_buffer_find_memory (frame->buffer, extent.start, extent.end - extent.start, &index,
                               &count, &skip))
    return plane;

  GstMemory *memory = gst_buffer_peek_memory (frame->buffer, index);
  plane.offset = (gssize) (memory->offset + skip);
  if (count == 1 && plane.stride > 0 && (plane.offset | plane.stride) % sample_size == 0)
    plane.buffer = gst_cl_memory_peek_usable (memory, frame->context->queue, OCL_READ);
  return plane;
}

/* Takes the plane from the frame's memory or from an earlier copy, if either is on the device. */
static gboolean
borrow_plane (GstClFrame *frame, int p, const OclImage *earlier_copy)
{
  OclQueue *queue = frame->context->queue;
  OclPlane plane = find_plane_on_device (frame, p);

  if (!plane.buffer && earlier_copy && earlier_copy->planes[p].buffer &&
      ocl_buffer_is_usable_on (earlier_copy->planes[p].buffer, queue))
    plane = earlier_copy->planes[p];

  if (plane.buffer) {
    ocl_buffer_ref (plane.buffer);
    frame->planes.planes[p] = plane;
  }
  return plane.buffer != NULL;
}

const OclImage *
gst_cl_frame_read (GstClFrame *frame, guint channels, GError **error)
{
  const OclFormat *format = &frame->layout.format;
  const OclImage *earlier_copy = gst_cl_upload_meta_find (frame->buffer, &frame->layout);
  guint missing = 0;

  /* Planes that were not asked for are borrowed too, so that a new upload meta keeps them. */
  for (int c = 0; c < format->n_channels; c++) {
    int p = format->channels[c].plane;
    if (!frame->planes.planes[p].buffer && !borrow_plane (frame, p, earlier_copy) &&
        channels & (1U << c))
      missing |= 1U << p;
  }
  if (missing && !gst_cl_stage_planes (frame, missing, error))
    return NULL;
  frame->has_new_copy |= missing != 0;
  return &frame->planes;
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
