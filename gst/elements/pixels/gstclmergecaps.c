#include "gst/elements/pixels/gstclmergecaps.h"

/* These are preferred if the planes do not say what format they came from. */
static const char *const usual_formats[] = { "GRAY8",     "GRAY16_LE", "RGB",      "RGBA",
                                             "RGBA64_LE", "I420",      "Y42B",     "Y41B",
                                             "Y444_10LE", "I420_10LE", "I422_10LE" };

char *
gst_cl_merge_describe (GstClAggregatorPad *const *planes, int count)
{
  GString *text = g_string_new (NULL);

  for (int c = 0; c < count; c++) {
    g_autofree char *name = gst_cl_frame_info_describe (&planes[c]->info);
    g_string_append_printf (text, "%s%s (%s)", c ? ", " : "", GST_PAD_NAME (planes[c]), name);
  }
  return g_string_free (text, FALSE);
}

static gboolean
planes_fit (GstClAggregatorPad *const *planes, int count, const OclFormat *format)
{
  const GstClFrameInfo *lead = &planes[0]->info;
  gboolean fit = format->n_channels == count;

  for (int c = 0; fit && c < count; c++) {
    const OclImage *plane = &planes[c]->info.layout;
    fit = planes[c]->info.is_tensor == lead->is_tensor && plane->format.n_channels == 1 &&
          plane->format.depth == format->depth &&
          plane->width == ocl_divide_up (lead->layout.width, 1 << format->channels[c].sub_x) &&
          plane->height == ocl_divide_up (lead->layout.height, 1 << format->channels[c].sub_y);
  }
  return fit;
}

/* The value of a field, if all planes have the same. */
static const char *
get_agreed (GstClAggregatorPad *const *planes, int count, const char *field)
{
  const char *value = gst_structure_get_string (gst_caps_get_structure (planes[0]->caps, 0), field);

  for (int c = 1; c < count; c++) {
    if (g_strcmp0 (value, gst_structure_get_string (gst_caps_get_structure (planes[c]->caps, 0),
                                                    field)) != 0)
      return NULL;
  }
  return value;
}

static const GstVideoFormatInfo *
get_format_info (const char *name)
{
  return gst_video_format_get_info (name ? gst_video_format_from_string (name)
                                         : GST_VIDEO_FORMAT_UNKNOWN);
}

const GstVideoFormatInfo *
gst_cl_merge_get_source_format (GstClAggregatorPad *const *planes, int count)
{
  return get_format_info (get_agreed (planes, count, "source-format"));
}

static gboolean
is_packed_rgb_or_gray (const GstVideoFormatInfo *video)
{
  return !GST_VIDEO_FORMAT_INFO_IS_YUV (video) && video->n_planes == 1;
}

/* GRAY16 planes fit every deep format, but their values may need more bits than it has, and few
 * elements take deep planar video. So such a format needs a source like it. */
static gboolean
is_last_resort (const GstVideoFormatInfo *video, const GstVideoFormatInfo *source)
{
  if (video->depth[0] == 8 || (video->depth[0] == 16 && is_packed_rgb_or_gray (video)))
    return FALSE;
  return video->depth[0] != source->depth[0] ||
         (video->depth[0] == 16 && is_packed_rgb_or_gray (source));
}

static void
add_video (GstCaps *caps, GstClAggregatorPad *const *planes, int count, const char *name,
           gboolean last_resorts)
{
  const GstVideoFormatInfo *video = get_format_info (name),
                           *source = gst_cl_merge_get_source_format (planes, count);
  OclFormat format = gst_cl_format_from_video (video);
  if (!planes_fit (planes, count, &format) || is_last_resort (video, source) != last_resorts)
    return;

  GstStructure *open = gst_structure_copy (gst_caps_get_structure (planes[0]->caps, 0));
  gst_structure_remove_fields (open, "source-format", "source-colorimetry", "source-chroma-site",
                               "colorimetry", "chroma-site", NULL);
  gst_structure_set (open, "format", G_TYPE_STRING, name, NULL);

  /* The source's colour holds for any format of its kind, unless downstream insists on another. */
  const guint kinds =
      GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
  if ((video->flags & kinds) == (source->flags & kinds)) {
    const char *colorimetry = get_agreed (planes, count, "source-colorimetry"),
               *site = get_agreed (planes, count, "source-chroma-site");
    GstStructure *restored = gst_structure_copy (open);
    if (colorimetry)
      gst_structure_set (restored, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
    if (site)
      gst_structure_set (restored, "chroma-site", G_TYPE_STRING, site, NULL);
    gst_caps_append_structure (caps, restored);
  }
  gst_caps_append_structure (caps, open);
}

static void
add_videos (GstCaps *caps, GstClAggregatorPad *const *planes, int count, gboolean last_resorts)
{
  static GstStaticCaps video_caps = GST_STATIC_CAPS (GST_CL_VIDEO_CAPS);
  g_autoptr (GstCaps) all = gst_static_caps_get (&video_caps);
  g_autoptr (GPtrArray) names =
      gst_cl_structure_get_strings (gst_caps_get_structure (all, 0), "format");
  const char *source = get_agreed (planes, count, "source-format");

  if (source && g_ptr_array_find_with_equal_func (names, source, g_str_equal, NULL))
    add_video (caps, planes, count, source, last_resorts);
  for (gsize i = 0; i < G_N_ELEMENTS (usual_formats); i++)
    add_video (caps, planes, count, usual_formats[i], last_resorts);
  for (guint i = 0; i < names->len; i++)
    add_video (caps, planes, count, names->pdata[i], last_resorts);
}

static void
add_tensors (GstCaps *caps, GstClAggregatorPad *const *planes, int count)
{
  const OclImage *lead = &planes[0]->info.layout;
  OclFormat format = ocl_format_plain (lead->format.depth, count, FALSE);

  for (int planar = 0; planar < 2 && planes_fit (planes, count, &format); planar++) {
    GstStructure *tensor = gst_structure_new (
        GST_CL_TENSOR_MEDIA_TYPE, "format", G_TYPE_STRING, "static", "num_tensors", G_TYPE_INT, 1,
        "types", G_TYPE_STRING, gst_cl_tensor_type_name (format.depth), "width", G_TYPE_INT,
        lead->width, "height", G_TYPE_INT, lead->height, "channels", G_TYPE_INT, count, "layout",
        G_TYPE_STRING, planar ? "planar" : "interleaved", NULL);
    gst_cl_structure_copy_field (tensor, "framerate", gst_caps_get_structure (planes[0]->caps, 0),
                                 "framerate");
    gst_caps_append_structure (caps, tensor);
  }
}

GstCaps *
gst_cl_merge_get_caps (GstClAggregatorPad *const *planes, int count, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty ();
  gboolean is_video = !planes[0]->info.is_tensor;

  if (is_video)
    add_videos (caps, planes, count, FALSE);
  add_tensors (caps, planes, count);
  if (is_video)
    add_videos (caps, planes, count, TRUE);
  if (!gst_caps_is_empty (caps))
    return g_steal_pointer (&caps);

  g_autofree char *names = gst_cl_merge_describe (planes, count);
  g_set_error (
      error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "These planes do not fit together: %s. Each must be one channel of the same type "
      "and size; only the second and third of three or four video planes may be smaller, as "
      "in I420, Y42B or A420. To swap the channels of subsampled video, put clconvert ! "
      "video/x-raw,format=RGB before clsplit.",
      names);
  return NULL;
}

static void
set_plane_side (GstStructure *plane, const GstStructure *frame, const char *field, guint sub)
{
  int side;

  if (sub == 0)
    gst_cl_structure_copy_field (plane, field, frame, field);
  else if (gst_structure_get_int (frame, field, &side))
    gst_structure_set (plane, field, G_TYPE_INT, ocl_divide_up (side, 1 << sub), NULL);
}

static GstCaps *
add_video_planes (GstCaps *planes, const GstStructure *frame, guint channel)
{
  g_autoptr (GPtrArray) names = gst_cl_structure_get_strings (frame, "format");

  for (guint i = 0; i < names->len; i++) {
    const GstVideoFormatInfo *video = get_format_info (names->pdata[i]);
    GstStructure *plane =
        gst_structure_new ("video/x-raw", "width", GST_TYPE_INT_RANGE, 1, OCL_MAX_SIDE, "height",
                           GST_TYPE_INT_RANGE, 1, OCL_MAX_SIDE, "format", G_TYPE_STRING,
                           video->depth[0] > 8 ? "GRAY16_LE" : "GRAY8", NULL);
    set_plane_side (plane, frame, "width", video->w_sub[channel]);
    set_plane_side (plane, frame, "height", video->h_sub[channel]);
    gst_cl_structure_copy_field (plane, "framerate", frame, "framerate");
    planes = gst_caps_merge_structure (planes, plane);
  }
  return planes;
}

GstCaps *
gst_cl_merge_get_plane_caps (const GstCaps *frames, guint channel)
{
  GstCaps *planes = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (frames); i++) {
    const GstStructure *frame = gst_caps_get_structure (frames, i);
    if (gst_cl_is_tensor (frame)) {
      GstStructure *plane = gst_structure_copy (frame);
      gst_structure_set (plane, "channels", G_TYPE_INT, 1, NULL);
      planes = gst_caps_merge_structure (planes, plane);
    } else {
      planes = add_video_planes (planes, frame, channel);
    }
  }
  return planes;
}
