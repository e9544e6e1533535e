#include "gst/base/gstclwarping.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclwarpmeta-private.h"

GST_CL_DEFINE_ENUM (gst_cl_warp_method_get_type, "GstClWarpMethod",
                    { OCL_WARP_BILINEAR, "Blend the nearest 2x2 pixels", "bilinear" },
                    { OCL_WARP_NEAREST, "Take the nearest pixel", "nearest" },
                    { OCL_WARP_BICUBIC, "Blend the nearest 4x4 pixels, which is sharper",
                      "bicubic" });

static OclWarpParams
get_params (const GstClFrameInfo *info, const GstClWarpStyle *style)
{
  OclColor color = gst_cl_frame_info_get_color (info);
  OclWarpParams params = { .method = style->method,
                           .expects_row_shifts = style->expects_row_shifts,
                           .border = style->border,
                           .cosited_x = color.cosited_x,
                           .cosited_y = color.cosited_y };

  for (int c = 0; c < info->layout.format.n_channels; c++) {
    gboolean is_alpha = c >= ocl_color_count (&color);
    gboolean is_chroma = color.model == OCL_MODEL_YUV && c > 0;
    double share = is_alpha ? 1 : is_chroma ? 0 : style->border_level / G_MAXUINT8;
    params.border_value[c] = color.zero[c] + color.span[c] * share;
  }
  return params;
}

GstBuffer *
gst_cl_filter_warp (GstClFilter *filter, GstClFrame *in, const OclMapping *mapping,
                    const OclMapping *earlier, const GstClWarpStyle *style, GError **error)
{
  OclWarpParams params = get_params (in->info, style);
  const OclImage *source = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  OclImage target;
  g_autoptr (GstBuffer) out =
      source ? gst_cl_element_new_frame (filter, &filter->out_info, &target, error) : NULL;

  if (!out || !ocl_warp (in->context->queue, source, &target, mapping, &params, error))
    return NULL;

  /* The device works on the picture while the host moves the metas. */
  gst_cl_buffer_mark_warped (out);
  return gst_cl_carry_metas (out, in, mapping, earlier, error) ? g_steal_pointer (&out) : NULL;
}

/* The same size comes first, so that a source is asked for the size that the sink wants. */
GstCaps *
gst_cl_warping_transform_caps (const GstCaps *caps)
{
  GstCaps *resized = gst_caps_copy (caps);

  gst_caps_set_simple (resized, "width", GST_TYPE_INT_RANGE, 1, OCL_MAX_SIDE, "height",
                       GST_TYPE_INT_RANGE, 1, OCL_MAX_SIDE, NULL);
  return gst_caps_merge (gst_caps_copy (caps), resized);
}

/* What caps leave unsaid about YUV depends on their height, so a new height must say it. */
static void
state_color (GstStructure *out, const GstVideoInfo *in)
{
  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&in->colorimetry);
  g_autofree char *site = gst_video_chroma_site_to_string (in->chroma_site);
  const char *const fields[][2] = { { "colorimetry", colorimetry }, { "chroma-site", site } };
  int height = 0;

  gst_structure_get_int (out, "height", &height);
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    const char *name = fields[i][0], *value = fields[i][1];
    if (value && gst_structure_has_field (out, name))
      gst_structure_fixate_field_string (out, name, value);
    else if (value && GST_VIDEO_INFO_IS_YUV (in) && height != in->height)
      gst_structure_set (out, name, G_TYPE_STRING, value, NULL);
  }
}

GstCaps *
gst_cl_warping_fixate_caps (const GstCaps *caps, const GstCaps *choices, GstClWarpShape preferred)
{
  GstClFrameInfo in;

  if (gst_caps_is_empty (choices) || !gst_cl_frame_info_from_caps (&in, caps, NULL))
    return gst_caps_new_empty ();

  int width = preferred.width > 0 ? preferred.width : in.layout.width;
  int height = preferred.height > 0 ? preferred.height : in.layout.height;
  /* A scaler downstream lists its output's size first, but is there to do the scaling. */
  g_autoptr (GstCaps) size = gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT, width,
                                                  "height", G_TYPE_INT, height, NULL);
  g_autoptr (GstCaps) best =
      gst_caps_intersect_full ((GstCaps *) choices, size, GST_CAPS_INTERSECT_FIRST);
  GstCaps *fixed = gst_caps_copy_nth (gst_caps_is_empty (best) ? choices : best, 0);
  GstStructure *out = gst_caps_get_structure (fixed, 0);

  gst_structure_fixate_field_nearest_int (out, "width", width);
  gst_structure_fixate_field_nearest_int (out, "height", height);
  if (gst_structure_has_field (out, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (
        out, "pixel-aspect-ratio", preferred.par_n > 0 ? preferred.par_n : in.video.par_n,
        preferred.par_n > 0 ? preferred.par_d : in.video.par_d);
  state_color (out, &in.video);
  return gst_caps_fixate (fixed);
}
