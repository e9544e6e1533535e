#include "tests/support/frames.h"

#include "gst/base/gstclformats.h"
#include "tests/support/fixture.h"

const char *const *
support_get_video_formats (void)
{
  static const char families[] = "GRAY8, GRAY16_BE, RGB, BGRx, RGBA64_LE, GBRA, I420, NV12, YUY2, "
                                 "Y41B, A420, P010_10LE, I422_12BE";
  static char **formats;

  if (g_once_init_enter (&formats))
    g_once_init_leave (
        &formats,
        g_strsplit (g_getenv ("GST_CL_TEST_ALL_FORMATS") ? GST_CL_VIDEO_FORMATS : families, ", ",
                    -1));
  return (const char *const *) formats;
}

int
support_count_video_formats (void)
{
  return (int) g_strv_length ((char **) support_get_video_formats ());
}

const char *const support_tensor_types[SUPPORT_N_TENSOR_TYPES] = {
  "uint8", "int8", "uint16", "int16", "int32", "float32", "float64", "float16",
};

typedef struct {
  RefFormat format;
  int width, height;
  gboolean is_tensor, is_planar;
  GstVideoInfo video;
} Shape;

const char *
support_printf (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  return g_intern_string (text);
}

const char *
support_video_caps (const char *format, int width, int height)
{
  return support_printf ("video/x-raw,format=%s,width=%d,height=%d,framerate=30/1", format, width,
                         height);
}

const char *
support_tensor_caps (const char *type, int channels, const char *layout, int width, int height)
{
  return support_printf ("other/tensors,format=static,num_tensors=1,types=%s,channels=%d,layout=%s,"
                         "width=%d,height=%d,framerate=30/1",
                         type, channels, layout, width, height);
}

static Shape
read_tensor_shape (const GstStructure *structure)
{
  Shape shape = { .is_tensor = TRUE };
  int depth = 0, channels;

  fail_unless (gst_structure_get (structure, "width", G_TYPE_INT, &shape.width, "height",
                                  G_TYPE_INT, &shape.height, "channels", G_TYPE_INT, &channels,
                                  NULL));
  while (g_strcmp0 (support_tensor_types[depth], gst_structure_get_string (structure, "types")))
    fail_unless (++depth < SUPPORT_N_TENSOR_TYPES);
  shape.format = ref_format_plain ((RefDepth) depth, channels);
  shape.is_planar = g_strcmp0 (gst_structure_get_string (structure, "layout"), "planar") == 0;
  return shape;
}

static Shape
read_shape (const GstCaps *caps)
{
  Shape shape = { 0 };

  if (gst_structure_has_name (gst_caps_get_structure (caps, 0), "other/tensors"))
    return read_tensor_shape (gst_caps_get_structure (caps, 0));

  fail_unless (gst_video_info_from_caps (&shape.video, caps));
  const GstVideoFormatInfo *format = shape.video.finfo;
  shape.width = shape.video.width;
  shape.height = shape.video.height;
  shape.format =
      ref_format_plain (format->depth[0] > 8 ? REF_U16 : REF_U8, (int) format->n_components);
  shape.format.bits = (int) format->depth[0];
  for (int c = 0; c < shape.format.n_channels; c++) {
    shape.format.sub_x[c] = (int) format->w_sub[c];
    shape.format.sub_y[c] = (int) format->h_sub[c];
  }
  return shape;
}

static Shape
parse_shape (const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  return read_shape (caps);
}

RefImage *
support_blank_frame (const char *caps)
{
  Shape shape = parse_shape (caps);
  return ref_image_new (&shape.format, shape.width, shape.height);
}

RefImage *
support_random_frame (const char *caps)
{
  RefImage *image = support_blank_frame (caps);

  support_randomize_values (image);
  return image;
}

static gsize
tensor_size (const Shape *shape)
{
  return (gsize) shape->width * shape->height * shape->format.n_channels *
         ref_depth_size (shape->format.depth);
}

static guint8 *
tensor_sample (const Shape *shape, guint8 *data, int c, int x, int y)
{
  gsize pixel = (gsize) y * shape->width + x;
  gsize index = shape->is_planar ? (gsize) c * shape->width * shape->height + pixel
                                 : pixel * shape->format.n_channels + c;
  return data + index * ref_depth_size (shape->format.depth);
}

static GstBuffer *
pack_tensor (const RefImage *image, const Shape *shape)
{
  guint8 *data = g_malloc (tensor_size (shape));

  for (int c = 0; c < shape->format.n_channels; c++) {
    for (int y = 0; y < shape->height; y++) {
      for (int x = 0; x < shape->width; x++)
        memcpy (tensor_sample (shape, data, c, x, y), ref_image_sample (image, c, x, y),
                ref_depth_size (shape->format.depth));
    }
  }
  return gst_buffer_new_wrapped (data, tensor_size (shape));
}

static RefImage *
unpack_tensor (GstBuffer *buffer, const Shape *shape)
{
  RefImage *image = ref_image_new (&shape->format, shape->width, shape->height);
  GstMapInfo map;

  fail_unless_equals_int (gst_buffer_n_memory (buffer), 1);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  fail_unless_equals_uint64 (map.size, tensor_size (shape));
  for (int c = 0; c < shape->format.n_channels; c++) {
    for (int y = 0; y < shape->height; y++) {
      for (int x = 0; x < shape->width; x++)
        memcpy (ref_image_sample (image, c, x, y), tensor_sample (shape, map.data, c, x, y),
                ref_depth_size (shape->format.depth));
    }
  }
  gst_buffer_unmap (buffer, &map);
  return image;
}

static void
fill_with_noise (guint8 *data, gsize size)
{
  for (gsize i = 0; i < size; i++)
    data[i] = (guint8) g_rand_int (support_rand ());
}

static GstBuffer *
new_noisy_video (const GstVideoInfo *info, SupportLayout layout)
{
  GstBuffer *buffer = gst_buffer_new ();
  guint n_parts = layout & SUPPORT_SEPARATE ? GST_VIDEO_INFO_N_PLANES (info) : 1;

  for (guint p = 0; p < n_parts; p++) {
    gsize size = (p + 1 < n_parts ? info->offset[p + 1] : info->size) - info->offset[p];
    guint8 *data = g_malloc (size);
    fill_with_noise (data, size);
    gst_buffer_append_memory (buffer,
                              gst_memory_new_wrapped (0, data, size, 0, size, data, g_free));
  }
  return buffer;
}

static void
pad_rows (GstVideoInfo *info)
{
  GstVideoInfo tight = *info;
  guint n_planes = GST_VIDEO_INFO_N_PLANES (info);

  info->size = 0;
  for (guint p = 0; p < n_planes; p++) {
    gsize bytes = (p + 1 < n_planes ? tight.offset[p + 1] : tight.size) - tight.offset[p];
    info->offset[p] = info->size;
    /* The pack functions need their pixels aligned. */
    info->stride[p] += 2 * GST_VIDEO_INFO_COMP_PSTRIDE (info, 0) * support_random_int (1, 20);
    info->size += bytes / tight.stride[p] * info->stride[p];
  }
}

/* Unpacked pixels are ARGB or AYUV, of 8 or 16 bits. */
static int
unpacked_index (int c, int x)
{
  return 4 * x + (c + 1) % 4;
}

/* Some pack functions, such as NV61's, get the last pixel of an odd row wrong. Rows have room for
 * one more. */
static int
get_packed_width (const GstVideoFrame *frame)
{
  return GST_ROUND_UP_N (frame->info.width, frame->info.finfo->w_sub[1] ? 2 : 1);
}

static void
pack_rows (const RefImage *image, GstVideoFrame *frame, int left, int top)
{
  const GstVideoFormatInfo *video = frame->info.finfo;
  const RefFormat *format = &image->format;
  g_autofree guint16 *row = g_new (guint16, 4 * get_packed_width (frame));

  for (int y = 0; y < image->height; y++) {
    fill_with_noise ((guint8 *) row, 8 * (gsize) get_packed_width (frame));
    for (int c = 0; c < format->n_channels; c++) {
      for (int x = 0; x < image->width; x++) {
        guint64 bits = ref_image_get_bits (image, c, x >> format->sub_x[c], y >> format->sub_y[c]);
        if (format->bits > 8)
          row[unpacked_index (c, left + x)] = (guint16) (bits << (16 - format->bits));
        else
          ((guint8 *) row)[unpacked_index (c, left + x)] = (guint8) bits;
      }
    }
    video->pack_func (video, GST_VIDEO_PACK_FLAG_NONE, row, 0, frame->data, frame->info.stride,
                      frame->info.chroma_site, top + y, get_packed_width (frame));
  }
}

static GstBuffer *
pack_video (const RefImage *image, const Shape *shape, SupportLayout layout)
{
  gboolean crops = (layout & SUPPORT_CROPPED) != 0;
  /* The picture starts on a chroma sample in every format. */
  int left = crops * 4 * support_random_int (1, 5), top = crops * 4 * support_random_int (1, 5);
  int right = crops * support_random_int (0, 9), bottom = crops * support_random_int (0, 9);
  GstVideoFormat format = GST_VIDEO_INFO_FORMAT (&shape->video);
  GstVideoInfo info;
  GstVideoFrame frame;

  gst_video_info_set_interlaced_format (&info, format, shape->video.interlace_mode,
                                        left + shape->width + right, top + shape->height + bottom);
  if (layout & SUPPORT_PADDED)
    pad_rows (&info);

  GstBuffer *buffer = new_noisy_video (&info, layout);
  if (layout != SUPPORT_WHOLE)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, format, info.width,
                                    info.height, info.finfo->n_planes, info.offset, info.stride);
  if (crops) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    *crop = (GstVideoCropMeta){ crop->meta, left, top, shape->width, shape->height };
  }

  fail_unless (
      gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF));
  pack_rows (image, &frame, left, top);
  gst_video_frame_unmap (&frame);
  return buffer;
}

static RefImage *
unpack_video (GstBuffer *buffer, Shape *shape)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoFormatInfo *video = shape->video.finfo;
  const RefFormat *format = &shape->format;
  int left = crop ? (int) crop->x : 0, top = crop ? (int) crop->y : 0;
  RefImage *image = ref_image_new (format, crop ? (int) crop->width : shape->width,
                                   crop ? (int) crop->height : shape->height);
  GstVideoFrame frame;

  if (!gst_buffer_get_video_meta (buffer))
    fail_unless_equals_uint64 (gst_buffer_get_size (buffer), shape->video.size);
  fail_unless (gst_video_frame_map (&frame, &shape->video, buffer, GST_MAP_READ));

  g_autofree guint16 *row = g_new (guint16, 4 * get_packed_width (&frame));
  for (int y = 0; y < image->height; y++) {
    video->unpack_func (video, GST_VIDEO_PACK_FLAG_NONE, row, frame.data, frame.info.stride, 0,
                        top + y, get_packed_width (&frame));
    for (int c = 0; c < format->n_channels; c++) {
      for (int x = 0; x < image->width; x += 1 << format->sub_x[c]) {
        int i = unpacked_index (c, left + x);
        ref_image_set_bits (image, c, x >> format->sub_x[c], y >> format->sub_y[c],
                            format->bits > 8 ? row[i] >> (16 - format->bits) : ((guint8 *) row)[i]);
      }
    }
  }
  gst_video_frame_unmap (&frame);
  return image;
}

GstBuffer *
support_pack (const RefImage *image, const char *caps, SupportLayout layout)
{
  Shape shape = parse_shape (caps);

  fail_unless (image->width == shape.width && image->height == shape.height &&
                   memcmp (&image->format, &shape.format, sizeof (RefFormat)) == 0,
               "The image is no frame of %s", caps);
  return shape.is_tensor ? pack_tensor (image, &shape) : pack_video (image, &shape, layout);
}

RefImage *
support_unpack (GstSample *sample)
{
  Shape shape = read_shape (gst_sample_get_caps (sample));
  GstBuffer *buffer = gst_sample_get_buffer (sample);

  return shape.is_tensor ? unpack_tensor (buffer, &shape) : unpack_video (buffer, &shape);
}

void
support_assert_frame (GstSample *sample, const RefImage *expected, const char *what)
{
  g_autoptr (RefImage) actual = support_unpack (sample);
  support_assert_same_bits (actual, expected, what);
}

void
support_assert_caps (GstSample *sample, const char *caps)
{
  g_autoptr (GstStructure) expected = gst_structure_new_from_string (caps);
  const GstStructure *actual = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  g_autofree char *text = gst_structure_to_string (actual);

  fail_unless (gst_structure_is_subset (actual, expected), "The caps are %s, not %s", text, caps);
}

GstClockTime
support_frame_time (int index)
{
  return gst_util_uint64_scale_int (index, GST_SECOND, 30);
}

GstBuffer *
support_stamp (GstBuffer *buffer, int index)
{
  GST_BUFFER_PTS (buffer) = support_frame_time (index);
  GST_BUFFER_DURATION (buffer) = support_frame_time (index + 1) - support_frame_time (index);
  return buffer;
}
