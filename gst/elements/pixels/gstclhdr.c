#include "gst/elements/pixels/gstclhdr.h"

#include "gst/base/gstclcaps.h"
#include "gst/base/gstclproperties.h"
#include "opencl/geometry/math/matrix.h"

static OclTransfer
find_transfer (GstVideoTransferFunction function)
{
  return function == GST_VIDEO_TRANSFER_SMPTE2084      ? OCL_TRANSFER_PQ
         : function == GST_VIDEO_TRANSFER_ARIB_STD_B67 ? OCL_TRANSFER_HLG
                                                       : OCL_TRANSFER_SDR;
}

static OclTransfer
get_transfer (const GstClFrameInfo *info)
{
  return info->is_tensor ? OCL_TRANSFER_SDR : find_transfer (info->video.colorimetry.transfer);
}

gboolean
gst_cl_is_hdr (const GstClFrameInfo *info)
{
  return get_transfer (info) != OCL_TRANSFER_SDR;
}

/* From linear R, G and B to CIE XYZ. Each primary is weighted so that the three add up to white. */
static OclMatrix
get_rgb_to_xyz (const GstClFrameInfo *info, GstVideoColorPrimaries usual)
{
  GstVideoColorPrimaries stated = info->video.colorimetry.primaries;
  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (
      stated == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ? usual : stated);
  OclMatrix primaries = { { p->Rx, p->Gx, p->Bx, p->Ry, p->Gy, p->By, 1 - p->Rx - p->Ry,
                            1 - p->Gx - p->Gy, 1 - p->Bx - p->By } };
  double weights[3] = { p->Wx / p->Wy, 1, (1 - p->Wx - p->Wy) / p->Wy };
  OclMatrix inverse;

  ocl_matrix_invert (primaries, &inverse);
  ocl_matrix_apply_to_vector (inverse, weights, weights);
  return ocl_matrix_multiply (
      primaries, (OclMatrix){ { [0] = weights[0], [4] = weights[1], [8] = weights[2] } });
}

gboolean
gst_cl_plan_tone_map (const GstClFrameInfo *in, const GstClFrameInfo *out, OclToneMap *map,
                      GError **error)
{
  static const char *const names[] = {
    [OCL_TRANSFER_SDR] = "SDR", [OCL_TRANSFER_PQ] = "PQ", [OCL_TRANSFER_HLG] = "HLG"
  };
  OclTransfer from = get_transfer (in), to = get_transfer (out);

  *map = (OclToneMap){ 0 };
  /* A tensor's numbers mean whatever the caps that follow say. */
  if (from == to || in->is_tensor)
    return TRUE;
  if (to != OCL_TRANSFER_SDR)
    return GST_CL_SETTINGS_ERROR (
        error,
        "The output's colorimetry asks for %s, which cannot be made from "
        "%s. Leave it open, or set tone-map=false to change only the label.",
        names[to], names[from]);

  OclMatrix to_xyz = get_rgb_to_xyz (in, GST_VIDEO_COLOR_PRIMARIES_BT2020), from_xyz;
  ocl_matrix_invert (get_rgb_to_xyz (out, GST_VIDEO_COLOR_PRIMARIES_BT709), &from_xyz);
  OclMatrix gamut = ocl_matrix_multiply (from_xyz, to_xyz);

  map->transfer = from;
  memcpy (map->luminance, &to_xyz.m[3], sizeof map->luminance);
  memcpy (map->gamut, gamut.m, sizeof map->gamut);
  return TRUE;
}

void
gst_cl_fixate_hdr (GstStructure *out, const GstVideoFormatInfo *format, const GstStructure *in,
                   const GstClFrameInfo *in_info, gboolean tone_maps)
{
  static const char *const light_levels[] = { "mastering-display-info", "content-light-level" };
  gboolean is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV (format);
  GstVideoColorimetry color = in_info->video.colorimetry;

  if (!gst_cl_is_hdr (in_info))
    return;

  if (!gst_structure_has_field (out, "colorimetry")) {
    color.range = is_yuv ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
    color.matrix = is_yuv ? GST_VIDEO_COLOR_MATRIX_BT2020 : GST_VIDEO_COLOR_MATRIX_RGB;
    g_autofree char *hdr = gst_video_colorimetry_to_string (&color);
    gboolean becomes_sdr = tone_maps && !is_yuv && format->depth[0] == 8;
    gst_structure_set (out, "colorimetry", G_TYPE_STRING,
                       becomes_sdr ? GST_VIDEO_COLORIMETRY_SRGB : hdr, NULL);
  }

  const char *chosen = gst_structure_get_string (out, "colorimetry");
  if (!chosen || !gst_video_colorimetry_from_string (&color, chosen) ||
      find_transfer (color.transfer) == OCL_TRANSFER_SDR)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (light_levels); i++) {
    if (!gst_structure_has_field (out, light_levels[i]))
      gst_cl_structure_copy_field (out, light_levels[i], in, light_levels[i]);
  }
}
