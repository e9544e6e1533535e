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
