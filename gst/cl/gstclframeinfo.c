#include "gst/cl/gstclframeinfo-private.h"

#include "gst/cl/gstcltensor-private.h"

/* GstVideoFormatInfo misplaces the samples of these formats. Deep ones use their top bits. */
static const struct {
  const char *name_prefix;
  guint8 offsets[OCL_MAX_CHANNELS];
} corrections[] = {
  { "VYUY", { 1, 2, 0 } },
  { "Y21", { 0, 1, 3 } },
  { "Y412", { 1, 0, 2, 3 } },
  { "Y416", { 1, 0, 2, 3 } },
};

static void
correct_format (OclFormat *format, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (corrections); i++) {
    if (!g_str_has_prefix (name, corrections[i].name_prefix))
      continue;
    format->shift = 8 * ocl_depth_size (format->depth) - format->bits;
    for (int c = 0; c < format->n_channels; c++)
      format->channels[c].offset = corrections[i].offsets[c];
  }
}

OclFormat
gst_cl_format_from_video (const GstVideoFormatInfo *video)
{
  int sample_size = video->depth[0] > 8 ? 2 : 1;
  OclFormat format = {
    .depth = sample_size == 2 ? OCL_U16 : OCL_U8,
    .bits = (int) video->depth[0],
    .shift = (int) video->shift[0],
    /* Some little-endian formats lack GST_VIDEO_FORMAT_FLAG_LE. */
    .big_endian = g_str_has_suffix (video->name, "BE"),
    .n_channels = (int) video->n_components,
    .n_planes = (int) video->n_planes,
  };

  /* Offsets round up because GStreamer gives that of P010's V as 1 byte, where it is 2. */
  for (int c = 0; c < format.n_channels; c++)
    format.channels[c] =
        (OclChannel){ video->plane[c], ocl_divide_up ((int) video->poffset[c], sample_size),
                      video->pixel_stride[c] / sample_size, video->w_sub[c], video->h_sub[c] };
  correct_format (&format, video->name);
  return format;
}

/* GStreamer replaces the whole colorimetry by its default if the matrix is unknown, as it is in
 * most full-range H.264. That would lose the range, and the sign of HDR. */
static void
restore_colorimetry (GstVideoColorimetry *colorimetry, const GstCaps *caps)
{
  const char *text = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");
  GstVideoColorimetry stated;

  if (!text || !gst_video_colorimetry_from_string (&stated, text))
    return;
  if (stated.range == GST_VIDEO_COLOR_RANGE_0_255 || stated.range == GST_VIDEO_COLOR_RANGE_16_235)
    colorimetry->range = stated.range;
  if (stated.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      stated.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67) {
    colorimetry->transfer = stated.transfer;
    colorimetry->primaries = stated.primaries;
  }
}

static gboolean
read_video (GstClFrameInfo *info, const GstCaps *caps)
{
  GstVideoInfo *video = &info->video;
  if (!gst_video_info_from_caps (video, caps) || MIN (video->width, video->height) < 1 ||
      MAX (video->width, video->height) > OCL_MAX_SIDE)
    return FALSE;

  restore_colorimetry (&video->colorimetry, caps);
  info->layout = (OclImage){ .format = gst_cl_format_from_video (video->finfo),
                             .width = video->width,
                             .height = video->height };
  for (int p = 0; p < info->layout.format.n_planes; p++)
    info->layout.planes[p] = (OclPlane){ NULL, (gssize) video->offset[p], video->stride[p] };
  info->size = video->size;
  return TRUE;
}

/* GStreamer 1.22 knows only the formats of 8 bits, and no version has a GstVideoFormat for any. */
static gboolean
read_bayer (GstClFrameInfo *info, const GstCaps *caps)
{
  const char *name = gst_structure_get_string (gst_caps_get_structure (caps, 0), "format");
  if (!name || !g_regex_match_simple ("^(rggb|grbg|gbrg|bggr)(1[0246][lb]e)?$", name, 0, 0))
    return FALSE;

  g_autoptr (GstCaps) gray = gst_caps_copy (caps);
  GstStructure *structure = gst_caps_get_structure (gray, 0);
  int bits = name[4] ? 10 + name[5] - '0' : 8, red = (int) strcspn (name, "r");

  gst_structure_set_name (structure, "video/x-raw");
  gst_structure_remove_field (structure, "colorimetry");
  gst_structure_set (structure, "format", G_TYPE_STRING,
                     bits == 8        ? "GRAY8"
                     : name[6] == 'l' ? "GRAY16_LE"
                                      : "GRAY16_BE",
                     NULL);
  if (!read_video (info, gray))
    return FALSE;

  info->layout.format.bits = bits;
  info->is_bayer = TRUE;
  info->red_x = red % 2;
  info->red_y = red / 2;
  return TRUE;
}

static gboolean
read_tensor (GstClFrameInfo *info, const GstStructure *structure)
{
  g_autoptr (GstStructure) normal = gst_cl_tensor_normalize (structure);
  OclDepth depth;
  int channels;

  if (!normal ||
      !gst_cl_tensor_type_from_name (gst_structure_get_string (normal, "types"), &depth) ||
      !gst_structure_get (normal, "width", G_TYPE_INT, &info->layout.width, "height", G_TYPE_INT,
                          &info->layout.height, "channels", G_TYPE_INT, &channels, NULL))
    return FALSE;

  /* With one channel, both layouts are the same bytes. */
  const char *layout = gst_structure_get_string (normal, "layout");
  info->is_tensor = TRUE;
  info->is_planar_tensor = g_strcmp0 (layout, "planar") == 0;
  info->layout.format = ocl_format_plain (depth, channels, info->is_planar_tensor);
  info->size = ocl_image_pack (&info->layout, 1);
  return layout || channels == 1;
}

gboolean
gst_cl_frame_info_from_caps (GstClFrameInfo *info, const GstCaps *caps, GError **error)
{
  *info = (GstClFrameInfo){ 0 };
  if (gst_caps_is_fixed (caps)) {
    const GstStructure *structure = gst_caps_get_structure (caps, 0);
    if (gst_cl_is_tensor (structure) && !gst_cl_tensor_check_spelling (structure, error))
      return FALSE;
    if (gst_cl_is_tensor (structure) && read_tensor (info, structure))
      return TRUE;
    if (gst_structure_has_name (structure, "video/x-raw") && read_video (info, caps))
      return TRUE;
    if (gst_structure_has_name (structure, "video/x-bayer") && read_bayer (info, caps))
      return TRUE;
  }

  g_autofree char *text = gst_caps_to_string (caps);
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
               "These caps describe no frame: %s. Video needs a format and a size. A tensor needs "
               "types, and dimensions or width, "
               "height, channels and layout, which must agree. A side is 1 to %d.",
               text, OCL_MAX_SIDE);
  return FALSE;
}

char *
gst_cl_frame_info_describe (const GstClFrameInfo *info)
{
  const OclImage *layout = &info->layout;

  if (info->is_tensor)
    return g_strdup_printf ("%s %dx%dx%d", gst_cl_tensor_type_name (layout->format.depth),
                            layout->width, layout->height, layout->format.n_channels);
  if (info->is_bayer)
    return g_strdup_printf ("%d-bit Bayer %dx%d", layout->format.bits, layout->width,
                            layout->height);
  return g_strdup_printf ("%s %dx%d", GST_VIDEO_INFO_NAME (&info->video), layout->width,
                          layout->height);
}

OclColor
gst_cl_frame_info_get_color (const GstClFrameInfo *info)
{
  const GstVideoInfo *video = &info->video;
  OclColor color =
      ocl_color_full_range (info->layout.format.n_channels, (1 << info->layout.format.bits) - 1);
  GstVideoColorRange range = video->colorimetry.range;
  int unit = 1 << (info->layout.format.bits - 8);

  if (GST_VIDEO_INFO_IS_YUV (video)) {
    color.model = OCL_MODEL_YUV;
    color.cosited_x = (video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0;
    color.cosited_y = (video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0;
    if (!gst_video_color_matrix_get_Kr_Kb (video->colorimetry.matrix, &color.kr, &color.kb))
      gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &color.kr, &color.kb);
    if (range == GST_VIDEO_COLOR_RANGE_UNKNOWN)
      range = GST_VIDEO_COLOR_RANGE_16_235;
  }

  for (int c = 0; c < ocl_color_count (&color); c++) {
    gboolean is_chroma = color.model == OCL_MODEL_YUV && c > 0;
    if (range == GST_VIDEO_COLOR_RANGE_16_235) {
      color.zero[c] = 16 * unit;
      color.span[c] = (is_chroma ? 224 : 219) * unit;
    }
    if (is_chroma)
      color.zero[c] = 128 * unit;
  }
  return color;
}

/* Whether the default layout has room for the chroma of two fields, each rounded up to whole rows.
 */
static gboolean
has_room_for_fields (const GstClFrameInfo *info)
{
  const OclImage *layout = &info->layout;

  if (ocl_format_get_coarsest (&layout->format).sub_y == 0)
    return TRUE;

  /* GStreamer leaves this room in most interlaced formats, but not in all. */
  gssize end = layout->format.n_planes > 2 ? layout->planes[2].offset : (gssize) info->size;
  return layout->planes[1].offset +
             layout->planes[1].stride * GST_ROUND_UP_2 (ocl_image_rows (layout, 1)) <=
         end;
}

gboolean
gst_cl_can_separate_fields (GstBuffer *buffer, const GstClFrameInfo *in, const GstClFrameInfo *out)
{
  GstVideoInterlaceMode mode = in->video.interlace_mode;
  if (mode != GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
      !(mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
        GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)))
    return FALSE;

  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  int sub_y = ocl_format_get_coarsest (&in->layout.format).sub_y;
  gboolean starts_on_top_chroma = !crop || sub_y == 0 || crop->y % (2U << sub_y) == 0;
  return starts_on_top_chroma && has_room_for_fields (out);
}

double
gst_cl_frame_info_get_pixel_aspect (const GstClFrameInfo *info)
{
  return info->is_tensor || info->video.par_n <= 0 ? 1
                                                   : (double) info->video.par_n / info->video.par_d;
}
